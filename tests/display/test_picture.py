"""What the picture and its cards say."""

import pytest

from hive_kernel.commands.explain import Explanation
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.datatypes import STRING
from hive_kernel.planner.stages.graph import Edge, EdgeKind, Stage, StageKind, StagePlan, Vertex, VertexKind
from hive_kernel.planner.stages.operators import Operator, OperatorKind
from hive_kernel.remote import read_plan
from tests.display.pages import Viewer, pictures_in, still_of
from tests.remote.record import recorded

SKEWED = """SET hive.map.aggr=false; SET mapreduce.job.reduces={};
    EXPLAIN ANALYZE SELECT city, sum(amount) FROM skewed_orders GROUP BY city"""
JOINED = "SELECT o.order_id FROM orders o JOIN users u ON o.user_id = u.user_id"


def labels(viewer):
    return [node.get("aria-label") for node in viewer.all("node")]


def test_a_job_has_its_map_side_its_shuffle_and_its_reduce_side(samples):
    viewer = Viewer(samples.sql(SKEWED.format(8)))
    assert labels(viewer) == [
        "Stage-1 · MapReduce job",
        "TableScan, skewed_orders, 5,000 rows",
        "Reduce Output, city, 5,000 rows",
        "Shuffle, by city, 5,000 rows, hot key",
        "Group By, sum(amount), by city, 10 rows",
        "File Output, 10 rows",
        "Stage-0 · Fetch, 10 rows",
    ]
    assert viewer.texts("side") == ["MAP", "REDUCE"]
    widths = sorted(float(edge[0].get("stroke-width")) for edge in viewer.all("edge"))
    assert widths[0] == widths[1] < widths[2] == widths[4]


def test_each_reducer_has_a_bar_as_high_as_its_rows(samples):
    explanation = samples.sql(SKEWED.format(8))
    [loads] = [each.counted.loads for each in explanation.stages.operators() if each.shuffle]
    viewer = Viewer(explanation)
    heights = [float(bar.get("height")) for bar in viewer.all("bar")]
    most = max(loads.rows_by_reducer)
    assert heights == pytest.approx([max(heights) * rows / most for rows in loads.rows_by_reducer], abs=0.1)
    assert "Beijing" in viewer.card("Shuffle")
    assert f"{most:,}" in viewer.card("Shuffle")


def test_a_thousand_reducers_share_bars_and_the_busiest_still_shows(samples):
    viewer = Viewer(samples.sql(SKEWED.format(1000)))
    heights = [float(bar.get("height")) for bar in viewer.all("bar")]
    assert len(heights) < 60
    assert max(heights) == float(viewer.all("track")[0].get("height"))
    assert "1,000 reducers · busiest 2,408" in viewer.texts("note")


def test_no_load_is_drawn_until_rows_are_counted(samples):
    viewer = Viewer(samples.sql(SKEWED.format(8).replace("ANALYZE", "")))
    assert (len(viewer.all("slot")), len(viewer.all("bar"))) == (8, 0)


def test_pruned_partitions_are_hollow(samples):
    viewer = Viewer(samples.sql("EXPLAIN SELECT page FROM page_views WHERE dt = '2024-03-02'"))
    scan = viewer.node("TableScan")
    assert [len(scan.xpath("rect[@class=$name]", name=name)) for name in ("read", "skipped")] == [3, 18]
    assert "dt=2024-03-02/country=CN" in viewer.card("TableScan")


def test_one_partition_among_hundreds_still_shows(session):
    partitions = " ".join(f"PARTITION (p={number})" for number in range(300))
    session.sql(f"CREATE TABLE t (a INT) PARTITIONED BY (p INT); ALTER TABLE t ADD {partitions}")
    viewer = Viewer(session.sql("EXPLAIN SELECT * FROM t WHERE p = 150"))
    assert len(viewer.all("skipped")) < 60
    assert len(viewer.node("TableScan").xpath("rect[@class='read']")) == 1
    assert "and 291 more" in viewer.card("TableScan")


def test_a_card_says_what_an_operator_does_and_why(samples):
    card = Viewer(samples.sql(f"EXPLAIN ANALYZE {JOINED}")).card("Map Join")
    assert "nothing is shuffled" in card
    assert "hive.auto.convert.join.noconditionaltask.size" in card
    assert "400 + 40" in card


def test_the_ways_not_taken_are_folded_away(samples):
    explanation = samples.sql(f"SET hive.auto.convert.join.noconditionaltask=false; EXPLAIN {JOINED}")
    viewer = Viewer(explanation)
    assert sum("Join" in label for label in labels(viewer)) == 1
    assert f"{len(explanation.stages.stages) - 3} stages only in Hive's text" in viewer.texts("hq-why")[0]


