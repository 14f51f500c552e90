"""How the tables describe a Java method, and how a call finds one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from hive_kernel import datatypes
from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.datatypes import DataType
from hive_kernel.errors import ExecutionError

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


class Method(NamedTuple):
    name: str
    parameters: tuple[DataType, ...]
    returns: DataType
    body: Callable[..., Any]

    def __call__(self, arguments: Sequence[Column], length: int) -> Column:
        try:
            if not arguments:
                return Column.of(self.returns, [self.body() for _ in range(length)])
            return map_values(self.body, self.returns, *arguments)
        except (ValueError, ArithmeticError, IndexError) as error:
            raise ExecutionError(f"The method {self.name} failed: {error}") from None


def methods(declarations: Mapping[str, Callable[..., Any]]) -> list[Method]:
    """Methods from declarations written as in Java: `int max(int, int)`."""
    declared = []
    for declaration, body in declarations.items():
        returns, name, *parameters = declaration.translate(str.maketrans("(),", "   ")).split()
        declared.append(Method(name, tuple(_TYPES[each] for each in parameters), _TYPES[returns], body))
    return declared


def find(candidates: Sequence[Method], name: str, types: Sequence[DataType]) -> Method | None:
    """As in Hive, the types must fit exactly: an int is not widened to a long or a double."""
    return next((method for method in candidates if method[:2] == (name, tuple(types))), None)
