"""A pasted plan, and a server's progress, in JupyterLab."""

from playwright.sync_api import expect

from tests.remote.stand_in import StandIn
from tests.remote.test_pasted_plans import FOOTER, JOIN, PROMPT, boxed


def test_a_tez_plan_pasted_from_beeline_and_a_running_job(open_notebook, request):
    server = StandIn()
    request.addfinalizer(server.stop)
    pasted = "\n".join([PROMPT, *boxed(JOIN["short"].split("\n")), FOOTER])
    notebook = open_notebook([pasted, f"!connect {server.url}", ""]).run_all()
    notebook.output(0).get_by_role("button", name="Map Join").click()
    expect(notebook.output(0).locator(".hq-card")).to_contain_text("Inner Join")

    server.is_busy = True
    server.vertices = [
        ["Map 1 ..........", "container", "SUCCEEDED", "12", "12", "0", "0", "0", "0"],
        ["Map 3 ....", "container", "RUNNING", "240", "96", "32", "112", "1", "0"],
        ["Reducer 2 ", "container", "INITIALIZING", "-1", "0", "0", "-1", "0", "0"],
    ]
    notebook.type_in(2, "SELECT 1")
    notebook.page.keyboard.press("ControlOrMeta+Enter")
    expect(notebook.output(2)).to_contain_text("96 of 240 tasks done, 32 running, 1 failed attempt")
    for theme in ("light", "dark"):
        notebook.use_theme(theme)
        notebook.screenshot(f"progress-{theme}", notebook.cell(2))
    notebook.command("notebook:interrupt-kernel")
    expect(notebook.output(2)).to_contain_text("The server cancelled this statement")
