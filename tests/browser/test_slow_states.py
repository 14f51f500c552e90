"""Live outputs on a slow machine or network. Each delay lasts until the test ends it, so none depends on speed."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.outputs import LIVE, Outputs

CELLS = {name: LIVE[name] for name in ("joins", "pager", "plan")}
KERNEL = "window.jupyterapp.shell.currentWidget.sessionContext.session.kernel"
WAITING = "Waiting for the kernel"
ANYWIDGET_LIMIT_MS = 2000


class Slow:
    def __init__(self, notebook):
        self.notebook, self.page, self.outputs = notebook, notebook.page, Outputs(notebook.page, CELLS)

    def hold(self, what):
        self.page.evaluate("what => slowness.hold(what)", what)

    def release(self, what):
        self.page.evaluate("what => slowness.release(what)", what)

    def run_with_late_scripts(self):
        self.hold("scripts")
        self.notebook.run_all()
        self.page.wait_for_function("count => slowness.waiting.scripts.length === count", arg=len(CELLS))
        # Timers fire in order, so anywidget's has when this one does.
        self.page.evaluate("ms => new Promise(done => AbortSignal.timeout(ms).onabort = done)", ANYWIDGET_LIMIT_MS + 1)

    def disconnect(self):
        self.page.evaluate("slowness.disconnect()")

    def reconnect(self):
        """It ends once the kernel has answered whatever the page asked on reconnecting."""
        self.release("connections")
        self.page.wait_for_function(f"{KERNEL}.connectionStatus === 'connected'")
        self.page.evaluate(f"{KERNEL}.requestCommInfo({{}}).then(() => null)")

    def expect_right_answers(self):
        self.outputs.expect_live()
        self.outputs.choose("FULL", 3)
        self.outputs["plan"].get_by_role("switch", name="Aggregate on mappers").click()
        self.outputs.expect_text("plan", "Before")
        self.outputs["plan"].get_by_role("tab", name="Rows").click()
        self.outputs.expect_text("plan", "has not been run")
        expect(self.page.locator(".hq-waiting, .hq-debugger[aria-busy=true]")).to_have_count(0)


@pytest.fixture
def slow(open_notebook):
    notebook = open_notebook(list(CELLS.values()))
    script = Path(__file__).with_name("slowness.js").read_text(encoding="utf-8")
    notebook.page.add_init_script(script)
    notebook.page.evaluate(f"() => {{ {script} }}")
    return Slow(notebook)


def test_a_script_that_starts_late_still_hears_its_kernel(slow):
    slow.run_with_late_scripts()
    slow.outputs.expect_stills()
    slow.release("scripts")
    slow.expect_right_answers()


@pytest.mark.parametrize("ending", ["restartKernel", "shutdown"])
def test_a_script_that_starts_after_its_kernel_has_ended_leaves_the_still(slow, ending):
    slow.run_with_late_scripts()
    slow.page.evaluate(f"window.jupyterapp.shell.currentWidget.sessionContext.{ending}()")
    slow.release("scripts")
    slow.page.wait_for_function("count => slowness.started === count", arg=len(CELLS))
    expect(slow.page.locator(".hq-live")).to_have_count(1)  # It is drawn, out of sight.
    slow.outputs.expect_stills()


def test_a_picture_says_when_it_is_behind_its_controls(slow):
    outputs = slow.outputs
    slow.notebook.run_all()
    outputs.expect_live()
    slow.hold("messages")
    outputs.ask("LEFT", 2)
    outputs["plan"].get_by_role("switch", name="Aggregate on mappers").click()
    for name in CELLS:
        outputs.expect_text(name, WAITING)
    outputs.ask("RIGHT", 4)
    slow.notebook.screenshot("states-waiting")
    slow.release("messages")
    outputs.expect_chosen("RIGHT", 4)
    outputs.expect_text("plan", "Before")
    expect(slow.page.locator(".hq-waiting")).to_have_count(0)
    outputs.expect_live()


def test_a_reload_shows_stills_until_a_slow_kernel_answers(slow):
    def reload():
        slow.hold("messages")
        slow.notebook.save_and_reload()
        # JupyterLab gives up on its first request for the widgets, and asks in another way.
        slow.page.wait_for_function("slowness.asked.includes('comm_info_request')")
        slow.outputs.expect_stills()
        slow.release("messages")

    slow.notebook.run_all()
    slow.outputs.come_back(reload)
    slow.expect_right_answers()


def test_controls_go_with_the_connection_and_come_back_only_if_nothing_was_lost(slow):
    outputs = slow.outputs
    slow.notebook.run_all()
    outputs.expect_live()
    slow.disconnect()
    outputs.expect_stills()
    slow.reconnect()
    slow.expect_right_answers()

    slow.hold("messages")
    outputs.ask("LEFT", 2)
    outputs["plan"].get_by_role("tab", name="Play").click()
    slow.disconnect()
    outputs.expect_stills()
    slow.reconnect()
    outputs.expect_stills()
    outputs.expect_chosen("FULL", 3)
