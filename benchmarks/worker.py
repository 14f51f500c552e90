"""One engine in a process of its own, which runs what it is sent and says how long that took.

It stands alone, since a peer's environment does not have this project in it.
"""

from __future__ import annotations

import json
import math
import os
import re
import resource
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

ROWS_COMPARED = 200
_BODY_ROW = re.compile(r'<tr(?! class="hq-thead").*?</tr>', re.DOTALL)

Rows = tuple[int, Sequence[Sequence[Any]]]
# Runs a statement to a result that a user could look at, and gives a way to read that off the clock.
Engine = Callable[[str], Callable[[], Rows]]


def _rows_of(frame: Any) -> Rows:
    head = frame.head(ROWS_COMPARED).astype(object)
    return len(frame), head.where(head.notna(), None).to_numpy().tolist()


def hive(folder: str) -> Engine:
    """Besides HiveQL it takes FORGET, which empties the cache of columns."""
    from hive_kernel import Session

    session = Session(folder, samples=False, hive=os.environ.get("BENCHMARK_HIVE", "2.3"))

    def run(statement: str) -> Callable[[], Rows]:
        if statement == "FORGET":
            session.environment.warehouse.cache.clear()
            return lambda: (0, [])
        frame = session.sql(statement).to_pandas()
        return lambda: _rows_of(frame)

    return run


def duckdb(folder: str) -> Engine:
    import duckdb

    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")

    def run(statement: str) -> Callable[[], Rows]:
        if (relation := connection.sql(statement)) is None:
            return lambda: (0, [])
        table = relation.to_arrow_table()
        head = table.slice(0, ROWS_COMPARED)
        return lambda: (len(table), list(zip(*(column.to_pylist() for column in head.columns), strict=True)))

    return run


def spark(folder: str) -> Engine:
    from pyspark.sql import SparkSession

    options = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.memory": "6g",
        "spark.sql.shuffle.partitions": "4",
        "spark.sql.warehouse.dir": folder,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    session = SparkSession.builder.master("local[*]").config(map=options).getOrCreate()

    def run(statement: str) -> Callable[[], Rows]:
        rows = session.sql(statement).collect()
        return lambda: (len(rows), rows[:ROWS_COMPARED])

    return run


def notebook(folder: str) -> Engine:
    """Runs cells in IPython, as far as the HTML that a notebook would be sent."""
    from IPython.core.displaypub import CapturingDisplayPublisher
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.display_formatter.active_types = shell.display_formatter.format_types
    shell.display_pub = publisher = CapturingDisplayPublisher()
    shell.displayhook.write_output_prompt = lambda: None
    shell.displayhook.write_format_data = publisher.publish

    def run(cell: str) -> Callable[[], Rows]:
        publisher.outputs.clear()
        shell.run_cell(cell, store_history=True).raise_error()
        html = "".join(output["data"].get("text/html", "") for output in publisher.outputs)
        return lambda: _rows_in(html)

    return run


def _rows_in(html: str) -> Rows:
    rows = (re.findall(r"(?s)<td[^>]*>(.*?)</td>", row) for row in _BODY_ROW.findall(html))
    cells = [[re.sub("<[^>]*>", "", cell).strip() for cell in row] for row in rows if row]
    return len(cells), cells


def _peak_bytes() -> int:
    """The most memory that has been resident at once, as the system has counted it."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _end_if_over(cap: float) -> None:
    """As a container would. `ulimit` is no match for that, since it counts addresses that are never used."""
    if (peak := _peak_bytes()) > cap:
        print(f"Ended at {peak:,} bytes of memory", file=sys.stderr, flush=True)
        os._exit(1)


def _watch(cap: float) -> None:
    while True:
        _end_if_over(cap)
        time.sleep(0.05)


def main(name: str, folder: str) -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    if (cap := float(os.environ.get("BENCHMARK_MEMORY_CAP", "inf"))) < math.inf:
        threading.Thread(target=_watch, args=[cap], daemon=True).start()
    engine = {"hive": hive, "duckdb": duckdb, "spark": spark, "notebook": notebook}[name](folder)
    for line in sys.stdin:
        started, busy = time.perf_counter(), time.process_time()
        read = engine(json.loads(line))
        seconds, cpu = time.perf_counter() - started, time.process_time() - busy
        _end_if_over(cap)
        print(json.dumps([seconds, cpu, _peak_bytes(), *read()], default=str), file=replies, flush=True)
        del read


if __name__ == "__main__":
    main(*sys.argv[1:])
