"""Each fix that the plan viewer offers is taken from its page and run: the rows are right, and the load falls."""

import re

import pytest

from hive_kernel import Session
from tests.display.pages import still_of

CLUSTER = "SET mapreduce.job.reduces=8; SET hive.map.aggr=false; SET hive.auto.convert.join=false;"
NOTHING_IS_SMALL = "SET hive.auto.convert.join.noconditionaltask.size=1; SET hive.mapjoin.smalltable.filesize=1;"
ORDERS = "FROM skewed_orders o"
RANKED = "SELECT * FROM (SELECT city, age, rank() OVER (ORDER BY age) AS r FROM users {}) t {}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("samples")


@pytest.fixture
def samples(folder):
    with Session(folder) as session:
        session.sql("USE samples")
        yield session


def with_users(kind, on="o.user_id = u.user_id"):
    return f"SELECT o.order_id, u.name {ORDERS} {kind} JOIN users u ON {on}"


def with_cities(kind):
    return f"SELECT o.order_id, o.city {ORDERS} {kind} JOIN cities c ON o.city = c.city"


def rows_of(session, query):
    return sorted(session.sql(query).to_text().splitlines())


def load_of(explanation):
    return sum(max(loads.rows_by_reducer) for loads in explanation.stages.loads())


def offered(explanation):
    """The scripts on the page, as a reader would copy them."""
    return [code.text for code in still_of(explanation).find_class("hq-fix")]


def apply(session, script, query):
    """Run the script's SETs, and give the statement to run."""
    settings, _, statement = script.rpartition(";")
    if settings:
        session.sql(settings)
    return statement.strip() or query


def topics(session, statement):
    return [advice.topic for advice in session.sql(statement).advice]


