"""Statements as large as people really write work, and larger ones are refused with a reason."""

import sys

import pytest

from hive_kernel import HiveError
from hive_kernel.executor import join


@pytest.fixture(autouse=True)
def numbers(session):
    session.sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2), (499)")


def test_a_union_of_500_branches(rows):
    union = " UNION ALL ".join(f"SELECT n + {step} AS n FROM t" for step in range(500))
    assert rows(f"SELECT count(*), max(n) FROM ({union}) u") == ["1500\t998"]


def test_a_case_of_500_branches(rows):
    branches = " ".join(f"WHEN n = {step} THEN 'is {step}'" for step in range(500))
    assert rows(f"SELECT CASE {branches} END FROM t") == ["is 1", "is 2", "is 499"]


def test_a_list_of_10000_values(rows):
    assert rows(f"SELECT n FROM t WHERE n IN ({', '.join(map(str, range(2, 10_002)))})") == ["2", "499"]


def test_200_nested_calls_and_a_sum_of_900_terms(rows):
    assert rows(f"SELECT {'abs(' * 200}-n{')' * 200}, {' + '.join(['n'] * 900)} FROM t LIMIT 1") == ["1\t900"]


def test_100_nested_subqueries_and_60_joins(rows):
    assert rows(f"SELECT max(n) FROM {'(SELECT n + 1 AS n FROM ' * 100}t{') s' * 100}") == ["599"]
    joins = " ".join(f"JOIN t t{at} ON t{at}.n = t{at - 1}.n" for at in range(1, 60))
    assert rows(f"SELECT count(*) FROM t t0 {joins}") == ["3"]


def test_a_table_of_2000_columns(rows):
    columns = ", ".join(f"n + {at} AS c{at}" for at in range(2000))
    assert rows(f"CREATE TABLE wide AS SELECT {columns} FROM t; SELECT * FROM wide LIMIT 1")[0].endswith("\t2000")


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
    monkeypatch.setattr(join, "memory_limit", lambda: 300)
    with pytest.raises(HiveError, match=f"(?s)would give 9 rows.*{cause}"):
        session.sql(f"SELECT * FROM t a JOIN t b {on}")
    assert rows("SELECT count(*) FROM t") == ["3"]
