"""A session on HiveServer2, and its catalog."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import wait
from contextlib import suppress
from typing import Any

from impala.hiveserver2 import TGetInfoType, TProtocolVersion

from hive_kernel.commands.result import Result
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING, SimpleType
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.core.users import current_user
from hive_kernel.remote.address import Address
from hive_kernel.remote.connection import Connection, ConnectionFailedError, Operation, ServerError
from hive_kernel.remote.results import MAX_ROWS, Reader
from hive_kernel.remote.schemas import JsonQuery, described_types, hive_types, parse_server_type, spark_query
from hive_kernel.sql.quoting import backticked
from hive_kernel.sql.tokens import QUOTED
from hive_kernel.storage.metastore.model import ColumnDefinition, Database, Table

_COLUMNAR_PROTOCOL = TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6
# So that a column is `name` here too, and not `staff.name`.
_SESSION_SETTINGS = {"set:hiveconf:hive.resultset.use.unique.column.names": "false"}
_CLOSING_SECONDS = 3
_QUERY = re.compile(r"[\s(]*(?:select|with|from|values|table)\b(?!.*\b(?:insert|merge)\s+(?:into|overwrite)\b)")
_READING = re.compile(r"\s*(?:show|desc|describe|explain|list|set|use|reset)\b")
_USE = re.compile(r"use\s+(?:(?:database|schema|namespace)\s+)?(?:\w+\.)?`?(\w+)`?(?:\s+--.*)?", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"set\s+([^\s=]+)\s*=", re.IGNORECASE)
_UNKNOWN_OUTCOME = "It was not sent again, and may or may not have taken effect: look before you repeat it."
_RECOVERY = "!connect again, or !close to return to the local warehouse."

# Places in the rows that JDBC's getTables and getColumns define.
_TABLE, _COLUMN, _TYPE, _SIZE, _SCALE, _REMARK = 2, 3, 5, 6, 8, 11


class Server:
    def __init__(self, address: Address, password: str | None) -> None:
        self.address = address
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
        self._is_spark = bool(re.search("spark|kyuubi", self.product, re.IGNORECASE))

    def run(self, statement: str, context: Context, on_page: Callable[[Result], None] | None = None) -> Result:
        """Run a statement once. `on_page` takes all of a query's rows as they come, in the result's place."""
        if self._connection.is_lost:
            raise ConnectionFailedError(f"The connection to {self.address} was lost", hint=_RECOVERY)
        code = " ".join(QUOTED.sub(" ", statement).lower().split())
        is_query = bool(_QUERY.match(code))
        may_write = not (is_query or _READING.match(code))
        if may_write:
            self.catalog.forget()
        try:
            result = self._query(statement, context, on_page) if is_query else self._command(statement, context)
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
            client_protocol=_COLUMNAR_PROTOCOL,
            username=self.address.user or current_user(),
            configuration=_SESSION_SETTINGS | settings,
        )
        if opened.serverProtocolVersion < _COLUMNAR_PROTOCOL:
            raise UnsupportedError(f"{self.address} is older than Hive 0.13")
        return opened.sessionHandle

    def _product(self) -> str:
        kinds, words = (TGetInfoType.CLI_DBMS_NAME, TGetInfoType.CLI_DBMS_VER), []
        for kind in kinds:
            with suppress(ServerError):
                answer = self._connection.call("GetInfo", sessionHandle=self._session, infoType=kind)
                words.append(answer.infoValue.stringValue)
        return " ".join(words) or "HiveServer2"

    def _started(self, statement: str, settings: Mapping[str, str] | None = None) -> Operation:
        fields = {"statement": statement, "confOverlay": settings, "runAsync": True}
        return Operation(self._connection, "ExecuteStatement", sessionHandle=self._session, **fields)

    def _command(self, statement: str, context: Context) -> Result:
        with self._started(statement) as operation:
            if not operation.finish(context.on_progress):
                return Result()
            reader = Reader(operation, {}, context, self._is_spark)
            result = reader.result(list(reader.pages()))
        # Spark answers a statement that has no rows with this one empty column.
        is_empty = list(result.names) in ([], ["Result"]) and not result.row_count
        return Result() if is_empty else Result(result.names, result.columns, notices=result.notices)

    def _query(self, query: str, context: Context, on_page: Callable[[Result], None] | None) -> Result:
        text, nested = spark_query(query, self.ask) if self._is_spark else JsonQuery(query, {})
        with self._started(text) as operation:
            if not operation.finish(context.on_progress):
                return Result()
            if not self._is_spark and None in described_types(operation.descriptions()):
                nested = hive_types(query, self.ask)
            reader = Reader(operation, nested, context, self._is_spark)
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
        return {row[_TABLE] for row in rows if row[1] in (database, "")}

    def find_table(self, database: str, name: str) -> Table | None:
        if name not in self.table_names(database):
            return None
        rows = self._rows("GetColumns", schemaName=database, tableName=name)
        columns = (_column(row) for row in rows if row[1] in (database, "") and row[_TABLE] == name)
        return Table(database=database, name=name, columns=tuple(columns))

    def _rows(self, method: str, **patterns: str) -> list[tuple[str, ...]]:
        if (key := (method, *patterns.values())) not in self._answers:
            with Operation(self._connection, method, sessionHandle=self._session, **patterns) as operation:
                self._answers[key] = operation.text_rows()
        return self._answers[key]


def _column(row: Sequence[str]) -> ColumnDefinition:
    sizes = {"DECIMAL": f"({row[_SIZE]},{row[_SCALE]})", **dict.fromkeys(["CHAR", "VARCHAR"], f"({row[_SIZE]})")}
    type_name = row[_TYPE] + sizes.get(row[_TYPE], "")
    type_ = parse_server_type(type_name) or SimpleType(type_name.lower(), STRING.arrow)
    return ColumnDefinition(row[_COLUMN].lower(), type_, row[_REMARK] or None)
