"""What may come next at the cursor."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hive_kernel.commands.environment import Environment
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings.catalog import HONOURED, OWN_SETTINGS, catalog
from hive_kernel.core.settings.checks import STRICT_MODES
from hive_kernel.session.completion.reading import Names, Place, place_of
from hive_kernel.sql.quoting import RESERVED, backticked_if_needed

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
        return value[2], (Candidate(choice, "value") for choice in _choices(value[1]))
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
    for name in [*sorted(HONOURED), *OWN_SETTINGS, *environment.settings.changed, *sorted(catalog().types)]:
        yield Candidate(name, "setting", environment.settings.get(name) or "")


def _choices(name: str) -> Iterable[str]:
    if catalog().types.get(name) == "BOOLEAN":
        return ("true", "false")
    return ("strict", "nonstrict") if name in STRICT_MODES else catalog().choices.get(name, ())
