"""LazyBinarySerDe: Hive's compact binary rows. A row is spelled as a struct of its columns is."""

from __future__ import annotations

from collections.abc import Sequence

import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.context import Context
from hive_kernel.formats.base import Batch, Layout
from hive_kernel.formats.serdes.lazy_binary.decoding import decode, members_of
from hive_kernel.formats.serdes.lazy_binary.encoding import encode_members
from hive_kernel.formats.serdes.rows import RowSerDe
from hive_kernel.formats.spans import Spans


class LazyBinary(RowSerDe):
    is_binary = True

    def decode(self, records: Spans, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        positions = layout.positions(names)
        members = members_of(records, layout.types[: max(positions, default=-1) + 1])
        columns = {layout.names[at]: decode(members[at], layout.types[at], context) for at in positions}
        return Batch(columns, len(records))

    def encode(self, layout: Layout, columns: Sequence[Column], context: Context) -> pa.Array:
        return encode_members(columns, context)
