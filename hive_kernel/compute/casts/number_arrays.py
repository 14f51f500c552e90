"""Columns of numbers with `%`, which pandas lacks for Arrow's arrays."""

from __future__ import annotations

from decimal import Decimal, localcontext
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.arrays import ArrowExtensionArray

_DIGITS_OF_TWO_DECIMALS = 76


class NumberArray(ArrowExtensionArray):
    """As in Python, a remainder has the divisor's sign. As in Hive, it is NULL where the divisor is 0."""

    def __mod__(self, other: Any) -> Any:
        return self._remainder(self, other)

    def __rmod__(self, other: Any) -> Any:
        return self._remainder(other, self)

    def __divmod__(self, other: Any) -> Any:
        return NotImplemented if _is_labelled(other) else (self // other, self % other)

    def __reduce__(self) -> Any:
        """A pickle opens where this package is not installed."""
        return ArrowExtensionArray, (pa.array(self),)

    def _remainder(self, *operands: Any) -> Any:
        if any(map(_is_labelled, operands)):
            return NotImplemented  # pandas aligns them, and asks again.
        left, right = (
            pa.array(each if pd.api.types.is_list_like(each) else [each], from_pandas=True) for each in operands
        )
        types = left.type, right.type
        if not all(_is_number(type_) or pa.types.is_null(type_) for type_ in types):
            raise TypeError(f"% takes numbers, and not {left.type} and {right.type}")
        if any(map(pa.types.is_null, types)):
            return type(self)(pa.nulls(len(self), pa.array(self).type))
        if any(map(pa.types.is_decimal, types)):
            if not any(map(pa.types.is_floating, types)):
                return type(self)(_exact_remainders(left, right))
            left, right = (each.cast(pa.string()).cast(pa.float64()) for each in (left, right))
        dividends, divisors = (np.asarray(pc.fill_null(each, 0)) for each in (left, right))
        is_null = np.asarray(left.is_null()) | (divisors == 0)
        with np.errstate(all="ignore"):
            return type(self)(pa.array(np.mod(dividends, divisors), mask=is_null))


def _is_labelled(operand: object) -> bool:
    return isinstance(operand, pd.Series | pd.DataFrame | pd.Index)


def _is_number(type_: pa.DataType) -> bool:
    return bool(pa.types.is_integer(type_) or pa.types.is_floating(type_) or pa.types.is_decimal(type_))


def _exact_remainders(left: pa.Array, right: pa.Array) -> pa.Array:
    def remainder(dividend: Decimal | None, divisor: Decimal | None) -> Decimal | None:
        if dividend is None or not divisor:
            return None
        return (Decimal(dividend) % divisor + divisor) % divisor  # A Decimal's own has the dividend's sign.

    with localcontext(prec=_DIGITS_OF_TWO_DECIMALS + 1):
        values = np.frompyfunc(remainder, 2, 1)(*(np.array(each.to_pylist(), object) for each in (left, right)))
    scale = max(each.type.scale for each in (left, right) if pa.types.is_decimal(each.type))
    return pa.array(values, pa.decimal128(38, scale))
