"""The fixes that are offered for text files give the right rows, and no statement stores replaced bytes."""

import io
import re

import fastavro
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet
import pytest

from hive_kernel import HiveError
from hive_kernel.storage.formats.storage import OPEN_CSV

COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
BARS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY '|'"
CSV = f"ROW FORMAT SERDE '{OPEN_CSV}'"
SKIPS = "TBLPROPERTIES ('skip.header.line.count' = '1')"
PEOPLE = f"(id INT, n STRING) {COMMAS}"
LATIN = b"1,Jos\xe9\n2,Jos\xe8\n"


@pytest.fixture
def load(session, tmp_path):
    def run(definition, contents, name="a.csv", partition=""):
        (tmp_path / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        session.sql(f"CREATE TABLE IF NOT EXISTS t {definition}")
        session.sql(f"LOAD DATA LOCAL INPATH '{name}' INTO TABLE t {partition}")
        return session.sql("SELECT * FROM t")

    return run


def rows(session, query="SELECT * FROM t"):
    result = session.sql(query)
    assert result.notices == []
    return sorted(result.to_text().replace("\t", ",").splitlines())


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT OVERWRITE TABLE t SELECT * FROM t",
        "INSERT INTO t SELECT id, upper(n) FROM t",
        "CREATE TABLE u STORED AS ORC AS SELECT map('k', array(named_struct('n', n))) m FROM t",
        "CREATE TABLE u AS SELECT cast(n AS BINARY) b FROM t",
        "CREATE MATERIALIZED VIEW u AS SELECT * FROM t",
        "INSERT OVERWRITE DIRECTORY '/out' SELECT * FROM t",
        "INSERT INTO parts PARTITION (n) SELECT * FROM t",
        "LOAD DATA LOCAL INPATH 'a.csv' INTO TABLE buckets",
        "MERGE INTO acid USING t ON acid.id = t.id WHEN NOT MATCHED THEN INSERT VALUES (t.id, t.n)",
        "CREATE TABLE u AS SELECT cast(unhex('E9') AS STRING) s",
        "INSERT INTO t SELECT 3, unhex('E9')",
        *(
            f"CREATE TABLE u AS SELECT {query}"
            for query in [
                "md5(n) m FROM t",
                "length(if(id > 0, n, '')) m FROM t",
                "md5(cast(unhex('E9') AS STRING)) m",
                "decode(unhex('E9'), if(id > 0, 'UTF-8', 'UTF-16')) m FROM t",
                "count(DISTINCT n) m FROM t",
                "count(*) m FROM t GROUP BY n",
                "count(*) m FROM (SELECT n FROM t UNION SELECT 'a') q",
                "a.id FROM t a JOIN t b ON a.n = b.n",
                "id FROM t WHERE n IN (SELECT n FROM t WHERE id = 1)",
                "dense_rank() OVER (ORDER BY n) m FROM t",
                "id FROM t ORDER BY n LIMIT 1",
                "TRANSFORM(n) USING 'python -c \"print(1)\"' AS m FROM t",
            ]
        ),
        "INSERT OVERWRITE TABLE t SELECT * FROM t WHERE hex(n) = '4A6F73E9'",
        "FROM t INSERT INTO parts PARTITION (n = 'a') SELECT id INSERT INTO buckets SELECT hash(n), 'a'",
    ],
)
def test_replaced_bytes_are_not_stored(session, load, statement):
    load(PEOPLE, LATIN)
    session.sql(
        "SET hive.exec.dynamic.partition.mode=nonstrict; CREATE TABLE parts (id INT) PARTITIONED BY (n STRING);"
        f"CREATE TABLE buckets (id INT, n STRING) CLUSTERED BY (id) INTO 2 BUCKETS {COMMAS};"
        "CREATE TABLE acid (id INT, n STRING) CLUSTERED BY (id) INTO 1 BUCKETS STORED AS ORC "
        "TBLPROPERTIES ('transactional' = 'true')"
    )
    for _ in range(2):  # The second time from the cache.
        with pytest.raises(HiveError, match="Nothing was written"):
            session.sql(statement)


