"""What the text families share: Hive's checks of their arguments, and ways to run on those arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hive_kernel.columns.column import Column, Constant
from hive_kernel.columns.combining import scatter
from hive_kernel.columns.groups import Groups
from hive_kernel.datatypes import BIGINT, BINARY, BOOLEAN, INT, STRING, VOID, DataType, StructType
from hive_kernel.errors import ExecutionError, HiveError
from hive_kernel.functions.signatures import CallSite, Signature, Typing

# What one call may build from one chunk of rows.
MOST_BYTES = 1 << 30


class Parameter(NamedTuple):
    """The types that an argument may have, and the one that it is cast to (None: it stays as it is)."""

    wanted: str
    accepts: Callable[[DataType], bool]
    target: DataType | None

    def or_null(self) -> Parameter:
        """The same, taking a bare NULL too."""
        return self._replace(accepts=lambda type_: type_ == VOID or self.accepts(type_))

    def or_binary(self) -> Parameter:
        """The same, taking BINARY too, and giving the kernel bytes either way."""
        return Parameter(f"{self.wanted} or binary", lambda type_: type_ == BINARY or self.accepts(type_), BINARY)

    def type_for(self, given: DataType) -> DataType:
        # Only text can be cast to BINARY, and a CHAR's padding would go with it.
        if self.target == BINARY and given not in (BINARY, VOID):
            return STRING
        return self.target or given


TEXT = Parameter("a string", lambda type_: type_.is_text, STRING)
# What Hive converts to a string unasked.
TEXT_LIKE = Parameter(
    "a string", lambda type_: type_.is_text or type_.is_numeric or type_.is_temporal, STRING
).or_null()
PRIMITIVE = Parameter("of a primitive type", lambda type_: type_.is_primitive, None)
PRIMITIVE_AS_TEXT = PRIMITIVE._replace(target=STRING)
INTEGER = Parameter("an int", lambda type_: type_.name in ("tinyint", "smallint", "int"), INT)
PLAIN_STRING = Parameter("a string", lambda type_: type_ == STRING, STRING)
# Hive converts these to a position without complaint, and to NULL where it cannot.
POSITION = Parameter("a number", lambda type_: type_.is_numeric or type_.is_text or type_ == BOOLEAN, INT).or_null()
BYTES = Parameter("binary", lambda type_: type_ == BINARY, BINARY)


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
        try:
            call.require_count(len(parameters) if least is None else least, None if variadic else len(parameters))
        except HiveError as error:
            error.code = count_code
            raise
        targets = []
        for position, given in enumerate(call.types):
            parameter = parameters[min(position, len(parameters) - 1)]
            if not parameter.accepts(given):
                raise _mismatch(call, position, parameter, type_code)
            targets.append(parameter.type_for(given))
        return Signature(targets, returns(call) if callable(returns) else returns)

    return resolve


def method(
    *parameters: Parameter, returns: DataType | Callable[[CallSite], DataType] = STRING, least: int | None = None
) -> Typing:
    """Typing of the functions that Hive finds as Java methods, where any misfit is Error 10014."""
    return takes(*parameters, returns=returns, least=least, count_code=10014, type_code=10014)


def string_tuple(call: CallSite) -> Signature:
    """Typing of the table functions that give a column (c0, c1, ...) for each string after the first."""
    parameters, _ = takes(PLAIN_STRING, least=2, variadic=True, count_code=None, type_code=None)(call)
    names = tuple(f"c{position}" for position in range(len(parameters) - 1))
    return Signature(parameters, StructType(names, (STRING,) * len(names)))


def _mismatch(call: CallSite, position: int, parameter: Parameter, code: int | None) -> HiveError:
    error, given = call.wrong_type(position, parameter.wanted), call.types[position]
    error.code = code
    if code == 10014:
        error.message = error.message.replace("Argument type mismatch", "Wrong arguments")
    if parameter.target is not None and given.is_primitive:
        error.hint = f"Convert it with CAST(... AS {str(parameter.type_for(given)).upper()})."
    return error


def per_setting(compute: Callable[..., Column], returns: DataType, text: Column, *settings: Column) -> Column:
    """`compute(text, *values)` for each distinct row of `settings`, which seldom vary; NULL where one is."""

    def on(rows: Column, values: Sequence[Any]) -> Column:
        return Column.constant(returns, None, len(rows)) if None in values else compute(rows, *values)

    if not len(text):
        return Column.of(returns, [])
    if are_constant(*settings):
        return on(text, [setting.value for setting in settings])
    groups = Groups.by(settings)
    members = np.split(groups.order(), groups.sizes().cumsum()[:-1])
    distinct = zip(*(setting.take(groups.first_rows()).to_list() for setting in settings), strict=True)
    pieces = [(rows, on(text.take(rows), values)) for rows, values in zip(members, distinct, strict=True)]
    return scatter(returns, len(text), pieces)


def per_setting_of_many(
    compute: Callable[..., Column], returns: DataType, columns: Sequence[Column], *settings: Column
) -> Column:
    """As `per_setting`, for any number of columns: `compute(columns, length, *values)`."""

    def on(rows: Column, *values: Any) -> Column:
        own = columns if are_constant(*settings) else [column.take(rows.values()) for column in columns]
        return compute(own, len(rows), *values)

    return per_setting(on, returns, Column.from_numpy(BIGINT, np.arange(len(settings[0]))), *settings)


def are_constant(*columns: Column) -> bool:
    return all(column.is_constant for column in columns)


def or_default(given: Column | None, type_: DataType, default: Any, beside: Column) -> Column:
    """An optional argument, or its default for each row."""
    return Column.constant(type_, default, len(beside)) if given is None else given


def as_bytes(column: Column) -> Column:
    """A STRING or BINARY column as BINARY."""
    if isinstance(column, Constant):
        return Constant(as_bytes(column.single), len(column))
    return column if column.type == BINARY else Column(BINARY, column.array.view(BINARY.arrow))


def require_room(size: float) -> None:
    """Refuse to build `size` bytes of text where that could exhaust the memory."""
    if size > MOST_BYTES:
        raise ExecutionError(
            f"This would make {size / 2**30:,.1f} GiB of text; the limit is {MOST_BYTES >> 30} GiB",
            hint="Check the length or count that it is given.",
        )
