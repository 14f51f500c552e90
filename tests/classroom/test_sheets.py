import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from hive_kernel.classroom.checks import PHRASES, find_check
from hive_kernel.classroom.judging import Grade, validate
from hive_kernel.classroom.model import SheetError
from hive_kernel.classroom.sheets import SheetReader, find_exercise
from hive_kernel.cli import main

MANUAL = (Path(__file__).parents[2] / "docs/teaching.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"(?s)````markdown\n(.*?)````", MANUAL)[1]
HEAD = "## 1. Title\nQuestion\n"
SOLUTION = "### Solution\n```sql\nSELECT 1\n```\n"


def test_the_manuals_sheet_is_sound_also_as_windows_saves_it(sheet, verdict_on):
    sheet("\ufeff" + EXAMPLE.replace("\n", "\r\n"))
    exercise = find_exercise("week.1")
    assert validate(exercise) == []
    assert exercise.hints == ("How many rows can `LIMIT 1` give?", "Rank the parcels with a window.")
    verdict = verdict_on("week.1", "SELECT id FROM parcels WHERE id = 2")
    assert (verdict.grade, verdict.advice) == (Grade.FRAGILE, "Two parcels can weigh the same.")


@pytest.mark.parametrize("phrase", PHRASES, ids=lambda phrase: phrase.example)
def test_the_manual_has_each_check(phrase):
    assert f"`{phrase.example}`" in MANUAL
    assert find_check(phrase.example).phrase is phrase


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# Only a title", "line 1: there is no exercise"),
        ("## Joins\nQuestion", "line 1: an exercise's heading has a number.*\n.*## 1. Joins"),
        (HEAD + "## Solution", "line 3: .*\nHint: Write ### Solution"),
        ("## 1. Title\n" + SOLUTION, "line 1: there is no question"),
        (HEAD + HEAD, "line 3: line 1 has exercise 1 too"),
        (HEAD + "### Hint\n- a", "line 3: Hint is not a part.*\nHint: Did you mean ### Hints"),
        (SOLUTION + HEAD, "line 1: Solution is not a part that can come here"),
        (HEAD + SOLUTION * 2, "line 7: line 3 has Solution too"),
        (HEAD + "### Solution\nSELECT 1", "line 3: Solution has no block of code"),
        (HEAD + "### Solution\n```sql\nSELECT 1\n", "line 4: this block is not closed"),
        (HEAD + "### Setup\n```sql\nSELECT 1\n" + SOLUTION, "line 4: this block is not closed"),
        (HEAD + "### Solution\n```java\n```", "line 4: a block cannot be of the kind java"),
        (HEAD + "### Hints\nThink.", "line 4: Hints takes only a list"),
        (HEAD + "### Checks\n- runs no job\n- use map join", 'line 5: .*\n.*nearest is "uses a map join"'),
    ],
)
def test_a_bad_sheet_is_refused_with_its_line(sheet, text, message):
    sheet(text)
    with pytest.raises(SheetError, match=f"week.md, {message}"):
        find_exercise("week.1")


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ("### Solution\n```\nSELECT nope FROM staff\n```", "(?s)the solution fails.*line 5: SELECT nope"),
        ("### Setup\n```\nDROP\n```\n" + SOLUTION, "the setup fails"),
        ("### Setup\n```/../out\nx\n```\n" + SOLUTION, "(?s)the setup fails.*leads out"),
        ("### Setup\n```/user\nx\n```\n" + SOLUTION, "(?s)the setup fails.*/user"),
        ("### Variant\n```python\n1 / 0\n```\n" + SOLUTION, "(?s)the variant fails.*ZeroDivisionError"),
        ("### Solution\n```\nCREATE TABLE t (a INT)\n```", "nothing to judge an answer by"),
    ],
)
def test_a_sheet_that_cannot_run_is_not_the_learners_fault(sheet, verdict_on, parts, message):
    sheet(HEAD + parts)
    with pytest.raises(SheetError, match=message):
        verdict_on("week.1", "SELECT 1")


@pytest.mark.parametrize(
    ("name", "message"),
    [("99.1", "no lesson 99"), ("5.9", "That sheet has 5.1, "), ("5", "not the name"), ("gone.1", "no file")],
)
def test_a_wrong_name_is_explained(name, message):
    with pytest.raises(SheetError, match=message):
        find_exercise(name)


def test_a_mangled_sheet_is_read_or_refused():
    generator, lines, read = random.Random(6), [*EXAMPLE.split("\n"), "-", "1.", "##", "> - a", "---"], 0
    for _ in range(200):
        mangled = EXAMPLE.split("\n")
        for _ in range(2):
            mangled[generator.randrange(len(mangled))] = generator.choice(lines)
        with suppress(SheetError):
            read += len(SheetReader(Path("week.md"), "week").read("\n".join(mangled)).exercises)
    assert 20 < read < 200


def test_a_shared_setup_can_load_a_file_beside_the_sheet(sheet, verdict_on, tmp_path):
    (tmp_path / "n.txt").write_text("7\n")
    setup = "CREATE TABLE n (a INT); LOAD DATA LOCAL INPATH '${sheet}/n.txt' INTO TABLE n"
    sheet(f"### Setup\n```\n{setup}\n```\n{HEAD}### Solution\n```\nSELECT 7\n```")
    verdict = verdict_on("week.1", "SELECT a FROM n")
    assert (verdict.grade, verdict.on_variant) == (Grade.RIGHT, None)


def test_trying_a_sheet_names_its_faults(sheet, capsys):
    mistake = SOLUTION.replace("Solution", "Mistake")
    sheet(f"{HEAD}{SOLUTION}{mistake}## 2. Two\nQ\n{SOLUTION}### Checks\n- uses a window\n## 3. Three\nQ")
    assert main(["exercises", "week.md"]) == 1
    printed = capsys.readouterr().out
    assert "the mistake at line 9 passes" in printed
    assert 'the solution fails "uses a window"' in printed
    assert "it has no solution" in printed


def test_a_handout_gives_nothing_away_and_still_runs(sheet, verdict_on, capsys):
    sheet(EXAMPLE)
    assert main(["exercises", "week.md", "--handout"]) == 0
    handout = capsys.readouterr().out
    assert not re.search(r"rank\(\)|weigh the same|\(4, 12\)", handout)
    sheet(handout)
    assert len(find_exercise("week.1").hints) == 2
    assert verdict_on("week.1", "SELECT * FROM parcels").grade == Grade.UNCHECKED
    assert verdict_on("week.1", "SELECT 2").grade == Grade.WRONG
