"""Whatever the plan, nothing in its picture hides anything else, and every row has somewhere to go."""

import random
from itertools import combinations, pairwise

import pytest

from hive_kernel.display.plans.geometry import Rect, abbreviate, truncate
from hive_kernel.display.plans.graph import Graph
from hive_kernel.display.plans.layout import layout_graph
from hive_kernel.display.plans.widget import CONTROLS
from tests.display.graphs import random_graph

SOURCES = [
    "SELECT user_id AS k, quantity AS v FROM orders",
    "SELECT user_id AS k, age AS v FROM users",
    "SELECT user_id AS k, length(t) AS v FROM page_views LATERAL VIEW explode(tags) e AS t WHERE dt > '1'",
]
STEPS = [
    "SELECT k, count(DISTINCT v) AS v FROM ({}) a GROUP BY k",
    "SELECT k, rank() OVER (ORDER BY v) AS v FROM ({}) a",
    "SELECT k, v FROM ({}) a WHERE v > 1 SORT BY v LIMIT 9",
    "SELECT a.k, b.v FROM ({}) a JOIN ({}) b ON a.k = b.k",
    "SELECT a.k, c.v FROM ({}) a LEFT JOIN ({}) b ON a.k = b.k JOIN ({}) c ON a.v = c.v",
    "SELECT k, v FROM ({}) a UNION ALL SELECT k, v FROM ({}) b UNION ALL SELECT k, v FROM ({}) c",
]
ENDS = [
    "{}",
    "CREATE TABLE made AS {}",
    """FROM ({}) a INSERT OVERWRITE DIRECTORY '/a' SELECT k, sum(v) GROUP BY k
       INSERT OVERWRITE DIRECTORY '/b' SELECT v, sum(k) GROUP BY v""",
]


def random_query(chance, depth):
    if not depth:
        return chance.choice(SOURCES)
    step = chance.choice(STEPS)
    return step.format(*(random_query(chance, chance.randrange(depth)) for _ in range(step.count("{}"))))


def overlap(a, b):
    return a.x < b.right and b.x < a.right and a.y < b.bottom and b.y < a.bottom


@pytest.mark.parametrize("seed", range(40))
def test_a_random_plan_is_drawn_whole_and_clear(samples, seed):
    chance = random.Random(seed)
    question = samples.sql(f"EXPLAIN {chance.choice(ENDS).format(random_query(chance, 3))}").question
    switches = {name: chance.choice(each.positions) for name, each in CONTROLS.items() if not each.stops}
    explanation = question.what_if(switches)
    assert set(explanation.stages.settings) <= set(CONTROLS)
    assert_whole_and_clear(explanation, chance.choice([520, 1090]))


@pytest.mark.parametrize("seed", range(20))
def test_a_random_tez_graph_is_drawn_whole_and_clear(seed):
    chance = random.Random(seed)
    assert_whole_and_clear(random_graph(chance, chance.randint(2, 20)), chance.choice([520, 1090]))


def assert_whole_and_clear(explanation, width):
    graph = Graph(explanation)
    layout = layout_graph(graph, width)

    stages = [layout.places[box.head] for box in graph.boxes.values()]
    boxes = [box for box in graph.all_boxes if not box.parts]
    nodes = [node for box in boxes for node in box.nodes or [box.head]]
    frames, cards = [layout.places[box.head] for box in boxes], [layout.places[node] for node in nodes]
    assert not any(overlap(*pair) for rects in (stages, frames, cards) for pair in combinations(rects, 2))
    page = Rect(0, 0, layout.width, layout.height)
    for edge in layout.edges:
        for (a, b), (c, d) in pairwise(edge.points):
            assert (a == c) != (b == d)
            assert page.holds(a, b)
            assert not any(overlap(Rect(min(a, c), min(b, d), abs(a - c), abs(b - d)), card) for card in cards)
    sources = {edge.source for edge in layout.edges}
    dead_ends = [node.kind.title for node in nodes if node.operator and node not in sources]
    # Where one graph writes two directories, nothing in the plan says which Move is for which.
    assert dead_ends in ([], ["ListSink"]) or (graph.is_on_tez and dead_ends == ["File Output"] * 2)
    assert all(node.fed_by for node in nodes if node.operator and node.operator.reads)


@pytest.mark.parametrize(
    ("number", "text"),
    [(99_999, "99,999"), (100_000, "100k"), (999_499, "999k"), (999_500, "1M"), (1_250_000_000, "1.25G")],
)
def test_a_count_is_short(number, text):
    assert abbreviate(number) == text


def test_a_chinese_character_takes_the_room_of_two_letters():
    assert [truncate(text, 6) for text in ("abcdef", "abcdefg", "北京市", "北京市区")] == [
        "abcdef",
        "abcde…",
        "北京市",
        "北京…",
    ]
