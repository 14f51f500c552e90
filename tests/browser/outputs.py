"""A cell for each kind of output, and what must be true of it when it is live and when it is a still."""

import re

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

    def __init__(self, page, cells=CELLS):
        self.page, self.names = page, list(cells)
        self.live = [name for name in cells if name in LIVE]

    def __getitem__(self, name):
        return self.page.locator(".jp-CodeCell").nth(self.names.index(name)).locator(".jp-Cell-outputArea")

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
        for name in self.live:
            expect(self.seen(name, CONTROLS).first).to_be_visible()
            expect(self.seen(name, ".hq-still")).to_have_count(0)
        for name in self.names:
            self.expect_readable(name)

    def expect_stills(self):
        for name in self.live:
            self.expect_text(name, RERUN)
            expect(self.seen(name, CONTROLS)).to_have_count(0)
        for name in self.names:
            self.expect_readable(name)

    def come_back(self, way):
        """On a busy machine, JupyterLab may stop waiting for a widget just before it arrives. That leaves a still."""
        lost = self.page.get_by_text("model not found")
        for _ in range(3):
            way()
            expect(self.page.locator(".hq-alive").or_(lost)).to_have_count(len(self.live), timeout=PATIENCE_MS)
            if not lost.count():
                break

    def choose(self, join, page):
        self.ask(join, page)
        self.expect_chosen(join, page)

    def ask(self, join, page):
        self["joins"].get_by_role("button", name=join, exact=True).click()
        self["pager"].locator("input").fill(str(page))
        self["pager"].locator("input").press("Tab")

    def expect_chosen(self, join, page):
        self.expect_text("joins", f"{join} JOIN gives")
        self.expect_text("pager", f"Rows {2 * page - 1} to {2 * page} of 14")
