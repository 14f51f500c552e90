"""Runtime pruning: the partitions and stripes that hold none of the keys of a join above, and so need no reading.

FROM sales JOIN days ON sales.day = days.id WHERE days.year = 2024 reads only the sales of that year's days, where
`day` is a partition column, or the ORC or Parquet files are in its order.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.executor.execution import Execution
from hive_kernel.planner.logical.nodes import Scan, ScannedFile
from hive_kernel.storage.formats.stripes import UNKNOWN
from hive_kernel.storage.metastore.partitions import partition_values


class RuntimePruning:
    def __init__(self, scan: Scan, execution: Execution) -> None:
        self._scan, self._warehouse, self._context = scan, execution.warehouse, execution.context
        self._filters = [
            (value, keys) for value, keys in execution.runtime_filters if value.references <= scan.field_set
        ]

    def files(self) -> Sequence[ScannedFile]:
        """Those of the scan's whose partitions may match."""
        files, table = self._scan.files, self._scan.table
        names = [column.name for column in table.partition_columns]
        for value, keys in self._filters:
            (field,) = value.references
            if field.name in names and (partitions := [source.partition for source in files if source.partition]):
                columns = {field.label: partition_values(table, partitions, self._context)[names.index(field.name)]}
                files = tuple(compress(files, keys.contains(Evaluator(columns, len(files), self._context)(value))))
        return files

    def skipped(self, source: ScannedFile) -> frozenset[int]:
        """Most of a file's stripes or none, since the cache holds a part of a split apart from the whole."""
        if not self._context.settings.flag("hive.optimize.ppd"):
            return frozenset()
        table, skipped = self._scan.table, set[int]()
        stored = {column.name for column in table.columns}
        for value, keys in self._filters:
            if isinstance(value, Field) and (name := value.name) in stored and keys.can_test_ranges:
                stripes = self._warehouse.stripes(source.file, table, source.partition, (name,), self._context)
                skipped.update(
                    at for at, each in enumerate(stripes) if keys.are_outside(each.columns.get(name, UNKNOWN))
                )
                if 2 * len(skipped) > len(stripes):
                    return frozenset(skipped)
        return frozenset()
