"""Plans on Tez: their shapes against real Hive's, their text, their counts, and the partitions that they skip."""

import json
from pathlib import Path

import pytest

from hive_kernel import Session
from hive_kernel.planner.stages.graph import EdgeKind, StageKind, VertexKind
from hive_kernel.planner.stages.operators import OperatorKind
from tests.planner.tez_shapes import shape_of

# Scripts whose EXPLAINs have the shapes that Hive 3.1.3 and 4.0.1 gave. docs/plans.md says where ours differ.
RECORDED = json.loads(Path(__file__).with_name("tez_shapes.json").read_text())
DATA = Path(__file__).parents[1] / "data" / "course"

TABLES = """
    SET hive.execution.engine=tez; SET hive.exec.dynamic.partition.mode=nonstrict;
    CREATE TABLE shops (id INT, city STRING);
    INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima'), (2, 'Lima'), (NULL, 'Oslo'), (9, 'Rome');
    CREATE TABLE sales (amount INT) PARTITIONED BY (shop INT) STORED AS ORC;
    INSERT INTO sales PARTITION (shop) VALUES (10, 1), (11, 1), (20, 2), (30, 3), (40, 4), (50, NULL);
"""
IN_OSLO = "SELECT s.amount FROM sales s JOIN shops h ON s.shop = h.id WHERE h.city = 'Oslo'"


@pytest.fixture(params=["2.3", "3.1", "4"])
def tez(request, tmp_path):
    with Session(tmp_path, samples=False, hive=request.param) as session:
        session.sql(TABLES)
        yield session


def lines(session, statement):
    return session.sql(statement).to_text().splitlines()


def graph_of(session, statement):
    return next(stage for stage in session.sql(statement).stages.stages if stage.kind is StageKind.TEZ)


@pytest.mark.parametrize("hive", ["3.1", "4"])
@pytest.mark.parametrize("script", RECORDED, ids=["first", "second"])
def test_the_shapes_are_real_hives(script, hive, tmp_path):
    with Session(tmp_path, samples=False, hive=hive) as session:
        for step in script:
            if not step["sql"].startswith("EXPLAIN"):
                session.sql(step["sql"].replace("${hivevar:data}", DATA.as_posix()))
            elif hive in step:
                shape = shape_of(lines(session, step["sql"]))
                assert (shape != step[hive]) == (hive in step.get("ours differs", [])), (step, shape)


def test_the_short_form_runs_from_the_result_back_to_the_scans(tez):
    printed = lines(tez, "EXPLAIN SELECT city, count(*) FROM shops GROUP BY city")
    assert printed[:-3] == [
        "Vertex dependency in root stage",
        "Reducer 2 <- Map 1 (SIMPLE_EDGE)",
        "",
        "Stage-0",
        "  Fetch Operator",
        "    limit:-1",
        "    Stage-1",
        "      Reducer 2",
        "      File Output Operator [FS_4]",
        "        Group By Operator [GBY_3]",
        '          Output:["city","count(*)"],aggregations:["count()"],keys:city',
        "        <-Map 1 [SIMPLE_EDGE]",
        "          SHUFFLE [RS_2]",
        "            PartitionCols:city",
        "            Group By Operator [GBY_1]",
        '              Output:["city","count(*)"],aggregations:["count()"],keys:city',
    ]


def test_the_long_form_and_the_json_list_edges_and_vertices(tez):
    query = "SELECT id FROM shops UNION SELECT amount FROM sales"
    printed = [line.strip() for line in lines(tez, f"SET hive.explain.user=false; EXPLAIN {query}")]
    assert printed[printed.index("Edges:") + 1 : printed.index("Vertices:")] == [
        "Map 1 <- Union 2 (CONTAINS)",
        "Map 4 <- Union 2 (CONTAINS)",
        "Reducer 3 <- Union 2 (SIMPLE_EDGE)",
    ]
    graph = json.loads(lines(tez, f"RESET hive.explain.user; EXPLAIN FORMATTED {query}")[0])["STAGE PLANS"]["Stage-1"]
    assert graph["Tez"]["Edges:"]["Reducer 3"] == {"parent": "Union 2", "type": "SIMPLE_EDGE"}
    assert list(graph["Tez"]["Vertices:"]) == ["Map 1", "Map 4", "Reducer 3", "Union 2"]
    assert any("Number of reducers: 1" in line for line in lines(tez, f"EXPLAIN EXTENDED {query}"))


