"""Variance, covariance, correlation and linear regression."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column, Numbers, valid_in_all
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices, Mask, Selection
from hive_kernel.compute.functions.aggregates.reductions import RowSets, counts, numeric_argument, require_count, totals
from hive_kernel.compute.functions.aggregates.sums import AVERAGE, COUNT, average_type
from hive_kernel.compute.functions.registry import Kernel, Steps, aggregate
from hive_kernel.compute.functions.signatures import CallSite, Signature, Typing
from hive_kernel.compute.functions.window_frames import Frames, Runs
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, DOUBLE, STRING, DataType
from hive_kernel.core.versions import SAMPLE_OF_ONE_HAS_NO_VARIANCE


class CentralMoments(NamedTuple):
    """Each group's count, means, and sums of products of distances from the means. One variable is `y`."""

    size: Numbers
    mean_y: Numbers
    yy: Numbers
    mean_x: Numbers = np.empty(0)
    xx: Numbers = np.empty(0)
    xy: Numbers = np.empty(0)


_STATE_NAMES = ("count", "mean", "squares", "mean2", "squares2", "products")


def _state(fields: Sequence[Numbers]) -> Sequence[Column]:
    return [Column.from_numpy(DOUBLE, field.astype(np.float64, copy=False)) for field in fields]


def _fields(
    count: Numbers, origins: Sequence[Numbers], distances: Sequence[Numbers], add: Callable[[Numbers], Numbers]
) -> list[Numbers]:
    """The fields of `CentralMoments`, for one variable or two.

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


def _of_groups(groups: Groups, *variables: Column) -> Sequence[Column]:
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


def _merge_states(groups: Groups, *state: Column) -> Sequence[Column]:
    """The spread between the parts' means, plus the spread inside each part."""
    filled = np.flatnonzero(state[0].values())
    parts, groups = CentralMoments(*(field.values().take(filled) for field in state)), groups.where(filled)
    means = [parts.mean_y] if len(state) == 3 else [parts.mean_y, parts.mean_x]
    fields = _spread(groups, means, parts.size)
    for position, name in enumerate(CentralMoments._fields[: len(state)]):
        if name in ("yy", "xx", "xy"):
            fields[position] = fields[position] + totals(groups, parts[position])
    return _state(fields)


def _typing(variables: int) -> Typing:
    def resolve(call: CallSite) -> Signature:
        require_count(call, variables)
        # Hive's two functions of a sample take a STRING, but no CHAR or VARCHAR.
        takes_text = variables == 1 and (call.types == [STRING] or not call.name.endswith("_samp"))
        for position in range(variables):
            numeric_argument(call, position, or_text=takes_text)
        return Signature([DOUBLE] * variables, DOUBLE)

    return resolve


def _example(call: str, printed: str) -> tuple[str, str]:
    return f"SELECT {call} FROM (SELECT stack(3, 1, 2, 2, 4, 3, 9) AS (x, y)) t", printed


# The result for each group, and for which groups with rows it is defined.
Formula = Callable[[CentralMoments], tuple[Numbers, Mask | bool]]


def _statistic(
    names: str, arguments: str, printed: str, description: str, formula: Formula, *, of_sample: bool = False
) -> None:
    def final(*state: Column, context: Context) -> Column:
        moments = CentralMoments(*(field.values() for field in state))
        with np.errstate(all="ignore"):
            values, defined = formula(moments)
        least = 2 if of_sample and context.settings.has(SAMPLE_OF_ONE_HAS_NO_VARIANCE) else 1
        return Column.from_numpy(DOUBLE, values, (moments.size >= least) & defined)

    steps = Steps(Kernel(_of_groups), Kernel(_merge_states), Kernel(final), _STATE_NAMES)

    def compute(sets: RowSets, *variables: Column, context: Context) -> Column:
        if isinstance(sets, Frames):
            of_frames = of_running_frames if sets.extent.start is None else of_sliding_frames
            return final(*of_frames(sets, *variables), context=context)
        return final(*_of_groups(sets, *variables), context=context)

    compute.__doc__ = description
    usage = f"{names.split()[0]}({arguments})"
    typing = _typing(len(arguments.split()))
    aggregate(names, typing, steps=steps, accumulates=True, usage=usage, example=_example(usage, printed))(compute)


def _sample_variance(m: CentralMoments) -> Numbers:
    variance: Numbers = m.yy / np.maximum(m.size - 1, 1)
    return variance


