"""A line that says that a slow statement is still at work."""

from __future__ import annotations

import contextvars
import threading
import time
import uuid
from typing import Self

from markupsafe import Markup

from hive_kernel.display.markup import tag
from hive_kernel.display.outputs import Output, publish
from hive_kernel.display.theme import themed

_TICK_SECONDS = 0.7


class Progress:
    """While it is entered, shows the time taken and what `report` is told. Quick work shows nothing."""

    def __init__(self) -> None:
        self._identity: str | None = None
        self._chunks: tuple[int, int] | None = None
        self._ended = threading.Event()
        self._started = time.monotonic()
        # The context tells the kernel which cell the output belongs to.
        self._ticker = threading.Thread(target=contextvars.copy_context().run, args=[self._tick], daemon=True)

    def report(self, done: int, total: int) -> None:
        self._chunks = (done, total)

    def __enter__(self) -> Self:
        self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._ticker.join()
        if self._identity:
            publish(Output(Markup(), ""), self._identity, update=True)

    def _tick(self) -> None:
        while not self._ended.wait(_TICK_SECONDS):
            text = f"Running for {time.monotonic() - self._started:.0f} s"
            done, total = self._chunks or (None, None)
            bar = tag("progress", value=done, max=total, style="vertical-align:middle")
            is_shown, self._identity = self._identity is not None, self._identity or uuid.uuid4().hex
            publish(Output(themed(bar, " ", tag("small", text)), text), self._identity, update=is_shown)
