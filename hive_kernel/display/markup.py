"""The one way to build HTML and SVG. Anything that is not `Markup` already is text, and is escaped."""

from __future__ import annotations

import re
from collections.abc import Iterable

from markupsafe import Markup, escape

Content = str | int | float | Iterable["Content"] | None

_VOID_TAGS = frozenset(["br", "hr", "img", "input"])
# XML forbids most of these, and a browser draws none. Hive's own delimiter, \x01, is among them.
CONTROLS = re.compile("([\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufffe\uffff]+)")


def tag(name: str, /, *children: Content, **attributes: str | float | None) -> Markup:
    """An element. In an attribute's name `class_` is `class` and `font_size` is `font-size`."""
    opening = name + "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escaped(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return Markup(f"<{opening}>" if name in _VOID_TAGS else f"<{opening}>{joined(children)}</{name}>")


def joined(content: Content) -> Markup:
    """Text, elements and any nesting of them, in order. None is left out."""
    if isinstance(content, str | int | float):
        return escaped(content)
    return Markup("".join(map(joined, content or ())))


def escaped(value: str | float) -> Markup:
    if isinstance(value, Markup):
        return value
    return escape(visible(value) if isinstance(value, str) else round(value, 2))


def visible(text: str) -> str:
    """The text with HiveQL's escape for each control character but tab and line feed."""
    return CONTROLS.sub(lambda match: "".join(map(_escape_of, map(ord, match[0]))), text)


def _escape_of(code: int) -> str:
    return f"\\{code:03o}" if code < 0x80 else f"\\u{code:04x}"


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"
