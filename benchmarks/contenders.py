"""The engines under test, each in its own process, and where need be in its own environment."""

from __future__ import annotations

import json
import math
import os
import subprocess
import sys
import tempfile
import venv
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

DATA = Path(os.environ.get("HIVE_BENCHMARK_DATA") or Path(__file__).parent / "data").resolve()
# JupySQL fails to load beside PySpark, so each has an environment to itself.
PEERS = {"jupysql": ["jupysql", "duckdb", "duckdb-engine", "ipython", "pandas"], "spark": ["pyspark"]}


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    row_count: int
    rows: Sequence[Sequence[Any]]

    def agrees_with(self, other: Run) -> bool:
        """Engines round averages and quotients at different digits."""
        cells = ([cell for row in run.rows for cell in row] for run in (self, other))
        return self.row_count == other.row_count and all(map(_same, *cells))


def _same(first: Any, second: Any) -> bool:
    try:
        return math.isclose(float(first), float(second), rel_tol=1e-6, abs_tol=1e-6)
    except (TypeError, ValueError):
        return str(first) == str(second)


def python_with(peer: str) -> str:
    """The interpreter of a peer's environment, which is made on first use."""
    folder = DATA / "environments" / peer
    python, finished = folder / "bin" / "python", folder / "finished"
    if not finished.exists():
        venv.create(folder, clear=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[peer]], check=True)
        finished.touch()
    return str(python)


class Contender:
    """`engine` is one of those in worker.py. Its working directory is an empty folder."""

    def __init__(self, engine: str, setup: Sequence[str] = (), python: str = sys.executable, **variables: str) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._process = subprocess.Popen(
            [python, Path(__file__).with_name("worker.py"), engine, self._folder.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=self._folder.name,
            env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1", **variables},
            encoding="utf-8",
        )
        for statement in setup:
            self.run(statement)

    def run(self, statement: str) -> Run:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(statement), file=self._process.stdin, flush=True)
        if not (reply := self._process.stdout.readline()):
            raise RuntimeError(f"The engine stopped on: {statement[:200]}")
        return Run(*json.loads(reply))

    def first_run(self, statement: str) -> Run:
        """Our engine's run with no decoded column in its cache."""
        self.run("FORGET")
        return self.run(statement)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
        self._folder.cleanup()
