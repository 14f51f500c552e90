"""The client against a real server. `.ci/run` sets REQUIRE_SPARK, which turns a skip into a failure."""

import _thread
import os
import random
import subprocess
import sys
import threading

import pandas as pd
import pytest

from hive_kernel import HiveError, Session
from hive_kernel.remote import ConnectionFailedError
from hive_kernel.session.completion import complete, help_at
from tests.notebook.conftest import cell, shell  # noqa: F401
from tests.remote.spark import Spark, obstacle

# Takes both of the server's cores for hours, and next to no processor time.
ENDLESS = "SELECT id FROM range(0, 99999999, 1, 2) WHERE reflect('java.lang.Thread', 'sleep', 1L) = 'done'"
CELLS = [
    # With one key, since a map's entries have no set order.
    """SELECT name, ingredients, minutes, map('kcal', nutrition['kcal']) AS energy
       FROM samples.recipes ORDER BY name DESC""",
    """SELECT name, item, nutrition['kcal'] AS kcal, minutes.cook AS cook
       FROM samples.recipes LATERAL VIEW OUTER explode(ingredients) i AS item ORDER BY name, item""",
    "SELECT * FROM samples.staff ORDER BY name",
    "SELECT size(ingredients) > 2 AS many, count(*) AS n FROM samples.recipes WHERE name <> 'surprise' "
    "GROUP BY size(ingredients) > 2 ORDER BY many",
    "SELECT * FROM samples.recipes WHERE false -- no rows",
]
AWKWARD = r"""CREATE TABLE awkward (
        id INT, tiny TINYINT, big BIGINT, single FLOAT, twice DOUBLE, exact DECIMAL(38,10), yes BOOLEAN,
        raw BINARY, `text` STRING, bounded VARCHAR(4), padded CHAR(3), moment TIMESTAMP, items ARRAY<STRING>,
        keyed MAP<DATE,ARRAY<DOUBLE>>, record STRUCT<`date`:TIMESTAMP,raw:BINARY,exact:DECIMAL(2,1)>
    ) PARTITIONED BY (day DATE) STORED AS ORC;
    INSERT INTO awkward PARTITION (day = '2020-01-01')
    SELECT 1, -128, 9223372036854775807, 1.1, -1e-300, 1234567890123456789012345678.0123456789, true,
        unhex('00ff'), concat('\'; DROP TABLE t -- \\ \n\t\0 "中" $', '{env:HOME}'), 'ab ', 'a',
        '9999-12-31 23:59:59.123456', array('a","b', NULL, 'null', ''),
        map(DATE '2020-02-29', array(CAST('Infinity' AS DOUBLE))),
        named_struct('date', TIMESTAMP '2020-01-02 03:04:05.5', 'raw', unhex('22'), 'exact', 1.5);
    INSERT INTO awkward PARTITION (day = '2020-01-02') (id) VALUES (2)"""


@pytest.fixture(scope="module")
def started():
    if reason := obstacle():
        (pytest.fail if os.environ.get("REQUIRE_SPARK") else pytest.skip)(reason)
    servers = []
    yield servers
    for server in servers:
        server.kill()


@pytest.fixture
def spark(started, tmp_path_factory):
    """One server for all the tests, unless one has killed it."""
    if not (started and started[-1].is_running):
        started.append(Spark(tmp_path_factory.mktemp("spark")))
        started[-1].await_log("Starting ThriftBinaryCLIService")
    return started[-1]


def when_running(spark, action):
    since = len(spark.log)
    threading.Thread(target=lambda: (spark.await_log("Running task", since), action()), daemon=True).start()


def test_one_notebook_gives_the_same_frames_and_tables_in_both_places(spark, shell, cell):  # noqa: F811
    def run_cells():
        for query in CELLS:
            [shown] = cell(f"%%hive\n{query}")
            yield shell.user_ns["_hive"].to_pandas(), shown

    local = list(run_cells())
    cell(f"%hive !connect {spark.url}")
    [copied, _] = cell("%%hive\n!upload samples.recipes\n!upload samples.staff")
    assert "Copied 6 rows" in copied["text/plain"]
    for (here, drawn_here), (there, drawn_there) in zip(local, run_cells(), strict=True):
        pd.testing.assert_frame_equal(there, here)
        assert drawn_there["text/html"].split("</table>")[0] == drawn_here["text/html"].split("</table>")[0]
        assert drawn_there["text/plain"].endswith(f"on 127.0.0.1:{spark.port}")


