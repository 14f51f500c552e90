"""Dates and times as each Hive has them. The values are those of the references, in Los Angeles."""

import re

import pytest

from hive_kernel import HiveError, Session, UnsupportedError

ZONED = "TIMESTAMP WITH LOCAL TIME ZONE"
NOON = f"cast('2024-01-15 12:00:00.5 UTC' AS {ZONED})"
REFUSED = "refused"


@pytest.fixture(autouse=True)
def _in_los_angeles(session):
    session.sql("SET hive.local.time.zone=America/Los_Angeles")


@pytest.fixture
def as_4(session):
    session.sql("SET hive_kernel.version=4")


@pytest.mark.parametrize(
    ("expression", "answers"),
    [
        ("TIMESTAMP '2024-03-10 02:30:00'", ["2024-03-10 03:30:00", "2024-03-10 02:30:00", "2024-03-10 02:30:00"]),
        ("hour(TIMESTAMP '2024-03-10 01:30:00' + INTERVAL '1' HOUR)", ["3", "2", "2"]),
        ("from_unixtime(0)", ["1969-12-31 16:00:00", "1970-01-01 00:00:00", "1969-12-31 16:00:00"]),
        ("unix_timestamp('2024-11-03 01:30:00')", ["1730626200", "1730597400", "1730622600"]),
        ("unix_timestamp('1850-01-01 00:00:00')", ["-3786796800", "-3786825600", "-3786797222"]),
        ("datediff('1582-10-15', '1582-10-04')", ["1", "11", "11"]),
        ("cast('2023-02-30' AS DATE)", ["2023-03-02", "2023-03-02", "NULL"]),
        ("cast('2023-13-01' AS DATE)", ["NULL", "2024-01-01", "NULL"]),
        ("to_date('2023-02-03T10:20:30')", ["2023-02-03", "NULL", "2023-02-03"]),
        ("hour(cast('2023-02-03T10:20:30' AS TIMESTAMP))", ["NULL", "10", "10"]),
        ("hour('2023-02-03')", ["NULL", "0", "0"]),
        ("hour('10:20:30')", ["10", "NULL", "10"]),
        ("year(1)", ["NULL", REFUSED, REFUSED]),
        ("date_format('2024-08-04', 'u')", ["7", "7", "2024"]),
        ("date_format('2024-08-04 13:05:09.123456', 'SSSSSS')", ["000123", "000123", "123456"]),
        ("date_format('2024-08-04', 'QQQ e')", ["NULL", "NULL", "Q3 1"]),
        ("from_unixtime(1700000000000, 'yyyy')", ["55840", "55840", "+55840"]),
        ("cast(1000 AS TIMESTAMP)", ["1969-12-31 16:00:01", "1970-01-01 00:00:01", REFUSED]),
        ("TIMESTAMP '2024-01-15 12:00:00' > 5", ["true", "true", REFUSED]),
        ("avg(TIMESTAMP '1970-01-01 00:00:00')", ["28800.0", "0.0", "0.0"]),
        ("DATE '2024-01-15' - 1", [REFUSED, REFUSED, "2024-01-14"]),
        ("add_months('2024-01-31 10:00:00', 1, 'MM-dd HH')", [REFUSED, "02-29 10", "02-29 10"]),
        ("cast('15/08/2024' AS DATE FORMAT 'DD/MM/YYYY')", [REFUSED, REFUSED, "2024-08-15"]),
        (NOON, [REFUSED, *["2024-01-15 04:00:00.5 America/Los_Angeles"] * 2]),
    ],
)
def test_each_hive_has_its_own_answer(on_each, expression, answers):
    given = on_each(f"SELECT {expression}")
    assert [REFUSED if each.startswith("FAILED") else each.rstrip("\n") for each in given] == answers


@pytest.mark.parametrize(
    ("text", "pattern", "seconds"),
    [
        ("2024-1-5", "yyyy-M-d", "1704441600"),
        ("2024-1-5", "yyyy-MM-dd", "NULL"),
        ("2024-01-05 ", "yyyy-MM-dd", "NULL"),
        ("2024-01", "yyyy-MM", "NULL"),
        ("2024-01-05", "YYYY-MM-dd", "NULL"),
        ("2023-02-30", "yyyy-MM-dd", "1677571200"),
        ("2024-036", "yyyy-DDD", "1707120000"),
        ("2024 10 3", "YYYY ww e", "1709625600"),
        ("5 JANUARY 2024", "d MMMM yyyy", "1704441600"),
        ("Mon 2024-01-05", "EEE yyyy-MM-dd", "NULL"),
        ("2024-01-05 10 pm", "yyyy-MM-dd hh a", "1704520800"),
        ("2024-01-05 10:30", "yyyy-MM-dd hh:mm", "1704441600"),
        ("2024-07-05", "yyyy-MM-dd[ HH:mm]", "1720162800"),
        ("2024-07-05 10:20", "yyyy-MM-dd[ HH:mm]", "1720200000"),
        ("2024-07-05 10:20:30 EST", "yyyy-MM-dd HH:mm:ss z", "1720189230"),
        ("2024-01-05 10:20:30 +0800", "yyyy-MM-dd HH:mm:ss Z", "1704478830"),
    ],
)
def test_hive_4_parses_strictly(as_4, rows, text, pattern, seconds):
    assert rows(f"SELECT unix_timestamp('{text}', '{pattern}')") == [seconds]


