"""The catalog: lookups, which are cached until some process commits, and changes, made under the writer's lock."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, TypeVar

from hive_kernel.core.errors import HiveError, Span, did_you_mean
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.sql.tree import TableName
from hive_kernel.storage.metastore.catalog_file import (
    ARCHIVING_LEVEL,
    IS_ARCHIVED,
    LOCATION,
    CatalogFile,
    as_key,
    from_json,
    to_json,
)
from hive_kernel.storage.metastore.model import Compaction, Database, Listing, Partition, Table
from hive_kernel.storage.metastore.partitions import partition_name

Record = TypeVar("Record")

_COMPACTIONS_KEPT = 100  # for each table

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


class TemporaryTable(NamedTuple):
    """Kept in memory, and never changed in place, so that a rollback can restore it."""

    table: Table
    partitions: Mapping[str, Partition]  # by name


class OnDemand(Protocol):
    """A lazily created database: it is listed from the start, and created on its first use."""

    database: Database
    table_names: Collection[str]

    def provide(self, stored: Database | None) -> None: ...

    def damage_to(self, name: str) -> str | None:
        """If one of its tables was dropped or changed, a message that says so, and how to put it back."""


class Metastore:
    """Each lookup runs under `reading`: in the statement's snapshot, or in one of its own outside a statement."""

    def __init__(self, file: CatalogFile, reading: Callable[[], AbstractContextManager[None]]) -> None:
        self.file = file
        self.cached = CachedRecords()
        self.temporary_tables: dict[str, TemporaryTable] = {}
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
            hint = self._similar_database(name) or f"SHOW DATABASES; lists those that do. {self._whereabouts()}"
            raise HiveError(f"Database does not exist: {name}", code=10072, hint=hint, span=span)
        return database

    def tables(self, database: str) -> Sequence[Table]:
        """In order of name. A temporary table hides a permanent one with the same name."""
        self._provide(database)
        with self._reading():
            # "/" is the character after ".".
            query = "SELECT name FROM tables WHERE name > ? AND name < ?"
            names = {name for (name,) in self.file.select(query, f"{database}.", f"{database}/")}
            names.update(name for name, (table, _) in self.temporary_tables.items() if table.database == database)
            found = (self.find_table(database, name.partition(".")[2]) for name in sorted(names))
            return [table for table in found if table]

    def find_table(self, database: str, name: str, *, temporary: bool = True) -> Table | None:
        """`temporary=False` ignores this session's temporary tables."""
        qualified = f"{database}.{name}"
        if temporary and qualified in self.temporary_tables:
            return self.temporary_tables[qualified].table
        self._provide(database)
        with self._reading():
            known = self.cached.tables
            if qualified not in known:
                found = self._records(Table, "SELECT record FROM tables WHERE name = ?", qualified)
                known[qualified] = found[0] if found else None
            return known[qualified]

    def table(self, name: TableName, current_database: str, *, quote: str = "'") -> Table:
        database = name.database or current_database
        if (table := self.find_table(database, name.name)) is None:
            hint = self._missing_table_hint(database, name.name)
            raise HiveError(f"Table not found {quote}{name}{quote}", code=10001, hint=hint, span=name.span)
        return table

    def damage_to(self, database: str, name: str) -> str | None:
        """What to say of a table that was provided on demand, and is no longer as it came."""
        return self.on_demand[database].damage_to(name) if database in self.on_demand else None

    def constrained_tables(self) -> Sequence[Table]:
        with self._reading():
            return [each for each in self._records(Table, "SELECT record FROM tables") if each.constraints]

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
        if not table.partition_columns:
            return ()
        if table.temporary:
            return [partition for _, partition in sorted(self._temporary_partitions(table).items())]
        with self._reading():
            known, owner = self.cached.partitions, table.qualified_name
            if owner not in known:
                query = "SELECT record FROM partitions WHERE owner = ? ORDER BY name"
                known[owner] = tuple(self._records(Partition, query, owner))
            return known[owner]

    def find_partition(self, table: Table, values: Sequence[str]) -> Partition | None:
        if table.temporary:
            return self._temporary_partitions(table).get(partition_name(table, values))
        with self._reading():
            query = "SELECT record FROM partitions WHERE owner = ? AND name = ?"
            found = self._records(Partition, query, table.qualified_name, partition_name(table, values))
            return found[0] if found else None

    def archived_partitions(self, table: Table) -> Sequence[Partition]:
        if table.temporary:
            return [each for each in self.partitions(table) if ARCHIVING_LEVEL in each.properties]
        with self._reading():
            query = f"SELECT record FROM partitions WHERE owner = ? AND {IS_ARCHIVED}"
            return self._records(Partition, query, table.qualified_name)

    def located_within(self, folder: str, besides: Table | None) -> list[tuple[str, str]]:
        """The table's name and the location, for each table and partition at or below a location."""
        temporary = (each for each in self.temporary_tables.values() if each.table != besides)
        found = [
            (table.qualified_name, location)
            for table, partitions in temporary
            for location in (table.location, *(each.location for each in partitions.values()))
        ]
        own = besides.qualified_name if besides and not besides.temporary else ""
        bounds = as_key(folder), as_key(f"{folder}0")  # "0" is the character after "/".
        with self._reading():
            for name, records in (("name", "tables"), ("owner", "partitions")):
                query = f"SELECT {name}, record FROM {records} WHERE {LOCATION} BETWEEN ? AND ? AND {name} != ?"
                found += [(each, json.loads(text)["location"]) for each, text in self.file.select(query, *bounds, own)]
        return [(name, location) for name, location in found if f"{location}/".startswith(f"{folder}/")]

    def compactions(self) -> Sequence[Compaction]:
        """The latest of each table, oldest first."""
        with self._reading():
            if self.file.version < 2:
                return []
            query = "SELECT json_set(record, '$.id', id, '$.table', owner) FROM compactions ORDER BY id"
            return self._records(Compaction, query)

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

    def _temporary_partitions(self, table: Table) -> Mapping[str, Partition]:
        known = self.temporary_tables.get(table.qualified_name)
        return known.partitions if known else {}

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
            guess = self._similar_database(database) or f"SHOW DATABASES; lists them. {self._whereabouts()}"
            return f"There is no database {database}. {guess}"
        if damage := self.damage_to(database, name):
            return damage
        for other in self.databases():
            if name in self.table_names(other.name):
                home, table = backticked_if_needed(other.name), backticked_if_needed(name)
                return f"There is one in another database: write {home}.{table}, or run USE {home};"
        names = self.table_names(database)
        listing = f"SHOW TABLES IN {backticked_if_needed(database)}; lists the tables that there are."
        return did_you_mean(name, names, backticked_if_needed) or f"{listing} {self._whereabouts()}"

    def _whereabouts(self) -> str:
        return f"This warehouse is {self.file.path.parent}, and a notebook in another folder may have another."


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
        for records in ("databases", "tables", "partitions", "listings", "compactions"):
            self._write(f"DELETE FROM {records}")
        self.metastore.forget()

    def put_table(self, table: Table) -> None:
        if table.temporary:
            self._put_temporary(table, self.metastore.partitions(table))
            return
        self._write("REPLACE INTO tables VALUES (?, ?)", (table.qualified_name, to_json(table)))
        self.metastore.cached.tables[table.qualified_name] = table

    def drop_table(self, table: Table) -> None:
        """Drop a table with its partitions."""
        if table.temporary:
            del self.metastore.temporary_tables[table.qualified_name]
            return
        self._write("DELETE FROM tables WHERE name = ?", (table.qualified_name,))
        for records in ("partitions", "compactions"):
            self._write(f"DELETE FROM {records} WHERE owner = ?", (table.qualified_name,))
        self.metastore.cached.tables[table.qualified_name] = None
        self.metastore.cached.partitions.pop(table.qualified_name, None)

    def rename_table(self, old: Table, new: Table) -> None:
        """Replace a table with one of another name, which takes over its partitions as they are."""
        partitions = self.metastore.partitions(old)
        if not old.temporary:
            self._write("UPDATE compactions SET owner = ? WHERE owner = ?", (new.qualified_name, old.qualified_name))
        self.drop_table(old)
        self.put_table(new)
        self.put_partitions(new, partitions)

    def put_partitions(self, table: Table, partitions: Iterable[Partition]) -> None:
        if table.temporary:
            self._put_temporary(self._stored(table), [*self.metastore.partitions(table), *partitions])
            return
        rows = [(table.qualified_name, partition_name(table, each.values), to_json(each)) for each in partitions]
        self._write_each("REPLACE INTO partitions VALUES (?, ?, ?)", rows)
        self.metastore.cached.partitions.pop(table.qualified_name, None)

    def drop_partitions(self, table: Table, partitions: Iterable[Partition]) -> None:
        if table.temporary:
            dropped = {each.values for each in partitions}
            kept = [each for each in self.metastore.partitions(table) if each.values not in dropped]
            self._put_temporary(self._stored(table), kept)
            return
        rows = [(table.qualified_name, partition_name(table, each.values)) for each in partitions]
        self._write_each("DELETE FROM partitions WHERE owner = ? AND name = ?", rows)
        self.metastore.cached.partitions.pop(table.qualified_name, None)

    def put_owner(self, table: Table, owner: Table | Partition) -> None:
        """Store the table's new record, or one of its partitions'."""
        if isinstance(owner, Table):
            self.put_table(owner)
        else:
            self.put_partitions(table, [owner])

    def add_compaction(self, table: Table, compaction: Compaction) -> None:
        if table.temporary:
            return
        self._write("INSERT INTO compactions VALUES (NULL, ?, ?)", (table.qualified_name, to_json(compaction)))
        old = f"SELECT id FROM compactions WHERE owner = ? ORDER BY id DESC LIMIT -1 OFFSET {_COMPACTIONS_KEPT}"
        self._write(f"DELETE FROM compactions WHERE id IN ({old})", (table.qualified_name,))

    def put_listing(self, location: str, version: str, listing: Listing) -> None:
        row = (as_key(location), version, str(listing.files), str(listing.size))
        self._write("REPLACE INTO listings VALUES (?, ?, ?, ?)", row)

    def drop_listings(self, folders: Iterable[str]) -> None:
        """Drop the stored listings of these directories and of all directories below them."""
        rows = [(folder, f"{folder}/", f"{folder}0") for folder in map(as_key, folders)]
        self._write_each("DELETE FROM listings WHERE location = ? OR (location > ? AND location < ?)", rows)

    def _stored(self, temporary: Table) -> Table:
        """The caller's record may be older than the catalog's."""
        known = self.metastore.temporary_tables.get(temporary.qualified_name)
        return known.table if known else temporary

    def _put_temporary(self, table: Table, partitions: Iterable[Partition]) -> None:
        named = {partition_name(table, each.values): each for each in partitions}
        self.metastore.temporary_tables[table.qualified_name] = TemporaryTable(table, named)

    def _write(self, statement: str, parameters: Sequence[str] = ()) -> None:
        self._write_each(statement, [parameters])

    def _write_each(self, statement: str, rows: Iterable[Sequence[str]]) -> None:
        self._before_change()
        self.metastore.file.run_for_each(statement, rows)
