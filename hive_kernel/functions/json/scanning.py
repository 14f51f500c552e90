"""Finding members in a whole column of JSON objects at once, without parsing them.

One regular expression picks out the plain documents: valid, shallow, and with no backslash or brace in a
string. In those, `"name":` can only be a key and each brace is a real one, so searching bytes is enough.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.columns.text_bytes import TextBytes
from hive_kernel.datatypes import BINARY, BOOLEAN

_DEEPEST = 4
_STRING = r'"[^"\\{}\[\]]*"'
_SCALAR = rf"{_STRING}|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?|true|false|null"
# What starts so cannot be the text between one string's closing quote and the next one's opening quote.
_SEARCHABLE_KEY = re.compile(r'\w[^"\\]*')


def is_searchable(key: str | None) -> bool:
    return key is not None and _SEARCHABLE_KEY.fullmatch(key) is not None


@cache
def _plain_object() -> str:
    value = _SCALAR
    for _ in range(_DEEPEST):
        member = f"{_STRING}: ?(?:{value})"
        object_ = rf"\{{(?:{member}(?:, ?{member})*)?\}}"
        value = rf"{_SCALAR}|{object_}|\[(?:(?:{value})(?:, ?(?:{value}))*)?\]"
    return f"^{object_}$"


class Objects:
    """A column of JSON text, of which the rows that are `plain` can be searched."""

    def __init__(self, documents: Column) -> None:
        self._source = TextBytes(documents)
        matched = pc.match_substring_regex(documents.array.view(BINARY.arrow), _plain_object())
        self.plain = Column(BOOLEAN, matched).values()

    def members(self, keys: Sequence[str]) -> tuple[Column, Mask, Mask]:
        """What the keys lead to, less a string's quotes; where that is a string; where it is unsure."""
        source = self._source
        starts, ends, found = source.starts, source.ends, self.plain
        unsure = ~self.plain
        for key in keys:
            opening = source.data.take(starts, mode="clip")
            unsure |= found & (opening == ord("["))
            starts, ends, found = self._member(key, starts, ends, found & (opening == ord("{")))
        opening = source.data.take(starts, mode="clip")
        is_string = found & (opening == ord('"'))
        return (
            source.cut(starts + is_string, ends - is_string, found & (opening != ord("n"))),
            is_string,
            unsure,
        )

    def _member(
        self, key: str, starts: Indices, ends: Indices, wanted: Mask
    ) -> tuple[Indices, Indices, Mask]:
        """The bytes of the key's value, in the objects that lie between these bounds."""
        data, needle = self._source.data, f'"{key}":'.encode()
        positions, rows = self._source.occurrences(needle)
        own = wanted[rows] & (positions > starts[rows]) & (positions < ends[rows])
        positions, rows = positions[own], rows[own]
        brackets, depths = self._brackets
        own = depths[brackets.searchsorted(positions) - 1] == depths[brackets.searchsorted(starts[rows])]
        positions, rows = positions[own] + len(needle), rows[own]
        positions += data[positions] == ord(" ")
        value_starts, value_ends, found = starts.copy(), starts.copy(), np.zeros(len(starts), np.bool_)
        # Of a repeated key the last counts, as does the last of several writes to one slot.
        value_starts[rows], value_ends[rows], found[rows] = positions, self._ends_of(positions), True
        return value_starts, value_ends, found

    @cached_property
    def _brackets(self) -> tuple[Indices, Indices]:
        """Where each bracket and brace is, and the depth just after it."""
        folded = self._source.data | 0x20  # which makes [ and ] into { and }
        positions = np.flatnonzero((folded == ord("{")) | (folded == ord("}")))
        return positions, np.where(folded[positions] == ord("{"), 1, -1).cumsum()

    @cached_property
    def _quotes(self) -> Indices:
        return np.flatnonzero(self._source.data == ord('"'))

    def _ends_of(self, starts: Indices) -> Indices:
        """Where each value that starts at these bytes ends."""
        data, ends = self._source.data, starts + 1
        opening = data[starts]
        is_string, is_nested = opening == ord('"'), opening | 0x20 == ord("{")
        if is_string.any():
            ends[is_string] = self._quotes[self._quotes.searchsorted(ends[is_string])] + 1
        if is_nested.any():
            ends[is_nested] = self._closings(starts[is_nested]) + 1
        unfinished = np.flatnonzero(~(is_string | is_nested))
        while len(unfinished):
            following = data[ends[unfinished]]
            unfinished = unfinished[(following != ord(",")) & (following != ord("}"))]
            ends[unfinished] += 1
        return ends

    def _closings(self, openings: Indices) -> Indices:
        """The bracket that closes each of these: the next one that leaves a lesser depth."""
        brackets, depths = self._brackets
        places = brackets.searchsorted(openings)
        by_depth = np.sort(depths * len(brackets) + np.arange(len(brackets)))
        return brackets[
            by_depth[by_depth.searchsorted((depths[places] - 1) * len(brackets) + places)] % len(brackets)
        ]
