"""Hive's limits on the partitions and files that a dynamic insert creates."""

from __future__ import annotations

from collections import Counter

import numpy as np
import pandas as pd

from hive_kernel.compute.columns.groups import Groups
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.settings import Settings
from hive_kernel.storage.warehouse.staging import Partitioning, TableTarget

_MAX_PARTITIONS = "hive.exec.max.dynamic.partitions"
_MAX_PARTITIONS_PER_NODE = "hive.exec.max.dynamic.partitions.pernode"
_MAX_FILES = "hive.exec.max.created.files"


class Created:
    """The partitions that a write's rows have reached so far, and the tasks that have reached each."""

    def __init__(self, target: TableTarget, settings: Settings) -> None:
        self._target, self._settings = target, settings
        self.partitions: dict[tuple[str, ...], int] = {}
        self._tasks = 1
        self._files: set[int] = set()  # each is a partition's number times the tasks, plus a task's

    def count(self, partitions: Partitioning, tasks: Groups) -> bool:
        """Whether any partition is new."""
        known, self._tasks = len(self.partitions), tasks.count
        numbers = [self.partitions.setdefault(values, len(self.partitions)) for values in partitions.values]
        if self._target.is_dynamic:
            own, task = np.divmod(pd.unique(partitions.groups.codes * tasks.count + tasks.codes), tasks.count)
            self._files.update((np.array(numbers, np.int64)[own] * tasks.count + task).tolist())
        return len(self.partitions) > known

    def require_within_limits(self) -> None:
        if self._target.is_dynamic and not self.partitions and self._settings.flag("hive.error.on.empty.partition"):
            raise ExecutionError("This query creates no partitions.", hint="SET hive.error.on.empty.partition=false;")
        if refusal := self.refusal():
            raise refusal

    def refusal(self) -> ExecutionError | None:
        if not self._target.is_dynamic:
            return None
        settings, count = self._settings, len(self.partitions)
        max_per_task = max(Counter(file % self._tasks for file in self._files).values(), default=0)
        cause = f"The last column(s) of the query make {count:,} partitions. If that is meant, run"
        if max_per_task > (limit := settings.number(_MAX_PARTITIONS_PER_NODE)):
            message = f"Fatal error occurred when node tried to create too many dynamic partitions (over {limit})"
            in_all = f" SET {_MAX_PARTITIONS}={count};" if count > settings.number(_MAX_PARTITIONS) else ""
            return ExecutionError(message, code=20004, hint=f"{cause} SET {_MAX_PARTITIONS_PER_NODE}={count};{in_all}")
        if count > (limit := settings.number(_MAX_PARTITIONS)):
            message = f"Number of dynamic partitions created is {count}, which is more than {limit}."
            hint = f"{cause} SET {_MAX_PARTITIONS}={count};"
            return ExecutionError(f"return code 1 from org.apache.hadoop.hive.ql.exec.MoveTask. {message}", hint=hint)
        created = count * self._tasks if self._target.table.bucketing else len(self._files)
        if created > (limit := settings.number(_MAX_FILES)):
            message = f"total number of created files now is {created}, which exceeds {limit}"
            return ExecutionError(message, hint=f"SET {_MAX_FILES}={created};")
        return None
