"""Using the keys on one side of a join to drop the other side's rows as soon as they are read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.key_index import KeyIndex
from hive_kernel.columns.selection import Indices
from hive_kernel.executor.execution import Execution
from hive_kernel.expressions.nodes import Expr, Field
from hive_kernel.planner.plan import Aggregate, Filter, Join, Plan, Project, Scan
from hive_kernel.planner.rules.join_order import LARGE
from hive_kernel.syntax.tree import JoinKind

_ROWS_TRIED = 512
_MOST_SHARE_KEPT = 0.35


def cutting(execution: Execution, join: Join, side: int, other_keys: Sequence[Column]) -> Execution:
    """An execution in which the scans under this side skip the keys that the other side lacks."""
    if not execution.takes_shortcuts:
        return execution
    filters = []
    for key, values in zip(join.keys, other_keys, strict=False):
        fields = [] if key.null_safe else _scanned_as(join.inputs[side], (key.left, key.right)[side])
        if fields and KeyIndex.can_hold([values]):
            keep = partial(_rows_to_keep, KeyIndex([values]))
            filters += [(field, keep) for field in fields]
    return replace(execution, key_filters=(*execution.key_filters, *filters)) if filters else execution


def _scanned_as(plan: Plan, key: Expr) -> list[Field]:
    """The columns of large tables that become this key, with nothing between that looks across rows."""
    if not isinstance(key, Field) or key not in plan.field_set:
        return []
    match plan:
        case Scan():
            return [key] if plan.size > LARGE else []
        case Filter() if plan.predicate.is_deterministic:
            return _scanned_as(plan.input, key)
        case Project() if all(value.is_deterministic for value in plan.outputs.values()):
            return _scanned_as(plan.input, plan.outputs[key])
        case Aggregate() if key in plan.keys and not plan.grouping_sets and plan.twin is None:
            return _scanned_as(plan.input, plan.keys[key])
        case Join() if plan.kind is JoinKind.INNER or (
            plan.kind not in (JoinKind.RIGHT, JoinKind.FULL) and key in plan.left.field_set
        ):
            return _scanned_as(plan.left, key) + _scanned_as(plan.right, key)
    return []


def _rows_to_keep(index: KeyIndex, column: Column) -> Indices | None:
    """None where a trial shows that too few rows would go to pay for the test."""
    tried = column.take(np.arange(0, len(column), len(column) // _ROWS_TRIED + 1))
    if not len(column) or index.contains([tried]).mean() > _MOST_SHARE_KEPT:
        return None
    return np.flatnonzero(index.contains([column]))
