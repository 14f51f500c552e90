"""TimestampWritable: 31 bits of seconds, and a flag that more follows.

What follows is the nanoseconds' nine digits in reverse, so that trailing zeros take no room. Where that
number is negated, the rest of the seconds' bits come after it.
"""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.buffers import Bytes
from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.decimals import Exact, Rounding
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.datatypes import BIGINT
from hive_kernel.formats.big_endian import big_endian, big_endian_at
from hive_kernel.formats.binaries import binary, concatenated
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.hadoop.writables import vints, vints_at
from hive_kernel.formats.ticks import timestamps_of

_LOW_BITS = 2**31 - 1
_FARTHEST_HIGH_BITS = 2**10


def instant_ends(octets: Bytes, starts: Indices) -> Indices:
    return _parts(octets, starts)[2]


def read_instants(octets: Bytes, starts: Indices, valid: Mask | None) -> Column:
    seconds, reversed_fraction, _ = _parts(octets, starts)
    seconds = seconds if valid is None else seconds * valid
    if np.abs(seconds >> 31).max(initial=0) > _FARTHEST_HIGH_BITS:
        raise DamageError("a timestamp is out of range")
    fractions = Column.from_numpy(BIGINT, _reversed(reversed_fraction))
    return timestamps_of(Column.from_numpy(BIGINT, seconds, valid), 0, fractions)


def write_instants(instants: Column) -> pa.Array:
    exact = Exact.of(instants)
    whole = exact.rescaled(0, Rounding.FLOOR)
    seconds, fraction = whole.digits.astype(np.int64), _reversed((exact - whole).digits.astype(np.int64))
    is_far = seconds >> 31 != 0
    has_more = is_far | (fraction != 0)
    return concatenated(
        big_endian(seconds & _LOW_BITS | has_more.astype(np.int64) << 31, "u4"),
        pc.if_else(has_more, vints(np.where(is_far, ~fraction, fraction)), binary(b"")),
        pc.if_else(is_far, vints(seconds >> 31), binary(b"")),
    )


def _parts(octets: Bytes, starts: Indices) -> tuple[Numbers, Numbers, Indices]:
    first = big_endian_at(octets, starts, "i4").astype(np.int64)
    fraction, after_fraction = vints_at(octets, starts + 4)
    high, after_high = vints_at(octets, after_fraction)
    has_more = first < 0
    is_far = has_more & (fraction < 0)
    ends = np.where(is_far, after_high, np.where(has_more, after_fraction, starts + 4))
    return first & _LOW_BITS | (high * is_far) << 31, np.where(is_far, ~fraction, fraction) * has_more, ends


def _reversed(numbers: Numbers) -> Numbers:
    result = np.zeros_like(numbers)
    for _ in range(9 if numbers.any() else 0):
        numbers, digit = np.divmod(numbers, 10)
        result = result * 10 + digit
    return result
