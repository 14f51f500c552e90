"""The tables and columns that the names in a statement stand for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from hive_kernel.commands.environment import Environment
from hive_kernel.completion.reading import Item, Place, common_tables, items_of, selected, sources_in
from hive_kernel.datatypes import DataType, StructType
from hive_kernel.metastore.model import Table

# Each column's type, where that is known without binding a query.
Columns = Mapping[str, DataType | None]


class Names:
    def __init__(self, place: Place, environment: Environment) -> None:
        items = items_of(place.before + place.after)
        self._environment = environment
        self.sources = list(sources_in(items))
        self.common_tables = common_tables(items)

    def table(self, name: str) -> Table | None:
        database, _, table = name.lower().rpartition(".")
        environment = self._environment
        return environment.catalog_in_use.find_table(database or environment.database_in_use, table)

    def columns(self, qualifier: str = "") -> Columns:
        """Those of every source, or those under `alias`, `alias.struct` or `struct`."""
        first, *path = qualifier.lower().split(".")
        named = [source.origin for source in self.sources if source.alias == first]
        columns: Columns = {
            name: type_
            for origin in named or [source.origin for source in self.sources]
            for name, type_ in self._columns_of(origin, frozenset())
        }
        for step in path if named or not first else [first, *path]:
            struct = columns.get(step)
            columns = dict(zip(struct.names, struct.types, strict=True)) if isinstance(struct, StructType) else {}
        return columns

    def _columns_of(self, origin: Item, expanding: frozenset[str]) -> Iterator[tuple[str, DataType | None]]:
        if isinstance(origin, list):
            yield from self._selected_by(origin, expanding)
        elif origin in self.common_tables and origin not in expanding:
            yield from self._selected_by(self.common_tables[origin], expanding | {origin})
        elif table := self.table(origin):
            yield from ((column.name, column.type) for column in table.columns + table.partition_columns)
        elif (frame := self._environment.frames(origin)) is not None:
            yield from ((str(label).lower(), None) for label in frame.columns)

    def _selected_by(self, query: list[Item], expanding: frozenset[str]) -> Iterator[tuple[str, DataType | None]]:
        for name in selected(query):
            if name == "*":
                for source in sources_in(query, nested=False):
                    yield from self._columns_of(source.origin, expanding)
            elif name.isidentifier():
                yield name, None
