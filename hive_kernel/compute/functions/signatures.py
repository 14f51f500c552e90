"""Function signatures: the arguments that a function takes, its result type, and Hive's errors for a bad call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow.compute as pc

from hive_kernel.compute.casts import can_cast
from hive_kernel.compute.casts.parsing import parse_number
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.functions.coercion import converts_implicitly
from hive_kernel.core.datatypes import (
    BINARY,
    DATE,
    INT,
    STRING,
    TIMESTAMP,
    TIMESTAMPLOCALTZ,
    VOID,
    DataType,
    StructType,
)
from hive_kernel.core.errors import FunctionArgumentError, HiveError
from hive_kernel.core.settings import Settings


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

    @property
    def is_plain_integer(self) -> bool:
        """Whether it is written out, as 2 or -2 is and 1 + 1 is not. Any negative constant counts as such."""
        if not self.type.is_integral or self.constant is None or self.constant.has_nulls:
            return False
        return self.is_written or bool(self.constant.value < 0)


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

    def wrong_type(self, position: int, wanted: str, code: int | None = 10016) -> HiveError:
        given = self.arguments[position].type
        reason = f"argument {position + 1} of {self.name} must be {wanted}, not {given}"
        if code == 10014:
            return self.wrong_arguments(reason)
        return HiveError(f"Argument type mismatch: {reason}", code=code)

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
    """Typing as Hive's older functions do it: implicit conversions only, and Error 10014 for any mismatch."""

    def resolve(call: CallSite) -> Signature:
        count = len(call.arguments)
        is_counted = (len(parameters) if least is None else least) <= count <= len(parameters)
        if not (is_counted and all(map(converts_implicitly, call.types, parameters))):
            error = call.wrong_arguments()
            error.hint = f"{call.name} takes ({', '.join(map(str, parameters))})."
            raise error
        return Signature(parameters[:count], returns)

    return resolve


class Parameter(NamedTuple):
    """The types that an argument may have, and the one that it is cast to (None: it stays as it is)."""

    wanted: str
    accepts: Callable[[DataType], bool]
    target: DataType | None
    is_constant: bool = False
    check: Callable[[str], object] | None = None
    kept: tuple[str, ...] = ()  # the names of the types that are not cast
    kept_if_constant: tuple[str, ...] = ()
    hint_for_integer: str | None = None

    def or_null(self) -> Parameter:
        """The same, taking a bare NULL too."""
        return self._replace(accepts=lambda type_: type_ == VOID or self.accepts(type_))

    def constant(self) -> Parameter:
        """The same, but only as a constant."""
        return self._replace(is_constant=True)

    def checked_by(self, check: Callable[[str], object]) -> Parameter:
        """The same, with a constant string tried before any row is read. `check` raises if it is invalid."""
        return self._replace(check=check)

    def as_text_if_constant(self) -> Parameter:
        """The same, for a kernel that calls `to_strings`: Hive reads a constant so, and a CHAR's padding counts."""
        return self._replace(kept_if_constant=("char", "binary", "boolean"))

    def cast_to(self, target: DataType) -> Parameter:
        """The same, given to the kernel in this type."""
        return self._replace(target=target)

    def or_binary(self) -> Parameter:
        """The same, taking BINARY too, and giving the kernel bytes either way."""
        return Parameter(f"{self.wanted} or binary", lambda type_: type_ == BINARY or self.accepts(type_), BINARY)

    def type_at(self, call: CallSite, position: int, code: int | None = 10016) -> DataType:
        """The type that this argument is cast to. A wrong type is refused with `code`."""
        given = call.arguments[position].type
        if self.accepts(given):
            is_kept = given.name in self.kept_if_constant and call.arguments[position].runs_as_constant
            return given if is_kept else self._type_for(given)
        error = call.wrong_type(position, self.wanted, code)
        if self.hint_for_integer and given.is_integral:
            error.hint = self.hint_for_integer
        elif self.target is not None and given.is_primitive:
            error.hint = f"Convert it with CAST(... AS {str(self._type_for(given)).upper()})."
        raise error

    def _type_for(self, given: DataType) -> DataType:
        # Only text can be cast to BINARY, and a CHAR's padding would go with it.
        if self.target == BINARY and given not in (BINARY, VOID):
            return STRING
        if given == TIMESTAMPLOCALTZ and TIMESTAMP.name in self.kept:
            return TIMESTAMP
        return given if given.name in self.kept else self.target or given


