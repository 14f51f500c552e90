"""Everything that touches the host process. The process is the user's, so each change is small, and most are undone.

The garbage collector     is paused while modules load and a statement is planned.
The recursion limit       is raised for one statement.
The SIGINT handler        is replaced from a statement's commit until it is reported. An interrupt is then only noted,
                          and is delivered when the next statement begins.
The allocators            are told once to keep freed memory, and to release it when a reservation would fail.
IPython                   has two methods wrapped where it has no hook, and one transformer of its generated code.
"""

from __future__ import annotations

import ctypes
import gc
import importlib
import pkgutil
import re
import signal
import sys
import threading
from collections.abc import Callable
from functools import cache, partial, wraps
from types import FrameType, ModuleType
from typing import Any, ParamSpec, TypeVar

from hive_kernel.core.errors import HiveError

_LARGE_BLOCK = 31 << 20
# Each level that the parser allows takes a few frames to bind, rewrite and run.
_RECURSION_LIMIT = 12_000
_BARE_CALL = re.compile(r"""^\s*get_ipython\(\)\.run_line_magic\('hive', ['"]""")


class PausedGarbageCollector:
    """For work that makes many objects and little garbage."""

    def __enter__(self) -> None:
        self._was_collecting = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_collecting:
            gc.enable()


@cache
def load(name: str) -> ModuleType:
    with PausedGarbageCollector():
        module = importlib.import_module(name)
        _age_young_objects()
    return module


@cache
def load_all_in(package: str) -> None:
    with PausedGarbageCollector():
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            importlib.import_module(module.name)
        _age_young_objects()


def _age_young_objects() -> None:
    """Move what was imported straight to the collector's oldest generation, which saves two collections."""
    if not gc.get_freeze_count():  # The program's own frozen objects stay so.
        gc.freeze()
        gc.unfreeze()


@cache
def keep_freed_memory() -> None:
    """Saves each batch the page faults for its temporary arrays.

    glibc hands those back to the system until it has seen a larger block freed (M_MMAP_THRESHOLD in mallopt(3)).
    """
    import numpy as np

    np.empty(_LARGE_BLOCK, np.uint8)  # It is never touched.


def release_freed_memory() -> None:
    """Arrow's allocator and glibc's keep what has been freed, and the system counts that as used."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def wrap_method(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    """For a step of IPython's that has no hook. `wrapper` is given this one object's method, and then its arguments."""
    setattr(owner, name, partial(wrapper, getattr(owner, name)))


def mark_bare_calls(lines: list[str]) -> list[str]:
    """In the Python that IPython generates, mark each `%hive` whose value nothing takes. A magic cannot tell that."""
    return [_BARE_CALL.sub(r"\g<0>--bare ", line) for line in lines]


class RaisedRecursionLimit:
    """For one statement, which may nest deeply."""

    def __enter__(self) -> None:
        self._before = sys.getrecursionlimit()
        sys.setrecursionlimit(max(self._before, _RECURSION_LIMIT))

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        sys.setrecursionlimit(self._before)
        if isinstance(error, RecursionError):
            hint = "Store a part of it in a table first, with CREATE TEMPORARY TABLE ... AS."
            raise HiveError("the statement nests too deeply, with its views and WITH queries", hint=hint) from None


Handler = Callable[[int, FrameType | None], object]
Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")


class InterruptGuard:
    """Surrounds code that runs statements and reports them. Of nested guards, the outermost acts.

    It can be called again, and then still knows of an interrupt that it has deferred.
    """

    def __init__(self) -> None:
        self._replaced: Handler | None = None
        self.pending: Handler | None = None  # the handler that has yet to hear of an interrupt

    def call(self, work: Callable[[], Outcome]) -> Outcome:
        """Not a context manager, since an interrupt can keep `__exit__` from running."""
        if _active.guard:
            return work()
        try:
            _active.guard = self
            return work()
        finally:
            _active.guard = None
            self.restore()

    def defer(self) -> None:
        is_main = threading.current_thread() is threading.main_thread()  # No other is interrupted.
        if is_main and self._replaced is None and callable(handler := signal.getsignal(signal.SIGINT)):
            signal.signal(signal.SIGINT, lambda *_: setattr(self, "pending", handler))
            self._replaced = handler

    def restore(self) -> None:
        handler, self._replaced = self._replaced, None
        if handler:
            try:
                signal.signal(signal.SIGINT, handler)
            except KeyboardInterrupt:  # The handler was back, and the call had not yet returned.
                self.pending = handler


class _Active(threading.local):
    guard: InterruptGuard | None = None


_active = _Active()


def guarded(function: Callable[Arguments, Outcome]) -> Callable[Arguments, Outcome]:
    """Gives each call of a function a guard."""

    @wraps(function)
    def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Outcome:
        return InterruptGuard().call(partial(function, *arguments, **options))

    return call


def defer_interrupts() -> None:
    """Called at the point of no return. Outside a guard it does nothing."""
    if _active.guard:
        _active.guard.defer()


def allow_interrupts() -> None:
    """Called before new work begins. Delivers an interrupt that was deferred."""
    if guard := _active.guard:
        guard.restore()
        handler, guard.pending = guard.pending, None
        if handler:
            handler(signal.SIGINT, None)


def is_interrupt_pending() -> bool:
    return bool(_active.guard and _active.guard.pending)
