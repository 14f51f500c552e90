"""Each Hive, transactions, importing and tracing, through each way in, on a small table and a large one."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import psutil
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from jupyter_client.manager import run_kernel

from benchmarks.measuring import milliseconds, print_table
from hive_kernel import Session

SIZES = (1000, 1_000_000)

_ROWS = """
SELECT i AS id, 'item ' || i AS name, 'city ' || hash(i) % 40 AS city, i % 9 + 1 AS quantity,
       CAST(hash(i, 1) % 100000 / 100 AS DECIMAL(10,2)) AS amount,
       DATE '2020-01-01' + CAST(hash(i, 2) % 1500 AS INT) AS sold
FROM range(?) t(i)"""
_TRACED_ROW = 77
_GROUPS = "SELECT city, sum(amount), count(name) FROM sales WHERE quantity > 2 GROUP BY city"
_JOIN = f"SELECT sum(s.amount) FROM sales s JOIN sales t ON s.id = t.id + {_TRACED_ROW} WHERE t.quantity > 2"
_TOTAL = "SELECT sum(amount * quantity) FROM {}"
_UPDATE = "UPDATE ledger SET quantity = quantity + 1"
_MERGE = """
MERGE INTO ledger USING (SELECT 10 * id AS id, amount FROM sales WHERE id % 10 = 0) s ON ledger.id = s.id
WHEN MATCHED THEN UPDATE SET quantity = 0
WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'new', 'none', 1, s.amount, NULL)"""
_REFILL = "TRUNCATE TABLE ledger; INSERT INTO ledger SELECT * FROM sales"
_CHANGES = "".join(f"; DELETE FROM ledger WHERE id % 50 = {each}; {_UPDATE} WHERE id = 99" for each in range(3))


class Feature(NamedTuple):
    name: str
    work: str  # a statement, or the file to import
    answer: str = ""  # DuckDB's query for a value that the work must show; by default the work itself
    written: str = ""  # the table whose total is checked instead
    before: str = ""  # run off the clock
    hive: str = "2.3"
    duckdb: str | None = ""  # its wording, where that differs; None if it has no such feature
    traces: bool = False

    @property
    def imports(self) -> bool:
        return self.work.endswith(".csv")

    @property
    def script(self) -> str:
        return f"SET hive_kernel.version={self.hive}; {self.work}"

    @property
    def cell(self) -> str:
        if self.imports:
            return f"%import_file {shlex.quote(self.work)} --table {self.written}"
        options = f" --trace 'item {_TRACED_ROW}'" if self.traces else ""
        return f"%%hive{options}\n{self.script}"


# Does the work, and gives what the user was shown.
Interface = Callable[[Feature], object]


def _features(file: Path) -> Iterator[Feature]:
    for hive in "2.3", "3.1", "4":
        yield Feature(f"A join and sum, as Hive {hive}", _JOIN, hive=hive)
    yield Feature("A first read after six changes", _TOTAL.format("ledger"), before=_REFILL + _CHANGES)
    yield Feature("UPDATE of one row", f"{_UPDATE} WHERE id = 99", written="ledger", before=_REFILL)
    yield Feature("UPDATE of every row", _UPDATE, written="ledger", before=_REFILL)
    yield Feature("MERGE of a tenth as many rows", _MERGE, written="ledger", before=_REFILL)
    copy = f"CREATE TABLE imported AS FROM read_csv('{file}', sample_size = -1)"  # We too judge types by every row.
    yield Feature("Importing CSV", str(file), written="imported", before="DROP TABLE IF EXISTS imported", duckdb=copy)
    analyze = f"EXPLAIN ANALYZE {_GROUPS}"
    yield Feature("EXPLAIN ANALYZE", analyze, "SELECT count(*) FROM sales WHERE quantity > 2")
    its_group = f"SELECT #2 FROM ({_GROUPS}) WHERE city = (SELECT city FROM sales WHERE id = {_TRACED_ROW})"
    yield Feature("The same, and tracing a row", analyze, its_group, duckdb=None, traces=True)


def _through_session(session: Session, feature: Feature) -> object:
    if feature.imports:
        return session.import_file(feature.work, table=feature.written).to_text()
    result: Any = session.sql(feature.script)
    return result.trace("sales", _TRACED_ROW).rows_at("ListSink").to_csv() if feature.traces else result.to_text()


def _through_magic(shell: InteractiveShell, feature: Feature) -> object:
    with capture_output() as captured:
        shell.run_cell(feature.cell).raise_error()
    return [output.data for output in captured.outputs]


def _through_kernel(kernel: Any, feature: Feature) -> object:
    messages: list[dict[str, Any]] = []
    reply = kernel.execute_interactive(feature.cell, output_hook=messages.append)["content"]
    if reply["status"] != "ok":
        raise AssertionError(reply)
    return [message["content"].get("data") for message in messages]


def _through_command(feature: Feature) -> object:
    arguments = ["import", feature.work, "--table", feature.written] if feature.imports else ["-e", feature.script]
    return subprocess.run([sys.executable, "-m", "hive_kernel.cli", *arguments], check=True, capture_output=True).stdout


def _cpu_seconds() -> float:
    """Of this process, the commands that have ended, and the kernel."""
    ended, running = os.times(), (child.cpu_times() for child in psutil.Process().children(recursive=True))
    children = ended.children_user + ended.children_system + sum(each.user + each.system for each in running)
    return time.process_time() + float(children)


def _timed(feature: Feature, interface: Interface, run: Callable[[str], object], answer: str) -> str:
    """The faster of two runs, as the first may have modules to load. `run` takes the statements around them."""
    times = []
    for _ in range(2):
        if feature.before:
            run(feature.before)
        busy, started = _cpu_seconds(), time.perf_counter()
        shown = interface(feature)
        times.append((time.perf_counter() - started, _cpu_seconds() - busy))
        if feature.written:
            shown = run(_TOTAL.format(feature.written))
        numbers = re.findall(r"\d+(?:\.\d+)?", re.sub(r"(?<=\d),(?=\d{3}\b)", "", str(shown)))
        if not any(abs(float(number) - float(answer)) < 0.005 for number in numbers):
            raise AssertionError(f"{feature.name}: {answer} is not in {str(shown)[:2000]}")
    seconds, cpu_seconds = min(times)
    return f"{milliseconds(seconds)} ({cpu_seconds * 1000:,.0f})"


def _rows(size: int, folder: Path, session: Session, interfaces: dict[str, Interface]) -> Iterator[list[str]]:
    peer, file = duckdb.connect(folder / f"{size}.duckdb"), folder / f"{size}.csv"
    peer.execute("SET enable_progress_bar = false")
    peer.execute(f"CREATE TABLE sales AS {_ROWS}", [size])
    peer.execute(f"COPY sales TO '{file}'; CREATE TABLE ledger AS FROM sales")
    session.import_file(file, table="sales", replace=True)
    session.sql(
        "DROP TABLE IF EXISTS ledger; "
        "CREATE TABLE ledger STORED AS ORC TBLPROPERTIES ('transactional' = 'true') AS SELECT * FROM sales LIMIT 0"
    )

    def in_peer(script: str) -> list[Any]:
        return peer.execute(script).fetchall()

    def in_session(script: str) -> str:
        return session.sql(f"SET hive_kernel.version=2.3; {script}").to_text()

    def through_peer(feature: Feature) -> list[Any]:
        return in_peer(feature.duckdb or feature.work)

    for feature in _features(file):
        in_peer(f"{feature.before}; {feature.duckdb or feature.work}")
        [[answer]] = in_peer(_TOTAL.format(feature.written) if feature.written else feature.answer or feature.work)
        ours = (
            "" if feature.traces and interface is _through_command else _timed(feature, interface, in_session, answer)
            for interface in interfaces.values()
        )
        theirs = "" if feature.duckdb is None else _timed(feature, through_peer, in_peer, answer)
        yield [feature.name, *ours, theirs]


def main(sizes: Sequence[int] = SIZES) -> None:
    with tempfile.TemporaryDirectory() as folder, Session(Path(folder, "warehouse"), samples=False) as session:
        os.environ["HIVE_KERNEL_WAREHOUSE"] = str(Path(folder, "warehouse"))
        shell = InteractiveShell.instance()
        shell.run_line_magic("reload_ext", "hive_kernel")
        with run_kernel(kernel_name="hive", stderr=subprocess.DEVNULL) as kernel:
            interfaces: dict[str, Interface] = {
                "`Session`": partial(_through_session, session),
                "`%%hive`": partial(_through_magic, shell),
                "The kernel": partial(_through_kernel, kernel),
                "A new `hiveql`": _through_command,
            }
            for size in sizes:
                title = f"Features on {size:,} rows: wall-clock time (and CPU time in ms)"
                print_table(title, ["Work", *interfaces, "DuckDB"], _rows(size, Path(folder), session, interfaces))
        del os.environ["HIVE_KERNEL_WAREHOUSE"]
