"""A value means the same whatever the size of its table, and whatever operators it passes through."""

import pytest

FIRST_HALF_PAST_ONE, SECOND_HALF_PAST_ONE = 1699173000, 1699176600  # on 5 November 2023 in Los Angeles


@pytest.mark.parametrize("rows_a_file", [10, 120_000])
def test_the_hour_that_clocks_show_twice_is_always_the_later(rows, tmp_path, rows_a_file):
    (tmp_path / "data").mkdir()
    for name in "ab":
        (tmp_path / "data" / name).write_text("".join(f"{n},{FIRST_HALF_PAST_ONE}\n" for n in range(rows_a_file)))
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
