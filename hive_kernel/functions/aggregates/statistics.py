"""Variance, covariance, correlation and linear regression."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.selection import Mask, Selection
from hive_kernel.datatypes import BIGINT, DOUBLE, STRING, DataType
from hive_kernel.functions.aggregates.arguments import number, require_count
from hive_kernel.functions.aggregates.moments import Moments, merged, of_groups, of_running_frames, of_sliding_frames
from hive_kernel.functions.aggregates.reductions import RowSets
from hive_kernel.functions.aggregates.sums import AVERAGE, COUNT, average_type
from hive_kernel.functions.kinds import Kernel, Steps
from hive_kernel.functions.registry import aggregate
from hive_kernel.functions.signatures import CallSite, Signature, Typing
from hive_kernel.functions.windows.frames import Frames


def _typing(variables: int) -> Typing:
    def resolve(call: CallSite) -> Signature:
        require_count(call, variables)
        # Hive's two functions of a sample take a STRING, but no CHAR or VARCHAR.
        takes_text = variables == 1 and (call.types == [STRING] or not call.name.endswith("_samp"))
        for position in range(variables):
            number(call, position, or_text=takes_text)
        return Signature([DOUBLE] * variables, DOUBLE)

    return resolve


def _example(call: str, printed: str) -> tuple[str, str]:
    return f"SELECT {call} FROM (SELECT stack(3, 1, 2, 2, 4, 3, 9) AS (x, y)) t", printed


# The result for each group, and for which groups with rows it is defined.
Formula = Callable[[Moments], tuple[Numbers, Mask | bool]]


def _statistic(names: str, arguments: str, printed: str, description: str, formula: Formula) -> None:
    @np.errstate(all="ignore")
    def final(*state: Column) -> Column:
        moments = Moments(*(field.values() for field in state))
        values, defined = formula(moments)
        return Column.from_numpy(DOUBLE, values, (moments.size > 0) & defined)

    steps = Steps(Kernel(of_groups), Kernel(merged), Kernel(final))

    def compute(sets: RowSets, *variables: Column) -> Column:
        if isinstance(sets, Frames):
            of_frames = of_running_frames if sets.extent.start is None else of_sliding_frames
            return final(*of_frames(sets, *variables))
        return final(*of_groups(sets, *variables))

    compute.__doc__ = description
    usage = f"{names.split()[0]}({arguments})"
    typing = _typing(len(arguments.split()))
    aggregate(names, typing, steps=steps, accumulates=True, usage=usage, example=_example(usage, printed))(compute)


def _sample_variance(m: Moments) -> Numbers:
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
    "The sample variance, which divides by one less than the count. It is 0 for a single value.",
    lambda m: (_sample_variance(m), True),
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
    return [number(call, 0), number(call, 1)]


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
