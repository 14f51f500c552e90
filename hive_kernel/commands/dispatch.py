"""Which handler runs each kind of statement."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.context import Context
from hive_kernel.core.host import load_all_in
from hive_kernel.sql.tree import Statement

Parsed = TypeVar("Parsed", bound=Statement)
Handler = Callable[[Parsed, Environment, Context], Result]

_HANDLERS: dict[type[Statement], Handler[Any]] = {}


def handles(*kinds: type[Parsed]) -> Callable[[Handler[Parsed]], Handler[Parsed]]:
    """Register the function that runs statements of these kinds."""

    def declare(handler: Handler[Parsed]) -> Handler[Parsed]:
        _HANDLERS.update(dict.fromkeys(kinds, handler))
        return handler

    return declare


def execute(statement: Statement, environment: Environment, context: Context) -> Result:
    load_all_in("hive_kernel.commands")
    with context.spills:
        result = _HANDLERS[type(statement)](statement, environment, context)
    result.statistics.spilled_bytes = context.spills.size
    return result
