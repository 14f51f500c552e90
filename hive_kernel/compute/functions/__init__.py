"""Built-in functions: one registry, and a module or package for each family."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from hive_kernel.compute.functions.registry import BUILT_INS, Function
from hive_kernel.core.host import load, load_all_in

# These are tried in turn. Most queries need no others, and so a first one need not wait for their import.
_COMMON_MODULES = (
    "operators.comparison",
    "operators.arithmetic",
    "aggregates.sums",
    "aggregates.extremes",
    "conditional",
    "windows",
    "mathematics.rounding",
    "strings.substrings",
    "strings.letters",
    "strings.building",
    "patterns",
    "generators",
    "temporal.fields",
    "temporal.days",
)


class _BuiltIns(Mapping[str, Function]):
    """Importing a family declares its functions."""

    def __getitem__(self, name: str) -> Function:
        for module in _COMMON_MODULES:
            if name in BUILT_INS:
                break
            load(f"{__name__}.{module}")
        return BUILT_INS.get(name) or _all()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(_all()))

    def __len__(self) -> int:
        return len(_all())


def _all() -> Mapping[str, Function]:
    load_all_in(__name__)
    return BUILT_INS


def built_ins() -> Mapping[str, Function]:
    """Every built-in function, by name and by alias."""
    return _BuiltIns()
