"""DESCRIBE, of a database, a table, a partition or a column."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from pathlib import Path

from hive_kernel.commands.definitions.clauses import constraints_of, ddl_failure
from hive_kernel.commands.definitions.kinds import managed_location
from hive_kernel.commands.definitions.partition_specs import named_partition
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.inspection.analyze import HEADINGS, column_statistics, combined_statistics, statistics_of
from hive_kernel.commands.listings import (
    column_lines,
    java_escaped,
    java_list,
    java_map,
    listing_result,
    padded,
    property_lines,
    skewed_paths,
    sort_orders,
)
from hive_kernel.commands.result import Result
from hive_kernel.compute.casts.pandas_bridge import from_pandas
from hive_kernel.compute.java.times.zones import zone_id
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import ArrayType, DataType, MapType, StructType
from hive_kernel.core.errors import UnsupportedError, did_you_mean
from hive_kernel.core.versions import DESCRIBE_LAYOUT_OF_4, DESCRIBE_NAMES_ZONE, NEWER_DESCRIBE_LAYOUT
from hive_kernel.sql.commands.inspection import Describe, DescribeDatabase
from hive_kernel.storage.formats.base import FROM_DESERIALIZER
from hive_kernel.storage.metastore.model import ColumnDefinition, Constraint, Partition, Skew, Table, TableKind
from hive_kernel.storage.metastore.partitions import partition_values
from hive_kernel.storage.warehouse.layout import file_layout
from hive_kernel.storage.warehouse.locations import uri_of
from hive_kernel.storage.warehouse.statistics import (
    ACCURATE,
    COUNTS_ARE_ACCURATE,
    accurate_columns,
    known_rows,
    with_accurate_columns,
)

_CONSTRAINT_HEADINGS = {
    "PRIMARY KEY": "# Primary Key",
    "FOREIGN KEY": "# Foreign Keys",
    "UNIQUE": "# Unique Constraints",
    "NOT NULL": "# Not Null Constraints",
    "DEFAULT": "# Default Constraints",
    "CHECK": "# Check Constraints",
}

_NAMES = ("col_name", "data_type", "comment")


@handles(DescribeDatabase)
def describe_database(statement: DescribeDatabase, environment: Environment, context: Context) -> Result:
    database = environment.warehouse.metastore.database(statement.name)
    is_newest = context.settings.has(DESCRIBE_LAYOUT_OF_4)
    cells = {
        "db_name": database.name,
        "comment": java_escaped(database.comment or ""),
        "location": uri_of(database.location),
        **({"managedlocation": uri_of(managed_location(database))} if is_newest else {}),
        "owner_name": database.owner,
        "owner_type": database.owner_type,
        **({"connector_name": "", "remote_dbname": ""} if is_newest else {}),
    }
    if statement.extended or not is_newest:
        cells["parameters"] = java_map(database.properties) if statement.extended and database.properties else ""
    return Result.listing(list(cells), [list(cells.values())])


@handles(Describe)
def describe(statement: Describe, environment: Environment, context: Context) -> Result:
    metastore, spec, style = environment.warehouse.metastore, statement.partition, statement.style
    with environment.warehouse.reading():
        if statement.table.database:
            metastore.database(statement.table.database, statement.table.span)
        elif listing := _describe_frame(statement, environment, context):
            return listing
        table = metastore.table(statement.table, context.database, quote="")  # PyHive looks for Hive's own words.
        partition = file_layout(named_partition(table, spec, metastore, context)).shown if spec else None
        if statement.path:
            owner = partition or table
            if style == "FORMATTED" and table.partition_columns and not partition:
                owner = _with_column_totals(table, statement.path[0], environment, context)
            elif style == "FORMATTED":
                found = column_statistics(table, partition, statement.path[0], environment, context)
                owner = replace(owner, column_statistics={statement.path[0]: found})
            return _describe_path(owner, statement.path, style == "FORMATTED", context)
        lines = list(_schema_lines(table, partition, style, context))
        if style in ("FORMATTED", "EXTENDED") and table.partition_columns and not partition:
            table = _with_totals(table, metastore.partitions(table))
    if style == "FORMATTED":
        lines += _detail_lines(table, partition, context, environment.warehouse.dfs)
    elif style == "EXTENDED":
        lines += _record_lines(table, partition, environment.warehouse.dfs)
    return listing_result(_NAMES, lines)


def _detail_lines(table: Table, partition: Partition | None, context: Context, dfs: Path) -> Iterator[str]:
    """What DESCRIBE FORMATTED shows below the columns."""
    owner = partition or table
    noun = "Partition" if partition else "Table"
    times = {"CreateTime": _java_date(owner.created, context.zone), "LastAccessTime": "UNKNOWN"}
    location = {"Location": uri_of(owner.location)} if owner.location else {"Location": "null"} if partition else {}
    if partition:
        names = {"Partition Value": java_list(partition.values), "Database": table.database, "Table": table.name}
        facts = names | times | location
    else:
        owner_type = {"OwnerType": "USER"} if context.settings.has(NEWER_DESCRIBE_LAYOUT) else {}
        names = {"Database": table.database, **owner_type, "Owner": table.owner}
        facts = names | times | {"Retention": "0"} | location | {"Table Type": table.kind.value}
    yield from _section(f"# Detailed {noun} Information", facts)
    yield from property_lines(f"{noun} Parameters:", owner.properties)
    if partition and table.kind is TableKind.VIEW:
        return
    yield from _section("# Storage Information", _storage_facts(table, owner) | _skew_facts(owner, dfs))
    yield from property_lines("Storage Desc Params:", owner.storage.serde_properties)
    if table.view_text is not None and not partition:
        yield from _section("# View Information", _view_facts(table, context))
    if constraints := list(_constraint_lines(table, context)):
        yield from ("", "# Constraints", *constraints)


def _view_facts(view: Table, context: Context) -> dict[str, str]:
    original, expanded = view.view_text or "", view.expanded_view_text or ""
    rewrite = "Yes" if view.rewrite_enabled else "No"
    if not context.settings.has(DESCRIBE_LAYOUT_OF_4):
        return {"View Original Text": original, "View Expanded Text": expanded, "View Rewrite Enabled": rewrite}
    facts = {"Original Query": original, "Expanded Query": expanded}
    return facts | {"Rewrite Enabled": rewrite} if view.materialization else facts


def _section(heading: str, facts: Mapping[str, str]) -> Iterator[str]:
    yield from ("", heading)
    for label, value in facts.items():
        first, *rest = value.replace("\t", " ").split("\n")
        yield padded(f"{label}:", first)
        yield from (padded("", line) for line in rest)


def _storage_facts(table: Table, owner: Table | Partition) -> dict[str, str]:
    storage, buckets = owner.storage, owner.bucketing
    return {
        "SerDe Library": "null" if table.kind is TableKind.VIEW else storage.serde,
        "InputFormat": storage.input_format,
        "OutputFormat": storage.output_format,
        "Compressed": "No",  # Nothing in Hive sets this flag: compression is a property of each file.
        "Num Buckets": str(buckets.count if buckets else -1),
        "Bucket Columns": java_list(buckets.columns if buckets else ()),
        "Sort Columns": sort_orders(buckets),
    }


def _skew_facts(owner: Table | Partition, dfs: Path) -> dict[str, str]:
    if (skew := owner.skew) is None:
        return {}
    facts = {"Stored As SubDirectories": "Yes"} if skew.as_directories else {}
    facts["Skewed Columns"] = java_list(sorted(skew.columns))
    facts["Skewed Values"] = java_list(map(java_list, sorted(skew.values)))
    if locations := file_layout(owner).skewed_locations(dfs):
        facts["Skewed Value to Path"] = facts["Skewed Value to Truncated Path"] = skewed_paths(locations)
    return facts


def _constraint_lines(table: Table, context: Context) -> Iterator[str]:
    for kind, heading in _CONSTRAINT_HEADINGS.items():
        if constraints := [each for each in constraints_of(table) if each.kind == kind]:
            yield from _section(heading, {"Table": table.qualified_name})
            for constraint in constraints:
                yield from (padded("Constraint Name:", constraint.name), *_constraint_details(constraint, context))


def _constraint_details(constraint: Constraint, context: Context) -> Sequence[str]:
    columns = constraint.columns
    match constraint.kind:
        case "CHECK" | "DEFAULT":
            value = f"{constraint.kind.title()} Value:{constraint.condition}"
            return [padded(f"Column Name:{columns[0] if columns else 'null'}", value)]
        case "UNIQUE":
            return [padded(f"Column Name:{name}", f"Key Sequence:{number}") for number, name in enumerate(columns, 1)]
        case "PRIMARY KEY" if not context.settings.has(DESCRIBE_LAYOUT_OF_4):
            return [padded("Column Names:", *columns)]
        case "PRIMARY KEY" | "NOT NULL":
            return [padded("Column Name:", name) for name in columns]
    pairs = enumerate(zip(constraint.parent_columns, constraint.columns, strict=True), 1)
    return [
        padded(f"Parent Column Name:{constraint.parent}.{theirs}", f"Column Name:{ours}", f"Key Sequence:{number}")
        for number, (theirs, ours) in pairs
    ]


def _java_date(seconds: int, zone: tzinfo) -> str:
    moment = datetime.fromtimestamp(seconds, zone)
    weekday, month, *_ = moment.ctime().split()  # In English, whatever the locale.
    return f"{weekday} {month} {moment:%d %H:%M:%S %Z %Y}"


def _record_lines(table: Table, partition: Partition | None, dfs: Path) -> Iterator[str]:
    """What DESCRIBE EXTENDED shows below the columns: the metastore's record, as Thrift prints it."""
    yield ""
    if partition:
        yield f"Detailed Partition Information\t{_thrift_partition(table, partition, dfs)}\t"
    else:
        yield f"Detailed Table Information\t{_thrift_table(table, dfs)}\t"
    if constraints := "\n".join(_constraints(table)):
        yield f"Constraints\t{constraints}"


