import pytest

from hive_kernel import HiveError
from hive_kernel.core.versions import Version


@pytest.fixture
def on_each(session):
    """Runs a script as 2.3, 3.1 and 4 in turn, on one warehouse, and gives the three outputs or errors' headlines."""

    def answer(version, script):
        try:
            return session.sql(f"SET hive_kernel.version={version}; {script}").to_text()
        except HiveError as error:
            return error.headline

    return lambda script: [answer(version, script) for version in Version]
