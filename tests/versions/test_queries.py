"""Queries as 2.3, 3.1 and 4. The answers of 3.1 and 4 are the references'."""

import pytest

from hive_kernel import HiveError

PARSE, SEMANTIC = "FAILED: ParseException", "FAILED: SemanticException"
DESCENDING, STORED = "5 4 3 2 1", "1 2 3 4 5"


def error(code):
    return f"{SEMANTIC} [Error {code}]"


@pytest.fixture(autouse=True)
def _tables(session):
    session.sql("""
        CREATE TABLE t (id INT, g INT, v INT, s STRING);
        INSERT INTO t VALUES (1,10,5,'a'), (2,10,NULL,'b'), (3,20,7,NULL), (4,NULL,9,'d'), (5,20,7,'e');
        CREATE TABLE u (id INT, w INT);
        INSERT INTO u VALUES (10,5), (20,8), (30,NULL);
    """)


# A query, then its rows or the start of its error in each Hive. Commas part the values, and spaces the rows.
ANSWERS = [
    ("SELECT 1 AS time", "1", PARSE, PARSE),
    ("SELECT 1 AS some", "1", "1", PARSE),
    ("SELECT 1 AS partialscan", PARSE, "1", "1"),
    ("SELECT count(*) FROM `default.u`", "3", "3", SEMANTIC),
    ("SELECT 1 IS NULL = false", "true", "true", PARSE),
    ("SELECT 1 + NULL IS NULL", error(10014), error(10014), "true"),
    ("SELECT NOT NULL IS NULL, 1 IS NULL OR false IS FALSE", "false,true", "false,true", "false,true"),
    ("SELECT NULL IS UNKNOWN", "true", PARSE, "true"),
    ("SELECT trim(BOTH 'x' FROM 'xax')", "a", PARSE, "a"),
    ("SELECT left('abc', 1)", "a", PARSE, PARSE),
    ("SELECT id FROM t QUALIFY rank() OVER (ORDER BY id) = 1", "1", PARSE, "1"),
    ("SELECT t.id FROM t LEFT ANTI JOIN u ON t.g = u.id", "4", PARSE, PARSE),
    ("SELECT count(*) FROM u GROUP BY GROUPING SETS (id)", "1 1 1", PARSE, PARSE),
    ("SELECT id FROM t WHERE v = ANY (SELECT w FROM u)", "1", PARSE, "1"),
    ("SELECT v > ALL (SELECT w FROM u) FROM t", PARSE, PARSE, "false NULL false NULL false"),
    ("SELECT v > ANY (SELECT w FROM u) FROM t", PARSE, PARSE, "NULL NULL true true true"),
    ("SELECT v < ALL (SELECT w FROM u WHERE id < 0) FROM t", PARSE, PARSE, "true true true true true"),
    ("SELECT id FROM t WHERE v >= ALL (SELECT w FROM u WHERE u.id = t.g)", PARSE, PARSE, "1 4"),
    ("SELECT id FROM t WHERE v = ALL (SELECT w FROM u)", PARSE, PARSE, error(10250)),
    ("VALUES (1, 'a'), (2.5, NULL)", PARSE, PARSE, "1.0,a 2.5,NULL"),
    ("VALUES (2 AS n), (1) ORDER BY n LIMIT 1", PARSE, PARSE, "1"),
    ("SELECT col2 FROM (VALUES (1, 2)) x", "2", PARSE, "2"),
    ("SELECT b FROM (VALUES (1, 2)) x (a, b)", "2", PARSE, PARSE),
    ("SELECT b FROM TABLE (VALUES (1, 2), (3, 4)) x (a, b)", PARSE, "2 4", "2 4"),
    ("SELECT a FROM u, LATERAL TABLE (VALUES (id), (w)) x (a) WHERE id = 10", PARSE, "10 5", "10 5"),
    ("WITH c (a) AS (SELECT 1, 2 x) SELECT x, a FROM c", PARSE, PARSE, "2,1"),
    ("SELECT last_value(v) IGNORE NULLS OVER (ORDER BY id) FROM t WHERE id < 3", "5 5", PARSE, "5 5"),
    ("SELECT lag(v) IGNORE NULLS OVER (ORDER BY id) FROM t", PARSE, PARSE, error(10426)),
    ("SELECT sum(id) OVER (ORDER BY id ROWS 0 PRECEDING) FROM u", SEMANTIC, SEMANTIC, "10 20 30"),
    ("SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY v) FROM t", PARSE, PARSE, "6.5"),
    ("SELECT percentile_cont(0.25) WITHIN GROUP (ORDER BY v DESC) FROM t", PARSE, PARSE, "7.5"),
    ("SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY id) FROM t", PARSE, PARSE, "3.0"),
    (
        "SELECT rank(7, 4) WITHIN GROUP (ORDER BY v, id), rank(NULL) WITHIN GROUP (ORDER BY v) FROM t",
        PARSE,
        PARSE,
        "3,5",
    ),
    ("SELECT dense_rank(8) WITHIN GROUP (ORDER BY v) FROM t", PARSE, PARSE, "3"),
    ("SELECT percent_rank(7) WITHIN GROUP (ORDER BY v) FROM t", PARSE, PARSE, "0.2"),
    ("SELECT cume_dist(7) WITHIN GROUP (ORDER BY v) FROM t", PARSE, PARSE, "0.6666666666666666"),
    ("SELECT sum(1) WITHIN GROUP (ORDER BY v) FROM t", PARSE, PARSE, error(10421)),
    ("SELECT w FROM u SORT BY w DESC", "8 5 NULL", "8 5 NULL", "NULL 8 5"),
    ("SELECT w FROM u CLUSTER BY w", "NULL 5 8", "NULL 5 8", "NULL 5 8"),
    ("SELECT DISTINCT g FROM t", "NULL 10 20", "NULL 10 20", "10 20 NULL"),
    ("SELECT g FROM t GROUP BY g LIMIT 1", "NULL", "NULL", "10"),
    ("SELECT * FROM (SELECT id FROM t ORDER BY id DESC) x", DESCENDING, STORED, STORED),
    ("WITH x AS (SELECT id FROM t SORT BY id DESC) SELECT * FROM x", DESCENDING, STORED, STORED),
    ("SELECT * FROM (SELECT id FROM t DISTRIBUTE BY id SORT BY id DESC) x", DESCENDING, DESCENDING, STORED),
    ("SELECT * FROM (SELECT id FROM t ORDER BY id DESC LIMIT 2) x", "5 4", "5 4", "5 4"),
    ("SELECT DISTINCT count(*) FROM t GROUP BY g", SEMANTIC, SEMANTIC, "1 2"),
    ("SELECT DISTINCT g FROM t HAVING g > 10", SEMANTIC, "20", "20"),
    ("SELECT sum(id) FROM u WHERE id = 10 GROUP BY id WITH ROLLUP", error(10210), error(10210), "10 10"),
    ("SELECT g, count(*) FROM t WHERE id < 0 GROUP BY g WITH ROLLUP", "", "NULL,0", "NULL,0"),
    ("SELECT count(*) OVER (ORDER BY w RANGE 3 PRECEDING) FROM u", "1 1 2", "1 1 2", "1 2 1"),
    ("SELECT avg(CAST(w AS DECIMAL(5,2))) FROM u", "6.500000", "6.5000000000000000000000", "6.500000"),
    ("CREATE TEMPORARY MACRO tag() 1; SELECT tag(); DROP TEMPORARY MACRO tag", "", "", PARSE),
    ("SELECT * FROM (SELECT * FROM u, u v) x JOIN t ON x.id = t.id", "", "", ""),
    ("SELECT * FROM u ORDER BY 1 DESC LIMIT 1", error(10219), "30,NULL", "30,NULL"),
    ("SELECT t.id FROM t GROUP BY t.g", error(10002), error(10025), error(10025)),
    ("SELECT id FROM t WHERE v - 7", SEMANTIC, SEMANTIC, "1 4"),
    ("SELECT id FROM (SELECT * FROM t JOIN u ON v = w) x", "1", "1", error(10007)),
    ("SELECT sum((SELECT max(w) FROM u)) FROM t", "40", SEMANTIC, "FAILED: CalciteSubquerySemanticException"),
    ("SELECT count(*) FROM t WHERE EXISTS (SELECT max(w) FROM u WHERE u.id = t.g)", "5", error(10250), "5"),
]


