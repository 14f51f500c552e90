"""Each rewrite that speeds a large run keeps its rows and its EXPLAIN, and saves the work that it is meant to."""

import random

import pytest

from hive_kernel import HiveError
from hive_kernel.executor import scan
from hive_kernel.executor.execution import Execution
from hive_kernel.planner.physical.nodes import HashAggregateExec, HashJoinExec, ScanExec
from hive_kernel.sql.tree import JoinKind
from hive_kernel.storage.formats import parquet

STAR = "FROM sales s {} JOIN days d ON s.day = d.id"
JOINS = ["", "LEFT", "RIGHT", "FULL"]
KINDS = "(SELECT 'a' kind, day, count(*) n FROM sales GROUP BY day UNION ALL SELECT 'b', id, week FROM days) u"
WITH_SUBQUERIES = [
    "d.week IN (SELECT week FROM days WHERE id < 4)",
    "d.week NOT IN (SELECT week FROM days WHERE id < 2 AND week IS NOT NULL)",
    "NOT EXISTS (SELECT 1 FROM days o WHERE o.week = d.id)",
    "EXISTS (SELECT 1 FROM days o WHERE o.id = s.n AND o.week < d.week)",
    "d.week = (SELECT max(week) FROM days)",
    "d.week <=> (SELECT week FROM days WHERE id = 99)",
    "d.id BETWEEN (SELECT min(week) FROM days) AND (SELECT max(week) FROM days) AND s.n > 1",
    "d.id + s.n > (SELECT max(week) FROM days)",
]
TOTALS = "count(*), count(s.n), sum(s.price), sum(s.price * s.n / 3), avg(s.n), avg(s.price), min(s.price), max(s.n)"
PIVOT = """sum(CASE WHEN d.week = 1 THEN s.price END),
    avg(if(d.id > s.day - d.week, s.n, 1)), count(if(d.id = 1, s.n, NULL)),
    sum(CASE WHEN d.week = 0 THEN 1 WHEN d.id > 3 THEN s.n ELSE 0 END), min(CASE WHEN s.day > 2 THEN s.price END),
    avg(CASE WHEN d.week = 1 THEN s.price END), count(CASE WHEN d.week = 1 THEN 1 END)"""
QUERIES = [
    f"SELECT d.id, {PIVOT} {STAR.format('')} GROUP BY d.id",
    *(f"SELECT d.week, {TOTALS} {STAR.format(kind)} GROUP BY d.week" for kind in JOINS),
    f"SELECT d.week, d.id, {TOTALS} {STAR.format('')} GROUP BY d.week, d.id WITH CUBE",
    f"SELECT {TOTALS} {STAR.format('')} AND s.day + d.week > 99",
    f"SELECT DISTINCT d.week, s.day % 2 {STAR.format('')}",
    f"SELECT sum(s.n * 9000000000000000000), sum(CAST(NULL AS INT)), avg(s.n * 0 / 0BD) {STAR.format('')}",
    f"SELECT d.week, sum(CAST(s.n AS DECIMAL(38,37))) {STAR.format('')} GROUP BY d.week",
    *(f"SELECT {call} {STAR.format('')}" for call in ("count(DISTINCT s.n)", "sum(s.n * d.week)", "sum(d.week)")),
    f"SELECT o.week, {TOTALS} {STAR.format('')} JOIN days o ON d.week = o.id GROUP BY o.week",
    *(f"SELECT s.n, d.* {STAR.format(kind)} WHERE {condition}" for kind in JOINS for condition in WITH_SUBQUERIES),
    f"SELECT s.n, m.top {STAR.format('')} CROSS JOIN (SELECT max(week) top FROM days) m WHERE d.week < m.top",
    f"SELECT * FROM (SELECT d.week, (SELECT max(week) FROM days) top {STAR.format('')}) t WHERE week < top",
    *(f"SELECT * FROM {KINDS} WHERE {test}" for test in ("kind = 'a'", "kind IN ('b', 'c')", "kind = 'c'")),
    f"SELECT count(*), sum(n) FROM {KINDS} WHERE kind = 'c'",
    "SELECT count(*) FROM sales WHERE 1 = 0 UNION ALL SELECT id FROM days",
    *(
        f"SELECT a.n FROM sales a {kind} JOIN (SELECT * FROM days WHERE false) b ON a.day = b.id UNION ALL SELECT 1"
        for kind in JOINS
    ),
    *(f"SELECT u.*, d.id FROM {KINDS} {kind} JOIN days d ON u.day = d.id AND d.week = 1" for kind in JOINS),
    "SELECT s.n FROM sales s JOIN days d ON s.day = d.id + 4294967296",
    "SELECT s.n FROM sales s JOIN days d ON CAST(s.day * 64 AS TINYINT) = CAST(d.id AS TINYINT)",
]


