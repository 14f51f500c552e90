"""`python start.py` opens the notebook in which a cell last ran."""

import pytest

import start
from tests.tutorials.running import TUTORIALS, kernel_for


@pytest.fixture
def bookmark(tmp_path, monkeypatch):
    monkeypatch.setattr(start, "BOOKMARK", tmp_path / "bookmark")
    monkeypatch.setenv("HIVE_KERNEL_BOOKMARK", "")  # so that it is put back
    return start.BOOKMARK


def test_a_kernel_leaves_the_bookmark_that_the_next_start_follows(bookmark, tmp_path, monkeypatch):
    commands = []
    monkeypatch.setattr(start, "install", lambda extra: None)
    monkeypatch.setattr(start, "run", lambda *command: commands.append(command))
    start.main([])
    monkeypatch.setenv("JPY_SESSION_NAME", str(TUTORIALS[9]))
    with kernel_for(TUTORIALS[9], tmp_path) as kernel:
        kernel.run_all()
    start.main([])
    assert [command[-1].partition("=")[2] for command in commands] == [
        "/lab/tree/tutorials/01_first_queries.ipynb",
        "/lab/tree/tutorials/10_rows_and_columns.ipynb",
    ]


@pytest.mark.parametrize("text", [b"", b"tutorials/gone.ipynb", b"\0\xff", b"/"])
def test_a_bookmark_that_leads_nowhere_opens_the_first_lesson(bookmark, text):
    bookmark.write_bytes(text)
    assert start.ROOT / start.notebook_to_open() == TUTORIALS[0]


def test_a_notebook_outside_the_project_is_not_opened(bookmark, tmp_path):
    (tmp_path / "other.ipynb").touch()
    bookmark.write_bytes(bytes(tmp_path / "other.ipynb"))
    assert start.notebook_to_open() == start.FIRST_LESSON
