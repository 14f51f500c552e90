"""Which materialized views may answer a query: those that allow it, are fresh enough, and still mean what they did."""

from __future__ import annotations

import hashlib
import re
import time
from dataclasses import replace

from hive_kernel.compute.expressions.nodes import Call, Field
from hive_kernel.compute.functions import built_ins
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError
from hive_kernel.planner.logical.binding import Binder, bind_result
from hive_kernel.planner.logical.nodes import Aggregate, Join, Plan, Scan, Sink, scans_of
from hive_kernel.planner.logical.rules.view_matching import View, use_views, view_of
from hive_kernel.sql import parse_query
from hive_kernel.storage.formats.storage import ORC, PARQUET
from hive_kernel.storage.metastore.model import DEFAULT_PARTITION, Table
from hive_kernel.storage.warehouse.freshness import TIME_WINDOW, changed_sources, notify_if_stale

_DURATION = re.compile(r"\s*(-?\d+)\s*(ms|d|h|m|s|)[a-z]*\s*", re.IGNORECASE)
_SECONDS_IN = {"d": 86400, "h": 3600, "m": 60, "": 60, "s": 1, "ms": 0.001}


def with_views(plan: Plan, binder: Binder) -> Plan:
    """As in Hive, only views of transactional tables are used, and only by the cost-based optimizer."""
    settings, warehouse = binder.context.settings, binder.warehouse
    if not settings.flag("hive.materializedview.rewriting"):
        return plan
    tables = {scan.table.qualified_name: scan.table for scan in scans_of(plan) if scan.table.is_transactional}
    if not (tables and settings.flag("hive.cbo.enable") and binder.optimizer.reads_statement):
        return plan
    related = {
        view.qualified_name: view
        for table in tables.values()
        for view in warehouse.metastore.materialized_views_of(table)
    }
    covered = (
        view
        for view in related.values()
        if view.materialization and view.materialization.sources.keys() <= tables.keys()
    )
    smallest_first = sorted(covered, key=lambda view: (int(view.properties.get("totalSize", 0)), view.name))
    views = [usable for view in smallest_first if (usable := _usable(view, binder))]
    rewritten = use_views(plan, views, binder.context) if views else plan
    for scan in (scan for scan in scans_of(rewritten) if scan.stands_for):
        notify_if_stale(scan.table, warehouse, binder.context)
    return rewritten


def meaning_of(definition: Sink, context: Context) -> str:
    """A hash that changes if the same text would now compute something else from the same files.

    It may, under another Hive or zone, on another day if it holds `current_date`, or once a view in it is replaced.
    """
    fields = dict.fromkeys(field for node in definition.walk() for field in node.fields)
    numbered = {field: Field(f"{field.name}:{field.type}:{number}", field.type) for number, field in enumerate(fields)}
    nodes = [
        (
            type(node).__name__,
            [each.substitute(numbered) for each in (*node.fields, *node.expressions())],
            node.kind if isinstance(node, Join) else None,
            node.table.qualified_name if isinstance(node, Scan) else None,
            [(each.function.name, each.distinct) for each in node.calls.values()]
            if isinstance(node, Aggregate)
            else None,
        )
        for node in definition.walk()
    ]
    described = ascii([context.settings.version, str(context.zone), nodes])
    return hashlib.sha256(described.encode()).hexdigest()[:16]


def _usable(view: Table, binder: Binder) -> View | None:
    assert view.materialization is not None
    if not (view.rewrite_enabled and _is_fresh_enough(view, binder) and _keeps_values_exactly(view, binder)):
        return None
    quiet = replace(binder.context, notices=[])
    try:
        own = Binder(binder.warehouse, binder.functions, quiet, binder.storage_of)
        definition = bind_result(parse_query(view.expanded_view_text or ""), own)
    except HiveError:
        return None
    if meaning_of(definition, quiet) != view.materialization.meaning or _calls_python(definition):
        return None
    fields = tuple(Field(column.name, column.type) for column in (*view.columns, *view.partition_columns))
    return view_of(Scan(view, view.name, fields, stands_for=tuple(view.materialization.sources)), definition)


def _is_fresh_enough(view: Table, binder: Binder) -> bool:
    """Within its time window a view is used though its tables have changed. A negative window never ends."""
    assert view.materialization is not None
    written = view.properties.get(TIME_WINDOW) or binder.context.settings.get(
        "hive.materializedview.rewriting.time.window"
    )
    duration = _DURATION.fullmatch(written or "")
    window = int(duration[1]) * _SECONDS_IN[duration[2].lower()] if duration else 0
    is_within = window < 0 or 0 <= time.time() - view.materialization.built_at < window
    return is_within or not changed_sources(view, binder.warehouse, binder.context)


def _keeps_values_exactly(view: Table, binder: Binder) -> bool:
    """Text loses line breaks, and the default partition confuses NULL with the empty string."""
    partitions = binder.warehouse.metastore.partitions(view) if view.partition_columns else ()
    is_binary = view.storage.input_format in (ORC.input_format, PARQUET.input_format)
    return is_binary and not any(DEFAULT_PARTITION in partition.values for partition in partitions)


def _calls_python(definition: Sink) -> bool:
    """A function of the user's may have been defined anew since the view was built."""
    parts = (part for node in definition.walk() for expression in node.expressions() for part in expression.walk())
    aggregates = (each for node in definition.walk() if isinstance(node, Aggregate) for each in node.calls.values())
    functions = [*(part.function for part in parts if isinstance(part, Call)), *(each.function for each in aggregates)]
    return any(built_ins().get(function.name) is not function for function in functions)
