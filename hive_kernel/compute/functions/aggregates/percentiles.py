"""percentile, percentile_approx and histogram_numeric."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.nested import elements_of, lists_of, owners, runs, structs_of
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.columns.sorting import SortColumn
from hive_kernel.compute.functions.aggregates.reductions import (
    ArgumentError,
    keep_rows,
    leading_rows,
    numeric_argument,
    require_count,
    require_integer_constant,
    sorted_in_groups,
    values_in_order,
    where_any,
    wrong_type,
)
from hive_kernel.compute.functions.coercion import converts_implicitly
from hive_kernel.compute.functions.registry import aggregate
from hive_kernel.compute.functions.signatures import CallSite, Signature
from hive_kernel.compute.functions.window_frames import Runs
from hive_kernel.compute.java.random import JavaRandom
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, DOUBLE, INT, VOID, ArrayType, DataType, StructType
from hive_kernel.core.errors import ExecutionError, HiveError

_BIN = StructType(("x", "y"), (DOUBLE, DOUBLE))
_HIVE_SEED = 31183
_MAX_REPLAYED_STEPS = 5_000_000
_STEPS_PER_ROW = 30
_CELLS_PER_BIN = 64

_FRACTIONS = ArrayType(DOUBLE)
_DEFAULT_BINS = 10_000
_VALUES = "FROM (SELECT explode(array(1, 2, 3, 10)) AS x) t"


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


def _is_replayed(rows: int, max_bins: int) -> bool:
    """Whether to follow Hive row by row. That has no vector form, and each row looks at every bin."""
    return (rows - max_bins) * (max_bins + _STEPS_PER_ROW) <= _MAX_REPLAYED_STEPS


def _exact_histograms(groups: Groups, value: Column) -> Histograms:
    """A bin for each distinct value."""
    values, sizes = values_in_order(groups, value), groups.sizes()
    owners = np.repeat(np.arange(groups.count), sizes)
    bins = Runs.of_equal(owners, values)
    bins_each = np.bincount(owners.take(bins.firsts), minlength=groups.count)
    return Histograms(values.take(bins.firsts), bins.sizes.astype(np.float64), bins_each)


def _streamed_histograms(groups: Groups, value: Column, max_bins: int) -> Histograms:
    """What Hive holds after it has seen each group's values in the order that they arrive."""
    exact = _exact_histograms(groups, value)
    if exact.sizes.max(initial=0) <= max_bins:
        return exact
    centres: list[float] = []
    heights: list[float] = []
    for values in np.split(value.values().take(groups.order()), np.cumsum(groups.sizes())[:-1]):
        check_cancelled()
        own_centres, own_heights = _stream(values.tolist(), max_bins)
        centres += own_centres
        heights += own_heights
    return Histograms(np.array(centres), np.array(heights), np.minimum(exact.sizes, max_bins))


def _stream(values: list[float], max_bins: int) -> tuple[list[float], list[float]]:
    """Hive's streaming histogram (Ben-Haim and Tom-Tov), which merges its two closest bins when it is full."""
    centres: list[float] = []
    heights: list[float] = []
    random = _java_doubles(_HIVE_SEED)
    for value in values:
        place = bisect_left(centres, value)
        if place < len(centres) and centres[place] == value:
            heights[place] += 1
            continue
        centres.insert(place, value)
        heights.insert(place, 1.0)
        if len(centres) > max_bins:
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


def _coarsen(exact: Histograms, max_bins: int) -> Histograms:
    """Neighbouring bins joined many pairs at a time, the closest first, until each group has few enough."""
    histograms, parity = _merge_bins(exact, _cells(exact, max_bins * _CELLS_PER_BIN)), 1
    while (surplus := histograms.sizes - max_bins).max(initial=0) > 0:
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
        histograms = _merge_bins(histograms, Runs(opens))
    return histograms


@np.errstate(all="ignore")
def _cells(exact: Histograms, count: int) -> Runs:
    """A first, cheap merge: the runs of bins that share one of `count` equal widths and one of `count` quantiles."""
    centres, sizes = exact.centres, exact.sizes
    low, high = (centres.take(ends, mode="clip") for ends in (exact.firsts, exact.firsts + sizes - 1))
    by_width = np.floor((centres - np.repeat(low, sizes)) * np.repeat(count / (high - low), sizes))
    by_share = runs(0, sizes) // np.repeat(np.maximum(sizes // count, 1), sizes)
    return Runs.of_equal(exact.owners, by_width, by_share)


def _merge_bins(histograms: Histograms, bins: Runs) -> Histograms:
    weighted = np.add.reduceat(histograms.centres * histograms.heights, bins.firsts)
    heights = np.add.reduceat(histograms.heights, bins.firsts)
    centres = np.where(bins.sizes > 1, weighted / heights, histograms.centres.take(bins.firsts))
    sizes = np.bincount(histograms.owners.take(bins.firsts), minlength=len(histograms.sizes))
    return Histograms(centres, heights, sizes)


