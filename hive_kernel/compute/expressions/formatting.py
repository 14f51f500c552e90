"""Expressions as EXPLAIN writes them."""

from __future__ import annotations

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.expressions.nodes import COMPARISONS, Call, Cast, Expr, Field, Literal, Member
from hive_kernel.core.datatypes import INSTANT

_INFIX = COMPARISONS | {"and", "or", "like", "rlike", "div", *"+-*/%&|^"}
_FORMS = {
    "between": "{} BETWEEN {} AND {}",
    "index": "{}[{}]",
    "isnotnull": "{} is not null",
    "isnull": "{} is null",
    "negative": "(- {})",
    "not": "(not {})",
}
_CAST_FUNCTIONS = {
    "bigint": "UDFToLong",
    "boolean": "UDFToBoolean",
    "double": "UDFToDouble",
    "float": "UDFToFloat",
    "int": "UDFToInteger",
    "smallint": "UDFToShort",
    "string": "UDFToString",
    "tinyint": "UDFToByte",
}


def format_expression(expression: Expr) -> str:
    operands = [format_expression(operand) for operand in expression.operands]
    match expression:
        case Field():
            return expression.name
        case Literal():
            return _literal(expression)
        case Member():
            return f"{operands[0]}.{expression.name}"
        case Cast() if expression.type == INSTANT:
            return operands[0]
        case Cast() if expression.type.name in _CAST_FUNCTIONS:
            return f"{_CAST_FUNCTIONS[expression.type.name]}({operands[0]})"
        case Call():
            return _call(expression.function.name, operands)
    return f"CAST( {operands[0]} AS {expression.type})"


def _literal(literal: Literal) -> str:
    text = printed(literal.column).value
    if text is None:
        return "null"
    return "'{}'".format(text.replace("\n", "\\n").replace("\t", "\\t")) if literal.type.is_text else str(text)


def _call(name: str, operands: list[str]) -> str:
    if name in _INFIX:
        return f"({f' {name} '.join(operands)})"
    if name in _FORMS:
        return _FORMS[name].format(*operands)
    if name == "in":
        return f"({operands[0]}) IN ({', '.join(operands[1:])})"
    if name not in ("when", "case"):
        return f"{name}({', '.join(operands)})"
    subject = [f"({operands.pop(0)})"] if name == "case" else []
    choices = [f"WHEN ({test}) THEN ({result})" for test, result in zip(operands[::2], operands[1::2], strict=False)]
    otherwise = [f"ELSE ({operands[-1]})"] if len(operands) % 2 else []
    return " ".join(["CASE", *subject, *choices, *otherwise, "END"])
