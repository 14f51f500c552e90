"""The operators that look at one row at a time: VALUES, filter, projection and UNION ALL."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from hive_kernel.executor.execution import Chunk, Execution, operator, ready
from hive_kernel.executor.frames import REDUCER, columns_of, frame_of, take_columns
from hive_kernel.planner.plan import Filter, Project, SharedInput, Sink, Union, Values


@operator(Values)
def run_values(node: Values, execution: Execution) -> Sequence[Chunk]:
    return [ready(frame_of({field.id: column for field, column in node.columns.items()}, node.length))]


@operator(SharedInput)
def run_shared_input(node: SharedInput, execution: Execution) -> Sequence[Chunk]:
    def own_columns(frame: pd.DataFrame) -> pd.DataFrame:
        columns = columns_of(frame)
        return frame_of({field.id: columns[field.id] for field in node.columns}, len(frame))

    return [partial(own_columns, frame) for frame in execution.shared_input]


@operator(Sink)
def run_sink(node: Sink, execution: Execution) -> Sequence[Chunk]:
    return execution.chunks(node.input)


@operator(Filter)
def run_filter(node: Filter, execution: Execution) -> Sequence[Chunk]:
    def keep_true(frame: pd.DataFrame) -> pd.DataFrame:
        columns, evaluate = execution.open(frame)
        rows = np.flatnonzero(evaluate(node.predicate).values())
        return frame if len(rows) == len(frame) else frame_of(take_columns(columns, rows), len(rows))

    return execution.map(node.input, keep_true, shared=not node.predicate.is_cheap)


@operator(Project)
def run_project(node: Project, execution: Execution) -> Sequence[Chunk]:
    def project(frame: pd.DataFrame) -> pd.DataFrame:
        columns, evaluate = execution.open(frame)
        outputs = {field.id: evaluate(expression) for field, expression in node.outputs.items()}
        if REDUCER in columns:
            outputs[REDUCER] = columns[REDUCER]
        return frame_of(outputs, len(frame))

    changes_nothing = node.fields == tuple(node.outputs.values()) and node.field_set == node.input.field_set
    if changes_nothing:
        return execution.chunks(node.input)
    return execution.map(node.input, project, shared=not all(value.is_cheap for value in node.outputs.values()))


@operator(Union)
def run_union(node: Union, execution: Execution) -> Sequence[Chunk]:
    def relabel(branch: Project, frame: pd.DataFrame) -> pd.DataFrame:
        columns = columns_of(frame)
        pairs = zip(node.outputs, branch.fields, strict=True)
        return frame_of({output.id: columns[field.id] for output, field in pairs}, len(frame))

    return [chunk for branch in node.branches for chunk in execution.map(branch, partial(relabel, branch))]
