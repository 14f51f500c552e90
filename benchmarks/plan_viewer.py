"""The kernel's time for one move of a what-if control: `python -m benchmarks.plan_viewer`."""

from __future__ import annotations

import statistics
import tempfile
import time

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from hive_kernel import Session
from hive_kernel.commands.explain import Explanation
from hive_kernel.display.plans.page import Page
from hive_kernel.display.plans.trials import Trials
from hive_kernel.display.plans.widget import PlanViewer

QUERIES = [
    "SELECT city, sum(amount) FROM skewed_orders GROUP BY city",
    """SELECT u.name, c.region, rank() OVER (PARTITION BY c.region ORDER BY s.spent DESC) AS place, v.n
       FROM users u
       JOIN (SELECT user_id, sum(amount) AS spent FROM orders GROUP BY user_id) s ON s.user_id = u.user_id
       LEFT JOIN (SELECT user_id, count(*) AS n
                  FROM (SELECT user_id FROM page_views UNION ALL SELECT user_id FROM logins) t
                  GROUP BY user_id) v ON v.user_id = u.user_id
       JOIN cities c ON c.city = u.city ORDER BY place LIMIT 10""",
]


def median_ms(explanation: Explanation, is_counted: bool) -> float:
    viewer, times = PlanViewer(explanation, Page(Trials(explanation).as_asked()), "plan", False), []
    for reducers in range(2, 17):
        with capture_output():
            started = time.process_time()
            viewer.trial = {"settings": {"mapreduce.job.reduces": str(reducers)}, "counted": is_counted}
            times.append(time.process_time() - started)
    return statistics.median(times) * 1000


if __name__ == "__main__":
    InteractiveShell.instance()
    with tempfile.TemporaryDirectory() as folder, Session(folder) as session:
        for query in QUERIES:
            result = session.sql(f"USE samples; EXPLAIN {query}")
            assert isinstance(result, Explanation)
            plain, counted = median_ms(result, False), median_ms(result, True)
            print(
                f"{len(result.stages.operators())} operators: {plain:.0f} ms, or {counted:.0f} ms with counts"
            )
