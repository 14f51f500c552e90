"""Which functions each Hive has, as its SHOW FUNCTIONS lists them."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from importlib import resources

from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import FUNCTIONS_OF_HIVE_3, FUNCTIONS_OF_HIVE_4, Version, in_words


def hive_names(settings: Settings) -> frozenset[str]:
    """The chosen Hive's functions, whether or not they are built here."""
    if settings.has(FUNCTIONS_OF_HIVE_4):
        return _recorded()[Version.V4]
    return _recorded()[Version.V3 if settings.has(FUNCTIONS_OF_HIVE_3) else Version.V2]


def takes_other_functions(settings: Settings) -> bool:
    """Whether a function that is built here can be called though the chosen Hive lacks it."""
    return not settings.has(FUNCTIONS_OF_HIVE_3)


def versions_with(name: str) -> frozenset[Version]:
    return frozenset(version for version, names in _recorded().items() if name in names)


def where_available(name: str) -> str | None:
    """A sentence that names the Hives that have this function, if any has."""
    versions = versions_with(name)
    return f"{name} is in Hive {in_words(versions)}." if versions else None


@cache
def _recorded() -> Mapping[Version, frozenset[str]]:
    listed = json.loads(resources.files(__package__).joinpath("hive_names.json").read_bytes())
    return {Version(version): frozenset(names) for version, names in listed.items()}
