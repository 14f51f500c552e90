import pytest

from hive_kernel.classroom.judging import Grade, accepts_typed_rows, judge
from hive_kernel.classroom.mutation import survivors
from hive_kernel.classroom.sheets import exercises_named, lessons

SHIPPED = [exercise for lesson in lessons() for exercise in exercises_named(lesson)]
# The mutants that give the solution's values on any data.
EQUIVALENT = {
    "2.3": [("INT", "STRING")],  # compared with an INT, it is a number again
    "6.2": [("JOIN", "LEFT JOIN")] * 2,  # WHERE drops the unmatched rows
    "11.4": [("row_number(", "rank(")],  # days are distinct
    "11.5": [("row_number(", "rank(")],
    "13.1": [("INT", "STRING")],  # values are compared, and not types
    "16.3": [("INT", "STRING")],  # the subtraction makes it a number again
}


def test_each_lesson_has_at_least_four():
    names = {exercise.name for exercise in SHIPPED}
    assert names >= {f"{lesson}.{number}" for lesson in range(1, len(lessons()) + 1) for number in range(1, 5)}


@pytest.mark.parametrize("exercise", SHIPPED, ids=lambda exercise: exercise.name)
def test_the_solution_passes_and_each_mistake_gets_its_own_advice(exercise):
    assert len(exercise.hints) >= 2
    assert exercise.mistakes
    assert judge(exercise, exercise.solution.blocks).grade == Grade.RIGHT
    for mistake in exercise.mistakes:
        verdict = judge(exercise, mistake.blocks)
        assert verdict.grade != Grade.RIGHT
        assert verdict.advice == mistake.prose != ""
        # Only this one is meant to be refused: any other error is a slip in the sheet.
        assert (verdict.grade == Grade.ERROR) == (exercise.name == "12.2")


@pytest.mark.parametrize("exercise", SHIPPED, ids=lambda exercise: exercise.name)
def test_every_mutant_that_is_wrong_is_refused(exercise):
    assert not accepts_typed_rows(exercise)
    assert [(each.old, each.new) for each in survivors(exercise)] == EQUIVALENT.get(exercise.name, [])


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("1.2", "SELECT name, dept_id FROM samples.staff WHERE NOT (dept_id <=> 10)"),
        ("1.3", "SELECT job, sum(1), sum(CASE WHEN bonus > 0 THEN 1 ELSE 0 END) FROM staff GROUP BY job"),
        ("1.4", "SELECT sensor, max(CAST(reading AS DECIMAL(9,2))) FROM readings GROUP BY sensor"),
        (
            "3.4",
            "MSCK REPAIR TABLE rain; ALTER TABLE rain DROP PARTITION (dt = '2024-03-01');"
            "ALTER TABLE rain ADD PARTITION (dt = '2024-03-03') LOCATION '/data/rain/late'",
        ),
        (
            "5.3",
            "SELECT u.user_id, name FROM users u LEFT JOIN orders o ON o.user_id = u.user_id WHERE o.user_id IS NULL",
        ),
        (
            "6.1",
            "SET hive.ignore.mapjoin.hint=false; SET hive.cbo.enable=false;"
            "SELECT /*+ MAPJOIN(p) */ order_id, name, amount "
            "FROM orders o JOIN products p ON p.product_id = o.product_id WHERE amount > 200",
        ),
        (
            "9.2",
            "SELECT order_id, name FROM skewed_orders o LEFT JOIN users u ON u.user_id = o.user_id "
            "WHERE o.user_id IS NOT NULL "
            "UNION ALL SELECT order_id, NULL AS name FROM skewed_orders WHERE user_id IS NULL",
        ),
    ],
)
def test_another_right_answer_passes(verdict_on, name, answer):
    verdict = verdict_on(name, answer)
    assert verdict.grade == Grade.RIGHT, verdict
