"""A translation keeps up with the English, and shares its code, its warehouse and its progress."""

import re
from string import Formatter

import nbformat
import pytest

from hive_kernel.classroom.grading import grade_notebook
from hive_kernel.classroom.languages import find_language, on_one_line
from hive_kernel.classroom.sheets import MARKDOWN, find_exercise
from tests.tutorials.running import FOLDER, TUTORIALS, code_cells, read
from tests.tutorials.save import settled
from tests.tutorials.translating import (
    LANGUAGES,
    NOTEBOOKS,
    path_in,
    texts_of_exercises,
    texts_of_notebooks,
    translated,
)

CHINESE = re.compile(r"[\u4e00-\u9fff]")
CATALOGS = [
    *(pytest.param(each, texts_of_notebooks, id=f"lessons-{each.code}") for each in LANGUAGES),
    *(pytest.param(find_language(each.code), texts_of_exercises, id=f"exercises-{each.code}") for each in LANGUAGES),
]


@pytest.mark.parametrize(("language", "texts"), CATALOGS)
def test_each_english_text_is_translated_and_no_other(language, texts):
    """Where this fails, change both `en` and its translation in the `translations/` file."""
    english = set(map(on_one_line, texts()))
    assert {"untranslated": english - language.texts.keys(), "outdated": language.texts.keys() - english} == {
        "untranslated": set(),
        "outdated": set(),
    }


def what_must_survive(markdown):
    """Code, links, the fields of a message and the shape of a table; and any `**` that Markdown did not take."""
    tokens = MARKDOWN.parse(markdown)
    inline = [child for token in tokens for child in token.children or ()]
    prose = "".join(each.content for each in inline if each.type == "text")
    return (
        {each.content for each in inline if each.type == "code_inline"},
        {each.attrs["href"] for each in inline if each.type == "link_open" and "zh_" not in each.attrs["href"]},
        [spec for _, field, spec, _ in Formatter().parse(prose) if field is not None],
        [token.tag for token in tokens],
        "**" in prose,
    )


@pytest.mark.parametrize(("language", "texts"), CATALOGS)
def test_a_translation_has_the_same_code_links_and_shape(language, texts):
    assert [each for each in texts() if what_must_survive(language.text(each)) != what_must_survive(each)] == []


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda each: each.code)
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_the_saved_notebook_is_the_one_that_would_be_assembled(path, language):
    """Where this fails, run `python -m tests.tutorials.save --no-run`."""
    saved = read(path_in(language, path))
    assert saved == settled(translated(path, language))
    nbformat.validate(saved)
    prose = "\n".join(cell.source for cell in saved.cells if cell.cell_type == "markdown")
    assert "model-translated" in prose
    assert [target for target in re.findall(r"\]\(([^)#]+)", prose) if not (FOLDER / target).exists()] == []


def chinese_cell(name):
    cells = code_cells(read(path_in(find_language("zh"), TUTORIALS[int(name.split(".")[0]) - 1])))
    return next(cell.source for cell in cells if cell.source.startswith(f"%%exercise {name} "))


def test_a_chinese_cell_is_answered_in_chinese_and_counts_in_english(cell):
    def text(code):
        return cell(code)[0]["text/plain"]

    exercise, start = find_exercise("3.1"), chinese_cell("3.1")
    wrong = text(f"{start}\n{exercise.mistakes[0].blocks[0].text}")
    assert "✗ 还不对。 结果正确，但有 1 项要求未满足。" in wrong
    assert "✗ 读取一个分区：实际读取 7 个" in wrong
    assert "每一天的文件都得打开" in wrong
    assert "提示 1/2" in text("%hint")
    assert exercise.solution.blocks[0].text.strip() in text("%solution")
    assert "✓ 正确。" in text(f"{start}\n{exercise.solution.blocks[0].text}")
    assert re.search(r"分区 +1 / 4", text("%exercise"))
    assert re.search(r"Partitions +1 of 4", text("%exercise --lang en"))
    assert not CHINESE.search(text("%exercise 3.1"))


def test_a_new_cell_is_in_its_notebooks_language(cell, monkeypatch):
    monkeypatch.setenv("JPY_SESSION_NAME", str(FOLDER / "zh_03_partitions.ipynb"))
    assert "提示 1/2" in cell("%hint 3.1")[0]["text/plain"]


@pytest.mark.parametrize("line", ["--lang", "--lang ../zh", "--lang zh 3.1"])
def test_an_unknown_language_is_refused(cell, line):
    with pytest.raises(Exception, match="takes en or zh"):
        cell(f"%exercise {line}")


def test_the_list_of_lessons_links_the_notebooks_that_are_there(cell, tmp_path):
    (tmp_path / "zh_03_partitions.ipynb").touch()
    assert re.findall(r'href="(.*?)"', cell("%exercise --lang zh")[0]["text/html"]) == ["zh_03_partitions.ipynb"]


def test_a_chinese_notebook_is_graded(tmp_path):
    exercise = find_exercise("1.2")
    answer = nbformat.v4.new_code_cell(f"{chinese_cell('1.2')}\n{exercise.solution.blocks[0].text}")
    nbformat.write(nbformat.v4.new_notebook(cells=[answer]), tmp_path / "li.ipynb")
    assert grade_notebook(tmp_path / "li.ipynb", [exercise], seconds=120).grades == {"1.2": "right"}
