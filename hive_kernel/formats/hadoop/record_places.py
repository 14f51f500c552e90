"""Where a SequenceFile's records start. Each is its length and its key's, then the key and the value."""

from __future__ import annotations

import struct
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.selection import Indices
from hive_kernel.formats.big_endian import big_endian_at
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.hadoop.header import Header
from hive_kernel.formats.hadoop.writables import Reader

KEY_START = 8

_LENGTH = struct.Struct(">i")


class Records(NamedTuple):
    starts: Indices
    lengths: Indices
    key_lengths: Indices


def record_places(reader: Reader, header: Header) -> Records:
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
