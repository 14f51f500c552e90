"""Importing the engine, and the modules that declare its functions, statements and handlers."""

from __future__ import annotations

import gc
import importlib
import pkgutil
from functools import cache
from types import ModuleType


def load(name: str) -> ModuleType:
    """An import makes many objects and no garbage, so Python's collector is spared looking for it."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return importlib.import_module(name)
    finally:
        if was_collecting:
            gc.enable()


@cache
def load_all_in(package: str) -> None:
    for module in pkgutil.walk_packages(load(package).__path__, f"{package}."):
        load(module.name)
