"""Types, casts and comparisons under each Hive. The values are the references'."""

import pytest

from hive_kernel import HiveError

UNSAFE = "Unsafe compares"


@pytest.fixture(autouse=True)
def one_row(session):
    session.sql("""
        CREATE TABLE m (d DECIMAL(10,2), big BIGINT, s STRING, v VARCHAR(5), i INT, x DOUBLE, b BOOLEAN);
        INSERT INTO m VALUES (2.5, 1, '1', '12', 3, 1.5, true)""")


def assert_each(answers, expected):
    """An error is named by a part of its headline."""
    assert [
        want if "FAILED" in got and want in got else got.strip() for got, want in zip(answers, expected, strict=True)
    ] == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("big = s", ["true", UNSAFE, UNSAFE]),
        ("big = '1'", ["true", "true", UNSAFE]),
        ("big = '1.5'", ["false", UNSAFE, UNSAFE]),
        ("big < v", ["true", "true", UNSAFE]),
        ("big < x", ["true", "true", UNSAFE]),
        ("s < 1.5", ["true", "true", UNSAFE]),
        ("i > s AND d > x AND big IN ('1') AND d BETWEEN '1' AND '3'", ["true"] * 3),
        ("i = 'x'", ["false", "false", "NULL"]),
        ("i IN ('03')", ["false", "true", "true"]),
        ("i IN (7, 'x')", ["false", "NULL", "false"]),
        ("'x' IN (100, 'x')", ["true"] * 3),
        ("concat(s, 'x') IN (concat(s, 'x'), 1)", ["true"] * 3),
        ("d + CAST(1.5 AS DECIMAL(10,4))", ["4.00"] * 3),
        ("v IN (12, 13)", ["10014", "true", "true"]),
        ("CASE i WHEN '03' THEN 1 ELSE 0 END", ["0", "1", "1"]),
        ("CAST(' 12 ' AS INT)", ["NULL", "12", "12"]),
        ("CAST(d AS STRING)", ["2.5", "2.5", "2.50"]),
        ("concat('$', d)", ["$2.5", "$2.5", "$2.50"]),
        ("CAST(1.5 AS DECIMAL(10,4))", ["1.5", "1.5", "1.5000"]),
        ("CAST(1.5 AS DECIMAL(10,4)) * d", ["3.750", "3.750", "3.750000"]),
        ("CAST(d AS NUMERIC(5,1)), CAST(d AS DEC)", ["ParseException", "2.5\t3", "2.5\t3"]),
        ("CAST(d AS REAL)", ["ParseException", "ParseException", "2.5"]),
        ("if(b, DATE '2020-01-01', TIMESTAMP '2020-01-01 01:01:01')", ["10016", *["2020-01-01 00:00:00"] * 2]),
        ("coalesce(v, i)", ["10016", "12", "12"]),
        ("NOT i", ["10016", "10016", "false"]),
        ("array(i, NULL) = array(3, NULL)", ["10016", "10016", "true"]),
        ("map(1, 2, i, 4) = map(3, 4, 1, 2)", ["10016", "10016", "true"]),
        ("array(i) < array(3)", ["10016", "10016", "10014"]),
    ],
)
def test_value(on_each, expression, expected):
    assert_each(on_each(f"SELECT {expression} FROM m"), expected)


@pytest.mark.parametrize(
    ("expression", "types"),
    [
        ("i + NULL", ["double", "int", "int"]),
        ("NULL + NULL", ["double", "void", "void"]),
        ("d + NULL", ["double"] * 3),
        ("coalesce(d, 0)", ["decimal(12,2)", "decimal(12,2)", "decimal(10,2)"]),
        ("nvl(d, 0)", ["decimal(12,2)"] * 3),
        ("d * (1 + 1)", ["decimal(12,2)", "decimal(12,2)", "decimal(21,2)"]),
        ("d * -1", ["decimal(12,2)"] * 3),
        ("trunc(d, 1)", ["decimal(38,18)", "decimal(38,18)", "decimal(9,1)"]),
    ],
)
def test_type(session, expression, types):
    scripts = [f"SET hive_kernel.version={version}; SELECT {expression} FROM m" for version in ("2.3", "3.1", "4")]
    assert [session.sql(script).schema[0][1] for script in scripts] == types


