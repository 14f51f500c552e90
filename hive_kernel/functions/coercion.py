"""Which types Hive converts unasked, and which type two others meet in."""

from __future__ import annotations

from hive_kernel.datatypes import VOID, DataType

_NUMERIC_ORDER = ("tinyint", "smallint", "int", "bigint", "decimal", "float", "double")


def converts_implicitly(source: DataType, target: DataType) -> bool:
    if source in (target, VOID):
        return True
    if target.is_text:
        return source.is_text or source.is_numeric or source.is_temporal
    if source.is_text:
        return target.name in ("double", "decimal")
    if source.is_numeric and target.is_numeric:
        return _NUMERIC_ORDER.index(source.name) <= _NUMERIC_ORDER.index(target.name)
    return False
