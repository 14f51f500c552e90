"""Takes the pictures of docs/plans.md, when pytest is given this file. Needs the extra `screenshots`."""

from functools import partial
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.test_extension import lab_server  # noqa: F401  # the wheel's, which highlights HiveQL

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SETUP = "USE samples; SET mapreduce.job.reduces=8; SET hive.map.aggr=false;"
JOINED = """EXPLAIN ANALYZE
SELECT u.city, count(*) FROM page_views v JOIN users u ON v.user_id = u.user_id
WHERE v.dt >= '2024-03-05' GROUP BY u.city;"""
SKEWED = "EXPLAIN ANALYZE SELECT city, sum(amount) FROM skewed_orders GROUP BY city;"
OUTER = """SET hive.auto.convert.join=false;
EXPLAIN ANALYZE SELECT o.order_id, u.name FROM skewed_orders o LEFT JOIN users u ON o.user_id = u.user_id;"""
COMPARED = """EXPLAIN ANALYZE SELECT count(DISTINCT user_code) FROM skewed_orders;
EXPLAIN ANALYZE SELECT count(c) FROM (SELECT user_code AS c FROM skewed_orders GROUP BY user_code) t;"""
ENGINES = """RESET;
EXPLAIN ANALYZE SELECT product_id, sum(amount) AS revenue FROM orders GROUP BY product_id ORDER BY revenue;"""
TEZ = """SET hive.execution.engine=tez; SET mapreduce.job.reduces=4;
EXPLAIN ANALYZE SELECT p.category, sum(o.amount)
FROM orders o JOIN products p ON o.product_id = p.product_id GROUP BY p.category;"""


@pytest.fixture(autouse=True)
def sharp_pixels(browser, monkeypatch):
    monkeypatch.setattr(browser, "new_context", partial(browser.new_context, device_scale_factor=2))


def keep(notebook, name, cell):
    notebook.page.mouse.move(0, 0)
    with Image.open(notebook.screenshot(name, notebook.cell(cell))) as image:
        image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE).save(
            IMAGES / f"{name}.png", optimize=True
        )


def test_take_the_pictures(open_notebook):
    notebook = open_notebook([SETUP, JOINED, SKEWED, COMPARED, OUTER, ENGINES, TEZ]).run_all()
    notebook.page.add_style_tag(content=".jp-Collapser, .jp-cell-toolbar { visibility: hidden }")

    notebook.output(1).get_by_role("button", name="Shuffle").click()
    keep(notebook, "plan-viewer", 1)

    notebook.output(2).get_by_role("switch", name="Group in two jobs").click()
    expect(notebook.output(2).get_by_role("button", name="Shuffle")).to_have_count(3)
    keep(notebook, "plan-what-if", 2)

    notebook.output(4).get_by_role("button", name="Try it").click()
    expect(notebook.output(4).get_by_role("button", name="Shuffle")).to_have_count(2)
    keep(notebook, "plan-fix", 4)

    notebook.output(5).get_by_role("switch", name="Run on Tez").click()
    expect(notebook.output(5).get_by_role("button", name="Reducer 3")).to_be_visible()
    keep(notebook, "plan-engines", 5)

    notebook.use_theme("dark")
    notebook.output(6).get_by_role("button", name="Broadcast").click()
    keep(notebook, "plan-tez", 6)
    keep(notebook, "plan-compared", 3)
    notebook.use_theme("light")
