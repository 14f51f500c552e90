"""One connection to HiveServer2, on which each call is made once.

impyla opens the transport and brings the Thrift types. Its cursors are not used: they repeat calls, reopen a
closed transport unasked, log every request, and know neither intervals nor the length of a VARCHAR.
"""

from __future__ import annotations

import logging
import re
import ssl
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, suppress
from queue import SimpleQueue
from typing import Any, Self

from impala import hiveserver2
from impala.hiveserver2 import TOperationState

from hive_kernel.core.errors import ExecutionError, HiveError
from hive_kernel.core.users import current_user
from hive_kernel.remote.address import PASSWORD_HINT, Address

_ERROR_PREFIXES = re.compile(
    r"(?:(?:[\w$]+\.)+\w+Exception: |Error while \w+ statement: |Error running query: |FAILED: )*"
)
_HIVE_HEADLINE = re.compile(r"(\w+Exception|Execution Error,) (?:\[Error (?P<code>\d{1,9})\]: )?")
_SPARK_HEADLINE = re.compile(r"\[[\w.]+\] (?:[\w$]+\.)+(\w+Exception):\s+")
_STACK_TRACE = re.compile(r"\n\s+at [\w$./<>]+\(")
_ERROR_HINTS = {
    "Invalid SessionHandle": "The server has ended this session, perhaps for being idle. !connect again.",
    **dict.fromkeys(
        ["[Error 10001]", "[TABLE_OR_VIEW_NOT_FOUND]"],
        "This ran on the server. !upload NAME copies a local table or a DataFrame there.",
    ),
}

# A server that is silent for this long on a call that needs no work counts as gone.
TIMEOUT_SECONDS = 60.0
_POLL_SECONDS = 0.1  # On Windows, Ctrl-C does not end a wait.
_FAILURES = (hiveserver2.TStatusCode.ERROR_STATUS, hiveserver2.TStatusCode.INVALID_HANDLE_STATUS)
_NO_PASSWORD = "anonymous"  # What Hive's own driver sends: SASL refuses an empty one.

_Reply = Future[Any]

PAGE_ROWS = 10_000
_RUNNING_STATES = (TOperationState.INITIALIZED_STATE, TOperationState.PENDING_STATE, TOperationState.RUNNING_STATE)
_FIRST_PAUSE, _MAX_PAUSE = 0.005, 0.5
_FETCH_ROWS, _FETCH_LOG = 0, 1
_LOG_LINES = 1000
_JOB_PROGRESS = re.compile(rb"map = (\d+)%,\s+reduce = (\d+)%")


class ConnectionFailedError(HiveError):
    """A server that cannot be reached, or no longer answers."""

    kind = "ConnectionException"


class ServerError(ExecutionError):
    """A statement that the server refused or failed, in the server's words."""

    @classmethod
    def from_report(cls, report: str | None) -> ServerError:
        """Without the wrapping and the Java stack, so that Hive's errors start as the local ones do."""
        text = _STACK_TRACE.split(report or "The server gave no reason", maxsplit=1)[0]
        text = _ERROR_PREFIXES.sub("", text, count=1).strip()
        hint = next((hint for sign, hint in _ERROR_HINTS.items() if sign in text), None)
        if not (headline := _HIVE_HEADLINE.match(text) or _SPARK_HEADLINE.match(text)):
            return cls(text, hint=hint)
        code = headline.groupdict().get("code")
        error = cls(text[headline.end() :], code=int(code) if code else None, hint=hint)
        error.kind = headline[1]
        return error


# With no handler, Thrift's tracebacks would be printed beside our own message.
logging.getLogger("thrift").addHandler(logging.NullHandler())


