"""Exact arithmetic against Python's fractions, on both sides of the 64-bit limit."""

import math
import operator
import random
from decimal import Decimal
from fractions import Fraction

import pytest

from hive_kernel.compute.columns.column import Column, Constant
from hive_kernel.compute.columns.decimals import Exact, Rounding, quotient, rescale
from hive_kernel.compute.columns.scaled import Scaled
from hive_kernel.core.datatypes import DecimalType

ROUNDINGS = {
    Rounding.HALF_UP: lambda x: math.floor(abs(x) + Fraction(1, 2)) * (-1 if x < 0 else 1),
    Rounding.HALF_EVEN: round,
    Rounding.FLOOR: math.floor,
    Rounding.CEILING: math.ceil,
    Rounding.DOWN: math.trunc,
}
OPERATIONS = {
    "+": (operator.add, operator.add),
    "-": (operator.sub, operator.sub),
    "*": (operator.mul, operator.mul),
    "%": (operator.mod, lambda a, b: a - math.trunc(a / b) * b if b else None),
}


def random_type(generator):
    precision = generator.choice([1, 5, 9, 18, 19, 20, 26, 33, 38])
    return DecimalType(precision, generator.randint(0, precision))


def random_column(generator, length=12):
    type_ = random_type(generator)
    largest = 10**type_.precision - 1
    edges = [0, 5, largest, min(largest, 2**63 - 1), min(largest, 2**63), generator.randint(0, largest)]
    pool = generator.sample(edges, 3)
    values = [Decimal(f"{generator.choice('+-')}{generator.choice(pool)}e-{type_.scale}") for _ in range(length)]
    column = Column.of(type_, [None if generator.random() < 0.1 else value for value in values])
    return Constant(column.slice(0, 1), length) if generator.random() < 0.2 else column


def fractions_of(column):
    return [None if value is None else Fraction(value) for value in column.to_list()]


def fitted(value, type_):
    digits = None if value is None else ROUNDINGS[Rounding.HALF_UP](value * 10**type_.scale)
    return None if digits is None or abs(digits) >= 10**type_.precision else Fraction(digits, 10**type_.scale)


@pytest.mark.parametrize("name", [*OPERATIONS, "/"])
def test_arithmetic_is_exact(name):
    generator = random.Random(name)
    for _ in range(200):
        left, right, target = random_column(generator), random_column(generator), random_type(generator)
        division = (lambda a, b, scale=target.scale: a.divided(b, scale), lambda a, b: a / b if b else None)
        ours, theirs = OPERATIONS.get(name, division)
        pairs = zip(fractions_of(left), fractions_of(right), strict=True)
        wanted = [None if None in pair else fitted(theirs(*pair), target) for pair in pairs]
        assert fractions_of(ours(Exact.of(left), Exact.of(right)).to_column(target, len(left))) == wanted


@pytest.mark.parametrize("rounding", Rounding)
def test_rounding(rounding):
    generator, target = random.Random(rounding.name), DecimalType(38, 0)
    for _ in range(200):
        column, scale = random_column(generator), generator.randint(-2, 0)
        unit = 10**-scale
        wanted = [x and fitted(ROUNDINGS[rounding](x / unit) * unit, target) for x in fractions_of(column)]
        assert fractions_of(Exact.of(column).rescaled(scale, rounding).to_column(target, len(column))) == wanted


def test_long_columns_divide_and_round_exactly():
    generator = random.Random(2)
    for _ in range(120):
        left, right = random_column(generator, 100), random_column(generator, 100)
        target = generator.choice([random_type(generator), DecimalType(38, generator.randint(0, 20))])
        pairs = list(zip(fractions_of(left), fractions_of(right), strict=True))
        wanted = [None if a is None or not b else fitted(a / b, target) for a, b in pairs]
        assert fractions_of(quotient(left, right, target)) == wanted
        assert fractions_of(rescale(left, target)) == [fitted(a, target) for a, _ in pairs]


def test_doubles_are_the_nearest():
    generator = random.Random(1)
    for _ in range(200):
        column = random_column(generator)
        for got, wanted in zip(Exact.of(column).to_doubles(), column.to_list(), strict=False):
            assert wanted is None or got == float(wanted)


def test_prices_stay_in_64_bits_though_their_type_has_38_digits(session):
    session.sql("CREATE TABLE items (price DECIMAL(15,2), discount DECIMAL(15,2), tax DECIMAL(15,2))")
    session.sql("INSERT INTO items VALUES (104949.50, 0.10, 0.08), (901, 0, 0)")
    result = session.sql("SELECT price * (1 - discount) * (1 + tax) FROM items")
    assert result.to_text() == "102010.914000\n901.000000\n"
    assert isinstance(result.columns[0], Scaled)
