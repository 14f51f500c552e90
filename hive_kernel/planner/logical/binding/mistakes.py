"""Errors and notices for the mistakes that learners often make in expressions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from hive_kernel.compute.expressions.building import all_of, argument_of, predicate
from hive_kernel.compute.expressions.nodes import Cast, Expr, Literal
from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.availability import hive_names, where_available
from hive_kernel.compute.functions.operators.comparison import column_type_for, is_never_equal
from hive_kernel.compute.functions.registry import Function
from hive_kernel.compute.java.times.zones import is_utc, zone_id
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, DOUBLE, STRING, VOID, DecimalType
from hive_kernel.core.errors import HiveError, UnsupportedError, closest, did_you_mean
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import (
    BIGINT_AND_STRING_DO_NOT_COMPARE,
    LOSSY_COMPARISONS_ARE_REFUSED,
    NO_NUMBER_COMPARES_AS_NULL,
    OPTIMIZER_DROPS_TESTED_CAST,
    UNIX_TIME_IN_UTC,
)
from hive_kernel.planner.logical.binding.binder import Binder
from hive_kernel.planner.logical.binding.scope import Entry, Scope
from hive_kernel.planner.logical.hive_settings import StrictCheck
from hive_kernel.sql import tree
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.sql.repairs import UNQUOTED_DATE
from hive_kernel.storage.metastore.model import DEFAULT_PARTITION, Table

_MAX_NAMES_LISTED = 30
# What every Hive has in place of a function that some or all of them lack.
_EQUIVALENTS = {
    "array_join": "concat_ws(',', items)",
    "current_schema": "current_database()",
    "ifnull": "nvl(x, otherwise)",
    "left": "substr(x, 1, n)",
    "mid": "substr(x, start, n)",
    "position": "locate(sought, x)",
    "right": "substr(x, -n)",
}
# Hints for other dialects' functions, used where no translation of the call binds.
_JOINED_STRINGS = "Hive joins strings with concat_ws(',', collect_list(x)), in no set order."
_DATE_PATTERNS = "with a Java pattern such as 'dd/MM/yyyy', which has no % in it."
_FUNCTION_HINTS = {
    **dict.fromkeys(["group_concat", "groupconcat", "listagg", "string_agg"], _JOINED_STRINGS),
    "count_distinct": "In Hive this is written count(DISTINCT x).",
    "median": "Hive has percentile(x, 0.5) for whole numbers, and percentile_approx(x, 0.5) for others.",
    "regexp_extract_all": (
        "No Hive has it. For every match of [0-9]+, with your pattern in its place, write"
        " split(trim(regexp_replace(x, '.*?([0-9]+)|.+', '$1 ')), ' '). Its matches must hold no space."
    ),
    "str_to_date": f"Hive reads a date by from_unixtime(unix_timestamp(text, pattern)), {_DATE_PATTERNS}",
    "to_char": f"Hive writes a date by date_format(x, pattern), {_DATE_PATTERNS}",
    "unnest": "In Hive this is written explode(x).",
}
_DATE_OR_MONTH = re.compile(rf"{UNQUOTED_DATE}|(?:19|20)\d\d-0[1-9]")
_TAKE_PATTERNS = ("rlike", "regexp_extract", "regexp_extract_all", "regexp_replace", "split", "str_to_map")
# The group is an escape that a regular expression needs and a string literal drops. In [...], \. needs none.
_DROPPED_ESCAPE = re.compile(r"(\\[dDwWsSbBp.|()\[{*+?^$])|\\\\(?:\\\\|.)|\\.|\[(?:\\[^dDwWsSp]|[^\]\\])*\]", re.DOTALL)


class UnknownFunctionError(HiveError):
    def __init__(self, call: tree.Call) -> None:
        available = where_available(call.name)
        instead = f"Write {_EQUIVALENTS[call.name]}." if call.name in _EQUIVALENTS else _FUNCTION_HINTS.get(call.name)
        hint = " ".join(filter(None, [available, instead])) or None
        super().__init__(f"Invalid function '{call.name}'", code=10011, span=call.span, hint=hint)
        self.is_in_another_hive = available is not None
        self.name = call.name


class UnknownColumnError(HiveError):
    """`guesses` are the names to offer, best first, each with the text that would take the span's place."""

    def __init__(self, message: str, name: str, code: int, guesses: Mapping[str, str]) -> None:
        super().__init__(message, code=code, hint=f"Did you mean {next(iter(guesses))}?" if guesses else None)
        self.name, self.guesses = name, guesses


