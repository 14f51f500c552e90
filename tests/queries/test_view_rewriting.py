"""Which queries a materialized view answers. The rows are always those that its tables give."""

import random

import pytest

from hive_kernel import Session
from hive_kernel.planner.logical.nodes import scans_of

ACID = "STORED AS ORC TBLPROPERTIES ('transactional' = 'true')"
JOINED = "FROM s JOIN i ON s.item = i.item WHERE amount > 2"
CALLS = "sum(amount) t, count(*) n, count(amount) c, min(price) lo, sum(price) p, count(price) pc"
GROUPED = f"SELECT shop, kind, {CALLS} {JOINED} GROUP BY shop, kind"
PLAIN = f"SELECT shop, amount, kind, s.item, price {JOINED}"
BY_SHOP = f"SELECT shop, sum(amount) {JOINED} GROUP BY shop"


@pytest.fixture
def shop(session):
    session.sql(
        f"""SET hive.materializedview.rewriting=true;
        CREATE TABLE s (shop STRING, item INT, amount INT, price DECIMAL(8, 2)) {ACID};
        CREATE TABLE i (item INT, kind STRING) {ACID};
        INSERT INTO s VALUES ('n', 1, 10, 1.5), ('n', 2, 5, 2), ('s', 1, 7, 3), ('s', 1, 1, NULL), (NULL, 2, 4, NULL);
        INSERT INTO i VALUES (1, 'a'), (2, 'b'), (2, NULL)"""
    )
    return session


def tables_read(session, query):
    """Also checks that the rows and their types are the same without the view."""
    plain = session.sql(f"SET hive.materializedview.rewriting=false; {query}")
    rewritten = session.sql(f"SET hive.materializedview.rewriting=true; {query}")
    assert sorted(rewritten.to_text().split("\n")) == sorted(plain.to_text().split("\n")), query
    assert rewritten.schema == plain.schema, query
    return "".join(sorted(scan.table.name for scan in scans_of(session.sql(f"EXPLAIN {query}").diagnosis.plan)))


@pytest.mark.parametrize(
    ("view", "query", "read"),
    [
        (GROUPED, BY_SHOP, "v"),
        (GROUPED, f"SELECT count(*), min(price), sum(price) {JOINED}", "v"),
        (GROUPED, f"SELECT shop, avg(amount), avg(price) {JOINED} GROUP BY shop", "v"),
        (GROUPED, f"SELECT shop, max(price) {JOINED} GROUP BY shop", "is"),
        (GROUPED, f"SELECT shop, count(DISTINCT s.item) {JOINED} GROUP BY shop", "is"),
        (GROUPED, f"SELECT shop, count(DISTINCT kind) {JOINED} GROUP BY shop", "v"),
        (GROUPED, f"SELECT upper(shop), sum(amount) {JOINED} GROUP BY upper(shop)", "v"),
        (GROUPED, f"SELECT DISTINCT kind {JOINED}", "v"),
        (GROUPED, f"SELECT shop, sum(amount) {JOINED} AND kind = 'b' GROUP BY shop", "v"),
        (GROUPED, f"SELECT count(*) {JOINED} AND kind = 'none' AND shop = 'n'", "v"),
        (GROUPED, f"SELECT count(*), sum(amount) {JOINED} AND kind = 'none'", "v"),
        (GROUPED, f"SELECT shop, sum(amount) {JOINED} AND amount > 4 GROUP BY shop", "is"),
        (GROUPED, "SELECT shop, sum(amount) FROM i, s WHERE 2 < amount AND i.item = s.item GROUP BY shop", "v"),
        (GROUPED, "SELECT shop, sum(amount) FROM s JOIN i ON s.item = i.item GROUP BY shop", "is"),
        (GROUPED, f"SELECT shop, kind, sum(amount), grouping__id {JOINED} GROUP BY shop, kind WITH ROLLUP", "v"),
        (GROUPED, f"SELECT * FROM (SELECT shop, count(*) t {JOINED} GROUP BY shop) q JOIN i ON q.t = i.item", "iv"),
        (GROUPED, f"SELECT shop {JOINED}", "is"),
        (PLAIN, f"SELECT shop, i.item {JOINED}", "v"),
        (PLAIN, "SELECT shop FROM s JOIN i ON s.item = i.item WHERE amount > 5", "v"),
        (PLAIN, "SELECT shop FROM s JOIN i ON s.item = i.item WHERE amount >= 2", "is"),
        (PLAIN, "SELECT shop FROM s LEFT JOIN i ON s.item = i.item WHERE amount > 2", "is"),
        (PLAIN, "SELECT shop FROM s JOIN i ON s.item = i.item JOIN i j ON j.item = amount - 3 WHERE amount > 2", "iv"),
        (PLAIN, f"SELECT s.INPUT__FILE__NAME {JOINED}", "is"),
        (PLAIN, f"SELECT shop, rank() OVER (ORDER BY amount) {JOINED}", "v"),
        (PLAIN, BY_SHOP, "v"),
        ("SELECT count(*) n FROM s WHERE amount > 99", "SELECT count(*) FROM s WHERE amount > 99 GROUP BY 'a'", "s"),
        ("SELECT count(*) n FROM s", "SELECT count(*) FROM s WHERE 1 = 0", "v"),
        ("SELECT shop, count(*) n FROM s GROUP BY shop HAVING count(*) > 1", "SELECT count(*) FROM s", "s"),
        ("SELECT shop FROM s LIMIT 2", "SELECT shop FROM s", "s"),
    ],
)
def test_which_queries_a_view_answers(shop, view, query, read):
    shop.sql(f"CREATE MATERIALIZED VIEW v AS {view}")
    assert tables_read(shop, query) == read


