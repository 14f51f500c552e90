"""Character sets and base 64."""

from __future__ import annotations

import binascii
import codecs
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.masks import mend
from hive_kernel.columns.nested import runs
from hive_kernel.columns.selection import Indices
from hive_kernel.columns.text_bytes import TextBytes, text_of
from hive_kernel.datatypes import BINARY, BOOLEAN, STRING
from hive_kernel.errors import ExecutionError
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.text_calls import BYTES, TEXT, TEXT_LIKE, as_bytes, method, per_setting, takes

_BASE_64 = "^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"
_NOT_CHARSETS = ("idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7")
_NOT_BASE_64 = re.compile(r"(?s)=.*|[^A-Za-z0-9+/=]")


@scalar("base64", method(BYTES.or_null()), example=("base64(cast('Hive' AS BINARY))", "SGl2ZQ=="))
def to_base64(data: Column) -> Column:
    """Bytes as base 64 text."""
    # With each value filled out to whole groups of three bytes, one call encodes them all.
    missing = -np.diff(TextBytes(data).offsets) % 3
    filled = TextBytes(filled_out(data, [b"", b"\0", b"\0\0"], missing))
    digits = np.frombuffer(bytearray(binascii.b2a_base64(filled.data.data, newline=False)), np.uint8)
    offsets = filled.offsets // 3 * 4
    missing *= offsets[1:] > offsets[:-1]
    digits[runs(offsets[1:] - missing, missing)] = ord("=")
    return text_of(STRING, digits, offsets, filled.valid)


@scalar("unbase64", method(TEXT_LIKE, returns=BINARY), example=("unbase64('SGl2ZQ==')", "Hive"))
def from_base64(text: Column) -> Column:
    """The bytes that base 64 text stands for. Characters that have no place in it are skipped."""
    regular = Column(BOOLEAN, pc.match_substring_regex(text.array, _BASE_64)).values()
    given = TextBytes(text)
    source = given if regular.all() else TextBytes(given.cut(given.starts, given.ends, regular))
    data = np.frombuffer(binascii.a2b_base64(source.data.tobytes().replace(b"=", b"A")), np.uint8)
    groups = TextBytes(text_of(BINARY, data, source.offsets // 4 * 3, None))
    missing = source.ends - source.first(b"=")
    draft = groups.cut(groups.starts, groups.ends - missing, regular)
    return mend(draft, ~regular, lambda rest: map_values(_from_irregular_base64, BINARY, rest), text)


def _from_irregular_base64(text: str) -> bytes:
    digits = _NOT_BASE_64.sub("", text.replace("-", "+").replace("_", "/"))
    return binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")


def filled_out(data: Column, endings: Sequence[bytes], choices: Indices) -> Column:
    """Each value with the ending that its row chooses."""
    chosen, nothing = Column.of(BINARY, endings).take(choices), pa.scalar(b"", BINARY.arrow)
    return Column(BINARY, pc.binary_join_element_wise(data.array, chosen.array, nothing))


@scalar("encode", takes(TEXT, TEXT, returns=BINARY), example=("hex(encode('é', 'ISO-8859-1'))", "E9"))
def encode(text: Column, charset: Column) -> Column:
    """The bytes of `text` in a character set such as UTF-8, UTF-16, ISO-8859-1 or GBK."""

    def in_charset(values: Column, name: str) -> Column:
        if _codec_of(name) == "utf-8":
            return as_bytes(values)
        return map_values(lambda value: encoded(value, name), BINARY, values)

    return per_setting(in_charset, BINARY, text, charset)


@scalar("decode", takes(BYTES.or_null(), TEXT), example=("decode(unhex('E9'), 'ISO-8859-1')", "é"))
def decode(data: Column, charset: Column) -> Column:
    """The text that bytes stand for in a character set."""

    def from_charset(values: Column, name: str) -> Column:
        if _codec_of(name) == "utf-8":
            with suppress(pa.ArrowInvalid):
                return Column(STRING, values.array.cast(STRING.arrow))
        return map_values(lambda raw: decoded(raw, name), STRING, values)

    return per_setting(from_charset, STRING, data, charset)


def encoded(text: str, charset: str, errors: str = "strict") -> bytes:
    codec = _codec_of(charset)
    try:
        if codec == "utf-16":  # Java writes big-endian on every machine
            return ("\ufeff" * bool(text) + text).encode("utf-16-be")
        return text.encode("utf-32-be" if codec == "utf-32" else codec, errors)
    except UnicodeError:
        raise ExecutionError(f"UnmappableCharacterException: {charset} cannot hold {text[:60]!r}") from None


def decoded(data: bytes, charset: str, errors: str = "strict") -> str:
    codec = _codec_of(charset)
    if codec in ("utf-16", "utf-32") and not data.startswith((b"\xff\xfe", "\ufeff".encode(f"{codec}-be"))):
        codec += "-be"
    try:
        return data.decode(codec, errors)
    except UnicodeError:
        raise ExecutionError(f"MalformedInputException: the bytes {data[:30].hex()} are not {charset}") from None


@lru_cache(32)
def _codec_of(charset: str) -> str:
    with suppress(LookupError, ValueError):
        " ".encode(charset)  # refuses the codecs that are not for text
        if (name := codecs.lookup(charset).name) not in _NOT_CHARSETS:
            return name
    raise ExecutionError(
        f"UnsupportedCharsetException {charset}", hint="Character sets have names such as UTF-8 and GBK."
    )
