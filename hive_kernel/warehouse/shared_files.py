"""The files of other tables in a directory that a statement removes. Hive destroys them; here they go to the trash."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from hive_kernel.metastore import Metastore
from hive_kernel.metastore.model import Table
from hive_kernel.warehouse.files import holds_files
from hive_kernel.warehouse.locations import local_location, path_in
from hive_kernel.warehouse.safety import real_path


class SharedFiles:
    """Which tables other than `owner` keep files in these directories.

    With no owner the statement has named the directories themselves, so only tables below them count.
    """

    def __init__(self, metastore: Metastore, dfs: Path, folders: Iterable[Path], owner: Table | None) -> None:
        self.tables: dict[Path, str] = {}  # by their directories
        for folder in map(real_path, folders):
            if not folder.is_relative_to(dfs):  # Everything outside goes to the trash anyway.
                continue
            for spelling in (f"/{folder.relative_to(dfs).as_posix()}", local_location(folder)):
                for name, location in metastore.located_within(spelling, besides=owner):
                    if (owner or location != spelling) and holds_files(path := path_in(dfs, location)):
                        self.tables[path] = name
        self._holders = {above: name for path, name in self.tables.items() for above in (path, *path.parents)}

    def table_in(self, path: Path) -> str | None:
        """A table that would lose files with this file or directory."""
        return self._holders.get(path) or self.tables.get(path.parent)
