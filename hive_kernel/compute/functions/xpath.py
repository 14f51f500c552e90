"""XPath 1.0 on XML text. No entity is expanded, and nothing is fetched from a file or the network."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from hive_kernel.compute.casts.numbers import convert_number
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.mapping import map_values, per_option
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import PRIMITIVE_AS_TEXT, TEXT_LIKE, method, takes
from hive_kernel.compute.java.numbers import format_double
from hive_kernel.compute.java.regex import STRINGS
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, DOUBLE, FLOAT, INT, SMALLINT, STRING, DataType
from hive_kernel.core.errors import ExecutionError

_NAME = r"[^\W\d][\w.\-]*"
_TOKEN = re.compile(
    rf"""(?P<value>"[^"]*"|'[^']*'|(?:\d+\.?\d*|\.\d+)(?P<exponent>[eE])?)"""
    rf"|(?P<call>(?!(?:text|node|comment|processing-instruction)\s*\(){_NAME}(?=\s*\())"
    rf"|(?P<step>{_NAME}(?::{_NAME})?|\*|\.\.?|@)|::|\S"
)
_NUMBER = re.compile(r"\s*-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)\s*", re.ASCII)


def _make_absolute(path: str) -> str:
    """lxml starts a relative path at the root element, and Java at the document above it.

    So each path outside a predicate gains a slash. Hive knows no prefix, and a name with one matches nothing.
    """
    if path.strip() in (".", "/"):  # lxml cannot give the document itself, whose text is its root's
        return "/*"
    depth, after_operand, within_path = 0, False, False

    def rewrite(token: re.Match[str]) -> str:
        nonlocal depth, after_operand, within_path
        if token["exponent"]:
            raise ValueError("a number has no exponent")
        text = token["step"].replace(":", ".") if token["step"] else token[0]
        is_step = bool(token["step"]) and not after_operand  # after an operand, `div` and `*` are operators
        starts_path = is_step and not within_path and not depth
        depth += (text == "[") - (text == "]")
        within_path = text in ("/", "::", "@")
        after_operand = bool(token["value"]) or text in (")", "]") or (is_step and text != "@")
        return f"/{text}" if starts_path else text

    return _TOKEN.sub(rewrite, path)


def _evaluate_path(
    xml: Column, path: Column, convert: Callable[[Any], Any], returns: DataType, context: Context
) -> Column:
    """`convert` of the path's result in each document; NULL where either text is empty.

    As in Hive, a malformed path gives no text, and fails where a number or a boolean is wanted.
    """
    from lxml import etree

    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, no_network=True, load_dtd=False)

    def on_path(documents: Column, text: str) -> Column:
        def evaluate(document: str) -> Any:
            return convert(select(_root_of(etree.fromstring(document.encode(), parser)))) if document else None

        if not text:
            return Column.constant(returns, None, len(documents))
        try:
            select = etree.XPath(_make_absolute(text), regexp=False, smart_strings=False)
            return map_values(evaluate, returns, documents)
        except (etree.XPathError, ValueError) as error:  # the second for a control character
            if returns not in (STRING, STRINGS):
                raise ExecutionError(f"Invalid expression '{text}': {error}") from None
            context.notify(f"'{text}' is not a valid XPath ({error}), so it selects nothing.")
            return Column.constant(returns, None, len(documents))
        except etree.XMLSyntaxError as error:
            raise ExecutionError(f"Error loading expression '{text}': the XML is not well formed: {error}") from None

    return per_option(on_path, returns, xml, path)


def _root_of(root: Any) -> Any:
    """The root element, with the namespaces taken off its names."""
    for node in root.iter():
        if isinstance(node.tag, str):
            if node.tag.startswith("{"):
                node.tag = node.tag.partition("}")[2]
            for name in [name for name in node.attrib if name.startswith("{")]:
                node.set(name.partition("}")[2], node.attrib.pop(name))
        elif str(node).startswith("&"):
            raise ExecutionError(f"The XML refers to the entity {node}, and entities are never expanded")
    return root


def _as_string(result: Any) -> str:
    if isinstance(result, list):
        return _as_string(result[0]) if result else ""
    if isinstance(result, float):
        text = format_double(result + 0.0)
        return f"{Decimal(text).normalize():f}" if math.isfinite(result) else text
    if isinstance(result, bool):
        return str(result).lower()
    if isinstance(result, str | tuple):  # a namespace node is a prefix and a URI
        return result if isinstance(result, str) else str(result[1])
    return str(result.xpath("string()")) if len(result) else result.text or ""


def _as_number(result: Any) -> float:
    if isinstance(result, float | bool):
        return float(result)
    return float(text) if _NUMBER.fullmatch(text := _as_string(result)) else math.nan


def _as_boolean(result: Any) -> bool:
    return bool(result) and not (isinstance(result, float) and math.isnan(result))


def _as_texts(result: Any) -> list[str]:
    if not isinstance(result, list):
        raise ExecutionError(
            "Can not convert the result of the XPath expression to a NodeList",
            hint="xpath gives nodes. For one value use xpath_string, xpath_int or xpath_boolean.",
        )
    return [_as_string(node) for node in result if not isinstance(getattr(node, "tag", None), str)]


@scalar(
    "xpath",
    takes(PRIMITIVE_AS_TEXT, PRIMITIVE_AS_TEXT, returns=STRINGS, count_code=10014),
    example=("xpath('<a><b>x</b><b>y</b></a>', 'a/b/text()')", '["x","y"]'),
)
def xpath(xml: Column, path: Column, *, context: Context) -> Column:
    """An array of the texts and attributes that the path selects. Elements have no value and are left out."""
    texts = _evaluate_path(xml, path, _as_texts, STRINGS, context)
    return Column(STRINGS, texts.array.fill_null([]))


@scalar("xpath_string", method(TEXT_LIKE, TEXT_LIKE), example=("xpath_string('<a><b>x</b></a>', 'a/b')", "x"))
def xpath_string(xml: Column, path: Column, *, context: Context) -> Column:
    """The text of the first node that the path selects; the empty string if it selects none."""
    return _evaluate_path(xml, path, _as_string, STRING, context)


@scalar(
    "xpath_boolean",
    method(TEXT_LIKE, TEXT_LIKE, returns=BOOLEAN),
    example=("xpath_boolean('<a><b>1</b></a>', 'a/b = 1')", "true"),
)
def xpath_boolean(xml: Column, path: Column, *, context: Context) -> Column:
    """Whether the path is true or selects a node."""
    return _evaluate_path(xml, path, _as_boolean, BOOLEAN, context)


def _declare_number(names: str, type_: DataType, shown: str) -> None:
    def xpath_number(xml: Column, path: Column, *, context: Context) -> Column:
        numbers = _evaluate_path(xml, path, _as_number, DOUBLE, context)
        return numbers if type_ == DOUBLE else convert_number(numbers, type_)

    otherwise = "NaN" if type_.is_floating else "0"
    xpath_number.__doc__ = f"The value of the path as {str(type_).upper()}; {otherwise} if it is not a number."
    example = f"{names.split()[0]}('<a><b>1</b><b>2.5</b></a>', 'sum(a/b)')"
    scalar(names, method(TEXT_LIKE, TEXT_LIKE, returns=type_), example=(example, shown))(xpath_number)


_declare_number("xpath_double xpath_number", DOUBLE, "3.5")
_declare_number("xpath_float", FLOAT, "3.5")
_declare_number("xpath_long", BIGINT, "3")
_declare_number("xpath_int", INT, "3")
_declare_number("xpath_short", SMALLINT, "3")
