"""What each call of TCLIService does."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any, Protocol

import pyarrow as pa

from hive_kernel.core.datatypes import BINARY, STRING, DataType
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import Version
from hive_kernel.remote import protocol
from hive_kernel.remote.protocol import FetchType, Info, Method, Orientation, State, StatusCode, Struct
from hive_kernel.remote.values import describe, encode_page
from hive_kernel.serving.catalog import CALLS
from hive_kernel.serving.options import Options
from hive_kernel.serving.sessions import ClientSession, Key, Operation, RefusedError
from hive_kernel.serving.worker import Failure, Outcome, Request
from hive_kernel.sql.quoting import reserved_words
from hive_kernel.sql.tokens import QUOTED

MAX_PAGE_ROWS = 10_000
MAX_PAGE_BYTES = 8 << 20  # Thrift's clients refuse a frame of 16 MB.
# How long an answer is held back while a statement runs, so that a client need not ask again and again.
_POLL_SECONDS = 1.0
_DEFAULT_FETCH_SIZE = {"hive.server2.thrift.resultset.default.fetch.size": "1000"}
_GIVES_NO_ROWS = re.compile(
    r"\s*(?:alter|analyze|create|delete|drop|export|import|insert|load|merge|truncate|update|use|reset|add|set\b[^=]*="
    r"|(?:with|from)\b.*\binsert\s+(?:into|overwrite)\b)",
    re.IGNORECASE | re.DOTALL,
)

Fields = dict[str, Any]


class Client(Protocol):
    """One connection."""

    def has_left(self) -> bool: ...


class Service:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._sessions: dict[Key, ClientSession] = {}
        self._lock = threading.Lock()
        self._is_stopping = False
        version = Version.named(options.hive)
        self._information = {
            Info.SERVER_NAME: "Hive",
            Info.DBMS_NAME: "Apache Hive",
            Info.DBMS_VERSION: version.release,
            Info.KEYWORDS: ",".join(sorted(reserved_words(Settings(version)))),
        }
        self._handlers: dict[str, Callable[[Any, Client], Fields]] = {
            "OpenSession": self._open_session,
            "CloseSession": self._close_session,
            "SetClientInfo": self._set_client_info,
            "GetInfo": self._get_info,
            "ExecuteStatement": self._execute,
            **{method: partial(self._list, method) for method in CALLS},
            "GetOperationStatus": self._get_status,
            "GetQueryId": self._get_query_id,
            "CancelOperation": self._cancel,
            "CloseOperation": self._close_operation,
            "GetResultSetMetadata": self._get_metadata,
            "FetchResults": self._fetch,
        }

    def respond(self, method: Method, request: Struct, client: Client) -> Struct:
        # Thrift's clients take no answer without these, even an error.
        fields: Fields = {
            "status": protocol.Status(statusCode=StatusCode.SUCCESS),
            "serverProtocolVersion": protocol.NEWEST_VERSION,
            "infoValue": protocol.InfoValue(stringValue=""),
            "queryId": "",
        }
        try:
            fields |= self._handlers[method.name](request, client)
        except RefusedError as error:
            fields["status"] = protocol.Status(statusCode=StatusCode.ERROR, **_error_fields(error.failure))
        return method.response(**{name: fields.get(name) for name in method.response.__slots__})

    def has_session_of(self, client: Client) -> bool:
        return any(session.owner is client for session in list(self._sessions.values()))

    def close_sessions(self, is_chosen: Callable[[ClientSession], bool]) -> None:
        with self._lock:
            chosen = [self._sessions.pop(key) for key, session in list(self._sessions.items()) if is_chosen(session)]
        for session in chosen:
            session.close()

    def stop(self) -> None:
        self._is_stopping = True
        self.close_sessions(lambda _: True)

    def _open_session(self, request: Any, client: Client) -> Fields:
        if (request.client_protocol or 0) < protocol.COLUMNAR_VERSION:
            raise RefusedError("This client is older than Hive 0.13")
        with self._lock:
            if self._is_stopping:
                raise RefusedError("The server is stopping")
            if len(self._sessions) >= self._options.max_sessions:
                limit = f"The server has {len(self._sessions)} sessions, which is its limit"
                raise RefusedError(f"{limit}. Its owner can raise that with --max-sessions.")
            try:
                session = ClientSession(self._options, client)
            except (OSError, EOFError) as error:
                raise RefusedError(f"The server could not start a process for the session: {error}") from None
            self._sessions[session.key] = session
        operation = session.start(_for_worker("OpenSession", request))
        outcome = _wait(operation, client)
        session.close_operation(operation)
        if outcome.failure:
            self.close_sessions(lambda each: each is session)
            raise RefusedError(outcome.failure)
        return {
            "serverProtocolVersion": min(request.client_protocol, protocol.NEWEST_VERSION),
            "sessionHandle": protocol.SessionHandle(sessionId=protocol.Identifier(**vars(session.key))),
            "configuration": _DEFAULT_FETCH_SIZE,
        }

    def _close_session(self, request: Any, client: Client) -> Fields:
        session = self._session(request)
        self.close_sessions(lambda each: each is session)
        return {}

    def _set_client_info(self, request: Any, client: Client) -> Fields:
        """Hive keeps an application's name only to choose a resource pool by."""
        self._session(request)
        return {}

    def _get_info(self, request: Any, client: Client) -> Fields:
        self._session(request)
        if request.infoType not in self._information:
            raise RefusedError(f"Unrecognized GetInfoType value: {request.infoType}")
        return {"infoValue": protocol.InfoValue(stringValue=self._information[request.infoType])}

    def _execute(self, request: Any, client: Client) -> Fields:
        session = self._session(request)
        operation = session.start(_for_worker("ExecuteStatement", request), request.queryTimeout)
        if request.runAsync and not operation.ends_within(_POLL_SECONDS):
            # The handle must say now whether rows will come. Where that is in doubt, yes costs only an empty fetch.
            return _started(operation, 0, not _GIVES_NO_ROWS.match(QUOTED.sub(" ", request.statement or "")))
        outcome = _wait(operation, client)
        if outcome.failure and (outcome.failure.is_in_compiling or not request.runAsync):
            session.close_operation(operation)
            raise RefusedError(outcome.failure)
        return _started(operation, 0, bool(outcome.names))

    def _list(self, method: str, request: Any, client: Client) -> Fields:
        session = self._session(request)
        operation = session.start(_for_worker(method, request))
        if failure := _wait(operation, client).failure:
            session.close_operation(operation)
            raise RefusedError(failure)
        return _started(operation, CALLS[method].operation_type, True)

    def _get_status(self, request: Any, client: Client) -> Fields:
        _, operation = self._operation(request)
        operation.ends_within(_POLL_SECONDS)
        outcome = operation.outcome
        has_rows = bool(outcome.names) if outcome.state is State.FINISHED else None
        failure = _error_fields(outcome.failure) if outcome.failure else {}
        return {"operationState": outcome.state, "hasResultSet": has_rows, **failure}

    def _get_query_id(self, request: Any, client: Client) -> Fields:
        return {"queryId": f"hiveql_{self._operation(request)[1].key.guid.hex()}"}

    def _cancel(self, request: Any, client: Client) -> Fields:
        session, operation = self._operation(request)
        session.cancel(operation)
        return {}

    def _close_operation(self, request: Any, client: Client) -> Fields:
        session, operation = self._operation(request)
        session.close_operation(operation)
        return {}

    def _get_metadata(self, request: Any, client: Client) -> Fields:
        outcome = _finished(self._operation(request)[1], client)
        columns = zip(outcome.names, outcome.types, strict=True)
        return {"schema": protocol.Schema(columns=[describe(*column, at) for at, column in enumerate(columns, 1)])}

    def _fetch(self, request: Any, client: Client) -> Fields:
        _, operation = self._operation(request)
        if request.orientation not in tuple(Orientation):
            raise RefusedError("Only FETCH_NEXT and FETCH_FIRST are supported")
        if (request.maxRows or 0) <= 0:
            raise RefusedError("A fetch must ask for one row or more")
        is_next = request.orientation == Orientation.NEXT
        if request.fetchType == FetchType.LOG:
            lines = pa.array(operation.outcome.log, BINARY.arrow)
            page, operation.lines_fetched = _page([lines], [STRING], is_next * operation.lines_fetched, request.maxRows)
        else:
            outcome, start = _finished(operation, client), is_next * operation.rows_fetched
            page, operation.rows_fetched = _page(outcome.values, outcome.types, start, request.maxRows)
        return page

    def _session(self, request: Any) -> ClientSession:
        session = self._sessions.get(_key(request.sessionHandle and request.sessionHandle.sessionId))
        if session is None:
            raise RefusedError("Invalid SessionHandle: the session is closed, perhaps for being idle")
        session.last_used = time.monotonic()
        return session

    def _operation(self, request: Any) -> tuple[ClientSession, Operation]:
        key = _key(request.operationHandle and request.operationHandle.operationId)
        for session in list(self._sessions.values()):
            if operation := session.operations.get(key):
                session.last_used = time.monotonic()
                return session, operation
        raise RefusedError("Invalid OperationHandle: the operation or its session is closed")


