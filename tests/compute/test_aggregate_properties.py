"""Seeded checks that the fast paths give what the plain ones do."""

import math
from decimal import Decimal

import numpy as np
import pytest

from hive_kernel import HiveError
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.functions import built_ins, windows
from hive_kernel.compute.functions.aggregates import percentiles
from hive_kernel.compute.functions.registry import AggregateFunction
from hive_kernel.compute.functions.signatures import Argument, CallSite
from hive_kernel.compute.functions.window_frames import Frames, Runs, SortedWindow
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BIGINT, DOUBLE, INT, STRING, DecimalType
from hive_kernel.core.settings import Settings
from hive_kernel.sql.tree import Frame

ROWS = 120
CONTEXT = Context(Settings())
IN_STEPS = sorted({f.name for f in built_ins().values() if isinstance(f, AggregateFunction) and f.steps})
MAKERS = {
    INT: lambda n: n,
    BIGINT: lambda n: n * 2**58,
    DOUBLE: lambda n: n / 4,
    STRING: str,
    DecimalType(20, 2): lambda n: Decimal(n * 2**58).scaleb(-2),
    DecimalType(38, 0): lambda n: Decimal(n * 10**30),
}


def calls_of(name, random):
    """The function's result type and arguments, for each type that it takes without a cast."""
    arity = 2 if name.startswith(("regr", "co")) and name not in ("count", "collect_set") else 1
    for type_, make in MAKERS.items():
        try:
            parameters, returns = built_ins()[name].typing(CallSite(name, [Argument(type_)] * arity, CONTEXT.settings))
        except HiveError:
            continue
        if parameters[0] == type_:
            draws = random.integers(-9, 12, (arity, ROWS)).tolist()
            yield returns, [Column.of(type_, [make(n) if n < 9 else None for n in draw]) for draw in draws]


def assert_same(left, right):
    assert left.type == right.type
    wanted = right.to_list()
    assert left.to_list() == (pytest.approx(wanted, abs=1e-9) if left.type == DOUBLE else wanted)


@pytest.mark.parametrize("name", IN_STEPS)
def test_batches_merge_to_the_answer_for_the_whole(name):
    random, function = np.random.default_rng(1), built_ins()[name]
    calls = list(calls_of(name, random))
    assert calls
    for returns, arguments in calls:
        groups, extras = Groups(random.integers(0, 30, ROWS), 32), {"returns": returns, "context": CONTEXT}
        states = [
            function.steps.partial(groups.where(rows), *(column.take(rows) for column in arguments), **extras)
            for rows in np.split(np.arange(ROWS), [0, 1, 50])
        ]
        again = Groups(np.tile(np.arange(32), len(states)), 32)
        merged = function.steps.merge(again, *map(concatenate, zip(*states, strict=True)), **extras)
        assert_same(function.steps.final(*merged, **extras), function.kernel(groups, *arguments, **extras))


@pytest.mark.parametrize("name", ["count", "sum", "avg", "min", "max", "variance", "corr", "collect_set"])
@pytest.mark.parametrize("extent", [(None, 0), (None, -2), (-5, None), (3, None), (-13, 13)])
def test_a_frame_gives_what_a_group_of_its_rows_would(name, extent, tune):
    tune(min_wide_frame_rows=0)
    tune(framed_rows_per_batch=50)
    tune(min_partition_rows_for_own_call=30)
    random, function = np.random.default_rng(2), built_ins()[name]
    partitions = Runs.of_equal(np.repeat(np.arange(5), [7, 70, 4, 20, 19]))
    frames = Frames(SortedWindow(partitions, [], lambda: partitions), Frame("rows", *extent))
    members = [np.arange(start, end) for start, end in zip(frames.start, frames.end, strict=True)]
    groups, rows = Groups(np.repeat(np.arange(ROWS), list(map(len, members))), ROWS), np.concatenate(members)
    for returns, arguments in calls_of(name, random):
        plain = function.kernel(groups, *(column.take(rows) for column in arguments), returns=returns, context=CONTEXT)
        fast = windows.FramedAggregate(function, returns, CONTEXT, distinct=False).over(frames, arguments)
        assert_same(fast, plain)


def test_a_large_histogram_keeps_every_row_and_their_mean(monkeypatch):
    monkeypatch.setattr(percentiles, "_MAX_REPLAYED_STEPS", 0)
    random = np.random.default_rng(3)
    values, groups = random.normal(size=3000), Groups(random.integers(0, 3, 3000), 3)
    result = percentiles.histogram_numeric(groups, Column.from_numpy(DOUBLE, values), Column.constant(INT, 5, 3000))
    for group, bins in enumerate(result.to_list()):
        own = values[groups.codes == group]
        assert len(bins) == 5
        assert sum(bin_["y"] for bin_ in bins) == len(own)
        assert math.isclose(sum(bin_["x"] * bin_["y"] for bin_ in bins), own.sum())


def test_collect_max_keeps_each_keys_greatest_value(session):
    pairs = "SELECT stack(5, 'a', 1, 'b', 7, 'a', 9, 'c', NULL, 'd', 2) AS (k, v)"
    result = session.sql(f"SELECT collect_max(k, v), collect_max(k, v, 1) FROM ({pairs}) t")
    assert result.to_text() == '{"a":9.0,"b":7.0,"d":2.0}\t{"a":9.0}\n'
    assert "Hive 2.3 has no collect_max" in result.notices[0].text


@pytest.mark.parametrize("pick", [min, max])
def test_strings_compare_by_all_their_bytes(pick):
    random = np.random.default_rng(4)
    words = [None, "", "\0", "a", "a\0", "abcdefgh", "abcdefgh1", "abcdefgh2", "abcdefgé", "é", "你好你好"]
    for _ in range(20):
        texts = [words[index] for index in random.choice(random.integers(0, len(words), 3), ROWS)]
        groups = Groups(np.arange(ROWS) % 2, 3)
        wanted = [pick((text for text in texts[g::2] if text is not None), default=None) for g in (0, 1)]
        picked = built_ins()[pick.__name__].kernel(groups, Column.of(STRING, texts), context=Context(Settings()))
    assert picked.to_list() == [*wanted, None]


def test_many_close_doubles_rank_in_order():
    random = np.random.default_rng(5)
    values = random.choice([-1.0, 1.0], 40_000) * (1 + random.integers(0, 10**6, 40_000) * 2.0**-52)
    ranks = Groups.by([Column.from_numpy(DOUBLE, values)], ordered=True).codes
    assert np.array_equal(ranks, np.unique(values, return_inverse=True)[1])


def test_frames_too_large_to_collect_are_refused(session):
    numbers = "SELECT posexplode(split(space(20000), ' ')) AS (n, blank)"
    with pytest.raises(HiveError, match="the limit is 50,000,000"):
        session.sql(f"SELECT collect_list(n) OVER (ORDER BY n) FROM ({numbers}) t")
