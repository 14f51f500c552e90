"""`metastore.db`: its schema and version, the JSON of its records, and the lock that separates readers from a commit.

SQLite's rollback journal gives the lock that is needed on every platform: many readers or one writer, released when the
process dies.
"""

from __future__ import annotations

import dataclasses
import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import cache
from pathlib import Path
from types import UnionType as Alternatives
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from hive_kernel.core import datatypes
from hive_kernel.core.datatypes import ArrayType, BoundedText, DataType, DecimalType, MapType, StructType, UnionType
from hive_kernel.core.errors import ExecutionError

Record = TypeVar("Record")

_COMPACT = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_SIMPLE_TYPES = {each.name: each for each in vars(datatypes).values() if isinstance(each, datatypes.DataType)}

FORMAT_VERSION = 2
MAX_WAIT_SECONDS = 600
BUSY_HINT = "Another session is still running a statement here. Interrupt it, or wait for it."

_APPLICATION_ID = int.from_bytes(b"HvQL")
_SCHEMA = (
    "CREATE TABLE commits (count INTEGER NOT NULL)",
    "INSERT INTO commits VALUES (0)",
    "CREATE TABLE databases (name TEXT PRIMARY KEY, record TEXT NOT NULL)",
    "CREATE TABLE tables (name TEXT PRIMARY KEY, record TEXT NOT NULL)",
    "CREATE TABLE partitions (owner TEXT, name TEXT, record TEXT NOT NULL, PRIMARY KEY (owner, name))",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    "PRAGMA user_version = 1",
)
# What turns each format into the next. It is committed with the first change that a later release makes.
_MIGRATIONS = {
    # No file moves: the plain files of a transactional table are what Hive calls its original files.
    1: ("CREATE TABLE compactions (id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT, record TEXT NOT NULL)",)
}
LOCATION = "CASE WHEN json_valid(record) THEN json_extract(record, '$.location') END"
ARCHIVING_LEVEL = "archiving_level"
IS_ARCHIVED = f"instr(record, '\"{ARCHIVING_LEVEL}\"')"
# These only save time, so they are not part of the format: a writer adds them to a file that lacks them.
_OPTIONAL_SCHEMA = (
    f"CREATE INDEX IF NOT EXISTS table_locations ON tables ({LOCATION})",
    f"CREATE INDEX IF NOT EXISTS partition_locations ON partitions ({LOCATION})",
    f"CREATE INDEX IF NOT EXISTS archived_partitions ON partitions (owner) WHERE {IS_ARCHIVED}",
    "CREATE TABLE IF NOT EXISTS listings (location TEXT PRIMARY KEY, version TEXT, files INTEGER, size INTEGER)",
)
# With less than FULL, a power cut may damage the file. PERSIST is the fastest journal mode, because freeing a journal's
# blocks costs more than all the flushes. Its commits are also durable at once, where DELETE mode needs synchronous =
# EXTRA. fullfsync is for macOS.
_DURABILITY = ("synchronous = FULL", "journal_mode = PERSIST", "journal_size_limit = 1000000", "fullfsync = ON")
_ELSEWHERE = "or name another folder in HIVE_KERNEL_WAREHOUSE."
_READ_ONLY = f"Make the folder writable, or copy it to a place that is, {_ELSEWHERE}"
_HINTS = {
    sqlite3.SQLITE_BUSY: BUSY_HINT,
    sqlite3.SQLITE_FULL: "Free some space on its disk and run the statement again. Nothing was changed.",
    sqlite3.SQLITE_IOERR: "Its disk is full or failing. Nothing was changed.",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
}


class _Codec(NamedTuple):
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]


class CatalogFile:
    """The SQLite file. It reads as empty until the first writer creates it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._has_schema = False
        self._is_schema_pending = False
        self._changes_when_locked = 0
        # Changes when the file is replaced, even by one with the same number of commits.
        self.identity = 0

    def lock_shared(self) -> int:
        """Take the readers' lock, and return the number of commits so far."""
        if not self._connect(create=False):
            return 0
        self.run("BEGIN")
        return self._commits() if self._check_schema() else 0

    def lock_exclusive(self) -> int:
        """Take the exclusive lock, and return the number of commits so far."""
        self._connect(create=True)
        self.run("BEGIN EXCLUSIVE")
        if not self._check_schema():
            for statement in _SCHEMA:  # It is committed with the first change, and shares its flushes.
                self.run(statement)
            self._has_schema = self._is_schema_pending = True
        for version in range(self.version, FORMAT_VERSION):
            for statement in (*_MIGRATIONS[version], f"PRAGMA user_version = {version + 1}"):
                self.run(statement)
        for statement in _OPTIONAL_SCHEMA:
            self.run(statement)
        self._changes_when_locked = self._changes()
        return self._commits()

    @property
    def version(self) -> int:
        """The format, or 0 while there is no file."""
        return next((int(version) for (version,) in self.select("PRAGMA user_version")), 0)

    @property
    def has_changes(self) -> bool:
        """Whether a record has been written or deleted since the writer's lock was taken."""
        return self._changes() != self._changes_when_locked

    def commit(self) -> None:
        self.run("UPDATE commits SET count = count + 1")
        self.run("COMMIT")

    def unlock(self) -> None:
        """Release either lock, and roll back any change that was not committed."""
        if self._is_schema_pending:
            self._has_schema = self._is_schema_pending = False
        if self._connection and self._connection.in_transaction:
            self._connection.execute("ROLLBACK")  # Unlike `rollback()`, this is compiled only once.

    def contents(self) -> bytes:
        """The file's bytes, read through SQLite: closing a second handle on the file would release its lock."""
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
        hint = (
            "Move it away, and start afresh. The data is still in dfs/ beside it, "
            "where CREATE TABLE and MSCK REPAIR TABLE find it again."
        )
        return ExecutionError(f"The metastore {self.path} is damaged: {reason}", hint=hint)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._has_schema = None, False

    def _connect(self, *, create: bool) -> bool:
        """Open the file, or reopen it if someone has deleted or replaced it."""
        if self._connection and self.identity == _inode(self.path):
            return True
        self.close()
        self.identity = _inode(self.path)
        if not (create or self.identity):
            return False
        try:
            self._connection = sqlite3.connect(self.path, timeout=0.05, isolation_level=None, check_same_thread=False)
        except sqlite3.OperationalError as error:
            raise ExecutionError(f"The metastore {self.path} cannot be opened: {error}", hint=_READ_ONLY) from None
        self.identity = _inode(self.path)
        for setting in _DURABILITY:
            self.run(f"PRAGMA {setting}")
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

    def _changes(self) -> int:
        assert self._connection is not None
        return self._connection.total_changes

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


