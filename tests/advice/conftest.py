"""Watches the tests of this folder, to learn which of the offered fixes they go on to run."""

import inspect
import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

from hive_kernel import HiveError, Session
from hive_kernel.core.notices import Notice
from hive_kernel.planner.advice import Advice
from tests.advice.offers import all_offers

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
    """What tests ran: each `Offer`, and each (file, line) on the stack when a `fix` was made. Its user runs last."""
    if hasattr(request.config, "workerinput"):
        pytest.skip("under xdist, no worker sees all of tests/advice")
    collected = {item.path for item in request.session.items}
    names_tests = any("::" in argument for argument in request.config.args)
    if _deselected or names_tests or not collected.issuperset(FOLDER.glob("test_*.py")):
        pytest.skip("needs all of tests/advice to run")
    return _applied


@pytest.fixture(autouse=True)
def ran(monkeypatch, _applied):
    """Notes what a test runs after it was offered. A test calls this for code that it ran in another way."""
    messages, fixes = [], []

    def recorded(create):
        def create_and_record(message, *arguments, **options):
            create(message, *arguments, **options)
            messages.append(message)
            if isinstance(message, Notice) and message.fix:
                fixes.append((message.fix, set(_stack())))

        return create_and_record

    def applied_by(script):
        yield from (place for fix, stack in fixes if _contains(script, fix) for place in stack)
        for text in set(map(_text, messages)):
            yield from (offer for offer, code in _offers_made_in(text) if _contains(script, code))

    def watched(run, position):
        def run_and_record(*arguments, **options):
            applied = list(applied_by(str(arguments[position])))
            result = run(*arguments, **options)
            _applied.update(applied)
            return result

        return run_and_record

    for kind in (HiveError, Advice, Notice, *Notice.__subclasses__()):
        monkeypatch.setattr(kind, "__init__", recorded(kind.__init__))
    monkeypatch.setattr(Session, "sql", watched(Session.sql, 1))
    monkeypatch.setattr(subprocess, "run", watched(subprocess.run, 0))  # Some fixes are shell commands.
    return lambda code: _applied.update(applied_by(code))


def _text(message):
    return f"{message.text} {message.fix}" if isinstance(message, Advice) else str(message)


@cache
def _offers_made_in(text):
    return [(offer, code) for offer in all_offers() if (code := offer.made_in(text))]


def _contains(script, code):
    return re.search(".+".join(map(re.escape, code.rstrip(";").split("..."))), script, re.DOTALL | re.IGNORECASE)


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
