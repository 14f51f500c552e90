"""What an error's hint or a binder's notice offers is applied, and gives the right rows. Sound queries are quiet."""

import re
import subprocess
import sys

import pytest

from hive_kernel import HiveError

OFFER = "In HiveQL it may be written:\n"


@pytest.fixture(autouse=True)
def staff(session):
    session.sql("""
        CREATE TABLE staff (id INT, name STRING, team INT, pay DOUBLE, born DATE, seen TIMESTAMP);
        INSERT INTO staff VALUES
            (1, 'bo', 1, 1.6, '2024-02-29', '2024-01-31 10:30:00'),
            (2, 'al', 1, 2.5, '2024-03-31', '2024-03-01 09:00:00'),
            (3, 'al', 2, NULL, NULL, NULL),
            (4, NULL, 3, -1.6, '2023-12-31', '2023-12-31 23:59:59')""")


@pytest.fixture
def hint(session):
    def hint_of(statement):
        with pytest.raises(HiveError) as refusal:
            session.sql(statement)
        return refusal.value.hint or ""

    return hint_of


@pytest.fixture
def repaired(hint, rows):
    """The rows of the statement that a failing one's hint offers."""
    return lambda statement: rows(hint(statement).split(OFFER)[1])


@pytest.fixture
def notices(session):
    return lambda script: session.sql(script).notices


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("date_sub(born, INTERVAL 7 DAY)", "2024-02-22"),
        ("date_sub(seen, INTERVAL 7 DAY)", "2024-01-24 10:30:00"),
        ("date_add(born, INTERVAL 1 MONTH)", "2024-03-29"),
        ("date_add(born, INTERVAL -2 WEEK)", "2024-02-15"),
        ("date_add('2024-01-31', INTERVAL team HOUR)", "2024-01-31 01:00:00"),
        ("date_sub(now(), INTERVAL 1 HOUR) < sysdate", "true"),
        ("dateadd(month, -1, seen)", "2023-12-31 10:30:00"),
        ("str_to_date('05/01/2024', '%d/%m/%Y')", "2024-01-05"),
        ("str_to_date('2024-01-05 03:04:05 PM', '%Y-%m-%d %h:%i:%s %p')", "2024-01-05 15:04:05"),
        ("to_date('05/01/2024', 'DD/MM/YYYY')", "2024-01-05"),
        ("to_char(seen, 'YYYY-MM HH24:MI')", "2024-01 10:30"),
        ("strftime('%Y', born) || strftime(born, '%m')", "202402"),
        ("timestampdiff(DAY, seen, born)", "28"),
        ("timestampdiff(HOUR, born, seen)", "-685"),
        ("timestampdiff(MONTH, seen, born)", "0"),
        ("timestampdiff(YEAR, '2000-03-01', born)", "23"),
        ("timestampdiff(YEAR, born, '2000-02-29')", "-24"),
        ("datediff(day, seen, born)", "29"),
        ("2 * datediff(month, seen, born)", "2"),
        ("date_trunc('month', seen)", "2024-01-01"),
        ("date_trunc('day', seen)", "2024-01-31"),
        ("date_part('year', born)", "2024"),
        ("eomonth(seen)", "2024-01-31"),
        ("curdate() > born AND random() < 1", "true"),
        ("CAST(pay AS SIGNED)", "2"),
        ("CAST(7 / 2 AS UNSIGNED)", "4"),
        ("CAST('12' AS SIGNED INTEGER)", "12"),
        ("convert(int, pay)", "1"),
        ("pay::numeric = 1.6", "true"),
        ('concat(id::text, "a", array(1, 2)[1], 7 / 2)', "1a23.5"),
        ('iif(array(1, 2)[1] = 2, "yes", "no")', "yes"),
        ("id::text || CAST(name AS VARCHAR(1)) || CAST(pay AS DECIMAL)", "1b2"),
        ("len(name || 'x')", "3"),
        ("isnull(NULL, name)", "bo"),
        ("nvl2(name, 1, 0)", "1"),
        ("safe_divide(id + 1, 1 + 3)", "0.5"),
        ("charindex('o', name) + strpos(name, 'o') + position('o' IN name)", "6"),
        ("substring(name FROM 2 FOR 1)", "o"),
        ("name ILIKE 'B%' AND regexp_like(name, '^b')", "true"),
        ("7 // 2", "3"),
        ("date_sub(2024-01-05, 1)", "2024-01-04"),
        ("default.staff.name", "bo"),
        ("name # it's a comment\n", "bo"),
        ("name // a comment\n", "bo"),
    ],
)
def test_another_databases_expression_keeps_its_value(repaired, expression, value):
    assert repaired(f"SELECT {expression} FROM staff WHERE id = 1") == [value]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT group_concat(DISTINCT team) FROM staff", ["1,2,3"]),
        ("SELECT group_concat(name ORDER BY name SEPARATOR ';') FROM staff", ["al;al;bo"]),
        ("SELECT string_agg(upper(name), '-') FROM staff GROUP BY team ORDER BY team", ["BO-AL", "AL", "NULL"]),
        ("SELECT listagg(name, ',') WITHIN GROUP (ORDER BY name) FROM staff", ["al,al,bo"]),
        ("SELECT array_agg(DISTINCT team), median(team), count_if(team > 1) FROM staff", ["[1,2,3]\t1.5\t2"]),
        ("SELECT count(*) FILTER (WHERE team > 1), sum(id) FILTER (WHERE pay > 0) FROM staff", ["2\t3"]),
        ("SELECT DISTINCT ON (team) id FROM staff ORDER BY team DESC, pay DESC", ["4", "3", "2"]),
        ("SELECT DISTINCT ON (1) name, id AS n FROM staff ORDER BY name, pay LIMIT 2", ["al\t2", "bo\t1"]),
        ("SELECT TOP 2 id FROM staff ORDER BY id DESC", ["4", "3"]),
        ("SELECT id FROM staff ORDER BY id OFFSET 1 ROWS FETCH NEXT 2 ROWS ONLY", ["2", "3"]),
        ("SELECT staff.name FROM staff s WHERE staff.id = 2", ["al"]),
        ("SELECT s.id FROM staff s TABLESAMPLE (BUCKET 2 OUT OF 2 ON id)", ["1", "3"]),
        ("SELECT `full name` FROM (SELECT name AS 'Full name' FROM staff WHERE id = 1) q", ["bo"]),
        ("# a comment\nSELECT 1", ["1"]),
    ],
)
def test_another_databases_query_keeps_its_rows(repaired, query, expected):
    assert repaired(query) == expected