_statistic(
    "variance var_pop",
    "x",
    "0.6666666666666666",
    "The population variance: the mean squared distance from the mean.",
    lambda m: (m.yy / m.size, True),
)
_statistic(
    "var_samp",
    "x",
    "1.0",
    "The sample variance, which divides by one less than the count. For a single value, 0 in Hive 2.3 and NULL since.",
    lambda m: (_sample_variance(m), True),
    of_sample=True,
)
_statistic(
    "stddev std stddev_pop",
    "x",
    "0.816496580927726",
    "The population standard deviation: the square root of `variance`.",
    lambda m: (np.sqrt(m.yy / m.size), True),
)
_statistic(
    "stddev_samp",
    "x",
    "1.0",
    "The sample standard deviation: the square root of `var_samp`.",
    lambda m: (np.sqrt(_sample_variance(m)), True),
    of_sample=True,
)
_statistic(
    "covar_pop",
    "x, y",
    "2.3333333333333335",
    "The population covariance of the pairs that have no NULL.",
    lambda m: (m.xy / m.size, True),
)
_statistic(
    "covar_samp",
    "x, y",
    "3.5",
    "The sample covariance of the pairs that have no NULL; NULL for a single pair.",
    lambda m: (m.xy / (m.size - 1), m.size > 1),
)
_statistic(
    "corr",
    "x, y",
    "0.9707253433941511",
    "Pearson's correlation coefficient; NULL where either value never varies.",
    lambda m: (m.xy / np.sqrt(m.yy) / np.sqrt(m.xx), (m.xx != 0) & (m.yy != 0)),
)
_statistic(
    "regr_slope",
    "y, x",
    "3.5",
    "The slope of the least-squares line through the pairs; NULL where `x` never varies.",
    lambda m: (m.xy / m.xx, m.xx != 0),
)
_statistic(
    "regr_intercept",
    "y, x",
    "-2.0",
    "Where the least-squares line crosses `x` = 0; NULL where `x` never varies.",
    lambda m: (m.mean_y - m.xy / m.xx * m.mean_x, m.xx != 0),
)
_statistic(
    "regr_r2",
    "y, x",
    "0.9423076923076923",
    "The share of the variance of `y` that the least-squares line explains; NULL where `x` never varies.",
    lambda m: (np.where(m.yy == 0, 1, m.xy * m.xy / m.yy / m.xx), m.xx != 0),
)
_statistic("regr_sxx", "y, x", "2.0", "The sum of squared distances of `x` from its mean.", lambda m: (m.xx, True))
_statistic("regr_syy", "y, x", "26.0", "The sum of squared distances of `y` from its mean.", lambda m: (m.yy, True))
_statistic(
    "regr_sxy",
    "y, x",
    "7.0",
    "The sum of the products of each pair's distances from the two means.",
    lambda m: (m.xy, True),
)


def _pair_types(call: CallSite) -> list[DataType]:
    require_count(call, 2)
    return [numeric_argument(call, 0), numeric_argument(call, 1)]


@aggregate(
    "regr_count",
    lambda call: Signature(_pair_types(call), BIGINT),
    steps=COUNT,
    slides=True,
    example=_example("regr_count(y, x)", "3"),
)
def count_pairs(sets: RowSets, y: Column, x: Column) -> Column:
    """The number of pairs that have no NULL."""
    return COUNT.at_once(sets, y, x)


def _mean_of_pairs(variable: str, printed: str) -> None:
    position = "yx".index(variable)

    def typing(call: CallSite) -> Signature:
        types = _pair_types(call)
        return Signature(types, average_type(types[position]))

    def partial(groups: Groups, *pair: Column) -> Sequence[Column]:
        value, paired = pair[position], pair[1 - position].valid()
        if paired is not None:
            value = value.take(Selection(np.where(paired, np.arange(len(value)), -1), nullable=True))
        return AVERAGE.partial(groups, value)

    steps = AVERAGE._replace(partial=Kernel(partial))

    def compute(groups: Groups, y: Column, x: Column, *, returns: DataType) -> Column:
        return steps.at_once(groups, y, x, returns=returns)

    compute.__doc__ = f"The mean of `{variable}` over the pairs that have no NULL."
    name = f"regr_avg{variable}"
    aggregate(name, typing, steps=steps, example=_example(f"{name}(y, x)", printed))(compute)


_mean_of_pairs("x", "2.0")
_mean_of_pairs("y", "5.0")
