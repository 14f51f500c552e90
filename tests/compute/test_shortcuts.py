"""The shortcuts of large columns give what plain Python does."""

import numpy as np
import pytest

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.hash_index import HashIndex
from hive_kernel.compute.columns.selection import Selection
from hive_kernel.compute.columns.sorting import SortColumn, sort_order
from hive_kernel.core.datatypes import BIGINT, DOUBLE, INT, STRING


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