def _key(identifier: Any) -> Key:
    return Key(identifier.guid, identifier.secret) if identifier else Key(b"", b"")


def _for_worker(method: str, request: Struct) -> Request:
    fields = {name: getattr(request, name) for name in request.__slots__ if name != "sessionHandle"}
    return Request(method, SimpleNamespace(**fields))


def _wait(operation: Operation, client: Client) -> Outcome:
    while not operation.ends_within(_POLL_SECONDS):
        if client.has_left():
            raise ConnectionResetError
    return operation.outcome


def _finished(operation: Operation, client: Client) -> Outcome:
    outcome = _wait(operation, client)
    if outcome.state is not State.FINISHED:
        raise RefusedError(outcome.failure or f"Expected state FINISHED, but found {outcome.state.name}")
    return outcome


def _started(operation: Operation, kind: int, has_rows: bool) -> Fields:
    identifier = protocol.Identifier(**vars(operation.key))
    return {
        "operationHandle": protocol.OperationHandle(operationId=identifier, operationType=kind, hasResultSet=has_rows)
    }


def _error_fields(failure: Failure) -> Fields:
    return {"sqlState": failure.sql_state, "errorCode": failure.code, "errorMessage": failure.message}


def _page(columns: Sequence[pa.Array], types: Sequence[DataType], start: int, rows: int) -> tuple[Fields, int]:
    """The answer to a fetch, and where the next page starts."""
    total = len(columns[0]) if columns else 0
    rows = min(rows, MAX_PAGE_ROWS, total - start)
    while rows > 1 and sum(values.slice(start, rows).nbytes for values in columns) > MAX_PAGE_BYTES:
        rows //= 2
    sent = [encode_page(values.slice(start, rows), type_) for values, type_ in zip(columns, types, strict=True)]
    results = protocol.RowSet(startRowOffset=start, rows=[], columns=sent)
    return {"hasMoreRows": start + rows < total, "results": results}, start + rows
