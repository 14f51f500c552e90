"""The reader on every form of real Hive's plans for the course's queries, and on our own."""

import json
import re
from collections import Counter
from functools import cache

import pytest

from hive_kernel import Session
from hive_kernel.planner.stages.graph import EdgeKind, StageKind, VertexKind
from hive_kernel.planner.stages.operators import OperatorKind, walk
from hive_kernel.remote import read_plan
from hive_kernel.remote.plans.document import LOCAL_TREES
from tests.remote.graphs import graph_of
from tests.remote.record_plans import recorded

CLUSTERS = pytest.mark.parametrize(("hive", "engine"), [("3.1", "mr"), ("3.1", "tez"), ("4", "tez")])
# Lines that become the graph itself.
STRUCTURE = re.compile(r".* Operator Tree:|Processor Tree:|Edges:|Vertices:|.* <- .*|Stage: .*")
SHORT_STRUCTURE = re.compile(
    r"<-|Please refer to the previous|\[\w+\]|(Map|Reducer|Union) \d+|rows=|width=|Output:|PartitionCols:|CONDITIONAL.*"
)


@cache
def read(hive, engine):
    """Each query, with each form's text and result. CREATE TABLE IF NOT EXISTS may have no stages."""
    plans = [plan for plan in recorded(hive) if plan["engine"] == engine and "Stage-" in plan["forms"]["long"]]
    assert len(plans) > 100
    return [(plan["sql"], plan["forms"], {form: read_plan(x) for form, x in plan["forms"].items()}) for plan in plans]


def read_alike(hive, engine):
    """Hive 4 may plan the JSON without its optimizer and the texts with it, as where statistics are missing."""

    def differ(texts):
        is_mixed = "not optimized by CBO" in texts["json"] and "Plan optimized by CBO" in texts.get("short", "")
        return is_mixed or "due to missing statistics" in texts["json"]

    return [each for each in read(hive, engine) if not differ(each[1])]


def lines_of(value):
    """Attributes as the long text has them."""
    for item in value if isinstance(value, list) else [value]:
        for label, inner in item.items():
            label = re.sub(r" \(\d+\)$", "", label)
            yield from f"{label} {inner}".split("\n") if isinstance(inner, str) else [label, *lines_of(inner)]


def held_by(plan):
    """Every line that the viewer can show of the stages."""
    lines = []
    for stage in plan.stages:
        lines += [stage.name, stage.title, *(each.name for each in stage.vertices), *lines_of(stage.attributes)]
        lines += [line for each in stage.operators() for line in (each.name, *lines_of(each.attributes))]
    return {line.strip() for line in lines}


def assert_same_but_for_omissions(short, whole, sql):
    """The short text may have one branch of a lateral view, and only some of a vertex with several reduce sinks."""
    found, wanted = graph_of(short), graph_of(whole)
    for stage in whole.stages:
        graphs = found[stage.name], wanted[stage.name]
        # It never says which scan a pruning event is for.
        graphs[1]["edges"] -= Counter(edge for edge in graphs[1]["edges"].elements() if edge[0] is EdgeKind.PRUNING)
        kinds = [[each.kind for each in walk(vertex.roots)] for vertex in stage.vertices]
        if any(OperatorKind.LATERAL_VIEW_JOIN in each or each.count(OperatorKind.REDUCE_SINK) > 1 for each in kinds):
            names = [Counter((place[0], place[-1]) for place in graph.pop("operators").elements()) for graph in graphs]
            assert names[0] <= names[1], sql
            for graph in graphs:
                graph["edges"] = Counter((kind, start[0], end[0]) for kind, start, end in graph["edges"].elements())
    assert found == wanted, sql


@CLUSTERS
def test_every_plan_is_drawn_and_keeps_its_text(hive, engine):
    for sql, texts, results in read(hive, engine):
        for form, result in results.items():
            assert result.stages.stages and not result.notices, sql
            assert result.to_text().rstrip("\n") == texts[form].rstrip("\n"), sql


@CLUSTERS
def test_each_operator_of_the_json_is_read_once(hive, engine):
    for sql, texts, results in read(hive, engine):
        works = json.loads(texts["json"])["STAGE PLANS"]
        for stage in results["json"].stages.stages:
            if stage.kind is StageKind.OTHER:  # Such as a merge of files, which stays among the attributes.
                continue
            work = works[stage.name]
            body = work.get("Tez", {}).get("Vertices:") or work.get("Map Reduce Local Work", {}).get(LOCAL_TREES)
            parts = body.values() if body else [work]
            ids = [set(re.findall(r'"OperatorId:": "(\w+)"', json.dumps(part))) for part in parts]
            assert len(list(stage.operators())) == sum(map(len, ids)), sql


@CLUSTERS
def test_the_long_text_gives_the_graph_of_the_json(hive, engine):
    for sql, _, results in read_alike(hive, engine):
        assert graph_of(results["long"].stages) == graph_of(results["json"].stages), sql


