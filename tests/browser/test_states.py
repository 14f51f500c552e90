"""Every kind of output in one notebook, through all that can happen to a notebook after its cells have run."""

import re

import nbformat
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from tests.browser.outputs import CELLS, LIVE, RERUN, Outputs


def exported(notebook, html):
    page = notebook.page.context.new_page()
    page.route("**/*", lambda route: route.abort())
    page.set_content(html)
    return Outputs(page)


def expect_last_stills(outputs):
    outputs.expect_stills()
    outputs.expect_chosen("FULL", 4)
    outputs.expect_text("plan", "Before")
    outputs.expect_text("table", re.compile(r"order_id\s+int\s+nothing\s+void\s+\d+\s+NULL"))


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
    expect_last_stills(outputs)
    notebook.screenshot("states-restarted")

    notebook.save_and_reopen()
    expect_last_stills(outputs)
    expect(outputs["joins"]).to_contain_text("model not found")  # It is there, out of sight.

    notebook.save_and_reopen_tab(kernel=False)
    expect_last_stills(outputs)

    url = f"{lab_server.url}nbconvert/html/{notebook.path}?sanitize_html=true&token={lab_server.token}"
    sanitized = exported(notebook, notebook.page.request.get(url).text())
    expect_last_stills(sanitized)
    expect(sanitized["table"].locator("style")).to_have_count(0)
    sanitized.page.screenshot(path=notebook.screenshots / "states-exported.png", full_page=True)

    saved = nbformat.read(lab_server.root / notebook.path, 4)
    whole = exported(notebook, HTMLExporter().from_notebook_node(saved)[0])
    expect_last_stills(whole)
    rows, is_cut = whole["table"].locator(".hq-scroll"), "box => box.scrollHeight > box.clientHeight"
    assert rows.evaluate(is_cut)
    whole.page.emulate_media(media="print")
    assert not rows.evaluate(is_cut)

    saved.cells[0].source += " "  # Changed by someone else, and so no longer trusted.
    for cell in saved.cells:
        cell.metadata.pop("trusted", None)
    untrusted = open_notebook(saved.cells)
    expect_last_stills(Outputs(untrusted.page))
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
