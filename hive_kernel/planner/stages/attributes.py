"""What EXPLAIN says under each operator. Columns keep their own names, where Hive's become `_col0`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from hive_kernel.compute.expressions.formatting import format_expression
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    AggregateCall,
    Join,
    Plan,
    Project,
    Scan,
    Transform,
    Window,
    WindowCall,
)
from hive_kernel.planner.stages.operators import Attributes, GroupByMode, Shuffle
from hive_kernel.sql.commands.tables import CreateTableLike, TableClauses
from hive_kernel.sql.commands.views import CreateView
from hive_kernel.sql.tree import Frame, JoinKind
from hive_kernel.storage.formats.dialect import COLLECTION_DELIMITER
from hive_kernel.storage.formats.storage import LAZY_BINARY, SEQUENCEFILE, Storage
from hive_kernel.storage.metastore.model import ColumnDefinition, Table
from hive_kernel.storage.warehouse.locations import uri_of

_JOIN_NAMES = {
    JoinKind.INNER: "Inner Join ",
    JoinKind.RIGHT: "Right Outer Join",
    JoinKind.FULL: "Outer Join ",
    JoinKind.SEMI: "Left Semi Join ",
    JoinKind.ANTI: "Anti Join ",
}


class Listed(str):
    """Items as the long form prints them, with commas between. The short form prints the bare `items`."""

    items: Sequence[str]


def listed(items: Iterable[str], types: Iterable[object] = ()) -> Listed:
    bare = list(items)
    text = Listed(", ".join(f"{item} (type: {type_})" if type_ else item for item, type_ in zip_longest(bare, types)))
    text.items = bare
    return text


def typed(expressions: Iterable[Expr]) -> Listed:
    every = list(expressions)
    return listed(map(format_expression, every), (expression.type for expression in every))


def names(fields: Iterable[Field]) -> Listed:
    return listed(field.name for field in fields)


def present(attributes: Attributes) -> Attributes:
    return {label: value for label, value in attributes.items() if value}


def table_scan(scan: Scan) -> Attributes:
    partitions = len(scan.partitions) + len(scan.skipped_partitions)
    files = len(scan.files) + len(scan.skipped_buckets)
    read = f"Data size: {scan.size} Files: {len(scan.files)}" + (f" of {files}" if scan.skipped_buckets else "")
    return present(
        {
            "alias:": scan.alias,
            "filterExpr:": scan.partition_filter and typed([scan.partition_filter]),
            "Statistics:": read + (f" Partitions: {len(scan.partitions)} of {partitions}" if partitions else ""),
        }
    )


def filter_(predicate: Expr) -> Attributes:
    return {"predicate:": typed([predicate])}


def select(project: Project) -> Attributes:
    return present({"expressions:": typed(project.outputs.values()), "outputColumnNames:": names(project.fields)})


def reduce_output(rows: Plan, shuffle: Shuffle, top: int | None = None) -> Attributes:
    keys = [key.expression for key in shuffle.sort_by]
    return {
        **present({"key expressions:": typed(keys)}),
        "sort order:": "".join("-" if key.descending else "+" for key in shuffle.sort_by),
        **present(
            {
                "Map-reduce partition columns:": typed(shuffle.keys)
                or ("rand() (type: double)" if shuffle.reducers.number > 1 else ""),
                "TopN:": top and str(top),
                "value expressions:": typed(field for field in rows.fields if field not in keys),
            }
        ),
    }


def _call(call: AggregateCall | WindowCall) -> str:
    arguments = ", ".join(map(format_expression, call.arguments))
    return f"{call.function.name}({'DISTINCT ' if call.distinct else ''}{arguments})"


def group_by(node: Aggregate, keys: Iterable[Expr], mode: GroupByMode) -> Attributes:
    aggregations = listed(map(_call, node.calls.values()))
    return present(
        {
            "aggregations:": aggregations,
            "keys:": typed(keys),
            "mode:": mode.value,
            "outputColumnNames:": names(node.fields),
        }
    )


def join_keys(keys: Sequence[Sequence[Expr]]) -> Attributes:
    return {"keys:": {str(position): typed(side) for position, side in enumerate(keys)}}


def join(links: Sequence[tuple[Join, int]], keys: Sequence[Sequence[Expr]]) -> Attributes:
    """Each link is a join, and the position of the earlier input that its own input is joined to."""
    conditions = [
        f"{_JOIN_NAMES.get(node.kind, 'Left Outer Join')}{earlier} to {position}"
        for position, (node, earlier) in enumerate(links, 1)
    ]
    residuals = " ".join(f"{{{format_expression(node.residual)}}}" for node, _ in links if node.residual is not None)
    return {
        "condition map:": [{"": condition} for condition in conditions],
        **join_keys(keys),
        **present({"residual filter predicates:": residuals, "outputColumnNames:": names(links[-1][0].fields)}),
    }


def windowing(node: Window) -> Attributes:
    def bound(offset: int | None, unbounded: str) -> str:
        if offset is None:
            return f"{unbounded}(MAX)"
        return f"{'PRECEDING' if offset < 0 else 'FOLLOWING'}({abs(offset)})" if offset else "CURRENT"

    def frame(span: Frame) -> str:
        return f"{span.unit.upper()} {bound(span.start, 'PRECEDING')}~{bound(span.end, 'FOLLOWING')}"

    functions = [
        {"window function definition": {"name:": _call(call), "window frame:": frame(call.frame)}}
        for call in node.calls.values()
    ]
    definition = {
        "name:": "windowingtablefunction",
        "order by:": ", ".join(
            f"{format_expression(key.expression)} {'DESC' if key.descending else 'ASC'}" for key in node.order_by
        ),
        "partition by:": ", ".join(map(format_expression, node.partition_by)),
        "window functions:": functions,
    }
    if (names := [call.function.name for call in node.calls.values()] or ["noop"]) in (["noop"], ["matchpath"]):
        definition |= {"name:": names[0], "window functions:": []}
        return {"Function definitions:": [{"Partition table definition": present(definition)}]}
    return {"Function definitions:": [{"Windowing table definition": present(definition)}]}


def transform(node: Transform) -> Attributes:
    return {
        "command:": node.command,
        "expressions:": typed(node.arguments),
        "output info:": [table(node.output_storage)],
    }


def table(storage: Storage, name: str | None = None) -> Attributes:
    classes = {"input format:": storage.input_format, "output format:": storage.output_format, "serde:": storage.serde}
    return present({**classes, "name:": name})


def file_output(storage: Storage, name: str | None = None) -> Attributes:
    return {"table:": table(storage, name)}


def loaded(target: Table, partition: Mapping[str, str | None], overwrite: bool) -> Attributes:
    output = file_output(target.storage, target.qualified_name)
    return {"tables:": present({"partition:": partition, "replace:": str(overwrite).lower(), **output})}


def declared(columns: Iterable[ColumnDefinition]) -> list[str]:
    return [f"{column.name} {column.type} {column.comment or ''}".rstrip() for column in columns]


def created(new: Table, clauses: TableClauses | None = None) -> Attributes:
    """`clauses` add what the statement says and the table's record cannot distinguish from a default."""
    storage, buckets = new.storage, new.bucketing
    facts = {
        "bucket columns:": buckets and list(buckets.columns),
        "collection delimiter:": storage.serde_properties.get(COLLECTION_DELIMITER),
        "columns:": declared(new.columns),
        "comment:": new.properties.get("comment"),
        "field delimiter:": storage.serde_properties.get("field.delim"),
        "if not exists:": clauses and clauses.if_not_exists and "true",
        "input format:": storage.input_format,
        "location:": (new.temporary or (clauses and clauses.location)) and uri_of(new.location),
        "map key delimiter:": storage.serde_properties.get("mapkey.delim"),
        "# buckets:": buckets and str(buckets.count),
        "output format:": _as_defined(storage),
        "partition columns:": declared(new.partition_columns),
        "serde name:": storage.serde,
        "sort columns:": buckets and [column.name for column in buckets.sorted_by],
        "name:": new.qualified_name,
        "table properties:": clauses and clauses.properties,
        "isExternal:": clauses and clauses.external and "true",
        "isTemporary:": new.temporary and "true",
    }
    return {"Create Table": present(facts)}