class Connection:
    """Calls run in order on a thread of their own, so that an interrupt never cuts a message in half."""

    def __init__(self, address: Address, password: str | None) -> None:
        self.address = address
        self.is_lost = False
        self._password = password
        self._service: Any = None
        self._jobs = SimpleQueue[tuple[Callable[[], Any], _Reply] | None]()
        threading.Thread(target=self._work, name=f"HiveServer2 {address}", daemon=True).start()
        try:
            self.wait(self.submit(self._open), TIMEOUT_SECONDS)
        except BaseException:
            self.close()
            raise

    def open_another(self) -> Connection:
        return Connection(self.address, self._password)

    def call(self, method: str, **fields: Any) -> Any:
        """For what the server answers at once."""
        return self.wait(self.send(method, **fields), TIMEOUT_SECONDS)

    def send(self, method: str, **fields: Any) -> _Reply:
        return self.submit(lambda: self.exchange(method, **fields))

    def submit(self, job: Callable[[], Any]) -> _Reply:
        """Run a job on the connection's thread, after all that was sent before it."""
        reply = _Reply()
        self._jobs.put((job, reply))
        return reply

    def wait(self, reply: _Reply, timeout: float = float("inf")) -> Any:
        deadline = time.monotonic() + timeout
        while not wait([reply], _POLL_SECONDS).done:
            if time.monotonic() > deadline:
                self.is_lost = True
                raise ConnectionFailedError(f"{self.address} gave no answer in {timeout:.0f} seconds")
        return reply.result()

    def exchange(self, method: str, **fields: Any) -> Any:
        """One request and its response. Only a job may call this."""
        if self.is_lost:
            raise ConnectionFailedError(f"The connection to {self.address} was lost")
        request = getattr(hiveserver2, f"T{method}Req")(**fields)
        try:
            response = getattr(self._service.client, method)(request)
        except Exception as error:  # Sockets, TLS, HTTP, SASL and Thrift share no narrower class.
            self.is_lost = True
            # Over HTTP, nothing is tried before the first call.
            raise self._failure(error, is_opening=method == "OpenSession") from None
        if response.status.statusCode in _FAILURES:
            report = response.status.errorMessage or ""
            raise ServerError.from_report(self._redact(report) if method == "OpenSession" else report)
        return response

    def close(self) -> None:
        self._jobs.put(None)

    def _work(self) -> None:
        for job, reply in iter(self._jobs.get, None):
            try:
                reply.set_result(job())
            except Exception as error:
                reply.set_exception(error)
        with suppress(Exception):  # A broken transport fails to close in as many ways.
            self._service.close()

    def _open(self) -> None:
        address = self.address
        service, _, host = address.principal.partition("@")[0].partition("/")
        try:
            self._service = hiveserver2.connect(
                address.host,
                address.port,
                auth_mechanism=address.mechanism,
                user=address.user or current_user(),
                password=self._password or _NO_PASSWORD,
                kerberos_service_name=service or "hive",
                krb_host=None if host == "_HOST" else host,
                use_ssl=address.encrypted,
                verify_cert=address.verified,
                ca_cert=address.authority_file if address.verified else None,
                use_http_transport=address.http_path is not None,
                http_path=(address.http_path or "").lstrip("/"),
                # With cookies kept, impyla sends a request again when the answer is 401.
                http_cookie_names=None,
            )
        except Exception as error:
            raise self._failure(error, is_opening=True) from None

    def _failure(self, error: Exception, *, is_opening: bool) -> ConnectionFailedError:
        cause = getattr(error, "inner", None) or error
        reason = getattr(cause, "strerror", None) or str(cause) or type(cause).__name__
        if "read 0 bytes" in reason or isinstance(cause, EOFError):
            reason = "the server hung up"
        what = f"Could not connect to {self.address}" if is_opening else f"The connection to {self.address} was lost"
        return ConnectionFailedError(f"{what}: {self._redact(reason)}", hint=_hint(cause, reason, self.address))

    def _redact(self, reason: str) -> str:
        """A refused login may be quoted, as text or as bytes. Stars would show where the password stood."""
        if self._password and (self._password in reason or repr(self._password.encode())[2:-1] in reason):
            return "the reason is not shown"
        return reason


