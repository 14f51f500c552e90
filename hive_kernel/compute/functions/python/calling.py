"""Running a user's Python code on columns: converting values both ways, and reporting its errors."""

from __future__ import annotations

import dataclasses
import operator
import reprlib
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, compress, count, pairwise, repeat
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from hive_kernel.compute.casts import cast
from hive_kernel.compute.casts.pandas_bridge import to_pandas
from hive_kernel.compute.columns.column import Column, valid_in_all
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.mapping import per_distinct
from hive_kernel.compute.columns.nested import fields_of, lists_of, owners, structs_of
from hive_kernel.compute.functions.aggregates.reductions import keep_rows
from hive_kernel.compute.functions.registry import Generated
from hive_kernel.core.cancellation import run_on_caller
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING, ArrayType, DataType, MapType, StructType
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.memory import require_free

_ROWS_BETWEEN_MEMORY_CHECKS = 50_000
_CONVERSION_BYTES_PER_ROW = 100

Row = Sequence[Any]


@dataclass(frozen=True)
class UserCode:
    """A Python function or class, as the kernel of each kind of function."""

    name: str
    body: Callable[..., Any]
    # Whether the argument at this position may be None. A row with a NULL anywhere else is not passed on.
    takes_null: Callable[[int], bool]

    def each_row(self, *arguments: Column, returns: DataType, context: Context, length: int) -> Column:
        return self._column(self._calls(self.body, self._rows(arguments, length)), returns, context)

    def each_distinct_row(self, *arguments: Column, returns: DataType, context: Context, length: int) -> Column:
        def compute(*distinct: Column) -> Column:
            return self.each_row(*distinct, returns=returns, context=context, length=len(distinct[0]))

        if not arguments:
            return self.each_row(returns=returns, context=context, length=length)
        return per_distinct(compute, arguments)

    def each_group(self, groups: Groups, *arguments: Column, returns: DataType, context: Context) -> Column:
        groups, passed = keep_rows(valid_in_all(*self._never_null(arguments)), groups, *arguments)
        groups, passed = keep_rows(groups.order(), groups, *passed)
        lists = list(map(_to_python, passed))
        edges = pairwise([0, *np.cumsum(groups.sizes()).tolist()])
        members = ([values[start:end] for values in lists] for start, end in edges)
        body = self._iterate_and_terminate if isinstance(self.body, type) else self.body
        return self._column(self._calls(body, members), returns, context)

    def rows_of_each_row(self, *arguments: Column, returns: StructType, context: Context) -> Generated:
        permits = chain.from_iterable(_permits_while_rows_fit())

        def generate(*row: Any) -> list[Any]:
            given = self.body(*row)
            return [] if given is None else list(compress(given, permits))

        outputs = [rows or [] for rows in self._calls(generate, self._rows(arguments, 0))]
        rows: Iterable[Any] = chain.from_iterable(outputs)
        if len(returns.names) == 1:
            rows = (row if isinstance(row, tuple) else (row,) for row in rows)
        sizes = np.array(list(map(len, outputs)), np.int64)
        return Generated(owners(sizes), fields_of(self._column(list(rows), returns, context)))

    def _iterate_and_terminate(self, *lists: list[Any]) -> Any:
        evaluator = self.body()
        for row in zip(*lists, strict=True):
            evaluator.iterate(*row)
        return evaluator.terminate()

    def _never_null(self, arguments: Sequence[Column]) -> list[Column]:
        return [column for position, column in enumerate(arguments) if not self.takes_null(position)]

    def _rows(self, arguments: Sequence[Column], length: int) -> Iterator[Row | None]:
        """Each row's values, or None for a row that is not to be passed on."""
        rows = zip(*map(_to_python, arguments), strict=True) if arguments else repeat((), length)
        if (passed := valid_in_all(*self._never_null(arguments))) is None:
            return rows
        return (row if is_passed else None for row, is_passed in zip(rows, passed.tolist(), strict=True))

    def _calls(self, body: Callable[..., Any], rows: Iterable[Row | None]) -> list[Any]:
        return run_on_caller(lambda: [None if row is None else self._call(body, row) for row in rows])

    def _call(self, body: Callable[..., Any], row: Row) -> Any:
        try:
            return body(*row)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            call = f"{self.name}({', '.join(map(reprlib.repr, row))})"
            hint = "NULL reaches Python as None." if "NoneType" in str(error) else None
            raise ExecutionError(f"{call} raised {describe_error(error)}", hint=hint) from error

    def _column(self, values: Sequence[Any], returns: DataType, context: Context) -> Column:
        try:
            return _from_python(values, returns, context)
        except (TypeError, ValueError, OverflowError, pa.ArrowException) as error:
            raise ExecutionError(
                f"{self.name} gave a value that is not of type {returns}: {error}",
                hint="The type comes from the return annotation, or from the decorator's arguments.",
            ) from None


