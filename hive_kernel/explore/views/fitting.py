"""Cutting text to a width, so that what differs between values still shows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from os.path import commonprefix

from hive_kernel.display.markup import visible
from hive_kernel.display.theme import text_width

_BLANKS = str.maketrans({"\n": "\\n", "\t": "\\t"})
_START_OF_A_WORD = re.compile(r"[^\W_]{1,3}\Z")
_MAX_COMPARED = 2_000  # characters of each value


def fitted(text: str, max_width: float) -> str:
    """On one line, and cut to this many pixels."""
    max_width = max(max_width, 0)
    text = visible(text[: int(max_width)]).translate(_BLANKS)
    if text_width(text) <= max_width:
        return text
    text = text[: int(max_width / text_width("m"))]
    while text and text_width(f"{text}…") > max_width:
        text = text[:-1]
    return f"{text}…"


def ending(path: str, max_width: float) -> str:
    """A path cut at its start, since paths differ at their ends."""
    return fitted(visible(path).translate(_BLANKS)[::-1], max_width)[::-1]


def fitted_among(text: str, column: Iterable[str | None], max_width: float) -> str:
    """Cut as all the values of its column are: in the first way that tells the most of them apart."""
    if not (plain := fitted(text, max_width)).endswith("…"):
        return plain
    values = {value[:_MAX_COMPARED] for value in (text, *column) if value}
    long = [value for value in values if fitted(value, max_width).endswith("…")]
    if not long:
        return plain
    shared = len(_START_OF_A_WORD.sub("", commonprefix(long)))  # noqa: RUF071  They are not paths.
    cuts = partial(_cuts, shared=shared, max_width=max_width)
    counts = [len(set(each)) for each in zip(*map(cuts, long), strict=True)]
    return list(cuts(text[:_MAX_COMPARED]))[counts.index(max(counts))]


def _cuts(text: str, shared: int, max_width: float) -> Iterator[str]:
    """Its start; what follows the start that all share; its end; and a part of both."""
    rest = "…" * bool(shared) + text[shared:]
    yield fitted(text, max_width)
    yield fitted(rest, max_width)
    yield ending(text, max_width)
    start = fitted(rest, max_width / 2).removesuffix("…")
    yield start + ending(rest[len(start) :], max_width - text_width(start))
