"""Following one row: back to the rows that made it, and on to those that it makes or to the step that loses it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.formatting import format_expression
from hive_kernel.compute.expressions.nodes import Expr, Literal
from hive_kernel.core.errors import HiveError
from hive_kernel.executor.profiling.flows import Flows
from hive_kernel.executor.profiling.lineage import NONE, Labels, Lineage, Rows, Source, first_labels
from hive_kernel.planner.logical.binding.subqueries import IN_IS_UNKNOWN
from hive_kernel.planner.logical.nodes import (
    Filter,
    Generate,
    Join,
    JoinKey,
    Plan,
    Transform,
    Window,
    in_creation_order,
)
from hive_kernel.planner.stages.operators import Operator
from hive_kernel.sql.tree import JoinKind

_MAX_VALUE_LENGTH = 40
_CUT_BY_LIMIT = "Enough rows came before it to fill the LIMIT."


class Loss(NamedTuple):
    """Some of the traced rows that `sender` gave went no further than `operator`."""

    operator: Operator
    sender: Operator
    rows: Indices
    reason: str  # for the first of them


class Trace(NamedTuple):
    """Row numbers at each operator that has any."""

    # The row itself, those that made it, and those that it went into.
    rows: Mapping[Operator, Indices]
    # Other rows that a window function read for it: the rest of its partition, and those that made them.
    neighbours: Mapping[Operator, Indices]
    losses: Sequence[Loss]


def trace(flows: Flows, start: Operator, row: int) -> Trace:
    tasks = flows.of(start).tasks
    if not (0 <= row < len(tasks) and tasks[row] != NONE):
        raise HiveError(f"{start.name} gives no row of the number {row}")
    chosen = np.where(np.arange(len(tasks)) == row, 0, NONE)
    feeds = flows.wiring.feeds
    order = list(TopologicalSorter({each: [feed.sender for feed in feeds[each]] for each in feeds}).static_order())
    sources = _numbers(_backward(flows, order, {start: chosen}, with_partitions=False))
    has_window = any(isinstance(node, Window) for node in flows.lineage.plan.walk())
    read = _numbers(_backward(flows, order, {start: chosen}, with_partitions=True)) if has_window else {}
    made = {start: chosen}
    losses = list(_forward(flows, order, made))
    others = {each: rows[~np.isin(rows, sources.get(each, rows[:0]))] for each, rows in read.items()}
    return Trace({**sources, **_numbers(made)}, {each: rows for each, rows in others.items() if len(rows)}, losses)


def _numbers(lit: Mapping[Operator, Labels]) -> dict[Operator, Indices]:
    return {operator: rows for operator, labels in lit.items() if len(rows := np.flatnonzero(labels != NONE))}


def _light(lit: dict[Operator, Labels], operator: Operator, labels: Labels, flows: Flows) -> None:
    labels = np.minimum(labels, flows.of(operator).tasks)
    lit[operator] = first_labels([labels, lit.get(operator, labels)])


def _backward(
    flows: Flows, order: Sequence[Operator], lit: dict[Operator, Labels], *, with_partitions: bool
) -> dict[Operator, Labels]:
    for operator in (operator for operator in reversed(order) if operator in lit):
        for feed in flows.wiring.feeds[operator]:
            route = flows.route(feed.sender, operator)
            if with_partitions:
                route = route._replace(
                    ahead=[(node, _whole_partition(node, source, flows)) for node, source in route.ahead]
                )
            _light(lit, feed.sender, route.backward(lit[operator]), flows)
    return lit


def _whole_partition(node: Plan, source: Source, flows: Flows) -> Source:
    return Source(source.plan, lambda: flows.lineage.partitions(node)) if isinstance(node, Window) else source


def _forward(flows: Flows, order: Sequence[Operator], lit: dict[Operator, Labels]) -> Iterator[Loss]:
    for operator in order:
        for sender in (feed.sender for feed in flows.wiring.feeds[operator] if feed.sender in lit):
            route = flows.route(sender, operator)
            _light(lit, operator, route.forward(lit[sender]), flows)
            lost = np.flatnonzero((lit[sender] != NONE) & (route.backward(lit[operator]) == NONE))
            if len(lost):
                yield Loss(operator, sender, lost, _why_lost(flows, sender, operator, lost[0]))


def _why_lost(flows: Flows, sender: Operator, operator: Operator, row: int) -> str:
    """An operator may stand for several logical nodes. The cause is the first that gives nothing for the row."""
    route, lineage = flows.route(sender, operator), flows.lineage
    labels = route.to_shared_input(np.where(np.arange(len(flows.of(sender).tasks)) == row, 0, NONE))
    for node, source in route.ahead:
        entered, labels = np.flatnonzero(labels != NONE)[:1], source.link.forward(labels)
        if (labels == NONE).all():
            if isinstance(node, Join) and operator.rows is not None and node not in operator.rows.walk():
                return "Its key is another job's: a skew join divides the keys between its jobs."
            return _cause(node, source, lineage.rows(source.plan).take(entered), lineage)
    return _CUT_BY_LIMIT


def _cause(node: Plan, source: Source, row: Rows, lineage: Lineage) -> str:
    match node:
        case Filter():
            return _why_filtered(node.predicate, row, lineage)
        case Join():
            return _why_unmatched(node, source.plan is node.left, row, lineage)
        case Generate():
            gives_none = f"{node.function.name} gives no row for it{_values(node.arguments, row, lineage)}."
            return gives_none + " LATERAL VIEW OUTER keeps such a row." * node.lateral
        case Transform():
            return "The script wrote no rows."
    return _CUT_BY_LIMIT


def _why_filtered(predicate: Expr, row: Rows, lineage: Lineage) -> str:
    for condition in (each for each in conjuncts(predicate) if each.is_deterministic):
        [outcome] = lineage.evaluate([condition], row)[0].to_list()
        if not outcome and any(part.is_call(IN_IS_UNKNOWN.name) for part in condition.walk()):
            return "With a NULL on either side, IN and NOT IN are NULL unless there is a match, and NULL is not true."
        if not outcome:
            verdict = "false" if outcome is not None else "NULL, which is not true"
            text = format_expression(condition)
            # Without brackets, "x is not null is false" is hard to read.
            text = text if text.endswith(")") else f"({text})"
            return f"{text} is {verdict}{_values([condition], row, lineage)}."
    return f"{format_expression(predicate)} depends on chance, and was not true."


def _why_unmatched(join: Join, is_left: bool, row: Rows, lineage: Lineage) -> str:
    if join.kind is JoinKind.ANTI and is_left:
        return f"It has a match, and only rows with none go on{_values([key.left for key in join.keys], row, lineage)}."
    if join.kind is JoinKind.ANTI:
        return "This side only rules rows out. None of its own rows go on."
    keys = join.keys if is_left else tuple(JoinKey(key.right, key.left, key.null_safe) for key in join.keys)
    values = [_value(key.left, row, lineage) for key in keys]
    if null := next(
        (key for key, value in zip(keys, values, strict=True) if value is None and not key.null_safe), None
    ):
        return f"Its key {format_expression(null.left)} is NULL, and NULL matches nothing."
    others = lineage.rows(join.right if is_left else join.left)
    if join.residual is not None and len(lineage.matching(replace(join, keys=keys, residual=None), row, others)):
        which = "No row of the other side with the same key" if keys else "No row of the other side"
        return f"{which} makes {format_expression(join.residual)} true{_values([join.residual], row, lineage)}."
    if not keys:
        return join.why_empty
    wanted = (f"{format_expression(key.right)} = {value or 'NULL'}" for key, value in zip(keys, values, strict=True))
    return f"No row of the other side has {' and '.join(wanted)}."


def _values(expressions: Sequence[Expr], row: Rows, lineage: Lineage) -> str:
    """The row's own columns in these expressions, as the end of a sentence."""
    fields = in_creation_order({field for each in expressions for field in each.references if field in row.columns})
    values = [f"{field.name} is {_value(field, row, lineage) or 'NULL'}" for field in fields]
    return f": {', '.join(values)}" if values else ""


def _value(expression: Expr, row: Rows, lineage: Lineage) -> str | None:
    [column] = lineage.evaluate([expression], row)
    if column.has_nulls:
        return None
    text = format_expression(Literal(column))
    return text if len(text) <= _MAX_VALUE_LENGTH else f"{text[:_MAX_VALUE_LENGTH]}…"
