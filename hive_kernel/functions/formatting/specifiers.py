"""One `%` specifier of Java's `Formatter`, and how it writes one number."""

from __future__ import annotations

import decimal
import math
import re
from decimal import MAX_PREC, ROUND_HALF_UP, Decimal
from typing import NamedTuple

from hive_kernel.errors import ExecutionError
from hive_kernel.functions.formatting.times import TIME_PARTS
from hive_kernel.functions.java_values import double_to_string

SPECIFIER = re.compile(r"%(?:([0-9]{1,9})\$)?([-#+ 0,(<]*)([0-9]{1,9})?(?:\.([0-9]{1,9}))?([tT]?.?)", re.DOTALL)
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


class Specifier(NamedTuple):
    text: str
    flags: str
    width: int
    precision: int | None
    conversion: str  # in lower case
    in_capitals: bool

    @staticmethod
    def of(match: re.Match[str]) -> Specifier:
        _, flags, width, precision, letters = match.groups("")
        conversion, flags = letters[:1].lower(), flags.replace("<", "")
        is_known = letters[1:] in TIME_PARTS if conversion == "t" else conversion in _ALLOWED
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
        size = Decimal(double_to_string(abs(number)))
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
