"""VALUES. Hive writes them to a text file and casts them from there, so `1.50` keeps its zero."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hive_kernel.columns.casts import can_cast, cast
from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import scatter
from hive_kernel.columns.selection import Indices
from hive_kernel.datatypes import BOOLEAN, STRING, DataType
from hive_kernel.errors import HiveError, pointing_at
from hive_kernel.expressions.evaluator import Evaluator
from hive_kernel.expressions.nodes import Field
from hive_kernel.metastore.model import ColumnDefinition
from hive_kernel.planner.binding.binder import Binder
from hive_kernel.planner.binding.expressions import Clause, checked_cast
from hive_kernel.planner.binding.scope import Entry, Relation, Scope
from hive_kernel.planner.plan import Values
from hive_kernel.syntax import parse_expression, tree


def bind_values(values: tree.Values, columns: Sequence[ColumnDefinition], binder: Binder) -> Relation:
    width = len(values.rows[0])
    for number, row in enumerate(values.rows, 1):
        if len(row) > width:
            raise HiveError(f"Row {number} has {len(row)} values, but the first has {width}", span=row[width].span)
        if len(row) < width:
            binder.context.notify("Some rows of VALUES are shorter than the first; Hive fills them up with NULL.")
    # A width that does not fit the table is the caller's to refuse.
    targets = [*columns, *[ColumnDefinition("extra", STRING)] * width][:width]
    fields = {}
    for position, target in enumerate(targets):
        cells = [row[position] if position < len(row) else None for row in values.rows]
        fields[Field(target.name, target.type)] = _column(cells, target, binder)
    return Relation(Values(fields, len(values.rows)), Scope(Entry(None, field.name, field) for field in fields))


def is_default(node: tree.Expression | None) -> bool:
    """Whether this is the word DEFAULT, which is not reserved and so parses as a name."""
    return isinstance(node, tree.Name) and node.name == "default" and not node.quoted


def _column(cells: Sequence[tree.Expression | None], target: ColumnDefinition, binder: Binder) -> Column:
    texts: dict[int, str] = {}
    pieces: list[tuple[Indices, Column]] = []
    for row, cell in enumerate(cells):
        if is_default(cell):
            cell = parse_expression(target.default) if target.default else None
        if cell is None or (isinstance(cell, tree.Literal) and cell.kind == "null"):
            continue
        if (text := _text_of(cell, target.type)) is not None:
            texts[row] = text
            continue
        if isinstance(cell, tree.Name):
            hint = f"A string goes in quotes: '{cell.name}'."
            raise HiveError("A column is not supported in insert/values", code=10293, span=cell.span, hint=hint)
        with pointing_at(cell.span):
            value = checked_cast(Clause(binder, Scope()).bind(cell), target.type, binder)
        pieces.append((np.array([row]), Evaluator({}, 1, binder.context)(value)))
    if texts:
        written = cast(Column.of_texts(list(texts.values())), target.type, binder.context)
        if len(texts) == len(cells):
            return written
        pieces.append((np.array(list(texts)), written))
    return scatter(target.type, len(cells), pieces)


def _text_of(cell: tree.Expression, target: DataType) -> str | None:
    """A plain literal as Hive writes it down, or None for anything that has to be computed."""
    if not can_cast(STRING, target):
        return None
    if isinstance(cell, tree.Call) and cell.name == "negative":
        operand = cell.arguments[0]
        digits = _text_of(operand, target) if isinstance(operand, tree.Literal) and operand.kind == "number" else None
        return digits and f"-{digits}"
    if not isinstance(cell, tree.Literal):
        return None
    if cell.kind == "boolean" and target != BOOLEAN:
        return "TRUE" if cell.text == "true" else ""
    is_plain_number = cell.kind == "number" and not cell.text[-1].isalpha() and target != BOOLEAN
    return cell.text if is_plain_number or cell.kind == "string" else None
