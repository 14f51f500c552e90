"""`hiveql NAME ARGUMENTS` calls `main(ARGUMENTS)` in the module here that has that name.

`main` gives the exit status. A HiveError, Ctrl-C and a closed pipe are handled for it. The first line of
the module's docstring is its line in `hiveql --help`.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, cast


class Subcommand(Protocol):
    def main(self, arguments: Sequence[str]) -> int: ...


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]


def load(name: str) -> Subcommand:
    return cast(Subcommand, import_module(f"{__name__}.{name}"))


def summary(name: str) -> str:
    return (load(name).__doc__ or "").partition("\n")[0]
