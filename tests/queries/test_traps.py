"""Hints on queries that do not do what their author meant."""

import pytest

from hive_kernel import HiveError, UnsupportedError


@pytest.fixture
def notices(session):
    session.sql("""
        CREATE TABLE a (k INT, v INT); INSERT INTO a VALUES (1, 1), (2, NULL);
        CREATE TABLE b (k INT, w INT); INSERT INTO b VALUES (1, 5), (NULL, 6);
    """)
    return lambda query: " ".join(notice.text for notice in session.sql(query).notices)


@pytest.mark.parametrize(
    ("query", "hint"),
    [
        ("SELECT * FROM a WHERE v = NULL", "IS NULL"),
        ("SELECT * FROM a WHERE v = ''", "write IS NULL"),
        ("SELECT * FROM a WHERE 'x' = v", "cannot read 'x' as INT"),
        ("SELECT IFNULL(v, 0) FROM a", "Hive 2.3 has no ifnull"),
        ("SELECT left('abc', k) FROM a", "substr(x, 1, n)"),
        ("SELECT * FROM a WHERE k NOT IN (SELECT k FROM b)", "NOT EXISTS"),
        ("SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE b.w > 0", "move the condition into ON"),
        ("SELECT * FROM b RIGHT JOIN a ON a.k = b.k WHERE b.w > 0", "move the condition into ON"),
    ],
)
def test_a_trap_gets_its_hint(notices, query, hint):
    assert hint in notices(query)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM a WHERE v IS NULL",
        "SELECT * FROM a WHERE k NOT IN (SELECT w FROM b)",
        "SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL",
        "SELECT * FROM a LEFT JOIN b ON a.k = b.k AND b.w > 0 WHERE a.v > 0",
        "SELECT * FROM a LEFT JOIN b ON a.k = b.k WHERE b.w > 0 OR b.w IS NULL",
    ],
)
def test_a_sound_query_gets_none(notices, query):
    assert notices(query) == ""


@pytest.mark.parametrize(
    ("query", "hint"),
    [
        ("SELECT k FROM a GROUP BY 1", "hive.groupby.position.alias"),
        ("SELECT k + 1 AS next FROM a WHERE next > 1", "made by SELECT, which runs later"),
        ("SELECT TOP 3 * FROM a", "LIMIT 3"),
        ("SELECT k::string FROM a", "SELECT CAST(k AS STRING) FROM a"),
        ("SELECT k FROM a FETCH FIRST 2 ROWS ONLY", "SELECT k FROM a LIMIT 2"),
        ("SELECT k, group_concat(v) FROM a GROUP BY k", "collect_list"),
        ("SELECT k, explode(array(v)) FROM a", "LATERAL VIEW"),
    ],
)
def test_a_habit_from_other_databases_gets_hives_spelling(notices, query, hint):
    with pytest.raises(HiveError) as refusal:
        notices(query)
    assert hint in refusal.value.hint


def test_properties_after_a_tables_name_are_not_taken_for_a_typo(session):
    with pytest.raises(UnsupportedError, match="Properties after"):
        session.sql("SELECT * FROM t ('skip.header.line.count' = '1')")


def test_a_full_join_on_one_side_alone_keeps_its_matches(rows):
    """Hive gives these rows only where `x` is selected too."""
    rows("CREATE TABLE lefts AS SELECT explode(array(1, 2)) a; CREATE TABLE rights AS SELECT explode(array(1, 3)) x")
    assert rows("SELECT a FROM lefts FULL JOIN rights ON x = 1") == ["1", "2", "NULL"]
