"""`hiveql` with a script."""

import io
import json
import re
import sys
from pathlib import Path

import pytest

from hive_kernel.cli import exit_status, subcommands
from hive_kernel.core.errors import HiveError
from tests.oracle.replay import DATA
from tests.remote.stand_in import StandIn


def test_a_course_script_runs_unchanged(hiveql):
    script = DATA.parent / "recordings" / "query_joins.hql"
    steps = json.loads(script.with_suffix(".json").read_text(encoding="utf-8"))["steps"]
    status, rows, _ = hiveql("--hivevar", f"data={DATA}", "-f", str(script))
    assert status == 0
    assert sorted(rows.splitlines()) == sorted(row for step in steps for row in step.get("rows", []))


def test_only_rows_go_to_standard_output(hiveql):
    status, rows, messages = hiveql("-v", "-e", "CREATE TABLE t (a INT); SET x=1; SELECT 1, NULL, array('中')")
    assert (status, rows) == (0, '1\tNULL\t["中"]\n')
    assert re.sub(r"[\d.]+ seconds", "N seconds", messages).splitlines()[-4:] == [
        "SET x=1",
        "SELECT 1, NULL, array('中')",
        "OK",
        "Time taken: N seconds, Fetched: 1 row(s)",
    ]


def test_silence_keeps_rows_and_notices(hiveql):
    assert hiveql("-S", "-e", "SELECT 1") == (0, "1\n", "")
    assert hiveql("--silent", "-e", "SELECT '${nothing}'")[2].startswith("Notice: ${nothing} has no value")


def test_a_header_comes_with_queries_even_empty_ones(hiveql):
    script = "SET hive.cli.print.header; SELECT 1 AS a, 2; SELECT 1 AS b FROM (SELECT 1) t WHERE false; !echo hi"
    _, rows, messages = hiveql("-S", "-hiveconf", "hive.cli.print.header=true", "-e", script)
    assert (rows, messages) == ("hive.cli.print.header=true\na\t_c1\n1\t2\nb\nhi\n", "")


def test_every_way_to_give_a_variable(hiveql):
    given = ["-d", "a=1", "--define", "b=x=y", "--hivevar", "c=", "-hivevar", "d=4", "--hiveconf", "e=5; '"]
    script = '-- a comment first\nSELECT "${a} ${b} ${c} ${hivevar:d} ${hiveconf:e}"'
    assert hiveql(*given, "-e", script)[1] == "1 x=y  4 5; '\n"


def test_the_database_is_chosen_and_then_initial_files_run_silently(hiveql):
    Path("a.hql").write_text("SET hivevar:from=cities;")
    Path("b.hql").write_bytes(b"\xef\xbb\xbfSELECT current_database();\r\n")
    Path(".hiverc").write_text("SELECT 'hiverc';")
    _, rows, messages = hiveql("-i", "a.hql", "-i", "b.hql", "--database", "samples", "-e", "SELECT '${from}'")
    assert (rows, messages.count("OK")) == ("samples\ncities\n", 1)
    assert hiveql("-e", "SELECT 1")[1] == "hiverc\n1\n"


def test_the_first_error_ends_the_script_with_hives_status(hiveql):
    status, rows, messages = hiveql("-S", "-e", "SELECT 1;\nSELECT * FROM nowhere; SELECT 2")
    assert (status, rows) == (10001 % 256, "1\n")
    assert messages.startswith("FAILED: SemanticException [Error 10001]")
    assert "line 2" in messages
    assert hiveql("-e", "SELEC 1")[0] == 64
    assert exit_status(HiveError("A code that a shell would take for success", code=10240)) == 1


def test_errors_can_be_passed_over(hiveql):
    assert hiveql("-e", "SET hive.cli.errors.ignore=true; SELEC 1; SELECT 2")[:2] == (0, "2\n")
    assert hiveql("-e", "SET hive.cli.errors.ignore=true; SELECT 2; SELEC 1")[:2] == (64, "2\n")


def test_quit_ends_everything_from_a_sourced_file(hiveql):
    Path("inner.hql").write_text("SELECT 1; quit; SELECT 2;")
    assert hiveql("-e", "SOURCE inner.hql; SELECT 3")[:2] == (0, "1\n")


def test_standard_input_is_a_script(hiveql, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("SELECT '中';\nSELEC;\nSELECT 2;".encode())))
    assert hiveql()[:2] == (64, "中\n")


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["-e", "SELECT 1", "-f", "a.hql"], "not allowed with"),
        (["-f", "missing.hql"], "Could not open input file"),
        (["-f", "."], "Could not open input file"),
        (["-f", "gbk.hql"], "not in UTF-8"),
        (["-i", "missing.hql", "-e", "SELECT 1"], "Could not open input file"),
        (["--database", "nowhere", "-e", "SELECT 1"], "Database does not exist"),
        (["--hiveconf", "hive.exec.reducers.max=many", "-e", "SELECT 1"], "hive.exec.reducers.max"),
        (["-d", "day"], "NAME=VALUE"),
        (["-n", "ann", "-p", "hunter2"], "goes with -u"),
        (["--password=hunter2"], "unrecognized"),
    ],
)
def test_bad_arguments_are_explained(hiveql, arguments, said):
    Path("gbk.hql").write_bytes("SELECT '中'".encode("gbk"))
    status, rows, messages = hiveql(*arguments)
    assert status and not rows
    assert said in messages
    assert "hunter2" not in messages


def test_on_a_server_settings_go_there_and_no_password_is_echoed(hiveql, monkeypatch):
    monkeypatch.setenv("HIVE_KERNEL_PASSWORD", "hunter2")
    server = StandIn(password="hunter2")
    script = f"DROP TABLE t${{day}}; !connect {server.url} ann hunter2"
    _, _, messages = hiveql("-u", server.url, "-n", "ann", "-v", "-d", "day=7", "--hiveconf", "x=1", "-e", script)
    server.stop()
    assert server.statements == ["USE `default`", "SET x=1", "DROP TABLE t7"]
    assert "takes no password" in messages
    assert "hunter2" not in messages


def test_a_module_is_a_subcommand(hiveql, tmp_path, monkeypatch):
    (tmp_path / "count_words.py").write_text('"""Count them."""\ndef main(arguments): return len(arguments)')
    monkeypatch.setattr(subcommands, "__path__", [str(tmp_path)])
    assert hiveql("count_words", "a", "-b")[0] == 2
    assert re.search(r"hiveql count_words +Count them\.", hiveql("-H")[1])
