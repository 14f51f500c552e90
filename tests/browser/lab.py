"""Driving one notebook in JupyterLab, as its user would."""

from playwright.sync_api import expect

PATIENCE_MS = 120_000
VALUES = "td:not([role=columnheader])"
THEMES = {"light": "JupyterLab Light", "dark": "JupyterLab Dark"}


class Notebook:
    """`page` is Playwright's. Cells are counted from 0, and only code cells count."""

    def __init__(self, page, screenshots):
        self.page = page
        self.screenshots = screenshots
        self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        )

    def command(self, name, **arguments):
        """Run one of JupyterLab's commands, and wait until it ends."""
        script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args); }"
        self.page.evaluate(script, [name, arguments])

    def run_all(self):
        self.command("notebook:run-all-cells")
        expect(self.page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0, timeout=PATIENCE_MS)
        return self

    def run(self, number):
        """Start one cell, and do not wait for it."""
        self.cell(number).locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+Enter")

    @property
    def path(self):
        return self.page.evaluate("window.jupyterapp.shell.currentWidget.context.path")

    def cell(self, number):
        return self.page.locator(".jp-Notebook .jp-CodeCell").nth(number)

    def output(self, number):
        return self.cell(number).locator(".jp-OutputArea")

    def seen(self, number, selector):
        """Not what is hidden, as a still is behind its live view."""
        return self.output(number).locator(selector).filter(visible=True)

    def errors(self):
        """The text of each error that a cell shows."""
        failed = '[data-mime-type="application/vnd.jupyter.error"], [data-mime-type$="jupyter.stderr"]'
        return self.page.locator(failed).all_inner_texts()

    def type_in(self, number, text):
        self.cell(number).locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+End")
        self.page.keyboard.type(text)

    def use_theme(self, theme):
        self.command("apputils:change-theme", theme=THEMES[theme])
        self.page.wait_for_selector(f'body[data-jp-theme-name="{THEMES[theme]}"]', state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def save_and_reopen(self):
        """As on another day: the saved outputs, and a kernel that knows nothing of them."""
        self.command("docmanager:save")
        self.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        self.page.reload()
        self.wait_for_kernel()

    def save_and_reload(self):
        """The kernel stays."""
        self.command("docmanager:save")
        self.page.reload()
        self.wait_for_kernel()

    def save_and_reopen_tab(self, kernel=True):
        """The page stays, and so does the kernel unless there is to be none."""
        path = self.path
        self.command("docmanager:save")
        if not kernel:
            self.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        # Only a page's first connection to a kernel carries widgets, so the old one must have ended.
        old = self.page.evaluate_handle("window.jupyterapp.shell.currentWidget.sessionContext.session?.kernel")
        self.page.evaluate("window.jupyterapp.shell.currentWidget.dispose()")
        self.page.wait_for_function("kernel => kernel?.isDisposed ?? true", arg=old)
        self.command("docmanager:open", path=path, kernelPreference={"shouldStart": kernel})
        if kernel:
            self.wait_for_kernel()

    def restart_kernel(self):
        self.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def screenshot(self, name, part=None):
        """A picture of one locator, or of the whole notebook however long. Gives its path."""
        path, size = self.screenshots / f"{name}.png", self.page.viewport_size
        cells = self.page.locator(".jp-Notebook .jp-Cell")
        height = cells.evaluate_all("cells => cells.reduce((sum, cell) => sum + cell.offsetHeight, 0)")
        self.page.set_viewport_size({"width": size["width"], "height": height + 220})
        self.page.locator(".jp-WindowedPanel-outer").evaluate("panel => panel.scrollTo(0, 0)")
        (part or self.page.locator(".jp-NotebookPanel")).screenshot(path=path)
        self.page.set_viewport_size(size)
        return path
