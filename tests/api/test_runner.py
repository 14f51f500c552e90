"""What the `hiveql` fixture gives. `tests/installed` checks that pytest finds it."""

from datetime import date

import pandas as pd
import pytest

from hive_kernel import HiveError, Session
from hive_kernel.testing.runner import Runner


@pytest.fixture(params=["2.3", "3.1", "4"])
def runner(request, tmp_path):
    with Session(tmp_path / "warehouse", samples=False, hive=request.param) as session:
        yield Runner(session)


def test_every_kind_of_value_goes_in_and_compares(runner):
    columns = (
        "n TINYINT, d DECIMAL(5,2), day DATE, at TIMESTAMP, s STRING, a ARRAY<INT>, m MAP<STRING,INT>, r STRUCT<x:INT>"
    )
    rows = [(1, 2.5, "2024-01-02", "2024-01-02 03:04:05", "a\tb\n", [1, None], {"k": 1}, {"x": 2}), (None,) * 8]
    runner.create("t", rows, columns)
    runner.assert_rows("SELECT * FROM t", rows[::-1])
    runner.assert_rows("SELECT day, a[0] + m['k'] + r.x, length(s) FROM t WHERE n = 1", [(date(2024, 1, 2), 4, 4)])


def test_frames_make_tables_and_are_expected(runner):
    frame = pd.DataFrame({"city": ["Oslo", None], "share": [None, 0.5]})
    runner.create("t", frame)
    runner.insert("t", frame.head(1))
    runner.assert_rows("SELECT DISTINCT city, share FROM t", frame)
    runner.assert_rows("SELECT count(*) FROM t", [(3,)])


def test_rows_go_to_their_partitions_and_the_mode_is_as_it_was(runner):
    mode = runner.sql("SET hive.exec.dynamic.partition.mode").to_text()
    runner.sql("CREATE TABLE t (n INT) PARTITIONED BY (day STRING)")
    runner.insert("t", [(1, "a"), (2, "b")])
    runner.insert("t", [])
    runner.assert_rows("SHOW PARTITIONS t", [("day=a",), ("day=b",)], ordered=True)
    assert runner.sql("SET hive.exec.dynamic.partition.mode").to_text() == mode


def test_a_script_takes_variables_and_an_unset_one_is_an_error(runner, tmp_path):
    (script := tmp_path / "daily.hql").write_text("SELECT '${day}', ${hivevar:n}")
    with pytest.raises(HiveError, match=r"\$\{day\} has no value"):
        runner.run_file(script, n=1)
    runner.assert_rows(runner.run_file(script, day=date(2024, 1, 2)), [("2024-01-02", 1)])


@pytest.mark.parametrize(
    ("column", "value"),
    [("TINYINT", 300), ("INT", 1.5), ("INT", "x"), ("DECIMAL(5,2)", 1.005), ("DATE", "2024-13-01"), ("STRING", 1)],
)
def test_a_value_that_does_not_fit_is_refused(session, column, value):
    with pytest.raises(ValueError, match="does not fit the column v"):
        Runner(session).create("t", [(value,)], f"v {column}")


def test_a_difference_shows_the_rows(session):
    runner = Runner(session)
    runner.create("t", [(1, "a"), (2, "NULL"), (2, "NULL"), (3, "c ")], "n INT, s STRING")
    with pytest.raises(AssertionError) as failure:
        runner.assert_rows("SELECT * FROM t", [(1, "a"), (2, "NULL"), (3, None)])
    assert str(failure.value).splitlines() == [
        "Expected 3 rows, and got 4. - is missing, and + was not expected.",
        "  n, s",
        "  1, 'a'",
        "  2, 'NULL'",
        "- 3, NULL",
        "+ 2, 'NULL'",
        "+ 3, 'c '",
    ]
    with pytest.raises(AssertionError, match="Expected 2 rows, and got 2"):
        runner.assert_rows("SELECT n FROM t WHERE n <> 2 ORDER BY n", [(3,), (1,)], ordered=True)
    with pytest.raises(AssertionError, match="gives no rows"):
        runner.assert_rows("DROP TABLE t", [])
