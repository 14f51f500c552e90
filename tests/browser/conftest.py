"""JupyterLab in headless Chromium. Set SCREENSHOTS to a folder to keep the pictures that tests take."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.lab import PATIENCE_MS, Notebook

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
SETTINGS = {
    # Every cell is in the page, and not just those in sight.
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


class Server(NamedTuple):
    url: str
    token: str
    root: Path


@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if program is None:
        pytest.skip(f"no browser was found: put one of {', '.join(BROWSERS)} on PATH")
    with sync_playwright() as playwright:
        expect.set_options(timeout=PATIENCE_MS / 4)
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="package")
def lab_server(browser, tmp_path_factory):
    """JupyterLab on a free port of this machine, with none of the user's own configuration."""
    home, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    (root := home / "notebooks").mkdir()
    for plugin, values in SETTINGS.items():
        path = home / f"config/lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    folders = {f"JUPYTER_{kind.upper()}_DIR": str(home / kind) for kind in ("config", "data", "runtime")}
    variables = {**os.environ, **folders, "IPYTHONDIR": str(home / "ipython"), "JUPYTER_TOKEN": token}
    variables.pop("HIVE_KERNEL_WAREHOUSE", None)
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"),
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with (
        (home / "lab.log").open("w") as log,
        subprocess.Popen(command, cwd=root, env=variables, stdout=log, stderr=log) as process,
    ):
        try:
            yield Server(_announced_url(home, process), token, root)
        finally:
            process.terminate()


@pytest.fixture
def open_notebook(browser, lab_server, tmp_path):
    """Opens a list of cells, or a copy of a notebook and what lies beside it, in a folder of its own."""
    screenshots = Path(os.environ.get("SCREENSHOTS") or tmp_path)
    context = browser.new_context(viewport={"width": 1180, "height": 900})
    context.set_default_timeout(PATIENCE_MS)

    def open_one(source, kernel="hive"):
        folder = Path(tempfile.mkdtemp(dir=lab_server.root))
        if isinstance(source, Path):
            shutil.copytree(source.parent, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("hive-warehouse"))
        else:
            cells = [nbformat.v4.new_code_cell(cell) if isinstance(cell, str) else cell for cell in source]
            metadata = {"kernelspec": {"name": kernel, "display_name": kernel}}
            nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), folder / "test.ipynb")
        name = source.name if isinstance(source, Path) else "test.ipynb"
        page = context.new_page()
        page.goto(f"{lab_server.url}lab/workspaces/{folder.name}/tree/{folder.name}/{name}?token={lab_server.token}")
        notebook = Notebook(page, screenshots)
        page.evaluate("window.jupyterapp.shell.collapseLeft()")
        return notebook

    yield open_one
    for page in context.pages:
        page.evaluate("window.jupyterapp?.serviceManager.sessions.shutdownAll()")
    context.close()


def _announced_url(home, process):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while process.poll() is None and time.monotonic() < deadline:
        log = (home / "lab.log").read_text()
        if "Use Control-C" in log:
            return json.loads(next((home / "runtime").glob("jpserver-*.json")).read_text())["url"]
        time.sleep(0.1)
    pytest.fail(f"JupyterLab did not start:\n{(home / 'lab.log').read_text()}")
