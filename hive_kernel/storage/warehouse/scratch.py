"""A session's private directories in the warehouse, for staged files and temporary tables, and file locks."""

from __future__ import annotations

import errno
import itertools
import os
import sqlite3
import time
import uuid
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hive_kernel.core.errors import ExecutionError
from hive_kernel.storage.metastore import catalog_file
from hive_kernel.storage.warehouse.files import names_in
from hive_kernel.storage.warehouse.journal import destroy

# Many writers that ask without pause would take the processor from the one that has the lock.
_FIRST_PAUSE, _MAX_PAUSE = 0.005, 0.1

_TEMPORARY_TABLES = "tmp/hive"


class FileLock:
    """A lock that the system releases when its process dies. SQLite provides it on every platform.

    Acquire it inside the `try` whose `finally` releases it, so that no interrupt can fall between the two.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None

    def try_acquire(self) -> bool:
        self.release()
        try:
            self._connection = sqlite3.connect(self.path, timeout=0, isolation_level=None, check_same_thread=False)
            self._connection.execute("PRAGMA journal_mode = OFF")
            self._connection.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            self.release()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                return False
            raise OSError(errno.EACCES, str(error), str(self.path)) from error
        return True

    def acquire(self) -> None:
        started, pause = time.monotonic(), _FIRST_PAUSE
        while not self.try_acquire():
            if time.monotonic() - started > catalog_file.MAX_WAIT_SECONDS:
                raise ExecutionError(f"The warehouse is locked: {self.path}", hint=catalog_file.BUSY_HINT)
            time.sleep(pause)
            pause = min(1.5 * pause, _MAX_PAUSE)
        with suppress(OSError):
            os.utime(self.path)

    def held_since(self) -> int | None:
        """The time in milliseconds at which whoever holds the lock acquired it."""
        probe = FileLock(self.path)
        try:
            started = self.path.stat().st_mtime_ns // 10**6
            return None if probe.try_acquire() else started
        except OSError:  # Nobody has written here, or nobody can.
            return None
        finally:
            probe.release()

    def release(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


class Scratch:
    """Removed when its session ends. A lock shows that the session is alive, so others can clean up after a crash."""

    def __init__(self, warehouse: Path) -> None:
        """The caller holds the writer's lock, so nobody cleans up before this session's own lock is taken."""
        for name in names_in(work := warehouse / "work"):
            if name.startswith("session-") and name.endswith(".lock"):
                with suppress(OSError):
                    if (orphan := FileLock(work / name)).try_acquire():
                        _remove(orphan)
        self._name = f"session-{uuid.uuid4().hex}"
        self._staging = work / self._name
        self._staging.mkdir(parents=True)
        self._numbers = itertools.count()
        self._free: list[Path] = []
        lock = FileLock(self._staging.with_suffix(".lock"))
        self.close = weakref.finalize(self, _remove, lock)
        lock.acquire()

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
        self._free.append(folder)  # Not reused after an interrupt, since a thread may still write there.

    def clear_staging(self) -> None:
        for name in names_in(self._staging):
            destroy(self._staging / name)

    def new_table_location(self) -> str:
        return f"/{_TEMPORARY_TABLES}/{self._name}/_tmp_space.db/{next(self._numbers)}"


def _remove(lock: FileLock) -> None:
    destroy(lock.path.parents[1] / "dfs" / _TEMPORARY_TABLES / lock.path.stem)
    destroy(lock.path.with_suffix(""))
    lock.release()
    destroy(lock.path)
