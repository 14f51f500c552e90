"""`format_number`, and the patterns of Java's `DecimalFormat` that it takes."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from decimal import MAX_PREC, ROUND_HALF_EVEN, Context, Decimal
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.decimals import Exact, Rounding
from hive_kernel.compute.columns.mapping import map_values, per_option
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.columns.sizes import check_text_size
from hive_kernel.compute.columns.text_bytes import TextBytes, joined, text_of, text_where
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import NUMBER, PLAIN_STRING, CallSite, Parameter, Signature, takes
from hive_kernel.compute.java.numbers import format_double, rounded_digits, shifted
from hive_kernel.core.datatypes import INT, STRING, VOID
from hive_kernel.core.errors import ExecutionError

MAX_FIXED_PLACES = 15
_MAX_DIGITS = 10**18
_POWERS_OF_TEN = 10 ** np.arange(1, 19)

_AFFIX = r"(?:'[^']*'|[^'#0,.;])*"
_PATTERN = re.compile(
    rf"(?P<prefix>{_AFFIX})(?P<whole>[#,]*(?:0[0,]*)?(?<!,))(?:(?P<point>\.)(?P<fraction>0*#*))?"
    rf"(?:E(?P<exponent>0+))?(?P<suffix>{_AFFIX})"
    rf"(?:;(?P<negative_prefix>{_AFFIX})(?:[#0,.]+(?:E0+)?(?P<negative_suffix>{_AFFIX}))?)?"
)
_QUOTED = re.compile(r"'((?:[^']|'')+)'(?!')|'(')|¤")
_MAX_DOUBLE_PLACES = 340
_EXACTLY = Context(MAX_PREC, ROUND_HALF_EVEN)


def fixed_point(numbers: Column, places: int, rounding: Rounding, grouped: bool) -> tuple[Column, Mask]:
    """A fast path: the numbers with `places` digits after the point, and the rows where that text may be wrong."""
    digits, negative, is_exact = _scaled_digits(numbers, places, rounding)
    wholes, fractions = np.divmod(digits, 10**places)
    pieces: list[pa.Array | str] = [_grouped(wholes) if grouped else pa.array(wholes).cast(STRING.arrow)]
    if negative.any():
        pieces.insert(0, text_where(negative, "-"))
    if places:
        pieces += [".", pc.ascii_lpad(pa.array(fractions).cast(STRING.arrow), places, "0")]
    source = TextBytes(Column(STRING, joined(*pieces)))
    return text_of(STRING, source.data, source.offsets, numbers.valid()), ~is_exact


def _scaled_digits(numbers: Column, places: int, rounding: Rounding) -> tuple[Numbers, Mask, Mask]:
    """Each magnitude times 10**`places`, whether it is negative, and whether its digits are exact."""
    if numbers.type.is_floating:
        values = numbers.values().astype(np.float64)
        rounded, is_exact = rounded_digits(values, places, rounding)
        if rounding is Rounding.HALF_EVEN:  # Java settles what looks like a tie by the double's exact value
            is_exact &= np.abs(values) != shifted(np.abs(rounded) + 0.5, -places)
            is_exact &= np.abs(values) != shifted(np.abs(rounded) - 0.5, -places)
        return np.abs(rounded).astype(np.int64), np.signbit(values), is_exact
    exact = Exact.of(Column(numbers.type, numbers.array) if numbers.is_constant else numbers)
    digits = exact.rescaled(places, rounding).digits
    is_exact = (digits > -_MAX_DIGITS) & (digits < _MAX_DIGITS)
    return np.abs(digits * is_exact).astype(np.int64), exact.digits < 0, is_exact


def _grouped(wholes: Numbers) -> pa.Array:
    """Writes every number as ",000,012,345" and then cuts off the front."""
    digit_counts = _POWERS_OF_TEN.searchsorted(wholes, "right") + 1
    width = (int(digit_counts.max(initial=1)) + 2) // 3
    cells = np.empty((len(wholes), width), np.uint32)
    for place in reversed(range(width)):
        wholes, group = np.divmod(wholes, 1000)
        cells[:, place] = _groups_of_three().take(group)
    source = TextBytes(text_of(STRING, cells.view(np.uint8).ravel(), 4 * width * np.arange(len(cells) + 1), None))
    return source.cut(source.ends - digit_counts - (digit_counts - 1) // 3, source.ends, None).array


@cache
def _groups_of_three() -> Numbers:
    return np.frombuffer(b"".join(b",%03d" % group for group in range(1000)), np.uint32)


@dataclass(frozen=True)
class _DecimalFormat:
    min_places: int
    max_places: int
    min_whole_digits: int = 1
    max_whole_digits: int = 1  # these matter only before an exponent
    group_size: int = 3
    exponent_digits: int = 0
    shows_point: bool = False
    shift: int = 0  # 2 for a percentage
    positive: tuple[str, str] = ("", "")
    negative: tuple[str, str] = ("-", "")

    def __call__(self, number: float | int | Decimal) -> str:
        if isinstance(number, float) and math.isnan(number):
            return "NaN"
        prefix, suffix = self.negative if Decimal(number).is_signed() else self.positive
        if isinstance(number, float):
            number *= 10**self.shift
            if math.isinf(number):
                return f"{prefix}∞{suffix}"
            size, exact = Decimal(format_double(abs(number))), Decimal(abs(number))
        else:
            size = exact = Decimal(number).copy_abs().scaleb(self.shift, _EXACTLY)
        if self.exponent_digits:
            return prefix + self._scientific(size, exact) + suffix
        is_double = isinstance(number, float)
        places = min(self.max_places, _MAX_DOUBLE_PLACES) if is_double else self.max_places
        return prefix + self._plain(_rounded(size, exact, places), min(self.min_places, places)) + suffix

    def _plain(self, size: Decimal, min_places: int) -> str:
        whole, _, fraction = f"{size:f}".partition(".")
        whole = whole.lstrip("0").zfill(self.min_whole_digits)
        fraction = fraction.rstrip("0").ljust(min_places, "0")
        if self.group_size and not self.exponent_digits:
            ends = range(len(whole), 0, -self.group_size)[::-1]
            whole = ",".join(whole[max(end - self.group_size, 0) : end] for end in ends)
        return (whole or ("" if fraction else "0")) + ("." + fraction if fraction or self.shows_point else "")

    def _scientific(self, size: Decimal, exact: Decimal) -> str:
        size = _rounded(size, exact, self.max_whole_digits + self.max_places - size.adjusted() - 1)
        if self.max_whole_digits > max(self.min_whole_digits, 1):  # engineering notation
            exponent = size.adjusted() // self.max_whole_digits * self.max_whole_digits
        else:
            exponent = size.adjusted() + 1 - self.min_whole_digits
        exponent *= bool(size)
        mantissa = self._plain(size.scaleb(-exponent, _EXACTLY), self.min_places)
        return f"{mantissa}E{'-' * (exponent < 0)}{abs(exponent):0{self.exponent_digits}}"


def _rounded(size: Decimal, exact: Decimal, places: int) -> Decimal:
    """The digits that a number prints as; where there are too many, its exact value decides the rounding."""
    step = Decimal(1).scaleb(-places, _EXACTLY)
    rounded = size.quantize(step, context=_EXACTLY)
    return rounded if rounded == size else exact.quantize(step, context=_EXACTLY)


def _parse_pattern(pattern: str) -> _DecimalFormat:
    if not pattern or not (match := _PATTERN.fullmatch(pattern)):
        raise ExecutionError(f'Malformed pattern "{pattern}"', hint="A pattern looks like '#,##0.00' or '0.0%'.")
    parts = match.groupdict("")
    whole, fraction = parts["whole"], parts["fraction"]
    min_whole_digits, min_places = whole.count("0"), fraction.count("0")
    if parts["point"] and "0" not in whole + fraction:  # Java reads #.## as 0.## and .## as .0#
        min_whole_digits, min_places = (1, 0) if whole else (0, min(len(fraction), 1))
    prefix, suffix, *negative = (
        _QUOTED.sub(lambda quoted: (quoted[1] or quoted[2] or "$").replace("''", "'"), parts[name])
        for name in ("prefix", "suffix", "negative_prefix", "negative_suffix")
    )
    symbols = _QUOTED.sub("", parts["prefix"] + parts["suffix"])
    has_own_negative = any(negative) and negative != [prefix, suffix]
    return _DecimalFormat(
        min_places,
        len(fraction),
        min_whole_digits,
        max_whole_digits=len(whole.replace(",", "")),
        group_size=len(whole.rpartition(",")[2]) if "," in whole else 0,
        exponent_digits=len(parts["exponent"]),
        shows_point=bool(parts["point"]) and not (whole and fraction),
        shift=2 if "%" in symbols else 3 * ("‰" in symbols),
        positive=(prefix, suffix),
        negative=(negative[0], negative[1]) if has_own_negative else (f"-{prefix}", suffix),
    )


def _number_and_layout(call: CallSite) -> Signature:
    if call.types[1:] == [STRING]:
        return takes(NUMBER, PLAIN_STRING.constant().checked_by(_parse_pattern))(call)
    places = Parameter("an int or a pattern", lambda type_: type_.is_integral, INT).or_null()
    return takes(NUMBER, places)(call)


@scalar("format_number", _number_and_layout, grows=True, example=("format_number(1234567.891, 2)", "1,234,567.89"))
def format_number(number: Column, places: Column) -> Column:
    """`number` with commas and `places` digits after the point, or in a pattern such as '#,##0.0%'."""
    if number.type == VOID:
        return Column.constant(STRING, None, len(number))
    return per_option(_format, STRING, number, places)


def _format(numbers: Column, layout: int | str) -> Column:
    if isinstance(layout, str):
        return map_values(_parse_pattern(layout), STRING, numbers)
    if layout < 0:
        raise ExecutionError(f"Argument 2 of function FORMAT_NUMBER must be >= 0, but {layout} was found")
    check_text_size(layout * len(numbers))

    def one_by_one(rest: Column) -> Column:
        return map_values(_DecimalFormat(layout, layout), STRING, rest)

    if layout > MAX_FIXED_PLACES:
        return one_by_one(numbers)
    return patch_rows(*fixed_point(numbers, layout, Rounding.HALF_EVEN, grouped=True), one_by_one, numbers)
