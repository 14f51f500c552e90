"""The plan viewer's mappers and its control of the split size, in JupyterLab."""

import pytest
from playwright.sync_api import expect

GROUPED = "EXPLAIN ANALYZE SELECT city, count(*) FROM samples.skewed_orders GROUP BY city"


@pytest.mark.parametrize(
    ("engine", "heading", "mappers", "sent", "theme"),
    [("mr", "Stage-1", 14, 140, "light"), ("tez", "Map 1", 15, 148, "dark")],
)
def test_smaller_splits_give_more_mappers_and_a_larger_shuffle(open_notebook, engine, heading, mappers, sent, theme):
    notebook = open_notebook([f"SET hive.execution.engine={engine}; {GROUPED}"]).run_all()
    notebook.use_theme(theme)
    output = notebook.output(0)
    figures, slider = output.locator(".hq-live .hq-figures"), output.get_by_role("slider", name="Split size")

    slider.fill("5")
    expect(slider).to_have_attribute("aria-valuetext", "10 kB")
    expect(figures).to_contain_text(f"1 → {mappers} mappers")
    expect(figures).to_contain_text(f"10 → {sent} rows shuffled")
    output.get_by_role("button", name=heading).last.press("Enter")
    expect(output.locator(".hq-card")).to_contain_text("10 kB of 000000_0 at 10,000")
    notebook.screenshot(f"mappers-{engine}", output)
