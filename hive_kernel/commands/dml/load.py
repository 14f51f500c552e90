"""LOAD DATA: files are copied or moved into a table's directory, and nothing in them is converted."""

from __future__ import annotations

import filecmp
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hive_kernel.commands.definitions.clauses import notify_not_in_hive_2
from hive_kernel.commands.definitions.partition_specs import require_allowed_values
from hive_kernel.commands.dispatch import execute, handles
from hive_kernel.commands.dml.storing import destination_values
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.context import Context
from hive_kernel.core.errors import ExecutionError, HiveError, did_you_mean, pointing_at
from hive_kernel.core.versions import DDL_RETURN_CODES, LOAD_FILLS_BUCKETS, PARTITION_CLAUSE_IS_OPTIONAL
from hive_kernel.core.wording import counted, first_few
from hive_kernel.sql import parse_query
from hive_kernel.sql.commands.data import Load
from hive_kernel.sql.commands.queries import Insert, IntoTable
from hive_kernel.storage.formats.errors import stored_as_in
from hive_kernel.storage.formats.misreads.stored import ReplacedBytesError
from hive_kernel.storage.formats.storage import STORED_AS, Storage
from hive_kernel.storage.formats.stored_times import rule_for_writing
from hive_kernel.storage.metastore.model import Partition, Table
from hive_kernel.storage.metastore.partitions import partition_clause, partition_name, require_values_first
from hive_kernel.storage.metastore.protection import require_online, require_transaction_manager
from hive_kernel.storage.warehouse import Transaction, Warehouse
from hive_kernel.storage.warehouse.acid.compaction import compact_if_due
from hive_kernel.storage.warehouse.files import copy_contents, is_hidden, visible_entries
from hive_kernel.storage.warehouse.layout import file_layout
from hive_kernel.storage.warehouse.layout.transactional import FolderKind
from hive_kernel.storage.warehouse.locations import (
    base_name,
    child,
    expand_glob,
    is_local,
    local_uri_if_exists,
    location_of,
    uri_of,
)
from hive_kernel.storage.warehouse.placing import StagedFiles, UniqueNames, add_to_table
from hive_kernel.storage.warehouse.staging import require_not_a_view
from hive_kernel.storage.warehouse.writes import Write, next_write_id, record_write, stage_loaded

_BUCKETING_CHECK = "hive.strict.checks.bucketing"
# Hive looks at the first bytes of a file for these formats alone.
_CHECKED_FORMATS = ("SEQUENCEFILE", "RCFILE", "ORC")


@handles(Load)
def load_data(statement: Load, environment: Environment, context: Context) -> Result:
    warehouse = environment.warehouse
    with warehouse.writing() as transaction:
        table = transaction.metastore.table(statement.table, context.database)
        with pointing_at(statement.table.span):
            values = _destination(statement, table, context)
        partition = transaction.metastore.find_partition(table, values) if values else None
        require_online(table, [partition] if partition else [])
        require_allowed_values(values, context)
        with pointing_at(statement.path.span):
            sources = _sources(statement, warehouse)
            paths = [warehouse.path_of(source) for source in sources]
            _check_format(paths, table, (table if statement.overwrite else partition or table).storage, context)
        if not any(path.stat().st_size for path in paths):
            context.notify(f"{first_few([path.name for path in paths])}: 0 bytes, so no row was loaded.")
        if len(values) < len(table.partition_columns) or (table.bucketing and _must_rebucket(context)):
            folder = _stage_files(statement, sources, transaction, context)
            return _load_by_inserting(statement, table, folder, environment, context)
        if not statement.overwrite and (owner := partition if values else table):
            _notify_of_repeats(paths, _folders_with_rows(table, owner, warehouse), table, context)
        time_rule = rule_for_writing(table.time_rule, (), context)
        folder = _stage_files(statement, sources, transaction, context)
        if table.is_transactional:
            kind = FolderKind.BASE if statement.overwrite else FolderKind.DELTA
            write = Write(next_write_id(transaction, table, [values]), kind=kind)
            table, folder = record_write(transaction, table, write.id), stage_loaded(transaction, table, folder, write)
        add_to_table(transaction, table, [StagedFiles(values, folder, None, time_rule)], statement.overwrite, context)
        if table.is_transactional:
            compact_if_due(warehouse, table, values, context)
    place = f" ({partition_name(table, values)})" if values else ""
    verb = "Loaded" if statement.local else "Moved"
    return Result(summary=f"{verb} {counted(len(sources), 'file')} into {table.qualified_name}{place}")


