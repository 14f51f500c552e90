"""Physical planning: how the executor is to run a logical plan.

The choices made here, such as a join's build side, change no row, and nothing that EXPLAIN prints.
"""

from __future__ import annotations

from hive_kernel.core.tuning import tuning
from hive_kernel.planner.logical.estimates import Estimator, is_large
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Generate,
    Plan,
    Scan,
    Transform,
    Values,
    Window,
    is_repeatable,
    sinks_of,
)
from hive_kernel.planner.physical.nodes import PhysicalPlan
from hive_kernel.planner.physical.optimizer import OptimizingPlanner
from hive_kernel.planner.physical.rules import rewritten
from hive_kernel.planner.physical.translation import PhysicalPlanner
from hive_kernel.storage.formats.compression import is_compressed
from hive_kernel.storage.formats.storage import TEXTFILE

__all__ = ["PhysicalPlan", "PhysicalPlanner", "physical_plan"]


def physical_plan(plan: Plan, estimator: Estimator) -> PhysicalPlan:
    runs_inline = _is_tiny(plan)
    is_free = not runs_inline and is_repeatable(plan)  # to be computed in any order
    faster = rewritten(plan, estimator) if is_free and is_large(plan) else plan
    planner = OptimizingPlanner(faster, estimator)
    roots = dict(zip(sinks_of(plan), map(planner.translate, sinks_of(faster)), strict=True))
    return PhysicalPlan(roots, runs_inline, is_parallel=is_free)


def _is_tiny(plan: Plan) -> bool:
    """Whether it has few rows even if every table is joined to every other, and no long value."""
    rows = 1
    for node in plan.walk():
        if isinstance(node, Scan):
            rows *= node.size + 1  # A row of plain text takes a byte at least.
            if rows > tuning.max_inline_rows or not _is_plain_text(node):
                return False
        elif isinstance(node, Values):
            rows *= sum(column.nbytes for column in node.columns.values()) + 1
        elif _multiplies(node):
            return False
    return rows <= tuning.max_inline_rows


def _multiplies(node: Plan) -> bool:
    if isinstance(node, Generate | Transform | Window) or (isinstance(node, Aggregate) and node.grouping_sets):
        return True
    return not all(expression.is_compact for expression in node.expressions())


def _is_plain_text(scan: Scan) -> bool:
    for partition, file in scan.files:
        if (partition or scan.table).storage.input_format != TEXTFILE.input_format or is_compressed(file.filename):
            return False
    return True
