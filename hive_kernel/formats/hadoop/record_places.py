"""Where a SequenceFile's records start. Each is its length and its key's, then the key and the value."""

from __future__ import annotations

import struct
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.buffers import windows
from hive_kernel.columns.marks import Marks
from hive_kernel.columns.selection import Indices
from hive_kernel.formats.big_endian import big_endian_at
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.hadoop.header import Header
from hive_kernel.formats.hadoop.writables import Reader

KEY_START = 8

_LEAST_BYTES_TO_SEARCH = 2**14
_LENGTH = struct.Struct(">i")
_MOST_ROUNDS = 4


class Records(NamedTuple):
    starts: Indices
    lengths: Indices
    key_lengths: Indices


def record_places(reader: Reader, header: Header) -> Records:
    is_large = len(reader.data) - reader.at >= _LEAST_BYTES_TO_SEARCH
    return (is_large and _searched(reader, header)) or _followed(reader, header)


def _followed(reader: Reader, header: Header) -> Records:
    data, at, places = reader.data, reader.at, []
    unpack, last = _LENGTH.unpack_from, len(data) - KEY_START
    while at <= last:
        if (length := unpack(data, at)[0]) >= 0:
            places.append(at)
            at += KEY_START + length
        else:
            reader.at = at + _LENGTH.size
            header.pass_sync(reader)
            at = reader.at
    if at != len(data):
        raise DamageError("it ends in the middle of a record")
    starts, octets = np.array(places, np.int64), np.frombuffer(data, np.uint8)
    return Records(starts, big_endian_at(octets, starts, "u4"), big_endian_at(octets, starts + _LENGTH.size, "u4"))


def _searched(reader: Reader, header: Header) -> Records | None:
    """Keys are nearly always of one length, so records can be looked for. Those found must fill the data."""
    data, sync = reader.data, header.sync_record
    first = reader.at + len(sync) * data.startswith(sync, reader.at)
    octets = np.frombuffer(data, np.uint8)
    key_length = int.from_bytes(data[first + _LENGTH.size : first + KEY_START])
    starts = Marks.of(bytes([key_length & 0xFF]), octets[first + KEY_START - 1 :]).positions + first
    both_lengths = big_endian_at(octets, starts, "i8")
    is_likely = (both_lengths & 0xFFFFFFFF == key_length) & (both_lengths >= 0)
    starts, lengths = starts[is_likely], both_lengths[is_likely] >> 32
    nexts = starts + KEY_START + lengths
    # A sync mark may follow those that do not end where another starts.
    loose = np.flatnonzero((nexts != np.append(starts[1:], -1)) & (nexts <= len(data) - len(sync)))
    nexts[loose] += len(sync) * (windows(octets, f"V{len(sync)}")[nexts[loose]] == np.void(sync))
    for _ in range(_MOST_ROUNDS):
        if np.array_equal(np.append(starts, len(data)), np.append(first, nexts)):
            return Records(starts, lengths, np.broadcast_to(key_length, len(starts)))
        # Bytes inside a record may look like the start of one, but hardly any record leads to them.
        is_reached = np.zeros(len(data) + 1, np.bool_)
        is_reached[first] = is_reached[nexts.clip(max=len(data))] = True
        kept = is_reached[starts]
        starts, lengths, nexts = starts[kept], lengths[kept], nexts[kept]
    return None
