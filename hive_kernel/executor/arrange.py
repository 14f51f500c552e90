"""The four BY clauses and bucketing, which deal rows to reducers and sort them; and LIMIT."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from hive_kernel.columns.sorting import SortColumn, sort_order
from hive_kernel.executor.execution import Chunk, Execution, operator, ready
from hive_kernel.executor.frames import REDUCER, columns_of, concatenate_frames, frame_of, take_columns
from hive_kernel.executor.shuffle import reducer_of_each
from hive_kernel.planner.plan import Arrange, Limit, extended, field_for

# With more wanted, cutting each chunk down first saves nothing.
_MOST_ROWS_PICKED_BY_CHUNK = 10_000


@operator(Arrange)
def run_arrange(node: Arrange, execution: Execution) -> Sequence[Chunk]:
    if node.implied and not execution.takes_shortcuts:
        node = replace(node, top=None)
    if node.top is None or node.top > _MOST_ROWS_PICKED_BY_CHUNK:
        return [ready(_arranged(node, execution, execution.frame(node.input)))]
    if not all(key.expression.is_deterministic for key in node.sort_by):
        node = _with_keys_as_fields(node)
    arrange = partial(_arranged, node, execution)
    parts = execution.run_all(execution.kept(execution.map(node.input, arrange)))
    return [ready(parts[0] if len(parts) == 1 else arrange(concatenate_frames(parts)))]


def _with_keys_as_fields(node: Arrange) -> Arrange:
    """Each chunk's top rows are sorted a second time, when a key such as rand() has to be the same."""
    keys = [(field_for(key.expression), key) for key in node.sort_by]
    source = extended(node.input, {field: key.expression for field, key in keys})
    return replace(node, input=source, sort_by=tuple(key._replace(expression=field) for field, key in keys))


def _arranged(node: Arrange, execution: Execution, frame: pd.DataFrame) -> pd.DataFrame:
    assert node.reducers is not None
    columns, evaluate = execution.open(frame)
    columns = {label: column for label, column in columns.items() if label != REDUCER}
    keys = [SortColumn(evaluate(key.expression), key.descending, key.nulls_first) for key in node.sort_by]
    if node.reducers > 1 and node.top is None:
        hashed = [evaluate(key) for key in node.distribute_by]
        columns[REDUCER] = reducer_of_each(hashed, len(frame), node.reducers, node.bucketing_version, execution.context)
        keys.insert(0, SortColumn(columns[REDUCER]))
    if not keys:
        return frame_of(columns, len(frame))
    order = sort_order(keys, node.top)
    return frame_of(take_columns(columns, order), len(order))


@operator(Limit)
def run_limit(node: Limit, execution: Execution) -> Sequence[Chunk]:
    """Chunks are worked out only until there are enough rows."""
    frames, length, stop = [], 0, node.offset + node.count
    execution.may_cut_short(node.input)
    for chunk in execution.kept(execution.chunks(node.input)):
        frames.append(chunk())
        if (length := length + len(frames[-1])) >= stop:
            break
    rows = np.arange(min(node.offset, length), min(stop, length))
    columns = columns_of(concatenate_frames(frames))
    return [ready(frame_of(take_columns({f.id: columns[f.id] for f in node.fields}, rows), len(rows)))]
