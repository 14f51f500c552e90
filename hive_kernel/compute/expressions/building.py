"""Building expressions: parsing literals, typing calls, casting their arguments, and constant folding."""

from __future__ import annotations

import decimal
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from hive_kernel.compute.casts import cast_quietly, check_time_cast
from hive_kernel.compute.casts.notices import MIN_INEXACT_INTEGER
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.decimals import Exact, narrowest_type, trimmed
from hive_kernel.compute.expressions.evaluator import TAKE_INSTANTS, Evaluator, instant_of
from hive_kernel.compute.expressions.nodes import Call, Cast, Expr, Field, Literal, Member, Origin
from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.registry import AggregateFunction, Function, ScalarFunction
from hive_kernel.compute.functions.signatures import Argument, CallSite
from hive_kernel.compute.java.times.parsing import WHOLE_TIMESTAMP
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import (
    BIGINT,
    BOOLEAN,
    DATE,
    DOUBLE,
    INSTANT,
    INT,
    MAX_PRECISION,
    SMALLINT,
    STRING,
    TIMESTAMP,
    TIMESTAMPLOCALTZ,
    TINYINT,
    VOID,
    DataType,
    DecimalType,
)
from hive_kernel.core.errors import ExecutionError, HiveError
from hive_kernel.core.versions import IN_COMPARES_AS_EQUALS, JAVA_TIME_CLASSES, TIMESTAMPS_HAVE_NO_ZONE

_INTEGER_SUFFIXES = {"Y": TINYINT, "S": SMALLINT, "L": BIGINT}
_MAX_INTEGER_DIGITS = 19
_SECONDS = DecimalType(28, 9)
# 38 digits, all before the point or all after it at most; a larger number becomes infinity.
_HIVE_DECIMAL = decimal.Context(MAX_PRECISION, decimal.ROUND_HALF_UP, Emin=-1, Emax=MAX_PRECISION - 1, traps=[])
_TIME_LITERALS = {
    "date": (DATE, re.compile(r"\d{4}-\d\d?-\d\d?"), "DATE '2020-01-31'"),
    "timestamp": (
        TIMESTAMP,
        re.compile(r"\s*\d{4}-\d\d?-\d\d? \d+:\d+:\d+(\.\d{1,9})?\s*"),
        "TIMESTAMP '2020-01-31 23:59:00'",
    ),
    "timestamplocaltz": (TIMESTAMPLOCALTZ, re.compile(".*:.*"), "TIMESTAMPLOCALTZ '2020-01-31 23:59:00 Asia/Tokyo'"),
}
_JAVA_TIME_LITERALS = {"date": re.compile(".*"), "timestamp": re.compile(WHOLE_TIMESTAMP)}


def literal_column(kind: str, text: str, context: Context) -> Column:
    """The one-row column for a literal of the kind null, boolean, number, string, date or timestamp."""
    if kind == "string":
        return Column.of_texts([text])
    if kind == "number":
        return _number_literal(text)
    if kind == "boolean":
        return Column.of(BOOLEAN, [text == "true"])
    if kind == "null":
        return Column.of(VOID, [None])
    type_, syntax, example = _TIME_LITERALS[kind]
    column = cast_quietly(Column.of(STRING, [text]), type_, context)
    if context.settings.has(JAVA_TIME_CLASSES):
        syntax = _JAVA_TIME_LITERALS.get(kind, syntax)
    if column.has_nulls or not syntax.fullmatch(text):
        raise HiveError(f"Unable to convert time literal '{text}' to time value.", hint=f"Write it as {example}.")
    return column


def argument_of(expression: Expr) -> Argument:
    if not isinstance(expression, Literal):
        return Argument(expression.type, is_column=isinstance(expression, Field))
    if expression.origin is Origin.EXTRACTED:
        return Argument(expression.type, is_extracted=True)
    return Argument(expression.type, expression.column, is_written=_is_written(expression))


def _is_written(constant: Expr) -> bool:
    """Hive takes CAST(1 AS BIGINT) for the literal 1L."""
    if not isinstance(constant, Literal):
        return False
    if isinstance(source := constant.folded_from, Cast) and constant.type.is_integral:
        return source.operands[0].type.is_integral and _is_written(source.operands[0])
    return constant.origin is Origin.WRITTEN


