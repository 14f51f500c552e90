"""Which warehouse a notebook opens, and where in a cell its magics may stand."""

import json
import os
import sys

import pytest

import start
from hive_kernel import HiveError, Session
from hive_kernel.cli import main


@pytest.fixture
def root(tmp_path, monkeypatch):
    """The folder that a Jupyter server serves, as it would record it if it were this process's parent."""
    (root := tmp_path / "root" / "course" / "homework").mkdir(parents=True)
    (tmp_path / f"jpserver-{os.getppid()}.json").write_text(json.dumps({"root_dir": str(root.parents[1])}))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    monkeypatch.delenv("HIVE_KERNEL_WAREHOUSE", raising=False)
    monkeypatch.chdir(root)
    return root.parents[1].resolve()


@pytest.mark.parametrize(
    ("existing", "used"),
    [
        ([], "course/homework"),
        (["."], "."),
        ([".", "course"], "course"),
        (["course", "course/homework"], "course/homework"),
        ([".."], "course/homework"),
    ],
)
def test_the_nearest_warehouse_within_the_root_is_used(root, existing, used):
    for folder in existing:
        (root / folder / "hive-warehouse").mkdir()
    with Session() as session:
        assert session.environment.warehouse.folder == root / used / "hive-warehouse"


def test_without_a_server_no_folder_above_is_used(root, monkeypatch):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(root))
    (root / "hive-warehouse").mkdir()
    with Session() as session:
        assert session.environment.warehouse.folder == root / "course/homework/hive-warehouse"


@pytest.mark.parametrize("script", ["SELECT * FROM gone", "SELECT * FROM gone.t", "USE gone"])
def test_not_found_names_the_warehouse(session, script):
    with pytest.raises(HiveError) as refusal:
        session.sql(script)
    assert str(session.environment.warehouse.folder) in refusal.value.hint


def test_the_samples_of_the_one_warehouse_below_are_put_back(root, capsys):
    with Session("tutorials/hive-warehouse") as session:
        session.sql("DROP TABLE samples.staff")
        with pytest.raises(SystemExit):
            main(["reset"])
        assert "tutorials" in capsys.readouterr().err
        assert main(["reset", "--samples"]) == 0
        assert session.sql("SELECT * FROM samples.staff").row_count


def test_the_samples_can_be_reset_before_their_first_use(cell):
    assert "as they came" in cell("%reset_samples")[0]["text/plain"]


@pytest.mark.parametrize("above", ["-- totals\n", "# totals\n\n  -- again\n"])
def test_a_comment_may_stand_above_the_magic(cell, above):
    assert "42" in cell(f"{above}%%hive\nSELECT 6 * 7")[0]["text/plain"]
    assert cell(f"{above}%%exercise 1.1") == cell("%%exercise 1.1")


@pytest.mark.parametrize("end", ["", ";"])
def test_options_may_stand_under_the_query(cell, end):
    query = "SELECT explode(array(1, 2, 3))"
    assert "1 to 2 of 3" in cell(f"%%hive\n{query}{end}\n%hive -n 2\n")[0]["text/plain"]


def test_a_line_of_a_string_is_no_option(cell):
    assert "%hive --page" in cell("%%hive\nSELECT 'a\n%hive --page\n'")[0]["text/plain"]


def test_what_start_runs_finds_the_programs_of_its_environment(capfd):
    start.run(sys.executable, "-c", "import os; print(os.get_exec_path()[0])")
    assert capfd.readouterr().out.strip() == str(start.PROGRAMS)
