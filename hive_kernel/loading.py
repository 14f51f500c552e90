"""Importing the engine, and the modules that declare its functions, statements and handlers."""

from __future__ import annotations

import gc
import importlib
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import ModuleType


@contextmanager
def collector_at_rest() -> Iterator[None]:
    """For work that makes many objects and little garbage, so that Python is spared looking for it."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


def load(name: str) -> ModuleType:
    with collector_at_rest():
        return importlib.import_module(name)


@cache
def load_all_in(package: str) -> None:
    for module in pkgutil.walk_packages(load(package).__path__, f"{package}."):
        load(module.name)
