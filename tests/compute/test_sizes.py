"""A column knows its size before it is materialized, and work in slices gives what work at once does."""

import random

import numpy as np
import pytest

from hive_kernel.compute.columns import mapping
from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.selection import Selection
from hive_kernel.core.datatypes import BIGINT, STRING, ArrayType, StructType

DRAWS = [
    (BIGINT, lambda rng: rng.getrandbits(40)),
    (STRING, lambda rng: "é" * rng.choice([0, 5, 300])),
    (ArrayType(ArrayType(STRING)), lambda rng: [["x" * rng.randrange(90)] * rng.randrange(4)] * rng.randrange(4)),
    (StructType(("n", "s"), (BIGINT, STRING)), lambda rng: {"n": 1, "s": "x" * rng.randrange(200)}),
]


@pytest.mark.parametrize(("type_", "draw"), DRAWS)
@pytest.mark.parametrize("count", [200, 100_000])
def test_the_size_of_picked_rows_is_told_closely(type_, draw, count):
    rng = random.Random(count)
    base = Column.of(type_, [None if rng.random() < 0.1 else draw(rng) for _ in range(90)]).slice(7, 80)
    picked = base.take(Selection(np.random.default_rng(count).integers(-1, len(base), count), nullable=True))
    assert picked.size_in_full() == pytest.approx(picked.array.nbytes, rel=0.1)


def test_so_is_a_constants():
    constant = Constant(Column.of(STRING, ["x" * 100]), 5000)
    assert constant.size_in_full() == pytest.approx(constant.array.nbytes, rel=0.1)


def test_work_in_slices_gives_the_same_rows(rows, monkeypatch, tune):
    rows("CREATE TABLE t AS SELECT n, concat('r ', n) s FROM (SELECT posexplode(split(space(4999), ' ')) AS (n, e)) u")
    query = """SET mapreduce.job.reduces=3;
        SELECT upper(s), split(s, ' ')[1], CAST(n AS DECIMAL(30, 2)) / 7, if(n % 3 = 0, concat(s, rand(1)), NULL),
            CAST(n AS TIMESTAMP), named_struct('s', s).s
        FROM t DISTRIBUTE BY s"""
    at_once, slices, join = rows(query), [], mapping.concatenate
    tune(max_bytes_per_call=0)
    tune(bytes_per_slice=100_000)
    monkeypatch.setattr(mapping, "concatenate", lambda parts: slices.append(len(parts)) or join(parts))
    assert rows(query) == at_once
    assert max(slices) > 5
