"""Reading an unfinished script: the statement at the cursor, and the tables and columns that it names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from hive_kernel.commands.environment import Environment
from hive_kernel.core.datatypes import DataType, StructType
from hive_kernel.sql.quoting import RESERVED
from hive_kernel.storage.metastore.model import Table

# A string or comment that is still open runs to the end.
_NOT_CODE = re.compile(r"""(`[^`\n]*`)|--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:\\.|[^'\\])*+'?|"(?:\\.|[^"\\])*+"?""", re.DOTALL)
_WORDS = re.compile(r"(?:`[^`]*`|[\w.])+|[(),*]")
_USE = re.compile(r"(?:\A|;)\s*use\s+`?(\w+)`?\s*(?=;)", re.IGNORECASE)
_BEFORE_A_SOURCE = frozenset(["from", "join", "table", "update", "into", "using"])
_AFTER_FROM = frozenset(["select", "where", "group", "order", "sort", "cluster", "distribute", "lateral"])
_CLAUSES = _AFTER_FROM | {"from", "having", "limit"}
_NEVER_AN_ALIAS = {word.lower() for word in RESERVED} | _AFTER_FROM | {"limit", "semi", "anti", "qualify"}

# A word in lower case, or all that a pair of parentheses holds.
Item = str | list["Item"]

# Each column's type, where that is known without binding a query.
Columns = Mapping[str, DataType | None]


class Place(NamedTuple):
    """The statement on either side of the cursor, with strings and comments blanked out."""

    before: str
    after: str
    is_in_text: bool
    database: str | None  # that of the last USE before the statement


class _FromItem(NamedTuple):
    """Something to select from, and the name that it goes by: a table's name, or a subquery."""

    alias: str
    origin: Item


def place_of(script: str, cursor: int) -> Place:
    code = _NOT_CODE.sub(lambda match: match[1] or " " * len(match[0]), script)
    # A probe put at the cursor is swallowed just where a string or a comment is open.
    probed = _NOT_CODE.sub(lambda match: match[1] or "", script[:cursor] + "\0")
    used = _USE.findall(code[:cursor])
    before, after = code[:cursor].rpartition(";")[2], code[cursor:].partition(";")[0]
    return Place(before, after, not probed.endswith("\0"), used[-1].lower() if used else None)


def _nesting_of(code: str) -> list[list[Item]]:
    """All the items, and then those inside each parenthesis that is still open."""
    nesting: list[list[Item]] = [[]]
    for word in _WORDS.findall(code.lower()):
        if word == "(" and len(nesting) < 100:
            nesting[-1].append(inner := list[Item]())
            nesting.append(inner)
        elif word == ")" and len(nesting) > 1:
            nesting.pop()
        else:
            nesting[-1].append(word.replace("`", ""))
    return nesting


def clause_at_end(code: str) -> str | None:
    """The first word of the clause that the code ends in, unless it ends inside a call's parentheses."""
    return next((item for item in reversed(_nesting_of(code)[-1]) if isinstance(item, str) and item in _CLAUSES), None)


def aliases_at_end(code: str) -> list[str]:
    """The names of what the query selects, if the code ends in one of its clauses that can use them."""
    query = next((items for items in reversed(_nesting_of(code)) if "select" in items), [])
    clauses = [item for item in query if isinstance(item, str) and item in _CLAUSES]
    if not clauses or clauses[-1] not in ("order", "sort", "cluster", "distribute", "having"):
        return []
    return [name for name in selected(query) if name.isidentifier() and name.upper() not in RESERVED]


def _sources_in(items: list[Item], *, nested: bool = True) -> Iterator[_FromItem]:
    """Those of this query, then those of the queries inside it."""
    in_from = False
    for at, item in enumerate(items):
        following = items[at + 1 : at + 4]
        if isinstance(item, str) and following:
            in_from = item == "from" or (in_from and item not in _AFTER_FROM)
            if item in _BEFORE_A_SOURCE or (item == "," and in_from):
                yield _source(following)
            elif item == "lateral":
                yield from _lateral_view(items[at + 1 :])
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


def _source(items: list[Item]) -> _FromItem:
    origin, *rest = items
    alias = next((item for item in rest if item != "as"), None)
    if isinstance(alias, str) and alias.isidentifier() and alias not in _NEVER_AN_ALIAS:
        return _FromItem(alias, origin)
    return _FromItem(origin.rpartition(".")[2] if isinstance(origin, str) else "", origin)


def _lateral_view(items: list[Item]) -> Iterator[_FromItem]:
    """`VIEW f(...) t AS a, b` is read as the subquery `(SELECT a, b) t`."""
    call = next((at for at, item in enumerate(items) if isinstance(item, list)), len(items))
    match items[call + 1 :]:
        case [str(alias), "as", *rest]:
            names = takewhile(lambda item: isinstance(item, str) and item not in _NEVER_AN_ALIAS, rest)
            yield _FromItem(alias, ["select", *names])


class Names:
    def __init__(self, place: Place, environment: Environment) -> None:
        items = _nesting_of(place.before + place.after)[0]
        self._environment = environment
        self.database = place.database or environment.database_in_use
        self.sources = list(_sources_in(items))
        self.common_tables = common_tables(items)

    def table(self, name: str) -> Table | None:
        database, _, table = name.lower().rpartition(".")
        return self._environment.catalog_in_use.find_table(database or self.database, table)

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
