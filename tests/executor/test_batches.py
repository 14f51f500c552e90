"""A table is gone through a batch at a time: what a statement keeps of it does not grow with the table."""

import weakref

import pytest

from hive_kernel.core import memory
from hive_kernel.core.threads import THREADS
from hive_kernel.executor import aggregate, output_guard, scan

BATCHES, BATCH_ROWS = 40, 100


@pytest.fixture
def table(session):
    session.sql("CREATE TABLE t (n INT, k INT, x DECIMAL(6,1), s STRING) PARTITIONED BY (p INT)")
    session.sql("SET hive.exec.dynamic.partition.mode=nonstrict")
    session.sql(f"""INSERT INTO t PARTITION (p)
        SELECT n % {BATCH_ROWS}, nullif(n * n % 23, 4), n % 31 / 2, md5(CAST(n % 701 AS STRING)), n DIV {BATCH_ROWS}
        FROM (SELECT posexplode(split(space({BATCHES * BATCH_ROWS - 1}), ' ')) AS (n, e)) numbers""")


@pytest.fixture
def make_memory_scarce(session, monkeypatch, tune):
    """A batch for each file, and room for few. Gives the list of how many were alive as each was read."""

    def make_memory_scarce():
        texts, alive, read = [], [], scan._decode

        def watched(*arguments):
            columns, length = read(*arguments)
            texts.extend(weakref.ref(column.array) for column in columns.values() if column.type.is_text)
            alive.append(sum(text() is not None for text in texts))
            return columns, length

        session.environment.warehouse.cache.budget = 0
        session.environment.warehouse.cache.clear()
        monkeypatch.setattr(scan, "_decode", watched)
        tune(max_inline_rows=0)
        tune(small_file_bytes_per_batch=1, batch_bytes=0)
        monkeypatch.setattr(memory, "ALWAYS_AFFORDABLE", 0)
        monkeypatch.setattr(memory, "_RETAINED_SHARE", 0)
        tune(max_bytes_held=BATCH_ROWS * 150)
        return alive

    return make_memory_scarce


FEW = "(SELECT explode(array(5, 5, 7)) AS m) few"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM t WHERE n = 5",
        "SELECT * FROM t WHERE n = 5 LIMIT 40",
        "SELECT * FROM t ORDER BY x DESC, s, p, n LIMIT 3",
        "SELECT * FROM t ORDER BY rand(3) LIMIT 5",
        "SELECT s, k FROM t DISTRIBUTE BY k SORT BY k DESC, rand(3) LIMIT 5",
        "SELECT s, rank() OVER (ORDER BY s) FROM t WHERE n = 5",
        "SELECT max(s), min(s) FROM t",
        "SELECT collect_list(s) FROM t WHERE n = 5",
        f"SELECT t.* FROM t JOIN {FEW} ON n = m",
        f"SELECT t.* FROM t JOIN {FEW} ON n * 0 + 5 = m WHERE n = 9",
        f"SELECT t.*, m FROM t RIGHT JOIN {FEW} ON n = m",
        "SELECT s, e FROM (SELECT * FROM t WHERE n = 5) u LATERAL VIEW explode(array(n, k)) v AS e",
        "SELECT s, count(*), avg(x), max(n) FROM t GROUP BY s",
        "SELECT DISTINCT s, k FROM t",
        "SELECT count(DISTINCT s) FROM t",
        "SELECT count(DISTINCT s), sum(DISTINCT x), count(DISTINCT k, n), count(k), round(stddev(n), 6) FROM t",
        "SELECT k, count(DISTINCT s), sum(x), sort_array(collect_set(n)) FROM t GROUP BY k",
        "SELECT k, collect_list(DISTINCT s), percentile(DISTINCT n, 0.3) FROM t GROUP BY k",
        "SELECT k, n % 3, count(DISTINCT s), min(s) FROM t GROUP BY k, n % 3 WITH CUBE",
        "SELECT count(DISTINCT s), count(*), max(k) FROM t WHERE n < 0 OR s = ''",
        "SELECT s, count(*) FROM t GROUP BY s ORDER BY s LIMIT 4",
    ],
)
def test_few_batches_are_alive_at_once_and_the_answer_is_the_same(table, rows, make_memory_scarce, query):
    rows("SET hive.auto.convert.join=true")
    in_one_batch = rows(query)
    alive = make_memory_scarce()
    assert rows(query) == in_one_batch
    assert len(alive) == BATCHES
    assert 1 <= max(alive) <= 3 * THREADS + 4


@pytest.mark.parametrize("early_rows", [8, 64])
def test_batches_with_few_distinct_values_are_aggregated_as_they_are_read(table, rows, monkeypatch, tune, early_rows):
    query = "SELECT p % 2, count(DISTINCT n DIV 50), collect_list(DISTINCT 9 - n DIV 40), sum(x) FROM t GROUP BY p % 2"
    in_one_batch, lengths, reduce = rows(query), [], aggregate._partial
    tune(small_file_bytes_per_batch=1)
    tune(partial_aggregate_trial_rows=early_rows, batch_bytes=0)
    monkeypatch.setattr(aggregate, "_partial", lambda *given: lengths.append(len(given[1])) or reduce(*given))
    assert rows(query) == in_one_batch
    assert lengths == [BATCH_ROWS] * BATCHES


MANY = "(SELECT posexplode(split(space(99), ' ')) AS (m, e)) many"


def test_a_few_picked_rows_with_many_matches_are_joined_in_even_parts(table, rows, monkeypatch, tune):
    query = f"SELECT /*+ MAPJOIN(many) */ count(*), sum(n * m) FROM t JOIN {MANY} WHERE p + n * 0 = 7"
    in_one_batch, made, build = rows(query), [], output_guard._built
    tune(small_file_bytes_per_batch=1)
    tune(batch_rows=1000)
    monkeypatch.setattr(output_guard, "_built", lambda counted: made.append(counted.output_rows) or build(counted))
    assert rows(query) == in_one_batch
    assert made == [100, *[1000] * 10]


def test_a_limit_above_such_a_join_still_reads_one_batch(table, rows, make_memory_scarce):
    alive = make_memory_scarce()
    assert len(rows(f"SELECT /*+ MAPJOIN(many) */ s, m FROM t JOIN {MANY} LIMIT 3")) == 3
    assert len(alive) == 1
