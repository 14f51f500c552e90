"""What the model of mappers decides: written files, merges, EXPLAIN, the join explorer, and its limits."""

import bz2

import pytest

from hive_kernel import HiveError, Session
from hive_kernel.explore.models.join_strategies import steps_of
from hive_kernel.explore.models.trials import Snapshot
from hive_kernel.planner.logical.splits import MAX_CUTS, InputFile, mappers_for
from hive_kernel.planner.stages.graph import StageKind
from tests.display.pages import Viewer
from tests.explore.test_facts import question
from tests.planner.mapper_layouts import MAX, PLAIN, rows_in_files, sizes

NO_MERGE = "SET hive.merge.mapfiles=false;"
ORDERS = "samples.skewed_orders"


def split_at(size):
    return "".join(f"SET {name}={value};" for name, value in sizes(size).items())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("mappers")


@pytest.fixture
def session(folder):
    with Session(folder) as session:
        session.sql("DROP DATABASE IF EXISTS own CASCADE; CREATE DATABASE own; USE own")
        yield session


def lines(session, query):
    return sorted(session.sql(query).to_text().splitlines())


def files_of(session, table):
    return lines(session, f"SELECT DISTINCT INPUT__FILE__NAME FROM {table}")


def mappers_in(explanation):
    stages = explanation.stages.expected().stages
    return [vertex.mappers.number for stage in stages for vertex in stage.vertices if vertex.mappers]


@pytest.mark.parametrize("engine", ["mr", "tez"])
@pytest.mark.parametrize(
    "query",
    [
        f"SELECT * FROM {ORDERS} WHERE amount > 20",
        f"SELECT order_id, INPUT__FILE__NAME AS f, BLOCK__OFFSET__INSIDE__FILE AS at FROM {ORDERS}",
        "SELECT page, tag FROM samples.page_views LATERAL VIEW OUTER explode(tags) t AS tag",
        f"SELECT order_id, u.name FROM {ORDERS} o LEFT JOIN samples.users u ON o.user_id = u.user_id",
        f"SELECT order_id FROM {ORDERS} WHERE city IN (SELECT city FROM samples.cities)",
        f"SELECT TRANSFORM (order_id) USING 'cat' AS id FROM {ORDERS}",
    ],
)
def test_each_mapper_writes_the_rows_that_analyze_gives_it(session, tmp_path, engine, query):
    expected, insert = lines(session, query), f"INSERT OVERWRITE DIRECTORY '{tmp_path.as_uri()}/out' {query}"
    session.sql(f"SET hive.execution.engine={engine}; {split_at(30000)} {NO_MERGE} CREATE TABLE copy AS {query}")
    assert lines(session, "SELECT * FROM copy") == expected
    [writer] = [each for each in session.sql(f"EXPLAIN ANALYZE {insert}").stages.operators() if each.writes]
    session.sql(insert)
    assert len(writer.counted.rows_by_task) > 3
    assert rows_in_files(tmp_path) == sorted(writer.counted.rows_by_task)


@pytest.mark.parametrize(
    "query",
    [
        f"SELECT order_id FROM {ORDERS} UNION ALL SELECT 1",
        f"SELECT order_id FROM {ORDERS} UNION ALL SELECT -order_id FROM {ORDERS}",
        f"SELECT order_id FROM {ORDERS} UNION ALL SELECT count(*) FROM samples.users",
        f"SELECT order_id FROM {ORDERS} WHERE order_id < 0",
        "SELECT user_id, count(*) AS n FROM samples.orders GROUP BY user_id",
        f"WITH t AS (SELECT order_id FROM {ORDERS}) SELECT a.order_id FROM t a JOIN t b ON a.order_id = b.order_id",
    ],
)
@pytest.mark.parametrize("settings", ["", NO_MERGE, "SET hive.execution.engine=tez;"])
def test_the_rows_never_change(session, settings, query):
    expected = lines(session, query)
    session.sql(f"{split_at(30000)} {settings} CREATE TABLE copy AS {query}")
    assert lines(session, "SELECT * FROM copy") == expected


def test_a_union_on_tez_has_files_for_each_branch_in_order(session):
    query = f"""SELECT order_id FROM {ORDERS} UNION ALL SELECT -order_id FROM {ORDERS}
        UNION ALL SELECT age FROM samples.users"""
    session.sql(f"SET hive.execution.engine=tez; {split_at(50000)} CREATE TABLE copy AS {query}")
    assert len(files_of(session, "copy")) == 5 + 5 + 1
    assert session.sql("SELECT * FROM copy").to_text() == session.sql(query).to_text()


