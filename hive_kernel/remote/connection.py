"""One connection to HiveServer2, on which each call is made once."""

from __future__ import annotations

import logging
import ssl
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from hive_kernel.remote.address import PASSWORD_HINT, Address
from hive_kernel.remote.errors import ConnectionFailedError, ServerError
from hive_kernel.remote.protocol import METHODS, StatusCode
from hive_kernel.remote.transports import open_protocol

# A server that is silent for this long on a call that needs no work counts as gone.
TIMEOUT_SECONDS = 60.0
_POLL_SECONDS = 0.1  # On Windows, Ctrl-C does not end a wait.
_FAILURES = (StatusCode.ERROR, StatusCode.INVALID_HANDLE)

_Reply = Future[Any]

# With no handler, Thrift's tracebacks would be printed beside our own message.
logging.getLogger("thrift").addHandler(logging.NullHandler())


class Connection:
    """Calls run in order on a thread of their own, so that an interrupt never cuts a message in half."""

    def __init__(self, address: Address, password: str | None) -> None:
        self.address = address
        self.is_lost = False
        self._password = password
        self._protocol: Any = None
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
        """Run a job on the connection's thread, after all that was sent before it. Until then it can be cancelled."""
        reply = _Reply()
        self._jobs.put((job, reply))
        return reply

    def is_free_within(self, seconds: float) -> bool:
        """It is not, while the server works on a call that the user has given up."""
        return bool(wait([self.submit(lambda: None)], seconds).done)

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
        request = METHODS[method].request(**fields)
        try:
            response = METHODS[method].call(self._protocol, request)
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
                if reply.set_running_or_notify_cancel():
                    reply.set_result(job())
            except Exception as error:
                reply.set_exception(error)
        with suppress(Exception):  # A broken transport fails to close in as many ways.
            self._protocol.trans.close()

    def _open(self) -> None:
        try:
            self._protocol = open_protocol(self.address, self._password)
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
        return "Kerberos needs a ticket from kinit, and: pip install kerberos"
    if reason.startswith(("HTTP code 404", "HTTP code 405")):
        return "Check httpPath, which is hive.server2.thrift.http.path on the server."
    if reason.startswith(("Bad SASL negotiation status", "HTTP code 401")):
        return f"The server refused the login. {PASSWORD_HINT}"
    return "Check the host and port, and that ssl, auth and transportMode are as the server has them."
