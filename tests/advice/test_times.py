"""What a notice or a hint about times in Hive 3.1 and 4 offers is applied, and gives the right rows."""

import re

import pytest

ZONE = "SET hive.local.time.zone=America/Los_Angeles;"
AS_3, AS_4 = (f"SET hive_kernel.version={version}; {ZONE}" for version in ("3.1", "4"))


@pytest.fixture
def notice_on(session):
    def notice(script):
        (only,) = session.sql(script).notices
        return only

    return notice


def test_unix_time_in_utc(notice_on, rows):
    fix = notice_on(f"{AS_3} SELECT from_unixtime(0)").fix
    assert rows(f"SELECT {fix.replace('...', '0')}") == ["1969-12-31 16:00:00"]


@pytest.mark.parametrize(
    ("text", "pattern", "time"),
    [
        ("05/01/85", "dd/MM/yy", "1985-01-05 00:00:00"),
        ("13/Sep/2020:20:26:40 +0800", "dd/MMM/yyyy:HH:mm:ss Z", "2020-09-13 05:26:40"),
        ("2024-01", "yyyy-MM", "2024-01-01 00:00:00"),
    ],
)
def test_the_old_formatter(notice_on, rows, text, pattern, time):
    query = f"SELECT from_unixtime(unix_timestamp('{text}', '{pattern}'))"
    assert rows(notice_on(AS_4 + query).fix + query) == [time]


@pytest.mark.parametrize("text", ["2024-1-5", "2024-01-05", "5 January 2024", "1/5/2024"])
def test_a_conversion_works_with_the_strict_formatter(notice_on, rows, text):
    fix = notice_on(f"{AS_4} SELECT unix_timestamp('{text}', 'yyyyMMdd')").fix
    assert rows(f"SELECT from_unixtime({fix.replace('...', repr(text))})") == ["2024-01-05 00:00:00"]


def test_hours_that_would_be_dropped(notice_on, rows):
    fix = notice_on(f"{AS_4} SELECT unix_timestamp('2024-01-05 10:30', 'yyyy-MM-dd hh:mm')").fix
    assert rows(f"SELECT from_unixtime(unix_timestamp('2024-01-05 10:30', {fix}))") == ["2024-01-05 10:30:00"]


def test_the_day_of_the_week(notice_on, rows):
    fix = notice_on(f"{AS_4} SELECT date_format('2024-08-04', 'u')").fix
    assert rows(f"SELECT date_format('2024-08-04', {fix})") == ["1"]


@pytest.mark.parametrize(
    ("value", "type_", "converted", "allowed"),
    [
        ("0", "TIMESTAMP", "1969-12-31 16:00:00", "1970-01-01 00:00:00"),
        ("TIMESTAMP '1970-01-01 00:00:00'", "BIGINT", "28800", "28800"),
    ],
)
def test_a_refused_cast(advice_on, rows, value, type_, converted, allowed):
    query = f"SELECT cast({value} AS {type_})"
    expression, setting = re.search(r"write (.*\))\..*(SET .*;)", advice_on(AS_4 + query)).groups()
    assert rows(f"SELECT {expression.replace('...', value)}") == [converted]
    assert rows(setting + query) == [allowed]


@pytest.mark.parametrize(
    ("expression", "value", "told"),
    [
        ("cast('2023-02-03 10:20' AS TIMESTAMP)", "2023-02-03 10:20:00", "loses the time"),
        ("cast('2023-02-30' AS DATE)", "NULL", "does not exist"),
        ("cast('2023-02-03 25:00:00' AS TIMESTAMP)", "NULL", "does not exist"),
        ("cast('x1' AS DATE FORMAT 'YYYY-MM-DD')", "NULL", "is no time"),
    ],
)
def test_a_surprise_is_told(notice_on, rows, expression, value, told):
    assert told in notice_on(f"{AS_4} SELECT {expression}").text
    assert rows(f"SELECT {expression}") == [value]


@pytest.mark.parametrize(
    "script",
    [
        f"{AS_3} SET hive.local.time.zone=UTC; SELECT from_unixtime(0)",
        f"{AS_3} SELECT from_unixtime(unix_timestamp('20240105', 'yyyyMMdd'))",
        f"{AS_3} SELECT from_utc_timestamp(from_unixtime(0), 'Asia/Tokyo')",
        f"{AS_3} SELECT cast('2023-02-03T10:20:30' AS TIMESTAMP), hour('2023-02-03 10:20:30.5')",
        f"{AS_4} SELECT from_unixtime(0), date_format('2024-08-04', 'uuuu-MM-dd')",
        f"{AS_4} SELECT unix_timestamp('05/01/24', 'dd/MM/yy')",
        f"{AS_4} SELECT cast(DATE '2024-08-04' AS STRING FORMAT 'YYYY-MM-DD HH:MI:SS')",
    ],
)
def test_sound_statements_are_quiet(session, script):
    assert not session.sql(script).notices