def unknown_column(name: str, scope: Scope, aliases: Iterable[str], code: int) -> HiveError:
    names = list(dict.fromkeys([*(entry.name for entry in scope.starred()), *aliases]))
    listed = ", ".join(names[:_MAX_NAMES_LISTED]) + (", ..." if len(names) > _MAX_NAMES_LISTED else "")
    if name in scope.tables:
        message = f"Invalid column reference '{name}'"
        return HiveError(message, code=10002, hint=f"{name} is a table. Its columns are {listed}.")
    guesses = []
    for close in closest(name, names):  # Where two tables have the column, it needs a table's name.
        guesses += [backticked_if_needed(close), *(each.reference for each in scope.starred() if each.name == close)]
    message = f"Invalid table alias or column reference '{name}': (possible column names are: {listed})"
    return UnknownColumnError(message, name, code, {guess: guess for guess in guesses})


def unknown_column_of(table: str, name: str, scope: Scope) -> HiveError:
    references = {entry.name: entry.reference for entry in scope.starred(table)}
    guesses = {backticked_if_needed(close): references[close] for close in closest(name, references)}
    return UnknownColumnError(f"Invalid column reference '{name}'", name, 10002, guesses)


def qualifier_hint(name: str, member: str, scope: Scope) -> str | None:
    """Only a table or a struct can come before a dot, so no other column is worth suggesting."""
    structs = [entry.name for entry in scope.starred() if not entry.field.type.is_primitive]
    known = f"The tables here are called {', '.join(sorted(scope.tables))}." if scope.tables else None
    tables = [entry.table for entry in scope.entries if entry.table and entry.name == member]
    return did_you_mean(name, [*tables, *structs], backticked_if_needed) or known


def unknown_function(node: tree.Call, context: Context) -> HiveError:
    if node.name in hive_names(context.settings):
        return UnsupportedError(f"Hive's function {node.name} is not built here", span=node.span)
    return UnknownFunctionError(node)


def check_unquoted_date(node: tree.Call, context: Context) -> None:
    """Warn of `2024-01-05`, which is 2018. With spaces in it, it is meant as arithmetic."""
    written = _as_written(node)
    if written and len(written) == node.span.end - node.span.start and _DATE_OR_MONTH.fullmatch(written):
        text = f"Without quotes, {written} is arithmetic on numbers and not a date."
        context.notify(text, f"'{written}'", topic="unquoted date")


def _as_written(node: tree.Expression, operators: int = 2) -> str | None:
    if isinstance(node, tree.Literal):
        return node.text if node.kind == "number" else None
    if not (operators and isinstance(node, tree.Call) and node.name in ("-", "/") and len(node.arguments) == 2):
        return None
    left, right = _as_written(node.arguments[0], operators - 1), _as_written(node.arguments[1], 0)
    return left and right and left + node.name + right


def check_null_partition(test: tree.Call, column: Entry, table: Table, binder: Binder) -> None:
    """Warn of IS [NOT] NULL on a text partition column, where rows were written with a NULL in it."""
    name, position = column.name, [each.name for each in table.partition_columns].index(column.field.name)
    if any(each.values[position] == DEFAULT_PARTITION for each in binder.warehouse.metastore.partitions(table)):
        effect, operator = ("IS NULL misses", "=") if test.name == "isnull" else ("IS NOT NULL keeps", "<>")
        text = f"Rows written with a NULL {name} read as '{DEFAULT_PARTITION}', so {effect} them."
        binder.context.notify(text, f"{backticked_if_needed(name)} {operator} '{DEFAULT_PARTITION}'")


def crossed_names(names: Sequence[str], wanted: Sequence[str]) -> list[tuple[str, str]]:
    """The (name, wanted name) at each position where columns with the right names are in the wrong order."""
    pairs = [(name, place) for name, place in zip(names, wanted, strict=True) if name != place]
    misplaced, unfilled = {name for name, _ in pairs}, {place for _, place in pairs}
    return [(name, place) for name, place in pairs if name in unfilled and place in misplaced]


def check_comparison(name: str, operands: Sequence[Expr], context: Context, *, are_keys: bool) -> None:
    types = {operand.type for operand in operands}
    if name in ("=", "<>") and VOID in types and not all(isinstance(item, Literal) for item in operands):
        test = "IS NULL" if name == "=" else "IS NOT NULL"
        context.notify(f"x {name} NULL is NULL for every row, never true. Write x {test}.")
    if len(types) == 2 == len(operands) and any(type_.is_text or type_ == DOUBLE for type_ in types):
        _check_type_safety(operands, context.settings, are_keys)


