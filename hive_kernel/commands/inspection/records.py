"""What DESCRIBE EXTENDED shows below the columns: the metastore's record, as Thrift prints it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from hive_kernel.commands.inspection.layout import java_list, java_map, skewed_paths, sort_orders
from hive_kernel.metastore.model import ColumnDefinition, Constraint, Partition, Skew, Table, TableKind
from hive_kernel.warehouse.layout import file_layout
from hive_kernel.warehouse.locations import uri_of


def record_lines(table: Table, partition: Partition | None, dfs: Path) -> Iterator[str]:
    yield ""
    if partition:
        yield f"Detailed Partition Information\t{_partition(table, partition, dfs)}\t"
    else:
        yield f"Detailed Table Information\t{_table(table, dfs)}\t"
    if constraints := "\n".join(_constraints(table)):
        yield f"Constraints\t{constraints}"


def _constraints(table: Table) -> Iterator[str]:
    for each in table.constraints:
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


def _table(table: Table, dfs: Path) -> str:
    return _record(
        "Table",
        tableName=table.name,
        dbName=table.database,
        owner=table.owner,
        createTime=table.created,
        lastAccessTime=0,
        retention=0,
        sd=_storage(table, table, dfs),
        partitionKeys=_fields(table.partition_columns),
        parameters=java_map(table.properties),
        viewOriginalText=table.view_text,
        viewExpandedText=table.expanded_view_text,
        tableType=table.kind.value,
        rewriteEnabled=str(table.rewrite_enabled).lower(),
    )


def _partition(table: Table, partition: Partition, dfs: Path) -> str:
    return _record(
        "Partition",
        values=java_list(partition.values),
        dbName=table.database,
        tableName=table.name,
        createTime=partition.created,
        lastAccessTime=0,
        sd=_storage(table, partition, dfs),
        parameters=java_map(partition.properties),
    )


def _storage(table: Table, owner: Table | Partition, dfs: Path) -> str:
    storage, buckets, skew = owner.storage, owner.bucketing, owner.skew or Skew((), ())
    serde = None if table.kind is TableKind.VIEW else storage.serde
    return _record(
        "StorageDescriptor",
        cols=_fields(owner.columns + table.partition_columns),
        location=uri_of(owner.location) if owner.location else None,
        inputFormat=storage.input_format,
        outputFormat=storage.output_format,
        compressed="false",
        numBuckets=buckets.count if buckets else -1,
        serdeInfo=_record(
            "SerDeInfo", name=None, serializationLib=serde, parameters=java_map(storage.serde_properties)
        ),
        bucketCols=java_list(buckets.columns if buckets else ()),
        sortCols=sort_orders(buckets),
        parameters="{}",
        skewedInfo=_record(
            "SkewedInfo",
            skewedColNames=java_list(skew.columns),
            skewedColValues=java_list(map(java_list, skew.values)),
            skewedColValueLocationMaps=skewed_paths(file_layout(owner).skewed_locations(dfs)),
        ),
        storedAsSubDirectories=str(skew.as_directories).lower(),
    )


def _fields(columns: Iterable[ColumnDefinition]) -> str:
    return java_list(_record("FieldSchema", name=each.name, type=each.type, comment=each.comment) for each in columns)


def _record(kind: str, /, **fields: object) -> str:
    pairs = (f"{name}:{'null' if value is None else value}" for name, value in fields.items())
    return f"{kind}({', '.join(pairs)})"
