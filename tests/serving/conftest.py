import compileall
import re
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from tests.cli.conftest import hiveql, own_home  # noqa: F401
from tests.oracle.replay import TIMEZONE
from tests.serving.client import Client

SECRET = "a-secret-of-the-owners"


class Server(NamedTuple):
    url: str
    port: int
    password: str | None
    home: Path  # its working directory
    process: subprocess.Popen

    def connect(self, **options):
        """A client with a session."""
        client = Client(self.port, self.password or "any")
        opened = client.open(**options)
        assert opened.status.statusCode == 0, opened.status.errorMessage
        return client

    def workers(self):
        """The sessions' processes, which are the children of its fork server."""
        return [worker for child in psutil.Process(self.process.pid).children() for worker in child.children()]

    @property
    def messages(self):
        return (self.home / "messages").read_text()


@contextmanager
def serving(installed, home, *arguments, **variables):
    """`hiveql serve`, from the installed wheel."""
    compileall.compile_dir(installed.path("purelib"), quiet=1)  # Or each server might compile it all again.
    command = [installed.program("hiveql"), "serve", "--port", "0", "--warehouse", "warehouse", *arguments]
    variables = {**installed.variables, "TZ": TIMEZONE, "OWNERS_SECRET": SECRET, **variables}
    with (
        (home / "messages").open("w") as messages,
        subprocess.Popen(
            command, cwd=home, env=variables, stdout=subprocess.PIPE, stderr=messages, text=True
        ) as process,
    ):
        try:
            url = process.stdout.readline().strip()
            parts = re.fullmatch(r"jdbc:hive2://127\.0\.0\.1:(\d+)/default(?:;user=hive;password=(\w+))?", url)
            assert parts, (home / "messages").read_text()
            server = Server(url, int(parts[1]), parts[2], home, process)
            yield server
        finally:
            process.terminate()
    assert "Traceback" not in server.messages


@pytest.fixture(scope="session")
def server(installed, tmp_path_factory):
    """One with the default options, which tests share."""
    with serving(installed, tmp_path_factory.mktemp("served")) as started:
        yield started


@pytest.fixture
def serve(installed, tmp_path):
    """Starts a server of the test's own."""
    with ExitStack() as stack:
        yield lambda *arguments, **variables: stack.enter_context(serving(installed, tmp_path, *arguments, **variables))


@pytest.fixture
def client(server):
    with server.connect() as connected:
        yield connected
