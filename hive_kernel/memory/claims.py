"""Asking for memory before taking it."""

from __future__ import annotations

import gc
import math
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Protocol
from weakref import WeakSet

from hive_kernel.loading import give_back_freed
from hive_kernel.memory.shortage import RefusedMemoryError
from hive_kernel.memory.system import ALWAYS_AFFORDABLE, Reading, memory_limit, read_memory

NEGLIGIBLE = 1 << 20

# Kept free for all the steps that are too small to ask.
_RESERVED_SHARE, _MOST_RESERVED = 0.1, 256 << 20
_MOST_BYTES_FILLED_A_SECOND = 20e9
_GRANTED = nullcontext()


class Dispensable(Protocol):
    def clear(self) -> None: ...


# What is emptied before a claim is refused.
dispensable: WeakSet[Dispensable] = WeakSet()


def claim(size: float) -> AbstractContextManager[None]:
    """Goes around a step that takes about so many more bytes, and refuses it unless they are free."""
    return _GRANTED if size < NEGLIGIBLE else _Claim(size)


def require_free(size: float) -> None:
    """The same for memory that later steps will take."""
    with claim(size):
        pass


class _Claim:
    def __init__(self, size: float) -> None:
        self.size, self.thread = size, threading.get_ident()

    def __enter__(self) -> None:
        _ledger.admit(self)

    def __exit__(self, *_: object) -> None:
        _ledger.open.pop(self, None)


class _Ledger:
    """Asks the system again only once a quarter of what was free has been claimed, or all could have been filled."""

    def __init__(self) -> None:
        self.open: dict[_Claim, int] = {}  # each with the memory that was in use when it was admitted
        self._allowance: float = ALWAYS_AFFORDABLE
        self._expiry = math.inf
        self._lock = threading.Lock()

    def admit(self, request: _Claim) -> None:
        with self._lock:
            self._allowance -= request.size
            if self._allowance > 0 and time.monotonic() < self._expiry:
                return
            reserve = min(_RESERVED_SHARE * memory_limit(), _MOST_RESERVED)
            for reading in _readings(is_hopeless=request.size > memory_limit()):
                if (free := reading.free - reserve - self._promised(reading, request.thread)) >= request.size:
                    left = free - request.size
                    self._allowance = left / 4
                    self._expiry = time.monotonic() + left / _MOST_BYTES_FILLED_A_SECOND
                    self.open[request] = reading.used
                    return
        raise RefusedMemoryError(request.size, max(free, 0))

    def _promised(self, now: Reading, thread: int) -> float:
        """What other threads have claimed, and not yet taken."""
        others = [(request.size, used) for request, used in self.open.copy().items() if request.thread != thread]
        return sum(min(size, max(size + used - now.used, 0)) for size, used in others)


_ledger = _Ledger()


def _readings(*, is_hopeless: bool) -> Iterator[Reading]:
    """The memory as it is, and then after each costlier way to free some."""
    yield read_memory()
    give_back_freed()
    yield read_memory()
    if not is_hopeless:
        for holder in list(dispensable):
            holder.clear()
        gc.collect()
        give_back_freed()
        yield read_memory()
