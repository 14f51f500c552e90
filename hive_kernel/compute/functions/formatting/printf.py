"""`printf`, which is Java's `String.format`. Each specifier is applied to a whole column."""

from __future__ import annotations

import decimal
import math
import re
import sys
from collections.abc import Sequence
from datetime import tzinfo
from decimal import MAX_PREC, ROUND_HALF_UP, Decimal
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts.numbers import convert_number
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.decimals import Rounding
from hive_kernel.compute.columns.mapping import map_values, per_option_of_many
from hive_kernel.compute.columns.sizes import check_text_size
from hive_kernel.compute.columns.text_bytes import joined
from hive_kernel.compute.functions.formatting.numbers import MAX_FIXED_PLACES, fixed_point
from hive_kernel.compute.functions.java_values import hash_codes, to_strings
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import PRIMITIVE, TEXT, takes
from hive_kernel.compute.functions.strings.letters import to_upper
from hive_kernel.compute.java.numbers import format_double
from hive_kernel.compute.java.times.calendar import civil
from hive_kernel.compute.java.times.formatting import format_moments, padded, text_of
from hive_kernel.compute.java.times.moments import MILLISECOND, Moments
from hive_kernel.compute.java.times.patterns import compile_pattern
from hive_kernel.compute.java.times.zoned import shown_in
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, DOUBLE, STRING, TIMESTAMP, DecimalType
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.versions import JAVA_TIME_CLASSES

# The SimpleDateFormat pattern for each `%t` conversion that has one.
_PATTERNS = {
    "H": "HH",
    "I": "hh",
    "k": "H",
    "l": "h",
    "M": "mm",
    "S": "ss",
    "L": "SSS",
    "N": "SSS'000000'",
    "p": "a",
    "B": "MMMM",
    "b": "MMM",
    "h": "MMM",
    "m": "MM",
    "A": "EEEE",
    "a": "EEE",
    "j": "DDD",
    "d": "dd",
    "e": "d",
    "Y": "yyyy",
    "y": "yy",
    "z": "Z",
    "Z": "z",
    "R": "HH:mm",
    "T": "HH:mm:ss",
    "r": "hh:mm:ss a",
    "D": "MM/dd/yy",
    "F": "yyyy-MM-dd",
    "c": "EEE MMM dd HH:mm:ss z yyyy",
}
_TIME_PARTS = frozenset([*_PATTERNS, "C", "Q", "s"])

_SPECIFIER = re.compile(r"%(?:([0-9]{1,9})\$)?([-#+ 0,(<]*)([0-9]{1,9})?(?:\.([0-9]{1,9}))?([tT]?.?)", re.DOTALL)
# The flags that each conversion allows; with a point, it allows a precision too.
_ALLOWED = {
    **dict.fromkeys("bhs", "-."),
    **dict.fromkeys("ct%", "-"),
    **dict.fromkeys("ox", "-#0"),
    "d": "-+ 0,(",
    "e": "-#+ 0(.",
    "f": "-#+ 0,(.",
    "g": "-+ 0,(.",
    "a": "-#+ 0.",
    "n": "",
}
_DEFAULT_PRECISION = 6
_HEXADECIMAL_PLACES = 13
_HALF_UP = decimal.Context(MAX_PREC, ROUND_HALF_UP)

_FIXED_TEXTS = {"%": "%", "n": "\n"}


