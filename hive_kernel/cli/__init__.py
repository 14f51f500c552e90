"""`hiveql`, which takes the `hive` command's place.

Each module in `subcommands` is one more command: `hiveql NAME ...`.
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from io import TextIOWrapper

from hive_kernel.cli import subcommands
from hive_kernel.cli.arguments import are_beelines, name_and_value
from hive_kernel.core.errors import HiveError, ParseError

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
    except KeyboardInterrupt as interrupt:
        print("Interrupted", *getattr(interrupt, "__notes__", ()), sep="\n", file=sys.stderr)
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
        if are_beelines(arguments):
            return subcommands.load("beeline").main(arguments)
        options = _parse_options(arguments)
        from hive_kernel.cli.driver import run

        return run(options)
    except HiveError as error:
        print(error, file=sys.stderr)
        return exit_status(error)


def exit_status(error: HiveError) -> int:
    """Hive exits with the error's code, of which a shell sees the last byte. Here that is never 0."""
    in_compiling = error.kind in (HiveError.kind, ParseError.kind)
    return (error.code or (_GENERIC_ERROR if in_compiling else 1)) % 256 or 1


# The `hive` command's options, and Beeline's for a server.


@dataclass(frozen=True)
class Options:
    script: str | None
    file: str | None
    initial_files: Sequence[str]
    variables: Sequence[tuple[str, str]]
    settings: Sequence[tuple[str, str]]
    database: str | None
    silent: bool
    verbose: bool
    url: str | None
    user: str | None
    warehouse: str | None
    hive: str


class _Parser(argparse.ArgumentParser):
    def format_help(self) -> str:
        """Only help imports the subcommands."""
        lines = [f"  hiveql {name:15}{subcommands.summary(name)}\n" for name in subcommands.names()]
        return super().format_help() + ("\nother commands:\n" + "".join(lines) if lines else "")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"HiveQL Notebook {version('hiveql-notebook')}")
        parser.exit()


def _parse_options(arguments: Sequence[str]) -> Options:
    parser = _parser()
    given, unknown = parser.parse_known_args(arguments)
    if unknown:  # Only the first is quoted: in Beeline's commands, a password may follow.
        parser.error(f"unrecognized argument: {unknown[0].partition('=')[0]}")
    options = vars(given)
    host, port = options.pop("host"), options.pop("port")
    if port is not None and not (host and port.isdecimal()):
        parser.error("-p is the port that goes with -h, or the password that goes with -u")
    if host:
        options["url"] = f"jdbc:hive2://{f'[{host}]' if host.count(':') > 1 else host}{f':{port}' if port else ''}"
    if options["user"] and not options["url"]:
        parser.error("-n goes with -u or -h")
    return Options(**options)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="hiveql",
        usage="hiveql [-e STATEMENTS | -f FILE] [OPTIONS]",
        description="Run HiveQL, as the hive command does. With no script, read standard input or prompt.",
        add_help=False,
        allow_abbrev=False,
    )
    script = parser.add_mutually_exclusive_group()
    script.add_argument("-e", dest="script", metavar="STATEMENTS", help="run these statements")
    script.add_argument("-f", dest="file", metavar="FILE", help="run this file")
    add = parser.add_argument
    add("-i", dest="initial_files", action="append", default=[], metavar="FILE", help="run this file first")
    # Hive takes its long options with one dash too, and courses often write them so.
    for names, destination, purpose in [
        (("-d", "--define", "--hivevar"), "variables", "set the variable ${NAME}"),
        (("--hiveconf",), "settings", "change a setting"),
    ]:
        for flags, shown in [(names, purpose), (_with_one_dash(names), argparse.SUPPRESS)]:
            add(
                *flags,
                dest=destination,
                action="append",
                default=[],
                type=name_and_value,
                metavar="NAME=VALUE",
                help=shown,
            )
    add("--hive", default="2.3", metavar="VERSION", help="answer as this Hive: 2.3 (the default), 3.1 or 4")
    add("--database", metavar="NAME", help="start in this database")
    add("-database", help=argparse.SUPPRESS)
    add("-S", "--silent", action="store_true", help="print only rows, notices and errors")
    add("-v", "--verbose", action="store_true", help="echo each statement")
    server = parser.add_mutually_exclusive_group()
    server.add_argument("-h", dest="host", help="run on the HiveServer2 at this host (for help: -H)")
    server.add_argument("-u", dest="url", help="or at this URL: jdbc:hive2://host:10000/database")
    add("-p", dest="port", help="the port for -h; 10000 by default")
    add("-n", dest="user", help="the user on the server")
    add("--warehouse", metavar="FOLDER", help="the local warehouse; by default the nearest hive-warehouse")
    add("--version", action=_Version, nargs=0, default=argparse.SUPPRESS, help="print the version")
    add("-H", "--help", action="help", help="print this")
    return parser


def _with_one_dash(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name[1:] for name in names if name.startswith("--"))
