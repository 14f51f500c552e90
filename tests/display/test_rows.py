"""The viewer's tabs Rows and Play."""

import pytest
from IPython.core.error import UsageError
from lxml import html

from hive_kernel import HiveError
from hive_kernel.core.tuning import tuning
from hive_kernel.display.plans.graph import Graph
from hive_kernel.display.plans.playback import frames_of
from hive_kernel.display.plans.steps import Steps
from hive_kernel.executor.profiling import Profile
from tests.display.pages import Viewer, pictures_in

SPLIT = "mapreduce.input.fileinputformat.split.maxsize"
JOINED = "SELECT name, budget FROM people p JOIN teams t ON p.team = t.team"
GROUPED = "SELECT team, avg(pay) FROM people GROUP BY team"
TABLES = """CREATE TABLE people (name STRING, team INT, pay INT);
INSERT INTO people VALUES ('Ann', 1, 10), ('Bob', 2, 20), ('Cat', 1, 30), ('Dan', NULL, 40), ('Eve', 3, NULL);
CREATE TABLE teams (team INT, budget INT); INSERT INTO teams VALUES (1, 15), (2, 50)"""
SHUFFLED = "SET hive.auto.convert.join=false; SET mapreduce.job.reduces=2"
each_engine = pytest.mark.parametrize("engine", ["mr", "tez"])


@pytest.fixture
def analyze(session):
    session.sql(TABLES)
    return lambda query, settings="": session.sql(f"{settings}; EXPLAIN ANALYZE {query}")


BODY_ROWS = ".//tr[not(parent::thead or @class='hq-thead')]"


def text(element):
    return " ".join(" ".join(element.itertext()).split())


def texts(page, class_):
    return list(map(text, page.find_class(class_)))


def sections(page):
    """The title of each table, and then its lines without their buttons."""
    return [
        [text(each[0]), *(text(row).removeprefix("› ") for row in each.xpath(BODY_ROWS))]
        for each in page.find_class("hq-part")
    ]


def row_with(page, words):
    return next(row for row in page.xpath("//tr[@data-look]") if words in text(row))


def frames(plan):
    return frames_of(Steps(Graph(plan), plan.diagnosis.profile))


def contents(lane):
    return [[(*chip.key, *chip.values) for chip in task.chips] for task in lane.tasks]


def test_no_row_is_gathered_until_a_tab_asks(analyze, monkeypatch):
    plan = analyze(GROUPED)
    monkeypatch.delattr(Profile, "_ask")
    viewer = Viewer(plan).ask({"mapreduce.job.reduces": "2"}, counted=True)
    viewer.widget.look({"tab": "text"})
    assert viewer.widget.rows_html == ""


def test_each_mapper_has_its_bytes_its_rows_and_its_partial_states(analyze):
    page = Viewer(analyze(GROUPED, f"SET {SPLIT}=17")).look(tab="rows", step="Partial Group By")
    entering, leaving = sections(page)
    assert [line for line in entering if line.startswith("Mapper")] == [
        "Mapper 0 2 rows reads bytes 0–16 of 000000_0",
        "Mapper 1 3 rows reads bytes 17–45 of 000000_0",
    ]
    assert leaving == [
        *("Out 5 rows", "Mapper 0 2 rows", "1 10.0 1", "2 20.0 1"),
        *("Mapper 1 3 rows", "NULL 40.0 1", "1 30.0 1", "3 0.0 0"),
    ]


@each_engine
def test_dropped_and_added_rows_are_marked_in_words(analyze, engine):
    query = "SELECT name, budget FROM teams t LEFT JOIN people p ON p.team = t.team AND p.name <> 'Bob'"
    viewer = Viewer(analyze(query, f"SET hive.execution.engine={engine}; {SHUFFLED}"))
    page = viewer.look(tab="rows", step="Join" if engine == "mr" else "Merge Join")
    assert texts(page, "hq-added") == ["› + added 2 50 NULL NULL"]
    assert sorted(texts(page, "hq-dropped")) == ["› ✕ dropped Dan NULL", "› ✕ dropped Eve 3"]


