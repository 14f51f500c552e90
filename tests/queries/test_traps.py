"""Hints on queries that run, but not as their author meant."""

import pytest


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
