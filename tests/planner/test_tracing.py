"""The rows at each operator of an EXPLAIN ANALYZE, and what a traced row is told."""

import pandas as pd
import pytest

from hive_kernel import HiveError

SPLIT = "SET mapreduce.input.fileinputformat.split.maxsize"


@pytest.fixture
def analyze(session):
    session.sql(
        """CREATE TABLE people (name STRING, team INT, pay INT);
        INSERT INTO people VALUES ('Ann', 1, 10), ('Bob', 2, 20), ('Cat', 1, 30), ('Dan', NULL, 40), ('Eve', 3, NULL);
        CREATE TABLE teams (team INT, budget INT);
        INSERT INTO teams VALUES (1, 15), (2, 50)"""
    )
    return lambda query, settings="": session.sql(f"{settings}; EXPLAIN ANALYZE {query}")


def table(frame):
    """The task and the values of each row."""
    rows = frame.droplevel("row").reset_index().itertuples(index=False)
    return [tuple(None if cell is pd.NA else cell for cell in row) for row in rows]


def numbers(plan, name):
    return plan.operators().query("operator == @name").index.tolist()


def test_each_mapper_gives_its_own_partial_states(analyze):
    plan = analyze("SELECT team, avg(pay), count(*) FROM people GROUP BY team", f"{SPLIT}=17")
    partial = plan.rows_at(numbers(plan, "Group By Operator")[0])
    assert partial.columns.tolist() == ["team", "avg(pay).sum", "avg(pay).count", "count(*)", "_added"]
    assert table(partial.drop(columns="_added")) == [
        (0, 1, 10, 1, 1),
        (0, 2, 20, 1, 1),
        (1, None, 40, 1, 1),
        (1, 1, 30, 1, 1),
        (1, 3, 0, 0, 1),
    ]


def test_a_reducer_gets_its_rows_sorted_by_key(analyze):
    plan = analyze("SELECT name, team FROM people DISTRIBUTE BY team SORT BY name DESC", "SET mapreduce.job.reduces=2")
    entering = plan.rows_at(numbers(plan, "Select Operator")[0], entering=0)
    assert table(entering[["name"]]) == [(0, "Dan"), (0, "Bob"), (1, "Eve"), (1, "Cat"), (1, "Ann")]


def test_each_mapper_sends_its_own_top_rows(analyze):
    plan = analyze("SELECT name FROM people ORDER BY name DESC LIMIT 1", f"{SPLIT}=16")
    assert table(plan.rows_at("Reduce Output")[["name"]]) == [(0, "Bob"), (1, "Eve")]
    assert plan.rows_at("ListSink").name.tolist() == ["Eve"]


def test_each_side_of_a_union_sends_its_own_top_rows(analyze):
    query = "SELECT team FROM people UNION ALL SELECT budget AS team FROM teams ORDER BY team DESC LIMIT 1"
    plan = analyze(query, "SET hive.execution.engine=tez")
    assert [plan.rows_at(each).team.tolist() for each in numbers(plan, "Reduce Output Operator")] == [[3], [50]]
    assert plan.rows_at("ListSink").team.tolist() == [50]


def test_dropped_and_added_rows_are_marked(analyze):
    plan = analyze("SELECT name, budget FROM people p LEFT JOIN teams t ON p.team = t.team WHERE name > 'B'")
    assert plan.rows_at("Filter", entering=0).query("_dropped").name.tolist() == ["Ann"]
    assert plan.rows_at("Map Join").query("_added").name.tolist() == ["Dan", "Eve"]
    assert {"p.team", "t.team"} < set(plan.rows_at("Map Join").columns)
    exploded = analyze("SELECT name, n FROM people LATERAL VIEW explode(array(1, 2)) x AS n WHERE name = 'Ann'")
    assert exploded.rows_at("UDTF")._added.tolist() == [False, True]


def test_a_scan_shows_the_columns_that_the_query_does_not_read(analyze):
    assert analyze("SELECT sum(pay) FROM people").rows_at("people").name.tolist()[:2] == ["Ann", "Bob"]