def test_a_stale_view_is_not_used_whoever_wrote(shop, tmp_path):
    shop.sql(f"CREATE MATERIALIZED VIEW v AS {GROUPED}")
    assert "in place of default.s" in shop.sql(f"EXPLAIN {BY_SHOP}").stages.operators()[0].reason
    with Session(tmp_path / "warehouse", samples=False) as other:
        other.sql("DELETE FROM i WHERE item = 1")
    assert tables_read(shop, BY_SHOP) == "is"
    shop.sql("ALTER MATERIALIZED VIEW v REBUILD; ALTER TABLE i COMPACT 'major'")
    assert tables_read(shop, BY_SHOP) == "v"
    shop.sql("ALTER MATERIALIZED VIEW v DISABLE REWRITE")
    assert tables_read(shop, BY_SHOP) == "is"


@pytest.mark.parametrize(("window", "total", "notices"), [("10min", "10", 1), ("-1", "10", 1), ("1ms", "19", 0)])
def test_a_time_window_lets_a_stale_view_answer_with_a_notice(shop, window, total, notices):
    options = f"TBLPROPERTIES ('rewriting.time.window' = '{window}')"
    shop.sql(f"CREATE MATERIALIZED VIEW v {options} AS SELECT max(amount) m FROM s; UPDATE s SET amount = amount + 9")
    result = shop.sql("SELECT max(amount) FROM s")
    assert (result.to_text().strip(), len(result.notices)) == (total, notices)


@pytest.mark.parametrize(
    ("before", "clauses", "after"),
    [
        ("", "STORED AS TEXTFILE", ""),
        ("", "PARTITIONED ON (shop)", ""),
        ("", "", "SET hive.local.time.zone=Asia/Tokyo"),
        ("", "", "SET hive.cbo.enable=false"),
        ("ALTER VIEW w AS SELECT shop, amount FROM s LEFT JOIN i ON s.item = i.item + 1", "", "{inner}"),
    ],
)
def test_a_view_that_could_give_other_rows_is_not_used(shop, before, clauses, after):
    inner = "CREATE OR REPLACE VIEW w AS SELECT shop, amount FROM s JOIN i ON s.item = i.item + 1"
    shop.sql(f"{inner}; {before}; CREATE MATERIALIZED VIEW v {clauses} AS SELECT * FROM w; {after.format(inner=inner)}")
    assert tables_read(shop, "SELECT * FROM w") == "is"


def test_hive_4_lists_more_of_each_view(shop):
    shop.sql(f"CREATE MATERIALIZED VIEW v TBLPROPERTIES ('rewriting.time.window' = '10min') AS {PLAIN}")
    listed = shop.sql("SET hive_kernel.version=4; SHOW MATERIALIZED VIEWS").to_pandas()
    assert listed.iloc[1, :3].tolist() == ["v", "Yes", "Manual refresh (Valid for 10min)"]


FILTERS = [
    *(f"amount {name} {number}" for name in ("<", "<=", "=", "<>", ">=", ">") for number in (4, 5)),
    *("5 < amount", "amount BETWEEN 4 AND 7", "amount IN (5, 7)", "amount IS NOT NULL", "amount IS NULL"),
    *("shop = 'n'", "shop <> 'n'", "i.item = 2", "s.item < 2", "(kind = 'a' OR amount > 6)", "price > 1.5"),
]
AGGREGATES = ["count(*)", "count(price)", "sum(price)", "sum(amount)", "avg(amount)", "avg(price)", "min(amount)"]
KEYS = ["shop", "kind", "amount", "s.item"]


@pytest.mark.parametrize("seed", range(3))
def test_random_views_never_change_random_queries_rows(shop, seed):
    chance, answered = random.Random(seed), 0

    def select(keys, calls, filters):
        items = ", ".join(f"{item} c{at}" for at, item in enumerate([*keys, *calls]))
        grouping = f" GROUP BY {', '.join(keys)}" if keys and calls else ""
        return f"SELECT {items} FROM s JOIN i ON {' AND '.join(['s.item = i.item', *filters])}{grouping}"

    for _ in range(6):
        calls, own = chance.choice([[], AGGREGATES, AGGREGATES[:4]]), chance.sample(FILTERS, chance.randint(0, 1))
        keys = chance.sample(KEYS, 3) if calls else [*KEYS, "price"]
        shop.sql(f"DROP MATERIALIZED VIEW IF EXISTS v; CREATE MATERIALIZED VIEW v AS {select(keys, calls, own)}")
        for _ in range(10):
            filters = chance.choice([own, own, []]) + chance.sample(FILTERS, chance.randint(0, 1))
            query = select(chance.sample(keys, chance.randint(0, 3)), chance.sample(AGGREGATES, 2), filters)
            answered += tables_read(shop, query) == "v"
        shop.sql(f"INSERT INTO s VALUES ('n', {chance.randint(1, 2)}, {chance.choice([4, 5, 6, 'NULL'])}, 0.07)")
        assert tables_read(shop, query) == "is"
    assert answered > 15
