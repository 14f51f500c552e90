"""Run Python that can write only under one folder and its working directory, and can start no program.

python confined_python.py FOLDER [-u] (SCRIPT | -c CODE | -m MODULE) [ARGUMENT ...]
"""

from __future__ import annotations

import os
import runpy
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_STARTS_A_PROGRAM = ("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile")
# The audit events that change a file, each with the number of its first arguments that are paths.
_CHANGES = {
    **dict.fromkeys(["os.remove", "os.rmdir", "os.mkdir", "os.truncate", "os.chmod", "os.chown", "os.utime"], 1),
    **dict.fromkeys(["shutil.rmtree", "sqlite3.connect"], 1),
    **dict.fromkeys(["os.rename", "os.link", "os.symlink"], 2),
}


def _audit(folders: Sequence[Path], event: str, arguments: tuple[Any, ...]) -> None:
    if event in _STARTS_A_PROGRAM:
        raise PermissionError("A script in an exercise cannot start a program")
    count = 1 if event == "open" and arguments[2] & _WRITING else _CHANGES.get(event, 0)
    for name in arguments[:count]:
        if isinstance(name, int) or name == os.devnull:
            continue
        if not any(map(Path(os.fsdecode(name)).resolve().is_relative_to, folders)):
            raise PermissionError(f"A script in an exercise cannot change {os.fsdecode(name)}")


def main(root: str, *words: str) -> None:
    first, *rest = words[1:] if words[0] == "-u" else words
    sys.addaudithook(partial(_audit, [Path(root), Path.cwd()]))
    sys.path.insert(0, "" if first in ("-c", "-m") else str(Path(first).resolve().parent))
    sys.argv = [first, *(rest[1:] if first in ("-c", "-m") else rest)]
    if first == "-c":
        exec(rest[0], {"__name__": "__main__"})
    elif first == "-m":
        runpy.run_module(rest[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(first, run_name="__main__")


if __name__ == "__main__":
    main(*sys.argv[1:])
