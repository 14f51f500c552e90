"""Each fix that is offered for JSON or for a SerDe property, applied. And silence where nothing is wrong."""

import re
import subprocess
import tracemalloc
from contextlib import contextmanager

import pytest

from hive_kernel import HiveError
from hive_kernel.core.memory import RefusedMemoryError
from hive_kernel.storage.formats.serdes.json import decoding
from hive_kernel.storage.formats.storage import LAZY_SIMPLE, OPEN_CSV, OPENX_JSON

JSON = "STORED AS JSONFILE"
OPENX = f"ROW FORMAT SERDE '{OPENX_JSON}'"
FORGIVING = f"{OPENX} WITH SERDEPROPERTIES ('ignore.malformed.json'='true')"
INDENTED = '{\n  "a": 1.10\n}\n{\n  "a": 2\n}\n'
DOCUMENT = """'{"id":1,"id号":2,"a":{"b":[3,4],"c d":5},"x.y":6,"@t":7}'"""


@pytest.fixture
def load(session, tmp_path):
    def run(definition, text):
        (tmp_path / "IN.json").write_text(text, encoding="utf-8")
        session.sql(f"CREATE TABLE t {definition}; LOAD DATA LOCAL INPATH 'IN.json' INTO TABLE t")
        return session.sql("SELECT * FROM t")

    return run


@pytest.fixture
def converted(rows):
    def run(command):
        subprocess.run(command, shell=True, check=True)
        return rows("LOAD DATA LOCAL INPATH 'OUT.json' OVERWRITE INTO TABLE t; SELECT * FROM t")

    return run


@pytest.mark.parametrize(
    ("stored", "text"),
    [(JSON, '{"a":1.10}, {"a":2}\n'), (FORGIVING, INDENTED), (FORGIVING, '[\n{"a":1.10},\n{"a":2}\n]')],
)
def test_lost_objects(load, converted, stored, text):
    (notice,) = load(f"(a STRING) {stored}", text).notices
    assert converted(notice.fix) == ["1.10", "2"]


@pytest.mark.parametrize("text", ['[{"a":1.10}, {"a":2}]', INDENTED, '[{"a":1.10}]\n[]\n[{"a":2}]\n'])
def test_refused_objects(load, converted, text):
    with pytest.raises(HiveError, match="one whole JSON object") as caught:
        load(f"(a STRING) {JSON}", text)
    assert converted(caught.value.hint.splitlines()[-1]) == ["1.10", "2"]


def test_an_array_is_refused_without_being_parsed(load):
    text = f"[{'{},' * 1_000_000}{{}}]"
    tracemalloc.start()
    try:
        with pytest.raises(HiveError, match="one whole JSON object"):
            load(f"(a INT) {JSON}", text)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * len(text)  # Parsed, it takes over twenty times its size.


def test_a_line_too_long_for_the_memory(load, converted, monkeypatch):
    @contextmanager
    def refusing(size):
        raise RefusedMemoryError(size, 0)
        yield

    with monkeypatch.context() as patch:
        patch.setattr(decoding, "reserve", refusing)
        with pytest.raises(HiveError, match="needs more memory") as caught:
            load(f"(a INT) {JSON}", '{"n":2,"data":[{"a":1},{"a":2}],"more":[{"a":3}]}')
    assert converted(f"{caught.value.hint.splitlines()[1]} data") == ["1", "2"]


@pytest.mark.parametrize("stored", [JSON, OPENX])
@pytest.mark.parametrize(
    ("column", "line", "row"),
    [
        ("user_id INT", '{"userId":1}', "1"),
        ("s STRUCT<first_name:STRING>", '{"s":{"firstName":"A"}}', '{"first_name":"A"}'),
        ("m MAP<INT,ARRAY<STRUCT<a_b:INT>>>", '{"m":{"1":[{"a-b":2}]}}', '{1:[{"a_b":2}]}'),
        ("b BINARY", '{"b":"hi!"}', "hi!"),
    ],
)
def test_altering_the_table(load, session, stored, column, line, row):
    (notice,) = load(f"({column}) {stored}", line).notices
    assert not session.sql(notice.fix).notices
    result = session.sql("SELECT * FROM t")
    assert (result.to_text(), list(result.notices)) == (f"{row}\n", [])


def test_bytes_that_plain_text_cannot_hold(session, rows):
    session.sql(f"CREATE TABLE t (a INT) {JSON}; ALTER TABLE t ADD COLUMNS (b BINARY)")
    session.sql("INSERT INTO t SELECT 1, unhex('61')")
    with pytest.raises(HiveError, match="not UTF-8") as caught:
        session.sql("INSERT INTO t SELECT 2, unhex('FF')")
    session.sql(f"{caught.value.hint.splitlines()[-1]} INSERT INTO new_table SELECT 2, unhex('FF')")
    assert rows("SELECT hex(b) FROM new_table ORDER BY a") == ["61", "FF"]


@pytest.mark.parametrize(
    ("definition", "text"),
    [
        (f"(a INT) {JSON}", '{"a":1},\n{"a":2,"b":"}{"}\n'),
        (f"(s STRUCT<a:INT, added:INT>) {JSON}", '{"s":{"a":1}}'),
        (f"(s STRUCT<a:INT>) {JSON}", '{"s":{"a":null,"b":1}}\n{"s":null}'),
        (f"(s ARRAY<STRUCT<a:INT>>) {JSON}", '{"s":[{"b":1}]}\n{"s":[{"A":1}]}'),
        (f"(a INT) {FORGIVING}", '{"a":1}\n{"a":\n{"a":3}'),
    ],
)
def test_sound_files_are_read_in_silence(load, definition, text):
    assert not load(definition, text).notices


