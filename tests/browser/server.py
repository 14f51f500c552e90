"""Starting JupyterLab for tests."""

import json
import secrets
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.browser.lab import PATIENCE_MS

SETTINGS = {
    # Every cell is in the page, and not just those in sight.
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


class Server(NamedTuple):
    url: str
    token: str
    root: Path


@contextmanager
def running_lab(home, python, variables):
    """JupyterLab on a free port of this machine, with none of the user's own configuration."""
    token = secrets.token_hex()
    (root := home / "notebooks").mkdir()
    for plugin, values in SETTINGS.items():
        path = home / f"config/lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    folders = {f"JUPYTER_{kind.upper()}_DIR": str(home / kind) for kind in ("config", "data", "runtime")}
    variables = {**variables, **folders, "IPYTHONDIR": str(home / "ipython"), "JUPYTER_TOKEN": token}
    variables.pop("HIVE_KERNEL_WAREHOUSE", None)
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [python, "-m", "jupyterlab", *options]
    with (
        (home / "lab.log").open("w") as log,
        subprocess.Popen(command, cwd=root, env=variables, stdout=log, stderr=log) as process,
    ):
        try:
            yield Server(_announced_url(home, process), token, root)
        finally:
            process.terminate()


def _announced_url(home, process):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while process.poll() is None and time.monotonic() < deadline:
        log = (home / "lab.log").read_text()
        if "Use Control-C" in log:
            return json.loads(next((home / "runtime").glob("jpserver-*.json")).read_text())["url"]
        time.sleep(0.1)
    pytest.fail(f"JupyterLab did not start:\n{(home / 'lab.log').read_text()}")
