"""A value means the same whatever the size of its table, and whatever operators it passes through."""

import pytest

FIRST_HALF_PAST_ONE, SECOND_HALF_PAST_ONE = 1699173000, 1699176600  # on 5 November 2023 in Los Angeles


@pytest.mark.parametrize("rows_per_file", [10, 120_000])
def test_the_hour_that_clocks_show_twice_is_always_the_later(rows, tmp_path, rows_per_file):
    (tmp_path / "data").mkdir()
    for name in "ab":
        (tmp_path / "data" / name).write_text("".join(f"{n},{FIRST_HALF_PAST_ONE}\n" for n in range(rows_per_file)))
    rows("CREATE TABLE t (id INT, a DOUBLE) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','")
    rows("LOAD DATA LOCAL INPATH 'data' INTO TABLE t")
    for inner in [
        "SELECT id, cast(a AS TIMESTAMP) x FROM t ORDER BY id LIMIT 1",
        "SELECT cast(a AS TIMESTAMP) x FROM t LIMIT 1",
        "SELECT max(cast(a AS TIMESTAMP)) x FROM t",
        f"SELECT cast({FIRST_HALF_PAST_ONE}D AS TIMESTAMP) x",
    ]:
        assert rows(f"SELECT x, cast(x AS BIGINT) FROM ({inner}) q") == [f"2023-11-05 01:30:00\t{SECOND_HALF_PAST_ONE}"]


@pytest.mark.parametrize("count", [2, 60_000])
def test_a_constant_decimal_prints_alike_in_every_batch(rows, count):
    query = f"SELECT cast(1.5 AS DECIMAL(6,3)) FROM (SELECT explode(split(space({count - 1}), ' '))) t"
    assert rows(query) == ["1.5"] * count


@pytest.mark.parametrize("count", [2, 5000])
def test_an_operation_written_around_a_computed_time_keeps_its_instant(rows, count):
    numbers = f"(SELECT posexplode(split(space({count - 1}), ' ')) AS (n, blank)) numbers"
    rows(f"CREATE TABLE t AS SELECT {FIRST_HALF_PAST_ONE - 3600}D + n % 2 AS a FROM {numbers}")
    later = "cast(a AS TIMESTAMP) + INTERVAL '1' HOUR"
    query = f"SELECT DISTINCT unix_timestamp({later}) - a, {later} - cast(a AS TIMESTAMP) FROM t"
    assert rows(query) == ["3600.0\t0 01:00:00.000000000"]
    assert rows(f"SELECT min(cast({later} + INTERVAL '0' MONTH AS BIGINT)) FROM t") == [str(FIRST_HALF_PAST_ONE)]
    assert rows(f"SELECT unix_timestamp({later}) FROM t GROUP BY {later} LIMIT 1") == [str(SECOND_HALF_PAST_ONE)]
    filtered = f"SELECT count(*) FROM (SELECT {later} AS x FROM t) q WHERE unix_timestamp(x) >= {SECOND_HALF_PAST_ONE}"
    assert rows(filtered) == [str(count)]
