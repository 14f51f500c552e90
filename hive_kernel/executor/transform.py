"""TRANSFORM: rows go to a command's standard input as lines, and its lines come back as rows."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.printing import printed
from hive_kernel.context import Context
from hive_kernel.executor.execution import Chunk, Execution, operator, ready
from hive_kernel.executor.frames import REDUCER, frame_of
from hive_kernel.executor.piping import Script
from hive_kernel.formats.base import Layout
from hive_kernel.formats.storage import Storage
from hive_kernel.formats.text import decode_lines, encode_lines
from hive_kernel.planner.plan import DELIMITED_JSON, Transform

_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


@operator(Transform)
def run_transform(node: Transform, execution: Execution) -> Sequence[Chunk]:
    frame, context = execution.frame(node.input), execution.context
    if not len(frame):  # Hive starts the command when the first row arrives.
        return [ready(frame_of({field.id: Column.of(field.type, []) for field in node.outputs}, 0))]
    columns, evaluate = execution.open(frame)
    arguments = [evaluate(argument) for argument in node.arguments]
    shares = [arguments]
    if REDUCER in columns:  # Each reducer runs a copy of its own.
        reducers = Groups.by([columns[REDUCER]], ordered=True)
        rows_of_each = np.split(reducers.order(), np.cumsum(reducers.sizes())[:-1])
        shares = [[argument.take(rows) for argument in arguments] for rows in rows_of_each]
    layout = Layout(
        tuple(field.name for field in node.outputs), tuple(field.type for field in node.outputs), node.output_storage
    )
    chunks = []
    with Script(node.command, context) as script:
        for share in shares:
            batch = decode_lines(script.run(_lines(node, share, context)), layout, context)
            outputs = {field.id: _unescaped(batch.columns[field.name], context) for field in node.outputs}
            chunks.append(ready(frame_of(outputs, batch.length)))
    return chunks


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
