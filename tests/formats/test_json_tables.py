"""What JSON tables write and read, and the SerDe properties that change it. Hive 4 gave the written forms."""

import pytest

from hive_kernel import HiveError
from hive_kernel.storage.formats.storage import LAZY_SIMPLE, OPENX_JSON

OPENX = f"ROW FORMAT SERDE '{OPENX_JSON}' WITH SERDEPROPERTIES"
LAZY = f"ROW FORMAT SERDE '{LAZY_SIMPLE}' WITH SERDEPROPERTIES"


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("unhex('FF00')", '"/wA="'),
        ("map(unhex('FF'), array(named_struct('b', unhex('FE'))))", '{"/w==":[{"b":"/g=="}]}'),
        ("array(cast('NaN' AS DOUBLE), cast('-Infinity' AS DOUBLE), 1.5)", '["NaN","-Infinity",1.5]'),
        ("named_struct('s', 'a\":NaN', 'f', cast('Infinity' AS FLOAT))", '{"s":"a\\":NaN","f":"Infinity"}'),
        ("map(1.5, map(true, date '2024-01-02'))", '{"1.5":{"true":"2024-01-02"}}'),
    ],
)
def test_values_that_json_lacks(session, tmp_path, value, written):
    session.sql(f"CREATE TABLE t STORED AS JSONFILE LOCATION '{(tmp_path / 't').as_uri()}' AS SELECT {value} AS v")
    assert (tmp_path / "t" / "000000_0").read_text() == f'{{"v":{written}}}\n'
    result = session.sql("SELECT v FROM t")
    assert repr(result.to_pandas().v[0]) == repr(session.sql(f"SELECT {value} AS v").to_pandas().v[0])
    assert not result.notices


def test_a_null_key_is_refused(session):
    with pytest.raises(HiveError, match="NULL key"):
        session.sql("CREATE TABLE t STORED AS JSONFILE AS SELECT map(cast(NULL AS STRING), 1) AS m")


def test_binary_is_plain_text_in_a_table_without_the_property(load, rows):
    load("(b BINARY) STORED AS JSONFILE", '{"b":"abcd"}\n')
    assert rows("ALTER TABLE t UNSET SERDEPROPERTIES ('json.binary.format'); SELECT b FROM t") == ["abcd"]


@pytest.mark.parametrize(
    ("columns", "properties", "line", "row"),
    [
        ("r ARRAY<STRUCT<ua:STRING>>", "'mapping.ua'='User-Agent'", '{"r":[{"user-agent":"x"}]}', '[{"ua":"x"}]'),
        ("a INT, b INT", "'case.insensitive'='false', 'mapping.b'='A'", '{"a":1,"A":2}', "1\t2"),
        (
            "s STRUCT<a:INT, b:INT>",
            "'case.insensitive'='false', 'mapping.b'='A'",
            '{"s":{"A":2,"a":1}}',
            '{"a":1,"b":2}',
        ),
        ("a_b STRUCT<c_d_e:INT>", "'dots.in.keys'='true'", '{"A.b":{"c.d.e":1}}', '{"c_d_e":1}'),
        ("a_b INT", "'dots.in.keys'='true'", '{"a_b":1,"a.b":2}', "1"),
    ],
)
def test_openx_keys(load, rows, columns, properties, line, row):
    result = load(f"({columns}) {OPENX} ({properties})", line)
    assert (result.to_text(), list(result.notices)) == (f"{row}\n", [])
    assert rows("INSERT INTO t SELECT * FROM t; SELECT * FROM t") == [row, row]


def test_two_columns_are_not_written_under_one_key(session):
    with pytest.raises(HiveError, match='one key "a"'):
        session.sql(f"CREATE TABLE t (a INT, b INT) {OPENX} ('mapping.b'='a'); INSERT INTO t VALUES (1, 2)")


def test_the_newer_name_of_the_collection_delimiter(load):
    assert load(f"(a ARRAY<STRING>) {LAZY} ('collection.delim'='|')", "a|b\n").to_text() == '["a","b"]\n'


@pytest.mark.parametrize(
    ("pattern", "text", "time"),
    [
        (".SSSSSSSSS", ".123456789", "03:04:05.123"),
        (".SSSSSSSSS", ".1", "03:04:05.1"),
        (".SSSSSSSSS", ".1234567891", None),
        (".SSSSSSSSS", "", None),
        (".SSSSSSSSSS", ".1234567891", "03:04:05.123"),
        (".SSS", ".1234", None),
        (".S", ".12", None),
        ("SSSSSSS", "1239999", "03:04:05.123"),
        (".SSSSSSSZ", ".1234567+02:00", "01:04:05.123"),
    ],
)
def test_fractions_in_timestamp_formats(session, load, pattern, text, time):
    session.sql("SET hive.local.time.zone=UTC")
    formats = f"'timestamp.formats'=\"yyyy-MM-dd'T'HH:mm:ss{pattern}\""
    result = load(f"(x TIMESTAMP) {LAZY} ({formats})", f"2020-01-02T03:04:05{text}\n")
    assert result.to_text() == (f"2020-01-02 {time}\n" if time else "NULL\n")
