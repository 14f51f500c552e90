"""An aggregate's groups, and those of each of its grouping sets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Selection, gather
from hive_kernel.planner.logical.nodes import keys_of_set


class Grouping(NamedTuple):
    groups: Groups
    first_rows: Selection

    @staticmethod
    def by(keys: Sequence[Column], *, ordered: bool = False) -> Grouping:
        groups = Groups.by(keys, ordered=ordered)
        return Grouping(groups, Selection(groups.first_rows()))

    @staticmethod
    def total(length: int) -> Grouping:
        """One group of all the rows. It has no keys to take from a first row."""
        return Grouping(Groups.single(length), Selection(np.arange(0)))

    def merged_by(self, keys: Sequence[Column]) -> Grouping:
        """By some of its keys, of which only each group's first row need be looked at."""
        groups, first = Grouping.by([key.take(self.first_rows) for key in keys])
        return Grouping(Groups(gather(groups.codes, self.groups.codes), groups.count), first.after(self.first_rows))


def grouping_sets(keys: Sequence[Column], length: int, sets: Sequence[int]) -> Iterator[Grouping]:
    """For each GROUPING__ID. A set that is within the one before it, as in a rollup, is made from that one's groups."""
    last: tuple[int, Grouping] | None = None
    for left_out in sets:
        if not (used := keys_of_set(keys, left_out)):
            yield Grouping.total(length)
            continue
        grouping = last[1].merged_by(used) if last and not last[0] & ~left_out else Grouping.by(used)
        last = left_out, grouping
        yield grouping
