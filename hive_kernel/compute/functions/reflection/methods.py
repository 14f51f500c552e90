"""The Java methods that `reflect` and `reflect2` can call, and how a call finds one."""

from __future__ import annotations

import hashlib
import math
import random
import re
import time
import uuid
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.casts.numbers import convert_number
from hive_kernel.compute.casts.parsing import JAVA_BLANKS
from hive_kernel.compute.columns.column import Column, Numbers, valid_in_all
from hive_kernel.compute.columns.mapping import map_values, per_option
from hive_kernel.compute.functions.encodings import as_bytes, decode_text, digests, encode_text
from hive_kernel.compute.functions.java_values import to_strings, wrapped
from hive_kernel.compute.functions.mathematics.bases import binary_digits, hexadecimal
from hive_kernel.compute.functions.strings.letters import character_length
from hive_kernel.compute.java import regex
from hive_kernel.core import datatypes
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, INT, STRING, DataType

_TYPES: Mapping[str, DataType] = {
    "boolean": datatypes.BOOLEAN,
    "byte": datatypes.TINYINT,
    "short": datatypes.SMALLINT,
    "int": datatypes.INT,
    "long": datatypes.BIGINT,
    "float": datatypes.FLOAT,
    "double": datatypes.DOUBLE,
    "String": datatypes.STRING,
    "byte[]": datatypes.BINARY,
    "Timestamp": datatypes.TIMESTAMP,
    "Date": datatypes.DATE,
}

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

_UNSAFE_IN_A_URL = re.compile(r"[^A-Za-z0-9.*_ -]+")
_PERCENT_ESCAPES = re.compile(r"(?:%[0-9a-fA-F]{2})+|%")

_DATE_PARTS: dict[str, Callable[[date], int]] = {
    "getYear": lambda day: day.year - 1900,
    "getMonth": lambda day: day.month - 1,
    "getDate": lambda day: day.day,
    "getDay": lambda day: day.isoweekday() % 7,
}


class OnColumns(NamedTuple):
    """A method's body that takes whole columns, and never throws. Any other takes one row's values."""

    compute: Callable[..., Column]


def on_numbers(function: Callable[..., Numbers]) -> OnColumns:
    """A function of NumPy's that keeps its arguments' type. It wraps, and gives NaN, where Java does."""

    def compute(*columns: Column) -> Column:
        with np.errstate(all="ignore"):
            numbers = function(*(column.values() for column in columns))
        return Column.from_numpy(columns[0].type, numbers, valid_in_all(*columns))

    return OnColumns(compute)


Body = Callable[..., Any] | OnColumns


class Method(NamedTuple):
    name: str
    parameters: tuple[DataType, ...]
    returns: DataType
    body: Body

    def __call__(self, arguments: Sequence[Column], length: int, on_failure: Callable[[str], None]) -> Column:
        """The result for each row. Where Java would throw, `on_failure` gets the reason, and the row is NULL."""
        if isinstance(body := self.body, OnColumns):
            return body.compute(*arguments)

        def attempt(*values: Any) -> Any:
            try:
                return body(*values)
            except (ValueError, ArithmeticError, IndexError) as error:
                on_failure(f"{self.name} failed: {error}")
                return None

        if not arguments:
            return Column.of(self.returns, [attempt() for _ in range(length)])
        return map_values(attempt, self.returns, *arguments)


def methods(declarations: Mapping[str, Body]) -> list[Method]:
    """Methods from declarations written as in Java: `int max(int, int)`."""
    declared = []
    for declaration, body in declarations.items():
        returns, name, *parameters = declaration.translate(str.maketrans("(),", "   ")).split()
        declared.append(Method(name, tuple(_TYPES[each] for each in parameters), _TYPES[returns], body))
    return declared


def find(candidates: Sequence[Method], name: str, types: Sequence[DataType]) -> Method | None:
    """As in Hive, the types must fit exactly: an int is not widened to a long or a double."""
    return next((method for method in candidates if method[:2] == (name, tuple(types))), None)


def _round(returns: DataType, numbers: Column) -> Column:
    with np.errstate(invalid="ignore"):
        whole = np.floor(numbers.values())
        whole += numbers.values() - whole >= 0.5
    return convert_number(Column.from_numpy(numbers.type, whole, numbers.valid()), returns)


def _parse_integer(bits: int, text: str, radix: int = 10) -> int:
    if not re.fullmatch(r"[+-]?[0-9a-zA-Z]+", text) or not radix or wrapped(int(text, radix), bits) != int(text, radix):
        raise ValueError(f'NumberFormatException For input string: "{text}"')
    return int(text, radix)


def _in_radix(number: int, radix: int) -> str:
    return np.base_repr(number, radix if 2 <= radix <= 36 else 10).lower()


def _compare(left: float, right: float) -> int:
    return (left > right) - (left < right)


def _ordering(type_: str) -> dict[str, Body]:
    return {
        f"{type_} max({type_}, {type_})": on_numbers(np.maximum),
        f"{type_} min({type_}, {type_})": on_numbers(np.minimum),
    }


