"""The shortcuts that large tables take change neither the rows, nor their order, nor what EXPLAIN says and counts."""

import random

import pytest

from hive_kernel.executor import aggregate, scan
from tests.tunings import ALL_LARGE

TWICE = "WITH c AS (SELECT k, sum(x) n FROM t GROUP BY k)"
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
    *(
        f"SELECT * FROM (SELECT *, {call} OVER ({window}) r FROM t) w WHERE {condition}"
        for call, window, condition in [
            ("rank()", "PARTITION BY k ORDER BY x DESC", "r <= 2 AND s <> 'z'"),
            ("rank()", "ORDER BY s NULLS LAST, x", "r < 9"),
            ("row_number()", "PARTITION BY x > 3 ORDER BY sqrt(k - 2) DESC NULLS FIRST", "r = 3"),
            ("dense_rank()", "ORDER BY k", "r <= 3"),
            ("row_number()", "PARTITION BY k ORDER BY x", "r < 0 OR r > 2"),
        ]
    ),
    "SELECT a.k, b.x FROM t a LEFT JOIN t b ON a.x = b.k WHERE b.s IS NULL",
    f"{TWICE} SELECT * FROM c WHERE n > (SELECT avg(n) FROM c) ORDER BY k",
    f"{TWICE} SELECT * FROM (SELECT 3 k) one JOIN c a ON a.k = one.k JOIN c b ON a.n = b.n ORDER BY b.k",
    f"{TWICE} SELECT * FROM c a JOIN c b ON a.n = b.n WHERE a.k > 2 AND b.k > 3 ORDER BY a.k, b.k",
    "SELECT k, max(x) FROM t GROUP BY k UNION ALL SELECT x, max(k) FROM t GROUP BY x",
    "SELECT max(k - x) FROM t UNION ALL SELECT max(x - k) FROM t UNION ALL SELECT min(x - k) FROM t",
    "SELECT s, x / sum(x) OVER (PARTITION BY k), upper(s) FROM t",
    "SELECT sum(r), max(s) FROM (SELECT s, rank() OVER (ORDER BY x) r FROM t) w WHERE r % 2 = 1",
    "SELECT r, part FROM (SELECT s, rank() OVER (ORDER BY x) r FROM t) w LATERAL VIEW explode(array(s, 'x')) v AS part",
    "SELECT g.s, n, x FROM (SELECT s, k, count(*) n FROM t GROUP BY s, k) g FULL JOIN t ON g.n = t.k ORDER BY 1, 2, 3",
    "SELECT k, count(DISTINCT s), sum(x), collect_list(s) FROM t GROUP BY k",
    *(
        f"SELECT a.* FROM t a {kind} JOIN (SELECT * FROM t WHERE k = 1) b ON {condition}"
        for kind in ("", "FULL", "LEFT SEMI")
        for condition in (
            "instr(concat(a.s, 'z'), b.s) > 0",
            "a.x * 3074457345618258602 = b.x * 3074457345618258602",
            "a.x * 999999999999 = b.x * 999999999999 AND a.k * -999999999999 = b.x * -999999999999",
            "(a.x - 3) * -0.5D = (b.x - 3) * 0.5D",
        )
    ),
    *(
        f"SELECT a.s, count(*), sum(a.x) FROM t a {kind} JOIN t b ON {condition} GROUP BY a.s"
        for kind in ("", "LEFT", "RIGHT", "LEFT SEMI")
        for condition in ("a.k = b.k", "b.x <= a.x", "a.s = b.s AND a.x <> b.x", "a.x BETWEEN b.k AND b.k + 1")
    ),
    "SELECT a.s, b.x FROM t a CROSS JOIN t b LIMIT 100",
    "SELECT s, e FROM t LATERAL VIEW OUTER explode(if(k > 2, array(k, x, 3), NULL)) v AS e WHERE e IS NULL OR e > x",
    "SELECT max(e + rand(1)) FROM t LATERAL VIEW explode(array(k, x, rand(2))) v AS e",
    "WITH c AS (SELECT max(rand()) r FROM t) SELECT a.r = b.r FROM c a, c b",
]


@pytest.mark.parametrize("reducers", [-1, 3])
@pytest.mark.parametrize("query", QUERIES)
def test_a_large_table_answers_as_a_small_one(session, rows, monkeypatch, tune, query, reducers):
    rng = random.Random(0)
    texts, numbers = ["NULL", "''", *(f"'{letter}'" for letter in "zbyacxd北")], ["NULL", *range(8)]
    listed = ", ".join(f"({rng.choice(texts)}, {rng.choice(numbers)}, {rng.choice(numbers)})" for _ in range(40))
    rows(f"CREATE TABLE t (s STRING, k INT, x INT); INSERT INTO t VALUES {listed}")
    rows(f"SET mapreduce.job.reduces={reducers}; SET hive.cbo.enable=false")

    def answers():
        operators = session.sql(f"EXPLAIN ANALYZE {query}").stages.operators()
        return rows(query), rows(f"EXPLAIN {query}"), [each.counted and each.counted.rows for each in operators]

    when_small = answers()
    tune(**ALL_LARGE | {"batch_rows": 3})
    monkeypatch.setattr(scan, "_MAX_USEFUL_SELECTIVITY", 1)
    assert answers() == when_small


def test_a_with_query_that_is_used_twice_is_grouped_once(rows, monkeypatch, tune):
    rows("CREATE TABLE t (k INT, x INT); INSERT INTO t VALUES (1, 5), (1, 6), (2, 7)")
    grouped, run = [], aggregate._final
    monkeypatch.setattr(aggregate, "_final", lambda node, *rest: grouped.append(node) or run(node, *rest))
    tune(min_bytes_to_optimize=0)
    assert rows(f"{TWICE} SELECT a.n, b.n FROM c a JOIN c b ON a.k + 1 = b.k") == ["11\t7"]
    assert len(grouped) == 1