@pytest.mark.parametrize(
    "items",
    [
        "str_to_date(name, name)",
        "to_char(born, 'Q')",
        "group_concat(name ORDER BY id)",
        "group_concat(id ORDER BY id)",
        "array_agg(name ORDER BY name)",
        "date_trunc('week', born)",
        "weekday(born)",
        "to_date(name, 'yyyy-MM-dd HH:mm:ss')",
        "to_char(seen, 'HH:MI')",
        "date_sub(born, 1, 2)",
        "name,, id::text",
        "name::varchar(1)",
        "date_part('dow', born)",
        "element_at(array(1, 2), 1)",
        "len(name, 2)",
        "len(missing)",
        "year(1, 2)",
        "concat(name name)",
        "DISTINCT ON (team) *",
    ],
)
def test_nothing_is_offered_that_fails_or_means_something_else(hint, items):
    assert not re.search("may be written|Did you mean|backticks", hint(f"SELECT {items} FROM staff"))


def test_a_trial_changes_nothing(hint, rows):
    offered = hint("INSERT INTO staff (id) SELECT len(name) FROM staff WHERE id = 1").split(OFFER)[1]
    assert rows("SELECT count(*) FROM staff") == ["4"]
    assert rows(f"{offered}; SELECT count(*) FROM staff WHERE id = 2") == ["2"]


def test_a_views_query_is_repaired(repaired, rows):
    repaired("CREATE VIEW v AS SELECT date_sub(seen, INTERVAL 1 DAY) AS t FROM staff WHERE id = 1")
    assert rows("SELECT t FROM v") == ["2024-01-30 10:30:00"]