class Specifier(NamedTuple):
    """One `%` specifier of Java's `Formatter`, and how it formats one number."""

    text: str
    flags: str
    width: int
    precision: int | None
    conversion: str  # in lower case
    is_upper: bool

    @staticmethod
    def of(match: re.Match[str]) -> Specifier:
        _, flags, width, precision, letters = match.groups("")
        conversion, flags = letters[:1].lower(), flags.replace("<", "")
        is_known = letters[1:] in _TIME_PARTS if conversion == "t" else conversion in _ALLOWED
        if not is_known or letters in ("D", "F", "O", "N"):
            raise ExecutionError(
                f"UnknownFormatConversionException Conversion = '{letters or '%'}'",
                hint="%% is a percent sign, %s any value, %d an integer and %.2f a fraction.",
            )
        unknown = set(flags + "." * bool(precision)) - set(_ALLOWED[conversion])
        clashing = len(set(flags)) < len(flags) or {"-", "0"} <= set(flags) or {"+", " "} <= set(flags)
        if unknown or clashing or (not width and ("-" in flags or "0" in flags)):
            raise ExecutionError(f"IllegalFormatException The flags, width and precision of {match[0]} do not fit")
        places = int(precision) if precision else None
        return Specifier(match[0], flags, int(width or 0), places, conversion, letters[0].isupper())

    @property
    def places(self) -> int:
        return _DEFAULT_PRECISION if self.precision is None else self.precision

    def integer(self, number: int, bits: int) -> str:
        if self.conversion == "d":
            return self._signed(number < 0, f"{abs(number):{self._grouping}}")
        prefix = {"o": "0", "x": "0x"}[self.conversion] if "#" in self.flags else ""
        return self._zero_filled(prefix, format(number % (1 << bits), self.conversion))

    def floating(self, number: float) -> str:
        if math.isnan(number):
            return "NaN"
        negative = math.copysign(1, number) < 0
        if math.isinf(number):
            return self._replace(width=0)._signed(negative, "Infinity")
        if self.conversion == "a":
            return self._signed(negative, self._hexadecimal(abs(number)), "0x")
        # Java rounds the digits that the number prints as, not its exact value.
        size = Decimal(format_double(abs(number)))
        if self.conversion == "g":
            digits = max(self.places, 1)
            size = decimal.Context(digits, ROUND_HALF_UP).plus(size)
            power = size.adjusted() if size else 0
            text = (
                self._plain(size, digits - power - 1) if -4 <= power < digits else self._exponential(size, digits - 1)
            )
        else:
            text = (self._plain if self.conversion == "f" else self._exponential)(size, self.places)
        return self._signed(negative, text)

    @property
    def _grouping(self) -> str:
        return "," * ("," in self.flags)

    def _plain(self, size: Decimal, places: int) -> str:
        rounded = size.quantize(Decimal(1).scaleb(-places, _HALF_UP), context=_HALF_UP)
        return f"{rounded:{self._grouping}f}" + "." * ("#" in self.flags and not places)

    def _exponential(self, size: Decimal, places: int) -> str:
        size = decimal.Context(places + 1, ROUND_HALF_UP).plus(size)
        power = size.adjusted() if size else 0
        return f"{self._plain(size.scaleb(-power, _HALF_UP), places)}e{power:+03}"

    def _hexadecimal(self, size: float) -> str:
        places = max(self.precision or 0, 1)
        if self.precision is not None and places < _HEXADECIMAL_PLACES:
            fraction, power = math.frexp(size)
            size = math.ldexp(round(math.ldexp(fraction, 4 * places + 1)), power - 4 * places - 1)
        whole, fraction_digits, exponent = re.split("[.p]", size.hex().removeprefix("0x"))
        return f"{whole}.{fraction_digits.rstrip('0').ljust(places, '0')}p{int(exponent)}"

    def _signed(self, negative: bool, digits: str, prefix: str = "") -> str:
        if negative and "(" in self.flags:
            return self._zero_filled("(", f"{digits})")
        sign = "-" if negative else "".join(flag for flag in self.flags if flag in "+ ")
        return self._zero_filled(sign + prefix, digits)

    def _zero_filled(self, prefix: str, digits: str) -> str:
        return prefix + (digits.rjust(self.width - len(prefix), "0") if "0" in self.flags else digits)


@scalar(
    "printf",
    takes(TEXT.or_null(), PRIMITIVE, least=1, variadic=True),
    grows=True,
    example=("printf('%s costs %,.2f', 'tea', 1234.5)", "tea costs 1,234.50"),
)
def printf(layout: Column, *values: Column, context: Context) -> Column:
    """The values in a layout of Java's `String.format`: %s, %d, %05d, %.2f, %x, %2$s and the rest."""
    if context.settings.has(JAVA_TIME_CLASSES):  # Hive's own Timestamp class prints no ".0", and %t refuses it.
        values = tuple(printed(each) if each.type == TIMESTAMP else shown_in(each, context.zone) for each in values)
    return per_option_of_many(partial(_format, zone=context.zone), STRING, values, layout)


def _format(values: Sequence[Column], length: int, layout: str, zone: tzinfo) -> Column:
    pieces: list[pa.Array] = []
    copied, used, position = 0, 0, 0
    for match in _SPECIFIER.finditer(layout):
        specifier = Specifier.of(match)
        check_text_size(length * max(specifier.width, specifier.places))
        if specifier.conversion in _FIXED_TEXTS:
            text: Column = Column.constant(STRING, _FIXED_TEXTS[specifier.conversion], length)
        else:
            if "<" not in match[2]:
                used += not match[1]
                position = int(match[1] or used)
            if not 1 <= position <= len(values):
                raise ExecutionError(f"MissingFormatArgumentException Format specifier '{match[0]}'")
            text = _convert(values[position - 1], specifier, zone)
        pieces += [pa.scalar(layout[copied : match.start()], STRING.arrow), _justify(text, specifier)]
        copied = match.end()
    ending = Column.constant(STRING, layout[copied:], length)
    return Column(STRING, joined(*pieces, ending.datum)) if pieces else ending


