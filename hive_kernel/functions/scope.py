"""The functions that one session can call."""

from __future__ import annotations

from dataclasses import dataclass

from hive_kernel.datatypes import DataType
from hive_kernel.functions import built_ins
from hive_kernel.functions.kinds import Function
from hive_kernel.syntax.tree import Expression


@dataclass(frozen=True)
class Macro:
    """An expression that the binder puts in place of a call."""

    name: str
    parameters: tuple[tuple[str, DataType], ...]
    body: Expression


class FunctionScope:
    """A session's own functions and macros, in front of the built-in ones."""

    def __init__(self) -> None:
        self.temporary: dict[str, Function | Macro] = {}

    def find(self, name: str) -> Function | Macro | None:
        return self.temporary.get(name) or built_ins().get(name)

    def names(self) -> list[str]:
        return sorted({*self.temporary, *built_ins()})
