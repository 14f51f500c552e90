"""Where a cell's names are looked up."""

from __future__ import annotations

import copy

from hive_kernel.commands.environment import Environment
from hive_kernel.samples import Samples


def environment_for(cell: str, own: Environment) -> Environment:
    """An exercise's answer runs among the samples, whatever the session's database."""
    if not cell.lstrip().startswith("%%exercise"):
        return own
    borrowed = copy.copy(own)
    borrowed.database = Samples.database.name
    return borrowed