def _check_type_safety(operands: Sequence[Expr], settings: Settings, are_keys: bool) -> None:
    """Refuse a comparison that would read an exact number as a DOUBLE, where this Hive does."""
    other, exact = sorted(operands, key=lambda each: each.type == BIGINT or isinstance(each.type, DecimalType))
    is_bigint = exact.type == BIGINT
    if not settings.has(BIGINT_AND_STRING_DO_NOT_COMPARE):
        if is_bigint and other.type in (STRING, DOUBLE):
            StrictCheck.TYPES.refuse_if_on(settings)
        return
    if settings.has(LOSSY_COMPARISONS_ARE_REFUSED):
        is_unsafe = is_bigint or (isinstance(exact.type, DecimalType) and other.type.is_text)
    else:
        is_unsafe = is_bigint and other.type == STRING and not column_type_for(argument_of(exact), argument_of(other))
    if is_unsafe and not are_keys:
        wanted = "DECIMAL(38,10)" if isinstance(exact, Literal) and not is_bigint else str(exact.type).upper()
        cast = f"the {exact.type.name} AS DOUBLE" if other.type == DOUBLE else f"the {other.type.name} AS {wanted}"
        StrictCheck.TYPES.refuse_if_on(settings, hint=f"Write CAST({cast}).", code=10014)


def never_equal(name: str, operands: Sequence[Expr], context: Context) -> Expr | None:
    """What stands for a test such as `id = 'x'`. It is always false, but GROUP BY must still see its column."""
    if name not in ("=", "<=>") or len(operands) != 2 or operands[0].type == operands[1].type:
        return None
    for column, text in (operands, operands[::-1]):
        if is_never_equal(argument_of(column), argument_of(text), context):
            if context.settings.has(NO_NUMBER_COMPARES_AS_NULL):
                return None
            hint = " To find the rows with no value, write IS NULL." * (repr(text) == "''")
            type_ = str(column.type).upper()
            context.notify(f"Hive cannot read {text!r:.40} as {type_}, so this {name} is false for every row.{hint}")
            return all_of([Literal.of(BOOLEAN, False), predicate("isnull", column)])
    return None


def check_release(function: Function, name: str, context: Context) -> None:
    if function is built_ins().get(name) and function.listed and name not in hive_names(context.settings):
        instead = f" On Hive 2.3, write {_EQUIVALENTS[name]}." if name in _EQUIVALENTS else ""
        available = where_available(name) or "No other Hive here has it either."
        context.notify(f"Hive 2.3 has no {name}, so this would fail on a cluster that runs it. {available}{instead}")


def check_unix_time(root: tree.Expression, context: Context) -> None:
    """Warn of `from_unixtime` in UTC, unless it only undoes `unix_timestamp`, or its result is moved to a zone."""
    if not context.settings.has(UNIX_TIME_IN_UTC):
        return
    calls = [node for node in root.walk() if isinstance(node, tree.Call) and node.arguments]
    names = {node.name for node in calls}
    if "from_unixtime" not in names or names & {"unix_timestamp", "to_unix_timestamp", "from_utc_timestamp"}:
        return
    if not is_utc(context.zone):
        text = f"Hive {context.settings.version} counts Unix time in UTC, and not in the local zone. For local time:"
        fix = f"from_utc_timestamp(from_unixtime(...), '{zone_id(context.zone)}')"
        context.notify(text, fix, topic="unix time in UTC")


def check_tested_cast(name: str, operands: Sequence[Expr], context: Context) -> None:
    cast = operands[0] if name == "isnotnull" and operands else None
    can_fail = (
        isinstance(cast, Cast) and cast.operands[0].type.is_text and (cast.type.is_numeric or cast.type.is_temporal)
    )
    if can_fail and context.settings.has(OPTIMIZER_DROPS_TESTED_CAST) and context.settings.flag("hive.cbo.enable"):
        context.notify("By a bug, a real Hive 3.1 takes CAST(...) IS NOT NULL for true even where the cast fails.")


def check_backslashes(name: str, node: tree.Call, context: Context) -> None:
    r"""Warn of a pattern such as '\d+', which arrives as `d+`."""
    pattern = node.arguments[1] if name in _TAKE_PATTERNS and len(node.arguments) > 1 else None
    # A lone '.' or '|' has a notice of its own, with or without its backslash.
    if not isinstance(pattern, tree.Literal) or (len(pattern.text) == 1 and not pattern.text.isalpha()):
        return
    meant = _DROPPED_ESCAPE.sub(lambda part: f"\\{part[1]}" if part[1] else part[0], pattern.source_text)
    if meant != pattern.source_text:
        context.notify(f"A string literal drops the single backslash in {pattern.source_text}. Write {meant}.")
