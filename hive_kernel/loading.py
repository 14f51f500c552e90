"""Importing the engine, and the modules that declare its functions, statements and handlers."""

from __future__ import annotations

import gc
import importlib
import pkgutil
from functools import cache
from types import ModuleType


class CollectorAtRest:
    """For work that makes many objects and little garbage, so that Python is spared looking for it."""

    def __enter__(self) -> None:
        self._was_collecting = gc.isenabled()
        gc.disable()

    def __exit__(self, *_: object) -> None:
        if self._was_collecting:
            gc.enable()


@cache
def load(name: str) -> ModuleType:
    with CollectorAtRest():
        module = importlib.import_module(name)
        _age_young_objects()
    return module


@cache
def load_all_in(package: str) -> None:
    with CollectorAtRest():
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            importlib.import_module(module.name)
        _age_young_objects()


def _age_young_objects() -> None:
    """What an import makes lasts. This puts it in the oldest generation, without two searches on the way there."""
    if not gc.get_freeze_count():  # The program's own frozen objects stay so.
        gc.freeze()
        gc.unfreeze()
