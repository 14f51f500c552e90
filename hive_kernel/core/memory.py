"""Memory reservations: a step reserves its estimated bytes before it allocates them, or is refused.

Linux kills a process that takes too much, and raises no error. Each reservation is checked against what the system says
is free, so errors of estimate never add up.
"""

from __future__ import annotations

import gc
import math
import os
import re
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, Protocol
from weakref import WeakSet

from hive_kernel.core.errors import ExecutionError, OnError
from hive_kernel.core.host import release_freed_memory
from hive_kernel.core.wording import in_bytes

# For fewer bytes than this, the system is never asked how many are free.
ALWAYS_AFFORDABLE = 32 << 20
# A smaller reservation is granted without being counted. This much headroom is kept free for all such steps.
NEGLIGIBLE = 1 << 20
_HEADROOM_SHARE, _MAX_HEADROOM = 0.1, 256 << 20
_MAX_BYTES_FILLED_PER_SECOND = 20e9
_RETAINED_SHARE = 1 / 16
_MIN_ROWS_BLAMED = 10_000
_GRANTED = nullcontext()

_CGROUPS = Path("/sys/fs/cgroup")
_PROCESS = Path("/proc/self")
_MACHINE = Path("/proc/meminfo")


class Reading(NamedTuple):
    """The bytes that this process holds, and how many more it can get."""

    used: int
    free: int


class _Container(NamedTuple):
    limit: int
    statistics: Path

    def free(self) -> int:
        """Its other processes count, but not the cached files that the system would drop."""
        return self.limit - _sum_of("anon|total_rss|shmem", self.statistics)


def read_memory() -> Reading:
    import psutil

    used = psutil.Process().memory_info().rss
    free = [memory_limit() - used, *(container.free() for container in _containers())]
    if kilobytes := _sum_of("MemAvailable:|SwapFree:", _MACHINE):
        free.append(kilobytes << 10)
    return Reading(used, min(free))


@cache
def memory_limit() -> int:
    """In bytes: the least of the machine's memory, its container's limit, `ulimit` and Binder's MEM_LIMIT."""
    stated = [
        os.environ.get("MEM_LIMIT", ""),
        *re.findall(r"Max (?:address space|data size) +(\d+)", _text_of(_PROCESS / "limits")),
    ]
    limits = [int(text) for text in stated if text.isdecimal() and int(text)]
    return min([_machine_memory(), *limits, *(container.limit for container in _containers())])


@cache
def _containers() -> Sequence[_Container]:
    """The control groups around this process, of version 2 or 1, that allow it less than the machine has."""
    memberships, found = _text_of(_PROCESS / "cgroup"), []
    for controller, limit_file in ("", "memory.max"), ("memory", "memory.limit_in_bytes"):
        own = [Path(name) for name in re.findall(rf"(?m)^\d+:{controller}:/(.*)$", memberships)]
        for group in {Path(), *own, *(above for each in own for above in each.parents)}:
            folder = _CGROUPS / controller / group
            if (limit := _text_of(folder / limit_file)).isdecimal() and 0 < int(limit) < _machine_memory():
                found.append(_Container(int(limit), folder / "memory.stat"))
    return found


def _machine_memory() -> int:
    import psutil

    return int(psutil.virtual_memory().total)


def _sum_of(names: str, table: Path) -> int:
    return sum(map(int, re.findall(rf"(?m)^(?:{names}) +(\d+)", _text_of(table))))


def _text_of(path: Path) -> str:
    """Only Linux has these files."""
    try:
        return path.read_text().strip()
    except OSError:
        return ""


class Evictable(Protocol):
    def clear(self) -> None: ...


# What is emptied before a reservation is refused.
evictable: WeakSet[Evictable] = WeakSet()


def reserve(size: float) -> AbstractContextManager[None]:
    """Wraps a step that allocates about so many more bytes, and refuses it unless they are free."""
    return _GRANTED if size < NEGLIGIBLE else _Reservation(size)


def require_free(size: float) -> None:
    """The same for memory that later steps will take."""
    with reserve(size):
        pass


def is_free(size: float) -> bool:
    """For a step that has another way to go on."""
    try:
        require_free(size)
    except RefusedMemoryError:
        return False
    return True


class _Reservation:
    def __init__(self, size: float) -> None:
        self.size, self.thread = size, threading.get_ident()

    def __enter__(self) -> None:
        _pool.admit(self)

    def __exit__(self, *_: object) -> None:
        _pool.open.pop(self, None)


