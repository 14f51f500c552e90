"""Queries as 3.1 and 4 where Hive's own answer is wrong, and the ways round what they refuse."""

import re

import pytest

from hive_kernel import HiveError

STAFF = """
    CREATE TABLE e (id INT, d INT, pay INT);
    INSERT INTO e VALUES (1, 10, 100), (2, 10, 200), (3, 20, 300), (4, NULL, 400), (5, 10, 150);
    CREATE TABLE t (d INT); INSERT INTO t VALUES (10), (20), (30);
"""


@pytest.mark.parametrize(
    ("subquery", "values"),
    [
        ("SELECT id FROM e WHERE e.d = t.d ORDER BY pay DESC LIMIT 1", "2 3 NULL"),
        ("SELECT id + 1 FROM e WHERE e.d = t.d ORDER BY pay LIMIT 1, 1", "6 NULL NULL"),
        ("SELECT id FROM e WHERE e.d < t.d ORDER BY pay DESC LIMIT 1", "NULL 2 3"),
        ("SELECT max(pay) FROM e WHERE e.d = t.d GROUP BY id % 2 ORDER BY 1 LIMIT 1", "150 300 NULL"),
        ("SELECT id FROM e WHERE e.d = t.d LIMIT 0", "NULL NULL NULL"),
        ("SELECT count(*) FROM e WHERE e.d = t.d LIMIT 1", "3 1 0"),
    ],
)
def test_a_correlated_limit_counts_the_rows_of_each_outer_row(session, on_each, subquery, values):
    session.sql(STAFF)
    assert [answer.split() for answer in on_each(f"SELECT ({subquery}) FROM t ORDER BY d")] == [values.split()] * 3


@pytest.mark.parametrize(
    ("hive", "condition", "is_told"),
    [
        ("4", "1 IN (SELECT id FROM e WHERE e.d = t.d ORDER BY id LIMIT 1)", True),
        ("4", "d IN (SELECT d FROM e ORDER BY id LIMIT 1)", False),
        ("3.1", "EXISTS (SELECT 1 FROM e WHERE e.d = t.d AND id < 3 LIMIT 1)", True),
        ("4", "EXISTS (SELECT 1 FROM e WHERE e.d = t.d AND id < 3 LIMIT 1)", False),
    ],
)
def test_a_notice_tells_where_a_cluster_gets_the_limit_wrong(session, hive, condition, is_told):
    result = session.sql(f"{STAFF} SET hive_kernel.version={hive}; SELECT d FROM t WHERE {condition}")
    assert (result.to_text(), bool(result.notices)) == ("10\n", is_told)


def test_a_table_function_takes_a_subquery(session, on_each):
    session.sql(STAFF)
    assert on_each("SELECT explode(array((SELECT max(pay) FROM e), 1))") == ["400\n1\n"] * 3


def hint_of(session, script):
    with pytest.raises(HiveError) as raised:
        session.sql(script)
    return raised.value.hint


def test_storing_the_lateral_view_lets_the_optimizer_in(session):
    part, query = "SELECT id, x FROM e LATERAL VIEW explode(array(-pay)) v AS x", "SELECT id FROM {} ORDER BY x LIMIT 1"
    hint = hint_of(session, f"{STAFF} SET hive_kernel.version=3.1; CREATE VIEW v AS {part}; {query.format('v')}")
    stored = re.search(r"CREATE TEMPORARY TABLE \.\.\. AS", hint)[0].replace("...", "s")
    assert session.sql(f"{stored} {part}; {query.format('s')}").to_text() == "4\n"
    assert "Hive 4" in hint


def test_turning_the_optimizer_on_lets_it_in(session):
    query = "SELECT id FROM e WHERE pay = (SELECT max(pay) FROM e)"
    hint = hint_of(session, f"{STAFF} SET hive_kernel.version=4; SET hive.cbo.enable=false; {query}")
    assert session.sql(hint[hint.index("SET") :] + query).to_text() == "4\n"


@pytest.mark.parametrize("hive", ["3.1", "4"])
def test_the_offered_negative_default_works(session, hive):
    hint = hint_of(session, f"SET hive_kernel.version={hive}; CREATE TABLE n (a INT DEFAULT -1, b INT)")
    session.sql(f"CREATE TABLE n (a INT DEFAULT {re.search(r'CAST.*[)]', hint)[0]}, b INT)")
    assert session.sql("INSERT INTO n (b) VALUES (2); SELECT * FROM n").to_text() == "-1\t2\n"


def test_the_offered_key_makes_a_foreign_key_possible(session):
    child = "CREATE TABLE c (d INT, FOREIGN KEY (d) REFERENCES t (d) DISABLE);"
    hint = hint_of(session, f"{STAFF} SET hive_kernel.version=4; {child}")
    assert "default.t.d" in session.sql(f"{hint[hint.index('ALTER') :]} {child} DESCRIBE FORMATTED c").to_text()
