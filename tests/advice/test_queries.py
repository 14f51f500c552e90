"""The fixes that are offered for the traps in the newer Hives' queries give the rows that were meant."""

import pytest


@pytest.fixture(autouse=True)
def _table(session):
    session.sql("SET hive_kernel.version=4; CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (NULL), (3), (2)")


def test_nulls_first_under_desc(session):
    query = "SELECT n FROM t ORDER BY n DESC LIMIT 1"
    (notice,) = session.sql(query).notices
    assert session.sql(query.replace("DESC", notice.fix)).to_text() == "3\n"


def test_a_dropped_order_by(session):
    query = "SELECT collect_list(n) FROM (SELECT n FROM t ORDER BY n) s"
    (notice,) = session.sql(query).notices
    assert session.sql(notice.fix + query).to_text() == "[1,2,3]\n"