def _convert(values: Column, specifier: Specifier, zone: tzinfo) -> Column:
    if values.is_constant and len(values) > 1:
        return Constant(_convert(values.slice(0, 1), specifier, zone), len(values))
    if isinstance(values.type, DecimalType):
        values = convert_number(values, DOUBLE)
    type_, conversion = values.type, specifier.conversion
    if conversion == "b":
        truths = values.array.fill_null(False) if type_ == BOOLEAN else values.array.is_valid()
        return printed(Column(BOOLEAN, truths))
    if conversion == "s" or values.array.null_count == len(values):
        return to_strings(values)
    if conversion == "h":
        codes = Column.from_numpy(BIGINT, hash_codes(values).view(np.uint32).astype(np.int64), values.valid())
        return map_values("{:x}".format, STRING, codes)
    if conversion in "dox" and type_.is_integral:
        return _integers(values, specifier)
    if conversion in "efga" and type_.is_floating:
        return _fractions(values, specifier)
    if conversion == "c" and type_.is_integral and type_ != BIGINT:
        return map_values(_character, STRING, values)
    if conversion == "t" and type_ in (TIMESTAMP, BIGINT):
        return _time_part(values, specifier.text[-1], zone)
    raise ExecutionError(
        f"IllegalFormatConversionException {specifier.text} cannot take a value of type {type_}",
        hint="%d takes integers, %f takes fractions, and %s takes anything.",
    )


def _integers(values: Column, specifier: Specifier) -> Column:
    if specifier.conversion == "d" and specifier.flags in ("", "-"):
        return printed(values)
    if specifier.conversion == "d" and specifier.flags == "0":
        return Column(STRING, pc.utf8_zero_fill(printed(values).array, specifier.width))
    return map_values(lambda number: specifier.integer(number, values.type.arrow.bit_width), STRING, values)


def _fractions(values: Column, specifier: Specifier) -> Column:
    def one_by_one(rest: Column) -> Column:
        return map_values(specifier.floating, STRING, rest)

    if specifier.conversion != "f" or specifier.flags.strip("-,") or specifier.places > MAX_FIXED_PLACES:
        return one_by_one(values)
    result, inexact = fixed_point(values, specifier.places, Rounding.HALF_UP, grouped="," in specifier.flags)
    return patch_rows(result, inexact, one_by_one, values)


def _character(code: int) -> str:
    if not 0 <= code <= sys.maxunicode:
        raise ExecutionError(f"IllegalFormatCodePointException Code point = {code:#x}")
    return chr(code).encode(errors="replace").decode()


def _justify(text: Column, specifier: Specifier) -> pa.Array:
    array = text.array.fill_null("null")
    if specifier.precision is not None:
        cut = pc.utf8_slice_codeunits(array, 0, specifier.precision)
        array = cut if specifier.conversion in "bhs" else pc.coalesce(text.array, cut)
    if specifier.is_upper:
        array = to_upper(Column(STRING, array)).array
    pad = pc.utf8_rpad if "-" in specifier.flags else pc.utf8_lpad
    return pad(array, specifier.width) if specifier.width else array


def _time_part(times: Column, letter: str, zone: tzinfo) -> Column:
    """What `%t` and this letter give for timestamps, or for milliseconds since 1970."""
    if times.type == TIMESTAMP:
        instants = Moments.instants_of(times, zone)
    else:
        instants = Moments(times.values() // 1000, times.values() % 1000 * MILLISECOND, times.valid())
    if letter in "Qs":
        counts = instants.milliseconds if letter == "Q" else instants.truncated_seconds
        return printed(Column.from_numpy(BIGINT, counts, instants.valid))
    walls = instants.on_wall(zone)
    if letter == "C":
        return text_of([padded(civil(walls.days).year_of_era // 100, 2)], len(times), walls.valid)
    text = format_moments(walls, compile_pattern(_PATTERNS[letter]), zone, instants.seconds)
    return Column(STRING, pc.ascii_lower(text.array)) if letter == "p" else text