def _constraints(table: Table) -> Iterator[str]:
    for each in constraints_of(table):
        if not each.parent:
            subject = f"{each.kind.title()} for {table.qualified_name}:{each.condition or java_list(each.columns)}"
            yield f"{subject}, Constraint Name: {each.name}"
    if foreign := [_foreign_key(each) for each in table.constraints if each.parent]:
        yield f"Foreign Keys for {table.qualified_name}:[ {', '.join(foreign)}]"


def _foreign_key(key: Constraint) -> str:
    columns = (
        f"(Parent Column Name: {key.parent}.{theirs}, Column Name: {ours}, Key Sequence: {number})"
        for number, (theirs, ours) in enumerate(zip(key.parent_columns, key.columns, strict=True), 1)
    )
    return f"{{Constraint Name: {key.name}, {', '.join(columns)}}}"


def _thrift_table(table: Table, dfs: Path) -> str:
    return _thrift_record(
        "Table",
        tableName=table.name,
        dbName=table.database,
        owner=table.owner,
        createTime=table.created,
        lastAccessTime=0,
        retention=0,
        sd=_thrift_storage(table, table, dfs),
        partitionKeys=_thrift_fields(table.partition_columns),
        parameters=java_map(table.properties),
        viewOriginalText=table.view_text,
        viewExpandedText=table.expanded_view_text,
        tableType=table.kind.value,
        rewriteEnabled=str(table.rewrite_enabled).lower(),
    )


