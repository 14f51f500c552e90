"""Corners of naming, with the answers of Hive 2.3.9; and MERGE without its check."""

import pytest

from hive_kernel import HiveError


@pytest.fixture(autouse=True)
def table(session):
    session.sql("CREATE TABLE t (a INT, b INT); INSERT INTO t VALUES (1, 30), (2, 20), (3, 10)")


def test_with_having_a_window_sees_an_aggregates_alias(rows):
    query = "SELECT a, max(-b) b, rank() OVER (ORDER BY b) FROM t GROUP BY a GROUPING SETS ((), (a))"
    assert sorted(rows(f"{query} HAVING max(-b) < 0")) == ["1\t-30\t1", "2\t-20\t2", "3\t-10\t3", "NULL\t-10\t3"]
    with pytest.raises(HiveError, match="not in GROUP BY key 'b'"):
        rows(query)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("SELECT a AS `_c1`, b + 1 FROM t", ["a", "_c1"]),
        ("SELECT *, a + 1 FROM t", ["a", "b", "_c2"]),
        ("SELECT *, a + 1 FROM (SELECT a, b + 1 FROM t) x", ["a", "_c1", "_c2"]),
    ],
)
def test_a_views_unnamed_columns(session, query, names):
    assert [name for name, _ in session.sql(f"CREATE VIEW v AS {query}; SELECT * FROM v").schema] == names


def test_a_view_names_the_columns_after_a_star(rows):
    assert rows("CREATE VIEW v (x, y, z) AS SELECT *, a + 1 FROM t; SELECT * FROM v WHERE x = 1") == ["1\t30\t2"]


def test_merge_without_its_cardinality_check_applies_one_match(rows):
    rows("CREATE TRANSACTIONAL TABLE m (k INT, v INT) STORED AS ORC; INSERT INTO m VALUES (0, 0), (0, 1), (9, 0)")
    merge = "MERGE INTO m USING t ON m.k = t.b % 10 WHEN MATCHED AND t.a = 2 THEN UPDATE SET v = v + t.b"
    with pytest.raises(HiveError, match="Cardinality"):
        rows(merge)
    assert rows(f"SET hive.merge.cardinality.check=false; {merge}; SELECT v FROM m ORDER BY v") == ["0", "20", "21"]
