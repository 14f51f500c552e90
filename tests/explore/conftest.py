import pytest

from hive_kernel.explore.models.trials import Snapshot
from tests.notebook.conftest import cell, sampled, shell

__all__ = ["cell", "sampled", "shell"]


@pytest.fixture
def snapshot(sampled):
    return Snapshot(sampled.environment)
