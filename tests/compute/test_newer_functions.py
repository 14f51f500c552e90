"""Values that Hive 3.1.3 and 4.0.1 gave, in New York's zone, and one of Hive 2.3's that a recording cannot hold."""

import pytest


@pytest.fixture(autouse=True)
def recorded_time_zone(monkeypatch):
    monkeypatch.setenv("TZ", "America/New_York")


@pytest.mark.parametrize(
    ("time", "milliseconds"),
    [
        ("1970-01-01 00:00:00", 0),
        ("2024-07-01 12:00:00.123", 1719835200123),
        ("1500-01-01 00:00:00", -14831769600000),
        ("1969-12-31 23:59:59.9995", -1),
    ],
)
def test_to_epoch_milli_takes_a_time_in_utc(rows, time, milliseconds):
    assert rows(f"SELECT to_epoch_milli(TIMESTAMP '{time}')") == [str(milliseconds)]


@pytest.mark.parametrize(
    ("value", "hashed"),
    [
        ("map(1, 2)", 1321152927),
        ("map('a', 'b', 'c', 'd')", 569562574),
        ("map(1, array(1, 2))", 1321152956),
        ("map(1, cast(NULL AS INT))", 1321152925),
        ("array(map(1, 2), map(3, 4))", -810686205),
        ("struct(map(1L, 2.5D), array(true))", -1471870395),
        ("map(1, TIMESTAMP '2020-01-01 01:02:03.5')", -2064557589),
        ("map(1, 1.50)", 1321152591),
        ("map(1, map(2, 3))", 1321152924),
        ("array('a', NULL)", -672455194),
        ("named_struct('a', 1, 'b', 'x')", -1375925603),
        ("create_union(1, 1, 'a')", 1086686554),
        ("TIMESTAMP '2020-01-01 01:02:03.5'", -612492965),
        ("DATE '1500-01-01'", 160704085),
    ],
)
def test_murmur_hash(rows, value, hashed):
    assert rows(f"SELECT murmur_hash({value})") == [str(hashed)]


@pytest.mark.parametrize(
    ("expression", "printed"),
    [
        ("array_join(array(true, false), '-')", "true-false"),
        ("array_join(array(1.50, 2.0), '-')", "1.5-2"),
        ("array_join(array(TIMESTAMP '2024-03-10 01:30:00'), '-')", "2024-03-10 01:30:00"),
        ("array_join(array(cast('b' AS CHAR(3))), '-')", "b  "),
        ("'abc' LIKE ANY ('a%', NULL)", "NULL"),
        ("'abc' LIKE ALL ('x%', NULL)", "NULL"),
    ],
)
def test_other_functions(rows, expression, printed):
    assert rows(f"SELECT {expression}") == [printed]


def test_trunc_takes_null_places_for_none(rows):
    """Hive does so for a row alone. After other rows it uses their places."""
    rows("CREATE TABLE t (d DOUBLE, p INT); INSERT INTO t VALUES (12.55, NULL), (1.15, 2), (125, -1)")
    assert rows("SELECT trunc(d, p) FROM t") == ["12.0", "1.14", "120.0"]
