"""Hadoop's compression codecs, which text files, SequenceFiles and RCFiles share."""

from __future__ import annotations

import bz2
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa

from hive_kernel.core.errors import ExecutionError, UnsupportedError
from hive_kernel.core.memory import require_free
from hive_kernel.core.settings import Settings
from hive_kernel.storage.formats.errors import DamageError

MAX_DECOMPRESSED_BYTES = 2**31

_PACKAGE = "org.apache.hadoop.io.compress"
_GZIP_WINDOW = 31
_FIRST_STEP = 2**24
_SNAPPY_BLOCK = 2**17  # Hadoop's read buffer is twice as large.
_MAX_SNAPPY_RATIO = 32


class Decompressor(Protocol):
    def feed(self, compressed: bytes, *, is_last: bool) -> bytes:
        """What the next bytes unpack to. They may end anywhere, unless they are the last."""


@dataclass(frozen=True)
class Codec:
    class_name: str
    suffix: str
    compress: Callable[[bytes], bytes]
    decompressor: Callable[[], Decompressor]

    def decompress(self, compressed: bytes) -> bytes:
        return self.decompressor().feed(compressed, is_last=True)


class _Streams:
    """Streams may follow one another, as `cat a.gz b.gz` leaves them."""

    def __init__(self, new_stream: Callable[[], Any]) -> None:
        self._new_stream = new_stream
        self._stream: Any = None

    def feed(self, compressed: bytes, *, is_last: bool) -> bytes:
        parts: list[bytes] = []
        size, has_more = 0, False
        while compressed or has_more:
            if self._stream is None or self._stream.eof:
                if self._stream and not (compressed := compressed.lstrip(b"\0")):
                    break
                self._stream = self._new_stream()
            step = min(max(size, _FIRST_STEP), MAX_DECOMPRESSED_BYTES + 1 - size)
            # The step doubles the size and copies the rest of the input, and in the end the parts are joined.
            require_free(3 * size + len(compressed))
            try:
                parts.append(self._stream.decompress(compressed, step))
            except (zlib.error, OSError) as error:
                raise DamageError(str(error)) from error
            require_unpackable(size := size + len(parts[-1]))
            # bz2 keeps the rest of its input to itself, and may stop short of a block that it has all of.
            has_more = bool(parts[-1]) and not self._stream.eof
            compressed = self._stream.unused_data if self._stream.eof else getattr(self._stream, "unconsumed_tail", b"")
        if is_last and self._stream and not self._stream.eof:
            raise DamageError("Unexpected end of input stream")
        return b"".join(parts)


class _SnappyBlocks:
    """Each block is its uncompressed size, then chunks that each start with their compressed size."""

    def __init__(self) -> None:
        self._rest = b""
        self._missing = 0  # of the current block

    def feed(self, compressed: bytes, *, is_last: bool) -> bytes:
        data, parts, at = self._rest + compressed, [], 0
        while at + 4 <= len(data):
            size = int.from_bytes(data[at : at + 4])
            if self._missing <= 0:
                self._missing, at = size, at + 4
            elif at + 4 + size <= len(data):
                parts.append(_decompress_snappy_chunk(data[at + 4 : (at := at + 4 + size)]))
                self._missing -= len(parts[-1])
            else:
                break
        self._rest = data[at:]
        if is_last and (self._missing > 0 or self._rest.strip(b"\0")):
            raise DamageError("Unexpected end of input stream")
        return b"".join(parts)


def require_unpackable(size: int) -> None:
    if size > MAX_DECOMPRESSED_BYTES:
        raise UnsupportedError(
            f"A compressed block or line may unpack to {MAX_DECOMPRESSED_BYTES >> 30} GB at most",
            hint="Unpack the file before loading it.",
        )


def _compress_snappy(data: bytes) -> bytes:
    parts = []
    for start in range(0, len(data), _SNAPPY_BLOCK):
        block = data[start : start + _SNAPPY_BLOCK]
        compressed = pa.compress(block, "snappy", asbytes=True)
        parts += [len(block).to_bytes(4), len(compressed).to_bytes(4), compressed]
    return b"".join(parts) or bytes(4)


def _decompress_snappy_chunk(chunk: bytes) -> bytes:
    import cramjam

    try:
        if not 0 < cramjam.snappy.decompress_raw_len(chunk) <= _MAX_SNAPPY_RATIO * len(chunk):
            raise DamageError("a Snappy block has an impossible size")
        return bytes(cramjam.snappy.decompress_raw(chunk))
    except cramjam.DecompressionError as error:
        raise DamageError(str(error)) from error


_inflate = partial(_Streams, zlib.decompressobj)
_CODECS = (
    Codec(f"{_PACKAGE}.DefaultCodec", ".deflate", zlib.compress, _inflate),
    Codec(f"{_PACKAGE}.DeflateCodec", ".deflate", zlib.compress, _inflate),
    Codec(
        f"{_PACKAGE}.GzipCodec",
        ".gz",
        partial(zlib.compress, wbits=_GZIP_WINDOW),
        partial(_Streams, partial(zlib.decompressobj, _GZIP_WINDOW)),
    ),
    Codec(f"{_PACKAGE}.BZip2Codec", ".bz2", bz2.compress, partial(_Streams, bz2.BZ2Decompressor)),
    Codec(f"{_PACKAGE}.SnappyCodec", ".snappy", _compress_snappy, _SnappyBlocks),
)
_BY_SUFFIX = {codec.suffix: codec for codec in _CODECS}
_UNSUPPORTED = {".lzo": "LzopCodec", ".lzo_deflate": "LzoCodec", ".lz4": "Lz4Codec", ".zst": "ZStandardCodec"}


def codec_named(class_name: str) -> Codec:
    for codec in _CODECS:
        if codec.class_name == class_name:
            return codec
    raise UnsupportedError(
        f"Compression codec {class_name} was not found.",
        hint=f"The codecs are DefaultCodec, GzipCodec, BZip2Codec and SnappyCodec, in {_PACKAGE}.",
    )


def is_compressed(filename: str) -> bool:
    return filename.endswith(tuple(_BY_SUFFIX))


def codec_of_file(path: Path) -> Codec | None:
    """As in Hadoop, only its suffix shows that a text file is compressed."""
    if path.suffix in _UNSUPPORTED:
        return codec_named(f"{_UNSUPPORTED[path.suffix]}, which {path} needs,")
    return _BY_SUFFIX.get(path.suffix)


def output_codec(settings: Settings) -> Codec | None:
    if not settings.flag("hive.exec.compress.output"):
        return None
    return codec_named(settings.get("mapreduce.output.fileoutputformat.compress.codec") or _CODECS[0].class_name)


def chosen_compression(option: str, value: str, choices: Mapping[str, str]) -> str:
    """A library's name for the compression that a format's own property asks for."""
    if value.upper() not in choices:
        raise ExecutionError(f"{option} cannot be '{value}'", hint=f"It takes {', '.join(choices)}.")
    return choices[value.upper()]
