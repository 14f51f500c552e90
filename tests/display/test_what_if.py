"""Trying other settings, and comparing two plans."""

import json

import pytest
from IPython.utils.capture import capture_output
from lxml import html

from hive_kernel import HiveError
from hive_kernel.display.plans import pair_plans
from hive_kernel.display.plans.widget import CONTROLS
from tests.display.pages import Viewer, pictures_in

GROUPED = "EXPLAIN SELECT city, sum(amount) FROM skewed_orders GROUP BY city"
JOINED = "EXPLAIN SELECT o.order_id FROM orders o JOIN users u ON o.user_id = u.user_id"

pytestmark = pytest.mark.usefixtures("shell")


def offered(viewer):
    return [control.get("data-key") for control in viewer.all("hq-control")]


def test_a_setting_gives_before_and_after_and_leaves_the_session_alone(samples):
    viewer = Viewer(samples.sql(JOINED))
    with capture_output() as captured:
        viewer.ask({"hive.auto.convert.join": "false"})
    assert viewer.texts("hq-caption")[:2] == [
        "Before SET hive.auto.convert.join=true;",
        "After SET hive.auto.convert.join=false;",
    ]
    assert "0 → 1 shuffle" in viewer.texts("hq-figure")
    assert [node.get("aria-label").partition(",")[0] for node in viewer.all("marked")] == [
        "Map Join",
        "Shuffle",
        "Join",
    ]
    assert samples.sql("SET hive.auto.convert.join").to_text() == "hive.auto.convert.join=true\n"
    still, _ = captured.outputs
    assert still.update
    assert len(pictures_in(html.fromstring(still.data["text/html"]))) == 2
    assert not viewer.ask({}).all("hq-pair")


def test_only_the_settings_that_matter_are_offered_and_more_come_with_a_change(samples):
    viewer = Viewer(samples.sql(JOINED))
    assert "hive.auto.convert.join" in offered(viewer)
    assert not {"hive.map.aggr", "hive.optimize.skewjoin"} & set(offered(viewer))
    assert "hive.optimize.skewjoin" in offered(viewer.ask({"hive.auto.convert.join": "false"}))


def test_every_position_of_every_control_is_a_value_that_set_takes(samples):
    for name, control in CONTROLS.items():
        for value in control.stops or control.positions:
            assert samples.sql(f"SET {name}={value}; SET {name}").to_text() == f"{name}={value}\n"


def test_a_slider_has_a_stop_for_the_sessions_own_value(samples):
    [slider] = Viewer(samples.sql(f"SET mapred.reduce.tasks=7; {GROUPED}")).page.xpath("//*[@aria-label='Reducers']")
    assert json.loads(slider.get("data-stops"))[int(slider.get("value"))] == ["7", "7"]


def test_counting_finds_a_hot_key_and_its_advice_fixes_it(samples):
    viewer = Viewer(samples.sql(f"SET hive.map.aggr=false; {GROUPED}"))
    assert not viewer.all("hq-warning")
    [fix] = viewer.ask({}, counted=True).page.xpath("//@data-try")
    assert "5,000 → 10 rows shuffled" in viewer.ask(json.loads(fix), counted=True).texts("hq-figure")


def test_try_it_shows_a_rewritten_statement_and_a_second_fix_keeps_the_first(samples):
    samples.sql("SET hive.map.aggr=false; SET hive.auto.convert.join=false; SET mapreduce.job.reduces=8")
    query = "SELECT o.city, count(*) FROM skewed_orders o LEFT JOIN users u ON o.user_id = u.user_id GROUP BY o.city"
    viewer = Viewer(samples.sql(f"EXPLAIN ANALYZE {query}"))
    salt, _ = viewer.page.xpath("//*[@data-try]")
    *_, aggregate = viewer.press(salt).page.xpath("//*[@data-try]")
    assert "isnull(o.user_id)" in viewer.texts("hq-caption")[1]
    assert len(viewer.all("hq-warning")) > len(viewer.press(aggregate).all("hq-warning"))
    assert viewer.texts("hq-caption")[1].startswith("After SET hive.map.aggr=true; SELECT")
    assert "2,622 → 666 on the busiest reducer" in viewer.texts("hq-figure")


def test_a_fix_for_one_of_two_plans_is_not_applied_to_both(samples):
    first = samples.sql(f"SET hive.map.aggr=false; {GROUPED.replace('EXPLAIN', 'EXPLAIN ANALYZE')}")
    viewer = Viewer(first.beside(samples.sql(JOINED)))
    assert viewer.texts("hq-fix") == ["SET hive.map.aggr=true;"]
    assert not viewer.page.xpath("//@data-try")


def test_both_sides_are_counted_on_the_same_rows(session):
    session.sql("CREATE TABLE t AS SELECT explode(array(1, 2, 3)) AS a")
    viewer = Viewer(session.sql("EXPLAIN ANALYZE SELECT a, count(*) FROM t GROUP BY a"))
    for rows in (4, 5):
        session.sql("INSERT INTO t VALUES (1)")
        labels = [node.get("aria-label") for node in viewer.ask({"mapreduce.job.reduces": str(rows)}, True).all("node")]
        assert [label.endswith(f"{rows} rows") for label in labels if "Scan" in label] == [True, True]


def test_a_tried_setting_can_be_copied_also_from_two_compared_plans(samples):
    tried, wanted = {"hive.map.aggr": "false"}, "SET hive.map.aggr=false;"
    assert Viewer(samples.sql(GROUPED)).ask(tried).page.xpath("//@data-copy")[1] == wanted
    pair = Viewer(samples.sql(GROUPED).beside(samples.sql(JOINED))).ask(tried)
    assert all(wanted in caption for caption in pair.texts("hq-caption"))
    assert pair.page.xpath("//@data-copy")[1] == f"{wanted}\n{JOINED.removeprefix('EXPLAIN ')}"


