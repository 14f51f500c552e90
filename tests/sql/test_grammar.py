import random
from pathlib import Path

import pytest

from hive_kernel import HiveError, UnsupportedError
from hive_kernel.core.errors import ParseError
from hive_kernel.sql import parse_statement
from hive_kernel.sql.quoting import backticked, quoted
from hive_kernel.sql.script import split_script
from hive_kernel.sql.tokens import tokenize

HERE = Path(__file__).parent
STATEMENTS = [source.text for source in split_script((HERE / "statements.hql").read_text())]


def parses(text):
    try:
        parse_statement(text)
    except ParseError:
        return False
    except HiveError:
        pass
    return True


def test_a_statement_short_of_one_token_parses_only_where_hive_parses_it():
    assert all(map(parses, STATEMENTS))
    deletions = {
        " ".join(f"{text[: token.start]} {text[token.end :]}".split())
        for text in STATEMENTS
        for token in tokenize(text)[:-1]
    }
    hives = set((HERE / "deletions_that_hive_parses.txt").read_text().splitlines())
    since_hive_3 = {text for text in deletions if "DISABLE RELY" in text}
    assert set(filter(parses, deletions)) == hives | since_hive_3


def test_a_mutated_statement_gives_a_result_or_a_hive_error(session):
    session.sql("CREATE DATABASE d; CREATE TABLE u (a INT, b INT) PARTITIONED BY (p INT, q STRING)")
    chance = random.Random(7)
    words = [[text[token.start : token.end] for token in tokenize(text)[:-1]] for text in STATEMENTS]
    vocabulary, succeeded = sorted({word for statement in words for word in statement}), 0
    for _ in range(400):
        statement = list(chance.choice(words))
        at = chance.randrange(len(statement))
        statement[at : at + chance.randrange(2)] = chance.sample(vocabulary, chance.randrange(2))
        try:
            session.sql("CREATE TABLE IF NOT EXISTS t LIKE u; ALTER TABLE t ADD IF NOT EXISTS PARTITION (p=1, q='x')")
        except HiveError:
            session.sql("USE default; DROP TABLE IF EXISTS t; DROP VIEW IF EXISTS t")
        try:
            session.sql(" ".join(statement)).to_text()
        except HiveError:
            continue
        succeeded += 1
    assert succeeded > 15


def test_quoted_text_parses_back_as_it_was():
    chance = random.Random(3)
    for _ in range(300):
        text = "".join(chance.choices("ab%_'\"`\\;\n\r\t\x01-/*中 ", k=chance.randrange(1, 8)))
        [source] = split_script(f"{quoted(text)} {backticked(text)};")
        assert [token.text for token in tokenize(source.text)[:-1]] == [text, text]


@pytest.mark.parametrize(
    ("statement", "hint"),
    [
        ("CREATE TABLE t (id int(11))", "takes no width"),
        ("CREATE TABLE t (date STRING)", "`date`"),
        ("CREATE TABLE user (id INT)", "`user`"),
        ("CREATE TABLE t (id INT,)", "Remove the comma"),
        ("CREATE TABLE t (id INT name STRING)", "comma missing after the column id"),
        ("CREATE TABLE t (id INT AUTO_INCREMENT)", "row_number"),
        ("CREATE TABLE t (id INT PRIMARY KEY)", "DISABLE NOVALIDATE"),
        ("CREATE TABLE t (id INT) ENGINE=InnoDB", "MySQL"),
        ("CREATE TABLE t (id INT) STORED AS ORC PARTITIONED BY (d STRING)", "in this order"),
        ("CREATE TABLE t (id INT) FIELDS TERMINATED BY ','", "follow ROW FORMAT DELIMITED"),
        ("CREATE TABLE t (id INT) PARTITION BY (d STRING)", "PARTITIONED BY"),
        ("CREATE TABLE t (id INT) PARTITIONED BY (id)", "with its type"),
        ("CREATE TABLE t (id INT) ROW FOMAT DELIMITED", "format"),
        ("CREATE TABLE my-table (id INT)", "underscore"),
        ("CREATE TABLE t SELECT 1", "Put AS"),
        ("CREATE INDEX i ON t (a)", "ON TABLE"),
        ("ALTER TABLE t ADD COLUMN a INT", "ADD COLUMNS ("),
        ("ALTER TABLE t DROP COLUMN a", "REPLACE COLUMNS"),
        ("ALTER TABLE t MODIFY a INT", "CHANGE old_name new_name"),
        ("ALTER TABLE t CHANGE a INT", "twice"),
        ("ALTER TABLE t ADD PARTITION (p=1), PARTITION (p=2)", "no commas"),
        ("ALTER TABLE t DROP PARTITION (p=1) PARTITION (p=2)", "takes commas"),
        ("ALTER DATABASE d RENAME TO e", "cannot rename"),
        ("SHOW TABLE", "SHOW TABLES"),
        ("SHOW PARTITIONS TABLE t", "just SHOW PARTITIONS"),
        ("DESCRIBE TABLE t", "just DESCRIBE"),
        ("USE DATABASE d", "just USE"),
    ],
)
def test_a_learners_slip_gets_a_hint(statement, hint):
    with pytest.raises(ParseError) as caught:
        parse_statement(statement)
    assert hint in caught.value.hint


@pytest.mark.parametrize(
    "statement",
    ["GRANT ALL ON t TO USER u", "CREATE ROLE r", "SET ROLE admin", "LOCK TABLE t SHARED", "SHOW LOCKS", "COMMIT"],
)
def test_what_needs_a_cluster_is_refused(statement):
    with pytest.raises(UnsupportedError, match="needs a cluster"):
        parse_statement(statement)
