"""A statement that fails at any step of its commit leaves the old state or the new, never a mixture."""

import errno
import itertools
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import pytest

from hive_kernel import HiveError, Session
from hive_kernel.storage.metastore.catalog_file import CatalogFile
from hive_kernel.storage.warehouse.journal import Journal

SETUP = """
CREATE TABLE t (a INT) PARTITIONED BY (p STRING);
SET hive.exec.dynamic.partition.mode=nonstrict;
INSERT INTO t PARTITION (p) VALUES (1, 'old'), (2, 'both');
CREATE TABLE u (a INT);
INSERT INTO u VALUES (3);
CREATE TABLE w (a INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
INSERT INTO w VALUES (6), (7);
"""
STATEMENTS = [
    "FROM (SELECT 4 AS a, 'both' AS p UNION ALL SELECT 5, 'new') s "
    "INSERT OVERWRITE TABLE t PARTITION (p) SELECT a, p INSERT INTO u SELECT a",
    "LOAD DATA INPATH '/user/hive/warehouse/u/000000_0' OVERWRITE INTO TABLE t PARTITION (p='old')",
    "DROP TABLE t",
    "SET hive.archive.enabled=true; ALTER TABLE t ARCHIVE PARTITION (p='old')",
    "SET hive.compactor.delta.num.threshold=2; UPDATE w SET a = 8 WHERE a = 7",
]
NAMES = ["insert", "load", "drop", "archive", "update and compaction"]
STEPS = [(Journal, "_record"), (os, "rename"), (os, "mkdir"), (CatalogFile, "commit"), (os, "truncate")]


@contextmanager
def around_each_step(action):
    """Call `action` just before and just after everything that a commit does to the disk."""

    acting = threading.Lock()  # The action may make directories too.

    def act():
        if acting.acquire(blocking=False):
            try:
                action()
            finally:
                acting.release()

    def watched(original):
        def step(*arguments, **options):
            act()
            result = original(*arguments, **options)
            act()
            return result

        return step

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in STEPS:
            patch.setattr(owner, name, watched(getattr(owner, name)))
        yield


def state_of(session):
    """The catalog, and then every file and directory of the tables."""
    warehouse = session.environment.warehouse
    tables = warehouse.metastore.tables("default")
    owners = [*tables, *(each for table in tables for each in warehouse.metastore.partitions(table))]
    catalog = [(owner.location, owner.properties.get("totalSize"), owner.properties.get("numRows")) for owner in owners]
    paths = sorted(warehouse.dfs.glob("user/hive/**/*"))
    return catalog, [(path.relative_to(warehouse.dfs), path.is_file() and timeless(path)) for path in paths]


def timeless(path):
    """An archive's index holds the times at which directories changed."""
    return re.sub(rb"\d{13}", b"", path.read_bytes())


def opened(folder):
    session = Session(folder, samples=False)
    session.sql("SET hive.exec.dynamic.partition.mode=nonstrict")
    return session


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    with opened(folder) as session:
        session.sql(SETUP)
    return folder


def old_and_new(original, folder, statement):
    with opened(shutil.copytree(original, folder)) as session:
        old = state_of(session)
        session.sql(statement)
        return old, state_of(session)


@pytest.mark.parametrize("statement", STATEMENTS, ids=NAMES)
@pytest.mark.parametrize(
    ("fault", "seen_as"),
    [
        (RuntimeError("bug"), RuntimeError),
        (KeyboardInterrupt(), KeyboardInterrupt),
        (OSError(errno.ENOSPC, "No space left on device"), HiveError),
    ],
    ids=["exception", "interrupt", "full disk"],
)
def test_a_fault_at_any_step_leaves_the_old_state_or_the_new(original, tmp_path, statement, fault, seen_as):
    old, new = old_and_new(original, tmp_path / "model", statement)
    with opened(shutil.copytree(original, tmp_path / "tried")) as session:
        for failing in itertools.count():
            steps = itertools.count()

            def fail_once(steps=steps, failing=failing):
                if next(steps) == failing:
                    raise fault

            with around_each_step(fail_once), pytest.raises(seen_as):
                session.sql(statement)
            if (state := state_of(session)) != old:
                break
    assert state == new
    assert failing > 5


