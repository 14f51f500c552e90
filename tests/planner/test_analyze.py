"""What EXPLAIN ANALYZE counts."""

import json
import re
from pathlib import Path

import pytest

from tests.oracle.replay import DATA

RECORDED = Path(__file__).parents[1] / "recordings" / "shuffle_loads.json"


def counted(explanation, name):
    return [operator.counted for operator in explanation.stages.operators() if operator.name == name]


def test_loads_are_the_rows_in_the_files_that_hive_wrote(session):
    steps = json.loads(RECORDED.read_text())["steps"]
    for step in steps[:6]:
        session.sql(step["sql"].replace("${hivevar:data}", str(DATA)))
    assert len(steps) == 16
    for write, files in zip(steps[6::2], steps[7::2], strict=True):
        [sent] = counted(session.sql(f"EXPLAIN ANALYZE {write['sql']}"), "Reduce Output Operator")
        loads = [f"{reducer}\t{rows}" for reducer, rows in enumerate(sent.loads.rows_by_reducer) if rows]
        assert loads == sorted(files["rows"]), write["sql"]


def test_an_insert_is_counted_but_writes_nothing(session, rows):
    session.sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2), (3)")
    explanation = session.sql("EXPLAIN ANALYZE INSERT OVERWRITE TABLE t SELECT n FROM t WHERE n > 1")
    assert [each.rows for each in counted(explanation, "Filter Operator")] == [2]
    assert rows("SELECT count(*) FROM t") == ["3"]


def test_the_hottest_keys_are_named(samples):
    explanation = samples.sql("EXPLAIN ANALYZE SELECT * FROM skewed_orders DISTRIBUTE BY user_id")
    guests = samples.sql("SELECT count(*) FROM skewed_orders WHERE user_id IS NULL").to_text()
    assert f"Hottest keys: NULL ({guests.strip()} rows, reducer 0)" in explanation.to_text()


def test_what_if_leaves_the_session_alone(samples):
    query = "EXPLAIN SELECT * FROM orders o JOIN products p ON o.product_id = p.product_id"
    before = samples.sql(query)
    assert "hive.auto.convert.join" in before.stages.settings
    after = before.question.what_if({"hive.auto.convert.join": "false"}, analyzed=True)
    assert counted(after, "Join Operator")[0].rows > 0
    assert samples.sql(query).to_text() == before.to_text()


def rows_at(explanation, name):
    return [each.rows for each in counted(explanation, name) if each]


@pytest.fixture
def skewed(session):
    """Key 1 is hot in `a` and key 2 in `b`."""
    for table, keys in {"a": [1, 1, 1, 2, 3], "b": [1, 2, 2, 2, 2, 3], "c": [1, 2, 3, 3]}.items():
        session.sql(f"CREATE TABLE {table} (k INT); INSERT INTO {table} VALUES {', '.join(f'({k})' for k in keys)}")
    session.sql("SET hive.auto.convert.join=false; SET hive.optimize.skewjoin=true; SET hive.skewjoin.key=3")
    return session


def test_each_job_of_a_skew_join_counts_its_own_share(skewed):
    explanation = skewed.sql("EXPLAIN ANALYZE SELECT count(*) FROM a JOIN b ON a.k = b.k JOIN c ON c.k = a.k")
    assert rows_at(explanation, "Join Operator") == [2]
    assert rows_at(explanation, "Map Join Operator") == [3, 4]
    *joined, totalled = counted(explanation, "Reduce Output Operator")
    assert [each.loads.rows_set_aside for each in joined] == [4, 5, 2]
    assert totalled.rows == 3  # a partial count from each job


def test_a_skew_join_never_looks_at_the_input_that_it_streams(skewed):
    explanation = skewed.sql("EXPLAIN ANALYZE SELECT 1 FROM c JOIN a ON a.k = c.k")
    assert rows_at(explanation, "Join Operator") == [6]
    assert rows_at(explanation, "Map Join Operator") == [0]


def test_a_skew_join_divides_the_branches_of_a_multi_insert(skewed):
    inserts = "INSERT INTO b SELECT a.k WHERE a.k + c.k < 5 INSERT INTO c SELECT a.k"
    explanation = skewed.sql(f"EXPLAIN ANALYZE FROM a JOIN c ON a.k = c.k {inserts}")
    assert rows_at(explanation, "File Output Operator") == [1, 3, 3, 3]


@pytest.mark.parametrize(("listed", "let_through", "kept"), [("(1), (1)", 3, 2), ("(1), (NULL)", 0, 0)])
def test_not_in_is_counted_as_hive_runs_it(session, listed, let_through, kept):
    session.sql("CREATE TABLE a (k INT); INSERT INTO a VALUES (1), (2), (3); SET hive.auto.convert.join=false")
    session.sql(f"CREATE TABLE b (k INT); INSERT INTO b VALUES {listed}")
    explanation = session.sql("EXPLAIN ANALYZE SELECT * FROM a WHERE k NOT IN (SELECT k FROM b)")
    assert re.findall(r"Left \w+ Join", explanation.to_text()) == ["Left Semi Join", "Left Outer Join"]
    assert rows_at(explanation, "Join Operator")[0] == let_through
    assert rows_at(explanation, "ListSink") == [kept]
    assert explanation.advice == []


def test_a_partial_aggregate_after_a_shuffle_counts_each_reducers_rows(samples):
    samples.sql("SET hive.auto.convert.join=false; SET mapreduce.job.reduces=3")
    joined = "FROM orders o JOIN users u ON o.user_id = u.user_id WHERE o.quantity < u.age"
    explanation = samples.sql(f"EXPLAIN ANALYZE SELECT u.city, count(*) {joined} GROUP BY u.city")
    pairs = samples.sql(f"SELECT DISTINCT u.city, u.user_id % 3 {joined}").row_count
    partial, final = rows_at(explanation, "Group By Operator")
    assert partial == rows_at(explanation, "Reduce Output Operator")[-1] == pairs > final


def test_order_by_with_a_limit_shuffles_only_that_many_rows(samples):
    explanation = samples.sql("EXPLAIN ANALYZE SELECT * FROM orders ORDER BY amount DESC LIMIT 2, 3")
    assert rows_at(explanation, "Reduce Output Operator") == [5]
    assert rows_at(explanation, "ListSink") == [3]


def test_a_scan_counts_the_files_and_bytes_that_it_skips(session):
    session.sql(
        """CREATE TABLE t (n INT) PARTITIONED BY (p INT) CLUSTERED BY (n) INTO 2 BUCKETS;
        INSERT INTO t PARTITION (p=1) VALUES (1), (20);
        INSERT INTO t PARTITION (p=2) VALUES (301), (4000)"""
    )

    def skipped(source):
        explanation = session.sql(f"EXPLAIN ANALYZE SELECT sum(n) FROM {source}")
        return counted(explanation, "TableScan")[0].skipped, re.findall("Skipped: .*", explanation.to_text())

    assert skipped("t") == (None, [])
    assert skipped("t WHERE p = 1") == ((2, len("301\n4000\n")), ["Skipped: Data size: 9 Files: 2"])
    assert skipped("t TABLESAMPLE (BUCKET 1 OUT OF 2) WHERE p = 1")[0] == (3, len("1\n301\n4000\n"))
