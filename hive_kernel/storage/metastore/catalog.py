"""The catalog: lookups, which are cached until some process commits, and changes, made under the writer's lock."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from hive_kernel.core.errors import HiveError, Span, did_you_mean
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.sql.tree import TableName
from hive_kernel.storage.metastore.catalog_file import IS_ARCHIVED, LOCATION, CatalogFile, as_key, from_json, to_json
from hive_kernel.storage.metastore.model import Database, Listing, Partition, Table
from hive_kernel.storage.metastore.partitions import partition_name

Record = TypeVar("Record")

WAREHOUSE_LOCATION = "/user/hive/warehouse"
DEFAULT_DATABASE = Database(
    name="default", location=WAREHOUSE_LOCATION, comment="Default Hive database", owner="public", owner_type="ROLE"
)


@dataclass
class CachedRecords:
    """The records read from the file. Tables are keyed by qualified name, with None for one that does not exist."""

    databases: dict[str, Database] | None = None
    tables: dict[str, Table | None] = field(default_factory=dict)
    partitions: dict[str, tuple[Partition, ...]] = field(default_factory=dict)


class OnDemand(Protocol):
    """A lazily created database: it is listed from the start, and created on its first use."""

    database: Database
    table_names: Collection[str]

    def provide(self, stored: Database | None) -> None: ...


class Metastore:
    """Each lookup runs under `reading`: in the statement's snapshot, or in one of its own outside a statement."""

    def __init__(self, file: CatalogFile, reading: Callable[[], AbstractContextManager[None]]) -> None:
        self.file = file
        self.cached = CachedRecords()
        self.temporary_tables: dict[str, Table] = {}
        self.on_demand: dict[str, OnDemand] = {}
        self._reading = reading

    def forget(self) -> None:
        self.cached = CachedRecords()

    def databases(self) -> Sequence[Database]:
        on_demand_databases = {name: each.database for name, each in self.on_demand.items()}
        return [database for _, database in sorted((on_demand_databases | self._databases()).items())]

    def find_database(self, name: str) -> Database | None:
        self._provide(name)
        return self._databases().get(name)

    def database(self, name: str, span: Span | None = None) -> Database:
        if (database := self.find_database(name)) is None:
            hint = self._similar_database(name) or "SHOW DATABASES; lists those that do."
            raise HiveError(f"Database does not exist: {name}", code=10072, hint=hint, span=span)
        return database

    def tables(self, database: str) -> Sequence[Table]:
        """In order of name. A temporary table hides a permanent one with the same name."""
        self._provide(database)
        with self._reading():
            # "/" is the character after ".".
            query = "SELECT name FROM tables WHERE name > ? AND name < ?"
            names = {name for (name,) in self.file.select(query, f"{database}.", f"{database}/")}
            names.update(name for name, table in self.temporary_tables.items() if table.database == database)
            found = (self.find_table(database, name.partition(".")[2]) for name in sorted(names))
            return [table for table in found if table]

    def find_table(self, database: str, name: str, *, temporary: bool = True) -> Table | None:
        """`temporary=False` ignores this session's temporary tables."""
        qualified = f"{database}.{name}"
        if temporary and qualified in self.temporary_tables:
            return self.temporary_tables[qualified]
        self._provide(database)
        with self._reading():
            known = self.cached.tables
            if qualified not in known:
                found = self._records(Table, "SELECT record FROM tables WHERE name = ?", qualified)
                known[qualified] = found[0] if found else None
            return known[qualified]

    def table(self, name: TableName, current_database: str) -> Table:
        database = name.database or current_database
        if (table := self.find_table(database, name.name)) is None:
            hint = self._missing_table_hint(database, name.name)
            raise HiveError(f"Table not found '{name}'", code=10001, hint=hint, span=name.span)
        return table

    def children_of(self, parent: Table) -> Sequence[Table]:
        """The tables with a foreign key to this one."""
        with self._reading():
            keyed = self._records(Table, "SELECT record FROM tables WHERE instr(record, 'FOREIGN KEY')")
        return [table for table in keyed if any(each.parent == parent.qualified_name for each in table.constraints)]

    def materialized_views_of(self, source: Table) -> Sequence[Table]:
        with self._reading():
            views = self._records(Table, "SELECT record FROM tables WHERE instr(record, 'MATERIALIZED_VIEW')")
        name = None if source.temporary else source.qualified_name
        return [view for view in views if view.materialization and name in view.materialization.sources]

    def partitions(self, table: Table) -> Sequence[Partition]:
        """In order of name, as SHOW PARTITIONS lists them."""
        if not table.partition_columns or table.temporary:
            return ()
        with self._reading():
            known, owner = self.cached.partitions, table.qualified_name
            if owner not in known:
                query = "SELECT record FROM partitions WHERE owner = ? ORDER BY name"
                known[owner] = tuple(self._records(Partition, query, owner))
            return known[owner]

    def find_partition(self, table: Table, values: Sequence[str]) -> Partition | None:
        with self._reading():
            query = "SELECT record FROM partitions WHERE owner = ? AND name = ?"
            found = self._records(Partition, query, table.qualified_name, partition_name(table, values))
            return found[0] if found else None

    def archived_partitions(self, table: Table) -> Sequence[Partition]:
        with self._reading():
            query = f"SELECT record FROM partitions WHERE owner = ? AND {IS_ARCHIVED}"
            return self._records(Partition, query, table.qualified_name)

    def located_within(self, folder: str, besides: Table | None) -> list[tuple[str, str]]:
        """The table's name and the location, for each table and partition at or below a location."""
        temporary = (each for each in self.temporary_tables.values() if each != besides)
        found = [(table.qualified_name, table.location) for table in temporary]
        own = besides.qualified_name if besides and not besides.temporary else ""
        bounds = as_key(folder), as_key(f"{folder}0")  # "0" is the character after "/".
        with self._reading():
            for name, records in (("name", "tables"), ("owner", "partitions")):
                query = f"SELECT {name}, record FROM {records} WHERE {LOCATION} BETWEEN ? AND ? AND {name} != ?"
                found += [(each, json.loads(text)["location"]) for each, text in self.file.select(query, *bounds, own)]
        return [(name, location) for name, location in found if f"{location}/".startswith(f"{folder}/")]

    def find_listing(self, location: str, version: str) -> Listing | None:
        with self._reading():
            if not self.file.select("SELECT 1 FROM sqlite_master WHERE name = 'listings'"):
                return None
            query = "SELECT files, size FROM listings WHERE location = ? AND version = ?"
            return next((Listing(*row) for row in self.file.select(query, as_key(location), version)), None)

    def table_names(self, database: str) -> Collection[str]:
        """The names of a database's tables. This does not create an on-demand database."""
        if database in self.on_demand and database not in self._databases():
            return self.on_demand[database].table_names
        return [table.name for table in self.tables(database)]

    def _provide(self, database: str) -> None:
        if database in self.on_demand:
            self.on_demand[database].provide(self._databases().get(database))

    def _similar_database(self, name: str) -> str | None:
        return did_you_mean(name, (database.name for database in self.databases()), backticked_if_needed)

    def _databases(self) -> dict[str, Database]:
        with self._reading():
            if self.cached.databases is None:
                stored = self._records(Database, "SELECT record FROM databases")
                self.cached.databases = {each.name: each for each in (DEFAULT_DATABASE, *stored)}
            return self.cached.databases

    def _records(self, kind: type[Record], query: str, *parameters: str) -> list[Record]:
        rows = self.file.select(query, *parameters)
        try:
            return [from_json(kind, text) for (text,) in rows]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise self.file.damaged(f"the record of a {kind.__name__.lower()} cannot be read ({error!r})") from None

    def _missing_table_hint(self, database: str, name: str) -> str:
        if self.find_database(database) is None:
            guess = self._similar_database(database) or "SHOW DATABASES; lists them."
            return f"There is no database {database}. {guess}"
        for other in self.databases():
            if name in self.table_names(other.name):
                home, table = backticked_if_needed(other.name), backticked_if_needed(name)
                return f"There is one in another database: write {home}.{table}, or run USE {home};"
        names = self.table_names(database)
        listing = f"SHOW TABLES IN {backticked_if_needed(database)}; lists the tables that there are."
        return did_you_mean(name, names, backticked_if_needed) or listing


