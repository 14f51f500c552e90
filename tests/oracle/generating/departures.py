"""What the generator steers clear of, each under words from its row in docs/differences.md."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from tests.oracle.generating.expressions import Expression
from tests.oracle.generating.values import COLUMNS
from tests.oracle.reference_hive import Answer

# The row "An argument on which Hive throws a `NullPointerException` or `ClassCastException`".
_CRASH = re.compile(r"NullPointerException|ClassCastException|Cannot invoke")
_LEAST_INTEGERS = {str(-(2**bits)) for bits in (7, 15, 31, 63)}
_FALSE_WORD = r"(?i)(false|off|no|0) *$"
_TEXTS = {"string", "varchar", "char"}
_INTEGERS = {"tinyint", "smallint", "int", "bigint"}


def is_crash(answer: Answer) -> bool:
    return bool(_CRASH.search(answer.error or ""))


def _holds(expression: Expression, pattern: str) -> bool:
    """Whether any of its printed values starts with this pattern."""
    return any(re.match(pattern, row) for row in expression.answer.rows)


def _types(expressions: Iterable[Expression]) -> set[str]:
    return {expression.type_name for expression in expressions}


def _mixes_text(call: Expression) -> bool:
    return bool(_types(call.operands) & _TEXTS and _types(call.operands) - _TEXTS)


def _folds_to_another_type(call: Expression) -> bool:
    results = call.operands[1 if call.name == "when" else 2 :]
    return call.operands[0].is_constant and any(result.type != call.type for result in results)


def _is_text_as_boolean(call: Expression) -> bool:
    is_converted = call.name == "assert_true" or call.type == "boolean"
    return is_converted and call.operands[0].type_name in _TEXTS and _holds(call.operands[0], _FALSE_WORD)


def _is_refused_sooner(call: Expression) -> bool:
    if call.name == "cast":
        return call.operands[0].type == "date" and " AS decimal" in call.sql.removeprefix(
            f"CAST({call.operands[0].sql}"
        )
    types = _types(call.operands)
    is_odd = any(name == "binary" or name.startswith("interval") for name in types)
    return bool(call.answer.error) and (is_odd or types >= {"boolean", "date"})


def _hides_bad_bytes(call: Expression) -> bool:
    return "binary" in call.type and _holds(call, "(?s).*��")


# For each row: the functions that it concerns, as a pattern, and which of their calls.
DEPARTURES: dict[str, tuple[str, Callable[[Expression], object]]] = {
    "`cast('false' AS BOOLEAN)`": ("cast|assert_true", _is_text_as_boolean),
    "`CASE WHEN TRUE THEN int ELSE double END`": ("when|case", _folds_to_another_type),
    "`CASE ... END <=> constant`": (
        "<=>",
        lambda call: any(operand.name in ("when", "case") for operand in call.operands),
    ),
    "`map_column[key_column]`": (
        "index",
        lambda call: call.operands[0].sql == "c_map" and call.operands[1].sql in COLUMNS,
    ),
    "`nullif` or `assert_true` on a text table's column": ("nullif", lambda call: call.operands[0].sql in COLUMNS),
    "CAST, `sqrt`, `ln` and other older functions of a DECIMAL": (
        "cast|sqrt|ln|log.*|exp|a?(sin|cos|tan)|degrees|radians|sign",
        lambda call: any(o.type_name == "decimal" and _holds(o, r"-?(\d{21}|\d+\.\d{19})") for o in call.operands),
    ),
    # Both refuse these, unless Hive meets only NULLs.
    "comparing BINARY with another type": ("[<>=]+|between|cast", _is_refused_sooner),
    "`reflect`, `java_method`, `reflect2`": ("reflect2", lambda call: len(call.operands) > 2),
    "`unhex('-1')`": ("unhex", lambda call: _holds(call.operands[0], ".*[-+]")),
    "`greatest` or `least` of a number or a date and a string": ("greatest|least", _mixes_text),
    "`greatest` or `least` of a date and a number": (
        "greatest|least",
        lambda call: "date" in _types(call.operands) and _types(call.operands) - {"date", "timestamp", "void"},
    ),
    "`int_column = 'x'`": (
        "=",
        lambda call: (
            _mixes_text(call)
            and any(o.is_constant and o.type == "string" and _holds(o, "(?!-?\\d+$|\\d{4}-)") for o in call.operands)
        ),
    ),
    "`<=>` of a number or a date and a string": ("<=>", _mixes_text),
    "`trim`, `ltrim` and `rtrim` with characters to remove": (".?trim", lambda call: len(call.operands) == 2),
    "An argument on which Hive throws a `NullPointerException`": (
        "regexp_extract",
        lambda call: len(call.operands) == 3 and _holds(call.operands[2], "NULL"),
    ),
    "`upper`, `lower`, `concat` or a `mask` function of a CHAR column": (
        "upper|lower|concat|mask.*",
        lambda call: call.type_name == "char",
    ),
    "A `mask` function of the least integer": (
        "mask.*",
        lambda call: _LEAST_INTEGERS.intersection(call.operands[0].answer.rows),
    ),
    "A `mask` function's option that is neither text nor an integer": (
        "mask.*",
        lambda call: _types(call.operands[1:]) - _TEXTS - _INTEGERS or 'string: ""' in (call.answer.error or ""),
    ),
    "A BINARY that is not UTF-8, printed": (".*", _hides_bad_bytes),
    "The order of keys in a column's map": (
        "array|map|struct|named_struct|create_union",
        lambda call: any("map<" in o.type and not o.sql.startswith("map(") for o in call.operands),
    ),
    "`encode` or `decode` of NULL in an unknown character set": (
        "encode|decode",
        lambda call: call.answer.error and not call.operands[1].is_constant and _holds(call.operands[0], "NULL"),
    ),
    "A malformed XPath": ("xpath.*", lambda call: "Invalid expression" in (call.answer.error or "")),
    "XPath's edges": ("xpath.*", lambda call: _holds(call.operands[1], r"-?[\d.]+[eE]")),
    "`format_number` of a TINYINT": ("format_number", lambda call: call.operands[0].type in ("tinyint", "smallint")),
    "`String.valueOf` of a NULL number": (
        "reflect",
        lambda call: "'valueOf'" in call.sql and _holds(call.operands[-1], "NULL"),
    ),
    "past the year 9999": (".*", lambda call: call.type in ("date", "timestamp") and _holds(call, r"-|\d{5}")),
    "`floor_day` and its kin before a zone took up standard time": ("floor_.*", lambda call: _holds(call, "0|1[0-8]")),
    "`trunc` of a number whose digits overflow 64 bits": (
        "trunc",
        lambda call: _holds(call.operands[0], r"-?(\d{17}|[\d.]+E(1[6-9]|[2-9]\d|\d{3})|Inf|NaN)"),
    ),
    "An interval of -2147483648 units": ("internal_interval", lambda call: _holds(call.operands[0], "-2147483648")),
    "`trunc` of a constant DECIMAL": ("trunc", lambda call: call.is_constant and call.type_name == "decimal"),
}


def departure_of(call: Expression) -> str | None:
    rows = (row for row, (names, applies) in DEPARTURES.items() if re.fullmatch(names, call.name) and applies(call))
    return next(rows, None)
