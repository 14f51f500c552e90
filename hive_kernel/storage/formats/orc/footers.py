"""An ORC file's footers, to take stripes out of one file and to make another of them.

The numbers here are the fields and enumerations of orc_proto.proto.
"""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from hive_kernel.compute.java.times.calendar import HYBRID, PROLEPTIC, Calendar
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.storage.formats.errors import DamageError
from hive_kernel.storage.formats.protobuf import Message, number_in, parse, serialize

_FOOTER_LENGTH, _COMPRESSION, _BLOCK_SIZE, _METADATA_LENGTH, _WRITER_VERSION = 1, 2, 3, 5, 6  # PostScript
_CONTENT_LENGTH, _STRIPES, TYPES, _ROWS, STATISTICS, INDEX_STRIDE = 2, 3, 4, 6, 7, 8  # Footer
_OFFSET, _INDEX_LENGTH, _DATA_LENGTH, _STRIPE_FOOTER_LENGTH, _STRIPE_ROWS = 1, 2, 3, 4, 5  # StripeInformation
_STREAMS, ENCODINGS, WRITER_ZONE = 1, 2, 3  # StripeFooter
KIND, SUBTYPES = 1, 2  # Type; a ColumnEncoding has its kind first too
_STREAM_KIND, _STREAM_COLUMN, _STREAM_LENGTH = 1, 2, 3  # Stream
LONG, TIMESTAMP, UNION = 4, 9, 13  # kinds of type
DATA, SECONDARY, ROW_INDEX = 1, 5, 6  # kinds of stream
USER_METADATA, WRITER, CALENDAR = 5, 9, 11  # Footer
PROLEPTIC_GREGORIAN = 2  # CalendarKind
_JAVA_WRITER, _SINCE_HIVE_3 = 0, 6  # a writer, and its version ORC_135
_MAGIC = b"ORC"
_CHUNK_HEADER = 3


class Stream(NamedTuple):
    kind: int
    column: int
    packed: bytes | memoryview


class Stripe(NamedTuple):
    rows: int
    footer: Message
    streams: list[Stream]


