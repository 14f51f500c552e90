"""The functions that one session can call, and help on each."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from hive_kernel.compute.functions import built_ins
from hive_kernel.compute.functions.availability import hive_names, takes_other_functions
from hive_kernel.compute.functions.registry import Example, Function
from hive_kernel.core.datatypes import DataType
from hive_kernel.core.settings import Settings
from hive_kernel.sql.tree import Expression


@dataclass(frozen=True)
class Macro:
    """An expression that the binder puts in place of a call."""

    name: str
    parameters: tuple[tuple[str, DataType], ...]
    body: Expression


class PermanentFunctions(Protocol):
    """The permanent functions, which a layer above this one keeps."""

    def find(self, name: str) -> Function | None: ...

    def names(self) -> list[str]: ...


class FunctionScope:
    """A session's own functions and macros, then the built-in ones, then the permanent ones."""

    def __init__(self, settings: Settings, permanent: PermanentFunctions) -> None:
        self.temporary: dict[str, Function | Macro] = {}
        self.stand_ins: dict[str, Function] = {}  # by the name of a Java class, in lower case
        self._settings, self._permanent = settings, permanent

    def find(self, name: str) -> Function | Macro | None:
        built_in = built_ins().get(name)
        # A permanent function may have the name of a built-in one that the chosen Hive lacks.
        hives = built_in if name in hive_names(self._settings) else None
        found = self.temporary.get(name) or hives or self._permanent.find(name)
        return built_in if found is None and takes_other_functions(self._settings) else found

    def names(self) -> list[str]:
        """Of the functions that can be called."""
        known = built_ins().keys()
        usable = known if takes_other_functions(self._settings) else known & hive_names(self._settings)
        return sorted({*self.temporary, *usable, *self._permanent.names()})

    def listed_names(self) -> list[str]:
        """What SHOW FUNCTIONS lists."""
        if takes_other_functions(self._settings):
            return [name for name in self.names() if name not in built_ins() or built_ins()[name].listed]
        return sorted(hive_names(self._settings).union(self.names()))


def query_of(example: Example) -> str:
    return example.code if example.code.upper().startswith(("SELECT ", "WITH ")) else f"SELECT {example.code}"


def help_lines(function: Function | Macro, *, extended: bool) -> list[str]:
    """What DESCRIBE FUNCTION prints."""
    if isinstance(function, Macro):
        parameters = ", ".join(f"{name} {type_}" for name, type_ in function.parameters)
        return [f"{function.name}({parameters}) - A macro."]
    summary, *details = paragraphs_of(function)
    lines = [f"{function.usage} - {summary}" if summary else function.usage]
    if extended:
        lines += details
        if function.aliases:
            lines.append(f"Synonyms: {', '.join([function.name, *function.aliases])}")
        if example := function.example:
            lines += ["Example:", f"  > {query_of(example)};", *(f"  {row}" for row in example.prints.split("\n"))]
    return lines


def paragraphs_of(function: Function) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in function.description.split("\n\n")]
