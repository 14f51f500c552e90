"""A lesson's cell is safe at any time: too early, too late, twice, or after a restart."""

import random
import re
from pathlib import Path

import pytest
from IPython.core.error import UsageError
from IPython.utils.capture import capture_output

from hive_kernel import HiveError, Session
from hive_kernel.classroom.prerequisites import MADE_IN, what_to_run_first
from hive_kernel.classroom.sheets import lessons
from tests.tutorials.running import TUTORIALS, code_cells, read

SAYS_WHAT_TO_RUN = re.compile(r"First run |Or SET hive.mapred.mode=nonstrict")
NAMES_THE_CELL = re.compile(r"First run the earlier cell of lesson \d+ that makes (\w+)")
CREATED = re.compile(r"(?:TABLE|VIEW) (?:IF NOT EXISTS )?(\w+) (?:\(|AS|STORED)")
# Each run of a SELECT would be the same, and these cost the most.
ONLY_READS_SAMPLES = re.compile(r"(?s)(?!.*(?:lesson_|\bSET\b|RESET)).*\bsamples\.")


class Notebook:
    """A lesson in this process, beside a learner's own tables that have the same names as the lesson's."""

    def __init__(self, path, shell):
        notebook = read(path)
        self.database = f"lesson_{int(path.name[:2])}"
        self.cells = [cell for cell in code_cells(notebook) if not cell.source.startswith("%%exercise")]
        assert notebook.metadata.kernelspec.name == "hive"  # A restarted Python kernel would not know `%%hive`.
        self.shell = shell
        self.magics = shell.magics_manager.registry["HiveMagics"]
        self._built_in = set(shell.user_ns)
        names = {*MADE_IN[self.database], *CREATED.findall("\n".join(cell.source for cell in self.cells))}
        with Session() as session:
            session.sql("SELECT * FROM samples.staff; dfs -ls /")
            for name in names:
                session.sql(f"CREATE TABLE {name} AS SELECT 'mine' AS owner")

    def restart(self):
        self.magics.session.close()
        del self.magics.session
        self.magics._last = None
        for name in self.shell.user_ns.keys() - self._built_in:
            del self.shell.user_ns[name]

    def run(self, cell):
        """Its error, if it has one."""
        source = cell.source.removeprefix("%%python\n") if cell.source.startswith("%") else f"%%hive\n{cell.source}"
        with capture_output():
            return self.shell.run_cell(source).error_in_exec

    def inside(self):
        """The rows of each of the lesson's tables, and the names of its files."""
        with Session() as session:
            session.sql("SET hive.support.concurrency=true")
            session.sql("SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager")
            tables = session.environment.warehouse.metastore.tables(self.database)
            rows = {
                each.name: sorted(session.sql(f"SELECT * FROM {each.qualified_name}").to_text().splitlines())
                for each in tables
            }
        # Every write to a transactional table adds a folder, as lesson 16 teaches.
        return rows, [path for path in files() if self.owns(path) and not re.search("delta_|base_", str(path))]

    def outside(self):
        with Session() as session:
            metastore = session.environment.warehouse.metastore
            others = [each for each in metastore.databases() if each.name != self.database]
            tables = [metastore.tables(each.name) for each in others]
        return others, tables, {path: path.read_bytes() for path in files() if not self.owns(path)}

    def owns(self, path):
        return any(re.match(rf"{self.database}(?!\d)", part) for part in path.parts)


def files():
    """Those beside the notebook, and those of the warehouse's file system."""
    found = [*Path().iterdir(), *Path("hive-warehouse/dfs").rglob("*")]
    return sorted(path for path in found if path.is_file() and ".Trash" not in path.parts)


@pytest.fixture(params=TUTORIALS, ids=lambda path: path.stem)
def notebook(request, shell):
    return Notebook(request.param, shell)


def test_a_cell_is_safe_at_any_time(notebook):
    before, chance = notebook.outside(), random.Random(notebook.database)
    first, *rest = notebook.cells

    def run_twice(cell):
        error = notebook.run(cell)
        if error and "raises-exception" not in cell.metadata.get("tags", ()):
            assert isinstance(error, HiveError | UsageError), cell.source
            assert SAYS_WHAT_TO_RUN.search(str(error)), f"{cell.source}\n{error}"
        if named := NAMES_THE_CELL.search(str(error)):
            earlier = notebook.cells[: notebook.cells.index(cell)]
            assert any(named[1].replace("as_orc", "as_{kind}") in each.source for each in earlier)
        if not ONLY_READS_SAMPLES.match(cell.source):
            once = notebook.inside()
            assert str(notebook.run(cell)) == str(error), cell.source
            assert notebook.inside() == once, cell.source
        assert notebook.outside() == before, cell.source
        return error

    # Backwards, each cell is as early as it can be: first with no database, and then with an empty one.
    for cell in [*reversed(rest), first, *reversed(rest)]:
        notebook.restart()
        run_twice(cell)
    for cell in notebook.cells:
        assert bool(run_twice(cell)) == ("raises-exception" in cell.metadata.get("tags", ())), cell.source
    for cell in chance.sample(notebook.cells, len(notebook.cells)):
        if chance.random() < 0.3:
            notebook.restart()
            notebook.magics.session.sql(chance.choice(["USE default", "USE samples"]))
        run_twice(cell)


def test_every_lesson_has_its_database():
    assert list(MADE_IN) == [f"lesson_{number}" for number in lessons()]


@pytest.mark.parametrize("script", ["USE lesson_99", "SELECT * FROM staff", "SELECT * FROM lesson_3.cart"])
def test_a_learners_own_slip_keeps_its_hint(script, tmp_path):
    with Session(tmp_path) as session, pytest.raises(HiveError) as raised:
        session.sql(f"CREATE DATABASE lesson_3; USE lesson_3; {script}")
    assert what_to_run_first(raised.value, "lesson_3") is None
