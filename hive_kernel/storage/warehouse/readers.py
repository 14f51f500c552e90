"""Reading a file's columns in its table's types, through the cache and with schema evolution."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace
from functools import partial
from itertools import filterfalse

from hive_kernel.compute.casts import can_cast, cast_quietly
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.context import Context
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.memory import require_free
from hive_kernel.core.notices import Notice
from hive_kernel.core.threads import THREADS
from hive_kernel.storage.formats import format_of, reading_rules
from hive_kernel.storage.formats.base import BLOCK_OFFSET, Decoded, Layout
from hive_kernel.storage.formats.misreads import Misread
from hive_kernel.storage.formats.storage import AVRO, ORC, PARQUET
from hive_kernel.storage.formats.stored_times import under_rule
from hive_kernel.storage.formats.stripes import StripeStatistics
from hive_kernel.storage.metastore.model import ColumnDefinition, Partition, Table
from hive_kernel.storage.metastore.partitions import cascade_statement, partition_clause
from hive_kernel.storage.warehouse.cache import CachedFile, ColumnCache, SplitKey
from hive_kernel.storage.warehouse.files import DataFile, explain_os_errors
from hive_kernel.storage.warehouse.fixes import Neighbours, TableFile, with_safe_fix
from hive_kernel.storage.warehouse.statistics import BOOKKEEPING


def layout_of(table: Table, partition: Partition | None = None) -> Layout:
    """How the files of a table, or of one of its partitions, are to be read."""
    source = partition or table
    return Layout(
        [column.name for column in source.columns],
        [column.type for column in source.columns],
        source.storage,
        {key: value for key, value in table.properties.items() if key not in BOOKKEEPING},
        table.qualified_name,
        dict(zip((column.name for column in table.partition_columns), partition.values, strict=True))
        if partition
        else {},
        table.time_rule,
    )


def readers(
    cache: ColumnCache,
    file: DataFile,
    table: Table,
    partition: Partition | None,
    names: Sequence[str],
    neighbours: Neighbours,
    context: Context,
    skipped: Set[int] = frozenset(),
) -> list[Callable[[], Decoded]]:
    """One for each split that has a stripe which is not `skipped`."""
    if partition and partition.columns != table.columns:
        partition = _as_hive_reads(table, partition)
    context = under_rule(table.time_rule, context)
    entry = _entry(cache, file, table, partition, len(names) / max(len(table.columns), 1), context)
    own, may_move = TableFile(file, entry.layout), table.is_managed and not table.bucketing

    def read_split(key: SplitKey, wanted: Sequence[str]) -> Decoded:
        batch = _read(cache, entry, key, context, wanted)
        if not batch.notices:
            return batch
        notices = tuple(with_safe_fix(each, own, neighbours, may_move, context) for each in batch.notices)
        context.replaced_bytes.extend(each for each in notices if isinstance(each, Misread) and each.replaces_bytes)
        return Decoded(batch.columns, batch.length, notices)

    kept = [tuple(filterfalse(skipped.__contains__, split.stripes)) for split in entry.splits]
    splits = [partial(read_split, (number, stripes)) for number, stripes in enumerate(kept) if stripes or not skipped]
    if partition is None or partition.columns == table.columns:
        return [partial(read, names) for read in splits]
    return [partial(_read_evolved, read, table, partition, names, context) for read in splits]


def stripes_of(
    cache: ColumnCache,
    file: DataFile,
    table: Table,
    partition: Partition | None,
    names: tuple[str, ...],
    context: Context,
) -> Sequence[StripeStatistics]:
    """The stripes of an ORC or Parquet file, with the statistics that hold for these of the table's columns."""
    if partition and partition.columns != table.columns:
        partition = _as_hive_reads(table, partition)
        names = tuple(
            new.name
            for new, old in zip(table.columns, partition.columns, strict=False)
            if new.name in names and new.type == old.type
        )
    context = under_rule(table.time_rule, context)
    if not (entry := _entry(cache, file, table, partition, 0, context)).splits[0].stripes:
        return ()
    if names not in entry.statistics:
        with explain_os_errors(file.filename):
            entry.statistics[names] = format_of(entry.layout.storage).statistics(
                entry.splits, entry.layout, names, context
            )
    return entry.statistics[names]


