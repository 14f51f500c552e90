"""`Session`, the entry point from Python."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Concatenate, Generic, ParamSpec, Self

import pandas as pd

from hive_kernel.commands.environment import Environment
from hive_kernel.commands.imported import Imported
from hive_kernel.commands.result import Result
from hive_kernel.commands.scripts import OnFailure, run_script
from hive_kernel.commands.version_comparison import Comparison, compare_versions
from hive_kernel.compute.functions.python.declaring import Decorator
from hive_kernel.core.errors import HiveError
from hive_kernel.core.host import InterruptGuard, guarded
from hive_kernel.core.notices import Notice
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import Version
from hive_kernel.remote import Router
from hive_kernel.remote.plans import is_pasted_plan, read_plans
from hive_kernel.session.locating import default_warehouse
from hive_kernel.session.samples import Samples
from hive_kernel.storage.warehouse import Warehouse
from hive_kernel.storage.warehouse.confinement import CONFINEMENT_VARIABLE

Arguments = ParamSpec("Arguments")


class _OnNewOrOwn(Generic[Arguments]):
    """A method that can be called on the class too, and then starts a session to act on."""

    def __init__(self, method: Callable[Concatenate[Session, Arguments], Session]) -> None:
        self._method = method

    def __get__(self, session: Session | None, owner: type[Session]) -> Callable[Arguments, Session]:
        def bound(*arguments: Arguments.args, **options: Arguments.kwargs) -> Session:
            return self._method(session or owner(), *arguments, **options)

        bound.__doc__ = self._method.__doc__
        return bound


def _open_warehouse(folder: Path) -> Warehouse:
    """In a confined process, a warehouse outside its folder is replaced by an empty one inside."""
    warehouse = Warehouse(folder)
    if name := os.environ.get(CONFINEMENT_VARIABLE):
        if not warehouse.folder.is_relative_to(root := Path(name).resolve()):
            warehouse = Warehouse(root.joinpath("warehouses", *warehouse.folder.parts[1:]))
        warehouse.confined_to = root
    return warehouse


class Session:
    """Runs HiveQL on a warehouse, and keeps the database, settings and functions between statements.

    `hive` is the Hive whose answers it gives: 2.3, 3.1 or 4.
    """

    def __init__(
        self, warehouse: str | os.PathLike[str] | None = None, samples: bool = True, hive: str = "2.3"
    ) -> None:
        settings = Settings(Version.named(hive))
        folder = warehouse or default_warehouse()
        self.environment = Environment(_open_warehouse(Path(folder)), settings=settings)
        self._samples = Samples(self.environment.warehouse, self.environment.settings)
        if samples:
            self.environment.warehouse.metastore.on_demand["samples"] = self._samples
            self.environment.computed_variables["samples"] = self._samples.folder
        self.router = self.environment.route = Router(self.environment)
        self.frames: dict[str, pd.DataFrame] = {}
        self.environment.frames = self.frames.get
        # Decorators that make a Python function callable from this session's HiveQL.
        self.udf = Decorator("udf", self.environment.functions)
        self.udaf = Decorator("udaf", self.environment.functions)
        self.udtf = Decorator("udtf", self.environment.functions)

    @guarded
    def sql(self, script: str, on_error: OnFailure = None) -> Result:
        """Run a script, and give its last statement's result with the notices of them all."""
        result, notices = Result(), list[Notice]()
        for result in self.run(script, on_error=on_error):
            notices.extend(result.notices)
        result.notices = notices
        return result

    def run(
        self, script: str, on_progress: Callable[[int, int], None] | None = None, on_error: OnFailure = None
    ) -> Iterator[Result]:
        """Run a script, and give each statement's result as soon as it is there.

        With `on_error`, a statement's error is given to that, and the script goes on.
        """
        if is_pasted_plan(script):  # Its quotes and semicolons are not HiveQL's.
            yield from read_plans(script)
            return
        results, guard = run_script(script, self.environment, on_progress, on_error), InterruptGuard()
        # Not around the `yield`: the caller's own code can always be interrupted.
        while (result := guard.call(lambda: next(results, None))) is not None:
            yield result

    def register(self, name: str, frame: pd.DataFrame) -> None:
        """Let this session's queries read a DataFrame as a table. It is not copied, and not stored."""
        if not isinstance(frame, pd.DataFrame):
            raise HiveError(f"{name} is a {type(frame).__name__}, and not a pandas DataFrame")
        self.frames[name.lower()] = frame

    def unregister(self, name: str) -> None:
        del self.frames[name.lower()]

    def compare_versions(self, script: str) -> list[Comparison]:
        """Run a script as each Hive, writing nothing, and give each statement's answers and why they differ."""
        return compare_versions(script, self.environment)

    @guarded
    def import_file(self, path: str | os.PathLike[str], table: str | None = None, **options: Any) -> Imported:
        """Make a typed table from a CSV, Excel, JSON, Parquet or ORC file. The options are those of `%import_file`."""
        from hive_kernel.session.importing.importer import import_file
        from hive_kernel.session.importing.options import Options

        return import_file(path, Options(table, **options), self.environment)

    @_OnNewOrOwn
    def connect(self, url: str, user: str | None = None, password: str | None = None) -> Session:
        """Run statements on the HiveServer2 at a URL such as jdbc:hive2://host:10000/db, until `!close`."""
        for notice in self.router.connect(url, user, password).notices:
            warnings.warn(str(notice), stacklevel=3)
        return self

    def reset_samples(self) -> None:
        """Put the sample tables and their raw files back as they came."""
        self._samples.reset()

    def close(self) -> None:
        self.router.close()
        self.environment.warehouse.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
