import pytest

from hive_kernel.classroom.judging import Grade, accepts_typed_rows
from hive_kernel.classroom.sheets import find_exercise

ROWS = "(1, 'a', 30), (2, 'b', 10), (3, 'b', 20), (4, 'c', 20)"
BOOKS = f"CREATE TABLE books (id INT, author STRING, pages INT); INSERT INTO books VALUES {ROWS}"
PARTITIONED = "CREATE TABLE t (a INT) PARTITIONED BY (p INT); INSERT INTO t PARTITION (p=1) VALUES (1), (2)"


def exercise(setup, solution, label="sql"):
    return f"## 1. Title\nQ\n### Setup\n```{label}\n{setup}\n```\n### Solution\n```\n{solution}\n```\n"


@pytest.mark.parametrize(
    ("setup", "solution", "typed"),
    [
        (BOOKS, "SELECT min(pages) FROM books", "10"),
        (BOOKS, "SELECT author FROM books WHERE id = 3", "'b'"),
        (f"DROP TABLE staff; {BOOKS.replace('books', 'staff')}", "SELECT count(*) FROM staff", "4"),
        (BOOKS.replace("pages", "scores"), "SELECT sum(scores) FROM books", "80"),
        (PARTITIONED, "SELECT sum(a) FROM t", "3"),
        ("", "SELECT name FROM departments WHERE dept_id = 10", "'Engineering'"),
    ],
)
def test_typed_rows_are_refused_though_the_sheet_has_no_variant(sheet, verdict_on, setup, solution, typed):
    sheet(exercise(setup, solution))
    assert verdict_on("week.1", f"SELECT {typed}").grade == Grade.FRAGILE
    assert verdict_on("week.1", f"SELECT * FROM ({solution}) same").grade == Grade.RIGHT
    assert not accepts_typed_rows(find_exercise("week.1"))


def test_a_file_varies_too(sheet, verdict_on):
    sheet(exercise("1\n2", "CREATE EXTERNAL TABLE n (a INT) LOCATION '/in'; SELECT sum(a) FROM n", "/in/n.txt"))
    assert verdict_on("week.1", "SELECT 3").grade == Grade.FRAGILE


@pytest.mark.parametrize("direction", ["ASC", "DESC"])
def test_a_variant_makes_no_tie_for_a_limit_to_choose_in(sheet, verdict_on, direction):
    top = "SELECT author, count(*) AS n FROM books GROUP BY author ORDER BY n DESC{} LIMIT 1".format
    sheet(exercise(BOOKS, top("")))
    assert verdict_on("week.1", top(f", author {direction}")).grade == Grade.RIGHT