def test_enclosed_by_becomes_a_serde(repaired, rows, tmp_path):
    (tmp_path / "a.csv").write_text('"a;b";c\n')
    repaired("""CREATE TABLE c (x STRING, y STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ';' ENCLOSED BY '"'""")
    assert rows("LOAD DATA LOCAL INPATH 'a.csv' INTO TABLE c; SELECT * FROM c") == ["a;b\tc"]


def test_a_misspelt_function_is_offered_only_if_it_takes_the_arguments(hint, rows):
    name = re.fullmatch(r"Did you mean (\w+)\?", hint("SELECT lenght('abc')"))[1]
    assert rows(f"SELECT {name}('abc')") == ["3"]
    assert hint("SELECT lenght('abc', 1, 2)") == ""


def test_a_table_with_two_aliases_is_not_guessed(hint):
    assert hint("SELECT staff.name FROM staff a JOIN staff b ON a.id = b.id") == "The tables here are called a, b."


@pytest.mark.parametrize("placeholder", ["{{n}}", "{{ n }}", "{n}", ":n", "$n", "@n", "?", "%s", "%(n)s"])
def test_a_placeholder_becomes_a_variable(hint, rows, placeholder):
    query = "SELECT name FROM staff WHERE id = "
    assignment, reference = re.search(r"Run (SET \S+;) and write (\S+)\. ", hint(query + placeholder)).groups()
    assert rows(assignment.replace("...", "2") + query + reference) == ["al"]


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("import pandas as pd", "%%python"),
        ("df = pd.read_csv('a')\ndf.head()", "%%python"),
        ("print('hi')", "%%python"),
        ("SELEC (1)", "Did you mean select"),
        ("LOAD DATA LOCAL INFILE 'a' INTO TABLE staff", "INPATH"),
        ("LOAD DATA LOCAL INPATH 'a' INTO TABLE staff IGNORE 1 LINES", "skip.header.line.count"),
        ("CREATE TABLE t (id INT AUTO_INCREMENT)", "row_number()"),
    ],
)
def test_text_for_another_tool_is_named(hint, statement, words):
    assert words in hint(statement)


def test_sqlglot_is_loaded_only_on_an_error(tmp_path):
    program = "import sys, hive_kernel; hive_kernel.Session('w').sql('SELECT 1'); print('sqlglot' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "False\n"


@pytest.mark.parametrize(
    ("statement", "offered", "applied", "expected"),
    [
        ("SELECT nmae FROM staff", r"mean (\w+)", "SELECT {} FROM staff WHERE id = 1", "bo"),
        ("SELECT staf.id FROM staff", r"mean (\w+)", "SELECT max({}.id) FROM staff", "4"),
        ("SELECT 1 AS date", r"(`\w+`)", "SELECT {0} FROM (SELECT 1 AS {0}) q", "1"),
        ("SELECT 1\uff0c2", r"\n(.*)", "{}", "1\t2"),
        ("hive> SELECT 1", r"\n(.*)", "{}", "1"),
        ("SELECT id FROM staff a, staff b", r"which: (\S+)", "SELECT sum({}) FROM staff a, staff b", "40"),
        ("SELECT id, count(*) FROM staff", r"as in (.*)\.", "SELECT {}, count(*) FROM staff", "4\t4"),
        ("SELECT team FROM staff GROUP BY 1", "(SET .*)", "{} SELECT 0 * team FROM staff GROUP BY 1", "0"),
        ("SELECT map('k', 1).k", r"Write m(.*)\.", "SELECT map('k', 1){}", "1"),
        ("INSERT INTO staff (name) VALUES (cy)", r"quotes: (.*)\.", "SELECT {}", "cy"),
        (
            "SELECT array(1) a UNION ALL SELECT NULL a",
            r"type: (.*)\.",
            "SELECT count(*), count(a) FROM (SELECT array(1) a UNION ALL SELECT {} a) q",
            "2\t1",
        ),
        (
            "SELECT id, explode(array(1, 2)) FROM staff",
            r"FROM t (LATERAL VIEW explode)\(\.\.\.\) v AS item",
            "SELECT sum(id * item) FROM staff {}(array(1, 2)) v AS item",
            "30",
        ),
        (
            "SELECT id FROM staff TABLESAMPLE (BUCKET 1 OUT OF 4)",
            r"as in (.*?),",
            "SELECT id FROM staff TABLESAMPLE ({})",
            "4",
        ),
    ],
)
def test_an_offered_piece_gives_the_rows(hint, rows, statement, offered, applied, expected):
    assert rows(applied.format(re.search(offered, hint(statement))[1])) == [expected]


