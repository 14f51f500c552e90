"""The recorded course scripts, beside real Hive on local MapReduce. It needs a JDK 17."""

from __future__ import annotations

import json
import os
import sys
import time
from pathlib import Path
from unittest.mock import patch

from benchmarks.measuring import print_table
from tests.oracle.replay import TIMEZONE, Engine, product, reference, session_of

SCRIPTS = Path(__file__).with_name("course_scripts.txt").read_text().split()


def _seconds(engine: Engine, statements: list[str]) -> float:
    """Starting Hive, and emptying it between scripts, is not counted."""
    with session_of(engine) as execute:
        if sys.platform != "win32":
            os.sync()  # Or one engine's first flush would wait for what the other has written.
        started = time.perf_counter()
        for statement in statements:
            execute(statement)
        return time.perf_counter() - started


@patch.dict(os.environ, TZ=TIMEZONE)  # Only for this suite: the peers of the others know no summer time.
def main() -> None:
    ours = hive = 0.0
    for name in SCRIPTS:
        recording = Path(__file__).parents[1] / "tests" / "recordings" / f"{name}.json"
        statements = [step["sql"] for step in json.loads(recording.read_text())["steps"]]
        ours += _seconds(product, statements)
        hive += _seconds(reference, statements)
    row = [len(SCRIPTS), f"{ours:.2f} s", f"{hive:.0f} s", f"{ours / hive:.4f}"]
    print_table("The course", ["Scripts", "Ours", "Hive 2.3.9", "Ratio"], [row])
