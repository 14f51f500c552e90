"""Sorting, key codes and the join index agree with plain Python, on their paths for few rows and for many."""

import math
import random
from functools import cmp_to_key

import numpy as np
import pytest

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.comparing import run_numbers
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.hash_index import HashIndex
from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.core.datatypes import BIGINT, DOUBLE, INT, STRING

ROWS = 300
DRAWS = [
    (INT, lambda rng: rng.randrange(-3, 4)),
    (BIGINT, lambda rng: rng.choice([-(2**63), 2**63 - 1, 0, 1, rng.getrandbits(62)])),
    (BIGINT, lambda rng: rng.randrange(40) * 10**9),
    (DOUBLE, lambda rng: rng.choice([0.0, -0.0, math.inf, -math.inf, math.nan, 1.5])),
    (DOUBLE, lambda rng: rng.choice([1, -1e300, 1e-300]) * (1 + rng.random() * rng.choice([1, 1e-12]))),
    (STRING, lambda rng: "".join(rng.choices("a\0北", k=rng.randrange(12)))),
    (STRING, lambda rng: "https://" + "".join(rng.choices(["a" * 9, "a" * 70, "b", "\x7f"], k=rng.randrange(7)))),
    (STRING, lambda rng: rng.choice(["", "\0", "same " * 9, str(rng.random())])),
    (STRING, lambda rng: f"2024-{rng.randint(1, 12):02}-{rng.randint(1, 31):02} {rng.randrange(24)}"),
    (STRING, lambda rng: "".join(rng.choices("\0\1\x7fé", k=rng.randrange(4)))),
    (STRING, lambda rng: f"u{rng.randrange(10**5)}" + "z" * rng.choices([0, 9, 40], [300, 1, 1])[0]),
]


@pytest.fixture(autouse=True, params=["few rows", "many rows"])
def paths(request, tune):
    if request.param == "many rows":
        tune(min_rows_for_threads=50)
        tune(min_rows_for_approximate_sort=50)
        tune(key_sample_rows=8)
        tune(thread_block_rows=70)
        tune(thread_block_rows=70)
        tune(text_sort_run_rows=4)


def random_column(rng, draw=None):
    type_, value = draw or rng.choice(DRAWS)
    share_of_nulls = rng.choice([0, 0.03])
    return Column.of(type_, [None if rng.random() < share_of_nulls else value(rng) for _ in range(ROWS)])


def ranked(value):
    """NULL is the least value, and NaN the greatest."""
    return (0, 0) if value is None else (2, 0) if value != value else (1, value)


def rows_of(columns):
    return [tuple(map(ranked, row)) for row in zip(*(each.to_list() for each in columns), strict=True)]


@pytest.mark.parametrize("seed", range(80))
def test_sorting(seed):
    rng = random.Random(seed)
    by = [
        SortColumn(random_column(rng), rng.random() < 0.5, rng.choice([None, True, False]))
        for _ in range(rng.randint(1, 3))
    ]
    rows = rows_of([key.column for key in by])

    def compare(first, second):
        for key, a, b in zip(by, rows[first], rows[second], strict=True):
            if a != b and key.nulls_first is not None and (0, 0) in (a, b):
                return -1 if (a == (0, 0)) == key.nulls_first else 1
            if a != b:
                return -1 if (a < b) != key.descending else 1
        return 0

    expected = sorted(range(ROWS), key=cmp_to_key(compare))
    assert sort_order(by).tolist() == expected
    assert sort_order(by, limit=7).tolist() == expected[:7]
    runs = run_numbers([key.column.take(np.array(expected)) for key in by])
    assert runs[-1] + 1 == len(set(rows))


@pytest.mark.parametrize("seed", range(20))
def test_equal_keys_and_no_others_share_a_group(seed):
    rng = random.Random(seed)
    columns = [random_column(rng) for _ in range(rng.randint(1, 3))]
    groups, rows = Groups.by(columns), rows_of(columns)
    assert len(set(zip(groups.codes.tolist(), rows, strict=True))) == len(set(rows)) == groups.count


def test_strings_with_one_digest_are_still_told_apart():
    texts = [f"the same start {number:08}, the same middle, and then the same end" for number in range(ROWS)]
    assert Groups.by([Column.of(STRING, texts)]).count == ROWS


@pytest.mark.parametrize(
    "draws",
    [[DRAWS[0]], [DRAWS[2]], [DRAWS[0], DRAWS[2]], [DRAWS[2], DRAWS[2]]],
    ids=["dense", "sparse", "two", "two sparse"],
)
@pytest.mark.parametrize("seed", range(4))
def test_the_index_finds_every_pair(draws, seed):
    rng = random.Random(seed)
    build_keys = [random_column(rng, draw).slice(0, ROWS // 10 ** (seed % 3)) for draw in draws]
    asked = [random_column(rng, draw) for draw in draws]
    expected = [
        (at, other)
        for at, key in enumerate(rows_of(asked))
        for other, own in enumerate(rows_of(build_keys))
        if key == own and (0, 0) not in key
    ]
    index = HashIndex(build_keys)
    found = [
        pair
        for own, others in index.pairs(asked, batch=100)
        for pair in zip(range(ROWS) if own is None else own.tolist(), others.tolist(), strict=True)
    ]
    assert found == expected
    assert np.flatnonzero(index.contains(asked)).tolist() == sorted({at for at, _ in expected})
    assert index.found_by(asked).tolist() == sorted({other for _, other in expected})