class TestNotices:
    @pytest.fixture(autouse=True)
    def visits(self, staff, session):
        session.sql("""
            SET hive.exec.dynamic.partition.mode=nonstrict;
            CREATE TABLE visits (name STRING) PARTITIONED BY (born STRING);
            INSERT INTO visits PARTITION (born) SELECT name, born FROM staff""")

    def test_crossed_names_in_an_insert(self, notices, rows):
        insert = "CREATE TABLE {0} LIKE visits; INSERT INTO {0} PARTITION (born) SELECT {1} FROM staff WHERE id = 1"
        (notice,) = notices(insert.format("wrong", "born, name"))
        assert notices(insert.format("fixed", re.search(r"order: (.*)\.", notice.text)[1])) == []
        assert rows("SELECT name, born FROM fixed") == ["bo\t2024-02-29"]

    def test_crossed_names_in_a_union(self, notices, rows):
        other = "(SELECT 'bo' name, '2024-02-29' born) q"
        union = "SELECT name, born FROM visits WHERE name = 'bo' UNION SELECT {} FROM " + other
        (notice,) = notices(union.format("born, name"))
        assert rows(union.format(re.search(r"order: (.*)\.", notice.text)[1])) == ["bo\t2024-02-29"]

    @pytest.mark.parametrize(("test", "count"), [("born IS NULL", "1"), ("born IS NOT NULL", "3")])
    def test_null_in_a_text_partition_column(self, notices, rows, test, count):
        (notice,) = notices(f"SELECT count(*) FROM visits WHERE {test}")
        assert rows(f"SELECT count(*) FROM visits WHERE {notice.fix}") == [count]

    @pytest.mark.parametrize("test", ["born = {}", "born IN ({})", "born BETWEEN {0} AND {0}", "born = concat({})"])
    def test_an_unquoted_date(self, notices, rows, test):
        query = f"SELECT name FROM visits WHERE {test}"
        assert rows(query.format(notices(query.format("2024-02-29"))[0].fix)) == ["bo"]

    def test_an_unquoted_date_in_an_insert(self, notices, repaired, rows):
        assert notices("INSERT INTO visits PARTITION (born = 'x') VALUES (2024-01-05)")[0].fix == "'2024-01-05'"
        repaired("INSERT INTO visits PARTITION (born = 2024-01-05) VALUES ('cy')")
        assert rows("SELECT name FROM visits WHERE born = '2024-01-05'") == ["cy"]

    @pytest.mark.parametrize(
        "script",
        [
            "INSERT INTO staff (team, id) SELECT team, id FROM staff",
            "INSERT INTO staff (id, team) SELECT team, 0 FROM staff",
            "INSERT INTO staff (id, team) SELECT id, id FROM staff",
            "SELECT id, team FROM staff UNION SELECT team, id FROM staff",
            "SELECT 2024 - 1 - 5, 2024-1, 100-10-5, 2000/10",
            "SELECT * FROM visits WHERE name IS NULL",
            "SELECT * FROM visits WHERE born IS NULL OR born = '__HIVE_DEFAULT_PARTITION__'",
            "SELECT id FROM staff s LEFT JOIN visits v ON s.name = v.name WHERE v.born IS NULL",
            "CREATE TABLE other LIKE visits; SELECT * FROM other WHERE born IS NULL",
        ],
    )
    def test_a_sound_statement_is_quiet(self, notices, script):
        assert notices(script) == []
