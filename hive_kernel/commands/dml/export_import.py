"""EXPORT and IMPORT: a table's definition and files, in a directory that real Hive understands too."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hive_kernel.commands.definitions.partition_specs import given_values, matching_partitions
from hive_kernel.commands.definitions.tables import checked_table, new_table
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import HiveError, UnsupportedError, pointing_at
from hive_kernel.core.wording import counted
from hive_kernel.sql.commands.data import Export, Import
from hive_kernel.sql.tree import TableName
from hive_kernel.storage.metastore.exports import export_text, parse_export
from hive_kernel.storage.metastore.model import PURGE, TRANSLATED, ColumnDefinition, Partition, Table, TableKind
from hive_kernel.storage.metastore.partitions import partition_name
from hive_kernel.storage.metastore.protection import require_online
from hive_kernel.storage.warehouse import Transaction
from hive_kernel.storage.warehouse.files import copy_contents, visible_entries
from hive_kernel.storage.warehouse.layout import file_layout
from hive_kernel.storage.warehouse.locations import child, location_of, uri_of
from hive_kernel.storage.warehouse.placing import file_sizes, place_files
from hive_kernel.storage.warehouse.statistics import BOOKKEEPING, with_statistics

_METADATA = "_metadata"
_DATA = "data"


@handles(Export)
def export_table(statement: Export, environment: Environment, context: Context) -> Result:
    target = _export_location(statement)
    with environment.warehouse.writing() as transaction:
        table = transaction.metastore.table(statement.table, context.database)
        if table.kind is TableKind.VIEW:
            raise UnsupportedError("A view has no files to export", hint="SHOW CREATE TABLE prints its definition.")
        partitions = matching_partitions(table, statement.partition, transaction.metastore, context)
        require_online(table, partitions)
        path = transaction.path_of(target)
        if path.is_file() or (path.is_dir() and any(path.iterdir())):
            message = f"Invalid path '{statement.path.text}': Target is not an empty directory : {uri_of(target)}"
            raise HiveError(message, span=statement.path.span, hint="Name a directory that is not there yet.")
        metadata = transaction.new_staging()
        exported = [file_layout(partition).exported for partition in partitions]
        (metadata / _METADATA).write_text(export_text(table, exported), encoding="utf-8")
        place_files(transaction, [(metadata, target)])
        folders = _folders(table, partitions, target, transaction)
        _copy_files(
            [(Path(environment.warehouse.readable(owner).filename), folder) for owner, folder in folders], transaction
        )
    return Result(summary=f"Exported {_described(table, partitions)} to {uri_of(target)}")


@handles(Import)
def import_table(statement: Import, environment: Environment, context: Context) -> Result:
    source = _export_location(statement)
    with environment.warehouse.writing() as transaction:
        with pointing_at(statement.path.span):
            exported, partitions = _read_export(transaction.path_of(child(source, _METADATA)))
        folders = _folders(exported, partitions, source, transaction)
        if statement.partition:
            folders = [folders[_position_of(statement, exported, partitions, context)]]
        name = statement.table or TableName(None, exported.name)
        if table := transaction.metastore.find_table(name.database or context.database, name.name):
            _require_compatible(statement, table, exported, transaction)
        else:
            table = checked_table(
                _new_table(statement, name, exported, source, transaction, context), environment, context
            )
            transaction.make_directory(table.location)
            transaction.put_table(table)
        for owner, folder in folders:
            _import_files(statement, table, owner, folder, transaction)
    return Result(summary=f"Imported {_described(table, folders)}")


def _export_location(statement: Export | Import) -> str:
    try:
        return location_of(statement.path.text)
    except HiveError as error:
        error.code = 10320  # Hive's code for any path that it cannot open
        raise


def _described(table: Table, partitions: Sequence[object]) -> str:
    return f"{counted(len(partitions), 'partition')} of " * bool(table.partition_columns) + table.qualified_name


def _folders(
    table: Table, partitions: Sequence[Partition], export: str, transaction: Transaction
) -> list[tuple[Table | Partition, str]]:
    """The table, or each of its partitions, with the directory in the export that holds its files."""
    if not table.partition_columns:
        return [(table, child(export, _DATA))]
    there = replace(table, location=export)
    return [(partition, transaction.partition_location(there, partition.values)) for partition in partitions]


def _copy_files(copies: Sequence[tuple[Path, str]], transaction: Transaction) -> None:
    """Copy what each source directory holds to its target."""
    folders = [(transaction.new_staging(), target) for _, target in copies]
    for (source, _), (staged, _) in zip(copies, folders, strict=True):
        for entry in visible_entries(source):
            copy_contents(Path(entry), staged / entry.name)
    place_files(transaction, folders)


def _read_export(path: Path) -> tuple[Table, list[Partition]]:
    hint = f"IMPORT reads a directory that EXPORT wrote, which has a {_METADATA} file."
    if not path.is_file():
        raise HiveError(f"Invalid path: there is no {path}", code=10027, hint=hint)
    try:
        table, partitions = parse_export(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise HiveError(f"Error in serializing metadata: {path} is damaged: {error}", hint=hint) from None
    if table.kind is TableKind.VIEW:
        raise UnsupportedError(f"{path} describes a view", hint="Run its CREATE VIEW here.")
    return table, partitions


def _position_of(statement: Import, exported: Table, partitions: Sequence[Partition], context: Context) -> int:
    names = [column.name for column in exported.partition_columns]
    wanted = given_values(exported, statement.partition, context) if names else None
    for position, partition in enumerate(partitions):
        if dict(zip(names, partition.values, strict=True)) == wanted:
            return position
    raise HiveError("Partition not found - Specified partition not found in import directory", code=10006)


def _new_table(
    statement: Import, name: TableName, exported: Table, source: str, transaction: Transaction, context: Context
) -> Table:
    table = new_table(name, transaction.metastore, context)
    if statement.location is not None:
        table = replace(table, location=location_of(statement.location))
    elif statement.external and not exported.partition_columns:
        table = replace(table, location=child(source, _DATA))
    if table.location != child(source, _DATA):
        _require_no_data(table.location, transaction)
    # What Hive 4 gave a plain table must not let the new one read, and then drop, the export's own files.
    omitted = {*BOOKKEEPING, *(("EXTERNAL", PURGE, TRANSLATED) if exported.has_flag(TRANSLATED) else ())}
    properties = {key: value for key, value in exported.properties.items() if key not in omitted}
    return replace(
        table,
        columns=exported.columns,
        partition_columns=exported.partition_columns,
        storage=exported.storage,
        bucketing=exported.bucketing,
        skew=exported.skew,
        properties={**properties, **table.properties, **({"EXTERNAL": "TRUE"} if statement.external else {})},
    )


def _require_compatible(statement: Import, table: Table, exported: Table, transaction: Transaction) -> None:
    is_unpartitioned = not table.partition_columns
    is_elsewhere = statement.location is not None and location_of(statement.location) != table.location
    faults = {
        "External table cannot overwrite existing table. Drop existing table first.": statement.external
        and (is_unpartitioned or table.kind is not TableKind.EXTERNAL),
        "Location does not match": is_unpartitioned and is_elsewhere,
        "Column Schema does not match": _signature(table.columns) != _signature(exported.columns),
        "Partition Schema does not match": _signature(table.partition_columns)
        != _signature(exported.partition_columns),
        "Table format or SerDe does not match": table.kind is TableKind.VIEW or table.storage != exported.storage,
        "Table bucketing spec does not match": table.bucketing != exported.bucketing or table.hashes_unlike(exported),
    }
    if fault := next((text for text, applies in faults.items() if applies), None):
        message = f"The existing table is not compatible with the import spec. {fault}"
        raise HiveError(message, code=10120, hint="IMPORT TABLE new_name FROM ... makes a table of its own.")
    if is_unpartitioned:
        _require_no_data(table.location, transaction)


def _signature(columns: Sequence[ColumnDefinition]) -> list[tuple[str, DataType]]:
    return [(column.name, column.type) for column in columns]


def _require_no_data(location: str, transaction: Transaction) -> None:
    if visible_entries(transaction.path_of(location)):
        raise HiveError("Table exists and contains data files", code=10119, hint=f"They are in {uri_of(location)}.")


def _import_files(
    statement: Import, table: Table, owner: Table | Partition, folder: str, transaction: Transaction
) -> None:
    """An external table without a LOCATION reads the files in place, in the export."""
    reads_in_place = table.kind is TableKind.EXTERNAL and not table.is_managed and statement.location is None
    if isinstance(owner, Table):
        transaction.put_table(replace(table, properties=_copy_in(table, folder, transaction)))
        return
    if transaction.metastore.find_partition(table, owner.values):
        raise HiveError(f"Partition already exists {partition_name(table, owner.values)}", code=10118)
    home = table if statement.location is None else replace(table, location=location_of(statement.location))
    partition = transaction.new_partition(home, owner.values, folder if reads_in_place else None)
    partition = replace(
        partition, columns=owner.columns, storage=owner.storage, bucketing=owner.bucketing, skew=owner.skew
    )
    transaction.put_partitions(table, [replace(partition, properties=_copy_in(partition, folder, transaction))])


def _copy_in(owner: Table | Partition, folder: str, transaction: Transaction) -> dict[str, str]:
    """Copy the files in, and return their owner's new properties."""
    if owner.location != folder:
        _require_no_data(owner.location, transaction)
        _copy_files([(transaction.path_of(folder), owner.location)], transaction)
    return with_statistics(owner.properties, file_sizes(transaction, owner.location), None)
