"""Reading JSON objects that one program wrote, which differ only in their strings, numbers and words.

What stands between those values is the same text in each, so it is compared and not parsed.
"""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from hive_kernel.columns.buffers import Bytes, windows
from hive_kernel.columns.marks import Marks
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.functions.json.bare_values import LONGEST, bare_ends
from hive_kernel.functions.json.documents import Step
from hive_kernel.tuning import tuning

_SAMPLES = 16
_LONGEST_DOCUMENT = 2**11
_WORD = 8
_TOKEN = re.compile(rb'"[^"]*"\s*:|("[^"]*"|[-+.\w]+)')  # a key, or else a value


class Values(NamedTuple):
    """Where one value stands in each document, less a string's quotes, and where it is not `null`."""

    starts: Indices
    ends: Indices
    valid: Mask
    is_string: Mask


class Template(NamedTuple):
    between: tuple[bytes, ...]  # the text before each value, and after the last
    tree: dict[str, Any]  # the object, with each value's number in its place

    @staticmethod
    def usual(data: Bytes, starts: Indices, ends: Indices, least_share: float) -> Template | None:
        """The one that this share of a sample of the documents has."""
        rows = np.linspace(0, len(starts) - 1, _SAMPLES).astype(np.int64)
        sample = (data[start:end] for start, end in zip(starts[rows], ends[rows], strict=True))
        found = Counter(_between_values(bytes(own)) for own in sample if len(own) <= _LONGEST_DOCUMENT)
        for between, count in found.most_common(1):
            if count >= least_share * _SAMPLES and (tree := _tree_of(between)) is not None:
                return Template(between, tree)
        return None

    def node_at(self, steps: Sequence[Step]) -> Any:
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
    ) -> tuple[Mask, dict[int, Values]]:
        """The documents that fit, with no backslash, and their values of these numbers. The others' are empty."""
        step = len(starts) // (int(ends[-1] - starts[0]) // tuning.json_block_bytes + 1) + 1
        parts = [slice(first, first + step) for first in range(0, len(starts), step)]
        matches = [self._match(data, starts[rows], ends[rows], wanted) for rows in parts]
        values = {number: _joined(own[number] for _, own in matches) for number in wanted}
        return np.concatenate([fits for fits, _ in matches]), values

    def _match(
        self, data: Bytes, starts: Indices, ends: Indices, wanted: Collection[int]
    ) -> tuple[Mask, dict[int, Values]]:
        first, size = starts[0], ends[-1] - starts[0]
        # A document that does not fit may be read past its end.
        data = np.append(data[first : first + size], np.zeros(max(map(len, self.between)) + 2 * LONGEST, np.uint8))
        quotes, at, values = Marks.of(b'"', data), starts - first, {}
        fits = Marks.of(b"\\", data).next(at) >= ends - first
        for number, text in enumerate(self.between[:-1]):
            fits &= _spell(data, at, text)
            value, at = _values_at(data, at + len(text), quotes, fits)
            at = np.minimum(at, size)
            if number in wanted:
                values[number] = value
        fits &= _spell(data, at, self.between[-1]) & (at + (first + len(self.between[-1])) == ends)
        return fits, {number: _placed(value, first, fits, starts) for number, value in values.items()}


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


def _spell(data: Bytes, at: Indices, text: bytes) -> Mask:
    """Whether `text` starts at each place. Fetching many bytes costs as much as fetching one word."""
    width = -(-len(text) // _WORD) * _WORD
    found = windows(data, f"V{width}")[at].view(np.uint64).reshape(len(at), -1)
    expected, used = (np.frombuffer(own.ljust(width, b"\0"), np.uint64) for own in (text, b"\xff" * len(text)))
    same: Mask = found[:, -1] & used[-1] == expected[-1]
    for place, word in enumerate(expected[:-1]):
        same &= found[:, place] == word
    return same


def _values_at(data: Bytes, starts: Indices, quotes: Marks, fits: Mask) -> tuple[Values, Indices]:
    """The values that start here, and where what follows them starts. It clears `fits` where there is none."""
    firsts = data.take(starts)
    if not np.count_nonzero(is_string := firsts == ord('"')):
        ends, is_whole = bare_ends(data, starts)
        fits &= is_whole
        return Values(starts, ends, firsts != ord("n"), is_string), ends
    starts = starts + is_string
    ends = _next_mark(quotes, starts)
    if len(bare := np.flatnonzero(~is_string)):
        ends[bare], is_whole = bare_ends(data, starts[bare])
        fits[bare] &= is_whole
    return Values(starts, ends, firsts != ord("n"), is_string), ends + is_string


def _next_mark(marks: Marks, positions: Indices) -> Indices:
    """`marks.next(positions)`, where that is mostly near."""
    nearby = marks.near(positions)
    found, is_far = nearby.first(), nearby.bits == 0
    if len(far := np.flatnonzero(is_far)):
        found[far] = marks.next(positions[far])
    return found


def _placed(values: Values, shift: int, fits: Mask, document_starts: Indices) -> Values:
    starts, ends = values.starts + shift, values.ends + shift
    if not fits.all():
        starts, ends = np.where(fits, starts, document_starts), np.where(fits, ends, document_starts)
    return Values(starts, ends, values.valid & fits, values.is_string & fits)


def _joined(parts: Iterable[Values]) -> Values:
    return Values(*map(np.concatenate, zip(*parts, strict=True)))
