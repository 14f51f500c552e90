import pytest

from tests.remote.stand_in import StandIn


@pytest.fixture(autouse=True)
def no_password_and_no_proxy(monkeypatch):
    monkeypatch.delenv("HIVE_KERNEL_PASSWORD", raising=False)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def serve():
    """Starts a stand-in server with the given options."""
    started = []
    yield lambda **options: started.append(StandIn(**options)) or started[-1]
    for server in started:
        server.stop()


@pytest.fixture
def hive(serve, session):
    """A stand-in server that `session` is connected to, with nothing yet in its records."""
    server = serve()
    session.connect(server.url)
    server.statements.clear()
    server.polled.clear()
    return server