# Settings, the query, and what its fix must hold.
SKEWED = {
    **{f"NULL keys, {kind}": (CLUSTER, with_users(kind), "isnull") for kind in ("LEFT", "RIGHT", "FULL")},
    "NULL keys, by default": ("", with_users("FULL"), "mapreduce.job.reduces=8"),
    "NULL in one of two keys": (CLUSTER, with_users("FULL", "(o.user_id) = u.user_id AND o.city = u.city"), "isnull"),
    "NULL keys of two joins": (
        CLUSTER,
        f"{with_users('LEFT')} LEFT JOIN users w ON w.user_id = o.user_id AND w.age > 30",
        "isnull(w.user_id)",
    ),
    "NULL keys in a WITH query": (CLUSTER, f"WITH j AS ({with_users('LEFT')}) SELECT * FROM j -- all", "isnull"),
    "NULL keys that match": (CLUSTER, with_users("", "o.user_id <=> u.user_id"), "skewjoin"),
    "NULL keys of NOT IN": (
        CLUSTER,
        f"SELECT order_id {ORDERS} WHERE o.user_id NOT IN (SELECT age FROM users)",
        "auto",
    ),
    **{
        f"mixed types, {kind}": (CLUSTER, with_users(kind, "o.user_code = u.user_id"), "CAST")
        for kind in ("LEFT", "FULL")
    },
    **{f"hot key, {kind}": (CLUSTER, with_cities(kind), "skewjoin") for kind in ("INNER", "LEFT SEMI")},
    **{f"hot key, {kind}": (CLUSTER, with_cities(kind), "auto.convert") for kind in ("LEFT", "RIGHT")},
    "hot key, LEFT ANTI": (CLUSTER, with_cities("LEFT ANTI") + " AND c.city <> 'Beijing'", "auto.convert"),
    "hot key, streamed": (
        CLUSTER,
        "SELECT order_id FROM cities c JOIN skewed_orders o ON o.city = c.city",
        "STREAMTABLE",
    ),
    "hot key, LEFT, both large": (
        CLUSTER + NOTHING_IS_SMALL,
        f"SELECT o.order_id, c.region {ORDERS} LEFT JOIN cities c ON o.city = c.city AND c.region > 'F'",
        "join_salt",
    ),
    "hot key, RIGHT, both large": (
        NOTHING_IS_SMALL,
        "SELECT order_id, region FROM samples.cities RIGHT JOIN skewed_orders o ON cities.city = o.city",
        "join_salt",
    ),
    "GROUP BY": (CLUSTER, f"SELECT city, sum(amount) {ORDERS} GROUP BY city", "hive.map.aggr=true"),
    "DISTINCT": (CLUSTER, f"SELECT DISTINCT city {ORDERS}", "hive.map.aggr=true"),
    "a count by key": (CLUSTER, f"SELECT city, count(DISTINCT user_code) {ORDERS} GROUP BY city", "skewindata"),
    "two counts by key": (
        "",
        f"""SELECT o.city, count(DISTINCT user_id) a, count(DISTINCT amount) AS b {ORDERS}
            WHERE amount > (1) GROUP BY o.city ORDER BY b DESC LIMIT 3""",
        "UNION ALL",
    ),
    "two counts by an expression": (
        CLUSTER,
        f"""SELECT * FROM (SELECT upper(city) c, count(DISTINCT user_id), count(DISTINCT amount) {ORDERS}
            GROUP BY upper(city)) x""",
        "UNION ALL",
    ),
    "a count": ("", f"SELECT count(DISTINCT user_code) {ORDERS}", "GROUP BY user_code"),
    "two counts": (CLUSTER, f"SELECT count(DISTINCT user_id), count(DISTINCT amount) {ORDERS}", "UNION ALL"),
    "a count of pairs": (CLUSTER, f"SELECT count(DISTINCT user_code, city) {ORDERS}", "skewindata"),
    "a count beside count(*)": (CLUSTER, f"SELECT count(DISTINCT user_code), count(*) {ORDERS}", "skewindata"),
    "a count with HAVING": (CLUSTER, f"SELECT count(DISTINCT user_code) {ORDERS} HAVING count(*) > 4000", "skewindata"),
    "DISTRIBUTE BY": (CLUSTER, f"SELECT * {ORDERS} DISTRIBUTE BY user_id SORT BY amount", "rand"),
    "CLUSTER BY": ("", f"SELECT * {ORDERS} CLUSTER BY city", "rand"),
}


@pytest.mark.parametrize(("settings", "query", "part"), SKEWED.values(), ids=SKEWED)
def test_a_fix_for_skew_keeps_the_rows_and_lowers_the_load_as_it_says(samples, settings, query, part):
    before = samples.sql(f"{settings} EXPLAIN ANALYZE {query}")
    rows, script = rows_of(samples, query), offered(before)[-1]
    assert part in script
    fixed = apply(samples, script, query)
    assert rows_of(samples, fixed) == rows != []
    after = samples.sql(f"EXPLAIN ANALYZE {fixed}")
    was, now = (
        int(number.replace(",", "")) for number in re.search(r"from (\S+) to (\S*\d)", before.advice[-1].fix).groups()
    )
    assert load_of(after) == now < 0.7 * was <= load_of(before)


def test_the_branches_of_a_multi_insert_are_given_a_shuffle_each(samples):
    samples.sql(f"{CLUSTER} CREATE TEMPORARY TABLE a (k STRING, n BIGINT); CREATE TEMPORARY TABLE b LIKE a")
    insert = f"""{ORDERS} INSERT OVERWRITE TABLE a SELECT city, count(*) GROUP BY city
        INSERT OVERWRITE TABLE b SELECT city, max(order_id) GROUP BY city"""
    both = "; SELECT * FROM a UNION ALL SELECT * FROM b"
    before, rows = samples.sql(f"EXPLAIN ANALYZE {insert}"), rows_of(samples, insert + both)
    [script] = offered(before)
    assert rows_of(samples, apply(samples, script, insert) + both) == rows
    assert load_of(samples.sql(f"EXPLAIN ANALYZE {insert}")) < load_of(before) / 10