def _typing(call: CallSite) -> Signature:
    require_count(call, 2)
    numeric_argument(call, 0)
    if call.types[1] != INT:
        raise wrong_type(call, 1, "int")
    require_integer_constant(call, 1, least=2)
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
    groups, (value,) = keep_rows(value.valid(), groups, value)
    max_bins = bins.value if len(value) else 0
    if _is_replayed(len(value), max_bins):
        centres, heights, sizes = _streamed_histograms(groups, value, max_bins)
    else:
        centres, heights, sizes = _coarsen(_exact_histograms(groups, value), max_bins)
    elements = structs_of(_BIN, [Column.from_numpy(DOUBLE, centres), Column.from_numpy(DOUBLE, heights)])
    return lists_of(ArrayType(_BIN), elements, sizes, where_any(sizes))


class NoMatchingMethodError(HiveError):
    kind = "NoMatchingMethodException"


def _for_each_fraction(groups: Groups, fraction: Column, find: Callable[[Indices, Numbers], Numbers]) -> Column:
    """`find(group numbers, fractions)` for the fraction or array of them in each group's first row."""
    filled = np.flatnonzero(groups.sizes())
    fraction = fraction.take(filled if fraction.is_constant else groups.first_rows().take(filled))
    is_array = fraction.type == _FRACTIONS
    fractions, sizes = elements_of(fraction) if is_array else (fraction, np.ones(len(filled), np.int64))
    wanted = fractions.values()
    if fractions.has_nulls or not ((wanted >= 0) & (wanted <= 1)).all():
        raise ExecutionError("Percentile value must be within the range of 0 to 1.", hint="The median is 0.5.")
    found = find(filled.take(owners(sizes)), wanted)
    valid = where_any(groups.sizes())
    if is_array:
        lengths = np.zeros(groups.count, np.int64)
        lengths[filled] = sizes
        return lists_of(_FRACTIONS, Column.from_numpy(DOUBLE, found), lengths, valid)
    results = np.zeros(groups.count)
    results[filled] = found
    return Column.from_numpy(DOUBLE, results, valid)


def _exact_typing(call: CallSite) -> Signature:
    require_count(call, 2)
    value, fraction = call.types
    returns: DataType = _FRACTIONS if fraction == VOID or isinstance(fraction, ArrayType) else DOUBLE
    element = fraction.element if isinstance(fraction, ArrayType) else fraction
    if not ((value.is_integral or value == VOID) and converts_implicitly(element, DOUBLE)):
        raise NoMatchingMethodError(
            f"No matching method for percentile with ({value}, {fraction}).",
            hint="percentile takes whole numbers only; for others there is percentile_approx.",
        )
    return Signature([value if value.is_integral else BIGINT, returns], returns)


@aggregate("percentile", _exact_typing, example=(f"SELECT percentile(x, 0.5) {_VALUES}", "2.5"))
def percentile(groups: Groups, value: Column, fraction: Column) -> Column:
    """The exact percentile of whole numbers, interpolated between the two nearest.

    `fraction` is from 0 to 1, or an array of such.
    """
    return _exact(groups, value, fraction, _continuous_position)


def _continuous_position(sizes: Indices, fractions: Numbers) -> Numbers:
    return (sizes - 1) * fractions


def _exact(
    groups: Groups,
    value: Column,
    fraction: Column,
    position_of: Callable[[Indices, Numbers], Numbers],
    descending: Column | None = None,
) -> Column:
    """The value at a position in each sorted group, interpolated where that falls between two."""
    groups, (value, fraction) = keep_rows(value.valid(), groups, value, fraction)
    if fraction.type == DOUBLE and fraction.has_nulls:
        groups, (value, fraction) = keep_rows(fraction.valid(), groups, value, fraction)
    values, sizes = values_in_order(groups, value), groups.sizes()
    firsts = np.cumsum(sizes) - sizes

    def interpolate(asked: Indices, fractions: Numbers) -> Numbers:
        position = position_of(sizes.take(asked), fractions)
        if descending is not None and len(value) and descending.value:
            position = sizes.take(asked) - 1 - position
        below, above = np.floor(position), np.ceil(position)
        low, high = (values.take(firsts.take(asked) + place.astype(np.int64)) for place in (below, above))
        found: Numbers = np.where(low == high, low, (above - position) * low + (position - below) * high)
        return found.astype(np.float64)

    return _for_each_fraction(groups, fraction, interpolate)


