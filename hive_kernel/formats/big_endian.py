"""Big-endian numbers of a fixed width, a whole column at a time."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from hive_kernel.columns.buffers import Bytes, strings_of, windows
from hive_kernel.columns.column import Numbers
from hive_kernel.columns.selection import Indices
from hive_kernel.datatypes import BINARY


def big_endian_at(octets: Bytes, starts: Indices, kind: str) -> Numbers:
    """The fixed-width numbers of NumPy's `kind` that start at these places. Zeros stand for what lies beyond."""
    width = np.dtype(kind).itemsize
    last = len(octets) - width
    if starts.min(initial=0) >= 0 and starts.max(initial=0) <= last:
        numbers: Numbers = windows(octets, f">{kind}")[starts].astype(kind)
        return numbers
    numbers = big_endian_at(octets, starts.clip(0, last), kind) if last >= 0 else np.zeros(len(starts), kind)
    late, tail = np.flatnonzero(starts > last), np.append(octets[max(last, 0) :], np.zeros(width, np.uint8))
    numbers[late] = big_endian_at(tail, (starts[late] - max(last, 0)).clip(0, len(tail) - width), kind)
    return numbers


def signed_at(octets: Bytes, starts: Indices, lengths: Indices) -> Numbers:
    """Big-endian integers of up to eight bytes; zero where there are none."""
    numbers: Numbers = (big_endian_at(octets, starts, "i8") >> 64 - 8 * lengths) * (lengths > 0)
    return numbers


def big_endian(numbers: Numbers, kind: str) -> pa.Array:
    """A large binary for each number."""
    data = numbers.astype(f">{kind}")
    offsets = np.arange(len(numbers) + 1) * data.itemsize
    return strings_of(BINARY, data.view(np.uint8), offsets)
