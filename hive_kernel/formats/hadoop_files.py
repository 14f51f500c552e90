"""What SequenceFiles and RCFiles share: the end of their header, and the sync marks between records."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from hive_kernel.formats.compression import Codec, codec_named
from hive_kernel.formats.failures import DamageError
from hive_kernel.formats.writables import Reader, sized

SYNC_ESCAPE = -1
_SYNC_BYTES = 16
# Hadoop draws a mark for each file. A fixed one makes the same rows give the same bytes.
OUR_SYNC = hashlib.sha256(b"hive_kernel sync mark").digest()[:_SYNC_BYTES]
SYNC_RECORD = SYNC_ESCAPE.to_bytes(4, signed=True) + OUR_SYNC


@dataclass(frozen=True)
class Header:
    codec: Codec | None
    metadata: Mapping[str, str]
    sync: bytes = OUR_SYNC

    @staticmethod
    def read(reader: Reader, *, is_compressed: bool) -> Header:
        codec = codec_named(reader.text()) if is_compressed else None
        metadata = {reader.text(): reader.text() for _ in range(reader.int32())}
        return Header(codec, metadata, reader.take(_SYNC_BYTES))

    def __bytes__(self) -> bytes:
        codec = sized(self.codec.class_name.encode()) if self.codec else b""
        pairs = b"".join(sized(text.encode()) for pair in self.metadata.items() for text in pair)
        return codec + len(self.metadata).to_bytes(4) + pairs + self.sync

    def pass_sync(self, reader: Reader) -> None:
        if reader.take(_SYNC_BYTES) != self.sync:
            raise DamageError("File is corrupt! A sync mark differs from the header's")

    def unpacked(self, data: bytes) -> bytes:
        return self.codec.decompress(data) if self.codec else data

    def packed(self, data: bytes) -> bytes:
        return self.codec.compress(data) if self.codec else data
