"""The fixes for skew that are offered on Tez, which has no skew join: the rows are right, and the load falls."""

import pytest

from hive_kernel import Session
from tests.advice.test_plans import (
    CLUSTER,
    NOTHING_IS_SMALL,
    ORDERS,
    apply,
    load_of,
    offered,
    rows_of,
    with_cities,
    with_users,
)

SKEWED = {
    "hot key, one side small": (CLUSTER, with_cities("INNER"), "hive.auto.convert.join=true"),
    "hot key, both large": (CLUSTER + NOTHING_IS_SMALL, with_cities("INNER"), "join_salt"),
    "hot key, written last": (
        CLUSTER + NOTHING_IS_SMALL,
        "SELECT order_id, region FROM cities c JOIN skewed_orders o ON o.city = c.city",
        "join_salt",
    ),
    "NULL keys": (CLUSTER, with_users("LEFT"), "isnull"),
    "GROUP BY": (CLUSTER, f"SELECT city, sum(amount) {ORDERS} GROUP BY city", "hive.map.aggr=true"),
    "a count of pairs": (CLUSTER, f"SELECT count(DISTINCT user_code, city) {ORDERS}", "skewindata"),
    "DISTRIBUTE BY": (CLUSTER, f"SELECT * {ORDERS} DISTRIBUTE BY user_id SORT BY amount", "rand"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("samples")


@pytest.mark.parametrize(("settings", "query", "part"), SKEWED.values(), ids=SKEWED)
def test_a_fix_for_skew_works_on_tez(folder, settings, query, part):
    with Session(folder, hive="4") as session:
        before = session.sql(f"USE samples; {settings} EXPLAIN ANALYZE {query}")
        rows, script = rows_of(session, query), offered(before)[-1]
        assert part in script
        fixed = apply(session, script, query)
        assert rows_of(session, fixed) == rows != []
        assert load_of(session.sql(f"EXPLAIN ANALYZE {fixed}")) < load_of(before)
