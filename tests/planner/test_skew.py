"""Each fix for skew lightens the busiest reducer, as EXPLAIN ANALYZE counts it, and keeps the answer."""

import pytest

BY_CITY = "SELECT city, sum(amount) FROM skewed_orders GROUP BY city"
WITH_CITIES = "SELECT o.order_id, c.region FROM skewed_orders o JOIN cities c ON o.city = c.city"
WITH_USERS = "SELECT o.order_id, u.name FROM skewed_orders o LEFT JOIN users u ON {}"
ROWS = 5000
FIXES = {
    "map-side aggregation": (BY_CITY, f"SET hive.map.aggr=true; {BY_CITY}"),
    "two jobs": (BY_CITY, f"SET hive.groupby.skewindata=true; {BY_CITY}"),
    "a salt": (
        BY_CITY,
        """SELECT city, sum(part) FROM (SELECT city, sum(amount) AS part
           FROM (SELECT *, floor(rand(1) * 16) AS salt FROM skewed_orders) s
           GROUP BY salt, city) t GROUP BY city""",
    ),
    "count distinct in two steps": (
        "SELECT count(DISTINCT user_code) FROM skewed_orders",
        "SET hive.map.aggr=true;SELECT count(c) FROM (SELECT user_code AS c FROM skewed_orders GROUP BY user_code) t",
    ),
    "a map join": (WITH_CITIES, f"SET hive.auto.convert.join=true; {WITH_CITIES}"),
    "a skew join": (WITH_CITIES, f"SET hive.optimize.skewjoin=true; SET hive.skewjoin.key=1000; {WITH_CITIES}"),
    "NULL keys scattered": (
        WITH_USERS.format("o.user_id = u.user_id"),
        WITH_USERS.format("coalesce(o.user_id, -1 - floor(rand(1) * 1000)) = u.user_id"),
    ),
    "NULL keys kept out": (
        WITH_USERS.format("o.user_id = u.user_id"),
        f"""{WITH_USERS.format("o.user_id = u.user_id")} WHERE o.user_id IS NOT NULL
            UNION ALL SELECT order_id, NULL FROM skewed_orders WHERE user_id IS NULL""",
    ),
    "keys of one type": (
        WITH_USERS.format("o.user_code = u.user_id"),
        WITH_USERS.format("o.user_code = cast(u.user_id AS STRING)"),
    ),
}


def run(session, script):
    """The rows, and the share of the table's rows that the busiest reducer of any job gets."""
    settings, _, query = script.rpartition(";")
    session.sql(f"SET mapreduce.job.reduces=8; SET hive.map.aggr=false; SET hive.auto.convert.join=false; {settings}")
    busiest = 0
    for stage in session.sql(f"EXPLAIN ANALYZE {query}").stages.stages:
        sent = [each.counted.loads.rows_by_reducer for each in stage.operators() if each.shuffle]
        busiest = max([busiest, *map(sum, zip(*sent, strict=True))])
    return sorted(session.sql(query).to_text().split("\n")), busiest / ROWS


@pytest.mark.parametrize("fix", FIXES)
def test_the_largest_share_falls(samples, fix):
    (rows, share), (fixed_rows, fixed_share) = (run(samples, script) for script in FIXES[fix])
    assert share > 0.4
    assert fixed_share < 0.25
    assert fixed_rows == rows
