"""DESCRIBE, of a database, a table, a partition or a column."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hive_kernel.commands.defining.clauses import ddl_failure
from hive_kernel.commands.defining.partition_specs import named_partition
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.inspection.column_statistics import HEADINGS, combined_statistics, statistics_of
from hive_kernel.commands.inspection.details import detail_lines
from hive_kernel.commands.inspection.layout import column_lines, java_escaped, java_map, laid_out, padded
from hive_kernel.commands.inspection.records import record_lines
from hive_kernel.context import Context
from hive_kernel.datatypes import ArrayType, DataType, MapType, StructType
from hive_kernel.errors import did_you_mean
from hive_kernel.formats.base import FROM_DESERIALIZER
from hive_kernel.metastore.model import Partition, Table
from hive_kernel.metastore.partitions import partition_values
from hive_kernel.result import Result
from hive_kernel.syntax.commands.inspection import Describe, DescribeDatabase
from hive_kernel.warehouse.layout import file_layout
from hive_kernel.warehouse.locations import uri_of
from hive_kernel.warehouse.statistics import (
    ACCURATE,
    COUNTS_ARE_ACCURATE,
    accurate_columns,
    known_rows,
    with_accurate_columns,
)

_NAMES = ("col_name", "data_type", "comment")
_HEADER = (padded("# col_name", *_NAMES[1:]), "")


@handles(DescribeDatabase)
def describe_database(statement: DescribeDatabase, environment: Environment, context: Context) -> Result:
    database = environment.warehouse.metastore.database(statement.name)
    cells = {
        "db_name": database.name,
        "comment": java_escaped(database.comment or ""),
        "location": uri_of(database.location),
        "owner_name": database.owner,
        "owner_type": database.owner_type,
        "parameters": java_map(database.properties) if statement.extended and database.properties else "",
    }
    return Result.listing(list(cells), [list(cells.values())])


@handles(Describe)
def describe(statement: Describe, environment: Environment, context: Context) -> Result:
    metastore, spec, style = environment.warehouse.metastore, statement.partition, statement.style
    with environment.warehouse.reading():
        if statement.table.database:
            metastore.database(statement.table.database, statement.table.span)
        table = metastore.table(statement.table, context.database)
        partition = file_layout(named_partition(table, spec, metastore, context)).shown if spec else None
        if statement.path:
            if style == "FORMATTED" and table.partition_columns and not partition:
                table = _with_column_totals(table, statement.path[0], metastore.partitions(table), context)
            return _describe_path(partition or table, statement.path, style == "FORMATTED")
        lines = list(_schema_lines(table, partition, style, context))
        if style in ("FORMATTED", "EXTENDED") and table.partition_columns and not partition:
            table = _with_totals(table, metastore.partitions(table))
    if style == "FORMATTED":
        lines += detail_lines(table, partition, context.zone, environment.warehouse.dfs)
    elif style == "EXTENDED":
        lines += record_lines(table, partition, environment.warehouse.dfs)
    return laid_out(_NAMES, lines)


def _schema_lines(table: Table, partition: Partition | None, style: str | None, context: Context) -> Iterator[str]:
    apart = context.settings.flag("hive.display.partition.cols.separately")
    header = (padded(*_NAMES), "") if style == "PRETTY" else _HEADER
    yield from header if style in ("FORMATTED", "PRETTY") else ()
    yield from column_lines((partition or table).columns)
    if style != "FORMATTED" or not apart:
        yield from column_lines(table.partition_columns)
    if table.partition_columns and apart:
        yield from ("", "# Partition Information", *header, *column_lines(table.partition_columns))


def _with_totals(table: Table, partitions: Sequence[Partition]) -> Table:
    """A partitioned table shows the sums of its partitions' statistics."""
    totals = {"numPartitions": str(len(partitions))}
    for key in ("numFiles", "totalSize", "numRows", "rawDataSize"):
        counts = (partition.properties.get(key, "") for partition in partitions)
        totals[key] = str(sum(int(count) for count in counts if count.isdecimal()))
    if all(known_rows(partition.properties) for partition in partitions):
        totals[ACCURATE] = COUNTS_ARE_ACCURATE
    return replace(table, properties={**table.properties, **totals})


def _with_column_totals(table: Table, name: str, partitions: Sequence[Partition], context: Context) -> Table:
    """With a column's statistics over all the partitions. A partition column's are those of their values."""
    columns, keys = table.columns + table.partition_columns, [column.name for column in table.partition_columns]
    if name in keys:
        found, is_accurate = statistics_of(partition_values(table, partitions, context)[keys.index(name)]), True
    else:
        parts = [partition.column_statistics.get(name, {}) for partition in partitions]
        found = combined_statistics(parts, _inside(_row_type(table), name), context)
        is_accurate = all(name in accurate_columns(partition.properties) for partition in partitions)
    properties = with_accurate_columns({}, [name]) if is_accurate else {ACCURATE: "{}"}
    return replace(table, columns=columns, column_statistics={name: found}, properties=properties)


def _describe_path(owner: Table | Partition, path: Sequence[str], formatted: bool) -> Result:
    type_ = _row_type(owner)
    for step in path:
        type_ = _inside(type_, step)
    fields = _parts(type_).items() if isinstance(type_, StructType) else [(path[-1], type_)]
    rows = [(name, str(each).lower()) for name, each in fields]  # A SerDe forgets the case of a struct's fields.
    is_marked = isinstance(owner, Table) and ACCURATE in owner.properties
    accuracy = [padded(ACCURATE, java_escaped(owner.properties[ACCURATE]))] if is_marked else []
    if not formatted:
        return laid_out(_NAMES, [*(padded(*row, FROM_DESERIALIZER) for row in rows), *accuracy])
    found = owner.column_statistics.get(".".join(path), {})
    values = [found.get(heading, "") for heading in HEADINGS.values()]
    names = (*_NAMES[:2], *HEADINGS.values(), _NAMES[2])
    keys = {each.name: each.comment or "" for each in owner.partition_columns} if isinstance(owner, Table) else {}
    lines = (padded(*row, *values, keys.get(path[0], FROM_DESERIALIZER)) for row in rows)
    return laid_out(names, [padded("# col_name", *names[1:]), "", *lines, *accuracy])


def _row_type(owner: Table | Partition) -> DataType:
    return StructType(*zip(*((column.name, column.type) for column in owner.columns), strict=True))


def _parts(type_: DataType) -> dict[str, DataType]:
    """What each step that a path may take from this type leads to."""
    match type_:
        case StructType(names, types):
            return dict(zip(map(str.lower, names), types, strict=True))
        case ArrayType(element):
            return {"$elem$": element}
        case MapType(key, value):
            return {"$key$": key, "$value$": value}
    return {}


def _inside(type_: DataType, step: str) -> DataType:
    if step not in (parts := _parts(type_)):
        listed = ", ".join(f"{position}:{name}" for position, name in enumerate(parts))
        raise ddl_failure(f"cannot find field {step} from [{listed}]", did_you_mean(step, parts))
    return parts[step]
