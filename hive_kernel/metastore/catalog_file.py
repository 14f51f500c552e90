"""`metastore.db`: its schema and version, and its lock, which is the lock of the whole warehouse.

SQLite's rollback journal gives just the lock that is needed, on every platform: many readers or one
writer, let go when its process dies.
"""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from hive_kernel.errors import ExecutionError

FORMAT_VERSION = 1
MAX_WAIT_SECONDS = 600
BACKUP_SECONDS = 600

_APPLICATION_ID = int.from_bytes(b"HvQL")
_SCHEMA = (
    "CREATE TABLE commits (count INTEGER NOT NULL)",
    "INSERT INTO commits VALUES (0)",
    "CREATE TABLE databases (name TEXT PRIMARY KEY, record TEXT NOT NULL)",
    "CREATE TABLE tables (name TEXT PRIMARY KEY, record TEXT NOT NULL)",
    "CREATE TABLE partitions (owner TEXT, name TEXT, record TEXT NOT NULL, PRIMARY KEY (owner, name))",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_ELSEWHERE = "or name another folder in HIVE_KERNEL_WAREHOUSE."
_READ_ONLY = f"Make the folder writable, or copy it to a place that is, {_ELSEWHERE}"
_HINTS = {
    sqlite3.SQLITE_BUSY: "Another session is still running a statement here. Interrupt it, or wait for it.",
    sqlite3.SQLITE_FULL: "Free some space on its disk and run the statement again. Nothing was changed.",
    sqlite3.SQLITE_IOERR: "Its disk is full or failing. Nothing was changed.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
}


class CatalogFile:
    """Reads as empty until the first writer makes it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._backup = path.with_suffix(".backup")
        self._connection: sqlite3.Connection | None = None
        self._has_schema = False
        self._next_backup = 0.0
        # Changes when the file is another than before, whatever its number of commits.
        self.identity = 0

    def lock_shared(self) -> int:
        """Keep writers out, and give the number of commits so far."""
        if not self._connect(create=False):
            return 0
        self.run("BEGIN")
        return self._commits() if self._check_schema() else 0

    def lock_exclusive(self) -> int:
        """Keep everyone out, and give the number of commits so far."""
        self._connect(create=True)
        self.run("BEGIN EXCLUSIVE")
        if self._check_schema():
            return self._commits()
        self._next_backup = time.monotonic() + BACKUP_SECONDS
        for statement in _SCHEMA:
            self.run(statement)
        self.run("COMMIT")
        return self.lock_exclusive()

    def commit(self) -> None:
        self.run("UPDATE commits SET count = count + 1")
        self.run("COMMIT")

    def unlock(self) -> None:
        """Let go of either lock, and of any change that was not committed."""
        if self._connection and self._connection.in_transaction:
            self._connection.rollback()

    def back_up_if_due(self) -> None:
        """Now and then, under the writer's lock and before any change, flush a sound copy to the disk."""
        if time.monotonic() < self._next_backup:
            return
        if (findings := self.run("PRAGMA quick_check(1)")) != [("ok",)]:
            raise self.damaged(findings[0][0])
        unfinished = self._backup.with_suffix(".part")
        with unfinished.open("wb") as stream:
            stream.write(self.contents())
            stream.flush()
            os.fsync(stream.fileno())
        unfinished.replace(self._backup)
        self._next_backup = time.monotonic() + BACKUP_SECONDS

    def contents(self) -> bytes:
        """Through SQLite, since closing a second handle on the file would let go of its lock."""
        assert self._connection is not None
        return self._connection.serialize()

    def select(self, query: str, *parameters: str) -> list[Any]:
        return self.run(query, parameters) if self._has_schema else []

    def run(self, statement: str, parameters: Sequence[str] = ()) -> list[Any]:
        assert self._connection is not None
        started = time.monotonic()
        while True:  # SQLite's own wait cannot be interrupted, so it is kept short and repeated.
            try:
                return self._connection.execute(statement, parameters).fetchall()
            except sqlite3.DatabaseError as error:
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() - started > MAX_WAIT_SECONDS:
                    raise self._failure(error) from None

    def run_for_each(self, statement: str, rows: Iterable[Sequence[str]]) -> None:
        assert self._connection is not None
        try:
            self._connection.executemany(statement, rows)
        except sqlite3.DatabaseError as error:
            raise self._failure(error) from None

    def damaged(self, reason: object) -> ExecutionError:
        restore = f" Copy {self._backup.name} to its name, or start afresh." if self._backup.exists() else ""
        hint = (
            f"Move it away.{restore} The data is still in dfs/ beside it, "
            "where CREATE TABLE and MSCK REPAIR TABLE find it again."
        )
        return ExecutionError(f"The metastore {self.path} is damaged: {reason}", hint=hint)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._has_schema = None, False

    def _connect(self, *, create: bool) -> bool:
        """Open the file, again if someone has deleted or replaced it."""
        if self._connection and self.identity == _inode(self.path):
            return True
        self.close()
        self.identity = _inode(self.path)
        if not (create or self.identity):
            return False
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self.path, timeout=0.05, isolation_level=None, check_same_thread=False)
        except (OSError, sqlite3.OperationalError) as error:
            raise ExecutionError(f"The metastore {self.path} cannot be opened: {error}", hint=_READ_ONLY) from None
        self.identity = _inode(self.path)
        # Flushing each commit costs ten times the rest of a small write, and matters only in a power cut.
        self.run("PRAGMA synchronous = OFF")
        return True

    def _check_schema(self) -> bool:
        if self._has_schema or not self.run("SELECT 1 FROM sqlite_master LIMIT 1"):
            return self._has_schema
        if self.run("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise self.damaged("it is another program's database")
        [(version,)] = self.run("PRAGMA user_version")
        if version > FORMAT_VERSION:
            message = f"The metastore {self.path} has format {version}, which is newer than {FORMAT_VERSION}"
            raise ExecutionError(message, hint=f"Upgrade hiveql-notebook, {_ELSEWHERE}")
        self._has_schema = True
        return True

    def _commits(self) -> int:
        match self.run("SELECT count FROM commits"):
            case [(int(count),)]:
                return count
        raise self.damaged("its count of commits is missing")

    def _failure(self, error: sqlite3.DatabaseError) -> Exception:
        if hint := _HINTS.get(_code(error)):
            return ExecutionError(f"The metastore {self.path} cannot be used: {error}", hint=hint)
        is_our_bug = isinstance(error, sqlite3.ProgrammingError)
        return error if is_our_bug else self.damaged(error)


def is_catalog(path: Path) -> bool:
    """By the application id in SQLite's header."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return int.from_bytes(stream.read(72)[68:]) == _APPLICATION_ID


def _code(error: sqlite3.Error) -> int:
    """The primary result code, without the extended code's detail."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _inode(path: Path) -> int:
    try:
        return path.stat().st_ino or 1  # Some network drives number every file 0.
    except (FileNotFoundError, NotADirectoryError):
        return 0
    except OSError as error:
        raise ExecutionError(f"The metastore {path} cannot be opened: {error.strerror}", hint=_READ_ONLY) from None
