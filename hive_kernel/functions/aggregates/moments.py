"""The counts, means and spreads from which variance, covariance and regression are worked out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column, Numbers, valid_in_all
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.selection import Indices
from hive_kernel.datatypes import DOUBLE
from hive_kernel.functions.aggregates.reductions import counts, totals
from hive_kernel.functions.windows.frames import Frames, Runs


class Moments(NamedTuple):
    """Each group's count, means, and sums of products of distances from the means. One variable is `y`."""

    size: Numbers
    mean_y: Numbers
    yy: Numbers
    mean_x: Numbers = np.empty(0)
    xx: Numbers = np.empty(0)
    xy: Numbers = np.empty(0)


def _state(fields: Sequence[Numbers]) -> Sequence[Column]:
    return [Column.from_numpy(DOUBLE, field.astype(np.float64, copy=False)) for field in fields]


def _fields(
    count: Numbers, origins: Sequence[Numbers], distances: Sequence[Numbers], add: Callable[[Numbers], Numbers]
) -> list[Numbers]:
    """The fields of `Moments`, for one variable or two.

    Each is measured from one of the set's own values, so large numbers lose nothing and equal ones give zero.
    """
    divisor, sums = np.maximum(count, 1), list(map(add, distances))

    def deviation(first: int, second: int) -> Numbers:
        products = add(distances[first] * distances[second])
        spread: Numbers = (products * divisor - sums[first] * sums[second]) / divisor
        return spread

    fields = [count]
    for position, origin in enumerate(origins):
        fields += [origin + sums[position] / divisor, deviation(position, position)]
    return fields if len(origins) == 1 else [*fields, deviation(0, 1)]


@np.errstate(all="ignore")
def _spread(groups: Groups, variables: Sequence[Numbers], weights: Numbers | None) -> list[Numbers]:
    def add(values: Numbers) -> Numbers:
        return totals(groups, values if weights is None else values * weights)

    def distances_from(origin: Numbers, values: Numbers) -> Numbers:
        own = origin if groups.count == 1 else origin.take(groups.codes)
        distances: Numbers = np.subtract(values, own, out=None if groups.count == 1 else own)
        return distances

    first = groups.first_rows()
    origins = [values.take(first) if len(values) else np.zeros(groups.count) for values in variables]
    distances = list(map(distances_from, origins, variables))
    return _fields(groups.sizes() if weights is None else totals(groups, weights), origins, distances, add)


def of_groups(groups: Groups, *variables: Column) -> Sequence[Column]:
    valid = valid_in_all(*variables)
    values = [column.values() if valid is None else column.values()[valid] for column in variables]
    return _state(_spread(groups.where(valid), values, None))


@np.errstate(all="ignore")
def of_running_frames(frames: Frames, *variables: Column) -> Sequence[Column]:
    """The state of each frame, where all of a partition's frames start at its first row."""
    valid, partitions = valid_in_all(*variables), frames.window.partitions
    rows = frames.window.rows if valid is None else np.where(valid, frames.window.rows, frames.count)
    first = partitions.spread(np.minimum.reduceat(rows, partitions.firsts))
    origins = [column.values().take(first, mode="clip") for column in variables]
    distances = [column.values() - origin for column, origin in zip(variables, origins, strict=True)]
    if valid is not None:
        distances = [np.where(valid, values, 0) for values in distances]
    return _state(_fields(counts(frames, valid), origins, distances, lambda values: totals(frames, values)))


@np.errstate(all="ignore")
def of_sliding_frames(frames: Frames, *variables: Column) -> Sequence[Column]:
    """The state of each frame. One of `width` rows or more holds a row whose number is a multiple of that."""
    valid, starts, ends = valid_in_all(*variables), frames.start, frames.start + frames.sizes()
    values = [column.values() if valid is None else column.values()[valid] for column in variables]
    if valid is not None:
        before = np.concatenate([[0], np.cumsum(valid)])
        starts, ends = before.take(starts, mode="clip"), before.take(ends, mode="clip")
    sizes, fields = ends - starts, np.zeros((3 * len(variables), frames.count))
    for width in (1 << bits for bits in range(int(sizes.max(initial=0)).bit_length())):
        if len(rows := np.flatnonzero((sizes >= width) & (sizes < 2 * width))):
            for field, own in zip(fields, _around_anchors(values, starts[rows], ends[rows], width), strict=True):
                field[rows] = own
    return _state(list(fields))


def _around_anchors(values: Sequence[Numbers], starts: Indices, ends: Indices, width: int) -> list[Numbers]:
    """Totals run outwards from each such row, so nothing outside a frame is added to it or taken away."""
    anchors = (starts + width - 1) & -width
    alike = Runs.of_equal(anchors)
    shared, line = anchors.take(alike.firsts), alike.groups.codes
    nearby = shared[:, None] + np.arange(1 - width, 2 * width)
    distances = [own.take(nearby, mode="clip") - own.take(shared)[:, None] for own in values]
    backwards, forwards = line * width + anchors - starts, line * 2 * width + ends - 1 - anchors

    def add(terms: Numbers) -> Numbers:
        earlier, later = terms[:, width - 1 :: -1].cumsum(axis=1), terms[:, width - 1 :].cumsum(axis=1)
        sums: Numbers = earlier.take(backwards) + later.take(forwards)
        return sums

    return _fields(ends - starts, [own.take(anchors) for own in values], distances, add)


def merged(groups: Groups, *state: Column) -> Sequence[Column]:
    """The spread between the parts' means, plus the spread inside each part."""
    filled = np.flatnonzero(state[0].values())
    parts, groups = Moments(*(field.values().take(filled) for field in state)), groups.where(filled)
    means = [parts.mean_y] if len(state) == 3 else [parts.mean_y, parts.mean_x]
    fields = _spread(groups, means, parts.size)
    for position, name in enumerate(Moments._fields[: len(state)]):
        if name in ("yy", "xx", "xy"):
            fields[position] = fields[position] + totals(groups, parts[position])
    return _state(fields)