class _MemoryPool:
    """Asks the system again only once a quarter of what was free is reserved, or all could have been filled."""

    def __init__(self) -> None:
        self.open: dict[_Reservation, int] = {}  # each with the memory that was in use when it was admitted
        self._allowance: float = ALWAYS_AFFORDABLE
        self._expiry = math.inf
        self._lock = threading.Lock()

    def admit(self, request: _Reservation) -> None:
        with self._lock:
            self._allowance -= request.size
            if self._allowance > 0 and time.monotonic() < self._expiry:
                return
            headroom = min(_HEADROOM_SHARE * memory_limit(), _MAX_HEADROOM)
            for reading in _readings(is_hopeless=request.size > memory_limit()):
                if (free := reading.free - headroom - self._promised(reading, request.thread)) >= request.size:
                    left = free - request.size
                    self._allowance = left / 4
                    self._expiry = time.monotonic() + left / _MAX_BYTES_FILLED_PER_SECOND
                    self.open[request] = reading.used
                    return
        raise RefusedMemoryError(request.size, max(free, 0))

    def _promised(self, now: Reading, thread: int) -> float:
        """What other threads have reserved, and not yet allocated."""
        others = [(request.size, used) for request, used in self.open.copy().items() if request.thread != thread]
        return sum(min(size, max(size + used - now.used, 0)) for size, used in others)


_pool = _MemoryPool()


def _readings(*, is_hopeless: bool) -> Iterator[Reading]:
    """The memory as it is, and then after each costlier way to free some."""
    yield read_memory()
    release_freed_memory()
    yield read_memory()
    if not is_hopeless:
        for holder in list(evictable):
            holder.clear()
        gc.collect()
        release_freed_memory()
        yield read_memory()


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


class RetentionBudget:
    """Rows taken from a batch point into it, and so keep it alive. Up to this budget, that is cheaper than a copy."""

    def __init__(self) -> None:
        self._allowed: set[int] = set()
        self._bytes = 0

    def allows(self, whole: Sized) -> bool:
        """Whether it may stay in memory. One that is asked about again, as a join's build side is, counts once."""
        if id(whole) not in self._allowed:
            total = self._bytes + whole.nbytes
            if total > ALWAYS_AFFORDABLE and total > memory_limit() * _RETAINED_SHARE:
                return False
            self._bytes = total
            self._allowed.add(id(whole))
        return True


class RefusedMemoryError(MemoryError):
    """A reservation of more than is free."""

    def __init__(self, needed: float, free: float) -> None:
        super().__init__(f"It needs about {in_bytes(needed)} more, and {in_bytes(free)} is free.")


@dataclass
class OutputEstimate:
    """The rows into and out of a join or a table function so far. The one that grew most is named in the error."""

    subject: str
    hint: str
    input_rows: int = 0
    output_rows: int = 0
    is_sampled: bool = False

    def format_output_rows(self) -> str:
        return f"about {float(f'{self.output_rows:.2g}'):,.0f}" if self.is_sampled else f"{self.output_rows:,}"

    def too_many_for(self, place: str) -> str:
        return f"{self.subject} would give {self.format_output_rows()} rows or more, too many for {place}"


def runaway_among(estimates: Sequence[OutputEstimate]) -> OutputEstimate | None:
    """The one that grew most, if it grew enough to be blamed."""
    worst = max(estimates, key=lambda each: each.output_rows - each.input_rows, default=None)
    return worst if worst and worst.output_rows > max(2 * worst.input_rows, _MIN_ROWS_BLAMED) else None


def within_memory(estimates: Sequence[OutputEstimate] = ()) -> OnError[MemoryError]:
    """Memory that is denied fails the statement, as a full heap does in Hive."""
    return OnError(MemoryError, partial(_fail, estimates))


def _fail(estimates: Sequence[OutputEstimate], error: MemoryError) -> None:
    # IPython keeps the last error, which must not keep the rows that filled the memory.
    error.__traceback__ = error.__context__ = None
    gc.collect()
    release_freed_memory()
    message = "the statement ran out of memory"
    hint = "Read fewer rows or columns, or aggregate before you join or sort."
    if runaway := runaway_among(estimates):
        message, hint = runaway.too_many_for("the memory"), runaway.hint
    figures = f".\n{error}" if isinstance(error, RefusedMemoryError) else ""
    raise ExecutionError(message + figures, hint=hint) from None
