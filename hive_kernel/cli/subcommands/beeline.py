"""Run HiveQL with Beeline's options, output and exit status."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from hive_kernel.cli.beeline.console import BeelineConsole
from hive_kernel.cli.beeline.options import Options, parse_options
from hive_kernel.cli.console import Quit
from hive_kernel.commands.scripts import decoded_script, read_script
from hive_kernel.core.errors import HiveError
from hive_kernel.core.host import allow_interrupts, guarded
from hive_kernel.session import Session

_SCRIPT_FAILED = 2
_MAX_STATUS = 125


def main(arguments: Sequence[str]) -> int:
    options = parse_options(arguments)
    is_interactive = not options.scripts and options.file is None and sys.stdin.isatty()
    return (_run if is_interactive else guarded(_run))(options, is_interactive)


def _run(options: Options, is_interactive: bool) -> int:
    with Session(options.warehouse, hive=options.hive) as session:
        console, failures = BeelineConsole(session, options.preferences), 0
        try:
            script = None if options.file is None else read_script(options.file, pipes_too=True)
            _prepare(console, options)
            if options.scripts:
                for each in options.scripts:
                    failures += not _succeeds(console, each)
            elif is_interactive:
                from hive_kernel.cli.prompt import run_prompt

                run_prompt(console)
            else:
                allow_interrupts()  # Reading the input may wait.
                console.run(decoded_script(sys.stdin.buffer.read(), "The input") if script is None else script)
        except Quit:
            pass
        except HiveError as error:
            console.report(error)
            return 1 if options.scripts else _SCRIPT_FAILED
    return min(failures, _MAX_STATUS)


def _prepare(console: BeelineConsole, options: Options) -> None:
    initial_scripts = [read_script(name, pipes_too=True) for name in options.initial_files]
    password = options.password
    if options.password_file is not None:
        password = read_script(options.password_file, pipes_too=True).strip()
    if options.url:
        console.printer.end(console.connect(options.url, options.user, password))
    console.assign(options.variables, options.settings)
    for script in initial_scripts:
        console.run(script)


def _succeeds(console: BeelineConsole, script: str) -> bool:
    """In Beeline an error ends its own `-e`, even with `--force`, and no other."""
    try:
        console.run(script, may_go_on=False)
    except HiveError as error:
        console.report(error)
        return False
    return True