@each_engine
def test_a_shuffle_shows_each_row_at_both_ends(analyze, engine):
    viewer = Viewer(
        analyze("SELECT name FROM people CLUSTER BY name", f"SET hive.execution.engine={engine}; {SHUFFLED}")
    )
    sent, received = sections(viewer.look(tab="rows", step="Shuffle"))
    assert sent[2:] == ["1 Ann", "1 Bob", "0 Cat", "1 Dan", "0 Eve"]
    assert received[1:] == ["Reducer 0 2 rows", "0 Cat", "0 Eve", "Reducer 1 3 rows", "0 Ann", "0 Bob", "0 Dan"]
    sent, received = sections(viewer.look(task=0))
    assert (sent[0], sent[2:], received[2:]) == ("Sent 5 rows · 2 for reducer 0", *[["0 Cat", "0 Eve"]] * 2)


@each_engine
@pytest.mark.parametrize(
    "query",
    [
        "SELECT 1",
        "SELECT count(*) FROM people WHERE pay > 99",
        "SELECT name FROM people UNION SELECT 'x' FROM teams",
        "SELECT name, rank() OVER (PARTITION BY team ORDER BY pay) FROM people ORDER BY name LIMIT 2",
        "SELECT team FROM teams WHERE teams.team NOT IN (SELECT team FROM people)",
        "FROM people INSERT INTO teams SELECT team, pay INSERT INTO people SELECT max(name), team, 1 GROUP BY team",
        "SELECT x, count(DISTINCT pay) FROM people LATERAL VIEW explode(array(team, 1)) t AS x GROUP BY x WITH ROLLUP",
    ],
)
def test_every_box_shows_as_many_rows_as_it_counts_and_each_can_be_traced(analyze, engine, query):
    plan = analyze(query, f"SET hive.execution.engine={engine}; SET mapreduce.job.reduces=2")
    viewer = Viewer(plan)
    for number, node in enumerate(Graph(plan).nodes):
        page = viewer.look(tab="rows", node=number, traced=None)
        if node.operator:
            rows = page.find_class("hq-part")[-1].xpath(".//tr[@data-look]")
            assert len(rows) == node.rows
            assert not rows or texts(viewer.click(rows[-1]), "hq-traced")
    assert texts(viewer.look(tab="play", move=1000), "hq-caption-line")


def test_a_plain_explain_offers_to_count_and_remembers_the_step(session):
    session.sql(TABLES)
    viewer = Viewer(session.sql("EXPLAIN SELECT name FROM people WHERE pay > 10"))
    page = viewer.look(tab="rows", side=0, node=int(viewer.node("Filter").get("data-node")))
    assert [text(each) for each in page.xpath("//*[@data-count]")] == ["Count the rows"]
    assert sections(viewer.ask({}, counted=True).rows)[0][0] == "In 5 rows · 2 dropped"


@pytest.mark.parametrize(
    ("wanted", "ids"),
    [("NULL", "1"), ("''", "2"), ("'null'", "3"), ("<I>", "4"), ("3", "35"), ("id = 3", "3"), ("a=b", "6"), ("x", "")],
)
def test_finding_a_row(session, wanted, ids):
    session.sql(
        """CREATE TABLE t (id INT, s STRING);
        INSERT INTO t VALUES (1, NULL), (2, ''), (3, 'NULL'), (4, '<i>"13"</i>'), (5, '3'), (6, 'a=b')"""
    )
    page = Viewer(session.sql("EXPLAIN ANALYZE SELECT * FROM t")).look(tab="rows", find=wanted)
    assert "".join(text(row[1]) for row in page.xpath("//tr[@data-look]")) == ids
    assert not page.xpath("//i")


def test_values_stay_text_and_fit(session):
    query = "SELECT '<i>x</i>' AS `<i>`, '', NULL, 'NULL', array(repeat('y', 5000)) FROM (SELECT 1) t ORDER BY 1"
    viewer = Viewer(session.sql(f"EXPLAIN ANALYZE {query}"))
    [row] = viewer.look(tab="rows").xpath("//tr[@data-look]")
    assert [(text(cell), len(cell)) for cell in row[1:5]] == [("<i>x</i>", 0), ("empty", 1), ("NULL", 1), ("NULL", 0)]
    assert len(text(row[5])) < 40
    for page in (viewer.click(row), viewer.look(tab="play", move=99)):
        assert "<i>x</i>" in text(page)
        assert not page.xpath("//i")


