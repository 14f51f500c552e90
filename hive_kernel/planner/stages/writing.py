"""The operators that Hive adds to a write: a sort by dynamic partition, and a summary of the columns."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.planner.logical.hive_settings import (
    PARTITION_SORT_THRESHOLD,
    Reducers,
    TrackedSettings,
    partition_sort_keys,
)
from hive_kernel.planner.logical.nodes import Aggregate, Sink, Sort, SortKey, as_project
from hive_kernel.planner.stages import attributes
from hive_kernel.planner.stages.operators import GroupByMode, Operator, OperatorKind, PartialAggregate, Shuffle
from hive_kernel.planner.stages.tree import CONSTANT_KEY, Compilation, Node, Output, Pipeline, receive
from hive_kernel.storage.warehouse.staging import TableTarget
from hive_kernel.storage.warehouse.statistics import gathered_columns


def written(sink: Sink, pipeline: Pipeline, compilation: Compilation) -> Output:
    if not isinstance(target := sink.target, TableTarget):
        return Output(sink, pipeline.node)
    keys, settings = sink.columns[len(target.table.columns) :], compilation.settings
    statistics = _column_statistics(pipeline, target, keys, compilation) if _is_summarized(target, settings) else None
    if partition_sort_keys(sink, settings) and not compilation.reuses_shuffle(pipeline, keys, keys, None):
        reason = f"Sorted by partition, a task's rows need one open file at a time ({PARTITION_SORT_THRESHOLD})."
        sent = pipeline.send([*map(SortKey, keys)], Shuffle(keys, settings.reducers(sink), settings.hash), reason)
        describe = partial(attributes.select, as_project(sent.rows))
        pipeline = receive([sent], Operator(OperatorKind.SELECT, sent.rows, describe))
    return Output(sink, pipeline.node, statistics=statistics)


def _is_summarized(target: TableTarget, settings: TrackedSettings) -> bool:
    gathered = gathered_columns(target.table, settings.untracked, is_new=target.creates_table)
    return bool(gathered) and settings.flag("hive.stats.autogather")


def _column_statistics(
    pipeline: Pipeline, target: TableTarget, keys: Sequence[Field], compilation: Compilation
) -> Node:
    """An aggregate of the written rows, with a group for each dynamic partition."""
    settings, groups = compilation.settings, Aggregate(pipeline.rows, {key: key for key in keys}, {})
    aggregations = attributes.listed(f"compute_stats({column.name}, 'hll')" for column in target.table.columns)

    def summarize(mode: GroupByMode, reason: str | None = None) -> Operator:
        described = {"aggregations:": aggregations, "keys:": attributes.typed(keys), "mode:": mode.value}
        step = PartialAggregate(groups) if mode is GroupByMode.HASH else None
        return Operator(
            OperatorKind.GROUP_BY, groups, partial(attributes.present, described), reason, mode=mode, partial=step
        )

    reason = "Each task also summarizes the columns that it writes, for the optimizer (hive.stats.column.autogather)."
    if settings.on_tez and (compilation.reuses_shuffle(pipeline, keys, keys, None) if keys else _is_ordered(pipeline)):
        return pipeline.then(summarize(GroupByMode.COMPLETE, reason)).node
    if on_mappers := settings.untracked.flag("hive.map.aggr"):
        pipeline = pipeline.then(summarize(GroupByMode.HASH, reason))
    reducers = settings.reducers(groups) if keys else Reducers(1, "there is only one summary")
    sort_by = [*map(SortKey, keys)] or ([CONSTANT_KEY] if target.static_partition else [])
    sent = pipeline.send(
        sort_by, Shuffle(tuple(keys), reducers, settings.hash), "A summary is finished on one reducer."
    )
    return receive([sent], summarize(GroupByMode.MERGE_PARTIAL if on_mappers else GroupByMode.COMPLETE)).node


def _is_ordered(pipeline: Pipeline) -> bool:
    """Whether an ORDER BY with no LIMIT has brought all the rows to one reducer."""
    rows = pipeline.receiver.rows if pipeline.receiver else None
    return isinstance(rows, Sort) and rows.is_total and rows.top is None
