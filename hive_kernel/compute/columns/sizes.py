"""Estimates of the bytes that rows will take, and the limits on the size of one column."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from hive_kernel.compute.columns.selection import Indices
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.memory import require_free

_MIN_SAMPLE_ROWS = 1024
_MAX_SAMPLE_STEP = 61  # A prime, since a join repeats rows in a cycle.

_MAX_ELEMENTS = 2**31 - 1

# The most text that one call may build from one batch of rows.
MAX_TEXT_BYTES = 1 << 30
_COPIES_WHILE_BUILT = 2


def width_of(type_: pa.DataType) -> float | None:
    """The bytes per value of a fixed-width type; None for other types."""
    if pa.types.is_null(type_):
        return 0
    return type_.bit_width / 8 if pa.types.is_primitive(type_) or pa.types.is_decimal(type_) else None


def size_of_rows(array: pa.Array, rows: Indices) -> float:
    """About the bytes of `array.take(rows)`, in which -1 takes a NULL."""
    sample = rows[:: min(len(rows) // _MIN_SAMPLE_ROWS + 1, _MAX_SAMPLE_STEP)]
    known = sample[sample >= 0].astype(np.int64, copy=False)
    size = 8 * (len(sample) - len(known)) + (_size_of_ranges(array, known, known + 1) if len(known) else 0)
    return size * len(rows) / max(len(sample), 1)


def check_element_count(elements: int) -> None:
    if elements > _MAX_ELEMENTS:
        hint = "Filter the rows first, or make the arrays shorter."
        raise ExecutionError(f"these arrays would hold {elements:,} elements; the limit is 2^31 - 1", hint=hint)


def check_text_size(size: float) -> None:
    """Refuse to build `size` bytes of text where that could exhaust the memory."""
    if size > MAX_TEXT_BYTES:
        raise ExecutionError(
            f"This would make {size / 2**30:,.1f} GiB of text; the limit is {MAX_TEXT_BYTES >> 30} GiB",
            hint="Check the length or count that it is given.",
        )
    require_free(_COPIES_WHILE_BUILT * size)


def _size_of_ranges(array: pa.Array, starts: Indices, stops: Indices) -> float:
    if not (count := float((stops - starts).sum())):
        return 0
    if (width := width_of(array.type)) is not None:
        return count * width
    if pa.types.is_struct(array.type):
        return sum(_size_of_ranges(array.field(place), starts, stops) for place in range(array.type.num_fields))
    is_list = pa.types.is_list(array.type)
    offsets = np.frombuffer(array.buffers()[1], np.int32 if is_list else np.int64, array.offset + len(array) + 1)
    starts, stops = offsets.take(starts + array.offset), offsets.take(stops + array.offset)
    inner = _size_of_ranges(array.values, starts, stops) if is_list else float((stops - starts).sum())
    return count * offsets.itemsize + inner
