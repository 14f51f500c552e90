"""Watches the tests of this folder, to learn which of the fixes that notices offer they go on to run."""

import inspect
import re
import subprocess
from pathlib import Path

import pytest

from hive_kernel import HiveError, Session
from hive_kernel.core.notices import Notice

FOLDER = Path(__file__).parent
_deselected = []


def pytest_deselected(items):
    _deselected.extend(item for item in items if item.path.parent == FOLDER)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: "applied_fixes" in getattr(item, "fixturenames", ()))


@pytest.fixture(scope="session")
def _applied():
    return set()


@pytest.fixture
def applied_fixes(request, _applied):
    """Each (file, line) that was on the stack when a fix was made which a test then ran. Its user runs last."""
    collected = {item.path for item in request.session.items}
    names_tests = any("::" in argument for argument in request.config.args)
    if _deselected or names_tests or not collected.issuperset(FOLDER.glob("test_*.py")):
        pytest.skip("needs all of tests/advice to run")
    return _applied


@pytest.fixture(autouse=True)
def _watch_fixes(monkeypatch, _applied):
    offered = []

    def recorded(create):
        def create_and_record(notice, *arguments, **options):
            create(notice, *arguments, **options)
            if notice.fix:
                pattern = ".+".join(map(re.escape, notice.fix.rstrip(";").split("...")))
                offered.append((pattern, set(_stack())))

        return create_and_record

    def watched(run, position):
        def run_and_record(*arguments, **options):
            text = str(arguments[position])
            places = [place for pattern, stack in offered if re.search(pattern, text, re.DOTALL) for place in stack]
            result = run(*arguments, **options)
            _applied.update(places)
            return result

        return run_and_record

    for kind in (Notice, *Notice.__subclasses__()):
        monkeypatch.setattr(kind, "__init__", recorded(kind.__init__))
    monkeypatch.setattr(Session, "sql", watched(Session.sql, 1))
    monkeypatch.setattr(subprocess, "run", watched(subprocess.run, 0))  # Some fixes are shell commands.


def _stack():
    frame = inspect.currentframe()
    while frame := frame.f_back:
        yield frame.f_code.co_filename, frame.f_lineno


@pytest.fixture
def advice_on(session):
    """A script's notices, or the hint of its error."""

    def advice(script):
        try:
            return " ".join(map(str, session.sql(script).notices))
        except HiveError as error:
            return error.hint or ""

    return advice
