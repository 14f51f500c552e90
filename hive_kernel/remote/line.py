"""One connection to HiveServer2, on which each call is made once.

impyla opens the transport and brings the Thrift types. Its cursors are not used: they repeat calls, reopen a
closed transport unasked, log every request, and know neither intervals nor the length of a VARCHAR.
"""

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

from impala import hiveserver2

from hive_kernel.remote.address import PASSWORD_HINT, Address
from hive_kernel.remote.errors import ConnectionFailedError, ServerError
from hive_kernel.users import current_user

# A server that is silent for this long on a call that needs no work counts as gone.
PATIENCE_SECONDS = 60.0
_WAKING_SECONDS = 0.1  # On Windows, Ctrl-C does not end a wait.
_FAILURES = (hiveserver2.TStatusCode.ERROR_STATUS, hiveserver2.TStatusCode.INVALID_HANDLE_STATUS)
_NO_PASSWORD = "anonymous"  # What Hive's own driver sends: SASL refuses an empty one.

# With no handler, Thrift's tracebacks would be printed beside our own message.
logging.getLogger("thrift").addHandler(logging.NullHandler())

Reply = Future[Any]


class Line:
    """Calls run in order on a thread of their own, so that an interrupt never cuts a message in half."""

    def __init__(self, address: Address, password: str | None) -> None:
        self.address = address
        self.is_lost = False
        self._password = password
        self._service: Any = None
        self._jobs = SimpleQueue[tuple[Callable[[], Any], Reply] | None]()
        threading.Thread(target=self._work, name=f"HiveServer2 {address}", daemon=True).start()
        try:
            self.wait(self.later(self._open), PATIENCE_SECONDS)
        except BaseException:
            self.close()
            raise

    def another(self) -> Line:
        return Line(self.address, self._password)

    def call(self, method: str, **fields: Any) -> Any:
        """For what the server answers at once."""
        return self.wait(self.send(method, **fields), PATIENCE_SECONDS)

    def send(self, method: str, **fields: Any) -> Reply:
        return self.later(lambda: self.exchange(method, **fields))

    def later(self, job: Callable[[], Any]) -> Reply:
        """Run a job on the line's thread, after all that was sent before it."""
        reply = Reply()
        self._jobs.put((job, reply))
        return reply

    def wait(self, reply: Reply, patience: float = float("inf")) -> Any:
        deadline = time.monotonic() + patience
        while not wait([reply], _WAKING_SECONDS).done:
            if time.monotonic() > deadline:
                self.is_lost = True
                raise ConnectionFailedError(f"{self.address} gave no answer in {patience:.0f} seconds")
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
            raise ServerError.saying(self._discreet(report) if method == "OpenSession" else report)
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
        return ConnectionFailedError(f"{what}: {self._discreet(reason)}", hint=_hint(cause, reason, self.address))

    def _discreet(self, reason: str) -> str:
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
