"""The most text that one call may build."""

from __future__ import annotations

from hive_kernel.errors import ExecutionError
from hive_kernel.memory.claims import require_free

# What one call may build from one chunk of rows.
MOST_BYTES = 1 << 30
_COPIES_WHILE_BUILT = 2


def require_room_for_text(size: float) -> None:
    """Refuse to build `size` bytes of text where that could exhaust the memory."""
    if size > MOST_BYTES:
        raise ExecutionError(
            f"This would make {size / 2**30:,.1f} GiB of text; the limit is {MOST_BYTES >> 30} GiB",
            hint="Check the length or count that it is given.",
        )
    require_free(_COPIES_WHILE_BUILT * size)
