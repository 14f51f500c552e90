"""Real plans, wrapped as Beeline, Hue and logs wrap them."""

import csv
import io
import json
import random
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest

from hive_kernel import HiveError, explore
from hive_kernel.commands.explain import Explanation
from hive_kernel.core.errors import ParseError
from hive_kernel.display import View, show
from hive_kernel.remote import read_plan
from tests.notebook.conftest import cell, shell  # noqa: F401
from tests.remote.graphs import graph_of
from tests.remote.record_plans import recorded

PROMPT = "0: jdbc:hive2://host:10000> EXPLAIN SELECT '{\"a\":1};'\n. . . . . . .> FROM t;\nINFO  : OK\n"
FOOTER = "41 rows selected (0.21 seconds)"


def forms(sql):
    return next(plan["forms"] for plan in recorded("4") if sql in plan["sql"])


JOIN, FETCH = forms("FROM staff s JOIN teams t ON s.team = t.id GROUP BY"), forms("split(v, 'a|b')")
PLANS = {**JOIN, **{f"{name} with a bar": text for name, text in FETCH.items()}}
PLANS["like a rule"] = JOIN["long"].replace("sort order: +", "sort order: +---+")
PLANS["short fetch"] = 'Stage-0\n  Fetch Operator\n    limit:-1\n    TableScan [TS_0]\n      Output:["id"]'


def boxed(lines):
    rule = f"+{'-' * 52}+"
    heading = [rule, f"|{'Explain':^52}|", rule]
    pages = ([*heading, *(f"| {line:50} |" for line in lines[at : at + 30]), rule] for at in range(0, len(lines), 30))
    return [line for page in pages for line in page]


def as_csv(lines):
    csv.writer(text := io.StringIO()).writerows([line] for line in ["Explain", *lines])
    return text.getvalue().splitlines()


def logged(lines):
    return [f"2024-03-01 09:{at % 60:02}:07,{at} INFO  [pool-{at}] hive.py: {line}" for at, line in enumerate(lines)]


def xml(line):
    return escape(line, {'"': "&quot;", "'": "&apos;"})


WRAPPINGS = {
    "bare": lambda lines: lines,
    "indented": lambda lines: [f"    {line}" for line in lines],
    "windows": lambda lines: [f"{line}\r" for line in lines],
    "hive": lambda lines: ["hive> EXPLAIN SELECT 1;", "OK", *lines, "Time taken: 0.1 seconds, Fetched: 9 row(s)"],
    "table": lambda lines: [PROMPT, *boxed(lines), FOOTER],
    "vertical": lambda lines: [f"Explain  {line}\n" for line in lines],
    "csv": lambda lines: [f"'{line}'" for line in ["Explain", *lines]],
    "csv2": lambda lines: ["Explain", *lines],
    "quoted csv": as_csv,
    "xmlattr": lambda lines: ["<resultset>", *(f'  <result Explain="{xml(x)}"/>' for x in lines), "</resultset>"],
    "xmlelements": lambda lines: [f"  <result>\n    <Explain>{xml(x)}</Explain>\n  </result>" for x in lines],
    "json": lambda lines: [json.dumps({"resultset": [{"Explain": x} for x in lines]}, separators=(",", ":"))],
    "hue": lambda lines: [" \tExplain", *(f"{at}\t{x.replace(' ', chr(160))}" for at, x in enumerate(lines, 1))],
    "log": logged,
    "one log entry": lambda lines: [*logged(lines[:1]), *lines[1:]],
    "table in a log": lambda lines: logged(boxed(lines)),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_a_wrapped_plan_in_a_cell_gives_the_same_graph_and_lines(session, wrapping):
    for text in PLANS.values():
        lines = text.rstrip().split("\n")
        result = session.sql("\n".join(WRAPPINGS[wrapping](lines)))
        assert graph_of(result.stages) == graph_of(read_plan(text).stages)
        shown = "\n".join(line.rstrip() for line in result.columns[0].to_list())
        assert "\n".join(map(str.rstrip, lines)) in shown


def test_text_round_a_plan_is_kept():
    lines = logged(JOIN["long"].split("\n"))
    lines.insert(20, "WARN another thread speaks")
    result = read_plan("\n".join([PROMPT, *lines, FOOTER]))
    assert graph_of(result.stages) == graph_of(read_plan(JOIN["long"]).stages)
    assert all(line in result.to_text() for line in [PROMPT, "WARN another thread speaks", FOOTER])


@pytest.mark.parametrize("form", ["long", "short"])
def test_an_unknown_operator_and_attribute_are_shown(form):
    text = JOIN[form].replace("Filter Operator", "Quantum Operator").replace("predicate:", "spin:")
    unknown = [each for each in read_plan(text).stages.operators() if each.name == "Quantum Operator"]
    assert len(unknown) == 2
    assert all("is not null" in each.attributes["spin:"] and each.children for each in unknown)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (JOIN["long"].replace("BROADCAST_EDGE", "NEW_EDGE"), "NEW_EDGE from Map"),
        ("\n".join(map(str.strip, JOIN["short"].split("\n"))), "lost their indentation"),
        (JOIN["long"].rpartition("        Reducer")[0], "names Reducer 3, which is not in it"),
        (JOIN["short"].partition("<-Map 1")[0], "names Map 1, which is not in it"),
    ],
    ids=["edge", "flat", "long cut", "short cut"],
)
def test_a_plan_that_cannot_be_drawn_is_whole_as_text_and_says_why(text, reason):
    result = read_plan(text)
    assert not isinstance(result, Explanation)
    assert reason in result.notices[0].text
    assert result.to_text().rstrip() == text.rstrip()


