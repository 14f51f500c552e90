"""Each way to choose a Hive."""

import subprocess
import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell

from hive_kernel import HiveError, Session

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
