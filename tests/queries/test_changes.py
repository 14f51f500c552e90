"""Hive 3's UPDATE, DELETE, MERGE and enforced constraints, none of which the reference runs."""

import pytest

from hive_kernel import HiveError

ACID = "STORED AS ORC TBLPROPERTIES ('transactional'='true')"


@pytest.fixture(autouse=True)
def stock(session):
    session.sql(f"""
        CREATE TABLE stock (id INT, qty INT) PARTITIONED BY (shop STRING)
        CLUSTERED BY (id) INTO 2 BUCKETS {ACID};
        INSERT INTO stock PARTITION (shop = 'a') VALUES (1, 10), (2, 20), (3, NULL);
        INSERT INTO stock PARTITION (shop = 'b') VALUES (4, 40);
        CREATE TABLE news (id INT, qty INT, shop STRING);
    """)


@pytest.fixture
def table(rows):
    return lambda: [row.replace("\t", " ") for row in rows("SELECT * FROM stock ORDER BY id")]


def files_of(session, shop):
    folder = session.environment.warehouse.dfs / f"user/hive/warehouse/stock/shop={shop}"
    return {path.name: path.stat().st_mtime_ns for path in folder.iterdir()}


def test_update_changes_only_rows_where_the_condition_is_true(session, table):
    untouched = files_of(session, "b")
    assert session.sql("UPDATE stock SET qty = qty + 1 WHERE qty < 30").summary.startswith("2 rows updated")
    assert table() == ["1 11 a", "2 21 a", "3 NULL a", "4 40 b"]
    assert files_of(session, "b") == untouched


@pytest.mark.parametrize(
    ("change", "written", "partitions_read"),
    [
        ("UPDATE stock SET qty = 0 WHERE id = 1", 1, 2),
        ("DELETE FROM stock WHERE shop = 'a' AND id < 3", 2, 1),
        (
            "MERGE INTO stock s USING (SELECT explode(array(4, 5, 6)) AS id) n ON s.id = n.id "
            "WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (n.id, 0, 'b')",
            3,
            4,
        ),
    ],
)
def test_explain_counts_the_changed_rows_and_changes_none(session, table, change, written, partitions_read):
    before = table(), files_of(session, "a"), files_of(session, "b")
    plan = session.sql(f"EXPLAIN ANALYZE {change}")
    *_, output = (each for each in plan.stages.operators() if each.name == "File Output Operator")
    assert (output.counted.rows, plan.statistics.partitions_read) == (written, partitions_read)
    assert "delete_delta" in str(plan.notices[0])
    assert (table(), files_of(session, "a"), files_of(session, "b")) == before


def test_rows_stay_in_their_buckets(session, rows):
    session.sql("DELETE FROM stock WHERE id = 1")
    assert rows("SELECT id FROM stock TABLESAMPLE (BUCKET 2 OUT OF 2)") == ["3"]


def test_delete_can_empty_a_partition_and_take_a_subquery(session, table):
    session.sql("INSERT INTO news VALUES (4, 0, 'b'), (2, 0, 'a')")
    session.sql("DELETE FROM stock WHERE id IN (SELECT id FROM news)")
    assert table() == ["1 10 a", "3 NULL a"]


def test_merge_updates_deletes_and_inserts_at_once(session, table):
    session.sql("""
        INSERT INTO news VALUES (1, 5, 'a'), (2, 0, 'a'), (8, 80, 'c'), (9, 0, 'c'), (5, 50, 'b');
        MERGE INTO stock s USING news n ON s.id = n.id
        WHEN MATCHED AND n.qty = 0 THEN DELETE
        WHEN MATCHED THEN UPDATE SET qty = s.qty + n.qty
        WHEN NOT MATCHED AND n.qty > 0 THEN INSERT VALUES (n.id, n.qty, n.shop)
    """)
    assert table() == ["1 15 a", "3 NULL a", "4 40 b", "5 50 b", "8 80 c"]


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("MERGE INTO stock s USING news n ON s.id = n.id WHEN MATCHED THEN DELETE", "Cardinality Violation"),
        ("UPDATE stock SET shop = 'c'", "Error 10292"),
        ("UPDATE stock SET id = 0", "Error 10302"),
        ("UPDATE stock SET qyt = 0", "not found in table"),
        ("UPDATE stock SET qty = assert_true(id < 4)", "assertion failed"),
        ("DELETE FROM news", "not transactional"),
    ],
)
def test_a_refused_change_leaves_the_table_as_it_was(session, table, statement, message):
    session.sql("INSERT INTO news VALUES (1, 1, 'a'), (1, 2, 'a')")
    before = table()
    with pytest.raises(HiveError, match=message):
        session.sql(statement)
    assert table() == before


def test_defaults_fill_in_and_constraints_refuse(session, rows):
    session.sql("CREATE TABLE t (id INT NOT NULL, state STRING DEFAULT 'new', n INT CHECK (n > 0))")
    session.sql("INSERT INTO t (id) VALUES (1); INSERT INTO t VALUES (2, DEFAULT, 5)")
    for values in "NULL, 'x', 1", "3, 'x', 0":
        with pytest.raises(HiveError, match="constraint violated"):
            session.sql(f"INSERT INTO t VALUES (9, 'fine', 9), ({values})")
    assert rows("SELECT * FROM t ORDER BY id") == ["1\tnew\tNULL", "2\tnew\t5"]


def test_partitions_that_spell_one_number_differently_lose_and_gain_no_row(session, rows):
    session.sql(f"""
        CREATE TABLE t (n INT) PARTITIONED BY (month INT) {ACID};
        SET hive.exec.dynamic.partition.mode=nonstrict;
        INSERT INTO t PARTITION (month) SELECT stack(3, 1, '07', 2, '7', 3, '08')
    """)
    assert rows("SHOW PARTITIONS t") == ["month=07", "month=08", "month=7"]
    session.sql("UPDATE t SET n = n * 10 WHERE n <> 2")
    assert rows("SELECT * FROM t ORDER BY n") == ["2\t7", "10\t7", "30\t8"]
