"""Running a `dfs` command or a `!command`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from itertools import takewhile

from hive_kernel.commands.dfs.calls import COMMANDS, Call, command
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.context import Context
from hive_kernel.errors import ExecutionError, UnsupportedError, did_you_mean
from hive_kernel.metastore.catalog import WAREHOUSE_LOCATION
from hive_kernel.result import Result
from hive_kernel.syntax.commands.shell import Dfs, Shell
from hive_kernel.warehouse import Warehouse
from hive_kernel.warehouse.failures import explaining_failures
from hive_kernel.warehouse.files import legible
from hive_kernel.warehouse.locations import location_of
from hive_kernel.warehouse.programs import require_read_only

_LISTING = "dfs -help; lists the commands that there are."
_NOT_BUILT = frozenset(
    ["checksum", "df", "expunge", "truncate", "getfacl", "setfacl", "getfattr", "setfattr"]
    + [f"{verb}Snapshot" for verb in ("create", "delete", "rename")]
)


@handles(Dfs)
def run_dfs(statement: Dfs, environment: Environment, context: Context) -> Result:
    warehouse = environment.warehouse
    call = _call(statement.words or ("-help",), warehouse, context)
    action, writes = COMMANDS[call.name].action, COMMANDS[call.name].writes
    _make_usual_directories(warehouse)
    with explaining_failures(warehouse.dfs), warehouse.writing() if writes else warehouse.reading():
        lines = [legible(line) for line in action(call) or ()]
    if statement.piped_to:
        return _output("output", _shell(statement.piped_to, lines, context))
    return _output("DFS Output", lines)


@handles(Shell)
def run_shell(statement: Shell, environment: Environment, context: Context) -> Result:
    return _output("output", _shell(statement.command, (), context))


@command("help usage", "", "[command]")
def usage(call: Call) -> Iterable[str]:
    wanted = [name for name in sorted(COMMANDS) if name in call.arguments] or sorted(COMMANDS)
    return (f"-{name} {COMMANDS[name].usage}" for name in wanted)


def _call(words: Sequence[str], warehouse: Warehouse, context: Context) -> Call:
    name = words[0].removeprefix("-")
    if name in _NOT_BUILT:
        raise UnsupportedError(f"dfs -{name} is not built here", hint=_LISTING)
    if name not in COMMANDS:
        raise ExecutionError(f"{words[0]}: Unknown command", hint=did_you_mean(name, COMMANDS) or _LISTING)
    hint = f"dfs -{name} {COMMANDS[name].usage}"
    if name == words[0]:
        raise ExecutionError(f"{name}: Unknown command", hint=f"It begins with a dash: {hint}")
    flags = [word[1:] for word in takewhile(lambda word: word.startswith("-"), words[1:])]
    arguments = words[1 + len(flags) :]
    for flag in flags:
        if flag not in COMMANDS[name].flags:
            raise ExecutionError(f"-{name}: Illegal option -{flag}", hint=hint)
    if not COMMANDS[name].accepts(len(arguments)):
        raise ExecutionError(f"-{name}: Wrong number of arguments", hint=hint)
    return Call(name, frozenset(flags), arguments, warehouse, context)


def _make_usual_directories(warehouse: Warehouse) -> None:
    """Those that a course's cluster has from the start."""
    usual = ("/tmp", WAREHOUSE_LOCATION, location_of("."))
    missing = [location for location in usual if not warehouse.path_of(location).exists()]
    if missing and (os.access(warehouse.folder, os.W_OK) or not warehouse.folder.exists()):
        with warehouse.writing() as transaction:
            for location in missing:
                transaction.make_directory(location)


def _shell(line: str, input_lines: Sequence[str], context: Context) -> list[str]:
    from subprocess import PIPE, STDOUT, run

    if context.confined_to:
        require_read_only(line)
    fed = "".join(f"{each}\n" for each in input_lines)
    try:
        done = run(  # As text, the pipes are in the system's encoding, which on Windows is not UTF-8.
            line, shell=True, input=fed, stdout=PIPE, stderr=STDOUT, text=True, errors="replace", check=False
        )
    except (OSError, ValueError) as error:
        raise ExecutionError(f"Exception raised from Shell command: {error}") from None
    if done.returncode:
        raise ExecutionError(f"Command failed with exit code = {done.returncode}\n{done.stdout[-2000:]}".rstrip())
    return done.stdout.splitlines()


def _output(heading: str, lines: Sequence[str]) -> Result:
    return Result.listing([heading], zip(lines), layout=lines) if lines else Result()