@pytest.mark.parametrize(
    "script",
    [
        f"CREATE TABLE t (a INT, b INT) ROW FORMAT SERDE '{LAZY_SIMPLE}' WITH SERDEPROPERTIES ('field.delimiter'=',')",
        f"CREATE TABLE t (a STRING, b STRING) ROW FORMAT SERDE '{OPEN_CSV}' WITH SERDEPROPERTIES ('seperatorChar'=',')",
        "CREATE TABLE t (a INT, b INT); ALTER TABLE t SET SERDEPROPERTIES ('Field.Delim'=',')",
        "CREATE TABLE t (a INT, b INT) TBLPROPERTIES ('feild.delim'=',')",
        "CREATE TABLE t (a INT, b INT); ALTER TABLE t SET TBLPROPERTIES ('fields.delim'=',')",
    ],
)
def test_misspelt_properties(session, rows, tmp_path, script):
    (tmp_path / "a").write_text("1;2\n")
    (notice,) = session.sql(script.replace("','", r"'\073'")).notices
    assert not session.sql(notice.fix).notices
    assert rows("LOAD DATA LOCAL INPATH 'a' INTO TABLE t; SELECT * FROM t") == ["1\t2"]


@pytest.mark.parametrize(
    ("clauses", "said"),
    [
        (f"{OPENX} WITH SERDEPROPERTIES ('explicit.null'='false')", "'explicit.null'"),
        (f"{OPENX} WITH SERDEPROPERTIES ('mapping.user-agent'='a')", "name of a column"),
        (f"{JSON} TBLPROPERTIES ('timestamp.formats'='ss.SSSSSS')", "three digits"),
        (f"{JSON} TBLPROPERTIES ('timestamp.formats'='ss.SSS')", None),
        (f"{JSON} TBLPROPERTIES ('ignore.malformed.json'='true')", OPENX_JSON),
        (f"ROW FORMAT SERDE '{OPEN_CSV}' WITH SERDEPROPERTIES ('serialization.null.format'='')", "no effect"),
        (f"{OPENX} WITH SERDEPROPERTIES ('explicit.null'='true', 'mapping.a'='b', 'serialization.format'='1')", None),
        ("ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LINES TERMINATED BY '\\n' TBLPROPERTIES ('by'='me')", None),
        ("ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS ORC", None),
    ],
)
def test_properties_with_no_effect(session, clauses, said):
    notices = session.sql(f"CREATE TABLE t (a STRING) {clauses}").notices
    assert [said in notice.text for notice in notices] == ([True] if said else [])


@pytest.mark.parametrize("path", ["a.b[1]", "$a.b[1]", "$['a']['b'][1]", '$.a["b"][1]', "$.a.b.[1]", "$. a.b[1]"])
def test_paths_written_another_way(session, rows, path):
    (notice,) = session.sql(f"SELECT get_json_object({DOCUMENT}, {path!r})").notices
    assert rows(f"SELECT get_json_object({DOCUMENT}, {notice.fix})") == ["4"]


@pytest.mark.parametrize(("path", "value"), [("$.id号", "2"), ("$['x.y']", "6"), ("$.@t", "7")])
def test_keys_that_no_path_can_hold(session, rows, path, value):
    (notice,) = session.sql(f"SELECT get_json_object({DOCUMENT}, {path!r})").notices
    call = re.search(r"json_tuple\(.*\)", notice.text)[0]
    assert rows(f"SELECT {call.replace('...', DOCUMENT)}") == [value]


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("$..b", "NULL", "every level"),
        ("$.a.b[?(@ > 3)]", "[3,4]", "no filters"),
        ("$.a.b[-1]", "[3,4]", "counted from 0"),
        ("$.a.b[0:1]", "[3,4]", "one number"),
        ("$.a.*", "NULL", "no * for a key"),
    ],
)
def test_paths_that_hive_lacks(session, path, value, cause):
    result = session.sql(f"SELECT get_json_object({DOCUMENT}, '{path}')")
    assert (result.to_text(), [cause in notice.text for notice in result.notices]) == (f"{value}\n", [True])


@pytest.mark.parametrize("key", ["$.a.b[1]", "a.b[1]"])
def test_a_path_in_json_tuple(session, rows, key):
    (notice,) = session.sql(f"SELECT json_tuple({DOCUMENT}, 'id', '{key}')").notices
    assert rows(f"SELECT {notice.fix.replace('...', DOCUMENT)}") == ["4"]


def test_sound_paths_are_followed_in_silence(session):
    paths = ["$", "$.id", "$.absent", "$.a.c d", "$.a.b[*]", "$[0].a", "$.[0]", "$.a-b:c[0][1]"]
    calls = ", ".join(f"get_json_object({DOCUMENT}, '{path}')" for path in paths)
    assert not session.sql(f"SELECT {calls}").notices
    assert not session.sql(f"SELECT json_tuple({DOCUMENT}, 'x.y', 'id号', 'absent', 'p.q')").notices


def test_bytes_for_a_directory_of_json(session, tmp_path):
    write = f"INSERT OVERWRITE LOCAL DIRECTORY 'out' {JSON} SELECT"
    with pytest.raises(HiveError, match="not UTF-8") as caught:
        session.sql(f"{write} unhex('FF')")
    call = re.search(r"\w+\(\.\.\.\)", caught.value.hint)[0]
    session.sql(f"{write} {call}".replace("...", "unhex('FF')"))
    assert (tmp_path / "out" / "000000_0").read_text().endswith(':"/w=="}\n')
