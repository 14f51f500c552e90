"""Results reach pandas whole, and frames come back with the same values."""

import datetime
import math
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from matplotlib.figure import Figure

from hive_kernel import HiveError
from hive_kernel.compute.casts.pandas_bridge import from_pandas, to_pandas
from hive_kernel.compute.casts.printing import printed


@pytest.mark.parametrize(
    ("expression", "wanted"),
    [
        ("9007199254740993", 9007199254740993),
        ("12345678901234567890.123456789", Decimal("12345678901234567890.123456789")),
        ("DATE '9999-12-31'", datetime.date(9999, 12, 31)),
        ("TIMESTAMP '2020-01-02 03:04:05.123456789'", pd.Timestamp("2020-01-02 03:04:05.123456789")),
        ("TIMESTAMP '9999-12-31 23:59:59.5'", pd.Timestamp("9999-12-31 23:59:59.5")),
        ("TIMESTAMP '9999-12-31 23:59:59.123456789'", "9999-12-31 23:59:59.123456789"),
        ("INTERVAL '1' DAY", pd.Timedelta(days=1)),
        ("array(1, NULL)", [1, None]),
        ("map('a', 1)", [("a", 1)]),
        ("map(NULL, 1)", [{"key": None, "value": 1}]),
        ("named_struct('at', TIMESTAMP '2020-01-02 00:00:00')", {"at": pd.Timestamp("2020-01-02")}),
    ],
)
def test_values_and_nulls_survive(session, expression, wanted):
    frame = session.sql(
        f"SELECT if(n = 1, {expression}, NULL) AS v FROM (SELECT explode(array(1, 2)) AS n) t"
    ).to_pandas()
    assert frame["v"][0] == wanted
    assert frame["v"][1] is pd.NA


def test_nan_is_not_null_and_names_may_repeat(session):
    frame = session.sql("SELECT cast('NaN' AS DOUBLE) AS a, cast(NULL AS DOUBLE) AS a").to_pandas()
    assert list(frame.columns) == ["a", "a"]
    assert math.isnan(frame.iloc[0, 0])
    assert frame.iloc[0, 1] is pd.NA


def test_a_frame_gets_hive_types_and_keeps_them():
    frame = pd.DataFrame(
        {
            "N": np.array([1, 2**64 - 1], np.uint64),
            "x": [0.5, np.nan],
            "kind": pd.Categorical(["a", None]),
            "at": pd.to_datetime(["2020-01-02 03:04:05", None]).tz_localize("Asia/Shanghai"),
            "items": [[1, 2], None],
            "pair": [{"A": Decimal("1.5")}, None],
        },
        index=pd.Index(["p", "q"], name="id"),
    )
    names, columns = from_pandas(frame)
    for pair in [(names, columns), from_pandas(to_pandas(names, columns))]:
        assert [(name, str(column.type), printed(column).to_list()) for name, column in zip(*pair, strict=True)] == [
            ("id", "string", ["p", "q"]),
            ("n", "decimal(20,0)", ["1", "18446744073709551615"]),
            ("x", "double", ["0.5", None]),
            ("kind", "string", ["a", None]),
            ("at", "timestamp", ["2020-01-02 03:04:05", None]),
            ("items", "array<bigint>", ["[1,2]", None]),
            ("pair", "struct<a:decimal(2,1)>", ['{"a":1.5}', None]),
        ]


def test_a_map_comes_back_as_a_map(session):
    _, (column,) = from_pandas(session.sql("SELECT map('a', 1, 'b', NULL)").to_pandas())
    assert (str(column.type), printed(column).value) == ("map<string,int>", '{"a":1,"b":null}')


def test_a_column_of_mixed_values_is_named():
    with pytest.raises(HiveError, match="'mixed' has no Hive type"):
        from_pandas(pd.DataFrame({"mixed": [1, "a"]}))


@pytest.fixture
def totals(session):
    rows = "SELECT stack(3, 'a', '10.10', 'a', '0.40', 'b', '3.25') AS (k, v)"
    query = f"SELECT k, sum(cast(v AS DECIMAL(10,2))) AS total, count(*) AS n FROM ({rows}) t GROUP BY k ORDER BY k"
    return session.sql(query).to_pandas()


@pytest.mark.parametrize(
    "compute",
    [
        lambda t: t.total / t.n,
        lambda t: t.n / t.total,
        lambda t: t.total / t.total.sum() * 100,
        lambda t: t.total * t.total * t.total,
        lambda t: t.total // 2,
        lambda t: t.n % 2,
        lambda t: -7 % (t.n + 1),
        lambda t: (t.n / 4) % 0.4,
        lambda t: t.total % 2,
        lambda t: -t.total % t.n,
        lambda t: t.n % t.total,
        lambda t: t.total % -0.75,
        lambda t: divmod(t.n, 2)[1],
        lambda t: (t[["n", "total"]] % 2).total,
        lambda t: t.groupby("k").n.sum() % 2,
        lambda t: t.groupby("k").total.sum() % 2,
        lambda t: [t.total.mean()],
        lambda t: t.total.describe(),
        lambda t: t.total.cumsum(),
        lambda t: np.log(t.total),
        lambda t: t[t.n > 1].total / 4,
        lambda t: t.groupby("k").total.sum() / 4,
        lambda t: pd.concat([t, t]).total / 4,
        lambda t: t.sort_values("n").describe().total,
    ],
)
def test_sums_of_decimals_compute_as_numbers_do(totals, compute):
    plain = pd.DataFrame({"k": ["a", "b"], "total": [10.5, 3.25], "n": [2, 1]})
    assert list(map(float, compute(totals))) == pytest.approx(list(compute(plain)))


def test_a_remainder_is_exact_and_keeps_nulls(session):
    rows = "SELECT stack(3, 9007199254740993, 2, 5L, 0, cast(NULL AS BIGINT), 2) AS (a, b)"
    t = session.sql(f"SELECT a, b, a + 0.10BD AS d FROM ({rows}) r").to_pandas()
    assert (t.a % t.b).tolist() == [1, pd.NA, pd.NA]
    assert (t.d % t.b).tolist() == [Decimal("1.10"), pd.NA, pd.NA]
    assert (t.a % pd.NA).isna().all()
    assert b"hive_kernel" not in pickle.dumps(session.sql("SELECT 1 AS a").to_pandas())


def test_sums_of_decimals_are_plotted_as_bars(totals):
    axes = Figure().subplots()
    totals.plot.bar(x="k", ax=axes)
    assert [bar.get_height() for bar in axes.patches] == [10.5, 3.25, 2, 1]


def test_decimals_stay_exact_where_they_can(totals):
    assert totals.total.dtype == pd.ArrowDtype(pa.decimal128(20, 2))
    assert list(totals.total + Decimal("0.01")) == [Decimal("10.51"), Decimal("3.26")]
