import pytest

from hive_kernel.classroom.attempts import attempt
from hive_kernel.classroom.checks import find_check
from hive_kernel.classroom.judging import Grade
from hive_kernel.classroom.model import SQL, Block
from hive_kernel.classroom.outcome import difference
from hive_kernel.classroom.sheets import find_exercise


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("5, 5.00BD, 100, 0.0", "5.0D, '5', 100.0BD, -0.0D", True),
        ("0.1D + 0.2D, CAST(0.1 AS FLOAT)", "0.3BD, 0.1D", True),
        ("DATE '2024-03-01', CAST('NaN' AS DOUBLE)", "'2024-03-01', CAST('NaN' AS DOUBLE)", True),
        ("map('a', 1, 'b', 2), struct(1, array(2))", "map('b', 2L, 'a', 1L), struct(1L, array(2.0))", True),
        ("array(1, 2)", "array(2, 1)", False),
        ("9007199254740993L", "9007199254740992L", False),
        ("100", "1", False),
        ("'007'", "7", False),
        ("NULL", "'NULL'", False),
        ("NULL", "''", False),
        ("1, 2", "1", False),
    ],
)
def test_values_are_compared_and_not_types(session, one, other, is_same):
    assert (not difference(session.sql(f"SELECT {one}"), session.sql(f"SELECT {other}"))) == is_same


def test_repeats_count_and_order_does_not(session):
    given, wanted = (session.sql(f"SELECT explode(array({items}))") for items in ("3, 1, 1, 4", "1, 2, 3, 3"))
    assert difference(given, wanted) == ([1, 3], [2, 3], None)


@pytest.mark.parametrize(
    ("order", "grade"), [("2 DESC, 1", Grade.RIGHT), ("2 DESC, 1 DESC", Grade.RIGHT), ("2", Grade.WRONG)]
)
def test_rows_that_tie_may_come_in_any_order(verdict_on, order, grade):
    pay = "salary + nvl(bonus, 0)"
    answer = f"SELECT name, {pay} AS p FROM staff WHERE {pay} >= 7000 ORDER BY {order}"
    assert verdict_on("1.1", answer).grade == grade


def test_typing_in_the_rows_fails_on_the_variant(verdict_on):
    assert verdict_on("9.4", "SELECT 2022").grade == Grade.FRAGILE


def test_a_plan_check_counts_the_writes_and_the_last_query(verdict_on):
    query = "SELECT page, count(*) FROM {} WHERE dt = '2024-03-03' AND country = 'CN' GROUP BY page"
    looking_first = f"SELECT * FROM page_views; {query.format('page_views')}"
    assert verdict_on("3.1", looking_first).grade == Grade.RIGHT
    copying_first = f"CREATE TABLE copied AS SELECT * FROM page_views; {query.format('copied')}"
    assert verdict_on("3.1", copying_first).first.findings[0][1] == (False, "it reads 21")


def test_an_answer_must_end_with_its_query(verdict_on):
    assert "not with EXPLAIN" in verdict_on("1.2", "EXPLAIN SELECT 1").first.difference.mismatch
    assert "must end with a query" in verdict_on("1.2", "SET a=b").first.difference.mismatch


def test_swapped_columns_are_named(verdict_on):
    swapped = verdict_on("1.2", "SELECT dept_id, name FROM staff")
    assert swapped.first.difference.mismatch == "the columns should come in this order: name, dept_id"


@pytest.fixture(scope="module")
def outcome():
    script = """
        CREATE TABLE t (id INT, n DECIMAL(4,1)) PARTITIONED BY (p INT)
        CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS STORED AS ORC TBLPROPERTIES ('a.b' = 'c');
        INSERT INTO t PARTITION (p = 1) VALUES (1, 1), (2, 2);
        CREATE VIEW default.v AS SELECT 1;
        SELECT lower(s.name) AS who, rank() OVER (ORDER BY salary) AS place
        FROM staff s JOIN departments d ON d.dept_id = s.dept_id
    """
    return attempt(find_exercise("9.4"), [Block(SQL, script)], varied=False)


