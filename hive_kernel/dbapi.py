"""DB-API 2.0 (PEP 249) over a `Session`, for `pandas.read_sql`, JupySQL and marimo."""

from __future__ import annotations

import datetime
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, Self

from hive_kernel.commands.result import Result
from hive_kernel.core.datatypes import DataType, DecimalType
from hive_kernel.core.errors import ExecutionError, HiveError, UnsupportedError
from hive_kernel.core.wording import counted
from hive_kernel.session import Session
from hive_kernel.session.variables import literal_of
from hive_kernel.sql.script import split_script
from hive_kernel.sql.tokens import QUOTED

apilevel = "2.0"
threadsafety = 1  # Threads may share the module, but not a connection.
paramstyle = "qmark"

_MARK_OR_QUOTED = re.compile(rf"(\?)|{QUOTED.pattern}", re.DOTALL)

Row = tuple[Any, ...]


class Warning(UserWarning):
    """One of a statement's notices."""


class Error(Exception):
    """Where a statement failed, its `__cause__` is the `HiveError`."""


class InterfaceError(Error): ...


class DatabaseError(Error): ...


class DataError(DatabaseError): ...


class OperationalError(DatabaseError): ...


class IntegrityError(DatabaseError): ...


class InternalError(DatabaseError): ...


class ProgrammingError(DatabaseError): ...


class NotSupportedError(DatabaseError): ...


class _TypeFamily:
    """Equal to the type code of each of its types."""

    def __init__(self, *codes: str) -> None:
        self._codes = codes

    def __eq__(self, code: object) -> bool:
        return code is self or code in self._codes

    def __hash__(self) -> int:
        return hash(self._codes)


STRING = _TypeFamily("string", "varchar", "char")
BINARY = _TypeFamily("binary")
NUMBER = _TypeFamily("tinyint", "smallint", "int", "bigint", "float", "double", "decimal")
DATETIME = _TypeFamily("date", "timestamp", "timestamp with local time zone")
ROWID = _TypeFamily()

Date, Time, Timestamp, Binary = datetime.date, datetime.time, datetime.datetime, bytes
DateFromTicks, TimestampFromTicks = Date.fromtimestamp, Timestamp.fromtimestamp


def TimeFromTicks(ticks: float) -> datetime.time:  # noqa: N802
    return TimestampFromTicks(ticks).time()


class Description(NamedTuple):
    name: str
    type_code: str
    display_size: None = None
    internal_size: None = None
    precision: int | None = None
    scale: int | None = None
    null_ok: bool = True


def connect(warehouse: Session | str | os.PathLike[str] | None = None, **options: Any) -> Connection:
    """Takes the arguments of `Session`, or a session, which then stays open when the connection is closed."""
    if not isinstance(warehouse, Session):
        return Connection(Session(warehouse, **options), owns_session=True)
    if options:
        raise InterfaceError(f"The session is open already, so it cannot be given {', '.join(options)}")
    return Connection(warehouse, owns_session=False)


class Connection:
    """As in Hive, each statement commits itself."""

    def __init__(self, session: Session, *, owns_session: bool) -> None:
        self._session: Session | None = session
        self._owns_session = owns_session
        self._has_changed = False  # since the last `commit`

    @property
    def session(self) -> Session:
        if self._session is None:
            raise InterfaceError("The connection is closed")
        return self._session

    def cursor(self) -> Cursor:
        return Cursor(self)

    def commit(self) -> None:
        self._has_changed = False

    def rollback(self) -> None:
        """Clients call this after any error, so it fails only if there is something that it would have to undo."""
        has_changed, self._has_changed = self._has_changed, False
        if has_changed:
            raise NotSupportedError("Each of Hive's statements commits itself, so nothing was rolled back")

    def close(self) -> None:
        session, self._session = self._session, None
        if session and self._owns_session:
            session.close()

    def run(self, script: str) -> Result:
        """The last statement's result. Notices become warnings, since no client would show them otherwise."""
        result = Result()
        try:
            for result in self.session.run(script):
                self._has_changed |= not result.columns
                for notice in result.notices:
                    warnings.warn(str(notice), Warning, stacklevel=3)
        except HiveError as error:
            kinds = {UnsupportedError: NotSupportedError, ExecutionError: OperationalError, HiveError: ProgrammingError}
            raise next(ours for kind, ours in kinds.items() if isinstance(error, kind))(str(error)) from error
        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Cursor:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.arraysize = 1
        self._is_closed = False
        self._show(Result())

    def execute(self, operation: str, parameters: Sequence[object] | None = None) -> Self:
        """Each `?` outside quotes and comments becomes the literal of a parameter."""
        self._require_open()
        self._show(Result())
        script = _with_parameters(operation, parameters, self.connection.session) if parameters else operation
        self._show(self.connection.run(script))
        return self

    def executemany(self, operation: str, seq_of_parameters: Iterable[Sequence[object]]) -> Self:
        for parameters in seq_of_parameters:
            self.execute(operation, parameters)
        return self

    def fetchone(self) -> Row | None:
        return next(iter(self), None)

    def fetchmany(self, size: int | None = None) -> list[Row]:
        return list(islice(self, self.arraysize if size is None else size))

    def fetchall(self) -> list[Row]:
        return list(self)

    def __iter__(self) -> Iterator[Row]:
        self._require_open()
        if self.description is None:
            raise ProgrammingError("The last statement gave no rows to fetch")
        return self._rows

    def setinputsizes(self, sizes: object) -> None:
        """There is no buffer to size."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """There is no buffer to size."""

    def close(self) -> None:
        self._is_closed = True
        self._show(Result())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _show(self, result: Result) -> None:
        types = (column.type for column in result.columns)
        self.description = list(map(_described, result.names, types)) or None
        self.rowcount = result.row_count if result.columns else -1
        self._rows = iter(result)

    def _require_open(self) -> None:
        if self._is_closed or not self.connection.session:
            raise InterfaceError("The cursor is closed")


def _described(name: str, type_: DataType) -> Description:
    if isinstance(type_, DecimalType):
        return Description(name, type_.name, precision=type_.precision, scale=type_.scale)
    return Description(name, type_.name)


def _with_parameters(operation: str, parameters: Sequence[object], session: Session) -> str:
    if isinstance(parameters, str | bytes | Mapping):
        raise ProgrammingError(f"The parameters are a list or a tuple, and not a {type(parameters).__name__}")
    try:
        sources = list(split_script(operation))
        literals = [literal_of(value, session.environment.settings.zone) for value in parameters]
    except HiveError as error:
        raise ProgrammingError(str(error)) from error
    except TypeError as error:
        raise ProgrammingError(f"A parameter is a {error}, which has no literal") from None
    # In a command such as SET or `!`, quotes do not keep a value from being read as more of the command.
    if len(sources) != 1 or not sources[0].is_sql:
        raise ProgrammingError("Parameters go with one statement, and not with a script or a command such as SET")
    text = sources[0].text
    if (marks := sum(bool(found[1]) for found in _MARK_OR_QUOTED.finditer(text))) != len(literals):
        given = counted(len(literals), "parameter")
        raise ProgrammingError(f"The statement has {counted(marks, 'question mark')}, for {given}")
    left = iter(literals)
    return _MARK_OR_QUOTED.sub(lambda found: f" {next(left)} " if found[1] else found[0], text)
