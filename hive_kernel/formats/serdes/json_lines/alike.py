"""A shortcut for lines of JSON that differ only in their values, where only primitive columns are read."""

from __future__ import annotations

from collections.abc import Mapping

from hive_kernel.columns.column import Column
from hive_kernel.context import Context
from hive_kernel.formats.base import Batch, Layout
from hive_kernel.formats.misreads.values import ValueWatch, watched
from hive_kernel.formats.serdes.dialect import timestamp_formats
from hive_kernel.formats.serdes.digits import read_short_numbers
from hive_kernel.formats.serdes.parsing import read_primitive
from hive_kernel.formats.spans import Spans
from hive_kernel.functions.json.templates import Template


def read(lines: Spans, keys: Mapping[int, str], layout: Layout, context: Context) -> Batch | None:
    """The columns at these positions, if all lines fit one template that has their keys."""
    if not all(layout.types[at].is_primitive for at in keys):
        return None
    if (template := Template.usual(lines.octets, lines.starts, lines.ends, least_share=1)) is None:
        return None
    tree = {key.lower(): node for key, node in template.tree.items()}
    if not all(isinstance(tree.get(key), int) for key in keys.values()):
        return None
    fits, found = template.match(lines.octets, lines.starts, lines.ends, {tree[key] for key in keys.values()})
    formats = timestamp_formats(layout.options)

    def column(at: int, watch: ValueWatch) -> Column:
        values, type_ = found[tree[keys[at]]], layout.types[at]
        spans = Spans(lines.data, values.starts, values.ends).only(values.valid)
        return read_short_numbers(spans, type_) or read_primitive(spans.to_array(), type_, watch, context, formats)

    return watched(column, keys, len(lines), layout) if fits.all() else None
