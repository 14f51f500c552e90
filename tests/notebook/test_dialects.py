"""`%%hive --to` and `--from`. DuckDB runs here, so what is said of it is tried."""

import duckdb
import pytest
from IPython.core.error import UsageError

from hive_kernel import HiveError
from hive_kernel.session.dialects import from_dialect, to_dialect

ROWS = "(SELECT 'a' AS k, 1 AS n UNION ALL SELECT 'a', 2 UNION ALL SELECT NULL, 4) t"


def in_duckdb(script):
    with duckdb.connect() as connection:
        rows = connection.sql(script).fetchall()
    return "".join("\t".join("NULL" if value is None else str(value) for value in row) + "\n" for row in rows)


@pytest.mark.parametrize(
    "query",
    [
        f'SELECT k, sum(n), nvl(k, "none") FROM {ROWS} GROUP BY k ORDER BY k',
        f"SELECT x FROM {ROWS} LATERAL VIEW explode(array(n, 9)) e AS x ORDER BY x",
        "SELECT datediff('2024-03-01', '2024-02-01'), concat('a', NULL)",
    ],
)
def test_a_translation_without_caveats_gives_the_same_rows(session, query):
    script, caveats = to_dialect(query, "duckdb", session.environment)
    assert (in_duckdb(script), caveats) == (session.sql(query).to_text(), [])


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("CREATE TABLE t AS SELECT array(5, 6) AS a; SELECT a[1] FROM t", "count from 1"),
        ("SELECT cast(1.7 AS INT)", "rounds there"),
        ("SELECT size(if(false, array(1), NULL))", "size of NULL"),
        ("SELECT substr('abc', 0, 2)", "Position 0"),
        ("SELECT greatest(1, cast(NULL AS INT))", "NULLs may be skipped"),
        ("SELECT hash('a')", "has them: hash"),
    ],
)
def test_other_rows_come_with_a_caveat(session, query, said):
    script, caveats = to_dialect(query, "duckdb", session.environment)
    assert in_duckdb(script) != session.sql(query).to_text()
    assert said in " ".join(caveats)


def test_what_is_lost_is_named(session):
    script, caveats = to_dialect("dfs -ls /;\nSELECT percentile(n, 0.5) FROM t", "trino", session.environment)
    assert script.startswith("-- dfs -ls /\n")
    assert [caveat.split()[:2] for caveat in caveats] == [["Line", "1"], ["Not", "translated"]]


def test_mysql_becomes_hiveql_that_runs(session):
    query = f"SELECT IFNULL(k, 'none'), DATE_FORMAT('2024-03-01', '%Y/%m') FROM {ROWS} WHERE n > 3 # why"
    script, caveats = from_dialect(query, "mysql", session.environment)
    assert session.sql(script).to_text() == "none\t2024/03\n"
    assert ["case" in caveat for caveat in caveats] == [True]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("SELECT inet_aton(a) FROM t", "no function inet_aton"),
        ("CREATE TABLE t (n INT) ENGINE=InnoDB", "not yet HiveQL"),
    ],
)
def test_mysql_that_hive_would_refuse_is_named(session, script, said):
    assert said in " ".join(from_dialect(script, "mysql", session.environment).caveats)


def test_the_magic_prints_and_runs_nothing(shell, capsys):
    shell.run_cell_magic("hive", "--to spark", "SET hivevar:n=1; CREATE TABLE t AS SELECT nvl(a, 0) FROM u")
    assert "COALESCE(a, 0)" in capsys.readouterr().out
    assert shell.run_line_magic("hive", "").sql("SHOW TABLES").to_text() == ""


@pytest.mark.parametrize(
    ("line", "script", "kind", "said"),
    [
        ("--to oracle", "SELECT 1", UsageError, "spark or trino or duckdb"),
        ("--to spark --from mysql", "SELECT 1", UsageError, "no other option"),
        ("--to spark", "-- nothing", UsageError, "no statement"),
        ("--to spark", "SELECT a,, b FROM t", HiveError, "ParseException"),
        ("--from mysql", "SELECT (", HiveError, "cannot read this as mysql"),
    ],
)
def test_bad_input_is_refused(shell, line, script, kind, said):
    with pytest.raises(kind, match=said):
        shell.run_cell_magic("hive", line, script)