@pytest.mark.parametrize(
    ("definition", "contents"),
    [
        (PEOPLE, LATIN),
        (PEOPLE, b"id,n\n" + LATIN),
        (f"(id STRING, n STRING) {CSV}", LATIN),
        ("(id INT, n STRING) STORED AS JSONFILE", b'{"id":1,"n":"Jos\xe9"}\n{"id":2,"n":"Jos\xe8"}\n'),
    ],
)
def test_the_refusal_names_the_encoding(session, load, definition, contents):
    load(definition, contents)
    copy = "CREATE TABLE u AS SELECT * FROM t WHERE id > 0"
    with pytest.raises(HiveError) as refusal:
        session.sql(copy)
    session.sql(f"{refusal.value.hint.splitlines()[-1]} {copy}")
    assert rows(session, "SELECT * FROM u") == ["1,José", "2,Josè"]


def test_a_bucketed_load_goes_through_another_table(session, load, tmp_path):
    load(f"{PEOPLE} TBLPROPERTIES ('serialization.encoding' = 'latin1')", LATIN)
    session.sql(f"CREATE TABLE b (id INT, n STRING) CLUSTERED BY (id) INTO 2 BUCKETS {COMMAS}")
    with pytest.raises(HiveError) as refusal:
        session.sql("LOAD DATA LOCAL INPATH 'a.csv' INTO TABLE b")
    assert "table without buckets" in refusal.value.hint
    assert rows(session, "INSERT INTO b SELECT * FROM t; SELECT * FROM b") == ["1,José", "2,Josè"]
    (tmp_path / "h.csv").write_text("id,n\n3,c\n")
    assert not any(notice.fix for notice in session.sql("LOAD DATA LOCAL INPATH 'h.csv' INTO TABLE b").notices)


def test_the_bytes_can_be_given_up(session, load):
    load(PEOPLE, LATIN)
    with pytest.raises(HiveError) as refusal:
        session.sql("CREATE TABLE u AS SELECT n FROM t")
    expression = re.search(r"replace\(.*?\)", str(refusal.value))[0].replace("column", "n")
    session.sql(f"CREATE TABLE u AS SELECT {expression} FROM t")
    assert rows(session, "SELECT * FROM u") == ["Jos?", "Jos?"]
    session.sql(f"CREATE TABLE v AS SELECT count(DISTINCT upper({expression})) FROM t")
    assert rows(session, "SELECT * FROM v") == ["1"]


def test_what_loses_nothing_is_stored(session, load):
    load(PEOPLE, LATIN + b"3,Bo\n")
    session.sql("CREATE TABLE u AS SELECT * FROM t WHERE id = 3; INSERT INTO u VALUES (4, '\ufffd')")
    session.sql("INSERT OVERWRITE TABLE u SELECT id, trim(n) FROM u")
    session.sql("CREATE TABLE v AS SELECT upper(n) n FROM t WHERE id = 3 AND n IS NOT NULL")
    assert rows(session, "SELECT * FROM v") == ["BO"]
    assert rows(session, "SELECT * FROM u") == ["3,Bo", "4,\ufffd"]


def test_bytes_that_the_named_encoding_lacks(session, load):
    (notice,) = load(f"{PEOPLE} TBLPROPERTIES ('serialization.encoding' = 'GBK')", LATIN).notices
    assert "not gbk" in notice.text
    with pytest.raises(HiveError, match="Nothing was written"):
        session.sql("INSERT OVERWRITE TABLE t SELECT * FROM t")


@pytest.mark.parametrize("kind", ["ORC", "PARQUET", "AVRO", "RCFILE", "SEQUENCEFILE"])
def test_other_formats_keep_their_bytes(session, load, kind):
    stream, table = io.BytesIO(), pa.table({"n": ["Jos~~"]})
    if kind == "ORC":
        pyarrow.orc.write_table(table, stream, compression="uncompressed")
    elif kind == "PARQUET":
        pyarrow.parquet.write_table(table, stream, compression="none")
    elif kind == "AVRO":
        schema = {"type": "record", "name": "r", "fields": [{"name": "n", "type": "string"}]}
        fastavro.writer(stream, schema, table.to_pylist())
    else:
        session.sql(f"CREATE TABLE made STORED AS {kind} AS SELECT 'Jos~~' n")
        stream.write(next(session.environment.warehouse.dfs.rglob("made/000000_0")).read_bytes())
    (notice,) = load(f"(n STRING) STORED AS {kind}", stream.getvalue().replace(b"Jos~~", b"Jos\xe9e")).notices
    with pytest.raises(HiveError, match="Nothing was written"):
        session.sql("INSERT OVERWRITE TABLE t SELECT * FROM t")
    if "BINARY" in notice.text:
        session.sql("SET hive.metastore.disallow.incompatible.col.type.changes=false; ALTER TABLE t CHANGE n n BINARY")
        assert rows(session, "SELECT decode(n, 'ISO-8859-1') FROM t") == ["Josée"]
    elif notice.fix:
        session.sql(notice.fix)
        assert rows(session) == ["Josée"]


