"""A recording cannot hold this: Hive's type for these differs from the one that it prints by."""


def test_a_truncated_decimal_constant_prints_without_padding(rows):
    query = "SELECT trunc(1234.567, 1), trunc(-1234.567, -2), trunc(0.5), trunc(1.25, 5)"
    assert rows(query) == ["1234.5\t-1200\t0\t1.25"]
