"""What a session keeps from one statement to the next."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from hive_kernel.commands.stored_functions import StoredFunctions
from hive_kernel.functions.scope import FunctionScope
from hive_kernel.settings import Settings
from hive_kernel.warehouse import Warehouse

if TYPE_CHECKING:
    import pandas as pd


def _nothing(name: str) -> None:
    return None


@dataclass
class Environment:
    warehouse: Warehouse
    settings: Settings = field(default_factory=Settings)
    functions: FunctionScope = field(init=False)
    database: str = "default"
    # By the whole of each name: `hivevar:day`, `system:user.name`.
    variables: dict[str, str] = field(default_factory=dict)
    # Variables whose values are worked out when they are used, by their bare names.
    computed_variables: dict[str, Callable[[], str]] = field(default_factory=dict)
    # The notebook's DataFrame of this name, and the HiveQL text that stands for `${py:name}`.
    frames: Callable[[str], pd.DataFrame | None] = _nothing
    python_value: Callable[[str], str | None] = _nothing
    # The settings that have already been said to have no effect.
    idle_settings: set[str] = field(default_factory=set)
    # What ADD has named, each with its kind: file, jar or archive.
    resources: dict[Path, str] = field(default_factory=dict)
    # The files that SOURCE is running, outermost first.
    sourcing: list[Path] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.stored_functions = StoredFunctions(self.warehouse, lambda: self.database)
        self.functions = FunctionScope(self.stored_functions)
