"""A reader sees one snapshot of a transactional table, whatever another process does or suffers."""

import itertools
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from hive_kernel import Session
from tests.storage.test_commits import around_each_step

RELEASED = Path(__file__).parents[1] / "data" / "warehouses" / "format-1-transactional"
QUERIES = "SELECT * FROM shop.orders ORDER BY id; SELECT * FROM shop.notes ORDER BY id"
TRANSFERS = """
import itertools, sys
from hive_kernel import Session
session = Session(sys.argv[1], samples=False)
for turn in itertools.count():
    session.sql(f"UPDATE t SET n = n + if(id = {turn % 4}, 3, -1)")
    if turn % 2:
        session.sql(f"ALTER TABLE t PARTITION (p = 0) COMPACT '{'major' if turn % 3 else 'minor'}'")
    print(flush=True)
"""
KILLED_AT_ITS_COMMIT = """
import sys
from hive_kernel import Session
from hive_kernel.storage.metastore.catalog_file import CatalogFile
CatalogFile.commit = lambda self: (print(flush=True), input())
Session(sys.argv[1], samples=False).sql(sys.argv[2])
"""


def started(program, *arguments):
    return subprocess.Popen([sys.executable, "-c", program, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def state_of(folder):
    with Session(folder, samples=False) as session:
        rows = [result.to_text() for result in session.run(QUERIES)]
    with closing(sqlite3.connect(folder / "metastore.db")) as catalog:
        [(version,)] = catalog.execute("PRAGMA user_version")
    return version, rows, sorted(path.relative_to(folder) for path in folder.glob("dfs/user/**/*") if path.is_file())


def test_a_sum_holds_through_writes_compactions_and_a_kill(rows, tmp_path):
    rows(
        "CREATE TABLE t (id INT, n INT) PARTITIONED BY (p INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');"
        "INSERT INTO t PARTITION (p = 0) VALUES (0, 0), (1, 0); INSERT INTO t PARTITION (p = 1) VALUES (2, 0), (3, 0)"
    )
    query, seen = "SELECT count(*), sum(n), max(ROW__ID.writeid) FROM t", set()
    with started(TRANSFERS, tmp_path / "warehouse") as writer:
        try:
            writer.stdout.readline()
            while len(seen) < 12 and writer.poll() is None:
                seen.update(rows(query))
        finally:
            writer.kill()
    assert len(seen) == 12
    seen.update(rows(query), rows(f"UPDATE t SET n = -n; {query}"))
    assert {line.rpartition("\t")[0] for line in seen} == {"4\t0"}


def test_a_released_warehouse_is_read_without_a_change_and_then_updated(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "old")
    assert state_of(folder)[0] == 1
    assert (folder / "metastore.db").read_bytes() == (RELEASED / "metastore.db").read_bytes()
    with Session(folder, samples=False) as session:
        session.sql("USE shop; ALTER TABLE orders PARTITION (day = 'a/b') COMPACT 'major'")
        session.sql("UPDATE orders SET note = 'x' WHERE id IN (4, 5); DELETE FROM orders WHERE id IN (1, 2, 3)")
        session.sql("DELETE FROM notes WHERE id IN (2, 3)")
    version, rows, files = state_of(folder)
    assert (version, rows) == (
        2,
        ["4\t1.00\tx\ta/b\n5\t3.00\tx\t2024-01-31\n7\t4.00\toil\t2024-01-31\n", "1\tone\n4\tfour\n"],
    )
    assert not any(path.name == "more.orc" for path in files), "Hive refuses a file of that name"


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE shop.orders SET price = 0 WHERE id = 5",
        "DELETE FROM shop.notes WHERE id = 2",
        "ALTER TABLE shop.orders PARTITION (day = 'a/b') COMPACT 'major'",
    ],
    ids=["update", "delete and automatic compaction", "compaction"],
)
def test_the_migration_killed_at_any_step_leaves_the_old_format_or_the_new(tmp_path, statement):
    """A copy of the folder is what a killed process leaves."""
    folder, copies = shutil.copytree(RELEASED, tmp_path / "running"), []
    old = state_of(folder)
    watching = around_each_step(lambda: copies.append(shutil.copytree(folder, tmp_path / str(len(copies)))))
    with Session(folder, samples=False) as session, watching:
        session.sql(statement)
    new = state_of(folder)
    assert [state for state, _ in itertools.groupby(map(state_of, copies))] == [old, new]
    assert (old[0], new[0]) == (1, 2)


def test_the_migration_is_run_again_after_a_real_kill(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "old")
    old, statement = state_of(folder), "DELETE FROM shop.notes WHERE id > 1"
    with started(KILLED_AT_ITS_COMMIT, folder, statement) as writer:
        writer.stdout.readline()
        has_moved = (folder / "dfs/user/hive/warehouse/shop.db/notes/base_0000001").is_dir()
        writer.kill()
    assert has_moved
    assert state_of(folder) == old
    with Session(folder, samples=False) as session:
        assert session.sql(f"{statement}; SELECT * FROM shop.notes").to_text() == "1\tone\n"