@pytest.mark.parametrize(("query", "wanted"), [(query, wanted) for query, *wanted in ANSWERS])
def test_answers(on_each, query, wanted):
    given = [answer.strip().replace("\t", ",").replace("\n", " ") for answer in on_each(query)]
    assert [
        got[: len(want)] if want.startswith("FAILED") else got for got, want in zip(given, wanted, strict=True)
    ] == wanted


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("SELECT t.id, u.id FROM t, u", ["id id", "id id_1", "id id_1"]),
        ("SELECT id, id, 1 AS id_1 FROM t", ["id id id_1", "id id id_1", "id id_1 id_1_1"]),
    ],
)
def test_column_names(session, query, wanted):
    schemas = [session.sql(f"SET hive_kernel.version={hive}; {query}").schema for hive in ("2.3", "3.1", "4")]
    assert [" ".join(name for name, _ in schema) for schema in schemas] == wanted


@pytest.mark.parametrize(("hive", "types"), [("2.3", ["int", "tinyint"]), ("3.1", ["bigint", "bigint"])])
def test_the_types_of_grouping_bits(session, hive, types):
    query = f"SET hive_kernel.version={hive}; SELECT GROUPING__ID, grouping(g) FROM t GROUP BY g WITH ROLLUP"
    assert [type_ for _, type_ in session.sql(query).schema] == types