def _destination(statement: Load, table: Table, context: Context) -> tuple[str, ...]:
    require_not_a_view(table)
    require_transaction_manager(table, context.settings)
    if file_layout(table).skew:
        raise HiveError("A stored-as-directories table cannot be used as target for LOAD", code=10195)
    if table.partition_columns and not statement.partition:
        if context.settings.has(PARTITION_CLAUSE_IS_OPTIONAL):
            return ()
        message = "Need to specify partition columns because the destination table is partitioned"
        example = partition_clause(table, ["..."] * len(table.partition_columns))
        raise HiveError(message, code=10062, hint=f"End the statement with {example}.")
    require_values_first(table, statement.partition)
    return destination_values(table, statement.partition, len(table.partition_columns), context)


def _sources(statement: Load, warehouse: Warehouse) -> list[str]:
    """The files that the path matches, or those in the one directory that it does."""
    text = statement.path.text
    location = location_of(text, local=statement.local)
    sources = [each for each in expand_glob(warehouse.dfs, location) if not is_hidden(base_name(each))]
    if len(sources) == 1 and (folder := warehouse.path_of(sources[0])).is_dir():
        sources = [child(sources[0], entry.name) for entry in visible_entries(folder)]
    if not sources:
        hint = _no_files_hint(statement, location, warehouse.path_of(location))
        raise HiveError(f"Invalid path '{text}': No files matching path {uri_of(location)}", hint=hint)
    for source in sources:
        if warehouse.path_of(source).is_dir():
            hint = f"LOAD takes files from one directory. To take those in this one, name {child(source, '*')}"
            raise HiveError(f"Invalid path '{text}': source contains directory: {uri_of(source)}", hint=hint)
        if not warehouse.path_of(source).is_file():
            raise HiveError(f"Invalid path '{text}': {uri_of(source)} is a device, a pipe or a broken link")
    return sources


def _no_files_hint(statement: Load, location: str, path: Path) -> str:
    if is_hidden(path.name) and path.exists():
        return "Hive skips a name that starts with _ or a dot. Rename it."
    if path.is_dir():
        return "That directory holds no files."
    if not is_local(location) and local_uri_if_exists(statement.path.text):
        return "That file is on this computer, so write LOAD DATA LOCAL INPATH."
    if guess := did_you_mean(path.name, (entry.name for entry in visible_entries(path.parent))):
        return guess
    if statement.local:
        return f"A relative path starts from {Path.cwd()}."
    return "Without LOCAL the path is in dfs/, and LOAD moves the file: it is gone once it has been loaded."


def _check_format(paths: Sequence[Path], table: Table, storage: Storage, context: Context) -> None:
    wanted = next((name for name, each in STORED_AS.items() if each.input_format == storage.input_format), None)
    for path in paths:
        if (found := stored_as_in(path) or "TEXTFILE") == wanted:
            continue
        cause = f"{path.name} is a {found} and the table is STORED AS {wanted}."
        way = f"LOAD converts nothing: load it into a {found} table, then INSERT into this one from that."
        is_checked = wanted in _CHECKED_FORMATS or (wanted == "TEXTFILE" and found in _CHECKED_FORMATS)
        if is_checked and context.settings.flag("hive.fileformat.check"):
            if context.settings.has(DDL_RETURN_CODES) and not table.has_row_ids:
                task = "return code 20013 from org.apache.hadoop.hive.ql.exec.MoveTask."
                raise ExecutionError(
                    f"{task} Wrong file format. Please check the file's format.", hint=f"{cause} {way}"
                )
            raise HiveError(
                "Unable to load data to destination table. Error: The file that you are trying to load "
                "does not match the file format of the destination table.",
                hint=f"{cause} {way}",
            )
        context.notify(f"{cause} {way}")


