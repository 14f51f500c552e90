"""The static methods of `Math` and of the classes that box numbers."""

from __future__ import annotations

import math
import random
import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.casts.numbers import convert_number
from hive_kernel.columns.column import Column
from hive_kernel.datatypes import BIGINT, INT, STRING, DataType
from hive_kernel.functions.java_values import to_strings, wrapped
from hive_kernel.functions.mathematics.bases import binary_digits, hexadecimal
from hive_kernel.functions.reflection.methods import Body, Method, OnColumns, methods, on_numbers

_BITS = {"byte": 8, "short": 16, "int": 32, "long": 64}
_FUNCTIONS_OF_A_DOUBLE = {
    **{
        name: getattr(np, name)
        for name in ["sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "expm1", "log", "log10", "log1p"]
    },
    **{name: getattr(np, name) for name in ["sqrt", "cbrt", "floor", "ceil", "rint"]},
    "asin": np.arcsin,
    "acos": np.arccos,
    "atan": np.arctan,
    "signum": np.sign,
    "toRadians": np.radians,
    "toDegrees": np.degrees,
}
_FUNCTIONS_OF_TWO_DOUBLES = {"pow": np.power, "atan2": np.arctan2, "hypot": np.hypot}


def _rounded(returns: DataType, numbers: Column) -> Column:
    with np.errstate(invalid="ignore"):
        whole = np.floor(numbers.values())
        whole += numbers.values() - whole >= 0.5
    return convert_number(Column.from_numpy(numbers.type, whole, numbers.valid()), returns)


def _parsed(bits: int, text: str, radix: int = 10) -> int:
    if not re.fullmatch(r"[+-]?[0-9a-zA-Z]+", text) or not radix or wrapped(int(text, radix), bits) != int(text, radix):
        raise ValueError(f'NumberFormatException For input string: "{text}"')
    return int(text, radix)


def _in_radix(number: int, radix: int) -> str:
    return np.base_repr(number, radix if 2 <= radix <= 36 else 10).lower()


def _compared(left: float, right: float) -> int:
    return (left > right) - (left < right)


def _ordering(type_: str) -> dict[str, Body]:
    return {
        f"{type_} max({type_}, {type_})": on_numbers(np.maximum),
        f"{type_} min({type_}, {type_})": on_numbers(np.minimum),
    }


def _unsigned(spell: Callable[[Column], Column]) -> OnColumns:
    """An integer's digits, in small letters; a negative one as its own type's bits."""

    def compute(integers: Column) -> Column:
        bits = integers.values().view(f"u{integers.values().itemsize}").astype(np.int64)
        return Column(STRING, pc.ascii_lower(spell(Column.from_numpy(BIGINT, bits, integers.valid())).array))

    return OnColumns(compute)


def _exact_arithmetic(type_: str) -> dict[str, Body]:
    bits = _BITS[type_]
    return {
        f"{type_} abs({type_})": on_numbers(np.abs),
        f"{type_} floorDiv({type_}, {type_})": lambda left, right: wrapped(left // right, bits),
        f"{type_} floorMod({type_}, {type_})": lambda left, right: left % right,
    }


def integer_class(type_: str) -> list[Method]:
    """`Integer` for "int", `Long` for "long", and so on."""
    bits, parse = _BITS[type_], partial(_parsed, _BITS[type_])
    declarations: dict[str, Body] = {
        **{
            f"{type_} {name}(String{radix})": parse
            for name in ("valueOf", f"parse{type_.title()}")
            for radix in ("", ", int")
        },
        f"{type_} valueOf({type_})": int,
        f"String toString({type_})": OnColumns(to_strings),
    }
    if bits >= _BITS["int"]:
        declarations |= _ordering(type_) | {
            f"String toString({type_}, int)": _in_radix,
            f"String toHexString({type_})": _unsigned(hexadecimal),
            f"String toOctalString({type_})": lambda number: f"{number % 2**bits:o}",
            f"String toBinaryString({type_})": _unsigned(binary_digits),
            f"int bitCount({type_})": lambda number: (number % 2**bits).bit_count(),
            f"int signum({type_})": lambda number: _compared(number, 0),
            f"int compare({type_}, {type_})": _compared,
            f"{type_} sum({type_}, {type_})": on_numbers(np.add),
        }
    return methods(declarations)


DOUBLE_CLASS = methods(
    {
        **_ordering("double"),
        "double parseDouble(String)": float,
        "double valueOf(String)": float,
        "double valueOf(double)": float,
        "String toString(double)": OnColumns(to_strings),
        "boolean isNaN(double)": math.isnan,
        "boolean isInfinite(double)": math.isinf,
        "boolean isFinite(double)": math.isfinite,
    }
)

MATH_CLASS = methods(
    {
        **{f"double {name}(double)": on_numbers(body) for name, body in _FUNCTIONS_OF_A_DOUBLE.items()},
        **{f"double {name}(double, double)": on_numbers(body) for name, body in _FUNCTIONS_OF_TWO_DOUBLES.items()},
        **_ordering("int") | _ordering("long") | _ordering("float") | _ordering("double"),
        **_exact_arithmetic("int") | _exact_arithmetic("long"),
        "float abs(float)": on_numbers(np.abs),
        "double abs(double)": on_numbers(np.abs),
        "int round(float)": OnColumns(partial(_rounded, INT)),
        "long round(double)": OnColumns(partial(_rounded, BIGINT)),
        "double random()": random.random,
    }
)
