import re
import zipfile
from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import pytest

from hive_kernel import HiveError

ROWS = "(SELECT stack(4, 'a', 1, 'a', 3, 'b', NULL, NULL, 5) AS (g, x)) t"


class Piece(NamedTuple):
    place: int
    word: str


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (Path(__file__).parents[2] / "docs" / "python-functions.md").read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    names["session"].close()
    assert names["initials"]("Ada Lovelace") == "AL"


def test_null_reaches_only_the_parameters_that_allow_it(session, rows):
    @session.udf
    def tag(g: str | None, x: int) -> str:
        return f"{g}:{x}"

    assert rows(f"SELECT tag(g, x) FROM {ROWS}") == ["a:1", "a:3", "NULL", "None:5"]


def test_values_arrive_as_python_would_write_them(session):
    seen = []
    session.udf(name="keep")(lambda *values: seen.extend(values))
    session.sql(
        "SELECT keep(1.50, date '2020-01-02', timestamp '2020-01-02 03:04:05', map('a', array(1)),"
        " named_struct('b', true), cast('x' AS BINARY), NULL)"
    )
    moment = datetime(2020, 1, 2, 3, 4, 5)
    assert seen == [Decimal("1.5"), moment.date(), moment, {"a": [1]}, {"b": True}, b"x", None]


@pytest.mark.parametrize(
    ("returns", "value", "type_", "printed"),
    [
        (None, 7, "string", "7"),
        (float, 7, "double", "7.0"),
        ("decimal(4,2)", Decimal("1.005"), "decimal(4,2)", "1.01"),
        (date, date(9999, 12, 31), "date", "9999-12-31"),
        (datetime, datetime(2020, 1, 2, 3, 4, 5, 600), "timestamp", "2020-01-02 03:04:05.0006"),
        (dict[str, list[int]], {"a": [1, None], "b": None}, "map<string,array<bigint>>", '{"a":[1,null],"b":null}'),
        (Piece, Piece(1, "x"), "struct<place:bigint,word:string>", '{"place":1,"word":"x"}'),
        ("struct<a:int,b:int>", {"b": 2}, "struct<a:int,b:int>", '{"a":null,"b":2}'),
    ],
)
def test_results_take_the_declared_type(session, returns, value, type_, printed):
    session.udf(name="f", returns=returns)(lambda: value)
    result = session.sql("SELECT f()")
    assert (result.schema[0][1], result.to_text()) == (type_, printed + "\n")


@pytest.mark.parametrize(
    ("returns", "value"),
    [("int", 1.5), ("int", 2**31), ("int", "1"), ("date", "soon"), ("array<string>", "ab"), (Piece, (1,))],
)
def test_a_result_of_another_type_is_an_error(session, returns, value):
    session.udf(name="f", returns=returns)(lambda: value)
    with pytest.raises(HiveError, match="f gave a value that is not of type"):
        session.sql("SELECT f()")


def test_only_a_nondeterministic_function_is_called_for_every_row(session, rows):
    calls = []
    session.udf(name="once")(lambda g: calls.append(g))
    rows(f"SELECT once(g) FROM {ROWS}")
    assert len(calls) == 3
    session.udf(name="each", deterministic=False)(lambda g: calls.append(g))
    rows(f"SELECT each(g) FROM {ROWS}")
    assert calls[3:] == ["a", "a", "b", None]


def test_aggregates_work_on_groups_and_on_frames(session, rows):
    @session.udaf
    def seen(values: list[int]) -> list[int]:
        return values

    assert rows(f"SELECT g, seen(x) FROM {ROWS} GROUP BY g") == ["NULL\t[5]", "a\t[1,3]", "b\t[]"]
    assert rows(f"SELECT seen(x) FROM {ROWS} WHERE x > 9") == ["[]"]
    assert rows(f"SELECT seen(x) OVER (ORDER BY x ROWS 1 PRECEDING) FROM {ROWS}") == ["[]", "[1]", "[1,3]", "[3,5]"]


def test_a_table_function_names_its_columns(session, rows):
    @session.udtf
    def pieces(text: str) -> Iterator[Piece]:
        yield from map(Piece._make, enumerate(text.split()))

    assert session.sql("SELECT pieces('a b')").schema == [("place", "bigint"), ("word", "string")]
    assert rows(f"SELECT x, word FROM {ROWS} LATERAL VIEW OUTER pieces(g) p WHERE x > 1") == ["3\ta", "5\tNULL"]


