"""The types of a server's columns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from hive_kernel import datatypes
from hive_kernel.datatypes import STRING, BoundedText, DataType, DecimalType
from hive_kernel.errors import HiveError
from hive_kernel.syntax import parse_type_name
from hive_kernel.syntax.quoting import backticked

# By TTypeId, of which impyla's copy ends at 19.
_SIMPLE_TYPES: dict[int, DataType] = {
    0: datatypes.BOOLEAN,
    1: datatypes.TINYINT,
    2: datatypes.SMALLINT,
    3: datatypes.INT,
    4: datatypes.BIGINT,
    5: datatypes.FLOAT,
    6: datatypes.DOUBLE,
    8: datatypes.TIMESTAMP,
    9: datatypes.BINARY,
    16: datatypes.VOID,
    17: datatypes.DATE,
    20: datatypes.INTERVAL_YEAR_MONTH,
    21: datatypes.INTERVAL_DAY_TIME,
}
_NESTED = range(10, 14)
_DECIMAL = 15
_BOUNDED = {18: "varchar", 19: "char"}
_FIELD_NAME = re.compile(r"(?<=[<,])\s*([^<>,:`]+):")
_SPARK_SPELLINGS = {"timestamp_ntz": "timestamp", "void": "string", " not null": ""}
_SPARK_SPELLING = re.compile(rf"(?:{'|'.join(_SPARK_SPELLINGS)})(?=[>,]|\Z)", re.IGNORECASE)


def described_types(descriptions: Sequence[Any]) -> list[DataType | None]:
    """None for a nested type: the protocol says that a column is an array, but not of what."""
    return [_described(description.typeDesc.types[0].primitiveEntry) for description in descriptions]


def _described(entry: Any) -> DataType | None:
    if entry is None or entry.type in _NESTED:
        return None
    given = entry.typeQualifiers.qualifiers if entry.typeQualifiers else {}
    sizes = {name: value.i32Value for name, value in given.items()}
    if entry.type == _DECIMAL and "precision" in sizes:
        return DecimalType(sizes["precision"], sizes["scale"])
    if entry.type in _BOUNDED and (length := sizes.get("characterMaximumLength")):
        longest = datatypes.MAX_CHAR_LENGTH if _BOUNDED[entry.type] == "char" else datatypes.MAX_VARCHAR_LENGTH
        return BoundedText(_BOUNDED[entry.type], length) if length <= longest else STRING
    return _SIMPLE_TYPES.get(entry.type, STRING)


def named_type(name: str) -> DataType | None:
    """A type as a server spells it, with no quotes round a field's name. None for one that Hive lacks."""
    name = _SPARK_SPELLING.sub(lambda word: _SPARK_SPELLINGS[word[0].lower()], name)
    try:
        return parse_type_name(with_quoted_fields(name))
    except HiveError:
        return None


def with_quoted_fields(type_name: str) -> str:
    return _FIELD_NAME.sub(lambda field: f"{backticked(field[1])}:", type_name)
