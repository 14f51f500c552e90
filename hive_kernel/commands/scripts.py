"""Running a script, one statement after another."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator

from hive_kernel.commands.dispatch import execute
from hive_kernel.commands.environment import Environment
from hive_kernel.context import Context
from hive_kernel.errors import HiveError
from hive_kernel.result import Result
from hive_kernel.syntax import parse_statement
from hive_kernel.syntax.script import SourceText, split_script


def run_script(
    script: str, environment: Environment, on_progress: Callable[[int, int], None] | None = None
) -> Iterator[Result]:
    """Each statement's result as soon as it has run. The first error ends the script."""
    for source in split_script(script):
        yield run_statement(source, environment, on_progress)


def run_statement(
    source: SourceText, environment: Environment, on_progress: Callable[[int, int], None] | None = None
) -> Result:
    started = time.perf_counter()
    context = Context(environment.settings, environment.database, on_progress=on_progress)
    text = source.text
    try:
        result = execute(parse_statement(text), environment, context)
    except HiveError as error:
        error.within(text, source.line)
        raise
    result.notices = [*result.notices, *context.notices]
    result.statistics.seconds = time.perf_counter() - started
    return result