def created_like(new: Table, statement: CreateTableLike) -> Attributes:
    facts = {
        "default input format:": new.storage.input_format,
        "default output format:": _as_defined(new.storage),
        "default serde name:": new.storage.serde,
        "if not exists:": statement.if_not_exists and "true",
        "like:": str(statement.model),
        "location:": statement.location,
        "name:": new.qualified_name,
        "table properties:": statement.properties,
        "isExternal:": statement.external and "true",
        "isTemporary:": new.temporary and "true",
    }
    return {"Create Table": present(facts)}


def created_view(view: Table, statement: CreateView) -> Attributes:
    return {
        "comment:": statement.comment,
        "if not exists:": statement.if_not_exists and "true",
        "is alter view as select:": statement.must_exist and "true",
        "or replace:": str(statement.or_replace).lower(),
        "partition columns:": declared(view.partition_columns),
        "columns:": declared(view.columns),
        "table properties:": statement.properties,
        "expanded text:": view.expanded_view_text,
        "name:": view.qualified_name,
        "original text:": view.view_text,
        "rewrite enabled:": "false",
    }


def _as_defined(storage: Storage) -> str:
    """The output format, by the older name that Hive's CREATE TABLE starts from."""
    return storage.output_format.replace(".HiveIgnoreKey", ".IgnoreKey")


def temporary_file() -> Attributes:
    return file_output(replace(SEQUENCEFILE, serde=LAZY_BINARY))
