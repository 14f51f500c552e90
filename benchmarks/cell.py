"""A small join-and-group cell, to HTML, and the start of a process to its first result; beside JupySQL."""

from __future__ import annotations

import itertools
import random
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.contenders import Contender, Run, python_with
from benchmarks.measuring import interleaved, megabytes, milliseconds, print_table

QUERY = """
SELECT d.name, count(*) AS people, sum(s.pay) AS payroll
FROM staff s JOIN departments d ON s.department = d.id
WHERE s.pay > {}
GROUP BY d.name
ORDER BY d.name"""
_STAFF, _DEPARTMENTS = 1000, 8
_OPENINGS = {
    "%%hive": ["%load_ext hive_kernel"],
    "%%sql": ["%load_ext sql", "%config SqlMagic.feedback = 0", "%sql duckdb://"],
}


def _tables() -> Iterator[str]:
    rng = random.Random(1)
    staff = (f"({id_}, {rng.randrange(_DEPARTMENTS)}, {rng.randrange(2000, 9000)})" for id_ in range(_STAFF))
    departments = (f"({id_}, 'department {id_}')" for id_ in range(_DEPARTMENTS))
    yield "CREATE TABLE staff (id INT, department INT, pay INT)"
    yield "CREATE TABLE departments (id INT, name STRING)"
    while batch := list(itertools.islice(staff, 250)):  # JupySQL's parser refuses a longer statement.
        yield f"INSERT INTO staff VALUES {', '.join(batch)}"
    yield f"INSERT INTO departments VALUES {', '.join(departments)}"


def _notebook(magic: str, cells: list[str]) -> Contender:
    python = sys.executable if magic == "%%hive" else python_with("jupysql")
    return Contender("notebook", [*_OPENINGS[magic], *(f"{magic}\n{cell}" for cell in cells)], python)


def _ever_new(notebook: Contender, magic: str) -> Callable[[], Run]:
    """The query's text changes each time, so that no engine can reuse a plan or a result."""
    pay = itertools.count(3000)
    return lambda: notebook.run(magic + QUERY.format(next(pay)))


def _start(magic: str) -> Run:
    started = time.perf_counter()
    with _notebook(magic, ["CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1), (2)"]) as notebook:
        run = notebook.run(f"{magic}\nSELECT sum(n) AS total FROM t")
        return run._replace(seconds=time.perf_counter() - started)


def main() -> None:
    with _notebook("%%hive", list(_tables())) as ours, _notebook("%%sql", list(_tables())) as theirs:
        cell = interleaved({"ours": _ever_new(ours, "%%hive"), "JupySQL": _ever_new(theirs, "%%sql")}, 301)
    start = interleaved({"ours": partial(_start, "%%hive"), "JupySQL": partial(_start, "%%sql")}, 9)
    rows = [
        [
            work,
            milliseconds(mine.seconds),
            milliseconds(peer.seconds),
            mine.seconds / peer.seconds,
            *map(megabytes, (mine, peer)),
        ]
        for work, (mine, peer) in {"Small cell": cell.values(), "Start to first result": start.values()}.items()
    ]
    print_table("A notebook", ["Work", "Ours", "JupySQL", "Ratio", "Our peak", "Its peak"], rows)
