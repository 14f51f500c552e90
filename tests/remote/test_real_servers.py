"""The client against real HiveServer2 3.1 and 4. `.ci/run` sets REQUIRE_HIVE, which turns a skip into a failure."""

import random
import subprocess
import sys
import time

import pandas as pd
import pytest

from hive_kernel import HiveError, Session
from hive_kernel.planner.stages.graph import EdgeKind, StageKind
from hive_kernel.remote import ConnectionFailedError
from hive_kernel.session.completion import complete, help_at
from tests.notebook.conftest import cell, shell  # noqa: F401
from tests.remote.graphs import graph_of
from tests.remote.real_server import running_server

# Sleeps for at least four minutes.
ENDLESS = "SELECT max(reflect('java.lang.Thread', 'sleep', least(id + 2L, 2L))) FROM many"
TWO_GROUPS = "(SELECT id, count(*) AS c FROM n GROUP BY id) a JOIN (SELECT max(id) AS id FROM n GROUP BY tags[0]) b"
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
        keyed MAP<DATE,ARRAY<DOUBLE>>, record STRUCT<`date`:TIMESTAMP,exact:DECIMAL(2,1)>
    ) PARTITIONED BY (day DATE) STORED AS ORC;
    INSERT INTO awkward PARTITION (day = '2020-01-01')
    SELECT 1, -128, 9223372036854775807, 1.1, -1e-300, 1234567890123456789012345678.0123456789, true,
        unhex('00ff'), concat('\'; DROP TABLE t -- \\ \n\t "中" $', '{env:HOME}'), 'ab ', 'a',
        '9999-12-31 23:59:59.123456', array('a","b', NULL, 'null', ''),
        map(DATE '2020-02-29', array(CAST('Infinity' AS DOUBLE))),
        named_struct('date', TIMESTAMP '2020-01-02 03:04:05.5', 'exact', 1.5);
    INSERT INTO awkward PARTITION (day = '2020-01-02') (id) VALUES (2)"""


@pytest.fixture(scope="module", params=["3.1", "4"])
def server(request, tmp_path_factory):
    with running_server(request.param) as server, Session(tmp_path_factory.mktemp("home"), samples=False) as session:
        session.connect(server.url).sql("""
            CREATE TABLE n (id INT, tags ARRAY<STRING>);
            INSERT INTO n SELECT inline(array(struct(1, array('a', 'b')), struct(2, array('c'))));
            CREATE TABLE many AS SELECT posexplode(split(space(119999), ' ')) AS (id, blank)""")
        yield server


@pytest.fixture
def local(server, tmp_path):
    with Session(tmp_path / "local", samples=False, hive=server.hive) as session:
        yield session


@pytest.fixture
def remote(server, local):
    return local.connect(server.url)


def offered(session, text):
    return [each.text for each in complete(text, text.index("|"), session.environment).candidates]


def interrupted(session, statement):
    """The note on an interrupt that comes once the statement has been running for a while."""
    polls = []

    def poll(vertices):
        polls.append(time.monotonic())
        if polls[-1] - polls[0] > 5:
            raise KeyboardInterrupt

    session.router.on_vertices = poll
    with pytest.raises(KeyboardInterrupt) as interrupt:
        session.sql(statement)
    session.router.on_vertices = None
    return interrupt.value.__notes__


def test_one_notebook_gives_the_same_frames_and_tables_in_both_places(server, shell, cell):  # noqa: F811
    def run_cells():
        for query in CELLS:
            shown = cell(f"%%hive\n{query}")[-1]
            yield shell.user_ns["_hive"].to_pandas(), shown

    local = list(run_cells())
    cell(f"%hive !connect {server.url}")
    [copied, _] = cell("%%hive\n!upload samples.recipes\n!upload samples.staff")
    assert "Copied 6 rows" in copied["text/plain"]
    for (here, drawn_here), (there, drawn_there) in zip(local, run_cells(), strict=True):
        pd.testing.assert_frame_equal(there, here)
        assert drawn_there["text/html"].split("</table>")[0] == drawn_here["text/html"].split("</table>")[0]
        assert drawn_there["text/plain"].endswith(f"on 127.0.0.1:{server.port}")
    cell("%hive !close")


def test_awkward_values_survive_the_way_there_and_back(server, local):
    query = "SELECT * FROM awkward ORDER BY id"
    here = local.sql(f"{AWKWARD}; {query}")
    there = local.connect(server.url).sql(f"!upload awkward\n{query}")
    assert (there.schema, there.to_text()) == (here.schema, here.to_text())
    pd.testing.assert_frame_equal(there.to_pandas(), here.to_pandas())
    assert local.sql("SHOW PARTITIONS awkward").to_text() == "day=2020-01-01\nday=2020-01-02\n"
    with pytest.raises(HiveError, match="already exists"):
        local.sql("!upload awkward")
    assert local.sql("SELECT id FROM awkward").row_count == 2


def test_empty_arrays_and_maps_are_uploaded_at_any_depth(server, local, tmp_path):
    (tmp_path / "rows").write_text("1\x011\x011\x032\x011\x021\x011\x021\x042\n2\x01\x01\x01\x021\x01\x02\n3\n")
    here = local.sql(f"""
        CREATE TABLE hollow (
            id INT, a ARRAY<INT>, m MAP<INT,DOUBLE>, deep ARRAY<ARRAY<INT>>, s STRUCT<a:ARRAY<INT>,m:MAP<INT,INT>>);
        LOAD DATA LOCAL INPATH '{tmp_path / "rows"}' INTO TABLE hollow; SELECT * FROM hollow""")
    assert '2\t[]\t{}\t[[],[1]]\t{"a":[],"m":{}}' in here.to_text()
    there = local.connect(server.url).sql("!upload hollow\nSELECT * FROM hollow")
    assert (there.schema, there.to_text()) == (here.schema, here.to_text())
    assert "empties" not in local.sql("SHOW TABLES").to_text()


def test_any_text_survives_in_an_uploaded_frame(remote):
    chance = random.Random(8)
    pieces = [*"'\"\\;,:{}[]%_`\n\r\t\x01 é中😀", "${a}", "--", "/*", "\\u0041", "null"]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(6))) for _ in range(200)]
    remote.environment.frames = {"texts": pd.DataFrame({"n": range(200), "text": texts})}.get
    result = remote.sql("!upload texts\nSELECT text, array(text) FROM texts")
    assert [column.to_list() for column in result.columns] == [texts, [[text] for text in texts]]


@pytest.mark.parametrize(
    "query",
    ["FROM n SELECT tags", "-- from\nfrom n select tags -- end", "WITH c AS (SELECT * FROM n) FROM c SELECT tags"],
)
def test_a_query_that_starts_with_from_has_its_types(remote, query):
    result = remote.sql(query)
    assert (result.schema, result.notices) == ([("tags", "array<string>")], [])


def test_an_instant_has_its_type_and_the_servers_zone(server, local):
    instant = "CAST('2020-01-02 03:04:05 UTC' AS TIMESTAMP WITH LOCAL TIME ZONE)"
    query = f"SET hive.local.time.zone=Asia/Tokyo; SELECT {instant} AS z"
    here, there = local.sql(query), local.connect(server.url).sql(query)
    assert (there.schema, there.to_text()) == (here.schema, here.to_text())
    pd.testing.assert_frame_equal(there.to_pandas(), here.to_pandas())


def test_completion_knows_the_servers_names(server, local):
    local.sql("CREATE TABLE only_here (a INT)")
    local.connect(server.url).sql("CREATE DATABASE shop; USE shop")
    assert offered(local, "SELECT * FROM o|") == []
    local.sql("""CREATE TABLE orders (paid DECIMAL(7,2), place STRUCT<city:STRING>, seen TIMESTAMP WITH LOCAL TIME ZONE)
                 PARTITIONED BY (day STRING)""")
    assert offered(local, "SELECT * FROM o|") == ["orders"]
    assert offered(local, "USE sh|") == ["shop"]
    assert offered(local, "SELECT o.| FROM orders o") == ["paid", "place", "seen", "day"]
    assert offered(local, "SELECT o.place.| FROM orders o") == ["city"]
    assert help_at("SELECT paid FROM orders", 9, local.environment) == "paid decimal(7,2)"
    local.sql("!close")
    assert offered(local, "SELECT * FROM o|") == ["only_here"]


def test_fetching_is_capped_but_the_command_line_streams_every_row(server, remote):
    query = "SELECT posexplode(split(space(119999), ' '))"
    result = remote.sql(query)
    assert result.columns[0].to_list() == list(range(100_000))
    assert "first 100,000 rows" in result.notices[0].text
    command = [sys.executable, "-m", "hive_kernel.cli", "-h", "127.0.0.1", "-p", str(server.port), "-e", query]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.split() == list(map(str, range(120_000)))


@pytest.mark.parametrize(
    "ending",
    [
        ";transportMode=http",
        ";transportMode=http;httpPath=cliservice",
        ";transportMode=http;httpPath=/cliservice;auth=noSasl",
        "?hive.server2.transport.mode=http;hive.server2.thrift.http.path=cliservice",
    ],
)
def test_http_in_each_form_of_url(server, local, ending):
    local.connect(f"jdbc:hive2://127.0.0.1:{server.http_port}/default{ending}")
    assert sorted(local.sql("SELECT * FROM n").columns[1].to_list()) == [["a", "b"], ["c"]]


def test_a_wrong_path_transport_or_database_is_told(server, local):
    with pytest.raises(ConnectionFailedError, match="Check httpPath"):
        local.connect(f"jdbc:hive2://127.0.0.1:{server.http_port}/;transportMode=http;httpPath=other")
    with pytest.raises(ConnectionFailedError, match="transportMode"):
        local.connect(f"jdbc:hive2://127.0.0.1:{server.http_port}/")
    with pytest.raises(HiveError, match="Database does not exist: nowhere"):
        local.connect(server.url.replace("default", "nowhere"))


@pytest.mark.parametrize(
    ("statement", "line", "word"),
    [
        ("SELECT id, -- first\n\n  -- then\n    nope\nFROM n", 6, "nope"),
        ("SELECT id,\n\tn.nope FROM n", 4, "nope"),
        ("SELECT id\n\n    FROM n WHERE GROUP", 5, "GROUP"),
        ("SELECT id,\n  nope(id) FROM n", 4, "nope"),
        ("SELECT id\n  FROM nowhere", 4, "nowhere"),
    ],
)
def test_an_error_has_its_line_in_the_cell_and_a_caret(remote, statement, line, word):
    with pytest.raises(HiveError) as error:
        remote.sql(f"USE default;\n\n{statement}")
    text, carets = error.value.excerpt.split("\n")
    assert text.startswith(f"  line {line}: ")
    assert text[carets.index("^") : len(carets)] == word


def test_a_failed_task_gives_its_cause(remote):
    with pytest.raises(HiveError, match=r"Caused by: .*\[Error 2000\d\]") as error:
        remote.sql("SET tez.am.task.max.failed.attempts=1; SELECT TRANSFORM(id) USING 'false' AS x FROM n")
    assert "attempt_" not in str(error.value)
    assert len(str(error.value)) < 800


def test_each_form_of_explain_is_drawn(remote):
    query = "SELECT a.id, count(*) FROM n a JOIN n b ON a.id = size(b.tags) GROUP BY a.id"
    asked = ["EXPLAIN", "EXPLAIN FORMATTED", "SET hive.explain.user=false; EXPLAIN", "EXPLAIN EXTENDED"]
    plans = [remote.sql(f"{form} {query}") for form in asked]
    assert all(graph_of(each.stages) == graph_of(plans[0].stages) and not each.notices for each in plans)
    tez = plans[0].stages.stages[0]
    assert (tez.kind, {edge.kind for edge in tez.edges}) == (StageKind.TEZ, {EdgeKind.BROADCAST, EdgeKind.SHUFFLE})


@pytest.mark.parametrize("form", ["DEPENDENCY", "AUTHORIZATION", "FORMATTED AUTHORIZATION", "LOGICAL"])
def test_an_explain_that_is_no_plan_is_plain_text(remote, form):
    result = remote.sql(f"EXPLAIN {form} SELECT id FROM n")
    assert result.row_count and not result.notices


@pytest.mark.parametrize("form", ["", "FORMATTED"])
def test_each_scan_of_a_join_reads_one_job(remote, form):
    settings = "SET hive.execution.engine=mr; SET hive.auto.convert.join=false"
    plan = remote.sql(f"{settings}; EXPLAIN {form} SELECT a.c FROM {TWO_GROUPS} ON a.id = b.id").stages
    read = [[job.name for job in scan.reads] for scan in plan.operators() if scan.reads]
    assert sorted(map(len, read)) == [1, 1]
    assert read[0] != read[1]


def test_a_job_reports_its_vertices_and_a_write_its_rows(server, remote):
    reports = []
    remote.router.on_vertices = reports.append
    remote.sql("""
        SET hive.support.concurrency=true; SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;
        SET hive.stats.autogather=false;
        CREATE TABLE changed (id INT) STORED AS ORC TBLPROPERTIES ('transactional' = 'true')""")
    slowly = "SELECT id FROM n WHERE nvl(reflect('java.lang.Thread', 'sleep', id * 2000L), '') <> 'x' ORDER BY id"
    inserted = remote.sql(f"INSERT INTO changed SELECT * FROM ({slowly} LIMIT 5) s")
    seen = [vertex for vertices in reports for vertex in vertices]
    assert {vertex.name for vertex in seen} >= {"Map 1", "Reducer 2"}
    assert any(vertex.running and vertex.done < vertex.total for vertex in seen)
    assert reports[-1] == []
    updated = remote.sql("UPDATE changed SET id = 3 WHERE id = 1")
    # Hive 3.1's protocol has no such count.
    wanted = {"3.1": [None, None], "4": ["2 rows affected", "1 row affected"]}
    assert [inserted.summary, updated.summary] == wanted[server.hive]


@pytest.mark.parametrize(("engine", "opening"), [("tez", "EXPLAIN ANALYZE "), ("mr", "")])
def test_an_interrupt_stops_the_job_on_the_server(remote, engine, opening):
    """A Tez that runs in Hive's own process ignores the usual request to kill a job, so that is not tried."""
    remote.sql(f"SET hive.execution.engine={engine}")
    started = time.monotonic()
    assert interrupted(remote, opening + ENDLESS) == ["The server cancelled this statement."]
    assert offered(remote, "SELECT n.t| FROM n") == ["tags"]
    assert remote.sql("SELECT sum(id) FROM n").to_text() == "3\n"
    assert time.monotonic() - started < 200


def test_a_server_that_dies_mid_query_and_then_its_port(server, remote, tmp_path):
    """Last, as it ends the server."""
    remote.router.on_vertices = lambda vertices: server.stop()
    with pytest.raises(ConnectionFailedError, match=rf"(?s)127.0.0.1:{server.port} was lost.*!connect again"):
        remote.sql(ENDLESS)
    assert offered(remote, "SELECT * FROM |") == []
    with Session(tmp_path / "other") as other:
        with pytest.raises(ConnectionFailedError, match=r"(?s)Could not connect.*Is HiveServer2 running"):
            other.connect(server.url)
        assert other.sql("SELECT 1").to_text() == "1\n"
