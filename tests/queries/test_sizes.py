"""Deep statements work, and those too deep or too large are refused with a reason."""

import sys

import pytest

from hive_kernel import HiveError
from hive_kernel.executor import generate, join, scan


@pytest.fixture(autouse=True)
def numbers(session):
    session.sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2), (499)")


def test_a_sum_of_900_terms(rows):
    assert rows(f"SELECT {' + '.join(['n'] * 900)} FROM t LIMIT 1") == ["900"]


def test_100_nested_subqueries_and_60_joins(rows):
    assert rows(f"SELECT max(n) FROM {'(SELECT n + 1 AS n FROM ' * 100}t{') s' * 100}") == ["599"]
    joins = " ".join(f"JOIN t t{at} ON t{at}.n = t{at - 1}.n" for at in range(1, 60))
    assert rows(f"SELECT count(*) FROM t t0 {joins}") == ["3"]


def test_too_deep_a_statement_is_refused_and_the_recursion_limit_put_back(session):
    limit = sys.getrecursionlimit()
    chain = ", ".join(f"q{at} AS (SELECT n FROM q{at - 1})" for at in range(1, 3000))
    for statement in (f"SELECT {'(' * 2000}1{')' * 2000}", f"WITH q0 AS (SELECT 1 n), {chain} SELECT * FROM q2999"):
        with pytest.raises(HiveError, match="nests"):
            session.sql(statement)
    assert sys.getrecursionlimit() == limit


def test_with_queries_that_double_at_each_step_are_refused(session):
    steps = ", ".join(f"q{at} AS (SELECT * FROM q{at - 1} UNION ALL SELECT * FROM q{at - 1})" for at in range(1, 40))
    with pytest.raises(HiveError, match="more than 5,000"):
        session.sql(f"WITH q0 AS (SELECT n FROM t), {steps} SELECT count(*) FROM q39")


@pytest.mark.parametrize(("on", "cause"), [("", "No equality"), ("ON a.n * 0 = b.n * 0", "share a key")])
def test_a_join_that_cannot_fit_is_refused_before_it_is_built(session, rows, monkeypatch, on, cause):
    monkeypatch.setattr(join, "limit_exceeded_by", lambda size: 300 if size > 300 else None)
    with pytest.raises(HiveError, match=f"(?s)would give 9 rows.*{cause}"):
        session.sql(f"SELECT * FROM t a JOIN t b {on}")
    assert rows("SELECT count(*) FROM t") == ["3"]


@pytest.mark.parametrize(
    ("selected", "rest", "fits"),
    [
        ("count(*)", "", True),
        ("e", "WHERE e = 0", True),
        ("e", "LIMIT 1", True),
        ("e + 1", "", False),
        ("e", "ORDER BY e", False),
        ("count(DISTINCT e)", "", False),
    ],
)
def test_the_chunks_of_an_explode_must_fit_together_where_all_are_held(rows, monkeypatch, selected, rest, fits):
    rows("INSERT INTO t SELECT * FROM t; INSERT INTO t SELECT * FROM t LIMIT 3")
    monkeypatch.setattr(scan, "_BYTES_OF_SMALL_FILES_A_CHUNK", 1)
    monkeypatch.setattr(generate, "limit_exceeded_by", lambda size: 400 if size > 400 else None)
    query = f"SELECT {selected} FROM t LATERAL VIEW explode(array(n, 0, 0)) v AS e {rest}"
    if fits:
        assert rows(query)
    else:
        with pytest.raises(HiveError, match=r"table function would give (18|27) rows or more"):
            rows(query)
