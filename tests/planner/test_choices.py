"""What the planner chooses, the reasons that it gives, and the forms in which EXPLAIN prints them."""

import json

import pytest

from hive_kernel import UnsupportedError

BUCKET_JOIN = "SELECT /*+ MAPJOIN(u) */ o.order_id FROM orders o JOIN {} u ON o.user_id = u.user_id"
HINTS_ON = "SET hive.ignore.mapjoin.hint=false; SET hive.optimize.bucketmapjoin=true;"


def operators(session, query):
    return session.sql(f"EXPLAIN {query}").stages.operators()


def reason(session, query, name):
    return next(operator.reason for operator in operators(session, query) if operator.name == name)


def test_a_map_join_names_the_small_table_and_the_limit(samples):
    why = reason(samples, "SELECT * FROM departments d JOIN orders o ON d.dept_id = o.user_id", "Map Join Operator")
    assert why.startswith("Map join: departments is ")
    assert "hive.auto.convert.join.noconditionaltask.size" in why


def test_a_bucket_map_join_is_told_from_a_plain_one(samples):
    query = f"EXPLAIN EXTENDED {BUCKET_JOIN.format('users')}"
    assert "BucketMapJoin" not in samples.sql(f"SET hive.ignore.mapjoin.hint=false; {query}").to_text()
    assert "BucketMapJoin: true" in samples.sql(HINTS_ON + query).to_text()


def test_buckets_that_do_not_divide_are_the_reason_for_a_plain_one(samples):
    samples.sql(f"""{HINTS_ON}
        CREATE TEMPORARY TABLE six (user_id INT) CLUSTERED BY (user_id) INTO 6 BUCKETS;
        INSERT INTO six SELECT user_id FROM users""")
    why = reason(samples, BUCKET_JOIN.format("six"), "Map Join Operator")
    assert "No bucket join: 4 and 6 buckets do not divide" in why


def test_streamtable_decides_which_side_is_streamed(samples):
    samples.sql("SET hive.auto.convert.join=false")
    query = "SELECT {} o.order_id FROM orders o JOIN users u ON o.user_id = u.user_id"
    assert "streams those of users" in reason(samples, query.format(""), "Join Operator")
    assert "streams those of orders" in reason(samples, query.format("/*+ STREAMTABLE(o) */"), "Join Operator")


@pytest.mark.parametrize(
    ("join", "clause", "settings", "is_pushed"),
    [
        ("JOIN", "WHERE u.age > 30", "", True),
        ("JOIN", "WHERE u.age > 30", "SET hive.optimize.ppd=false", False),
        ("LEFT JOIN", "WHERE u.age > 30", "", False),
        ("LEFT JOIN", "AND u.age > 30", "", True),
        ("RIGHT JOIN", "WHERE u.age > 30", "", True),
        ("RIGHT JOIN", "AND u.age > 30", "", False),
        ("FULL JOIN", "WHERE u.age > 30", "", False),
    ],
)
def test_pushdown_follows_the_outer_join_rules(samples, join, clause, settings, is_pushed):
    samples.sql(settings)
    found = operators(samples, f"SELECT o.order_id FROM orders o {join} users u ON o.user_id = u.user_id {clause}")
    [scan] = [operator for operator in found if operator.attributes.get("alias:") == "u"]
    assert ("age > 30" in scan.children[0].attributes.get("predicate:", "")) == is_pushed


@pytest.mark.parametrize(
    ("settings", "reducers"),
    [
        ("", 1),
        ("SET mapreduce.job.reduces=7", 7),
        ("SET hive.exec.reducers.bytes.per.reducer=1; SET hive.exec.reducers.max=12", 12),
    ],
)
def test_the_number_of_reducers(samples, settings, reducers):
    stages = samples.sql(f"{settings}; EXPLAIN SELECT city, count(*) FROM users GROUP BY city ORDER BY city").stages
    assert [vertex.reducers.number for vertex, _ in stages.shuffles()] == [reducers, 1]


def test_a_partition_filter_crosses_a_join(samples):
    day = samples.sql("SELECT min(dt) FROM page_views").to_text().strip()
    query = f"SELECT a.page FROM page_views a JOIN page_views b ON a.dt = b.dt WHERE a.dt = '{day}'"
    [dependency] = samples.sql(f"EXPLAIN DEPENDENCY {query}").to_text().splitlines()
    names = [partition["partitionName"] for partition in json.loads(dependency)["input_partitions"]]
    assert names and all(name.startswith(f"samples@page_views@dt={day}/") for name in names)


def test_formatted_is_the_same_plan_as_json(samples):
    plan = json.loads(samples.sql("EXPLAIN FORMATTED SELECT city, count(*) FROM users GROUP BY city").to_text())
    assert plan["STAGE DEPENDENCIES"] == {"Stage-1": {"ROOT STAGE": "TRUE"}, "Stage-0": {"DEPENDENT STAGES": "Stage-1"}}
    job = plan["STAGE PLANS"]["Stage-1"]["Map Reduce"]
    assert job["Reduce Operator Tree:"]["Group By Operator"]["mode:"] == "mergepartial"


def test_declared_columns_are_a_list_in_json_and_one_line_in_text(session):
    create = "CREATE TABLE t (a INT COMMENT 'x, y', s STRING) PARTITIONED BY (p INT) CLUSTERED BY (a, s) INTO 2 BUCKETS"
    plan = json.loads(session.sql(f"EXPLAIN FORMATTED {create}").to_text())
    table = plan["STAGE PLANS"]["Stage-0"]["Create Table Operator:"]["Create Table"]
    assert table["columns:"] == ["a int x, y", "s string"]
    assert (table["partition columns:"], table["bucket columns:"]) == (["p int"], ["a", "s"])
    assert " columns: a int x, y, s string\n" in session.sql(f"EXPLAIN {create}").to_text()


@pytest.mark.parametrize(
    "statement", ["EXPLAIN LOGICAL SELECT 1", "EXPLAIN ANALYZE DROP TABLE users", "EXPLAIN EXPORT TABLE users TO '/u'"]
)
def test_what_is_not_built_says_so(samples, statement):
    with pytest.raises(UnsupportedError):
        samples.sql(statement)


def test_a_column_may_be_named_as_a_part_of_the_plan_is(session):
    session.sql("CREATE TABLE t (a INT) PARTITIONED BY (children INT)")
    assert " children 1\n" in session.sql("EXPLAIN INSERT INTO t PARTITION (children=1) VALUES (1)").to_text()