def typed_arguments(
    function: Function, arguments: Sequence[Expr], context: Context
) -> tuple[tuple[Expr, ...], DataType]:
    """The arguments in the types that `function` takes, and the type that it gives."""
    known = [argument_of(item) for item in arguments]
    parameters, returns = function.typing(CallSite(function.name, known, context.settings))
    takes_seconds = function.name == "in" or not isinstance(function, ScalarFunction)
    if takes_seconds and context.settings.has(TIMESTAMPS_HAVE_NO_ZONE):
        # IN and aggregates count seconds in UTC, as the cast to DECIMAL does, and Hive 4's to DOUBLE does not.
        arguments = [
            cast_to(item, _SECONDS, context) if (item.type, type_) == (TIMESTAMP, DOUBLE) else item
            for item, type_ in zip(arguments, parameters, strict=True)
        ]
    if returns == BOOLEAN and DOUBLE in parameters:  # A time that is compared with a number becomes one.
        for item, type_ in zip(arguments, parameters, strict=True):
            check_time_cast(item.type, type_, context.settings)
    if returns == BOOLEAN and set(parameters) == {DOUBLE} and _may_be_long_ids(arguments, context):
        return tuple(fold_constants(Cast(item, DOUBLE, guards_digits=True), context) for item in arguments), returns
    return tuple(cast_to(item, type_, context) for item, type_ in zip(arguments, parameters, strict=True)), returns


def call(function: ScalarFunction | str, arguments: Sequence[Expr], context: Context) -> Expr:
    """A call of a function, or of the built-in that has this name."""
    function = _built_in(function) if isinstance(function, str) else function
    operands, returns = typed_arguments(function, arguments, context)
    if returns == VOID and function.name in ("+", "-", "*", "%", "pmod"):  # of two bare NULLs
        return Literal.of(VOID, None)
    if function.name in TAKE_INSTANTS and function is built_ins()[function.name]:
        operands = tuple(_keeping_instant(operand, context) for operand in operands)
    return fold_constants(Call(function, operands, returns), context)


def mixed_list_test(value: Expr, items: Sequence[Expr], context: Context) -> Expr | None:
    """`value IN (items)` where times, strings and numbers meet, and so no one type compares them all as `=` does."""
    times, others = (
        [each for each in items if each.type.is_temporal],
        [each for each in items if not each.type.is_temporal],
    )
    types = [each.type for each in (value, *others)]
    is_mixed = times and any(each.is_text for each in types) and any(each.is_numeric for each in types)
    if not is_mixed or not context.settings.has(IN_COMPARES_AS_EQUALS):
        return None
    return any_of([call("in", [value, *others], context), *(call("=", [value, time], context) for time in times)])


def keys_match(name: str, left: Expr, right: Expr, context: Context) -> Expr:
    """`=` or `<=>` of a join's keys. Unlike other operands, they may be nested, and a BOOLEAN is no number."""
    if left.type == right.type and not left.type.is_primitive:
        return predicate(name, left, right)
    if (left.type == BOOLEAN) != (right.type == BOOLEAN) and VOID not in (left.type, right.type):
        message = f"Cannot do equality join on different types: {left.type} and {right.type}"
        raise HiveError(message, hint="Cast one key to the other's type.")
    return call(name, [left, right], context)


def aggregate_of(
    name: str, arguments: Sequence[Expr], context: Context
) -> tuple[AggregateFunction, tuple[Expr, ...], DataType]:
    """A built-in aggregate, its arguments in the types that it takes, and the type that it gives."""
    function = built_ins()[name]
    assert isinstance(function, AggregateFunction)
    return function, *typed_arguments(function, arguments, context)


def cast_to(expression: Expr, target: DataType, context: Context) -> Expr:
    if expression.type == target:
        return expression
    return fold_constants(
        Cast(_keeping_instant(expression, context) if target.is_numeric else expression, target), context
    )


def fold_constants(expression: Expr, context: Context) -> Expr:
    """Replaces an expression whose operands are all literals with its value."""
    if not expression.is_deterministic or not all(isinstance(item, Literal) for item in expression.operands):
        return expression
    try:
        return Literal(Evaluator({}, 1, context)(expression), _origin_of(expression), expression)
    except ExecutionError as error:  # Hive blames the arguments of a call that fails while it compiles
        raise HiveError(f"Wrong arguments: {error.message}", code=10014, hint=error.hint) from None


