"""Which handler runs each kind of statement."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from hive_kernel import commands
from hive_kernel.commands.environment import Environment
from hive_kernel.context import Context
from hive_kernel.result import Result
from hive_kernel.syntax.tree import Statement

Parsed = TypeVar("Parsed", bound=Statement)
Handler = Callable[[Parsed, Environment, Context], Result]

_HANDLERS: dict[type[Statement], Handler[Any]] = {}


def handles(*kinds: type[Parsed]) -> Callable[[Handler[Parsed]], Handler[Parsed]]:
    """Declare the function that runs statements of these kinds."""

    def declare(handler: Handler[Parsed]) -> Handler[Parsed]:
        _HANDLERS.update(dict.fromkeys(kinds, handler))
        return handler

    return declare


def execute(statement: Statement, environment: Environment, context: Context) -> Result:
    _declare_handlers()
    return _HANDLERS[type(statement)](statement, environment, context)


@cache
def _declare_handlers() -> None:
    for module in pkgutil.walk_packages(commands.__path__, f"{commands.__name__}."):
        importlib.import_module(module.name)
