"""Dynamic partition pruning on Tez: one side of a join sends its keys ahead, to the scan of a table on the other."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from hive_kernel.compute.expressions.formatting import format_expression
from hive_kernel.compute.expressions.nodes import Expr
from hive_kernel.planner.logical.hive_settings import TrackedSettings, estimated_bytes
from hive_kernel.planner.logical.join_strategy import JoinChoice, JoinGroup, JoinStrategy
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Filter,
    Join,
    Plan,
    Project,
    Scan,
    SharedInput,
    field_for,
    is_repeatable,
)
from hive_kernel.planner.stages.grouping import group_by
from hive_kernel.planner.stages.operators import Attributes, GroupByMode, Operator, OperatorKind, PartialAggregate
from hive_kernel.planner.stages.tree import Node, Pipeline
from hive_kernel.sql.tree import JoinKind


def pruning_events(
    group: JoinGroup, sides: Sequence[Pipeline], choice: JoinChoice, settings: TrackedSettings
) -> list[tuple[Node, Plan]]:
    """Each branch that sends keys, with the scan that waits for them. Only one input waits, so no two wait in turn."""
    targets = {position: list(_partition_keys(group, position)) for position in _prunable(group, choice)}
    waiting = max(filter(targets.get, targets), key=lambda at: estimated_bytes(group.inputs[at]), default=None)
    if waiting is None or not settings.flag("hive.tez.dynamic.partition.pruning"):
        return []
    limit = settings.untracked.number("hive.tez.dynamic.partition.pruning.max.data.size")
    return [
        (_event(side, keys[number], scan, value), scan)
        for position, (side, keys) in enumerate(zip(sides, group.keys, strict=True))
        if position != waiting and _can_run_first(side.rows) and estimated_bytes(side.rows) <= limit
        for number, scan, value in targets[waiting]
        if keys[number].is_deterministic
    ]


def _prunable(group: JoinGroup, choice: JoinChoice) -> list[int]:
    """The inputs whose rows count only if they have a match. A build side is read first, and so cannot wait."""
    is_null_safe = any(key.null_safe for join, _ in group.links for key in join.keys)
    if is_null_safe or choice.strategy is JoinStrategy.SORT_MERGE or not (group.is_inner or len(group.links) == 1):
        return []
    positions = range(len(group.inputs)) if choice.big_table is None else [choice.big_table]
    return [position for position in positions if group.is_inner or not group.node.preserves[position]]


def _partition_keys(group: JoinGroup, position: int) -> Iterator[tuple[int, Scan, Expr]]:
    """The number of each key that a scan's partition columns decide, that scan, and the key in their terms."""
    for number, key in enumerate(group.keys[position]):
        plan = group.inputs[position]
        while key.references and (below := _source_of(plan, key)):
            plan, key = below, key.substitute(plan.outputs) if isinstance(plan, Project) else key
        if isinstance(plan, Scan) and key.references and key.is_deterministic:
            columns = {column.name for column in plan.table.partition_columns}
            if all(field.name in columns for field in key.references):
                yield number, plan, key


def _source_of(plan: Plan, key: Expr) -> Plan | None:
    """The input that the key comes from, if leaving rows out of it only leaves out the rows that they make."""
    if not all(expression.is_deterministic for expression in plan.expressions()):
        return None
    if isinstance(plan, Filter | Project):
        return plan.input
    if not isinstance(plan, Join):
        return None
    unpadded = {JoinKind.INNER: plan.inputs, JoinKind.RIGHT: (plan.right,), JoinKind.FULL: ()}
    return next((side for side in unpadded.get(plan.kind, (plan.left,)) if key.references <= side.field_set), None)


def _can_run_first(rows: Plan) -> bool:
    return is_repeatable(rows) and not any(isinstance(node, SharedInput) for node in rows.walk())


def _event(side: Pipeline, key: Expr, scan: Scan, value: Expr) -> Node:
    once = Aggregate(side.rows, {field_for(key): key})
    distinct = group_by(once, once, [key], GroupByMode.HASH, "Each key needs to be sent only once.")
    distinct.partial = PartialAggregate(once)
    reason = (
        f"Dynamic partition pruning: the scan of {scan.table.name} waits for these keys, and then reads only the"
        " partitions that have one of them (hive.tez.dynamic.partition.pruning)."
    )
    event = Operator(OperatorKind.PRUNING_EVENT, once, partial(_describe, scan, value), reason, partition_key=value)
    return side.then(distinct).then(event).node


def _describe(scan: Scan, value: Expr) -> Attributes:
    return {"Target Input:": scan.alias, "Partition key expr:": format_expression(value)}
