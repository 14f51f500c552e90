"""The plan viewer in JupyterLab."""

import pytest
from playwright.sync_api import expect

SKEWED = """SET mapreduce.job.reduces=8; SET hive.map.aggr=false;
EXPLAIN SELECT city, sum(amount) FROM samples.skewed_orders GROUP BY city"""
OUTER = """SET mapreduce.job.reduces=8; SET hive.auto.convert.join=false;
EXPLAIN ANALYZE SELECT name FROM samples.skewed_orders o LEFT JOIN samples.users u ON o.user_id = u.user_id"""
JOINED = """EXPLAIN SELECT `<i>o`.order_id FROM samples.orders `<i>o`
JOIN samples.users u ON `<i>o`.user_id = u.user_id WHERE u.name <> '<i>$x$</i>'"""
RANKED = """EXPLAIN SELECT p.name, sum(o.amount) AS revenue
FROM samples.orders o JOIN samples.products p ON o.product_id = p.product_id GROUP BY p.name ORDER BY revenue"""


def test_trying_a_rewritten_statement(open_notebook):
    notebook = open_notebook([OUTER]).run_all()
    output = notebook.output(0)
    output.get_by_role("button", name="Try it").click()
    expect(output.locator(".hq-live .hq-figures")).to_contain_text("2,330 → 666 on the busiest reducer")
    output.get_by_role("button", name="Reset").click()
    expect(output.get_by_role("button", name="Shuffle")).to_have_count(1)


def test_selecting_by_mouse_and_by_keyboard(open_notebook):
    notebook = open_notebook([JOINED, "SELECT 1"]).run_all()
    output, keyboard = notebook.output(0), notebook.page.keyboard
    card = output.locator(".hq-card")

    output.get_by_role("button", name="Map Join").click()
    expect(card).to_contain_text("users is 1.32 kB")
    expect(output.locator(".hq-still")).to_be_hidden()
    keyboard.press("ArrowDown")
    expect(card.locator("header")).to_contain_text("Select Operator")
    keyboard.press("Escape")
    expect(card).to_have_count(0)
    keyboard.press("Enter")
    expect(card.locator("header")).to_contain_text("Select Operator")

    output.get_by_role("button", name="Filter").first.click()
    expect(card).to_contain_text("'<i>$x$</i>'")
    expect(output.locator("i")).to_have_count(0)

    output.get_by_role("switch", name="Map joins").press("Space")
    expect(output.get_by_role("button", name="Shuffle")).to_be_visible()
    expect(output.get_by_role("switch", name="Skew join")).to_be_visible()
    expect(output.get_by_role("switch", name="Map joins")).to_be_focused()
    output.get_by_role("tab", name="Hive's text").press("Enter")
    expect(output.locator(".hq-live pre").last).to_contain_text("Reduce Operator Tree:")
    expect(output.locator(".hq-live svg").first).to_be_hidden()


def test_what_if_and_the_picture_that_it_leaves(open_notebook):
    notebook = open_notebook([SKEWED], "hive").run_all()
    output = notebook.output(0)
    figures, slider = output.locator(".hq-live .hq-figures"), output.get_by_role("slider", name="Reducers")

    slider.press("ArrowRight")
    expect(figures).to_contain_text("8 → 12 reducers")
    box, mouse = slider.bounding_box(), notebook.page.mouse
    mouse.move(box["x"] + box["width"] * 0.6, box["y"] + box["height"] / 2)
    mouse.down()
    mouse.move(box["x"] + box["width"], box["y"] + box["height"] / 2, steps=8)
    mouse.up()
    expect(figures).to_contain_text("8 → 1,000 reducers")
    output.get_by_role("button", name="Reset").click()
    expect(slider).to_have_attribute("aria-valuetext", "8")

    output.get_by_role("switch", name="Count the rows").click()
    output.get_by_role("button", name="Try it").click()
    expect(figures).to_contain_text("5,000 → 10 rows shuffled")
    expect(output.get_by_role("switch", name="Aggregate on mappers")).to_be_checked()
    expect(output.locator(".hq-still img")).to_have_count(2)

    notebook.save_and_reopen()
    expect_both_pictures(output)


def expect_both_pictures(place):
    pictures = place.get_by_role("img", name="The plan: Stage-1")
    expect(pictures).to_have_count(2)
    for picture in pictures.all():
        expect(picture).to_be_visible()
        assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 200


def test_a_tez_graph_by_mouse_and_by_keyboard(open_notebook):
    notebook = open_notebook([RANKED], "hive4").run_all()
    output, keyboard = notebook.output(0), notebook.page.keyboard
    card, broadcast = output.locator(".hq-card"), output.get_by_role("button", name="Broadcast")

    # The middle of the line that leaves the edge's box.
    line = output.locator(f'[data-selects="{broadcast.get_attribute("data-node")}"] .reach').last
    line.scroll_into_view_if_needed()
    point = line.evaluate("""path => {
        const { x, y } = path.getPointAtLength(path.getTotalLength() / 2).matrixTransform(path.getScreenCTM());
        return { x, y };
    }""")
    notebook.page.mouse.click(point["x"], point["y"])
    expect(card).to_contain_text("a copy of all the rows to every task")
    expect(output.locator(".lit")).to_have_count(2)
    keyboard.press("ArrowDown")
    expect(card.locator("header")).to_contain_text("Map 1")
    expect(output.locator(".lit")).to_have_count(0)
    keyboard.press("Escape")

    output.get_by_role("switch", name="Map joins").click()
    expect(output.get_by_role("button", name="Merge Join")).to_be_visible()
    for theme in ("dark", "light"):
        notebook.use_theme(theme)
        notebook.screenshot(f"tez-joins-{theme}", notebook.cell(0))


@pytest.mark.parametrize(("kernel", "jobs"), [("hive", "2 → 1 job"), ("hive4", "1 → 2 jobs")])
def test_the_engine_is_a_switch(open_notebook, kernel, jobs):
    notebook = open_notebook([RANKED], kernel).run_all()
    output = notebook.output(0)
    switch, saved = output.get_by_role("switch", name="Run on Tez"), output.locator(".hq-live .hq-saved")

    expect(switch).to_be_checked(checked=kernel == "hive4")
    switch.click()
    expect(output.locator(".hq-live .hq-figures")).to_contain_text(jobs)
    expect(output.locator(".hq-live .marked")).to_contain_text(["Tez saves this"])
    output.get_by_role("switch", name="Count the rows").click()
    expect(saved).to_contain_text("Tez saves 1 write to HDFS: 8 rows")
    switch.click()
    expect(saved).to_have_count(0)

    switch.click()
    expect(output.locator(".hq-still img")).to_have_count(2)
    notebook.save_and_reopen()
    expect(output.get_by_role("img", name="Tez graph")).to_be_visible()
    expect(output.get_by_text("Tez saves 1 write")).to_be_visible()
