"""A lesson that has not been run shows each of its pictures once, wherever it is read."""

import pytest
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from tests.tutorials.running import FOLDER, TUTORIALS, code_cells, read
from tests.tutorials.translating import LANGUAGES, path_in

LESSONS = [*TUTORIALS, *(path_in(language, path) for language in LANGUAGES for path in TUTORIALS)]
WITH_PAIRS = FOLDER / "09_skew.ipynb"
# The address of each picture in sight. A copy is an SVG that holds those of its output.
IN_SIGHT = """async () => {
  const images = [...document.querySelectorAll(".jp-OutputArea img")].filter((image) => image.checkVisibility());
  await Promise.all(images.map((image) => image.decode()));
  const copied = (image) => [...atob(image.src.split(",")[1]).matchAll(/href="([^"]*)"/g)].map((each) => each[1]);
  return images.flatMap((image) => (image.closest(".jp-RenderedSVG") ? copied(image) : image.src));
}"""


def pictures_of(notebook):
    outputs = [output.get("data", {}) for cell in code_cells(notebook) for output in cell.outputs]
    found = [part.partition('"')[0] for data in outputs for part in data.get("text/html", "").split('<img src="')[1:]]
    assert found
    return found


@pytest.mark.parametrize("is_sanitized", [True, False], ids=["sanitized", "whole"])
def test_an_export_has_each_picture_once(browser, is_sanitized):
    exporter = HTMLExporter(sanitize_html=is_sanitized)
    with browser.new_page() as page:
        page.route("**/*", lambda route: route.abort())
        for path in LESSONS:
            page.set_content(exporter.from_notebook_node(lesson := read(path))[0])
            assert page.evaluate(IN_SIGHT) == pictures_of(lesson), path.name


def test_jupyterlab_shows_each_picture_once_untrusted_exported_and_trusted(open_notebook, lab_server):
    notebook = open_notebook(WITH_PAIRS)
    page, pictures = notebook.page, pictures_of(read(WITH_PAIRS))
    expect(page.locator(".jp-OutputArea img")).to_have_count(len(pictures))
    expect(page.locator(".jp-OutputArea style")).to_have_count(0)
    assert page.evaluate(IN_SIGHT) == pictures
    notebook.screenshot("lesson-untrusted")

    page.evaluate("void window.jupyterapp.commands.execute('notebook:export-to-format', { format: 'html' })")
    with page.context.expect_event("request", lambda request: "/nbconvert/" in request.url) as asked:
        page.locator(".jp-Dialog .jp-mod-accept").click()
    assert "sanitize_html=true" in asked.value.url
    export = page.context.new_page()
    export.route("**/*", lambda route: route.abort())
    export.set_content(page.request.get(f"{asked.value.url}&token={lab_server.token}").text())
    assert export.evaluate(IN_SIGHT) == pictures
    export.screenshot(path=notebook.screenshots / "lesson-exported.png", full_page=True)

    page.bring_to_front()
    page.evaluate("void window.jupyterapp.commands.execute('notebook:trust')")
    page.locator(".jp-Dialog .jp-mod-accept").click()
    expect(page.locator(".jp-RenderedSVG img").first).to_be_attached()
    assert page.evaluate(IN_SIGHT) == pictures
