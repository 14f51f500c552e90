"""Rows cut into fields, without listing where each separator stands."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from hive_kernel.columns.marks import NOWHERE, Marks, Nearby
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.formats.spans import Spans

_MOST_SHARE_FAR = 0.05


class Fields:
    """Rows cut at marks that are `width` bytes wide. A field is worked out only when it is asked for."""

    def __init__(self, rows: Spans, marks: Marks, width: int = 1) -> None:
        self.rows, self._marks, self.width = rows, marks, width
        self._marks_before = self._marks.count_before(rows.starts)
        self.counts: Indices = self._marks.count_before(rows.ends) - self._marks_before + 1
        self.fewest = int(self.counts.min(initial=NOWHERE))
        self._starts: dict[int, Indices] = {0: rows.starts}
        self._ends: dict[int, Indices] = {}
        self._latest: tuple[int, Nearby] | None = None

    def field(self, position: int, *, takes_rest: bool = False) -> Spans:
        """NULL in the rows that end before it."""
        if position not in self._starts:
            self._starts[position] = self._end_of(position - 1) + self.width
            if position >= self.fewest:
                np.minimum(self._starts[position], self.rows.ends, out=self._starts[position])
        ends = self.rows.ends if takes_rest else self._end_of(position)
        spans = Spans(self.rows.data, self._starts[position], ends, self.rows.valid)
        return spans if position < self.fewest else spans.only(position < self.counts)

    def have_values_from(self, position: int) -> Mask:
        """The rows with anything but marks in this field or a later one."""
        spare = np.maximum(self.counts - position, 0)
        tails = np.maximum(self.rows.ends - spare * self.width, self.rows.starts)
        have: Mask = self._marks.count_before(tails) - self._marks_before >= position
        return have

    def _end_of(self, position: int) -> Indices:
        if position not in self._ends:
            self._ends[position] = self._find_end_of(position)
        return self._ends[position]

    def _find_end_of(self, position: int) -> Indices:
        is_last = position + 1 >= self.counts if position + 1 >= self.fewest else None
        ends = self._find_nearby(position, is_last)
        return ends if is_last is None else np.where(is_last, self.rows.ends, ends)

    def _find_nearby(self, position: int, is_last: Mask | None) -> Indices:
        """Mostly among the marks that were near the field last found, or else near an earlier field's start."""
        for earlier, seen in self._sights(position):
            nearby = seen.past(position - earlier)
            is_far = nearby.bits == 0
            far = np.flatnonzero(is_far if is_last is None else is_far & ~is_last)
            if len(far) <= _MOST_SHARE_FAR * len(is_far):
                break
        self._latest, ends = (position, nearby), nearby.first()
        if len(far):
            ends[far] = self._marks.numbered(self._marks_before.take(far) + position)
        return ends

    def _sights(self, position: int) -> Iterator[tuple[int, Nearby]]:
        if self._latest and self._latest[0] <= position:
            yield self._latest
        earlier = max(known for known in self._starts if known <= position)
        yield earlier, self._marks.near(self._starts[earlier])
