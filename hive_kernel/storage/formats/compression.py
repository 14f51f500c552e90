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
from hive_kernel.storage.formats.failures import DamageError

LARGEST_UNPACKED = 2**31

_PACKAGE = "org.apache.hadoop.io.compress"
_GZIP_WINDOW = 31
_FIRST_STEP = 2**24
_SNAPPY_BLOCK = 2**17  # Hadoop's reader has room for twice as much.
_SNAPPY_BEST_RATIO = 32


@dataclass(frozen=True)
class Codec:
    class_name: str
    suffix: str
    compress: Callable[[bytes], bytes]
    decompress: Callable[[bytes], bytes]


def _unpack_streams(new_decompressor: Callable[[], Any], packed: bytes) -> bytes:
    """Streams may follow one another, as `cat a.gz b.gz` leaves them."""
    parts: list[bytes] = []
    size, decompressor = 0, new_decompressor()
    while packed or (parts and not decompressor.eof):
        step = min(max(size, _FIRST_STEP), LARGEST_UNPACKED + 1 - size)
        # The step doubles the size and copies the rest of the input, and in the end the parts are joined.
        require_free(3 * size + len(packed))
        try:
            parts.append(decompressor.decompress(packed, step))
        except (zlib.error, OSError) as error:
            raise DamageError(str(error)) from error
        if (size := size + len(parts[-1])) > LARGEST_UNPACKED:
            raise UnsupportedError(
                f"A compressed file or block may unpack to {LARGEST_UNPACKED >> 30} GB at most",
                hint="Unpack the file before loading it: plain text is read in pieces.",
            )
        if decompressor.eof:
            if packed := decompressor.unused_data.lstrip(b"\0"):
                decompressor = new_decompressor()
        elif len(parts[-1]) < step:
            raise DamageError("Unexpected end of input stream")
        else:
            packed = getattr(decompressor, "unconsumed_tail", b"")  # bz2 keeps its own.
    return b"".join(parts)


def _pack_snappy(data: bytes) -> bytes:
    parts = []
    for start in range(0, len(data), _SNAPPY_BLOCK):
        block = data[start : start + _SNAPPY_BLOCK]
        packed = pa.compress(block, "snappy", asbytes=True)
        parts += [len(block).to_bytes(4), len(packed).to_bytes(4), packed]
    return b"".join(parts) or bytes(4)


def _unpack_snappy(packed: bytes) -> bytes:
    """Each block is its unpacked size, then chunks that each start with their packed size."""
    parts, at = [], 0
    while at < len(packed):
        missing, at = int.from_bytes(packed[at : at + 4]), at + 4
        while missing > 0:
            end = at + 4 + int.from_bytes(packed[at : at + 4])
            parts.append(_unpack_snappy_chunk(packed[at + 4 : end]))
            missing, at = missing - len(parts[-1]), end
    return b"".join(parts)


def _unpack_snappy_chunk(chunk: bytes) -> bytes:
    import cramjam

    try:
        if not 0 < cramjam.snappy.decompress_raw_len(chunk) <= _SNAPPY_BEST_RATIO * len(chunk):
            raise DamageError("a Snappy block has an impossible size")
        return bytes(cramjam.snappy.decompress_raw(chunk))
    except cramjam.DecompressionError as error:
        raise DamageError(str(error)) from error


_inflate = partial(_unpack_streams, zlib.decompressobj)
_CODECS = (
    Codec(f"{_PACKAGE}.DefaultCodec", ".deflate", zlib.compress, _inflate),
    Codec(f"{_PACKAGE}.DeflateCodec", ".deflate", zlib.compress, _inflate),
    Codec(
        f"{_PACKAGE}.GzipCodec",
        ".gz",
        partial(zlib.compress, wbits=_GZIP_WINDOW),
        partial(_unpack_streams, partial(zlib.decompressobj, _GZIP_WINDOW)),
    ),
    Codec(f"{_PACKAGE}.BZip2Codec", ".bz2", bz2.compress, partial(_unpack_streams, bz2.BZ2Decompressor)),
    Codec(f"{_PACKAGE}.SnappyCodec", ".snappy", _pack_snappy, _unpack_snappy),
)
_BY_SUFFIX = {codec.suffix: codec for codec in _CODECS}
_NOT_BUILT = {".lzo": "LzopCodec", ".lzo_deflate": "LzoCodec", ".lz4": "Lz4Codec", ".zst": "ZStandardCodec"}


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
    """As in Hadoop, only the name tells that a text file is compressed."""
    if path.suffix in _NOT_BUILT:
        return codec_named(f"{_NOT_BUILT[path.suffix]}, which {path} needs,")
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
