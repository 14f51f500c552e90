"""JupyterLab as a user of the wheel has it, outside the checkout, and the extension that comes with that."""

import json
import shutil
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect

from tests.browser.server import running_lab

SALES = """\
CREATE TABLE sales (item STRING, price DECIMAL(6,2), tags STRING)
PARTITIONED BY (day STRING) STORED AS ORC;

INSERT INTO sales PARTITION (day = '2024-03-01')
VALUES ('sencha', 4.5, 'tea,green'), ('assam', 3.2, 'tea'), ('chai', NULL, '');
ALTER TABLE sales ADD PARTITION (day = '2024-03-02');"""
QUERY = """\
-- The dearest item for each tag
SELECT tag, max(price) AS dearest
FROM sales LATERAL VIEW explode(split(tags, ',')) t AS tag
WHERE day = '2024-03-01' AND price IS NOT NULL
GROUP BY tag;"""

# The theme's variable whose colour each piece of highlighted text has.
COLOURS = """editor => {
  const names = ["keyword", "builtin", "def", "string", "string-2", "number", "comment", "meta", "variable-2"];
  const probe = editor.closest(".cm-editor").appendChild(document.createElement("i"));
  const look = (node) => getComputedStyle(node).color + (getComputedStyle(node).fontWeight > 400);
  const byLook = new Map(names.map((name) => {
    probe.style = `color: var(--jp-mirror-editor-${name}-color); font-weight: ${name === "keyword" ? 700 : 400}`;
    return [look(probe), name];
  }));
  probe.remove();
  const spans = [...editor.querySelectorAll(".cm-line span")];
  return Object.fromEntries(spans.map((span) => [span.textContent, byLook.get(look(span))]));
}"""


@pytest.fixture(scope="module")
def lab_server(browser, installed, tmp_path_factory):
    with running_lab(tmp_path_factory.mktemp("lab"), installed.program("python"), installed.variables) as server:
        yield server


class Panel:
    def __init__(self, notebook):
        notebook.command("hiveql-notebook:show-tables")
        self.node = notebook.page.locator("#hiveql-tables")
        self.status = self.node.locator(".hiveql-status")
        self.preview = self.node.get_by_role("region", name="Preview")

    def row(self, label):
        return self.node.get_by_role("treeitem", name=label, exact=True)

    def press(self, label, button):
        self.row(label).hover()
        self.row(label).get_by_title(button).click()


def colours(part, once):
    """Waits until the word `once` is highlighted."""
    expect(part.locator(".cm-line span").get_by_text(once, exact=True).first).to_be_visible()
    return part.locator(".cm-content").evaluate(COLOURS)


def test_a_first_session(open_notebook, installed, lab_server):
    notebook = open_notebook(
        [
            "%%python\nimport hive_kernel, pathlib\n"
            "pathlib.Path('zips.csv').write_text('zip,town\\n01234,Ayr\\n')\nprint(hive_kernel.__file__)",
            "%import_file zips.csv",
            "EXPLAIN SELECT dept_id, count(*) FROM samples.staff GROUP BY dept_id",
            "%explore buckets",
            "%%exercise 1.1\nSELECT 1",
        ]
    ).run_all()
    page = notebook.page
    assert notebook.errors() == []
    expect(notebook.output(0)).to_contain_text(str(installed.path("purelib")))
    expect(notebook.output(1).get_by_role("cell", name="01234")).to_be_visible()
    expect(notebook.output(2).get_by_role("tab").first).to_be_visible()
    even = notebook.output(3).get_by_role("img", name="10 in each")
    expect(even).to_be_visible()
    notebook.output(3).get_by_role("button", name="Hive 3 (Murmur3)").click()
    expect(even).to_have_count(0)
    expect(notebook.output(4)).to_contain_text("Exercise 1.1")
    expect(Panel(notebook).row("zips")).to_be_visible()
    notebook.screenshot("wheel-first-session")

    notebook.command("launcher:create")
    cards = page.locator('.jp-LauncherCard[data-category="Notebook"]')
    expect(cards.filter(has_text="HiveQL")).to_have_text(["HiveQL", "HiveQL 3.1", "HiveQL 4"])
    cards.filter(has_text="HiveQL 4").click()
    page.wait_for_function("window.jupyterapp.shell.currentWidget?.sessionContext?.kernelDisplayName === 'HiveQL 4'")
    notebook.wait_for_kernel()
    untitled = page.locator(".jp-NotebookPanel").last
    untitled.locator(".cm-content").fill("SELECT version()")
    page.keyboard.press("Shift+Enter")
    expect(untitled.get_by_role("cell")).to_contain_text("4.0.1")


