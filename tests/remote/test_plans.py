"""Plans that real Hive printed, read into our model."""

import json
import random
import re
from contextlib import suppress

import pytest

from hive_kernel.commands.explain import Explanation
from hive_kernel.core.errors import ParseError
from hive_kernel.display import View, show
from hive_kernel.planner.stages.explain import document_of, text_of
from hive_kernel.remote import read_plan
from tests.notebook.conftest import cell, shell  # noqa: F401
from tests.remote.record import JOIN, PLANS, TABLES, explained, recorded

HIVES = recorded()["plans"]


def stages_of(name):
    return {stage.name: stage for stage in read_plan(HIVES[name]).stages.stages}


def outline(plan):
    return {
        stage.name: (stage.kind, [(each.kind, each.mode) for each in stage.operators()], edges_of(stage))
        for stage in plan.stages
    }


def edges_of(stage):
    return [(edge.kind, edge.sender.kind, edge.receiver.kind) for edge in stage.edges]


def labels(value):
    if isinstance(value, list):
        return set().union(*map(labels, value))
    return set(value).union(*map(labels, value.values())) if isinstance(value, dict) else set()


@pytest.mark.parametrize("name", HIVES)
def test_every_operator_is_read_once(name):
    plan = read_plan(HIVES[name])
    assert isinstance(plan, Explanation)
    assert plan.question is None
    assert plan.to_text() == HIVES[name] + "\n"
    for stage in plan.stages.stages:
        printed = json.dumps(json.loads(HIVES[name])["STAGE PLANS"][stage.name])
        assert len(list(stage.operators())) == len(set(re.findall(r'"OperatorId:": "(\w+)"', printed)))


def test_the_model_prints_as_hives_own_text():
    hives = recorded()["answers"][f"EXPLAIN {JOIN}"]["rows"]
    ours = text_of(document_of(read_plan(HIVES["map join"]).stages))
    assert [line.strip() for line in ours] == [line.strip() for line in hives]


def test_what_hive_leaves_unsaid_is_worked_out():
    first, second, fetch = stages_of("two jobs").values()
    assert second.vertices[0].roots[0].reads == [first]
    assert first.vertices[1].roots[0].attributes["aggregations:"] == "count(VALUE._col0)"
    assert fetch.depends_on == [second]
    local, job, _ = stages_of("map join").values()
    assert job.local_work is local
    [choice] = [stage for stage in stages_of("conditional join").values() if stage.consists_of]
    assert all(option.started_by is choice for option in choice.consists_of)
    assert any(option.backup for option in choice.consists_of)


@pytest.mark.parametrize("name", [name for name in PLANS if name != "drop"])
def test_our_own_plan_has_hives_keys_and_reads_back(name, session):
    session.sql(";".join(TABLES))
    ours = explained(session.sql, *PLANS[name])
    theirs = labels(json.loads(HIVES[name]))
    # Hive prints TopN only with EXTENDED.
    assert {label for label in labels(json.loads(ours.to_text())) - theirs if "Stage-" not in label} <= {"TopN:"}
    if name != "conditional join":  # There Hive does not say which job will run.
        assert read_plan(HIVES[name]).stages.jobs == ours.stages.jobs
    again = read_plan(ours.to_text()).stages
    assert outline(again) == outline(ours.stages)


@pytest.mark.parametrize(
    "form",
    [
        lambda plan: f"-- from the cluster\n{plan};",
        lambda plan: json.dumps(json.loads(plan), indent=2),
        lambda plan: f"+------+\n|  Explain  |\n+------+\n| {plan} |\n+------+\n1 row selected (0.2 seconds)",
    ],
)
def test_a_plan_can_be_pasted_in_place_of_a_statement(form, session):
    assert session.sql(form(HIVES["two jobs"])).stages.jobs == 2


def test_two_pasted_plans_are_drawn_in_a_notebook(cell):  # noqa: F811
    shown = str(cell(f"%%hive\n{HIVES['map join']};\n{HIVES['shuffle join']}"))
    assert shown.count("<img") == 2
    assert "Map Join" in shown


def test_a_plan_for_spark_stays_text(session):
    spark = session.sql('{"STAGE DEPENDENCIES": {}, "STAGE PLANS": {"Stage-1": {"Spark": {}}}}')
    assert not isinstance(spark, Explanation)
    assert "for Spark" in spark.notices[0].text


def test_a_plan_that_is_cut_short_circular_or_too_deep_is_told_so():
    with pytest.raises(ParseError, match="not whole JSON"):
        read_plan(HIVES["union"][:-20])
    with pytest.raises(ParseError, match="not whole JSON"):
        read_plan('{"STAGE DEPENDENCIES":' * 100_000)
    assert "deep" in read_plan('{"STAGE DEPENDENCIES":' * 300 + "1" + "}" * 300).notices[0].text
    circle = '{"STAGE DEPENDENCIES": {"S": {"DEPENDENT STAGES": "S"}}, "STAGE PLANS": {}}'
    assert "wait for one another" in read_plan(circle).notices[0].text


def test_a_job_with_no_operators_is_drawn_after_its_local_task(cell):  # noqa: F811
    works = {"Stage-4": {"Map Reduce Local Work": {}}, "Stage-3": {"Map Reduce": {}}}
    plan = json.dumps({"STAGE DEPENDENCIES": {"Stage-3": {"DEPENDENT STAGES": "Stage-4"}}, "STAGE PLANS": works})
    assert "<img" in str(cell(f"%%hive\n{plan}"))


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mutated(text, chance):
    if chance.random() < 0.2:
        at = chance.randrange(len(text))
        return text[:at] + chance.choice(["", '"', "{", "]", "\\ud800", "\n"]) + text[at + chance.randrange(9) :]
    document = json.loads(text)
    for _ in range(chance.randint(1, 3)):
        (holder, key), (other, name) = chance.choices(list(places(document)) or [({0: 0}, 0)], k=2)
        oddities = [None, 1.5, "", "Stage-1", "<b>", [], {}, [[1], {}], json.loads(json.dumps(other[name]))]
        removed = holder.pop(key)
        if isinstance(holder, list):
            holder.append(chance.choice(oddities))
        elif chance.random() < 0.8:
            holder.update([chance.choice([(key, chance.choice(oddities)), (str(name), removed)])])
    return json.dumps(document)


def test_a_damaged_plan_is_read_shown_or_refused(capsys):
    chance, read = random.Random(8), []
    for _ in range(800):
        with suppress(ParseError):
            plan = read_plan(mutated(chance.choice(list(HIVES.values())), chance))
            if isinstance(plan, Explanation):
                read.append(plan)
                for stage in plan.stages.stages:
                    assert set(stage.depends_on) <= set(plan.stages.stages[: plan.stages.stages.index(stage)])
                    assert all(isinstance(each.attributes, dict) for each in stage.operators())
    assert 150 < len(read) < 750
    for plan in read[:80]:
        show(plan, View())
