"""A Python value means the same in a DataFrame, in a list and alone."""

import array
from collections import deque

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from hive_kernel import HiveError
from hive_kernel.session.completion import complete


@pytest.fixture
def text_of(shell):
    def run(script, **variables):
        shell.user_ns.update(variables)
        return shell.run_line_magic("hive", "").sql(script).to_text()

    return run


@pytest.mark.parametrize(
    "values",
    [
        pd.Series(["1", "2", "1"]).unique(),
        pd.Series(["1", "2"]).values,
        pd.Categorical(["1", "2"]),
        pd.array([1, 2], "Int64"),
        pa.array([1, 2]),
        pa.chunked_array([[1], [2]]),
        {1: "a", 2: "b"}.keys(),
        deque([1, 2]),
        array.array("i", [1, 2]),
    ],
)
def test_any_array_gives_its_items(text_of, values):
    assert text_of("SELECT concat(${py:u})", u=values) == "12\n"


@pytest.mark.parametrize("value", [pd.DataFrame({"a": [1]}), iter([1]), np.ones((2, 2))])
def test_what_is_no_list_of_values_is_refused(text_of, value):
    with pytest.raises(HiveError, match="has no literal"):
        text_of("SELECT ${py:u}", u=value)


@pytest.mark.parametrize(
    ("zone", "wanted"), [("UTC", "02:00:00"), ("Asia/Tokyo", "11:00:00"), ("GMT+01:00", "03:00:00")]
)
def test_a_zoned_time_is_moved_to_the_zone_of_the_session(text_of, zone, wanted):
    t = pd.Timestamp("2024-01-01 10:00", tz="Asia/Shanghai")
    frame = pd.DataFrame({"t": [t], "ts": [[t]]})
    script = f"SET hive.local.time.zone={zone}; SELECT t, ts[0], ${{py:t}} FROM df"
    assert text_of(script, t=t, df=frame).strip().split("\t") == [f"2024-01-01 {wanted}"] * 3


@pytest.mark.parametrize(
    ("series", "wanted"),
    [
        (pd.Series([np.nan]), "NULL"),
        (pd.Series([None], dtype="str"), "NULL"),
        (pd.Series([pd.NaT]), "NULL"),
        (pd.Series(pd.arrays.ArrowExtensionArray(pa.array([np.nan]))), "NaN"),
    ],
)
def test_a_missing_value_is_the_same_in_a_frame_and_a_list(text_of, series, wanted):
    assert text_of("SELECT x, ${py:s} FROM df", df=series.to_frame("x"), s=series) == f"{wanted}\t{wanted}\n"


def test_nan_alone_is_null(text_of):
    assert text_of("SELECT ${py:x}, ${py:xs}", x=np.float32("nan"), xs=[1.5, np.nan]) == "NULL\t1.5\tNULL\n"


@pytest.mark.parametrize(
    ("index", "wanted"),
    [
        (pd.to_datetime(["2024-01-02"]), "2024-01-02 00:00:00\t1\n"),
        (pd.period_range("2024-01", periods=1, freq="M"), "2024-01\t1\n"),
        (["a"], "a\t1\n"),
        (pd.MultiIndex.from_tuples([("a", 2)]), "a\t2\t1\n"),
        ([7], "1\n"),
        (None, "1\n"),
    ],
)
def test_an_unnamed_index_is_kept_unless_it_numbers_the_rows(text_of, index, wanted):
    assert text_of("SELECT * FROM df", df=pd.DataFrame({"n": [1]}, index=index)) == wanted


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("SELECT * FROM sal", ["sales"]),
        ("SELECT ${py:sal", ["py:salt"]),
        ("USE samples; SELECT * FROM sta", ["staff"]),
        ("LOAD DATA LOCAL INPATH 'sal", ["sales.csv"]),
    ],
)
def test_the_notebook_s_names_are_completed(shell, tmp_path, typed, wanted):
    shell.user_ns.update(sales=pd.DataFrame({"n": [1]}), salt=2)
    (tmp_path / "sales.csv").touch()
    environment = shell.run_line_magic("hive", "").environment
    assert [each.text for each in complete(typed, len(typed), environment).candidates] == wanted


def test_a_data_frame_is_described(text_of):
    assert text_of("DESCRIBE df", df=pd.DataFrame({"N": [1], "s": ["a"]})).split() == ["n", "bigint", "s", "string"]
