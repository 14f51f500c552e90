"""What a learner pastes or mistypes into a cell gets its cause and its fix."""

import pytest

from hive_kernel import HiveError


@pytest.mark.parametrize(
    ("text", "cause", "fix"),
    [
        ("hive> SELECT 1", "hive> is a prompt", "SELECT 1"),
        ("SELECT \u2018a\u2019", "left single quotation mark", "SELECT 'a'"),
        ("SELECT 1\uff0c2", "fullwidth comma", "SELECT 1,2"),
        ("SELECT\u00a01", "no-break space", "SELECT 1"),
        ("CREATE TABLE t (date STRING)", "date is a reserved word", "`date`"),
        ("CREATE TABLE t (user STRING)", "user is a reserved word", "`user`"),
        ("SELECT 1 AS 姓名", "not in ASCII", "`姓名`"),
        ("SELECT 1, FROM samples.staff", "after the last item", "Remove the comma"),
        ("SELECT * FROM staff", "in another database", "samples.staff"),
        ("SET hive.map.agr=true", "Did you mean", "hive.map.aggr"),
    ],
)
def test_the_hint_has_the_cause_and_the_fix(cell, text, cause, fix):
    with pytest.raises(HiveError) as raised:
        cell(f"%%hive\n{text}")
    assert cause in raised.value.hint
    assert fix in raised.value.hint


def test_comments_may_stand_anywhere_and_hold_anything(cell):
    [output] = cell("%%hive\n-- it's first; really\nSELECT 'a;b' AS x; -- and it's last;")
    assert output["text/plain"].split("\n")[:2] == ["x", "a;b"]
