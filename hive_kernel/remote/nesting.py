"""Learning what a query's arrays, maps and structs are made of, which each server tells its own way."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hive_kernel.datatypes import DataType
from hive_kernel.remote.errors import ServerError
from hive_kernel.remote.schemas import named_type, with_quoted_fields
from hive_kernel.syntax.quoting import backticked

# Runs a statement on the server, and gives its rows as text.
Ask = Callable[[str], Sequence[Sequence[str]]]

_TEMPORAL_KEY = re.compile(r"(?<=map<)(?:date|timestamp|timestamp_ntz)(?=,)")
_MICROSECONDS = "'yyyy-MM-dd HH:mm:ss.SSSSSS'"
_JSON_OPTIONS = f"map('timestampFormat', {_MICROSECONDS}, 'timestampNTZFormat', {_MICROSECONDS})"


class JsonQuery(NamedTuple):
    text: str
    nested_types: dict[int, DataType]  # by position


def spark_query(query: str, ask: Ask) -> JsonQuery:
    """The query with its nested columns as JSON. Spark's own spelling escapes no quote in a string."""
    try:
        described = ask(f"DESCRIBE QUERY {query}")
    except ServerError:  # Running the query will say what is wrong, in the user's own terms.
        return JsonQuery(query, {})
    types = {at: named_type(row[1]) for at, row in enumerate(described)}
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
        column = f"CAST({column} AS {with_quoted_fields(_TEMPORAL_KEY.sub('string', type_name))})"
    return f"to_json({column}, {_JSON_OPTIONS})"


def hive_types(query: str, ask: Ask) -> dict[int, DataType]:
    """Hive names a query's types in the plan for storing its rows. Explaining that stores nothing."""
    try:
        rows = ask(f"EXPLAIN FORMATTED CREATE TEMPORARY TABLE hive_kernel_types AS {query}")
        stages = json.loads("".join(row[0] for row in rows))["STAGE PLANS"].values()
    except (ServerError, ValueError, KeyError):
        return {}
    works = (work for stage in stages for work in [stage, *stage.values()] if "Create Table" in work)
    columns: list[str] = next((work["Create Table"].get("columns:", []) for work in works), [])
    types = {at: named_type(column.partition(" ")[2]) for at, column in enumerate(columns)}
    return {at: type_ for at, type_ in types.items() if type_ and not type_.is_primitive}