def _ordered_set_typing(call: CallSite) -> Signature:
    require_count(call, 2, 3)
    if not call.types[0].is_numeric:
        raise wrong_type(call, 0, "numeric")
    if len(call.types) == 3 and (call.types[2] != BOOLEAN or call.arguments[2].constant is None):
        raise wrong_type(call, 2, "constant boolean")
    given = call.types[1]
    if not (given.element if isinstance(given, ArrayType) else given).is_numeric:
        raise wrong_type(call, 1, "numeric")
    returns = DOUBLE if given.is_primitive else _FRACTIONS
    return Signature([DOUBLE, returns, BOOLEAN][: len(call.types)], returns)


@aggregate("percentile_cont", _ordered_set_typing, example=(f"SELECT percentile_cont(x, 0.5) {_VALUES}", "2.5"))
def percentile_cont(groups: Groups, value: Column, fraction: Column, descending: Column | None = None) -> Column:
    """The exact percentile of any numbers, interpolated between the two nearest.

    Hive 4 also writes it `percentile_cont(fraction) WITHIN GROUP (ORDER BY value [DESC])`.
    """
    return _exact(groups, value, fraction, _continuous_position, descending)


@aggregate("percentile_disc", _ordered_set_typing, example=(f"SELECT percentile_disc(x, 0.6) {_VALUES}", "3.0"))
def percentile_disc(
    groups: Groups, value: Column, fraction: Column, descending: Column | None = None, *, context: Context
) -> Column:
    """The first value that this fraction of the values does not exceed.

    Hive 4 also writes it `percentile_disc(fraction) WITHIN GROUP (ORDER BY value [DESC])`.
    """

    def position_of(sizes: Indices, fractions: Numbers) -> Numbers:
        # Rounded, since 0.07 * 100 is a little over 7 in floating point.
        position: Numbers = np.maximum(np.ceil(np.round(sizes * fractions, 9)) - 1, 0)
        if (position != np.ceil(_continuous_position(sizes, fractions))).any():
            context.notify("This is SQL's percentile_disc. Hive 4.0.1 has a bug here, and takes the next row's value.")
        return position

    return _exact(groups, value, fraction, position_of, descending)


def _approximate_typing(call: CallSite) -> Signature:
    require_count(call, 2, 3)
    numeric_argument(call, 0)
    given, constant = call.types[1], call.arguments[1].constant
    element = given.element if isinstance(given, ArrayType) else given
    if element.is_integral or not element.is_numeric:
        raise wrong_type(call, 1, "floating point or decimal")
    if constant is None:
        raise ArgumentError(f"The second argument must be a constant, but {given} was passed instead.")
    for fraction in constant.value if isinstance(constant.value, list) else [constant.value]:
        if fraction is None or not 0 < fraction < 1:
            raise HiveError(
                "percentile_approx requires percentile values to lie strictly between 0 and 1,"
                f" but you supplied {'NULL' if fraction is None else fraction}",
                hint="For the two ends there are min and max.",
            )
    if len(call.arguments) == 3:
        require_integer_constant(call, 2, least=1)
    returns = DOUBLE if given.is_primitive else _FRACTIONS
    return Signature([DOUBLE, returns, INT][: len(call.arguments)], returns)


@aggregate(
    "percentile_approx",
    _approximate_typing,
    example=(f"SELECT percentile_approx(x, array(0.5, 0.875)) {_VALUES}", "[2.0,6.5]"),
)
def percentile_approx(groups: Groups, value: Column, fraction: Column, bins: Column | None = None) -> Column:
    """A percentile of any numbers, read off a histogram of at most `bins` bins (10,000 if not given).

    `fraction` is a constant between 0 and 1, or an array of such.
    Even on few rows it differs from `percentile`.
    """
    groups, (value, fraction) = keep_rows(value.valid(), groups, value, fraction)
    max_bins = _DEFAULT_BINS if bins is None or not len(value) else bins.value
    if _is_replayed(len(value), max_bins):
        histograms = _streamed_histograms(groups, value, max_bins)
    else:
        histograms = _exact_histograms(groups, value)
    centres, heights, firsts = histograms.centres, histograms.heights, histograms.firsts
    before = np.concatenate([[0], np.cumsum(heights)])

    @np.errstate(all="ignore")
    def interpolate(asked: Indices, fractions: Numbers) -> Numbers:
        first, total = firsts.take(asked), groups.sizes().take(asked)
        target, base = fractions * total, before.take(first)
        # The fewest rows whose share reaches the fraction; the product above may have rounded either way.
        needed = np.ceil(target)
        needed -= (needed - 1) / total >= fractions
        needed += needed / total < fractions
        place = np.searchsorted(before, base + needed) - 1
        low, high = centres.take(place - 1), centres.take(place)
        between = low + (target - (before.take(place) - base)) * (high - low) / heights.take(place)
        found: Numbers = np.where(place == first, high, between)
        return found

    return _for_each_fraction(groups, fraction, interpolate)
