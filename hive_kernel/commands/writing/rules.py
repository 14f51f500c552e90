"""What Hive refuses to write, whether the files come from a query or from LOAD DATA."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hive_kernel.columns.groups import Groups
from hive_kernel.commands.defining.partition_specs import Spec, given_values, spelled
from hive_kernel.context import Context
from hive_kernel.errors import ExecutionError, HiveError
from hive_kernel.metastore.model import Table
from hive_kernel.metastore.partitions import partition_name
from hive_kernel.metastore.protection import require_online
from hive_kernel.warehouse import Transaction
from hive_kernel.warehouse.placing import Arrival, file_sizes
from hive_kernel.warehouse.writing import Partitioning

_IN_ALL = "hive.exec.max.dynamic.partitions"
_FOR_EACH_TASK = "hive.exec.max.dynamic.partitions.pernode"
_FILES = "hive.exec.max.created.files"


def destination_values(table: Table, spec: Spec, count: int, context: Context) -> tuple[str, ...]:
    """The values of the first `count` partition columns, all of which the spec must give."""
    given, names = (given_values(table, spec, context), [column.name for column in table.partition_columns[:count]])
    if not all(map(given.get, names)):
        hint = f"Give each of these a value that is not empty: {', '.join(names)}."
        raise HiveError(f"Partition not found {spelled(spec)}", code=10006, hint=hint)
    return tuple(given[name] for name in names)


def require_within_limits(partitions: Partitioning, reducers: Groups, is_bucketed: bool, context: Context) -> None:
    """Hive's limits on a dynamic insert. Each reducer stands for a task."""
    settings, count = context.settings, partitions.groups.count
    files = pd.unique(partitions.groups.codes * reducers.count + reducers.codes) if reducers.count > 1 else None
    most_in_a_task = count if files is None else int(np.bincount(files % reducers.count, minlength=1).max())
    if not count and settings.flag("hive.error.on.empty.partition"):
        raise ExecutionError("This query creates no partitions.", hint="SET hive.error.on.empty.partition=false;")
    cause = f"The last column(s) of the query make {count:,} partitions. If that is meant, run"
    if most_in_a_task > (limit := settings.number(_FOR_EACH_TASK)):
        message = f"Fatal error occurred when node tried to create too many dynamic partitions (over {limit})"
        in_all = f" SET {_IN_ALL}={count};" if count > settings.number(_IN_ALL) else ""
        raise ExecutionError(message, code=20004, hint=f"{cause} SET {_FOR_EACH_TASK}={count};{in_all}")
    if count > (limit := settings.number(_IN_ALL)):
        message = f"Number of dynamic partitions created is {count}, which is more than {limit}."
        hint = f"{cause} SET {_IN_ALL}={count};"
        raise ExecutionError(f"return code 1 from org.apache.hadoop.hive.ql.exec.MoveTask. {message}", hint=hint)
    created = count * reducers.count if is_bucketed or files is None else len(files)
    if created > (limit := settings.number(_FILES)):
        message = f"total number of created files now is {created}, which exceeds {limit}"
        raise ExecutionError(message, hint=f"SET {_FILES}={created};")


def require_mutable(transaction: Transaction, table: Table, arrivals: Sequence[Arrival], overwrite: bool) -> None:
    """Nothing OFFLINE is written, nor is anything added to immutable data or to another format's."""
    found = (transaction.metastore.find_partition(table, each.values) for each in arrivals if each.values)
    partitions = [partition for partition in found if partition]
    require_online(table, partitions)
    for partition in () if overwrite else partitions:
        is_other = partition.storage.input_format != table.storage.input_format
        if is_other and file_sizes(transaction, partition.location):
            message = f"{partition_name(table, partition.values)} holds files in another format than the table's"
            raise HiveError(message, hint="A partition has one format. Rewrite it first with INSERT OVERWRITE.")
    if overwrite or not table.has_flag("immutable"):
        return
    if any(file_sizes(transaction, owner.location) for owner in (partitions if table.partition_columns else [table])):
        message = f"Inserting into a non-empty immutable table is not allowed {table.name}"
        raise HiveError(message, code=10256, hint="INSERT OVERWRITE replaces its rows.")