@pytest.mark.parametrize(
    "script",
    [
        "SELECT 'STAGE DEPENDENCIES:'",
        "-- STAGE DEPENDENCIES:\n--   Stage-1 is a root stage\nSELECT 'STAGE DEPENDENCIES:'",
        "/* Stage-0\n  Fetch Operator */ (SELECT 'STAGE DEPENDENCIES:')",
        "SET hivevar:a=STAGE DEPENDENCIES:; SELECT '${a}'",
    ],
)
def test_a_statement_that_mentions_a_plan_is_run(session, script):
    assert session.sql(script).to_text() == "STAGE DEPENDENCIES:\n"


def test_a_plan_may_follow_a_statement(session):
    first, plan = session.run(f"SELECT 1;\n{JOIN['short']}")
    assert (first.to_text(), plan.stages.stages[0].title) == ("1\n", "Tez")


@pytest.mark.parametrize("form", JOIN)
def test_the_function_and_the_magic_draw_one_plan_or_two(shell, cell, form):  # noqa: F811
    shell.user_ns |= {"explore": explore, "text": JOIN[form]}
    assert str(cell("explore.plan(text)")).count("<img") == 1
    assert str(cell(f"%%explore plan\n{JOIN[form]}\n{FETCH[form]}")).count("<img") == 2


def test_text_that_is_no_plan_is_shown_and_none_is_refused(cell):  # noqa: F811
    shown = str(cell("%%explore plan\n== Physical Plan ==\n<b>"))
    assert "no plan for MapReduce or Tez" in shown
    assert "&lt;b&gt;" in shown
    with pytest.raises(HiveError, match="no plan to draw"):
        explore.plan(" \n")


def test_damaged_text_is_read_shown_or_refused(capsys):
    chance, read = random.Random(8), []
    plans = [plan["forms"] for plan in recorded("4") if plan["script"].startswith("plan_")]
    for _ in range(600):
        lines = chance.choice(plans)[chance.choice(["long", "short"])].split("\n")
        for _ in range(chance.randint(1, 3)):
            at, other = chance.randrange(len(lines)), chance.choice(lines)
            lines[at] = chance.choice(["", other, f"  {lines[at]}", lines[at][2:], lines[at][:-3]])
        with suppress(ParseError):
            if isinstance(plan := read_plan("\n".join(lines)), Explanation):
                read.append(plan)
    assert 300 < len(read) < 600
    for plan in read[:60]:
        show(plan, View())