def test_each_job_of_a_skew_join_shows_its_own_rows(samples):
    samples.sql("SET hive.auto.convert.join=false; SET hive.optimize.skewjoin=true; SET hive.skewjoin.key=1000")
    viewer = Viewer(samples.sql("EXPLAIN ANALYZE SELECT 1 FROM skewed_orders o JOIN cities c ON o.city = c.city"))
    written = [label for label in labels(viewer) if label.startswith("File Output")]
    assert written == ["File Output, 802 rows", "File Output, 4,198 rows"]


def test_a_plan_with_a_chain_of_reducers_and_no_question_is_drawn_without_controls():
    send = Operator(OperatorKind.REDUCE_SINK, describe=lambda: {"key expressions:": "_col0 (type: int)"})
    scan = Operator(OperatorKind.TABLE_SCAN, describe=lambda: {"alias:": "far"}, children=[send])
    last = Operator(OperatorKind.OTHER, label="Unheard Of Operator")
    send_again = Operator(OperatorKind.REDUCE_SINK, describe=lambda: {"key expressions:": "_col1 (type: int)"})
    group = Operator(OperatorKind.GROUP_BY, children=[send_again])
    vertices = [Vertex(VertexKind.MAP, [scan]), Vertex(VertexKind.REDUCE, [group]), Vertex(VertexKind.REDUCE, [last])]
    edges = [Edge(EdgeKind.SHUFFLE, send, group), Edge(EdgeKind.SHUFFLE, send_again, last)]
    chain = Stage(StageKind.OTHER, "Stage-1", vertices, edges, label="Tez")
    plan = StagePlan([Stage(StageKind.OTHER, "Stage-2", depends_on=[chain], label="Dependency Collection"), chain])
    viewer = Viewer(Explanation(names=["Explain"], columns=[Column.of(STRING, ["text"])], stages=plan))
    assert labels(viewer) == [
        *("Stage-1 · Tez", "TableScan, far", "Reduce Output, _col0", "Shuffle, sorted by _col0"),
        *("Group By", "Reduce Output, _col1", "Shuffle, sorted by _col1"),
        *("Unheard Of", "Stage-2 · Dependency Collection"),
    ]
    assert len(viewer.all("edge")) == 7
    assert not viewer.all("hq-control")


@pytest.mark.parametrize("name", recorded()["plans"])
def test_a_plan_that_real_hive_printed_keeps_its_join(name):
    text = recorded()["plans"][name]
    explanation = read_plan(text)
    assert any("Join" in label for label in labels(Viewer(explanation))) == ("Join Operator" in text)
    assert pictures_in(still_of(explanation))


def test_a_skew_join_behind_a_join_that_will_not_run_is_no_job(samples):
    samples.sql("SET hive.auto.convert.join.noconditionaltask=false; SET hive.optimize.skewjoin=true")
    assert samples.sql(f"EXPLAIN {JOINED}").stages.jobs == 1


def test_html_in_a_name_a_literal_or_a_key_stays_text(session):
    session.sql("""SET hive.map.aggr=false; SET mapreduce.job.reduces=2;
        CREATE TABLE t (`<u>c` STRING) PARTITIONED BY (p STRING);
        INSERT INTO t PARTITION (p='<u>p') SELECT '<u>k\\002'
        FROM (SELECT explode(split(space(200), ' '))) s""")
    query = """EXPLAIN ANALYZE SELECT `<u>c`, count(*) AS `"><u>a` FROM t `<u>t`
        WHERE `<u>c` <> '</svg></template><u>l' GROUP BY `<u>c`"""
    explanation = session.sql(query).beside(session.sql(f"{query} LIMIT 1"))
    viewer, still = Viewer(explanation), still_of(explanation)
    for tree in (viewer.page, still, *pictures_in(still)):
        assert not tree.xpath("//*[local-name()='u']")
        assert all(text in "".join(tree.itertext()) for text in ("<u>t", "<u>c", "<u>k"))
    assert "'</svg></template><u>l'" in viewer.card("Filter")


def test_html_in_the_name_of_a_clusters_table_stays_text():
    scan = Operator(OperatorKind.TABLE_SCAN, describe=lambda: {"alias:": "<u>table"})
    stage = Stage(StageKind.OTHER, "<u>stage", [Vertex(VertexKind.MAP, [scan])], label="<u>kind")
    explanation = Explanation(names=["Explain"], columns=[Column.of(STRING, ["<u>"])], stages=StagePlan([stage]))
    viewer = Viewer(explanation)
    assert not viewer.page.xpath("//u")
    assert labels(viewer) == ["<u>stage · <u>kind", "TableScan, <u>table"]
