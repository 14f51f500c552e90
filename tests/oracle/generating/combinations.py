"""Calls with every type in every place, which random draws would take long to reach."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence

from tests.oracle.generating.expressions import Expression, Expressions
from tests.oracle.generating.values import SIZES

_COLUMNS = [
    *["c_bool", "c_tiny", "c_small", "c_few", "c_big", "c_float", "c_double", "c_price", "c_text", "c_varchar"],
    *["c_char", "c_binary", "c_date", "c_moment", "c_ints", "c_map", "c_struct"],
]
# No table holds these types.
_UNSTORED = ["NULL", "INTERVAL '1' DAY", "INTERVAL '1' MONTH"]
_CONSTANTS = [
    *["TRUE", "2Y", "2S", "2", "2L", "CAST(2 AS float)", "2.5D", "2.5", "'2'", "CAST('2' AS varchar(3))"],
    *["CAST('2' AS char(3))", "unhex('32')", "DATE '2024-01-31'", "TIMESTAMP '2024-01-31 00:00:00'", "array(2)"],
]
# Their parameters ask for no type, so what matters is how two types meet.
_FREE_PARAMETERS = {"a", "b", "number", "integer", "value", "values", "candidates", "then", "otherwise", "fallback"}
_FREE_PARAMETERS |= {"unwanted", "dividend", "divisor", "start", "end"}
_DRAWS = 30


def combinations(generator: Expressions, names: str) -> Iterator[Expression]:
    """The calls of each function whose name matches the pattern."""
    for name, spelling, parameters in generator.shapes():
        if re.fullmatch(names, name):
            lists = _argument_lists(generator, name, spelling, parameters)
            for arguments in dict.fromkeys(lists):
                operands = tuple(map(generator.expression, arguments))
                yield generator.expression(spelling.format(*arguments), name, operands)


def _argument_lists(
    generator: Expressions, name: str, spelling: str, parameters: Sequence[str]
) -> Iterator[tuple[str, ...]]:
    """A call that is accepted, with each argument in turn replaced, and then its first two free ones together."""
    draws = ([operand.sql for operand in generator.operands(name, parameters)] for _ in range(_DRAWS))
    usual = next((draw for draw in draws if _is_accepted(generator, name, spelling, draw)), ["NULL"] * len(parameters))

    def replaced(changes: dict[int, str]) -> tuple[str, ...]:
        return tuple(changes.get(place, argument) for place, argument in enumerate(usual))

    for place, parameter in enumerate(parameters):
        columns = [] if f"{name}.{parameter}" in SIZES else _COLUMNS
        yield from (replaced({place: argument}) for argument in [*columns, *_UNSTORED, *_CONSTANTS])
    free = [place for place, parameter in enumerate(parameters) if parameter in _FREE_PARAMETERS][:2]
    if len(free) == 2:
        pairs = itertools.product(_COLUMNS + _UNSTORED, repeat=2)
        yield from (replaced(dict(zip(free, pair, strict=True))) for pair in pairs)


def _is_accepted(generator: Expressions, name: str, spelling: str, arguments: Sequence[str]) -> bool:
    operands = tuple(map(generator.expression, arguments))
    return not generator.expression(spelling.format(*arguments), name, operands).answer.error