def test_a_large_table_is_sampled_but_a_rare_dropped_row_is_kept(samples):
    viewer = Viewer(samples.sql("EXPLAIN ANALYZE SELECT * FROM samples.skewed_orders WHERE order_id <> 1234"))
    page = viewer.look(tab="rows", step="Filter")
    assert sections(page)[0][0] == "In 5,000 rows · 1 dropped · a sample of 50 is shown"
    assert "1234" in texts(page, "hq-dropped")[0]
    assert sections(viewer.look(find="order_id=4321"))[1][0] == "Out 4,999 rows · 1 with “order_id=4321”"


def test_a_row_that_is_not_found_may_be_in_a_pruned_partition(samples):
    viewer = Viewer(samples.sql("EXPLAIN ANALYZE SELECT page FROM samples.page_views WHERE dt > '2024-03-01'"))
    assert "3 pruned partitions (dt=2024-03-01/" in texts(viewer.look(tab="rows", find="2024-03-01"), "hq-aside")[-1]


def test_a_row_that_is_not_found_may_be_in_a_skipped_stripe(session):
    session.sql("CREATE TABLE t (id INT) STORED AS ORC; INSERT INTO t VALUES (1), (2); INSERT INTO t VALUES (7)")
    page = Viewer(session.sql("EXPLAIN ANALYZE SELECT * FROM t WHERE id > 5")).look(tab="rows", find="2")
    assert "1 skipped stripe with 2 rows" in texts(page, "hq-aside")[-1]


def test_the_tabs_follow_the_split_size(samples):
    viewer = Viewer(samples.sql("EXPLAIN ANALYZE SELECT job, count(*) FROM samples.staff GROUP BY job"))
    assert len(texts(viewer.look(tab="rows", step="staff"), "hq-task")) == 1
    for engine, last in ("mr", "Mapper 2 4 rows reads bytes 376–563"), ("tez", "Mapper 4 2 rows reads bytes 448–563"):
        page = viewer.ask({SPLIT: "188", "hive.execution.engine": engine}, counted=True).rows
        assert texts(page, "hq-task")[-1] == f"{last} of 000000_0"


@each_engine
def test_a_missing_row_is_found_in_its_table_and_traced_to_the_join(analyze, engine):
    viewer = Viewer(analyze(JOINED, f"SET hive.execution.engine={engine}; {SHUFFLED}"))
    [link] = viewer.look(tab="rows", find="eve").xpath("//*[@class='hq-aside']/button")
    page = viewer.click(row_with(viewer.click(link), "Eve"))
    assert "Join. No row of the other side has team = 3." in texts(page, "hq-trace")[0]
    assert "Shuffle by team 1 row · mapper 0 → reducer 1" in texts(page, "hq-path")[0]
    assert "lost here" in texts(page, "lost")[0]


def test_a_result_row_lights_its_sources(analyze):
    viewer = Viewer(analyze(GROUPED, f"SET {SPLIT}=17"))
    page = viewer.click(row_with(viewer.look(tab="rows"), "1 20.0"))
    assert [text(each) for each in list(page.iter("thead"))[-1].iter("th")] == ["", "team", "_c1"]
    assert "It is made from 2 rows of people." in texts(page, "hq-trace")[0]
    assert "mappers 0, 1 → reducer 0" in texts(page, "hq-path")[0]
    assert texts(viewer.look(step="people"), "hq-traced") == ["● Ann 1 10", "● Cat 1 30"]


def test_a_trace_follows_its_row_into_a_what_if_and_back(analyze):
    viewer = Viewer(analyze(GROUPED))
    viewer.click(row_with(viewer.look(tab="rows"), "1 20.0"))
    after = viewer.ask({"mapreduce.job.reduces": "2", "hive.map.aggr": "false"}, counted=True).rows
    before = viewer.look(side=0)
    assert texts(after, "hq-trace") == texts(before, "hq-trace")
    assert ["Partial" in texts(page, "hq-path")[0] for page in (before, after)] == [True, False]
    assert "mapper 0 → reducer 1" in texts(after, "hq-path")[0]


def test_a_trace_that_cannot_follow_says_so(analyze):
    viewer = Viewer(analyze(GROUPED))
    viewer.look(tab="rows", traced=["Partial Group By", 0])
    page = viewer.ask({"hive.map.aggr": "false"}, counted=True).rows
    assert "the trace has ended" in texts(page, "hq-aside")[0]
    assert not texts(page, "hq-trace")


