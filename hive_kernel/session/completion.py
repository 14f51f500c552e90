"""Completion at the cursor, help on the name under it, and whether a script is finished.

The text is still being typed and seldom parses, so it is read loosely, and none of it is run.
"""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from hive_kernel.commands.environment import Environment
from hive_kernel.compute.functions.scope import help_lines
from hive_kernel.core.datatypes import DataType, StructType
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings.catalog import HONOURED, OWN_SETTINGS, Catalog
from hive_kernel.core.settings.checks import STRICT_MODES, is_known, lack_of_effect
from hive_kernel.session.samples import Samples
from hive_kernel.sql.quoting import RESERVED, backticked_if_needed
from hive_kernel.sql.script import split_script
from hive_kernel.storage.metastore.model import Table

_UNRESERVED = """
    ADD ANALYZE ANTI ASC AVRO BUCKET BUCKETS CASCADE CHANGE CLUSTER CLUSTERED COLLECTION COLUMNS COMMENT
    COMPUTE DATA DATABASES DELIMITED DEPENDENCY DESC DIRECTORY DISTRIBUTE ESCAPED EXPLAIN EXPORT FIELDS
    FILE FIRST FORMAT FORMATTED FUNCTIONS INDEX INPATH ITEMS KEYS LAST LIMIT LINES LOAD LOCATION MATCHED
    MATERIALIZED MSCK NULLS ORC OVERWRITE PARQUET PARTITIONED PARTITIONS PURGE QUALIFY RCFILE RENAME
    REPAIR REPLACE RESET SEMI SEQUENCEFILE SERDE SERDEPROPERTIES SETS SHOW SKEWED SORT SORTED SOURCE
    STATISTICS STORED STRING STRUCT TABLES TBLPROPERTIES TEMPORARY TERMINATED TEXTFILE TINYINT UNIONTYPE
    USE VIEW VIEWS
"""
_KEYWORDS = sorted(RESERVED | set(_UNRESERVED.split()))

_SETTING = re.compile(r"\s*(?:set|reset)\s+([\w.:-]*)", re.IGNORECASE)
_SETTING_VALUE = re.compile(r"\s*set\s+([\w.-]+)\s*=\s*(\w*)", re.IGNORECASE)
_VARIABLE = re.compile(r"\$\{([\w.:]*)\Z")
_NAME = re.compile(r"[\w.`]*")
_BEFORE_A_DATABASE = ("use", "database", "schema", "tables in", "views in")
_BEFORE_A_TABLE = (
    "from",
    "join",
    "table",
    "into",
    "update",
    "describe",
    "formatted",
    "extended",
    "exists",
    "partitions",
    "tblproperties",
    "columns in",
)

# A string or comment that is still open runs to the end.
_NOT_CODE = re.compile(r"""(`[^`\n]*`)|--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:\\.|[^'\\])*+'?|"(?:\\.|[^"\\])*+"?""", re.DOTALL)
_WORDS = re.compile(r"(?:`[^`]*`|[\w.])+|[(),*]")
_BEFORE_A_SOURCE = frozenset(["from", "join", "table", "update", "into", "using"])
_AFTER_FROM = frozenset(["select", "where", "group", "order", "sort", "cluster", "distribute", "lateral"])
_NEVER_AN_ALIAS = {word.lower() for word in RESERVED} | _AFTER_FROM | {"limit", "semi", "anti", "qualify"}

# A word in lower case, or all that a pair of parentheses holds.
Item = str | list["Item"]

# Each column's type, where that is known without binding a query.
Columns = Mapping[str, DataType | None]


class Candidate(NamedTuple):
    text: str
    kind: str  # column, table, database, function, keyword, setting, value or variable
    detail: str = ""


class Completions(NamedTuple):
    """Each candidate replaces the text from `start` to the cursor. The likeliest come first."""

    start: int
    candidates: list[Candidate]