@pytest.mark.parametrize("engine", ["mr", "tez"])
def test_each_mapper_runs_its_own_script_in_a_query_as_in_analyze(session, engine):
    counts = f"SELECT TRANSFORM (order_id) USING 'wc -l' AS n FROM {ORDERS}"
    session.sql(f"SET hive.execution.engine={engine}; {split_at(30000)}")
    operators = session.sql(f"EXPLAIN ANALYZE {counts}").stages.operators()
    [scan], [script] = ([each for each in operators if each.kind.name == kind] for kind in ("TABLE_SCAN", "TRANSFORM"))
    assert list(map(int, session.sql(counts).to_text().split())) == scan.counted.rows_by_task
    assert script.counted.rows_by_task == [1] * len(scan.counted.rows_by_task) != [1]
    assert lines(session, f"SELECT sum(n) FROM ({counts} UNION ALL {counts}) t") == ["10000.0"]


def test_each_mapper_of_a_materialized_view_writes_a_file(session):
    created = session.sql(f"{split_at(50000)} {NO_MERGE} CREATE MATERIALIZED VIEW v AS SELECT order_id FROM {ORDERS}")
    assert "5,000 rows" in created.summary
    assert "Found 3 items" in session.sql("dfs -ls /user/hive/warehouse/own.db/v").to_text()


def test_each_branch_of_a_multi_insert_has_its_own_tasks(session):
    session.sql(f"""{split_at(50000)} {NO_MERGE} CREATE TABLE a (n INT); CREATE TABLE b (n INT);
        FROM {ORDERS} INSERT INTO a SELECT order_id INSERT INTO b SELECT count(*) GROUP BY city""")
    assert (len(files_of(session, "a")), len(files_of(session, "b"))) == (3, 1)
    assert lines(session, "SELECT count(*) FROM a") == lines(session, "SELECT sum(n) FROM b") == ["5000"]


@pytest.mark.parametrize(("average", "files", "jobs"), [(16_000_000, 1, 2), (100, 3, 1)])
def test_a_merge_is_foreseen_and_then_done(session, average, files, jobs):
    create = f"CREATE TABLE copy AS SELECT * FROM {ORDERS}"
    session.sql(f"{split_at(50000)} SET hive.merge.smallfiles.avgsize={average}")
    for explain in ("EXPLAIN", "EXPLAIN ANALYZE"):
        stages = session.sql(f"{explain} {create}").stages
        assert stages.jobs == jobs
        assert [each.is_expected for each in stages.stages if each.kind is StageKind.CONDITIONAL] == [jobs > 1]
    assert session.sql(create).statistics.jobs == jobs
    assert len(files_of(session, "copy")) == files
    assert session.sql("SELECT * FROM copy").to_text() == session.sql(f"SELECT * FROM {ORDERS}").to_text()


def test_only_the_partitions_with_small_files_are_merged(session):
    session.sql(f"""{split_at(50000)} SET hive.merge.smallfiles.avgsize=2000;
        SET hive.exec.dynamic.partition.mode=nonstrict; CREATE TABLE t (n INT) PARTITIONED BY (is_rare BOOLEAN);
        INSERT INTO t PARTITION (is_rare) SELECT order_id, order_id % 100 = 0 FROM {ORDERS}""")
    query = "SELECT is_rare, count(DISTINCT INPUT__FILE__NAME), count(*) FROM t GROUP BY is_rare"
    assert lines(session, query) == ["false\t3\t4950", "true\t1\t50"]


@pytest.mark.parametrize(
    ("clause", "merges", "files"), [("", "false", 4), ("", "true", 1), ("CLUSTERED BY (n) INTO 2 BUCKETS", "true", 2)]
)
def test_the_files_of_reducers_are_merged_if_asked_but_never_buckets(session, clause, merges, files):
    session.sql(f"""SET mapreduce.job.reduces=4; SET hive.merge.mapredfiles={merges}; CREATE TABLE t (n INT) {clause};
        INSERT INTO t SELECT order_id FROM {ORDERS} DISTRIBUTE BY order_id""")
    assert len(files_of(session, "t")) == files


