"""The statements about functions, macros and the files that they need."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from pathlib import Path

from hive_kernel.commands.ddl.drop_table import ignores_missing
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.dml.queries import binder_for
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.inspection.show import matching
from hive_kernel.commands.result import Result
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.availability import hive_names, where_available
from hive_kernel.compute.functions.python.loading import PYTHON_WAY
from hive_kernel.compute.functions.scope import Macro, help_lines
from hive_kernel.compute.java import regex
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING
from hive_kernel.core.errors import ExecutionError, HiveError, did_you_mean
from hive_kernel.core.wording import counted
from hive_kernel.planner.logical.binding.expressions import Clause
from hive_kernel.planner.logical.binding.scope import Scope
from hive_kernel.sql import tree
from hive_kernel.sql.commands.functions import (
    CreateFunction,
    CreateMacro,
    DescribeFunction,
    DropFunction,
    ReloadFunctions,
    ResourceCommand,
    ShowFunctions,
)
from hive_kernel.sql.quoting import quoted_table_name
from hive_kernel.storage.metastore.model import StoredFunction
from hive_kernel.storage.warehouse.confinement import require_own_function
from hive_kernel.storage.warehouse.locations import location_of, scheme_of


@handles(ResourceCommand)
def run_resource_command(statement: ResourceCommand, environment: Environment, context: Context) -> Result:
    kind, resources = statement.kind, environment.resources
    if statement.verb == "add" and kind == "jar":
        return _add_jars(statement.paths, environment, context)
    named = [environment.warehouse.path_of(_resource_location(text)) for text in statement.paths]
    if statement.verb == "add":
        return _add(named, kind, environment)
    chosen = [path for path, its_kind in resources.items() if its_kind == kind and (not named or path in named)]
    if statement.verb == "list":
        return Result.listing(["resource"], [[str(path)] for path in chosen])
    for path in chosen:
        del resources[path]
    return Result(summary=f"Took {counted(len(chosen), kind)} off the session's list")


@handles(CreateFunction)
def create_function(statement: CreateFunction, environment: Environment, context: Context) -> Result:
    name = statement.name
    if statement.temporary and name.database:
        raise HiveError("Temporary function cannot be created with a qualified name.", span=name.span)
    for kind, path in statement.resources:
        run_resource_command(ResourceCommand("add", kind, (path,)), environment, context)
    if context.confined_to:
        require_own_function(statement.source, environment.resources)
    if not statement.temporary:
        return _store_function(statement, environment)
    files = list(environment.resources)
    environment.functions.temporary[name.name] = environment.load_function(name.name, statement.source, files)
    return Result(summary=f"Created the temporary function {name}")


@handles(DropFunction)
def drop_function(statement: DropFunction, environment: Environment, context: Context) -> Result:
    name = statement.name
    if statement.temporary:
        dropped = environment.functions.temporary.pop(str(name), None) is not None
    else:
        dropped = _drop_stored_function(name, environment)
    if dropped:
        return Result(summary=f"Dropped {name}")
    if str(name) in hive_names(context.settings):
        raise HiveError(f"Cannot drop native function {name}", code=10301, span=name.span)
    if not ignores_missing(statement.if_exists, context):
        raise HiveError(f"Invalid function {name}", code=10011, span=name.span)
    return Result(summary=f"There is no {'temporary' if statement.temporary else 'permanent'} function {name}")


@handles(ReloadFunctions)
def reload_functions(statement: ReloadFunctions, environment: Environment, context: Context) -> Result:
    environment.stored_functions.reload()
    return Result(summary="Permanent functions will be read again from their files")


@handles(CreateMacro)
def create_macro(statement: CreateMacro, environment: Environment, context: Context) -> Result:
    names = [name for name, _ in statement.parameters]
    if len(set(names)) < len(names):
        raise HiveError(f"At least one parameter name was used more than once [{', '.join(names)}]")
    used = dict.fromkeys(node.name for node in statement.body.walk() if isinstance(node, tree.Name))
    if used.keys() != set(names):
        raise HiveError(
            f"Expected columns [{', '.join(names)}] but found [{', '.join(used)}]",
            hint="A macro's body must use each of its parameters, and no other column.",
        )
    binder = replace(binder_for(environment, context), expanding=(f"{statement.name}()",))
    parameters: dict[str, Expr] = {name: Field(name, type_) for name, type_ in statement.parameters}
    Clause(binder, Scope(), aliases=parameters).bind(statement.body)
    environment.functions.temporary[statement.name] = Macro(statement.name, statement.parameters, statement.body)
    return Result(summary=f"Created the macro {statement.name}")


@handles(ShowFunctions)
def show_functions(statement: ShowFunctions, environment: Environment, context: Context) -> Result:
    names = environment.functions.listed_names()
    if statement.like or statement.pattern is None:
        names = matching(names, statement.pattern, context)
    else:
        names = _matching_regex(names, statement.pattern)
    return Result.listing(["tab_name"], [[name] for name in names])


@handles(DescribeFunction)
def describe_function(statement: DescribeFunction, environment: Environment, context: Context) -> Result:
    name, functions = statement.name, environment.functions
    function = functions.find(name)
    if function is None:
        if name in hive_names(context.settings):
            return Result.listing(["tab_name"], [[f"Hive's function {name} is not built here."]])
        if hint := where_available(name) or did_you_mean(name, functions.names()):
            context.notify(hint)
        return Result.listing(["tab_name"], [[f"Function '{name}' does not exist."]])
    lines = help_lines(function, extended=statement.extended)
    if statement.extended:
        kind = "TEMPORARY" if name in functions.temporary else "BUILTIN" if name in built_ins() else "PERSISTENT"
        lines.append(f"Function type:{kind}")
    return Result.listing(["tab_name"], [[line] for line in lines])


def _resource_location(text: str) -> str:
    """Unlike a table's location, a resource with no scheme is on the real file system."""
    return location_of(text, local=scheme_of(text) in ("", "file"))


