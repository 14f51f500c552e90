"""Values as the bytes that they are made of."""

from __future__ import annotations

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, Constant
from hive_kernel.columns.selection import Indices
from hive_kernel.datatypes import BINARY


def as_bytes(column: Column) -> Column:
    """A STRING or BINARY column as BINARY."""
    if isinstance(column, Constant):
        return Constant(as_bytes(column.single), len(column))
    return column if column.type == BINARY else Column(BINARY, column.array.view(BINARY.arrow))


def filled_out(data: Column, endings: Sequence[bytes], choices: Indices) -> Column:
    """Each value with the ending that its row chooses."""
    chosen, nothing = Column.of(BINARY, endings).take(choices), pa.scalar(b"", BINARY.arrow)
    return Column(BINARY, pc.binary_join_element_wise(data.array, chosen.array, nothing))
