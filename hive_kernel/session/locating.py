"""Which warehouse a session opens when it is given none."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from pathlib import Path

WAREHOUSE_NAME = "hive-warehouse"


def default_warehouse() -> Path:
    """The one that the environment names; else the nearest at or above this folder, within Jupyter's root.

    Where there is none, it is a new one in this folder.
    """
    if named := os.environ.get("HIVE_KERNEL_WAREHOUSE"):
        return Path(named)
    own = Path(WAREHOUSE_NAME)
    if own.exists():
        return own
    above = [folder for folder in Path.cwd().parents if os.path.isdir(folder / own)]  # noqa: PTH112 - is_dir() may raise
    if above and (root := _jupyter_root()) and above[0].is_relative_to(root):
        return above[0] / own
    return own


def _jupyter_root() -> Path | None:
    """The folder that the Jupyter server above this process serves. It records that in a file named by its id."""
    import psutil
    from jupyter_core.paths import jupyter_runtime_dir

    with suppress(psutil.Error):
        for process in psutil.Process().parents():
            with suppress(OSError, ValueError, KeyError):
                record = Path(jupyter_runtime_dir(), f"jpserver-{process.pid}.json")
                return Path(json.loads(record.read_bytes())["root_dir"]).resolve()
    return None
