"""Completion at the cursor, help on the name under it, and whether a script is finished.

The text is still being typed and seldom parses, so it is read loosely, and none of it is run.
"""

from __future__ import annotations

import copy
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from types import ModuleType
from typing import NamedTuple

import pandas as pd

from hive_kernel.commands.environment import Environment
from hive_kernel.commands.settings import with_values
from hive_kernel.compute.functions.scope import help_lines
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings.catalog import HONOURED, OWN_SETTINGS, Catalog
from hive_kernel.core.settings.checks import STRICT_MODES, is_known, lack_of_effect
from hive_kernel.session.cells import without_leading_comments
from hive_kernel.session.samples import Samples
from hive_kernel.session.unfinished import Names, Place, aliases_at_end, clause_at_end, place_of
from hive_kernel.sql.quoting import RESERVED, backticked_if_needed
from hive_kernel.sql.script import split_script
from hive_kernel.storage.metastore.model import Table
from hive_kernel.storage.warehouse.locations import location_of, path_in

_UNRESERVED = """
    ADD ANALYZE ANTI ASC AVRO BUCKET BUCKETS CASCADE CHANGE CLUSTER CLUSTERED COLLECTION COLUMNS COMMENT
    COMPUTE DATA DATABASES DELIMITED DEPENDENCY DESC DIRECTORY DISTRIBUTE ESCAPED EXPLAIN EXPORT FIELDS
    FILE FIRST FORMAT FORMATTED FUNCTIONS INDEX INPATH ITEMS KEYS LAST LIMIT LINES LOAD LOCATION MATCHED
    MATERIALIZED MSCK NULLS ORC OVERWRITE PARQUET PARTITIONED PARTITIONS PURGE QUALIFY RCFILE RENAME
    REPAIR REPLACE RESET SEMI SEQUENCEFILE SERDE SERDEPROPERTIES SETS SHOW SKEWED SORT SORTED SOURCE
    STATISTICS STORED STRING STRUCT TABLES TBLPROPERTIES TEMPORARY TERMINATED TEXTFILE TINYINT UNIONTYPE
    USE VIEW VIEWS
"""
KEYWORDS = sorted(RESERVED | set(_UNRESERVED.split()))

_SETTING = re.compile(r"\s*(?:set|reset)\s+([\w.:-]*)", re.IGNORECASE)
_SETTING_VALUE = re.compile(r"\s*set\s+([\w.-]+)\s*=\s*(\w*)", re.IGNORECASE)
_VARIABLE = re.compile(r"\$\{([\w.:]*)\Z")
_PATH = re.compile(r"""\b(local\s+)?inpath\s+['"]([^'"\n]*/)?([^'"\n/]*)\Z""", re.IGNORECASE)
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


class Candidate(NamedTuple):
    text: str
    kind: str  # column, table, database, function, keyword, setting, value, variable or path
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
        names += (f"py:{name}" for name, value in _python_variables(environment) if _may_be_literal(value))
        return variable[1], (Candidate(name, "variable") for name in names)
    if place.is_in_text:
        path = _PATH.search(script, 0, cursor)
        return (path[3], _paths(path[2] or ".", bool(path[1]), environment)) if path else ("", ())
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
    if lead.endswith(",") and clause_at_end(place.before) == "from":
        lead = " join"
    wants_table = lead == " desc" or any(lead.endswith(f" {words}") for words in _BEFORE_A_TABLE)
    if qualifier:
        yield from () if wants_table else _columns(names, qualifier)
        yield from (_named(name, "table") for name in sorted(metastore.table_names(qualifier)))
        return
    if any(lead.endswith(f" {words}") for words in _BEFORE_A_DATABASE):
        yield from databases
    elif wants_table:
        tables = [*names.common_tables, *sorted(metastore.table_names(names.database))]
        yield from (_named(name, "table") for name in tables)
        frames = (name for name, value in _python_variables(environment) if isinstance(value, pd.DataFrame))
        yield from () if environment.server else (_named(name, "table", "DataFrame") for name in frames)
        yield from databases
    elif lead.endswith(" function"):
        yield from _functions(environment)
    else:
        columns = _columns(names, "")
        yield from columns
        yield from (_named(name, "column") for name in aliases_at_end(place.before))
        yield from (_named(source.alias, "table") for source in names.sources if source.alias.isidentifier())
        if typed or not columns:
            yield from _keywords(typed)
            yield from _functions(environment) if lead.strip() else ()
        return
    yield from _keywords(typed) if typed and lead.split()[-1] not in ("from", "join", "use") else ()


def _python_variables(environment: Environment) -> Iterator[tuple[str, object]]:
    """Without IPython's own, such as `_3` and `Out`."""
    variables = environment.python_variables().items()
    return ((name, value) for name, value in variables if not name.startswith("_") and name not in ("In", "Out"))


def _may_be_literal(value: object) -> bool:
    return not (callable(value) or isinstance(value, ModuleType | pd.DataFrame))


def _paths(folder: str, is_local: bool, environment: Environment) -> list[Candidate]:
    """What a folder holds, on this machine or in the warehouse's `dfs/`. A server's files are not known."""
    if environment.server:
        return []
    location = location_of(with_values(folder, environment), local=is_local)
    with suppress(OSError), os.scandir(path_in(environment.warehouse.dfs, location)) as entries:
        return sorted(Candidate(each.name + "/" * each.is_dir(), "path") for each in entries if each.name[0] != ".")
    return []


def _named(name: str, kind: str, detail: str = "") -> Candidate:
    return Candidate(backticked_if_needed(name), kind, detail)


def _columns(names: Names, qualifier: str) -> list[Candidate]:
    return [_named(name, "column", str(type_ or "")) for name, type_ in names.columns(qualifier).items()]


def _keywords(typed: str) -> Iterator[Candidate]:
    return (Candidate(word.lower() if typed.islower() else word, "keyword") for word in KEYWORDS)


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
    if not without_leading_comments(cell).lstrip().startswith("%%exercise"):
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
    now, default = environment.settings.get(name) or "", environment.settings.defaults.get(name, "")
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
