"""What a user waits for on the samples: a query through each way in, a widget's redraw, and completion."""

from __future__ import annotations

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from jupyter_client.manager import run_kernel

from benchmarks.measuring import milliseconds, print_table
from hive_kernel import Session, explore
from hive_kernel.display.live import Live
from hive_kernel.display.plans.debugger import Debugger
from hive_kernel.display.plans.focus import Focus
from hive_kernel.display.plans.page import Page, Trials
from hive_kernel.display.plans.widget import PlanViewer
from hive_kernel.session.completion import complete

QUERY = """
SELECT p.category, sum(o.amount) FROM samples.orders o JOIN samples.products p ON o.product_id = p.product_id
GROUP BY p.category"""
LARGE_PLAN = """
SELECT u.name, c.region, rank() OVER (PARTITION BY c.region ORDER BY s.spent DESC) AS place, v.n
FROM users u
JOIN (SELECT user_id, sum(amount) AS spent FROM orders GROUP BY user_id) s ON s.user_id = u.user_id
LEFT JOIN (SELECT user_id, count(*) AS n
           FROM (SELECT user_id FROM page_views UNION ALL SELECT user_id FROM logins) t
           GROUP BY user_id) v ON v.user_id = u.user_id
JOIN cities c ON c.city = u.city ORDER BY place LIMIT 10"""

Work = tuple[str, Callable[[], object]]


def _median(work: Callable[[], object]) -> str:
    times = []
    for _ in range(15):
        with capture_output():
            started = time.perf_counter()
            work()
            times.append(time.perf_counter() - started)
    return milliseconds(statistics.median(times))


def _queries(session: Session) -> Iterator[Work]:
    yield "A join and group: `Session.sql`", lambda: session.sql(QUERY).to_text()
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "hive_kernel")
    yield "The same: `%%hive`", partial(shell.run_cell_magic, "hive", "", QUERY)
    with run_kernel(kernel_name="hive", stderr=subprocess.DEVNULL) as kernel:
        yield ("The same: the kernel, there and back", partial(kernel.execute_interactive, QUERY, output_hook=len))
    command = [sys.executable, "-m", "hive_kernel.cli", "-e", QUERY]
    yield "The same: a new `hiveql -e`", partial(subprocess.run, command, check=True, capture_output=True)


def _what_if(session: Session, query: str) -> Work:
    explanation = session.sql(f"USE samples; EXPLAIN {query}")
    viewer, reducers = (
        PlanViewer(
            explanation, Page(Trials(explanation).as_asked()), Live(), Debugger(Trials(explanation).as_asked(), Focus())
        ),
        itertools.count(2),
    )

    def move() -> None:
        viewer.trial = {"settings": {"mapreduce.job.reduces": str(next(reducers))}, "counted": True}

    return f"What-if, with rows counted: {len(explanation.stages.operators())} operators", move


def _widgets(session: Session) -> Iterator[Work]:
    yield from (_what_if(session, query) for query in (QUERY, LARGE_PLAN))
    explorers = {
        "warehouse": explore.warehouse(session, "samples.page_views"),
        "partitions": explore.partitions(session, where="country = 'CN' AND page = 'cart'"),
        "buckets": explore.buckets(session, sample="1 OUT OF 2"),
        "joins": explore.joins(session, "samples.orders o", "samples.users u", strategy="shuffle"),
        "shuffle": explore.shuffle(session, "samples.skewed_orders", key="city", salt=8),
    }
    yield from ((f"Redrawing the {name} explorer", explorer.draw) for name, explorer in explorers.items())
    yield (
        "Completing a column through an alias",
        partial(complete, QUERY, QUERY.index("category"), session.environment),
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Session(folder) as session:
        os.environ["HIVE_KERNEL_WAREHOUSE"] = folder
        works = itertools.chain(_queries(session), _widgets(session))
        print_table("On the samples", ["Work", "Time"], ([name, _median(work)] for name, work in works))
        del os.environ["HIVE_KERNEL_WAREHOUSE"]