def test_each_member_of_a_union_counts_its_own_rows(tez):
    graph = graph_of(tez, "EXPLAIN ANALYZE SELECT id FROM shops UNION SELECT shop FROM sales")
    (reducer,) = (vertex for vertex in graph.vertices if vertex.kind is VertexKind.REDUCE)
    assert [sender.counted.rows for sender in graph.senders(reducer)] == [4, 5]
    assert reducer.roots[0].counted.rows == 6


def test_a_chain_of_reducers_is_one_job_that_writes_once(tez):
    explained = tez.sql(
        "EXPLAIN SELECT n, count(*) c FROM (SELECT count(*) n FROM shops GROUP BY id) t GROUP BY n ORDER BY c"
    )
    assert (explained.stages.jobs, len(explained.stages.shuffles())) == (1, 3)
    assert sum(each.kind is OperatorKind.FILE_SINK for each in explained.stages.operators()) == 1


def test_a_vertex_comes_after_those_that_send_to_it(tez):
    graph = graph_of(tez, f"EXPLAIN SELECT * FROM ({IN_OSLO} UNION SELECT id FROM shops) u JOIN shops ON amount = id")
    assert all(graph.vertices.index(link.source) < graph.vertices.index(link.target) for link in graph.links())


@pytest.mark.parametrize(
    "counts", ["count(DISTINCT city)", "count(DISTINCT city), count(*)", "count(DISTINCT city), count(DISTINCT id)"]
)
@pytest.mark.parametrize("rows", ["shops", "shops WHERE id > 100"])
def test_a_distinct_count_reaches_its_last_reducer_as_counts(tmp_path, counts, rows):
    with Session(tmp_path, samples=False, hive="4") as session:
        explained = session.sql(f"{TABLES} SET mapreduce.job.reduces=3; EXPLAIN ANALYZE SELECT {counts} FROM {rows}")
        first, last = explained.stages.loads()
        assert (len(first.rows_by_reducer), last.rows_by_reducer, explained.advice) == (3, [3], [])
        assert explained.stages.operators()[-1].counted.rows == 1


@pytest.mark.parametrize("converts", ["true", "false"])
def test_a_pruned_partition_is_never_opened(tez, converts):
    (file,) = (each for each in tez.environment.warehouse.folder.rglob("shop=3/*") if each.name[0] not in "._")
    file.write_bytes(b"not ORC" * 100)
    result = tez.sql(f"SET hive.auto.convert.join={converts}; {IN_OSLO}")
    assert sorted(result.to_text().split()) == ["10", "11"]
    assert (result.statistics.partitions_read, result.statistics.partitions_total) == (1, 5)
    explained = tez.sql(f"EXPLAIN ANALYZE {IN_OSLO}")
    ((kind, event, scan),) = explained.stages.prunings()
    assert (kind, event.counted.rows, scan.counted.rows, scan.counted.skipped.files) == (EdgeKind.PRUNING, 1, 2, 4)
    assert not tez.sql(f"EXPLAIN {IN_OSLO}").advice


@pytest.mark.parametrize(
    ("source", "partitions_read"),
    [
        ("sales s JOIN shops h ON s.shop = h.id", 2),
        ("sales s JOIN shops h ON s.shop - 1 = h.id", 2),
        ("sales s JOIN shops h ON s.shop = CAST(h.id AS STRING)", 2),
        ("sales s JOIN shops h ON s.shop = h.id AND h.city = 'Bern'", 0),
        ("sales s JOIN shops h ON s.shop <=> h.id", 5),
        ("sales s JOIN shops h ON s.amount = h.id * 10", 5),
        ("sales s LEFT JOIN shops h ON s.shop = h.id", 5),
        ("sales s RIGHT JOIN shops h ON s.shop = h.id", 2),
        ("sales s FULL JOIN shops h ON s.shop = h.id", 5),
        ("sales s WHERE s.shop IN (SELECT id FROM shops UNION ALL SELECT id + 1 FROM shops)", 3),
        ("sales s WHERE s.shop NOT IN (SELECT id FROM shops WHERE id > 1)", 5),
        ("shops h WHERE NOT EXISTS (SELECT 1 FROM sales s WHERE s.shop = h.id)", 2),
        ("shops g LEFT JOIN sales s ON g.id * 10 = s.amount JOIN shops h ON nvl(s.shop, 9) = h.id", 5),
        ("(SELECT * FROM sales ORDER BY amount DESC LIMIT 4) s JOIN shops h ON s.shop = h.id", 5),
    ],
)
def test_pruning_changes_no_row(tez, source, partitions_read):
    query = f"SET hive.auto.convert.join=false; SELECT * FROM {source}"
    pruned, whole = tez.sql(query), tez.sql(f"SET hive.tez.dynamic.partition.pruning=false; {query}")
    assert sorted(pruned.to_text().splitlines()) == sorted(whole.to_text().splitlines())
    assert pruned.statistics.partitions_read == partitions_read
    assert whole.statistics.partitions_read == 5