def test_a_number_as_a_filter(on_each):
    assert_each(on_each("SELECT i FROM m WHERE i"), ["not boolean", "not boolean", "3"])


def test_a_joins_keys_are_not_checked_for_safety(on_each):
    assert_each(on_each("SELECT a.i FROM m a JOIN m b ON a.big = b.s"), ["3"] * 3)


@pytest.mark.parametrize(
    ("operand", "test"), [("s", "big = {}"), ("'2.5'", "d = {}"), ("s", "{} < 1.25"), ("big", "{} < x")]
)
def test_both_ways_round_an_unsafe_comparison_work(session, operand, test):
    with pytest.raises(HiveError) as refusal:
        session.sql(f"SET hive_kernel.version=4; SELECT i FROM m WHERE {test.format(operand)}")
    assert refusal.value.code == 10014
    cast, setting = refusal.value.hint.split(". Or ")
    converted = f"CAST({operand} AS {cast.split(' AS ')[1]}"
    assert session.sql(f"SELECT i FROM m WHERE {test.format(converted)}").to_text() == "3\n"
    assert session.sql(f"{setting} SELECT i FROM m WHERE {test.format(operand)}").to_text() == "3\n"


def test_a_view_that_names_a_newer_type_is_read_by_every_hive(session, on_each):
    session.sql("SET hive_kernel.version=4; CREATE VIEW w AS SELECT CAST(d AS NUMERIC) n, CAST(d AS REAL) r FROM m")
    assert on_each("SELECT * FROM w") == ["3\t2.5\n"] * 3


@pytest.mark.parametrize(
    ("version", "test", "is_noticed"),
    [
        ("3.1", "CAST(s AS DATE) IS NOT NULL", True),
        ("3.1", "CAST(s AS INT) IS NULL", False),
        ("3.1", "CAST(i AS STRING) IS NOT NULL AND i = 0", False),
        ("4", "CAST(s AS DATE) IS NOT NULL", False),
    ],
)
def test_a_tested_cast_is_kept_and_the_bug_of_3_1_is_told(session, version, test, is_noticed):
    result = session.sql(f"SET hive_kernel.version={version}; SELECT i FROM m WHERE {test}")
    assert result.to_text() == ""
    assert any("By a bug" in notice.text for notice in result.notices) == is_noticed


@pytest.mark.parametrize(
    ("expression", "answers"),
    [
        ("CASE s WHEN 5 THEN 'y' ELSE 'n' END", "n y n"),
        ("CASE n WHEN s THEN 'y' ELSE 'n' END", "n y n"),
        ("CASE n WHEN '05' THEN 'y' ELSE 'n' END", "n y y"),
        ("n IN (s, d)", "false true true"),
    ],
)
def test_a_string_among_numbers_in_case_and_in(on_each, expression, answers):
    row = "SELECT concat('+', n) AS s, n, DATE '2024-01-31' AS d FROM (SELECT explode(array(5)) AS n) numbers"
    assert on_each(f"SELECT {expression} FROM ({row}) t") == [f"{each}\n" for each in answers.split()]


def test_hive_4_refuses_a_number_at_either_end_of_a_range_of_times(session, on_each):
    session.sql("CREATE TABLE times (t TIMESTAMP)")
    for ends in "t AND 5", "5 AND t":
        *older, newest = on_each(f"SELECT t BETWEEN {ends} FROM times")
        assert older == ["", ""]
        assert "is prohibited" in newest


def test_a_cast_of_an_integer_literal_counts_its_digits_in_hive_4(session):
    result = session.sql("SET hive_kernel.version=4; SELECT pmod(CAST(10 AS BIGINT), 3.0), CAST(10 AS BIGINT) + 3.0")
    assert [type_ for _, type_ in result.schema] == ["decimal(2,0)", "decimal(3,0)"]


def test_in_compares_a_timestamp_with_seconds_in_hive_4(session):
    session.sql("SET hive_kernel.version=4; SET hive.local.time.zone=America/Los_Angeles")
    session.sql("CREATE TABLE t (ts TIMESTAMP, n INT); INSERT INTO t VALUES ('1970-01-01 00:00:05', 5)")
    assert session.sql("SELECT ts IN (5, 6), n IN (ts), ts IN (6D) FROM t").to_text() == "true\ttrue\tfalse\n"
