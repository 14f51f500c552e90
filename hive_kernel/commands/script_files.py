"""Reading a script from a file, for SOURCE, `%hive -f` and `hiveql`."""

from __future__ import annotations

import os
from pathlib import Path

from hive_kernel.errors import ExecutionError
from hive_kernel.memory.shortage import within_memory
from hive_kernel.warehouse.locations import location_of, path_in


@within_memory()
def read_script(name: str, *, pipes_too: bool = False) -> str:
    """`name` is a path or a `file:` URI. A pipe or a device is read only on request, as it may never end."""
    path = path_in(Path(), location_of(name, local=True))
    if not (pipes_too or os.path.isfile(path)):  # noqa: PTH113 - Path.is_file() may raise
        hint = "The path takes no quotes." if name.startswith(("'", '"')) else f"Paths start from {Path.cwd()}."
        raise ExecutionError(f"File: {name} is not a file.", hint=hint)
    try:
        return decoded_script(path.read_bytes(), name)
    except OSError as error:
        raise ExecutionError(f"Could not open input file for reading. ({name}: {error.strerror})") from None


def decoded_script(script: bytes, name: str) -> str:
    try:
        return script.decode().replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise ExecutionError(f"{name} is not in UTF-8.", hint="Save it again with that encoding.") from None
