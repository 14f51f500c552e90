"""The checks that several aggregates make of their arguments."""

from __future__ import annotations

from hive_kernel.datatypes import DOUBLE, TIMESTAMP, DataType
from hive_kernel.errors import HiveError
from hive_kernel.functions.signatures import CallSite


class ArgumentError(HiveError):
    """Hive refuses an aggregate's arguments under this name, and with no error code."""

    kind = "UDFArgumentTypeException"


def require_count(call: CallSite, least: int, most: int | None = None) -> None:
    if not least <= len(call.arguments) <= (most or least):
        wanted = f"{least} to {most}" if most else f"exactly {least}"
        raise ArgumentError(f"{call.name} takes {wanted} argument(s), got {len(call.arguments)}.")


def wrong_type(call: CallSite, position: int, wanted: str, hint: str | None = None) -> ArgumentError:
    return ArgumentError(
        f"Only {wanted} arguments are accepted but {call.types[position]} is passed"
        f" as argument {position + 1} of {call.name}.",
        hint=hint,
    )


def number(call: CallSite, position: int, *, or_text: bool = False) -> DataType:
    """The type in which an argument is added up: its own if it is numeric, else DOUBLE."""
    given = call.types[position]
    if given.is_numeric:
        return given
    if given == TIMESTAMP or (or_text and given.is_text):
        return DOUBLE
    hint = "To count the rows where a condition holds, write sum(if(condition, 1, 0))."
    wanted = "numeric or string type" if or_text else "numeric type"
    raise wrong_type(call, position, wanted, hint if given.name == "boolean" else None)


def whole_constant(call: CallSite, position: int, *, least: int) -> None:
    """Require a constant integer, such as a number of bins."""
    argument = call.arguments[position]
    if not argument.type.is_integral:
        raise wrong_type(call, position, "integer")
    value = None if argument.constant is None else argument.constant.value
    if value is None or not least <= value < 2**31:
        raise ArgumentError(f"Argument {position + 1} of {call.name} must be a constant of {least} or more.")