@pytest.mark.parametrize(
    ("hive", "query", "row"),
    [
        ("2.3", "SELECT time FROM (SELECT 1 time) sync QUALIFY rank() OVER (ORDER BY time) = 1", "1"),
        ("2.3", "SELECT count(*) FROM `default.t` t LEFT ANTI JOIN u ON t.g = u.id", "1"),
        ("4", "WITH c (n) AS (VALUES (9)) SELECT n FROM c WHERE n > ALL (SELECT id FROM t)", "9"),
        ("4", "SELECT id FROM t WHERE id + v IS NULL AND id = 2 IS TRUE", "2"),
    ],
)
def test_a_view_opens_in_every_hive(session, on_each, hive, query, row):
    session.sql(f"SET hive_kernel.version={hive}; CREATE VIEW kept AS {query}")
    assert on_each("SELECT * FROM kept") == [f"{row}\n"] * 3


@pytest.mark.parametrize(
    ("hive", "query", "said"),
    [
        ("3.1", "SELECT id time FROM t", "reserved word in Hive 3.1 and 4"),
        ("3.1", "SELECT id FROM t x QUALIFY id = 1", "In Hive 4"),
        ("4", "SELECT * FROM `default.t`", "Write default.t."),
    ],
)
def test_a_refusal_says_where_it_works(session, hive, query, said):
    with pytest.raises(HiveError) as raised:
        session.sql(f"SET hive_kernel.version={hive}; {query}")
    assert said in raised.value.hint


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("SELECT rank() OVER (ORDER BY v DESC) FROM t", "NULLs first"),
        ("SELECT collect_list(id) FROM (SELECT id FROM t ORDER BY id) x", "drops"),
        ("SELECT w FROM t ANTI JOIN u ON g = u.id", "inner join"),
        ("SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY w) FROM u", "bug"),
        ("SELECT id FROM t ORDER BY v", None),
        ("SELECT id FROM t ORDER BY id DESC", None),
        ("SELECT id FROM t ORDER BY v DESC NULLS FIRST", None),
        ("SELECT id FROM t WHERE v > 0 ORDER BY v DESC", None),
        ("SELECT count(*) FROM (SELECT id FROM t ORDER BY id) x", None),
        ("SELECT * FROM (SELECT id FROM t ORDER BY id) x ORDER BY id", None),
        ("SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY id) FROM t", None),
    ],
)
def test_notices_of_hive_4(session, query, said):
    notices = session.sql(f"SET hive_kernel.version=4; {query}").notices
    assert [said in notice.text for notice in notices] == [True] if said else not notices


def test_rows_of_equal_value_share_a_range_frame(on_each):
    """Real Hive 4 gives the first of the two equal doubles a frame without the second."""
    rows = "(SELECT stack(3, 0.5D, 1, 1D, 2, 1D, 4) AS (x, m)) t"
    query = f"SELECT sum(m) OVER (ORDER BY x RANGE BETWEEN 1 PRECEDING AND CURRENT ROW) s FROM {rows} ORDER BY s"
    assert on_each(query) == ["1\n7\n7\n"] * 3
