import pytest

from hive_kernel.cli import main


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Keeps the user's own .hiverc, history and warehouse out of it."""
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("HIVE_CONF_DIR", "HIVE_KERNEL_WAREHOUSE", "HIVE_KERNEL_PASSWORD"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def hiveql(capsys):
    """Runs the command in this process, and gives its status, its output and its messages."""

    def run(*arguments):
        try:
            status = main(arguments)
        except SystemExit as refusal:
            status = refusal.code
        return status, *capsys.readouterr()

    return run
