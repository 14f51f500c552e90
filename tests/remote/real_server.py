"""A real HiveServer2 on loopback. Its jars are fetched into the user's cache the first time."""

import os
import shutil
import socket
from collections.abc import Callable
from contextlib import contextmanager
from typing import NamedTuple

import pytest

from tests.oracle.reference_hive import ReferenceHive


class RealServer(NamedTuple):
    hive: str
    port: int
    http_port: int
    stop: Callable[[], None]

    @property
    def url(self):
        return f"jdbc:hive2://127.0.0.1:{self.port}/default?hive.execution.engine=tez"


@contextmanager
def running_server(hive):
    if not (shutil.which("mvn") and (os.environ.get("JAVA8_HOME") or shutil.which("micromamba"))):
        refuse = pytest.fail if os.environ.get("REQUIRE_HIVE") else pytest.skip
        refuse("HiveServer2 needs Maven, and a JDK 8 in JAVA8_HOME or else micromamba")
    with ReferenceHive(hive=hive, timeout=300) as process:
        process.sql("USE default")  # It takes seconds to start, in which a free port might be taken.
        with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
            ports = first.getsockname()[1], second.getsockname()[1]
        process.serve(*ports)
        yield RealServer(hive, *ports, process.close)
