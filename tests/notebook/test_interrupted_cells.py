"""At whichever step a live kernel is interrupted, its cell says what happened."""

import os
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel

from hive_kernel import Session

ARM = f"""%%python
import os, sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from tests.hardening.sweeping import Sweep
os.fsync = lambda descriptor: None
sweep = Sweep("flush_changes")
get_ipython().events.register("pre_run_cell", sweep.start)
get_ipython().events.register("post_run_cell", sweep.stop)
"""


@pytest.fixture
def output_of(tmp_path):
    """Runs a cell in a new kernel, and gives the text of all that it shows."""
    folders = {"HIVE_KERNEL_WAREHOUSE": str(tmp_path / "warehouse"), "IPYTHONDIR": str(tmp_path / "ipython")}
    manager, client = start_new_kernel(kernel_name="hive", cwd=tmp_path, env=os.environ | folders)

    def run(code, **options):
        shown = []
        client.execute_interactive(code, output_hook=shown.append, timeout=60, stop_on_error=False, **options)
        contents = [message["content"] for message in shown]
        return "\n".join(
            text
            for each in contents
            for text in [each.get("text"), each.get("data", {}).get("text/plain"), *each.get("traceback", [])]
            if text
        )

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


@pytest.mark.parametrize("cell", ["{0}; {0}", "%hive {0}"], ids=["script", "magic"])
def test_a_cell_reports_exactly_the_rows_that_it_wrote(output_of, tmp_path, cell):
    cell = cell.format("INSERT INTO t VALUES (1)")
    with Session(tmp_path / "warehouse", samples=False) as other:
        other.sql("CREATE TABLE t (n INT)")
        assert output_of(ARM) == ""
        step, counts = "", []
        while step != "None":
            shown = output_of(cell)
            step = output_of("print(sweep.step)", silent=True).strip()
            counts.append(int(other.sql("SELECT count(*) FROM t").to_text()))
            other.sql("TRUNCATE TABLE t")
            assert shown.count("Wrote 1 row") == counts[-1], (step, shown)
            assert ("Execution Error, interrupted" in shown) == (counts[-1] < cell.count("INSERT")), (step, shown)
    assert min(counts.count(0), counts.count(1)) > 3
