"""A session's own corner of the warehouse, for staged files and temporary tables."""

from __future__ import annotations

import itertools
import sqlite3
import uuid
import weakref
from contextlib import closing
from pathlib import Path

from hive_kernel.warehouse.journal import destroy

_TEMPORARY_TABLES = "tmp/hive"


class Scratch:
    """Gone when its session ends. A lock shows that it lives, so others can sweep up after a crash."""

    def __init__(self, warehouse: Path) -> None:
        """The caller holds the writer's lock, so nobody sweeps before this one's own lock is taken."""
        for lock in warehouse.glob("work/session-*.lock"):
            if _is_abandoned(lock):
                _remove(None, lock)
        self._name = f"session-{uuid.uuid4().hex}"
        self._staging = warehouse / "work" / self._name
        self._staging.mkdir(parents=True)
        self._lock = self._staging.with_suffix(".lock")
        self._numbers = itertools.count()
        self.close = weakref.finalize(self, _remove, _locked(self._lock), self._lock)

    def exists(self) -> bool:
        return self._staging.exists()

    def new_path(self) -> Path:
        return self._staging / str(next(self._numbers))

    def new_table_location(self) -> str:
        return f"/{_TEMPORARY_TABLES}/{self._name}/_tmp_space.db/{next(self._numbers)}"


def _locked(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        connection.close()
        raise OSError(0, str(error), str(path)) from error
    return connection


def _is_abandoned(lock: Path) -> bool:
    try:
        with closing(_locked(lock)):
            return True
    except (OSError, sqlite3.Error):
        return False


def _remove(connection: sqlite3.Connection | None, lock: Path) -> None:
    destroy(lock.parents[1] / "dfs" / _TEMPORARY_TABLES / lock.stem)
    destroy(lock.with_suffix(""))
    if connection:
        connection.close()
    destroy(lock)