def test_awkward_values_survive_the_way_there_and_back(spark, session):
    query = "SELECT * FROM awkward ORDER BY id"
    local = session.sql(f"{AWKWARD}; {query}")
    remote = session.connect(spark.url).sql(f"!upload awkward\n{query}")
    assert (remote.schema, remote.to_text()) == (local.schema, local.to_text())
    pd.testing.assert_frame_equal(remote.to_pandas(), local.to_pandas())
    assert session.sql("SHOW PARTITIONS awkward").to_text() == "day=2020-01-01\nday=2020-01-02\n"
    with pytest.raises(HiveError, match="already exists"):
        session.sql("!upload awkward")
    assert session.sql(query).row_count == 2


def test_any_text_survives_in_an_uploaded_frame(spark, session):
    chance = random.Random(8)
    pieces = [*"'\"\\;,:{}[]%_`\n\r\t\0\x01 é中😀", "${a}", "--", "/*", "\\u0041", "null"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(200)]
    session.environment.frames = {"texts": pd.DataFrame({"n": range(200), "text": texts})}.get
    result = session.connect(spark.url).sql("!upload texts\nSELECT text, array(text) FROM texts ORDER BY n")
    assert [column.to_list() for column in result.columns] == [texts, [[text] for text in texts]]


def test_completion_knows_the_servers_names(spark, session):
    def offered(text):
        return [each.text for each in complete(text, text.index("|"), session.environment).candidates]

    session.sql("CREATE TABLE only_here (a INT)")
    session.connect(spark.url).sql("CREATE DATABASE shop; USE shop")
    assert offered("SELECT * FROM o|") == []
    session.sql("CREATE TABLE orders (paid DECIMAL(7,2), place STRUCT<city:STRING>) STORED AS ORC")
    assert offered("SELECT * FROM o|") == ["orders"]
    assert offered("USE sh|") == ["shop"]
    assert offered("SELECT o.place.| FROM orders o") == ["city"]
    assert help_at("SELECT paid FROM orders", 9, session.environment) == "paid decimal(7,2)"
    session.sql("!close")
    assert offered("SELECT * FROM o|") == ["only_here"]


def test_fetching_is_capped_but_the_command_line_streams_every_row(spark, session):
    result = session.connect(spark.url).sql("SELECT id FROM range(120000)")
    assert result.columns[0].to_list() == list(range(100_000))
    assert "first 100,000 rows" in result.notices[0].text
    command = [sys.executable, "-m", "hive_kernel.cli", "-h", "127.0.0.1", "-p", str(spark.port)]
    command += ["--hiveconf", "hive.cli.print.header=true", "--hiveconf", "n=120000"]
    done = subprocess.run([*command, "-e", "SELECT id FROM range(${hiveconf:n})"], capture_output=True, text=True)
    assert done.stdout.split() == ["id", *map(str, range(120_000))]
    assert "Fetched: 120000 row(s)" in done.stderr


def test_errors_and_plans_are_the_servers_own(spark, session):
    with pytest.raises(HiveError, match=r"SCHEMA_NOT_FOUND"):
        session.connect(spark.url.replace("default", "nowhere"))
    with pytest.raises(HiveError, match=r"^FAILED: AnalysisException \[UNRESOLVED_COLUMN"):
        session.connect(spark.url).sql("SELECT nothing")
    assert session.sql("EXPLAIN FORMATTED SELECT 1").to_text().startswith("== Physical Plan ==\n")


def test_an_interrupt_stops_the_job_on_the_server(spark, session):
    session.connect(spark.url)
    when_running(spark, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        session.sql(ENDLESS)
    spark.await_log("Executor is trying to kill task")
    assert session.sql("SELECT sum(id) FROM range(0, 4, 1, 2)").to_text() == "6\n"  # It needs those cores.


def test_a_server_that_dies_mid_query_and_then_its_port(spark, session, tmp_path):
    session.connect(spark.url)
    when_running(spark, spark.kill)
    with pytest.raises(ConnectionFailedError, match=rf"(?s)127.0.0.1:{spark.port} was lost.*!connect again"):
        session.sql(ENDLESS)
    assert complete("SELECT * FROM ", 14, session.environment).candidates == []
    spark.kill()
    with Session(tmp_path / "other") as other:
        with pytest.raises(ConnectionFailedError, match=r"(?s)Could not connect.*Is HiveServer2 running"):
            other.connect(spark.url)
        assert other.sql("SELECT 1").to_text() == "1\n"