def _thrift_partition(table: Table, partition: Partition, dfs: Path) -> str:
    return _thrift_record(
        "Partition",
        values=java_list(partition.values),
        dbName=table.database,
        tableName=table.name,
        createTime=partition.created,
        lastAccessTime=0,
        sd=_thrift_storage(table, partition, dfs),
        parameters=java_map(partition.properties),
    )


def _thrift_storage(table: Table, owner: Table | Partition, dfs: Path) -> str:
    storage, buckets, skew = owner.storage, owner.bucketing, owner.skew or Skew((), ())
    serde = None if table.kind is TableKind.VIEW else storage.serde
    return _thrift_record(
        "StorageDescriptor",
        cols=_thrift_fields(owner.columns + table.partition_columns),
        location=uri_of(owner.location) if owner.location else None,
        inputFormat=storage.input_format,
        outputFormat=storage.output_format,
        compressed="false",
        numBuckets=buckets.count if buckets else -1,
        serdeInfo=_thrift_record(
            "SerDeInfo", name=None, serializationLib=serde, parameters=java_map(storage.serde_properties)
        ),
        bucketCols=java_list(buckets.columns if buckets else ()),
        sortCols=sort_orders(buckets),
        parameters="{}",
        skewedInfo=_thrift_record(
            "SkewedInfo",
            skewedColNames=java_list(skew.columns),
            skewedColValues=java_list(map(java_list, skew.values)),
            skewedColValueLocationMaps=skewed_paths(file_layout(owner).skewed_locations(dfs)),
        ),
        storedAsSubDirectories=str(skew.as_directories).lower(),
    )


def _thrift_fields(columns: Iterable[ColumnDefinition]) -> str:
    return java_list(
        _thrift_record("FieldSchema", name=each.name, type=each.type, comment=each.comment) for each in columns
    )


def _thrift_record(kind: str, /, **fields: object) -> str:
    pairs = (f"{name}:{'null' if value is None else value}" for name, value in fields.items())
    return f"{kind}({', '.join(pairs)})"


