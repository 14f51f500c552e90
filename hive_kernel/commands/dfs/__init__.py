"""`dfs`, which is Hadoop's file system shell on the warehouse's own `dfs/`, and `!command`. No host is contacted."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core import sandbox
from hive_kernel.core.context import Context
from hive_kernel.core.errors import ExecutionError, UnsupportedError, did_you_mean
from hive_kernel.sql.commands.session import Dfs, Shell
from hive_kernel.storage.metastore.catalog import WAREHOUSE_LOCATION
from hive_kernel.storage.warehouse import Warehouse
from hive_kernel.storage.warehouse.confinement import require_read_only
from hive_kernel.storage.warehouse.files import explain_os_errors, printable_name
from hive_kernel.storage.warehouse.locations import expand_glob, is_local, local_uri_if_exists, location_of

_COMMANDS: dict[str, Command] = {}

_LISTING = "dfs -help; lists the commands that there are."
_UNSUPPORTED = frozenset(
    ["checksum", "df", "expunge", "truncate", "getfacl", "setfacl", "getfattr", "setfattr"]
    + [f"{verb}Snapshot" for verb in ("create", "delete", "rename")]
)


@dataclass(frozen=True)
class Call:
    """One invocation of a `dfs` command."""

    name: str
    flags: frozenset[str]
    arguments: Sequence[str]
    warehouse: Warehouse
    context: Context

    def path(self, location: str) -> Path:
        return self.warehouse.path_of(location)

    def matches(self, patterns: Iterable[str], *, local: bool = False, may_be_absent: bool = False) -> list[str]:
        found = []
        for pattern in patterns:
            location = location_of(pattern, local=local)
            if not (locations := expand_glob(self.warehouse.dfs, location)) and not may_be_absent:
                local_uri = None if is_local(location) else local_uri_if_exists(pattern)
                hint = local_uri and f"That is a path in the warehouse's dfs/. The one on this computer is {local_uri}"
                raise self.failure(pattern, "No such file or directory", hint)
            found += locations
        return found

    def failure(self, path: str, reason: str, hint: str | None = None) -> ExecutionError:
        return ExecutionError(f"{self.name}: `{path}': {reason}", hint=hint)


Action = Callable[[Call], Iterable[str] | None]


class Command(NamedTuple):
    action: Action
    flags: Sequence[str]
    arguments: Sequence[str]
    writes: bool

    @property
    def usage(self) -> str:
        return " ".join([*(f"[-{flag}]" for flag in self.flags), *self.arguments])

    def accepts(self, count: int) -> bool:
        required = sum(argument.startswith("<") for argument in self.arguments)
        return count >= required and ("..." in self.arguments or count <= len(self.arguments))


def command(names: str, flags: str, arguments: str, *, writes: bool = False) -> Callable[[Action], Action]:
    """Register the function that runs these commands and returns the lines that they print."""

    def declare(action: Action) -> Action:
        _COMMANDS.update(dict.fromkeys(names.split(), Command(action, flags.split(), arguments.split(), writes)))
        return action

    return declare


@handles(Dfs)
def run_dfs(statement: Dfs, environment: Environment, context: Context) -> Result:
    warehouse = environment.warehouse
    call = _parse_call(statement.words or ("-help",), warehouse, context)
    action, writes = _COMMANDS[call.name].action, _COMMANDS[call.name].writes
    _make_default_directories(warehouse)
    with explain_os_errors(warehouse.dfs), warehouse.writing() if writes else warehouse.reading():
        lines = [printable_name(line) for line in action(call) or ()]
    if statement.piped_to:
        return _output("output", _run_in_shell(statement.piped_to, lines, context))
    return _output("DFS Output", lines)


@handles(Shell)
def run_shell(statement: Shell, environment: Environment, context: Context) -> Result:
    return _output("output", _run_in_shell(statement.command, (), context))


@command("help usage", "", "[command]")
def usage(call: Call) -> Iterable[str]:
    wanted = [name for name in sorted(_COMMANDS) if name in call.arguments] or sorted(_COMMANDS)
    return (f"-{name} {_COMMANDS[name].usage}" for name in wanted)


def _parse_call(words: Sequence[str], warehouse: Warehouse, context: Context) -> Call:
    name = words[0].removeprefix("-")
    if name in _UNSUPPORTED:
        raise UnsupportedError(f"dfs -{name} is not built here", hint=_LISTING)
    if name not in _COMMANDS:
        raise ExecutionError(f"{words[0]}: Unknown command", hint=did_you_mean(name, _COMMANDS) or _LISTING)
    hint = f"dfs -{name} {_COMMANDS[name].usage}"
    if name == words[0]:
        raise ExecutionError(f"{name}: Unknown command", hint=f"It begins with a dash: {hint}")
    flags = [word[1:] for word in takewhile(lambda word: word.startswith("-"), words[1:])]
    arguments = words[1 + len(flags) :]
    for flag in flags:
        if flag not in _COMMANDS[name].flags:
            raise ExecutionError(f"-{name}: Illegal option -{flag}", hint=hint)
    if not _COMMANDS[name].accepts(len(arguments)):
        raise ExecutionError(f"-{name}: Wrong number of arguments", hint=hint)
    return Call(name, frozenset(flags), arguments, warehouse, context)


def _make_default_directories(warehouse: Warehouse) -> None:
    """Create the directories that a course's cluster has from the start."""
    usual = ("/tmp", WAREHOUSE_LOCATION, location_of("."))
    missing = [location for location in usual if not warehouse.path_of(location).exists()]
    if missing and (os.access(warehouse.folder, os.W_OK) or not warehouse.folder.exists()):
        with warehouse.writing() as transaction:
            for location in missing:
                transaction.make_directory(location)


def _run_in_shell(line: str, input_lines: Sequence[str], context: Context) -> list[str]:
    from subprocess import PIPE, STDOUT, run

    sandbox.forbid("running a shell command")
    if context.confined_to:
        require_read_only(line)
    stdin = "".join(f"{each}\n" for each in input_lines)
    try:
        done = run(  # As text, the pipes are in the system's encoding, which on Windows is not UTF-8.
            line, shell=True, input=stdin, stdout=PIPE, stderr=STDOUT, text=True, errors="replace", check=False
        )
    except (OSError, ValueError) as error:
        raise ExecutionError(f"Exception raised from Shell command: {error}") from None
    if done.returncode:
        raise ExecutionError(f"Command failed with exit code = {done.returncode}\n{done.stdout[-2000:]}".rstrip())
    return done.stdout.splitlines()


def _output(heading: str, lines: Sequence[str]) -> Result:
    return Result.listing([heading], zip(lines), layout=lines) if lines else Result()
