"""Deferring an interrupt that comes too late to stop a statement.

From the moment at which a statement commits until its result has been reported, an interrupt is only noted. It is
delivered when the next statement begins. If there is none, there is nothing left for it to stop.
"""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable
from functools import partial, wraps
from types import FrameType
from typing import ParamSpec, TypeVar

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
