"""What the footer of an ORC or Parquet file says of each stripe. Parquet calls its stripes row groups."""

from __future__ import annotations

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

import pyarrow as pa

from hive_kernel.compute.java.times.calendar import FIRST_GREGORIAN_DAY
from hive_kernel.compute.replaced_text import REPLACEMENT
from hive_kernel.core.datatypes import DATE, STRING, BoundedText, DataType, DecimalType
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.settings import Settings

_MAX_DIGITS = 20

Bound = int | float | Decimal | bytes  # a date is a count of days, and text is UTF-8


class ColumnStatistics(NamedTuple):
    """Of one column in one stripe, as the table reads it. None is unknown."""

    nulls: int | None
    low: Bound | None = None
    high: Bound | None = None
    may_have_nan: bool = False  # which writers leave out of the range, and Hive puts above it


UNKNOWN = ColumnStatistics(None)


class StripeStatistics(NamedTuple):
    rows: int
    columns: Mapping[str, ColumnStatistics]  # without those of which nothing can be relied on


class StripeLimits(NamedTuple):
    """Where a writer starts a new stripe. Like Hive's, it counts the bytes that the rows take in its memory."""

    size: int | None
    max_rows: int | None
    min_rows: int = 1  # that it writes before it looks at their size

    def rows_per_stripe(self, table: pa.Table) -> int:
        stripes = table.nbytes // self.size + 1 if self.size else 1
        by_size = max(len(table) // stripes + 1, self.min_rows)
        return int(min(by_size, self.max_rows or by_size))


def asked_limit(name: str, options: Mapping[str, str], settings: Settings) -> int | None:
    """A table's property, or else the setting of that name."""
    if (text := options.get(name) or settings.get(name)) is None:
        return None
    if not (text.strip().isdecimal() and len(text) < _MAX_DIGITS and int(text)):
        raise ExecutionError(f"{name} cannot be '{text}'", hint="It takes a whole number above 0.")
    return int(text)


def keeps_values(stored: pa.DataType, type_: DataType) -> bool:
    """Whether a file's statistics hold for the table's column: it reads the same values, and orders them alike.

    They do not for CHAR, whose padding writers differ on, nor for TIMESTAMP, which a zone may move.
    """
    if type_.is_integral:
        return bool(pa.types.is_signed_integer(stored) and stored.bit_width <= type_.arrow.bit_width)
    if isinstance(type_, DecimalType):
        return bool(
            pa.types.is_decimal(stored)
            and 0 <= stored.scale <= type_.scale
            and stored.precision - stored.scale <= type_.precision - type_.scale
        )
    if type_ == STRING or (isinstance(type_, BoundedText) and type_.name == "varchar"):
        return stored in (pa.string(), pa.large_string())
    return (type_.is_floating or type_ == DATE) and stored == type_.arrow


def as_read(stored: ColumnStatistics, type_: DataType) -> ColumnStatistics:
    """The range that holds once the values are read as a type that `keeps_values`."""
    low, high = (bound if _is_reliable(bound, type_) else None for bound in (stored.low, stored.high))
    if isinstance(type_, BoundedText) and isinstance(low, bytes):
        low = low[: type_.length]  # A longer value is cut as it is read.
    return stored._replace(low=low, high=high)


def _is_reliable(bound: Bound | None, type_: DataType) -> bool:
    if isinstance(bound, float):
        return not math.isnan(bound)
    if isinstance(bound, bytes):  # Java's writers put this in the place of bytes that are not UTF-8.
        return REPLACEMENT.encode() not in bound
    return bound is not None and (type_ != DATE or bound >= FIRST_GREGORIAN_DAY)  # Calendars differ on earlier days.
