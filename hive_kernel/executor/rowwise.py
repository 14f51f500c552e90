"""The simple operators: VALUES, filter, projection, UNION ALL, LIMIT, and an input that several operators share."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hive_kernel.executor.execution import Batch, Computed, Execution, operator
from hive_kernel.executor.frames import frame_of, stack, take, where
from hive_kernel.executor.spilling import kept
from hive_kernel.planner.physical.nodes import (
    FilterExec,
    LimitExec,
    MaterializeExec,
    ProjectExec,
    UnionExec,
    ValuesExec,
)


@operator(ValuesExec)
def run_values(node: ValuesExec, execution: Execution) -> Sequence[Batch]:
    return [Computed(frame_of(node.labels, node.values.columns.values(), node.values.length))]


@operator(FilterExec)
def run_filter(node: FilterExec, execution: Execution) -> Sequence[Batch]:
    def keep_true(frame: pd.DataFrame) -> pd.DataFrame:
        evaluate = execution.evaluator(frame)
        return where(frame, evaluate(node.predicate).values())

    batches = execution.batches(node.input)
    batches = batches if node.predicate.is_cheap else execution.split(batches)
    return execution.coalesced(node, execution.map(keep_true, batches))


@operator(ProjectExec)
def run_project(node: ProjectExec, execution: Execution) -> Sequence[Batch]:
    def project(frame: pd.DataFrame) -> pd.DataFrame:
        evaluate = execution.evaluator(frame)
        return frame_of(node.labels, map(evaluate.output, node.outputs.values()), len(frame))

    batches = execution.batches(node.input)
    is_cheap = all(expression.is_cheap for expression in node.outputs.values())
    return execution.map(project, batches if is_cheap else execution.split(batches))


@operator(UnionExec)
def run_union(node: UnionExec, execution: Execution) -> Sequence[Batch]:
    return [batch for branch in node.branches for batch in execution.batches(branch)]


@operator(LimitExec)
def run_limit(node: LimitExec, execution: Execution) -> Sequence[Batch]:
    """Batches are computed only until there are enough rows."""
    frames, length, stop = [], 0, node.offset + node.count
    execution.will_limit(node.input)
    for batch in execution.compacted(execution.batches(node.input)):
        frames.append(batch())
        if (length := length + len(frames[-1])) >= stop:
            break
    return [Computed(take(stack(frames), np.arange(min(node.offset, length), min(stop, length))))]


@operator(MaterializeExec)
def run_materialize(node: MaterializeExec, execution: Execution) -> Sequence[Batch]:
    if node not in execution.materialized:
        execution.materialized[node] = kept(execution.coalesced(node, execution.batches(node.input)), execution)
    return execution.materialized[node]
