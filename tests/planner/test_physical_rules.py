"""Each rewrite that speeds a large run keeps its rows and its EXPLAIN, and saves the work that it is meant to."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from hive_kernel import HiveError
from hive_kernel.executor import scan
from hive_kernel.executor.execution import Execution
from hive_kernel.planner.physical.nodes import HashAggregateExec, HashJoinExec, ScanExec, WindowExec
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
ON_PADDED_ROWS = [
    "d.week = 1",
    "s.n + d.week > 3",
    "d.week BETWEEN 0 AND 1 AND s.n IN (1, 2, 3)",
    "d.week IS NOT NULL OR d.id = 20",
    "d.week = 1 OR s.n = 2",
    "d.week IS NULL",
    "d.week <=> NULL",
    "coalesce(d.week, 1) = 1",
    "1 BETWEEN s.n AND d.week OR 1 IN (s.n, d.week)",
    "NOT (d.week = 1 AND s.n = 2)",
    "d.week IN (SELECT id FROM days)",
    "NOT EXISTS (SELECT 1 FROM days o WHERE o.id = d.week)",
    "d.week = 1 AND rand() < 2",
]
FEW_DAYS = "(SELECT * FROM days WHERE week = 1 OR id IS NULL) d"
RANKED = "WITH r AS (SELECT day, n, rank() OVER (PARTITION BY day ORDER BY n) r FROM sales)"
NAMED = "(SELECT concat('d', id) AS name, concat('w', week) AS week, id FROM days) d"
QUERIES = [
    *(f"SELECT s.n, d.* {STAR.format(kind)} WHERE {condition}" for kind in JOINS[1:] for condition in ON_PADDED_ROWS),
    *(
        f"SELECT s.n, d.id, o.id {STAR.format(first)} {second} JOIN days o ON {condition}"
        for first in JOINS[1:]
        for second in JOINS
        for condition in ("d.week = o.id", "s.n <=> o.id AND d.week <=> o.week")
    ),
    f"SELECT * FROM (SELECT nvl(d.week, 1) w, d.id + 1 i {STAR.format('LEFT')}) t WHERE w = 1 OR i = 3",
    *(
        f"SELECT a.n, b.n, d.id FROM sales a {kind} JOIN sales b ON a.day = b.n JOIN {FEW_DAYS} ON {key} = d.id"
        for kind in JOINS
        for key in ("a.day", "b.n", "b.day")
    ),
    *(f"{RANKED} SELECT r.* FROM r JOIN {FEW_DAYS} ON r.{key} = d.id" for key in ("day", "n", "r")),
    f"{RANKED} SELECT a.r, b.r FROM r a JOIN r b ON a.day = b.n WHERE a.r < 2 AND b.r > 9",
    "SELECT a.n FROM sales a JOIN (SELECT price FROM sales WHERE price < 0) b USING (price)",
    *(
        f"SELECT * FROM (SELECT d.name, d.week, s.n, count(*) FROM sales s LEFT JOIN {NAMED} ON s.day = d.id "
        f"GROUP BY d.name, d.week, s.n {sets}) g ORDER BY name"
        for sets in ("WITH ROLLUP", "WITH CUBE", "GROUPING SETS (s.n, (), (d.week, s.n), d.week, d.name)")
    ),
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
        tune(min_bytes_to_optimize=0, max_inline_rows=0, batch_rows=100, partial_aggregate_trial_rows=2)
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


@pytest.mark.parametrize(
    ("rest", "kinds"),
    [
        ("WHERE s.n > 1", ["LEFT"]),
        ("WHERE d.week > 1", ["RIGHT"]),
        ("WHERE s.n > d.week", ["INNER"]),
        ("JOIN days o ON o.id = s.n AND o.week = d.week", ["INNER", "INNER"]),
        ("WHERE s.n > 1 OR d.week > 1", ["FULL"]),
    ],
)
def test_a_join_pads_no_row_that_would_be_dropped(star, rows, as_large, operators, rest, kinds):
    as_large()
    rows(f"SELECT s.n {STAR.format('FULL')} {rest}")
    assert [each.join.kind.name for each in operators if isinstance(each, HashJoinExec)] == kinds


@pytest.mark.parametrize(("order", "runs"), [("n", 1), ("rand()", 2)])
def test_a_window_that_is_used_twice_runs_once_if_it_would_give_the_same(star, rows, as_large, operators, order, runs):
    as_large()
    ranked = RANKED.replace("BY n", f"BY {order}")
    rows(f"{ranked} SELECT a.n, b.n FROM r a JOIN r b ON a.day = b.day AND a.r = b.r + 1")
    assert sum(isinstance(each, WindowExec) for each in operators) == runs


@pytest.mark.parametrize(
    ("call", "is_sorted"),
    [
        ("rank() OVER (ORDER BY day)", False),
        ("sum(count(*)) OVER (PARTITION BY day)", False),
        ("sum(count(*)) OVER (ORDER BY day ROWS 1 PRECEDING)", True),
        ("sum(count(*) / 3D) OVER ()", True),
        ("row_number() OVER (ORDER BY day)", True),
    ],
)
def test_groups_are_sorted_for_a_window_only_if_that_can_show(star, rows, as_large, operators, call, is_sorted):
    expected = rows(query := f"SELECT day, n, {call} FROM sales GROUP BY day, n ORDER BY day, n")
    as_large()
    operators.clear()
    assert rows(query) == expected
    assert [each.sorts_groups for each in operators if isinstance(each, HashAggregateExec)] == [is_sorted]


@pytest.fixture
def rows_decoded(monkeypatch):
    lengths, decode = [], scan._decode
    monkeypatch.setattr(scan, "_decode", lambda *given: lengths.append((rows := decode(*given))[1]) or rows)
    return lengths


@pytest.fixture(params=["partitions", "row groups"])
def laid_out(request, star, rows, monkeypatch):
    """The sales by their day, as a number and as text."""
    monkeypatch.setattr(parquet, "ROWS_PER_SPLIT", 20)
    sales = "SELECT n, day, CAST(day AS STRING) AS text FROM sales ORDER BY day"
    if request.param == "partitions":
        rows("SET hive.exec.dynamic.partition.mode=nonstrict")
        rows("CREATE TABLE laid (n INT) PARTITIONED BY (day INT, text STRING)")
        rows(f"INSERT INTO laid PARTITION (day, text) {sales}")
    else:
        rows(f"CREATE TABLE laid STORED AS PARQUET AS {sales}")
    rows("SET hive.cbo.enable=false")
    return request.param


TWO_DAYS = "(SELECT id, CAST(id AS STRING) AS text FROM days WHERE id IN (0, 6) OR id IS NULL) d"


def test_a_join_skips_what_holds_none_of_its_keys(laid_out, rows, as_large, rows_decoded):
    skips = {
        f"laid s {kind} JOIN {TWO_DAYS} ON {condition}": kind in ("", "RIGHT")
        for kind in JOINS
        for condition in ("s.day = d.id", "s.text = d.text")
    }
    skips[f"laid s JOIN {TWO_DAYS} ON s.text = d.id"] = laid_out == "partitions"  # Both are cast to DOUBLE.
    skips[f"laid s JOIN {TWO_DAYS} ON s.text <=> d.text"] = False
    for source in (
        "SELECT text, max(n) n FROM laid GROUP BY text",
        "SELECT text, sum(n) OVER (PARTITION BY text) n FROM laid",
        "SELECT text, n FROM laid UNION ALL SELECT '6', 1",
    ):
        skips[f"({source}) s JOIN {TWO_DAYS} ON s.text = d.text"] = True
    skips[f"(SELECT text, sum(n) OVER () n FROM laid) s JOIN {TWO_DAYS} ON s.text = d.text"] = False
    expected = {source: sorted(rows(f"SELECT s.n, d.id FROM {source}")) for source in skips}
    as_large()
    for source, is_skipped in skips.items():
        rows_decoded.clear()
        assert sorted(rows(f"SELECT s.n, d.id FROM {source}")) == expected[source], source
        assert (sum(rows_decoded) < 80) == is_skipped, source


def test_keys_reach_both_sides_of_a_join_below(laid_out, rows, as_large, rows_decoded):
    expected = rows(query := f"SELECT count(*) FROM laid a JOIN laid b USING (day) JOIN {TWO_DAYS} ON a.day = d.id")
    as_large()
    rows_decoded.clear()
    assert rows(query) == expected
    assert sum(rows_decoded) < 120


def test_a_key_with_a_replacement_character_skips_no_stripe(session, rows, as_large, tmp_path):
    """Bytes that are not UTF-8 equal it once they are read, wherever their range is."""
    raw = pa.array([b"\x80"] * 9, pa.binary()).view(pa.string())
    pq.write_table(pa.table({"k": raw}), tmp_path / "raw.parquet", row_group_size=3)
    rows(f"CREATE TABLE t (k STRING) STORED AS PARQUET; LOAD DATA LOCAL INPATH '{tmp_path}/raw.parquet' INTO TABLE t")
    as_large()
    assert rows("SELECT count(*) FROM t JOIN (SELECT max(k) k FROM t) one USING (k)") == ["9"]


def test_other_columns_are_decoded_only_where_a_row_passes(star, session, rows, as_large, monkeypatch):
    monkeypatch.setattr(parquet, "ROWS_PER_SPLIT", 20)
    rows("CREATE TABLE laid STORED AS PARQUET AS SELECT * FROM sales ORDER BY day")
    expected = rows(query := "SELECT price, n, day FROM laid WHERE day * day = 36 AND n % 2 = 0")
    as_large()
    session.environment.warehouse.cache.clear()
    asked, read = [], parquet.ParquetFile.read
    monkeypatch.setattr(parquet.ParquetFile, "read", lambda *given: asked.extend(given[3]) or read(*given))
    assert rows(query) == expected != []
    assert 2 * asked.count("price") < asked.count("day")