def conjuncts(predicate: Expr | None) -> list[Expr]:
    """The conditions that AND joins."""
    if predicate is None:
        return []
    if predicate.is_call("and"):
        return [conjunct for operand in predicate.operands for conjunct in conjuncts(operand)]
    is_true = isinstance(predicate, Literal) and predicate.column.value is True
    return [] if is_true else [predicate]


def all_of(predicates: Iterable[Expr]) -> Expr:
    return _joined("and", list(predicates), True)


def any_of(predicates: Iterable[Expr]) -> Expr:
    return _joined("or", list(predicates), False)


def predicate(name: str, *operands: Expr) -> Expr:
    """A built-in test, such as `isnull`, of operands that need no cast."""
    return Call(_built_in(name), operands, BOOLEAN)


def _may_be_long_ids(arguments: Sequence[Expr], context: Context) -> bool:
    """Whether these are strings and exact numbers, of which two may be too long for a DOUBLE to distinguish."""

    def may_be_long(item: Expr) -> bool:
        if isinstance(item, Literal):
            return abs(cast_quietly(item.column, DOUBLE, context).value or 0) >= MIN_INEXACT_INTEGER
        if isinstance(item.type, DecimalType):
            return bool(10 ** (item.type.precision - item.type.scale) > MIN_INEXACT_INTEGER)
        return item.type.is_text or item.type == BIGINT

    is_exact = all(item.type.is_text or (item.type.is_numeric and not item.type.is_floating) for item in arguments)
    return is_exact and may_be_long(arguments[0]) and any(map(may_be_long, arguments[1:]))


def _keeping_instant(expression: Expr, context: Context) -> Expr:
    if instant_of(expression) is None or context.settings.has(TIMESTAMPS_HAVE_NO_ZONE):
        return expression
    kept = fold_constants(Cast(expression, INSTANT), context)
    if isinstance(expression, Literal) and isinstance(kept, Literal):  # EXPLAIN should show a constant as a time.
        return expression if cast_quietly(expression.column, INSTANT, context).value == kept.column.value else kept
    return kept


def _origin_of(expression: Expr) -> Origin:
    is_inherited = any(isinstance(item, Literal) and item.origin is Origin.EXTRACTED for item in expression.operands)
    extracts = isinstance(expression, Member) or expression.is_call("index")
    return Origin.EXTRACTED if extracts or is_inherited else Origin.FOLDED


def _joined(name: str, predicates: Sequence[Expr], neutral: bool) -> Expr:
    if not predicates:
        return Literal.of(BOOLEAN, neutral)
    return predicates[0] if len(predicates) == 1 else predicate(name, *predicates)


def _built_in(name: str) -> ScalarFunction:
    function = built_ins()[name]
    assert isinstance(function, ScalarFunction)
    return function


@lru_cache(maxsize=256)
def _number_literal(text: str) -> Column:
    if text.isdecimal():
        for type_ in (INT, BIGINT):
            if _integer_fits(text, type_):
                return Column.of(type_, [int(text.lstrip("0") or 0)])
    if text.endswith("BD"):
        return _decimal_literal(text[:-2]) or Column.of(DecimalType(1, 0), [None])
    if suffixed := _INTEGER_SUFFIXES.get(text[-1]):
        if not _integer_fits(text[:-1], suffixed):
            raise _invalid_number(text, f"It is too large for a {suffixed.name.upper()}.")
        return Column.of(suffixed, [int(text[:-1].lstrip("0") or 0)])
    if text[-1] in "ysl" or text[-2:].upper() == "BD":
        raise _invalid_number(text, f"Write its suffix in capitals: {text.upper()}.")
    is_double = text[-1] in "Dd" or "E" in text.upper()
    return (None if is_double else _decimal_literal(text)) or Column.of(DOUBLE, [float(text.rstrip("Dd"))])


def _integer_fits(digits: str, type_: DataType) -> bool:
    digits = digits.lstrip("0")
    return len(digits) <= _MAX_INTEGER_DIGITS and int(digits or 0).bit_length() < type_.arrow.bit_width


def _decimal_literal(text: str) -> Column | None:
    """In the narrowest type that holds it, without trailing zeros; None where it has too many digits."""
    value = _HIVE_DECIMAL.create_decimal(text)
    if not value.is_finite():
        return None
    digits, scale = trimmed(value)
    return Exact(np.array([digits], object), scale, digits).to_column(narrowest_type(value))


def _invalid_number(text: str, hint: str) -> HiveError:
    return HiveError(f"Invalid numerical constant '{text}'", code=10029, hint=hint)
