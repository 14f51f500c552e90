"""EXPLAIN CBO: our logical plan, in the terms that Hive 4 prints for its own."""

import pytest

from hive_kernel import HiveError, UnsupportedError
from tests.queries.random_queries import COLUMNS, TABLES, Queries

SCAN_S, SCAN_I = (f"HiveTableScan(table=[[default, {name}]], table:alias=[{name}])" for name in "si")


@pytest.fixture
def cbo(session, rows):
    session.sql("CREATE TABLE s (shop STRING, item INT, amount INT); CREATE TABLE i (item INT, kind STRING)")
    return lambda query: rows(f"EXPLAIN CBO {query}")


@pytest.mark.parametrize(
    ("query", "plan"),
    [
        (
            "SELECT amount + 1 a FROM s WHERE amount > 5 AND shop = 'n' ORDER BY a DESC LIMIT 2",
            [
                "HiveSortLimit(sort0=[$0], dir0=[DESC], fetch=[2])",
                "  HiveProject(a=[+($2, 1)])",
                "    HiveFilter(condition=[AND(>($2, 5), =($0, _UTF-16LE'n'))])",
                f"      {SCAN_S}",
            ],
        ),
        (
            "SELECT shop FROM s WHERE item IN (SELECT item FROM i)",
            [
                "HiveProject(shop=[$0])",
                "  HiveSemiJoin(condition=[=($1, $2)], joinType=[semi])",
                "    HiveProject(shop=[$0], item=[$1])",
                f"      {SCAN_S}",
                "    HiveProject(item=[$0])",
                f"      {SCAN_I}",
            ],
        ),
        (
            "SELECT shop, item, count(*) FROM s GROUP BY shop, item WITH ROLLUP",
            [
                "HiveProject(shop=[$0], item=[$1], _c2=[$2])",
                "  HiveAggregate(group=[{0, 1}], groups=[[{0, 1}, {0}, {}]], agg#0=[count()])",
                f"    {SCAN_S}",
            ],
        ),
        (
            "SELECT rank() OVER (PARTITION BY shop ORDER BY amount DESC NULLS FIRST) r FROM s",
            [
                "HiveProject(r=[rank() OVER (PARTITION BY $0 ORDER BY $2 DESC NULLS FIRST"
                " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)])",
                f"  {SCAN_S}",
            ],
        ),
        (
            "SELECT shop FROM s SORT BY shop",
            ["HiveSortExchange(distribution=[any], collation=[[0]])", "  HiveProject(shop=[$0])", f"    {SCAN_S}"],
        ),
    ],
)
def test_a_plan_in_calcites_terms(cbo, query, plan):
    assert cbo(query) == ["CBO PLAN:", *plan]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT 1",
        "SELECT shop, x.a FROM s LATERAL VIEW explode(array(named_struct('a', item))) t AS x",
        "SELECT explode(array(item, amount)) FROM s",
        "SELECT upper(shop), sum(amount * 1.5), count(DISTINCT item) FROM s GROUP BY upper(shop) ORDER BY 2 LIMIT 1, 2",
        "SELECT sum(amount) OVER (ORDER BY item), lag(item) OVER (ORDER BY shop), INPUT__FILE__NAME FROM s",
        "SELECT CASE item WHEN 1 THEN DATE '2020-01-01' END, cast(shop AS INT) FROM s CLUSTER BY 1",
        "INSERT INTO i VALUES (1, 'a')",
        "FROM s INSERT INTO i SELECT item, shop INSERT INTO s SELECT *",
    ],
)
def test_every_kind_of_node_prints(cbo, query):
    assert cbo(query)[-1].lstrip().startswith("HiveTableScan")


def test_random_queries_print_a_scan_for_each_table(session, rows):
    session.sql(";".join(f"CREATE TABLE {name} ({COLUMNS})" for name in TABLES))
    queries = Queries(0)
    for query in (queries.query() for _ in range(40)):
        scans = [each for each in session.sql(f"EXPLAIN {query}").diagnosis.plan.walk() if not each.inputs]
        assert sum("HiveTableScan" in line for line in rows(f"EXPLAIN CBO {query}")) == len(scans)


def test_what_has_no_such_plan(cbo, session):
    for statement in "DROP TABLE i", "SELECT TRANSFORM(shop) USING 'cat' FROM s":
        result = session.sql(f"EXPLAIN CBO {statement}")
        assert not result.row_count
        assert "no CBO plan" in result.notices[0].text
    with pytest.raises(UnsupportedError, match="COST"):
        cbo("COST SELECT 1")
    with pytest.raises(HiveError, match="ParseException"):
        session.sql("SET hive_kernel.version=3.1; EXPLAIN CBO SELECT 1")
