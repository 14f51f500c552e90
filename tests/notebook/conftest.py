import os
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from hive_kernel import Session


@pytest.fixture(scope="package")
def sampled(tmp_path_factory):
    """A session with the samples, for tests that change nothing."""
    with Session(tmp_path_factory.mktemp("sampled")) as session:
        session.sql("USE samples")
        yield session


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """IPython in this process, with the magics loaded."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", os.fspath(tmp_path / "ipython"))
    monkeypatch.delenv("HIVE_KERNEL_WAREHOUSE", raising=False)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython puts its own there.
    ipython = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    ipython.run_line_magic("load_ext", "hive_kernel")
    yield ipython
    ipython.run_line_magic("hive", "").close()
    InteractiveShell.clear_instance()


@pytest.fixture
def cell(shell):
    """Runs a cell, raises its error, and gives the data of each output."""

    def run(code):
        with capture_output() as captured:
            outcome = shell.run_cell(code, store_history=True)
        outcome.raise_error()
        return [output.data for output in captured.outputs]

    return run
