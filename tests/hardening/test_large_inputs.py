"""Statements as large as people really write work, whichever way they come in."""

import re
from pathlib import Path

import pytest

from tests.cli.conftest import hiveql, own_home
from tests.hardening.test_limits import listed
from tests.notebook.conftest import cell, shell

__all__ = ["cell", "hiveql", "own_home", "shell"]

NUMBERS = "CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2), (499);"
# Each script, with the last value of its last row.
LARGE = {
    "UNION ALL": (f"SELECT sum(n) FROM ({listed('SELECT n + {n} AS n FROM t', 500, ' UNION ALL ')}) u", "625250"),
    "CASE": (f"SELECT CASE {listed('WHEN n = {n} THEN {next}', 500, ' ')} END FROM t", "500"),
    "IN": (f"SELECT sum(n) FROM t WHERE n IN ({listed('1{n}', 9999)}, 499)", "499"),
    "calls": (f"SELECT {'abs(' * 200}-n{')' * 200} FROM t", "499"),
    "columns": (f"CREATE TABLE w AS SELECT {listed('n + {n} AS c{n}', 2000)} FROM t; SELECT * FROM w", "2498"),
}
each_script = pytest.mark.parametrize(("script", "last"), LARGE.values(), ids=LARGE)


@each_script
def test_through_a_session(session, script, last):
    assert str(session.sql(NUMBERS + script).to_pandas().iloc[-1, -1]) == last


@each_script
def test_through_the_magic(cell, script, last):
    table = cell(f"%%hive\n{NUMBERS}{script}")[-1]["text/html"]
    assert re.findall(r"<td[^>]*>(.*?)</td>", table)[-1] == last


@each_script
def test_through_the_command_line(hiveql, script, last):
    Path("large.hql").write_text(NUMBERS + script)
    status, rows, _ = hiveql("-f", "large.hql")
    assert (status, rows.split()[-1]) == (0, last)
