"""Text as the bytes of a character set, and back."""

from __future__ import annotations

import codecs
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial

import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.datatypes import BINARY, STRING, DataType
from hive_kernel.errors import ExecutionError
from hive_kernel.functions.encodings.octets import as_bytes
from hive_kernel.functions.options import per_setting
from hive_kernel.functions.parameters import BYTES, TEXT, takes
from hive_kernel.functions.registry import scalar

_NOT_CHARSETS = ("idna", "punycode", "raw-unicode-escape", "unicode-escape", "utf-7")


@lru_cache(32)
def _codec_of(charset: str) -> str:
    with suppress(LookupError, ValueError):
        " ".encode(charset)  # refuses the codecs that are not for text
        if (name := codecs.lookup(charset).name) not in _NOT_CHARSETS:
            return name
    raise ExecutionError(
        f"UnsupportedCharsetException {charset}", hint="Character sets have names such as UTF-8 and GBK."
    )


_CHARSET = TEXT.checked_by(_codec_of)


@scalar("encode", takes(TEXT, _CHARSET, returns=BINARY), example=("hex(encode('é', 'ISO-8859-1'))", "E9"))
def encode(text: Column, charset: Column) -> Column:
    """The bytes of `text` in a character set such as UTF-8, UTF-16, ISO-8859-1 or GBK."""

    def in_charset(values: Column, name: str, errors: str) -> Column:
        if _codec_of(name) == "utf-8":
            return as_bytes(values)
        return map_values(lambda value: encoded(value, name, errors), BINARY, values)

    return _per_charset(in_charset, BINARY, text, charset)


@scalar("decode", takes(BYTES.or_null(), _CHARSET), example=("decode(unhex('E9'), 'ISO-8859-1')", "é"))
def decode(data: Column, charset: Column) -> Column:
    """The text that bytes stand for in a character set."""

    def from_charset(values: Column, name: str, errors: str) -> Column:
        if _codec_of(name) == "utf-8":
            with suppress(pa.ArrowInvalid):
                return Column(STRING, values.array.cast(STRING.arrow))
        return map_values(lambda raw: decoded(raw, name, errors), STRING, values)

    return _per_charset(from_charset, STRING, data, charset)


def _per_charset(convert: Callable[..., Column], returns: DataType, values: Column, charset: Column) -> Column:
    """Hive is strict only with a constant. With any other it replaces what cannot be converted."""
    errors = "strict" if charset.is_constant else "replace"
    return per_setting(partial(convert, errors=errors), returns, values, charset)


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
