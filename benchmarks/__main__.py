"""Time this project beside its peers, check that their answers agree, and print the ratios."""

from __future__ import annotations

import argparse
import compileall
import os
import platform
from functools import partial

import hive_kernel
import hive_magics
from benchmarks import cell, course, features, functions, interfaces, lessons, wide
from benchmarks.memory import suite as memory
from benchmarks.memory.statements import STATEMENTS
from benchmarks.tpcds import suite as tpcds
from benchmarks.tpcds.queries import NUMBERS
from benchmarks.tpch import suites as tpch

SUITES = {
    "cell": cell.main,
    "interfaces": interfaces.main,
    "features": features.main,
    "tpch": tpch.parquet,
    "text": tpch.text,
    "spark": tpch.spark,
    "tpcds": tpcds.main,
    "lessons": lessons.main,
    "wide": wide.main,
    "functions": functions.main,
    "memory": memory.main,
    "course": course.main,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(SUITES)}; by default all")
    parser.add_argument(
        "--queries", nargs="+", type=int, choices=NUMBERS, default=NUMBERS, metavar="N", help="of tpcds; by default all"
    )
    parser.add_argument("--statements", nargs="+", choices=STATEMENTS, default=[*STATEMENTS], help="of memory")
    parser.add_argument("--size", type=float, default=1, metavar="GB", help="of memory's table; by default 1")
    parser.add_argument("--limit", type=float, default=2, metavar="GB", help="that memory may take; by default 2")
    arguments = parser.parse_args()
    names = arguments.suites or list(SUITES)
    if unknown := set(names) - set(SUITES):
        parser.error(f"there is no suite {min(unknown)}")
    print(f"Python {platform.python_version()}, {platform.platform(terse=True)}, {os.cpu_count()} cores")
    for package in hive_kernel, hive_magics:  # pip has done so for the peers, but does not for an editable install.
        compileall.compile_dir(package.__path__[0], quiet=1)
    suites = SUITES | {"tpcds": partial(tpcds.main, arguments.queries)}
    suites["memory"] = partial(memory.main, arguments.statements, arguments.size, arguments.limit)
    for name in names:
        suites[name]()


main()
