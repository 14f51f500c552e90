import pytest

from hive_kernel.classroom.handouts import handout_text
from hive_kernel.classroom.judging import Grade
from hive_kernel.classroom.sheets import find_sheet, lessons
from hive_kernel.cli import main

HEAD = "## 1. Title\nQuestion\n\n"
CODE = "```sql\nSELECT 'secret'\n```\n"
SOLUTION = f"### Solution\n{CODE}"


@pytest.mark.parametrize(
    "text",
    [
        f"{HEAD}#### Solution\n{CODE}",
        f"{HEAD}> ### Solution\n> secret\n{SOLUTION}",
        f"{HEAD}##### Mistakes:\nsecret\n{SOLUTION}",
        f"{HEAD}**Answer:**\n\nsecret\n{SOLUTION}",
        f"{HEAD}<details><summary>Solution</summary>\nsecret</details>\n{SOLUTION}",
        f"# Teacher's notes\nsecret\n{HEAD}{SOLUTION}",
        f"{HEAD}Like this:\n{CODE}",
        f"{HEAD}### Hints\n- `select  'secret';`\n{SOLUTION}",
        f"{HEAD}<!-- secret\n{SOLUTION}",
    ],
)
def test_a_sheet_that_would_leak_is_refused(sheet, capsys, text):
    sheet(text)
    assert main(["exercises", "week.md", "--handout"]) == 1
    assert not capsys.readouterr().out


def test_comments_are_taken_out_but_not_from_code(sheet):
    notes = f"<!-- secret\n\n## 2. Next year\nQ\n{SOLUTION}-->\n"
    setup = "### Setup\n```/a.xml\n<!-- data -->\n```\n"
    sheet(f"<!-- secret -->\n{HEAD}Skip `<!--` <!-- secret --> lines.\n{notes}{setup}{SOLUTION}")
    handout = handout_text(find_sheet("week"))
    assert "secret" not in handout
    assert "Skip `<!--`  lines." in handout
    assert "<!-- data -->" in handout


@pytest.mark.parametrize("lesson", lessons())
def test_a_lesson_can_be_handed_out(lesson):
    assert "### Solution" not in handout_text(find_sheet(lesson))


def test_the_folder_has_the_files_that_learners_need_and_no_others(sheet, verdict_on, tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("my books.csv", "data/a.txt", "asked.txt", "variant.csv", "secret.txt", "t"):
        (tmp_path / name).write_text("1\n")
    load = "LOAD DATA LOCAL INPATH '{}' INTO TABLE t;".format
    setup = f"CREATE TABLE t (a INT); {load('my books.csv')} {load('${sheet}/data')}"
    parts = {"Setup": setup, "Variant": load("variant.csv"), "Solution": load("asked.txt") + load("secret.txt")}
    sheet(f"{HEAD}Load `asked.txt`.\n" + "".join(f"### {name}\n```\n{code}\n```\n" for name, code in parts.items()))
    assert main(["exercises", "week.md", "--handout", "-o", "out/new"]) == 0
    written = {path.name for path in (tmp_path / "out").rglob("*") if path.is_file()}
    assert written == {"week.md", "my books.csv", "a.txt", "asked.txt"}
    (tmp_path / "my books.csv").unlink()
    verdict = verdict_on("out/new/week.1", "SELECT * FROM t")
    assert (verdict.grade, verdict.first.outcome.rows.row_count) == (Grade.UNCHECKED, 2)


def test_a_handout_never_replaces_the_sheet(sheet, tmp_path):
    sheet(HEAD + SOLUTION)
    assert main(["exercises", "week.md", "--handout", "-o", "."]) == 1
    assert "secret" in (tmp_path / "week.md").read_text()
