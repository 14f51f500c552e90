import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hive_kernel.session.completion import complete, help_at, is_finished


def at_the_bar(text):
    return text.replace("|", ""), text.index("|")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SEL|", ["SELECT"]),
        ("select 1; sel|", ["select"]),
        ("SELECT regexp_r|", ["regexp_replace"]),
        ("SELECT * FROM st|", ["staff", "students"]),
        ("SELECT * FROM samples.de|", ["departments"]),
        ("USE sa|", ["samples"]),
        ("SELECT d.| FROM staff s JOIN samples.departments AS d", ["dept_id", "name", "city"]),
        ("SELECT c.c| FROM scores s, `courses` c", ["course_id", "credits"]),
        ("SELECT sala| FROM staff", ["salary"]),
        ("SELECT sala| FROM users; SELECT * FROM staff", []),
        ("SELECT r.minutes.| FROM recipes r", ["`prepare`", "cook"]),
        ("SELECT t.| FROM (SELECT s.job, max(salary) AS top FROM staff s) t", ["job", "top"]),
        ("WITH p AS (SELECT * FROM poems) SELECT p.po| FROM p", ["poet"]),
        ("WITH p AS (SELECT * FROM p) SELECT p.| FROM p", []),
        ("SET hive.exec.dynamic.partition.m|", ["hive.exec.dynamic.partition.mode"]),
        ("SET hive.exec.dynamic.partition.mode=n|", ["nonstrict"]),
        ("LOAD DATA LOCAL INPATH '${sa|", ["samples"]),
        ("USE default; SELECT * FROM st|", []),
        ("USE default; USE samples; SELECT sala| FROM staff", ["salary"]),
        ("SELECT * FROM staff s, de|", ["departments", "default"]),
        ("SELECT * FROM (SELECT 1) t,samples.de|", ["departments"]),
        ("SELECT job, sala| FROM staff", ["salary"]),
        ("SELECT * FROM staff s JOIN users u ON nvl(1, sala|", ["salary"]),
        ("SELECT max(salary) AS topmost FROM staff ORDER BY job, abs(topm|", ["topmost"]),
        ("SELECT salary AS topmost FROM staff WHERE topm|", []),
        (
            "SELECT e.| FROM staff LATERAL VIEW OUTER posexplode(array(1)) e AS place, item WHERE true",
            ["place", "item"],
        ),
        ("SELECT piec| FROM staff LATERAL VIEW explode(array(1)) e AS piece", ["piece"]),
        ("LOAD DATA LOCAL INPATH '${samples}/rat|", ["ratings.dat"]),
        ("LOAD DATA INPATH '/user/hive/w|' INTO TABLE t", ["warehouse/"]),
        ("LOAD DATA LOCAL INPATH 'no/such/|", []),
        ("SELECT 'sel|", []),
        ("-- sel|", []),
    ],
)
def test_candidates(sampled, text, expected):
    assert [each.text for each in complete(*at_the_bar(text), sampled.environment).candidates] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("SELECT lp|ad('a', 2, 'b')", "lpad("),
        ("SELECT lpad(upper('a)'), |", "lpad("),
        ("SELECT s.sal|ary FROM staff s", "salary int"),
        ("SELECT * FROM samples.ord|ers", "into 4 buckets"),
        ("SET hive.map|.aggr", "hive.map.aggr=true"),
    ],
)
def test_help(sampled, text, expected):
    assert expected in help_at(*at_the_bar(text), sampled.environment)


def test_a_script_is_finished_by_a_semicolon_outside_strings():
    assert all(map(is_finished, ["", "SELECT 1;", "SELECT 1; -- it's done", "!ls", "dfs -ls /*;"]))
    assert not any(map(is_finished, ["SELECT 1", "SELECT ';", "SELECT 1 -- ;", "SELECT 1; SELECT"]))


PIECES = [*"().,;'`*\n ", "select ", "from ", " join ", "with ", " as ", "staff", "s", "set ", "${", "--", "/*", "数"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.lists(st.sampled_from(PIECES)).map("".join))
def test_every_candidate_continues_what_was_typed(sampled, before, after):
    start, candidates = complete(before + after, len(before), sampled.environment)
    typed = before[start:].lstrip("`")
    assert all(each.text.lower().lstrip("`").startswith(typed) for each in candidates)
    assert help_at(before + after, len(before), sampled.environment) != ""