def complete(script: str, cursor: int, environment: Environment) -> Completions:
    try:
        typed, offered = _offers(script, cursor, environment)
        fitting = [each for each in offered if each.text.lower().lstrip("`").startswith(typed.lower().lstrip("`"))]
    except HiveError:  # Running the cell will say what is wrong with the warehouse.
        return Completions(cursor, [])
    firsts: dict[str, Candidate] = {}
    for candidate in fitting:
        firsts.setdefault(candidate.text, candidate)
    return Completions(cursor - len(typed), list(firsts.values()))


def name_before(text: str) -> str:
    """The dotted name that the text ends with."""
    match = _NAME.match(text[::-1])
    assert match is not None
    return match[0][::-1]


def _offers(script: str, cursor: int, environment: Environment) -> tuple[str, Iterable[Candidate]]:
    """What has been typed of the word at the cursor, and all that may stand there."""
    place = place_of(script, cursor)
    if variable := _VARIABLE.search(script, 0, cursor):
        names = [*environment.variables, *environment.computed_variables]
        return variable[1], (Candidate(name, "variable") for name in names)
    if place.is_in_text:
        return "", ()
    if setting := _SETTING.fullmatch(place.before):
        return setting[1], _settings(environment)
    if value := _SETTING_VALUE.fullmatch(place.before):
        return value[2], (Candidate(choice, "value") for choice in _choices(value[1], environment.settings.catalog))
    name = name_before(place.before)
    qualifier, _, typed = name.rpartition(".")
    lead = " " + " ".join(place.before.removesuffix(name).lower().split()[-2:])
    return typed, _names(lead, qualifier.replace("`", "").lower(), typed, place, environment)


def _names(lead: str, qualifier: str, typed: str, place: Place, environment: Environment) -> Iterator[Candidate]:
    """`lead` is the two words before the name."""
    metastore, names = environment.catalog_in_use, Names(place, environment)
    databases = [_named(database.name, "database") for database in metastore.databases()]
    wants_table = lead == " desc" or any(lead.endswith(f" {words}") for words in _BEFORE_A_TABLE)
    if qualifier:
        yield from () if wants_table else _columns(names, qualifier)
        yield from (_named(name, "table") for name in sorted(metastore.table_names(qualifier)))
        return
    if any(lead.endswith(f" {words}") for words in _BEFORE_A_DATABASE):
        yield from databases
    elif wants_table:
        tables = [*names.common_tables, *sorted(metastore.table_names(environment.database_in_use))]
        yield from (_named(name, "table") for name in tables)
        yield from databases
    elif lead.endswith(" function"):
        yield from _functions(environment)
    else:
        columns = _columns(names, "")
        yield from columns
        yield from (_named(source.alias, "table") for source in names.sources if source.alias.isidentifier())
        if typed or not columns:
            yield from _keywords(typed)
            yield from _functions(environment) if lead.strip() else ()
        return
    yield from _keywords(typed) if typed and lead.split()[-1] not in ("from", "join", "use") else ()


def _named(name: str, kind: str, detail: str = "") -> Candidate:
    return Candidate(backticked_if_needed(name), kind, detail)


def _columns(names: Names, qualifier: str) -> list[Candidate]:
    return [_named(name, "column", str(type_ or "")) for name, type_ in names.columns(qualifier).items()]


def _keywords(typed: str) -> Iterator[Candidate]:
    return (Candidate(word.lower() if typed.islower() else word, "keyword") for word in _KEYWORDS)


def _functions(environment: Environment) -> Iterator[Candidate]:
    return (Candidate(name, "function") for name in environment.functions.names() if name[0].isalpha())


def _settings(environment: Environment) -> Iterator[Candidate]:
    """Those that change something here come first."""
    known = environment.settings.catalog
    honoured = (name for name in sorted(HONOURED) if is_known(name, known))
    for name in [*honoured, *OWN_SETTINGS, *environment.settings.changed, *sorted(known.types)]:
        yield Candidate(name, "setting", environment.settings.get(name) or "")


def _choices(name: str, known: Catalog) -> Iterable[str]:
    if known.types.get(name) == "BOOLEAN":
        return ("true", "false")
    return ("strict", "nonstrict") if name in STRICT_MODES else known.choices.get(name, ())


