"""EXPORT and IMPORT: a table's definition and files, in a directory that real Hive understands too."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from hive_kernel.commands.definitions.partition_specs import given_values, matching_partitions
from hive_kernel.commands.definitions.tables import checked_table, new_table
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.cancellation import run_cancellable
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import HiveError, UnsupportedError, pointing_at
from hive_kernel.core.wording import counted
from hive_kernel.sql.commands.data import Export, Import
from hive_kernel.sql.tree import TableName
from hive_kernel.storage.formats.storage import TimeRule
from hive_kernel.storage.metastore.exports import export_text, parse_export
from hive_kernel.storage.metastore.model import PURGE, TRANSLATED, ColumnDefinition, Partition, Table, TableKind
from hive_kernel.storage.metastore.partitions import partition_name
from hive_kernel.storage.metastore.protection import require_online
from hive_kernel.storage.warehouse import Transaction
from hive_kernel.storage.warehouse.acid.merging import Merger
from hive_kernel.storage.warehouse.files import copy_contents, visible_entries
from hive_kernel.storage.warehouse.layout import file_layout
from hive_kernel.storage.warehouse.layout.transactional import Folder, Snapshot
from hive_kernel.storage.warehouse.locations import child, location_of, uri_of
from hive_kernel.storage.warehouse.placing import UniqueNames, admit_times, file_sizes, place_files
from hive_kernel.storage.warehouse.statistics import BOOKKEEPING, with_statistics
from hive_kernel.storage.warehouse.writes import Write, next_write_id, record_write, stage_loaded

_METADATA = "_metadata"
_TIME_RULE = "hive_kernel.time.rule"  # a table property in the export only, since Hive's format has no such field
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
        rule = {} if table.time_rule is _implied_time_rule(table) else {_TIME_RULE: table.time_rule.value}
        described = replace(table, properties={**table.properties, **rule})
        (metadata / _METADATA).write_text(export_text(described, exported), encoding="utf-8")
        place_files(transaction, [(metadata, target)])
        folders = _folders(table, partitions, target, transaction)
        staged = [(_exported_files(table, owner, transaction, environment, context), to) for owner, to in folders]
        place_files(transaction, staged)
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
            table = admit_times(transaction, table, [exported.time_rule])
        else:
            table = checked_table(
                _new_table(statement, name, exported, source, transaction, context), environment, context
            )
            transaction.make_directory(table.location)
            transaction.put_table(table)
        if table.is_transactional:
            table = record_write(
                transaction, table, next_write_id(transaction, table, () if table.partition_columns else [()])
            )
        for owner, folder in folders:
            _import_files(statement, table, exported, owner, folder, transaction)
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


def _exported_files(
    table: Table, owner: Table | Partition, transaction: Transaction, environment: Environment, context: Context
) -> Path:
    """A staged directory of them. As in Hive, a transactional table's rows leave their ids and folders behind."""
    warehouse = environment.warehouse
    if not table.has_row_ids:
        return _staged_copy(Path(warehouse.readable(owner).filename), table, transaction)
    staged = transaction.new_staging()
    merger = Merger(warehouse, table, owner if isinstance(owner, Partition) else None, context)
    run_cancellable(partial(merger.as_rows, warehouse.snapshot(owner).files(), staged))
    return staged


def _staged_copy(source: Path, table: Table, transaction: Transaction) -> Path:
    """A copy of what a directory holds. The files of an insert-only table's folders are put side by side."""
    staged, names = transaction.new_staging(), UniqueNames()
    paths = [Path(entry) for entry in visible_entries(source)]
    if table.is_transactional:
        paths = [file.path for file in Snapshot.of(str(source), str(source)).files()]
    for path in paths:
        copy_contents(path, staged / (names.reserve(path.name) if table.is_transactional else path.name))
    return staged


def _read_export(path: Path) -> tuple[Table, list[Partition]]:
    hint = f"IMPORT reads a directory that EXPORT wrote, which has a {_METADATA} file."
    if not path.is_file():
        raise HiveError(f"Invalid path: there is no {path}", code=10027, hint=hint)
    try:
        table, partitions = parse_export(path.read_text(encoding="utf-8"))
        table = replace(table, time_rule=TimeRule(table.properties.get(_TIME_RULE) or _implied_time_rule(table)))
    except ValueError as error:
        raise HiveError(f"Error in serializing metadata: {path} is damaged: {error}", hint=hint) from None
    if table.kind is TableKind.VIEW:
        raise UnsupportedError(f"{path} describes a view", hint="Run its CREATE VIEW here.")
    return table, partitions


def _implied_time_rule(table: Table) -> TimeRule:
    """Only Hive 3.1 and 4 give a table the newer hash unasked."""
    return TimeRule.ZONELESS if table.bucketing_version == 2 else TimeRule.LOCAL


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
    omitted = {*BOOKKEEPING, _TIME_RULE, *(("EXTERNAL", PURGE, TRANSLATED) if exported.has_flag(TRANSLATED) else ())}
    properties = {key: value for key, value in exported.properties.items() if key not in omitted}
    return replace(
        table,
        columns=exported.columns,
        partition_columns=exported.partition_columns,
        storage=exported.storage,
        bucketing=exported.bucketing,
        skew=exported.skew,
        time_rule=exported.time_rule,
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
    entries = visible_entries(transaction.path_of(location))
    if any(
        not Folder.parse(entry.name) or visible_entries(entry.path) for entry in entries
    ):  # TRUNCATE may leave a base.
        raise HiveError("Table exists and contains data files", code=10119, hint=f"They are in {uri_of(location)}.")


def _import_files(
    statement: Import, table: Table, exported: Table, owner: Table | Partition, folder: str, transaction: Transaction
) -> None:
    """An external table without a LOCATION reads the files in place, in the export."""
    reads_in_place = table.kind is TableKind.EXTERNAL and not table.is_managed and statement.location is None
    copy_in = partial(_copy_in, table, exported, folder, transaction)
    if isinstance(owner, Table):
        transaction.put_table(replace(table, properties=copy_in(table)))
        return
    if transaction.metastore.find_partition(table, owner.values):
        raise HiveError(f"Partition already exists {partition_name(table, owner.values)}", code=10118)
    home = table if statement.location is None else replace(table, location=location_of(statement.location))
    partition = transaction.new_partition(home, owner.values, folder if reads_in_place else None)
    partition = replace(
        partition, columns=owner.columns, storage=owner.storage, bucketing=owner.bucketing, skew=owner.skew
    )
    transaction.put_partitions(table, [replace(partition, properties=copy_in(partition))])


def _copy_in(
    table: Table, exported: Table, folder: str, transaction: Transaction, owner: Table | Partition
) -> dict[str, str]:
    """Copy the files in, and return their owner's new properties."""
    if owner.location != folder:
        _require_no_data(owner.location, transaction)
        staged = _staged_copy(transaction.path_of(folder), exported, transaction)
        if table.is_transactional:
            staged = stage_loaded(transaction, table, staged, Write(table.last_write_id))
        place_files(transaction, [(staged, owner.location)])
    return with_statistics(owner.properties, file_sizes(transaction, owner.location), None)
