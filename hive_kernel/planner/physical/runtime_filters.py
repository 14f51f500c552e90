"""Which scans under a join's probe side can drop the rows whose key its build side lacks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hive_kernel.compute.expressions.nodes import Cast, Expr, Field
from hive_kernel.planner.logical.estimates import is_large
from hive_kernel.planner.physical.nodes import (
    Exec,
    FilterExec,
    HashAggregateExec,
    HashJoinExec,
    ProjectExec,
    RuntimeFilter,
    ScanExec,
    Side,
    SortExec,
    UnionExec,
    WindowExec,
)
from hive_kernel.sql.tree import JoinKind


def runtime_filters(node: HashJoinExec) -> Iterator[RuntimeFilter]:
    side = node.build_side.other
    for number, key in enumerate(() if node.join.preserves[side] else node.join.keys):
        for value in () if key.null_safe else _as_scanned(node.inputs[side], [(key.left, key.right)[side]]):
            yield RuntimeFilter(number, value)


def _as_scanned(operator: Exec, equal_keys: Iterable[Expr]) -> list[Expr]:
    """The key in terms of large tables' columns, where dropping a row of theirs changes no row of another key."""
    keys = {key: field for key in map(_unwidened, equal_keys) if (field := _cast_field(key)) in operator.fields}
    if not keys:
        return []
    match operator:
        case ScanExec() if operator.predicate is None or operator.predicate.is_deterministic:
            # A cast costs little only where it is made once for each partition.
            partitioned_by = {column.name for column in operator.scan.table.partition_columns}
            usable = [key for key, field in keys.items() if field and (key is field or field.name in partitioned_by)]
            return usable if is_large(operator.scan) else []
        case FilterExec() if operator.predicate.is_deterministic:
            return _as_scanned(operator.input, keys)
        case ProjectExec() if all(value.is_deterministic for value in operator.outputs.values()):
            return _as_scanned(operator.input, (key.substitute(operator.outputs) for key in keys))
        case UnionExec():
            return [value for branch in operator.branches for value in _as_scanned(branch, keys)]
        case HashAggregateExec() if not operator.grouping_sets:
            return _as_scanned(operator.input, (key for key in keys if keys[key] in operator.keys))
        case SortExec() if operator.limit is None and all(key.expression.is_deterministic for key in operator.keys):
            return _as_scanned(operator.input, keys)
        case WindowExec() if all(each.is_deterministic for each in operator.window.expressions()):
            return _as_scanned(operator.input, (key for key in keys if keys[key] in operator.window.partition_by))
        case HashJoinExec():
            return _through_join(operator, list(keys))
    return []


def _through_join(node: HashJoinExec, keys: list[Expr]) -> list[Expr]:
    if node.join.kind not in (JoinKind.INNER, JoinKind.SEMI):
        return [] if node.join.preserves[Side.RIGHT] else _as_scanned(node.left, keys)
    # What holds for a probe row's key holds for its matches. The join's own filters carry it the other way.
    build, probe = node.build_side, node.build_side.other
    pairs = ((key.left, key.right) for key in node.join.keys if not key.null_safe)
    matched = [pair[build] for pair in pairs if _unwidened(pair[probe]) in keys]
    return _as_scanned(node.inputs[probe], keys) + _as_scanned(node.inputs[build], keys + matched)


def _cast_field(key: Expr) -> Field | None:
    while isinstance(key, Cast):
        key = key.operands[0]
    return key if isinstance(key, Field) else None


def _unwidened(key: Expr) -> Expr:
    """Integers of any width are looked up alike."""
    if not isinstance(key, Cast):
        return key
    source, target = key.operands[0].type, key.type
    widens = source.is_integral and target.is_integral and source.arrow.bit_width <= target.arrow.bit_width
    return key.operands[0] if widens else key
