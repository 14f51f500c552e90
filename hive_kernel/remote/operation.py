"""A statement's life on the server: started once, watched, read in pages, and then closed or cancelled."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import Any, Self

from impala.hiveserver2 import TOperationState

from hive_kernel.errors import HiveError
from hive_kernel.remote.errors import ServerError
from hive_kernel.remote.line import PATIENCE_SECONDS, Line, Reply

PAGE_ROWS = 10_000
_UNDER_WAY = (TOperationState.INITIALIZED_STATE, TOperationState.PENDING_STATE, TOperationState.RUNNING_STATE)
_FIRST_PAUSE, _LONGEST_PAUSE = 0.005, 0.5
_ROWS, _LOG = 0, 1
_LOG_LINES = 1000
_JOB_PROGRESS = re.compile(rb"map = (\d+)%,\s+reduce = (\d+)%")


class Operation:
    def __init__(self, line: Line, method: str, **fields: Any) -> None:
        self._line = line
        self._start: Reply = line.send(method, **fields)

    @property
    def _handle(self) -> Any:
        """Hive compiles a statement before it answers, which may take any time."""
        return self._line.wait(self._start).operationHandle

    def finish(self, on_progress: Callable[[int, int], None] | None = None) -> bool:
        """Wait for the statement's end, and say whether it has rows to fetch."""
        pause = _FIRST_PAUSE
        while (status := self._status()).operationState in _UNDER_WAY:
            if on_progress and (percent := self._percent_done()) is not None:
                on_progress(percent, 100)
            time.sleep(pause := min(2 * pause, _LONGEST_PAUSE))
        if status.operationState != TOperationState.FINISHED_STATE:
            ending = "The statement was cancelled on the server, or ran out of time there"
            raise ServerError.saying(status.errorMessage or ending)
        return bool(self._handle.hasResultSet if status.hasResultSet is None else status.hasResultSet)

    def descriptions(self) -> Sequence[Any]:
        """A TColumnDesc for each column."""
        schema = self._line.call("GetResultSetMetadata", operationHandle=self._handle).schema
        return schema.columns if schema else []

    def page(self, rows: int) -> Sequence[Any]:
        """Up to this many more rows, as each column's values and NULL bits. Nothing, at the end."""
        return self._fetch(_ROWS, rows, float("inf"))  # Hive runs a query that needs no job as it is read.

    def text_rows(self) -> list[tuple[str, ...]]:
        """Every row, for an answer that is short."""
        pages = iter(lambda: self.page(PAGE_ROWS), [])
        rows = (row for page in pages for row in zip(*(sent.values for sent in page), strict=True))
        return [tuple(map(_text, row)) for row in rows]

    def _status(self) -> Any:
        return self._line.call("GetOperationStatus", operationHandle=self._handle)

    def _fetch(self, kind: int, rows: int, patience: float) -> Sequence[Any]:
        reply = self._line.send("FetchResults", operationHandle=self._handle, maxRows=rows, fetchType=kind)
        results = self._line.wait(reply, patience).results
        columns = [next(filter(None, vars(union).values())) for union in (results and results.columns) or ()]
        # Hive's `hasMoreRows` cannot be relied on, so the end is a page with no rows.
        return columns if columns and columns[0].values else []

    def _percent_done(self) -> int | None:
        """How far the MapReduce job is that the server's log last spoke of."""
        with suppress(ServerError):  # A server need not keep a log.
            for log in self._fetch(_LOG, _LOG_LINES, PATIENCE_SECONDS):
                if reports := _JOB_PROGRESS.findall(b"\n".join(log.values)):
                    return sum(map(int, reports[-1])) // 2
        return None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        line = self._line
        # Closing cancels too, so a statement is stopped even if the user interrupts the cancelling.
        line.later(lambda: line.exchange("CloseOperation", operationHandle=self._handle))
        if kind is KeyboardInterrupt:
            # On a line of its own, as a server may hold back the answer to a call for seconds.
            with suppress(HiveError), closing(line.another()) as second:
                second.call("CancelOperation", operationHandle=self._handle)


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
