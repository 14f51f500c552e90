"""The notice about directories that look like partitions but are not registered in the metastore."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from hive_kernel.core.context import Context
from hive_kernel.core.wording import first_few
from hive_kernel.storage.metastore.model import Partition, Table
from hive_kernel.storage.warehouse.files import data_files
from hive_kernel.storage.warehouse.locations import filename_in, path_in


def notify_unregistered(
    dfs: Path, table: Table, known: Sequence[Partition], read: Sequence[Partition], context: Context
) -> None:
    """Only the parents of the partitions being read are listed, so a pruned directory never is."""
    root, depth = table.location.rstrip("/"), len(table.partition_columns)
    folders = [{root}, *_levels(read, depth)[:-1]]
    unregistered = [
        location.removeprefix(f"{root}/")
        for column, above, registered in zip(table.partition_columns, folders, _levels(known, depth), strict=True)
        for location in sorted(_entries(dfs, above, root, f"{column.name}=") - registered)
        if any(data_files(filename_in(dfs, location), location))
    ]
    if unregistered:
        text = f"{table.name} has files in {first_few(unregistered)}, but no such partition, so they were not read."
        context.notify(text, f"MSCK REPAIR TABLE {table.quoted_name};")


def _levels(partitions: Sequence[Partition], depth: int) -> list[set[str]]:
    """For each partition column, the directories at its depth that lead to these partitions."""
    levels = [{partition.location for partition in partitions}]
    while len(levels) < depth:
        levels.insert(0, {location.rpartition("/")[0] for location in levels[0]})
    return levels


def _entries(dfs: Path, folders: Iterable[str], root: str, start: str) -> set[str]:
    return {
        f"{folder}/{name}"
        for folder in folders
        if f"{folder}/".startswith(f"{root}/") and (path := path_in(dfs, folder)).is_dir()
        for name in os.listdir(path)
        if name.startswith(start)
    }