MISREAD = {
    "header": "id,n\n1,é\n2,b\n",
    "total": "1,é\n2,b\nTotal,\n",
    "delimiter": "1;é\n2;b\n",
    "long delimiter": "1::é\n2::b\n",
    "encoding": "1,é\n2,b\n".encode("cp1252"),
    "utf-16": "1,é\n2,b\n".encode("utf-16"),
    "spaces": "1, é\n2, b\n",
    "aligned": "1   é\n2 b\n",
    "quotes": '1,"é"\n2,"b"\n',
    "json": '{"id":1,"n":"é"}\n{"id":2,"n":"b"}\n',
}


@pytest.mark.parametrize("partition", ["", "PARTITION (p = 'x')", "PARTITION (p = 'y')"])
@pytest.mark.parametrize("contents", MISREAD.values(), ids=MISREAD)
def test_a_fix_spares_inserted_rows(session, load, contents, partition):
    columns = "(id INT, n STRING)" + " PARTITIONED BY (p STRING)" * bool(partition)
    load(f"{columns} {COMMAS}", contents, "a 1.csv", partition and "PARTITION (p = 'x')")
    session.sql(f"INSERT INTO t {partition} VALUES (3, 'ü'); INSERT INTO t {partition} VALUES (4, NULL), (5, 'e')")
    (notice,) = session.sql("SELECT * FROM t").notices
    session.sql(notice.fix)
    assert rows(session, "SELECT id, n FROM t") == ["1,é", "2,b", "3,ü", "4,NULL", "5,e"]


def test_a_file_of_another_format_is_read_after_the_fix(session, load, tmp_path):
    pyarrow.parquet.write_table(pa.table({"n": ["a"]}), stream := io.BytesIO())
    (notice,) = load("(n STRING)", stream.getvalue()).notices
    session.sql(notice.fix)
    assert rows(session) == ["a"]


def test_no_other_format_for_a_table_with_text_files(session, load):
    pyarrow.parquet.write_table(pa.table({"n": ["a"]}), stream := io.BytesIO())
    load("(n STRING)", stream.getvalue())
    (notice,) = session.sql("INSERT INTO t VALUES ('b'); SELECT * FROM t").notices
    session.sql(notice.fix)
    assert rows(session) == ["a", "b"]


def test_a_fix_spares_what_the_sample_does_not_show(session, load):
    session.sql(f"CREATE TABLE t {PEOPLE}")
    session.sql("INSERT INTO t SELECT 3,if(pos=20000, 'ü', 'a') FROM (SELECT posexplode(split(space(40000), ' '))) x")
    (notice,) = load(PEOPLE, LATIN).notices
    session.sql(notice.fix)
    assert rows(session, "SELECT DISTINCT n FROM t") == ["Josè", "José", "a", "ü"]


def test_files_that_are_alike_get_one_alter(session, load):
    load(PEOPLE, "id,n\n1,a\n")
    (notice,) = load(PEOPLE, "id,n\n2,b\n", "b.csv").notices
    assert notice.fix.startswith("ALTER")
    session.sql(notice.fix)
    assert rows(session) == ["1,a", "2,b"]


def test_no_fix_where_the_rows_could_not_be_inserted(session, load):
    load(PEOPLE, '1,"a,b"\n')
    (notice,) = session.sql("INSERT INTO t VALUES (2, NULL); SELECT * FROM t").notices
    assert (notice.fix, "a table of its own" in notice.text) == (None, True)