def _hint(cause: object, reason: str, address: Address) -> str:
    if isinstance(cause, ssl.SSLCertVerificationError):
        return "If your organization signs its own certificates, name its PEM file: ;sslCaCert=ca.pem"
    if isinstance(cause, FileNotFoundError):
        return "sslCaCert names a file that is not there."
    if isinstance(cause, ConnectionRefusedError):
        return "Nothing listens on that port. Is HiveServer2 running?"
    if address.mechanism == "GSSAPI":
        return "Kerberos needs a ticket from kinit, and: pip install 'impyla[kerberos]'"
    if reason.startswith(("Bad status", "HTTP code 401")):
        return f"The server refused the login. {PASSWORD_HINT}"
    return "Check the host and port, and that ssl, auth and transportMode are as the server has them."


# A statement's life on the server: started once, polled, fetched in pages, and then closed or cancelled.


class Operation:
    def __init__(self, connection: Connection, method: str, **fields: Any) -> None:
        self._connection = connection
        self._start: _Reply = connection.send(method, **fields)

    @property
    def _handle(self) -> Any:
        """Hive compiles a statement before it answers, which may take any time."""
        return self._connection.wait(self._start).operationHandle

    def finish(self, on_progress: Callable[[int, int], None] | None = None) -> bool:
        """Wait for the statement's end, and say whether it has rows to fetch."""
        pause = _FIRST_PAUSE
        while (status := self._status()).operationState in _RUNNING_STATES:
            if on_progress and (percent := self._percent_done()) is not None:
                on_progress(percent, 100)
            time.sleep(pause := min(2 * pause, _MAX_PAUSE))
        if status.operationState != TOperationState.FINISHED_STATE:
            ending = "The statement was cancelled on the server, or ran out of time there"
            raise ServerError.from_report(status.errorMessage or ending)
        return bool(self._handle.hasResultSet if status.hasResultSet is None else status.hasResultSet)

    def descriptions(self) -> Sequence[Any]:
        """A TColumnDesc for each column."""
        schema = self._connection.call("GetResultSetMetadata", operationHandle=self._handle).schema
        return schema.columns if schema else []

    def page(self, rows: int) -> Sequence[Any]:
        """Up to this many more rows, as each column's values and NULL bits. Nothing, at the end."""
        return self._fetch(_FETCH_ROWS, rows, float("inf"))  # Hive runs a query that needs no job as it is read.

    def text_rows(self) -> list[tuple[str, ...]]:
        """Every row, for an answer that is short."""
        pages = iter(lambda: self.page(PAGE_ROWS), [])
        rows = (row for page in pages for row in zip(*(sent.values for sent in page), strict=True))
        return [tuple(map(_text, row)) for row in rows]

    def _status(self) -> Any:
        return self._connection.call("GetOperationStatus", operationHandle=self._handle)

    def _fetch(self, kind: int, rows: int, timeout: float) -> Sequence[Any]:
        reply = self._connection.send("FetchResults", operationHandle=self._handle, maxRows=rows, fetchType=kind)
        results = self._connection.wait(reply, timeout).results
        columns = [next(filter(None, vars(union).values())) for union in (results and results.columns) or ()]
        # Hive's `hasMoreRows` cannot be relied on, so the end is a page with no rows.
        return columns if columns and columns[0].values else []

    def _percent_done(self) -> int | None:
        """How far the MapReduce job is that the server's log last spoke of."""
        with suppress(ServerError):  # A server need not keep a log.
            for log in self._fetch(_FETCH_LOG, _LOG_LINES, TIMEOUT_SECONDS):
                if reports := _JOB_PROGRESS.findall(b"\n".join(log.values)):
                    return sum(map(int, reports[-1])) // 2
        return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        connection = self._connection
        # Closing cancels too, so a statement is stopped even if the user interrupts the cancelling.
        connection.submit(lambda: connection.exchange("CloseOperation", operationHandle=self._handle))
        if kind is KeyboardInterrupt:
            # On a connection of its own, as a server may hold back the answer to a call for seconds.
            with suppress(HiveError), closing(connection.open_another()) as second:
                second.call("CancelOperation", operationHandle=self._handle)


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
