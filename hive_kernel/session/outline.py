"""The databases, tables, columns and partitions that a session sees, as a tree that is read only where it is open."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from hive_kernel.commands.environment import Environment
from hive_kernel.core.errors import HiveError
from hive_kernel.sql.quoting import backticked_if_needed, quoted
from hive_kernel.storage.metastore.model import DEFAULT_PARTITION, ColumnDefinition, Table
from hive_kernel.storage.metastore.partitions import partition_name

Item = TypeVar("Item")
Path = tuple[str, ...]

MAX_CHILDREN = 1_000
PREVIEW_ROWS = 20


@dataclass(frozen=True)
class Entry:
    kind: str  # database, table, column, partitions, partition or note
    name: str
    detail: str = ""
    comment: str | None = None
    text: str | None = None  # what stands for it in a statement
    query: str | None = None  # for its first rows
    opens: bool = False
    children: Sequence[Entry] | None = None  # None unless it is open


class Outline:
    """`choices` says which entries the user has opened or closed. The database in use starts open."""

    def __init__(self, environment: Environment, choices: Mapping[Path, bool]) -> None:
        self._environment = environment
        self._catalog = environment.catalog_in_use
        self._is_open = {(environment.database_in_use,): True, **choices}

    def databases(self) -> list[Entry]:
        return _listed([database.name for database in self._catalog.databases()], self._database, "databases")

    def _database(self, name: str) -> Entry:
        def tables() -> list[Entry]:
            return _listed(sorted(self._catalog.table_names(name)), lambda table: self._table(name, table), "tables")

        detail = "in use" if name == self._environment.database_in_use else ""
        return self._branch(Entry("database", name, detail, text=backticked_if_needed(name)), (name,), tables)

    def _table(self, database: str, name: str) -> Entry:
        text = f"{backticked_if_needed(database)}.{backticked_if_needed(name)}"
        entry = Entry("table", name, text=text, query=_first_rows(text))
        return self._branch(entry, (database, name), lambda: self._parts(database, name))

    def _parts(self, database: str, name: str) -> list[Entry]:
        if (table := self._catalog.find_table(database, name)) is None:
            return [Entry("note", "It has been dropped")]
        parts = _listed(table.columns, _column, "columns")
        if table.partition_columns:  # A server's catalog gives them as plain columns.
            parts += (_column(column, " · partition key") for column in table.partition_columns)
            parts.append(self._partitions(table))
        return parts

    def _partitions(self, table: Table) -> Entry:
        def partitions() -> list[Entry]:
            found = self._environment.warehouse.metastore.partitions(table)
            return _listed(found, lambda partition: _partition(table, partition.values), "partitions")

        return self._branch(Entry("partitions", "Partitions"), (table.database, table.name, "Partitions"), partitions)

    def _branch(self, entry: Entry, path: Path, children: Callable[[], list[Entry]]) -> Entry:
        try:
            return replace(entry, opens=True, children=children() if self._is_open.get(path) else None)
        except HiveError as error:  # One table that cannot be read must not hide the others.
            return replace(entry, opens=True, children=[Entry("note", error.message)])


def _listed(items: Sequence[Item], entry_of: Callable[[Item], Entry], plural: str) -> list[Entry]:
    entries = [entry_of(item) for item in items[:MAX_CHILDREN]]
    if len(items) > MAX_CHILDREN:
        entries.append(Entry("note", f"The first {MAX_CHILDREN:,} of {len(items):,}. SHOW lists all the {plural}."))
    return entries or [Entry("note", f"No {plural}")]


def _column(column: ColumnDefinition, role: str = "") -> Entry:
    return Entry("column", column.name, f"{column.type}{role}", column.comment, backticked_if_needed(column.name))


def _partition(table: Table, values: Sequence[str]) -> Entry:
    condition = " AND ".join(map(_has_value, table.partition_columns, values))
    query = _first_rows(f"{table.quoted_name} WHERE {condition}")
    return Entry("partition", partition_name(table, values), text=condition, query=query)


def _has_value(column: ColumnDefinition, value: str) -> str:
    name = backticked_if_needed(column.name)
    if value == DEFAULT_PARTITION and not column.type.is_text:
        return f"{name} IS NULL"
    if column.type.is_integral and value.isascii() and value.isdigit():
        return f"{name} = {value}"
    literal = quoted(value).replace("${", r"\u0024{")  # Variables are replaced even inside quotes.
    return f"{name} = {literal}" if column.type.is_text else f"{name} = CAST({literal} AS {column.type})"


def _first_rows(source: str) -> str:
    return f"SELECT * FROM {source} LIMIT {PREVIEW_ROWS}"