def test_a_scans_card_names_every_partition(samples):
    viewer = Viewer(samples.sql("EXPLAIN SELECT page, count(*) FROM page_views GROUP BY page"))
    assert viewer.card("TableScan").count("dt=2024") >= 21


def test_only_a_query_can_be_tried(samples):
    viewer = Viewer(samples.sql(GROUPED)).ask({}, statement="DROP TABLE users")
    assert "Only a query" in viewer.texts("hq-failure")[0]


def test_counting_an_insert_writes_nothing(session):
    session.sql("CREATE TABLE t (a INT)")
    viewer = Viewer(session.sql("EXPLAIN INSERT INTO t VALUES (1), (2)")).ask({}, counted=True)
    assert viewer.node("File Output").get("aria-label").endswith("2 rows")
    assert session.sql("SELECT * FROM t").row_count == 0


def test_a_change_that_does_nothing_says_so(samples):
    viewer = Viewer(samples.sql(JOINED)).ask({"hive.optimize.bucketmapjoin": "true"})
    assert "Both have the same steps." in viewer.texts("hq-figures")[0]
    assert "it needs a MAPJOIN hint" in viewer.texts("hq-why")[1]


def test_an_error_takes_the_pictures_place_and_the_controls_stay(session):
    viewer = Viewer(session.sql("CREATE TABLE t (a INT); EXPLAIN SELECT DISTINCT a FROM t"))
    session.sql("DROP TABLE t")
    assert "Table not found" in viewer.ask({"hive.map.aggr": "false"}).texts("hq-failure")[0]
    assert viewer.ask({}).all("node")


def test_two_plans_are_captioned_with_what_differs_and_both_take_a_setting(samples):
    first = samples.sql(GROUPED)
    viewer = Viewer(first.beside(samples.sql(f"SET hive.map.aggr=false; {GROUPED}")))
    assert viewer.texts("hq-caption")[:2] == ["First SET hive.map.aggr=true;", "Second SET hive.map.aggr=false;"]
    assert len(viewer.ask({"mapreduce.job.reduces": "3"}).all("slot")) == 6
    assert Viewer(first.beside(samples.sql(f"RESET; {JOINED}"))).texts("hq-caption")[1].endswith("= u.user_id")


@pytest.mark.parametrize(
    ("script", "pictures"),
    [
        ("EXPLAIN SELECT 1; SET a=b; EXPLAIN SELECT 2", [0, 2]),
        ("EXPLAIN SELECT 1; SELECT 1; EXPLAIN SELECT 2; SET a=b", [1, 0, 1, 0]),
        ("EXPLAIN SELECT 1; EXPLAIN SELECT 2; EXPLAIN SELECT 3", [2, 1]),
        ("EXPLAIN DEPENDENCY SELECT 1", [0]),
        ("EXPLAIN " + " UNION ALL ".join(["SELECT 1"] * 300), [0]),
    ],
    ids=["a pair", "rows between", "three", "dependencies", "too many operators"],
)
def test_the_pictures_of_a_cell(cell, script, pictures):
    assert [output["text/html"].count("<img") for output in cell(f"%%hive\n{script}")] == pictures


def test_two_plans_are_compared_from_python(cell):
    [output] = cell("s = %hive\ns.sql('EXPLAIN SELECT 1').beside(s.sql('EXPLAIN SELECT 2'))")
    assert output["text/html"].count("<img") == 2
    assert output["text/plain"].count("STAGE PLANS") == 2


def test_a_plan_is_shown_though_the_next_statement_fails(session):
    results = pair_plans(session.run("EXPLAIN SELECT 1; EXPLAIN SELECT missing"))
    assert next(results).stages
    with pytest.raises(HiveError):
        next(results)


def test_a_rare_setting_is_in_sight_once_the_session_has_changed_it(samples):
    name = "hive.auto.convert.join.noconditionaltask"
    place = f"//*[@data-key='{name}']/../@data-list"
    assert Viewer(samples.sql(JOINED)).page.xpath(place) == ["more"]
    assert Viewer(samples.sql(f"SET {name}=false; {JOINED}")).page.xpath(place) == ["main"]


def test_an_interrupted_trial_is_answered_and_leaves_no_old_plan(session, monkeypatch):
    def interrupted(*arguments):
        raise KeyboardInterrupt

    viewer = Viewer(session.sql("CREATE TABLE t (a INT); EXPLAIN SELECT a, count(*) FROM t GROUP BY a"))
    monkeypatch.setattr("hive_kernel.display.plans.page.Trials.sides", interrupted)
    with pytest.raises(KeyboardInterrupt):
        viewer.ask({"hive.map.aggr": "false"})
    assert viewer.texts("hq-failure") == ["This could not be drawn (it was interrupted)."]
    assert not viewer.all("node")
    assert list(viewer.widget.drawn_from.values()) == [["trial", viewer.widget.trial]]


def test_the_totals_and_a_card_say_what_spilled(session, tune):
    session.sql("CREATE TABLE t AS SELECT posexplode(split(space(19999), ' ')) AS (n, a)")
    query = "EXPLAIN ANALYZE SELECT rank() OVER (PARTITION BY n % 7 ORDER BY n) FROM t"
    assert "spilled" not in " ".join(Viewer(session.sql(query)).texts("hq-figure"))
    tune(max_bytes_held=20_000, batch_rows=500)
    viewer = Viewer(session.sql(query))
    assert viewer.texts("hq-figure")[-1].endswith("B spilled to disk here")
    assert "for lack of memory" in viewer.card("Window")
