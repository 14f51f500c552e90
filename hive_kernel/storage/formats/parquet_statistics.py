"""Reading the statistics of a Parquet file's row groups."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from hive_kernel.core.datatypes import DataType, DecimalType
from hive_kernel.storage.formats.stripes import UNKNOWN, Bound, ColumnStatistics, as_read

# Earlier writers, such as Hive 2.3's, compared the bytes of decimals one by one, each with a sign.
_ORDERS_DECIMALS = re.compile(r"parquet-cpp-arrow |parquet-mr version 1\.[1-9]\d")


def chunk_statistics(
    chunk: pq.ColumnChunkMetaData, stored: pa.DataType, type_: DataType, writer: str
) -> ColumnStatistics:
    """pyarrow itself withholds the ranges of strings that an old writer put in the wrong order."""
    if (recorded := chunk.statistics) is None:
        return UNKNOWN
    nulls = recorded.null_count if recorded.has_null_count else None
    if not recorded.has_min_max:
        return ColumnStatistics(nulls)
    ends = [recorded.min_raw, recorded.max_raw]
    if isinstance(type_, DecimalType):
        if isinstance(ends[0], bytes) and not _ORDERS_DECIMALS.match(writer):
            return ColumnStatistics(nulls)
        ends = [_decimal(end, stored.scale) for end in ends]
    return as_read(ColumnStatistics(nulls, ends[0], ends[1], may_have_nan=type_.is_floating), type_)


def _decimal(stored: Any, scale: int) -> Bound:
    digits = int.from_bytes(stored, "big", signed=True) if isinstance(stored, bytes) else stored
    return Decimal(f"{digits}E-{scale}")