@pytest.mark.parametrize("statement", STATEMENTS, ids=NAMES)
@pytest.mark.parametrize("while_undoing", [False, True])
def test_what_a_crash_leaves_at_any_step_is_recovered(original, tmp_path, statement, while_undoing, monkeypatch):
    """A copy of the folder is what a killed process leaves, and a moved warehouse besides."""
    old, new = old_and_new(original, tmp_path / "model", statement)
    folder, copies = shutil.copytree(original, tmp_path / "running"), []
    with opened(folder) as session:
        if while_undoing:
            monkeypatch.setattr(CatalogFile, "commit", lambda self: 1 / 0)
        watching = around_each_step(lambda: copies.append(shutil.copytree(folder, tmp_path / str(len(copies)))))
        with watching, suppress(ZeroDivisionError):
            session.sql(statement)
    monkeypatch.undo()
    states = []
    for copy in copies:
        with opened(copy) as session:
            states.append(state_of(session))
    assert [state for state, _ in itertools.groupby(states)] == ([old] if while_undoing else [old, new])


def test_a_killed_writer_is_undone_and_swept_up(original, tmp_path):
    folder = shutil.copytree(original, tmp_path / "killed")
    program = (
        "import sys; from hive_kernel import Session\n"
        "from hive_kernel.storage.metastore.catalog_file import CatalogFile\n"
        "session = Session(sys.argv[1], samples=False)\n"
        "session.sql('CREATE TEMPORARY TABLE gone AS SELECT 1 AS a')\n"
        "CatalogFile.commit = lambda self: (print('moved', flush=True), input())\n"
        "session.sql('INSERT OVERWRITE TABLE u VALUES (9)')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, folder], **pipes) as writer:
        assert writer.stdout.readline().strip() == b"moved"
        assert (folder / "dfs/user/hive/warehouse/u/000000_0").read_text() == "9\n"
        writer.kill()
        writer.wait()
    with opened(folder) as session:
        assert session.sql("SELECT * FROM u").to_text() == "3\n"
        session.sql("INSERT INTO u VALUES (4)")
    assert [*folder.glob("work/*"), *folder.glob("dfs/tmp/hive/*")] == [folder / "work/writer.lock"]


def test_a_failed_statement_leaves_the_temporary_tables_as_they_were(session, rows, monkeypatch):
    session.sql("CREATE TEMPORARY TABLE t AS SELECT 1 AS a")
    with monkeypatch.context() as patch:
        patch.setattr(CatalogFile, "commit", lambda self: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            session.sql("DROP TABLE t")
    assert rows("SELECT * FROM t") == ["1"]


def test_a_commit_across_disks_is_whole_or_undone(session, rows, tmp_path, monkeypatch):
    rename, warehouse = os.rename, tmp_path / "warehouse"

    def rename_on_one_disk(source, target):
        if source.is_relative_to(warehouse) != target.is_relative_to(warehouse):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return rename(source, target)

    monkeypatch.setattr(os, "rename", rename_on_one_disk)
    (out := tmp_path / "out").mkdir()
    (out / "mine.txt").write_text("mine")
    session.sql("INSERT OVERWRITE LOCAL DIRECTORY 'other' SELECT 0")
    with monkeypatch.context() as patch:
        patch.setattr(CatalogFile, "commit", lambda self: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            session.sql("INSERT OVERWRITE LOCAL DIRECTORY 'out' SELECT 1")
    assert {path.name: path.read_text() for path in out.iterdir()} == {"mine.txt": "mine"}
    session.sql("INSERT OVERWRITE LOCAL DIRECTORY 'out' SELECT 1")
    assert {path.name: path.read_text() for path in out.iterdir()} == {"000000_0": "1\n"}
    assert [path.read_text() for path in warehouse.glob("trash/**/mine.txt")] == ["mine"]
