"""Directories that look like partitions, but that nobody has told the metastore of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from hive_kernel.context import Context
from hive_kernel.metastore.model import Partition, Table
from hive_kernel.warehouse.files import data_files, visible_entries
from hive_kernel.warehouse.locations import child, path_in

_NAMED = 3


def mention_strays(
    dfs: Path, table: Table, known: Sequence[Partition], read: Sequence[Partition], context: Context
) -> None:
    """Only the directories above the partitions being read are listed, and so never a pruned one."""
    root = child(table.location, "")
    claimed = {name for partition in known for name in _prefixes(partition.location, root)}
    depth = len(table.partition_columns)
    above = {name for each in read for name in _prefixes(each.location, root) if name.count("/") < depth - 1}
    names = _partition_like(dfs, table, ["", *(f"{name}/" for name in sorted(above))])
    strays = [
        name for name in names if name not in claimed and any(data_files(path_in(dfs, root + name), name))
    ]
    if strays:
        listed = ", ".join(strays[:_NAMED]) + (
            f" and {len(strays) - _NAMED:,} more" if strays[_NAMED:] else ""
        )
        text = f"{table.name} has files in {listed}, but no such partition, so they were not read."
        context.notify(text, f"MSCK REPAIR TABLE {table.qualified_name};")


def _prefixes(location: str, root: str) -> Iterator[str]:
    name = location.removeprefix(root) if location.startswith(root) else ""
    while name:
        yield name
        name = name.rpartition("/")[0]


def _partition_like(dfs: Path, table: Table, folders: Iterable[str]) -> Iterator[str]:
    for folder in folders:
        start = f"{table.partition_columns[folder.count('/')].name}="
        entries = visible_entries(path_in(dfs, child(table.location, folder)))
        yield from (folder + entry.name for entry in entries if entry.name.startswith(start))
