"""Where HiveServer2's form of a result is not the command line's."""

from __future__ import annotations

from dataclasses import replace

from hive_kernel.commands.result import Result
from hive_kernel.core.settings import Settings

_QUALIFYING = "hive.resultset.use.unique.column.names"


def use_server_defaults(settings: Settings) -> None:
    """Our defaults are a notebook's, whose columns are not named with their tables."""
    settings.set_default(_QUALIFYING, "true")


def as_served(result: Result, settings: Settings) -> Result:
    """A query's columns are named with their tables, and a listing's missing cells are NULL."""
    if result.qualified_names and settings.flag(_QUALIFYING):
        names: list[str] = []
        for qualified, numbered in zip(result.qualified_names, result.names, strict=True):
            names.append(numbered if qualified in names and "." not in qualified else qualified)
        return replace(result, names=names)
    if result.layout is not None and len(result.names) > 1:
        rows = (
            [None if cell == " " else cell.strip() for cell in line.split("\t", len(result.names) - 1)]
            for line in result.layout
        )
        return replace(result, columns=Result.listing(result.names, rows).columns)
    return result
