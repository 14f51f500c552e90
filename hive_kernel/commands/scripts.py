"""Reading a script and running it, one statement after another."""

from __future__ import annotations

import os
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from hive_kernel.commands.dispatch import execute
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.hints import improve_hint
from hive_kernel.commands.result import Result
from hive_kernel.commands.settings import unset_variable, with_values
from hive_kernel.core.context import Context
from hive_kernel.core.errors import DdlError, ExecutionError, HiveError, ParseError
from hive_kernel.core.host import PausedGarbageCollector, RaisedRecursionLimit, allow_interrupts, is_interrupt_pending
from hive_kernel.core.memory import within_memory
from hive_kernel.core.versions import DDL_RETURN_CODES
from hive_kernel.sql import parse_statement
from hive_kernel.sql.commands.session import RunScript, SetValue
from hive_kernel.sql.script import SourceText, refuse_prompt, split_script
from hive_kernel.storage.warehouse.locations import location_of, path_in

Progress = Callable[[int, int], None] | None
OnFailure = Callable[[HiveError], object] | None

MAX_SOURCE_DEPTH = 40


@within_memory()
def read_script(name: str, *, pipes_too: bool = False) -> str:
    """`name` is a path or a `file:` URI. A pipe or a device is read only on request, as it may never end."""
    path = path_in(Path(), location_of(name, local=True))
    if not (pipes_too or os.path.isfile(path)):  # noqa: PTH113 - Path.is_file() may raise
        hint = "The path takes no quotes." if name.startswith(("'", '"')) else f"Paths start from {Path.cwd()}."
        raise ExecutionError(f"File: {name} is not a file.", hint=hint)
    try:
        return decoded_script(path.read_bytes(), name)
    except OSError as error:
        raise ExecutionError(f"Could not open input file for reading. ({name}: {error.strerror})") from None


def decoded_script(script: bytes, name: str) -> str:
    try:
        return script.decode().replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise ExecutionError(f"{name} is not in UTF-8.", hint="Save it again with that encoding.") from None


def run_script(
    script: str, environment: Environment, on_progress: Progress = None, on_error: OnFailure = None
) -> Iterator[Result]:
    """Each statement's result as soon as it has run. The first error ends the script, unless `on_error` takes it."""
    for source in split_script(script):
        try:
            yield from run_source(source, environment, on_progress)
        except HiveError as error:
            if on_error is None:
                raise
            on_error(error)


def run_source(source: SourceText, environment: Environment, on_progress: Progress) -> Iterator[Result]:
    """One statement's result, or those of the file that it runs."""
    allow_interrupts()
    refuse_prompt(source)
    environment.on_statement(source.text)
    context = environment.new_context()
    context.on_progress = on_progress
    try:
        with RaisedRecursionLimit(), within_memory(context.output_estimates):
            outcome = _run_statement(source, environment, context)
    except KeyboardInterrupt as interrupt:
        # An interrupt inside `__enter__` or `__exit__` leaves that block's locks held while a frame refers to it.
        traceback.clear_frames(interrupt.__traceback__)
        raise
    if isinstance(outcome, Result):
        yield outcome
    else:
        yield from _run_file(outcome, environment, on_progress)


def _run_statement(source: SourceText, environment: Environment, context: Context) -> Result | RunScript:
    started = time.perf_counter()
    text, unset = source.text, None
    try:
        if "${" in text:
            text = with_values(text, environment)
            unset = unset_variable(text, environment)
            if unset and environment.refuses_unset_variables:
                raise HiveError(unset.text.replace(", so it stays as it is", ""), hint=unset.fix)
        if (routed := environment.route(text, context)) is not None:
            # These say that rows are missing or a password is exposed, so no setting silences them.
            routed.notices = [*routed.notices, *context.notices, *filter(None, [unset])]
            routed.statistics.seconds = time.perf_counter() - started
            return routed
        with PausedGarbageCollector():
            statement = parse_statement(text, context.settings)
        if isinstance(statement, RunScript):
            return statement
        result = execute(statement, environment, context)
    except HiveError as error:
        if unset and isinstance(error, ParseError) and error.span and "$" in text[slice(*error.span)]:
            error.hint = str(unset)
        else:
            improve_hint(error, text, environment)
        if isinstance(error, DdlError) and context.settings.has(DDL_RETURN_CODES):
            error.show_return_code()
        error.within(text, source.line)
        raise
    if unset and not isinstance(statement, SetValue):
        context.notices.append(unset)
    if is_interrupt_pending():
        context.notify("The interrupt came too late to stop this statement, which ran to its end.")
    wanted = environment.settings.flag("hive_kernel.notices")
    result.notices = [*result.notices, *context.notices] if wanted else []
    result.statistics.seconds = time.perf_counter() - started
    return result


def _run_file(source: RunScript, environment: Environment, on_progress: Progress) -> Iterator[Result]:
    path = source.path
    if len(environment.sourcing) >= MAX_SOURCE_DEPTH:
        raise HiveError(f"SOURCE nests more than {MAX_SOURCE_DEPTH} files deep", hint=f"Does {path} run itself?")
    script = read_script(path)
    environment.sourcing.append(path)
    try:
        yield from run_script(script, environment, on_progress)
    except HiveError as error:
        if error.statement is not None and error.script_path is None:
            error.script_path = path
            error.message += f" (in the file {path})"
        raise
    finally:
        environment.sourcing.pop()
