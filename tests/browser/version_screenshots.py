"""Takes the picture of docs/hive-3-and-4.md, when pytest is given this file. Needs the extra `screenshots`."""

from tests.browser.plan_screenshots import keep, lab_server, sharp_pixels  # noqa: F401

SCRIPT = """%%hive --versions
SELECT name, bonus FROM samples.staff ORDER BY bonus DESC, name LIMIT 3;
SELECT CAST(1700000000 AS TIMESTAMP) AS seen;"""


def test_take_the_picture(open_notebook):
    notebook = open_notebook([SCRIPT], kernel="hive4").run_all()
    notebook.page.add_style_tag(content=".jp-Collapser, .jp-cell-toolbar { visibility: hidden }")
    keep(notebook, "versions", 0)
