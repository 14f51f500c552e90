import csv
import io

import nbformat
import pytest

from hive_kernel.classroom.grading import Report, grade_notebook, write_csv
from hive_kernel.classroom.model import SheetError
from hive_kernel.classroom.sheets import exercises_named
from hive_kernel.cli import main

SHEET = "## 1. One\nQ\n### Solution\n```\nSELECT count(*) FROM staff\n```\n"
SHEET += "## 2. Two\nQ\n### Solution\n```\nSELECT 2\n```\n"


def hand_in(path, cells, kernel="hive"):
    path.parent.mkdir(parents=True, exist_ok=True)
    praise = [nbformat.v4.new_output("display_data", {"text/plain": "✓ Right."})]
    cells = [nbformat.v4.new_code_cell(code, outputs=praise) for code in cells]
    metadata = {"kernelspec": {"name": kernel, "display_name": kernel}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), path)


def test_a_folder_is_graded_by_the_teachers_sheet(sheet, tmp_path, monkeypatch):
    sheet(SHEET)
    monkeypatch.setenv("HIVE_KERNEL_WAREHOUSE", str(tmp_path / "teachers-own"))
    folder = tmp_path / "in"
    ada = ["CREATE TABLE t (a INT); oops", "CREATE TEMPORARY MACRO two() 2", "%%exercise week.1\nSELECT 0"]
    ada += ["%%exercise week.1\nSELECT count(*) FROM staff", "%%exercise a/week.2\nSELECT two()"]
    hand_in(folder / "ada.ipynb", [*ada, "%%exercise week.2\n-- again", "%%exercise 1.2\nSELECT nope"])
    bo = ["input()", "from helper import two\ns = %hive\ns.udf(two)", "%%exercise week.2\nSELECT two(1)"]
    hand_in(folder / "bo/work.ipynb", [*bo, "%%exercise week.1\nSELECT 14", "%%exercise 1.2\nSELECT 1"], "py")
    (folder / "bo/helper.py").write_text("def two(x: int) -> int:\n    return 2\n")
    (folder / "bo/week.md").write_text(SHEET.replace("count(*) FROM staff", "14"))
    hand_in(folder / ".ipynb_checkpoints/ada.ipynb", [])
    hand_in(folder / "empty.ipynb", [])
    (folder / "=broken.ipynb").write_text('{"cells": [1]}')
    before = sorted(folder.rglob("*"))

    assert main(["grade", "in", "week.md", "1.2", "-o", "marks.csv"]) == 0

    assert list(csv.reader((tmp_path / "marks.csv").read_text(encoding="utf-8-sig").splitlines())) == [
        ["notebook", "score", "out of", "exercise week.1", "exercise week.2", "exercise 1.2", "notes"],
        ["'=broken.ipynb", "0", "3", "not run", "not run", "not run", "it is not a notebook"],
        ["ada.ipynb", "2", "3", "right", "right", "error", ""],
        ["bo/work.ipynb", "1", "3", "wrong on the variant", "right", "wrong", ""],
        ["empty.ipynb", "0", "3", *["unanswered"] * 3, "it has no cell for any of these exercises"],
    ]
    assert sorted(folder.rglob("*")) == before
    assert not (tmp_path / "teachers-own").exists()


def test_a_notebook_of_another_hives_kernel_is_read_as_hiveql(sheet, tmp_path):
    sheet(SHEET)
    hand_in(tmp_path / "a.ipynb", ["CREATE TEMPORARY MACRO two() 2", "%%exercise week.2\nSELECT two()"], "hive4")
    assert grade_notebook(tmp_path / "a.ipynb", exercises_named("week.2"), 300) == Report({"week.2": "right"})


def test_a_sheets_files_are_found_and_a_renamed_sheet_is_matched(sheet, tmp_path):
    (tmp_path / "n.txt").write_text("2\n")
    load = "CREATE TABLE n (a INT); LOAD DATA LOCAL INPATH 'n.txt' INTO TABLE n"
    sheet(f"### Setup\n```\n{load}\n```\n{SHEET}{SHEET.replace('## 1', '## 3').replace('## 2', '## 4')}")
    cells = ["%%exercise Week.2\nSELECT a FROM n", "%%exercise week (1).4\nSELECT 0", "%%exercise wk.1\nSELECT 1"]
    hand_in(tmp_path / "in/a.ipynb", [*cells, "%%exercise 1.1\nSELECT 1"])
    report = grade_notebook(tmp_path / "in/a.ipynb", exercises_named("week"), 600)
    assert list(report.grades.values()) == ["unanswered", "right", "unanswered", "wrong"]
    assert report.notes == ["cell 3 has an answer that matches none of these exercises"]


