"""`hiveql`, which takes the `hive` command's place.

Each module in `subcommands` is one more command: `hiveql NAME ...`.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from io import TextIOWrapper

from hive_kernel.cli import subcommands
from hive_kernel.cli.options import parse_options
from hive_kernel.errors import HiveError, ParseError

# As a shell reports a program that a signal has ended.
INTERRUPTED, PIPE_CLOSED = 130, 141
_GENERIC_ERROR = 40000  # Hive's code for an error in compiling that has no code of its own.


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and give its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        return _reporting_errors(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        print("Interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes its streams as it exits, which would fail once more.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return PIPE_CLOSED


def _reporting_errors(arguments: list[str]) -> int:
    try:
        if arguments and arguments[0] in subcommands.names():
            return subcommands.load(arguments[0]).main(arguments[1:])
        options = parse_options(arguments)
        from hive_kernel.cli.running import run

        return run(options)
    except HiveError as error:
        print(error, file=sys.stderr)
        return exit_status(error)


def exit_status(error: HiveError) -> int:
    """Hive exits with the error's code, of which a shell sees the last byte. Here that is never 0."""
    in_compiling = error.kind in (HiveError.kind, ParseError.kind)
    return (error.code or (_GENERIC_ERROR if in_compiling else 1)) % 256 or 1
