"""The array functions against Python's lists, in each form that a column is stored in."""

import random

import numpy as np
import pytest

from hive_kernel import HiveError
from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.functions import built_ins
from hive_kernel.core.datatypes import INT, ArrayType


def distinct(values):
    return list(dict.fromkeys(values))


def known(values):
    return [value for value in values if value is not None]


# Each takes the arguments that its parameters name: arrays a and b, and an integer n.
MODELS = {
    "size": lambda a: -1 if a is None else len(a),
    "index": lambda a, n: a[n] if a and n in range(len(a)) else None,
    "array_contains": lambda a, n: n in known(a or []),
    "array_position": lambda a, n: None if None in (a, n) else a.index(n) + 1 if n in a else 0,
    "sort_array": lambda a: a and [None] * a.count(None) + sorted(known(a)),
    "array_min": lambda a: min(known(a or []), default=None),
    "array_max": lambda a: max(known(a or []), default=None),
    "array_distinct": lambda a: a and distinct(a),
    "array_compact": lambda a: a and known(a),
    "array_append": lambda a, n: None if a is None else [*a, n],
    "array_remove": lambda a, n: None if None in (a, n) else [value for value in a if value != n],
    "array_union": lambda a, b: None if None in (a, b) else distinct(a + b),
    "array_intersect": lambda a, b: None if None in (a, b) else distinct(v for v in a if v in b),
    "array_except": lambda a, b: None if None in (a, b) else distinct(v for v in a if v not in b),
}
FORMS = {
    "plain": lambda column: column,
    "sliced": lambda column: column.slice(7, 40),
    "gathered": lambda column: column.take(np.arange(150) * 7 % 60),
    "constant": lambda column: Constant(column.slice(3, 4), 5),
    "empty": lambda column: column.slice(0, 0),
}


def argument(name):
    chance, numbers = random.Random(name), [None, -1, 0, 1, 2, 3]
    if name == "n":
        return Column.of(INT, chance.choices(numbers, k=60))
    sizes = chance.choices([None, 0, 1, 3, 6], k=60)
    return Column.of(ArrayType(INT), [size if size is None else chance.choices(numbers, k=size) for size in sizes])


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", MODELS)
def test_a_function_agrees_with_its_model(name, form):
    model = MODELS[name]
    names = model.__code__.co_varnames[: model.__code__.co_argcount]
    columns = [FORMS[form](argument(each)) for each in names]
    expected = [model(*row) for row in zip(*(column.to_list() for column in columns), strict=True)]
    assert built_ins()[name].kernel(*columns).to_list() == expected


def test_rows_that_cannot_fit_are_refused_before_they_are_built(session):
    with pytest.raises(HiveError, match="would give 9,000,000,000,000 rows"):
        session.sql("SELECT replicate_rows(9000000000000L, 'a')")


def test_slices_and_joins(rows):
    query = """SELECT array_slice(array(1, 2), 1, 5), array_slice(array(1, 2), NULL, 1),
        array_join(array('a', NULL, 'b'), ','), array_join(array(), ','), array_join(array(1), NULL)"""
    assert rows(query) == ["[]\tNULL\ta,b\t\tNULL"]


def test_a_struct_cannot_have_one_name_twice(session):
    with pytest.raises(HiveError, match="the name a twice"):
        session.sql("SELECT named_struct('a', 1, 'b', 2, 'A', 3)")
