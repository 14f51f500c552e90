"""A name that "Did you mean" offers can stand where the misspelt one stood."""

import re

import pytest

from hive_kernel import HiveError


@pytest.fixture(autouse=True)
def tables(session):
    session.sql("""
        CREATE TABLE staff AS SELECT 1 id, 'al' name, 5 salary, 'mon' `date`, named_struct('from', 7) home;
        CREATE TABLE teams AS SELECT 1 id, 'tools' title;
        CREATE TABLE days (n INT) PARTITIONED BY (`date` INT);
        ALTER TABLE days ADD PARTITION (`date` = 1) PARTITION (`date` = 2);
        CREATE TABLE `order` AS SELECT 3 n""")


@pytest.mark.parametrize(
    ("query", "misspelt", "row"),
    [
        ("SELECT {} FROM staff", "dat", "mon"),
        ("SELECT s.{} FROM staff s", "dat", "mon"),
        ("SELECT home.{} FROM staff", "fro", "7"),
        ("SELECT {}.`from` FROM staff", "hom", "7"),
        ("SELECT {} FROM staff, teams", "idd", "1"),
        ("SELECT {}.title FROM staff team1, teams team2", "team", "tools"),
        ("SELECT {}.* FROM `order`", "orde", "3"),
        ("SELECT * FROM {}", "orde", "3"),
        ("SELECT * FROM {}.teams", "defaul", "1\ttools"),
        ("SELECT sum({}) FROM staff GROUP BY name", "salry", "5"),
        ("SELECT {} + 1 FROM staff GROUP BY salary + 1", "salry", "6"),
        ("SELECT salary AS wages FROM staff ORDER BY {}", "wage", "5"),
        ("SELECT salary + 1 FROM staff ORDER BY {}", "c0", "6"),
        ("SELECT {0} FROM staff WHERE {0} > 1", "salry", "5"),
        ("INSERT INTO staff (home, {}) SELECT home, 'tue' FROM staff; SELECT max(`date`) FROM staff", "dat", "tue"),
        ("ALTER TABLE staff CLUSTERED BY ({}) INTO 1 BUCKETS; SELECT id FROM staff", "dat", "1"),
        ("ALTER TABLE days DROP PARTITION ({} = 1); SHOW PARTITIONS days", "dat", "date=2"),
        ("ALTER TABLE staff CHANGE {} day STRING; SELECT day FROM staff", "dat", "mon"),
    ],
)
def test_the_offered_name_gives_the_rows(advice_on, rows, query, misspelt, row):
    name = re.search(r"Did you mean (.*)\?", advice_on(query.format(misspelt)))[1]
    assert rows(query.format(name)) == [row]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT team FROM teams",
        "SELECT staf.title FROM staff, teams",
        "SELECT staf.id FROM staff s",
        "SELECT salry FROM (SELECT name FROM staff) q",
        "SELECT salry FROM staff GROUP BY name",
        "SELECT s.salry FROM staff s GROUP BY name",
        "SELECT name FROM staff GROUP BY name HAVING salry > 1",
        "SELECT DISTINCT name FROM staff ORDER BY salry",
        "SELECT name FROM staff SORT BY salry",
        "SELECT salary AS wages FROM staff WHERE wage > 1",
        "SELECT upper(name) AS names FROM staff WHERE names = 'AL'",
        "SELECT titl FROM staff s LEFT SEMI JOIN teams t ON s.id = t.id",
        "SELECT 1 FROM staff s JOIN staff u ON titl = 'x' JOIN teams t ON t.id = s.id",
        "CREATE TABLE m (m MAP<ARRAY<INT>, INT>)",
        "CREATE TABLE a (bucketed INT) CLUSTERED BY (bucketed) INTO 1 BUCKETS STORED AS ORC "
        "TBLPROPERTIES ('transactional' = 'true'); UPDATE a SET bucketd = 1",
        "CREATE DATABASE d; USE d; SELECT * FROM staf",
    ],
)
def test_a_name_that_is_out_of_scope_is_not_offered(session, query):
    with pytest.raises(HiveError) as refusal:
        session.sql(query)
    assert "Did you mean" not in str(refusal.value)


def test_a_name_is_offered_though_the_statement_has_another_fault(advice_on):
    assert advice_on("SET hive.mapred.mode=strict; SELECT salry FROM staff ORDER BY id") == "Did you mean salary?"
