"""A real process stays under its limit, whatever is done with a join's or an explode's rows, and goes on working."""

import json
import os
import subprocess
import sys

import pytest

LIMIT = 600 << 20
RUN = """
import json, pyarrow, re, sys, tracemalloc
from hive_kernel import HiveError, Session

with Session(sys.argv[1], samples=False) as session:
    outcomes, left = [], []
    tracemalloc.start()
    for statement in json.load(sys.stdin):
        try:
            outcomes.append(len(session.sql(statement).to_pandas()))
        except HiveError as error:
            outcomes.append(error.message)
            if "would give" in error.message:
                # Not the resident size, which has what the allocator keeps for each thread that has worked.
                left.append(pyarrow.total_allocated_bytes() + tracemalloc.get_traced_memory()[0])
# Not ru_maxrss, which starts at the size of the parent process.
peak = int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]) << 10
print(json.dumps([outcomes, peak, max(left)]))
"""
TABLE = """CREATE TABLE t AS SELECT n AS id, rand(1) AS x, md5(CAST(n AS STRING)) AS s
    FROM (SELECT posexplode(split(space(19999), ' ')) AS (n, e)) numbers"""
SOURCES = {
    "join": "(SELECT t.*, u.id AS n FROM t JOIN (SELECT id FROM t WHERE id < {factor}) u) q",
    "explode": "(SELECT t.*, n FROM t LATERAL VIEW posexplode(split(space({factor} - 1), ' ')) v AS n, e) q",
}
USES = [
    "SELECT * FROM {}",
    "SELECT concat(s, n), CAST(x * n AS STRING) FROM {}",
    "SELECT * FROM {} ORDER BY concat(n, s)",
    "SELECT id, n, sum(x) FROM {} GROUP BY id, n WITH ROLLUP",
    "SELECT n, collect_list(s) FROM {} GROUP BY n",
    "SELECT rank() OVER (PARTITION BY n ORDER BY x), lag(s) OVER (PARTITION BY n ORDER BY x) FROM {}",
    "INSERT OVERWRITE DIRECTORY '/out' STORED AS PARQUET SELECT * FROM {}",
]


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems count a process's memory in other ways")
@pytest.mark.parametrize("source", SOURCES)
def test_the_peak_stays_under_the_limit(tmp_path, source):
    statements = [use.format(SOURCES[source].format(factor=factor)) for factor in (150, 350, 10) for use in USES]
    done = subprocess.run(
        [sys.executable, "-c", RUN, tmp_path],
        input=json.dumps([TABLE, *statements]),
        env={**os.environ, "MEM_LIMIT": str(LIMIT)},
        capture_output=True,
        text=True,
        check=True,
    )
    outcomes, peak, left_after_a_refusal = json.loads(done.stdout)
    large, small = outcomes[-2 * len(USES) : -len(USES)], outcomes[-len(USES) :]
    assert peak < LIMIT
    assert left_after_a_refusal < LIMIT / 20
    assert all("memory" in str(outcome) for outcome in large[:3]), large
    # What spills or streams may finish.
    for outcome, rows in zip(large[3:], [7_000_001 + 20_000, 350, 7_000_000, 0], strict=True):
        assert outcome == rows or "memory" in str(outcome), large
    assert small == [200_000, 200_000, 200_000, 220_001, 10, 200_000, 0]
