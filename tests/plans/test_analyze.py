"""What EXPLAIN ANALYZE counts."""

import json
from pathlib import Path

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
