"""The course in JupyterLab: a Chinese lesson, and the progress that a contents page then shows."""

from playwright.sync_api import expect

from tests.browser.lab import Notebook
from tests.tutorials.running import FOLDER


def test_an_answer_in_chinese_shows_on_the_contents_page(open_notebook):
    notebook = open_notebook(FOLDER / "zh_01_first_queries.ipynb")
    page = notebook.page

    def answer(script):
        place = page.locator(".jp-CodeCell").filter(has=page.locator(".cm-content", has_text="%%exercise 1.2"))
        place.locator(".cm-content").click()
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.insert_text(f"%%exercise 1.2 --lang zh\n{script}")
        page.keyboard.press("Control+Enter")
        return place

    expect(answer("SELECT name, dept_id FROM staff WHERE dept_id <> 10")).to_contain_text("没有部门的人也不在工程部")
    notebook.screenshot("chinese-advice", page.locator(".jp-CodeCell", has_text="还不对"))
    expect(answer("SELECT name, dept_id FROM staff WHERE NOT (dept_id <=> 10)")).to_contain_text("✓ 正确。")

    page.get_by_role("link", name="全部课程").first.click()
    expect(page.get_by_role("heading", name="你的进度")).to_be_visible()
    contents = Notebook(page, notebook.screenshots)
    contents.command("notebook:run-all-cells")
    expect(page.get_by_role("row", name="1 / 4")).to_contain_text("○ ✓ ○ ○")
    page.screenshot(path=notebook.screenshots / "chinese-contents.png")
    page.locator(".hq-exercise").get_by_role("link", name="分桶").click()
    expect(page.get_by_role("heading", name="4. 分桶")).to_be_visible()
