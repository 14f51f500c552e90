"""Hadoop's compression codecs, which text files, SequenceFiles and RCFiles share."""

from __future__ import annotations

import bz2
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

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


@dataclass(frozen=True)
class Codec:
    class_name: str
    suffix: str
    compress: Callable[[bytes], bytes]
    decompress: Callable[[bytes], bytes]


def _decompress_streams(new_decompressor: Callable[[], Any], compressed: bytes) -> bytes:
    """Streams may follow one another, as `cat a.gz b.gz` leaves them."""
    parts: list[bytes] = []
    size, decompressor = 0, new_decompressor()
    while compressed or (parts and not decompressor.eof):
        step = min(max(size, _FIRST_STEP), MAX_DECOMPRESSED_BYTES + 1 - size)
        # The step doubles the size and copies the rest of the input, and in the end the parts are joined.
        require_free(3 * size + len(compressed))
        try:
            parts.append(decompressor.decompress(compressed, step))
        except (zlib.error, OSError) as error:
            raise DamageError(str(error)) from error
        if (size := size + len(parts[-1])) > MAX_DECOMPRESSED_BYTES:
            raise UnsupportedError(
                f"A compressed file or block may unpack to {MAX_DECOMPRESSED_BYTES >> 30} GB at most",
                hint="Unpack the file before loading it: plain text is read one split at a time.",
            )
        if decompressor.eof:
            if compressed := decompressor.unused_data.lstrip(b"\0"):
                decompressor = new_decompressor()
        elif len(parts[-1]) < step:
            raise DamageError("Unexpected end of input stream")
        else:
            compressed = getattr(decompressor, "unconsumed_tail", b"")  # bz2 keeps its own.
    return b"".join(parts)


def _compress_snappy(data: bytes) -> bytes:
    parts = []
    for start in range(0, len(data), _SNAPPY_BLOCK):
        block = data[start : start + _SNAPPY_BLOCK]
        compressed = pa.compress(block, "snappy", asbytes=True)
        parts += [len(block).to_bytes(4), len(compressed).to_bytes(4), compressed]
    return b"".join(parts) or bytes(4)


def _decompress_snappy(compressed: bytes) -> bytes:
    """Each block is its uncompressed size, then chunks that each start with their compressed size."""
    parts, at = [], 0
    while at < len(compressed):
        missing, at = int.from_bytes(compressed[at : at + 4]), at + 4
        while missing > 0:
            end = at + 4 + int.from_bytes(compressed[at : at + 4])
            parts.append(_decompress_snappy_chunk(compressed[at + 4 : end]))
            missing, at = missing - len(parts[-1]), end
    return b"".join(parts)


def _decompress_snappy_chunk(chunk: bytes) -> bytes:
    import cramjam

    try:
        if not 0 < cramjam.snappy.decompress_raw_len(chunk) <= _MAX_SNAPPY_RATIO * len(chunk):
            raise DamageError("a Snappy block has an impossible size")
        return bytes(cramjam.snappy.decompress_raw(chunk))
    except cramjam.DecompressionError as error:
        raise DamageError(str(error)) from error


_inflate = partial(_decompress_streams, zlib.decompressobj)
_CODECS = (
    Codec(f"{_PACKAGE}.DefaultCodec", ".deflate", zlib.compress, _inflate),
    Codec(f"{_PACKAGE}.DeflateCodec", ".deflate", zlib.compress, _inflate),
    Codec(
        f"{_PACKAGE}.GzipCodec",
        ".gz",
        partial(zlib.compress, wbits=_GZIP_WINDOW),
        partial(_decompress_streams, partial(zlib.decompressobj, _GZIP_WINDOW)),
    ),
    Codec(f"{_PACKAGE}.BZip2Codec", ".bz2", bz2.compress, partial(_decompress_streams, bz2.BZ2Decompressor)),
    Codec(f"{_PACKAGE}.SnappyCodec", ".snappy", _compress_snappy, _decompress_snappy),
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
