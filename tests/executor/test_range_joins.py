"""A join on a range or an OR gives the rows that trying every pair does, in the same order, and tries far fewer."""

import random

import pytest

from hive_kernel.executor import join_probe

VALUES = {
    "n INT": ["1", "2", "3", "5", "-2147483648"],
    "big BIGINT": ["2", "9007199254740992", "9007199254740993"],
    "exact DECIMAL(38,0)": ["3", "9007199254740993", "9007199254740994"],
    "fine DECIMAL(38,30)": ["1.5", "2", "2.000000000000000000000000000001"],
    "x DOUBLE": ["0.0", "'-0.0'", "'NaN'", "'Infinity'", "2.5"],
    "s STRING": ["''", "'2'", "'10'", "'北'"],
    "day DATE": ["'2020-01-01'", "'2020-02-29'", "'9999-12-31'"],
}
CONDITIONS = [
    "a.n < b.n",
    "a.n >= b.n AND a.n < b.n + 2",
    "b.n BETWEEN a.n AND a.big",
    "a.n BETWEEN b.x AND b.s",
    "a.exact BETWEEN b.fine AND b.big",
    "a.exact <= b.fine OR a.n = 1",
    "a.exact > b.fine AND a.s <> b.s",
    "a.x <= b.x AND b.n > a.n",
    "a.s > b.s",
    "a.day BETWEEN b.day AND date_add(b.day, 60)",
    "a.n NOT BETWEEN b.n AND b.big",
    "a.n = b.n OR a.s = b.s",
    "a.x = b.x OR b.exact = a.fine OR (a.day = b.day AND a.n <> b.n)",
    "(a.big = b.exact OR a.n BETWEEN b.n AND b.big) AND a.id <> b.id",
    "a.s = b.n OR a.x < b.x",
    "a.n = b.n OR a.s IS NULL",
    "a.n = b.n AND a.x < b.x AND a.x >= b.n",
    "a.s = b.s AND a.day = b.day AND b.n BETWEEN a.n AND a.big",
    "a.x <=> b.x AND a.s BETWEEN b.s AND concat(b.s, 1)",
    "a.exact = b.big AND (a.n = b.n OR a.day = b.day)",
    "a.n + b.n < b.big AND a.n > 1",
]


@pytest.mark.parametrize("kind", ["", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"])
def test_the_rows_are_those_of_every_pair(rows, monkeypatch, tune, kind):
    rng = random.Random(kind)
    for table in "ab":
        listed = (", ".join([str(at), *(rng.choice([*each, "NULL"]) for each in VALUES.values())]) for at in range(20))
        rows(f"CREATE TABLE {table} (id INT, {', '.join(VALUES)}); INSERT INTO {table} VALUES ({'), ('.join(listed)})")
    queries = [f"SELECT * FROM a {kind} JOIN b ON {condition}" for condition in CONDITIONS]
    tune(min_pairs_per_row_for_range_join=1000)
    every_pair = list(map(rows, queries))
    tune(min_pairs_per_row_for_range_join=0)
    monkeypatch.setattr(join_probe, "_COST_OF_A_RANGE_PAIR", 0)
    tune(join_pairs_per_batch=16)
    assert list(map(rows, queries)) == every_pair


@pytest.mark.parametrize(
    "condition",
    ["a.n BETWEEN b.n AND b.n + 1", "a.n = b.n OR a.n = b.n + 1", "a.s = b.s AND a.n BETWEEN b.n AND b.n + 1"],
)
def test_ten_billion_pairs_are_never_made(rows, condition):
    numbers = "(SELECT posexplode(split(space(99999), ' ')) AS (n, s))"
    assert rows(f"SELECT count(*) FROM {numbers} a JOIN {numbers} b ON {condition}") == ["199999"]