def to_json(record: object) -> str:
    """Encode one of the model's dataclasses, following its annotations.

    A field that has its default is left out, so a field added later with a default needs no new format version.
    """
    kind: type = type(record)
    return _COMPACT.encode(_codec(kind).encode(record))


def from_json(kind: type[Record], text: str) -> Record:
    hint: type = kind
    record: Record = _codec(hint).decode(json.loads(text))
    return record


def as_key(location: str) -> str:
    """A file's name need not be UTF-8, but SQLite's text must be."""
    return location.encode(errors="replace").decode()


def is_catalog(path: Path) -> bool:
    """Whether a file is a metastore, judging by the application id in SQLite's header."""
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return int.from_bytes(stream.read(72)[68:]) == _APPLICATION_ID


@cache
def _codec(hint: Any) -> _Codec:
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is DataType:
        return _Codec(_encode_type, _decode_type)
    if origin is Alternatives:
        return _optional_codec(_codec(arguments[0]))
    if origin is tuple and arguments[-1] is Ellipsis:
        encode, decode = _codec(arguments[0])
        return _Codec(lambda items: [*map(encode, items)], lambda items: tuple(map(decode, items)))
    if origin is tuple:
        return _Codec(list, tuple)
    if origin is not None:
        return _mapping_codec(_codec(arguments[1]))
    if dataclasses.is_dataclass(hint):
        return _dataclass_codec(hint)
    return _Codec(lambda value: value, hint if issubclass(hint, Enum) else lambda value: value)


def _optional_codec(codec: _Codec) -> _Codec:
    return _Codec(
        lambda value: None if value is None else codec.encode(value),
        lambda value: None if value is None else codec.decode(value),
    )


def _mapping_codec(codec: _Codec) -> _Codec:
    return _Codec(
        lambda entries: {key: codec.encode(value) for key, value in entries.items()},
        lambda entries: {key: codec.decode(value) for key, value in entries.items()},
    )


def _dataclass_codec(kind: Any) -> _Codec:
    codecs = {name: _codec(hint) for name, hint in get_type_hints(kind).items()}
    defaults = {
        field.name: field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        for field in dataclasses.fields(kind)
    }

    def encode(record: object) -> dict[str, Any]:
        return {
            name: codecs[name].encode(value)
            for name, default in defaults.items()
            if (value := getattr(record, name)) != default
        }

    return _Codec(encode, lambda fields: kind(**{name: codecs[name].decode(fields[name]) for name in fields}))


def _encode_type(type_: DataType) -> Any:
    """A JSON tree, because Hive's type syntax is ambiguous if a struct's field name has special characters."""
    match type_:
        case DecimalType(precision, scale):
            return [type_.name, precision, scale]
        case BoundedText(name, length):
            return [name, length]
        case ArrayType(element):
            return [type_.name, _encode_type(element)]
        case MapType(key, value):
            return [type_.name, _encode_type(key), _encode_type(value)]
        case StructType(names, types):
            return [type_.name, names, [*map(_encode_type, types)]]
        case UnionType(alternatives):
            return [type_.name, [*map(_encode_type, alternatives)]]
    return type_.name


def _decode_type(encoded: Any) -> DataType:
    match encoded:
        case ["decimal", precision, scale]:
            return DecimalType(precision, scale)
        case ["char" | "varchar" as name, length]:
            return BoundedText(name, length)
        case ["array", element]:
            return ArrayType(_decode_type(element))
        case ["map", key, value]:
            return MapType(_decode_type(key), _decode_type(value))
        case ["struct", names, types]:
            return StructType(tuple(names), tuple(map(_decode_type, types)))
        case ["uniontype", alternatives]:
            return UnionType(tuple(map(_decode_type, alternatives)))
    return _SIMPLE_TYPES[encoded]


def _code(error: sqlite3.Error) -> int:
    """The primary result code, without the extended code's detail."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _inode(path: Path) -> int:
    try:
        return os.stat(path).st_ino or 1  # Some network drives number every file 0.
    except (FileNotFoundError, NotADirectoryError):
        return 0
    except OSError as error:
        raise ExecutionError(f"The metastore {path} cannot be opened: {error.strerror}", hint=_READ_ONLY) from None
