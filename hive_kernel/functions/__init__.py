"""Built-in functions: one registry, and a module or package for each family."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Mapping
from functools import cache

from hive_kernel.functions.kinds import Function
from hive_kernel.functions.registry import BUILT_INS


@cache
def built_ins() -> Mapping[str, Function]:
    """Every built-in function, by name and by alias. Importing a family declares its functions."""
    for module in pkgutil.walk_packages(__path__, f"{__name__}."):
        importlib.import_module(module.name)
    return BUILT_INS
