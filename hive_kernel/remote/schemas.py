"""What the protocol leaves out of a column's type: the parts of an array, a map or a struct."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hive_kernel.core.datatypes import DataType
from hive_kernel.core.errors import HiveError
from hive_kernel.remote.errors import ServerError
from hive_kernel.sql import parse_type_name
from hive_kernel.sql.quoting import backticked
from hive_kernel.sql.tokens import QUOTED

_FIELD_NAME = re.compile(r"(?<=[<,])\s*([^<>,:`]+):")
_SPARK_TYPE_NAMES = {"timestamp_ntz": "timestamp", "void": "string", " not null": ""}
_SPARK_TYPE_NAME = re.compile(rf"(?:{'|'.join(_SPARK_TYPE_NAMES)})(?=[>,]|\Z)", re.IGNORECASE)

# Runs a statement on the server, and gives its rows as text.
Ask = Callable[[str], Sequence[Sequence[str]]]

_TEMPORAL_KEY = re.compile(r"(?<=map<)(?:date|timestamp|timestamp_ntz)(?=,)")
_CLAUSE = re.compile(rf"{QUOTED.pattern}|[()]|\b(?:select|from)\b", re.IGNORECASE | re.DOTALL)
_MICROSECONDS = "'yyyy-MM-dd HH:mm:ss.SSSSSS'"
_JSON_OPTIONS = f"map('timestampFormat', {_MICROSECONDS}, 'timestampNTZFormat', {_MICROSECONDS})"


def parse_server_type(name: str) -> DataType | None:
    """A type as a server writes it, with no quotes around a field's name. None for one that Hive lacks."""
    name = _SPARK_TYPE_NAME.sub(lambda word: _SPARK_TYPE_NAMES[word[0].lower()], name)
    try:
        return parse_type_name(_with_quoted_fields(name))
    except HiveError:
        return None


def _with_quoted_fields(type_name: str) -> str:
    return _FIELD_NAME.sub(lambda field: f"{backticked(field[1])}:", type_name)


class JsonQuery(NamedTuple):
    text: str
    nested_types: dict[int, DataType]  # by position


def spark_query(query: str, ask: Ask) -> JsonQuery:
    """The query with its nested columns as JSON. Spark's own text format escapes no quote in a string."""
    try:
        described = ask(f"DESCRIBE QUERY {query}")
    except ServerError:  # Running the query will say what is wrong, in the user's own terms.
        return JsonQuery(query, {})
    types = {at: parse_server_type(row[1]) for at, row in enumerate(described)}
    nested = {at: type_ for at, type_ in types.items() if type_ and not type_.is_primitive}
    if not nested:
        return JsonQuery(query, {})
    selected = ", ".join(
        f"{_as_json(f'c{at}', row[1]) if at in nested else f'c{at}'} AS {backticked(row[0])}"
        for at, row in enumerate(described)
    )
    return JsonQuery(f"SELECT {selected} FROM ({query}\n) q ({', '.join(f'c{at}' for at in types)})", nested)


def _as_json(column: str, type_name: str) -> str:
    if _TEMPORAL_KEY.search(type_name):  # to_json gives such a key as a count of days or microseconds.
        column = f"CAST({column} AS {_with_quoted_fields(_TEMPORAL_KEY.sub('string', type_name))})"
    return f"to_json({column}, {_JSON_OPTIONS})"


def hive_types(query: str, ask: Ask) -> dict[int, DataType]:
    """Hive names a query's types in the plan for storing its rows. Explaining that stores nothing."""
    try:
        rows = ask(f"EXPLAIN FORMATTED CREATE TEMPORARY TABLE hive_kernel_types AS {_select_first(query)}")
        stages = json.loads("".join(row[0] for row in rows))["STAGE PLANS"].values()
    except (ServerError, ValueError, KeyError):
        return {}
    works = (work for stage in stages for work in [stage, *stage.values()] if "Create Table" in work)
    columns: list[str] = next((work["Create Table"].get("columns:", []) for work in works), [])
    types = {at: parse_server_type(column.partition(" ")[2]) for at, column in enumerate(columns)}
    return {at: type_ for at, type_ in types.items() if type_ and not type_.is_primitive}


def _select_first(query: str) -> str:
    """CREATE TABLE AS takes `FROM t SELECT a` only as a subquery, and WITH only outside one."""
    depth = 0
    for token in _CLAUSE.finditer(query):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if not depth and token[0].lower() == "select":
            break
        if not depth and token[0].lower() == "from":
            return f"{query[: token.start()]}SELECT * FROM ({query[token.start() :]}\n) q"
    return query
