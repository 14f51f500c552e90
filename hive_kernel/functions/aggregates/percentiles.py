"""percentile and percentile_approx."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.nested import elements_of, lists_of, owners
from hive_kernel.columns.selection import Indices
from hive_kernel.datatypes import BIGINT, DOUBLE, INT, VOID, ArrayType, DataType
from hive_kernel.errors import ExecutionError, HiveError
from hive_kernel.functions.aggregates.arguments import ArgumentError, number, require_count, whole_constant, wrong_type
from hive_kernel.functions.aggregates.histograms import exact_histograms, is_replayed, streamed_histograms
from hive_kernel.functions.aggregates.reductions import where_any
from hive_kernel.functions.aggregates.rows import kept, values_in_order
from hive_kernel.functions.coercion import converts_implicitly
from hive_kernel.functions.registry import aggregate
from hive_kernel.functions.signatures import CallSite, Signature

_FRACTIONS = ArrayType(DOUBLE)
_DEFAULT_BINS = 10_000
_VALUES = "FROM (SELECT explode(array(1, 2, 3, 10)) AS x) t"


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
    groups, (value, fraction) = kept(value.valid(), groups, value, fraction)
    if fraction.type == DOUBLE and fraction.has_nulls:
        groups, (value, fraction) = kept(fraction.valid(), groups, value, fraction)
    values, sizes = values_in_order(groups, value), groups.sizes()
    firsts = np.cumsum(sizes) - sizes

    def interpolate(asked: Indices, fractions: Numbers) -> Numbers:
        position = (sizes.take(asked) - 1) * fractions
        below, above = np.floor(position), np.ceil(position)
        low, high = (values.take(firsts.take(asked) + place.astype(np.int64)) for place in (below, above))
        found: Numbers = np.where(low == high, low, (above - position) * low + (position - below) * high)
        return found.astype(np.float64)

    return _for_each_fraction(groups, fraction, interpolate)


def _approximate_typing(call: CallSite) -> Signature:
    require_count(call, 2, 3)
    number(call, 0)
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
        whole_constant(call, 2, least=1)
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
    groups, (value, fraction) = kept(value.valid(), groups, value, fraction)
    most_bins = _DEFAULT_BINS if bins is None or not len(value) else bins.value
    if is_replayed(len(value), most_bins):
        histograms = streamed_histograms(groups, value, most_bins)
    else:
        histograms = exact_histograms(groups, value)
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
