"""The four BY clauses and bucketing, which deal rows to reducers and sort them; and LIMIT."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from hive_kernel.columns.sorting import SortColumn, sort_order
from hive_kernel.executor.execution import Chunk, Execution, operator, ready
from hive_kernel.executor.frames import REDUCER, Columns, columns_of, concatenate_frames, frame_of, take_columns
from hive_kernel.executor.shuffle import reducer_of_each
from hive_kernel.expressions.evaluator import Evaluator
from hive_kernel.planner.plan import Arrange, Limit

# With more wanted, cutting each chunk down first saves nothing.
_MOST_ROWS_PICKED_BY_CHUNK = 10_000


@operator(Arrange)
def run_arrange(node: Arrange, execution: Execution) -> Sequence[Chunk]:
    if node.implied and not execution.takes_shortcuts:
        node = replace(node, top=None)
    arrange = partial(_arranged, node, execution)
    if node.top is None or node.top > _MOST_ROWS_PICKED_BY_CHUNK:
        return [ready(arrange(execution.frame(node.input)))]
    if len(chunks := execution.chunks(node.input)) == 1:
        return [ready(arrange(chunks[0]()))]
    tops = [partial(_top_with_its_keys, node, execution, chunk) for chunk in chunks]
    return [ready(arrange(concatenate_frames(execution.run_all(execution.kept(tops)))))]


def _top_with_its_keys(node: Arrange, execution: Execution, chunk: Chunk) -> pd.DataFrame:
    """The keys go along, since one such as rand() would not come out the same again."""
    columns, evaluate = execution.open(chunk())
    keys = _sort_columns(node, columns, evaluate)
    columns |= {label: key.column for label, key in zip(_key_labels(node), keys, strict=True)}
    order = sort_order(keys, node.top)
    return frame_of(take_columns(columns, order), len(order))


def _key_labels(node: Arrange) -> range:
    return range(REDUCER - len(node.sort_by), REDUCER)


def _sort_columns(node: Arrange, columns: Columns, evaluate: Evaluator) -> list[SortColumn]:
    return [
        SortColumn(columns[label] if label in columns else evaluate(key.expression), key.descending, key.nulls_first)
        for label, key in zip(_key_labels(node), node.sort_by, strict=True)
    ]


def _arranged(node: Arrange, execution: Execution, frame: pd.DataFrame) -> pd.DataFrame:
    assert node.reducers is not None
    columns, evaluate = execution.open(frame)
    keys = _sort_columns(node, columns, evaluate)
    columns = {label: column for label, column in columns.items() if label > REDUCER}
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