def _entry(
    cache: ColumnCache, file: DataFile, table: Table, partition: Partition | None, share: float, context: Context
) -> CachedFile:
    key = (file.filename, table.qualified_name, reading_rules(context.settings))
    with explain_os_errors(file.filename):
        entry = cache.find(key, file, share)
        if entry is None or entry.definition != (table, partition):  # Quick where they are the same objects.
            layout = layout_of(table, partition)
            if entry is None or entry.layout != layout:
                entry = cache.add(key, file, layout, format_of(layout.storage).splits(file.path, layout))
    entry.definition = table, partition
    return entry


def _as_hive_reads(table: Table, partition: Partition) -> Partition:
    """ORC and Avro are read with the table's columns, and Parquet by their names. The rest use their own."""
    input_format = partition.storage.input_format
    if input_format in (ORC.input_format, AVRO.input_format):
        return replace(partition, columns=table.columns)
    if input_format == PARQUET.input_format:
        pairs = zip(table.columns, partition.columns, strict=False)
        return replace(partition, columns=tuple(replace(old, name=new.name) for new, old in pairs))
    return partition


def _read(cache: ColumnCache, entry: CachedFile, key: SplitKey, context: Context, names: Sequence[str]) -> Decoded:
    known, notices = cache.recall(entry, key, names)
    missing = [name for name in names if known is None or name not in known.columns]
    if known and not missing:
        return Decoded({name: known.columns[name] for name in names}, known.length, notices)
    own = replace(context, replaced_bytes=[])  # The cache must remember them with this split.
    number, stripes = key
    split = replace(entry.splits[number], stripes=stripes)
    with explain_os_errors(entry.file.filename):
        batch = format_of(entry.layout.storage).read(split, entry.layout, missing, own)
    batch = batch.after(next(iter(own.replaced_bytes), None))
    cache.keep(entry, key, batch)
    # The next splits may be as large, and need as much memory again while they are decoded.
    following = min(len(entry.splits) - 1, THREADS)
    require_free((2 * following or 1) * batch.nbytes)
    if known is None:
        return batch
    columns = {**known.columns, **batch.columns}
    return Decoded({name: columns[name] for name in names}, batch.length, (*notices, *batch.notices))


def _read_evolved(
    read: Callable[[Sequence[str]], Decoded], table: Table, partition: Partition, names: Sequence[str], context: Context
) -> Decoded:
    """A partition is read with the columns that it was made with, which pair up by position."""
    stored = {new.name: old.name for new, old in zip(table.columns, partition.columns, strict=False)}
    stored[BLOCK_OFFSET] = BLOCK_OFFSET
    batch = read([stored[name] for name in names if name in stored])
    definitions = {column.name: column for column in table.columns}
    columns = {
        name: _convert(batch.columns[stored[name]], definitions.get(name), context)
        if name in stored
        else Column.constant(definitions[name].type, None, batch.length)
        for name in names
    }
    # Fields beyond an older partition's columns belong to the table's newer columns, so nothing is misread.
    is_narrower = len(partition.columns) < len(table.columns)
    notices = (
        each for each in batch.notices if not (is_narrower and isinstance(each, Misread) and each.is_about_extra_fields)
    )
    return Decoded(columns, batch.length, (*notices, *_missing_column_notices(table, partition, names, stored)))


def _convert(column: Column, wanted: ColumnDefinition | None, context: Context) -> Column:
    if wanted is None or column.type == wanted.type:
        return column
    if not can_cast(column.type, wanted.type):
        raise ExecutionError(
            f"A partition holds {wanted.name} as {column.type}, which cannot be read as {wanted.type}",
            hint="Repeat the ALTER TABLE with CASCADE, which changes the partitions too.",
        )
    return cast_quietly(column, wanted.type, context)


def _missing_column_notices(
    table: Table, partition: Partition, names: Sequence[str], stored: Mapping[str, str]
) -> list[Notice]:
    absent = [column for column in table.columns if column.name in names and column.name not in stored]
    if not absent:
        return []
    older = partition_clause(table, partition.values)
    text = f"{absent[0].name} was added without CASCADE, so it is NULL in older partitions, such as {older}."
    return [Notice(text, cascade_statement(table), topic=f"{table.qualified_name}: no cascade")]
