"""MapReduce plans, whose expected operators are those of real Hive 3.1."""

import pytest

from hive_kernel import Session, explore
from tests.oracle.replay import plan_shape

ONE_JOB = {"Map Reduce": 1}
SUMMARY = {"Map Reduce": 1, "Group By Operator": 2, "Reduce Output Operator": 1}
HINTED = "SELECT /*+ MAPJOIN(t) */ s.id FROM s JOIN t ON s.id = t.id"


@pytest.fixture(autouse=True)
def tables(session):
    session.sql(
        """SET hive_kernel.version=3.1; SET hive.exec.dynamic.partition.mode=nonstrict;
        SET hive.merge.mapfiles=false; SET hive.ignore.mapjoin.hint=false; SET hive.auto.convert.join=false;
        CREATE TABLE s (id INT, name STRING); INSERT INTO s VALUES (1, 'a'), (2, 'b');
        CREATE TABLE t (id INT, name STRING); CREATE TABLE p (id INT) PARTITIONED BY (name STRING);
        CREATE TABLE n (id INT, a ARRAY<INT>); CREATE TABLE b (id INT, name STRING) CLUSTERED BY (id) INTO 2 BUCKETS"""
    )


@pytest.mark.parametrize(
    ("statement", "shape"),
    [
        ("INSERT OVERWRITE TABLE t SELECT * FROM s", SUMMARY),
        ("INSERT INTO p PARTITION (name) SELECT * FROM s", SUMMARY),
        ("INSERT INTO p PARTITION (name = 'x') SELECT id FROM s", SUMMARY),
        ("INSERT INTO b SELECT * FROM s", {"Map Reduce": 2, "Group By Operator": 2, "Reduce Output Operator": 2}),
        (
            "INSERT INTO t SELECT name, count(*) FROM s GROUP BY name",
            {"Map Reduce": 2, "Group By Operator": 4, "Reduce Output Operator": 2},
        ),
        (
            "FROM s INSERT INTO t SELECT * INSERT INTO p PARTITION (name = 'y') SELECT id",
            {"Map Reduce": 2, "Group By Operator": 4, "Reduce Output Operator": 2},
        ),
        ("INSERT INTO n SELECT id, array(1) FROM s", ONE_JOB),
        ("CREATE TABLE c AS SELECT * FROM s", ONE_JOB),
    ],
)
def test_an_insert_summarizes_its_columns(rows, statement, shape):
    assert plan_shape(rows(f"EXPLAIN {statement}")) == shape
    assert plan_shape(rows(f"EXPLAIN ANALYZE {statement}")) == shape


def test_a_hint_counts_only_without_the_optimizer(rows):
    assert "Join Operator" in plan_shape(rows(f"EXPLAIN {HINTED}"))
    assert "Map Join Operator" in plan_shape(rows(f"SET hive.cbo.enable=false; EXPLAIN {HINTED}"))


@pytest.mark.parametrize("version", ["2.3", "3.1", "4"])
def test_the_explorer_can_show_a_bucket_join_as_any_hive(tmp_path, version):
    with Session(tmp_path / "samples", hive=version) as session:
        joins = explore.joins(session, "samples.orders o", "samples.users u", on="o.user_id = u.user_id")
        text = joins.draw(strategy="bucket").text
    assert text.startswith("Bucket map join")
    assert ("hive.cbo.enable=false" in text) == (version == "3.1")  # Tez takes no hint.