def test_browsers_ask_again_for_the_extensions_files(lab_server):
    with urlopen(f"{lab_server.url}lab/extensions/hiveql-notebook/panel.js?token={lab_server.token}") as response:
        assert response.headers["Cache-Control"] == "no-cache"


def test_highlighting_in_the_kernel_and_in_a_file(open_notebook, lab_server):
    script = (
        "dfs -ls /data/*;\nSET who=it's;\n"
        "SELECT /*+ MAPJOIN(d) */ nvl(s.date, 10L), size, 'a\\'; -- b\nc', `from`, ${hivevar:n}, NULL -- why\n"
        "FROM t DISTRIBUTE BY CAST(x AS TINYINT)"
    )
    notebook = open_notebook([script, "%%python\nimport os", "%%hive --chart bar\nSHOW TABLES"])
    expected = {
        **dict.fromkeys(["dfs", "SET", "SELECT", "FROM", "DISTRIBUTE", "BY", "CAST", "AS"], "keyword"),
        "/*+ MAPJOIN(d) */": "meta",
        "nvl": "def",
        "10L": "number",
        "'a\\'; -- b": "string",
        "c'": "string",
        "`from`": "string-2",
        "${hivevar:n}": "variable-2",
        "NULL": "keyword",
        "-- why": "comment",
        "TINYINT": "builtin",
    }
    assert colours(notebook.cell(0), once="DISTRIBUTE") == expected
    assert colours(notebook.cell(1), once="import")["import"] == "keyword"
    assert colours(notebook.cell(2), once="SHOW")["--chart bar"] == "meta"

    (lab_server.root / "report.hql").write_text(script)
    notebook.command("docmanager:open", path="report.hql")
    assert colours(notebook.page.locator(".jp-FileEditor"), once="DISTRIBUTE") == expected


def test_without_the_extension_cells_are_highlighted_as_sql(open_notebook):
    notebook = open_notebook(["SELECT 1"])
    for extension in "hiveql-notebook", "jupysql-plugin":  # The second makes every cell Python.
        notebook.page.route(f"**/extensions/{extension}/**", lambda route: route.abort())
    notebook.save_and_reopen()
    expect(notebook.cell(0).locator(".cm-content")).to_have_attribute("data-language", "sql")
    expect(notebook.run_all().output(0)).to_contain_text("1 row")


def test_a_python_notebook(open_notebook):
    cells = ["%load_ext hive_kernel", "# why\n%%exercise 1.1\nSELECT 1", "MSCK = lambda: 1", "%%hive\nMSCK"]
    notebook = open_notebook(cells, kernel="python3")
    assert colours(notebook.cell(1), once="SELECT")["SELECT"] == "keyword"
    assert colours(notebook.cell(3), once="MSCK")["MSCK"] == "keyword"
    assert colours(notebook.cell(2), once="lambda").get("MSCK") != "keyword"
    notebook.cell(2).locator(".cm-content").click()
    notebook.page.keyboard.press("ControlOrMeta+Home")
    notebook.page.keyboard.insert_text("%%hive\n")
    assert "lambda" not in colours(notebook.cell(2), once="MSCK")
    notebook.page.keyboard.press("ControlOrMeta+z")
    assert colours(notebook.cell(2), once="lambda")["lambda"] == "keyword"

    panel = Panel(notebook)
    expect(panel.status).to_contain_text("%load_ext hive_kernel")
    notebook.page.screenshot(path=notebook.screenshot("panel-not-loaded"))
    notebook.cell(0).locator(".cm-content").press("Shift+Enter")
    expect(panel.row("samples")).to_be_visible()
    expect(notebook.cell(0).locator(".jp-InputPrompt")).to_have_text("[1]:")  # The panel's questions are not counted.

    notebook.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(panel.status).to_contain_text("%load_ext hive_kernel")
    expect(panel.row("samples")).to_have_count(0)
    notebook.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    expect(panel.status).to_contain_text("no kernel")
    notebook.command("docmanager:save")
    notebook.command("application:close-all")
    expect(panel.status).to_contain_text("Open a notebook")


