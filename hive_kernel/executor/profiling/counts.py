"""What EXPLAIN ANALYZE prints: each operator's rows and time, each shuffle's loads, and what each scan skipped."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

import numpy as np

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.executor.profiling.flows import Flows
from hive_kernel.executor.profiling.lineage import NONE, Lineage
from hive_kernel.executor.skipping import StripeFilter, settings_hive_needs
from hive_kernel.planner.logical.nodes import Scan
from hive_kernel.planner.stages.graph import VertexKind
from hive_kernel.planner.stages.operators import (
    Counted,
    HotKey,
    Loads,
    Operator,
    OperatorKind,
    Shuffle,
    Skipped,
    SkippedStripes,
    format_key,
)
from hive_kernel.storage.warehouse import Warehouse
from hive_kernel.storage.warehouse.layout import file_layout

_HOTTEST_KEYS_NAMED = 5


def count_rows(flows: Flows) -> None:
    """Give each operator its counts, and each vertex that reads files its mappers."""
    lineage, unassigned = flows.lineage, flows.lineage.seconds
    for operator in flows.wiring.operators:
        assert operator.rows is not None
        flow = flows.of(operator)
        by_task = np.bincount(flow.tasks[flow.present], minlength=flows.task_count(operator)).tolist()
        loads = _loads(operator, operator.shuffle, flows) if operator.shuffle else None
        skipped = _skipped(operator.scan, lineage.warehouse) if operator.scan else None
        size = flows.size(operator) if operator.kind is OperatorKind.FILE_SINK else None
        stripes = _skipped_stripes(operator.scan, lineage) if operator.scan else None
        seconds = unassigned.pop(operator.rows, None)
        spilled = lineage.spilled_bytes.pop(operator.rows, 0)
        operator.counted = Counted(sum(by_task), seconds, loads, skipped, size, by_task, stripes, spilled)
        if (vertex := flows.wiring.vertices[operator]).kind is VertexKind.MAP:
            vertex.mappers = flows.mappers(vertex)


def _skipped(scan: Scan, warehouse: Warehouse) -> Skipped | None:
    """A query never looks in a pruned directory, but this lists it."""
    pruned = {file_layout(each).stored_location for each in scan.skipped_partitions}
    pruned -= {file_layout(each).stored_location for each in scan.partitions}
    files = [*(each.file for each in scan.skipped_buckets), *chain.from_iterable(map(warehouse.files_under, pruned))]
    return Skipped(len(files), sum(file.size for file in files)) if files else None


def _skipped_stripes(scan: Scan, lineage: Lineage) -> SkippedStripes | None:
    judge = StripeFilter(scan, lineage.warehouse, lineage.context).verdicts
    verdicts = list(chain.from_iterable(map(judge, scan.files)))
    if not (rows := [verdict.stripe.rows for verdict in verdicts if verdict.skipped_by]):
        return None
    return SkippedStripes(len(rows), len(verdicts), sum(rows), settings_hive_needs(lineage.context.settings))


def _loads(sender: Operator, shuffle: Shuffle, flows: Flows) -> Loads:
    lineage, flow, destinations = flows.lineage, flows.of(sender), flows.destinations(sender)
    kept = destinations if shuffle.kept is None else lineage.route(flow.plan, shuffle.kept).forward(destinations)
    by_reducer = np.bincount(kept[kept != NONE], minlength=shuffle.reducers.number).tolist()
    sent = flow.present
    rows = lineage.rows(flow.plan)
    loads = Loads(by_reducer, 0, [], flows.size(sender), len(sent) - sum(by_reducer))
    if not (shuffle.keys and len(sent)):
        return loads
    keys = [key.take(sent) for key in lineage.evaluate(shuffle.keys, rows)]
    groups = Groups.by(keys)
    sizes, first = groups.sizes(), groups.first_rows()
    keys = [key.take(first) for key in keys]
    hottest = _hottest(keys, sizes)
    reducers = destinations[sent[first[hottest]]].tolist()
    named = list(map(HotKey, _format_keys(keys, hottest), sizes[hottest].tolist(), reducers))
    return loads._replace(keys=groups.count, hottest_keys=named)


def _hottest(keys: Sequence[Column], sizes: Indices) -> Indices:
    """The positions of the keys with most rows; of those with as many, the least come first."""
    rivals = np.flatnonzero(sizes >= np.sort(sizes)[-_HOTTEST_KEYS_NAMED:][0])
    by_size = SortColumn(Column.from_numpy(BIGINT, sizes[rivals]), descending=True)
    return rivals[sort_order([by_size, *(SortColumn(key.take(rivals)) for key in keys)])[:_HOTTEST_KEYS_NAMED]]


def _format_keys(keys: Sequence[Column], rows: Indices) -> list[str | None]:
    return list(map(format_key, zip(*(printed(key.take(rows)).to_list() for key in keys), strict=True)))
