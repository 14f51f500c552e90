"""How a function says which arguments it takes and what it gives for them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from hive_kernel.columns.column import Column
from hive_kernel.datatypes import STRING, DataType
from hive_kernel.errors import HiveError
from hive_kernel.functions.coercion import converts_implicitly
from hive_kernel.settings import Settings


class Argument(NamedTuple):
    """What is known of an argument before any row is read."""

    type: DataType
    constant: Column | None = None
    is_column: bool = False
    # Whether it is a constant that stands in the query as it is, such as 1.5 but not -1.5.
    is_written: bool = False
    # Whether it is a constant such as array(1)[0], which Hive finds out only after it has typed the call.
    is_extracted: bool = False

    @property
    def runs_as_constant(self) -> bool:
        return self.is_extracted or self.constant is not None


class Signature(NamedTuple):
    """The types that a call's arguments are cast to, and the type of its result."""

    parameters: Sequence[DataType]
    returns: DataType


@dataclass(frozen=True)
class CallSite:
    """A call being bound. Its methods make the errors that Hive gives for a bad one."""

    name: str
    arguments: Sequence[Argument]
    settings: Settings

    @property
    def types(self) -> list[DataType]:
        return [argument.type for argument in self.arguments]

    def require_count(self, least: int, most: int | None, code: int | None = 10015) -> None:
        count = len(self.arguments)
        if count < least or (most is not None and count > most):
            wanted = f"at least {least}" if most is None else f"{least} to {most}" if most > least else least
            raise self.wrong_count(f"{self.name} takes {wanted} argument(s), got {count}", code)

    def refuse_ambiguous_null(self) -> None:
        """For overloads that differ in their first type. Hive cannot choose where the second has to widen too."""
        if [type_.name for type_ in self.types] in (["void", "tinyint"], ["void", "smallint"]):
            raise self.wrong_arguments(f"Ambiguous method for {self.name}: give the NULL a type with CAST")

    def wrong_count(self, reason: str, code: int | None = 10015) -> HiveError:
        if code == 10014:
            return self.wrong_arguments(reason)
        return HiveError(f"Arguments length mismatch: {reason}", code=code)

    def wrong_type(self, position: int, wanted: str) -> HiveError:
        given = self.arguments[position].type
        reason = f"argument {position + 1} of {self.name} must be {wanted}, not {given}"
        return HiveError(f"Argument type mismatch: {reason}", code=10016)

    def wrong_arguments(self, reason: str | None = None) -> HiveError:
        reason = reason or f"No matching method for {self.name} with ({', '.join(map(str, self.types))})"
        return HiveError(f"Wrong arguments: {reason}", code=10014)


Typing = Callable[[CallSite], Signature]


def fixed(parameters: Sequence[DataType], returns: DataType, least: int, variadic: bool) -> Typing:
    """Typing by a list of parameters, the last repeated where `variadic`. Any primitive is a STRING."""

    def resolve(call: CallSite) -> Signature:
        call.require_count(least, None if variadic else len(parameters))
        wanted = [parameters[min(position, len(parameters) - 1)] for position in range(len(call.arguments))]
        for position, (given, target) in enumerate(zip(call.types, wanted, strict=True)):
            if not (given.is_primitive if target == STRING else converts_implicitly(given, target)):
                raise call.wrong_type(position, str(target))
        return Signature(wanted, returns)

    return resolve


def converting(parameters: Sequence[DataType], returns: DataType, least: int | None = None) -> Typing:
    """Typing as Hive's older functions do it: implicit conversions only, and Error 10014 for any misfit."""

    def resolve(call: CallSite) -> Signature:
        count = len(call.arguments)
        is_counted = (len(parameters) if least is None else least) <= count <= len(parameters)
        if not (is_counted and all(map(converts_implicitly, call.types, parameters))):
            error = call.wrong_arguments()
            error.hint = f"{call.name} takes ({', '.join(map(str, parameters))})."
            raise error
        return Signature(parameters[:count], returns)

    return resolve
