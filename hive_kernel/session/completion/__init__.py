"""What may come next at the cursor, help on the name under it, and whether a script is finished.

The text is still being typed and seldom parses, so all of this reads it loosely, and runs none of it.
"""

from __future__ import annotations

import copy
import re

from hive_kernel.commands.environment import Environment
from hive_kernel.compute.functions.scope import help_lines
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings.catalog import OWN_SETTINGS, catalog
from hive_kernel.core.settings.checks import is_known, lack_of_effect
from hive_kernel.session.completion.candidates import Completions, complete, name_before
from hive_kernel.session.completion.reading import Names, Place, is_finished, place_of
from hive_kernel.session.samples import Samples
from hive_kernel.storage.metastore.model import Table

__all__ = ["Completions", "complete", "environment_for", "help_at", "inspection_reply", "is_finished"]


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
    if not is_known(name := environment.settings.current_name(name)):
        return None
    now, default = environment.settings.get(name) or "", catalog().defaults.get(name, "")
    remark = OWN_SETTINGS[name].description if name in OWN_SETTINGS else lack_of_effect(name)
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


# Where a cell's names are looked up.


def environment_for(cell: str, own: Environment) -> Environment:
    """An exercise's answer runs among the samples, whatever the session's database."""
    if not cell.lstrip().startswith("%%exercise"):
        return own
    borrowed = copy.copy(own)
    borrowed.database = Samples.database.name
    return borrowed