INCURABLE = {
    "a full join's hot key": (with_cities("FULL"), "only inner joins"),
    "a full join's NULLs that match": (with_users("FULL", "o.user_id <=> u.user_id"), "None of the usual fixes"),
    "a salt that * would show": (f"SELECT * {ORDERS} LEFT JOIN cities c ON o.city = c.city", "None of the usual fixes"),
    "a window": (f"SELECT rank() OVER (PARTITION BY city ORDER BY amount) {ORDERS}", "would change its results"),
    "two counts beside count(*)": (
        f"SELECT city, count(DISTINCT user_code), count(DISTINCT amount), count(*) {ORDERS} GROUP BY city",
        "None of the usual fixes",
    ),
    "a script": (f"SELECT TRANSFORM(city) USING 'cat' AS c FROM (SELECT city {ORDERS} CLUSTER BY city) t", "script"),
}


@pytest.mark.parametrize(("query", "why"), INCURABLE.values(), ids=INCURABLE)
def test_nothing_is_offered_where_nothing_helps(samples, query, why):
    explanation = samples.sql(f"{CLUSTER} {NOTHING_IS_SMALL} EXPLAIN ANALYZE {query}")
    [advice] = explanation.advice
    assert why in advice.fix
    assert offered(explanation) == []


def test_plain_explain_tries_a_fix_without_running_anything(samples):
    query = "SELECT count(DISTINCT user_id) FROM orders WHERE assert_true(user_id < 0) IS NULL"
    [script] = offered(samples.sql(f"EXPLAIN {query}"))
    assert topics(samples, f"EXPLAIN {apply(samples, script, query)}") == []


@pytest.mark.parametrize(
    ("query", "topic"),
    [
        ("SELECT page FROM page_views WHERE dt = '2024-03-05'", "no partition filter"),
        (f"{with_users('')} WHERE u.age > 30", "filter not pushed down"),
    ],
)
def test_pushdown_is_offered_where_it_spares_rows(samples, query, topic):
    def rows_handled():
        return sum(each.counted.rows for each in samples.sql(f"EXPLAIN ANALYZE {query}").stages.operators())

    explanation = samples.sql(f"SET hive.optimize.ppd=false; EXPLAIN {query}")
    assert [advice.topic for advice in explanation.advice] == [topic]
    rows, handled = rows_of(samples, query), rows_handled()
    assert rows_of(samples, apply(samples, offered(explanation)[0], query)) == rows != []
    assert rows_handled() < handled


@pytest.mark.parametrize("query", ["SELECT page FROM page_views", f"{with_users('LEFT')} WHERE u.age IS NULL"])
def test_pushdown_is_not_offered_where_it_would_change_nothing(samples, query):
    assert offered(samples.sql(f"SET hive.optimize.ppd=false; EXPLAIN {query}")) == []


@pytest.fixture
def small(session):
    session.sql("""CREATE TABLE a (k INT, x INT); INSERT INTO a VALUES (1, 1), (2, 1), (3, 1), (4, 0);
        CREATE TABLE b (k INT, y INT); INSERT INTO b VALUES (1, 10), (2, 20)""")
    return session


@pytest.mark.parametrize(
    ("rest", "rows"),
    [
        ("a LEFT JOIN b ON a.k = b.k WHERE y > 15", ["1\tNULL", "2\t20", "3\tNULL", "4\tNULL"]),
        ("b RIGHT JOIN a ON a.k = b.k WHERE (y > 15 OR y < 0) AND x = 1", ["1\tNULL", "2\t20", "3\tNULL"]),
        ("a FULL JOIN b ON a.k = b.k WHERE y > 15", ["1\tNULL", "2\t20", "3\tNULL", "4\tNULL", "NULL\t10"]),
        ("a LEFT JOIN b ON a.k = b.k LEFT JOIN a c ON c.k = a.k WHERE y > 15 AND a.k < 3", ["1\tNULL", "2\t20"]),
    ],
)
def test_a_condition_is_moved_into_the_join_that_it_undid(small, rest, rows):
    [script] = offered(small.sql(f"EXPLAIN SELECT a.k, y FROM {rest}"))
    assert rows_of(small, script) == rows


