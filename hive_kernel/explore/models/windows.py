"""One row of a window, with its partition, its peers, and its frame and value under ROWS and under RANGE."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.formatting import format_expression
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.compute.functions.registry import WindowFunction
from hive_kernel.compute.functions.window_frames import Frames, SortedWindow
from hive_kernel.core.errors import HiveError
from hive_kernel.core.notices import Notice
from hive_kernel.executor.window import sort_window
from hive_kernel.explore.models import inputs
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.trials import Row, Snapshot, Trial, printed_at
from hive_kernel.planner.logical.nodes import Window
from hive_kernel.sql.quoting import backticked_if_needed

ROWS_SHOWN = 16
UNITS = ("ROWS", "RANGE")


class WindowQuestion(NamedTuple):
    """As it was typed."""

    function: str
    partition: str
    order: str
    between: str


class Framing(NamedTuple):
    """The call under one kind of frame."""

    unit: str  # empty for a function that takes no frame
    call: str
    # Row numbers, in the window's order.
    frame: range = range(0)
    values: Sequence[str | None] = ()  # of the rows shown
    refusal: str | None = None


@dataclass(frozen=True)
class WindowPosition:
    total: int
    current: int
    shown: range
    headings: Sequence[str]
    cells: Sequence[Row]
    # For each row shown, the rows of its partition and those that tie with it.
    partitions: Sequence[range]
    peers: Sequence[range]
    framings: Sequence[Framing]
    notices: Sequence[Notice]


class _Run(NamedTuple):
    node: Window
    evaluate: Evaluator
    sorted: SortedWindow


def position_of(snapshot: Snapshot, source: Source, question: WindowQuestion, row: int) -> WindowPosition:
    """`row` counts from 1, through all the partitions."""
    with snapshot.trial() as trial:
        function, over, between = _parsed(trial, question)
        whole = _run(trial, source, plain := f"{function} OVER ({over})")
        total = whole.evaluate.length
        current = max(min(row, total) - 1, 0)
        first = max(min(current - ROWS_SHOWN // 2, total - ROWS_SHOWN), 0)
        shown = range(first, min(first + ROWS_SHOWN, total))
        [call] = whole.node.calls.values()
        if isinstance(call.function, WindowFunction) and not call.function.takes_frame:
            framings = [_framing("", plain, whole, current, shown)]
        else:
            calls = {unit: f"{function} OVER ({f'{over} {unit} {between}'.lstrip()})" for unit in UNITS}
            framings = [_tried(trial, source, unit, text, current, shown) for unit, text in calls.items()]
        columns = _columns_shown(whole.node)
        return WindowPosition(
            total,
            current,
            shown,
            list(map(format_expression, columns)),
            printed_at(list(map(whole.evaluate, columns)), np.array(shown, np.int64)),
            [range(whole.sorted.partitions.start[at], whole.sorted.partitions.end[at]) for at in shown],
            [range(whole.sorted.peers.start[at], whole.sorted.peers.end[at]) for at in shown],
            framings,
            trial.notices,
        )


def _parsed(trial: Trial, question: WindowQuestion) -> tuple[str, str, str]:
    """The call, the inside of its OVER, and its frame."""
    function, partition, order, between = (trial.expanded(text) for text in question)
    keys = inputs.expressions(partition, trial.settings) if partition.strip() else ()
    ordering = inputs.sort_keys(order, trial.settings) if order.strip() else ""
    over = f"PARTITION BY {', '.join(keys)} {ordering}".rstrip() if keys else ordering
    return inputs.call(function, trial.settings), over, inputs.frame(between, trial.settings)


def _run(trial: Trial, source: Source, call: str) -> _Run:
    """With the table's first column of text, by which a person can tell the rows apart."""
    names = [backticked_if_needed(name) for name, type_ in trial.columns_of(source).items() if type_.is_text]
    plan = trial.optimized(trial.bound(f"SELECT {', '.join([*names[:1], call])} FROM {source}"))
    node = next(node for node in plan.walk() if isinstance(node, Window))
    if len(node.calls) > 1 or not all(each.is_deterministic for each in node.expressions()):
        raise HiveError("This explorer shows one window function, with no rand() and no other window in it")
    columns, length = trial.evaluate(node, node.fields)
    evaluate = Evaluator(dict(zip((field.label for field in node.fields), columns, strict=True)), length, trial.context)
    return _Run(node, evaluate, sort_window(node, evaluate, trial.context)[0])


def _tried(trial: Trial, source: Source, unit: str, call: str, current: int, shown: range) -> Framing:
    try:
        return _framing(unit, call, _run(trial, source, call), current, shown)
    except HiveError as error:
        return Framing(unit, call, refusal=error.message)


def _framing(unit: str, text: str, run: _Run, current: int, shown: range) -> Framing:
    if not shown:
        return Framing(unit, text)
    [(field, call)] = run.node.calls.items()
    frames = Frames(run.sorted, call.frame)
    values = [value for [value] in printed_at([run.evaluate(field)], np.array(shown))]
    return Framing(unit, text, range(frames.start[current], frames.end[current]), values)


def _columns_shown(node: Window) -> list[Expr]:
    used = [each for each in node.expressions() if each.references]
    names: list[Field] = [field for field in node.input.fields if field.type.is_text]
    return list(dict.fromkeys([*names[:1], *used]))