def _unsigned(formatter: Callable[[Column], Column]) -> OnColumns:
    """An integer's digits, in small letters; a negative one as its own type's bits."""

    def compute(integers: Column) -> Column:
        bits = integers.values().view(f"u{integers.values().itemsize}").astype(np.int64)
        return Column(STRING, pc.ascii_lower(formatter(Column.from_numpy(BIGINT, bits, integers.valid())).array))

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
    bits, parse = _BITS[type_], partial(_parse_integer, _BITS[type_])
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
            f"int signum({type_})": lambda number: _compare(number, 0),
            f"int compare({type_}, {type_})": _compare,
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
        "int round(float)": OnColumns(partial(_round, INT)),
        "long round(double)": OnColumns(partial(_round, BIGINT)),
        "double random()": random.random,
    }
)


def _url_encode(text: str, charset: str = "UTF-8") -> str:
    def escaped(run: re.Match[str]) -> str:
        return "".join(f"%{byte:02X}" for byte in encode_text(run[0], charset, "replace"))

    return _UNSAFE_IN_A_URL.sub(escaped, text).replace(" ", "+")


def _url_decode(text: str, charset: str = "UTF-8") -> str:
    def unescaped(run: re.Match[str]) -> str:
        if run[0] == "%":
            raise ValueError(f"URLDecoder: Illegal hex characters in escape (%) pattern of {text[:60]!r}")
        return decode_text(bytes.fromhex(run[0].replace("%", "")), charset, "replace")

    return _PERCENT_ESCAPES.sub(unescaped, text.replace("+", " "))


def _is_true(text: str) -> bool:
    return text.lower() == "true"


# The static methods that `reflect` can call.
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
        dict.fromkeys(["String encode(String)", "String encode(String, String)"], _url_encode)
    ),
    "java.net.URLDecoder": methods(
        dict.fromkeys(["String decode(String)", "String decode(String, String)"], _url_decode)
    ),
    "org.apache.commons.codec.digest.DigestUtils": methods(
        {
            f"String {algorithm}Hex({message})": OnColumns(partial(digests, algorithm=algorithm))
            for algorithm in ("md5", "sha1", "sha256", "sha384", "sha512")
            for message in ("String", "byte[]")
        }
    ),
}


def _substring(text: str, start: int, end: int | None = None) -> str:
    end = len(text) if end is None else end
    if not 0 <= start <= end <= len(text):
        raise IndexError(f"begin {start}, end {end}, length {len(text)}")
    return text[start:end]


def _difference(left: str, right: str) -> int:
    unequal = (ord(one) - ord(other) for one, other in zip(left, right, strict=False) if one != other)
    return next(unequal, len(left) - len(right))


def _of_timestamp(part: Callable[[datetime], int], seconds: Decimal) -> int:
    return part(datetime(1970, 1, 1) + timedelta(seconds=math.floor(seconds)))


# The methods that `reflect2` can call. The first parameter is `this`.
INSTANCE_METHODS = methods(
    {
        "int length(String)": OnColumns(character_length),
        "boolean isEmpty(String)": lambda text: not text,
        "String concat(String, String)": str.__add__,
        "boolean contains(String, String)": str.__contains__,
        "boolean startsWith(String, String)": str.startswith,
        "boolean endsWith(String, String)": str.endswith,
        "boolean equals(String, String)": str.__eq__,
        "boolean equalsIgnoreCase(String, String)": lambda left, right: left.lower() == right.lower(),
        "int compareTo(String, String)": _difference,
        "int compareToIgnoreCase(String, String)": lambda left, right: _difference(left.lower(), right.lower()),
        "int indexOf(String, String)": str.find,
        "int indexOf(String, String, int)": lambda text, sought, start: text.find(sought, max(start, 0)),
        "int lastIndexOf(String, String)": str.rfind,
        "int codePointAt(String, int)": lambda text, place: ord(_substring(text, place, place + 1)),
        "String replace(String, String, String)": str.replace,
        "String substring(String, int)": _substring,
        "String substring(String, int, int)": _substring,
        "String toUpperCase(String)": str.upper,
        "String toLowerCase(String)": str.lower,
        "String trim(String)": lambda text: text.strip(JAVA_BLANKS),
        "boolean matches(String, String)": OnColumns(partial(per_option, partial(regex.matches, whole=True), BOOLEAN)),
        "String replaceAll(String, String, String)": OnColumns(partial(per_option, regex.replace, STRING)),
        "byte[] getBytes(String)": OnColumns(as_bytes),
        "byte[] getBytes(String, String)": partial(encode_text, errors="replace"),
        **{f"int {name}(Date)": part for name, part in _DATE_PARTS.items()},
        **{f"int {name}(Timestamp)": partial(_of_timestamp, part) for name, part in _DATE_PARTS.items()},
        "int getHours(Timestamp)": partial(_of_timestamp, lambda time: time.hour),
        "int getMinutes(Timestamp)": partial(_of_timestamp, lambda time: time.minute),
        "int getSeconds(Timestamp)": partial(_of_timestamp, lambda time: time.second),
        "int getNanos(Timestamp)": lambda seconds: int((seconds - math.floor(seconds)) * 10**9),
    }
)
