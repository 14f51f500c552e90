"""JupyterLab in headless Chromium. Set SCREENSHOTS to a folder to keep the pictures that tests take."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.lab import PATIENCE_MS, Notebook
from tests.browser.server import running_lab

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")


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
    with running_lab(tmp_path_factory.mktemp("lab"), sys.executable, os.environ) as server:
        yield server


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
