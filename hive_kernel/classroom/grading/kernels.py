"""A kernel that runs one learner's code, and is killed when it is no longer wanted."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import KernelManager

from hive_kernel.warehouse.confinement import CONFINEMENT_VARIABLE

_POLL_SECONDS = 0.2


class KernelLostError(Exception):
    """The kernel died or took too long, and must be closed."""


class _OwnPython(KernelSpecManager):
    """A kernel's name is the module that this Python runs, whatever kernels are installed."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return KernelSpec(argv=[sys.executable, "-m", kernel_name, "-f", "{connection_file}"])


class Kernel:
    """It works in `home/work`, and keeps its warehouse, profile and temporary files beside that."""

    def __init__(self, home: Path, *, is_hive: bool) -> None:
        variables = {name: value for name, value in os.environ.items() if not name.startswith("HIVE_KERNEL_")}
        variables["HIVE_KERNEL_WAREHOUSE"] = str(home / "work" / "hive-warehouse")
        variables |= dict.fromkeys(["IPYTHONDIR", "TMPDIR", CONFINEMENT_VARIABLE], str(home))
        self._manager = KernelManager(
            kernel_name="hive_kernel.kernel" if is_hive else "ipykernel_launcher", kernel_spec_manager=_OwnPython()
        )
        self._manager.start_kernel(
            cwd=str(home / "work"), env=variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        self._client = self._manager.client()
        # Outputs are not listened to, so no amount of them fills this process.
        self._client.start_channels(iopub=False, stdin=False, hb=False, control=False)

    def run(self, code: str, seconds: float) -> None:
        """Run a cell as its notebook would. An error in it is passed over."""
        self._request(code, seconds)

    def evaluate(self, python: str, expression: str, seconds: float) -> str | None:
        """Run Python in either kind of kernel, and give an expression's `repr`, or None if it raises."""
        reply = self._request(python, seconds, silent=True, user_expressions={"value": expression})
        text: str | None = reply.get("user_expressions", {}).get("value", {}).get("data", {}).get("text/plain")
        return text

    def close(self) -> None:
        self._client.stop_channels()
        self._manager.shutdown_kernel(now=True)

    def _request(self, code: str, seconds: float, **options: Any) -> Any:
        deadline = time.monotonic() + seconds
        self._client.execute(code, allow_stdin=False, stop_on_error=False, **options)
        while time.monotonic() < deadline:
            with suppress(Empty):
                return self._client.get_shell_msg(timeout=_POLL_SECONDS)["content"]
            if not self._manager.is_alive():
                raise KernelLostError("ended its kernel")
        raise KernelLostError("ran out of time")
