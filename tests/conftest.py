import signal

import pytest

from hive_kernel import Session
from hive_kernel.core.tuning import tuning
from tests.installed.wheel import installed  # noqa: F401  # a fixture for every folder
from tests.oracle.replay import TIMEZONE


def pytest_configure():
    """A shell starts a background job with Ctrl-C ignored, and the tests of interrupts would wait forever."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def recorded_time_zone(monkeypatch):
    monkeypatch.setenv("TZ", TIMEZONE)


@pytest.fixture
def tune(monkeypatch):
    """Sets thresholds until the test ends, as in `tune(batch_rows=3)`."""

    def tune(**thresholds):
        for name, value in thresholds.items():
            monkeypatch.setattr(tuning, name, value)

    return tune


@pytest.fixture
def session(tmp_path, monkeypatch):
    """A session on an empty warehouse, whose working directory is `tmp_path`."""
    monkeypatch.chdir(tmp_path)
    with Session(tmp_path / "warehouse", samples=False) as opened:
        yield opened


@pytest.fixture
def rows(session):
    """Runs a script and gives the lines that its last statement prints."""
    return lambda script: session.sql(script).to_text().split("\n")[:-1]
