"""Each tutorial, run twice on its own live kernel, and once on each other Hive's.

A cell tagged `trap` must get a hint or an error, and one tagged `raises-exception` must fail.
"""

import re
from typing import NamedTuple

import nbformat
import pytest

from hive_kernel.classroom.sheets import find_sheet, lessons
from tests.tutorials.running import CONTENTS, FOLDER, KERNELS, TUTORIALS, code_cells, kernel_for, read
from tests.tutorials.save import settled

BINDER_MEMORY = 1_000_000_000
HINT = re.compile(r'class="[^"]*\bhq-(?:notice|warning)\b')
TABLE = re.compile(r"<table>.*?</table>", re.DOTALL)
FIELD = re.compile(r"<t[dh]\b[^>]*>(.*?)</t[dh]>", re.DOTALL)
each_tutorial = pytest.mark.parametrize("path", TUTORIALS, ids=lambda path: path.stem)


class Runs(NamedTuple):
    saved: nbformat.NotebookNode
    first: nbformat.NotebookNode
    second: nbformat.NotebookNode
    peak_memory: int


@pytest.fixture(scope="module", params=TUTORIALS, ids=lambda path: path.stem)
def runs(request, tmp_path_factory):
    with kernel_for(request.param, tmp_path_factory.mktemp("tutorial")) as kernel:
        first, second = settled(kernel.run_all()), settled(kernel.run_all())
    return Runs(read(request.param), first, second, kernel.peak_memory)


def html_of(cell):
    return "".join(output.data.get("text/html", "") for output in cell.outputs if "data" in output)


def has_tag(cell, tag):
    return tag in cell.metadata.get("tags", ())


def fails(cell):
    return any(output.output_type == "error" or output.get("name") == "stderr" for output in cell.outputs)


def tables_in(cell):
    """Not an explorer's, which may show bytes that differ between versions of a library."""
    tables = [] if "%explore" in cell.source else TABLE.findall(html_of(cell))
    return [[re.sub("<[^>]*>", "", field) for field in FIELD.findall(table)] for table in tables]


def tables_of(notebook):
    return [tables_in(cell) for cell in code_cells(notebook)]


def shown_by(cell):
    return tables_in(cell), fails(cell), bool(HINT.search(html_of(cell)))


def test_only_traps_get_hints_or_errors(runs):
    for notebook in (runs.saved, runs.first, runs.second):
        for cell in code_cells(notebook):
            assert fails(cell) == has_tag(cell, "raises-exception"), cell.source
            assert bool(fails(cell) or HINT.search(html_of(cell))) == has_tag(cell, "trap"), cell.source


def test_the_saved_rows_are_those_of_any_run(runs):
    """The prose speaks of these rows. Where they change, read it again, and run `tests.tutorials.save`."""
    assert tables_of(runs.first) == tables_of(runs.saved)
    assert tables_of(runs.second) == tables_of(runs.saved)


@each_tutorial
@pytest.mark.parametrize("version", KERNELS)
def test_another_hive_shows_the_same_or_the_prose_says_that_it_differs(path, version, tmp_path):
    """A cell is tagged `differs-in-4` if its rows, hint or error do, and then the text beside it names that Hive."""
    saved = read(path)
    with kernel_for(path, tmp_path, version) as kernel:
        run = settled(kernel.run_all())
    pairs = [(at, cell) for at, cell in enumerate(saved.cells) if cell.cell_type == "code"]
    differing = [at for at, cell in pairs if shown_by(cell) != shown_by(run.cells[at])]
    assert [saved.cells[at].source for at in differing] == [
        cell.source for _, cell in pairs if has_tag(cell, f"differs-in-{version}")
    ]
    for at in differing:
        prose = " ".join(cell.source for cell in saved.cells[at - 1 : at + 2] if cell.cell_type == "markdown")
        assert re.search(rf"Hive (?:3\.1 and )?{re.escape(version)}\b", prose), saved.cells[at].source


def test_the_kernel_fits_in_binder(runs):
    assert 0 < runs.peak_memory < BINDER_MEMORY


def test_nothing_of_the_machine_or_the_moment_is_kept(runs, tmp_path_factory):
    for notebook in (runs.saved, runs.first):
        nbformat.validate(notebook)
        text = nbformat.writes(notebook)
        assert tmp_path_factory.getbasetemp().name not in text
        assert not re.findall(r"\d ms\b|\b[0-9a-f]{32}\b|<style>\.hq|widget-view", text)
        assert len(text) < 600_000  # Each picture is there twice, for the sanitized export.


@each_tutorial
def test_a_lesson_asks_for_predictions_draws_and_ends_with_its_exercises(path):
    notebook = read(path)
    cells = code_cells(notebook)
    exercises = [each.name for each in find_sheet(str(int(path.name[:2]))).exercises.values()]
    assert any("**Predict:**" in cell.source for cell in notebook.cells)
    assert any("<img" in html_of(cell) for cell in cells)
    assert [cell.source.split()[1] for cell in cells if cell.source.startswith("%%exercise")] == exercises
    assert exercises[-1] in html_of(cells[-1])
    assert any("`%exercise`" in cell.source for cell in notebook.cells)


@each_tutorial
def test_links_lead_somewhere(path):
    prose = "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")
    targets = re.findall(r"\]\(([^)#]+)", prose)
    assert CONTENTS.name in targets
    assert [target for target in targets if not (FOLDER / target).exists()] == []


def test_the_contents_list_a_tutorial_for_each_lesson():
    listed = re.findall(r"\((\d\w+\.ipynb)\)", "\n".join(cell.source for cell in read(CONTENTS).cells))
    assert listed == [path.name for path in TUTORIALS]
    assert len(listed) == len(lessons())
