"""What the generator steers clear of, each under words from its row in docs/differences.md."""

from __future__ import annotations

import re
from collections.abc import Callable

from tests.oracle.generating.expressions import Expression
from tests.oracle.reference_hive import Answer

# The row "An argument on which Hive throws a `NullPointerException` or `ClassCastException`".
_CRASH = re.compile(r"NullPointerException|ClassCastException|Cannot invoke")
_LEAST_INTEGERS = {str(-(2**31)), str(-(2**63))}


def is_crash(answer: Answer) -> bool:
    return bool(_CRASH.search(answer.error or ""))


def _holds(expression: Expression, pattern: str) -> bool:
    """Whether any of its printed values matches."""
    return any(re.match(pattern, row) for row in expression.answer.rows)


def _types(call: Expression) -> set[str]:
    return {operand.type_name for operand in call.operands}


def _mixes_text(call: Expression) -> bool:
    texts = {"string", "varchar", "char"}
    return bool(_types(call) & texts and _types(call) - texts)


DEPARTURES: dict[str, Callable[[Expression], bool]] = {
    "`cast('false' AS BOOLEAN)`": lambda call: (
        call.name in ("cast", "assert_true")
        and call.sql.endswith(("boolean)", f"assert_true({call.operands[0].sql})"))
        and call.operands[0].type_name in ("string", "varchar", "char")
        and _holds(call.operands[0], r"(?i)(false|off|no|0) *$")
    ),
    "`CASE WHEN TRUE THEN int ELSE double END`": lambda call: (
        call.name in ("when", "case")
        and call.operands[0].is_constant
        and not call.answer.error
        and any(
            operand.type != call.type
            for operand in call.operands[-2:][call.name == "when" and len(call.operands) == 2 :]
        )
    ),
    "`nullif` or `assert_true` on a text table's column": lambda call: (
        call.name == "nullif"
        and call.operands[0].sql.startswith("c_")
        and call.operands[0].type_name != "string"
    ),
    "`unhex('-1')`": lambda call: call.name == "unhex" and _holds(call.operands[0], ".*[-+]"),
    "`greatest` or `least` of a number or a date and a string": lambda call: (
        call.name in ("greatest", "least") and _mixes_text(call)
    ),
    "`<=>` of a number or a date and a string": lambda call: call.name == "<=>" and _mixes_text(call),
    "`trim`, `ltrim` and `rtrim` with characters to remove": lambda call: (
        call.name.endswith("trim") and len(call.operands) == 2
    ),
    "`upper`, `lower`, `concat` or a `mask` function of a CHAR column": lambda call: (
        call.name.startswith(("upper", "lower", "concat", "mask"))
        and not call.answer.error
        and call.type_name == "char"
    ),
    "A `mask` function of the least INT or BIGINT": lambda call: (
        call.name.startswith("mask") and not _LEAST_INTEGERS.isdisjoint(call.operands[0].answer.rows)
    ),
    "A BINARY that is not UTF-8, printed": lambda call: (
        call.name == "aes_encrypt" and _holds(call, "(?s).*��")
    ),
    "The order of keys in a column's map": lambda call: (
        call.name in ("array", "map", "struct", "named_struct", "create_union")
        and any("map<" in operand.type and not operand.sql.startswith("map(") for operand in call.operands)
    ),
    "past the year 9999": lambda call: (
        not call.answer.error and call.type in ("date", "timestamp") and _holds(call, r"-|\d{5}")
    ),
    "`trunc` of a number whose digits overflow 64 bits": lambda call: (
        call.name == "trunc" and _holds(call.operands[0], r"-?(\d{17}|[\d.]+E(1[6-9]|[2-9]\d|\d{3})|Inf|NaN)")
    ),
}


def departure_of(expression: Expression) -> str | None:
    return next((row for row, applies in DEPARTURES.items() if applies(expression)), None)
