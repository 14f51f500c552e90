"""Built-in functions: one registry, and a module or package for each family."""

from __future__ import annotations

from collections.abc import Mapping

from hive_kernel.compute.functions.registry import BUILT_INS, Function
from hive_kernel.core.host import load_all_in


def built_ins() -> Mapping[str, Function]:
    """Every built-in function, by name and by alias. Importing a family declares its functions."""
    load_all_in(__name__)
    return BUILT_INS
