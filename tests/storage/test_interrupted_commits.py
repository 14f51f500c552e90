"""Whenever SIGINT arrives, what is reported is what happened."""

import os
import signal
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from hive_kernel import HiveError, Session, cli
from hive_kernel.storage.metastore import catalog_file
from hive_kernel.storage.metastore.catalog_file import CatalogFile
from hive_magics import magic
from tests.hardening.sweeping import Sweep

SETUP = """
CREATE TABLE t AS SELECT 0 AS n;
CREATE TABLE p (n INT) PARTITIONED BY (k INT);
CREATE TABLE acid (n INT, k INT) CLUSTERED BY (k) INTO 1 BUCKETS STORED AS ORC TBLPROPERTIES ('transactional' = 'true');
INSERT INTO acid VALUES (0, 0)
"""
INSERT, COUNT = "INSERT INTO t VALUES (1)", "SELECT count(*) FROM t"


@pytest.fixture(autouse=True)
def quick_and_impatient(session, monkeypatch):
    """A lock that an interrupt has left held fails the test at once."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    monkeypatch.setattr(catalog_file, "_DURABILITY", ("synchronous = OFF", "journal_mode = MEMORY"))
    monkeypatch.setattr(catalog_file, "MAX_WAIT_SECONDS", 0)
    session.sql(SETUP)


def sweep(attempt, state, first_function):
    """`attempt` tells whether it reported success, which must be whether the state has changed."""
    steps, outcomes, kept = Sweep(first_function), [], []
    while not outcomes or steps.step:
        before = state()
        succeeded = steps.run(attempt, len(outcomes), kept)
        assert (state() != before) == succeeded, steps.step
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler, steps.step
        outcomes.append(succeeded)
    assert min(outcomes.count(True), outcomes.count(False)) > 3


@pytest.fixture
def seen_by_another(tmp_path):
    with Session(tmp_path / "warehouse", samples=False) as other:
        yield lambda query: other.sql(query).to_text()


@pytest.mark.parametrize(
    ("statement", "query", "first_function"),
    [
        ("INSERT OVERWRITE TABLE t SELECT n + 1 FROM t", "SELECT * FROM t", "run_planned"),
        ("INSERT INTO p PARTITION (k = {}) VALUES (1)", "SHOW PARTITIONS p", "_exclude_readers"),
        ("CREATE TABLE c{} AS SELECT 1 AS n", "SHOW TABLES", "flush_changes"),
        ("UPDATE acid SET n = n + 1", "SELECT * FROM acid", "flush_changes"),
        ("ALTER TABLE acid COMPACT 'major'", "SHOW COMPACTIONS", "keeping_views_fresh"),
        ("ALTER TABLE t SET TBLPROPERTIES ('n' = '{}')", "SHOW TBLPROPERTIES t ('n')", "writing"),
        ("dfs -touchz /file{}", "dfs -ls /", "flush_changes"),
    ],
)
def test_a_session_raises_only_if_nothing_was_written(session, seen_by_another, statement, query, first_function):
    def attempt(number, kept):
        try:
            return session.sql(statement.format(number)) is not None
        except KeyboardInterrupt as interrupt:
            kept.append(interrupt)  # As IPython keeps the last, with its frames.
            return False

    sweep(attempt, lambda: seen_by_another(query), first_function)


def test_a_cell_says_interrupted_only_if_nothing_was_written(seen_by_another, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(magic, "show", lambda result, view: shown.append(result.summary))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython puts its own there.
    magics = magic.HiveMagics(InteractiveShell.instance(config=Config(HistoryManager={"enabled": False})))
    magics.warehouse = str(tmp_path / "warehouse")

    def attempt(number, kept):
        shown.clear()
        try:
            magics.run(INSERT)
        except HiveError as error:
            assert "interrupted" in str(error)
            assert not shown
            return False
        return shown == ["Wrote 1 row to default.t"]

    try:
        sweep(attempt, lambda: seen_by_another(COUNT), "flush_changes")
    finally:
        magics.session.close()
        InteractiveShell.clear_instance()


def test_the_command_exits_with_130_only_if_nothing_was_written(seen_by_another, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HIVE_KERNEL_WAREHOUSE", str(tmp_path / "warehouse"))

    def attempt(number, kept):
        return {0: True, cli.INTERRUPTED: False}[cli.main(["-e", INSERT])]

    sweep(attempt, lambda: seen_by_another(COUNT), "flush_changes")


@pytest.fixture
def too_late(monkeypatch):
    commit = CatalogFile.commit
    monkeypatch.setattr(CatalogFile, "commit", lambda self: (commit(self), signal.raise_signal(signal.SIGINT)))


@pytest.mark.usefixtures("too_late")
def test_an_interrupt_that_is_too_late_stops_the_rest_of_the_script(session, rows):
    results = session.run(f"{INSERT}; {INSERT}")
    assert "too late" in next(results).notices[0].text
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    with pytest.raises(KeyboardInterrupt):
        next(results)
    with pytest.raises(KeyboardInterrupt):
        session.sql(f"{INSERT}; {INSERT}")
    assert rows(COUNT) == ["3"]


@pytest.mark.usefixtures("too_late")
def test_making_the_samples_does_not_shield_the_query_that_asked_for_them(tmp_path):
    with Session(tmp_path / "fresh") as session, pytest.raises(KeyboardInterrupt):
        session.sql("SELECT * FROM samples.staff")
