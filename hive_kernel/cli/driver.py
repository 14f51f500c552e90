"""Runs what the options ask for, in the order of Hive's own CliDriver."""

from __future__ import annotations

import os
import sys

from hive_kernel.cli import Options, exit_status
from hive_kernel.cli.console import Console, Quit
from hive_kernel.commands.scripts import decoded_script, read_script
from hive_kernel.core.host import allow_interrupts, guarded
from hive_kernel.session import Session
from hive_kernel.sql.quoting import backticked


def run(options: Options) -> int:
    # A script's exit status is a part of its report. At the prompt, each entry has a guard of its own.
    is_interactive = options.script is None and options.file is None and sys.stdin.isatty()
    return (_run if is_interactive else guarded(_run))(options, is_interactive)


def _run(options: Options, is_interactive: bool) -> int:
    # Read first, so that a missing file is reported before anything has run.
    initial_scripts = [read_script(name, pipes_too=True) for name in options.initial_files or _hiverc_files()]
    script = options.script if options.file is None else read_script(options.file, pipes_too=True)
    with Session(options.warehouse, hive=options.hive) as session:
        console = Console(session)
        try:
            _prepare(console, options, initial_scripts)
            if is_interactive:
                from hive_kernel.cli.prompt import run_prompt

                run_prompt(console)
                return 0
            allow_interrupts()  # Reading the input may wait.
            failure = console.run(decoded_script(sys.stdin.buffer.read(), "The input") if script is None else script)
        except Quit:
            return 0
    return exit_status(failure) if failure else 0


def _prepare(console: Console, options: Options, initial_scripts: list[str]) -> None:
    printer = console.printer
    printer.silent = True
    if options.url:
        printer.end(console.session.router.connect(options.url, options.user))
    console.assign(options.variables, options.settings)
    if options.database:
        console.run(f"USE {backticked(options.database)}")
    printer.verbose = options.verbose
    for script in initial_scripts:
        console.run(script)
    printer.silent = options.silent


def _hiverc_files() -> list[str]:
    """Through `os.path`, which does not raise where the user has no home folder or may not look into it."""
    folders = filter(None, [os.environ.get("HIVE_CONF_DIR"), "~"])
    return list(filter(os.path.isfile, (os.path.expanduser(f"{folder}/.hiverc") for folder in folders)))  # noqa: PTH111
