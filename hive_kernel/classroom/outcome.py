"""What running an answer leaves to be judged."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hive_kernel.errors import HiveError
from hive_kernel.metastore.model import Table
from hive_kernel.notices import Notice
from hive_kernel.planner.plan import Scan
from hive_kernel.planner.stages.graph import Stage, StagePlan
from hive_kernel.planner.stages.operators import Operator
from hive_kernel.result import Result

# Where an answer starts, so that it can write `staff` or `samples.staff`.
DATABASE = "samples"


class TableState(NamedTuple):
    table: Table
    partitions: Sequence[str]


@dataclass
class Outcome:
    error: HiveError | None = None
    # Whether the exercise's Compare was reached, and so gave the rows or the error.
    is_compared: bool = False
    rows: Result | None = None
    notices: list[Notice] = field(default_factory=list)
    # Of the statements that count: all that write, and the last query.
    plans: list[StagePlan] = field(default_factory=list)
    tables: Mapping[str, TableState] = field(default_factory=dict)
    # The size of each file in `dfs/`, by its location.
    files: Mapping[str, int] = field(default_factory=dict)

    @property
    def stages(self) -> list[Stage]:
        return [stage for plan in self.plans for stage in plan.expected().stages]

    @property
    def operators(self) -> list[Operator]:
        return StagePlan(self.stages).operators()

    @property
    def scans(self) -> list[Scan]:
        return list(dict.fromkeys(each.rows for each in self.operators if isinstance(each.rows, Scan)))