@pytest.mark.parametrize(
    ("met", "unmet"),
    [
        ("columns named who and place", "columns named place, who"),
        ("uses a map join", "uses a shuffle join"),
        ("Uses a `window`.", "uses no window"),
        ("uses a join", "uses a cross product"),
        ("uses no union", "uses a lateral view"),
        ("uses no skew join", "uses a grouping set"),
        ("reads no partitions", "reads at least one partition"),
        ("reads two files", "reads at most 1 file"),
        ("scans samples.staff once", "scans users once"),
        ("runs 2 jobs", "runs no job"),
        ("uses one mapper", "uses at least 2 mappers"),
        ("uses 2 reducers", "uses one reducer"),
        ("shuffles 13 rows", "shuffles at least 1,000 rows"),
        ("calls lower", "calls upper"),
        ("calls rank", "calls row_number"),
        ("t exists", "t does not exist"),
        ("default.v is a view", "v is a view"),
        ("t is managed", "t is external"),
        ("t has the columns id INT, n DECIMAL(4, 1)", "t has the columns id INT"),
        ("t is partitioned by p", "staff is partitioned by p"),
        ("t has one partition", "t has 2 partitions"),
        ("t has the partition p=1", "t has the partitions p=1, p=2"),
        ("t is clustered by id into 2 buckets", "t is clustered by n into 2 buckets"),
        ("t is sorted by id", "staff is sorted by id"),
        ("staff is stored as textfile", "t is stored as Parquet"),
        ("t has the property a.b = c", "t has the property a.b=d"),
        ("t has 2 files", "/nowhere has one file"),
        ("t is smaller than orders", "orders is smaller than t"),
    ],
)
def test_a_check_tells_both_ways(outcome, met, unmet):
    assert find_check(met).judge(outcome, None).met is True
    assert find_check(unmet).judge(outcome, None).met is False


def test_checks_on_a_transactional_table_tell_both_ways():
    script = """
        CREATE TABLE t (n INT) PARTITIONED BY (p INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
        INSERT OVERWRITE TABLE t PARTITION (p = 1) VALUES (1); INSERT INTO t PARTITION (p = 2) VALUES (2);
        UPDATE t SET n = 0
    """
    outcome = attempt(find_exercise("9.4"), [Block(SQL, script)], varied=False)
    for met, unmet in [
        ("t is transactional", "staff is transactional"),
        ("t has had three writes", "t has had at most 2 writes"),
        ("t has one base folder", "staff has one base folder"),
        ("t has 3 delta folders", "t has 5 delta folders"),
        ("t has two delete delta folders", "t has no delete delta folders"),
    ]:
        assert [find_check(each).judge(outcome, None).met for each in (met, unmet)] == [True, False]


def test_checks_on_a_tez_graph_tell_both_ways():
    query = """SELECT u.city, count(*) FROM page_views v JOIN users u ON v.user_id = u.user_id
        JOIN (SELECT '2024-03-05' AS dt) d ON v.dt = d.dt GROUP BY u.city"""
    on_tez, on_mapreduce = (
        attempt(find_exercise("9.4"), [Block(SQL, f"SET hive.execution.engine={engine}; {query}")], varied=False)
        for engine in ("tez", "mr")
    )
    for met, unmet in [
        ("has 4 vertices", "has at most 3 vertices"),
        ("has one reducer vertex", "has 2 map vertices"),
        ("has 2 broadcast edges", "has no shuffle edge"),
        ("has one pruning edge", "has at least one bucket edge"),
        ("uses no merge join", "uses a merge join"),
    ]:
        assert [find_check(each).judge(on_tez, None).met for each in (met, unmet)] == [True, False]
    assert find_check("has no broadcast edge").judge(on_mapreduce, None) == (False, "it runs no Tez graph")


def test_a_skew_joins_second_job_is_not_the_map_join_that_a_check_asks_for():
    script = """SET hive.auto.convert.join=false; SET hive.optimize.skewjoin=true;
        SELECT 1 FROM skewed_orders o JOIN cities c ON o.city = c.city"""
    outcome = attempt(find_exercise("9.4"), [Block(SQL, script)], varied=False)
    assert find_check("uses a map join").judge(outcome, None) == (False, "it uses a skew join")
