"""Changing the catalog, under the writer's lock. No change here touches a data file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from hive_kernel.metastore.catalog import Metastore
from hive_kernel.metastore.catalog_file import as_key
from hive_kernel.metastore.model import Database, Listing, Partition, Table
from hive_kernel.metastore.partitions import partition_name
from hive_kernel.metastore.records import to_json


class CatalogChanges:
    """Each `put` adds or replaces. The metastore's lookups see a change at once."""

    def __init__(self, metastore: Metastore, before_change: Callable[[], None]) -> None:
        self.metastore = metastore
        self._before_change = before_change

    def put_database(self, database: Database) -> None:
        self._write("REPLACE INTO databases VALUES (?, ?)", (database.name, to_json(database)))
        self.metastore.remembered.databases = None

    def drop_database(self, database: Database) -> None:
        """The caller drops its tables first."""
        self._write("DELETE FROM databases WHERE name = ?", (database.name,))
        self.metastore.remembered.databases = None

    def drop_everything(self) -> None:
        for records in ("databases", "tables", "partitions", "listings"):
            self._write(f"DELETE FROM {records}")
        self.metastore.forget()

    def put_table(self, table: Table) -> None:
        if table.temporary:
            self.metastore.temporary_tables[table.qualified_name] = table
            return
        self._write("REPLACE INTO tables VALUES (?, ?)", (table.qualified_name, to_json(table)))
        self.metastore.remembered.tables[table.qualified_name] = table

    def drop_table(self, table: Table) -> None:
        """Drop a table with its partitions."""
        if table.temporary:
            del self.metastore.temporary_tables[table.qualified_name]
            return
        self._write("DELETE FROM tables WHERE name = ?", (table.qualified_name,))
        self._write("DELETE FROM partitions WHERE owner = ?", (table.qualified_name,))
        self.metastore.remembered.tables[table.qualified_name] = None
        self.metastore.remembered.partitions.pop(table.qualified_name, None)

    def rename_table(self, old: Table, new: Table) -> None:
        """Replace a table with one of another name, which takes over its partitions as they are."""
        partitions = self.metastore.partitions(old)
        self.drop_table(old)
        self.put_table(new)
        self.put_partitions(new, partitions)

    def put_partitions(self, table: Table, partitions: Iterable[Partition]) -> None:
        rows = [(table.qualified_name, partition_name(table, each.values), to_json(each)) for each in partitions]
        self._write_each("REPLACE INTO partitions VALUES (?, ?, ?)", rows)
        self.metastore.remembered.partitions.pop(table.qualified_name, None)

    def drop_partitions(self, table: Table, partitions: Iterable[Partition]) -> None:
        rows = [(table.qualified_name, partition_name(table, each.values)) for each in partitions]
        self._write_each("DELETE FROM partitions WHERE owner = ? AND name = ?", rows)
        self.metastore.remembered.partitions.pop(table.qualified_name, None)

    def put_listing(self, location: str, version: str, listing: Listing) -> None:
        row = (as_key(location), version, str(listing.files), str(listing.size))
        self._write("REPLACE INTO listings VALUES (?, ?, ?, ?)", row)

    def drop_listings(self, folders: Iterable[str]) -> None:
        """Those of these directories and of all below them."""
        rows = [(folder, f"{folder}/", f"{folder}0") for folder in map(as_key, folders)]
        self._write_each("DELETE FROM listings WHERE location = ? OR (location > ? AND location < ?)", rows)

    def _write(self, statement: str, parameters: Sequence[str] = ()) -> None:
        self._write_each(statement, [parameters])

    def _write_each(self, statement: str, rows: Iterable[Sequence[str]]) -> None:
        self._before_change()
        self.metastore.file.run_for_each(statement, rows)
