"""What a session keeps from one statement to the next."""

from __future__ import annotations

from dataclasses import dataclass, field

from hive_kernel.functions.scope import FunctionScope
from hive_kernel.settings import Settings
from hive_kernel.warehouse import Warehouse


@dataclass
class Environment:
    warehouse: Warehouse
    settings: Settings = field(default_factory=Settings)
    functions: FunctionScope = field(default_factory=FunctionScope)
    database: str = "default"