@pytest.fixture
def star(rows):
    """Both sides have NULL keys, repeated keys and keys that the other lacks."""
    chance = random.Random(0)
    small, prices = ["NULL", *range(9)], ["NULL", "0.01", "-5.5", "999.99"]
    sales = (f"({chance.choice(small)}, {chance.choice(small)}, {chance.choice(prices)})" for _ in range(120))
    days = (f"({day}, {chance.choice(small[:4])})" for day in ["NULL", 0, 1, 2, 2, 3, 4, 5, 6, 20])
    rows(f"CREATE TABLE sales (day INT, n INT, price DECIMAL(5,2)); INSERT INTO sales VALUES {', '.join(sales)}")
    rows(f"CREATE TABLE days (id INT, week INT); INSERT INTO days VALUES {', '.join(days)}")


@pytest.fixture
def operators(monkeypatch):
    """Those that have run."""
    ran, batches = [], Execution.batches
    monkeypatch.setattr(Execution, "batches", lambda self, node: ran.append(node) or batches(self, node))
    return ran


@pytest.fixture
def as_large(tune, monkeypatch):
    def as_large():
        tune(min_bytes_to_optimize=0, max_inline_rows=0, batch_rows=100)
        monkeypatch.setattr(scan, "_MAX_USEFUL_SELECTIVITY", 1)

    return as_large


def test_rows_and_stages_stay_the_same(star, rows, as_large):
    rows("SET hive.cbo.enable=false")  # It would order the joins of large tables.

    def answers():
        return {query: (sorted(rows(query)), rows(f"EXPLAIN {query}")) for query in QUERIES}

    when_small = answers()
    as_large()
    assert answers() == when_small


@pytest.mark.parametrize("condition", [WITH_SUBQUERIES[0], WITH_SUBQUERIES[2], WITH_SUBQUERIES[4]])
def test_a_subquery_filters_its_table_before_the_join(star, rows, as_large, operators, condition):
    as_large()
    rows(f"SELECT s.n {STAR.format('')} WHERE {condition}")
    (test,) = (each for each in operators if isinstance(each, HashJoinExec) and each.join.kind is not JoinKind.INNER)
    assert {each.scan.table.name for each in test.walk() if isinstance(each, ScanExec)} == {"days"}


@pytest.mark.parametrize(
    ("calls", "steps"), [(TOTALS, 2), (PIVOT, 2), ("sum(s.n / 3D)", 1), ("sum(CAST(s.n AS DECIMAL(28)))", 1)]
)
def test_sales_are_grouped_before_the_join_if_that_is_exact(star, rows, as_large, operators, calls, steps):
    as_large()
    rows(f"SELECT d.week, {calls} {STAR.format('')} GROUP BY d.week")
    assert sum(isinstance(each, HashAggregateExec) for each in operators) == steps


def test_a_pushed_subquery_still_may_not_have_two_rows(star, rows, as_large):
    as_large()
    with pytest.raises(HiveError, match="more than one row"):
        rows(f"SELECT s.n {STAR.format('')} WHERE d.week = (SELECT week FROM days)")


def test_a_branch_that_a_constant_rules_out_is_not_run(star, rows, as_large, operators):
    as_large()
    rows(f"SELECT * FROM {KINDS} WHERE kind = 'b'")
    assert [each.scan.table.name for each in operators if isinstance(each, ScanExec)] == ["days"]


@pytest.fixture
def rows_decoded(monkeypatch):
    lengths, decode = [], scan._decode
    monkeypatch.setattr(scan, "_decode", lambda *given: lengths.append((rows := decode(*given))[1]) or rows)
    return lengths


@pytest.mark.parametrize("kind", JOINS)
@pytest.mark.parametrize("layout", ["partitions", "row groups"])
def test_a_join_skips_what_holds_none_of_its_keys(star, rows, as_large, rows_decoded, monkeypatch, layout, kind):
    if layout == "partitions":
        rows("SET hive.exec.dynamic.partition.mode=nonstrict; CREATE TABLE laid (n INT) PARTITIONED BY (day INT)")
        rows("INSERT INTO laid PARTITION (day) SELECT n, day FROM sales")
    else:
        monkeypatch.setattr(parquet, "ROWS_PER_SPLIT", 20)
        rows("CREATE TABLE laid STORED AS PARQUET AS SELECT n, day FROM sales ORDER BY day")
    query = (
        f"SELECT s.n, d.id FROM laid s {kind} JOIN (SELECT * FROM days WHERE id IN (0, 6) OR id IS NULL) d ON day = id"
    )
    expected = sorted(rows(query))
    as_large()
    rows_decoded.clear()
    assert sorted(rows(query)) == expected
    assert (sum(rows_decoded) < 80) == (kind in ("", "RIGHT"))
