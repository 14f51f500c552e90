"""Empty a warehouse, or put back its samples. What was there goes to its trash."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from hive_kernel.classroom.resetting import reset_samples, reset_warehouse
from hive_kernel.session import Session


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="hiveql reset", description=__doc__)
    parser.add_argument("folder", nargs="?", help="by default HIVE_KERNEL_WAREHOUSE, or ./hive-warehouse")
    parser.add_argument("--samples", action="store_true", help="only the sample tables and raw files")
    given = parser.parse_args(arguments)
    if given.folder == "":  # as from a shell variable that is not set
        parser.error("the folder's name is empty")
    with Session(given.folder) as session:
        folder = session.environment.warehouse.folder
        if given.samples:
            print(f"The samples in {folder} are as they came. The old ones are in {reset_samples(session)}")
        else:
            print(f"{folder} is empty again. What it held is in {reset_warehouse(session)}")
    return 0
