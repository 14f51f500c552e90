"""Primitive values from their text in a file. The rules are stricter than CAST's; a misfit is NULL."""

from __future__ import annotations

import base64
import re
from collections.abc import Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.casts import cast_quietly
from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.context import Context
from hive_kernel.datatypes import BINARY, BOOLEAN, DATE, STRING, TIMESTAMP, DataType, DecimalType
from hive_kernel.formats.binaries import contents_of, decoded, lengths_of
from hive_kernel.formats.compacting import on_distinct
from hive_kernel.formats.misreads.values import ValueWatch

_BASE64 = re.compile(rb"[\w+/=\- \t\r\n]*")
_URL_SAFE_ALPHABET = bytes.maketrans(b"-_", b"+/")


def read_primitive(
    raw: pa.Array, type_: DataType, watch: ValueWatch, context: Context, timestamp_formats: Sequence[str] = ()
) -> Column:
    """A column from the large binaries that spell its values."""

    def convert(values: pa.Array) -> Column:
        text, is_garbled = decoded(values)
        if is_garbled:
            watch.garbled(values)
        column = parse(text, type_, context, timestamp_formats)
        watch.parsed(text, column)
        return column

    return on_distinct(raw, convert) if type_.is_text else convert(raw)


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
        if not timestamp_formats:
            return usual
        from hive_kernel.formats.serdes.timestamps import parse_formatted

        return parse_formatted(text, timestamp_formats, usual, context.zone)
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
    if lengths_of(array).max(initial=0) > len("2020-1-1 0:0:0.123456789"):
        fits = pc.and_not(fits, pc.match_substring_regex(array, r"\.\d{10}"))
    return _where(array, fits)


def _where(array: pa.Array, condition: pa.Array) -> Column:
    if pc.all(condition).as_py():
        return Column(STRING, array)
    return Column(STRING, pc.if_else(condition, array, pa.scalar(None, STRING.arrow)))