@pytest.mark.parametrize("joins", ["SET hive.auto.convert.join=true", "SET hive.auto.convert.join=false"])
@pytest.mark.parametrize(
    ("query", "row", "reason"),
    [
        ("people WHERE name > 'A' AND pay > 15", 0, "(pay > 15) is false: pay is 10."),
        ("people WHERE pay > 15", 4, "(pay > 15) is NULL, which is not true: pay is NULL."),
        ("people p JOIN teams t ON p.team = t.team", 4, "No row of the other side has team = 3."),
        ("people p JOIN teams t ON p.team = t.team", 3, "(team is not null) is false: team is NULL."),
        ("teams t LEFT JOIN people p ON p.team = t.team", 3, "Its key team is NULL, and NULL matches nothing."),
        ("teams t LEFT JOIN people p ON p.team = t.team AND pay < budget", 2, "makes (pay < budget) true: pay is 30."),
        ("people p WHERE NOT EXISTS (SELECT 1 FROM teams t WHERE p.team = t.team)", 0, "It has a match"),
        ("people WHERE pay NOT IN (SELECT if(team = 1, NULL, 0) FROM teams)", 0, "holds a NULL"),
        ("people WHERE pay NOT IN (SELECT budget FROM teams)", 4, "With a NULL on either side"),
        ("people ORDER BY name LIMIT 2", 3, "fill the LIMIT"),
        ("people LATERAL VIEW explode(if(pay > 0, array(1), NULL)) x AS n", 4, "LATERAL VIEW OUTER keeps"),
        ("(SELECT team, count(*) n FROM people GROUP BY team) g WHERE n > 1", 1, "is false: count(*) is 1."),
    ],
)
def test_a_lost_row_is_told_why(analyze, joins, query, row, reason):
    traced = analyze(f"SELECT * FROM {query}", joins).trace("people", row)
    assert traced.rows_at("ListSink").empty
    assert reason in traced.losses[0]


def test_a_result_row_leads_back_to_its_rows_alone(analyze):
    plan = analyze("SELECT budget, sum(pay) FROM people p JOIN teams t ON p.team = t.team GROUP BY budget WITH ROLLUP")
    result = plan.rows_at("ListSink")
    traced = plan.trace("ListSink", result.query("budget == 15").index[0][1])
    assert traced.rows_at("people").name.tolist() == ["Ann", "Cat"]
    assert traced.rows_at("teams").team.tolist() == [1]
    assert len(traced.rows_at("Reduce Output")) == 1  # and not the partial total, which the same rows made
    assert not traced.losses


def test_a_window_has_a_row_of_its_own_and_neighbours(analyze):
    plan = analyze(
        "SELECT * FROM (SELECT name, rank() OVER (PARTITION BY team ORDER BY pay) r FROM people) w WHERE r = 2"
    )
    traced = plan.trace("ListSink", 0)
    assert traced.rows_at("people").name.tolist() == ["Cat"]
    assert traced.rows_at("people", neighbours=True).name.tolist() == ["Ann", "Cat"]
    assert "is false" in plan.trace("people", 0).losses[0]


def test_random_keys_are_those_of_the_run(analyze):
    plan = analyze("SELECT k, count(*) n FROM (SELECT floor(rand() * 3) k FROM people) r GROUP BY k", f"{SPLIT}=17")
    for (_, number), row in plan.rows_at("ListSink").iterrows():
        assert len(plan.trace("ListSink", number).rows_at("people")) == row["n"]


def test_a_small_run_keeps_its_rows_when_the_table_changes(analyze, session):
    plan = analyze("SELECT name FROM people WHERE pay > 25")
    session.sql("INSERT OVERWRITE TABLE people VALUES ('Zed', 9, 99)")
    assert plan.rows_at("Filter").name.tolist() == ["Cat", "Dan"]
    assert len(plan.rows_at("people")) == 5


def test_a_large_run_is_repeated_on_the_same_files_or_refused(analyze, session, tune):
    tune(max_profile_bytes_kept=0)
    first, second = (analyze("SELECT name FROM people WHERE pay > 25") for _ in range(2))
    session.sql("INSERT INTO people VALUES ('Zed', 9, 99)")
    assert first.rows_at("Filter").name.tolist() == ["Cat", "Dan"]
    session.sql("TRUNCATE TABLE people")
    with pytest.raises(HiveError, match="people has changed"):
        second.rows_at("Filter")


def test_many_rows_are_sampled_and_it_is_said(analyze):
    with pytest.warns(UserWarning, match="2 of 5 rows"):
        assert analyze("SELECT name FROM people").rows_at("people", limit=2).name.tolist() == ["Ann", "Cat"]


def test_a_wrong_choice_names_the_cause(analyze, session):
    plan = analyze("SELECT team, count(*) FROM people GROUP BY team")
    with pytest.raises(HiveError, match=r"could be operator 1 \(Group By Operator\)"):
        plan.rows_at("Group By")
    with pytest.raises(HiveError, match="no operator 99"):
        plan.rows_at(99)
    with pytest.raises(HiveError, match="has 1 input"):
        plan.rows_at(1, entering=1)
    with pytest.raises(HiveError, match="no row of the number 5"):
        plan.trace("people", 5)
    with pytest.raises(HiveError, match="EXPLAIN ANALYZE has them"):
        session.sql("EXPLAIN SELECT 1").rows_at(0)
