"""The kinds of function, the decorators that declare a built-in one, and the registry that they fill."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.functions.signatures import Typing, fixed
from hive_kernel.core.datatypes import DataType

Body = TypeVar("Body", bound=Callable[..., Any])

BUILT_INS: dict[str, Function] = {}

Output = TypeVar("Output")


class Example(NamedTuple):
    """An expression, or a whole query, and what it prints. A test runs each."""

    code: str
    prints: str


@dataclass(frozen=True, eq=False)
class Kernel(Generic[Output]):
    """An implementation, which is handed only the extras that it names as keyword-only parameters.

    The extras are `returns` (the result's type), `context` and, for scalars, `length` (the number of rows)
    and `state` (a dict that a non-deterministic call keeps between batches).
    """

    body: Callable[..., Output]

    @cached_property
    def parameters(self) -> inspect.FullArgSpec:
        return inspect.getfullargspec(self.body)

    def __call__(self, *arguments: Any, **extras: Any) -> Output:
        return self.body(*arguments, **{name: extras[name] for name in self.parameters.kwonlyargs if name in extras})


@dataclass(frozen=True, eq=False, kw_only=True)
class Function:
    """One declaration, which feeds the binder, the executor, help and the reference page."""

    name: str
    typing: Typing
    aliases: tuple[str, ...] = ()
    family: str = ""
    usage: str = ""
    description: str = ""
    example: Example | None = None
    # False for one that Hive 2.3 lacks, and that its SHOW FUNCTIONS and the notice about versions should leave out.
    listed: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class ScalarFunction(Function):
    """One value for each row. The kernel takes columns of one length and gives one of that length."""

    kernel: Kernel[Column]
    deterministic: bool = True
    # A lazy kernel takes a `Branch` for each argument, and evaluates each only on the rows that need it.
    lazy: bool = False
    # Whether it can make far more text than it is given.
    grows: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class SpecialForm(Function):
    """Has a place of its own in the grammar, where the binder handles it. Its typing refuses a call elsewhere."""


class Branch(Protocol):
    """An argument that has not been evaluated yet."""

    @property
    def is_cheap(self) -> bool:
        """Whether it cannot fail, and costs less on all rows than picking some of them would."""

    def __call__(self, rows: Indices | None = None) -> Column:
        """Its values on these rows, or on all."""


class Steps(NamedTuple):
    """An aggregate as partial, merge and final steps, so that a table can be aggregated one batch at a time."""

    partial: Kernel[Sequence[Column]]  # (groups, *arguments) -> states
    merge: Kernel[Sequence[Column]]  # (groups, *states) -> states
    final: Kernel[Column]  # (*states) -> result
    # What a learner is shown of a partial aggregate. With none, it is the result so far.
    state_names: tuple[str, ...] = ()

    def at_once(self, *arguments: Any, **extras: Any) -> Column:
        """The result, where there is only one batch."""
        return self.final(*self.partial(*arguments, **extras), **extras)


@dataclass(frozen=True, eq=False, kw_only=True)
class AggregateFunction(Function):
    """One value for each group. The kernel takes `Groups` and then the arguments."""

    kernel: Kernel[Column]
    steps: Steps | None = None
    # Whether the kernel takes a window's `Frames` in place of `Groups`: faster than a group for each frame.
    slides: bool = False
    # The same, but faster only for many frames, or for those that start where their partition does.
    accumulates: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class WindowFunction(Function):
    """One value for each row, from its neighbours. The kernel takes `Frames` and then the arguments."""

    kernel: Kernel[Column]
    takes_frame: bool = False


class Generated(NamedTuple):
    """A table function's rows, each with the number of the input row that gave it, in rising order."""

    sources: Indices
    columns: Sequence[Column]


@dataclass(frozen=True, eq=False, kw_only=True)
class TableFunction(Function):
    """Any number of rows for each row. Its typing returns a struct, which names its columns."""

    kernel: Kernel[Generated]
    # How many rows the kernel would give for the same arguments, so that too many are refused before they are made.
    count_rows: Callable[..., int] | None = None


def register(function: Function) -> None:
    for name_or_alias in (function.name, *function.aliases):
        assert name_or_alias not in BUILT_INS, f"{name_or_alias} is declared twice"
        BUILT_INS[name_or_alias] = function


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

        `takes` is a list of types, which goes with `returns`, or a rule that derives both from the call.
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
            shown = [*parameters[:least], *(f"[{optional}]" for optional in parameters[least:])]
            function = self._kind(
                name=name,
                aliases=tuple(aliases),
                typing=typing,
                kernel=kernel,
                family=body.__module__.removeprefix(f"{__package__}.").partition(".")[0],
                usage=usage or f"{name}({', '.join([*shown, f'{rest}...'] if rest else shown)})",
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
