"""What cannot fit in the free memory is refused, with its size and its likely cause."""

import bz2
import gzip
import itertools
import threading
import weakref
from collections.abc import Iterator

import numpy as np
import pytest

from hive_kernel import HiveError
from hive_kernel.commands.dml import queries
from hive_kernel.core import memory
from hive_kernel.core.memory import Reading
from hive_kernel.executor import join_probe, output_guard
from hive_kernel.storage.formats import compression

MB = 1 << 20


@pytest.fixture
def leave_free(monkeypatch):
    """Has the system say that so many bytes are free, whatever is taken."""

    def leave_free(size):
        monkeypatch.setattr(memory, "read_memory", lambda: Reading(0, size() if callable(size) else size))
        monkeypatch.setattr(memory, "_MAX_HEADROOM", 0)
        monkeypatch.setattr(memory, "ALWAYS_AFFORDABLE", 0)
        monkeypatch.setattr(memory, "_pool", memory._MemoryPool())

    return leave_free


@pytest.fixture
def ten_batches(session, tune):
    """`t` has 1,000 rows, read in ten batches."""
    session.sql("CREATE TABLE t (n INT)")
    for _ in range(10):
        session.sql("INSERT INTO t SELECT n FROM (SELECT posexplode(split(space(99), ' ')) AS (n, s)) numbers")
    tune(small_file_bytes_per_batch=1)
    tune(batch_rows=100, partial_aggregate_trial_rows=100)


MULTIPLIED = {
    "t a JOIN t b": "the join would give 1,000,000 rows.*No equality",
    "t a JOIN t b ON a.n * 0 = b.n * 0": r"the join would give 1,000,000 rows.*share a key \(n\)",
    "t a FULL JOIN t b ON a.n * 0 = b.n * 0": "the join would give 1,000,000 rows.*share a key",
    "t a JOIN t b ON a.n <> b.n": "the join would give about (9.0|1,000),000 rows.*No equality",
    "t a LEFT JOIN t b ON a.n * 0 = b.n * 0 AND a.n <> b.n": "give about (9.0|1,000),000 rows.*share a key",
    "t a LATERAL VIEW posexplode(split(space(999), ' ')) b AS n, s": "explode.. would give 1,000,000 rows.*LATERAL",
}


@pytest.mark.parametrize("source", MULTIPLIED)
@pytest.mark.parametrize(
    "statement",
    [
        "SELECT a.n, b.n FROM {}",
        "SELECT a.n + b.n AS s FROM {} ORDER BY s",
        "SELECT percentile(a.n + b.n, 0.5) FROM {}",
        "EXPLAIN ANALYZE SELECT a.n, b.n FROM {}",
    ],
)
def test_rows_that_must_be_held_are_all_counted_and_none_built(
    ten_batches, rows, leave_free, monkeypatch, statement, source
):
    built = []
    monkeypatch.setattr(output_guard, "_built", lambda counted: built.append(counted) or counted.build())
    leave_free(10 * MB)
    with pytest.raises(HiveError, match=f"(?s){MULTIPLIED[source]}") as refusal:
        rows(statement.format(source))
    assert refusal.match(r"It needs about \d.* MB more, and 10.5 MB is free")
    assert not built
    assert rows("SHOW TABLES") == ["t"]


