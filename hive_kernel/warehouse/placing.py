"""Giving staged files their place in a table, and bringing its records up to date."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from hive_kernel.context import Context
from hive_kernel.metastore.model import Partition, Table
from hive_kernel.warehouse.files import data_files
from hive_kernel.warehouse.locations import child, filename_in
from hive_kernel.warehouse.statistics import RowCount, known_rows, with_statistics
from hive_kernel.warehouse.transaction import Transaction


class Arrival(NamedTuple):
    """A staged directory of files for one partition, or for a table that has none."""

    values: tuple[str, ...]
    folder: Path
    counted: RowCount | None = None  # None where the files were not read


class FreeNames:
    """Names for new files in one directory, which differ from its others in more than case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}

    def claim(self, wanted: str) -> str:
        """The first that is free of `a.txt`, `a_copy_1.txt`, `a_copy_2.txt` and so on."""
        stem, dot, extension = wanted.rpartition(".") if "." in wanted else (wanted, "", "")
        copies = (f"{stem}_copy_{number}{dot}{extension}" for number in count(1))
        name = next(name for name in chain([wanted], copies) if name.casefold() not in self._taken)
        self._taken.add(name.casefold())
        return name


def place_files(transaction: Transaction, folders: Iterable[tuple[Path, str]]) -> None:
    """Move each staged directory's files to its location, beside those that are there."""
    names: dict[str, FreeNames] = {}

    def placements(folder: Path, location: str) -> Iterator[tuple[Path, str]]:
        if not transaction.exists(location):
            yield folder, location
            return
        if location not in names:
            names[location] = FreeNames(os.listdir(transaction.path_of(location)))  # noqa: PTH208 - quicker
        for path in sorted(folder.iterdir()):
            yield path, child(location, names[location].claim(path.name))

    transaction.place_all(each for folder, location in folders for each in placements(folder, location))


def add_to_table(
    transaction: Transaction, table: Table, arrivals: Sequence[Arrival], overwrite: bool, context: Context
) -> None:
    """Add files to a table, making any partition that is new."""
    if not table.partition_columns:
        [properties] = _add(transaction, [table], arrivals, overwrite, context)
        transaction.put_table(replace(table, properties=properties))
        return
    partitions = [_receiving_partition(transaction, table, arrival, overwrite) for arrival in arrivals]
    changes = zip(partitions, _add(transaction, partitions, arrivals, overwrite, context), strict=True)
    transaction.put_partitions(table, [replace(each, properties=properties) for each, properties in changes])


def file_sizes(transaction: Transaction, location: str) -> list[int]:
    return [file.size for file in data_files(filename_in(transaction.dfs, location), location)]


def _receiving_partition(transaction: Transaction, table: Table, arrival: Arrival, overwrite: bool) -> Partition:
    """As in Hive, an old partition keeps its columns, and takes its table's format unless LOAD adds to it."""
    if (partition := transaction.metastore.find_partition(table, arrival.values)) is None:
        return transaction.new_partition(table, arrival.values)
    transaction.make_directory(partition.location)  # If it has gone: two partitions may share it.
    if arrival.counted is None and not overwrite:
        return partition
    return replace(partition, storage=table.storage, bucketing=table.bucketing)


def _add(
    transaction: Transaction,
    owners: Sequence[Table | Partition],
    arrivals: Sequence[Arrival],
    overwrite: bool,
    context: Context,
) -> list[dict[str, str]]:
    """Place the files, and give each owner's new properties."""
    if overwrite:
        transaction.empty((owner.location for owner in owners), context, keep_hidden=True)
    pairs = list(zip(owners, arrivals, strict=True))
    properties = [_properties(transaction, owner, arrival, context) for owner, arrival in pairs]
    place_files(transaction, ((arrival.folder, owner.location) for owner, arrival in pairs))
    return properties


def _properties(
    transaction: Transaction, owner: Table | Partition, arrival: Arrival, context: Context
) -> dict[str, str]:
    """As they will be once the files have arrived."""
    context.stop_if_cancelled()
    kept = file_sizes(transaction, owner.location)
    sizes = [*kept, *(file.size for file in data_files(str(arrival.folder), ""))]
    before, total = known_rows(owner.properties) if kept else RowCount(0, 0), None
    if before is not None and arrival.counted is not None and context.settings.flag("hive.stats.autogather"):
        total = RowCount(before.rows + arrival.counted.rows, before.raw_size + arrival.counted.raw_size)
    return with_statistics(owner.properties, sizes, total)
