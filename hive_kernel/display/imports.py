"""Showing an imported file: its first rows, and the HiveQL that made the table."""

from __future__ import annotations

from hive_kernel.commands.imported import Imported
from hive_kernel.core.wording import counted
from hive_kernel.display.markup import tag
from hive_kernel.display.outputs import Output, publish
from hive_kernel.display.results import View, show
from hive_kernel.display.tables import duration, footer, notices, printed_rows, text_table, typed_table
from hive_kernel.display.theme import themed

_CAPTION = "The same in plain HiveQL:"


@show.register
def _show_imported(result: Imported, view: View) -> None:
    publish(imported_output(result))


def imported_output(result: Imported) -> Output:
    rows, summary = printed_rows(result.columns, 0, result.row_count), str(result.summary)
    extent = f"The first {counted(len(rows), 'row')}" if len(rows) < result.imported_rows else None
    seconds = tag("small", duration(result.statistics.seconds))
    html = themed(
        tag("div", tag("b", "✓ "), summary, " \u2002", seconds, class_="hq-done"),
        typed_table(result.names, [column.type for column in result.columns], rows),
        footer(extent) if extent else None,
        notices(result.notices),
        tag("details", tag("summary", _CAPTION), tag("pre", result.script), open="open", class_="hq-script"),
        styles=("table", "imports"),
    )
    preview = text_table(result.names, [[type_ for _, type_ in result.schema], *rows])
    parts = [summary, preview, extent, *map(str, result.notices), "", f"-- {_CAPTION}", result.script]
    return Output(html, "\n".join(part for part in parts if part is not None))