def test_a_table_that_has_changed_is_an_error_in_place(session, monkeypatch):
    session.sql(TABLES)
    monkeypatch.setattr(tuning, "max_profile_bytes_kept", 0)
    viewer = Viewer(session.sql(f"EXPLAIN ANALYZE {GROUPED}"))
    session.sql("INSERT OVERWRITE TABLE people VALUES ('Zed', 1, 1)")
    for changes in ({"tab": "rows"}, {"tab": "play"}, {"move": 1}):
        assert "people has changed" in texts(viewer.look(**changes), "hq-failure")[0]


def test_playing_combines_sends_sorts_and_folds_in_each_shuffle(analyze):
    played = frames(analyze(f"{GROUPED} ORDER BY 2 DESC", f"SET {SPLIT}=17; SET mapreduce.job.reduces=2"))
    first = [frame for frame in played if frame.shuffle == "Shuffle 1"]
    assert [frame.phase for frame in first] == ["Start", "Combine", "Send", "Send", "Sort", "Fold", "Fold", "Done"]
    arrived, ordered = (contents(first[at].lanes[2])[0] for at in (3, 4))
    assert (arrived, ordered) == ([("2", "20.0", "1"), (None, "40.0", "1")], [(None, "40.0", "1"), ("2", "20.0", "1")])
    assert first[5].caption.endswith("Reducer 1, key 1: 2 rows in, 1 out.")
    assert [(start.values, end.values) for start, end in first[5].lines if start.key == ("1",)] == [
        (("10.0", "1"), ("1", "20.0")),
        (("30.0", "1"), ("1", "20.0")),
    ]
    assert [row[0] for row in contents(played[-1].lanes[-1])[0]] == [None, "1", "2", "3"]


@each_engine
def test_playing_a_join_drops_the_row_with_no_partner(analyze, engine):
    last = frames(analyze(JOINED, f"SET hive.execution.engine={engine}; {SHUFFLED}"))[-1]
    assert [chip.values for chip in last.dropped] == [("Eve",)]
    assert last.shown == {chip for lane in last.lanes for chip in lane.chips}


def test_what_cannot_be_played_says_why(samples):
    def caption(query):
        return texts(Viewer(samples.sql(f"EXPLAIN ANALYZE {query}")).look(tab="play"), "hq-caption-line")[0]

    assert "too large to play: it moves 400 rows" in caption("SELECT * FROM samples.orders ORDER BY amount")
    assert "no shuffle" in caption("SELECT * FROM samples.orders")


def still(outputs):
    return html.fromstring(outputs[-1]["text/html"])


def test_a_cell_opens_the_viewer_and_the_still_picture_shows_the_same(cell):
    cell(f"%%hive\n{TABLES}")
    page = still(cell(f"%%hive --trace dan\nEXPLAIN ANALYZE {JOINED}"))
    assert "team is NULL" in texts(page, "hq-trace")[0]
    assert "lost here" in text(pictures_in(page)[0])
    assert not page.xpath("//button | //input")
    assert sections(still(cell("%hive --step p --find Bob")))[0][2:] == ["Bob 2 20"]
    assert len(pictures_in(still(cell(f"%%hive --play\nEXPLAIN ANALYZE {GROUPED} ORDER BY 2")))) == 2
    page = still(cell("_hive.trace('people', 1)"))
    assert texts(page, "hq-trace") == ["Tracing Bob, 2, 20 from people. It goes into 1 row of the result."]


def test_an_option_that_cannot_be_followed_says_so(cell):
    assert "not a plan" in texts(still(cell("%%hive --trace 1\nSELECT 1")), "hq-notice")[0]
    with pytest.raises(HiveError, match=r"(?s)no step joint.*Result"):
        cell("%%hive --step joint\nEXPLAIN ANALYZE SELECT 1")
    with pytest.raises(UsageError, match="Choose one"):
        cell("%%hive --play --step Filter\nEXPLAIN ANALYZE SELECT 1")


@pytest.mark.parametrize("wanted", ["-Inf", "nan", "1.0E30", "-03-01 10:", ".50", "tru"])
def test_any_part_of_a_printed_number_or_time_is_found(session, wanted):
    session.sql("""CREATE TABLE t AS SELECT -double('Infinity') AS a, double('NaN') AS b, 1E30D AS c,
        TIMESTAMP '2024-03-01 10:00:00' AS d, CAST(1.5 AS DECIMAL(3, 2)) AS e, true AS f""")
    page = Viewer(session.sql("EXPLAIN ANALYZE SELECT * FROM t")).look(tab="rows", find=wanted)
    assert sections(page)[-1][0].startswith("Rows 1 row · 1 ")
