"""What the learner is told of the trash gets the rows back."""

import re

import pytest

PLAIN = "CREATE TABLE d.t (a INT, k INT){}; "
PARTITIONED = "CREATE TABLE d.t (a INT) PARTITIONED BY (k INT); "
TRANSACTIONAL = PLAIN.format(" STORED AS ORC TBLPROPERTIES ('transactional'='true')")


@pytest.mark.parametrize("drop", ["DROP TABLE d.t", "DROP DATABASE d CASCADE"])
@pytest.mark.parametrize("home", ["", "LOCATION '/my data'"])
@pytest.mark.parametrize("create", [PLAIN.format(""), PARTITIONED, TRANSACTIONAL], ids=["plain", "parts", "deltas"])
def test_a_dropped_table_comes_back(session, advice_on, create, home, drop):
    session.sql(f"SET hive.exec.dynamic.partition.mode=nonstrict; CREATE DATABASE d {home}; {create}")
    insert = f"INSERT INTO d.t {'PARTITION (k)' * (create == PARTITIONED)} VALUES "
    session.sql(f"{insert} (1, 1); {insert} (2, 2); {drop}")
    if home:  # Only its database knows where it was.
        session.sql(f"CREATE DATABASE IF NOT EXISTS d {home}")
    hint = advice_on("SELECT * FROM d.t")
    session.sql(re.search("dfs -.*?;(?= and)", hint)[0])
    session.sql(f"CREATE DATABASE IF NOT EXISTS d; {create} {''.join(re.findall('MSCK .*?;', hint))}")
    session.sql(f"{insert} (3, 3)")
    assert session.sql("SELECT * FROM d.t ORDER BY a").to_text() == "1\t1\n2\t2\n3\t3\n"
    assert session.sql("SELECT count(*) FROM d.t").to_text() == "3\n"


@pytest.mark.parametrize(
    ("create", "target"),
    [(PLAIN.format(""), "d.t"), (PLAIN.format(" STORED AS ORC"), "d.t"), (PARTITIONED, "d.t PARTITION (k=2)")],
)
def test_an_overwrite_with_no_rows_is_undone(session, create, target):
    insert = f"INSERT OVERWRITE TABLE {target} SELECT {'1' if create == PARTITIONED else '1, 2'}"
    session.sql(f"CREATE DATABASE d; {create} {insert}")
    assert not session.sql(insert).notices
    [notice] = session.sql(f"{insert} FROM d.t WHERE a > 5").notices
    session.sql(notice.fix)
    assert session.sql("SELECT * FROM d.t").to_text() == "1\t2\n"
    assert session.sql("SELECT count(*) FROM d.t").to_text() == "1\n"


def test_a_purged_table_is_not_offered(advice_on):
    assert "in the trash" not in advice_on("CREATE TABLE t AS SELECT 1 a; DROP TABLE t PURGE; SELECT * FROM t")
