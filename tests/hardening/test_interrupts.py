"""An interrupt reaches only the main thread, so loops in the others must look for it."""

import threading

import pytest

from hive_kernel.columns.column import Column
from hive_kernel.columns.java_regex.backtracking import Matcher
from hive_kernel.columns.mapping import map_values
from hive_kernel.datatypes import INT
from hive_kernel.threads import pool_until


def test_a_python_loop_over_rows_stops_early():
    cancelled, seen = threading.Event(), []

    def interrupted(value):
        seen.append(value)
        cancelled.set()

    with pool_until(cancelled) as pool, pytest.raises(KeyboardInterrupt):
        pool.submit(map_values, interrupted, INT, Column.of(INT, range(100_000))).result()
    assert len(seen) <= 1000


def test_a_regular_expression_stops_at_its_next_value_but_only_in_that_pool():
    cancelled, matcher = threading.Event(), Matcher(r"(a)\1")
    cancelled.set()
    with pool_until(cancelled) as pool, pytest.raises(KeyboardInterrupt):
        pool.submit(matcher.first, "aa").result()
    assert matcher.first("aa")
