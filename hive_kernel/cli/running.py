"""What the options ask for, in the order in which `hive` does it."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from hive_kernel.cli import exit_status
from hive_kernel.cli.console import Console, Quit
from hive_kernel.cli.options import Options
from hive_kernel.commands.dispatch import execute
from hive_kernel.context import Context
from hive_kernel.errors import ExecutionError
from hive_kernel.session import Session
from hive_kernel.syntax.commands.settings import Assignment
from hive_kernel.syntax.quoting import backticked


def run(options: Options) -> int:
    # Read first, so that a file that is missing is told before anything has run.
    initial_scripts = [_read(name) for name in options.initial_files or _hiverc_files()]
    script = options.script if options.file is None else _read(options.file)
    with Session(options.warehouse) as session:
        console = Console(session)
        try:
            _prepare(console, options, initial_scripts)
            if script is None and sys.stdin.isatty():
                from hive_kernel.cli.prompt import converse

                converse(console)
                return 0
            failure = console.run(_decoded(sys.stdin.buffer.read(), "The input") if script is None else script)
        except Quit:
            return 0
    return exit_status(failure) if failure else 0


def _prepare(console: Console, options: Options, initial_scripts: list[str]) -> None:
    environment, printer = console.environment, console.printer
    printer.silent = True
    if options.url:
        printer.end(console.session.router.connect(options.url, options.user))
    environment.variables |= {f"hivevar:{name}": value for name, value in options.variables}
    for name, value in options.settings:
        # Not as a script, in which a value's semicolons and quotes would be read as HiveQL's.
        context = Context(environment.settings)
        if environment.route(f"SET {name}={value}", context) is None:
            execute(Assignment(name, value), environment, context)
        for notice in context.notices:
            printer.say(f"Notice: {notice}")
    if options.database:
        console.run(f"USE {backticked(options.database)}")
    printer.verbose = options.verbose
    for script in initial_scripts:
        console.run(script)
    printer.silent = options.silent


def _hiverc_files() -> list[Path]:
    folders = filter(None, [os.environ.get("HIVE_CONF_DIR"), Path.home()])
    return [path for folder in folders if (path := Path(folder, ".hiverc")).is_file()]


def _read(name: str | Path) -> str:
    """Unlike SOURCE, this takes a pipe too."""
    try:
        return _decoded(Path(str(name).removeprefix("file://")).read_bytes(), str(name))
    except OSError as error:
        raise ExecutionError(f"Could not open input file for reading. ({name}: {error.strerror})") from None


def _decoded(script: bytes, name: str) -> str:
    try:
        return script.decode().replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise ExecutionError(f"{name} is not in UTF-8.", hint="Save it again with that encoding.") from None
