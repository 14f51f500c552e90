"""A cache of each directory's file count and size, so that an INSERT need not list all the files again."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.model import Listing
from hive_kernel.storage.warehouse.files import data_files
from hive_kernel.storage.warehouse.transaction import Transaction


def measure(folder: Path) -> Listing:
    sizes = [file.size for file in data_files(str(folder), "")]
    return Listing(len(sizes), sum(sizes))


def recall(metastore: Metastore, location: str, folder: Path) -> Listing | None:
    """The cached listing, if no name in the directory has changed since it was stored."""
    try:
        return metastore.find_listing(location, _version(folder))
    except OSError:
        return None


def remember(transaction: Transaction, location: str, listing: Listing) -> None:
    folder = transaction.path_of(location)
    with suppress(OSError):  # Only its owner may set a directory's time.
        status = folder.stat()
        # The clock's resolution is coarse. With the time set back, even a change within this tick alters it.
        os.utime(folder, ns=(status.st_atime_ns, status.st_mtime_ns - 1))
        transaction.put_listing(location, _version(folder), listing)


def _version(folder: Path) -> str:
    status = folder.stat()
    return f"{status.st_ino}:{status.st_mtime_ns}"
