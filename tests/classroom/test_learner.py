import lxml.html
import pytest
from IPython.core.completer import provisionalcompleter

from hive_kernel import HiveError
from hive_kernel.classroom.learner import Learner
from hive_kernel.classroom.progress import FILE_NAME, read_grades

OUTSIDE = "SELECT name, dept_id FROM staff WHERE dept_id <> 10"


def text_of(outputs):
    [output] = outputs
    return output["text/plain"]


@pytest.mark.parametrize("body", ["", "\n", "\n-- Your answer\n;"])
def test_an_unanswered_exercise_shows_its_question_and_does_not_fail(cell, tmp_path, body):
    assert "Give the `name` and `dept_id`" in text_of(cell(f"%%exercise 1.2{body}"))
    assert not (tmp_path / "hive-warehouse").exists()


def test_a_wrong_answer_shows_its_rows_and_a_right_one_is_remembered(cell):
    wrong = text_of(cell(f"%%exercise 1.2\n{OUTSIDE} OR name = 'Bo'"))
    assert "2 rows are missing and 1 row is extra" in wrong
    assert ["missing", "Noor", "NULL"] in map(str.split, wrong.split("\n"))
    assert ["extra", "Bo", "10"] in map(str.split, wrong.split("\n"))
    assert "✓ Right." in text_of(cell(f"%%exercise 1.2\n{OUTSIDE} OR dept_id IS NULL"))
    assert "right" in text_of(cell("%exercise 1")).split("\n")[2]
    assert "1 of 4" in text_of(cell("%exercise"))


def test_progress_outlasts_the_kernel_and_a_damaged_line(cell, shell):
    session = shell.run_line_magic("hive", "")
    folder = session.environment.warehouse.folder
    cell("%%exercise 1.1\nSELECT 1")
    with (folder / FILE_NAME).open("ab") as file:
        file.write(b'\n[]\n{"exercise": "\xff')
    cell(f"%%exercise 1.2\n{OUTSIDE} OR dept_id IS NULL")
    assert read_grades(folder) == {"1.1": "wrong", "1.2": "right"}
    assert "1 of 4" in Learner().browse("", folder).text
    assert session.sql("CREATE TABLE t AS SELECT 1; SELECT * FROM t").row_count == 1


def test_an_error_is_shown_with_the_cells_line_and_not_raised(cell):
    assert "line 3: FROM staf" in text_of(cell("%%exercise 1.2\nSELECT *\nFROM staf"))


def test_hints_come_one_at_a_time(cell):
    cell("%%exercise 1.2")
    first, second, third = (text_of(cell("%hint")) for _ in range(3))
    assert "Hint 1 of 2" in first
    assert "Hint 2" not in first
    assert "Hint 2 of 2" in second
    assert "no more hints" in third
    assert "Hint 2" not in text_of(cell("%hint 1.1"))
    assert "coalesce(bonus, 0)" in text_of(cell("%solution"))


def test_a_magic_inside_an_answer_is_explained(cell):
    assert "`%hint` cannot go inside an answer" in text_of(cell("%%exercise 1.2\nSELECT 1\n%hint"))


def test_a_hint_needs_an_exercise(cell):
    with pytest.raises(HiveError, match="No exercise is named"):
        cell("%hint")


def test_an_answer_neither_sees_nor_changes_the_learners_session(cell, shell):
    session = shell.run_line_magic("hive", "")
    session.sql("CREATE TABLE staff AS SELECT 1 AS a; SET hive.map.aggr=false")
    answer = f"SET hive.map.aggr=true; DROP TABLE IF EXISTS default.staff; {OUTSIDE} OR dept_id IS NULL"
    assert "✓ Right." in text_of(cell(f"%%exercise 1.2\n{answer}"))
    assert session.sql("SELECT * FROM staff").to_text() == "1\n"
    assert session.environment.settings.changed == {"hive.map.aggr": "false"}


def test_an_answer_calls_the_learners_functions_and_the_solution_does_not(cell, shell):
    answer = "%%exercise 12.3\nSELECT name, vowels(name), vowels(job) FROM staff"
    assert "A statement fails" in text_of(cell(answer))
    declare = "session = %hive\n@session.udf\ndef vowels(text: str) -> int:\n    return "
    cell(declare + "0")
    assert "Not yet" in text_of(cell(answer))
    cell(declare + "sum(map(text.lower().count, 'aeiou'))")
    assert "✓ Right." in text_of(cell(answer))


def test_a_setting_from_another_cell_is_said_not_to_count(cell):
    answer = "%%exercise 7.2\nSELECT city, count(*) FROM skewed_orders GROUP BY city"
    assert "it shuffles 5,000" in (before := text_of(cell(answer)))
    assert "another cell" not in before
    cell("%hive SET hive.map.aggr=true")
    assert "no table or setting from another cell" in text_of(cell(answer))


def test_tab_completes_the_samples_columns(shell):
    code = "%%exercise 1.2\nSELECT * FROM staff s WHERE s.sal"
    with provisionalcompleter():
        assert [each.text for each in shell.Completer.completions(code, len(code))] == ["salary"]


def test_html_stays_text(cell, sheet):
    tag = "<img src=x>"
    sheet(
        f"# {tag}\n## 1. {tag}\n{tag} [a](javascript:b)\n### Hints\n- {tag}\n"
        f"### Setup\n```/{tag[:4]}\n{tag}\n```\n"
        f"### Checks\n- {tag[:4]} has one file\n### Solution\n```\nSELECT '{tag}' AS `{tag}`\n```\n{tag}"
    )
    answers = ["", f"SELECT '{tag}.' AS `{tag}`", "SELECT 1, 2", f"SELECT `{tag}`"]
    for code in ["%exercise week", "%hint week.1", "%solution", *(f"%%exercise week.1\n{x}" for x in answers)]:
        page = lxml.html.fromstring(cell(code)[0]["text/html"])
        assert not page.xpath("//img | //a")
        assert tag in page.text_content()
