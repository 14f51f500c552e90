"""Takes the pictures of docs/rows.md, when pytest is given this file. Needs the extra `screenshots`."""

from playwright.sync_api import expect

from tests.browser.plan_screenshots import keep, lab_server, sharp_pixels  # noqa: F401

SETUP = "USE samples; SET mapreduce.job.reduces=2; SET mapreduce.input.fileinputformat.split.maxsize=42;"
GROUPED = "EXPLAIN ANALYZE SELECT course_id, avg(score) FROM scores GROUP BY course_id;"
JOINED = "EXPLAIN ANALYZE SELECT s.name, d.name FROM staff s JOIN departments d ON s.dept_id = d.dept_id;"
CELLS = [
    SETUP,
    f'%%hive --step "Partial Group By"\n{GROUPED}',
    f"%%hive --play\n{GROUPED}",
    "SET mapreduce.input.fileinputformat.split.maxsize=188; SET hive.auto.convert.join=false;",
    f"%%hive --trace Mei\n{JOINED}",
]


def test_take_the_pictures(open_notebook):
    notebook = open_notebook(CELLS).run_all()
    notebook.page.add_style_tag(content=".jp-Collapser, .jp-cell-toolbar { visibility: hidden }")
    notebook.page.emulate_media(reduced_motion="reduce")
    keep(notebook, "rows-step", 1)
    keep(notebook, "rows-trace", 4)

    notebook.use_theme("dark")
    notebook.output(2).get_by_role("button", name="Done").click()
    expect(notebook.output(2).locator(".hq-caption-line")).to_contain_text("crossed")
    keep(notebook, "rows-play", 2)
    notebook.use_theme("light")
