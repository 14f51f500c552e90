"""Materialized views, which the reference can neither finish creating nor rebuild."""

import pytest

from hive_kernel import HiveError, Session

TOTALS = "SELECT shop, sum(qty) AS total FROM sales GROUP BY shop"


@pytest.fixture(autouse=True)
def sales(session):
    session.sql("CREATE TABLE sales (shop STRING, qty INT)")
    session.sql("INSERT INTO sales VALUES ('a', 1), ('a', 2), ('b', 5)")


def fixes(session, script):
    return [notice.fix for notice in session.sql(script).notices]


def test_it_keeps_its_rows_until_it_is_rebuilt(session, rows):
    session.sql(f"CREATE MATERIALIZED VIEW totals AS {TOTALS}; INSERT INTO sales VALUES ('b', 1)")
    assert rows("SELECT * FROM totals") == ["a\t3", "b\t5"]
    [rebuild] = fixes(session, "SELECT * FROM totals")
    session.sql(rebuild)
    assert rows("SELECT * FROM totals") == ["a\t3", "b\t6"]
    assert fixes(session, "SELECT * FROM totals") == []


@pytest.mark.parametrize("change", ["TRUNCATE TABLE sales", "dfs -rm /user/hive/warehouse/sales/*", "DROP TABLE sales"])
def test_another_session_sees_it_stale_even_through_a_view(session, change):
    session.sql(f"CREATE VIEW plain AS {TOTALS}; CREATE MATERIALIZED VIEW totals AS SELECT * FROM plain")
    with Session(session.environment.warehouse.folder, samples=False) as other:
        assert fixes(other, "SELECT * FROM totals") == []
        session.sql(change)
        assert fixes(other, "SELECT * FROM totals") == ["ALTER MATERIALIZED VIEW default.totals REBUILD;"]


def test_a_rebuild_drops_the_partitions_that_have_no_rows_left(session, rows):
    session.sql(f"CREATE MATERIALIZED VIEW totals PARTITIONED ON (shop) AS {TOTALS}")
    assert rows("SELECT * FROM totals") == ["3\ta", "5\tb"]
    session.sql("INSERT OVERWRITE TABLE sales VALUES ('b', 7), ('c', 8); ALTER MATERIALIZED VIEW totals REBUILD")
    assert rows("SHOW PARTITIONS totals") == ["shop=b", "shop=c"]
    assert rows("SELECT * FROM totals") == ["7\tb", "8\tc"]


def test_its_clauses_decide_its_files(session, rows):
    session.sql("""
        CREATE MATERIALIZED VIEW sorted DISABLE REWRITE COMMENT 'by loss'
        DISTRIBUTED ON (shop) SORTED ON (loss)
        ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '/sorted' TBLPROPERTIES ('k' = 'v')
        AS SELECT shop, -qty AS loss FROM sales
    """)
    assert rows("dfs -cat /sorted/*") == ["b,-5", "a,-2", "a,-1"]
    assert rows("SHOW TBLPROPERTIES sorted ('comment')")[0].strip() == "by loss"


def test_rewriting_is_recorded(session, rows):
    def shown():
        return next(row.split()[-1] for row in rows("DESCRIBE FORMATTED totals") if "Rewrite" in row)

    assert not session.sql(f"CREATE MATERIALIZED VIEW totals DISABLE REWRITE AS {TOTALS}").notices
    assert shown() == "No"
    session.sql("ALTER MATERIALIZED VIEW totals ENABLE REWRITE")
    assert shown() == "Yes"


def test_dropping_takes_its_files(session, rows):
    session.sql(f"CREATE MATERIALIZED VIEW totals AS {TOTALS}")
    session.sql("CREATE MATERIALIZED VIEW IF NOT EXISTS totals AS SELECT 1 AS other")
    assert rows("SHOW MATERIALIZED VIEWS") == ["totals"]
    session.sql("DROP MATERIALIZED VIEW totals")
    assert rows("SHOW MATERIALIZED VIEWS") == []
    assert not (session.environment.warehouse.dfs / "user/hive/warehouse/totals").exists()


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("INSERT INTO totals VALUES (1, 'c')", "Error 10090"),
        ("DELETE FROM totals", "rows of a view"),
        ("TRUNCATE TABLE totals", "Error 10146"),
        ("DROP TABLE totals", "Cannot drop a materialized view with DROP TABLE"),
        ("DROP MATERIALIZED VIEW sales", "Cannot drop a base table with DROP MATERIALIZED VIEW"),
        ("ALTER MATERIALIZED VIEW sales REBUILD", "not a materialized view"),
        ("CREATE MATERIALIZED VIEW totals AS SELECT 1 AS a", "already exists"),
        ("CREATE MATERIALIZED VIEW m PARTITIONED ON (shpo) AS SELECT * FROM sales", "Did you mean shop"),
        ("CREATE MATERIALIZED VIEW m AS SELECT qty FROM sales WHERE assert_true(qty < 5) IS NULL", "assertion"),
        ("CREATE TEMPORARY TABLE t (n INT); CREATE MATERIALIZED VIEW m AS SELECT * FROM t", "temporary table"),
        ("DROP TABLE sales; ALTER MATERIALIZED VIEW totals REBUILD", "Error 10001"),
        ("SET hive.exec.max.dynamic.partitions=1; ALTER MATERIALIZED VIEW totals REBUILD", "dynamic partitions"),
    ],
)
def test_a_refusal_leaves_it_as_it_was(session, rows, statement, message):
    session.sql(f"CREATE MATERIALIZED VIEW totals PARTITIONED ON (shop) AS {TOTALS}")
    with pytest.raises(HiveError, match=message):
        session.sql(statement)
    assert rows("SHOW MATERIALIZED VIEWS") == ["totals"]
    assert rows("SELECT * FROM totals") == ["3\ta", "5\tb"]


def test_it_is_not_rebuilt_from_a_temporary_table_that_hides_its_source(session, rows):
    session.sql(f"CREATE MATERIALIZED VIEW totals AS {TOTALS}")
    session.sql("CREATE TEMPORARY TABLE sales AS SELECT 'z' AS shop, 0 AS qty")
    with pytest.raises(HiveError, match="temporary table sales"):
        session.sql("ALTER MATERIALIZED VIEW totals REBUILD")
    assert rows("SELECT * FROM totals") == ["a\t3", "b\t5"]
