"""Checksums and message digests."""

from __future__ import annotations

import hashlib
import zlib

from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.datatypes import BIGINT, STRING
from hive_kernel.functions.encodings.octets import as_bytes
from hive_kernel.functions.options import per_setting
from hive_kernel.functions.parameters import INTEGER, TEXT, TEXT_LIKE, method, takes
from hive_kernel.functions.registry import scalar

_MESSAGE = TEXT_LIKE.or_binary()
_SHA_2 = {1: "sha1", 0: "sha256", 224: "sha224", 256: "sha256", 384: "sha384", 512: "sha512"}


def digests(message: Column, algorithm: str) -> Column:
    """The digest of each value's bytes, in hexadecimal."""
    start = getattr(hashlib, algorithm)
    return map_values(lambda raw: start(raw).hexdigest(), STRING, as_bytes(message))


@scalar("md5", method(_MESSAGE), example=("md5('Hive')", "c05def664dae0985e5984993db2b69a0"))
def md5(message: Column) -> Column:
    """The MD5 digest, as 32 hexadecimal digits."""
    return digests(message, "md5")


@scalar("sha1 sha", method(_MESSAGE), example=("sha1('Hive')", "f116ccf7e3b9c7799c8dd97ffe97a64fc92a9dac"))
def sha1(message: Column) -> Column:
    """The SHA-1 digest, as 40 hexadecimal digits."""
    return digests(message, "sha1")


@scalar("sha2", takes(TEXT.or_binary(), INTEGER.constant()), example=("length(sha2('Hive', 256))", "64"))
def sha2(message: Column, bits: Column) -> Column:
    """The SHA-2 digest of 224, 256, 384 or 512 bits (0 means 256, 1 SHA-1) in hexadecimal, else NULL."""

    def of_size(messages: Column, size: int) -> Column:
        return digests(messages, _SHA_2[size]) if size in _SHA_2 else Column.constant(STRING, None, len(messages))

    return per_setting(of_size, STRING, message, bits)


@scalar("crc32", method(_MESSAGE, returns=BIGINT), example=("crc32('Hive')", "2086606022"))
def crc32(message: Column) -> Column:
    """The CRC-32 checksum."""
    return map_values(zlib.crc32, BIGINT, as_bytes(message))