@pytest.mark.parametrize("source", [source for source in MULTIPLIED if "FULL" not in source and "<>" not in source])
def test_rows_that_stream_need_fit_only_a_batch_at_a_time(ten_batches, rows, leave_free, tune, source):
    tune(write_buffer_bytes=MB // 4)
    leave_free(15 * MB)
    assert rows(f"SET hive.auto.convert.join=true; SELECT count(*), max(a.n) FROM {source}") == ["1000000\t99"]
    assert rows(f"SELECT count(DISTINCT a.n) FROM {source}") == ["100"]
    assert len(rows(f"SELECT a.n, b.n FROM {source} LIMIT 3")) == 3
    assert rows(f"CREATE TABLE u AS SELECT b.n FROM {source}; SHOW TBLPROPERTIES u('numRows')")[0].startswith(
        "1000000\t"
    )
    leave_free(2 * MB)
    with pytest.raises(HiveError, match=r"would give [12]00,000 rows or more"):
        rows(f"SELECT count(*), max(a.n) FROM {source}")


@pytest.mark.parametrize("on", ["", "ON a.n <= b.n + 1000"])
def test_a_small_tables_many_rows_stream_in_parts_unless_they_run_away(rows, leave_free, on):
    rows("CREATE TABLE t AS SELECT n FROM (SELECT posexplode(split(space(1999), ' ')) AS (n, s)) numbers")
    leave_free(60 * MB)
    assert rows(f"SELECT count(*) FROM t a JOIN t b {on}") == ["3500500" if on else "4000000"]
    with pytest.raises(HiveError, match="the join would give"):
        rows(f"SELECT * FROM t a JOIN t b {on}")
    for start in "SELECT count(*)", "CREATE TABLE u AS SELECT a.n":
        with pytest.raises(HiveError, match=f"the join would give {'about 1[01]' if on else 12},000,000 rows"):
            rows(f"{start} FROM t a JOIN (SELECT n FROM t LATERAL VIEW explode(array(1, 2, 3)) v) b {on}")


@pytest.mark.parametrize(
    "condition",
    [
        "a.n < b.n",
        "a.n BETWEEN b.n AND b.n + 300",
        "a.n % 16 = b.n % 16 OR a.n % 32 = b.n % 32",
        "a.n % 2 = b.n % 2 AND a.n + b.n > 3000",
        "(a.n + b.n) % 4 = 1",
        "a.n < 200 OR b.n IS NULL",
        "rand(7) * a.n > b.n",
    ],
)
def test_the_rows_that_meet_any_condition_are_foreseen(rows, leave_free, monkeypatch, condition):
    rows("CREATE TABLE t AS SELECT n FROM (SELECT posexplode(split(space(4095), ' ')) AS (n, s)) numbers")
    (count,) = rows(f"SELECT count(*) FROM t a JOIN t b ON {condition}")
    monkeypatch.delattr(join_probe.Probe, "matches")
    leave_free(5 * MB)
    with pytest.raises(HiveError, match="the join would give about") as refusal:
        rows(f"SELECT * FROM t a JOIN t b ON {condition}")
    foreseen = str(refusal.value).split("about ")[1].split()[0]
    assert int(foreseen.replace(",", "")) == pytest.approx(int(count), rel=0.1)


def test_many_pairs_of_which_few_match_are_not_refused(rows, leave_free):
    rows("CREATE TABLE t AS SELECT n FROM (SELECT posexplode(split(space(4095), ' ')) AS (n, s)) numbers")
    leave_free(20 * MB)
    assert len(rows("SELECT * FROM t a JOIN t b ON a.n + b.n = 4095")) == 4096


def test_the_sample_changes_no_row_and_no_notice(session, tune):
    session.sql("CREATE TABLE t AS SELECT n FROM (SELECT posexplode(split(space(399), ' ')) AS (n, s)) numbers")
    query = "SELECT * FROM t a JOIN t b ON rand(7) * a.n > nvl(cast(a.n * b.n AS DECIMAL(5,0)), 300)"
    sampled = session.sql(query)
    tune(min_pairs_to_estimate=2**60)
    unsampled = session.sql(query)
    assert sampled.row_count and sampled.notices
    assert (sampled.to_text(), sampled.notices) == (unsampled.to_text(), unsampled.notices)


@pytest.mark.parametrize(
    ("call", "count"),
    [
        ("explode(map(1, n, 2, n, 3, n, 4, n, 5, n))", "500,000"),
        ("inline(array(struct(n), struct(n), struct(n)))", "300,000"),
        ("stack(4, n, n, n, n)", "400,000"),
        ("replicate_rows(9223372036854775807L, n)", "922,337,203,685,477,"),
    ],
)
def test_each_table_function_counts_its_rows(rows, leave_free, monkeypatch, call, count):
    rows("CREATE TABLE t AS SELECT n FROM (SELECT posexplode(split(space(99999), ' ')) AS (n, s)) numbers")
    monkeypatch.setattr(output_guard, "BYTES_TO_BUILD_A_ROW", 10_000)
    leave_free(1000 * MB)
    with pytest.raises(HiveError, match=f"would give {count}"):
        rows(f"SELECT {call} FROM t")


def test_a_python_table_function_that_never_ends_is_refused(session, leave_free):
    @session.udtf
    def forever(start: int) -> Iterator[int]:
        yield from itertools.count(start)

    leave_free(10 * MB)
    with pytest.raises(HiveError, match="ran out of memory"):
        session.sql("SELECT forever(1)")


def test_a_long_value_that_is_repeated_costs_nothing_until_it_is_laid_out(session, leave_free):
    leave_free(20 * MB)
    result = session.sql(
        "SELECT text, word FROM (SELECT explode(array(repeat('a ', 9999), 'b')) AS text) texts"
        " LATERAL VIEW explode(split(text, ' ')) words AS word"
    )
    assert result.row_count == 10_001
    for lay_out in result.to_pandas, result.to_text:
        with pytest.raises(HiveError, match=r"ran out of memory.\nIt needs about 400 MB"):
            lay_out()


def test_the_cache_makes_way_unless_that_is_hopeless(ten_batches, session, leave_free):
    session.sql("SELECT sum(n) FROM t")
    cache = session.environment.warehouse.cache
    leave_free(lambda: MB if cache.size else 50 * MB)
    with pytest.raises(MemoryError):
        memory.require_free(2**60)
    assert cache.size
    memory.require_free(40 * MB)
    assert not cache.size


def test_what_one_thread_has_reserved_is_not_free_for_another(leave_free):
    def reserve_elsewhere():
        outcomes = []

        def ask():
            try:
                outcomes.append(memory.require_free(6 * MB) or "granted")
            except MemoryError:
                outcomes.append("refused")

        (thread := threading.Thread(target=ask)).start()
        thread.join()
        return outcomes[0]

    leave_free(10 * MB)
    with memory.reserve(6 * MB):
        assert reserve_elsewhere() == "refused"
    assert reserve_elsewhere() == "granted"


def test_the_error_keeps_nothing_of_what_filled_the_memory(session, monkeypatch):
    taken = []

    def run_out(*_):
        rows = np.zeros(9)
        taken.append(weakref.ref(rows))
        return bytearray(2**62)

    monkeypatch.setattr(queries, "run_plan", run_out)
    with pytest.raises(HiveError, match="ran out of memory") as kept:
        session.sql("SELECT 1")
    assert kept.value.__traceback__
    assert taken[0]() is None


@pytest.mark.parametrize(("suffix", "pack"), [("gz", gzip.compress), ("bz2", bz2.compress)])
def test_a_compressed_file_is_unpacked_in_steps_while_they_fit(rows, leave_free, monkeypatch, tmp_path, suffix, pack):
    (tmp_path / f"t.{suffix}").write_bytes(pack(b"1\n" * 2**20) + pack(b"2\n" * 2**10))
    rows(f"CREATE TABLE t (n INT); LOAD DATA LOCAL INPATH 't.{suffix}' INTO TABLE t")
    monkeypatch.setattr(compression, "_FIRST_STEP", 2**10)
    leave_free(2 * MB)
    with pytest.raises(HiveError, match=r"It needs about 3\.15 MB"):
        rows("SELECT sum(n) FROM t")
    leave_free(99 * MB)
    assert rows("SELECT sum(n) FROM t") == [str(2**20 + 2**11)]
