"""The first tutorial in JupyterLab, as a new user meets it."""

from playwright.sync_api import expect

from tests.tutorials.running import TUTORIALS


def test_reading_running_and_answering(open_notebook):
    notebook = open_notebook(TUTORIALS[0])
    page = notebook.page

    def cell(text):
        return page.locator(".jp-CodeCell").filter(has=page.locator(".cm-content", has_text=text)).first

    def replace_and_run(place, text):
        place.locator(".cm-content").click()
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.insert_text(text)
        page.keyboard.press("Shift+Enter")

    plan = cell("EXPLAIN")
    expect(plan.get_by_role("img", name="The plan")).to_be_visible()
    expect(page.get_by_text("model not found")).to_have_count(0)

    notebook.command("notebook:clear-all-cell-outputs")
    notebook.run_all()
    assert notebook.errors() == []
    expect(cell("LOAD DATA")).to_contain_text("Loaded 1 file into lesson_1.sales (dt=2024-03-02)")
    expect(cell("%explore").locator(".jp-OutputArea img").first).to_be_visible()
    expect(cell("--chart")).to_contain_text("1 of 2 partitions read")
    plan.get_by_role("button", name="Map Join").click()
    expect(plan.locator(".hq-card")).to_contain_text("Map Join")

    expect(cell("= NULL").locator(".hq-notice")).to_have_count(1)
    replace_and_run(cell("= NULL"), "SELECT name FROM samples.staff WHERE bonus IS NULL")
    expect(cell("IS NULL")).to_contain_text("5 rows")
    expect(cell("IS NULL").locator(".hq-notice")).to_have_count(0)

    answer = "SELECT name, dept_id FROM staff WHERE NOT (dept_id <=> 10)"
    replace_and_run(cell("%%exercise 1.2"), f"%%exercise 1.2\n{answer}")
    expect(cell("%%exercise 1.2")).to_contain_text("Right")
