"""Every example in the manual is run. A block marked `text` is a grammar or an output, and no example."""

import re
import shlex
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace

import pyarrow.compute as pc
import pytest

from hive_kernel import Result, Session
from hive_kernel.commands import dispatch
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.functions.registry import BUILT_INS, scalar
from hive_kernel.core.datatypes import STRING
from hive_kernel.sql import commands as grammar
from hive_kernel.sql.tree import Statement
from tests.classroom.test_grading import hand_in
from tests.manual.pages import PAGES, ROOT, blocks, examples
from tests.remote.stand_in import NO_ROWS
from tests.remote.test_secrets import certified

SHELLS = ("", "sh", "console")
# These install, need Java or take minutes, so only their modules and options are checked.
CONTRIBUTORS_COMMAND = re.compile(r"(?:\.venv/bin/)?python (?:-m|start\.py)|pip install|bash \.ci/run")
_IN_ORDER = "commands.test_definitions:test_the_examples_in_the_manual_run"
# The test that runs all of a page's blocks in a language. `runs` adds those of this module.
TESTS = {
    ("docs/hive-3-and-4.md", "sql"): _IN_ORDER,
    ("docs/settings.md", "sql"): _IN_ORDER,
    ("docs/statements.md", "sql"): _IN_ORDER,
    ("docs/explorers.md", "%explore"): "explore.test_magic:test_every_explorer_opens_bare_and_as_documented",
    ("docs/serving.md", "hiveql"): "serving.test_beeline:test_the_manuals_examples",
    **dict.fromkeys(
        [("docs/testing.md", "python"), ("docs/testing.md", "sql")],
        "installed.test_clients:test_pytest_finds_the_fixture",
    ),
    ("docs/notebook.md", "python"): "notebook.test_magics:test_the_manuals_example",
    ("docs/notebook.md", "sql"): "notebook.test_magics:test_the_manuals_example",
    ("docs/python-functions.md", "python"): "compute.test_python_functions:test_the_manuals_examples_run",
}


def runs(language, *pages):
    """Declares a test of these pages' examples. For a shell's, the language is the command's first word."""

    def declare(test):
        TESTS.update({(page, language): f"manual.test_examples:{test.__name__}" for page in pages})
        return pytest.mark.parametrize("page", pages)(test)

    return declare


def commands(page):
    """Each line that is typed at a shell, with the output that the page shows for it."""
    for language, text in blocks(page):
        if language == "console":
            yield from re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", text)
        elif language in SHELLS:
            yield from ((line, "") for line in text.splitlines() if line and not line.startswith("https:"))


def run_commands(page, hiveql, server=None):
    for line, shown in commands(page):
        arguments, _, file = line.partition(" > ")
        if server:
            arguments = re.sub(r" -h \S+", f" -h 127.0.0.1 -p {server.server_address[1]}", arguments)
        program, *words = shlex.split(arguments, comments=True)
        if program == "hiveql":
            status, output, messages = hiveql(*words)
            assert status == 0, messages
            assert output == shown or not shown
            if file:
                Path(file.split()[0]).write_text(output, encoding="utf-8")


def on_loopback(example, server):
    return re.sub(r"(?<=hive2://)[^/]+", f"127.0.0.1:{server.server_address[1]}", example)


@pytest.fixture
def cluster(serve, tmp_path):
    """Starts a stand-in server whose answers come from a warehouse of its own."""
    with Session(tmp_path / "cluster", samples=False) as behind:
        behind.sql("CREATE TABLE orders AS SELECT 7 AS id")

        def answer(statement, _):
            result = behind.sql(statement)
            return NO_ROWS | {"schema": result.schema, "rows": result.to_text().splitlines()}

        def start(**options):
            server = serve(**options)
            server.answers = SimpleNamespace(get=answer)
            return server

        yield start


@pytest.mark.parametrize("page", [path.relative_to(ROOT).as_posix() for path in PAGES])
def test_no_example_lacks_a_test(page):
    languages = {language for language, _ in blocks(page)} - {"text", *SHELLS}
    programs = {line.split()[0] for line, _ in commands(page) if not CONTRIBUTORS_COMMAND.match(line)}
    tests = {language: test for (its_page, language), test in TESTS.items() if its_page == page}
    assert languages | programs == tests.keys()
    assert all(resolve_name(f"tests.{test}") for test in tests.values())


def test_a_contributors_command_names_what_is_there():
    lines = [line for page in PAGES for line, _ in commands(page)]
    found = [match.groups() for line in lines if (match := re.search(r"python -m (\S+)(.*)", line))]
    assert found
    for module, options in found:
        spec = find_spec(module)
        source = Path(find_spec(f"{module}.__main__").origin if spec.submodule_search_locations else spec.origin)
        for option in re.findall(r" (--?\w[\w-]*)", options.partition("#")[0]):
            assert f'"{option}"' in source.read_text(encoding="utf-8"), module


@runs("sql", "README.md", "docs/architecture.md", "docs/plans.md", "docs/queries.md")
def test_on_the_samples(page):
    with Session() as session:
        for script in examples(page, "sql"):
            result = session.sql(f"USE samples; {script}")
            assert result.row_count or result.summary, script
            assert not result.notices, script


