import pytest

from hive_kernel.classroom.model import SQL, Block
from hive_kernel.classroom.mutation import mutants
from hive_kernel.cli import main


@pytest.mark.parametrize(
    ("script", "edits"),
    [
        ("SET a=b>c; SELECT '>', `distinct` FROM t -- JOIN\nCROSS JOIN u", []),
        ("SELECT DISTINCT CAST(a AS INT) FROM ${t}", [("DISTINCT", ""), ("INT", "STRING")]),
        ("FROM a left outer join b ON x = y JOIN c ON y = z", [("left outer join", "JOIN"), ("JOIN", "LEFT JOIN")]),
        ("WHERE a BETWEEN 1 AND 2 AND b IS NULL LIMIT 1", [("a BETWEEN 1 AND 2", "TRUE"), ("b IS NULL", "TRUE")]),
        ("(SELECT 1 WHERE a OR (b AND c)) t", [("a", "FALSE"), ("(b AND c)", "FALSE")]),
        ("HAVING CASE WHEN a AND b THEN c END", [("CASE WHEN a AND b THEN c END", "TRUE")]),
        ("SELECT nvl(f(a, b), g(0, 1)) > 1", [("g(0, 1)", "NULL"), (">", ">=")]),
        ("OVER (ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)", [("ROWS BETWEEN", "RANGE BETWEEN")]),
    ],
)
def test_each_kind_of_edit(script, edits):
    assert [(each.old, each.new) for each in mutants((Block(SQL, script),))] == edits


def test_an_edit_is_made_in_its_own_statement():
    script = "-- SELECT 1 > 2\nSELECT 1 > 2; SELECT 1 > 2"
    assert [each.blocks[0].text.split("\n")[1] for each in mutants((Block(SQL, script),))] == [
        "SELECT 1 >= 2; SELECT 1 > 2",
        "SELECT 1 > 2; SELECT 1 >= 2",
    ]


@pytest.mark.parametrize(("values", "survivors"), [("(1), (9)", ["line 9: `>=` for `>`"]), ("(1), (5), (9)", [])])
def test_trying_a_sheet_reports_the_mutants_that_pass(sheet, capsys, values, survivors):
    setup = f"### Setup\n```\nCREATE TABLE t (a INT); INSERT INTO t VALUES {values}\n```\n"
    sheet(f"## 1. Title\nQ\n{setup}### Solution\n```\nSELECT a FROM t WHERE a > 5\n```\n")
    assert main(["exercises", "week.md"]) == 0
    assert [line.strip() for line in capsys.readouterr().out.splitlines()[2:]] == survivors