def _add_jars(texts: Sequence[str], environment: Environment, context: Context) -> Result:
    """Nothing reads a jar, so one that cannot be found stops no script."""
    found = []
    for text in texts:
        with suppress(HiveError):  # It may be in a repository, or outside a sandbox.
            if os.path.exists(path := environment.warehouse.path_of(_resource_location(text))):  # noqa: PTH110
                found.append(path)
                continue
        context.notify(f"{text} was not found. Hive would stop here, and this goes on without it.")
    context.notify(f"A jar has no effect. {PYTHON_WAY}")
    return _add(found, "jar", environment) if found else Result(summary="Added no jar")


def _add(paths: list[Path], kind: str, environment: Environment) -> Result:
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 - Path.exists() may raise
            raise ExecutionError(f"{path} does not exist", hint=f"Paths start from {Path.cwd()}.")
    environment.resources.update(dict.fromkeys(paths, kind))
    return Result(summary=f"Added {', '.join(path.name for path in paths)}")


def _store_function(statement: CreateFunction, environment: Environment) -> Result:
    name = statement.name
    files = (path for kind, path in statement.resources if kind != "jar")
    stored = StoredFunction(statement.source, tuple(map(_resource_location, files)))
    qualified = f"{name.database or environment.database}.{name.name}"
    try:
        environment.stored_functions.load(qualified, stored)
    except HiveError as error:
        if not stored.locations and environment.resources:
            error.hint = "A permanent function outlasts ADD FILE, so it names its own: ... USING FILE 'path'."
        raise
    with environment.warehouse.writing() as transaction:
        database = transaction.metastore.database(name.database or environment.database, name.span)
        if name.name in database.functions:
            hint = f"Run DROP FUNCTION {quoted_table_name(str(name))}; first."
            raise ExecutionError(f"Function {name.name} already exists", hint=hint)
        transaction.put_database(replace(database, functions={**database.functions, name.name: stored}))
    return Result(summary=f"Created the function {qualified}")


def _drop_stored_function(name: tree.TableName, environment: Environment) -> bool:
    with environment.warehouse.writing() as transaction:
        database = transaction.metastore.find_database(name.database or environment.database)
        if database is None or name.name not in database.functions:
            return False
        others = {key: stored for key, stored in database.functions.items() if key != name.name}
        transaction.put_database(replace(database, functions=others))
    return True


def _matching_regex(names: list[str], pattern: str) -> list[str]:
    try:
        regex.group_count(pattern)
    except ExecutionError:  # Hive lists nothing for a faulty regular expression.
        return []
    return list(compress(names, regex.matches(Column.of(STRING, names), pattern, whole=True).to_list()))
