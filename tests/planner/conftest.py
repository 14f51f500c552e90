import pytest

from hive_kernel import Session


@pytest.fixture(scope="package")
def samples_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("samples")


@pytest.fixture
def samples(samples_folder):
    """A session of its own in the database of samples."""
    with Session(samples_folder) as session:
        session.sql("USE samples")
        yield session
