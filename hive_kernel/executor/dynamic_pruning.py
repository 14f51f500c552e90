"""Dynamic partition pruning, as the stage plan has it: find a join's keys first, and narrow the scans that wait."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.executor.sinks import run_plan
from hive_kernel.planner.logical.estimates import Estimator
from hive_kernel.planner.logical.nodes import Join, JoinKey, Plan, Scan, Sink, Values
from hive_kernel.planner.physical import physical_plan
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.sql.tree import JoinKind
from hive_kernel.storage.metastore.partitions import partition_values
from hive_kernel.storage.warehouse import Warehouse


def prune_dynamically(plan: Plan, stages: StagePlan, warehouse: Warehouse, context: Context) -> Plan:
    """The plan without the partitions that no join key asks for."""
    narrowed: dict[Plan, Scan] = {}

    def as_narrowed(node: Plan) -> Plan:
        return narrowed.get(node) or node.map_inputs(as_narrowed)

    # After a union several operators send the same keys.
    for scan, keys, value in dict.fromkeys(
        (receiver.scan, sender.rows, sender.partition_key) for _, sender, receiver in stages.prunings()
    ):
        assert scan and keys and value
        narrowed[scan] = _narrowed(narrowed.get(scan, scan), as_narrowed(keys), value, warehouse, context)
    return as_narrowed(plan)


def _narrowed(scan: Scan, keys: Plan, value: Expr, warehouse: Warehouse, context: Context) -> Scan:
    """A semi join of the list of partitions with the keys, so that they are compared just as the join compares them."""
    names = [column.name for column in scan.table.partition_columns]
    values = dict(zip(names, partition_values(scan.table, scan.partitions, context), strict=True))
    number, count = Field("partition", BIGINT), len(scan.partitions)
    columns = {field: values[field.name] for field in value.references}
    listing = Values({number: Column.from_numpy(BIGINT, np.arange(count)), **columns}, count)
    sink = Sink(Join(listing, keys, JoinKind.SEMI, (JoinKey(value, keys.fields[0]),)), (number,), (number.name,))
    context = replace(context, notices=[])  # The statement's own run repeats them.
    (output,) = run_plan(physical_plan(sink, Estimator(warehouse, context)), warehouse, context)
    wanted = {scan.partitions[at].values for at in output.columns[0].values()}
    files = tuple(each for each in scan.files if each.partition and each.partition.values in wanted)
    return replace(
        scan,
        partitions=tuple(each for each in scan.partitions if each.values in wanted),
        skipped_partitions=(*scan.skipped_partitions, *(each for each in scan.partitions if each.values not in wanted)),
        files=files,
        bytes_pruned_by_keys=scan.planned_size - sum(each.file.size for each in files),
    )
