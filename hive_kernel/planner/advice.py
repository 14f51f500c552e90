"""What in a plan would hurt on a cluster, or is not what its author meant; each with its cure."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from hive_kernel.columns.column import Column
from hive_kernel.context import Context
from hive_kernel.expressions.building import conjuncts
from hive_kernel.expressions.evaluator import Evaluator
from hive_kernel.expressions.nodes import Cast, Expr
from hive_kernel.expressions.spelling import spelled
from hive_kernel.planner.plan import Aggregate, Arrange, Filter, Join, Limit, Plan, Scan, Window, scans_of
from hive_kernel.planner.stages.graph import Stage, StagePlan
from hive_kernel.planner.stages.joins import beneath_projections
from hive_kernel.planner.stages.operators import Operator
from hive_kernel.syntax.tree import JoinKind

_LEAST_ROWS_FOR_SKEW = 100
_LEAST_SHARE_OF_A_HOT_KEY = 0.15
_LEAST_MULTIPLE_OF_THE_MEAN = 3
_OPTIONAL_SIDES = {JoinKind.LEFT: (1,), JoinKind.RIGHT: (0,), JoinKind.FULL: (0, 1)}


@dataclass(frozen=True)
class Advice:
    topic: str
    text: str
    cure: str
    # The rows that it is about: those of the operators whose `rows` are these.
    about: Plan | None
    # Where settings are the cure, their values.
    settings: Mapping[str, str] = field(default_factory=dict)


def advice_for(plan: Plan, stages: StagePlan, context: Context) -> list[Advice]:
    found = list(undone_outer_joins(plan, context))
    for node in plan.walk():
        for rule in (_unpruned, _product, _mixed_keys, _total_order, _count_distinct, _late_filter):
            found.extend(rule(node, context))
    for stage in stages.expected().stages:
        found.extend(advice for operator in stage.operators() for advice in _skew(operator, stage, context))
    return list({advice.text: advice for advice in found}.values())


def undone_outer_joins(plan: Plan, context: Context) -> Iterator[Advice]:
    """WHERE conditions that no NULL-padded row can meet."""
    for node in plan.walk():
        if not (isinstance(node, Filter) and isinstance(join := node.input, Join)):
            continue
        for side in _OPTIONAL_SIDES.get(join.kind, ()):
            for condition in conjuncts(node.predicate):
                if _rejects_padding(condition, join.inputs[side], context):
                    text = f"WHERE {spelled(condition)} drops the outer join's unmatched rows."
                    yield Advice("outer join undone", text, "To keep them, move the condition into ON.", node)


def _rejects_padding(condition: Expr, side: Plan, context: Context) -> bool:
    if condition.is_call("isnotnull") or not (condition.is_deterministic and condition.references):
        return False  # IS NOT NULL asks for exactly that.
    if not condition.references <= side.field_set:
        return False
    nulls = {item.id: Column.of(item.type, [None]) for item in condition.references}
    return not Evaluator(nulls, 1, replace(context, notices=[]))(condition).value


def _unpruned(node: Plan, context: Context) -> Iterator[Advice]:
    if isinstance(node, Scan) and len(node.partitions) > 1 and node.partition_filter is None:
        text = f"All {len(node.partitions)} partitions of {node.table.name} are read."
        if not context.settings.flag("hive.optimize.ppd"):
            yield Advice("no partition filter", text, "Pruning needs pushdown.", node, {"hive.optimize.ppd": "true"})
        else:
            columns = " or ".join(column.name for column in node.table.partition_columns)
            yield Advice("no partition filter", text, f"If you need only some, filter on {columns} in WHERE.", node)


def _product(node: Plan, context: Context) -> Iterator[Advice]:
    if isinstance(node, Join) and not node.keys and node.kind is not JoinKind.SINGLE:
        sides = [beneath_projections(side) for side in node.inputs]
        if not any(isinstance(side, Aggregate) and not side.keys for side in sides):
            text = "This join has no equality between its sides, so every row is paired with every row."
            yield Advice("cross product", text, "Join ON a.key = b.key, or make one side small first.", node)


def _mixed_keys(node: Plan, context: Context) -> Iterator[Advice]:
    for key in node.keys if isinstance(node, Join) else ():
        left, right = (side.operands[0] if isinstance(side, Cast) else side for side in (key.left, key.right))
        if left.type.is_text != right.type.is_text and key.left.type.is_floating:
            pair = f"{spelled(left)} is {left.type} and {spelled(right)} is {right.type}"
            text = f"{pair}, so both become doubles: long ids lose digits, and other text becomes NULL."
            number = spelled(right if left.type.is_text else left)
            yield Advice("key types differ", text, f"Join on CAST({number} AS STRING).", node)


def _total_order(node: Plan, context: Context) -> Iterator[Advice]:
    is_unlimited = isinstance(node, Arrange) and node.is_total and node.top is None
    if is_unlimited and scans_of(node) and not any(isinstance(part, Aggregate | Limit) for part in node.walk()):
        text = "ORDER BY without LIMIT sends every row through one reducer."
        cure = "Add a LIMIT, or use DISTRIBUTE BY ... SORT BY ... if order within each file will do."
        yield Advice("ORDER BY without LIMIT", text, cure, node)


def _count_distinct(node: Plan, context: Context) -> Iterator[Advice]:
    for call in node.calls.values() if isinstance(node, Aggregate) and not node.keys else ():
        if call.distinct and call.function.name == "count":
            values = ", ".join(map(spelled, call.arguments))
            text = f"count(DISTINCT {values}) sends every distinct value to one reducer."
            cure = f"Write SELECT count(v) FROM (SELECT {values} AS v FROM ... GROUP BY {values}) t."
            yield Advice("count distinct", text, cure, node)


def _late_filter(node: Plan, context: Context) -> Iterator[Advice]:
    if not isinstance(node, Filter) or isinstance(below := beneath_projections(node.input), Scan):
        return
    for condition in conjuncts(node.predicate):
        if not (condition.references and any(condition.references <= scan.field_set for scan in scans_of(below))):
            continue
        text = f"{spelled(condition)} is about one table, but is not applied when that table is read."
        if not context.settings.flag("hive.optimize.ppd"):
            yield Advice("filter not pushed down", text, "Turn pushdown on.", node, {"hive.optimize.ppd": "true"})
        elif not condition.is_deterministic:
            cure = "Hive never moves a call such as rand(). Filter in a subquery on that table."
            yield Advice("filter not pushed down", text, cure, node)
        elif isinstance(below, Window | Limit):
            cure = "No filter moves past a window or a LIMIT. To apply it first, put it in the subquery."
            yield Advice("filter not pushed down", text, cure, node)


def _skew(operator: Operator, stage: Stage, context: Context) -> Iterator[Advice]:
    """A key with far more rows than the others, which only counting can show."""
    if not (operator.counted and (loads := operator.counted.loads) and loads.hottest_keys and stage.vertices[1:]):
        return
    rows, (key, most, _) = operator.counted.rows, loads.hottest_keys[0]
    is_hot = most >= _LEAST_SHARE_OF_A_HOT_KEY * rows and most * loads.keys >= _LEAST_MULTIPLE_OF_THE_MEAN * rows
    if rows < _LEAST_ROWS_FOR_SKEW or not is_hot or loads.rows_set_aside:
        return
    share = f"{most:,} of {rows:,} rows ({most / rows:.0%})"
    text = f"The key {'NULL' if key is None else key} has {share}, all on one reducer."
    topic, receiver, settings = "NULL key" if key is None else "hot key", stage.vertices[-1].roots[0].name, {}
    if receiver == "Join Operator" and key is None:
        cure = "NULL matches nothing, so spread it: swap it for varied keys of the same type that no row has."
    elif receiver == "Join Operator" and operator.shuffle and operator.shuffle.is_streamed:
        cure = "Make it a map join if one side is small. A skew join never looks at the last table, so put this first."
    elif receiver == "Join Operator":
        cure = "Make it a map join if one side is small; otherwise let a skew join take the hot keys."
        settings = {"hive.optimize.skewjoin": "true", "hive.skewjoin.key": str(most // 2)}
    elif receiver != "Group By Operator":
        cure = "Deal the rows by a key with more values, or add a salt such as floor(rand() * 10)."
    elif not context.settings.flag("hive.map.aggr"):
        cure, settings = "Aggregate on the mappers first.", {"hive.map.aggr": "true"}
    else:
        cure, settings = ("Spread each key over the reducers in a first job.", {"hive.groupby.skewindata": "true"})
    yield Advice(topic, text, cure, operator.rows, settings)
