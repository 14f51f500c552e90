from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from IPython.core.completer import provisionalcompleter
from IPython.core.error import UsageError

from hive_kernel import HiveError
from tests.manual.pages import examples


@pytest.fixture
def hive(shell):
    return shell.run_line_magic("hive", "")


def test_each_result_is_shown_once_and_the_last_is_at_hand(cell, shell):
    outputs = cell("%%hive -- a comment\nCREATE TABLE t (a INT); SELECT '$x {y}';\n-- the end")
    assert [output["text/plain"].split("\n")[0] for output in outputs] == ["Created table default.t", "_c0"]
    assert shell.user_ns["_hive"].to_text() == "$x {y}\n"
    assert len(cell("_hive")) == 1


@pytest.mark.parametrize("code", ["%%hive df <<\nSELECT 7 AS a", "df = %hive SELECT 7 AS a", "%hive df << SELECT 7 a"])
def test_rows_become_a_data_frame_quietly(cell, shell, code):
    assert cell(code) == []
    assert type(shell.user_ns["df"]) is pd.DataFrame
    assert shell.user_ns["df"].a.tolist() == [7]


def test_notices_show_even_where_rows_are_kept(cell):
    [output] = cell("%%hive df <<\nSET hive.mapred.mode=nostrict; SELECT 1")
    assert "SET hive.mapred.mode=nonstrict;" in output["text/html"]


def test_a_file_runs(cell, shell):
    Path("my script.hql").write_text("SELECT '数';", encoding="utf-8")
    cell("df = %hive -f 'my script.hql'")
    assert shell.user_ns["df"].iloc[0, 0] == "数"


def test_an_error_counts_the_cells_lines(cell):
    with pytest.raises(HiveError, match="line 3: SELECT nothing"):
        cell("%%hive\nSELECT 1;\nSELECT nothing")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--chrat bar", "Did you mean --chart"),
        ("--chart pie", "bar or line"),
        ("-n 0 SELECT 1", "from 1 up"),
        ("-f", "needs a value"),
        ("--page", "No statement has given rows"),
        ("df << SET a=1", "none gave rows"),
    ],
)
def test_a_wrong_line_is_explained(cell, line, message):
    with pytest.raises(UsageError, match=message):
        cell(f"%hive {line}")


def test_data_frames_are_tables_unless_a_table_has_the_name(cell, shell, hive):
    shell.user_ns["Pets"] = pd.DataFrame({"Legs": [2, 4]})
    cell("%hive CREATE TABLE pets AS SELECT sum(legs) AS legs FROM Pets")
    assert hive.sql("SELECT * FROM pets").to_text() == "6\n"


def test_a_functions_own_variables_are_seen(cell, shell):
    cell("def twice(n):\n    df = %hive SELECT 2 * ${py:n}\n    return df.iloc[0, 0]\nanswer = twice(21)")
    assert shell.user_ns["answer"] == 42


@pytest.mark.parametrize(
    ("value", "type_", "text"),
    [
        (None, "void", "NULL"),
        (True, "boolean", "true"),
        (np.int64(-3), "int", "-3"),
        (10**20, "decimal(21,0)", str(10**20)),
        (1e-7, "double", "1.0E-7"),
        (float("-inf"), "double", "-Infinity"),
        (Decimal("1.25"), "decimal(3,2)", "1.25"),
        (b"ab", "binary", "ab"),
        (date(2024, 2, 29), "date", "2024-02-29"),
        (datetime(2024, 1, 1, 8, tzinfo=UTC), "timestamp", "2024-01-01 00:00:00"),
        (pd.Timestamp("2024-01-01 00:00:00.000000001"), "timestamp", "2024-01-01 00:00:00.000000001"),
    ],
)
def test_python_values_become_literals(shell, hive, value, type_, text):
    shell.user_ns["v"] = value
    result = hive.sql("SELECT ${py:v} AS v")
    assert (result.schema, result.to_text()) == ([("v", type_)], f"{text}\n")


def test_lists_and_negative_numbers_fit_where_they_are_put(shell, hive):
    shell.user_ns.update(ids=[1, 2], n=-5)
    assert hive.sql("SELECT 2 IN (${py:ids}), array(${py:ids}), 1-${py:n}").to_text() == "true\t[1,2]\t6\n"


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*"'\"`\\;%_\n\0数", "--", "*/", "${env:PATH}", "${py:v}"]) | st.text()).map("".join))
def test_any_string_comes_back_as_it_was(shell, hive, text):
    shell.user_ns["v"] = text
    assert hive.sql("SELECT /* ${py:v} */ ${py:v} -- ${py:gone}").columns[0].value == text


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("SELECT '${py:v}'", "own quotes"),
        ('SELECT "a${py:v}"', "own quotes"),
        ("!echo ${py:v}", "shell command"),
        ("SELECT ${py:missing}", "no Python variable"),
        ("SELECT ${py:empty}", "is empty"),
        ("SELECT ${py:table}", "holds a dict"),
    ],
)
def test_a_value_that_cannot_be_a_literal_is_refused(shell, hive, script, message):
    shell.user_ns.update(v="text", empty=[], table={})
    with pytest.raises(HiveError, match=message):
        hive.sql(script)


def test_config_moves_the_warehouse_and_reloading_keeps_the_session(cell, shell):
    cell("%config HiveMagics.warehouse = 'other'\n%hive SET hivevar:t=kept\n%reload_ext hive_kernel")
    cell("%hive CREATE TABLE ${t} (a INT)")
    assert Path("other/dfs/user/hive/warehouse/kept").is_dir()


@pytest.mark.parametrize("start", ["%%hive\n", "x = 1\ndf = %hive "])
def test_tab_completes_hiveql_in_a_python_notebook(shell, start):
    before = f"{start}SELECT s.sal"
    with provisionalcompleter():
        [found] = shell.Completer.completions(f"{before} FROM samples.staff s", len(before))
    assert (before[: found.start] + found.text).endswith("SELECT s.salary")


def test_the_manuals_example(shell, cell):
    [python], [sql] = (examples("docs/notebook.md", language) for language in ("python", "sql"))
    cell("%%hive\nSELECT city FROM samples.cities")
    cell(python.removeprefix("%%python\n"))
    cell(f"%%hive\n{sql}")
    assert sorted(shell.run_line_magic("hive", "SELECT city FROM kept")["city"]) == ["Beijing", "Harbin"]