def _describe_frame(statement: Describe, environment: Environment, context: Context) -> Result | None:
    """The columns that a query finds in a notebook's DataFrame, if the name is that of one."""
    name = statement.table.name
    if (
        environment.warehouse.metastore.find_table(context.database, name)
        or (frame := environment.frames(name)) is None
    ):
        return None
    if statement.partition or statement.path or statement.style:
        raise UnsupportedError(f"{name} is a DataFrame, which has only its list of columns to describe")
    names, columns = from_pandas(frame, context.zone)
    definitions = (ColumnDefinition(label, column.type) for label, column in zip(names, columns, strict=True))
    return listing_result(_NAMES, list(column_lines(definitions)))


def _schema_lines(table: Table, partition: Partition | None, style: str | None, context: Context) -> Iterator[str]:
    separately = context.settings.flag("hive.display.partition.cols.separately")
    header = [padded(*_NAMES) if style == "PRETTY" else padded("# col_name", *_NAMES[1:])]
    if not context.settings.has(NEWER_DESCRIBE_LAYOUT):
        header.append("")
    yield from header if style in ("FORMATTED", "PRETTY") else ()
    zone = f"('{zone_id(context.zone)}')" if context.settings.has(DESCRIBE_NAMES_ZONE) else ""
    yield from column_lines((partition or table).columns, zone)
    if style != "FORMATTED" or not separately:
        yield from column_lines(table.partition_columns)
    if table.partition_columns and separately:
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


def _with_column_totals(table: Table, name: str, environment: Environment, context: Context) -> Table:
    """With a column's statistics over all the partitions. A partition column's are those of their values."""
    partitions = environment.warehouse.metastore.partitions(table)
    columns, keys = table.columns + table.partition_columns, [column.name for column in table.partition_columns]
    if name in keys:
        found, is_accurate = statistics_of(partition_values(table, partitions, context)[keys.index(name)]), True
    else:
        parts = [column_statistics(table, partition, name, environment, context) for partition in partitions]
        found = combined_statistics(parts, _child_type(_row_type(table), name), context)
        is_accurate = all(name in accurate_columns(partition.properties) for partition in partitions)
    properties = with_accurate_columns({}, [name]) if is_accurate else {ACCURATE: "{}"}
    return replace(table, columns=columns, column_statistics={name: found}, properties=properties)


def _describe_path(owner: Table | Partition, path: Sequence[str], formatted: bool, context: Context) -> Result:
    type_ = _row_type(owner)
    for step in path:
        type_ = _child_type(type_, step)
    fields = _children(type_).items() if isinstance(type_, StructType) else [(path[-1], type_)]
    rows = [(name, str(each).lower()) for name, each in fields]  # A SerDe forgets the case of a struct's fields.
    is_marked = isinstance(owner, Table) and ACCURATE in owner.properties
    accuracy = [padded(ACCURATE, java_escaped(owner.properties[ACCURATE]))] if is_marked else []
    if not formatted:
        return listing_result(_NAMES, [*(padded(*row, FROM_DESERIALIZER) for row in rows), *accuracy])
    found = owner.column_statistics.get(".".join(path), {})
    values = [found.get(heading, "") for heading in HEADINGS.values()]
    names = (*_NAMES[:2], *HEADINGS.values(), _NAMES[2])
    keys = {each.name: each.comment or "" for each in owner.partition_columns} if isinstance(owner, Table) else {}
    comment = keys.get(path[0], FROM_DESERIALIZER)
    if not context.settings.has(NEWER_DESCRIBE_LAYOUT):
        lines = [padded(*row, *values, comment) for row in rows]
        return listing_result(names, [padded("# col_name", *names[1:]), "", *lines, *accuracy])
    is_newest = context.settings.has(DESCRIBE_LAYOUT_OF_4)
    labels = (*names[:-1], "bit_vector" if is_newest else "bitVector", "comment")
    lines = [padded(*pair) for row in rows for pair in zip(labels, (*row, *values, "", comment), strict=True)]
    names = ("column_property", "value") if is_newest else tuple(map(str.lower, labels))
    return listing_result(names, [*lines, *accuracy])


def _row_type(owner: Table | Partition) -> DataType:
    return StructType(*zip(*((column.name, column.type) for column in owner.columns), strict=True))


def _children(type_: DataType) -> dict[str, DataType]:
    """The child types, keyed by the step of a DESCRIBE path that leads to each."""
    match type_:
        case StructType(names, types):
            return dict(zip(map(str.lower, names), types, strict=True))
        case ArrayType(element):
            return {"$elem$": element}
        case MapType(key, value):
            return {"$key$": key, "$value$": value}
    return {}


def _child_type(type_: DataType, step: str) -> DataType:
    if step not in (parts := _children(type_)):
        listed = ", ".join(f"{position}:{name}" for position, name in enumerate(parts))
        raise ddl_failure(f"cannot find field {step} from [{listed}]", did_you_mean(step, parts))
    return parts[step]
