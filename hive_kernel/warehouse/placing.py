"""Giving staged files their place in a table, and bringing its records up to date."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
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


def place_files(transaction: Transaction, folder: Path, location: str) -> None:
    """Move a staged directory's files to a location. One whose name is taken becomes a `_copy_1`."""
    if not transaction.exists(location):
        transaction.place(folder, location)
        return
    taken = {name.casefold() for name in os.listdir(transaction.path_of(location))}  # noqa: PTH208 - quicker
    for path in sorted(folder.iterdir()):
        name = next(name for name in copy_names(path.name) if name.casefold() not in taken)
        taken.add(name.casefold())
        transaction.place(path, child(location, name))


def add_to_table(
    transaction: Transaction, table: Table, arrivals: Sequence[Arrival], overwrite: bool, context: Context
) -> None:
    """Add files to a table, making any partition that is new."""
    if not table.partition_columns:
        [arrival] = arrivals
        properties = _add(transaction, table, arrival, overwrite, context)
        transaction.put_table(replace(table, properties=properties))
        return
    partitions = []
    for arrival in arrivals:
        context.stop_if_cancelled()
        partition = _receiving_partition(transaction, table, arrival, overwrite)
        properties = _add(transaction, partition, arrival, overwrite, context)
        partitions.append(replace(partition, properties=properties))
    transaction.put_partitions(table, partitions)


def file_sizes(transaction: Transaction, location: str) -> list[int]:
    return [file.size for file in data_files(filename_in(transaction.dfs, location), location)]


def _receiving_partition(transaction: Transaction, table: Table, arrival: Arrival, overwrite: bool) -> Partition:
    """As in Hive, an old partition keeps its columns, and takes its table's format unless LOAD adds to it."""
    if (partition := transaction.metastore.find_partition(table, arrival.values)) is None:
        return transaction.new_partition(table, arrival.values)
    if arrival.counted is None and not overwrite:
        return partition
    return replace(partition, storage=table.storage, bucketing=table.bucketing)


def _add(
    transaction: Transaction, owner: Table | Partition, arrival: Arrival, overwrite: bool, context: Context
) -> dict[str, str]:
    """Place the files, and give their owner's new properties."""
    if overwrite:
        transaction.empty(owner.location, context, keep_hidden=True)
    kept = [] if overwrite else file_sizes(transaction, owner.location)
    sizes = [*kept, *(file.size for file in data_files(str(arrival.folder), ""))]
    place_files(transaction, arrival.folder, owner.location)
    before, total = known_rows(owner.properties) if kept else RowCount(0, 0), None
    if before is not None and arrival.counted is not None and context.settings.flag("hive.stats.autogather"):
        total = RowCount(before.rows + arrival.counted.rows, before.raw_size + arrival.counted.raw_size)
    return with_statistics(owner.properties, sizes, total)


def copy_names(name: str) -> Iterable[str]:
    """`a.txt`, `a_copy_1.txt`, `a_copy_2.txt` and so on."""
    stem, dot, extension = name.rpartition(".") if "." in name else (name, "", "")
    yield name
    yield from (f"{stem}_copy_{number}{dot}{extension}" for number in count(1))
