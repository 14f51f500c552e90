"""Staleness of materialized views: whether a source table has changed since the last build."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from hive_kernel.core.context import Context
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.warehouse.folder import Warehouse

# The property for how long after a build a view may answer queries, even if it is stale.
TIME_WINDOW = "rewriting.time.window"


def fingerprint(table: Table, warehouse: Warehouse, context: Context) -> str:
    """A hash that changes with any of a table's files, even one changed by `dfs` or by another program."""
    quiet = Context(context.settings)  # Notices about the files belong to queries that read the table.
    partitions = warehouse.metastore.partitions(table) if table.partition_columns else [None]
    files = [
        (partition and partition.values, file.path.name, file.size, file.path.stat().st_mtime_ns)
        for partition in partitions
        for file in warehouse.all_files_of(table, partition, quiet)
    ]
    return hashlib.sha256(ascii(files).encode()).hexdigest()[:16]


@contextmanager
def keeping_views_fresh(table: Table, warehouse: Warehouse, context: Context) -> Iterator[None]:
    """For a change to a table's files that leaves its rows as they are."""
    with warehouse.writing() as transaction:
        views = warehouse.metastore.materialized_views_of(table)
        before = fingerprint(table, warehouse, context) if views else None
        yield
        for view in views:
            if (built := view.materialization) and built.sources[table.qualified_name] == before:
                sources = {**built.sources, table.qualified_name: fingerprint(table, warehouse, context)}
                transaction.put_table(replace(view, materialization=replace(built, sources=sources)))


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