def describe_error(error: BaseException) -> str:
    """An exception from a user's code, with the line of that code which it came through."""
    summary = traceback.format_exception_only(error)[-1].strip()
    if isinstance(error, SyntaxError):
        return f"{summary} ({Path(error.filename or '').name}, line {error.lineno})"
    ours = Path(__file__).parent
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).parent != ours]
    if not frames:
        return summary
    return f"{summary}\n  {Path(frames[0].filename).name}, line {frames[0].lineno}: {frames[0].line}"


def _permits_while_rows_fit() -> Iterator[Iterator[bool]]:
    """Yields True for each row that a generator may give, while memory lasts: its rows cannot be counted in advance."""
    for made in count(0, _ROWS_BETWEEN_MEMORY_CHECKS):
        require_free(made * _CONVERSION_BYTES_PER_ROW)
        yield repeat(True, _ROWS_BETWEEN_MEMORY_CHECKS)


def _to_python(column: Column) -> list[Any]:
    """NULL is None, a timestamp a datetime, an array a list, and a map or a struct a dict."""
    try:
        values: list[Any] = pa.array(to_pandas([""], [column])[""]).to_pylist(maps_as_pydicts="lossy")
    except OverflowError:
        hint = "Pass it as a STRING."
        raise ExecutionError("a Python function takes no date outside the years 1 to 9999", hint=hint) from None
    return values


def _from_python(values: Sequence[Any], type_: DataType, context: Context) -> Column:
    """Raises TypeError, ValueError or OverflowError for a value that is not of this type."""
    values = [None if value is pd.NA or value is pd.NaT else value for value in values]
    if type_.is_primitive:
        return _primitives(values, type_, context)
    valid = np.array([value is not None for value in values], np.bool_)
    if isinstance(type_, StructType):
        rows = [_fields(value, type_) for value in values]
        fields = [[row[position] for row in rows] for position in range(len(type_.names))]
        return structs_of(type_, list(map(_from_python, fields, type_.types, [context] * len(fields))), valid)
    if not isinstance(type_, ArrayType | MapType):
        raise TypeError("a Python function cannot give a union")
    items = [_items(value, type_) for value in values]
    element = type_.element if isinstance(type_, ArrayType) else type_.entry
    elements = _from_python(list(chain.from_iterable(items)), element, context)
    return lists_of(type_, elements, np.array(list(map(len, items)), np.int64), valid)


def _primitives(values: Sequence[Any], type_: DataType, context: Context) -> Column:
    if type_.is_integral:  # Arrow would cut 1.5 to 1 in silence.
        return Column.of(type_, [None if value is None else operator.index(value) for value in values])
    if type_.is_floating or type_.name in ("boolean", "binary"):
        return Column.of(type_, values)
    texts = Column.of(STRING, [None if value is None else str(value) for value in values])
    column = cast(texts, type_, context)
    if column.array.null_count > texts.array.null_count:
        pairs = zip(values, column.to_list(), strict=True)
        raise ValueError(repr(next(value for value, converted in pairs if value is not None and converted is None)))
    return column


def _items(value: Any, type_: DataType) -> list[Any]:
    if value is None:
        return []
    if isinstance(value, str | bytes) or isinstance(value, Mapping) != isinstance(type_, MapType):
        raise TypeError(f"{value!r:.60} is not a {'dict' if isinstance(type_, MapType) else 'list'}")
    return list(value.items() if isinstance(value, Mapping) else value)


def _fields(value: Any, type_: StructType) -> Sequence[Any]:
    if value is None:
        return [None] * len(type_.names)
    if dataclasses.is_dataclass(value):
        return _fields([getattr(value, field.name) for field in dataclasses.fields(value)], type_)
    if isinstance(value, Mapping):
        named = {str(key).lower(): field for key, field in value.items()}
        if unknown := sorted(named.keys() - set(type_.names)):
            raise ValueError(f"there is no field {unknown[0]}")
        return [named.get(name) for name in type_.names]
    if not isinstance(value, tuple | list) or len(value) != len(type_.names):
        raise TypeError(f"{value!r:.60} is not a tuple of {len(type_.names)}")
    return value
