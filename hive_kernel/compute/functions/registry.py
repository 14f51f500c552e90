"""The decorators that declare a built-in function, and the table that they fill."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from hive_kernel.compute.functions.kinds import (
    AggregateFunction,
    Example,
    Function,
    Kernel,
    ScalarFunction,
    TableFunction,
    WindowFunction,
)
from hive_kernel.compute.functions.signatures import Typing, fixed
from hive_kernel.core.datatypes import DataType

Body = TypeVar("Body", bound=Callable[..., Any])

BUILT_INS: dict[str, Function] = {}


def register(function: Function) -> None:
    for spelling in (function.name, *function.aliases):
        assert spelling not in BUILT_INS, f"{spelling} is declared twice"
        BUILT_INS[spelling] = function


class Declarer:
    """Declares functions of one kind. The body's parameters and docstring become the function's help."""

    def __init__(self, kind: Callable[..., Function], leading_parameters: int) -> None:
        self._kind = kind
        self._leading_parameters = leading_parameters

    def __call__(
        self,
        names: str,
        takes: Sequence[DataType] | Typing,
        *,
        returns: DataType | None = None,
        example: tuple[str, str],
        usage: str | None = None,
        **traits: Any,
    ) -> Callable[[Body], Body]:
        """`names` are the name and its aliases, split by spaces; `traits` are fields of the kind.

        `takes` is a list of types, which goes with `returns`, or a rule that works both out from the call.
        With a list, a parameter that has a default is optional and `*rest` repeats the last type.
        """
        name, *aliases = names.split()

        def declare(body: Body) -> Body:
            parameters, least, rest = self._parameters_of(kernel := Kernel(body))
            if callable(takes):
                typing = takes
            else:
                assert returns is not None
                typing = fixed(takes, returns, least, variadic=rest is not None)
            spelled = [*parameters[:least], *(f"[{optional}]" for optional in parameters[least:])]
            function = self._kind(
                name=name,
                aliases=tuple(aliases),
                typing=typing,
                kernel=kernel,
                family=body.__module__.removeprefix(f"{__package__}.").partition(".")[0],
                usage=usage or f"{name}({', '.join([*spelled, f'{rest}...'] if rest else spelled)})",
                description=inspect.cleandoc(body.__doc__ or ""),
                example=Example(*example),
                **traits,
            )
            register(function)
            return body

        return declare

    def _parameters_of(self, kernel: Kernel[Any]) -> tuple[Sequence[str], int, str | None]:
        """The names of the arguments, how many are required, and the name of `*rest`."""
        specification = kernel.parameters
        names = specification.args[self._leading_parameters :]
        return names, len(names) - len(specification.defaults or ()), specification.varargs


scalar = Declarer(ScalarFunction, leading_parameters=0)
aggregate = Declarer(AggregateFunction, leading_parameters=1)
window = Declarer(WindowFunction, leading_parameters=1)
table = Declarer(TableFunction, leading_parameters=0)
