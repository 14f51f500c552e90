"""A session on HiveServer2."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from contextlib import suppress
from typing import Any

from impala.hiveserver2 import TGetInfoType, TProtocolVersion

from hive_kernel.context import Context
from hive_kernel.errors import UnsupportedError
from hive_kernel.remote.address import Address
from hive_kernel.remote.catalog import ServerCatalog
from hive_kernel.remote.errors import ConnectionFailedError, ServerError
from hive_kernel.remote.line import Line
from hive_kernel.remote.nesting import JsonQuery, hive_types, spark_query
from hive_kernel.remote.operation import Operation
from hive_kernel.remote.reading import Reader
from hive_kernel.remote.results import MAX_ROWS
from hive_kernel.remote.schemas import described_types
from hive_kernel.result import Result
from hive_kernel.syntax.quoting import backticked
from hive_kernel.syntax.tokens import QUOTED
from hive_kernel.users import current_user

_COLUMNAR_PROTOCOL = TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6
# So that a column is `name` here too, and not `staff.name`.
_SESSION_SETTINGS = {"set:hiveconf:hive.resultset.use.unique.column.names": "false"}
_CLOSING_SECONDS = 3
_QUERY = re.compile(r"[\s(]*(?:select|with|from|values|table)\b(?!.*\b(?:insert|merge)\s+(?:into|overwrite)\b)")
_READING = re.compile(r"\s*(?:show|desc|describe|explain|list|set|use|reset)\b")
_USE = re.compile(r"use\s+(?:(?:database|schema|namespace)\s+)?(?:\w+\.)?`?(\w+)`?(?:\s+--.*)?", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"set\s+([^\s=]+)\s*=", re.IGNORECASE)
_DOUBT = "It was not sent again, and may or may not have taken effect: look before you repeat it."
_RECOVERY = "!connect again, or !close to return to the local warehouse."


class Server:
    def __init__(self, address: Address, password: str | None) -> None:
        self.address = address
        self._line = Line(address, password)
        self._session: Any = None
        try:
            self._session = self._open_session()
            self.product = self._product()
            self.catalog = ServerCatalog(self._line, self._session)
            self.database = address.database
            # Asked for with the session, a database that is not there would be passed over by some servers.
            self.ask(f"USE {backticked(address.database)}")
        except BaseException:
            self.close()
            raise
        self._is_spark = bool(re.search("spark|kyuubi", self.product, re.IGNORECASE))

    def run(self, statement: str, context: Context, on_page: Callable[[Result], None] | None = None) -> Result:
        """Run a statement once. `on_page` takes all of a query's rows as they come, in the result's place."""
        if self._line.is_lost:
            raise ConnectionFailedError(f"The connection to {self.address} was lost", hint=_RECOVERY)
        code = " ".join(QUOTED.sub(" ", statement).lower().split())
        is_query = bool(_QUERY.match(code))
        may_write = not (is_query or _READING.match(code))
        if may_write:
            self.catalog.forget()
        try:
            result = self._query(statement, context, on_page) if is_query else self._command(statement, context)
        except ConnectionFailedError as error:
            error.hint = f"{_DOUBT} {_RECOVERY}" if may_write else _RECOVERY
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
        if self._session and not self._line.is_lost:
            wait([self._line.send("CloseSession", sessionHandle=self._session)], _CLOSING_SECONDS)
        self._line.close()

    def _open_session(self) -> Any:
        settings = {f"set:hiveconf:{name}": value for name, value in self.address.settings.items()}
        opened = self._line.call(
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
                answer = self._line.call("GetInfo", sessionHandle=self._session, infoType=kind)
                words.append(answer.infoValue.stringValue)
        return " ".join(words) or "HiveServer2"

    def _started(self, statement: str, settings: Mapping[str, str] | None = None) -> Operation:
        fields = {"statement": statement, "confOverlay": settings, "runAsync": True}
        return Operation(self._line, "ExecuteStatement", sessionHandle=self._session, **fields)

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