@pytest.mark.parametrize(
    ("text", "pattern", "time"),
    [
        ("2024/1 . 5", "YYYY-MM-DD", "2024-01-05 00:00:00"),
        ("2024-1-5", "FXYYYY-MM-DD", "NULL"),
        ("2023-02-30", "YYYY-MM-DD", "NULL"),
        ("85-01-05", "RR-MM-DD", "1985-01-05 00:00:00"),
        ("2024-10-3", "IYYY-IW-ID", "2024-03-06 00:00:00"),
        ("2024-01-05 12:30", "YYYY-MM-DD HH:MI", "2024-01-05 00:30:00"),
        ("2024-01-05T01:30:02.12Z", "YYYY-MM-DDTHH24:MI:SS.FFZ", "2024-01-05 01:30:02.12"),
    ],
)
def test_a_cast_reads_by_its_format(as_4, rows, text, pattern, time):
    assert rows(f"SELECT cast('{text}' AS TIMESTAMP FORMAT '{pattern}')") == [time]


def test_a_cast_writes_by_its_format(as_4, rows):
    pattern = 'Month/FMDay/dy YY"Q"Q IW HH12 p.m. FF'
    query = f"SELECT cast(TIMESTAMP '2024-08-04 13:05:09.12' AS STRING FORMAT '{pattern}')"
    assert rows(query) == ["August   /Sunday/sun 24Q3 31 01 p.m. 12"]


def test_a_format_that_names_no_whole_date_is_refused(as_4, session):
    with pytest.raises(HiveError, match="Missing"):
        session.sql("SELECT cast('2024-01' AS DATE FORMAT 'YYYY-MM')")


def test_an_instant_is_shown_in_the_zone_of_the_day(as_4, session, rows):
    session.sql(f"CREATE TABLE t (z {ZONED}); INSERT INTO t VALUES ('2024-01-15 20:00:00 Asia/Tokyo'), (NULL)")
    assert rows("SELECT max(z), max(hour(z)) FROM t") == ["2024-01-15 03:00:00.0 America/Los_Angeles\t3"]
    session.sql("SET hive.local.time.zone=UTC")
    assert rows("SELECT array(z) FROM t WHERE z > DATE '2024-01-15'") == ['["2024-01-15 11:00:00.0 UTC"]']
    assert str(session.sql("SELECT z FROM t").to_pandas().z[0]) == "2024-01-15 11:00:00+00:00"


def test_a_table_of_instants_opens_again_as_any_hive(as_4, session, tmp_path):
    session.sql(f"CREATE TABLE t AS SELECT {NOON} AS z")
    with Session(tmp_path / "warehouse", samples=False) as later:
        assert later.sql("SET hive.local.time.zone=UTC; SELECT z FROM t").to_text() == "2024-01-15 12:00:00.5 UTC\n"


@pytest.mark.parametrize("stored_as", ["ORC", "PARQUET", "AVRO"])
def test_a_format_without_instants_names_those_with_them(as_4, session, rows, stored_as):
    with pytest.raises(UnsupportedError if stored_as == "ORC" else HiveError) as refusal:
        session.sql(f"CREATE TABLE t STORED AS {stored_as} AS SELECT {NOON} AS z")
    for name in re.search(r"as (\w+) or (\w+),", refusal.value.hint).groups():
        rows(f"CREATE TABLE as_{name} STORED AS {name} AS SELECT {NOON} AS z, array({NOON}, NULL) AS a")
        shown = "2024-01-15 04:00:00.5 America/Los_Angeles"
        assert rows(f"SELECT * FROM as_{name}") == [f'{shown}\t["{shown}",null]']


def test_cached_text_is_parsed_again_for_another_hive(session, on_each):
    session.sql("CREATE TABLE s (d STRING) LOCATION '/d'; INSERT INTO s VALUES ('2023-02-30')")
    session.sql("CREATE EXTERNAL TABLE t (d DATE) LOCATION '/d'")
    assert on_each("SELECT d FROM t") == ["2023-03-02\n", "2023-03-02\n", "NULL\n"]
