"""Each way to choose a Hive."""

import subprocess
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from jupyter_client.manager import run_kernel

from hive_kernel import HiveError, Session
from hive_kernel.classroom.judging import judge
from hive_kernel.classroom.model import SQL, Block
from hive_kernel.classroom.sheets import find_sheet

RELEASE = "SELECT split(version(), ' ')[0]"


@pytest.mark.parametrize(("name", "release"), [("2.3", "2.3.9"), ("3.1", "3.1.3"), ("3", "3.1.3"), (4, "4.0.1")])
def test_a_session_starts_as_one_and_reset_goes_back_to_it(tmp_path, name, release):
    with Session(tmp_path, samples=False, hive=name) as session:
        assert session.sql(RELEASE).to_text() == f"{release}\n"
        assert session.sql(f"SET hive_kernel.version=4.0; {RELEASE}").to_text() == "4.0.1\n"
        assert session.sql(f"RESET; {RELEASE}").to_text() == f"{release}\n"


def test_a_hive_that_is_not_here_is_refused_and_changes_nothing(session):
    with pytest.raises(HiveError, match=r"(?s)no Hive 3\.2 here.*2\.3, 3\.1, 4"):
        session.sql("SET hive_kernel.version=3.2")
    assert session.sql("SET hive_kernel.version").to_text() == "hive_kernel.version=2.3\n"


def test_the_command_line(tmp_path):
    command = [sys.executable, "-m", "hive_kernel.cli", "--hive", "3.1", "-e", RELEASE]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout == "3.1.3\n"


def test_the_magics_option_keeps_the_session(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shell = InteractiveShell()
    shell.run_cell("%load_ext hive_kernel\n%hive SET hivevar:kept=yes\n%config HiveMagics.hive = 4").raise_error()
    shell.run_cell(f"frame = %hive {RELEASE}, '${{kept}}'").raise_error()
    assert shell.user_ns["frame"].iloc[0].tolist() == ["4.0.1", "yes"]


def test_a_difference_follows_the_version_or_hives_own_setting(on_each):
    query = "SELECT n FROM (SELECT explode(array(1, NULL)) AS n) t ORDER BY n DESC LIMIT 1"
    assert on_each(query) == ["1\n", "1\n", "NULL\n"]
    assert on_each(f"SET hive.default.nulls.last=false; {query}")[2] == "1\n"


def test_a_line_in_a_sheet_or_in_a_question(tmp_path):
    def exercise(number, line):
        return f"## {number}. Which\n\nGive the release.\n\n{line}\n\n### Solution\n\n```sql\n{RELEASE}\n```\n"

    (sheet := tmp_path / "week.md").write_text(f"# Week\n\nHive: 3.1\n\n{exercise(1, '')}{exercise(2, 'Hive: 4')}")
    first, second = find_sheet(str(sheet)).exercises.values()
    assert judge(first, [Block(SQL, "SELECT '3.1.3'", 1)]).grade == "right"
    assert judge(second, [Block(SQL, "SELECT '4.0.1'", 1)]).grade == "right"
    sheet.write_text(f"Hive: 5\n\n{exercise(1, '')}")
    with pytest.raises(HiveError, match="no Hive 5 here"):
        find_sheet(str(sheet))


@pytest.mark.parametrize(("kernel_name", "release"), [("hive", "2.3.9"), ("hive3", "3.1.3"), ("hive4", "4.0.1")])
def test_each_kernel_is_its_own_hive(tmp_path, monkeypatch, kernel_name, release):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    messages = []
    with run_kernel(kernel_name=kernel_name, cwd=tmp_path) as kernel:
        about = kernel.kernel_info(reply=True)["content"]
        kernel.execute_interactive(f"RESET; {RELEASE}", output_hook=messages.append)
    assert about["language_info"]["version"] == release
    assert f"as Hive {release}." in about["banner"]
    assert release in str([message["content"].get("data") for message in messages])


def test_row_id_of_a_plain_table_is_null(session, on_each):
    session.sql("CREATE TABLE t (a INT); INSERT INTO t VALUES (1); INSERT INTO t VALUES (2)")
    assert on_each("SELECT a, t.ROW__ID, ROW__ID.rowid FROM t") == ["1\tNULL\tNULL\n2\tNULL\tNULL\n"] * 3
    assert all("10004" in answer for answer in on_each("SELECT ROW__ID FROM (SELECT * FROM t) q"))
