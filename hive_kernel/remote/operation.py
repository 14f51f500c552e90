"""A statement's life on the server: started once, polled, fetched in pages, and then closed or cancelled."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import closing, suppress
from typing import Any, Self

from hive_kernel.core.errors import HiveError
from hive_kernel.core.progress import VertexProgress
from hive_kernel.remote.connection import TIMEOUT_SECONDS, Connection
from hive_kernel.remote.errors import ServerError
from hive_kernel.remote.protocol import VALUES, FetchType, Orientation, State

PAGE_ROWS = 10_000
_RUNNING_STATES = (State.INITIALIZED, State.PENDING, State.RUNNING)
_FIRST_PAUSE, _MAX_PAUSE = 0.005, 0.5
_LOG_LINES = 1000
_JOB_PROGRESS = re.compile(rb"map = (\d+)%,\s+reduce = (\d+)%")
_COMPILING_SECONDS = 1  # that an interrupt waits for a statement's handle
_CANCELLING_SECONDS = 10  # Hive answers a cancel only when the job's tasks have stopped.

_NOT_SENT = "This statement was not sent to the server."
_COMPILING = (
    "The server is still compiling this statement, and takes no cancel until it has. It will be cancelled then, but "
    "may take effect first. The next statement waits for that."
)
_UNKNOWN = "The server has not confirmed that this statement is cancelled, so it may still take effect."
_OUTCOMES = {
    State.CANCELED: "The server cancelled this statement.",
    State.FINISHED: "This statement had already finished on the server.",
    State.ERROR: "This statement had already failed on the server.",
}

OnProgress = Callable[[int, int], None] | None
OnVertices = Callable[[Sequence[VertexProgress]], None] | None


class Operation:
    """An interrupt that ends its `with` block gets a note on what became of the statement."""

    def __init__(self, connection: Connection, method: str, **fields: Any) -> None:
        self._connection = connection
        self._start = connection.send(method, **fields)
        self.modified_rows = 0  # Also where the server does not count them.

    @property
    def _handle(self) -> Any:
        """Hive compiles a statement before it answers, which may take any time."""
        return self._connection.wait(self._start).operationHandle

    def finish(self, on_progress: OnProgress = None, on_vertices: OnVertices = None) -> bool:
        """Wait for the statement's end, and say whether it has rows to fetch."""
        pause, is_watched = _FIRST_PAUSE, bool(on_progress or on_vertices)
        while (status := self._status(with_progress=is_watched)).operationState in _RUNNING_STATES:
            update = status.progressUpdateResponse
            if on_vertices:
                on_vertices(_vertices(update))
            if on_progress and (percent := self._percent_done(update)) is not None:
                on_progress(percent, 100)
            time.sleep(pause := min(2 * pause, _MAX_PAUSE))
        if on_vertices:
            on_vertices([])
        if status.operationState != State.FINISHED:
            ending = "The statement was cancelled on the server, or ran out of time there"
            raise ServerError.from_report(status.errorMessage or ending)
        self.modified_rows = max(status.numModifiedRows or 0, 0)
        return bool(self._handle.hasResultSet if status.hasResultSet is None else status.hasResultSet)

    def descriptions(self) -> Sequence[Any]:
        """Each column's name and type."""
        schema = self._connection.call("GetResultSetMetadata", operationHandle=self._handle).schema
        return schema.columns if schema else []

    def page(self, rows: int) -> Sequence[Any]:
        """Up to this many more rows, as each column's values and NULL bits. Nothing, at the end."""
        return self._fetch(FetchType.ROWS, rows, float("inf"))  # Hive runs a query that needs no job as it is read.

    def text_rows(self) -> list[tuple[str, ...]]:
        """Every row, for an answer that is short."""
        pages = iter(lambda: self.page(PAGE_ROWS), [])
        rows = (row for page in pages for row in zip(*(sent.values for sent in page), strict=True))
        return [tuple(map(_text, row)) for row in rows]

    def _status(self, *, with_progress: bool) -> Any:
        fields = {"operationHandle": self._handle, "getProgressUpdate": with_progress}
        return self._connection.call("GetOperationStatus", **fields)

    def _fetch(self, kind: FetchType, rows: int, timeout: float) -> Sequence[Any]:
        fields = {"operationHandle": self._handle, "orientation": Orientation.NEXT, "maxRows": rows, "fetchType": kind}
        results = self._connection.wait(self._connection.send("FetchResults", **fields), timeout).results
        unions = (results and results.columns) or ()
        columns = [next(filter(None, (getattr(union, name) for name in VALUES))) for union in unions]
        # Hive's `hasMoreRows` cannot be relied on, so the end is a page with no rows.
        return columns if columns and columns[0].values else []

    def _percent_done(self, update: Any) -> int | None:
        """Tez reports it. Of a MapReduce job, only the server's log speaks."""
        if update and update.rows:
            return int(100 * update.progressedPercentage)
        with suppress(ServerError):  # A server need not keep a log.
            for log in self._fetch(FetchType.LOG, _LOG_LINES, TIMEOUT_SECONDS):
                if reports := _JOB_PROGRESS.findall(b"\n".join(log.values)):
                    return sum(map(int, reports[-1])) // 2
        return None

    def _cancel(self) -> str:
        """What became of the statement."""
        if self._start.cancel():
            return _NOT_SENT
        if not wait([self._start], _COMPILING_SECONDS).done:
            return _COMPILING
        if isinstance(self._start.exception(), ServerError):
            return _OUTCOMES[State.ERROR]
        # On a connection of its own, as a server may hold back the answer to a call for seconds.
        with suppress(HiveError), closing(self._connection.open_another()) as second:
            second.wait(second.send("CancelOperation", operationHandle=self._handle), _CANCELLING_SECONDS)
            state = second.call("GetOperationStatus", operationHandle=self._handle).operationState
            return _OUTCOMES.get(state, _UNKNOWN)
        return _UNKNOWN

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        connection = self._connection
        try:
            if isinstance(error, KeyboardInterrupt):
                error.add_note(self._cancel())
        except KeyboardInterrupt as second:
            second.add_note(_UNKNOWN)
            raise
        finally:
            # Closing cancels too, so a statement is stopped as soon as the server has compiled it.
            if not self._start.cancelled():
                connection.submit(lambda: connection.exchange("CloseOperation", operationHandle=self._handle))


def _vertices(update: Any) -> list[VertexProgress]:
    """From the table that Beeline prints, in which dots after a vertex's name are its bar."""
    vertices = []
    for cells in (update and update.rows) or ():
        row = dict(zip(update.headerNames, cells, strict=False))
        if row.keys() >= {"VERTICES", "STATUS"}:
            texts = (row.get(label, "") for label in ("COMPLETED", "TOTAL", "RUNNING", "FAILED"))
            counts = (int(text) if text.isdecimal() else 0 for text in texts)  # -1 is for a number not yet known.
            vertices.append(VertexProgress(row["VERTICES"].rstrip(". "), row["STATUS"].lower(), *counts))
    return vertices


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
