"""The manual's links lead somewhere, and the examples run on the pages that have no test of their own."""

import re
from pathlib import Path

import pyarrow.compute as pc
import pytest

from hive_kernel import Result, Session
from hive_kernel.columns.column import Column
from hive_kernel.commands import dispatch
from hive_kernel.datatypes import STRING
from hive_kernel.functions import built_ins
from hive_kernel.functions.registry import scalar
from hive_kernel.syntax import statements
from hive_kernel.syntax.tree import Statement

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("tutorials/*.md")]


def examples(page, language):
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"))
    assert found
    return found


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_architecture_names_every_package():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    packages = [path.parent.name for path in ROOT.glob("hive_kernel/*/__init__.py")]
    assert [name for name in packages if f"`{name}/`" not in page] == []


@pytest.mark.parametrize("page", ["README.md", "docs/architecture.md", "docs/plans.md", "docs/queries.md"])
def test_hiveql_examples(page, tmp_path):
    with Session(tmp_path) as session:
        for script in examples(page, "sql"):
            result = session.sql(f"USE samples; {script}")
            assert result.row_count or result.summary, script
            assert not result.notices, script


def test_python_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in examples("docs/python.md", "python"):
        exec(code, names := {})
        assert len(names["frame"]) == 1


def test_the_example_of_comparing_plans(tmp_path):
    with Session(tmp_path) as session:
        [code] = examples("docs/plans.md", "python")
        exec(code, names := {"session": session})
    assert (names["first"].stages.jobs, names["second"].stages.jobs) == (1, 2)


def test_a_function_and_a_statement_can_be_added_as_described(rows, monkeypatch):
    rows("SELECT 1")  # The real ones declare themselves first.
    monkeypatch.setitem(built_ins(), "shout", None)
    del built_ins()["shout"]
    monkeypatch.setattr(statements, "OPENINGS", dict(statements.OPENINGS))
    monkeypatch.setattr(dispatch, "_HANDLERS", dict(dispatch._HANDLERS))
    names = {
        "__name__": "hive_kernel.functions.strings",
        "ShowTime": type("ShowTime", (Statement,), {}),
        "STRING": STRING,
        "pc": pc,
        **{each.__name__: each for each in (Column, Result, dispatch.handles, statements.statement)},
        "scalar": scalar,
    }
    for code in examples("docs/contributing.md", "python"):
        exec(f"from __future__ import annotations\n{code}", names)
    assert rows("SELECT shout('hi')") == ["HI"]
    assert rows("SHOW TIME") == ["America/Los_Angeles"]
