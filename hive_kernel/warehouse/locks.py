"""Locks on files, which the system releases when their process dies. SQLite gives them on every platform."""

from __future__ import annotations

import errno
import sqlite3
import time
from pathlib import Path

from hive_kernel.errors import ExecutionError
from hive_kernel.metastore import catalog_file

_SECONDS_BETWEEN_TRIES = 0.005


class FileLock:
    """Acquire it inside the `try` whose `finally` releases it, so that no interrupt can fall between the two."""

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
        started = time.monotonic()
        while not self.try_acquire():
            if time.monotonic() - started > catalog_file.MAX_WAIT_SECONDS:
                raise ExecutionError(f"The warehouse is locked: {self.path}", hint=catalog_file.BUSY_HINT)
            time.sleep(_SECONDS_BETWEEN_TRIES)

    def release(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
