"""ADD, LIST and DELETE of the files that functions and scripts need."""

from __future__ import annotations

import os
from pathlib import Path

from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.context import Context
from hive_kernel.errors import ExecutionError
from hive_kernel.functions.python.loading import PYTHON_WAY
from hive_kernel.result import Result
from hive_kernel.syntax.commands.functions import ResourceCommand
from hive_kernel.warehouse.locations import location_of
from hive_kernel.wording import counted


@handles(ResourceCommand)
def run_resource_command(statement: ResourceCommand, environment: Environment, context: Context) -> Result:
    kind, resources = statement.kind, environment.resources
    named = [environment.warehouse.path_of(resource_location(text)) for text in statement.paths]
    if statement.verb == "add":
        return _add(named, kind, environment, context)
    chosen = [path for path, its_kind in resources.items() if its_kind == kind and (not named or path in named)]
    if statement.verb == "list":
        return Result.listing(["resource"], [[str(path)] for path in chosen])
    for path in chosen:
        del resources[path]
    return Result(summary=f"Took {counted(len(chosen), kind)} off the session's list")


def resource_location(text: str) -> str:
    """Unlike a table's location, a resource with no scheme is on the real file system."""
    return location_of(text, local=not text.lower().startswith("hdfs:"))


def _add(paths: list[Path], kind: str, environment: Environment, context: Context) -> Result:
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists() may raise
            hint = PYTHON_WAY if kind == "jar" else f"Paths start from {Path.cwd()}."
            raise ExecutionError(f"{path} does not exist", hint=hint)
    if kind == "jar":
        context.notify(f"A jar has no effect. {PYTHON_WAY}")
    environment.resources.update(dict.fromkeys(paths, kind))
    return Result(summary=f"Added {', '.join(path.name for path in paths)}")
