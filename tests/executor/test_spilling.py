"""An operator whose input does not fit gives the same rows from a file, and leaves nothing behind."""

import errno
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from hive_kernel import HiveError, Session
from hive_kernel.core import memory
from hive_kernel.core.spill_files import Spills
from hive_kernel.display.tables import costs
from hive_kernel.executor import sort
from tests.tunings import ALL_SPILLED

FULL_DISK = Path("/dev/full")
COLUMNS = "id INT, k INT, hot STRING, s STRING, d DOUBLE, m DECIMAL(30,2), ts TIMESTAMP, a ARRAY<INT>"
SMALL_PARTS = ALL_SPILLED | {"spilled_part_bytes": 6000, "small_file_bytes_per_batch": 1}
# Room for the groups of a few keys, which are then reduced in rounds.
SOME_ROOM = SMALL_PARTS | {"max_bytes_held": 12_000, "min_bytes_to_optimize": 0, "max_inline_rows": 0}
TUNINGS = {
    "nothing fits": SMALL_PARTS,
    "some room, on threads": SOME_ROOM | {"partial_aggregate_trial_rows": 4, "max_build_rows_rehashed": 1},
}

IN_ORDER = [
    "SELECT * FROM t ORDER BY id DESC",
    "SELECT id FROM t ORDER BY hot, k DESC NULLS FIRST",
    "SELECT id, d FROM t ORDER BY d, a, m",
    "SELECT id, s FROM t ORDER BY concat(s, hot) DESC LIMIT 130, 200",
    "SELECT id FROM t ORDER BY rand(3)",
    "SET mapreduce.job.reduces=3; SELECT id, s FROM t SORT BY s",
    "SET mapreduce.job.reduces=3; SELECT id, k FROM t DISTRIBUTE BY k",
    "SET mapreduce.job.reduces=3; SELECT s, id FROM t CLUSTER BY s",
    "SELECT DISTINCT k, s, ts FROM t",
    "SELECT d, a, count(*), sum(m), max(s) FROM t GROUP BY d, a",
    "SELECT hot, collect_list(id), percentile(k, 0.5) FROM t GROUP BY hot",
    "SELECT count(DISTINCT s), max(id), count(*) FROM t",
    "SELECT hot, count(DISTINCT id), sum(DISTINCT id), min(s) FROM t GROUP BY hot",
    "SELECT hot, count(DISTINCT id), count(DISTINCT s, k) FROM t GROUP BY hot",
    "SELECT hot, id % 200, grouping__id, count(DISTINCT s), sum(m) FROM t GROUP BY hot, id % 200 WITH CUBE",
    "SELECT k, hot, collect_list(id) FROM t GROUP BY k, hot WITH ROLLUP",
    "SELECT id, row_number() OVER w, sum(m) OVER w, lag(s) OVER w FROM t WINDOW w AS (PARTITION BY hot ORDER BY k)",
    "SELECT id, count(*) OVER (PARTITION BY k % 7, d), rank() OVER (PARTITION BY floor(rand(1) * 9) ORDER BY s) FROM t",
    "SELECT * FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY ts DESC) r FROM t) x WHERE r <= 2",
    "SELECT k, s FROM t UNION SELECT id, s FROM u",
    "SELECT s FROM t INTERSECT ALL SELECT s FROM u",
    "SELECT k, hot FROM t EXCEPT SELECT k, hot FROM u",
]
JOINS = [
    *(
        f"SELECT t.id, u.id FROM t {kind} JOIN u ON {condition}"
        for kind in ("", "LEFT", "RIGHT", "FULL")
        for condition in ("t.k = u.k", "t.hot = u.hot AND t.id < u.id - 150", "t.s <=> u.s AND t.d = u.d")
    ),
    "SELECT t.id, u.s FROM t JOIN u ON t.m = u.m AND t.ts = u.ts",
    "SELECT t.id, u.s FROM t JOIN u ON t.a = u.a AND t.k + 1 = cast(u.k AS BIGINT)",
    "SELECT t.id, u.id FROM t LEFT JOIN u ON coalesce(t.k, -1 - floor(rand(1) * 50)) = u.k",
    "SELECT count(*) FROM t JOIN u ON t.hot = u.hot",
    "SELECT id FROM t WHERE hot IN (SELECT hot FROM u)",
    "SELECT id FROM u WHERE NOT EXISTS (SELECT 1 FROM t WHERE t.k = u.k AND t.id > u.id + 400)",
    "SELECT id FROM t WHERE id NOT IN (SELECT 2 * id FROM u)",
    "WITH g AS (SELECT id, count(*) n FROM t GROUP BY id) SELECT * FROM g a JOIN g b ON a.id = b.id + 1",
]


def lines(count, seed):
    chance = random.Random(seed)

    def or_null(value, share=0.1):
        return r"\N" if chance.random() < share else str(value)

    for number in range(count):
        yield ",".join([
            str(number),
            or_null(chance.randrange(60), 0.4),
            or_null(chance.choices(["most", "some", "few"], [12, 3, 1])[0]),
            or_null(f"the text {chance.randrange(150)}"),
            or_null(chance.choice(["0.0", "-0.0", "NaN", "1.5", "-Infinity"])),
            or_null(chance.choice([10**25, 1, -2]) + chance.randrange(3)),
            or_null(f"2024-01-0{chance.randrange(1, 9)} 00:00:00.5"),
            or_null(f"{chance.randrange(3)}|{chance.randrange(2)}"),
        ]) + "\n"  # fmt: skip


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    """Each file is a batch."""
    folder = tmp_path_factory.mktemp("spilling")
    with Session(folder / "warehouse", samples=False) as session:
        for name, count in ("t", 600), ("u", 240):
            (folder / name).mkdir()
            rows = list(lines(count, seed=count))
            for start in range(0, count, 120):
                (folder / name / f"{start:04}").write_text("".join(rows[start : start + 120]))
            session.sql(f"""CREATE EXTERNAL TABLE {name} ({COLUMNS})
                ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' COLLECTION ITEMS TERMINATED BY '|'
                LOCATION '{(folder / name).as_uri()}'""")
    return folder / "warehouse"


