"""Decimal columns that do ordinary arithmetic in pandas.

Arrow refuses an operation whose result could have more than 38 digits, which is true of most on a sum, and it cuts a
quotient or a mean short. pandas' `describe` skips decimals. These subclasses keep the exact values and the dtype, and
use doubles only for such work.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.arrays import ArrowExtensionArray

from hive_kernel.compute.casts.number_arrays import NumberArray


def _is_decimal(values: object) -> bool:
    dtype = values.dtype if isinstance(values, ArrowExtensionArray) else None
    return isinstance(dtype, pd.ArrowDtype) and pa.types.is_decimal(dtype.pyarrow_dtype)


def _as_doubles(values: Any) -> Any:
    """Through text, since Arrow's own cast does not always give the nearest double."""
    if not _is_decimal(values):
        return values
    return ArrowExtensionArray(pa.array(values).cast(pa.string()).cast(pa.float64()))


def _in_doubles(name: str) -> Callable[..., Any]:
    inherited = getattr(ArrowExtensionArray, name)
    return lambda *arguments, **options: inherited(*map(_as_doubles, arguments), **options)


def _exact_or_double(name: str) -> Callable[..., Any]:
    inherited, in_doubles = getattr(ArrowExtensionArray, name), _in_doubles(name)

    def method(self: DecimalArray, *arguments: Any, **options: Any) -> Any:
        try:
            return inherited(self, *arguments, **options)
        except (pa.ArrowInvalid, TypeError):
            if not any(map(_is_decimal, (self, *arguments))):
                raise
        return in_doubles(self, *arguments, **options)

    return method


class DecimalArray(NumberArray):
    """pandas gives what is computed from one the same class, so it may hold other values than decimals."""

    __add__, __radd__ = _exact_or_double("__add__"), _exact_or_double("__radd__")
    __sub__, __rsub__ = _exact_or_double("__sub__"), _exact_or_double("__rsub__")
    __mul__, __rmul__ = _exact_or_double("__mul__"), _exact_or_double("__rmul__")
    __truediv__, __rtruediv__ = _in_doubles("__truediv__"), _in_doubles("__rtruediv__")
    __floordiv__, __rfloordiv__ = _exact_or_double("__floordiv__"), _exact_or_double("__rfloordiv__")
    _accumulate = _exact_or_double("_accumulate")

    def __reduce__(self) -> Any:
        return DecimalArray, (pa.array(self),)

    def _reduce(self, name: str, **options: Any) -> Any:
        return ArrowExtensionArray._reduce(_as_doubles(self) if name == "mean" else self, name, **options)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        try:
            return super().__array_ufunc__(ufunc, method, *inputs, **options)
        except TypeError:  # NumPy has no logarithm of a Decimal, for one.
            if not any(map(_is_decimal, inputs)):
                raise
        return getattr(ufunc, method)(*map(_as_doubles, inputs), **options)


class DecimalSeries(pd.Series):
    """A column of a `DecimalFrame`."""

    @property
    def _constructor(self) -> type[DecimalSeries]:
        return DecimalSeries

    @property
    def _constructor_expanddim(self) -> type[DecimalFrame]:
        return DecimalFrame

    def describe(self, *arguments: Any, **options: Any) -> Any:  # type: ignore[misc]  # Final in the stubs.
        return pd.Series(_as_doubles(self.array), name=self.name).describe(*arguments, **options)


class DecimalFrame(pd.DataFrame):
    """A DataFrame whose `describe` counts decimals as numbers."""

    _constructor_sliced = DecimalSeries

    @property
    def _constructor(self) -> type[DecimalFrame]:
        return DecimalFrame

    def describe(self, *arguments: Any, **options: Any) -> Any:  # type: ignore[misc]
        doubles = pd.DataFrame({at: _as_doubles(series.array) for at, (_, series) in enumerate(self.items())})
        return doubles.set_axis(self.columns, axis="columns").describe(*arguments, **options)
