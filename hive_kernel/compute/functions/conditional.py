"""Conditional functions: CASE, IF, COALESCE and NULLIF. An argument is evaluated only on the rows that need it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

import numpy as np

from hive_kernel.compute.casts import cast
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate, pick, scatter
from hive_kernel.compute.columns.comparing import equal_but_for_nan
from hive_kernel.compute.columns.decimals import narrowest_type
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.compute.functions.coercion import branch_type, common_type, comparison_type, matching_type, union_type
from hive_kernel.compute.functions.operators.comparison import require_conditions
from hive_kernel.compute.functions.registry import Branch, scalar
from hive_kernel.compute.functions.signatures import Argument, CallSite, Signature
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BOOLEAN, DOUBLE, STRING, VOID, DataType, DecimalType
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import (
    CASE_COMPARES_NUMBERS_AS_TEXT,
    FUNCTIONS_TAKE_MORE_TYPES,
    INTEGER_BRANCH_COUNTS_ITS_DIGITS,
)

# Given the rows that are still undecided, those of them that pass.
Test = Callable[[Mask], Mask]


def _shared_type(
    call: CallSite, positions: Sequence[int], rule: Callable[[Iterable[DataType], Settings], DataType | None]
) -> DataType:
    types = [call.arguments[position].type for position in positions]
    if (shared := rule(types, call.settings)) is None:
        raise call.wrong_type(positions[-1], f"of a type that goes with {', '.join(map(str, types[:-1]))}")
    return shared


def _result_type(call: CallSite, positions: Sequence[int]) -> DataType:
    shared = _shared_type(call, positions, branch_type)
    # It is Hive 4's optimizer that narrows the type. It does not know nvl, and never sees a call of constants.
    is_optimized = call.name != "nvl" and not all(argument.runs_as_constant for argument in call.arguments)
    if isinstance(shared, DecimalType) and is_optimized and call.settings.has(INTEGER_BRANCH_COUNTS_ITS_DIGITS):
        return common_type(_narrowed(call.arguments[position]) for position in positions) or shared
    return shared


def _narrowed(argument: Argument) -> DataType:
    if argument.is_plain_integer and argument.constant is not None:
        return narrowest_type(Decimal(argument.constant.value))
    return argument.type


def _choose(tests: Iterable[Test], results: Sequence[Branch], returns: DataType, length: int) -> Column:
    """For each row, the result of the first test that it passes. A last result with no test is ELSE."""
    undecided, chosen = np.ones(length, np.bool_), []
    for test in tests:
        chosen.append(test(undecided))
        undecided = undecided ^ chosen[-1]
    choices = list(zip([*chosen, undecided], results, strict=False))
    if not all(result.is_cheap for result in results):
        parts = [(np.flatnonzero(rows), result) for rows, result in choices]
        return scatter(returns, length, [(rows, result(rows)) for rows, result in parts if len(rows)])
    columns = [result() for result in results]
    if len(columns) == len(chosen):
        columns.append(Column.constant(returns, None, length))
    return _choose_among(chosen, columns)


def _choose_among(chosen: Sequence[Mask], columns: Sequence[Column]) -> Column:
    """Each column where its mask is true, and the last one elsewhere. No row is in two masks."""
    *results, otherwise = columns
    if all(column.is_constant for column in columns) and len(otherwise):
        entries = concatenate([column.slice(0, 1) for column in (otherwise, *results)])
        codes = np.zeros(len(otherwise), np.int32)
        for code, rows in enumerate(chosen, 1):
            codes += rows * np.int32(code)
        return entries.take(codes)
    for rows, result in zip(chosen, results, strict=True):
        otherwise = pick(Column.from_numpy(BOOLEAN, rows), result, otherwise)
    return otherwise


def _test_of(branch: Branch, passes: Callable[[Column, Indices | None], Mask]) -> Test:
    """A test that evaluates `branch` on the undecided rows alone, unless that would save nothing."""

    def test(undecided: Mask) -> Mask:
        if branch.is_cheap or undecided.all():
            return passes(branch(), None) & undecided
        rows, passed = np.flatnonzero(undecided), np.zeros_like(undecided)
        passed[rows] = passes(branch(rows), rows)
        return passed

    return test


def _searched(call: CallSite) -> Signature:
    call.require_count(2, None)
    count = len(call.arguments)
    conditions = range(0, count - 1, 2)
    require_conditions(call, conditions)
    returns = _result_type(call, [position for position in range(count) if position not in conditions])
    return Signature([BOOLEAN if position in conditions else returns for position in range(count)], returns)


@scalar(
    "when",
    _searched,
    lazy=True,
    usage="CASE WHEN condition THEN result ... [ELSE result] END",
    example=("CASE WHEN 1 > 2 THEN 'a' WHEN 2 > 1 THEN 'b' END", "b"),
)
def case_when(*branches: Branch, returns: DataType, length: int) -> Column:
    """The result of the first condition that is true; with none, the ELSE result or NULL."""
    tests = (_test_of(condition, lambda conditions, _: conditions.values()) for condition in branches[:-1:2])
    return _choose(tests, _results(branches), returns, length)


def _results(branches: Sequence[Branch]) -> Sequence[Branch]:
    """Of WHEN, THEN, ..., ELSE, what follows each THEN and any ELSE."""
    return [*branches[1::2], *branches[len(branches) // 2 * 2 :]]


def _if(call: CallSite) -> Signature:
    call.require_count(3, 3)
    return _searched(call)


@scalar("if", _if, lazy=True, example=("if(NULL, 'yes', 'no')", "no"))
def if_(condition: Branch, then: Branch, otherwise: Branch, *, returns: DataType, length: int) -> Column:
    """`then` where the condition is true, and `otherwise` where it is false or NULL."""
    return case_when(condition, then, otherwise, returns=returns, length=length)


def _simple_case(call: CallSite) -> Signature:
    call.require_count(3, None)
    count = len(call.arguments)
    compared = [0, *range(1, count - 1, 2)]
    subject = _shared_type(call, compared, matching_type)
    if subject == DOUBLE and _is_matched_as_text(call, compared):
        subject = STRING
    returns = _result_type(call, sorted(set(range(count)) - set(compared)))
    is_compared = set(compared).__contains__
    return Signature([subject if is_compared(position) else returns for position in range(count)], returns)


def _is_matched_as_text(call: CallSite, compared: Sequence[int]) -> bool:
    """Whether numbers and strings are compared as strings. Beside an integer subject, constant digits are a number."""
    subject, *values = arguments = [call.arguments[position] for position in compared]
    if not any(each.type.is_text for each in arguments) or not call.settings.has(CASE_COMPARES_NUMBERS_AS_TEXT):
        return False
    texts = [each.constant for each in values if each.type.is_text]
    are_digits = all(text is not None and str(text.value).removeprefix("-").isdecimal() for text in texts)
    return not (subject.type.is_integral and are_digits)


@scalar(
    "case",
    _simple_case,
    lazy=True,
    usage="CASE subject WHEN value THEN result ... [ELSE result] END",
    example=("CASE 2 WHEN 1 THEN 'one' WHEN 2 THEN 'two' END", "two"),
)
def case_of(subject: Branch, *branches: Branch, returns: DataType, length: int) -> Column:
    """The result of the first value that equals the subject. NULL equals nothing."""
    subjects = subject()

    def equals_subject(values: Column, rows: Indices | None) -> Mask:
        return equal_but_for_nan(subjects if rows is None else subjects.take(rows), values)

    tests = (_test_of(value, equals_subject) for value in branches[:-1:2])
    return _choose(tests, _results(branches), returns, length)


def _alternatives(call: CallSite) -> Signature:
    if call.name == "nvl" and not call.settings.has(FUNCTIONS_TAKE_MORE_TYPES):
        call.require_count(2, 2)
    returns = _result_type(call, range(len(call.arguments)))
    return Signature([returns] * len(call.arguments), returns)


@scalar("coalesce", _alternatives, lazy=True, example=("coalesce(NULL, 2, 3)", "2"))
def coalesce(*values: Branch, returns: DataType, length: int) -> Column:
    """The first of the values that is not NULL."""
    result = values[0]() if values else Column.constant(returns, None, length)
    for value in values[1:]:
        if (valid := result.valid()) is None:
            break
        if value.is_cheap:
            result = pick(Column.from_numpy(BOOLEAN, valid), result, value())
        else:
            known, missing = np.flatnonzero(valid), np.flatnonzero(~valid)
            result = scatter(returns, length, [(known, result.take(known)), (missing, value(missing))])
    return result


@scalar(
    "nvl ifnull", _alternatives, lazy=True, usage="nvl(value, fallback)", example=("nvl(NULL, 'unknown')", "unknown")
)
def nvl(*values: Branch, returns: DataType, length: int) -> Column:
    """`value`, or `fallback` where it is NULL."""
    return coalesce(*values, returns=returns, length=length)


def _nullif(call: CallSite) -> Signature:
    call.require_count(2, 2)
    first, second = call.types
    if first == VOID or not first.is_primitive:
        raise call.wrong_type(0, "a primitive value other than NULL")
    if union_type(first, second) is None:
        raise call.wrong_type(1, f"of the same kind as {first}")
    return Signature([first, second], first)


@scalar("nullif", _nullif, example=("nullif('n/a', 'n/a')", "NULL"))
def nullif(value: Column, unwanted: Column, *, context: Context) -> Column:
    """`value`, or NULL where it equals `unwanted`."""
    shared = comparison_type(value.type, unwanted.type) or value.type
    same = equal_but_for_nan(cast(value, shared, context), cast(unwanted, shared, context))
    return pick(Column.from_numpy(BOOLEAN, same), Column.constant(value.type, None, len(value)), value)
