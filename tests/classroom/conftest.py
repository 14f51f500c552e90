import pytest

from hive_kernel.classroom.judging import judge
from hive_kernel.classroom.model import SQL, Block
from hive_kernel.classroom.sheets import find_exercise
from tests.notebook.conftest import cell, shell

__all__ = ["cell", "shell"]


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    """Saves Markdown as `week.md` in the working directory."""
    monkeypatch.chdir(tmp_path)
    return lambda text: (tmp_path / "week.md").write_text(text, encoding="utf-8")


@pytest.fixture
def verdict_on():
    return lambda name, script: judge(find_exercise(name), [Block(SQL, script)])
