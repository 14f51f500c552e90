"""Moving staged files into a table, and updating its statistics and partitions."""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.storage.metastore.model import Listing, Partition, Skew, Table
from hive_kernel.storage.warehouse import listings
from hive_kernel.storage.warehouse.files import data_files
from hive_kernel.storage.warehouse.layout import file_layout, require_changeable
from hive_kernel.storage.warehouse.locations import child, filename_in
from hive_kernel.storage.warehouse.statistics import RowCount, known_rows, with_totals
from hive_kernel.storage.warehouse.transaction import Transaction

Owner = TypeVar("Owner", Table, Partition)

# These names are always in lower case, so the directory need not be listed to find a clash of case.
_REDUCER_FILE = re.compile(r"\d{6}_0(\.[a-z0-9_]+)?")


class Arrival(NamedTuple):
    """A staged directory of files for one partition, or for a table that has none."""

    values: tuple[str, ...]
    folder: Path
    counted: RowCount | None = None  # None where the files were not read


class FreeNames:
    """Unused names for new files in one directory. Names that differ only in case count as the same."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._taken: set[str] = set()
        self._is_listed = False

    def claim(self, wanted: str) -> str:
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


def place_files(transaction: Transaction, folders: Iterable[tuple[Path, str]]) -> None:
    """Move each staged directory's files to its location, beside those that are there."""
    names: dict[str, FreeNames] = {}
    transaction.place_all(each for pair in folders for each in _placements(transaction, *pair, names))


def _placements(
    transaction: Transaction, folder: Path, location: str, names: dict[str, FreeNames]
) -> Iterator[tuple[Path, str]]:
    if not transaction.exists(location):
        yield folder, location
        return
    if location not in names:
        names[location] = FreeNames(transaction.path_of(location))
    for name in sorted(os.listdir(folder)):
        if os.path.isdir(path := folder / name):
            yield from _placements(transaction, path, child(location, name), names)
        else:
            yield path, child(location, names[location].claim(name))


def add_to_table(
    transaction: Transaction, table: Table, arrivals: Sequence[Arrival], overwrite: bool, context: Context
) -> None:
    """Add files to a table, making any partition that is new."""
    if not table.partition_columns:
        transaction.put_table(*_add(transaction, table, [table], arrivals, overwrite, context))
        return
    partitions = [_receiving_partition(transaction, table, arrival, overwrite) for arrival in arrivals]
    transaction.put_partitions(table, _add(transaction, table, partitions, arrivals, overwrite, context))


def file_sizes(transaction: Transaction, location: str) -> list[int]:
    return [file.size for file in data_files(filename_in(transaction.dfs, location), location)]


def _receiving_partition(transaction: Transaction, table: Table, arrival: Arrival, overwrite: bool) -> Partition:
    """As in Hive, an old partition keeps its columns, and takes its table's format unless LOAD adds to it."""
    if (partition := transaction.metastore.find_partition(table, arrival.values)) is None:
        return transaction.new_partition(table, arrival.values)
    require_changeable(table, [partition], "Insert")
    transaction.make_directory(partition.location)  # If it has gone: two partitions may share it.
    if arrival.counted is None and not overwrite:
        return partition
    return replace(partition, storage=table.storage, bucketing=table.bucketing)


def _add(
    transaction: Transaction,
    table: Table,
    owners: Sequence[Owner],
    arrivals: Sequence[Arrival],
    overwrite: bool,
    context: Context,
) -> list[Owner]:
    """Place the files, and return each owner's new record."""
    if overwrite:
        transaction.empty((owner.location for owner in owners), context, owner=table, keep_hidden=True)
    pairs = list(zip(owners, arrivals, strict=True))
    kept = {owner.location: _listing(transaction, owner.location) for owner in owners}
    totals = dict(kept)
    for owner, arrival in pairs:
        check_cancelled()
        totals[owner.location] += listings.measure(arrival.folder)
    place_files(transaction, ((arrival.folder, owner.location) for owner, arrival in pairs))
    for location, listing in totals.items():
        listings.remember(transaction, location, listing)
    return [
        _updated_record(table, owner, arrival, not kept[owner.location].files, totals[owner.location], context)
        for owner, arrival in pairs
    ]


def _listing(transaction: Transaction, location: str) -> Listing:
    folder = transaction.path_of(location)
    return listings.recall(transaction.metastore, location, folder) or listings.measure(folder)


def _updated_record(
    table: Table, owner: Owner, arrival: Arrival, was_empty: bool, listing: Listing, context: Context
) -> Owner:
    before, total = RowCount(0, 0) if was_empty else known_rows(owner.properties), None
    if before is not None and arrival.counted is not None and context.settings.flag("hive.stats.autogather"):
        total = RowCount(before.rows + arrival.counted.rows, before.raw_size + arrival.counted.raw_size)
    properties = with_totals(owner.properties, listing, total)
    return replace(owner, properties=properties, skew=_updated_skew(table, owner, was_empty=was_empty))


def _updated_skew(table: Table, owner: Table | Partition, *, was_empty: bool) -> Skew | None:
    """The new files follow the table's skew definition, and the old files follow the owner's."""
    old, new = None if was_empty else file_layout(owner).skew, file_layout(table).skew
    if new is None:
        return old or table.skew
    return replace(new.definition, is_thorough=was_empty or (old == new and old is not None and old.is_thorough))