@pytest.mark.parametrize("end", ["header", "footer"])
@pytest.mark.parametrize("type_", ["INT", "STRING"])
def test_skipping_inserted_rows_is_noticed(session, end, type_):
    session.sql(f"CREATE TABLE t (id {type_}, n STRING) {COMMAS}; INSERT INTO t VALUES (1, 'a')")
    session.sql(f"INSERT INTO t VALUES (2, 'b'), (3, 'c'); ALTER TABLE t SET {SKIPS.replace('header', end)}")
    session.sql("SELECT * FROM t")
    (notice,) = session.sql("SELECT count(*) FROM t").notices
    session.sql(notice.fix)
    assert rows(session) == ["1,a", "2,b", "3,c"]


@pytest.mark.parametrize("contents", ["2,b\n", "2,b\n3,c\n"])
def test_a_file_without_the_header_of_the_others(session, load, contents):
    load(f"{PEOPLE} {SKIPS}", "id,n\n1,a\n")
    (notice,) = load(PEOPLE, contents, "b.csv").notices
    session.sql(notice.fix)
    assert rows(session) == ["1,a", *contents.split()]


@pytest.mark.parametrize(
    ("type_", "values", "expected"),
    [
        ("TIMESTAMP", ["01/13/2024 03:04:05 PM"], ["2024-01-13 15:04:05"]),
        ("TIMESTAMP", ["2024-01-13T03:04:05+02:00"], ["2024-01-13 01:04:05"]),
        ("DATE", ["01/02/2024"] * 500 + ["13/02/2024"], ["2024-02-01", "2024-02-13"]),
        ("DATE", ["43525"], ["2019-03-01"]),
        ("DATE", ["2019-03-01 10:00:00"], ["2019-03-01 10:00:00"]),
        ("INT", [" 1", "2"], ["1", "2"]),
        ("INT", ["13800138000", "1"], ["1", "13800138000"]),
        ("INT", ["1.5"], ["1.5"]),
        ("INT", ["1,200", "7"], ["1200", "7"]),
        ("DOUBLE", ["1,200", "2,5"], ["1.2", "2.5"]),
        ("DOUBLE", ["1.200,5", "3"], ["1200.5", "3.0"]),
        ("DOUBLE", ["$1,200.50", "-$3"], ["-3.0", "1200.5"]),
        ("DECIMAL(3,1)", ["1234.25"], ["1234.25"]),
        ("DECIMAL", ["12.75", "1.5"], ["1.50", "12.75"]),
        ("DECIMAL", ["12.75"] * 300, ["12.75"]),
        ("VARCHAR(3)", ["abcdef"], ["abcdef"]),
        ("CHAR(3)", ["abcdef"], ["abcdef"]),
        ("BOOLEAN", ["1", "f"], ["false", "true"]),
        ("BOOLEAN", ["yes", "no"], ["no", "yes"]),
        ("BIGINT", ["1" * 25], ["1" * 25]),
        ("MAP<STRING,INT>", ["a:1"], ['{"a":1}']),
        ("ARRAY<STRING>", ["a;b"], ['["a","b"]']),
    ],
)
def test_values_are_fixed(session, load, type_, values, expected):
    session.sql("SET hive.local.time.zone=UTC")
    (notice,) = load(f"(v {type_}) {BARS}", "\n".join(values)).notices
    session.sql(notice.fix)
    offered = re.search(r"and select (.*)\.$", notice.text)
    assert sorted(set(rows(session, f"SELECT {offered[1] if offered else 'v'} FROM t"))) == expected


@pytest.mark.parametrize(
    ("type_", "values"),
    [
        ("DATE", ["2024-13-01"]),
        ("DATE", ["13/01/2024", "01/13/2024"]),
        ("DATE", ["2024-01-13", "01/13/2024"]),
        ("DOUBLE", ["2,5", "2.5"]),
        ("DOUBLE", ["1,5 €"]),
        ("DOUBLE", ["\u22125"]),
        ("INT", [" x"]),
    ],
)
def test_no_expression_unless_it_is_right_for_all(load, type_, values):
    (notice,) = load(f"(v {type_}) {BARS}", "\n".join(values)).notices
    assert "select" not in notice.text