def test_an_exception_names_the_call_and_the_line(session):
    @session.udf
    def inverse(x: int) -> float:
        return 1 / (x - 3)

    with pytest.raises(HiveError, match=r"inverse\(3\) raised ZeroDivisionError.*\n.*line \d+: return 1 / "):
        session.sql(f"SELECT inverse(x) FROM {ROWS}")
    with pytest.raises(HiveError, match="Error 10015"):
        session.sql("SELECT inverse(1, 2)")
    with pytest.raises(HiveError, match="Error 10016"):
        session.sql("SELECT inverse(array(1))")


def test_creating_a_function_again_reads_the_edited_file(rows, tmp_path):
    for word in ("old", "new"):
        (tmp_path / "random.py").write_text(f"def f():\n    return {word!r}\n")
        assert rows("ADD FILE random.py; CREATE TEMPORARY FUNCTION f AS 'random.f'; SELECT f()") == [word]


def test_a_file_has_functions_of_every_kind_and_imports_its_neighbours(rows, tmp_path):
    with zipfile.ZipFile(tmp_path / "library.zip", "w") as archive:
        archive.writestr("zipped_factor.py", "FACTOR = 10")
    (tmp_path / "mine.py").write_text(
        "from hive_kernel import udaf\n"
        "from zipped_factor import FACTOR\n"
        "def count_to(n: int):\n    yield from range(n)\n"
        "@udaf(takes=['int'], returns='int')\n"
        "def total(values):\n    return FACTOR * sum(values)\n"
    )
    assert rows(
        "ADD FILE mine.py; ADD ARCHIVE library.zip;"
        "CREATE TEMPORARY FUNCTION count_to AS 'mine.count_to';"
        "CREATE TEMPORARY FUNCTION total AS 'mine.total';"
        "SELECT total(cast(col AS INT)) FROM (SELECT count_to(4)) t"
    ) == ["60"]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def f(:\n", r"SyntaxError.*\(mine.py, line 1\)"),
        ("import no_such_library\n", "No module named 'no_such_library'"),
        ("raise SystemExit(1)\n", "SystemExit"),
        ("def g(): pass\n", "has no function f"),
        ("def f(x: set[int]): pass\n", r"No Hive type stands for the annotation set\[int\]"),
        ("class f: pass\n", "needs the methods iterate and terminate"),
    ],
)
def test_a_faulty_file_is_explained(session, tmp_path, code, message):
    (tmp_path / "mine.py").write_text(code)
    with pytest.raises(HiveError, match=message):
        session.sql("ADD FILE mine.py; CREATE TEMPORARY FUNCTION f AS 'mine.f'")


def test_java_is_answered_with_the_python_way(session, tmp_path):
    (tmp_path / "udfs.jar").touch()
    assert "in Python" in session.sql("ADD JAR udfs.jar").notices[0].text
    with pytest.raises(HiveError, match=r"(?s)Class com\.example\.Lower not found.*in Python"):
        session.sql("CREATE TEMPORARY FUNCTION f AS 'com.example.Lower'")


def test_added_files_are_listed_until_deleted(session, rows, tmp_path):
    for name in ("a.py", "b c.py"):
        (tmp_path / name).touch()
    assert rows("ADD FILES a.py 'b c.py'; LIST FILES") == [str(tmp_path / "a.py"), str(tmp_path / "b c.py")]
    assert rows("DELETE FILE a.py; LIST FILE") == [str(tmp_path / "b c.py")]
    assert rows("LIST JARS") == rows("DELETE FILES; LIST FILES") == []
    assert (tmp_path / "a.py").exists()
    with pytest.raises(HiveError, match=r"missing\.py does not exist"):
        session.sql("ADD FILE missing.py")


def test_a_permanent_function_serves_later_sessions(session, tmp_path):
    (tmp_path / "mine.py").write_text("def twice(x: int) -> int:\n    return 2 * x\n")
    session.sql("CREATE DATABASE d; CREATE FUNCTION d.twice AS 'mine.twice' USING FILE 'mine.py'")
    with type(session)(tmp_path / "warehouse", samples=False) as later:
        assert later.sql("SELECT d.twice(2)").to_text() == later.sql("USE d; SELECT twice(2)").to_text() == "4\n"
        later.sql("DROP FUNCTION twice")
    with pytest.raises(HiveError, match="Error 10011"):
        session.sql("SELECT d.twice(2)")


def test_describe_function_shows_the_declaration(session, rows):
    @session.udf
    def shout(text):
        """In capitals."""

    assert rows("DESCRIBE FUNCTION shout") == ["shout(text) - In capitals."]
    extended = rows("DESCRIBE FUNCTION EXTENDED std")
    assert "Synonyms: stddev, std, stddev_pop" in extended
    assert extended[-1] == "Function type:BUILTIN"
