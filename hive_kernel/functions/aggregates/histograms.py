"""Hive's streaming histogram (Ben-Haim and Tom-Tov), which merges its two closest bins when full."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.java_random import JavaRandom
from hive_kernel.columns.nested import lists_of, runs, structs_of
from hive_kernel.columns.selection import Indices
from hive_kernel.columns.sorting import SortColumn
from hive_kernel.datatypes import DOUBLE, INT, ArrayType, StructType
from hive_kernel.errands import stop_if_abandoned
from hive_kernel.functions.aggregates.arguments import number, require_count, whole_constant, wrong_type
from hive_kernel.functions.aggregates.reductions import where_any
from hive_kernel.functions.aggregates.rows import kept, leading_rows, sorted_in_groups, values_in_order
from hive_kernel.functions.registry import aggregate
from hive_kernel.functions.signatures import CallSite, Signature
from hive_kernel.functions.windows.frames import Runs

_BIN = StructType(("x", "y"), (DOUBLE, DOUBLE))
_HIVES_SEED = 31183
_MOST_REPLAYED_STEPS = 5_000_000
_STEPS_FOR_A_ROW = 30
_CELLS_FOR_A_BIN = 64


class Histograms(NamedTuple):
    """Every group's bins end to end, in rising order, and how many each group has."""

    centres: Numbers
    heights: Numbers
    sizes: Indices

    @property
    def firsts(self) -> Indices:
        return np.cumsum(self.sizes) - self.sizes

    @property
    def owners(self) -> Indices:
        return np.repeat(np.arange(len(self.sizes)), self.sizes)


def is_replayed(rows: int, most_bins: int) -> bool:
    """Whether to follow Hive row by row. That has no vector form, and each row looks at every bin."""
    return (rows - most_bins) * (most_bins + _STEPS_FOR_A_ROW) <= _MOST_REPLAYED_STEPS


def exact_histograms(groups: Groups, value: Column) -> Histograms:
    """A bin for each distinct value."""
    values, sizes = values_in_order(groups, value), groups.sizes()
    owners = np.repeat(np.arange(groups.count), sizes)
    bins = Runs.of_equal(owners, values)
    bins_each = np.bincount(owners.take(bins.firsts), minlength=groups.count)
    return Histograms(values.take(bins.firsts), bins.sizes.astype(np.float64), bins_each)


def streamed_histograms(groups: Groups, value: Column, most_bins: int) -> Histograms:
    """What Hive holds after it has seen each group's values in the order that they arrive."""
    exact = exact_histograms(groups, value)
    if exact.sizes.max(initial=0) <= most_bins:
        return exact
    centres: list[float] = []
    heights: list[float] = []
    for values in np.split(value.values().take(groups.order()), np.cumsum(groups.sizes())[:-1]):
        stop_if_abandoned()
        own_centres, own_heights = _stream(values.tolist(), most_bins)
        centres += own_centres
        heights += own_heights
    return Histograms(np.array(centres), np.array(heights), np.minimum(exact.sizes, most_bins))


def _stream(values: list[float], most_bins: int) -> tuple[list[float], list[float]]:
    centres: list[float] = []
    heights: list[float] = []
    random = _java_doubles(_HIVES_SEED)
    for value in values:
        place = bisect_left(centres, value)
        if place < len(centres) and centres[place] == value:
            heights[place] += 1
            continue
        centres.insert(place, value)
        heights.insert(place, 1.0)
        if len(centres) > most_bins:
            place = _closest_pair(centres, random)
            left, right, height = heights[place], heights[place + 1], sum(heights[place : place + 2])
            centre = centres[place] * (left / height) + centres[place + 1] / height * right
            centres[place : place + 2], heights[place : place + 2] = [centre], [height]
    return centres, heights


def _closest_pair(centres: list[float], random: Iterator[float]) -> int:
    """The first of the two closest bins. Each tie on the way there draws a random number."""
    closest, smallest, ties = 0, centres[1] - centres[0], 1
    for place in range(1, len(centres) - 1):
        gap = centres[place + 1] - centres[place]
        if gap < smallest:
            closest, smallest, ties = place, gap, 1
        elif gap == smallest:
            ties += 1
            if next(random) <= 1 / ties:
                closest = place
    return closest


