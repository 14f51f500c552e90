"""Predicate pushdown into ORC and Parquet files: the stripes whose statistics show that no row meets a filter.

A test here errs only one way. Where it cannot be sure, the stripe is read, and the filter decides row by row.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta
from functools import partial
from typing import Any, NamedTuple

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.nodes import COMPARISONS, MIRRORED, Call, Cast, Expr, Field, Literal
from hive_kernel.compute.replaced_text import REPLACEMENT
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DATE, DOUBLE, STRING, DataType, DecimalType
from hive_kernel.core.settings import Settings
from hive_kernel.planner.logical.nodes import Scan, ScannedFile
from hive_kernel.storage.formats.stripes import UNKNOWN, Bound, ColumnStatistics, StripeStatistics, keeps_values
from hive_kernel.storage.warehouse import Warehouse

_Test = Callable[[StripeStatistics], bool]  # true only if no row of the stripe can meet a condition
_Column = Callable[[StripeStatistics], ColumnStatistics]

_HIVES_SWITCHES = ("hive.optimize.index.filter", "hive.optimize.ppd.storage")
_NEGATED = {"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_EPOCH = date(1970, 1, 1)


class Verdict(NamedTuple):
    stripe: StripeStatistics
    skipped_by: Expr | None  # the part of the filter that no row of the stripe can meet


class StripeFilter:
    def __init__(self, scan: Scan, warehouse: Warehouse, context: Context) -> None:
        self._scan, self._warehouse, self._context = scan, warehouse, context
        conditions = conjuncts(scan.stripe_filter) if scan.stripe_filter else []
        self._tests = {each: test for each in conditions if (test := _test(each, True)) is not _never}
        stored = {column.name for column in scan.table.columns}
        self._names = tuple(sorted({field.name for each in self._tests for field in each.references} & stored))
        simple = (each for each in self._tests if each.is_cheap and len(each.references) == 1)
        self._untried = {each: field for each in simple for field in each.references if field.type == STRING}

    def verdicts(self, source: ScannedFile) -> list[Verdict]:
        """On each stripe of one of the scan's files. There are none if statistics cannot help."""
        if not self._names:
            return []
        stripes = self._warehouse.stripes(source.file, self._scan.table, source.partition, self._names, self._context)
        return [Verdict(each, next((by for by, test in self._tests.items() if test(each)), None)) for each in stripes]

    def skipped(self, source: ScannedFile) -> frozenset[int]:
        verdicts = self.verdicts(source)
        for stripe, condition in verdicts:
            if condition and condition in self._untried:
                self._try_on_range(self._untried.pop(condition), condition, stripe)
        return frozenset(at for at, verdict in enumerate(verdicts) if verdict.skipped_by)

    def _try_on_range(self, field: Field, condition: Expr, stripe: StripeStatistics) -> None:
        """For the notice on numbers that are compared as text, which the skipped rows would have given."""
        _, low, high, _ = stripe.columns.get(field.name, UNKNOWN)
        ends = [end.decode(errors="ignore") for end in (low, high) if isinstance(end, bytes)]
        Evaluator({field.label: Column.of_texts(ends)}, len(ends), self._context)(condition)


def settings_hive_needs(settings: Settings) -> list[str]:
    """As NAME=true. Skipping changes no row, so a scan here does not wait for these."""
    return [f"{name}=true" for name in _HIVES_SWITCHES if not settings.flag(name)]


def _never(stripe: StripeStatistics) -> bool:
    return False


def _test(condition: Expr, truth: bool) -> _Test:
    """For the condition to have this truth value. NULL is neither."""
    if not isinstance(condition, Call):
        return _never
    name, operands = condition.function.name, condition.operands
    if name == "not":
        return _test(operands[0], not truth)
    if name in ("and", "or"):
        return _combined([_test(each, truth) for each in operands], needs_all=(name == "and") == truth)
    if name in COMPARISONS and isinstance(operands[0], Literal):
        name, operands = MIRRORED.get(name, name), operands[::-1]
    if not operands or (column := _column(operands[0])) is None:
        return _never
    if name in ("isnull", "isnotnull"):
        return partial(_has_no_null if (name == "isnull") == truth else _has_no_value, column)
    constants = [_constant(each, operands[0].type) for each in operands[1:]]
    if len(values := [each for each in constants if each is not None]) < len(constants):
        return _never
    return _test_of_values(name, truth, column, values)


