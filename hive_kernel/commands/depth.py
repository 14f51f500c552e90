"""Room on Python's stack for deeply nested statements."""

from __future__ import annotations

import sys

from hive_kernel.errors import HiveError

# Each level that the parser allows takes a few frames to bind, rewrite and run.
_FRAMES = 12_000


class RoomToNest:
    """Raises the recursion limit for one statement only, since the process is the user's."""

    def __enter__(self) -> None:
        self._before = sys.getrecursionlimit()
        sys.setrecursionlimit(max(self._before, _FRAMES))

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        sys.setrecursionlimit(self._before)
        if isinstance(error, RecursionError):
            hint = "Store a part of it in a table first, with CREATE TEMPORARY TABLE ... AS."
            raise HiveError("the statement nests too deeply, with its views and WITH queries", hint=hint) from None
