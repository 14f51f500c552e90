"""A pytest plugin for testing HiveQL. pytest loads it in every run, so the engine is imported only by the fixture."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from hive_kernel.testing.runner import Runner


@pytest.fixture
def hive_version() -> str:
    """The Hive that `hiveql` is. Override it, or parametrize a test by it."""
    return "2.3"


@pytest.fixture
def hiveql(hive_version: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Runner]:
    """Runs HiveQL on an empty warehouse that only this test has."""
    from hive_kernel.session import Session
    from hive_kernel.testing.runner import Runner

    with Session(tmp_path_factory.mktemp("warehouse"), samples=False, hive=hive_version) as session:
        yield Runner(session)