def _test_of_values(name: str, truth: bool, column: _Column, values: Sequence[Bound]) -> _Test:
    if name == "between":
        ends = zip((">=", "<=") if truth else ("<", ">"), values, strict=True)
        return _combined([_compared(column, operator, [end]) for operator, end in ends], needs_all=truth)
    if name == "in" or (name == "<=>" and truth):
        name = "="
    return _compared(column, name if truth else _NEGATED[name], values) if name in _NEGATED else _never


def _combined(tests: Iterable[_Test], *, needs_all: bool) -> _Test:
    """For a row that has to meet all of some conditions, or else one of them."""
    tests = list(tests)
    useful = [test for test in tests if test is not _never]
    if not useful or not (needs_all or len(useful) == len(tests)):
        return _never
    return lambda stripe: (any if needs_all else all)(test(stripe) for test in useful)


def _has_no_null(column: _Column, stripe: StripeStatistics) -> bool:
    return column(stripe).nulls == 0


def _has_no_value(column: _Column, stripe: StripeStatistics) -> bool:
    return column(stripe).nulls == stripe.rows


def _compared(column: _Column, operator: str, values: Sequence[Bound]) -> _Test:
    """With several values, = is IN and <> is NOT IN."""
    # Bytes that are not UTF-8 are read as U+FFFD, which keeps their order only against ASCII.
    if operator not in ("=", "<>") and isinstance(values[0], bytes) and not values[0].isascii():
        return _never
    ordered = sorted(values)
    return lambda stripe: _has_no_value(column, stripe) or _is_outside(column(stripe), operator, ordered)


def _is_outside(column: ColumnStatistics, operator: str, values: Sequence[Any]) -> bool:
    low, high = column.low, column.high
    if operator in ("<", "<="):
        return low is not None and bool(values[0] <= low if operator == "<" else values[0] < low)
    if operator in (">", ">="):
        is_bounded = high is not None and not column.may_have_nan
        return is_bounded and bool(values[0] >= high if operator == ">" else values[0] > high)
    first = 0 if low is None else bisect_left(values, low)
    if first == len(values):
        return operator == "="
    if operator == "=":
        return high is not None and bool(values[first] > high)
    return low == high == values[first] and not isinstance(low, float)  # NOT IN tells -0.0 from 0.0.


def _column(expression: Expr) -> _Column | None:
    """The statistics of a column, or of a cast of it that keeps its order and makes no NULL."""
    if isinstance(expression, Field):
        return lambda stripe: stripe.columns.get(expression.name, UNKNOWN)
    if not isinstance(expression, Cast) or (column := _column(expression.operands[0])) is None:
        return None
    source, target = expression.operands[0].type, expression.type
    if source.is_integral and target == DOUBLE:
        return partial(_converted, column, float)
    if source == DATE and target == STRING:
        return partial(_converted, column, _date_text)
    if source.is_integral and isinstance(target, DecimalType):
        source = DecimalType(len(str(2 ** (source.arrow.bit_width - 1))), 0)
    is_exact = target == STRING if source.is_text else source.is_numeric and keeps_values(source.arrow, target)
    return column if is_exact else None


def _converted(column: _Column, convert: Callable[[Any], Bound | None], stripe: StripeStatistics) -> ColumnStatistics:
    own = column(stripe)
    low, high = (None if bound is None else convert(bound) for bound in (own.low, own.high))
    return UNKNOWN if low is None or high is None else own._replace(low=low, high=high)


def _date_text(days: int) -> bytes | None:
    """Dates and their texts are in one order while the year has four digits."""
    return (_EPOCH + timedelta(days)).isoformat().encode() if days <= (date.max - _EPOCH).days else None


def _constant(expression: Expr, compared: DataType) -> Bound | None:
    """A literal as a bound, if a column of that type is compared with it just as it is."""
    if not isinstance(expression, Literal) or expression.column.has_nulls:
        return None
    type_, column = expression.type, expression.column
    if type_ != compared and not all(each.is_numeric and not each.is_floating for each in (type_, compared)):
        return None
    if type_ == DATE:
        return int(column.values()[0])
    if type_.is_text:
        return None if REPLACEMENT in column.value else str(column.value).encode()
    return column.value if type_.is_numeric and not math.isnan(column.value) else None
