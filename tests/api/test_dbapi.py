"""PEP 249, and what `Session` and `Result` give a program."""

from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hive_kernel import HiveError, Session, dbapi


@pytest.fixture(scope="module")
def connection(tmp_path_factory):
    with dbapi.connect(tmp_path_factory.mktemp("dbapi"), samples=False) as connection:
        connection.cursor().execute("CREATE TABLE t (n INT, s STRING) STORED AS ORC; SET hivevar:v=replaced")
        connection.cursor().executemany("INSERT INTO t VALUES (?, ?)", [(1, "a"), (2, None), (-3, "it's")])
        connection.commit()
        yield connection


def test_rows_are_fetched_once_each(connection):
    cursor = connection.cursor().execute("SELECT * FROM t ORDER BY n")
    assert cursor.rowcount == 3
    assert (cursor.fetchone(), cursor.fetchmany(), cursor.fetchall()) == ((-3, "it's"), [(1, "a")], [(2, None)])
    assert (cursor.fetchone(), cursor.fetchall()) == (None, [])


def test_the_description_has_seven_parts_and_a_comparable_type(connection):
    cursor = connection.cursor().execute("SELECT 1.50BD AS d, CAST('a' AS VARCHAR(3)) AS v, current_date AS day")
    assert cursor.description[0] == ("d", "decimal", None, None, 2, 1, True)
    assert [each[1] for each in cursor.description] == [dbapi.NUMBER, dbapi.STRING, dbapi.DATETIME]
    assert cursor.description[0][1] != dbapi.STRING


VALUES = st.one_of(
    st.text(st.sampled_from("a'\"\\;?-/*`$ {}v\n\r\t\0%_中")),
    st.just("${v}"),
    st.integers(-(2**70), 2**70),
    st.floats(allow_nan=False),
    st.decimals(-(10**12), 10**12, places=4),
    st.dates(date(1600, 1, 1)),
    st.datetimes(datetime(1970, 1, 2)),
    st.binary(),
    st.booleans(),
    st.none(),
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(VALUES)
def test_a_parameter_comes_back_as_it_went(connection, value):
    query = "SELECT '?', ? /* ? */ AS `?`, 1-? -- ?"
    assert connection.cursor().execute(query, [value, -1]).fetchall() == [("?", value, 2)]


@pytest.mark.parametrize(
    ("operation", "parameters", "kind", "message"),
    [
        ("SELECT ?, ?", [1], dbapi.ProgrammingError, "2 question marks, for 1 parameter"),
        ("SELECT ?", "a", dbapi.ProgrammingError, "a list or a tuple"),
        ("SELECT ?", {"a": 1}, dbapi.ProgrammingError, "a list or a tuple"),
        ("SELECT ?", [[1, 2]], dbapi.ProgrammingError, "is a list, which has no literal"),
        ("!echo ?", ["a"], dbapi.ProgrammingError, "one statement"),
        ("SET x=?", ["a"], dbapi.ProgrammingError, "one statement"),
        ("SELECT nope FROM t", None, dbapi.ProgrammingError, "Error 10004"),
        ("SELECT assert_true(n > 0) FROM t", None, dbapi.OperationalError, "ASSERT_TRUE"),
        ("CREATE ROLE r", None, dbapi.NotSupportedError, "Unsupported"),
    ],
)
def test_errors_have_the_standard_classes(connection, operation, parameters, kind, message):
    cursor = connection.cursor().execute("SELECT 1")
    with pytest.raises(kind, match=message):
        cursor.execute(operation, parameters)
    with pytest.raises(dbapi.ProgrammingError, match="no rows to fetch"):
        cursor.fetchall()


def test_a_rollback_does_not_pretend(connection):
    connection.cursor().execute("SELECT 1")
    connection.rollback()
    connection.cursor().execute("CREATE TABLE kept (n INT)")
    with pytest.raises(dbapi.NotSupportedError, match="nothing was rolled back"):
        connection.rollback()


def test_a_notice_is_a_warning(connection):
    with pytest.warns(dbapi.Warning, match="has no value"):
        connection.cursor().execute("SELECT '${nothing}'")


def test_closing_leaves_a_lent_session_open(session):
    cursor = (connection := dbapi.connect(session)).cursor()
    session.sql("CREATE TEMPORARY TABLE t AS SELECT 1 AS n")
    connection.close()
    with pytest.raises(dbapi.InterfaceError, match="closed"):
        cursor.execute("SELECT 1")
    assert list(session.sql("SELECT * FROM t")) == [(1,)]


def test_a_result_gives_pythons_values(session):
    query = """SELECT 1, 2.5BD, DATE '2024-01-02', TIMESTAMP '2024-01-02 03:04:05', NULL, array(1, NULL),
        map('a', 1), named_struct('x', 'y')"""
    first = (1, Decimal("2.5"), date(2024, 1, 2), datetime(2024, 1, 2, 3, 4, 5), None, [1, None])
    assert list(session.sql(query)) == [(*first, {"a": 1}, {"x": "y"})]
    assert list(session.sql("USE default")) == []


def test_a_long_result_is_iterated_whole(session):
    session.register("Numbers", pd.DataFrame({"n": range(150_000)}))
    assert [n for (n,) in session.sql("SELECT n FROM numbers")] == list(range(150_000))
    session.unregister("Numbers")
    with pytest.raises(HiveError, match="Table not found"):
        session.sql("SELECT n FROM numbers")


def test_a_script_can_go_on_after_errors(tmp_path):
    errors = []
    with Session(tmp_path, samples=False) as session:
        result = session.sql("SELECT nope;\nhive> SELECT 1;\nSELECT 2", on_error=errors.append)
    assert ([error.first_line for error in errors], list(result)) == ([1, 2], [(2,)])
