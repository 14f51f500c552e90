"""Opening Thrift's transports to a server: a socket, with SASL or without, or HTTP. Each may be inside TLS."""

from __future__ import annotations

import socket
import ssl
from base64 import b64encode
from collections.abc import Callable
from importlib import import_module
from typing import Any

from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport.THttpClient import THttpClient
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport, TSaslClientTransport, TTransportException

from hive_kernel.core.users import current_user
from hive_kernel.remote.address import Address

_NO_PASSWORD = "anonymous"  # What Hive's own driver sends: SASL refuses an empty one.
_MAX_FRAME_BYTES = 2**31 - 1  # A page of wide rows is larger than Thrift's default allows.
_BUFFER_BYTES = 2**16


def open_protocol(address: Address, password: str | None) -> Any:
    user, password = address.user or current_user(), password or _NO_PASSWORD
    tls = _tls_context(address) if address.encrypted else None
    if address.http_path is not None:
        url = f"{'https' if tls else 'http'}://{address}/{address.http_path.lstrip('/')}"
        basic = f"Basic {b64encode(f'{user}:{password}'.encode()).decode()}"
        http = _Http(url, tls, lambda: _kerberos_header(address) if address.mechanism == "GSSAPI" else basic)
        http.open()
        return TBinaryProtocolAccelerated(TBufferedTransport(http, _BUFFER_BYTES))
    stream = _connected(address, tls)
    if address.mechanism == "NOSASL":
        return TBinaryProtocolAccelerated(TBufferedTransport(stream, _BUFFER_BYTES))
    try:
        service, host = _kerberos_names(address)
        login = {"username": user, "password": password} if address.mechanism == "PLAIN" else {}
        sasl = TSaslClientTransport(stream, host, service, address.mechanism, max_frame_size=_MAX_FRAME_BYTES, **login)
        sasl.open()
    except BaseException:
        stream.close()
        raise
    return TBinaryProtocolAccelerated(sasl)


def _tls_context(address: Address) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=address.authority_file if address.verified else None)
    if not address.verified:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


def _connected(address: Address, tls: ssl.SSLContext | None) -> Any:
    plain, stream = socket.create_connection((address.host, address.port)), TSocket()
    plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    stream.setHandle(tls.wrap_socket(plain, server_hostname=address.host) if tls else plain)
    return stream


def _kerberos_names(address: Address) -> tuple[str, str]:
    service, _, host = address.principal.partition("@")[0].partition("/")
    return service or "hive", address.host if host in ("", "_HOST") else host


def _kerberos_header(address: Address) -> str:
    kerberos = import_module("kerberos")
    _, context = kerberos.authGSSClientInit("@".join(_kerberos_names(address)))
    kerberos.authGSSClientStep(context, "")
    return f"Negotiate {kerberos.authGSSClientResponse(context)}"


class _Http(THttpClient):  # type: ignore[misc]
    """Logs in with each request, and does not take an error page for an answer."""

    def __init__(self, url: str, tls: ssl.SSLContext | None, authorization: Callable[[], str]) -> None:
        super().__init__(url, ssl_context=tls)
        self._authorization = authorization

    def flush(self) -> None:
        self.setCustomHeaders({"Authorization": self._authorization()})
        self.headers = None  # Thrift would send their cookie back.
        super().flush()
        if self.code >= 300:
            raise TTransportException(message=f"HTTP code {self.code}: {self.message}")
