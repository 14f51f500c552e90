"""Cardinality estimation: how many rows a plan is likely to give, judged from a sample of each table."""

from __future__ import annotations

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import islice

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.implication import fixed_values
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.core.cancellation import run_cancellable
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import BOOLEAN
from hive_kernel.core.threads import parallel_map
from hive_kernel.core.tuning import tuning
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Filter,
    Join,
    Limit,
    Plan,
    Project,
    Scan,
    Union,
    Values,
    references_of,
    scans_of,
)
from hive_kernel.sql.tree import JoinKind
from hive_kernel.storage.formats.base import Decoded
from hive_kernel.storage.formats.compression import is_compressed
from hive_kernel.storage.warehouse import Warehouse

_DEFAULT_SELECTIVITY = 0.3
_ROWS_SAMPLED_PER_SPLIT = 1024
_BYTES_PER_VALUE = 8
_MIN_REPEATS = 4


def is_large(plan: Plan) -> bool:
    """Whether its inputs are large enough to be worth sampling and cost-based planning."""
    return sum(map(_input_bytes, plan.walk())) >= tuning.min_bytes_to_optimize


def _input_bytes(node: Plan) -> int:
    return node.size if isinstance(node, Scan) else node.length * _BYTES_PER_VALUE if isinstance(node, Values) else 0


class _TableSample:
    """Of the files that one or more scans read."""

    def __init__(self, ends: Sequence[Decoded], rows: float) -> None:
        self.ends = ends  # their first split and their last
        self.rows = rows  # in all of them, extrapolated from the first split
        self._distinct: dict[str, float] = {}

    def column(self, field: Field) -> Column:
        return concatenate([_spaced(end, field) for end in self.ends])

    def distinct_values(self, field: Field) -> float:
        if field.name not in self._distinct:
            self._distinct[field.name] = max(1, self._count_distinct(field))
        return self._distinct[field.name]

    def _count_distinct(self, field: Field) -> float:
        """Those that the sample has, if it repeats them. Else one for each row, as far as integers' range allows."""
        if not field.type.is_integral:
            groups = Groups.by([column := self.column(field)]).count
            return groups if _MIN_REPEATS * groups < len(column) else self.rows
        parts = [_spaced(end, field).array.drop_null().to_numpy() for end in self.ends]
        if not len(values := np.sort(np.concatenate(parts))):
            return 1
        seen = 1.0 + int(np.count_nonzero(values[1:] != values[:-1]))
        if _MIN_REPEATS * seen >= len(values):
            seen = self.rows
        elif all(map(len, parts)) and parts[0].max() < parts[-1].min():  # In this order, each split has its own values.
            seen *= self.rows / sum(end.length for end in self.ends)
        return min(seen, int(values[-1]) - int(values[0]) + 1)


