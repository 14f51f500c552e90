"""A fast path for JSON objects of one shape, which differ only in their strings, numbers and literals.

The text between those values is the same in each object, so it is compared and not parsed.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hive_kernel.compute.columns.buffers import Bytes, windows
from hive_kernel.compute.columns.byte_bitmap import ByteBitmap
from hive_kernel.compute.columns.column import Numbers
from hive_kernel.compute.columns.selection import Indices, Mask
from hive_kernel.compute.functions.json.documents import PathStep
from hive_kernel.core.tuning import tuning

_MAX_SCALAR_BYTES = 32

_WORD = 8
_DIGITS = "0123456789"
_AFTER_INTEGER = {".": "point", "eE": "e"}
_LITERALS = "true", "false", "null"
# A finite automaton for JSON's numbers, `true`, `false` and `null`. On a character that is not listed, an `_ACCEPTING`
# state goes to "ended", and any other to "failed".
_STATES: dict[str, dict[str, str]] = {
    "failed": {},
    "ended": {},
    "start": {"-": "minus", "0": "zero", _DIGITS[1:]: "integer", **{own[0]: own[0] for own in _LITERALS}},
    "minus": {"0": "zero", _DIGITS[1:]: "integer"},
    "zero": _AFTER_INTEGER,
    "integer": {_DIGITS: "integer", **_AFTER_INTEGER},
    "point": {_DIGITS: "fraction"},
    "fraction": {_DIGITS: "fraction", "eE": "e"},
    "e": {"+-": "sign", _DIGITS: "exponent"},
    "sign": {_DIGITS: "exponent"},
    "exponent": {_DIGITS: "exponent"},
    **{word[:at]: {word[at]: word[: at + 1]} for word in _LITERALS for at in range(1, len(word))},
    **{word: {} for word in _LITERALS},
}
_ACCEPTING = "ended", "zero", "integer", "fraction", "exponent", *_LITERALS
_ROWS = {name: 256 * number for number, name in enumerate(_STATES)}

_SAMPLES = 16
_MAX_DOCUMENT_BYTES = 2**11

_TOKEN = re.compile(rb'"[^"]*"\s*:|("[^"]*"|[-+.\w]+)')  # a key, or else a value


class ValueSpans(NamedTuple):
    """Where one value stands in each document, less a string's quotes, and where it is not `null`."""

    starts: Indices
    ends: Indices
    valid: Mask
    is_string: Mask


class Template(NamedTuple):
    between: tuple[bytes, ...]  # the text before each value, and after the last
    tree: dict[str, Any]  # the object, with each value's number in its place

    @staticmethod
    def usual(data: Bytes, starts: Indices, ends: Indices, min_share: float) -> Template | None:
        """The template that at least `min_share` of a sample of the documents have, if there is one."""
        rows = np.linspace(0, len(starts) - 1, _SAMPLES).astype(np.int64)
        sample = (data[start:end] for start, end in zip(starts[rows], ends[rows], strict=True))
        found = Counter(_between_values(bytes(own)) for own in sample if len(own) <= _MAX_DOCUMENT_BYTES)
        for between, count in found.most_common(1):
            if count >= min_share * _SAMPLES and (tree := _tree_of(between)) is not None:
                return Template(between, tree)
        return None

    def node_at(self, steps: Sequence[PathStep]) -> Any:
        """A part of the tree, or None. A path that gathers from an array stops at that array."""
        node: Any = self.tree
        for part in (part for key, indexes in steps for part in (key, *indexes)):
            if isinstance(node, list) and not isinstance(part, int):
                break
            if isinstance(node, list) and isinstance(part, int):
                node = node[part] if part < len(node) else None
            else:
                node = node.get(part) if isinstance(node, dict) else None
        return node

    def match(
        self, data: Bytes, starts: Indices, ends: Indices, wanted: Collection[int]
    ) -> tuple[Mask, dict[int, ValueSpans]]:
        """The documents that fit, with no backslash, and their values of these numbers. The others' are empty."""
        step = len(starts) // (int(ends[-1] - starts[0]) // tuning.json_block_bytes + 1) + 1
        parts = [slice(first, first + step) for first in range(0, len(starts), step)]
        matches = [self._match(data, starts[rows], ends[rows], wanted) for rows in parts]
        values = {number: _joined(own[number] for _, own in matches) for number in wanted}
        return np.concatenate([fits for fits, _ in matches]), values

    def _match(
        self, data: Bytes, starts: Indices, ends: Indices, wanted: Collection[int]
    ) -> tuple[Mask, dict[int, ValueSpans]]:
        first, size = starts[0], ends[-1] - starts[0]
        # A document that does not fit may be read past its end.
        data = np.append(
            data[first : first + size], np.zeros(max(map(len, self.between)) + 2 * _MAX_SCALAR_BYTES, np.uint8)
        )
        quotes, at, values = ByteBitmap.of(b'"', data), starts - first, {}
        fits = ByteBitmap.of(b"\\", data).next(at) >= ends - first
        for number, text in enumerate(self.between[:-1]):
            fits &= _has_text_at(data, at, text)
            value, at = _values_at(data, at + len(text), quotes, fits)
            at = np.minimum(at, size)
            if number in wanted:
                values[number] = value
        fits &= _has_text_at(data, at, self.between[-1]) & (at + (first + len(self.between[-1])) == ends)
        return fits, {number: _placed(value, first, fits, starts) for number, value in values.items()}


