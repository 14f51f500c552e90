"""Finding the Python function that an added file declares in a Java class's place."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def stand_in_among(files: Iterable[Path], java_class: str) -> str | None:
    """As `module.function`. The files are read and not run, since some may be TRANSFORM's scripts."""
    for path in (path for path in files if path.suffix == ".py"):
        with suppress(OSError, SyntaxError, ValueError):  # A script may be Python 2.
            for node in ast.parse(path.read_bytes()).body:
                if isinstance(node, ast.FunctionDef | ast.ClassDef) and java_class in _declared_names(node):
                    return f"{path.stem}.{node.name}"
    return None


def _declared_names(node: ast.FunctionDef | ast.ClassDef) -> list[object]:
    options = (option for call in node.decorator_list if isinstance(call, ast.Call) for option in call.keywords)
    return [option.value.value for option in options if option.arg == "name" and isinstance(option.value, ast.Constant)]
