"""The classes whose static methods `reflect` can call."""

from __future__ import annotations

import hashlib
import math
import random
import re
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.casts.numbers import convert_number
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.functions.encodings import decoded, digests, encoded
from hive_kernel.compute.functions.java_values import to_strings, wrapped
from hive_kernel.compute.functions.mathematics.bases import binary_digits, hexadecimal
from hive_kernel.compute.functions.reflection.methods import Body, Method, OnColumns, methods, on_numbers
from hive_kernel.core.datatypes import BIGINT, INT, STRING, DataType

# The static methods of `Math` and of the classes that box numbers.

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


def _integer_class(type_: str) -> list[Method]:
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


_DOUBLE_CLASS = methods(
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

_MATH_CLASS = methods(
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


# The classes whose static methods `reflect` can call.

_UNSAFE_IN_A_URL = re.compile(r"[^A-Za-z0-9.*_ -]+")
_PERCENT_ESCAPES = re.compile(r"(?:%[0-9a-fA-F]{2})+|%")


def _url_encoded(text: str, charset: str = "UTF-8") -> str:
    def escaped(run: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in encoded(run[0], charset, "replace"))

    return _UNSAFE_IN_A_URL.sub(escaped, text).replace(" ", "+")


def _url_decoded(text: str, charset: str = "UTF-8") -> str:
    def unescaped(run: re.Match[str]) -> str:
        if run[0] == "%":
            raise ValueError(f"URLDecoder: Illegal hex characters in escape (%) pattern of {text[:60]!r}")
        return decoded(bytes.fromhex(run[0].replace("%", "")), charset, "replace")

    return _PERCENT_ESCAPES.sub(unescaped, text.replace("+", " "))


def _is_true(text: str) -> bool:
    return text.lower() == "true"


CLASSES: Mapping[str, Sequence[Method]] = {
    "java.lang.Math": _MATH_CLASS,
    "java.lang.StrictMath": _MATH_CLASS,
    "java.lang.Byte": _integer_class("byte"),
    "java.lang.Short": _integer_class("short"),
    "java.lang.Integer": _integer_class("int"),
    "java.lang.Long": _integer_class("long"),
    "java.lang.Double": _DOUBLE_CLASS,
    "java.lang.Boolean": methods({"boolean parseBoolean(String)": _is_true, "boolean valueOf(String)": _is_true}),
    "java.lang.System": methods(
        {"long currentTimeMillis()": lambda: time.time_ns() // 10**6, "long nanoTime()": time.monotonic_ns}
    ),
    "java.util.UUID": methods(
        {
            "String randomUUID()": lambda: str(uuid.uuid4()),
            "String nameUUIDFromBytes(byte[])": lambda name: str(uuid.UUID(hashlib.md5(name).hexdigest(), version=3)),
        }
    ),
    "java.net.URLEncoder": methods(
        dict.fromkeys(["String encode(String)", "String encode(String, String)"], _url_encoded)
    ),
    "java.net.URLDecoder": methods(
        dict.fromkeys(["String decode(String)", "String decode(String, String)"], _url_decoded)
    ),
    "org.apache.commons.codec.digest.DigestUtils": methods(
        {
            f"String {algorithm}Hex({message})": OnColumns(partial(digests, algorithm=algorithm))
            for algorithm in ("md5", "sha1", "sha256", "sha384", "sha512")
            for message in ("String", "byte[]")
        }
    ),
}