def test_a_cast_keeps_long_ids_apart_and_is_not_offered_for_fractions(session):
    session.sql("""CREATE TABLE s (code STRING); INSERT INTO s VALUES ('1234567890123456789');
        CREATE TABLE n (id BIGINT, amount DOUBLE);
        INSERT INTO n SELECT 1234567890123456789L, 1 UNION ALL SELECT 1234567890123456788L, 2""")
    query = "SELECT id FROM s, n WHERE code = id"
    assert len(rows_of(session, query)) == 2
    [script] = offered(session.sql(f"EXPLAIN {query}"))
    assert rows_of(session, script) == ["1234567890123456789"]
    fractions = session.sql("EXPLAIN SELECT id FROM s JOIN n ON code = amount")
    assert ([advice.topic for advice in fractions.advice], offered(fractions)) == (["key types differ"], [])


# What only the author can decide: the query, the query once they have, and another way to ask for the rows of that.
DECISIONS = [
    (
        "no partition filter",
        "SELECT page FROM page_views",
        "SELECT page FROM page_views WHERE dt = '2024-03-05'",
        "SELECT page FROM page_views WHERE concat(dt, page) LIKE '2024-03-05%'",
    ),
    (
        "cross product",
        "SELECT name, region FROM cities c JOIN users u",
        "SELECT name, region FROM cities c JOIN users u ON c.city = u.city",
        "SELECT name, region FROM cities c JOIN users u WHERE c.city >= u.city AND c.city <= u.city",
    ),
    (
        "ORDER BY without LIMIT",
        "SELECT user_id FROM users ORDER BY user_id",
        "SELECT user_id FROM users ORDER BY user_id LIMIT 5",
        "SELECT explode(array(1, 2, 3, 4, 5))",
    ),
    (
        "ORDER BY without LIMIT",
        "SELECT user_id FROM users ORDER BY user_id",
        "SELECT user_id FROM users DISTRIBUTE BY user_id SORT BY user_id",
        "SELECT user_id FROM users",
    ),
    (
        "filter not pushed down",
        RANKED.format("", "WHERE city = 'Beijing'"),
        RANKED.format("WHERE city = 'Beijing'", ""),
        "SELECT city, age, rank() OVER (PARTITION BY city ORDER BY age) FROM users WHERE city = 'Beijing'",
    ),
    (
        "filter not pushed down",
        "SELECT name FROM users u JOIN cities c ON c.city = u.city WHERE age + rand() >= 30",
        "SELECT name FROM (SELECT * FROM users WHERE age + rand() >= 30) u JOIN cities c ON c.city = u.city",
        "SELECT name FROM users u JOIN cities c ON c.city = u.city WHERE age >= 30",
    ),
]


@pytest.mark.parametrize(("topic", "query", "decided", "same"), DECISIONS)
def test_advice_that_leaves_a_decision_goes_once_it_is_followed(samples, topic, query, decided, same):
    assert topics(samples, f"EXPLAIN ANALYZE {query}") == [topic]
    assert topics(samples, f"EXPLAIN ANALYZE {decided}") == []
    assert rows_of(samples, decided) == rows_of(samples, same) != []


@pytest.mark.parametrize(
    "query",
    [
        with_users(""),
        with_cities("LEFT"),
        f"SELECT city, sum(amount) {ORDERS} GROUP BY city",
        f"SELECT count(DISTINCT city) {ORDERS}",
        f"SELECT * {ORDERS} DISTRIBUTE BY order_id",
        f"{with_users('LEFT')} WHERE u.user_id IS NULL",
    ],
)
def test_a_plan_with_nothing_wrong_has_no_advice(samples, query):
    assert topics(samples, f"EXPLAIN ANALYZE {query}") == []
