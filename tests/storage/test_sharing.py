"""Several sessions on one warehouse."""

import subprocess
import sys

import pytest

from hive_kernel import HiveError, Session
from hive_kernel.commands.writing import storing

ROUNDS = 12
# Each insert adds a row to three partitions, so a reader who saw half of one would count them unevenly.
WORKER = f"""
import sys
from hive_kernel import Session

with Session(sys.argv[1], samples=False) as session:
    session.sql("SET hive.exec.dynamic.partition.mode=nonstrict")
    print("ready", flush=True)
    input()
    session.sql("CREATE TABLE IF NOT EXISTS t (who INT, round INT) PARTITIONED BY (p INT)")
    for round in range({ROUNDS}):
        values = ", ".join(f"({{sys.argv[2]}}, {{round}}, {{p}})" for p in range(3))
        session.sql(f"INSERT INTO t PARTITION (p) VALUES {{values}}")
        counts = session.sql("SELECT count(who) FROM t GROUP BY p").to_text().split()
        assert len(counts) == 3 and len(set(counts)) == 1 and int(counts[0]) > round, counts
"""


@pytest.fixture
def other(session, tmp_path):
    with Session(tmp_path / "warehouse", samples=False) as opened:
        yield opened


def test_four_processes_lose_no_row_and_see_no_half_commit(rows, tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    command = [sys.executable, "-c", WORKER, tmp_path / "warehouse"]
    workers = [subprocess.Popen([*command, str(number)], **pipes) for number in range(4)]
    assert [worker.stdout.readline().strip() for worker in workers] == [b"ready"] * 4
    for worker in workers:
        worker.stdin.write(b"go\n")
    for worker in workers:
        worker.communicate()
    assert [worker.returncode for worker in workers] == [0] * 4
    assert rows("SELECT count(*), count(DISTINCT who, round, p) FROM t") == [f"{12 * ROUNDS}\t{12 * ROUNDS}"]
    assert f"numRows\t{4 * ROUNDS}" in ["\t".join(row.split()) for row in rows("DESC FORMATTED t PARTITION (p=0)")]


def test_a_session_sees_what_another_commits(rows, other):
    assert rows("SHOW TABLES") == []
    other.sql("CREATE TABLE t AS SELECT 1 AS a")
    assert rows("SELECT * FROM t") == ["1"]
    other.sql("DROP TABLE t; CREATE TABLE t AS SELECT 'x' AS b, 2 AS c")
    assert rows("SELECT * FROM t") == ["x\t2"]


def test_a_temporary_table_is_private_and_ends_with_its_session(session, rows, other, tmp_path):
    session.sql("CREATE TEMPORARY TABLE t AS SELECT 'mine' AS a")
    other.sql("CREATE TABLE t AS SELECT 'shared' AS a")
    assert rows("SELECT * FROM t") == ["mine"]
    assert other.sql("SELECT * FROM t").to_text() == "shared\n"
    session.close()
    assert not list(tmp_path.glob("warehouse/dfs/tmp/hive/*"))


def test_rows_are_not_stored_in_a_table_that_changed_meanwhile(session, rows, other, monkeypatch):
    session.sql("CREATE TABLE t (a INT)")
    stage_rows = storing.stage_rows

    def stage_and_be_overtaken(*arguments, **options):
        other.sql("DROP TABLE t; CREATE TABLE t (a INT) STORED AS ORC")
        return stage_rows(*arguments, **options)

    monkeypatch.setattr(storing, "stage_rows", stage_and_be_overtaken)
    with pytest.raises(HiveError, match="Another session dropped or altered"):
        session.sql("INSERT INTO t VALUES (1)")
    assert rows("SELECT * FROM t") == []
