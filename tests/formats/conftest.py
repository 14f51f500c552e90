import pytest

from hive_kernel.core.context import Context
from hive_kernel.core.settings import Settings


@pytest.fixture
def context():
    return Context(Settings())


@pytest.fixture
def load(session, tmp_path):
    """Makes table `t` over a file with these contents, and gives the result of selecting all of it."""

    def run(definition, contents, name="data.csv"):
        (tmp_path / "t").mkdir()
        (tmp_path / "t" / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        definition, word, properties = definition.partition("TBLPROPERTIES")
        location = f"LOCATION '{(tmp_path / 't').as_uri()}'"
        session.sql(f"CREATE EXTERNAL TABLE t {definition} {location} {word} {properties}")
        return session.sql("SELECT * FROM t")

    return run
