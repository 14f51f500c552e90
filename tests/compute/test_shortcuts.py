"""The shortcuts of large columns give what plain Python does."""

import itertools

import numpy as np
import pytest

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate, pick
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.hash_index import HashIndex
from hive_kernel.compute.columns.keys import MIXER
from hive_kernel.compute.columns.mapping import used_dictionary
from hive_kernel.compute.columns.selection import Selection, gather
from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.core.datatypes import BIGINT, BOOLEAN, DATE, DOUBLE, FLOAT, INT, STRING, TINYINT


def test_numbers_with_nulls_stay_the_same_once_their_values_are_read():
    column = Column.from_numpy(INT, np.arange(1, 7, dtype=np.int32), np.arange(6) % 3 > 0).slice(1, 6)
    assert column.values().tolist() == [2, 3, 0, 5, 6]
    taken = column.take(np.array([2, 0, 2]))
    assert (taken.values().tolist(), taken.valid().tolist()) == ([0, 2, 0], [False, True, False])
    whole = concatenate([column.slice(1, 4), taken, column.take(np.array([4]))])
    assert whole.to_list() == [3, None, 5, None, 2, None, 6]
    assert not whole.slice(0, 1).has_nulls


@pytest.mark.parametrize("keys", [[3, 4, 5], [-1, 0, 1], [1, None, 2], [3, 3, 5], [None], [], [2**40, 2**40 + 1]])
def test_an_index_has_just_its_keys(keys):
    index, sought = HashIndex([Column.of(BIGINT, keys)]), [None, *range(-2, 8)]
    assert index.contains([Column.of(INT, sought)]).tolist() == [each is not None and each in keys for each in sought]
    for low in range(-2, 7):
        assert index.has_key_between(low, low + 1) == (low in keys or low + 1 in keys)


@pytest.mark.parametrize("ordered", [False, True])
def test_keys_of_one_joined_table_group_as_any_others(ordered):
    chance = np.random.default_rng(0)
    rows = Selection(chance.integers(5, size=600))
    first = Column.of(STRING, ["b", "a", None, "b", "a"]).take(rows)
    second = Column.of(INT, [1, None, 1, 1, 2]).take(rows)
    own = Column.from_numpy(BIGINT, chance.integers(3, size=600))
    for keys in [first, second, own], [first, own, second]:
        plain = Groups.by([Column.of(key.type, key.to_list()) for key in keys], ordered=True)
        groups = Groups.by(keys, ordered=ordered)
        assert len(set(zip(groups.codes, plain.codes, strict=True))) == groups.count == plain.count
        assert not ordered or groups.codes.tolist() == plain.codes.tolist()


@pytest.mark.parametrize("nulls_first", [False, True])
@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("odd_ones", [0, 3, 3000])
def test_the_top_rows_are_the_first_of_all(odd_ones, descending, nulls_first):
    chance, length = np.random.default_rng(1), 40_000
    values, valid = chance.normal(size=length).round(2), np.ones(length, np.bool_)
    values[chance.integers(length, size=odd_ones)] = np.nan
    valid[chance.integers(length, size=odd_ones)] = False
    keys = [SortColumn(Column.from_numpy(DOUBLE, values, valid), descending, nulls_first)]
    assert sort_order(keys, 8).tolist() == sort_order(keys)[:8].tolist()


def test_sparse_keys_that_all_share_one_slot_are_told_apart():
    inverse = pow(int(MIXER), -1, 2**64)
    keys = (np.arange(200, dtype=np.uint64) * np.uint64(inverse)).view(np.int64)
    index = HashIndex([Column.from_numpy(BIGINT, np.repeat(keys[:100], 2))])
    assert index.contains([Column.from_numpy(BIGINT, keys)]).tolist() == [True] * 100 + [False] * 100
    assert index.count_pairs([Column.from_numpy(BIGINT, keys)]) == 200


@pytest.mark.parametrize("entries", list(itertools.product([False, True], repeat=3)))
def test_a_condition_on_a_dictionary_reaches_each_row(entries):
    rows = np.array([2, 0, 1, 1, 0, 2, 2], np.int8)
    assert gather(np.array(entries), rows).tolist() == [entries[row] for row in rows]


@pytest.mark.parametrize(
    ("type_", "values"),
    [
        (TINYINT, [-128, 127]),
        (BIGINT, [-(2**63), 1]),
        (DOUBLE, [-0.0, float("nan")]),
        (FLOAT, [float("-inf"), 1.5]),
        (BOOLEAN, [True, False]),
        (DATE, [-3, 20_000]),
    ],
)
def test_a_choice_between_numbers_keeps_every_bit(type_, values):
    rows = list(itertools.product([True, False, None], [*values, None], [*values, None]))
    condition, then, otherwise = map(Column.of, [BOOLEAN, type_, type_], map(list, zip(*rows, strict=True)))
    expected = Column.of(type_, [None if test is None else one if test else other for test, one, other in rows])
    assert repr(pick(condition, then, otherwise).to_list()) == repr(expected.to_list())


@pytest.mark.parametrize("days", [[5, 6, 7], [-4, None, 9], [None]])
def test_many_dates_have_a_dictionary_of_just_their_days(days):
    column = Column.of(DATE, days * 200)
    entries, selection = used_dictionary(column)
    assert len(entries) == len(days)
    assert entries.take(selection).to_list() == column.to_list()


@pytest.mark.parametrize("type_", ["INT", "DOUBLE", "DECIMAL(5,0)"])
def test_a_sum_of_zero_is_not_a_sum_of_nothing(rows, type_):
    values = "SELECT stack(5, 1, 2, 1, -2, 2, NULL, 3, 4, 3, NULL) AS (k, n)"
    query = f"SELECT CAST(sum(CAST(n AS {type_})) AS INT) FROM ({values}) t {{}} GROUP BY k"
    assert rows(query.format("")) == ["0", "NULL", "4"]
    assert rows(query.format("WHERE k > 1")) == ["NULL", "4"]
