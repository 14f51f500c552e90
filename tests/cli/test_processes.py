"""`hiveql` as a program: in a pipeline, and at a terminal."""

import signal
import stat
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

from tests.remote.stand_in import StandIn

if sys.platform == "win32":  # A mark would come too late: there pexpect has no `spawn` to subclass.
    pytest.skip("Windows has no pty and no SIGINT to send", allow_module_level=True)

HIVEQL = str(Path(sys.executable).with_name("hiveql"))
MANY_ROWS = "SELECT posexplode(split(space(300000), ' '))"
UP = "\x1b[A"


@pytest.mark.parametrize(
    ("disturb", "status", "said"),
    [
        (lambda process: process.stdout.close(), 141, b""),
        (lambda process: (process.send_signal(signal.SIGINT), process.stdout.read()), 130, b"Interrupted\n"),
    ],
    ids=["closed pipe", "Ctrl-C"],
)
def test_a_disturbed_script_stops_with_no_traceback(disturb, status, said):
    command = [HIVEQL, "-S", "-e", f"{MANY_ROWS}; CREATE TABLE never (a INT)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"0\t\n"
        disturb(process)
        assert (process.stderr.read(), process.wait()) == (said, status)
    assert not list(Path().rglob("never"))


class Terminal(pexpect.spawn):
    def __init__(self):
        super().__init__(HIVEQL, encoding="utf-8", timeout=60, dimensions=(40, 120))
        self.delaybeforesend = None

    def at_prompt(self, text="hive>"):
        self.expect_exact("\x1b[?2004h")  # The prompt has the terminal now, and takes keys.
        self.expect_exact(text)

    def enter(self, keys, answer, prompt="hive>"):
        self.send(keys)
        self.expect(answer)
        self.at_prompt(prompt)


@pytest.fixture(autouse=True)
def plain_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")


def test_a_conversation_at_the_prompt():
    with Terminal() as terminal:
        terminal.at_prompt()
        terminal.enter("SELECT 6 * 7,\r'a;\rb';\r", r"42\ta;\r\nb\r\nTime taken")
        terminal.enter("SELEC 1;\r", "Did you mean select")
        terminal.send("DROP DATABASE half typed\x03")
        terminal.at_prompt()
        terminal.send(f"{MANY_ROWS};\r")
        terminal.expect_exact("OK\r\n0\t")
        terminal.enter("\x03", "Interrupted")
        terminal.enter("SET hive.cli.print.current.db=true; USE samples;\r", "OK", "hive (samples)>")
        terminal.send("SELECT count(*) * 1111 FROM depa\t")
        terminal.expect("rtments")
        terminal.enter(";\r", "5555", "hive (samples)>")
        terminal.enter("lpad?\r", r"lpad\(", "hive (samples)>")
        terminal.send("quit\r")
        terminal.expect(pexpect.EOF)
    assert terminal.exitstatus == 0


def test_history_outlives_the_program_and_holds_no_password():
    server, history = StandIn(password="hunter2"), Path(".hiveql_history")
    remote = f"hive (127.0.0.1:{server.server_address[1]}/default)>"
    with Terminal() as terminal:
        terminal.at_prompt()
        terminal.enter(f"!connect {server.url} ann hunter2\r", "takes no password")
        terminal.send(f"!connect {server.url} ann\r")
        terminal.expect("Password for ann")
        terminal.send("hunter2\r")
        terminal.expect("Connected to Apache Hive")
        assert "hunter2" not in terminal.before
        terminal.at_prompt(remote)
        terminal.enter("!close\r", "Closed the connection")
        terminal.enter("SELECT 6 *\r7;\r", r"42\r\nTime")
        terminal.sendeof()
        terminal.expect(pexpect.EOF)
    server.stop()
    assert "hunter2" not in history.read_text()
    assert stat.S_IMODE(history.stat().st_mode) == 0o600
    with Terminal() as terminal:
        terminal.at_prompt()
        terminal.send(UP)
        terminal.expect("7;")
        terminal.enter("\r", r"42\r\nTime")


@pytest.mark.parametrize(("rule", "time"), [("CST-8", b"08:00\n"), ("IST-5:30", b"05:30\n")])
def test_the_systems_zone_may_be_a_rule_with_no_name(monkeypatch, rule, time):
    monkeypatch.setenv("TZ", rule)
    assert subprocess.check_output([HIVEQL, "-S", "-e", "SELECT from_unixtime(0, 'HH:mm')"]) == time