TEXT = Parameter("a string", lambda type_: type_.is_text, STRING)
# What Hive implicitly converts to a string.
TEXT_LIKE = Parameter(
    "a string", lambda type_: type_.is_text or type_.is_numeric or type_.is_temporal, STRING
).or_null()
ANYTHING = Parameter("a value", lambda _: True, None)
PRIMITIVE = Parameter("of a primitive type", lambda type_: type_.is_primitive, None)
PRIMITIVE_AS_TEXT = PRIMITIVE.cast_to(STRING)
INTEGER = Parameter("an int", lambda type_: type_.name in ("tinyint", "smallint", "int"), INT)
NUMBER = Parameter("a number", lambda type_: type_.is_numeric, None).or_null()
NUMBER_OR_TEXT = Parameter("a number", lambda type_: type_.is_numeric or type_.is_text, None).or_null()
PLAIN_STRING = Parameter("a string", lambda type_: type_ == STRING, STRING)
# Hive converts these to a position without complaint, and to NULL where it cannot.
POSITION = Parameter("a number", lambda type_: type_ != DATE and can_cast(type_, INT), INT, kept=("char", "varchar"))
TIME = Parameter(
    "a string, a date or a timestamp",
    lambda type_: type_.is_text or type_.is_temporal,
    STRING,
    kept=("date", "timestamp"),
    hint_for_integer="from_unixtime(seconds) reads a number as a time.",
)
BYTES = Parameter("binary", lambda type_: type_ == BINARY, BINARY)


def as_position(given: Column) -> Column:
    """A `POSITION` as an INT. Unlike a STRING, a CHAR or a VARCHAR that has a fraction is NULL."""
    if given.type == INT:
        return given
    whole = pc.if_else(pc.match_substring(given.array, "."), None, given.array)
    return parse_number(Column(STRING, whole), INT)


def takes(
    *parameters: Parameter,
    returns: DataType | Callable[[CallSite], DataType] = STRING,
    least: int | None = None,
    variadic: bool = False,
    count_code: int | None = 10015,
    type_code: int | None = 10016,
) -> Typing:
    """Typing by a list of parameters, the last repeated where `variadic`. Hive's codes vary by function."""

    def resolve(call: CallSite) -> Signature:
        call.require_count(
            len(parameters) if least is None else least, None if variadic else len(parameters), count_code
        )
        targets = []
        for position, given in enumerate(call.types):
            parameter = parameters[min(position, len(parameters) - 1)]
            targets.append(parameter.type_at(call, position, type_code))
            constant = call.arguments[position].constant
            if parameter.is_constant and constant is None:
                raise call.wrong_type(position, "a constant")
            if parameter.check and given.is_text and constant is not None and not constant.has_nulls:
                parameter.check(constant.value)
        return Signature(targets, returns(call) if callable(returns) else returns)

    return resolve


def method(
    *parameters: Parameter, returns: DataType | Callable[[CallSite], DataType] = STRING, least: int | None = None
) -> Typing:
    """Typing of the functions that Hive finds as Java methods, where any mismatch is Error 10014."""
    return takes(*parameters, returns=returns, least=least, count_code=10014, type_code=10014)


def string_tuple(call: CallSite) -> Signature:
    """Typing of the table functions that give a column (c0, c1, ...) for each string after the first."""
    if len(call.arguments) < 2:
        raise FunctionArgumentError(f"{call.name}() takes at least two arguments, got {len(call.arguments)}")
    parameters, _ = takes(PLAIN_STRING, least=2, variadic=True, type_code=None)(call)
    names = tuple(f"c{position}" for position in range(len(parameters) - 1))
    return Signature(parameters, StructType(names, (STRING,) * len(names)))