class File:
    def __init__(self, source: pa.NativeFile) -> None:
        self._source, end = source, source.size() - 1
        length = source.read_at(1, end)[0]
        self._postscript = parse(source.read_at(length, end - length))
        footer_length = number_in(self._postscript, _FOOTER_LENGTH)
        self._footer_start = end - length - footer_length
        self.footer = self._message_at(self._footer_start, footer_length)
        self.types = [parse(type_) for type_ in self.footer.get(TYPES, [])]

    @cached_property
    def timed(self) -> set[int]:
        """The columns, at any depth, that are timestamps."""
        return {at for at, type_ in enumerate(self.types) if number_in(type_, KIND) == TIMESTAMP}

    @property
    def calendar(self) -> Calendar:
        """Hive 2.3 and 3.1 name none. The second is proleptic, and is told by the version of its Java writer."""
        if named := number_in(self.footer, CALENDAR):
            return PROLEPTIC if named == PROLEPTIC_GREGORIAN else HYBRID
        return PROLEPTIC if (self.java_version or 0) >= _SINCE_HIVE_3 else HYBRID

    @property
    def java_version(self) -> int | None:
        """The version of the writer, if that is Apache's Java one."""
        return number_in(self._postscript, _WRITER_VERSION) if number_in(self.footer, WRITER) == _JAVA_WRITER else None

    @property
    def stripe_count(self) -> int:
        return len(self.footer.get(_STRIPES, []))

    @property
    def stripe_statistics(self) -> bytes:
        """Still compressed. Concatenating those of several files gives those of all their stripes."""
        length = number_in(self._postscript, _METADATA_LENGTH)
        return bytes(self._source.read_at(length, self._footer_start - length))

    def extent(self, number: int) -> tuple[int, int]:
        """Where a stripe starts, and how many rows it has."""
        information = parse(self.footer[_STRIPES][number])
        return number_in(information, _OFFSET), number_in(information, _STRIPE_ROWS)

    def stripe_ranges(self) -> list[range]:
        stripes = [parse(information) for information in self.footer.get(_STRIPES, [])]
        parts = _OFFSET, _INDEX_LENGTH, _DATA_LENGTH, _STRIPE_FOOTER_LENGTH
        return [range(number_in(each, _OFFSET), sum(number_in(each, part) for part in parts)) for each in stripes]

    def _streams_size(self, number: int) -> int:
        information = parse(self.footer[_STRIPES][number])
        return number_in(information, _INDEX_LENGTH) + number_in(information, _DATA_LENGTH)

    def stripe_footer(self, number: int) -> Message:
        information = parse(self.footer[_STRIPES][number])
        start = number_in(information, _OFFSET) + self._streams_size(number)
        if start + (length := number_in(information, _STRIPE_FOOTER_LENGTH)) > self._footer_start:
            raise DamageError("a stripe lies outside the file")
        return self._message_at(start, length)

    def stripe(self, number: int) -> Stripe:
        footer, (start, rows) = self.stripe_footer(number), self.extent(number)
        rest, streams = memoryview(self._source.read_at(self._streams_size(number), start)), []
        for kind, column, length in listed_streams(footer):
            if column >= len(self.types) or length > len(rest):
                raise DamageError("a stream belongs to no column, or lies outside its stripe")
            streams.append(Stream(kind, column, rest[:length]))
            rest = rest[length:]
        return Stripe(rows, footer, streams)

    def rebuild(
        self, stripes: Iterable[Stripe], changes: Message, stripe_statistics: bytes = b""
    ) -> Iterator[bytes | memoryview]:
        """The bytes of a file like this one, with other stripes and these changes to its footer."""
        yield _MAGIC
        offset, rows, informations = len(_MAGIC), 0, []
        for stripe in stripes:
            listed = [
                serialize({_STREAM_KIND: [kind], _STREAM_COLUMN: [column], _STREAM_LENGTH: [len(packed)]})
                for kind, column, packed in stripe.streams
            ]
            footer = self.frame(serialize(stripe.footer | {_STREAMS: listed}))
            yield from (*(stream.packed for stream in stripe.streams), footer)
            size = sum(len(stream.packed) for stream in stripe.streams)
            index = sum(len(stream.packed) for stream in stripe.streams if stream.kind == ROW_INDEX)
            lengths = {_INDEX_LENGTH: [index], _DATA_LENGTH: [size - index], _STRIPE_FOOTER_LENGTH: [len(footer)]}
            informations.append(serialize({_OFFSET: [offset], **lengths, _STRIPE_ROWS: [stripe.rows]}))
            offset, rows = offset + size + len(footer), rows + stripe.rows
        contents: Message = {_CONTENT_LENGTH: [offset], _STRIPES: informations, _ROWS: [rows]}
        footer = self.frame(serialize(self.footer | changes | contents))
        lengths = {_FOOTER_LENGTH: [len(footer)], _METADATA_LENGTH: [len(stripe_statistics)]}
        postscript = serialize(self._postscript | lengths)
        yield from (stripe_statistics, footer, postscript, bytes([len(postscript)]))

    def decompress(self, data: bytes) -> bytes:
        if not (kind := number_in(self._postscript, _COMPRESSION)):
            return data
        parts, at = [], 0
        while at < len(data):
            length, is_plain = divmod(int.from_bytes(data[at : at + _CHUNK_HEADER], "little"), 2)
            chunk, at = data[at + _CHUNK_HEADER : at + _CHUNK_HEADER + length], at + _CHUNK_HEADER + length
            parts.append(
                chunk if is_plain else _decompress_chunk(chunk, kind, number_in(self._postscript, _BLOCK_SIZE))
            )
        return b"".join(parts)

    def _message_at(self, start: int, length: int) -> Message:
        return parse(self.decompress(self._source.read_at(length, start)))

    def frame(self, data: bytes) -> bytes:
        """Frame data for this file: if it is compressed, as chunks that are marked as uncompressed."""
        size = number_in(self._postscript, _BLOCK_SIZE)
        if not number_in(self._postscript, _COMPRESSION):
            return data
        chunks = (data[start : start + size] for start in range(0, len(data), size))
        return b"".join((2 * len(chunk) + 1).to_bytes(_CHUNK_HEADER, "little") + chunk for chunk in chunks)


def listed_streams(stripe_footer: Message) -> Iterator[tuple[int, int, int]]:
    """The kind, the column and the length of each."""
    for stream in map(parse, stripe_footer.get(_STREAMS, [])):
        yield number_in(stream, _STREAM_KIND), number_in(stream, _STREAM_COLUMN), number_in(stream, _STREAM_LENGTH)


def check_ending(source: pa.NativeFile) -> None:
    """The last byte is the length of the postscript, which ends with the magic unless Hive 0.11 wrote it."""
    end = source.size() - 1
    length = source.read_at(1, end)[0]
    postscript = source.read_at(length, max(end - length, 0))
    if length > end or not (postscript.endswith(_MAGIC) or _FOOTER_LENGTH in parse(postscript)):
        raise DamageError("it does not end with an ORC postscript")


def _decompress_chunk(chunk: bytes, kind: int, block_size: int) -> bytes:
    import cramjam

    decompressors: dict[int, Callable[[], object]] = {
        1: lambda: zlib.decompress(chunk, -zlib.MAX_WBITS),
        2: lambda: cramjam.snappy.decompress_raw(chunk),
        4: lambda: cramjam.lz4.decompress_block(chunk, block_size),
        5: lambda: cramjam.zstd.decompress(chunk),
    }
    if kind not in decompressors:
        raise UnsupportedError("ORC's LZO and Brotli codecs are not supported")
    try:
        return bytes(decompressors[kind]())  # type: ignore[call-overload, no-any-return]
    except (zlib.error, cramjam.DecompressionError) as error:
        raise DamageError(f"a footer does not unpack: {error}") from error
