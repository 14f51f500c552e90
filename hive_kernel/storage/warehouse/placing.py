"""Moving staged files into a table, and updating its statistics and partitions."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.sql.quoting import quoted
from hive_kernel.storage.formats.storage import TimeRule
from hive_kernel.storage.formats.stored_times import rule_for_writing
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.model import Listing, Partition, Skew, Table
from hive_kernel.storage.metastore.partitions import partition_clause
from hive_kernel.storage.warehouse.files import data_files
from hive_kernel.storage.warehouse.layout import file_layout, require_changeable
from hive_kernel.storage.warehouse.locations import child, filename_in, parent
from hive_kernel.storage.warehouse.statistics import (
    RowCount,
    accurate_columns,
    known_rows,
    with_accurate_columns,
    with_totals,
)
from hive_kernel.storage.warehouse.transaction import Transaction

Owner = TypeVar("Owner", Table, Partition)

# These names are always in lower case, so the directory need not be listed to find a clash of case.
_REDUCER_FILE = re.compile(r"\d{6}_0(\.[a-z0-9_]+)?")


class StagedFiles(NamedTuple):
    """A staged directory of files for one partition, or for a table that has none."""

    values: tuple[str, ...]
    folder: Path
    counted: RowCount | None = None  # None where the files were not read
    time_rule: TimeRule = TimeRule.LOCAL  # under which they were written


class UniqueNames:
    """Unused names for new files in one directory. Names that differ only in case count as the same."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._taken: set[str] = set()
        self._is_listed = False

    def reserve(self, wanted: str) -> str:
        """`a.txt`, or the next of `a_copy_1.txt`, `a_copy_2.txt` and so on, which is found by bisection."""
        if self._folder and not (self._is_listed or _REDUCER_FILE.fullmatch(wanted)):
            self._taken.update(name.casefold() for name in os.listdir(self._folder))
            self._is_listed = True
        stem, dot, extension = wanted.rpartition(".") if "." in wanted else (wanted, "", "")

        def copy(number: int) -> str:
            return f"{stem}_copy_{number}{dot}{extension}" if number else wanted

        free = 0
        while not self._is_free(copy(free)):
            free = 2 * free or 1
        name = copy(bisect_left(range(free), True, lo=free // 2, key=lambda number: self._is_free(copy(number))))
        self._taken.add(name.casefold())
        return name

    def _is_free(self, name: str) -> bool:
        return name.casefold() not in self._taken and not (self._folder and os.path.lexists(self._folder / name))


def measure_listing(folder: Path) -> Listing:
    """Count a directory's files and bytes. The result is cached, so that an INSERT need not list them all again."""
    sizes = [file.size for file in data_files(str(folder), "")]
    return Listing(len(sizes), sum(sizes))


def cached_listing(metastore: Metastore, location: str, folder: Path) -> Listing | None:
    """The cached listing, if no name in the directory has changed since it was stored."""
    try:
        return metastore.find_listing(location, _directory_version(folder))
    except OSError:
        return None


def cache_listing(transaction: Transaction, location: str, listing: Listing) -> None:
    folder = transaction.path_of(location)
    with suppress(OSError):  # Only its owner may set a directory's time.
        status = folder.stat()
        # The clock's resolution is coarse. With the time set back, even a change within this tick alters it.
        os.utime(folder, ns=(status.st_atime_ns, status.st_mtime_ns - 1))
        transaction.put_listing(location, _directory_version(folder), listing)


def place_files(transaction: Transaction, folders: Iterable[tuple[Path, str]]) -> None:
    """Move each staged directory's files to its location, beside those that are there."""
    names: dict[str, UniqueNames] = {}
    transaction.place_all(each for pair in folders for each in _placements(transaction, *pair, names))


def add_to_table(
    transaction: Transaction,
    table: Table,
    all_staged: Sequence[StagedFiles],
    overwrite: bool,
    context: Context,
    gathered: Sequence[str] = (),
) -> None:
    """Add files to a table, making any partition that is new. The write keeps the statistics of `gathered` columns."""
    table = admit_times(transaction, table, [staged.time_rule for staged in all_staged])
    if not table.partition_columns:
        transaction.put_table(*_add(transaction, table, [table], all_staged, overwrite, gathered, context))
        return
    partitions = [_receiving_partition(transaction, table, staged, overwrite) for staged in all_staged]
    transaction.put_partitions(table, _add(transaction, table, partitions, all_staged, overwrite, gathered, context))


def admit_times(transaction: Transaction, table: Table, rules: Iterable[TimeRule]) -> Table:
    """Record that a table of Hive 2.3 now has files whose times must not be moved, if these rules say so."""
    if table.time_rule is TimeRule.LOCAL and any(rule is not TimeRule.LOCAL for rule in rules):
        transaction.put_table(table := replace(table, time_rule=TimeRule.MIXED))
    return table


def admit_partition_times(transaction: Transaction, table: Table, context: Context) -> Table:
    """The same for the times in the names of new partitions."""
    return admit_times(transaction, table, [rule_for_writing(table.time_rule, (), context)])


def file_sizes(transaction: Transaction, location: str) -> list[int]:
    return [file.size for file in data_files(filename_in(transaction.dfs, location), location)]


def _directory_version(folder: Path) -> str:
    status = folder.stat()
    return f"{status.st_ino}:{status.st_mtime_ns}"


def _placements(
    transaction: Transaction, folder: Path, location: str, names: dict[str, UniqueNames]
) -> Iterator[tuple[Path, str]]:
    if not transaction.exists(location):
        yield folder, location
        return
    if location not in names:
        names[location] = UniqueNames(transaction.path_of(location))
    for name in sorted(os.listdir(folder)):
        if os.path.isdir(path := folder / name):
            yield from _placements(transaction, path, child(location, name), names)
        else:
            yield path, child(location, names[location].reserve(name))


def _receiving_partition(transaction: Transaction, table: Table, staged: StagedFiles, overwrite: bool) -> Partition:
    """As in Hive, an old partition keeps its columns, and takes its table's format unless LOAD adds to it."""
    if (partition := transaction.metastore.find_partition(table, staged.values)) is None:
        return transaction.new_partition(table, staged.values)
    require_changeable(table, [partition], "Insert")
    transaction.make_directory(partition.location)  # If it has gone: two partitions may share it.
    if staged.counted is None and not overwrite:
        return partition
    return replace(partition, storage=table.storage, bucketing=table.bucketing)


def _add(
    transaction: Transaction,
    table: Table,
    owners: Sequence[Owner],
    all_staged: Sequence[StagedFiles],
    overwrite: bool,
    gathered: Sequence[str],
    context: Context,
) -> list[Owner]:
    """Place the files, and return each owner's new record."""
    pairs = list(zip(owners, all_staged, strict=True))
    if overwrite:
        transaction.empty((owner.location for owner in owners), context, owner=table, keep_hidden=True)
        for owner, staged in pairs:
            if staged.counted is not None and not staged.counted.rows:
                _notify_emptied(transaction, table, owner, context)
    kept = {owner.location: _listing(transaction, owner.location) for owner in owners}
    totals = dict(kept)
    for owner, staged in pairs:
        check_cancelled()
        totals[owner.location] += measure_listing(staged.folder)
    place_files(transaction, ((staged.folder, owner.location) for owner, staged in pairs))
    for location, listing in totals.items():
        cache_listing(transaction, location, listing)
    return [
        _updated_record(table, owner, staged, not kept[owner.location].files, totals[owner.location], gathered, context)
        for owner, staged in pairs
    ]


def _notify_emptied(transaction: Transaction, table: Table, owner: Table | Partition, context: Context) -> None:
    """An overwrite with no rows is often a slip in its WHERE."""
    had_none = (before := known_rows(owner.properties)) is not None and not before.rows
    if had_none or table.materialization or owner.location not in map(parent, transaction.checkpoint.admitted):
        return
    kept = transaction.checkpoint.location_of(owner.location)
    text = f"This left no rows in place of the old ones of {table.name}, whose files are in the trash: {kept}"
    target = table.quoted_name + (f" {partition_clause(table, owner.values)}" if isinstance(owner, Partition) else "")
    is_plain = not (owner.bucketing or owner.skew or table.is_transactional) and owner.storage == table.storage
    context.notify(text, f"LOAD DATA INPATH {quoted(kept)} OVERWRITE INTO TABLE {target};" if is_plain else None)


def _listing(transaction: Transaction, location: str) -> Listing:
    folder = transaction.path_of(location)
    return cached_listing(transaction.metastore, location, folder) or measure_listing(folder)


def _updated_record(
    table: Table,
    owner: Owner,
    staged: StagedFiles,
    was_empty: bool,
    listing: Listing,
    gathered: Sequence[str],
    context: Context,
) -> Owner:
    before, total = RowCount(0, 0) if was_empty else known_rows(owner.properties), None
    if before is not None and staged.counted is not None and context.settings.flag("hive.stats.autogather"):
        total = RowCount(before.rows + staged.counted.rows, before.raw_size + staged.counted.raw_size)
    properties = with_totals(owner.properties, listing, total)
    if gathered and total:
        known = set(gathered if was_empty else accurate_columns(owner.properties)).intersection(gathered)
        properties = with_accurate_columns(properties, known)
        outdated = {name: found for name, found in owner.column_statistics.items() if name not in known}
        owner = replace(owner, column_statistics=outdated)  # DESCRIBE computes the others.
    return replace(owner, properties=properties, skew=_updated_skew(table, owner, was_empty=was_empty))


def _updated_skew(table: Table, owner: Table | Partition, *, was_empty: bool) -> Skew | None:
    """The new files follow the table's skew definition, and the old files follow the owner's."""
    old, new = None if was_empty else file_layout(owner, table).skew, file_layout(table).skew
    if new is None:
        return old or table.skew
    return replace(new.definition, is_thorough=was_empty or (old == new and old is not None and old.is_thorough))
