"""Running a user's code on columns, and saying plainly what went wrong in it."""

from __future__ import annotations

import reprlib
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, count, pairwise, repeat
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from hive_kernel.columns.column import Column, valid_in_all
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.mapping import per_distinct
from hive_kernel.columns.nested import fields_of, owners
from hive_kernel.context import Context
from hive_kernel.datatypes import DataType, StructType
from hive_kernel.errands import at_home
from hive_kernel.errors import ExecutionError
from hive_kernel.functions.aggregates.rows import kept
from hive_kernel.functions.kinds import Generated
from hive_kernel.functions.python.values import from_python, to_python
from hive_kernel.memory.claims import require_free

_ROWS_BETWEEN_CLAIMS = 50_000
_BYTES_TO_CONVERT_A_ROW = 100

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
        groups, passed = kept(valid_in_all(*self._never_null(arguments)), groups, *arguments)
        groups, passed = kept(groups.order(), groups, *passed)
        lists = list(map(to_python, passed))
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
        rows = zip(*map(to_python, arguments), strict=True) if arguments else repeat((), length)
        if (passed := valid_in_all(*self._never_null(arguments))) is None:
            return rows
        return (row if is_passed else None for row, is_passed in zip(rows, passed.tolist(), strict=True))

    def _calls(self, body: Callable[..., Any], rows: Iterable[Row | None]) -> list[Any]:
        return at_home(lambda: [None if row is None else self._call(body, row) for row in rows])

    def _call(self, body: Callable[..., Any], row: Row) -> Any:
        try:
            return body(*row)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            call = f"{self.name}({', '.join(map(reprlib.repr, row))})"
            hint = "NULL reaches Python as None." if "NoneType" in str(error) else None
            raise ExecutionError(f"{call} raised {described(error)}", hint=hint) from error

    def _column(self, values: Sequence[Any], returns: DataType, context: Context) -> Column:
        try:
            return from_python(values, returns, context)
        except (TypeError, ValueError, OverflowError, pa.ArrowException) as error:
            raise ExecutionError(
                f"{self.name} gave a value that is not of type {returns}: {error}",
                hint="The type comes from the return annotation, or from the decorator's arguments.",
            ) from None


def described(error: BaseException) -> str:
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
    """A true for each row that a generator may give. Nobody can count its rows first, and they may never end."""
    for made in count(0, _ROWS_BETWEEN_CLAIMS):
        require_free(made * _BYTES_TO_CONVERT_A_ROW)
        yield repeat(True, _ROWS_BETWEEN_CLAIMS)
