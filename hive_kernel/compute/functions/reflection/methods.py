"""How the tables describe a Java method, and how a call finds one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column, Numbers, valid_in_all
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.core import datatypes
from hive_kernel.core.datatypes import DataType

_TYPES: Mapping[str, DataType] = {
    "boolean": datatypes.BOOLEAN,
    "byte": datatypes.TINYINT,
    "short": datatypes.SMALLINT,
    "int": datatypes.INT,
    "long": datatypes.BIGINT,
    "float": datatypes.FLOAT,
    "double": datatypes.DOUBLE,
    "String": datatypes.STRING,
    "byte[]": datatypes.BINARY,
    "Timestamp": datatypes.TIMESTAMP,
    "Date": datatypes.DATE,
}


class OnColumns(NamedTuple):
    """A method's body that takes whole columns, and never throws. Any other takes one row's values."""

    compute: Callable[..., Column]


def on_numbers(function: Callable[..., Numbers]) -> OnColumns:
    """A function of NumPy's that keeps its arguments' type. It wraps, and gives NaN, where Java does."""

    def compute(*columns: Column) -> Column:
        with np.errstate(all="ignore"):
            numbers = function(*(column.values() for column in columns))
        return Column.from_numpy(columns[0].type, numbers, valid_in_all(*columns))

    return OnColumns(compute)


Body = Callable[..., Any] | OnColumns


class Method(NamedTuple):
    name: str
    parameters: tuple[DataType, ...]
    returns: DataType
    body: Body

    def __call__(self, arguments: Sequence[Column], length: int, on_failure: Callable[[str], None]) -> Column:
        """The result for each row. Where Java would throw, `on_failure` hears why, and the row is NULL."""
        if isinstance(body := self.body, OnColumns):
            return body.compute(*arguments)

        def attempt(*values: Any) -> Any:
            try:
                return body(*values)
            except (ValueError, ArithmeticError, IndexError) as error:
                on_failure(f"{self.name} failed: {error}")
                return None

        if not arguments:
            return Column.of(self.returns, [attempt() for _ in range(length)])
        return map_values(attempt, self.returns, *arguments)


def methods(declarations: Mapping[str, Body]) -> list[Method]:
    """Methods from declarations written as in Java: `int max(int, int)`."""
    declared = []
    for declaration, body in declarations.items():
        returns, name, *parameters = declaration.translate(str.maketrans("(),", "   ")).split()
        declared.append(Method(name, tuple(_TYPES[each] for each in parameters), _TYPES[returns], body))
    return declared


def find(candidates: Sequence[Method], name: str, types: Sequence[DataType]) -> Method | None:
    """As in Hive, the types must fit exactly: an int is not widened to a long or a double."""
    return next((method for method in candidates if method[:2] == (name, tuple(types))), None)
