"""What a session keeps from one statement to the next."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from hive_kernel.commands.result import Result
from hive_kernel.compute.functions.python.loading import load_function
from hive_kernel.compute.functions.python.stand_ins import stand_in_among
from hive_kernel.compute.functions.registry import Function
from hive_kernel.compute.functions.scope import FunctionScope
from hive_kernel.core.context import Context
from hive_kernel.core.settings import Settings
from hive_kernel.storage.metastore.model import Database, StoredFunction, Table
from hive_kernel.storage.warehouse import Warehouse

if TYPE_CHECKING:
    import pandas as pd


class StoredFunctions:
    """The permanent functions. The metastore stores their names, and a session loads each on its first call."""

    def __init__(
        self,
        warehouse: Warehouse,
        current_database: Callable[[], str],
        load: Callable[[str, str, Sequence[Path]], Function],
    ) -> None:
        self._warehouse, self._load = warehouse, load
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
        function = self._load(name, stored.source, list(map(self._warehouse.path_of, stored.locations)))
        self._loaded[name] = stored, function
        return function

    def names(self) -> list[str]:
        databases = self._warehouse.metastore.databases()
        return [f"{database.name}.{name}" for database in databases for name in database.functions]

    def reload(self) -> None:
        self._loaded.clear()


class Catalog(Protocol):
    """The names that a metastore knows, here or on a server."""

    def databases(self) -> Sequence[Database]: ...
    def table_names(self, database: str) -> Collection[str]: ...
    def find_table(self, database: str, name: str) -> Table | None: ...


class Remote(Protocol):
    """The server that runs statements instead of the local warehouse, after `!connect`."""

    database: str

    @property
    def catalog(self) -> Catalog: ...


def _nothing(*arguments: object) -> None:
    return None


@dataclass
class Environment:
    warehouse: Warehouse
    settings: Settings = field(default_factory=Settings)
    functions: FunctionScope = field(init=False)
    database: str = "default"
    # Keyed by full name: `hivevar:day`, `system:user.name`.
    variables: dict[str, str] = field(default_factory=dict)
    # Hive leaves `${name}` as it is when it has no value, which in quotes gives a wrong answer and no error.
    refuses_unset_variables: bool = False
    # Variables that are computed when they are used, keyed by bare name.
    computed_variables: dict[str, Callable[[], str]] = field(default_factory=dict)
    # The notebook's DataFrame of this name, and the HiveQL text that stands for `${py:name}`.
    frames: Callable[[str], pd.DataFrame | None] = _nothing
    python_value: Callable[[str], str | None] = _nothing
    # All of the notebook's variables, for completion.
    python_variables: Callable[[], Mapping[str, object]] = dict
    # The settings for which a "no effect" notice has already been given.
    idle_settings: set[str] = field(default_factory=set)
    # What ADD has named, each with its kind: file, jar or archive.
    resources: dict[Path, str] = field(default_factory=dict)
    # The files that SOURCE is running, outermost first.
    sourcing: list[str] = field(default_factory=list)
    # Called with the text of each statement before it runs.
    on_statement: Callable[[str], None] = _nothing
    # Runs a statement on the server if it belongs there. Returns None for a local statement.
    route: Callable[[str, Context], Result | None] = _nothing
    server: Remote | None = None

    def __post_init__(self) -> None:
        self.stored_functions = StoredFunctions(self.warehouse, lambda: self.database, self.load_function)
        self.functions = FunctionScope(self.settings, self.stored_functions)

    def load_function(self, name: str, source: str, files: Sequence[Path]) -> Function:
        """What stands in for a Java class of that name in this session, or else what `source` names."""
        if declared := self.functions.stand_ins.get(source.lower()):
            return replace(declared, name=name)
        if stand_in := stand_in_among(self.resources, source):
            source, files = stand_in, list(self.resources)
        return load_function(name, source, files)

    def new_context(self, settings: Settings | None = None, database: str | None = None) -> Context:
        """The context for one statement, by default with the session's own settings and database."""
        return Context(
            settings or self.settings,
            database or self.database,
            resources=self.resources,
            confined_to=self.warehouse.confined_to,
        )

    @property
    def catalog_in_use(self) -> Catalog:
        return self.server.catalog if self.server else self.warehouse.metastore

    @property
    def database_in_use(self) -> str:
        return self.server.database if self.server else self.database
