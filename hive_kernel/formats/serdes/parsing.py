"""Primitive values from their text in a file. The rules are stricter than CAST's; a misfit is NULL."""

from __future__ import annotations

import base64
import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.casts import cast_quietly
from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, BOOLEAN, DATE, STRING, TIMESTAMP, DataType, DecimalType
from hive_kernel.formats.serdes.timestamps import parse_formatted
from hive_kernel.formats.spans import contents_of, offsets_of

_BASE64 = re.compile(rb"[\w+/=\- \t\r\n]*")
_URL_SAFE_ALPHABET = bytes.maketrans(b"-_", b"+/")


def decoded(raw: pa.Array) -> tuple[Column, bool]:
    """Large binaries as a STRING column, and whether bytes that are not UTF-8 had to be replaced."""
    if np.frombuffer(contents_of(raw), np.uint8).max(initial=0) < 0x80:
        return Column(STRING, raw.view(STRING.arrow)), False
    try:
        return Column(STRING, raw.cast(STRING.arrow)), False
    except pa.ArrowInvalid:
        return map_values(lambda value: value.decode(errors="replace"), STRING, Column(BINARY, raw)), True


def parse(text: Column, type_: DataType, context: Context, timestamp_formats: Sequence[str] = ()) -> Column:
    array = text.array
    if type_ == BOOLEAN:
        return _booleans(array, context.settings.flag("hive.lazysimple.extended_boolean_literal"))
    if type_ == DATE:
        with suppress(pa.ArrowInvalid):
            return Column(DATE, array.cast(DATE.arrow))
        text = _where(array, pc.match_substring_regex(array, r"^\d{4}-\d\d?-\d\d?$"))
    elif type_ == TIMESTAMP:
        usual = cast_quietly(_with_time_of_day(array), TIMESTAMP, context)
        return parse_formatted(text, timestamp_formats, usual, context.zone) if timestamp_formats else usual
    elif isinstance(type_, DecimalType) and b" " in bytes(contents_of(array)):
        text = _where(array, pc.invert(pc.match_substring(array, " ")))
    return cast_quietly(text, type_, context)


def parse_binary(raw: pa.Array) -> Column:
    """Base64 where it can be read as that, and otherwise the bytes themselves."""
    return map_values(_from_base64, BINARY, Column(BINARY, raw))


def _from_base64(value: bytes) -> bytes:
    if not _BASE64.fullmatch(value):
        return value
    digits = value.partition(b"=")[0].translate(_URL_SAFE_ALPHABET, b" \t\r\n")
    return base64.b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + b"==") or value


def _booleans(array: pa.Array, extended: bool) -> Column:
    words = ["true", "false", "t", "f", "1", "0"][: None if extended else 2]
    places = pc.index_in(pc.ascii_lower(array), pa.array(words, STRING.arrow))
    return Column(BOOLEAN, pa.array([True, False] * 3).take(places))


def _with_time_of_day(array: pa.Array) -> Column:
    """Unlike CAST, a file may not leave the time out, or give more than nine digits after the point."""
    fits = pc.match_substring(array, ":")
    if np.diff(offsets_of(array)).max(initial=0) > len("2020-1-1 0:0:0.123456789"):
        fits = pc.and_not(fits, pc.match_substring_regex(array, r"\.\d{10}"))
    return _where(array, fits)


def _where(array: pa.Array, condition: pa.Array) -> Column:
    if pc.all(condition).as_py():
        return Column(STRING, array)
    return Column(STRING, pc.if_else(condition, array, pa.scalar(None, STRING.arrow)))
