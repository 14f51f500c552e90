"""Deep statements work, and those too deep or too long are refused with a reason."""

import sys

import pytest

from hive_kernel import HiveError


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
