"""`%%hive --versions`, and `Session.compare_versions` beneath it."""

import pytest

from hive_kernel import HiveError
from hive_kernel.core.versions import NULLS_SORT_LAST, Version
from hive_kernel.display.versions import comparisons_output

TOP = "SELECT n FROM t ORDER BY n DESC LIMIT 1"


@pytest.fixture(autouse=True)
def table(session):
    session.sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (NULL), (2)")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".db-journal"}


def test_it_names_the_versions_that_part_and_the_cause(session):
    (comparison,) = session.compare_versions(TOP)
    assert [answer.lines for answer in comparison.answers.values()] == [["2"], ["2"], ["NULL"]]
    assert comparison.changes == [(Version.V3, Version.V4, "rows", [NULLS_SORT_LAST.explanation])]


def test_a_difference_that_is_asked_for_and_changes_nothing_is_no_cause(session):
    (comparison,) = session.compare_versions("SELECT version() FROM t WHERE n = 1 ORDER BY n")
    assert [(change.respect, change.causes) for change in comparison.changes] == [("rows", [])] * 2


def test_another_order_is_told_from_other_rows(session):
    (comparison,) = session.compare_versions("SELECT n FROM t ORDER BY n")
    assert [change.respect for change in comparison.changes] == ["order of rows"]


def test_chance_is_not_blamed_on_a_difference(session):
    (comparison,) = session.compare_versions("SELECT rand() FROM t ORDER BY n")
    assert all("each time" in cause for change in comparison.changes for cause in change.causes)


def test_a_script_that_writes_is_compared_whole_and_changes_nothing(session, rows, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "mine.txt").write_text("kept")
    before = files_in(tmp_path)
    comparisons = session.compare_versions(
        f"""SET hivevar:x=1; SET hive.map.aggr=false; CREATE TABLE top AS {TOP}; SELECT nothing FROM top; DROP TABLE t;
        CREATE TEMPORARY TABLE scratch (a INT); CREATE TEMPORARY MACRO one() 1; CREATE DATABASE other;
        INSERT OVERWRITE LOCAL DIRECTORY 'out' SELECT * FROM top; !touch made;
        SELECT * FROM top; USE other"""
    )
    assert [each.statement for each in comparisons if each.changes] == ["SELECT * FROM top"]
    assert comparisons[-2].changes[0].causes == [NULLS_SORT_LAST.explanation]
    assert files_in(tmp_path) == before
    assert rows("SHOW TABLES") == ["t"]
    assert rows("SET hive.map.aggr") == ["hive.map.aggr=true"]
    assert rows(f"{TOP}") == ["2"]
    with pytest.raises(HiveError, match="10011"):
        rows("SELECT one()")


def test_the_sessions_own_functions_and_settings_are_used(session):
    session.sql("CREATE TEMPORARY MACRO twice(n INT) 2 * n; SET hive.default.nulls.last=false")
    (comparison,) = session.compare_versions("SELECT twice(n) AS n FROM t ORDER BY n DESC LIMIT 1")
    assert (comparison.changes, comparison.answers[Version.V4].lines) == ([], ["4"])


def test_the_display_marks_what_differs_and_keeps_text_as_text(session):
    query = "SELECT '<b>' AS `<i>`, n FROM t ORDER BY n DESC LIMIT 1"
    html, text = comparisons_output(session.compare_versions(query), 50)
    assert "Hive 2.3 and 3.1" in html and "<mark>2</mark>" in html and "<td>&lt;b&gt;</td>" in html
    assert "<i>" not in html
    assert "From 3.1 to 4, the rows differ." in text


def test_a_cause_that_holds_for_the_middle_hive_alone_is_given_once(session):
    session.sql("SET hive.local.time.zone=Asia/Shanghai")
    _, text = comparisons_output(session.compare_versions("SELECT from_unixtime(0)"), 5)
    assert "From 2.3 to 3.1, the rows differ. From 3.1 to 4, the rows differ." in text
    assert text.count("work in UTC") == 1


def test_the_display_starts_at_the_first_row_that_differs(session):
    query = "SELECT if(n = 70, version(), n) FROM (SELECT posexplode(split(space(99), ' ')) AS (n, s)) numbers"
    html, _ = comparisons_output(session.compare_versions(query), 5)
    assert "Rows 71 to 75 of 100" in html
