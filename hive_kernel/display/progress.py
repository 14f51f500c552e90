"""A line that says that a slow cell is still at work."""

from __future__ import annotations

import contextvars
import threading
import time
import uuid
from collections.abc import Sequence
from functools import cache
from typing import Self

from markupsafe import Markup

from hive_kernel.core.progress import VertexProgress
from hive_kernel.core.wording import counted
from hive_kernel.display.markup import tag
from hive_kernel.display.outputs import Output, publish
from hive_kernel.display.theme import themed

_QUIET_SECONDS = 1
_TICK_SECONDS = 0.5

_running: set[Progress] = set()
_lock = threading.Lock()


class Progress:
    """While it is entered, shows the time taken and what `report` is told. Quick work shows nothing."""

    def __init__(self) -> None:
        self._identity: str | None = None
        self._progress: tuple[int, int] | None = None
        self._vertices: Sequence[VertexProgress] = ()
        self._started = time.monotonic()
        # This tells the kernel which cell an output from another thread belongs to.
        self._context = contextvars.copy_context()

    def report(self, done: int, total: int) -> None:
        self._progress = (done, total)

    def report_vertices(self, vertices: Sequence[VertexProgress]) -> None:
        self._vertices = vertices

    def tick(self) -> None:
        if (seconds := time.monotonic() - self._started) < _QUIET_SECONDS:
            return
        text = f"Running for {seconds:.0f} s"
        done, total = self._progress or (None, None)
        vertices = self._vertices
        html = themed(_bar(done, total), " ", tag("small", text), *([_vertex_grid(vertices)] if vertices else []))
        lines = [text, *(f"{vertex.name}: {_state(vertex)}" for vertex in vertices)]
        is_shown, self._identity = self._identity is not None, self._identity or uuid.uuid4().hex
        self._context.run(publish, Output(html, "\n".join(lines)), self._identity, update=is_shown)

    def __enter__(self) -> Self:
        _start_ticker()
        with _lock:
            _running.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        with _lock:
            _running.discard(self)
        if self._identity:
            publish(Output(Markup(), ""), self._identity, update=True)


def _bar(done: int | None, total: int | None) -> Markup:
    return tag("progress", value=done, max=total, style="vertical-align:middle")


def _vertex_grid(vertices: Sequence[VertexProgress]) -> Markup:
    rows = (
        (tag("small", each.name), _bar(each.done, each.total or 1), tag("small", _state(each))) for each in vertices
    )
    style = "display:grid;grid-template-columns:repeat(3,max-content);gap:2px 10px;align-items:center;margin-top:6px"
    return tag("div", *(cell for row in rows for cell in row), style=style)


def _state(vertex: VertexProgress) -> str:
    if not vertex.total:
        return vertex.status
    parts = [
        f"{vertex.done:,} of {counted(vertex.total, 'task')} done",
        vertex.running and f"{vertex.running:,} running",
        vertex.failed_attempts and counted(vertex.failed_attempts, "failed attempt"),
    ]
    return ", ".join(part for part in parts if part)


@cache
def _start_ticker() -> None:
    """One thread serves every cell, since starting one takes a fair part of a small query's time."""

    def tick_forever() -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            with _lock:
                for progress in _running:
                    progress.tick()

    threading.Thread(target=tick_forever, name="hive-progress", daemon=True).start()
