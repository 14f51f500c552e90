"""The socket: a thread for each connection, a login by SASL PLAIN, and then a frame for each call and answer."""

from __future__ import annotations

import hmac
import socket
import struct
import sys
import threading
import time
from contextlib import suppress
from enum import IntEnum
from socketserver import BaseRequestHandler, ThreadingTCPServer
from typing import Any

from thrift.protocol.TBinaryProtocol import TBinaryProtocol, TBinaryProtocolAccelerated
from thrift.Thrift import TApplicationException, TMessageType
from thrift.transport.TTransport import TMemoryBuffer

from hive_kernel.remote.protocol import METHODS
from hive_kernel.serving.options import Options
from hive_kernel.serving.service import Service

MAX_REQUEST_BYTES = 16 << 20
LOGIN_SECONDS = 10
FRAME_SECONDS = 60  # to send a request once it is begun, or to take an answer
_MAX_LOGIN_BYTES = 4096
_MAX_ENTRIES = 10_000  # of a list or a map in a request


class _Sasl(IntEnum):
    START = 1
    OK = 2
    BAD = 3
    COMPLETE = 5


class Listener(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # There it would let a second program take the port.
    request_queue_size = socket.SOMAXCONN

    def __init__(self, options: Options) -> None:
        self.options, self.service = options, Service(options)
        self._places = threading.BoundedSemaphore(options.max_connections)
        self.address_family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
        super().__init__((options.host, options.port), _Connection)

    def verify_request(self, request: Any, client_address: Any) -> bool:
        if self._places.acquire(blocking=False):
            return True
        with suppress(OSError):
            request.sendall(_sasl_message(_Sasl.BAD, "The server has too many connections"))
        return False

    def finish_request(self, request: Any, client_address: Any) -> None:
        try:
            super().finish_request(request, client_address)
        finally:
            self._places.release()

    def service_actions(self) -> None:
        self.service.close_sessions(lambda session: session.is_idle)

    def server_close(self) -> None:
        super().server_close()
        self.service.stop()


class _Connection(BaseRequestHandler):
    """Whatever goes wrong ends this connection alone. As in Hive, the sessions that it opened end with it."""

    server: Listener
    request: socket.socket

    def handle(self) -> None:
        try:
            with suppress(OSError):
                self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._log_in()
                while self._awaits_request():
                    answer = self._answer(self._read_frame(MAX_REQUEST_BYTES, time.monotonic() + FRAME_SECONDS))
                    self.request.settimeout(FRAME_SECONDS)
                    self.request.sendall(struct.pack(">I", len(answer)) + answer)
        finally:
            self.server.service.close_sessions(lambda session: session.owner is self)

    def has_left(self) -> bool:
        return self._peek(0) == b""

    def _log_in(self) -> None:
        deadline = time.monotonic() + LOGIN_SECONDS
        if self._read(1, deadline)[0] != _Sasl.START or self._read_frame(_MAX_LOGIN_BYTES, deadline) != b"PLAIN":
            raise self._refusal("This server takes SASL PLAIN over a bare socket: no NOSASL, Kerberos, HTTP or TLS")
        status, login = self._read(1, deadline)[0], self._read_frame(_MAX_LOGIN_BYTES, deadline).split(b"\0")
        password = self.server.options.password
        is_sound = status in (_Sasl.OK, _Sasl.COMPLETE) and len(login) == 3
        if not is_sound or not (password is None or hmac.compare_digest(login[2], password.encode())):
            raise self._refusal("Error validating the login. The password is in the URL that hiveql serve printed.")
        self.request.sendall(_sasl_message(_Sasl.COMPLETE, ""))

    def _refusal(self, reason: str) -> PermissionError:
        self.request.sendall(_sasl_message(_Sasl.BAD, reason))
        return PermissionError(reason)

    def _awaits_request(self) -> bool:
        """A connection may be silent for as long as its sessions are in use, which may be through another."""
        while (start := self._peek(self.server.options.idle_seconds)) is None:
            if not self.server.service.has_session_of(self):
                return False
        return bool(start)

    def _peek(self, seconds: float) -> bytes | None:
        """The next byte; none if the client has hung up; and None if it is silent."""
        self.request.settimeout(seconds)
        try:
            return self.request.recv(1, socket.MSG_PEEK)
        except (TimeoutError, BlockingIOError):
            return None

    def _read_frame(self, limit: int, deadline: float) -> bytes:
        (size,) = struct.unpack(">I", self._read(4, deadline))
        if size > limit:
            raise ConnectionAbortedError
        return self._read(size, deadline)

    def _read(self, size: int, deadline: float) -> bytes:
        received = bytearray()
        while len(received) < size:
            if (seconds := deadline - time.monotonic()) <= 0:
                raise TimeoutError
            self.request.settimeout(seconds)
            if not (part := self.request.recv(min(size - len(received), 2**16))):
                raise ConnectionResetError
            received += part
        return bytes(received)

    def _answer(self, frame: bytes) -> bytes:
        # Read in Python, and not by Thrift's C code, since anything may be in it.
        reader = TBinaryProtocol(TMemoryBuffer(frame), container_length_limit=_MAX_ENTRIES)
        name, sequence = "", 0
        try:
            name, _, sequence = reader.readMessageBegin()
            if name not in METHODS:
                return _exception(
                    name, sequence, TApplicationException.UNKNOWN_METHOD, f"Invalid method name: '{name}'"
                )
            (arguments := METHODS[name].arguments()).read(reader)
        except Exception:  # Thrift's readers share no narrower class.
            return _exception(name, sequence, TApplicationException.PROTOCOL_ERROR, "The request cannot be read")
        method, writer = METHODS[name], TBinaryProtocolAccelerated(TMemoryBuffer())
        method.reply(writer, sequence, self.server.service.respond(method, arguments.request or method.request(), self))
        return bytes(writer.trans.getvalue())


def _sasl_message(status: _Sasl, text: str) -> bytes:
    return struct.pack(">BI", status, len(text)) + text.encode()


def _exception(name: str, sequence: int, kind: int, message: str) -> bytes:
    writer = TBinaryProtocol(TMemoryBuffer())
    writer.writeMessageBegin(name, TMessageType.EXCEPTION, sequence)
    TApplicationException(kind, message).write(writer)
    return bytes(writer.trans.getvalue())
