"""Empty a warehouse, or put back its samples. What was there goes to its trash."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from hive_kernel.classroom.resetting import reset_samples, reset_warehouse
from hive_kernel.session import Session
from hive_kernel.session.locating import WAREHOUSE_NAME, default_warehouse


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="hiveql reset", description=__doc__)
    parser.add_argument("folder", nargs="?", help="by default the warehouse that a notebook in this folder uses")
    parser.add_argument("--samples", action="store_true", help="only the sample tables and raw files")
    given = parser.parse_args(arguments)
    if given.folder == "":  # as from a shell variable that is not set
        parser.error("the folder's name is empty")
    named = given.folder or os.environ.get("HIVE_KERNEL_WAREHOUSE")
    if not (named or default_warehouse().exists()) and (below := sorted(Path().glob(f"*/{WAREHOUSE_NAME}"))):
        # As from the project's folder, where the lessons' is in tutorials/. Emptying one needs its name.
        if len(below) > 1 or not given.samples:
            parser.error(f"this folder has no warehouse; name one of those below it: {', '.join(map(str, below))}")
        named = below[0]
    with Session(named) as session:
        folder = session.environment.warehouse.folder
        if given.samples:
            print(f"The samples in {folder} are as they came. The old ones are in {reset_samples(session)}")
        else:
            print(f"{folder} is empty again. What it held is in {reset_warehouse(session)}")
    return 0
