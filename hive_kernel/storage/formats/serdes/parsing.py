"""Parsing primitive values from a file's text. The rules are stricter than CAST's, and an invalid value is NULL."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts import cast_quietly
from hive_kernel.compute.casts.parsing import parse_integers
from hive_kernel.compute.columns.buffers import windows
from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.decimals import Exact
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.java.times.moments import dates_of
from hive_kernel.compute.java.times.parsing import WHOLE_TIMESTAMP, read_dates
from hive_kernel.compute.java.times.patterns import PatternField, compile_pattern
from hive_kernel.compute.java.times.rules import time_rules
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BINARY, BOOLEAN, DATE, STRING, TIMESTAMP, DataType, DecimalType
from hive_kernel.core.errors import UnsupportedError
from hive_kernel.core.versions import DECIMAL_FIELDS_ARE_TRIMMED, JAVA_TIME_CLASSES, TIMESTAMPS_HAVE_NO_ZONE
from hive_kernel.storage.formats.arrays import contents_of, decoded, lengths_of, on_distinct
from hive_kernel.storage.formats.misreads.values import ValueWatch
from hive_kernel.storage.formats.spans import Spans

_BASE64 = re.compile(rb"[\w+/=\- \t\r\n]*")
_URL_SAFE_ALPHABET = bytes.maketrans(b"-_", b"+/")

_MILLIS = "millis"
_EPOCH = datetime(1970, 1, 1)
# The `strptime` directive for each length of a pattern letter's run. The last also serves longer runs.
_DIRECTIVES = {"y": "YyY", "Y": "YyY", "M": "mmbB", "E": "aaaA", **dict(zip("dDHhmsSaZX", "djHIMSfpzz", strict=True))}
_MAX_DIGITS = {"y": 4, "Y": 4, "D": 3}

_WORD = 8
_MIN_FAST_PATH_ROWS = 256
_EVERY_BYTE = 0x0101010101010101
_LAST_BYTES = np.array([2**64 - 256 ** (_WORD - count) for count in range(_WORD + 1)], np.uint64)
_POINT = ord(".") ^ ord("0")


def read_primitive(
    raw: pa.Array, type_: DataType, watch: ValueWatch, context: Context, timestamp_formats: Sequence[str] = ()
) -> Column:
    """Parse a column from the text of its values, given as large binaries."""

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
    if type_.is_integral:  # Not by CAST, which skips blanks in Hive 4.
        return parse_integers(text, type_)
    if type_ == DATE:
        with suppress(pa.ArrowInvalid):
            return Column(DATE, array.cast(DATE.arrow))
        if (rules := time_rules(context.settings)).is_java_time:
            moments = read_dates(text, rules, takes_t=False)
            return dates_of(moments.days, moments.valid, rules.calendar)
        text = _where(array, pc.match_substring_regex(array, r"^\d{4}-\d\d?-\d\d?$"))
    elif type_ == TIMESTAMP:
        usual = cast_quietly(_with_time_of_day(array, context), TIMESTAMP, context)
        if not timestamp_formats:
            return usual
        zone = UTC if context.settings.has(TIMESTAMPS_HAVE_NO_ZONE) else context.zone
        return _parse_formatted(text, timestamp_formats, usual, zone)
    elif isinstance(type_, DecimalType) and b" " in bytes(contents_of(array)):
        if context.settings.has(DECIMAL_FIELDS_ARE_TRIMMED):
            return cast_quietly(text, type_, context)
        text = _where(array, pc.invert(pc.match_substring(array, " ")))
    return cast_quietly(text, type_, context)


def parse_binary(raw: pa.Array) -> Column:
    """Base64 where it can be read as that, and otherwise the bytes themselves."""
    return map_values(_from_base64, BINARY, Column(BINARY, raw))


def read_short_numbers(spans: Spans, type_: DataType) -> Column | None:
    """A fast path for the most common numbers in a text file: unsigned, with at most sixteen characters.

    Eight digits are loaded as one 64-bit word and combined in three multiplications (SWAR), with no string made.
    Returns None unless every value fits the type and is plain digits, with any decimal point in the same place.
    """
    if not (type_.is_integral or isinstance(type_, DecimalType)):
        return None
    if len(spans) < _MIN_FAST_PATH_ROWS or spans.valid is not None:
        return None
    lengths, first = spans.lengths, spans[:1].to_list()[0]
    if lengths.min() < 1 or lengths.max() > 2 * _WORD or not first.replace(b".", b"", 1).isdigit():
        return None
    scale = len(first.partition(b".")[2])
    keeps_fraction = isinstance(type_, DecimalType) and type_.scale > 0  # Losing one earns a notice.
    if scale >= _WORD or (scale and not keeps_fraction) or (numbers := _last_digits(spans, scale)) is None:
        return None
    if len(long := np.flatnonzero(lengths > _WORD)):
        if (leading := _last_digits(Spans(spans.data, spans.starts[long], spans.ends[long] - _WORD), 0)) is None:
            return None
        numbers[long] += leading * 10 ** (_WORD - bool(scale))
    largest = int(numbers.max())
    if isinstance(type_, DecimalType):
        decimals = Exact(numbers, scale, largest).to_column(type_)
        return None if decimals.has_nulls else decimals
    kind = type_.arrow.to_pandas_dtype()
    return Column.from_numpy(type_, numbers.astype(kind, copy=False)) if largest <= np.iinfo(kind).max else None


def _from_base64(value: bytes) -> bytes:
    if not _BASE64.fullmatch(value):
        return value
    digits = value.partition(b"=")[0].translate(_URL_SAFE_ALPHABET, b" \t\r\n")
    return base64.b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + b"==") or value


def _booleans(array: pa.Array, extended: bool) -> Column:
    words = ["true", "false", "t", "f", "1", "0"][: None if extended else 2]
    places = pc.index_in(pc.ascii_lower(array), pa.array(words, STRING.arrow))
    return Column(BOOLEAN, pa.array([True, False] * 3).take(places))


def _with_time_of_day(array: pa.Array, context: Context) -> Column:
    """Unlike CAST, a file may not leave the time out, or give more than nine digits after the point."""
    if context.settings.has(JAVA_TIME_CLASSES):
        return _where(array, pc.match_substring_regex(array, WHOLE_TIMESTAMP))
    fits = pc.match_substring(array, ":")
    if lengths_of(array).max(initial=0) > len("2020-1-1 0:0:0.123456789"):
        fits = pc.and_not(fits, pc.match_substring_regex(array, r"\.\d{10}"))
    return _where(array, fits)


def _where(array: pa.Array, condition: pa.Array) -> Column:
    if pc.all(condition).as_py():
        return Column(STRING, array)
    return Column(STRING, pc.if_else(condition, array, pa.scalar(None, STRING.arrow)))


def _parse_formatted(text: Column, patterns: Sequence[str], usual: Column, zone: tzinfo) -> Column:
    """Parse with the Joda patterns of timestamp.formats. A value that fits none keeps its value in `usual`."""
    parsers = [_from_millis if pattern.lower() == _MILLIS else _parser(pattern) for pattern in patterns]

    def read(value: str) -> Decimal | None:
        for parser in parsers:
            with suppress(ValueError, OverflowError, re.error):
                time = parser(value)
                wall = time.astimezone(zone).replace(tzinfo=None) if time.tzinfo else time
                return Decimal((wall - _EPOCH) // timedelta(milliseconds=1)).scaleb(-3)
        return None

    return Column(TIMESTAMP, pc.coalesce(map_values(read, TIMESTAMP, text).array, usual.array))


def _from_millis(value: str) -> datetime:
    if not (match := re.fullmatch(r"(-?[0-9]+)(\.[0-9]+)?", value)):
        raise ValueError(value)
    return _EPOCH.replace(tzinfo=UTC) + timedelta(milliseconds=int(match[1]))


def _parser(pattern: str) -> Callable[[str], datetime]:
    """Joda reads up to as many digits as there are letters S, and keeps three. `strptime` reads up to six."""
    format_, parts = _strptime_format(pattern), compile_pattern(pattern)
    at = next((at for at, part in enumerate(parts) if isinstance(part, PatternField) and part.letter == "S"), None)
    if at is None:
        return lambda value: datetime.strptime(value, format_)
    before, fraction = "".join(map(_shape, parts[:at])), parts[at]
    assert isinstance(fraction, PatternField)
    shape = re.compile(rf"({before})([0-9]{{1,{fraction.width}}})({''.join(map(_shape, parts[at + 1 :]))})", re.I)

    def parse(value: str) -> datetime:
        if not (match := shape.fullmatch(value)):
            raise ValueError(value)
        return datetime.strptime(f"{match[1]}{match[2][:3]:0<6}{match[3]}", format_)

    return parse


def _shape(part: PatternField | str) -> str:
    """A regular expression that finds where the part ends, and leaves checking it to `strptime`."""
    if not isinstance(part, PatternField):
        return re.escape(part)
    if part.is_number:
        max_digits = 2 if part.letter in "yY" and part.width == 2 else max(part.width, _MAX_DIGITS.get(part.letter, 2))
        return f"[0-9]{{1,{max_digits}}}"
    return "(?:Z|[-+][0-9:]+)" if part.letter in "ZX" else "[a-z]+"


def _strptime_format(pattern: str) -> str:
    parts = []
    for part in compile_pattern(pattern):
        if not isinstance(part, PatternField):
            parts.append(part.replace("%", "%%"))
        elif part.letter in _DIRECTIVES:
            parts.append("%" + _DIRECTIVES[part.letter][: part.width][-1])
        else:
            raise UnsupportedError(f"timestamp.formats cannot take the pattern letter {part.letter} here")
    return "".join(parts)


def _last_digits(spans: Spans, scale: int) -> Numbers | None:
    """The value of the last eight characters of each row, without the decimal point."""
    words = _words_ending_at(spans) ^ np.uint64(ord("0") * _EVERY_BYTE)
    words &= _LAST_BYTES.take(spans.lengths, mode="clip")
    if scale and not _drop_point(words, scale):
        return None
    # Adding 118 to a byte sets its top bit unless it is 0 to 9.
    if np.bitwise_or.reduce(words | (words + np.uint64(118 * _EVERY_BYTE))) & np.uint64(128 * _EVERY_BYTE):
        return None
    return _combined(words)


def _words_ending_at(spans: Spans) -> Numbers:
    words: Numbers = windows(spans.octets, "<u8")[spans.ends - _WORD]
    for row, end in enumerate(spans.ends[: np.searchsorted(spans.ends, _WORD)]):
        words[row] = int.from_bytes(spans.data[:end].rjust(_WORD), "little")
    return words


def _drop_point(words: Numbers, scale: int) -> bool:
    """Move the digits before the point up over it, in place. False where a word has no point there."""
    before = words & ~_LAST_BYTES[scale]
    if ((before >> 8 * (_WORD - 1 - scale)) != _POINT).any():
        return False
    words &= _LAST_BYTES[scale]
    words |= (before & ~_LAST_BYTES[scale + 1]) << 8
    return True


def _combined(words: Numbers) -> Numbers:
    """Neighbouring digits become pairs, pairs become fours, and the fours one number; all in place."""
    for bits, factor, mask in (8, 10, 0x00FF00FF00FF00FF), (16, 100, 0x0000FFFF0000FFFF), (32, 10_000, 0):
        words *= np.uint64((factor << bits) + 1)
        words >>= bits
        if mask:
            words &= np.uint64(mask)
    return words.view(np.int64)
