"""A power cut at any moment leaves the old state or the new, on a disk that keeps only what it must."""

import itertools
import os
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from hive_kernel.storage.metastore.catalog_file import CatalogFile
from hive_kernel.storage.warehouse import journal
from tests.storage.test_commits import NAMES, SETUP, STATEMENTS, old_and_new, opened, state_of

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows does not open directories")

KINDS = ("directories", "data", "journal")


class Disk:
    """What each file and directory of a warehouse held when it was last flushed. SQLite looks after its own."""

    def __init__(self, folder, keeping_open):
        self.folder, self.keeping_open = folder, keeping_open
        self.root = folder.stat().st_ino
        self.flushed = self.present()

    def present(self):
        return {path.stat().st_ino: self.contents(path) for path in [self.folder, *self.folder.rglob("*")]}

    def contents(self, path):
        if path.name.startswith("metastore.") or path.suffix == ".lock":
            return None  # Closing one would let go of its lock.
        self.keeping_open.callback(os.close, os.open(path, os.O_RDONLY))  # No other file gets its number.
        if path.is_file():
            return path.read_bytes()
        return {entry.name: (entry.stat().st_ino, entry.is_dir()) for entry in path.iterdir()}

    def fsync(self, descriptor):
        status = os.fstat(descriptor)
        self.flushed[status.st_ino] = self.present()[status.st_ino]

    def after_power_cut(self, lost):
        """Each path with its bytes, where whatever of these kinds was not flushed is lost."""
        present = self.present()

        def entries(number, path):
            yield path, None
            listing = self.flushed.get(number, {}) if "directories" in lost else present[number]
            for name, (inner, is_directory) in sorted(listing.items()):
                kind = "journal" if name.startswith("commit-") else "data"
                if is_directory:
                    yield from entries(inner, path / name)
                elif present.get(inner, b"") is not None:
                    kept, whole = self.flushed.get(inner, b""), present.get(inner, b"")
                    yield path / name, kept.ljust(len(whole), b"\0") if kind in lost or inner not in present else whole

        return tuple(entries(self.root, Path()))


def restored(folder, catalog, entries):
    for path, contents in entries:
        (folder / path).mkdir() if contents is None else (folder / path).write_bytes(contents)
    (folder / "metastore.db").write_bytes(catalog)
    return folder


def without_empty_directories(state):
    catalog, paths = state
    return catalog, [(path, contents) for path, contents in paths if contents is not False]


@pytest.mark.parametrize(
    "statement",
    [
        *STATEMENTS,
        "INSERT OVERWRITE TABLE u VALUES (7)",
        "INSERT INTO u VALUES (7)",
        "ALTER TABLE t RENAME TO v",
        "CREATE TABLE v LOCATION '/user/a/b/c' AS SELECT 1 AS a",
    ],
    ids=[*NAMES, "overwrite", "append", "rename", "create"],
)
@pytest.mark.parametrize("while_undoing", [False, True])
def test_a_power_cut_at_any_step_leaves_the_old_state_or_the_new(tmp_path, statement, while_undoing):
    with opened(tmp_path / "running") as session, ExitStack() as stack:
        session.sql(SETUP)
        folder, file = tmp_path / "running", session.environment.warehouse.metastore.file
        old, new = old_and_new(folder, tmp_path / "model", statement)
        disk, commit, flush = Disk(folder, stack), CatalogFile.commit, journal.flush
        catalog, expected, cuts = file.contents(), old, {}

        def cut_power():
            for count in range(len(KINDS) + 1):
                for lost in itertools.combinations(KINDS, count):
                    cuts[catalog, disk.after_power_cut(lost)] = expected

        def watched_flush(paths):
            cut_power()
            flush(paths)
            cut_power()

        def watched_commit(self):
            nonlocal catalog, expected
            if while_undoing:
                raise ZeroDivisionError
            commit(self)
            catalog, expected = self.contents(), new
            cut_power()

        with pytest.MonkeyPatch.context() as patch, suppress(ZeroDivisionError):
            patch.setattr(os, "fsync", disk.fsync)
            patch.setattr(journal, "flush", watched_flush)
            patch.setattr(CatalogFile, "commit", watched_commit)
            session.sql(statement)
        cut_power()
    assert len(cuts) > 3
    for (catalog, entries), expected in cuts.items():
        with opened(restored(tmp_path / "cut", catalog, entries)) as session:
            assert without_empty_directories(state_of(session)) == without_empty_directories(expected)
        shutil.rmtree(tmp_path / "cut")


def test_sqlite_flushes_each_commit(session):
    session.sql("CREATE TABLE t (a INT)")
    file = session.environment.warehouse.metastore.file
    assert (file.run("PRAGMA synchronous"), file.run("PRAGMA journal_mode")) == ([(2,)], [("persist",)])


def test_the_journal_is_flushed_once_a_round_however_many_partitions_move(session, monkeypatch):
    insert = "INSERT OVERWRITE TABLE t PARTITION (p) SELECT 1, pos FROM (SELECT posexplode(split(space(40), ' '))) s"
    session.sql("SET hive.exec.dynamic.partition.mode=nonstrict; CREATE TABLE t (a INT) PARTITIONED BY (p INT)")
    flushed, flush = [], journal.flush
    monkeypatch.setattr(journal, "flush", lambda paths: (flushed.extend(paths), flush(paths)))
    rounds = []
    for statement in insert, insert, "TRUNCATE TABLE t", "ALTER TABLE t DROP PARTITION (p >= 0)":
        flushed.clear()
        session.sql(statement)
        rounds.append(sum(Path(path).name.startswith("commit-") for path in flushed))
    assert rounds == [1, 2, 1, 1]


def test_a_statement_that_changes_nothing_commits_nothing(session, monkeypatch):
    session.sql("CREATE TABLE t (a INT)")
    monkeypatch.setattr(CatalogFile, "commit", lambda self: 1 / 0)
    assert "already there" in session.sql("CREATE TABLE IF NOT EXISTS t (a INT)").summary
