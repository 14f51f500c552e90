"""A client's session and its operations, as the server's own process sees them."""

from __future__ import annotations

import multiprocessing
import secrets
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

from hive_kernel.remote.protocol import State
from hive_kernel.serving import worker
from hive_kernel.serving.options import Options
from hive_kernel.serving.worker import Failure, Outcome, Request

# How long a statement has to stop when it is cancelled, before its session is ended.
STOPPING_SECONDS = 10
_ENDED = (
    "The session's process has ended: it ran out of memory, or was killed as it did not stop when cancelled. "
    "The statement took effect whole or not at all. Connect again."
)

if sys.platform == "win32":
    _processes = multiprocessing.get_context("spawn")
else:  # A session then starts at once, and shares the memory that the libraries take.
    _processes = multiprocessing.get_context("forkserver")
    _processes.set_forkserver_preload([worker.__name__])


class RefusedError(Exception):
    """A call that is answered with an error."""

    def __init__(self, failure: Failure | str) -> None:
        self.failure = Failure(failure) if isinstance(failure, str) else failure


@dataclass(frozen=True)
class Key:
    """Whoever has it can use a session or an operation."""

    guid: bytes = field(default_factory=lambda: secrets.token_bytes(16))
    secret: bytes = field(default_factory=lambda: secrets.token_bytes(16))


@dataclass(eq=False)
class Operation:
    number: int
    future: Future[Outcome]
    key: Key = field(default_factory=Key)
    is_timed_out: bool = False
    rows_fetched: int = 0
    lines_fetched: int = 0

    @property
    def outcome(self) -> Outcome:
        if not self.future.done():
            return Outcome(State.RUNNING if self.future.running() else State.PENDING)
        outcome = Outcome(State.CANCELED) if self.future.cancelled() else self.future.result()
        return Outcome(State.TIMED_OUT) if self.is_timed_out and outcome.state is State.CANCELED else outcome

    def ends_within(self, seconds: float) -> bool:
        return self.future.done() or bool(wait([self.future], seconds).done)


class ClientSession:
    """Its operations run one after another. Any thread may call its methods."""

    def __init__(self, options: Options, owner: object) -> None:
        self.key, self.owner = Key(), owner
        self.operations: dict[Key, Operation] = {}
        self._options = options
        self._lock = threading.Lock()
        self._is_closed = False
        self._numbers = count()
        self._queue = ThreadPoolExecutor(1, "session")
        self._requests, their_requests = _processes.Pipe()
        their_cancellations, self._cancellations = _processes.Pipe(duplex=False)
        with their_requests, their_cancellations:
            self._process = _processes.Process(target=worker.run, args=(options, their_requests, their_cancellations))
            self._process.start()
        self.last_used = time.monotonic()

    @property
    def is_idle(self) -> bool:
        is_working = any(not operation.future.done() for operation in list(self.operations.values()))
        return not is_working and time.monotonic() - self.last_used > self._options.idle_seconds

    def start(self, request: Request, timeout: float | None = None) -> Operation:
        with self._lock:
            if self._is_closed:
                raise RefusedError("The session is closed")
            if len(self.operations) >= self._options.max_operations:
                raise RefusedError(
                    f"The session has {len(self.operations)} operations open, which is the limit. Close some."
                )
            number = next(self._numbers)
            operation = Operation(number, self._queue.submit(self._exchange, number, request))
            self.operations[operation.key] = operation
        if timeout and timeout > 0:
            timer = threading.Timer(min(timeout, threading.TIMEOUT_MAX), self._time_out, [operation])
            operation.future.add_done_callback(lambda _: timer.cancel())
            timer.start()
        return operation

    def cancel(self, operation: Operation) -> None:
        """Returns when its work has stopped."""
        if operation.future.cancel() or operation.future.done():
            return
        with self._lock, suppress(OSError):
            if not operation.future.done():  # Or this might take the place of the next operation's cancellation.
                self._cancellations.send(operation.number)
        if not operation.ends_within(STOPPING_SECONDS):
            self._process.kill()
            operation.ends_within(STOPPING_SECONDS)

    def close_operation(self, operation: Operation) -> None:
        self.cancel(operation)
        self.operations.pop(operation.key, None)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for operation in reversed(list(self.operations.values())):  # Those that wait go first, so that none starts.
            self.close_operation(operation)
        self._queue.shutdown()
        self._requests.close()
        self._process.join(STOPPING_SECONDS)  # It drops its temporary tables.
        self._process.kill()
        self._cancellations.close()

    def _exchange(self, number: int, request: Request) -> Outcome:
        held = sum(operation.outcome.size for operation in list(self.operations.values()))
        try:
            self._requests.send((number, request, self._options.max_result_bytes - held))
            outcome: Outcome = self._requests.recv()
        except (EOFError, OSError):
            outcome = Outcome.failed(Failure(_ENDED))
        self.last_used = time.monotonic()
        return outcome

    def _time_out(self, operation: Operation) -> None:
        operation.is_timed_out = True
        self.cancel(operation)
