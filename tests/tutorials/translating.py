"""Assembling a translated notebook from the English one, which gives it its code and outputs, and runs nothing."""

import ast
import copy
import re
from pathlib import Path

import nbformat

from hive_kernel import classroom
from hive_kernel.classroom.judging import Grade
from hive_kernel.classroom.languages import Language, blocks_of, find_language
from hive_kernel.classroom.learner import Learner
from hive_kernel.classroom.sheets import find_sheet, lessons
from hive_kernel.display.export import exportable
from tests.tutorials.running import CONTENTS, FOLDER, TUTORIALS, read

NOTEBOOKS = [CONTENTS, *TUTORIALS]
LANGUAGES = [Language.read(path) for path in sorted(FOLDER.glob("translations/*.toml"))]
NOTE = "This page is model-translated. The messages of Hive and the words in pictures stay in English. [English]({})"

_COMMENT = re.compile(r"(?m)(?:(?<=-- )|(?<=^# )).+")
_LINK_TO_A_LESSON = re.compile(r"(?<=\]\()(\d\w+)\.ipynb")
_EXERCISE_LINE = re.compile(r"%%?exercise\b *(\S*)")


def path_in(language, path):
    return path.with_name(language.notebook_name(path.stem))


def translated(path, language):
    notebook = copy.deepcopy(read(path))
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            prose = language.markdown(cell.source)
            cell.source = _LINK_TO_A_LESSON.sub(lambda link: language.notebook_name(link[1]), prose)
            continue
        cell.source = _COMMENT.sub(lambda comment: language.text(comment[0]), cell.source)
        if line := _EXERCISE_LINE.match(cell.source):
            cell.source = f"{line[0]} --lang {language.code}{cell.source[line.end() :]}"
            if cell.outputs:
                card = Learner(find_language(language.code)).ask(line[1])
                data = {"text/html": exportable(card.html), "text/plain": card.text}
                cell.outputs = [nbformat.v4.new_output("display_data", data)]
    title, _, rest = notebook.cells[0].source.partition("\n\n")
    notebook.cells[0].source = f"{title}\n\n> {language.say(NOTE, path.name)}\n\n{rest}"
    return notebook


def texts_of_notebooks():
    """Each paragraph and comment that needs a translation, in order."""
    yield NOTE
    for cell in (cell for path in NOTEBOOKS for cell in read(path).cells):
        yield from _prose_in(cell.source) if cell.cell_type == "markdown" else _COMMENT.findall(cell.source)


def texts_of_exercises():
    """Each message of the checker, and each paragraph of the lessons' exercises."""
    yield from map(str, Grade)
    for path in sorted(Path(classroom.__file__).parent.glob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Call(func=ast.Name(id="Message") | ast.Attribute(attr="say"), args=[template, *_]):
                    choices = [template.body, template.orelse] if isinstance(template, ast.IfExp) else [template]
                    yield from (each.value for each in choices if isinstance(each, ast.Constant))
    for sheet in map(find_sheet, lessons()):
        yield sheet.title
        for exercise in sheet.exercises.values():
            yield exercise.title
            passages = exercise.solution, exercise.variant, *exercise.mistakes
            for markdown in (exercise.question, *exercise.hints, *(each.prose for each in passages)):
                yield from _prose_in(markdown)
            yield from (check.text for check in exercise.checks)


def _prose_in(markdown):
    return [block for block, is_code in blocks_of(markdown) if not is_code]
