"""A shortcut for many lines of valid JSON: values are cut out between its punctuation, and never parsed."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.masks import mend
from hive_kernel.columns.nested import owners, runs
from hive_kernel.columns.selection import Indices
from hive_kernel.datatypes import BIGINT, BINARY
from hive_kernel.formats.serdes.json_lines.parsed import Parsed
from hive_kernel.formats.serdes.json_lines.punctuation import Punctuation, opens
from hive_kernel.formats.serdes.json_lines.values import Lists, Members, Values
from hive_kernel.formats.spans import Spans

_BLANKS = b" \t\r\n"


def objects_in(lines: Spans) -> Values | None:
    """The lines' objects, if each line is one valid object or blank."""
    if (first := lines.starts[0]) == lines.ends[-1]:
        return None
    lines = _trimmed(Spans(lines.data[first : lines.ends[-1]], lines.starts - first, lines.ends - first))
    punctuation = Punctuation.of_objects(lines[lines.lengths > 0])
    return punctuation and _Outlined(punctuation, lines.only(lines.lengths > 0), 1)


class _Outlined:
    """`Values` in spans that have no blanks around them. What is rare is left to `Parsed`."""

    def __init__(self, punctuation: Punctuation, spans: Spans, level: int) -> None:
        self._punctuation, self._level = punctuation, level
        firsts = spans.octets.take(spans.starts, mode="clip")
        self._spans = spans.only(firsts != ord("n"))
        self._firsts = firsts if self._spans.valid is None else firsts * self._spans.valid  # zero for NULL

    def texts(self) -> pa.Array:
        spans, is_string = self._spans, self._firsts == ord('"')
        bare = Spans(spans.data, spans.starts + is_string, spans.ends - is_string, spans.valid)
        texts = Column(BINARY, bare.to_array())
        needs_parsing = opens(self._firsts) | spans.holding(self._punctuation.backslashes)
        return mend(texts, needs_parsing, lambda _: Column(BINARY, _parsed(spans[needs_parsing]).texts()), texts).array

    def items(self) -> Lists:
        if not self._all_start_with(b"["):
            return _parsed(self._spans).items()
        firsts, sizes = self._parts()
        lone = np.flatnonzero(sizes == 1)
        sizes[lone] = _trimmed(self._after(firsts[lone])).lengths > 0
        return Lists(self._inner(self._after(runs(firsts, sizes))), sizes, self._spans.valid)

    def entries(self) -> tuple[Values, Lists]:
        if not self._all_start_with(b"{"):
            return _parsed(self._spans).entries()
        before_keys, sizes = self._keys()
        keys = self._inner(self._after(before_keys))
        if Groups.by([Column.from_numpy(BIGINT, owners(sizes)), Column(BINARY, keys.texts())]).count < len(before_keys):
            return _parsed(self._spans).entries()
        return keys, Lists(self._inner(self._after(before_keys + 1)), sizes, self._spans.valid)

    def members(self, keys: Sequence[str]) -> Members:
        if not self._all_start_with(b"{"):
            return _parsed(self._spans).members(keys)
        before_keys, sizes = self._keys()
        spelled = self._after(before_keys).to_array().dictionary_encode()
        distinct = Parsed.of_spellings(spelled.dictionary.to_pylist()).texts()
        found = [key.decode().lower() for key in distinct.to_pylist()]
        numbers = {key: number for number, key in enumerate(keys, 1)}  # The unwanted keys make group 0.
        codes = np.array([numbers.get(key, 0) for key in found], np.int64).take(spelled.indices.to_numpy())
        groups, rows = Groups(codes, len(keys) + 1), owners(sizes)
        by_key = np.split(groups.order(), np.cumsum(groups.sizes()))
        chosen = (by_key[numbers[key]] for key in keys)
        members = [self._placed(self._after(before_keys.take(own) + 1), rows.take(own)) for own in chosen]
        return Members(members, self._spans.valid, set(found))

    def _placed(self, values: Spans, rows: Indices) -> _Outlined:
        """These values in these rows, and NULL in the others. Of several in one row, the last stays."""
        starts, ends = self._spans.starts.copy(), self._spans.starts.copy()
        starts[rows], ends[rows] = values.starts, values.ends
        return self._inner(Spans(values.data, starts, ends).only(ends > starts))

    def _all_start_with(self, bracket: bytes) -> bool:
        return not ((self._firsts != 0) & (self._firsts != ord(bracket))).any()

    def _parts(self) -> tuple[Indices, Indices]:
        """Which of its level's punctuation each array or object starts with, and how many gaps that leaves in it."""
        places, spans = self._punctuation.by_level[self._level], self._spans
        firsts = places.searchsorted(spans.starts)
        gaps = places.searchsorted(spans.ends - 1) - firsts
        return firsts, gaps if spans.valid is None else gaps * spans.valid

    def _keys(self) -> tuple[Indices, Indices]:
        """The punctuation before each key, and how many keys each object has."""
        firsts, gaps = self._parts()
        sizes = gaps // 2
        return firsts.repeat(sizes) + 2 * runs(0, sizes), sizes

    def _after(self, numbers: Indices) -> Spans:
        """What stands between each of these of the level's punctuation and the next."""
        places = self._punctuation.by_level[self._level]
        return Spans(self._spans.data, places.take(numbers) + 1, places.take(numbers + 1))

    def _inner(self, spans: Spans) -> _Outlined:
        return _Outlined(self._punctuation, _trimmed(spans), self._level + 1)


def _trimmed(spans: Spans) -> Spans:
    """Writers leave one space before a value or none, so other blanks are left to Python."""
    octets, ends, is_filled = spans.octets, spans.ends.copy(), spans.lengths > 0
    starts = spans.starts + (is_filled & (octets.take(spans.starts, mode="clip") == ord(" ")))
    edges = np.minimum(octets.take(starts, mode="clip"), octets.take(ends - 1, mode="clip"))
    for row in np.flatnonzero(is_filled & (edges <= ord(" "))).tolist():
        rest = spans.data[starts[row] : ends[row]].lstrip(_BLANKS)
        starts[row] = ends[row] - len(rest)
        ends[row] = starts[row] + len(rest.rstrip(_BLANKS))
    return Spans(spans.data, starts, ends, spans.valid)


def _parsed(spans: Spans) -> Parsed:
    return Parsed.of_spellings(spelling or b"null" for spelling in spans.to_array().to_pylist())
