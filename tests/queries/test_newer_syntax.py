"""Queries in the syntax of Hive 3 and 4, which the reference refuses, and their buckets."""

import pytest

from hive_kernel import HiveError

NUMBERS = "(VALUES (1, NULL), (2, 'b'), (3, NULL)) t (n, s)"


@pytest.mark.parametrize(
    ("expression", "answer"),
    [
        ("trim(BOTH 'xy' FROM 'xyaxy')", "a"),
        ("trim(LEADING 'x' FROM 'xax')", "ax"),
        ("trim(TRAILING FROM ' a ')", " a"),
        ("trim('x' FROM 'xax')", "a"),
        ("(SELECT trim(leading || 'b') FROM (SELECT ' a' AS leading) t)", "ab"),
        ("'ab' LIKE ANY ('x', 'a%')", "true"),
        ("'ab' LIKE ALL ('a%', NULL)", "NULL"),
        ("'ab' NOT LIKE ALL ('a%', '%x')", "true"),
        ("1 + 1 IS DISTINCT FROM 2", "false"),
        ("NULL IS NOT DISTINCT FROM NULL AND 1 IS DISTINCT FROM NULL", "true"),
        ("(1 > NULL) IS UNKNOWN AND (1 > NULL) IS NOT TRUE", "true"),
        (f"2 = ANY (SELECT n FROM {NUMBERS})", "true"),
        (f"'a' <> ALL (SELECT s FROM {NUMBERS})", "NULL"),
    ],
)
def test_expressions(rows, expression, answer):
    assert rows(f"SELECT {expression}") == [answer]


def test_values_in_from_share_a_type_and_have_numbered_names(session):
    result = session.sql("SELECT * FROM (VALUES (1, 'a'), (2.5, NULL)) t")
    assert [name for name, _ in result.schema] == ["col1", "col2"]
    assert result.to_text() == "1.0\ta\n2.5\tNULL\n"


@pytest.mark.parametrize("call", ["last_value(s IGNORE NULLS)", "last_value(s) IGNORE NULLS"])
def test_ignore_nulls(rows, call):
    assert rows(f"SELECT {call} OVER (ORDER BY n) FROM {NUMBERS}") == ["NULL", "b", "b"]


@pytest.mark.parametrize("test", ["r = 1", "r IN (1)", "(r < 2)", "1 = r", "NOT rank() OVER (ORDER BY -n) > 1"])
def test_qualify_straight_after_a_table(rows, test):
    query = f"SELECT n, rank() OVER (ORDER BY n DESC) AS r FROM w QUALIFY {test}"
    assert rows(f"WITH w AS (SELECT * FROM {NUMBERS}) {query}") == ["3\t1"]


def test_qualify_is_still_a_name(rows):
    assert rows("SELECT qualify.qualify qualify FROM (SELECT 1 qualify) qualify LIMIT 1") == ["1"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT * FROM (VALUES (1, 2), (3)) t", "1 value.* for 2 column"),
        ("SELECT 1 > ALL (SELECT 0)", "min or max"),
        ("SELECT lag(1) IGNORE NULLS OVER ()", "Only first_value and last_value"),
    ],
)
def test_refusals(session, query, message):
    with pytest.raises(HiveError, match=message):
        session.sql(query)


def murmur3(data, seed=104729):
    """The published algorithm, a word at a time."""

    def rotated(word, bits):
        return (word << bits | word % 2**32 >> 32 - bits) % 2**32

    state = seed
    for start in range(0, len(data), 4):
        piece = data[start : start + 4]
        state ^= rotated(int.from_bytes(piece, "little") * 0xCC9E2D51, 15) * 0x1B873593 % 2**32
        if len(piece) == 4:
            state = (rotated(state, 13) * 5 + 0xE6546B64) % 2**32
    state ^= len(data)
    for shift, factor in (16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1):
        state = (state ^ state >> shift) * factor % 2**32
    return state


@pytest.mark.parametrize(
    ("type_", "encode"),
    [("INT", lambda n: n.to_bytes(4)), ("BIGINT", lambda n: n.to_bytes(8)), ("STRING", lambda n: b"%d" % n)],
)
def test_bucketing_version_2_places_and_samples_rows_by_murmur3(session, rows, type_, encode):
    keys = [7**power % 10**9 for power in range(40)]
    session.sql(f"""
        CREATE TABLE t (k {type_}) CLUSTERED BY (k) INTO 4 BUCKETS TBLPROPERTIES ('bucketing_version' = '2');
        INSERT INTO t VALUES {", ".join(f"({key})" for key in keys)}
    """)
    for bucket in range(4):
        wanted = {str(key) for key in keys if murmur3(encode(key)) % 4 == bucket}
        assert set(rows(f"dfs -cat /user/hive/warehouse/t/00000{bucket}_0")) == wanted
        assert set(rows(f"SELECT k FROM t TABLESAMPLE (BUCKET {bucket + 1} OUT OF 4)")) == wanted


def test_tables_of_both_bucketing_versions_join_without_losing_rows(session, rows):
    for version in "12":
        session.sql(f"""
            CREATE TABLE t{version} (k INT) CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS
            TBLPROPERTIES ('bucketing_version' = '{version}');
            INSERT INTO t{version} SELECT explode(array(1, 2, 3, 4, 5, 6, 7, 8))
        """)
    session.sql("SET hive.optimize.bucketmapjoin=true; SET hive.optimize.bucketmapjoin.sortedmerge=true")
    assert rows("SELECT /*+ MAPJOIN(t2) */ count(*) FROM t1 JOIN t2 ON t1.k = t2.k") == ["8"]


TWO_KEYS = "CREATE TABLE t AS SELECT inline(array(struct(1, 10), struct(2, 20))) AS (k, a);"
ONE_KEY = "CREATE TABLE s AS SELECT 1 AS k;"


def test_a_subquery_that_selects_an_outer_column_is_null_where_it_has_no_row(rows):
    query = "SELECT k, (SELECT t.a FROM s WHERE s.k = t.k) FROM t"
    assert rows(TWO_KEYS + ONE_KEY + query) == ["1\t10", "2\tNULL"]
    assert rows("SELECT (SELECT t.a FROM s) FROM t") == ["10", "20"]


@pytest.mark.parametrize("clause", ["GROUP BY k HAVING listed", "QUALIFY listed AND rank() OVER (ORDER BY k) > 0"])
def test_a_later_clause_may_name_a_selected_subquery(rows, clause):
    query = f"SELECT k, k IN (SELECT k FROM s) AS listed FROM t {clause}"
    assert rows(TWO_KEYS + ONE_KEY + query) == ["1\ttrue"]


def test_a_check_sees_the_value_of_a_static_partition(rows):
    rows("CREATE TABLE t (a INT, CHECK (a > p)) PARTITIONED BY (p INT)")
    with pytest.raises(HiveError, match="constraint violated"):
        rows("INSERT INTO t PARTITION (p = 10) VALUES (5)")
    assert rows("INSERT INTO t PARTITION (p = 1) VALUES (5); SELECT * FROM t") == ["5\t1"]


def test_two_branches_cannot_write_one_directory_under_two_spellings(rows):
    branches = "INSERT OVERWRITE DIRECTORY '/out' SELECT k INSERT OVERWRITE DIRECTORY '/out/' SELECT a"
    with pytest.raises(HiveError, match="same output"):
        rows(f"{TWO_KEYS} FROM t {branches}")
