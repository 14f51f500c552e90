"""A session on HiveServer2, and its catalog."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import wait
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from typing import Any

from hive_kernel.commands.result import Result
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING, SimpleType
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.core.users import current_user
from hive_kernel.core.wording import counted
from hive_kernel.remote.address import Address
from hive_kernel.remote.connection import Connection
from hive_kernel.remote.errors import ConnectionFailedError, ServerError
from hive_kernel.remote.operation import OnVertices, Operation
from hive_kernel.remote.protocol import COLUMNAR_VERSION, Info
from hive_kernel.remote.results import MAX_ROWS, Reader
from hive_kernel.remote.schemas import JsonQuery, hive_types, parse_server_type, spark_query
from hive_kernel.remote.values import described_types
from hive_kernel.sql.quoting import backticked
from hive_kernel.sql.tokens import QUOTED
from hive_kernel.storage.metastore.model import ColumnDefinition, Database, Table

# So that a column is `name` here too, and not `staff.name`.
_BARE_NAMES = {"set:hiveconf:hive.resultset.use.unique.column.names": "false"}
# Hive runs the query of an EXPLAIN ANALYZE as it compiles, and only with this gives a handle to cancel it by.
_COMPILE_IN_BACKGROUND = {"hive.server2.async.exec.async.compile": "true"}
_RUNS_WHILE_COMPILING = re.compile(r"explain (?:\w+ )*?(?:analyze|reoptimization) (?!table )")
_CLOSING_SECONDS = 3
_COMPLETION_SECONDS = 1
_QUERY = re.compile(r"[\s(]*(?:select|with|from|values|table)\b(?!.*\b(?:insert|merge)\s+(?:into|overwrite)\b)")
_READING = re.compile(r"\s*(?:show|desc|describe|explain|list|set|use|reset)\b")
_USE = re.compile(r"use\s+(?:(?:database|schema|namespace)\s+)?(?:\w+\.)?`?(\w+)`?(?:\s+--.*)?", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"set\s+([^\s=]+)\s*=", re.IGNORECASE)
_UNKNOWN_OUTCOME = "It was not sent again, and may or may not have taken effect: look before you repeat it."
_RECOVERY = "!connect again, or !close to return to the local warehouse."

_DATABASE, _TABLE = 1, 2  # Places in the rows that JDBC's getTables defines.

OnPage = Callable[[Result], None] | None


class Server:
    def __init__(self, address: Address, password: str | None, *, as_sent: bool) -> None:
        self.address, self._as_sent = address, as_sent
        self._connection = Connection(address, password)
        self._session: Any = None
        try:
            self._session = self._open_session()
            self.product = self._product()
            self.catalog = ServerCatalog(self._connection, self._session)
            self.database = address.database
            # Asked for with the session, a database that is not there would be ignored by some servers.
            self.ask(f"USE {backticked(address.database)}")
        except BaseException:
            self.close()
            raise
        self.is_spark = bool(re.search("spark|kyuubi", self.product, re.IGNORECASE))

    def run(self, statement: str, context: Context, on_page: OnPage = None, on_vertices: OnVertices = None) -> Result:
        """Run a statement once. `on_page` takes all of a query's rows as they come, in the result's place."""
        if self._connection.is_lost:
            raise ConnectionFailedError(f"The connection to {self.address} was lost", hint=_RECOVERY)
        code = " ".join(QUOTED.sub(" ", statement).lower().split())
        is_query = bool(_QUERY.match(code))
        may_write = not (is_query or _READING.match(code))
        if may_write:
            self.catalog.forget()
        try:
            if is_query:
                result = self._query(statement, context, on_page, on_vertices)
            else:
                settings = self._background_compiling if _RUNS_WHILE_COMPILING.match(code) else None
                result = self._command(statement, settings, context, on_vertices)
        except ServerError as error:
            error.locate_in(statement)
            raise
        except ConnectionFailedError as error:
            error.hint = f"{_UNKNOWN_OUTCOME} {_RECOVERY}" if may_write else _RECOVERY
            raise
        if assignment := _ASSIGNMENT.match(statement):  # Spark answers with a row, where Hive is silent.
            result = Result(summary=f"Set {assignment[1]}")
        if use := _USE.fullmatch(statement):
            self.database = use[1].lower()
        result.statistics.server = str(self.address)
        return result

    def ask(self, statement: str, settings: Mapping[str, str] | None = None) -> list[tuple[str, ...]]:
        """For statements of our own, whose rows are few and all text."""
        with self._started(statement, settings) as operation:
            return operation.text_rows() if operation.finish() else []

    def __str__(self) -> str:
        return str(self.address)

    def close(self) -> None:
        if self._session and not self._connection.is_lost:
            wait([self._connection.send("CloseSession", sessionHandle=self._session)], _CLOSING_SECONDS)
        self._connection.close()

    def _open_session(self) -> Any:
        settings = {f"set:hiveconf:{name}": value for name, value in self.address.settings.items()}
        opened = self._connection.call(
            "OpenSession",
            client_protocol=COLUMNAR_VERSION,
            username=self.address.user or current_user(),
            configuration=settings if self._as_sent else _BARE_NAMES | settings,
        )
        if opened.serverProtocolVersion < COLUMNAR_VERSION:
            raise UnsupportedError(f"{self.address} is older than Hive 0.13")
        return opened.sessionHandle

    def _product(self) -> str:
        kinds, words = (Info.DBMS_NAME, Info.DBMS_VERSION), []
        for kind in kinds:
            with suppress(ServerError):
                answer = self._connection.call("GetInfo", sessionHandle=self._session, infoType=kind)
                words.append(answer.infoValue.stringValue)
        return " ".join(words) or "HiveServer2"

    @cached_property
    def _background_compiling(self) -> Mapping[str, str] | None:
        """A server with authorization lets its users change only some settings."""
        try:
            self.ask("SET hive.execution.engine", _COMPILE_IN_BACKGROUND)
        except ServerError:
            return None
        return _COMPILE_IN_BACKGROUND

    def _started(self, statement: str, settings: Mapping[str, str] | None = None) -> Operation:
        fields = {"statement": statement, "confOverlay": settings, "runAsync": True}
        return Operation(self._connection, "ExecuteStatement", sessionHandle=self._session, **fields)

    def _command(
        self, statement: str, settings: Mapping[str, str] | None, context: Context, on_vertices: OnVertices
    ) -> Result:
        with self._started(statement, settings) as operation:
            if not operation.finish(context.on_progress, on_vertices):
                rows = operation.modified_rows
                return Result(summary=f"{counted(rows, 'row')} affected" if rows else None)
            reader = Reader(operation, {}, context, self.is_spark)
            result = reader.result(list(reader.pages()))
        # Spark answers a statement that has no rows with this one empty column.
        is_empty = list(result.names) in ([], ["Result"]) and not result.row_count
        return Result() if is_empty else Result(result.names, result.columns, notices=result.notices)

    def _query(self, query: str, context: Context, on_page: OnPage, on_vertices: OnVertices) -> Result:
        text, nested = spark_query(query, self.ask) if self.is_spark else JsonQuery(query, {})
        with self._started(text) as operation:
            if not operation.finish(context.on_progress, on_vertices):
                return Result()
            if not self.is_spark and None in (types := described_types(operation.descriptions())):
                as_text = {at: STRING for at, type_ in enumerate(types) if type_ is None}
                nested = {**as_text} if self._as_sent else hive_types(query, self.ask)
            reader = Reader(operation, nested, context, self.is_spark)
            if on_page is None:
                return reader.capped(context.settings.number(MAX_ROWS))
            for page in reader.pages():
                on_page(reader.result([page]))
            return reader.result([])


class ServerCatalog:
    """Databases, tables and columns, for completion. Each answer is cached until a statement may have changed it."""

    def __init__(self, connection: Connection, session: Any) -> None:
        self._connection, self._session = connection, session
        self._answers: dict[tuple[str, ...], list[tuple[str, ...]]] = {}

    def forget(self) -> None:
        self._answers.clear()

    def databases(self) -> Sequence[Database]:
        return [Database(name=row[0], location="") for row in sorted(self._rows("GetSchemas"))]

    def table_names(self, database: str) -> Collection[str]:
        if all(database != known.name for known in self.databases()):
            return ()
        # A name is taken as a pattern, in which an underscore matches any character.
        rows = self._rows("GetTables", schemaName=database, tableName="%")
        return {row[_TABLE] for row in rows if row[_DATABASE] in (database, "")}

    def find_table(self, database: str, name: str) -> Table | None:
        if name not in self.table_names(database):
            return None
        # Hive 3.1's GetColumns fails for a table with a type that its JDBC driver lacks.
        rows = self._rows("ExecuteStatement", statement=f"DESCRIBE {backticked(database)}.{backticked(name)}")
        columns = takewhile(lambda row: row[0].strip() and not row[0].startswith("#"), rows)
        return Table(database=database, name=name, columns=tuple(_column(*row[:3]) for row in columns))

    def _rows(self, method: str, **fields: str) -> list[tuple[str, ...]]:
        if (key := (method, *fields.values())) not in self._answers:
            if not self._connection.is_free_within(_COMPLETION_SECONDS):
                raise ServerError("The server is still at work on an earlier statement")
            with Operation(self._connection, method, sessionHandle=self._session, **fields) as operation:
                self._answers[key] = operation.text_rows()
        return self._answers[key]


def _column(name: str, type_name: str, comment: str) -> ColumnDefinition:
    type_ = parse_server_type(type_name.strip()) or SimpleType(type_name.strip(), STRING.arrow)
    return ColumnDefinition(name.strip().lower(), type_, comment.strip() or None)