def test_explain_gives_the_number_and_its_reason_only_when_asked_for_more(session):
    query = f"SELECT city, count(*) FROM {ORDERS} GROUP BY city"
    session.sql(split_at(50000))
    for option in ("EXTENDED", "ANALYZE"):
        assert "Number of mappers: 3 (" in session.sql(f"EXPLAIN {option} {query}").to_text()
    assert "mappers" not in session.sql(f"EXPLAIN {query}").to_text()
    assert mappers_in(session.sql(f"EXPLAIN SELECT * FROM {ORDERS}")) == []


@pytest.mark.parametrize("size", [256_000_000, 20000])
def test_the_join_explorer_sends_the_rows_that_analyze_does(session, size):
    session.sql(f"USE samples; {split_at(size)}")
    asked = question("page_views a", "page_views b", "a.page = b.page", "semi")
    steps = steps_of(Snapshot(session.environment), asked, "shuffle", 3, joins=False)
    settings, _, query = steps.choice.script.rpartition(";")
    [loads] = session.sql(f"{settings}; EXPLAIN ANALYZE {query}").stages.loads()
    assert steps.rows_moved["shuffle"] == sum(loads.rows_by_reducer)


@pytest.mark.parametrize(("maps", "size", "mappers"), [(2, 1000, 2), (7, 1000, 7), (2, 10**9, 8), (0, 1000, 1)])
def test_the_plain_format_aims_for_the_maps_asked_for(session, maps, size, mappers):
    """A split is the input over mapreduce.job.maps, but at most a block of 128 MiB."""
    session.sql(f"SET hive.input.format={PLAIN['hive.input.format']}; SET mapred.map.tasks={maps}")
    assert mappers_for([InputFile("f", size)], session.environment.settings).number == mappers


def test_a_block_size_may_have_a_unit(session):
    session.sql(f"SET {MAX}=1000000; SET dfs.blocksize=512k")
    assert mappers_for([InputFile("f", 2**21)], session.environment.settings).number == 2


def test_bzip2_streams_that_follow_each_other_are_split_between_them(session, tmp_path):
    (tmp_path / "in").mkdir()
    parts = [bz2.compress("".join(f"{n}\n" for n in range(at, at + 1000)).encode()) for at in (1000, 2000, 3000)]
    (tmp_path / "in" / "f.bz2").write_bytes(b"".join(parts))
    session.sql(f"""CREATE EXTERNAL TABLE t (n INT) LOCATION '{tmp_path.as_uri()}/in'; {split_at(100)} {NO_MERGE}
        INSERT OVERWRITE DIRECTORY '{tmp_path.as_uri()}/out' SELECT n FROM t""")
    assert [rows for rows in rows_in_files(tmp_path / "out") if rows] == [999, 1000, 1001]


@pytest.mark.parametrize("engine", ["mr", "tez"])
def test_a_tiny_split_size_is_refused_but_stops_no_query(session, engine):
    session.sql(f"SET hive.execution.engine={engine}; {split_at(1)}")
    with pytest.raises(HiveError, match=f"more than {MAX_CUTS:,} places"):
        mappers_for([InputFile("f", 10**15)], session.environment.settings)
    with pytest.raises(HiveError, match=f"more than {MAX_CUTS:,} places"):
        session.sql(f"CREATE TABLE copy AS SELECT * FROM {ORDERS}")
    assert lines(session, f"SELECT count(city) FROM {ORDERS}") == ["5000"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("SET hive.input.format=Combine", "hive.input.format cannot be 'Combine'"),
        ("SET hive.execution.engine=tez; SET tez.grouping.max-size=0", "tez.grouping.max-size cannot be"),
    ],
)
def test_a_bad_setting_is_named(session, settings, message):
    with pytest.raises(HiveError, match=message):
        session.sql(f"{settings}; EXPLAIN SELECT max(city) FROM {ORDERS}")


@pytest.mark.parametrize("engine", ["mr", "tez"])
def test_a_counted_plan_with_a_merge_is_drawn(session, engine):
    session.sql(f"SET hive.execution.engine={engine}; SET hive.merge.tezfiles=true; {split_at(50000)}")
    explained = session.sql(f"EXPLAIN ANALYZE CREATE TABLE copy AS SELECT * FROM {ORDERS}")
    assert "merges them into 1 file" in Viewer(explained).widget.html
    assert len(explained.rows_at("File Output")) == 5000
