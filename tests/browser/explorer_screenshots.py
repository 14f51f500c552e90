"""Takes the pictures of docs/explorers.md, when pytest is given this file. Needs the extra `screenshots`."""

import re

from playwright.sync_api import expect

from tests.browser.plan_screenshots import IMAGES, keep, lab_server  # noqa: F401

# Each picture is of the example above it.
EXAMPLE = re.compile(r"(%explore .*)\n```\n\n!\[.*\]\(images/(.*)\.png\)")
DARK = ("explorer-strategies", "explorer-skew")


def test_take_the_pictures(open_notebook):
    examples = EXAMPLE.findall((IMAGES.parent / "explorers.md").read_text(encoding="utf-8"))
    notebook = open_notebook([line for line, _ in examples]).run_all()
    notebook.page.add_style_tag(content=".jp-Collapser, .jp-cell-toolbar { visibility: hidden }")
    for theme in "dark", "light":
        notebook.use_theme(theme)
        for cell, (_, name) in enumerate(examples):
            if (name in DARK) == (theme == "dark"):
                expect(notebook.output(cell).locator("input").first).to_be_attached()
                keep(notebook, name, cell)