@pytest.mark.parametrize(
    ("select", "where", "rows", "is_anti"),
    [
        ("s.amount", "h.id IS NULL", ["30", "40", "50"], True),
        ("count(*)", "h.id IS NULL AND s.amount > 30", ["2"], True),
        ("h.city", "h.id IS NULL", ["NULL"] * 3, False),
        ("s.amount", "h.id IS NULL OR s.amount = 10", ["10", "30", "40", "50"], False),
    ],
)
def test_hive_4_makes_an_anti_join_of_a_left_join(tmp_path, select, where, rows, is_anti):
    query = f"SELECT {select} FROM sales s LEFT JOIN shops h ON s.shop = h.id WHERE {where}"
    with Session(tmp_path, samples=False, hive="4") as session:
        assert sorted(lines(session, TABLES + query)) == rows
        assert ("(Anti)" in session.sql(f"EXPLAIN {query}").to_text()) == is_anti


def test_hive_4_sorts_a_bucket_by_its_key(tmp_path):
    with Session(tmp_path, samples=False, hive="4") as session:
        session.sql("CREATE TABLE b (k INT) CLUSTERED BY (k) INTO 2 BUCKETS")
        session.sql("INSERT INTO b VALUES (9), (3), (NULL), (7), (1), (8), (2), (5)")
        assert lines(session, "SELECT * FROM b") == ["NULL", "2", "3", "7", "1", "5", "8", "9"]


@pytest.mark.parametrize(("threshold", "files"), [(0, 2), (-1, 6)])
def test_the_sort_by_partition_that_is_explained_decides_the_files(tmp_path, threshold, files):
    insert = "INSERT INTO p PARTITION (k) SELECT n, n % 2 FROM numbers GROUP BY n"
    with Session(tmp_path, samples=False, hive="4") as session:
        session.sql(f"""
            CREATE TABLE numbers AS SELECT n FROM (SELECT posexplode(split(space(99), ' ')) AS (n, x)) t;
            CREATE TABLE p (n INT) PARTITIONED BY (k INT);
            SET mapreduce.job.reduces=3; SET hive.optimize.sort.dynamic.partition.threshold={threshold}; {insert}""")
        assert lines(session, "SELECT count(DISTINCT INPUT__FILE__NAME), count(*) FROM p") == [f"{files}\t100"]
        graph = graph_of(session, f"SET hive.stats.autogather=false; EXPLAIN ANALYZE {insert}")
        assert len(graph.vertices) == (3 if threshold == 0 else 2)


def test_a_merge_on_a_partition_column_changes_the_right_rows(tez):
    tez.sql("""
        SET hive.support.concurrency=true; SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;
        CREATE TABLE t (n INT) PARTITIONED BY (k INT) STORED AS ORC TBLPROPERTIES ('transactional'='true');
        INSERT INTO t PARTITION (k) VALUES (0, 1), (0, 3);
        MERGE INTO t USING (SELECT DISTINCT id FROM shops WHERE city <> 'Lima' AND id > 0) h ON t.k = h.id
        WHEN MATCHED THEN UPDATE SET n = 7 WHEN NOT MATCHED THEN INSERT VALUES (8, h.id)""")
    assert lines(tez, "SELECT * FROM t ORDER BY k") == ["7\t1", "0\t3", "8\t9"]