def test_the_panel_by_mouse_and_by_keyboard(open_notebook, lab_server, request):
    """Its picture `panel-light` is the manual's `docs/images/panel.png`."""
    (warehouse := lab_server.root / "hive-warehouse").mkdir()
    request.addfinalizer(lambda: shutil.rmtree(warehouse))
    notebook = open_notebook([SALES, QUERY, ""])
    page, panel = notebook.page, Panel(notebook)
    expect(panel.row("No tables")).to_be_visible()
    notebook.run_all()
    panel.row("sales").click()
    panel.row("Partitions").click()
    panel.press("day=2024-03-01", "Preview rows")
    expect(panel.preview.locator("th")).to_have_text(["item", "price", "tags", "day"])
    expect(panel.preview).to_contain_text("3 rows")
    page.set_viewport_size({"width": 1080, "height": 640})
    for theme in ("dark", "light"):
        notebook.use_theme(theme)
        path = notebook.screenshot(f"panel-{theme}")
        panel.row("day=2024-03-01").hover()
        page.screenshot(path=path)

    notebook.type_in(2, "SELECT ")
    panel.press("price decimal(6,2)", "Insert")
    expect(notebook.cell(2).locator(".cm-content")).to_be_focused()
    page.keyboard.type(" FROM ")
    notebook.command("hiveql-notebook:show-tables")
    expect(panel.row("price decimal(6,2)")).to_be_focused()
    for key in ("End", "ArrowRight"):
        page.keyboard.press(key)
    expect(panel.row("departments")).to_be_visible()
    for key in ("ArrowDown", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    expect(panel.row("departments")).to_have_count(0)
    for key in ("Home", "ArrowDown", "Space"):
        page.keyboard.press(key)
    expect(panel.preview.locator("code")).to_have_text("SELECT * FROM default.sales LIMIT 20")
    expect(panel.preview).to_contain_text("3 rows")
    page.keyboard.press("Enter")
    expect(notebook.cell(2).locator(".cm-content")).to_have_text("SELECT price FROM default.sales")
    page.keyboard.press("Shift+Enter")
    expect(notebook.output(2)).to_contain_text("3 rows")
    expect(panel.preview).to_contain_text("A cell has run since")


def test_the_panel_waits_for_a_cell_and_keeps_text_as_text(open_notebook, lab_server):
    markup, gate = "<img src=x onerror=alert(1)>", lab_server.root / "gate"
    notebook = open_notebook(
        [
            f"CREATE TABLE t (`{markup}` STRING) PARTITIONED BY (p STRING);"
            f"INSERT INTO t PARTITION (p='<b>') VALUES ('{markup}')",
            f"%%python\nimport os, time\nwhile not os.path.exists({json.dumps(str(gate))}): time.sleep(0.05)\n1 / 0",
        ]
    )
    panel = Panel(notebook)
    notebook.cell(0).locator(".cm-content").press("Shift+Enter")
    expect(panel.row("t")).to_be_visible()
    notebook.cell(1).locator(".cm-content").press("Shift+Enter")
    expect(panel.status).to_contain_text("busy")
    panel.row("t").click()
    panel.press("t", "Preview rows")
    expect(panel.preview).to_contain_text("Waiting for the kernel")
    gate.touch()  # The cell fails, and the kernel drops the requests behind it.
    expect(panel.preview.locator("td")).to_have_text([markup, "<b>"])
    expect(panel.row(f"{markup} string")).to_be_visible()
    expect(panel.status).to_be_empty()
    expect(panel.node.locator("img")).to_have_count(0)
