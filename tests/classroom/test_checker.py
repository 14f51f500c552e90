"""Answers that differ from a lesson's solution by one edit."""

import pytest

from hive_kernel.classroom.judging import Grade
from hive_kernel.classroom.sheets import find_exercise

SALTS = "array(0, 1, 2, 3)", "split('0,1,2,3', ',')"
RANDOM_KEY = "-o.order_id", "-rand()"


@pytest.fixture
def edited(verdict_on):
    def verdict(name, *edits):
        script = find_exercise(name).solution.blocks[0].text
        for old, new in edits:
            assert old in script
            script = script.replace(old, new)
        return verdict_on(name, script)

    return verdict


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("1.1", "WHERE salary + coalesce(bonus, 0)", "WHERE salary"),
        ("1.1", " + coalesce(bonus, 0)", ""),
        ("1.1", ">=", ">"),
        ("3.3", "product_id INT", "product_id STRING"),
        ("6.1", ">", ">="),
        ("6.1", "JOIN", "LEFT JOIN"),
        ("6.2", " AND zh.score IS NOT NULL", ""),
        ("6.2", " AND ma.score IS NOT NULL", ""),
        ("6.3", "JOIN", "LEFT JOIN"),
        ("7.1", ">", ">="),
    ],
)
def test_a_wrong_answer_is_refused(edited, name, old, new):
    assert edited(name, (old, new)).grade in (Grade.WRONG, Grade.FRAGILE)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("4.2", "SORTED BY (student_id)", "SORTED BY (student_id, course_id)"),
        ("3.3", "FROM products;", "FROM products; SELECT * FROM catalog JOIN products USING (product_id)"),
    ],
)
def test_a_right_answer_passes(edited, name, old, new):
    assert edited(name, (old, new)).grade == Grade.RIGHT


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("6.4", "/*+ MAPJOIN(l) */", ""), ("6.2", "NULL;", "NULL ORDER BY chinese"), ("9.2", *RANDOM_KEY)],
)
def test_no_advice_names_a_mistake_that_was_not_made(edited, name, old, new):
    verdict = edited(name, (old, new))
    assert (verdict.grade, verdict.advice) == (Grade.WRONG, "")


def test_a_mistake_in_other_words_gets_its_advice(edited):
    assert "share one key" in edited("9.2", ("coalesce(o.user_id, -o.order_id)", "nvl(o.user_id, -1)")).advice


def test_a_hot_key_is_named(edited):
    [(_, seen)] = edited("9.2", ("-o.order_id", "-7")).last.unmet
    assert seen.endswith("have the key -7")


@pytest.mark.parametrize(
    ("name", "edit", "cast"),
    [
        ("9.5", SALTS, ("c.salt =", "CAST(c.salt AS INT) =")),
        ("9.5", SALTS, ("o.order_id % 4", "CAST(o.order_id % 4 AS STRING)")),
        ("9.2", RANDOM_KEY, ("-rand()", "CAST(-1 - rand() * 1e6 AS INT)")),
    ],
)
def test_a_key_compared_as_double_is_named_and_the_cast_helps(edited, name, edit, cast):
    [(_, seen)] = edited(name, edit).last.unmet
    assert "as DOUBLE" in seen
    assert edited(name, edit, cast).grade == Grade.RIGHT
