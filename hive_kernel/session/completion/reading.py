"""Reading an unfinished script: the statement at the cursor, and the tables that it names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hive_kernel.commands.environment import Environment
from hive_kernel.core.datatypes import DataType, StructType
from hive_kernel.core.errors import HiveError
from hive_kernel.sql.quoting import RESERVED
from hive_kernel.sql.script import split_script
from hive_kernel.storage.metastore.model import Table

# A string or comment that is still open runs to the end.
_NOT_CODE = re.compile(r"""(`[^`\n]*`)|--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:\\.|[^'\\])*+'?|"(?:\\.|[^"\\])*+"?""", re.DOTALL)
_WORDS = re.compile(r"(?:`[^`]*`|[\w.])+|[(),*]")
_BEFORE_A_SOURCE = frozenset(["from", "join", "table", "update", "into", "using"])
_AFTER_FROM = frozenset(["select", "where", "group", "order", "sort", "cluster", "distribute", "lateral"])
_NEVER_AN_ALIAS = {word.lower() for word in RESERVED} | _AFTER_FROM | {"limit", "semi", "anti", "qualify"}

# A word in lower case, or all that a pair of parentheses holds.
Item = str | list["Item"]


class Place(NamedTuple):
    """The statement on either side of the cursor, with strings and comments blanked out."""

    before: str
    after: str
    is_in_text: bool


class Source(NamedTuple):
    """Something to select from, and the name that it goes by: a table's name, or a subquery."""

    alias: str
    origin: Item


def place_of(script: str, cursor: int) -> Place:
    code = _NOT_CODE.sub(lambda match: match[1] or " " * len(match[0]), script)
    # A probe put at the cursor is swallowed just where a string or a comment is open.
    probed = _NOT_CODE.sub(lambda match: match[1] or "", script[:cursor] + "\0")
    return Place(code[:cursor].rpartition(";")[2], code[cursor:].partition(";")[0], not probed.endswith("\0"))


def is_finished(script: str) -> bool:
    """Whether a console should run the script: as in Hive's own, when it ends with a semicolon."""
    try:
        statements = list(split_script(script))
    except HiveError:
        return True
    if not statements:
        return True
    last = statements[-1]
    return last.terminated and not (last.is_sql and place_of(script + "\n", len(script) + 1).is_in_text)


def _items_of(code: str) -> list[Item]:
    nesting: list[list[Item]] = [[]]
    for word in _WORDS.findall(code.lower()):
        if word == "(" and len(nesting) < 100:
            nesting[-1].append(inner := list[Item]())
            nesting.append(inner)
        elif word == ")" and len(nesting) > 1:
            nesting.pop()
        else:
            nesting[-1].append(word.replace("`", ""))
    return nesting[0]


def _sources_in(items: list[Item], *, nested: bool = True) -> Iterator[Source]:
    """Those of this query, then those of the queries inside it."""
    in_from = False
    for at, item in enumerate(items):
        following = items[at + 1 : at + 4]
        if isinstance(item, str) and following:
            in_from = item == "from" or (in_from and item not in _AFTER_FROM)
            if item in _BEFORE_A_SOURCE or (item == "," and in_from):
                yield _source(following)
    for item in items if nested else ():
        if isinstance(item, list):
            yield from _sources_in(item)


def common_tables(items: list[Item]) -> dict[str, list[Item]]:
    """The queries that WITH names."""
    triples = zip(items, items[1:], items[2:], strict=False)
    return {
        name: query
        for name, word, query in triples
        if isinstance(name, str) and word == "as" and isinstance(query, list)
    }


def selected(query: list[Item]) -> Iterator[str]:
    """The last word of each thing that a query selects: an alias, a column or a star."""
    rest = query[query.index("select") + 1 :] if "select" in query else []
    listed = rest[: rest.index("from")] if "from" in rest else rest
    for item, following in zip(listed, [*listed[1:], ","], strict=False):
        if following == "," and isinstance(item, str):
            yield item.rpartition(".")[2]


def _source(items: list[Item]) -> Source:
    origin, *rest = items
    alias = next((item for item in rest if item != "as"), None)
    if isinstance(alias, str) and alias.isidentifier() and alias not in _NEVER_AN_ALIAS:
        return Source(alias, origin)
    return Source(origin.rpartition(".")[2] if isinstance(origin, str) else "", origin)


# The tables and columns that the names in a statement stand for.

# Each column's type, where that is known without binding a query.
Columns = Mapping[str, DataType | None]


class Names:
    def __init__(self, place: Place, environment: Environment) -> None:
        items = _items_of(place.before + place.after)
        self._environment = environment
        self.sources = list(_sources_in(items))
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
                for source in _sources_in(query, nested=False):
                    yield from self._columns_of(source.origin, expanding)
            elif name.isidentifier():
                yield name, None
