"""Make a typed table from a CSV, Excel, JSON, Parquet or ORC file, and print the HiveQL that does the same."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from hive_kernel.display.imports import imported_output
from hive_kernel.session import Session
from hive_kernel.session.importing.options import add_arguments


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="hiveql import", description=__doc__, allow_abbrev=False)
    add_arguments(parser)
    parser.add_argument("--hive", default="2.3", metavar="VERSION", help="as this Hive: 2.3 (the default), 3.1 or 4")
    parser.add_argument("--warehouse", metavar="FOLDER", help="the warehouse, as for hiveql itself")
    given = vars(parser.parse_args(arguments))
    with Session(given.pop("warehouse"), hive=given.pop("hive")) as session:
        print(imported_output(session.import_file(**given)).text)
    return 0