def _folders_with_rows(table: Table, owner: Table | Partition, warehouse: Warehouse) -> list[Path]:
    """Those in which a file that was loaded earlier still has its name."""
    own = warehouse.path_of(owner.location)
    below = warehouse.snapshot(owner).folders if table.is_insert_only else ()
    return [own, *(own / folder.name for folder in below)]


def _notify_of_repeats(paths: Sequence[Path], folders: Sequence[Path], table: Table, context: Context) -> None:
    def is_in(folder: Path, path: Path) -> bool:
        existing = folder / path.name
        return path.parent != folder and existing.is_file() and filecmp.cmp(path, existing, shallow=False)

    repeated = [path.name for path in paths if any(is_in(folder, path) for folder in folders)]
    if repeated:
        more = f" and {counted(len(repeated) - 1, 'other file')} were" if repeated[1:] else " was"
        context.notify(
            f"{repeated[0]}{more} already in {table.name}, so those rows are now repeated. "
            "LOAD DATA ... OVERWRITE INTO TABLE replaces what is there."
        )


def _stage_files(statement: Load, sources: Sequence[str], transaction: Transaction, context: Context) -> Path:
    """A staged directory of the files. LOCAL copies them; otherwise they leave their old place."""
    folder, names = transaction.new_staging(), UniqueNames()
    targets = [(source, folder / names.reserve(base_name(source))) for source in sources]
    if statement.local:
        for source, target in targets:
            copy_contents(transaction.path_of(source), target)
    else:
        transaction.take(targets, context)
    return folder


def _must_rebucket(context: Context) -> bool:
    """With its check turned off, Hive 2 takes the files as they are, trusting that each is a bucket."""
    settings = context.settings
    if settings.has(LOAD_FILLS_BUCKETS):
        return True
    mode = (settings.get("hive.mapred.mode") or "").lower()
    if mode == "nonstrict" or not (mode or settings.flag(_BUCKETING_CHECK)):
        return False
    if mode or _BUCKETING_CHECK in settings.changed:
        raise HiveError(
            "Please load into an intermediate table and use 'insert... select' to allow Hive to enforce "
            "bucketing. Load into bucketed tables are disabled for safety reasons.",
            hint=f"RESET hive.mapred.mode {_BUCKETING_CHECK}; lets LOAD do that itself, as in Hive 3.",
        )
    return True


def _load_by_inserting(
    statement: Load, table: Table, folder: Path, environment: Environment, context: Context
) -> Result:
    """As Hive 3 does: define a temporary table on the files, and insert its rows."""
    if table.bucketing:
        notify_not_in_hive_2("LOAD DATA into a bucketed table", LOAD_FILLS_BUCKETS, context)
    raw = Table(
        database=table.database,
        name=f"loading_{uuid.uuid4().hex}",
        columns=table.columns + (() if statement.partition else table.partition_columns),
        storage=table.storage,
        properties={**table.properties, "transactional": "false"},
        time_rule=table.time_rule,
        location=environment.warehouse.temporary_location(),
        temporary=True,
    )
    destination = IntoTable(statement.table, statement.overwrite, statement.partition)
    query = parse_query(f"SELECT * FROM {raw.quoted_name}")
    with environment.warehouse.writing() as transaction:
        transaction.place(folder, raw.location)
        transaction.put_table(raw)
        earlier = len(context.notices)
        try:
            result = execute(Insert(((destination, query),)), environment, context)
        except ReplacedBytesError as error:
            error.hint = "LOAD the file into a table without buckets that names its encoding, and INSERT from that."
            raise
        # A fix would name the temporary table, and the rows have been converted already.
        context.notices[earlier:] = [
            replace(notice, text=notice.text.replace(raw.name, table.name), fix=None)
            for notice in context.notices[earlier:]
        ]
        transaction.drop_table(raw)
        transaction.delete(raw.location, context)
    return result
