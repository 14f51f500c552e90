"""What to say about the slips that learners make in expressions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from hive_kernel.context import Context
from hive_kernel.datatypes import BIGINT, BOOLEAN, DOUBLE, STRING, VOID
from hive_kernel.errors import HiveError, UnsupportedError, did_you_mean
from hive_kernel.expressions.building import all_of, argument_of, predicate
from hive_kernel.expressions.nodes import Expr, Literal
from hive_kernel.functions import built_ins
from hive_kernel.functions.kinds import Function
from hive_kernel.functions.operators.comparison import is_never_equal
from hive_kernel.functions.python.loading import hive_classes
from hive_kernel.planner.binding.scope import Scope
from hive_kernel.planner.strictness import Check
from hive_kernel.syntax import tree

_MOST_NAMES_LISTED = 30
# Built-in functions that Hive 2.3 lacks, with what it has instead.
_NEWER_FUNCTIONS = {
    "array_join": "concat_ws(',', items)",
    "current_schema": "current_database()",
    "ifnull": "nvl(x, otherwise)",
    "left": "substr(x, 1, n)",
    "right": "substr(x, -n)",
    **dict.fromkeys(["array_append", "array_compact", "array_distinct", "array_except", "array_intersect"], None),
    **dict.fromkeys(["array_max", "array_min", "array_position", "array_remove", "array_slice", "array_union"], None),
    **dict.fromkeys(["cosh", "likeall", "likeany", "murmur_hash", "quote", "regexp_extract_all", "sinh", "tanh"], None),
    **dict.fromkeys(["to_epoch_milli", "width_bucket"], None),
}
# Functions of other databases, and of wishful course notes.
_HIVE_SPELLINGS = {
    "array_agg": "collect_list(x)",
    "count_distinct": "count(DISTINCT x)",
    "dateadd": "date_add(day, n)",
    "from_unixtimestamp": "from_unixtime(seconds)",
    "getdate": "current_timestamp",
    "group_concat": "concat_ws(',', collect_list(x))",
    "groupconcat": "concat_ws(',', collect_list(x))",
    "len": "length(x)",
    "listagg": "concat_ws(',', collect_list(x))",
    "median": "percentile(x, 0.5)",
    "now": "current_timestamp",
    "string_agg": "concat_ws(',', collect_list(x))",
    "sysdate": "current_timestamp",
    "to_char": "date_format(x, 'yyyy-MM-dd')",
    "unnest": "explode(x)",
}
_TAKE_PATTERNS = ("rlike", "regexp_extract", "regexp_extract_all", "regexp_replace", "split", "str_to_map")
# The group is an escape that a regular expression needs and a string literal drops. In [...], \. needs none.
_DROPPED_ESCAPE = re.compile(r"(\\[dDwWsSbBp.|()\[{*+?^$])|\\\\(?:\\\\|.)|\\.|\[(?:\\[^dDwWsSp]|[^\]\\])*\]", re.DOTALL)


def unknown_column(name: str, scope: Scope, aliases: Iterable[str], code: int) -> HiveError:
    names = list(dict.fromkeys([*(entry.name for entry in scope.starred()), *aliases]))
    listed = ", ".join(names[:_MOST_NAMES_LISTED]) + (", ..." if len(names) > _MOST_NAMES_LISTED else "")
    if name in scope.tables:
        message = f"Invalid column reference '{name}'"
        return HiveError(message, code=10002, hint=f"{name} is a table. Its columns are {listed}.")
    message = f"Invalid table alias or column reference '{name}': (possible column names are: {listed})"
    return HiveError(message, code=code, hint=did_you_mean(name, [*names, *scope.tables]))


def unknown_function(node: tree.Call, known: Iterable[str]) -> HiveError:
    if node.name in hive_classes().values():
        return UnsupportedError(f"Hive's function {node.name} is not built here", span=node.span)
    spelling = _HIVE_SPELLINGS.get(node.name)
    hint = f"In Hive this is written {spelling}." if spelling else did_you_mean(node.name, known)
    return HiveError(f"Invalid function '{node.name}'", code=10011, span=node.span, hint=hint)


def check_comparison(name: str, operands: Sequence[Expr], context: Context) -> None:
    types = {operand.type for operand in operands}
    if name in ("=", "<>") and VOID in types and not all(isinstance(item, Literal) for item in operands):
        test = "IS NULL" if name == "=" else "IS NOT NULL"
        context.notify(f"x {name} NULL is NULL for every row, never true. Write x {test}.")
    if types in ({BIGINT, STRING}, {BIGINT, DOUBLE}):
        Check.TYPES.refuse_if_on(context.settings)


def never_equal(name: str, operands: Sequence[Expr], context: Context) -> Expr | None:
    """What stands for a test such as `id = 'x'`. It is always false, but GROUP BY must still see its column."""
    if name not in ("=", "<=>") or len(operands) != 2 or operands[0].type == operands[1].type:
        return None
    for column, text in (operands, operands[::-1]):
        if is_never_equal(argument_of(column), argument_of(text), context):
            hint = " To find the rows with no value, write IS NULL." * (repr(text) == "''")
            type_ = str(column.type).upper()
            context.notify(f"Hive cannot read {text!r:.40} as {type_}, so this {name} is false for every row.{hint}")
            return all_of([Literal.of(BOOLEAN, False), predicate("isnull", column)])
    return None


def check_release(function: Function, name: str, context: Context) -> None:
    if name in _NEWER_FUNCTIONS and function is built_ins()[name]:
        instead = f" There, write {spelling}." if (spelling := _NEWER_FUNCTIONS[name]) else ""
        context.notify(f"Hive 2.3 has no {name}, so this would fail on a cluster that runs it.{instead}")


def check_backslashes(name: str, node: tree.Call, context: Context) -> None:
    r"""Warn of a pattern such as '\d+', which arrives as `d+`."""
    pattern = node.arguments[1] if name in _TAKE_PATTERNS and len(node.arguments) > 1 else None
    # A lone '.' or '|' has a notice of its own, with or without its backslash.
    if not isinstance(pattern, tree.Literal) or (len(pattern.text) == 1 and not pattern.text.isalpha()):
        return
    meant = _DROPPED_ESCAPE.sub(lambda part: f"\\{part[1]}" if part[1] else part[0], pattern.spelling)
    if meant != pattern.spelling:
        context.notify(f"A string literal drops the single backslash in {pattern.spelling}. Write {meant}.")
