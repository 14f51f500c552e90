"""A difference from Hive is put down to a row of the manual only where that row accounts for all of it."""

from pathlib import Path

import pytest

from tests.oracle.attributing import faults, row_for_call
from tests.oracle.attributing.calls import DEPARTURES
from tests.oracle.attributing.queries import QUERY_DEPARTURES, departure_of_query
from tests.oracle.generating.expressions import Expression
from tests.oracle.generating.queries import Query
from tests.oracle.reference_hive import Answer

DIFFERENCES = Path(__file__).parents[2] / "docs" / "differences.md"
WORDS = Expression("c_text", "", (), Answer(["no", "yes"], [["e0", "string"]]))
CRASH = Answer(error="Error evaluating\nCaused by: java.lang.NullPointerException")


def truths(*rows):
    return Answer(list(rows), [["e0", "boolean"]])


def call(name, answer):
    return Expression(f"{name}(c_text)", name, (WORDS,), answer)


def test_every_row_that_is_named_is_in_the_manual():
    text = DIFFERENCES.read_text(encoding="utf-8")
    rows = [*faults.ROWS, *(departure.row for departure in DEPARTURES), *QUERY_DEPARTURES]
    assert [row for row in rows if row not in text] == []


@pytest.mark.parametrize(("second", "row"), [("true", "`cast('false' AS BOOLEAN)`"), ("false", None)])
def test_a_departure_on_one_row_does_not_excuse_another(second, row):
    hives = truths("true", "true")
    assert row_for_call(call("cast", truths("false", second)), hives, lambda _: hives) == row


@pytest.mark.parametrize(("on_orc", "row"), [(CRASH, faults.CRASH), ("true", faults.LAZY_VALUES), ("false", None)])
def test_a_crash_does_not_excuse_what_hive_answers_when_asked_otherwise(on_orc, row):
    def hive(sql):
        return truths(on_orc, on_orc) if "orc" in sql and on_orc is not CRASH else CRASH

    assert row_for_call(call("f", truths("true", "true")), CRASH, hive) == row


def test_a_refusal_on_purpose_is_no_crash():
    refusal = Answer(error="Caused by: java.lang.IllegalArgumentException: no such base")
    assert row_for_call(call("f", truths("true", "true")), refusal, lambda _: refusal) is None


@pytest.mark.parametrize(("hives", "is_listed"), [("NULL\t0.00", True), ("NULL\t0.01", False), ("0\tNULL", False)])
def test_only_the_sum_of_an_empty_frame_may_be_zero(hives, is_listed):
    frame = "ORDER BY t.n ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING"
    query = Query(f"SELECT t.n AS c0, sum(t.m) OVER ({frame}) AS c1 FROM plain t", "window", [], [])
    assert bool(departure_of_query(query, Answer(["NULL\tNULL"]), Answer([hives]))) == is_listed