@pytest.mark.parametrize("hive", ["3.1", "4"])
def test_the_short_text_gives_the_graph_of_the_json(hive):
    for sql, _, results in read_alike(hive, "tez"):
        assert_same_but_for_omissions(results["short"].stages, results["json"].stages, sql)


@CLUSTERS
def test_every_line_of_the_long_text_is_in_the_stages(hive, engine):
    for sql, texts, results in read(hive, engine):
        lines = {line.strip() for line in texts["long"].partition("STAGE PLANS:")[2].split("\n")}
        lost = {line for line in lines - held_by(results["long"].stages) if line and not STRUCTURE.fullmatch(line)}
        assert not lost, sql


@pytest.mark.parametrize("hive", ["3.1", "4"])
def test_every_word_of_the_short_text_is_in_the_stages(hive):
    for sql, texts, results in read(hive, "tez"):
        text = SHORT_STRUCTURE.sub(" ", texts["short"][re.search(r"(?m)^Stage-", texts["short"]).start() :])
        held = " ".join(held_by(results["short"].stages))
        assert [word for word in set(re.findall(r"(?<![\\\w])\w+", text)) if word not in held] == [], sql


@pytest.mark.parametrize("hive", ["3.1", "4"])
def test_an_edge_starts_at_the_sink_that_hive_says_sends_to_its_vertex(hive):
    for sql, _, results in read(hive, "tez"):
        for stage in results["json"].stages.stages:
            homes = {operator: vertex.name for vertex in stage.vertices for operator in walk(vertex.roots)}
            named = [edge for edge in stage.edges if "outputname:" in edge.sender.attributes]
            assert all(edge.sender.attributes["outputname:"] == homes[edge.receiver] for edge in named), sql
            assert {edge.sender for edge in named} == {each for each in homes if "outputname:" in each.attributes}, sql


def test_each_side_of_a_join_reads_the_job_that_grouped_it():
    """In a shuffle join, and in each of the map joins that may take its place."""
    plans = [results for sql, _, results in read("3.1", "mr") if "max(k) AS n FROM small GROUP BY v) b" in sql]
    sides = [
        (stage.kind.name, [scan.reads[0].roots(VertexKind.MAP)[0].attributes["alias:"] for scan in scans])
        for stage in plans[0]["long"].stages.stages
        if (scans := [each for each in stage.operators() if len(each.reads) == 1])
    ]
    assert sorted(sides) == [
        ("LOCAL", ["big"]),
        ("LOCAL", ["small"]),
        ("MAP_REDUCE", ["big"]),
        ("MAP_REDUCE", ["big", "small"]),
        ("MAP_REDUCE", ["small"]),
    ]


OWN_QUERIES = [
    "SELECT name FROM staff WHERE salary > 5000 LIMIT 3",
    "SELECT dept_id, count(*) AS n FROM staff GROUP BY dept_id ORDER BY n",
    "SELECT d.name, sum(salary) FROM staff s JOIN departments d ON s.dept_id = d.dept_id GROUP BY d.name",
    "SELECT s.name FROM staff s FULL JOIN departments d ON s.dept_id = d.dept_id",
    "SELECT s.name FROM staff s CROSS JOIN departments d",
    "SELECT name FROM staff UNION SELECT name FROM departments",
    "SELECT name FROM staff UNION ALL SELECT max(name) FROM departments",
    "SELECT item, count(*) FROM recipes LATERAL VIEW explode(ingredients) i AS item GROUP BY item",
    "SELECT name, rank() OVER (PARTITION BY dept_id ORDER BY salary) FROM staff",
    "SELECT a.n FROM (SELECT name, count(*) AS n FROM staff GROUP BY name) a "
    "FULL JOIN (SELECT name, max(dept_id) AS m FROM departments GROUP BY name) b ON a.name = b.name",
    "SELECT v.url FROM page_views v JOIN users u ON v.country = u.name WHERE u.user_id < 5",
    "SELECT s.name FROM staff s JOIN (SELECT name FROM users UNION ALL SELECT name FROM departments) u USING (name)",
    "CREATE TABLE default.copied AS SELECT dept_id, max(salary) AS top FROM staff GROUP BY dept_id",
]


@pytest.mark.parametrize(
    "form",
    [
        "SET hive.execution.engine=mr; EXPLAIN",
        "SET hive.execution.engine=mr; EXPLAIN FORMATTED",
        "SET hive.execution.engine=mr; EXPLAIN EXTENDED",
        "EXPLAIN",
        "EXPLAIN FORMATTED",
        "SET hive.explain.user=false; EXPLAIN",
    ],
)
def test_our_own_plan_reads_back_as_the_same_graph(tmp_path, form):
    with Session(tmp_path, hive="4") as session:
        for query in OWN_QUERIES:
            ours = session.sql(f"USE samples; {form} {query}")
            again = read_plan(ours.to_text()).stages
            if form == "EXPLAIN":
                assert_same_but_for_omissions(again, ours.stages, query)
            else:
                assert graph_of(again) == graph_of(ours.stages), query
