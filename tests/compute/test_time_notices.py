"""What the date functions say about a likely mistake, and that they say nothing otherwise."""

import pytest


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("to_date('2020/01/05')", "yyyy/MM/dd"),
        ("hour('2020/01/05 10:11:12')", "yyyy/MM/dd HH:mm:ss"),
        ("unix_timestamp('2020-01-05', 'yyyy/MM/dd')", "does not fit the pattern"),
        ("datediff('20200105', '2020-01-01')", "yyyyMMdd"),
        ("unix_timestamp('2020-01-05')", 'unix_timestamp(..., "yyyy-MM-dd")'),
        ("date_format('2019-12-30', 'YYYY-MM-dd')", "'yyyy-MM-dd'"),
        ("unix_timestamp('2019-06-30', 'YYYY-MM-dd')", "year of the week"),
        ("date_format('2020-01-05', 'yyyy-mm-dd')", "mm is the minute"),
        ("from_unixtime(0, 'yyyy-MM-dd HH:MM:ss')", "'yyyy-MM-dd HH:mm:ss'"),
        ("date_format('2020-01-05', 'yyyy-MM-DD')", "day of the year"),
        ("from_unixtime(1600000000000)", "DIV 1000"),
        ("from_utc_timestamp('2020-01-05', 'UTC+8')", "GMT+8"),
        ("trunc('2020-01-05', 'month')", "in capitals"),
    ],
)
def test_a_trap_is_explained(session, expression, words):
    (notice,) = session.sql(f"SELECT {expression}").notices
    assert words in str(notice)


def test_sound_calls_are_quiet(session):
    query = """SELECT to_date(''), year(NULL), date_format('2019-06-30', 'YYYY-MM-dd'), unix_timestamp(''),
        date_format('2019-12-30', 'YYYY-ww'), from_unixtime(1600000000, 'mm:ss'),
        from_unixtime(0, 'yyyyMMddHH')"""
    assert not session.sql(query).notices


def test_the_clock_can_be_set(rows):
    script = "SET hive.test.currenttimestamp=2020-03-08 01:02:03.456;"
    query = "SELECT current_date, current_timestamp, unix_timestamp()"
    assert rows(script + query) == ["2020-03-08\t2020-03-08 01:02:03.456\t1583658123"]
