"""Declaring a `dfs` command, and what one is given."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hive_kernel.context import Context
from hive_kernel.errors import ExecutionError
from hive_kernel.warehouse import Warehouse
from hive_kernel.warehouse.globs import matching
from hive_kernel.warehouse.locations import is_local, local_twin, location_of


@dataclass(frozen=True)
class Call:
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
            if not (locations := matching(self.warehouse.dfs, location)) and not may_be_absent:
                twin = None if is_local(location) else local_twin(pattern)
                hint = twin and f"That is a path in the warehouse's dfs/. The one on this computer is {twin}"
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


COMMANDS: dict[str, Command] = {}


def command(names: str, flags: str, arguments: str, *, writes: bool = False) -> Callable[[Action], Action]:
    """Declare the function that runs these commands and gives the lines that they print."""

    def declare(action: Action) -> Action:
        COMMANDS.update(dict.fromkeys(names.split(), Command(action, flags.split(), arguments.split(), writes)))
        return action

    return declare
