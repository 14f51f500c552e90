"""Changes to a table's skewed values and their directories. None moves a row."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from hive_kernel.commands.alter.job import Job, alters
from hive_kernel.commands.defining.clauses import defined_skew
from hive_kernel.errors import HiveError
from hive_kernel.metastore.model import Partition, SkewedLocation, Table
from hive_kernel.syntax import alterations as alter
from hive_kernel.warehouse.locations import location_of


@alters(alter.SetSkew)
def set_skew(statement: alter.SetSkew, job: Job) -> None:
    job.save(skew=defined_skew(statement.skew, job.table.columns))


@alters(alter.NotStoredAsDirectories)
def unset_skew_directories(statement: alter.NotStoredAsDirectories, job: Job) -> None:
    if job.table.skew is None:
        raise HiveError(f"This operation is only valid on skewed table. {job.table.qualified_name}", code=10196)
    job.save(skew=replace(job.table.skew.definition, as_directories=False))


@alters(alter.SetSkewedLocations)
def set_skewed_locations(statement: alter.SetSkewedLocations, job: Job) -> None:
    job.require_whole_spec("alter skew location")
    for path in statement.locations.values():
        if ":/" not in path:
            message = f"{path} is not absolute or has no scheme information."
            raise HiveError(message, hint="Start it with hdfs:/// or file:///.")
    given = {values: location_of(path) for values, path in statement.locations.items()}

    def fields(owner: Table | Partition) -> dict[str, Any]:
        skew = owner.skew
        for values in sorted(given.keys() - set(skew.values if skew and skew.as_directories else ())):
            job.context.notify(f"({', '.join(values)}) has no directory of its own, so its location is never read.")
        if skew is None:
            return {}
        locations = {each.values: each.location for each in skew.relocated} | given
        return {"skew": replace(skew, relocated=tuple(SkewedLocation(*each) for each in locations.items()))}

    job.edit(fields)
