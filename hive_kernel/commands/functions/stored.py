"""The permanent functions, which the metastore keeps by name and a session loads when it first calls them."""

from __future__ import annotations

from collections.abc import Callable

from hive_kernel.functions.kinds import Function
from hive_kernel.functions.python.loading import load_function
from hive_kernel.metastore.model import StoredFunction
from hive_kernel.warehouse import Warehouse


class StoredFunctions:
    def __init__(self, warehouse: Warehouse, current_database: Callable[[], str]) -> None:
        self._warehouse = warehouse
        self._current_database = current_database
        self._loaded: dict[str, tuple[StoredFunction, Function]] = {}

    def find(self, name: str) -> Function | None:
        qualifier, _, own_name = name.rpartition(".")
        database = self._warehouse.metastore.find_database(qualifier or self._current_database())
        if database is None or (stored := database.functions.get(own_name)) is None:
            return None
        name = f"{database.name}.{own_name}"
        is_current = name in self._loaded and self._loaded[name][0] == stored
        return self._loaded[name][1] if is_current else self.load(name, stored)

    def load(self, name: str, stored: StoredFunction) -> Function:
        function = load_function(name, stored.source, list(map(self._warehouse.path_of, stored.locations)))
        self._loaded[name] = stored, function
        return function

    def names(self) -> list[str]:
        databases = self._warehouse.metastore.databases()
        return [f"{database.name}.{name}" for database in databases for name in database.functions]

    def reload(self) -> None:
        self._loaded.clear()
