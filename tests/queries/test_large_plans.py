"""The shortcuts that large tables take change neither the rows, nor their order, nor what EXPLAIN says."""

import random

import pytest

from hive_kernel.executor import key_filters
from hive_kernel.planner.rules import join_order

QUERIES = [
    "SELECT s, count(*) FROM t GROUP BY s HAVING count(*) > 2",
    "SELECT s, k, sum(x) FROM t GROUP BY s, k HAVING sum(x) > 5 LIMIT 2, 5",
    "SELECT s, count(*), rand(3) FROM t GROUP BY s LIMIT 4",
    "SELECT DISTINCT s, k FROM t LIMIT 6",
    "SELECT DISTINCT s FROM t LIMIT 0",
    "SELECT DISTINCT sqrt(x - 3) * 0, ln(k) FROM t LIMIT 1, 1",
    "SELECT CAST(s AS CHAR(3)), count(DISTINCT k), collect_list(x) FROM t GROUP BY CAST(s AS CHAR(3)) LIMIT 3",
    "SELECT DISTINCT array(k, x) FROM t LIMIT 3",
    "SELECT s FROM t GROUP BY s HAVING rand(1) < 0.5 LIMIT 3",
    "SELECT s, k, count(*) FROM t GROUP BY s, k WITH ROLLUP HAVING count(*) > 1 LIMIT 9",
    "SELECT * FROM (SELECT k, max(x) m FROM t GROUP BY k LIMIT 5) g WHERE m > 3",
    "SELECT * FROM (SELECT s, k, row_number() OVER (PARTITION BY k ORDER BY x, s) r FROM t) w WHERE r = 1",
    "SELECT a.k, b.x FROM t a LEFT JOIN t b ON a.x = b.k WHERE b.s IS NULL",
]


@pytest.mark.parametrize("reducers", [-1, 3])
@pytest.mark.parametrize("query", QUERIES)
def test_a_large_table_answers_as_a_small_one(rows, monkeypatch, query, reducers):
    rng = random.Random(0)
    texts, numbers = ["NULL", "''", *(f"'{letter}'" for letter in "zbyacxd北")], ["NULL", *range(8)]
    listed = ", ".join(f"({rng.choice(texts)}, {rng.choice(numbers)}, {rng.choice(numbers)})" for _ in range(40))
    rows(f"CREATE TABLE t (s STRING, k INT, x INT); INSERT INTO t VALUES {listed}")
    rows(f"SET mapreduce.job.reduces={reducers}; SET hive.cbo.enable=false")
    when_small = rows(query), rows(f"EXPLAIN {query}")
    monkeypatch.setattr(join_order, "LARGE", 0)
    monkeypatch.setattr(key_filters, "LARGE", 0)
    monkeypatch.setattr(key_filters, "_MOST_SHARE_KEPT", 1)
    assert (rows(query), rows(f"EXPLAIN {query}")) == when_small
