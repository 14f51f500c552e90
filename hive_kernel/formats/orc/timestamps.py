"""Reading ORC's timestamps, which pyarrow cannot: its nanoseconds end in 2262, and courses use 9999-12-31.

ORC keeps a timestamp as two streams of integers, seconds and nanoseconds. So pyarrow is given two copies of
the stripe whose footers call the column a BIGINT: one over each stream.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from datetime import datetime, tzinfo
from functools import cache, partial

import numpy as np
import pyarrow as pa
from pyarrow import orc

from hive_kernel.columns.column import Column
from hive_kernel.columns.times import to_wall_clock
from hive_kernel.columns.times.zones import java_zone
from hive_kernel.datatypes import BIGINT
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.from_arrow import timestamps_of
from hive_kernel.formats.orc.protobuf import Message, parse, serialize

# Field numbers and enumerations of orc_proto.proto.
_FOOTER_LENGTH, _COMPRESSION, _BLOCK_SIZE, _METADATA_LENGTH = 1, 2, 3, 5  # PostScript
_CONTENT_LENGTH, _STRIPES, _TYPES, _ROWS = 2, 3, 4, 6  # Footer
_OFFSET, _INDEX_LENGTH, _DATA_LENGTH, _STRIPE_FOOTER_LENGTH, _STRIPE_ROWS = 1, 2, 3, 4, 5  # StripeInformation
_STREAMS, _WRITER_ZONE = 1, 3  # StripeFooter
_KIND, _COLUMN = 1, 2  # Type and Stream
_SUBTYPES, _STREAM_LENGTH = 2, 3
_LONG, _TIMESTAMP, _UNION = 4, 9, 13
_DATA, _SECONDARY = 1, 5
_MAGIC = b"ORC"
_CHUNK_HEADER = 3
_NANOSECOND_FACTORS = np.array([1, *(10**zeros for zeros in range(2, 9))])


class Stripe:
    def __init__(self, source: pa.NativeFile, number: int, default_zone: tzinfo) -> None:
        end = source.size() - 1
        length = source.read_at(1, end)[0]
        self._postscript = parse(source.read_at(length, end - length))
        footer_length = _number(self._postscript, _FOOTER_LENGTH)
        self._footer = parse(self._unpacked(source.read_at(footer_length, end - length - footer_length)))
        self._types = [parse(type_) for type_ in self._footer.get(_TYPES, [])]
        self._timed = {at for at, type_ in enumerate(self._types) if _number(type_, _KIND) == _TIMESTAMP}
        self._information = parse(self._footer[_STRIPES][number])
        start, own_length = (_number(self._information, field) for field in (_OFFSET, _STRIPE_FOOTER_LENGTH))
        size = _number(self._information, _INDEX_LENGTH) + _number(self._information, _DATA_LENGTH)
        if start + size + own_length > end:
            raise DamageError("a stripe lies outside the file")
        self._read_streams = cache(partial(source.read_at, size, start))
        self._own_footer = parse(self._unpacked(source.read_at(own_length, start + size)))
        # The first writers named no zone, and Hive then takes the session's.
        names = self._own_footer.get(_WRITER_ZONE)
        self._zone = (names and java_zone(names[0].decode(errors="replace"))) or default_zone
        self.offset, self.rows = start, _number(self._information, _STRIPE_ROWS)

    def seconds_and_nanoseconds(
        self, columns: Sequence[int], types: Sequence[pa.DataType]
    ) -> list[tuple[pa.Array, pa.Array]]:
        """Each of these columns twice. Their timestamps are durations, which tells them from real BIGINTs."""
        if not columns:
            return []
        readings = []
        for exchanged in {}, {_DATA: _SECONDARY, _SECONDARY: _DATA}:
            batch = orc.ORCFile(pa.BufferReader(self._as_file(exchanged))).read_stripe(0, list(columns))
            pairs = zip(columns, batch.columns, strict=True)
            readings.append([array.view(_as_durations(types[at])) for at, array in pairs])
        return list(zip(*readings, strict=True))

    def check_unions(self) -> None:
        """pyarrow would follow a tag that names no alternative, and crash the process."""
        end = 0
        for stream in map(parse, self._own_footer.get(_STREAMS, [])):
            start, end = end, end + _number(stream, _STREAM_LENGTH)
            if (column := _number(stream, _COLUMN)) >= len(self._types):
                raise DamageError("a stream belongs to no column")
            if _number(self._types[column], _KIND) == _UNION and _number(stream, _KIND) == _DATA:
                tags = self._unpacked(self._read_streams()[start:end])
                if _greatest_in_runs(tags) >= _count_of_numbers(self._types[column].get(_SUBTYPES, [])):
                    raise DamageError("a union's tag names none of its types")

    def timestamps(self, seconds: pa.Array, nanoseconds: pa.Array) -> Column | None:
        if not pa.types.is_duration(seconds.type):
            return None
        since_2015, signed = (Column(BIGINT, array.view(pa.int64())) for array in (seconds, nanoseconds))
        coded = (signed.values() << 1) ^ (signed.values() >> 63)  # The stream has no signs to take off.
        fractions = (coded >> 3) * _NANOSECOND_FACTORS[coded & 7]
        instants = since_2015.values() + int(datetime(2015, 1, 1, tzinfo=self._zone).timestamp())
        instants -= (instants < 0) & (fractions > 999_999)  # Writers round milliseconds towards 1970.
        whole_seconds = Column.from_numpy(BIGINT, instants, since_2015.valid())
        return to_wall_clock(timestamps_of(whole_seconds, 0, Column.from_numpy(BIGINT, fractions)), self._zone)

    def _as_file(self, exchanged: dict[int, int]) -> bytes:
        """A file of this one stripe, with these kinds of stream exchanged in its timestamp columns."""
        streams = [parse(stream) for stream in self._own_footer.get(_STREAMS, [])]
        for stream in streams:
            if _number(stream, _COLUMN) in self._timed:
                stream[_KIND] = [exchanged.get(_number(stream, _KIND), _number(stream, _KIND))]
        own_footer = self._packed({**self._own_footer, _STREAMS: list(map(serialize, streams))})
        information = {**self._information, _OFFSET: [len(_MAGIC)], _STRIPE_FOOTER_LENGTH: [len(own_footer)]}
        types = [{**type_, _KIND: [_LONG]} if at in self._timed else type_ for at, type_ in enumerate(self._types)]
        content = _MAGIC + self._read_streams() + own_footer
        changes: Message = {
            _CONTENT_LENGTH: [len(content)],
            _STRIPES: [serialize(information)],
            _TYPES: list(map(serialize, types)),
            _ROWS: [self.rows],
        }
        footer = self._packed(self._footer | changes)
        postscript = serialize({**self._postscript, _FOOTER_LENGTH: [len(footer)], _METADATA_LENGTH: [0]})
        return b"".join([content, footer, postscript, bytes([len(postscript)])])

    def _unpacked(self, data: bytes) -> bytes:
        if not (kind := _number(self._postscript, _COMPRESSION)):
            return data
        parts, at = [], 0
        while at < len(data):
            length, is_plain = divmod(int.from_bytes(data[at : at + _CHUNK_HEADER], "little"), 2)
            chunk, at = data[at + _CHUNK_HEADER : at + _CHUNK_HEADER + length], at + _CHUNK_HEADER + length
            parts.append(chunk if is_plain else _unpack(chunk, kind, _number(self._postscript, _BLOCK_SIZE)))
        return b"".join(parts)

    def _packed(self, message: Message) -> bytes:
        """In a compressed file, as chunks that are marked as plain."""
        data, size = serialize(message), _number(self._postscript, _BLOCK_SIZE)
        if not _number(self._postscript, _COMPRESSION):
            return data
        chunks = (data[start : start + size] for start in range(0, len(data), size))
        return b"".join((2 * len(chunk) + 1).to_bytes(_CHUNK_HEADER, "little") + chunk for chunk in chunks)


def _unpack(chunk: bytes, kind: int, block_size: int) -> bytes:
    import cramjam

    unpackers: dict[int, Callable[[], object]] = {
        1: lambda: zlib.decompress(chunk, -zlib.MAX_WBITS),
        2: lambda: cramjam.snappy.decompress_raw(chunk),
        4: lambda: cramjam.lz4.decompress_block(chunk, block_size),
        5: lambda: cramjam.zstd.decompress(chunk),
    }
    try:
        return bytes(unpackers[kind]())  # type: ignore[call-overload, no-any-return]
    except (KeyError, zlib.error, cramjam.DecompressionError) as error:
        raise DamageError(f"a footer does not unpack: {error}") from error


def _greatest_in_runs(coded: bytes) -> int:
    """A byte below 128 comes before one value to repeat, and a negative one counts those that follow."""
    greatest = at = 0
    while at < len(coded):
        start, at = at + 1, at + 1 + (1 if coded[at] < 0x80 else 0x100 - coded[at])
        greatest = max([greatest, *coded[start:at]])
    return greatest


def _count_of_numbers(field: Sequence[int | bytes]) -> int:
    """They may be packed, and then the last byte of each is the one below 128."""
    return sum(1 if isinstance(part, int) else sum(byte < 0x80 for byte in part) for part in field)


def holds_timestamps(arrow: pa.DataType) -> bool:
    return bool(_as_durations(arrow) != arrow)


def _as_durations(arrow: pa.DataType) -> pa.DataType:
    if pa.types.is_timestamp(arrow):
        return pa.duration("s") if arrow.tz is None else arrow
    if pa.types.is_map(arrow):
        return pa.map_(_as_durations(arrow.key_type), _as_durations(arrow.item_type))
    if pa.types.is_list(arrow):
        return pa.list_(_as_durations(arrow.value_type))
    if pa.types.is_struct(arrow) or pa.types.is_union(arrow):
        fields = [field.with_type(_as_durations(field.type)) for field in arrow]
        return pa.struct(fields) if pa.types.is_struct(arrow) else pa.sparse_union(fields)
    return arrow


def _number(message: Message, field: int) -> int:
    return int(message.get(field, [0])[0])