def test_a_sheet_that_breaks_in_a_learners_kernel_stops_the_grading(sheet, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HIVE_KERNEL_TEACHER", "only here")
    sheet(f"### Setup\n```python\nimport os\nos.environ['HIVE_KERNEL_TEACHER']\n```\n{SHEET}")
    hand_in(tmp_path / "in/a.ipynb", ["%%exercise week.2\nSELECT 2"])
    assert main(["grade", "in", "week.2", "-o", "marks.csv", "--seconds", "600"]) == 1
    messages = capsys.readouterr().err
    assert "the setup fails" in messages
    assert "week.2: no variant changes its rows" in messages
    assert not (tmp_path / "marks.csv").exists()


def test_a_solution_that_outlasts_a_cell_stops_the_grading(sheet, tmp_path):
    sheet("## 1. One\nQ\n### Solution\n```python\nimport time\ntime.sleep(600)\n```\n```\nSELECT 2\n```\n")
    hand_in(tmp_path / "a.ipynb", ["%%exercise week.1\nSELECT 2"])
    with pytest.raises(SheetError, match="its own solution ran out of time"):
        grade_notebook(tmp_path / "a.ipynb", exercises_named("week.1"), 1)


def test_an_answer_that_ends_its_kernel_is_the_learners_error(sheet, tmp_path):
    sheet(SHEET)
    declare = "import os\ns = %hive\n@s.udf\ndef stop(x: int) -> int:\n    os._exit(1)"
    hand_in(tmp_path / "a.ipynb", [declare, "%%exercise week.2\nSELECT stop(1)"], "py")
    marks = grade_notebook(tmp_path / "a.ipynb", exercises_named("week.2"), 300)
    assert marks == Report({"week.2": "error"}, ["cell 2 ended its kernel"])


def test_answers_after_a_cell_that_ends_its_kernel_still_count(sheet, tmp_path):
    sheet(SHEET)
    hand_in(tmp_path / "a.ipynb", ["%%python\nimport os\nos._exit(1)", "%%exercise week.2\nSELECT 2"])
    marks = grade_notebook(tmp_path / "a.ipynb", exercises_named("week.2"), 300)
    assert marks == Report({"week.2": "right"}, ["cell 1 ended its kernel"])


def test_a_notebook_that_never_ends_is_stopped(sheet, tmp_path):
    sheet(SHEET)
    hand_in(tmp_path / "a.ipynb", ["%%python\nwhile True: print(1)", "%%exercise week.2\nSELECT 2"])
    marks = grade_notebook(tmp_path / "a.ipynb", exercises_named("week.2"), 1)
    assert marks == Report({"week.2": "not run"}, ["cell 1 ran out of time", "the time was up before cell 2"])


@pytest.mark.parametrize("contents", [b"", b"\xff\xfe\x00", b"[]", b"[" * 100_000, b'{"worksheets": []}'], ids=len)
def test_what_is_not_a_notebook_gets_a_note(tmp_path, contents):
    (tmp_path / "a.ipynb").write_bytes(contents)
    assert grade_notebook(tmp_path / "a.ipynb", exercises_named("1.1"), 1).notes == ["it is not a notebook"]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@a", " =1", "\t=1", "\r=1", "a;=1", "a\n=1", 'a;"=1'])
@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_is_a_formula(name, delimiter):
    write_csv(stream := io.StringIO(), [], [(name, Report({}))])
    cells = [cell for row in csv.reader(stream.getvalue().splitlines(), delimiter=delimiter) for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


def test_old_marks_are_never_replaced(sheet, tmp_path):
    sheet(SHEET)
    hand_in(tmp_path / "a.ipynb", [])
    (tmp_path / "marks.csv").write_text("by hand")
    with pytest.raises(SystemExit):
        main(["grade", ".", "week.2", "-o", "marks.csv"])
    assert (tmp_path / "marks.csv").read_text() == "by hand"


def test_a_handout_cannot_grade(sheet, tmp_path, capsys):
    sheet("## 1. One\nQ")
    hand_in(tmp_path / "a.ipynb", [])
    assert main(["grade", ".", "week.md"]) == 1
    assert "it has no solution" in capsys.readouterr().err
