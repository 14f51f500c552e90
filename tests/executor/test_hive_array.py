"""pandas' own tests of extension arrays, on a Hive column of each kind of type."""

import datetime
import operator
from decimal import Decimal

import pandas as pd
import pandas.testing as tm
import pytest
from pandas.tests.extension import base
from pandas.tests.extension.conftest import *  # noqa: F403

from hive_kernel.core.datatypes import BIGINT, DATE, DOUBLE, STRING, TIMESTAMP, DecimalType
from hive_kernel.executor.hive_array import HiveDtype

# Ten values in rising order.
VALUES = {
    BIGINT: list(range(1, 11)),
    DOUBLE: [number + 0.5 for number in range(10)],
    DecimalType(5, 2): [Decimal(number) + Decimal("0.25") for number in range(10)],
    STRING: list("abcdefghi北"),
    DATE: [datetime.date(2024, 1, day) for day in range(1, 11)],
    TIMESTAMP: [pd.Timestamp(f"2024-01-31 10:00:0{second}.123456789") for second in range(10)],
}


@pytest.fixture(params=VALUES, ids=str)
def dtype(request):
    return HiveDtype(request.param)


@pytest.fixture
def of(dtype):
    """An array of the values at these places, with None for NULL."""
    values = VALUES[dtype.hive_type]
    return lambda *places: pd.array([None if place is None else values[place] for place in places], dtype)


@pytest.fixture
def data(of):
    return of(*range(10))


@pytest.fixture
def data_missing(of):
    return of(None, 0)


@pytest.fixture
def data_for_sorting(of):
    return of(1, 2, 0)


@pytest.fixture
def data_missing_for_sorting(of):
    return of(1, None, 0)


@pytest.fixture
def data_for_grouping(of):
    return of(1, 1, None, None, 0, 0, 1, 2)


class TestHiveArray(
    base.BaseCastingTests,
    base.BaseComparisonOpsTests,
    base.BaseConstructorsTests,
    base.BaseDtypeTests,
    base.BaseGetitemTests,
    base.BaseGroupbyTests,
    base.BaseIndexTests,
    base.BaseInterfaceTests,
    base.BaseMethodsTests,
    base.BaseMissingTests,
    base.BaseParsingTests,
    base.BasePrintingTests,
    base.BaseReshapingTests,
    base.BaseSetitemTests,
):
    # A column is immutable, so two arrays never share an assignment. Nor do pandas' own Arrow-backed arrays.
    test_view = test_transpose = test_setitem_preserves_views = None

    @pytest.mark.filterwarnings("ignore:The default formatting of datetime")
    def test_values_for_json(self, data):
        super().test_values_for_json(data)

    def test_json_roundtrip(self, data):
        if data.dtype.hive_type not in (BIGINT, DOUBLE, STRING):
            pytest.skip("JSON has no decimals, dates or nanoseconds")
        super().test_json_roundtrip(data)

    def test_combine_le(self, data_repeated):
        first, second = map(pd.Series, data_repeated(2))
        assert first.combine(second, operator.le).tolist() == (first <= second).tolist()

    def test_in_numeric_groupby(self, data_for_grouping):
        if data_for_grouping.dtype.hive_type == STRING:
            pytest.skip("pandas' test lets only its own string types be summed")
        super().test_in_numeric_groupby(data_for_grouping)

    def _cast_pointwise_result(self, op_name, obj, other, pointwise_result):
        return pointwise_result.astype("bool[pyarrow]")


class TestNumbers(base.BaseAccumulateTests, base.BaseReduceTests, base.BaseUnaryOpsTests):
    @pytest.fixture(params=[BIGINT, DOUBLE], ids=str)
    def dtype(self, request):
        return HiveDtype(request.param)

    def _supports_accumulation(self, ser, op_name):
        return True

    def _supports_reduction(self, ser, op_name):
        return True

    def _get_expected_reduction_dtype(self, arr, op_name, skipna):
        return getattr(pd.DataFrame({"a": arr.to_arrow_backed()}), op_name)().dtype

    @pytest.mark.parametrize("name", ["add", "sub", "mul", "truediv", "floordiv", "pow"])
    def test_arithmetic_is_that_of_arrow_backed_arrays(self, data, name):
        compute, plain = getattr(operator, name), pd.Series(data.to_arrow_backed())
        tm.assert_series_equal(compute(pd.Series(data), 2), compute(plain, 2))
        tm.assert_series_equal(compute(2, pd.Series(data)), compute(2, plain))
        tm.assert_series_equal(compute(pd.Series(data), pd.Series(data)), compute(plain, plain))