@runs("sql", "docs/samples.md")
def test_the_samples_and_their_files(page):
    looking, scaling, loading = examples(page, "sql")
    with Session() as session:
        assert "staff\n" in session.sql(looking).to_text()
        session.sql(f"{scaling} RESET; USE default")  # The five million rows are not made until they are used.
        session.sql(f"CREATE TABLE sales (line STRING) PARTITIONED BY (dt STRING); {loading}")
        assert session.sql("SELECT * FROM sales").row_count == 12
        assert session.sql("dfs -cat /tmp/staff.csv").row_count == 14


@runs("sql", "docs/python-functions.md")
def test_functions_from_files(page, session, rows):
    Path("my_functions.py").write_text("def initials(name: str) -> str: return name[0]")
    Path("clean.py").write_text("import sys; print(sys.stdin.read().title(), end='')")
    session.sql("CREATE TABLE staff AS SELECT 1 AS id, 'ada' AS name")
    assert rows("".join(examples(page, "sql"))) == ["1\tAda"]
    assert rows("SELECT initials(name), with_tax(4) FROM staff") == ["a\t5.0"]


@runs("sql", "docs/teaching.md")
def test_an_exercises_cell(page, cell):
    for code in examples(page, "sql"):
        assert "5.1" in cell(code)[0]["text/plain"]


@runs("markdown", "docs/teaching.md")
def test_a_sheet_is_sound(page, hiveql):
    for sheet in examples(page, "markdown"):
        Path("sheet.md").write_text(sheet, encoding="utf-8")
        assert hiveql("exercises", "sheet.md")[0] == 0


@runs("hiveql", "docs/teaching.md")
def test_a_teachers_commands(page, hiveql):
    Path("week3.md").write_text(examples(page, "markdown")[0], encoding="utf-8")
    hand_in(Path("submissions/ada.ipynb"), ["%%exercise week3.1\nSELECT 0"])
    run_commands(page, hiveql)
    assert "Solution" not in Path("handout/week3.md").read_text(encoding="utf-8")
    assert "ada.ipynb,0," in Path("grades.csv").read_text(encoding="utf-8")


@runs("hiveql", "docs/command-line.md")
def test_the_command_line(page, hiveql, cluster):
    Path("report.hql").write_text("SELECT '${day}'")
    run_commands(page, hiveql, server := cluster())
    assert Path("report.tsv").read_text() == "2024-03-01\n"
    assert server.statements[-1] == "SELECT '${day}'"


@runs("sql", "docs/cluster.md")
def test_uploading_over_tls(page, cluster, tmp_path, monkeypatch):
    server = cluster(tls=certified(tmp_path / "authority.pem", "127.0.0.1"), password="hunter2")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("HIVE_KERNEL_PASSWORD", "hunter2")
    [script] = examples(page, "sql")
    with Session() as session:
        _, upload, count, _ = session.run(on_loopback(script, server))
        assert upload.summary.startswith("Copied 400 rows")
        assert (count.to_text(), server.logins) == ("400\n", [("ann", "hunter2")])
        assert count.statistics.server and not session.environment.server


@runs("python", "docs/cluster.md")
def test_connecting_from_python(page, cluster):
    [code] = examples(page, "python")
    exec(on_loopback(code, cluster()), names := {"Session": Session})
    assert names["frame"].to_dict("list") == {"id": [7]}


@runs("python", "docs/python.md")
def test_from_python(page):
    for code in examples(page, "python"):
        exec(code, names := {})
        assert len(names["frame"]) == 1


@runs("python", "docs/explorers.md")
def test_an_explorer_from_python(page):
    for code in examples(page, "python"):
        exec(code, names := {})
        with names["session"]:
            assert names["explorer"].draw().text.startswith("7 of 21 partitions read")


@runs("python", "docs/plans.md")
def test_comparing_plans(page):
    with Session() as session:
        [code] = examples(page, "python")
        exec(code, names := {"session": session})
    assert (names["first"].stages.jobs, names["second"].stages.jobs) == (1, 2)


@runs("python", "docs/rows.md")
def test_following_rows(page):
    with Session() as session:
        [code] = examples(page, "python")
        exec(code, names := {"session": session})
    assert names["why"] == ["Filter Operator: (salary > 5000) is false: salary is 5000."]
    assert names["sources"].name.tolist() == ["Bo", "Carmen", "Dev", "Elif"]


@runs("python", "docs/contributing.md")
def test_a_function_and_a_statement_can_be_added_as_described(page, rows, monkeypatch):
    rows("SELECT 1")  # The real ones declare themselves first.
    monkeypatch.setitem(BUILT_INS, "shout", None)
    del BUILT_INS["shout"]
    monkeypatch.setattr(grammar, "OPENINGS", dict(grammar.OPENINGS))
    monkeypatch.setattr(dispatch, "_HANDLERS", dict(dispatch._HANDLERS))
    names = {
        "__name__": "hive_kernel.compute.functions.strings",
        "ShowTime": type("ShowTime", (Statement,), {}),
        "STRING": STRING,
        "pc": pc,
        **{each.__name__: each for each in (Column, Result, dispatch.handles, grammar.statement)},
        "scalar": scalar,
    }
    for code in examples(page, "python"):
        exec(f"from __future__ import annotations\n{code}", names)
    assert rows("SELECT shout('hi')") == ["HI"]
    assert rows("SHOW TIME") == ["America/Los_Angeles"]
