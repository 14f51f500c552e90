"""Hive's types, and the one Arrow form in which each is held."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from functools import cached_property

import pyarrow as pa

from hive_kernel.core.errors import HiveError

MAX_PRECISION = 38
MAX_CHAR_LENGTH = 255
MAX_VARCHAR_LENGTH = 65535
MAX_TYPE_DEPTH = 40  # Parquet's reader gives up a little further in.


class DataType:
    """A Hive type. `str` gives it as Hive writes it, and `name` leaves out the parameters."""

    name: str
    arrow: pa.DataType
    depth = 0  # of arrays, maps, structs and unions inside one another
    is_integral = is_floating = is_numeric = is_text = is_temporal = is_interval = False
    is_primitive = True

    def __repr__(self) -> str:
        return str(self)


class SimpleType(DataType):
    """A type that takes no parameters. There is one of each, so they are compared by identity."""

    def __init__(self, name: str, arrow: pa.DataType) -> None:
        self.name, self.arrow = name, arrow
        self.is_integral = name in ("tinyint", "smallint", "int", "bigint")
        self.is_floating = name in ("float", "double")
        self.is_numeric = self.is_integral or self.is_floating
        self.is_text = name == "string"
        self.is_temporal = name in ("date", "timestamp")
        self.is_interval = name in ("interval_year_month", "interval_day_time")

    def __reduce__(self) -> str:
        """A copy, pickled or not, is this module's constant."""
        return self.name.upper()

    def __str__(self) -> str:
        return self.name


VOID = SimpleType("void", pa.null())
BOOLEAN = SimpleType("boolean", pa.bool_())
TINYINT = SimpleType("tinyint", pa.int8())
SMALLINT = SimpleType("smallint", pa.int16())
INT = SimpleType("int", pa.int32())
BIGINT = SimpleType("bigint", pa.int64())
FLOAT = SimpleType("float", pa.float32())
DOUBLE = SimpleType("double", pa.float64())
STRING = SimpleType("string", pa.large_string())
BINARY = SimpleType("binary", pa.large_binary())
DATE = SimpleType("date", pa.date32())
# Seconds on the wall clock since 1970: no Arrow timestamp holds both the year 9999 and nanoseconds.
TIMESTAMP = SimpleType("timestamp", pa.decimal128(28, 9))
# Seconds since 1970 in UTC. No column has this type: it exists only inside an expression (`expressions/instants.py`).
INSTANT = SimpleType("instant", pa.decimal128(28, 9))
INTERVAL_YEAR_MONTH = SimpleType("interval_year_month", pa.int32())  # months
INTERVAL_DAY_TIME = SimpleType("interval_day_time", pa.decimal128(28, 9))  # seconds


@dataclass(frozen=True, repr=False)
class DecimalType(DataType):
    precision: int = 10
    scale: int = 0
    # Whether values print with trailing zeros up to the scale. Only a query's result can have a type that does not.
    padded: bool = field(default=True, compare=False, kw_only=True)
    name = "decimal"
    is_numeric = True

    def __post_init__(self) -> None:
        if not 1 <= self.precision <= MAX_PRECISION:
            raise HiveError(f"Decimal precision out of allowed range [1,{MAX_PRECISION}]")
        if not 0 <= self.scale <= self.precision:
            raise HiveError(
                "Decimal scale must be less than or equal to precision",
                hint="DECIMAL(p,s) has p digits in all, s of them after the point.",
            )

    @cached_property
    def arrow(self) -> pa.DataType:
        return pa.decimal128(self.precision, self.scale)

    def __str__(self) -> str:
        return f"decimal({self.precision},{self.scale})"


@dataclass(frozen=True, repr=False)
class BoundedText(DataType):
    """CHAR or VARCHAR. A CHAR is held without its padding, which only printing adds."""

    name: str
    length: int
    arrow = pa.large_string()
    is_text = True

    def __post_init__(self) -> None:
        longest = MAX_CHAR_LENGTH if self.name == "char" else MAX_VARCHAR_LENGTH
        if not 1 <= self.length <= longest:
            raise HiveError(f"{self.name.title()} length {self.length} out of allowed range [1, {longest}]")

    def __str__(self) -> str:
        return f"{self.name}({self.length})"


@dataclass(frozen=True, repr=False)
class ZonedType(DataType):
    """TIMESTAMP WITH LOCAL TIME ZONE, held as seconds since 1970 in UTC."""

    # The zone in which values print. Only a query's result has another than UTC.
    zone: tzinfo = field(default=UTC, compare=False)
    name = "timestamp with local time zone"
    arrow = TIMESTAMP.arrow
    is_temporal = True

    def __str__(self) -> str:
        return self.name


TIMESTAMPLOCALTZ = ZonedType()


class _Nested(DataType):
    is_primitive = False

    def _nest(self, *parts: DataType) -> None:
        object.__setattr__(self, "depth", 1 + max((part.depth for part in parts), default=0))
        if self.depth > MAX_TYPE_DEPTH:
            raise HiveError(f"The type nests more than {MAX_TYPE_DEPTH} levels deep")


@dataclass(frozen=True, repr=False)
class ArrayType(_Nested):
    element: DataType
    name = "array"

    def __post_init__(self) -> None:
        self._nest(self.element)

    @cached_property
    def arrow(self) -> pa.DataType:
        return pa.list_(self.element.arrow)

    def __str__(self) -> str:
        return f"array<{self.element}>"


@dataclass(frozen=True, repr=False)
class StructType(_Nested):
    names: tuple[str, ...]
    types: tuple[DataType, ...]
    name = "struct"

    def __post_init__(self) -> None:
        self._nest(*self.types)

    @cached_property
    def arrow(self) -> pa.DataType:
        return pa.struct([(name, type_.arrow) for name, type_ in zip(self.names, self.types, strict=True)])

    def __str__(self) -> str:
        fields = ",".join(f"{name}:{type_}" for name, type_ in zip(self.names, self.types, strict=True))
        return f"struct<{fields}>"


@dataclass(frozen=True, repr=False)
class MapType(_Nested):
    """Held as a list of entries, since Arrow's own map refuses the NULL keys that Hive allows."""

    key: DataType
    value: DataType
    name = "map"

    def __post_init__(self) -> None:
        self._nest(self.key, self.value)

    @cached_property
    def entry(self) -> StructType:
        return StructType(("key", "value"), (self.key, self.value))

    @cached_property
    def arrow(self) -> pa.DataType:
        return pa.list_(self.entry.arrow)

    def __str__(self) -> str:
        return f"map<{self.key},{self.value}>"


@dataclass(frozen=True, repr=False)
class UnionType(_Nested):
    """Held as a struct of the tag and a field for each alternative, NULL but for the tagged one."""

    alternatives: tuple[DataType, ...]
    name = "uniontype"

    def __post_init__(self) -> None:
        self._nest(*self.alternatives)

    @cached_property
    def layout(self) -> StructType:
        names = (f"field{tag}" for tag in range(len(self.alternatives)))
        return StructType(("tag", *names), (TINYINT, *self.alternatives))

    @cached_property
    def arrow(self) -> pa.DataType:
        return self.layout.arrow

    def __str__(self) -> str:
        return f"uniontype<{','.join(map(str, self.alternatives))}>"
