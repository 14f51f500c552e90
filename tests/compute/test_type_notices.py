"""A cast that loses values says so, and one that loses none is quiet."""

import pytest


@pytest.fixture
def notices(session):
    def of(expression, *values):
        session.sql("CREATE TABLE raw (s STRING)")
        session.sql("INSERT INTO raw VALUES (NULL), " + ", ".join(f"('{value}')" for value in values))
        return session.sql(f"SELECT {expression} FROM raw").notices

    return of


def test_blanks_and_nulls_are_not_losses(notices):
    assert not notices("cast(s AS INT)", "1", "", "NULL")


def test_the_notice_counts_values_and_shows_one(notices):
    (notice,) = notices("s + 1", "1", "n/a", "n/a", "ten")
    assert notice.text == "2 different values, such as 'n/a', became NULL when converted to DOUBLE."


def test_an_overflowing_decimal_names_its_room(notices):
    (notice,) = notices("cast(s AS DECIMAL(4,2))", "123.4")
    assert "holds 2 digits before the point" in notice.text


def test_a_guarded_cast_is_quiet(notices):
    assert not notices("if(s = 'n/a', 0, cast(s AS INT))", "1", "n/a")


@pytest.mark.parametrize(
    "text_form",
    ["20200131", "2020/1/31", "31/01/2020", "01/31/2020 10:30", "31-Jan-2020", "2020年1月31日", "1580500000000"],
)
def test_the_offered_conversion_reads_the_date(notices, rows, text_form):
    (notice,) = notices("cast(s AS DATE)", text_form)
    assert rows(f"SELECT {notice.fix.replace('...', 's')} FROM raw WHERE s IS NOT NULL") == ["2020-01-31"]
