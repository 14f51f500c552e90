"""Doubles print and round by their decimal digits."""

from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal

import numpy as np
import pytest

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.decimals import Rounding
from hive_kernel.compute.java.numbers import rounded_digits
from hive_kernel.core.datatypes import DOUBLE, FLOAT


@pytest.mark.parametrize(("type_", "dtype"), [(DOUBLE, np.float64), (FLOAT, np.float32)])
def test_what_is_printed_reads_back(type_, dtype):
    values = np.frombuffer(np.random.default_rng(1).bytes(16_000), dtype)
    values = values[np.isfinite(values)]
    texts = printed(Column.from_numpy(type_, values)).to_list()
    assert (np.array(texts, np.float64).astype(dtype) == values).all()
    assert all(("E" in text) != (1e-3 <= abs(value) < 1e7) for text, value in zip(texts, values, strict=True))


def test_a_double_prints_alone_as_it_does_among_many():
    random = np.random.default_rng(3)
    rounded = [random.uniform(-9, 9, 200).round(places) * 10.0**power for places in (0, 2) for power in range(-5, 22)]
    values = np.concatenate([np.frombuffer(random.bytes(16_000)), *rounded, [0.0, -0.0, np.inf, 1e-3, 1e7]])
    alone = [printed(Column.of(DOUBLE, [value])).value for value in values.tolist()]
    assert alone == printed(Column.from_numpy(DOUBLE, values)).to_list()


@pytest.mark.parametrize(
    "text", ["1.9999999999999998E23", "2.2956397104413554E25", "5.6843418860808015E-14", "4.9E-324", "1.0E7"]
)
def test_java_17_does_not_always_print_the_shortest_digits(text):
    assert printed(Column.of(DOUBLE, [float(text)])).value == text


@pytest.mark.parametrize(
    ("rounding", "mode"), [(Rounding.HALF_UP, ROUND_HALF_UP), (Rounding.HALF_EVEN, ROUND_HALF_EVEN)]
)
@pytest.mark.parametrize("scale", [-2, 0, 2, 7])
def test_halves_and_their_neighbours_round_as_their_digits_do(rounding, mode, scale):
    wholes = np.random.default_rng(2).integers(-(10**9), 10**9, 500)
    halves = np.array([float(f"{whole}.5e{-scale}") for whole in wholes])
    values = np.concatenate([halves, np.nextafter(halves, 0), np.nextafter(halves, np.inf)])
    digits, sure = rounded_digits(values, scale, rounding)
    assert sure.all()
    assert digits.tolist() == [Decimal(repr(x)).scaleb(scale).to_integral_value(mode) for x in values.tolist()]
