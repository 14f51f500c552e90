"""An interrupt reaches only the main thread, and only between calls into a library."""

import _thread
import multiprocessing
import sqlite3
import threading
import time

import pytest

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.java.regex import Matcher
from hive_kernel.core import cancellation
from hive_kernel.core.cancellation import run_cancellable
from hive_kernel.core.datatypes import INT
from hive_kernel.executor import sinks, sort
from hive_kernel.storage.formats import text
from hive_kernel.storage.formats.text import TextFile


class StuckCall:
    """Stands for a library's call that is interrupted, and goes on regardless until it is released."""

    def __init__(self, monkeypatch, owner, name):
        self._released, self._ended, original = threading.Event(), threading.Event(), getattr(owner, name)

        def call(*arguments):
            monkeypatch.setattr(owner, name, original)
            _thread.interrupt_main()
            self._released.wait(60)
            try:
                return original(*arguments)
            finally:
                self._ended.set()

        monkeypatch.setattr(owner, name, call)

    def finish(self):
        assert not self._ended.is_set()
        self._released.set()
        assert self._ended.wait(60)


@pytest.mark.parametrize(
    ("owner", "name"), [(TextFile, "read"), (sort, "sort_order"), (TextFile, "write")], ids=["read", "sort", "write"]
)
def test_an_interrupt_does_not_wait_for_a_library_and_what_it_left_changes_nothing(
    rows, monkeypatch, tune, owner, name
):
    rows("CREATE TABLE t AS SELECT explode(array(2, 1)) AS n; CREATE TABLE sorted (n INT)")
    tune(max_inline_rows=0)
    stuck = StuckCall(monkeypatch, owner, name)
    with pytest.raises(KeyboardInterrupt):
        rows("INSERT INTO sorted SELECT n FROM t ORDER BY n")
    rows("INSERT OVERWRITE TABLE t VALUES (8), (7); INSERT INTO sorted SELECT n FROM t ORDER BY n")
    stuck.finish()
    assert rows("INSERT INTO sorted VALUES (9); SELECT * FROM sorted") == ["7", "8", "9"]
    assert rows("SELECT * FROM t") == ["8", "7"]


@pytest.mark.parametrize(
    ("query", "is_brief"),
    [
        ("SELECT a.s, count(*) FROM t a JOIN t b ON a.s < b.s GROUP BY a.s", True),
        ("SELECT 1 FROM t a, t b, t c, t d, t e", False),
        ("SELECT upper(repeat(s, 9)) FROM t", False),
        ("SELECT concat(s, space(5000)) FROM t", False),
        ("SELECT explode(split(s, '')) FROM t", False),
        ("SELECT * FROM packed", False),
        ("SELECT * FROM zipped", False),
    ],
)
def test_only_a_plan_that_cannot_take_long_stays_on_the_callers_thread(rows, monkeypatch, query, is_brief):
    rows(
        "CREATE TABLE t AS SELECT explode(array('one', 'two', 'three', 'four')) AS s;"
        "CREATE TABLE packed STORED AS ORC AS SELECT * FROM t;"
        "SET hive.exec.compress.output=true; CREATE TABLE zipped AS SELECT * FROM t"
    )
    threads, outputs = [], sinks._outputs
    monkeypatch.setattr(sinks, "_outputs", lambda *of: threads.append(threading.current_thread()) or outputs(*of))
    rows(query)
    assert (threads == [threading.current_thread()]) == is_brief


@pytest.mark.parametrize("most_brief_rows", [0, 10**6])
def test_a_python_function_runs_on_the_callers_thread_however_many_read(
    session, rows, monkeypatch, tune, most_brief_rows
):
    monkeypatch.setattr(text, "SPLIT_BYTES", 100)
    tune(max_inline_rows=most_brief_rows)
    rows("CREATE TABLE t AS SELECT n FROM (SELECT posexplode(split(space(999), ' ')) AS (n, s)) numbers")
    connection = sqlite3.connect(":memory:")  # It refuses any other thread.

    @session.udf
    def doubled(n: int) -> int:
        return connection.execute("SELECT 2 * ?", [n]).fetchone()[0]

    assert rows("SELECT sum(doubled(n)) FROM t") == ["999000"]
    connection.close()


def test_a_python_function_that_never_ends_is_stopped(session, rows):
    @session.udf
    def forever(n: int) -> int:
        _thread.interrupt_main()
        while True:
            pass

    with pytest.raises(KeyboardInterrupt):
        rows("SELECT forever(n) FROM (SELECT explode(array(1, 2)) AS n) t")
    assert rows("SELECT 1") == ["1"]


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_forked_process_does_not_wait_for_its_parents_threads():
    run_cancellable(int)
    child = multiprocessing.get_context("fork").Process(target=run_cancellable, args=(int,), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def interrupt_and_wait():
    """From inside a task, until its caller has cancelled it."""
    _thread.interrupt_main()
    while not cancellation._current.task.is_cancelled:
        time.sleep(0.001)


def test_a_python_loop_over_rows_stops_early():
    seen, ended = [], threading.Event()

    def interrupted(value):
        if not seen:
            interrupt_and_wait()
        seen.append(value)

    def work():
        try:
            map_values(interrupted, INT, Column.of(INT, range(100_000)))
        finally:
            ended.set()

    with pytest.raises(KeyboardInterrupt):
        run_cancellable(work)
    assert ended.wait(60)
    assert 0 < len(seen) <= 1000


def test_a_regular_expression_stops_at_its_next_value_but_only_in_that_task():
    matcher, stopped = Matcher(r"(a)\1"), threading.Event()

    def work():
        interrupt_and_wait()
        with pytest.raises(KeyboardInterrupt):
            matcher.first("aa")
        stopped.set()

    with pytest.raises(KeyboardInterrupt):
        run_cancellable(work)
    assert stopped.wait(60)
    assert run_cancellable(lambda: matcher.first("aa"))
