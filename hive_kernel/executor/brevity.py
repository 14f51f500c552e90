"""Telling the plans that are over in a moment, and so need no thread to keep the caller free for an interrupt."""

from __future__ import annotations

from hive_kernel.formats.compression import is_compressed
from hive_kernel.formats.storage import TEXTFILE
from hive_kernel.planner.plan import Aggregate, Generate, Plan, Scan, Transform, Values, Window

_MOST_ROWS = 1 << 18


def is_brief(plan: Plan) -> bool:
    """Whether it has few rows even if every table is joined to every other, and no long value."""
    rows = 1
    for node in plan.walk():
        if isinstance(node, Scan):
            rows *= node.size + 1  # A row of plain text takes a byte at least.
            if rows > _MOST_ROWS or not _is_plain_text(node):
                return False
        elif isinstance(node, Values):
            rows *= sum(column.nbytes for column in node.columns.values()) + 1
        elif _multiplies(node):
            return False
    return rows <= _MOST_ROWS


def _multiplies(node: Plan) -> bool:
    if isinstance(node, Generate | Transform | Window) or (isinstance(node, Aggregate) and node.grouping_sets):
        return True
    return not all(expression.is_modest for expression in node.expressions())


def _is_plain_text(scan: Scan) -> bool:
    for partition, file in scan.files:
        if (partition or scan.table).storage.input_format != TEXTFILE.input_format or is_compressed(file.filename):
            return False
    return True