class CatalogChanges:
    """Changes to the catalog, which never touch a data file.

    Each `put` adds or replaces, and lookups see it at once.
    """

    def __init__(self, metastore: Metastore, before_change: Callable[[], None]) -> None:
        self.metastore = metastore
        self._before_change = before_change

    def put_database(self, database: Database) -> None:
        self._write("REPLACE INTO databases VALUES (?, ?)", (database.name, to_json(database)))
        self.metastore.cached.databases = None

    def drop_database(self, database: Database) -> None:
        """The caller drops its tables first."""
        self._write("DELETE FROM databases WHERE name = ?", (database.name,))
        self.metastore.cached.databases = None

    def drop_everything(self) -> None:
        for records in ("databases", "tables", "partitions", "listings"):
            self._write(f"DELETE FROM {records}")
        self.metastore.forget()

    def put_table(self, table: Table) -> None:
        if table.temporary:
            self.metastore.temporary_tables[table.qualified_name] = table
            return
        self._write("REPLACE INTO tables VALUES (?, ?)", (table.qualified_name, to_json(table)))
        self.metastore.cached.tables[table.qualified_name] = table

    def drop_table(self, table: Table) -> None:
        """Drop a table with its partitions."""
        if table.temporary:
            del self.metastore.temporary_tables[table.qualified_name]
            return
        self._write("DELETE FROM tables WHERE name = ?", (table.qualified_name,))
        self._write("DELETE FROM partitions WHERE owner = ?", (table.qualified_name,))
        self.metastore.cached.tables[table.qualified_name] = None
        self.metastore.cached.partitions.pop(table.qualified_name, None)

    def rename_table(self, old: Table, new: Table) -> None:
        """Replace a table with one of another name, which takes over its partitions as they are."""
        partitions = self.metastore.partitions(old)
        self.drop_table(old)
        self.put_table(new)
        self.put_partitions(new, partitions)

    def put_partitions(self, table: Table, partitions: Iterable[Partition]) -> None:
        rows = [(table.qualified_name, partition_name(table, each.values), to_json(each)) for each in partitions]
        self._write_each("REPLACE INTO partitions VALUES (?, ?, ?)", rows)
        self.metastore.cached.partitions.pop(table.qualified_name, None)

    def drop_partitions(self, table: Table, partitions: Iterable[Partition]) -> None:
        rows = [(table.qualified_name, partition_name(table, each.values)) for each in partitions]
        self._write_each("DELETE FROM partitions WHERE owner = ? AND name = ?", rows)
        self.metastore.cached.partitions.pop(table.qualified_name, None)

    def put_listing(self, location: str, version: str, listing: Listing) -> None:
        row = (as_key(location), version, str(listing.files), str(listing.size))
        self._write("REPLACE INTO listings VALUES (?, ?, ?, ?)", row)

    def drop_listings(self, folders: Iterable[str]) -> None:
        """Drop the stored listings of these directories and of all directories below them."""
        rows = [(folder, f"{folder}/", f"{folder}0") for folder in map(as_key, folders)]
        self._write_each("DELETE FROM listings WHERE location = ? OR (location > ? AND location < ?)", rows)

    def _write(self, statement: str, parameters: Sequence[str] = ()) -> None:
        self._write_each(statement, [parameters])

    def _write_each(self, statement: str, rows: Iterable[Sequence[str]]) -> None:
        self._before_change()
        self.metastore.file.run_for_each(statement, rows)
