"""The most that one column of arrays can hold."""

from __future__ import annotations

from hive_kernel.errors import ExecutionError

_MOST_ELEMENTS = 2**31 - 1


def require_room(elements: int) -> None:
    if elements > _MOST_ELEMENTS:
        hint = "Filter the rows first, or make the arrays shorter."
        raise ExecutionError(f"these arrays would hold {elements:,} elements; the limit is 2^31 - 1", hint=hint)
