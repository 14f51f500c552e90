"""The one way to build HTML and SVG. Anything that is not `Markup` already is text, and is escaped."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from markupsafe import Markup, escape

Content = str | int | float | Iterable["Content"] | None

_VOID_TAGS = frozenset(["br", "hr", "img", "input"])
# XML forbids most of these, and a browser draws none. Hive's own delimiter, \x01, is among them.
CONTROLS = re.compile("([\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]+)")


def tag(name: str, /, *children: Content, **attributes: str | float | None) -> Markup:
    """An element. In an attribute's name `class_` is `class` and `font_size` is `font-size`."""
    opening = name
    for key, value in attributes.items():
        if value is not None:
            opening += f' {_attribute_name(key)}="{_source_of(value)}"'
    return Markup(f"<{opening}>" if name in _VOID_TAGS else f"<{opening}>{_source_of(children)}</{name}>")


def joined(content: Content) -> Markup:
    """Text, elements and any nesting of them, in order. None is left out."""
    return Markup(_source_of(content))


def _source_of(content: Content) -> str:
    """A large plan has ten thousand parts, and making `Markup` of each would take most of its time."""
    if isinstance(content, str):
        return content if isinstance(content, Markup) else escape(visible(content))
    if isinstance(content, (int, float)):
        return str(round(content, 2))
    return "".join(map(_source_of, content or ()))


@cache
def _attribute_name(keyword: str) -> str:
    return keyword.rstrip("_").replace("_", "-")


def visible(text: str) -> str:
    """The text with HiveQL's escape for each control character but tab and line feed."""
    if text.isprintable():
        return text
    return CONTROLS.sub(lambda match: "".join(map(_escape_of, map(ord, match[0]))), text)


def _escape_of(code: int) -> str:
    return f"\\{code:03o}" if code < 0x80 else f"\\u{code:04x}"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
