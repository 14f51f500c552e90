"""Python's values as HiveQL sees them: DataFrames as tables, and other values as literals."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from datetime import date, datetime, tzinfo
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_list_like, is_scalar

from hive_kernel.core.errors import HiveError, did_you_mean
from hive_kernel.sql.quoting import quoted

# Iterating over these gives labels or byte values, or uses them up.
_NOT_LISTS = (Mapping, pd.DataFrame, bytearray, Iterator)


def frame_named(name: str, variables: Mapping[str, object]) -> pd.DataFrame | None:
    """A table's name comes in lower case, so `Sales` answers to it where there is no `sales`."""
    if isinstance(exact := variables.get(name), pd.DataFrame):
        return exact
    named = [key for key in list(variables) if str(key).lower() == name]
    frames = {key: value for key in named if isinstance(value := variables[key], pd.DataFrame)}
    if len(frames) > 1:
        hint = "HiveQL's names ignore case. Give one of them another name."
        raise HiveError(f"{name} could be the DataFrame {' or '.join(frames)}", hint=hint)
    return next(iter(frames.values()), None)


def literal_named(name: str, variables: Mapping[str, object], zone: tzinfo) -> str:
    """What `${py:name}` becomes. A collection gives its items with commas between."""
    if name not in variables:
        hint = did_you_mean(name, variables) or "It takes a variable's name, and not an expression."
        raise HiveError(f"${{py:{name}}} names no Python variable", hint=hint)
    if not (items := _items_of(variables[name])):
        raise HiveError(f"${{py:{name}}} is empty, and HiveQL has no empty list")
    try:
        return ", ".join(literal_of(item, zone) for item in items)
    except TypeError as error:
        hint = "It takes text, numbers, dates, None, and lists of those. Select from a DataFrame by its name."
        raise HiveError(f"${{py:{name}}} holds a {error}, which has no literal", hint=hint) from None


def _items_of(value: Any) -> list[object]:
    """With None for what is missing, which is just what would be NULL in a DataFrame's column."""
    if isinstance(value, pa.Array | pa.ChunkedArray):
        value = pd.arrays.ArrowExtensionArray(value)
    elif isinstance(value, np.ndarray):
        value = np.atleast_1d(value)
    if isinstance(getattr(value, "dtype", None), pd.ArrowDtype):  # NaN is a value there.
        return [None if item is pd.NA else item for item in value]
    items = value if is_list_like(value) and not isinstance(value, _NOT_LISTS) else [value]
    return [None if is_scalar(item) and pd.isna(item) else item for item in items]


def literal_of(value: object, zone: tzinfo) -> str:
    """A TypeError names the type of a value that has none."""
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    elif isinstance(value, np.generic) and not isinstance(value, np.timedelta64):
        value = value.item()
    if value is None or value is pd.NA or value is pd.NaT:
        return "NULL"
    match value:
        case bool():
            return str(value).upper()
        case int() | float() | Decimal():
            # The space keeps `1-${py:n}` from becoming a comment.
            return f" {number}" if (number := _number(value)).startswith("-") else number
        case str():
            # In octal, so that the text can never be taken for a variable.
            return quoted(value).replace("${", r"$\173")
        case bytes():
            return f"unhex('{value.hex()}')"
        case datetime():
            local = value.astimezone(zone).replace(tzinfo=None) if value.tzinfo else value
            return f"TIMESTAMP '{local.isoformat(' ')}'"
        case date():
            return f"DATE '{value.isoformat()}'"
    raise TypeError(type(value).__name__)


def _number(value: int | float | Decimal) -> str:
    if isinstance(value, int):
        return f"{value:d}" if abs(value) < 2**63 else f"{value:d}BD"
    if not math.isfinite(value):
        return f"CAST('{Decimal(value)}' AS DOUBLE)"
    return f"{value:f}BD" if isinstance(value, Decimal) else f"{value!r}D"
