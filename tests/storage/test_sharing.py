"""Several sessions on one warehouse."""

import subprocess
import sys

import pytest

from hive_kernel import HiveError, Session
from hive_kernel.storage.metastore import catalog_file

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
REPEATER = f"""
import sys
from hive_kernel import Session

with Session(sys.argv[1], samples=False) as session:
    session.sql("SELECT max(n) FROM everything")
    print("ready", flush=True)
    input()
    for _ in range({ROUNDS}):
        session.sql(sys.argv[2])
"""
TRANSACTIONAL = "CLUSTERED BY (k) INTO 1 BUCKETS STORED AS ORC TBLPROPERTIES ('transactional' = 'true')"


@pytest.fixture
def other(session, tmp_path):
    with Session(tmp_path / "warehouse", samples=False) as opened:
        yield opened


def run_together(program, folder, arguments):
    """A process for each argument, all of which start their work at once."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    workers = [subprocess.Popen([sys.executable, "-c", program, folder, each], **pipes) for each in arguments]
    assert [worker.stdout.readline().strip() for worker in workers] == [b"ready"] * len(workers)
    for worker in workers:
        worker.stdin.write(b"go\n")
    for worker in workers:
        worker.communicate()
    assert [worker.returncode for worker in workers] == [0] * len(workers)


def test_four_processes_lose_no_row_and_see_no_half_commit(rows, tmp_path):
    run_together(WORKER, tmp_path / "warehouse", "0123")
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


def test_rows_are_not_stored_in_a_table_that_their_own_query_replaced(session, rows):
    session.sql("CREATE TABLE t (a INT); INSERT INTO t VALUES (1)")

    @session.udf
    def replacing(n: int) -> int:
        session.sql("DROP TABLE t; CREATE TABLE t (a INT) STORED AS ORC")
        return n

    with pytest.raises(HiveError, match="was dropped or altered"):
        session.sql("INSERT INTO t SELECT replacing(a) FROM t")
    assert rows("SELECT * FROM t") == ["1"]


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT OVERWRITE TABLE t SELECT a + 1, k FROM t",
        "CREATE TABLE copy AS SELECT * FROM t",
        "UPDATE t SET a = 2",
        "ALTER MATERIALIZED VIEW m REBUILD",
        "ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS",
        "ALTER TABLE t CONCATENATE",
    ],
)
def test_while_a_writer_reads_others_can_read_but_not_write(session, other, monkeypatch, statement):
    session.sql(f"CREATE TABLE t (a INT, k INT) {TRANSACTIONAL if 'UPDATE' in statement else 'STORED AS ORC'}")
    session.sql("INSERT INTO t VALUES (1, 0); INSERT INTO t VALUES (1, 0)")
    session.sql("CREATE MATERIALIZED VIEW m AS SELECT * FROM t")
    monkeypatch.setattr(catalog_file, "MAX_WAIT_SECONDS", 0)
    warehouse, seen = session.environment.warehouse, []
    files_of = warehouse.files_of

    def list_and_let_another_try(*arguments):
        monkeypatch.setattr(warehouse, "files_of", files_of)
        seen.append(other.sql("SELECT sum(a) FROM t").to_text())
        with pytest.raises(HiveError, match="Another session is still running"):
            other.sql("INSERT INTO t VALUES (7, 0)")
        return files_of(*arguments)

    monkeypatch.setattr(warehouse, "files_of", list_and_let_another_try)
    session.sql(statement)
    assert seen == ["2\n"]


def test_processes_that_rewrite_what_others_read_act_as_if_one_after_another(session, rows, tmp_path):
    session.sql(
        "CREATE TABLE t AS SELECT 0 AS n; CREATE TABLE u (n INT); CREATE EXTERNAL TABLE twin (n INT)"
        f"LOCATION '/user/hive/warehouse/t'; CREATE TABLE acid (k INT) {TRANSACTIONAL};"
        "CREATE VIEW everything AS SELECT n FROM t UNION ALL SELECT n FROM u UNION ALL SELECT k FROM acid"
    )
    # Each adds the number after the highest anywhere. In any serial order, every number is then there once.
    following = "SELECT max(n) + 1 AS n FROM everything"
    statements = [
        f"INSERT OVERWRITE TABLE t SELECT n FROM t UNION ALL {following}",
        f"INSERT OVERWRITE TABLE u SELECT n FROM u UNION ALL {following}",
        f"FROM ({following}) f INSERT INTO twin SELECT n WHERE n % 2 = 0 INSERT INTO u SELECT n WHERE n % 2 = 1",
        f"MERGE INTO acid USING ({following}) f ON acid.k = f.n WHEN NOT MATCHED THEN INSERT VALUES (f.n)",
    ]
    run_together(REPEATER, tmp_path / "warehouse", statements)
    assert rows("SELECT n FROM everything ORDER BY n") == [str(n) for n in range(len(statements) * ROUNDS + 1)]
