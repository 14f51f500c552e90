"""Advice comes where it applies, and its cure makes it go."""

import pytest

USERS = "SELECT o.order_id FROM skewed_orders o LEFT JOIN users u ON"
RANKED = "SELECT * FROM (SELECT city, rank() OVER (PARTITION BY city ORDER BY age) AS r FROM users {}) t {}"
CASES = {
    "no partition filter": ("SELECT page FROM page_views", "SELECT page FROM page_views WHERE dt > '2'"),
    "cross product": ("SELECT 1 FROM cities c, users u", "SELECT 1 FROM cities c, users u WHERE c.city = u.city"),
    "ORDER BY without LIMIT": ("SELECT * FROM users ORDER BY age", "SELECT * FROM users ORDER BY age LIMIT 5"),
    "count distinct": (
        "SELECT count(DISTINCT user_id) FROM orders",
        "SELECT count(v) FROM (SELECT user_id AS v FROM orders GROUP BY user_id) t",
    ),
    "key types differ": (f"{USERS} o.user_code = u.user_id", f"{USERS} o.user_code = CAST(u.user_id AS STRING)"),
    "outer join undone": (
        f"{USERS} o.user_id = u.user_id WHERE u.age > 30",
        f"{USERS} o.user_id = u.user_id AND u.age > 30",
    ),
    "filter not pushed down": (RANKED.format("", "WHERE city = 'x'"), RANKED.format("WHERE city = 'x'", "")),
    "NULL key": (
        "SELECT o.order_id FROM skewed_orders o FULL JOIN users u ON o.user_id = u.user_id",
        "SELECT o.order_id FROM skewed_orders o FULL JOIN users u"
        " ON coalesce(o.user_id, concat('none', rand())) = CAST(u.user_id AS STRING)",
    ),
    "hot key": ("SELECT * FROM skewed_orders DISTRIBUTE BY city", "SELECT * FROM skewed_orders DISTRIBUTE BY order_id"),
}


@pytest.mark.parametrize("topic", CASES)
def test_advice_and_its_cure(samples, topic):
    ailing, cured = (samples.sql(f"EXPLAIN ANALYZE {query}").advice for query in CASES[topic])
    assert [advice.topic for advice in ailing] == [topic]
    assert cured == []


@pytest.mark.parametrize(
    "query",
    [
        "SELECT city, sum(amount) FROM skewed_orders GROUP BY city",
        "SELECT o.order_id FROM skewed_orders o JOIN cities c ON o.city = c.city",
    ],
)
def test_the_settings_that_advice_names_cure_it(samples, query):
    explanation = samples.sql(f"SET hive.map.aggr=false; SET hive.auto.convert.join=false; EXPLAIN ANALYZE {query}")
    [advice] = explanation.advice
    assert explanation.question.what_if(advice.settings).advice == []


def test_no_skew_join_is_advised_for_the_streamed_table(samples):
    query = "SELECT o.order_id FROM cities c JOIN skewed_orders o ON o.city = c.city"
    [advice] = samples.sql(f"SET hive.auto.convert.join=false; EXPLAIN ANALYZE {query}").advice
    assert (advice.topic, advice.settings) == ("hot key", {})
