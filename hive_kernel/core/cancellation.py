"""Cancellation: long work runs on another thread, so that the caller's stays free to take an interrupt.

Python handles an interrupt only between calls into a library, and one such call can sort for many seconds.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from queue import Empty, SimpleQueue
from typing import TypeVar

Outcome = TypeVar("Outcome")

# Windows interrupts no wait for a lock, so none is longer than this.
_SECONDS_BETWEEN_CHECKS = 0.1
# Work that is not stuck in a library has cleaned up after itself by then.
_SECONDS_TO_STOP = 0.3
_MAX_THREADS = 1000


@dataclass
class Task:
    """What the threads that do one piece of work share with the thread that waits for it."""

    is_cancelled: bool = False
    # What the waiting thread is asked to run, and then None once the work has ended.
    requests: SimpleQueue[Callable[[], None] | None] = field(default_factory=SimpleQueue)


class _Current(threading.local):
    task: Task | None = None


_current = _Current()


def run_cancellable(work: Callable[[], Outcome], *, inline: bool = False) -> Outcome:
    """The outcome of `work`. An interrupt cancels it, and is raised without waiting for the work to end.

    So the work must change nothing that a later statement relies on. Inline work runs on this thread, since waking
    another, and then this one again, can take as long.
    """
    if inline or _current.task:
        return work()
    task = Task()
    future = _runners(os.getpid()).submit(_run, task, work)
    future.add_done_callback(lambda _: task.requests.put(None))
    try:
        _serve(task)
    except BaseException:
        task.is_cancelled = True
        wait([future], _SECONDS_TO_STOP)
        raise
    return future.result()


def run_on_caller(work: Callable[[], Outcome]) -> Outcome:
    """The outcome of `work`, run by the thread that waits for this task. A user's code expects that thread."""
    if (task := _current.task) is None:
        return work()
    future: Future[Outcome] = Future()

    def request() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    task.requests.put(request)
    while not wait([future], _SECONDS_BETWEEN_CHECKS).done:
        check_cancelled()
    return future.result()


def post_to_caller(report: Callable[[], None]) -> None:
    """The same for a call that nobody need wait for."""
    if _current.task:
        _current.task.requests.put(report)
    else:
        report()


def submit(work: Callable[[], Outcome]) -> Future[Outcome]:
    """Start `work` on another thread, as a part of this one's task."""
    return _runners(os.getpid()).submit(_run, _current.task, work)


def check_cancelled() -> None:
    """Long loops call this, since an interrupt reaches only the thread that waits."""
    if _current.task and _current.task.is_cancelled:
        raise KeyboardInterrupt


@cache
def _runners(process: int) -> ThreadPoolExecutor:
    """Kept, since starting a thread takes a fair part of a small query's time. A forked process has none of them."""
    return ThreadPoolExecutor(_MAX_THREADS, "hive")


def _run(task: Task | None, work: Callable[[], Outcome]) -> Outcome:
    _current.task = task
    return work()


def _serve(task: Task) -> None:
    while True:
        with suppress(Empty):
            if (request := task.requests.get(timeout=_SECONDS_BETWEEN_CHECKS)) is None:
                return
            request()
