"""Advice on small files and on a file that cannot be split: each fix is applied, and the quiet cases stay quiet."""

import re

import pytest

from hive_kernel.planner.advice import Topic
from tests.advice.test_plans import apply, offered, rows_of
from tests.planner.mapper_layouts import BUCKETIZED, PLAIN
from tests.planner.test_mappers import mappers_in, split_at

QUERY = "SELECT n % 3, count(*) FROM t GROUP BY n % 3"
NUMBERS = "SELECT n FROM (SELECT posexplode(split(space(2999), ' ')) AS (n, x)) numbers"
GZIP = """SET hive.exec.compress.output=true;
    SET mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress.GzipCodec;"""


@pytest.mark.parametrize(("engine", "formats"), [("mr", PLAIN), ("tez", BUCKETIZED)])
def test_small_files_are_combined(session, engine, formats):
    session.sql(f"SET mapreduce.job.reduces=20; CREATE TABLE t AS {NUMBERS} DISTRIBUTE BY n; RESET")
    assert not session.sql(f"SET hive.execution.engine={engine}; EXPLAIN {QUERY}").advice
    session.sql("".join(f"SET {name}={value};" for name, value in formats.items()))
    before, rows = session.sql(f"EXPLAIN {QUERY}"), rows_of(session, QUERY)
    assert (mappers_in(before), [each.topic for each in before.advice]) == ([20], [Topic.SMALL_FILES])
    [script] = offered(before)
    query = apply(session, script, QUERY)
    assert (mappers_in(session.sql(f"EXPLAIN {query}")), rows_of(session, query)) == ([1], rows)
    assert not session.sql(f"{split_at(100)} EXPLAIN {QUERY}").advice


@pytest.mark.parametrize("engine", ["mr", "tez"])
def test_a_plain_copy_of_a_gzip_file_is_split(session, engine):
    session.sql(f"{GZIP} CREATE TABLE t AS {NUMBERS}; RESET; SET hive.execution.engine={engine}")
    assert not session.sql(f"EXPLAIN {QUERY}").advice
    before = session.sql(f"{split_at(1000)} EXPLAIN {QUERY}")
    assert (mappers_in(before), [each.topic for each in before.advice]) == ([1], [Topic.UNSPLITTABLE_FILE])
    after = session.sql(f"CREATE TABLE copy AS SELECT * FROM t; EXPLAIN {(query := QUERY.replace(' t ', ' copy '))}")
    assert mappers_in(after)[0] > 10
    assert not after.advice
    assert rows_of(session, query) == rows_of(session, QUERY)


def test_a_group_size_that_is_no_size_is_reset(rows, advice_on):
    rows("CREATE TABLE t AS SELECT 4 AS n; SET hive.execution.engine=tez; SET tez.grouping.max-size=0")
    reset = re.search(r"RESET \S+;", advice_on(f"EXPLAIN {QUERY}"))[0]
    assert rows(f"{reset} EXPLAIN {QUERY}; {QUERY}") == ["1\t1"]
