"""What SequenceFiles and RCFiles share: the end of their header, and the sync marks between records."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from hive_kernel.formats.base import Piece
from hive_kernel.formats.compression import Codec, codec_named
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.hadoop.writables import Reader, sized
from hive_kernel.formats.sync_marks import SYNC_BYTES, pieces_between_marks

SYNC_ESCAPE = -1
_SYNC_ESCAPE_BYTES = 4


@dataclass(frozen=True)
class Header:
    codec: Codec | None
    metadata: Mapping[str, str]
    sync: bytes = field(default_factory=lambda: os.urandom(SYNC_BYTES))

    @staticmethod
    def read(reader: Reader, *, is_compressed: bool) -> Header:
        codec = codec_named(reader.text()) if is_compressed else None
        metadata = {reader.text(): reader.text() for _ in range(reader.int32())}
        return Header(codec, metadata, reader.take(SYNC_BYTES))

    def __bytes__(self) -> bytes:
        codec = sized(self.codec.class_name.encode()) if self.codec else b""
        pairs = b"".join(sized(text.encode()) for pair in self.metadata.items() for text in pair)
        return codec + len(self.metadata).to_bytes(4) + pairs + self.sync

    @property
    def sync_record(self) -> bytes:
        return SYNC_ESCAPE.to_bytes(_SYNC_ESCAPE_BYTES, signed=True) + self.sync

    def pass_sync(self, reader: Reader) -> None:
        if reader.take(SYNC_BYTES) != self.sync:
            raise DamageError("File is corrupt! A sync mark differs from the header's")

    def unpacked(self, data: bytes) -> bytes:
        return self.codec.decompress(data) if self.codec else data

    def packed(self, data: bytes) -> bytes:
        return self.codec.compress(data) if self.codec else data


def pieces_of(path: Path, read_header: Callable[[Reader], object]) -> list[Piece]:
    """Pieces that each start with a record."""

    def header_length(head: bytes) -> int:
        read_header(reader := Reader(head))
        return reader.at

    return pieces_between_marks(path, header_length, -_SYNC_ESCAPE_BYTES)
