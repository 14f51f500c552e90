"""Row-by-row work on very long columns, a portion at a time, so that its temporaries stay small."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.sizes import width_of
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.datatypes import DataType, DecimalType
from hive_kernel.core.memory import reserve
from hive_kernel.core.tuning import tuning

_BYTES_A_NUMBER = 24
_BYTES_A_BULKY_VALUE = 128
_COPIES_OF_TEXT = 2


def in_slices(
    compute: Callable[[Sequence[Column], int], Column], columns: Sequence[Column], length: int, returns: DataType
) -> Column:
    """`compute(columns, length)`, once the memory for it is free."""
    is_bulky = isinstance(returns, DecimalType) or any(
        width_of(type_.arrow) is None for type_ in (returns, *(column.type for column in columns))
    )
    # A constant is never laid out, unless as a part of each row's result.
    texts = (column for column in columns if column.type.is_text and (returns.is_text or not column.is_constant))
    text = sum(column.size_in_full() for column in texts)
    size = length * (_BYTES_A_BULKY_VALUE if is_bulky else _BYTES_A_NUMBER) + _COPIES_OF_TEXT * text
    if size <= tuning.max_bytes_per_call or not is_bulky:
        with reserve(size):
            return compute(columns, length)
    rows, portions = max(int(length * tuning.bytes_per_slice / size), 1), []
    for start in range(0, length, rows):
        check_cancelled()
        stop = min(start + rows, length)
        with reserve(tuning.max_bytes_per_call / 2):
            portions.append(compute([column.slice(start, stop) for column in columns], stop - start))
    return concatenate(portions)