def test_an_ambiguous_date_is_called_so(load):
    assert "month comes before the day" in load(f"(v DATE) {BARS}", "01/02/2024").notices[0].text


@pytest.mark.parametrize("count", [1, 500])
@pytest.mark.parametrize(
    ("type_", "value"),
    [("DECIMAL", "12.75"), ("DECIMAL", '"12.75"'), ("VARCHAR(3)", '"12.75"'), ("CHAR(3)", '"12.75"')],
)
def test_json_values_that_are_rounded_or_cut(session, load, type_, value, count):
    (notice,) = load(f"(v {type_}) STORED AS JSONFILE", f'{{"v":{value}}}\n' * count).notices
    session.sql(notice.fix)
    assert set(rows(session)) == {"12.75"}


def test_csv_types_come_from_a_view(session, load):
    (notice,) = session.sql(f"CREATE TABLE t (item STRING, price INT) {CSV}").notices
    load("(a INT)", "pen,9\nlamp,100\n")
    session.sql(notice.fix)
    assert rows(session, "SELECT max(price) FROM t_typed") == ["100"]
    with pytest.raises(HiveError) as refusal:
        session.sql("ALTER TABLE t CHANGE price price DECIMAL(10,2)")
    session.sql(refusal.value.hint.partition(": ")[2])
    assert rows(session, "SELECT max(price) FROM t_typed") == ["100.00"]
    assert "no DOUBLE" in session.sql("ALTER TABLE t CHANGE price price DOUBLE").notices[0].text


def test_csv_backslashes_are_kept(session, load):
    (notice,) = load(f"(a STRING, b STRING) {CSV}", '1,C:\\new\\\n2,"a\\b ""c"""\n').notices
    session.sql(f"{notice.fix} INSERT INTO t VALUES ('3', 'x\\\\y \"z\"')")
    assert rows(session) == ["1,C:\\new\\", '2,a\\b "c"', '3,x\\y "z"']


@pytest.mark.parametrize("cached", [False, True])
def test_count_over_a_quoted_line_break(session, load, cached):
    load(f"(a STRING, b STRING) {CSV}", "a1,x\n" * 100 + 'a2,"y\nz"\n')
    if not cached:
        session.environment.warehouse.cache.clear()
    assert "never closed" in session.sql("SELECT count(*) FROM t").notices[0].text


@pytest.mark.parametrize("row_format", [COMMAS, CSV])
@pytest.mark.parametrize("between", [1, 50])
def test_a_repeated_header_hides_no_row(session, load, row_format, between):
    (notice,) = load(f"(n STRING, city STRING) {row_format}", ("n,city\n" + "Al,Rome\n" * between) * 2).notices
    result = session.sql(f"{notice.fix} SELECT * FROM t")
    assert result.to_text().count("Al") == 2 * between
    assert "repeats its header" in result.notices[0].text


@pytest.mark.parametrize("body", [["Al,Rome", "Bo,Oslo"], ["张三,北京", "李四,上海"]])
def test_a_chinese_header_over_text(session, load, body):
    (notice,) = load(f"(n STRING, city STRING) {CSV}", "\n".join(["姓名,城市", *body])).notices
    session.sql(notice.fix)
    assert rows(session) == body


@pytest.mark.parametrize(
    ("definition", "contents"),
    [
        (f"(a STRING, b STRING) {CSV}", "张三,北京\n李四,上海\n王五,广州\n"),
        (f"(a STRING, b STRING) {CSV}", '1,"say \\"hi\\""\n'),
        (f"(a STRING, b STRING) {CSV} {SKIPS}", "who,where\nAl,Rome\n"),
        (f"(land STRING, y2020 INT) {COMMAS} {SKIPS}", "Land,2020\nPeru,5\n"),
        (f"{PEOPLE} {SKIPS}", "id,n\n"),
        (f"{PEOPLE} {SKIPS.replace('header', 'footer')}", "1,a\nTotal,1\n"),
        (f"(a DECIMAL, b DECIMAL(5,1), c VARCHAR(3), d CHAR(2)) {COMMAS}", "12.00,1.25,äöü,ab   \n"),
    ],
)
def test_stays_quiet(session, load, definition, contents):
    assert load(definition, contents).notices == session.sql("SELECT count(*) FROM t").notices == []
