"""Character sets and base 64."""

from __future__ import annotations

import binascii
import codecs
import re
from contextlib import suppress
from functools import lru_cache

import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.datatypes import BINARY, STRING
from hive_kernel.errors import ExecutionError
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.text_calls import BYTES, TEXT, TEXT_LIKE, as_bytes, method, per_setting, takes

_NOT_BASE_64 = re.compile(r"(?s)=.*|[^A-Za-z0-9+/=]")


@scalar("base64", method(BYTES.or_null()), example=("base64(cast('Hive' AS BINARY))", "SGl2ZQ=="))
def to_base64(data: Column) -> Column:
    """Bytes as base 64 text."""
    return map_values(lambda raw: binascii.b2a_base64(raw, newline=False), STRING, data)


@scalar("unbase64", method(TEXT_LIKE, returns=BINARY), example=("unbase64('SGl2ZQ==')", "Hive"))
def from_base64(text: Column) -> Column:
    """The bytes that base 64 text stands for. Characters that have no place in it are skipped."""
    return map_values(_from_base64, BINARY, text)


def _from_base64(text: str) -> bytes:
    try:
        return binascii.a2b_base64(text, strict_mode=True)
    except ValueError:
        digits = _NOT_BASE_64.sub("", text.replace("-", "+").replace("_", "/"))
        return binascii.a2b_base64(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")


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
        raise ExecutionError(
            f"MalformedInputException: the bytes {data[:30].hex()} are not {charset}"
        ) from None


@lru_cache(32)
def _codec_of(charset: str) -> str:
    try:
        " ".encode(charset)  # refuses the codecs that are not character sets
    except (LookupError, ValueError):
        raise ExecutionError(
            f"UnsupportedCharsetException {charset}", hint="Character sets have names such as UTF-8 and GBK."
        ) from None
    return codecs.lookup(charset).name
