"""What only a real JupyterLab can show."""

from playwright.sync_api import expect

from tests.browser.lab import VALUES


def test_run_all_shows_results_and_stops_at_an_error(open_notebook):
    notebook = open_notebook(
        [
            "SET hive.mapred.mode=nostrict; SELECT '$5 or $6 <u>each</u>' AS price, NULL AS nothing",
            "%%hive --page -n 2\nSELECT staff_id, name FROM samples.staff",
            "%%hive --chart bar\nSELECT city, count(*) AS orders FROM samples.skewed_orders GROUP BY city",
            "SELECT salery FROM samples.staff",
            "SELECT 'never run'",
        ]
    ).run_all()
    expect(notebook.seen(0, VALUES)).to_have_text(["$5 or $6 <u>each</u>", "NULL"])
    expect(notebook.cell(0).locator(".cm-line span").first).to_have_text("SET")  # highlighted as a keyword
    [error] = notebook.errors()
    assert error.startswith("FAILED: SemanticException")
    assert error.strip().endswith("Did you mean salary?")
    expect(notebook.output(4)).to_have_text("")

    page_number = notebook.output(1).locator("input")
    page_number.fill("7")
    page_number.press("Tab")
    expect(notebook.seen(1, VALUES)).to_have_text(["13", "Mei", "14", "Noor"])

    notebook.use_theme("dark")
    expect(notebook.output(0).get_by_role("columnheader").first).to_have_css("background-color", "rgb(17, 17, 17)")
    expect(notebook.seen(2, "img")).to_have_css("color-scheme", "dark")
    notebook.screenshot("results-dark")
    notebook.use_theme("light")

    notebook.save_and_reopen()
    expect(notebook.seen(1, VALUES)).to_have_text(["13", "Mei", "14", "Noor"])
    expect(notebook.seen(2, "img")).to_have_js_property("naturalWidth", 720)


def test_tab_and_shift_tab_work_in_a_python_notebook(open_notebook):
    cells = ["%load_ext hive_kernel", "%%hive\nFROM samples.staff s SELECT s.name"]
    notebook = open_notebook(cells, kernel="python3").run_all()
    expect(notebook.output(1)).to_contain_text("14 rows")
    notebook.type_in(1, ", s.sal")
    notebook.page.keyboard.press("Tab")
    notebook.page.locator(".jp-Completer-item", has_text="salary").click()
    expect(notebook.cell(1).locator(".cm-content")).to_contain_text("s.name, s.salary")
    notebook.page.keyboard.type(", lpad")
    notebook.page.keyboard.press("Shift+Tab")
    expect(notebook.page.locator(".jp-Tooltip")).to_contain_text("lpad(")


def test_the_kernel_of_hive_4_compares_itself_with_the_others(open_notebook):
    query = "SELECT name FROM samples.staff ORDER BY bonus DESC, name LIMIT 1"
    notebook = open_notebook([query, f"%%hive --versions\n{query}"], kernel="hive4").run_all()
    expect(notebook.seen(0, VALUES)).to_have_text(["Carmen"])
    expect(notebook.output(1).locator(".hq-mark")).to_have_text(["Amara", "Carmen"])
    expect(notebook.output(1)).to_contain_text("NULL is the largest value")