def environment_for(cell: str, own: Environment) -> Environment:
    """An exercise's answer runs among the samples, whatever the session's database."""
    if not cell.lstrip().startswith("%%exercise"):
        return own
    borrowed = copy.copy(own)
    borrowed.database = Samples.database.name
    return borrowed


# Help on the function, column, table or setting under the cursor.


def help_at(script: str, cursor: int, environment: Environment) -> str | None:
    """Where the cursor is on nothing known, help on the call that it is inside."""
    place = place_of(script, cursor)
    end, rest = re.split(r"(?![\w`])", place.after, maxsplit=1)
    name = (name_before(place.before) + end).replace("`", "").lower()
    try:
        called = _function(name, environment) if rest.lstrip().startswith("(") else None
        about_data = called or (_data(name, place, environment) if name else None)
        return (
            about_data
            or _setting(name + re.split(r"[^\w.]", rest)[0], environment)
            or _function(name, environment)
            or _enclosing_call(place.before, environment)
        )
    except HiveError as error:
        return str(error)


def inspection_reply(text: str | None) -> dict[str, object]:
    """Help as Jupyter's protocol carries it."""
    return {"status": "ok", "found": bool(text), "data": {"text/plain": text} if text else {}, "metadata": {}}


def _data(name: str, place: Place, environment: Environment) -> str | None:
    names = Names(place, environment)
    qualifier, _, last = name.rpartition(".")
    if type_ := names.columns(qualifier).get(last):
        return f"{last} {type_}"
    origins = [each.origin for each in names.sources if each.alias == name and isinstance(each.origin, str)]
    table = names.table(origins[0] if origins else name)
    return _table(table) if table else None


def _table(table: Table) -> str:
    comment, columns = table.properties.get("comment"), table.columns + table.partition_columns
    width = max((len(column.name) for column in columns), default=0)
    lines = [f"{table.qualified_name} - {comment}" if comment else table.qualified_name]
    for column in columns:
        lines.append(f"  {column.name:{width}}  {column.type}{f'  -- {column.comment}' if column.comment else ''}")
    if table.partition_columns:
        lines.append(f"Partitioned by {', '.join(column.name for column in table.partition_columns)}")
    if table.bucketing:
        lines.append(f"Clustered by {', '.join(table.bucketing.columns)} into {table.bucketing.count} buckets")
    return "\n".join(lines)


def _setting(name: str, environment: Environment) -> str | None:
    if not is_known(name := environment.settings.current_name(name), environment.settings.catalog):
        return None
    now, default = environment.settings.get(name) or "", environment.settings.catalog.defaults.get(name, "")
    remark = OWN_SETTINGS[name].description if name in OWN_SETTINGS else lack_of_effect(name, environment.settings)
    return f"{name}={now}\nDefault: {default or 'none'}\n{remark or ''}".rstrip()


def _function(name: str, environment: Environment) -> str | None:
    function = environment.functions.find(name) if name else None
    return "\n".join(help_lines(function, extended=True)) if function else None


def _enclosing_call(before: str, environment: Environment) -> str | None:
    calls: list[str] = []
    for name, bracket in re.findall(r"(?:\b(\w++)\s*+)?([()])", before.lower()):
        if bracket == "(":
            calls.append(name)
        elif calls:
            calls.pop()
    return next(filter(None, (_function(name, environment) for name in reversed(calls))), None)


# Reading an unfinished script: the statement at the cursor, and the tables and columns that it names.


class Place(NamedTuple):
    """The statement on either side of the cursor, with strings and comments blanked out."""

    before: str
    after: str
    is_in_text: bool


class _FromItem(NamedTuple):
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


def _sources_in(items: list[Item], *, nested: bool = True) -> Iterator[_FromItem]:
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


def _source(items: list[Item]) -> _FromItem:
    origin, *rest = items
    alias = next((item for item in rest if item != "as"), None)
    if isinstance(alias, str) and alias.isidentifier() and alias not in _NEVER_AN_ALIAS:
        return _FromItem(alias, origin)
    return _FromItem(origin.rpartition(".")[2] if isinstance(origin, str) else "", origin)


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
