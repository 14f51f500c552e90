"""Importing the engine, and the modules that declare its functions, statements and handlers."""

from __future__ import annotations

import ctypes
import gc
import importlib
import pkgutil
import re
import sys
from collections.abc import Callable
from functools import cache, partial
from types import ModuleType
from typing import Any

_LARGE_BLOCK = 31 << 20
_BARE_CALL = re.compile(r"""^\s*get_ipython\(\)\.run_line_magic\('hive', ['"]""")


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


@cache
def keep_freed_memory() -> None:
    """Spares each batch the faulting in of its temporary arrays.

    glibc hands those back to the system until it has seen a larger block freed (M_MMAP_THRESHOLD in mallopt(3)).
    """
    import numpy as np

    np.empty(_LARGE_BLOCK, np.uint8)  # It is never touched.


def give_back_freed() -> None:
    """Arrow's allocator and glibc's keep what has been freed, and the system counts that as used."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def wrap_method(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    """For a step of IPython's that has no hook. `wrapper` is given this one object's method, and then its arguments."""
    setattr(owner, name, partial(wrapper, getattr(owner, name)))


def mark_bare_calls(lines: list[str]) -> list[str]:
    """In the Python that IPython generates, mark each `%hive` whose value nothing takes. A magic cannot tell that."""
    return [_BARE_CALL.sub(r"\g<0>--bare ", line) for line in lines]