def _spaced(end: Decoded, field: Field) -> Column:
    """Evenly spaced rows."""
    return end.columns[field.name].take(np.arange(0, end.length, end.length // _ROWS_SAMPLED_PER_SPLIT + 1))


class Estimator:
    """One statement's estimates, which join ordering and the physical planner share."""

    def __init__(self, warehouse: Warehouse, context: Context) -> None:
        self._warehouse, self.context = warehouse, context
        self._is_sampled = False
        self._tables: dict[Field, _TableSample] = {}
        self._scanned_rows: dict[Hashable, float] = {}
        self._rows: dict[Plan, float] = {}
        self._selectivities: dict[Expr, float] = {}
        self._renamed: dict[Field, Field] = {}
        self._fixed: set[Expr] = set()  # what a filter sets equal to a literal

    def sample(self, pruned: Plan) -> None:
        """Read the two ends of each table, unless that has been done.

        Where rows are stored whole, every column that the plan uses is decoded, and so cached, so that its run need not
        read these splits again. Of ORC and Parquet, whose run may skip them, only the columns that decide counts are.
        """
        if self._is_sampled:
            return
        self._is_sampled, self.context = True, replace(self.context, notices=[])  # Execution repeats them.
        deciding, alike = _deciding_counts(pruned), defaultdict(list)
        for scan in (scan for scan in scans_of(pruned) if scan.size):
            alike[scan.table.qualified_name, _files_of(scan)].append(scan)
        tables = {scans[0]: self._ends_of(scans, deciding) for scans in alike.values()}
        every_reader = [read for _, readers, _ in tables.values() for read in readers]
        batches = iter(run_cancellable(lambda: parallel_map(operator.call, every_reader)))
        for scan, (fields, readers, splits) in tables.items():
            ends = list(islice(batches, len(readers)))
            self._scanned_rows[_files_of(scan)] = rows = ends[0].length * splits
            self._tables.update(dict.fromkeys(fields, _TableSample(ends, rows)))

    def rows(self, plan: Plan) -> float:
        if plan not in self._rows:
            self._rows[plan] = max(self._estimate(plan, [self.rows(source) for source in plan.inputs]), 1)
        return self._rows[plan]

    def _ends_of(
        self, scans: Sequence[Scan], deciding: Set[Field]
    ) -> tuple[Sequence[Field], Sequence[Callable[[], Decoded]], float]:
        """The stored fields, readers of them for the first split and the last, and about how many splits there are."""
        scan = scans[0]
        stored = {column.name for column in scan.table.columns}
        fields = [field for each in scans for field in each.columns if field.name in stored]
        if scan.table.storage.has_stripes:
            fields = [field for field in fields if field in deciding]
        files = [scanned for scanned in scan.files if scanned.file.size]
        names = list(dict.fromkeys(field.name for field in fields))
        first, *last = (
            self._warehouse.read(file, scan.table, partition, names, self.context)
            for partition, file in files[:1] + files[1:][-1:]
        )
        ending = last[0] if last else first[1:]
        if is_compressed(files[-1].file.filename):  # All of it would have to be unpacked to reach its end.
            ending = last[0][:1] if last else ()
        readers = [first[0], *ending[-1:]]
        return fields, readers, len(first) * scan.size / files[0].file.size

    def _estimate(self, plan: Plan, inputs: list[float]) -> float:
        match plan:
            case Scan():
                return self._scanned_rows.get(_files_of(plan), 0) if plan.size else 0
            case Values():
                return plan.length
            case Filter() if isinstance(plan.input, Scan):
                self._fixed.update(fixed_values([each for each in conjuncts(plan.predicate) if each.is_call("=")]))
                return inputs[0] * self._sampled_selectivity(plan.predicate)
            case Filter():
                return inputs[0] * _guessed_selectivity(plan.predicate)
            case Project():
                self._note_renames(plan.outputs)
            case Aggregate():
                self._note_renames(plan.keys)
                free = (key for key in plan.keys.values() if key not in self._fixed)
                return min(inputs[0], math.prod(self._distinct_values(key, inputs[0]) for key in free))
            case Union():
                self._note_renames(dict(zip(plan.outputs, plan.branches[0].fields, strict=True)))
            case Limit():
                return min(inputs[0], plan.count)
            case Join():
                return self._join_rows(plan, *inputs)
        return sum(inputs)

    def _join_rows(self, join: Join, left: float, right: float) -> float:
        """One side's key is taken to be unique in its table, and the other's to refer to it."""
        if join.kind not in (JoinKind.INNER, JoinKind.LEFT, JoinKind.RIGHT, JoinKind.FULL):
            return left * (_DEFAULT_SELECTIVITY if join.kind is JoinKind.SEMI else 1)
        values = [
            min(self._distinct_values(key.left, left), self._distinct_values(key.right, right)) for key in join.keys
        ]
        # Several keys are seldom independent: there are no more combinations than one table has rows.
        tables = [self._table_rows(side) for key in join.keys for side in key[:2] if isinstance(side, Field)]
        matches = left * right / max(max(values, default=1), min([math.prod(values), *tables]))
        return max(
            matches, {JoinKind.INNER: 0, JoinKind.LEFT: left, JoinKind.RIGHT: right}.get(join.kind, left + right)
        )

    def _note_renames(self, outputs: Mapping[Field, Expr]) -> None:
        self._renamed.update({new: old for new, old in outputs.items() if isinstance(old, Field) and new != old})

    def _origin(self, field: Field) -> Field:
        while field in self._renamed:
            field = self._renamed[field]
        return field

    def _table_rows(self, field: Field) -> float:
        table = self._tables.get(self._origin(field))
        return max(table.rows, 1) if table else math.inf

    def _distinct_values(self, key: Expr, otherwise: float) -> float:
        if len(key.references) != 1 or (field := self._origin(*key.references)) not in self._tables:
            return otherwise
        return self._tables[field].distinct_values(field)

    def _sampled_selectivity(self, predicate: Expr) -> float:
        if not (predicate.is_deterministic and predicate.references and predicate.references.issubset(self._tables)):
            return _guessed_selectivity(predicate)
        if predicate not in self._selectivities:
            columns = {field.label: self._tables[field].column(field) for field in predicate.references}
            length = len(next(iter(columns.values())))
            passed = int(Evaluator(columns, length, self.context)(predicate).values().sum())
            self._selectivities[predicate] = (passed + 0.5) / (length + 1)
        return self._selectivities[predicate]


def _deciding_counts(plan: Plan) -> set[Field]:
    """The fields that filters, joins, groups and their CASEs test, and those that they are made from."""
    fields: set[Field] = set()
    for node in plan.walk():
        if isinstance(node, Filter | Join):
            fields |= references_of(node.expressions())
        elif isinstance(node, Aggregate):
            tests = (part for each in node.expressions() for part in each.operands if part.type == BOOLEAN)
            fields |= references_of([*node.keys.values(), *tests])
        elif isinstance(node, Union):
            pairs = zip(node.outputs, node.branches[0].fields, strict=True)
            fields |= {own for output, own in pairs if output in fields}
        elif isinstance(node, Project):
            fields |= references_of(value for field, value in node.outputs.items() if field in fields)
    return fields


def _guessed_selectivity(predicate: Expr) -> float:
    return _DEFAULT_SELECTIVITY ** sum(
        bool(each.references or not each.is_deterministic) for each in conjuncts(predicate)
    )


def _files_of(scan: Scan) -> Hashable:
    """The same for a scan before and after its columns are pruned."""
    return scan.files[0].file.location, scan.size
