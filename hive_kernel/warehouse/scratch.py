"""A session's own corner of the warehouse, for staged files and temporary tables."""

from __future__ import annotations

import errno
import itertools
import os
import sqlite3
import uuid
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from hive_kernel.warehouse.files import names_in
from hive_kernel.warehouse.journal import destroy

_TEMPORARY_TABLES = "tmp/hive"


class Scratch:
    """Gone when its session ends. A lock shows that it lives, so others can sweep up after a crash."""

    def __init__(self, warehouse: Path) -> None:
        """The caller holds the writer's lock, so nobody sweeps before this one's own lock is taken."""
        for name in names_in(work := warehouse / "work"):
            if name.startswith("session-") and name.endswith(".lock") and _is_abandoned(lock := work / name):
                _remove(None, lock)
        self._name = f"session-{uuid.uuid4().hex}"
        self._staging = work / self._name
        self._staging.mkdir(parents=True)
        self._lock = self._staging.with_suffix(".lock")
        self._numbers = itertools.count()
        self._free: list[Path] = []
        self.close = weakref.finalize(self, _remove, _locked(self._lock), self._lock)

    def exists(self) -> bool:
        return os.path.exists(self._staging)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """An empty directory. It is emptied afterwards and used again, since removing one can be slow."""
        # A transaction that is undone puts its files back where they were staged.
        self._free = [folder for folder in self._free if not names_in(folder)]
        folder = self._free.pop() if self._free else self._staging / str(next(self._numbers))
        try:
            if not os.path.isdir(folder):
                os.mkdir(folder)
            yield folder
        finally:
            for name in names_in(folder):
                destroy(folder / name)
        self._free.append(folder)  # Not after an interrupt, whose thread may yet write there.

    def new_table_location(self) -> str:
        return f"/{_TEMPORARY_TABLES}/{self._name}/_tmp_space.db/{next(self._numbers)}"


def _locked(path: Path) -> sqlite3.Connection:
    with ExitStack() as on_failure:
        try:
            connection = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
            on_failure.callback(connection.close)
            connection.execute("PRAGMA journal_mode = OFF")
            connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise OSError(errno.EACCES, str(error), str(path)) from error
        on_failure.pop_all()
    return connection


def _is_abandoned(lock: Path) -> bool:
    try:
        with closing(_locked(lock)):
            return True
    except OSError:
        return False


def _remove(connection: sqlite3.Connection | None, lock: Path) -> None:
    destroy(lock.parents[1] / "dfs" / _TEMPORARY_TABLES / lock.stem)
    destroy(lock.with_suffix(""))
    if connection:
        connection.close()
    destroy(lock)
