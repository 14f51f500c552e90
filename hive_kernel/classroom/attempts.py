"""Running an answer in a sandbox, and recording its rows, its plans, and the tables and files that it leaves."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, chdir, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from hive_kernel.classroom.model import PYTHON, SQL, Block, Exercise
from hive_kernel.classroom.outcome import DATABASE, Outcome, TableState
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.explain import Explanation
from hive_kernel.commands.result import Result
from hive_kernel.commands.scripts import run_source
from hive_kernel.core.errors import HiveError
from hive_kernel.planner.stages.graph import StagePlan
from hive_kernel.session import Session
from hive_kernel.sql.script import SourceText, split_script
from hive_kernel.storage.metastore.model import Partition, Table
from hive_kernel.storage.metastore.partitions import partition_name
from hive_kernel.storage.warehouse import Warehouse
from hive_kernel.storage.warehouse.files import explain_os_errors
from hive_kernel.storage.warehouse.locations import location_of

# Each file's contents, and None for a directory, by its path in the warehouse's folder.
_Image = Mapping[Path, bytes | None]


def attempt(exercise: Exercise, answer: Sequence[Block], *, varied: bool, caller: Environment | None = None) -> Outcome:
    """Run an answer after the exercise's setup. It may call the temporary functions of `caller`."""
    with prepared(exercise, varied=varied) as session:
        environment = session.environment
        if caller:
            environment.functions.temporary.update(caller.functions.temporary)
        outcome = Outcome()
        try:
            if checks := [check for check in exercise.checks_on(varied=varied) if not check.is_about_rows]:
                counting = any(check.needs_counts for check in checks)
                _run(session, answer, outcome, "EXPLAIN ANALYZE" if counting else "EXPLAIN")
                _record_tables_and_files(environment, outcome)
            else:
                _run(session, answer, outcome)
            if exercise.compare:
                _compare(session, exercise.compare, outcome)
        except HiveError as error:
            # The folder has another name in each run, and is gone by the time that anyone reads this.
            error.message = error.message.replace(str(environment.warehouse.dfs), "")
            outcome.error = error
    return outcome


@contextmanager
def prepared(exercise: Exercise, *, varied: bool) -> Iterator[Session]:
    """A sandbox as an answer finds it."""
    with sandbox(varied=varied) as session:
        session.environment.computed_variables["sheet"] = exercise.path.parent.as_posix
        try:
            _run(session, exercise.setup + (exercise.variant.blocks if varied else ()), Outcome())
        except HiveError as error:
            raise exercise.fault(f"the {'variant' if varied else 'setup'} fails.\n{error}") from None
        yield session


def tables_in(environment: Environment) -> list[Table]:
    metastore = environment.warehouse.metastore
    with environment.warehouse.reading():
        return [table for database in metastore.databases() for table in metastore.tables(database.name)]


def is_blank(script: str) -> bool:
    """Whether there is nothing but comments."""
    try:
        return next(split_script(script), None) is None
    except HiveError:
        return False


def _run(session: Session, blocks: Sequence[Block], outcome: Outcome, explain: str | None = None) -> None:
    """With `explain`, which is the words to put before a statement, the outcome gets plans too."""
    for block in blocks:
        with chdir(block.folder) if block.folder else nullcontext():
            if block.label == SQL:
                _run_script("\n" * (block.line - 1) + block.text, session.environment, outcome, explain)
            elif block.label == PYTHON:
                _run_python(block, session)
            else:
                path = session.environment.warehouse.path_of(location_of(block.label))
                with explain_os_errors(block.label):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(block.text.encode())


def _run_script(script: str, environment: Environment, outcome: Outcome, explain: str | None) -> None:
    for source in split_script(script):
        plans = _plans_of(source._replace(text=f"{explain} {source.text}"), environment) if explain else []
        for result in run_source(source, environment, None):
            outcome.notices += [notice for notice in result.notices if notice not in outcome.notices]
            if result.columns:
                outcome.rows, outcome.query_plans = result, plans
            else:
                outcome.write_plans += plans


def _plans_of(explain: SourceText, environment: Environment) -> list[StagePlan]:
    """Most kinds of statement have none, and a statement that is wrong says so when it is run."""
    try:
        results = list(run_source(explain, environment, None))
    except HiveError:
        return []
    return [result.stages for result in results if isinstance(result, Explanation)]


def _run_python(block: Block, session: Session) -> None:
    try:
        exec(compile("\n" * (block.line - 1) + block.text, "the sheet", "exec"), {"session": session})
    except Exception as error:
        raise HiveError(f"The Python at line {block.line} raised {error!r}") from error


def _compare(session: Session, blocks: Sequence[Block], outcome: Outcome) -> None:
    looked, outcome.is_compared = Outcome(), True
    _run(session, [block._replace(line=1) for block in blocks], looked)
    outcome.rows = looked.rows
    outcome.notices += looked.notices


def _record_tables_and_files(environment: Environment, outcome: Outcome) -> None:
    tables, dfs = tables_in(environment), environment.warehouse.dfs
    with environment.warehouse.reading():
        outcome.tables = {table.qualified_name: _state_of(table, environment.warehouse) for table in tables}
    files = (path for path in dfs.rglob("*") if path.is_file())
    outcome.files = {f"/{path.relative_to(dfs).as_posix()}": path.stat().st_size for path in files}


def _state_of(table: Table, warehouse: Warehouse) -> TableState:
    partitions = warehouse.metastore.partitions(table)
    owners: Sequence[Table | Partition] = (partitions or [table]) if table.is_transactional else ()
    folders = [folder for owner in owners for folder in warehouse.snapshot(owner).folders]
    return TableState(table, [partition_name(table, each.values) for each in partitions], folders)


# The sandbox.


def sandbox(*, varied: bool) -> AbstractContextManager[Session]:
    """A session on a throwaway copy of the samples, or of their variant. It is confined to that warehouse."""
    return _session_on(_image(varied))


def sample_rows(table: str, *, varied: bool) -> Result:
    with sandbox(varied=varied) as session:
        return session.sql(f"SELECT * FROM {table}")


@contextmanager
def _session_on(image: _Image) -> Iterator[Session]:
    with TemporaryDirectory(prefix="hive-exercise-", ignore_cleanup_errors=True) as folder:
        for path, contents in image.items():
            if contents is None:
                (folder / path).mkdir()
            else:
                (folder / path).write_bytes(contents)
        with Session(folder) as session:
            warehouse = session.environment.warehouse
            warehouse.confined_to = warehouse.folder
            session.sql(f"USE {DATABASE}")
            yield session


@cache
def _image(varied: bool) -> _Image:
    """The samples are made once and kept in memory, since copying them is far quicker."""
    with _session_on(_image(False) if varied else {}) as session:
        if varied:
            session.sql(Path(__file__).with_name("variant.hql").read_text(encoding="utf-8"))
        session.close()
        folder = session.environment.warehouse.folder
        return {
            path.relative_to(folder): path.read_bytes() if path.is_file() else None
            for path in sorted(folder.rglob("*"))
        }
