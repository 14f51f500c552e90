"""The picture of a Tez graph, and the switch between the engines."""

import re

import pytest

from hive_kernel.display.plans.labels import EDGES
from hive_kernel.planner.stages.graph import EdgeKind
from hive_kernel.remote import read_plan
from tests.display.graphs import every_edge
from tests.display.pages import Viewer, pictures_in, still_of
from tests.remote.record_plans import recorded

ENGINE = "hive.execution.engine"
TWO_SHUFFLES = "SELECT product_id, sum(amount) AS s FROM orders GROUP BY product_id ORDER BY s"
JOINED = "SELECT o.order_id, p.name FROM orders o JOIN products p ON o.product_id = p.product_id"

pytestmark = pytest.mark.usefixtures("shell")


def titles(viewer):
    return [node.get("aria-label").partition(",")[0] for node in viewer.all("node")]


def on_tez(samples, query):
    return Viewer(samples.sql(f"SET {ENGINE}=tez; EXPLAIN ANALYZE {query}"))


@pytest.mark.parametrize("kind", EdgeKind)
def test_each_kind_of_edge_has_its_name_its_card_and_lines_that_select_it(kind):
    viewer, title = Viewer(every_edge()), EDGES[kind].title
    assert kind.value in viewer.node(title).get("aria-label")
    assert EDGES[kind].does in viewer.card(title)
    lines = viewer.page.xpath("//*[@data-selects=$number]", number=viewer.node(title).get("data-node"))
    assert len(lines) >= 2
    assert all(line.find_class(f"{kind.name.lower()}-line") for line in lines)


def test_the_rows_of_a_unions_members_reach_the_shuffle_through_it():
    viewer = Viewer(every_edge())
    assert viewer.node("Union 5").get("aria-label") == "Union 5, Map 2 + Map 3"
    assert "Reducer 6 <- Union 5 (SIMPLE_EDGE)" in viewer.card("Shuffle")
    assert viewer.texts("hq-figure") == ["1 job", "9 vertices", "4 shuffles"]


def test_a_chain_of_reducers_is_one_graph_with_its_counts(samples):
    viewer = on_tez(samples, TWO_SHUFFLES)
    assert [title for title in titles(viewer) if re.match(r"Stage|Map \d|Reducer|Shuffle", title)] == [
        *("Stage-1 · Tez graph", "Map 1", "Shuffle", "Reducer 2", "Shuffle", "Reducer 3", "Stage-0 · Fetch")
    ]
    assert viewer.node("Shuffle").get("aria-label") == "Shuffle, by product_id, SIMPLE_EDGE, 8 rows"
    assert len(viewer.all("bar")) == 2


def test_a_broadcast_is_no_shuffle(samples):
    viewer = on_tez(samples, JOINED)
    assert viewer.node("Broadcast").get("aria-label").endswith("BROADCAST_EDGE, 8 rows")
    assert "400 + 8" in viewer.card("Map Join")
    assert not any("shuffle" in figure for figure in viewer.texts("hq-figure"))


def test_pruning_by_a_join_is_an_edge_to_the_scan_and_can_be_turned_off(samples):
    days = "SELECT DISTINCT CAST(ordered_on AS STRING) AS dt FROM orders WHERE ordered_on = '2024-03-02'"
    viewer = on_tez(samples, f"SELECT page FROM page_views v JOIN ({days}) d ON v.dt = d.dt")
    assert viewer.node("Partition Pruning").get("aria-label").endswith("EVENT, 1 row")
    assert "3 of 21 partitions" in " ".join(viewer.texts("note"))
    viewer.ask({"hive.tez.dynamic.partition.pruning": "false"}, counted=True)
    assert "3 → 21 partitions read" in viewer.texts("hq-figure")


def test_a_hot_key_is_marked_on_its_edge_and_its_fix_can_be_tried(samples):
    samples.sql("SET hive.map.aggr=false; SET mapreduce.job.reduces=8")
    viewer = on_tez(samples, "SELECT city, sum(amount) FROM skewed_orders GROUP BY city")
    assert viewer.node("Shuffle").get("aria-label").endswith("5,000 rows, hot key")
    [fix] = viewer.page.xpath("//*[@data-try]")
    assert "5,000 → 10 rows shuffled" in viewer.press(fix).texts("hq-figure")


@pytest.mark.parametrize("version", ["2.3", "3.1", "4"])
@pytest.mark.parametrize(("own", "other"), [("mr", "tez"), ("tez", "mr")])
def test_the_switch_marks_and_counts_the_writes_that_tez_saves(samples, version, own, other):
    viewer = Viewer(samples.sql(f"SET hive_kernel.version={version}; SET {ENGINE}={own}; EXPLAIN {TWO_SHUFFLES}"))
    [switch] = viewer.page.xpath("//*[@data-key=$name]/input", name=ENGINE)
    assert ("checked" in switch.attrib) == (own == "tez")
    assert viewer.ask({ENGINE: other}).texts("hq-saved")[0].startswith("Tez saves 1 write to HDFS . Count the rows")
    [saved] = viewer.ask({ENGINE: other}, counted=True).texts("hq-saved")
    [marked] = viewer.all("marked")
    size = re.fullmatch(
        r"File Output, to HDFS, for the next job, (about \d+ B), 8 rows, Tez saves this", marked.get("aria-label")
    )[1]
    assert f"8 rows, {size}." in saved
    assert ("2 → 1 job" if own == "mr" else "1 → 2 jobs") in viewer.texts("hq-figure")


def test_with_one_job_there_is_no_write_to_save(samples):
    viewer = Viewer(samples.sql("EXPLAIN SELECT DISTINCT city FROM users")).ask({ENGINE: "tez"})
    assert "no write to save" in viewer.texts("hq-saved")[0]
    assert not viewer.all("marked")


def test_nothing_is_said_to_be_saved_between_two_different_queries(samples):
    first = samples.sql(f"EXPLAIN {TWO_SHUFFLES}")
    assert not Viewer(first.beside(samples.sql(f"SET {ENGINE}=tez; EXPLAIN {JOINED}"))).all("hq-saved")


def test_the_still_picture_keeps_both_engines_and_what_is_saved(samples):
    first = samples.sql(f"EXPLAIN ANALYZE {TWO_SHUFFLES}")
    still = still_of(first.beside(first.question.what_if({ENGINE: "tez"})))
    jobs, graph = ("".join(picture.itertext()) for picture in pictures_in(still))
    assert "Tez saves this" in jobs
    assert "Reducer 3" in graph
    assert "Tez saves 1 write to HDFS: 8 rows" in still.text_content()


def test_every_tez_plan_that_real_hive_printed_is_drawn_with_all_its_vertices():
    for text in (each["forms"]["long"] for each in recorded("4") if "Stage-" in each["forms"]["long"]):
        viewer = Viewer(read_plan(text))
        assert set(re.findall(r"(?m)^ +((?:Map|Reducer|Union) \d+) *$", text)) <= set(titles(viewer))
        assert all(EDGES[kind].title in titles(viewer) for kind in EdgeKind if f"({kind.value})" in text)
