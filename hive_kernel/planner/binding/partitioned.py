"""Partitioned table functions, each of which is a window over its source."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from hive_kernel.datatypes import BOOLEAN, STRING
from hive_kernel.errors import HiveError, did_you_mean, pointing_at
from hive_kernel.expressions.building import call, predicate, typed_arguments
from hive_kernel.expressions.nodes import Expr, Field, Literal
from hive_kernel.functions.special_forms import MATCH_PATH, NOOP
from hive_kernel.functions.windows.paths import path_finder
from hive_kernel.planner.binding.binder import Binder
from hive_kernel.planner.binding.expressions import Clause
from hive_kernel.planner.binding.scope import Entry, Relation, Scope
from hive_kernel.planner.binding.windows import WHOLE_PARTITION, keys_of
from hive_kernel.planner.plan import Filter, Project, Window, WindowCall
from hive_kernel.syntax import tree
from hive_kernel.syntax.queries import Parser

_SIGNATURE = "MatchPath takes a pattern, then one or more pairs of a symbol and its test, then a SELECT list"
_EXAMPLE = "Write arg1('LATE.LATE+'), arg2('LATE'), arg3(delay > 15), arg4('day, size(tpath) AS days')."


def bind_partitioned(node: tree.PartitionedCall, source: Relation, binder: Binder) -> Relation:
    function, clause = binder.functions.find(node.name), Clause(binder, source.scope)
    if function not in (NOOP, MATCH_PATH):
        hint = did_you_mean(node.name, [NOOP.name, MATCH_PATH.name])
        raise HiveError(f"Unknown Table Function {node.name}", span=node.span, hint=hint)
    window = Window(source.plan, *keys_of(node.partition_by, node.order_by, clause), {})
    arguments = list(map(clause.bind, node.arguments))
    with pointing_at(node.span):
        rows = Relation(window, Scope(source.scope.starred()))
        plan, scope = rows if function is NOOP else _matched(window, rows.scope, arguments, binder)
    return Relation(plan, Scope(Entry(node.alias, entry.name, entry.field) for entry in scope.entries))


def _matched(window: Window, scope: Scope, arguments: Sequence[Expr], binder: Binder) -> Relation:
    if len(arguments) < 4 or len(arguments) % 2:
        raise HiveError(_SIGNATURE, hint=_EXAMPLE)
    pattern, *symbols, selected = map(_text_of, [arguments[0], *arguments[1:-1:2], arguments[-1]])
    if any(test.type != BOOLEAN for test in arguments[2::2]):
        raise HiveError(f"{_SIGNATURE}. A test must be a boolean expression", hint=_EXAMPLE)
    members = [part for entry in scope.entries for part in (Literal.of(STRING, entry.name), entry.field)]
    finder, row = path_finder(pattern, symbols), call("named_struct", members, binder.context)
    found = WindowCall(finder, *typed_arguments(finder, [row, *arguments[2::2]], binder.context), WHOLE_PARTITION)
    path = Field("tpath", found.type)
    matched = Filter(replace(window, calls={path: found}), predicate("isnotnull", path))
    outputs = _select_list(selected, Scope([*scope.entries, Entry(None, path.name, path)]), binder)
    return Relation(Project(matched, outputs), Scope(Entry(None, field.name, field) for field in outputs))


def _text_of(argument: Expr) -> str:
    if not (isinstance(argument, Literal) and argument.type == STRING and not argument.column.has_nulls):
        raise HiveError(f"{_SIGNATURE}. All but the tests must be constant strings", hint=_EXAMPLE)
    return str(argument.column.value)


def _select_list(text: str, scope: Scope, binder: Binder) -> dict[Field, Expr]:
    clause, outputs = Clause(replace(binder, mentions=None), scope), {}
    try:
        parser = Parser(re.sub(r"(?i)^\s*select\s", "", text))
        for place, (node, aliases) in enumerate(parser.finished(parser.separated(parser.select_item))):
            value = clause.bind(node)
            name = aliases[0] if aliases else node.name if isinstance(node, tree.Name | tree.Dot) else f"_c{place}"
            outputs[Field(name, value.type)] = value
    except HiveError as error:
        error.message, error.span = f"{error.message} in '{text}'", None  # Its span is inside the string.
        raise
    return outputs
