"""The window operator: one sort, shared by all the calls that have the same PARTITION BY and ORDER BY."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.comparing import run_numbers
from hive_kernel.compute.columns.keys import encode
from hive_kernel.compute.columns.selection import Selection
from hive_kernel.compute.columns.sorting import SortColumn, sort_codes, sort_order, top_n_candidates
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.functions.registry import WindowFunction
from hive_kernel.compute.functions.window_frames import Frames, Runs, SortedWindow
from hive_kernel.compute.functions.windows import FramedAggregate
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.core.memory import reserve
from hive_kernel.core.versions import NULLS_SORT_LAST
from hive_kernel.executor.execution import Batch, Computed, Execution, operator
from hive_kernel.executor.frames import empty_frame, only, take
from hive_kernel.executor.hive_array import HiveArray
from hive_kernel.executor.sort import sort_column
from hive_kernel.executor.spilling import Part, blaming_one_key, each_part, hold, keyed, shuffle
from hive_kernel.planner.logical import nodes
from hive_kernel.planner.physical.nodes import WindowExec

_ALWAYS_STREAMED = frozenset(["row_number", "rank", "dense_rank", "lag", "lead"])
_BYTES_TO_COMPUTE_A_ROW = 64


@operator(WindowExec)
def run_window(node: WindowExec, execution: Execution) -> Sequence[Batch]:
    batches = execution.batches(node.input)
    if node.rank_limit and len(batches) > 1:  # The leaders of all are among those of each batch.
        batches = execution.map(partial(_possible_leaders, node, execution), batches)
    if (held := hold(batches, execution)).fits:
        return [Computed(_with_calls(node, held.whole(execution), execution))]
    if not node.window.partition_by:
        with blaming_one_key("a window with no PARTITION BY", sum(map(len, held.frames)), execution):
            return [Computed(_with_calls(node, held.whole(execution), execution))]
    source = keyed(held, list(map(nodes.SortKey, node.window.partition_by)), execution)
    by_fields = replace(node, window=replace(node.window, partition_by=source.fields))

    def run(part: Part) -> pd.DataFrame:
        return only(_with_calls(by_fields, part.inputs[0].frame(), execution), set(node.labels))

    return each_part(shuffle([source], execution, ordered=True), run, "PARTITION BY", execution)


def _with_calls(node: WindowExec, frame: pd.DataFrame, execution: Execution) -> pd.DataFrame:
    frame, calls = _possible_leaders(node, execution, frame), node.window.calls
    if not len(frame):
        return empty_frame(node.fields)
    window, order = sort_window(node.window, execution.evaluator(frame), execution.context)
    frame = take(frame, order.rows)
    evaluate = execution.evaluator(frame)
    frames = {call.frame: Frames(window, call.frame) for call in calls.values()}
    results = {
        field.label: HiveArray(
            _compute(call, frames[call.frame], list(map(evaluate, call.arguments)), execution.context)
        )
        for field, call in calls.items()
    }
    return frame.assign(**results)


def _possible_leaders(node: WindowExec, execution: Execution, frame: pd.DataFrame) -> pd.DataFrame:
    """Without most of the rows that cannot rank high enough in their partitions."""
    if not node.rank_limit:
        return frame
    evaluate, window = execution.evaluator(frame), node.window
    keys = list(map(evaluate, window.partition_by)) or [Column.constant(BIGINT, 0, len(frame))]
    rows = top_n_candidates(encode(keys), sort_column(window.order_by[0], evaluate, execution.context), node.rank_limit)
    return frame if rows is None else take(frame, rows)


def sort_window(node: nodes.Window, evaluate: Evaluator, context: Context) -> tuple[SortedWindow, Selection]:
    partition_keys = [SortColumn(evaluate(key)) for key in node.partition_by]
    order_keys = [sort_column(key, evaluate, context) for key in node.order_by]
    partitions = (
        _ranks(partition_keys) if partition_keys else Column.from_numpy(BIGINT, np.zeros(evaluate.length, np.int64))
    )
    # Sorting needs the ranks of strings anyway, and peers are found far sooner by those.
    compared = [SortColumn(_ranks([key])) if key.column.type.is_text else key for key in order_keys]
    order = Selection.share(sort_order([SortColumn(partitions), *compared]))
    partitions = partitions.take(order)
    sorted_keys = [key._replace(column=key.column.take(order)) for key in order_keys]

    def peers() -> Runs:
        pairs = zip(sorted_keys, compared, strict=True)
        keys = (ranks.column.take(order) if key.column.type.is_text else key.column for key, ranks in pairs)
        return Runs.of_equal(run_numbers([partitions, *keys]))

    streams = all(map(_can_stream, node.calls.values()))
    nulls_sort_last = context.settings.has(NULLS_SORT_LAST)
    return SortedWindow(Runs.of_equal(partitions.values()), sorted_keys, peers, streams, nulls_sort_last), order


def _ranks(keys: Sequence[SortColumn]) -> Column:
    return Column.from_numpy(BIGINT, sort_codes(keys).codes.astype(np.int64, copy=False))


def _can_stream(call: nodes.WindowCall) -> bool:
    if not isinstance(call.function, WindowFunction) or call.function.takes_frame:
        return call.frame.unit == "rows" and call.frame.end is not None
    return call.function.name in _ALWAYS_STREAMED


def _compute(call: nodes.WindowCall, frames: Frames, arguments: Sequence[Column], context: Context) -> Column:
    check_cancelled()
    unit, start, end = call.frame
    if unit == "range" and ((start or 0) > 0 or (end or 0) < 0):
        context.notify("A RANGE that ends at n PRECEDING or starts at n FOLLOWING leaves out the rows exactly n away.")
    with reserve(frames.count * _BYTES_TO_COMPUTE_A_ROW):
        if isinstance(call.function, WindowFunction):
            return call.function.kernel(frames, *arguments, returns=call.type, context=context)
        return FramedAggregate(call.function, call.type, context, call.distinct).over(frames, arguments)
