"""TRANSFORM: rows go to a command's standard input as lines, and its lines come back as rows."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from operator import call
from typing import cast

import pandas as pd

from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.core.context import Context
from hive_kernel.executor.execution import Batch, Computed, Execution, operator
from hive_kernel.executor.frames import empty_frame, frame_of
from hive_kernel.executor.script import Script
from hive_kernel.executor.spilling import kept
from hive_kernel.planner.logical.nodes import DELIMITED_JSON, Transform
from hive_kernel.planner.physical.nodes import TransformExec
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.storage import Storage
from hive_kernel.storage.formats.text import decode_lines, encode_lines, line_readers

_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


@operator(TransformExec)
def run_transform(node: TransformExec, execution: Execution) -> Sequence[Batch]:
    """Each task's lines wait in a file, so neither they nor the command's have to fit in memory."""
    transform, context = node.transform, execution.context
    with ExitStack() as stack:
        script = None  # Hive starts the command when the first row arrives.
        for frame in filter(len, map(call, execution.batches(node.input))):
            script = script or stack.enter_context(Script(transform.command, context))
            for task, share in frame.groupby(transform.task.label) if transform.task else [(0, frame)]:
                arguments = list(map(execution.evaluator(share), transform.arguments))
                script.feed(cast(int, task), _lines(transform, arguments, context))
        if script is None:
            return [Computed(empty_frame(node.fields))]
        splits = ((task, read) for task in sorted(script.tasks) for read in line_readers(script.run(task)))
        return kept([partial(_rows, node, task, read, context) for task, read in splits], execution)


def _rows(node: TransformExec, task: int, read: Callable[[], bytes], context: Context) -> pd.DataFrame:
    transform = node.transform
    names = tuple(field.name for field in transform.outputs)
    layout = Layout(names, tuple(field.type for field in transform.outputs), transform.output_storage)
    decoded = decode_lines(read(), layout, context)
    columns = [_unescaped(decoded.columns[name], context) for name in names]
    if transform.task:
        columns.append(Column.constant(transform.task.type, task, decoded.length))
    return frame_of(node.labels, columns, decoded.length)


def _lines(node: Transform, columns: Sequence[Column], context: Context) -> bytes:
    storage = node.input_storage
    if storage.serde == DELIMITED_JSON:
        storage = Storage(serde_properties=storage.serde_properties)
        columns = [column if column.type.is_primitive else printed(column) for column in columns]
    columns = [_escaped(column, context) for column in columns]
    names = tuple(f"_col{position}" for position in range(len(columns)))
    layout = Layout(names, tuple(column.type for column in columns), storage)
    return encode_lines(layout, columns, context)


def _is_escaped(column: Column, context: Context) -> bool:
    return column.type.is_text and context.settings.flag("hive.transform.escape.input")


def _escaped(column: Column, context: Context) -> Column:
    if not _is_escaped(column, context):
        return column
    table = str.maketrans(_ESCAPES)
    return map_values(lambda text: text.translate(table), column.type, column)


def _unescaped(column: Column, context: Context) -> Column:
    if not _is_escaped(column, context):
        return column
    return map_values(lambda text: re.sub(r"\\[\\tnr]", lambda found: _UNESCAPES[found[0]], text), column.type, column)
