"""The explorer of columnar files: a grid of stripes by columns, lit where a query reads, unsorted and then sorted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate, chain
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.expressions.formatting import format_expression
from hive_kernel.compute.expressions.nodes import COMPARISONS, Cast, Expr
from hive_kernel.compute.java.times.calendar import PROLEPTIC
from hive_kernel.compute.java.times.moments import dates_of
from hive_kernel.core.datatypes import DATE, DataType
from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.display.outputs import Output
from hive_kernel.display.theme import text_width
from hive_kernel.explore.models.columnar import STRIPES_SHOWN, Comparison, Grid, Stripe
from hive_kernel.explore.views.fitting import fitted
from hive_kernel.explore.views.shapes import (
    BLUE,
    ORANGE,
    WIDTH,
    drawing,
    frame,
    label,
    output,
    patch,
    remark,
    rule,
    share,
)
from hive_kernel.storage.formats.stripes import UNKNOWN, Bound

_LEFT, _VERDICTS, _HEAD, _STRIPE_HEIGHT, _FOOT = 84, 716, 50, 35, 22
_NARROWEST, _WIDEST = 95, 175  # the room that a column asks for


class _Column(NamedTuple):
    name: str
    type: DataType
    x: float
    width: float
    hidden: int  # the characters at the start of all its long texts, which tell none from another


def draw_comparison(comparison: Comparison, sort: str) -> Output:
    if not comparison.grids:
        finding = f"The query reads no row of {comparison.file or comparison.table.qualified_name}."
        why = remark("There are none, or the WHERE rules out the whole directory by its name.")
        return output(finding, why, query=comparison.query, given=comparison.notices)
    own, in_order = comparison.grids
    rows = f"The first {comparison.part:,} rows" if comparison.part else "The rows"
    titles = [
        f"{rows} of {comparison.file}, as they would be in {_format(own)}"
        if own.is_copy
        else f"{comparison.file}, as it is stored in {_format(own)}",
        f"{rows} in {_format(in_order)}, sorted by {sort}",
    ]
    reads = f"As {_format(own)}, the query would read" if own.is_copy else "The query reads"
    finding = f"{reads} {_reading(own)}. Sorted by {sort}, it would read {_reading(in_order)}."
    if comparison.part:
        finding += f" A copy has only the first {comparison.part:,} rows."
    top, shapes, columns = 0.0, list[Markup](), _columns(comparison)
    for grid, title in zip(comparison.grids, titles, strict=True):
        shapes += _grid(grid, title, columns, top)
        top += _HEAD + _STRIPE_HEIGHT * len(_shown(grid)) + _FOOT
    return output(
        finding,
        drawing(top, shapes, description=finding),
        remark(" ".join(_remarks(comparison))),
        query=comparison.query,
        given=comparison.notices,
    )


def _format(grid: Grid) -> str:
    return "ORC" if grid.is_orc else "Parquet"


def _unit(grid: Grid) -> str:
    return "stripe" if grid.is_orc else "row group"


def _reading(grid: Grid) -> str:
    stripes = counted(len(grid.stripes), _unit(grid))
    return f"{len(grid.read):,} of {stripes} and {share(grid.size_read, grid.size)} of the bytes"


def _remarks(comparison: Comparison) -> Iterator[str]:
    yield "A cell has a column's minimum and maximum, and its bytes. Blue is read; orange ruled the stripe out."
    if hidden := len(comparison.table.columns) - len(comparison.columns):
        yield f"The table has {counted(hidden, 'more column')}."
    if comparison.table.has_row_ids:
        yield "A transactional table's files also hold its deleted rows, so both pictures are of plain copies."
    if comparison.hive_needs:
        yield f"To skip as this does, the chosen Hive needs SET {' and SET '.join(comparison.hive_needs)}."
    if any(grid.is_orc for grid in comparison.grids):
        yield "Inside an ORC stripe, Hive can also skip runs of 10,000 rows."


def _shown(grid: Grid) -> range:
    """Of many stripes, those round the first that is read."""
    first = next((at for at, stripe in enumerate(grid.stripes) if not stripe.skipped_by), 0)
    start = max(min(first - 2, len(grid.stripes) - STRIPES_SHOWN), 0)
    return range(start, min(start + STRIPES_SHOWN, len(grid.stripes)))


def _columns(comparison: Comparison) -> list[_Column]:
    """They share the width by how much each needs."""
    stripes = [grid.stripes[at] for grid in comparison.grids for at in _shown(grid)]
    needs, hidden = [], []
    for name, type_ in comparison.columns.items():
        ranges = [_range(stripe, name, type_) for stripe in stripes]
        ends = list(chain.from_iterable(ranges))
        need = max(map(text_width, [*map(" – ".join, ranges), *(_size(stripe, name) for stripe in stripes)])) + 16
        needs.append(min(max(need, _NARROWEST), _WIDEST))
        is_long = type_.is_text and need > _WIDEST and len(set(ends)) > 1
        hidden.append(len(commonprefix(ends)) if is_long else 0)  # noqa: RUF071  They are not paths.
    widths = [need * (_VERDICTS - _LEFT) / sum(needs) for need in needs]
    places = zip(comparison.columns.items(), accumulate(widths, initial=_LEFT), widths, hidden, strict=False)
    return [_Column(name, type_, x, width - 3, cut) for (name, type_), x, width, cut in places]


def _grid(grid: Grid, title: str, columns: Sequence[_Column], top: float) -> Iterator[Markup]:
    read = {field.name for field in grid.scan.fields}
    totals = f"reads {in_bytes(grid.size_read)} of {in_bytes(grid.size)} and {counted(grid.rows_read, 'row')}"
    yield label(0, top + 10, title, "strong", 500)
    yield label(WIDTH - 1, top + 10, f"{totals}, and keeps {grid.rows_kept:,}", "end")
    yield rule((0, top + 22), (WIDTH - 1, top + 22), "heading")
    for column in columns:
        yield label(
            column.x + 7, top + 37, column.name, "strong" if column.name in read else "muted", column.width - 10
        )
    y, shown = top + _HEAD, _shown(grid)
    for number in shown:
        stripe = grid.stripes[number]
        yield label(0, y + 9, f"{_unit(grid)} {number + 1}", "muted" if stripe.skipped_by else "", _LEFT - 2)
        yield label(0, y + 23, counted(stripe.statistics.rows, "row"), "note", _LEFT - 2)
        for column in columns:
            yield from _cell(stripe, column, y, is_wanted=column.name in read)
        yield from _verdict(stripe, y)
        y += _STRIPE_HEIGHT
    if others := len(grid.stripes) - len(shown):
        are_read = len(grid.read) - sum(not grid.stripes[at].skipped_by for at in shown)
        yield label(_LEFT, y + 6, f"Not drawn: {counted(others, _unit(grid))}, with {are_read:,} read", "note")


def _cell(stripe: Stripe, column: _Column, y: float, *, is_wanted: bool) -> Iterator[Markup]:
    (name, type_, x, width, hidden), height = column, _STRIPE_HEIGHT - 3
    is_read = is_wanted and not stripe.skipped_by
    is_reason = stripe.skipped_by is not None and any(field.name == name for field in stripe.skipped_by.references)
    if is_read or is_reason:
        yield patch(x, y, width, height, BLUE if is_read else ORANGE, 0.34 if is_read else 0.2)
    else:
        yield frame(x + 0.5, y + 0.5, width - 1, height - 1)
    nulls = stripe.statistics.columns.get(name, UNKNOWN).nulls
    if ends := ["…" * bool(hidden) + end[hidden:] for end in _range(stripe, name, type_)]:
        if text_width(" – ".join(ends)) > width - 9:  # Each is cut, so that the maximum still shows.
            ends = [fitted(end, width / 2 - 22) for end in ends]
        yield label(x + 7, y + 10, " – ".join(ends), "" if is_read or is_reason else "muted")
    else:
        yield label(x + 7, y + 10, "only NULL" if nulls == stripe.statistics.rows else "no range", "absent")
    yield label(x + 7, y + 23, _size(stripe, name), "note", width - 3)


def _size(stripe: Stripe, name: str) -> str:
    size = in_bytes(stripe.sizes[name]) if name in stripe.sizes else "not in the file"
    nulls = stripe.statistics.columns.get(name, UNKNOWN).nulls
    return f"{size}, {counted(nulls, 'NULL')}" if nulls else size


def _range(stripe: Stripe, name: str, type_: DataType) -> list[str]:
    """The minimum and the maximum, unless the scan can use neither."""
    _, low, high, _ = stripe.statistics.columns.get(name, UNKNOWN)
    return [] if low is None and high is None else [_printed(low, type_), _printed(high, type_)]


def _printed(bound: Bound | None, type_: DataType) -> str:
    if bound is None:
        return "?"
    if isinstance(bound, bytes):
        return bound.decode(errors="replace") or "''"
    if type_ == DATE:
        return str(printed(dates_of(np.array([bound]), None, PROLEPTIC)).value)
    return str(printed(Column.of(type_, [bound])).value) if type_.is_floating else format(Decimal(bound), "f")


def _verdict(stripe: Stripe, y: float) -> Iterator[Markup]:
    x, width = _VERDICTS + 6, WIDTH - _VERDICTS - 7
    if stripe.skipped_by is None:
        yield label(x, y + 16, "read", "strong")
    else:
        yield label(x, y + 9, "skipped: no row has", "muted")
        yield label(x, y + 23, _as_typed(stripe.skipped_by), "note", width * 1.1)  # in smaller type


def _as_typed(condition: Expr) -> str:
    """Without the casts that Hive adds, and the brackets round the whole."""
    text = format_expression(condition.rewrite(lambda node: node.operands[0] if isinstance(node, Cast) else None))
    return text[1:-1] if text.startswith("(") and condition.is_call(*COMPARISONS, "or", "not") else text