@pytest.fixture
def session(warehouse):
    with Session(warehouse, samples=False) as opened:
        yield opened


@pytest.fixture
def spilled(monkeypatch):
    """The size of each write to a spill file."""
    sizes = []
    monkeypatch.setattr(Spills, "count", lambda _, size: sizes.append(size))
    return sizes


def open_files():
    process = psutil.Process()
    return process.num_handles() if sys.platform == "win32" else process.num_fds()


@pytest.mark.parametrize("tuning", TUNINGS)
@pytest.mark.parametrize("query", IN_ORDER + JOINS)
def test_spilled_rows_are_those_in_memory(session, tune, spilled, query, tuning):
    expected = session.sql(query)
    assert expected.row_count and not spilled
    tune(**TUNINGS[tuning])
    result = session.sql(query)
    arranged = list if query in IN_ORDER else sorted
    assert arranged(result.to_text().splitlines()) == arranged(expected.to_text().splitlines())
    assert spilled or tuning != "nothing fits"


def test_a_multi_insert_reads_its_spilled_input_for_each_table(session, tune, spilled):
    tune(**SMALL_PARTS)
    session.sql("""
        CREATE TEMPORARY TABLE ids (id INT); CREATE TEMPORARY TABLE total (n BIGINT);
        FROM (SELECT * FROM t WHERE id >= 100) x
        INSERT INTO ids SELECT id WHERE id % 2 = 0 INSERT INTO total SELECT count(*)""")
    assert spilled
    assert session.sql("SELECT * FROM ids").to_text().split() == list(map(str, range(100, 600, 2)))
    assert session.sql("SELECT * FROM total").to_text() == "500\n"


def test_the_footer_and_the_plan_say_what_spilled(session, tune):
    query = "SELECT * FROM t ORDER BY s"
    assert "spilled" not in costs(session.sql(query).statistics)
    assert "Spilled" not in session.sql(f"EXPLAIN ANALYZE {query}").to_text()
    tune(**SMALL_PARTS)
    assert re.search(r" · [\d.]+ .B spilled to disk$", costs(session.sql(query).statistics))
    assert session.sql(f"EXPLAIN ANALYZE {query}").to_text().count("Spilled: Data size: ") == 1


def test_groups_that_shrink_in_rounds_do_not_spill(session, tune, spilled):
    tune(**SOME_ROOM)
    assert session.sql("SELECT hot, count(DISTINCT d) FROM t GROUP BY hot").row_count == 4
    assert not spilled


@pytest.mark.parametrize("failure", [HiveError("no"), KeyboardInterrupt()])
def test_the_files_go_even_while_the_error_is_kept(session, tune, monkeypatch, failure):
    def fail(*_, **__):
        during.append(open_files())
        raise failure

    tune(**SMALL_PARTS)
    session.sql("SELECT * FROM t ORDER BY s")
    before, during = open_files(), []
    monkeypatch.setattr(sort, "_sorted", fail)
    with pytest.raises(type(failure)) as kept:
        session.sql("SELECT * FROM t ORDER BY s")
    assert kept.value.__traceback__ and during[0] > before >= open_files()


def test_a_killed_process_leaves_no_file(warehouse):
    script = """if True:
        import os, sys
        from hive_kernel import Session
        from hive_kernel.core.spill_files import SpillFile
        from hive_kernel.core.tuning import tuning
        tuning.max_bytes_held, tuning.min_rows_to_reserve = 0, 1
        SpillFile.read_into = lambda *_: os._exit(9)
        Session(sys.argv[1], samples=False).sql("SELECT * FROM t ORDER BY s")"""
    before = sorted(warehouse.rglob("*"))
    assert subprocess.run([sys.executable, "-c", script, warehouse], check=False).returncode == 9
    assert sorted(warehouse.rglob("*")) == before


@pytest.mark.skipif(not FULL_DISK.exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named_and_the_session_goes_on(session, tune, monkeypatch):
    tune(**SMALL_PARTS)
    with monkeypatch.context() as patched:
        patched.setattr(tempfile, "TemporaryFile", lambda **_: FULL_DISK.open("r+b"))
        with pytest.raises(HiveError, match=f"could not be spilled to .*warehouse: {os.strerror(errno.ENOSPC)}"):
            session.sql("SELECT * FROM t ORDER BY s")
    assert session.sql("SELECT * FROM t ORDER BY s").row_count == 600


@pytest.mark.parametrize(
    ("query", "subject"),
    [
        ("SELECT rank() OVER (PARTITION BY hot ORDER BY id) FROM t", "PARTITION BY"),
        ("SELECT hot, percentile(id, 0.5) FROM t GROUP BY hot", "GROUP BY"),
        ("SELECT a.id, b.id FROM t a JOIN t b ON a.hot = b.hot", "the join"),
    ],
)
def test_a_single_key_that_does_not_fit_is_refused(session, tune, monkeypatch, query, subject):
    def reserve(size):
        if size > 10_000:
            raise memory.RefusedMemoryError(size, 10_000)
        return memory.reserve(0)

    monkeypatch.setattr(memory, "_MIN_ROWS_BLAMED", 0)
    monkeypatch.setattr("hive_kernel.executor.spilling.row_files.reserve", reserve)
    tune(**SMALL_PARTS)
    with pytest.raises(HiveError, match=rf"a single key of {subject} would give \d\d\d rows"):
        session.sql(query)
