"""TRANSFORM: rows go to a command's standard input as lines, and its lines come back as rows."""

from __future__ import annotations

import re
from collections.abc import Sequence

from hive_kernel.columns.column import Column
from hive_kernel.columns.mapping import map_values
from hive_kernel.columns.printing import printed
from hive_kernel.context import Context
from hive_kernel.executor.execution import Batch, Computed, Execution, operator
from hive_kernel.executor.frames import empty_frame, frame_of
from hive_kernel.executor.piping import Script
from hive_kernel.formats.base import Layout
from hive_kernel.formats.storage import Storage
from hive_kernel.formats.text import decode_lines, encode_lines
from hive_kernel.planner.physical.nodes import REDUCER, TransformExec
from hive_kernel.planner.plan import DELIMITED_JSON, Transform

_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


@operator(TransformExec)
def run_transform(node: TransformExec, execution: Execution) -> Sequence[Batch]:
    frame, transform, context = execution.frame(node.input), node.transform, execution.context
    if not len(frame):  # Hive starts the command when the first row arrives.
        return [Computed(empty_frame(node.fields))]
    shares = [frame]
    if REDUCER in node.input.fields:  # Each reducer runs a copy of its own.
        shares = [share for _, share in frame.groupby(REDUCER.id)]
    names = tuple(field.name for field in node.fields)
    layout = Layout(names, tuple(field.type for field in node.fields), transform.output_storage)
    batches = []
    with Script(transform.command, context) as script:
        for share in shares:
            arguments = list(map(execution.evaluator(share), transform.arguments))
            decoded = decode_lines(script.run(_lines(transform, arguments, context)), layout, context)
            columns = (_unescaped(decoded.columns[name], context) for name in names)
            batches.append(Computed(frame_of(node.labels, columns, decoded.length)))
    return batches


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
