"""The static methods of `Math` and of the classes that box numbers."""

from __future__ import annotations

import math
import random
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hive_kernel.functions.java_values import double_to_string, wrapped
from hive_kernel.functions.reflection.methods import Method, methods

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


def _quietly(function: Callable[..., Any], *numbers: float) -> float:
    """NumPy gives NaN and infinities where Java does; Python's `math` raises."""
    with np.errstate(all="ignore"):
        return float(function(*numbers))


def truncated(bits: int, number: float) -> int:
    """Java's cast of a fraction to an integer type."""
    limit = 1 << (max(bits, 32) - 1)
    return wrapped(0 if math.isnan(number) else int(max(-limit, min(limit - 1, number))), bits)


def _rounded(bits: int, number: float) -> int:
    whole = _quietly(np.floor, number)
    return truncated(bits, whole + (number - whole >= 0.5))


def _parsed(bits: int, text: str, radix: int = 10) -> int:
    if not re.fullmatch(r"[+-]?[0-9a-zA-Z]+", text) or not radix or wrapped(int(text, radix), bits) != int(text, radix):
        raise ValueError(f'NumberFormatException For input string: "{text}"')
    return int(text, radix)


def _in_radix(number: int, radix: int) -> str:
    return np.base_repr(number, radix if 2 <= radix <= 36 else 10).lower()


def _compared(left: float, right: float) -> int:
    return (left > right) - (left < right)


def _ordering(type_: str) -> dict[str, Callable[..., Any]]:
    is_whole = type_ in _BITS
    return {
        f"{type_} max({type_}, {type_})": max if is_whole else partial(_quietly, np.maximum),
        f"{type_} min({type_}, {type_})": min if is_whole else partial(_quietly, np.minimum),
    }


def _exact_arithmetic(type_: str) -> dict[str, Callable[..., Any]]:
    bits = _BITS[type_]
    return {
        f"{type_} abs({type_})": lambda number: wrapped(abs(number), bits),
        f"{type_} floorDiv({type_}, {type_})": lambda left, right: wrapped(left // right, bits),
        f"{type_} floorMod({type_}, {type_})": lambda left, right: left % right,
    }


def integer_class(type_: str) -> list[Method]:
    """`Integer` for "int", `Long` for "long", and so on."""
    bits, parse = _BITS[type_], partial(_parsed, _BITS[type_])
    declarations: dict[str, Callable[..., Any]] = {
        **{
            f"{type_} {name}(String{radix})": parse
            for name in ("valueOf", f"parse{type_.title()}")
            for radix in ("", ", int")
        },
        f"{type_} valueOf({type_})": int,
        f"String toString({type_})": str,
    }
    if bits >= _BITS["int"]:
        declarations |= _ordering(type_) | {
            f"String toString({type_}, int)": _in_radix,
            f"String toHexString({type_})": lambda number: f"{number % 2**bits:x}",
            f"String toOctalString({type_})": lambda number: f"{number % 2**bits:o}",
            f"String toBinaryString({type_})": lambda number: f"{number % 2**bits:b}",
            f"int bitCount({type_})": lambda number: (number % 2**bits).bit_count(),
            f"int signum({type_})": lambda number: _compared(number, 0),
            f"int compare({type_}, {type_})": _compared,
            f"{type_} sum({type_}, {type_})": lambda left, right: wrapped(left + right, bits),
        }
    return methods(declarations)


DOUBLE_CLASS = methods(
    {
        **_ordering("double"),
        "double parseDouble(String)": float,
        "double valueOf(String)": float,
        "double valueOf(double)": float,
        "String toString(double)": double_to_string,
        "boolean isNaN(double)": math.isnan,
        "boolean isInfinite(double)": math.isinf,
        "boolean isFinite(double)": math.isfinite,
    }
)

MATH_CLASS = methods(
    {
        **{f"double {name}(double)": partial(_quietly, body) for name, body in _FUNCTIONS_OF_A_DOUBLE.items()},
        **{
            f"double {name}(double, double)": partial(_quietly, body)
            for name, body in _FUNCTIONS_OF_TWO_DOUBLES.items()
        },
        **_ordering("int") | _ordering("long") | _ordering("float") | _ordering("double"),
        **_exact_arithmetic("int") | _exact_arithmetic("long"),
        "float abs(float)": abs,
        "double abs(double)": abs,
        "int round(float)": partial(_rounded, 32),
        "long round(double)": partial(_rounded, 64),
        "double random()": random.random,
    }
)