def _java_doubles(seed: int) -> Iterator[float]:
    random = JavaRandom(seed)
    while True:
        yield from random.fractions(256).tolist()


def _coarsened(exact: Histograms, most_bins: int) -> Histograms:
    """Neighbouring bins joined many pairs at a time, the closest first, until each group has few enough."""
    histograms, parity = _joined(exact, _cells(exact, most_bins * _CELLS_FOR_A_BIN)), 1
    while (surplus := histograms.sizes - most_bins).max(initial=0) > 0:
        centres, sizes, owners = histograms.centres, histograms.sizes, histograms.owners
        # Pairs must not overlap, so a round looks at those that start at an even place, or at an odd one.
        parity, places = 1 - parity, runs(0, sizes)
        pairs = np.flatnonzero(((places & 1) == parity) & (places + 1 < sizes.take(owners)))
        gaps = Column.from_numpy(DOUBLE, centres.take(pairs + 1) - centres.take(pairs))
        candidates = Groups(owners.take(pairs), len(sizes))
        pairs = pairs.take(sorted_in_groups(candidates, [SortColumn(gaps)]))
        allowed = np.clip(surplus, 0, np.maximum(sizes // 4, 1))
        opens = np.ones(len(centres), np.bool_)
        opens[pairs.take(leading_rows(candidates, allowed)) + 1] = False
        histograms = _joined(histograms, Runs(opens))
    return histograms


@np.errstate(all="ignore")
def _cells(exact: Histograms, count: int) -> Runs:
    """A head start: runs of bins within both one of `count` equal widths and one of as many shares."""
    centres, sizes = exact.centres, exact.sizes
    low, high = (centres.take(ends, mode="clip") for ends in (exact.firsts, exact.firsts + sizes - 1))
    by_width = np.floor((centres - np.repeat(low, sizes)) * np.repeat(count / (high - low), sizes))
    by_share = runs(0, sizes) // np.repeat(np.maximum(sizes // count, 1), sizes)
    return Runs.of_equal(exact.owners, by_width, by_share)


def _joined(histograms: Histograms, bins: Runs) -> Histograms:
    weighted = np.add.reduceat(histograms.centres * histograms.heights, bins.firsts)
    heights = np.add.reduceat(histograms.heights, bins.firsts)
    centres = np.where(bins.sizes > 1, weighted / heights, histograms.centres.take(bins.firsts))
    sizes = np.bincount(histograms.owners.take(bins.firsts), minlength=len(histograms.sizes))
    return Histograms(centres, heights, sizes)


def _typing(call: CallSite) -> Signature:
    require_count(call, 2)
    number(call, 0)
    if call.types[1] != INT:
        raise wrong_type(call, 1, "int")
    whole_constant(call, 1, least=2)
    return Signature([DOUBLE, INT], ArrayType(_BIN))


@aggregate(
    "histogram_numeric",
    _typing,
    example=(
        "SELECT histogram_numeric(x, 2) FROM (SELECT explode(array(1, 2, 10)) AS x) t",
        '[{"x":1.5,"y":2.0},{"x":10.0,"y":1.0}]',
    ),
)
def histogram_numeric(groups: Groups, value: Column, bins: Column) -> Column:
    """An approximate histogram of at most `bins` unevenly spaced bins: `x` is a centre and `y` a height."""
    groups, (value,) = kept(value.valid(), groups, value)
    most_bins = bins.value if len(value) else 0
    if is_replayed(len(value), most_bins):
        centres, heights, sizes = streamed_histograms(groups, value, most_bins)
    else:
        centres, heights, sizes = _coarsened(exact_histograms(groups, value), most_bins)
    elements = structs_of(_BIN, [Column.from_numpy(DOUBLE, centres), Column.from_numpy(DOUBLE, heights)])
    return lists_of(ArrayType(_BIN), elements, sizes, where_any(sizes))