def _transitions() -> Numbers:
    """The transition table: at a state's row plus a byte, the next state's row."""
    table = np.repeat([_ROWS["ended" if name in _ACCEPTING else "failed"] for name in _STATES], 256).astype(np.uint16)
    for name, moves in _STATES.items():
        for characters, following in moves.items():
            table[[_ROWS[name] + byte for byte in characters.encode()]] = _ROWS[following]
    return table


_TRANSITIONS = _transitions()


def _unquoted_ends(data: Bytes, starts: Indices) -> tuple[Indices, Mask]:
    """Where each unquoted value ends, and which are well formed. `data` must be padded by `_MAX_SCALAR_BYTES`."""
    states, sizes = np.full(len(starts), _ROWS["start"], np.uint16), np.zeros(len(starts), np.uint8)
    words = windows(data, "<u8")
    for place in range(_MAX_SCALAR_BYTES):
        if place % _WORD == 0:
            octets = words[starts + place].view(np.uint8)
        states = _TRANSITIONS.take(states + octets[place % _WORD :: _WORD], mode="wrap")
        goes_on = states > _ROWS["ended"]
        if not np.count_nonzero(goes_on):
            break
        sizes += goes_on.view(np.uint8)
    return starts + sizes, states == _ROWS["ended"]


def _between_values(document: bytes) -> tuple[bytes, ...]:
    edges = [0, *(edge for token in _TOKEN.finditer(document) if token[1] for edge in token.span()), len(document)]
    return tuple(document[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _tree_of(between: tuple[bytes, ...]) -> dict[str, Any] | None:
    numbered = b"".join(b"%s %d " % (text, number) for number, text in enumerate(between[:-1])) + between[-1]
    try:
        tree = None if b"\\" in numbered else json.loads(numbered.decode())
    except (ValueError, RecursionError):
        return None
    return tree if isinstance(tree, dict) else None


def _has_text_at(data: Bytes, at: Indices, text: bytes) -> Mask:
    """Whether `text` starts at each place. Fetching many bytes costs as much as fetching one word."""
    width = -(-len(text) // _WORD) * _WORD
    found = windows(data, f"V{width}")[at].view(np.uint64).reshape(len(at), -1)
    expected, used = (np.frombuffer(own.ljust(width, b"\0"), np.uint64) for own in (text, b"\xff" * len(text)))
    same: Mask = found[:, -1] & used[-1] == expected[-1]
    for place, word in enumerate(expected[:-1]):
        same &= found[:, place] == word
    return same


def _values_at(data: Bytes, starts: Indices, quotes: ByteBitmap, fits: Mask) -> tuple[ValueSpans, Indices]:
    """The values that start here, and where what follows them starts. It clears `fits` where there is none."""
    firsts = data.take(starts)
    if not np.count_nonzero(is_string := firsts == ord('"')):
        ends, is_whole = _unquoted_ends(data, starts)
        fits &= is_whole
        return ValueSpans(starts, ends, firsts != ord("n"), is_string), ends
    starts = starts + is_string
    ends = _next_position(quotes, starts)
    if len(bare := np.flatnonzero(~is_string)):
        ends[bare], is_whole = _unquoted_ends(data, starts[bare])
        fits[bare] &= is_whole
    return ValueSpans(starts, ends, firsts != ord("n"), is_string), ends + is_string


def _next_position(bitmap: ByteBitmap, positions: Indices) -> Indices:
    """`bitmap.next(positions)`, where that is mostly near."""
    nearby = bitmap.near(positions)
    found, is_far = nearby.first(), nearby.bits == 0
    if len(far := np.flatnonzero(is_far)):
        found[far] = bitmap.next(positions[far])
    return found


def _placed(values: ValueSpans, shift: int, fits: Mask, document_starts: Indices) -> ValueSpans:
    starts, ends = values.starts + shift, values.ends + shift
    if not fits.all():
        starts, ends = np.where(fits, starts, document_starts), np.where(fits, ends, document_starts)
    return ValueSpans(starts, ends, values.valid & fits, values.is_string & fits)


def _joined(parts: Iterable[ValueSpans]) -> ValueSpans:
    return ValueSpans(*map(np.concatenate, zip(*parts, strict=True)))
