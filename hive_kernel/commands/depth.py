"""Room on Python's stack for deeply nested statements."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hive_kernel.errors import HiveError

# Each level that the parser allows takes a few frames to bind, rewrite and run.
_FRAMES = 12_000


@contextmanager
def room_to_nest() -> Iterator[None]:
    """Raise the recursion limit for one statement only, since the process is the user's."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, _FRAMES))
    try:
        yield
    except RecursionError:
        hint = "Store a part of it in a table first, with CREATE TEMPORARY TABLE ... AS."
        raise HiveError("the statement nests too deeply, with its views and WITH queries", hint=hint) from None
    finally:
        sys.setrecursionlimit(before)
