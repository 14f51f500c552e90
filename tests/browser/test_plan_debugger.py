"""The viewer's tabs Rows and Play, in JupyterLab."""

import pytest
from playwright.sync_api import expect

SETUP = """USE samples; SET mapreduce.job.reduces=2; SET hive.auto.convert.join=false;
SET mapreduce.input.fileinputformat.split.maxsize=190;
SET dfs.blocksize=190; SET tez.grouping.min-size=190; SET tez.grouping.max-size=190;"""
GROUPED = "SELECT job, avg(salary) AS pay FROM staff WHERE salary > 4000 GROUP BY job ORDER BY pay DESC"
JOINED = "SELECT s.name, d.name AS department FROM staff s JOIN departments d ON s.dept_id = d.dept_id"
LARGE = "SELECT page, count(*) FROM page_views WHERE dt >= '2024-03-05' GROUP BY page"
each_engine = pytest.mark.parametrize("kernel", ["hive", "hive4"])


def in_both_themes(notebook, name, cell):
    expect(notebook.output(cell).locator(".hq-debugger[aria-busy=true]")).to_have_count(0)
    notebook.screenshot(f"{name}-light", notebook.cell(cell))
    notebook.use_theme("dark")
    notebook.screenshot(f"{name}-dark", notebook.cell(cell))
    notebook.use_theme("light")


@each_engine
def test_rows_and_traces(open_notebook, kernel):
    notebook = open_notebook([SETUP, f"EXPLAIN {GROUPED}", f"EXPLAIN ANALYZE {JOINED}"], kernel).run_all()
    output, keyboard = notebook.output(1), notebook.page.keyboard
    rows = output.locator(".hq-live .hq-rows")

    output.get_by_role("button", name="Filter").click()
    output.get_by_role("button", name="Show the rows").click()
    output.get_by_role("button", name="Count the rows").click()
    expect(rows.locator(".hq-step")).to_contain_text("Filter")
    expect(rows.locator(".hq-dropped").first).to_contain_text("✕ dropped")
    expect(output.get_by_role("switch", name="Count the rows")).to_be_checked()
    in_both_themes(notebook, f"rows-filter-{kernel}", 1)

    output.get_by_role("button", name="Partial Group By").press("Enter")
    expect(rows).to_contain_text("avg(salary).sum")
    in_both_themes(notebook, f"rows-partial-{kernel}", 1)
    output.get_by_role("button", name="Partial Group By").press("ArrowDown")
    expect(rows.locator(".hq-step")).to_contain_text("Reduce Output")
    keyboard.press("ArrowDown")
    expect(rows).to_contain_text("Received")
    output.get_by_role("spinbutton", name="Reducer").fill("1")
    expect(rows).to_contain_text("for reducer 1")
    notebook.screenshot(f"rows-shuffle-{kernel}", notebook.cell(1))

    output.get_by_role("button", name="Fetch").click()
    expect(rows.locator(".hq-step")).to_contain_text("Result")
    rows.get_by_role("button", name="Trace").first.press("ArrowDown")
    keyboard.press("Enter")
    expect(output.locator(".hq-live .hq-trace")).to_contain_text("rows of staff")
    in_both_themes(notebook, f"trace-result-{kernel}", 1)
    output.get_by_role("button", name="Stop tracing").press("Escape")
    expect(output.locator(".hq-live .hq-trace")).to_have_count(0)

    output = notebook.output(2)
    banner = output.locator(".hq-live .hq-trace")
    output.get_by_role("tab", name="Rows").click()
    output.get_by_role("searchbox").press_sequentially("mei")
    expect(output.get_by_role("searchbox")).to_be_focused()
    output.get_by_role("button", name="staff", exact=True).click()
    output.get_by_role("cell", name="Mei", exact=True).click()
    expect(banner).to_contain_text("No row of the other side has dept_id = 60")
    expect(output.locator(".hq-live .node.lost")).to_contain_text("lost here")
    in_both_themes(notebook, f"trace-lost-{kernel}", 2)

    output.get_by_role("switch", name="Map joins").click()
    expect(banner).to_contain_text("Lost at Map Join")
    output.locator(".hq-live .node.lost").click()
    output.get_by_role("searchbox").fill("")
    expect(output.locator(".hq-live tr.hq-traced.hq-dropped")).to_contain_text("Mei")
    expect(output.locator(".hq-live .hq-rows")).to_contain_text("Engineering")
    notebook.screenshot(f"trace-what-if-{kernel}", notebook.cell(2))
    output.get_by_role("button", name="Before").click()
    expect(banner).not_to_contain_text("Map Join")

    expect(output.locator(".hq-still .hq-trace")).not_to_contain_text("Map Join")
    notebook.save_and_reopen()
    expect(output.locator(".hq-still .hq-trace")).to_be_visible()
    expect(output.get_by_role("img", name="The plan")).to_be_visible()
    notebook.screenshot(f"trace-saved-{kernel}", notebook.cell(2))


@each_engine
def test_playing(open_notebook, kernel):
    cells = [
        SETUP,
        f"%%hive --play\nEXPLAIN ANALYZE {GROUPED}",
        f"EXPLAIN ANALYZE {JOINED}",
        f"RESET; SET hive.map.aggr=false; EXPLAIN ANALYZE {LARGE}",
    ]
    notebook = open_notebook(cells, kernel).run_all()
    output, page = notebook.output(1), notebook.page
    caption, play = output.locator(".hq-caption-line"), output.locator("[data-play]")
    page.evaluate("""() => {
        const animate = Element.prototype.animate;
        window.slides = 0;
        Element.prototype.animate = function (...all) { window.slides++; return animate.apply(this, all); };
    }""")

    page.emulate_media(reduced_motion="reduce")
    play.press("ArrowRight")
    expect(caption).to_contain_text("partial state")
    page.keyboard.press("ArrowRight")
    expect(caption).to_contain_text("Mapper 0 sends")
    assert page.evaluate("window.slides") == 0
    in_both_themes(notebook, f"play-send-{kernel}", 1)

    page.emulate_media(reduced_motion="no-preference")
    play.press("Space")
    expect(play).to_have_text("Pause")
    expect(caption).to_contain_text("Reducer 0, key")
    play.press("Space")
    expect(play).to_have_text("Play")
    assert page.evaluate("window.slides") > 0
    play.press("End")
    expect(
        output.get_by_role("group", name="Shuffle 2").get_by_role("button", name="Done", pressed=True)
    ).to_be_visible()
    notebook.screenshot(f"play-end-{kernel}", notebook.cell(1))

    output = notebook.output(2)
    output.get_by_role("tab", name="Play").click()
    output.get_by_role("button", name="Fold").click()
    expect(output.locator(".hq-caption-line")).to_contain_text("key 10: 5 rows in, 4 out")
    notebook.screenshot(f"play-fold-{kernel}", notebook.cell(2))
    output.get_by_role("button", name="Done").click()
    expect(output.locator(".hq-live .chip.dropped")).to_have_count(2)
    in_both_themes(notebook, f"play-join-{kernel}", 2)

    output = notebook.output(3)
    output.get_by_role("tab", name="Play").click()
    expect(output.locator(".hq-caption-line")).to_contain_text("too large to play")
    output.get_by_role("tab", name="Rows").click()
    output.get_by_role("button", name="TableScan").click()
    expect(output.locator(".hq-live .hq-rows")).to_contain_text("a sample of 50 is shown")
    in_both_themes(notebook, f"rows-large-{kernel}", 3)
