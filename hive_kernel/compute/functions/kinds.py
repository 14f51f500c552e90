"""The kinds of function, as the binder and the executor see them."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.functions.signatures import Typing

Output = TypeVar("Output")


class Example(NamedTuple):
    """An expression, or a whole query, and what it prints. A test runs each."""

    code: str
    prints: str


@dataclass(frozen=True, eq=False)
class Kernel(Generic[Output]):
    """An implementation, which is handed only the extras that it names as keyword-only parameters.

    The extras are `returns` (the result's type), `context` and, for scalars, `length` (the number of rows)
    and `state` (a dict that a non-deterministic call keeps between chunks).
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
    # SHOW FUNCTIONS leaves out one that no release of Hive has.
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
    """Has a place of its own in the grammar, where the binder works it out. Its typing refuses a call elsewhere."""


class Branch(Protocol):
    """An argument that has not been evaluated yet."""

    @property
    def is_cheap(self) -> bool:
        """Whether it cannot fail, and costs less on all rows than picking some of them would."""

    def __call__(self, rows: Indices | None = None) -> Column:
        """Its values on these rows, or on all."""


class Steps(NamedTuple):
    """An aggregate in three steps, so that a table can be aggregated a chunk at a time."""

    partial: Kernel[Sequence[Column]]  # (groups, *arguments) -> states
    merge: Kernel[Sequence[Column]]  # (groups, *states) -> states
    final: Kernel[Column]  # (*states) -> result

    def at_once(self, *arguments: Any, **extras: Any) -> Column:
        """The result, where one chunk is all there is."""
        return self.final(*self.partial(*arguments, **extras), **extras)


@dataclass(frozen=True, eq=False, kw_only=True)
class AggregateFunction(Function):
    """One value for each group. The kernel takes `Groups` and then the arguments."""

    kernel: Kernel[Column]
    steps: Steps | None = None
    # Whether the kernel takes a window's `Frames` in place of `Groups`: quicker than a group for each frame.
    slides: bool = False
    # The same, but quicker only for many frames, or for those that start where their partition does.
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
