"""Every kind of output in one notebook, through all that can happen to a notebook after its cells have run."""

import re

import nbformat
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from hive_magics.exploring import EXPLORERS
from tests.browser.lab import PATIENCE_MS

GROUPED = "SELECT city, count(*) AS n FROM samples.skewed_orders GROUP BY city"
LIVE = {
    "joins": "%explore joins",
    "pager": "%%hive --page -n 2\nSELECT staff_id, name FROM samples.staff",
    "plan": f"EXPLAIN {GROUPED}",
    "rows": "%%hive --trace Mei\nEXPLAIN ANALYZE SELECT name FROM samples.staff WHERE salary > 5000",
    **{name: f"%explore {name}" for name in EXPLORERS if name != "joins"},
}
PLAIN = {
    "table": "SELECT order_id, NULL AS nothing FROM samples.orders",
    "chart": f"%%hive --chart bar\n{GROUPED}",
    "listing": "DESCRIBE FORMATTED samples.orders",
    "versions": "%%hive --versions\nSELECT name FROM samples.staff ORDER BY bonus DESC, name LIMIT 1",
    "exercise": "%%exercise 1.1\nSELECT 1",
}
CELLS = LIVE | PLAIN
WITHOUT_PICTURES = {"pager", "table", "listing", "versions", "exercise"}
RERUN = "Run this cell to make it live"
DEBRIS = re.compile(r"Error displaying|Loading widget|Waiting for the kernel|</?[a-z]+[ >]|base64|\.hq|Box\(")
CONTROLS = "button, input, select, .noUi-handle"


class Outputs:
    """What is in sight, in JupyterLab or in an exported page."""

    def __init__(self, page):
        self.page = page

    def __getitem__(self, name):
        return self.page.locator(".jp-CodeCell").nth(list(CELLS).index(name)).locator(".jp-Cell-outputArea")

    def seen(self, name, selector):
        return self[name].locator(selector).filter(visible=True)

    def expect_text(self, name, text):
        expect(self[name]).to_contain_text(text, use_inner_text=True)

    def expect_readable(self, name):
        if name not in WITHOUT_PICTURES:
            expect(self.seen(name, "img, .hq-live svg").first).to_be_visible()
        for image in self.seen(name, "img").all():
            assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") > 100, name
        # A picture and its copy are never in sight together.
        assert not (self.seen(name, ".jp-RenderedSVG").count() and self.seen(name, ".hq img, .hq svg").count()), name
        text = self[name].inner_text()
        assert text.strip() and not DEBRIS.search(text), name

    def expect_live(self):
        for name in LIVE:
            expect(self.seen(name, CONTROLS).first).to_be_visible()
            expect(self.seen(name, ".hq-still")).to_have_count(0)
        for name in CELLS:
            self.expect_readable(name)

    def expect_stills(self, join, page):
        for name in LIVE:
            self.expect_text(name, RERUN)
            expect(self.seen(name, CONTROLS)).to_have_count(0)
        for name in CELLS:
            self.expect_readable(name)
        self.expect_text("joins", f"{join} JOIN gives")
        self.expect_text("pager", f"Rows {2 * page - 1} to {2 * page} of 14")
        self.expect_text("plan", "Before")
        self.expect_text("table", re.compile(r"order_id\s+int\s+nothing\s+void\s+\d+\s+NULL"))

    def come_back(self, way):
        """On a busy machine, JupyterLab may stop waiting for a widget just before it arrives. That leaves a still."""
        lost = self.page.get_by_text("model not found")
        for _ in range(3):
            way()
            expect(self.page.locator(".hq-alive").or_(lost)).to_have_count(len(LIVE), timeout=PATIENCE_MS)
            if not lost.count():
                break

    def choose(self, join, page):
        self["joins"].get_by_role("button", name=join, exact=True).click()
        self["pager"].locator("input").fill(str(page))
        self["pager"].locator("input").press("Tab")
        self.expect_text("joins", f"{join} JOIN gives")
        self.expect_text("pager", f"Rows {2 * page - 1} to {2 * page} of 14")


def exported(notebook, html):
    page = notebook.page.context.new_page()
    page.route("**/*", lambda route: route.abort())
    page.set_content(html)
    return Outputs(page)


def test_each_output_is_live_and_right_or_a_still_that_says_so(open_notebook, lab_server):
    notebook = open_notebook(list(CELLS.values())).run_all()
    outputs = Outputs(notebook.page)
    assert notebook.errors() == []
    outputs.expect_live()
    outputs.choose("LEFT", 2)
    notebook.screenshot("states-live")

    outputs.come_back(notebook.save_and_reload)
    outputs.expect_live()
    outputs.expect_text("joins", "LEFT JOIN gives")
    outputs.choose("RIGHT", 3)

    outputs.come_back(notebook.save_and_reopen_tab)
    outputs.expect_live()
    outputs["plan"].get_by_role("switch", name="Aggregate on mappers").click()
    outputs.expect_text("plan", "Before")
    outputs.choose("FULL", 4)

    notebook.restart_kernel()
    outputs.expect_stills("FULL", 4)
    notebook.screenshot("states-restarted")

    notebook.save_and_reopen()
    outputs.expect_stills("FULL", 4)
    expect(outputs["joins"]).to_contain_text("model not found")  # It is there, out of sight.

    notebook.save_and_reopen_tab(kernel=False)
    outputs.expect_stills("FULL", 4)

    url = f"{lab_server.url}nbconvert/html/{notebook.path}?sanitize_html=true&token={lab_server.token}"
    sanitized = exported(notebook, notebook.page.request.get(url).text())
    sanitized.expect_stills("FULL", 4)
    expect(sanitized["table"].locator("style")).to_have_count(0)
    sanitized.page.screenshot(path=notebook.screenshots / "states-exported.png", full_page=True)

    saved = nbformat.read(lab_server.root / notebook.path, 4)
    whole = exported(notebook, HTMLExporter().from_notebook_node(saved)[0])
    whole.expect_stills("FULL", 4)
    rows, is_cut = whole["table"].locator(".hq-scroll"), "box => box.scrollHeight > box.clientHeight"
    assert rows.evaluate(is_cut)
    whole.page.emulate_media(media="print")
    assert not rows.evaluate(is_cut)

    saved.cells[0].source += " "  # Changed by someone else, and so no longer trusted.
    for cell in saved.cells:
        cell.metadata.pop("trusted", None)
    untrusted = open_notebook(saved.cells)
    Outputs(untrusted.page).expect_stills("FULL", 4)
    expect(untrusted.page.locator(".jp-OutputArea style")).to_have_count(0)
    untrusted.screenshot("states-untrusted")


def test_controls_go_when_their_kernel_crashes_or_is_shut_down(open_notebook):
    notebook = open_notebook([LIVE["pager"], "%%python\nimport os; os._exit(1)"])
    output = notebook.output(0)

    def run_pager():
        notebook.run(0)
        expect(output.locator("input")).to_be_visible()

    def expect_still():
        expect(output.get_by_text(RERUN)).to_be_visible()
        expect(output.locator("input")).to_be_hidden()

    run_pager()
    notebook.run(1)
    notebook.page.get_by_role("button", name="Ok").click()
    expect_still()
    notebook.wait_for_kernel()
    run_pager()
    notebook.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect_still()
