"""Finding members in a whole column of JSON objects at once, without parsing them.

One regular expression picks out the plain documents: valid, shallow, and with no backslash or brace in a
string. In those, `"name":` can only be a key and each brace is a real one, so searching bytes is enough.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.marks import Marks
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.columns.text_bytes import TextBytes
from hive_kernel.datatypes import BINARY, BOOLEAN
from hive_kernel.lazy import lazy

_DEEPEST = 4
_LONGEST = 1 << 14  # the search takes a step for each bracket of the longest document
_SQUARE_TO_CURLY = 0x20  # the one bit in which [ and ] differ from { and }
_STRING = r'"[^"\\{}\[\]]*"'
_SCALAR = rf"{_STRING}|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|true|false|null"
# What starts so cannot be the text between one string's closing quote and the next one's opening quote.
_SEARCHABLE_KEY = re.compile(r'\w[^"\\]*')


def is_searchable(key: str | None) -> bool:
    return key is not None and _SEARCHABLE_KEY.fullmatch(key) is not None


@cache
def _plain_object(depth: int) -> str:
    """Each level makes it four times as long, and Arrow compiles it anew at every call."""
    value = _SCALAR
    for _ in range(depth):
        member = f"{_STRING}: ?(?:{value})"
        object_ = rf"\{{(?:{member}(?:, ?{member})*)?\}}"
        value = rf"{_SCALAR}|{object_}|\[(?:(?:{value})(?:, ?(?:{value}))*)?\]"
    return f"^{object_}$"


def next_mark(marks: Marks, positions: Indices) -> Indices:
    """`marks.next(positions)`, where that is mostly near."""
    nearby = marks.near(positions)
    found, is_far = nearby.first(), nearby.bits == 0
    if len(far := np.flatnonzero(is_far)):
        found[far] = marks.next(positions[far])
    return found


class Objects:
    """A column of JSON text, of which the rows that are `plain` can be searched."""

    def __init__(self, documents: Column) -> None:
        self._source = TextBytes(documents)
        self._openings = Marks(self._source.data, lambda block: block | _SQUARE_TO_CURLY == ord("{"))
        self._closings = Marks(self._source.data, lambda block: block | _SQUARE_TO_CURLY == ord("}"))
        opened = self._openings.count_before(self._source.offsets)
        self._outer_depths = (opened - self._closings.count_before(self._source.offsets))[:-1]
        most_openings = int(np.diff(opened).max(initial=1))
        pattern = _plain_object(min(most_openings, _DEEPEST))
        matched = pc.match_substring_regex(documents.array.view(BINARY.arrow), pattern)
        self.plain = Column(BOOLEAN, matched).values() & (self._source.ends - self._source.starts <= _LONGEST)

    @lazy
    def _ends_of_bare(self) -> Marks:
        return Marks(self._source.data, lambda block: (block == ord(",")) | (block | _SQUARE_TO_CURLY == ord("}")))

    def members(self, keys: Sequence[str]) -> tuple[Column, Mask, Mask]:
        """What the keys lead to, less a string's quotes; where that is a string; where it is unsure."""
        source = self._source
        starts, ends, found = source.starts, source.ends, self.plain
        unsure = ~self.plain
        for depth, key in enumerate(keys, 1):
            opening = source.data.take(starts, mode="clip")
            unsure |= found & (opening == ord("["))
            starts, ends, found = self._member(key, depth, starts, ends, found & (opening == ord("{")))
        opening = source.data.take(starts, mode="clip")
        is_string = found & (opening == ord('"'))
        return (source.cut(starts + is_string, ends - is_string, found & (opening != ord("n"))), is_string, unsure)

    def _member(
        self, key: str, depth: int, starts: Indices, ends: Indices, wanted: Mask
    ) -> tuple[Indices, Indices, Mask]:
        """The bytes of the key's value, in the objects that lie between these bounds."""
        needle = f'"{key}":'.encode()
        places = self._source.marks(needle).positions
        rows = self._source.ends.searchsorted(places, "right")
        inside = np.flatnonzero(wanted.take(rows) & (places > starts.take(rows)) & (places < ends.take(rows)))
        rows, places = rows[inside], places[inside]
        own = self._depths(places) - self._outer_depths.take(rows) == depth
        rows, places = rows[own], places[own]
        is_last = rows != np.append(rows[1:], -1)  # Of a repeated key the last counts.
        value_starts, found = starts.copy(), np.zeros(len(starts), np.bool_)
        value_starts[rows[is_last]], found[rows] = places[is_last] + len(needle), True
        value_starts += found & (self._source.data.take(value_starts, mode="clip") == ord(" "))
        value_ends = value_starts.copy()
        value_ends[found] = self._ends_of(value_starts[found])
        return value_starts, value_ends, found

    def _ends_of(self, starts: Indices) -> Indices:
        """Where each value that starts at these bytes ends."""
        source, ends = self._source, starts + 1
        opening = source.data[starts]
        is_string, is_nested = opening == ord('"'), opening | _SQUARE_TO_CURLY == ord("{")
        if is_string.any():
            ends[is_string] = next_mark(source.marks(b'"'), ends[is_string]) + 1
        if (is_bare := ~(is_string | is_nested)).any():
            ends[is_bare] = next_mark(self._ends_of_bare, ends[is_bare])
        unclosed = np.flatnonzero(is_nested)
        depths = self._depths(starts[unclosed])
        while len(unclosed):
            ends[unclosed] = next_mark(self._closings, ends[unclosed]) + 1
            deeper = self._depths(ends[unclosed]) > depths
            unclosed, depths = unclosed[deeper], depths[deeper]
        return ends

    def _depths(self, positions: Indices) -> Indices:
        return self._openings.count_before(positions) - self._closings.count_before(positions)
