"""The way back for the files of a table that was dropped."""

from __future__ import annotations

import re
import shlex

from hive_kernel.commands.environment import Environment
from hive_kernel.core.errors import HiveError
from hive_kernel.sql.quoting import quoted_table_name
from hive_kernel.storage.metastore.model import Database
from hive_kernel.storage.warehouse.locations import database_location, parent, table_location

_NOT_FOUND = re.compile(r"Table not found '(?:(\w+)\.)?([^']+)'")


def trash_hint(error: HiveError, environment: Environment) -> str | None:
    """For a missing table, if the trash has the directory that it would have by default."""
    if not (missing := _NOT_FOUND.fullmatch(error.message)):
        return None
    warehouse, database, name = environment.warehouse, missing[1] or environment.database, missing[2]
    if warehouse.metastore.damage_to(database, name):  # One command puts the samples back.
        return None
    home = warehouse.metastore.find_database(database) or Database(name=database, location=database_location(database))
    location = table_location(home, name)
    if warehouse.path_of(location).exists() or not (kept := warehouse.trash.find(location)):
        return None
    steps = f"dfs -mv {shlex.quote(kept)} {shlex.quote(location)};"
    if not warehouse.path_of(parent(location)).exists():
        steps = f"dfs -mkdir -p {shlex.quote(parent(location))}; {steps}"
    hint = f"The files of a table of that name are in the trash. To get them back, run {steps} and then create it again"
    if any(each.is_dir() for each in warehouse.path_of(kept).glob("*=*")):
        return f"{hint}. To find its partitions, run MSCK REPAIR TABLE {quoted_table_name(f'{database}.{name}')};"
    return f"{hint}."
