"""The functions that one session can call."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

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


class Catalog(Protocol):
    """The permanent functions, which a layer above this one keeps."""

    def find(self, name: str) -> Function | None: ...

    def names(self) -> list[str]: ...


class FunctionScope:
    """A session's own functions and macros, then the built-in ones, then the permanent ones."""

    def __init__(self, permanent: Catalog | None = None) -> None:
        self.temporary: dict[str, Function | Macro] = {}
        self._permanent = permanent

    def find(self, name: str) -> Function | Macro | None:
        function = self.temporary.get(name) or built_ins().get(name)
        return self._permanent.find(name) if function is None and self._permanent else function

    def names(self) -> list[str]:
        return sorted({*self.temporary, *built_ins(), *(self._permanent.names() if self._permanent else ())})
