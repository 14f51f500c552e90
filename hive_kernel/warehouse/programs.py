"""Which programs `!command` and TRANSFORM may start in a throwaway warehouse: those that change nothing outside it.

No system-wide sandbox exists on all three systems. So a program is either a filter that cannot write to a file, or
Python, which runs under an audit hook. This guards against accidents, and not against an attacker.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from importlib.metadata import packages_distributions
from pathlib import Path

from hive_kernel.errors import UnsupportedError

_FILTERS = ("cat", "cut", "echo", "grep", "head", "ls", "pwd", "rev", "tac", "tail", "tr", "wc")
# These can write to a file that an argument names.
_FILTERS_WITH_SHORT_OPTIONS = ("sort", "uniq")
_SHORT_OPTION = re.compile(r"-[cdfiknru\d,.]+")
_SYSTEM_FOLDER = re.compile(r"^(/usr)?/bin/")
_PYTHON = re.compile(r"python[\d.]*(\.exe)?")
_SHELL_SYNTAX = re.compile(r"[;&<>`$%^()\n]")
_PURE_MODULES = (
    "base64",
    "binascii",
    "html",
    "json",
    "math",
    "statistics",
    "string",
    "textwrap",
    "unicodedata",
    "zlib",
)
_LAUNCHER = Path(__file__).with_name("confined_python.py")


def confined_command(words: Sequence[str], root: Path) -> list[str]:
    """The command to start in place of a TRANSFORM's own."""
    name, *arguments = words or [""]
    launcher = [sys.executable, "-B", "-P", str(_LAUNCHER), str(root)]
    if _PYTHON.fullmatch(Path(name).name):
        return [*launcher, *arguments]
    if name.endswith(".py"):
        return [*launcher, *words]
    if not _is_filter(words):
        raise _refusal(" ".join(words), "TRANSFORM can run a Python script, or")
    return list(words)


def require_read_only(line: str) -> None:
    """Refuse a shell's line unless it is a pipe of filters."""
    if _SHELL_SYNTAX.search(line) or not all(_is_filter(part.split()) for part in line.split("|")):
        raise _refusal(line, "A ! command can run, with pipes but no other syntax of the shell,")


def require_own_function(source: str, added: Iterable[Path]) -> None:
    """Refuse CREATE FUNCTION on a library's function, such as `os.remove`."""
    module, package = source.rpartition(".")[0], source.partition(".")[0]
    if module in _PURE_MODULES or any(path.name == f"{module}.py" for path in added):
        return
    if package in sys.stdlib_module_names or package in packages_distributions():
        raise UnsupportedError(
            f"{source} is not run in an exercise, since it could change files outside the exercise's warehouse",
            hint="Call it from a Python function of your own.",
        )


def _is_filter(words: Sequence[str]) -> bool:
    name, *arguments = words or [""]
    name = _SYSTEM_FOLDER.sub("", name)
    return name in _FILTERS or (name in _FILTERS_WITH_SHORT_OPTIONS and all(map(_SHORT_OPTION.fullmatch, arguments)))


def _refusal(command: str, lead: str) -> UnsupportedError:
    return UnsupportedError(
        f"{command.strip()} is not run in an exercise, since it could change files outside the exercise's warehouse",
        hint=f"{lead} one of: {', '.join(sorted(_FILTERS + _FILTERS_WITH_SHORT_OPTIONS))}.",
    )
