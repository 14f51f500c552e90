"""Staleness of materialized views: whether a source table has changed since the last build."""

from __future__ import annotations

import hashlib

from hive_kernel.core.context import Context
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.warehouse.folder import Warehouse


def fingerprint(table: Table, warehouse: Warehouse, context: Context) -> str:
    """A hash that changes with any of a table's files, even one changed by `dfs` or by another program."""
    quiet = Context(context.settings)  # Notices about the files belong to queries that read the table.
    partitions = warehouse.metastore.partitions(table) if table.partition_columns else [None]
    files = [
        (partition and partition.values, file.path.name, file.size, file.path.stat().st_mtime_ns)
        for partition in partitions
        for file in warehouse.files_of(table, partition, quiet)
    ]
    return hashlib.sha256(ascii(files).encode()).hexdigest()[:16]


def changed_sources(view: Table, warehouse: Warehouse, context: Context) -> list[str]:
    """The tables that have changed or gone since a materialized view was last built."""
    changed = []
    for name, built_from in view.materialization.sources.items() if view.materialization else ():
        table = warehouse.metastore.find_table(*name.split("."), temporary=False)
        if table is None or fingerprint(table, warehouse, context) != built_from:
            changed.append(name)
    return changed


def notify_if_stale(table: Table, warehouse: Warehouse, context: Context) -> None:
    if changed := changed_sources(table, warehouse, context):
        context.notify(
            f"{table.name} is a materialized view, and was built before {', '.join(changed)} last changed.",
            f"ALTER MATERIALIZED VIEW {table.quoted_name} REBUILD;",
        )
