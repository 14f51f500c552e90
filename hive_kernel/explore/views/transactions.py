"""The transaction explorer: folders along a time line, and under it the delete events, the rows and the result."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from markupsafe import Markup

from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.display.markup import tag
from hive_kernel.display.outputs import Output
from hive_kernel.display.theme import SERIES, text_width
from hive_kernel.explore.models.transactions import Bar, Event, History, Reading
from hive_kernel.explore.models.warehouse import window
from hive_kernel.explore.views.fitting import ending
from hive_kernel.explore.views.shapes import (
    BLUE,
    GREEN,
    GREY,
    WIDTH,
    drawing,
    frame,
    label,
    link,
    output,
    patch,
    remark,
    rule,
)
from hive_kernel.sql.quoting import backticked_if_needed, quoted
from hive_kernel.storage.metastore.model import DEFAULT_PARTITION, CompactionKind
from hive_kernel.storage.metastore.partitions import partition_clause, partition_name
from hive_kernel.storage.warehouse.files import printable_name
from hive_kernel.storage.warehouse.layout.transactional import FolderKind

_EXAMPLE = " This is an example in a temporary warehouse. Name a table to see your own."
_RED = SERIES[3]
_COLOURS = {None: GREY, FolderKind.BASE: GREEN, FolderKind.DELTA: BLUE, FolderKind.DELETE_DELTA: _RED}
_FOLDERS_SHOWN, _WRITES_SHOWN = 11, 14
_LINE, _GAP, _HEADING = 19, 6, 46
# Left edges and widths.
_AXIS, _AXIS_WIDTH = 268, 452
_DELETES, _DELETES_WIDTH, _ROWS, _ROWS_WIDTH, _RESULT, _RESULT_WIDTH = 0, 250, 296, 356, 682, 197


def draw_history(history: History, statements: Mapping[int, str]) -> Output:
    """`statements` are those that made the example's writes. A real table keeps no record of them."""
    if not history.on_disk.bars:
        return output(f"{_subject(history)} has no folders: the next write will add one.", given=history.notices)
    reading = history.compacted or history.on_disk
    finding = _compaction_finding(history) if history.compaction else _write_finding(history)
    timeline, middle = _timeline(history)
    events, bottom = _events(history, reading, middle + 14)
    return output(
        finding,
        drawing(bottom, timeline, events, description=finding),
        remark(" ".join(_remarks(history, reading)), _EXAMPLE if statements else None),
        query=statements[reading.write] if statements and not history.compaction else _statement(history),
        given=history.notices,
    )


# The words.


def _subject(history: History) -> str:
    name, partition = history.table.qualified_name, history.partition
    return f"{partition_name(history.table, partition.values)} of {name}" if partition else name


def _write_finding(history: History) -> str:
    write, bars, counts, *_ = history.on_disk
    changes = [f"hid {counted(counts.hidden_now, 'row')}"] if counts.hidden_now else []
    changes += [f"added {counted(counts.added_now, 'row')}"] if counts.added_now else []
    opening = f"Write {write} {' and '.join(changes) or 'changed no row here'}."
    if write == 0:
        opening = "The original files are from before the table was transactional."
    elif write == history.writes[0] and _has_lost_history(history):
        opening = f"The history starts at write {write}: earlier ones were compacted or overwritten."
    folders = sum(bar.first <= write for bar in bars if bar.folder)
    opens = f"opens {counted(folders, 'folder')} and " if folders else ""
    reason = f": {counts.stored:,} stored, less {counts.hidden:,} hidden" if counts.hidden else ""
    return f"{opening} A reader {opens}sees {counted(counts.visible, 'row')}{reason}."


def _has_lost_history(history: History) -> bool:
    return any(bar.first < bar.last == history.writes[0] > 1 for bar in history.on_disk.bars)


def _compaction_finding(history: History) -> str:
    before, after, kind = history.on_disk, history.compacted, history.compaction
    if after is None:
        reason = "it takes the deltas of two writes or more" if kind is CompactionKind.MINOR else "there is only a base"
        return f"A {kind} compaction has nothing to do: {reason}."
    merged, made = _only_in(before, after), _only_in(after, before)
    folders = sum(bar.folder is not None for bar in merged)
    sources = ["the original files"] * (folders < len(merged)) + [counted(folders, "folder")] * (folders > 0)
    fate = "keeps every event" if history.table.has_row_ids else "keeps every row"
    if dropped := before.counts.stored - after.counts.stored:
        fate = f"drops {counted(dropped, 'hidden row')} and the delete events"
    return (
        f"A {kind} compaction would turn {' and '.join(sources)} into {counted(len(made), 'folder')}. It {fate}. "
        f"A reader sees the same {counted(after.counts.visible, 'row')}."
    )


def _only_in(reading: Reading, other: Reading) -> list[Bar]:
    others = {bar.folder for bar in other.bars}
    return [bar for bar in reading.bars if bar.folder not in others]


def _remarks(history: History, reading: Reading) -> Iterator[str]:
    if len(reading.rows) < (stored := sum(bar.events for bar in reading.bars if not _deletes(bar))):
        yield f"Only {len(reading.rows)} of the {stored:,} stored rows are drawn; the counts are of them all."
    if history.compacted:
        yield "The compactor wrote the dashed folders to a temporary place. The table is unchanged."
    elif not history.table.has_row_ids:
        yield "An insert-only table has plain files, with no ROW__ID and so no delete events."
    else:
        yield "No file is ever changed. A delete event names the ROW__ID that it hides: write id, bucket id, row id."
    if reading.write < history.writes[-1]:
        yield "Faint parts are later writes, which a query that began at this point ignores."
    if (done := history.last_compaction) and any(bar.folder and bar.folder.name in done.made for bar in reading.bars):
        who = "An automatic" if done.automatic else "A"
        yield f"{who} {done.kind} compaction made {' and '.join(done.made)}."
    if history.obsolete:
        yield f"Not drawn: {counted(len(history.obsolete), 'folder')} that a newer one replaces, and no query reads."
    if history.partition:
        yield f"This is {_subject(history)}. Its partitions share the write ids, and are compacted one by one."


def _statement(history: History) -> str | None:
    """No statement gives the rows of an earlier write."""
    table, partition = history.table, history.partition
    if history.compaction:
        clause = f" {partition_clause(table, partition.values)}" if partition else ""
        return f"ALTER TABLE {table.quoted_name}{clause} COMPACT '{history.compaction}'"
    values = partition.values if partition else ()
    if history.on_disk.write < history.writes[-1] or DEFAULT_PARTITION in values:
        return None
    columns = ["ROW__ID"] * table.has_row_ids + list(map(backticked_if_needed, history.columns))
    keys = zip(table.partition_columns, values, strict=True)
    condition = " AND ".join(f"{backticked_if_needed(column.name)} = {quoted(value)}" for column, value in keys)
    return f"SELECT {', '.join(columns)} FROM {table.quoted_name}{f' WHERE {condition}' if condition else ''}"


def _deletes(bar: Bar) -> bool:
    return bar.kind is FolderKind.DELETE_DELTA


# The time line.


def _timeline(history: History) -> tuple[list[Markup], float]:
    """The shapes, and where they end."""
    before, after = history.on_disk, history.compacted
    write, bars = before.write, before.bars
    current = max(at for at, bar in enumerate(bars) if bar.first <= write or at == 0)
    near = window(len(bars), current, _FOLDERS_SHOWN)
    shown = sorted({0, *near})  # The first is the base, if there is one.
    merged, made = (_only_in(before, after), _only_in(after, before)) if after else ([], [])
    ends = {end for bar in (*(bars[at] for at in shown), *made) for end in _span(bar)}
    ticks = sorted({write, *ends, *(history.writes if len(history.writes) <= _WRITES_SHOWN else ())})
    step = _AXIS_WIDTH / max(len(ticks), 4)
    lefts = {tick: _AXIS + at * step for at, tick in enumerate(ticks)}

    shapes, y = list[Markup](), 30.0
    for at, following in pairwise([*shown, len(bars)]):
        is_faint = bars[at] in merged or bars[at].first > write
        shapes.append(_faint(is_faint, _bar(bars[at], y, lefts, step)))
        y += _LINE
        if left_out := following - at - 1:
            shapes.append(label(14, y + _LINE / 2, f"… {counted(left_out, 'more folder')}", "note"))
            y += _LINE
    if made:
        shapes.append(label(0, y + 15, f"↓ after a {history.compaction} compaction", "strong"))
        y += _LINE + 8
    for bar in made:
        shapes.append(_bar(bar, y, lefts, step, is_imagined=True))
        y += _LINE
    return [*_axis(lefts, step, write, y + 3), *shapes], y + 3


def _span(bar: Bar) -> tuple[int, int]:
    """Write ids start at 1, and 0 stands for the original files."""
    return min(max(bar.first, 1), bar.last), bar.last


def _axis(lefts: Mapping[int, float], step: float, write: int, bottom: float) -> Iterator[Markup]:
    """Each write has the same width. Dots stand for those that are left out."""
    ticks = list(lefts)
    yield label(0, 12, "Folders", "strong") + label(_AXIS - 8, 12, "write id", "note end")
    yield patch(lefts[write], 1, step, bottom - 1, GREY, 0.2)
    yield rule((0, 25), (WIDTH - 1, 25), "heading")
    yield rule((lefts[write] + step, 1), (lefts[write] + step, bottom), "even")
    every = int((text_width(str(ticks[-1])) + 4) // step) + 1
    for at, tick in enumerate(ticks):
        if (at - ticks.index(write)) % every == 0:
            yield label(lefts[tick] + step / 2, 12, str(tick), "middle strong" if tick == write else "middle muted")
        if at and tick > ticks[at - 1] + 1:
            yield label(lefts[tick], 16, "…", "note middle")


def _bar(bar: Bar, y: float, lefts: Mapping[int, float], step: float, *, is_imagined: bool = False) -> Markup:
    (first, last), middle, colour = _span(bar), y + _LINE / 2, _COLOURS[bar.kind]
    box = lefts[first] + 3, y + 3, lefts[last] + step - lefts[first] - 6, _LINE - 6
    shape = patch(*box, colour, 0.55) + frame(*box, "outline imagined") if is_imagined else patch(*box, colour)
    contents = f"{counted(bar.events, 'delete' if _deletes(bar) else 'row')} · {in_bytes(bar.size)}"
    name = bar.folder.name if bar.folder else "original files"
    return Markup().join(
        [
            patch(0, middle - 4, 8, 8, colour),
            label(14, middle, ending(name, _AXIS - 14), "code"),
            shape,
            label(WIDTH - 2, middle, contents, "note end"),
        ]
    )


def _faint(is_faint: bool, *shapes: Markup) -> Markup:
    return tag("g", shapes, class_="faded") if is_faint else Markup().join(shapes)


# The events, and the result.


def _events(history: History, reading: Reading, top: float) -> tuple[list[Markup], float]:
    """The shapes, and where they end."""
    write, visible, has_ids = reading.write, reading.visible, history.table.has_row_ids
    id_width = max((text_width(_id_text(row)) + 10 for row in reading.rows), default=70) if has_ids else 0
    now = None if history.compaction else write
    shapes = [*_headings(history, reading, top, id_width)]
    top += _HEADING
    row_boxes, row_ys = _boxes(reading.rows, _file_name, _ROWS, _ROWS_WIDTH, top, write)
    delete_boxes, delete_ys = _boxes(reading.deletes, _folder_name, _DELETES, _DELETES_WIDTH, top, write)
    shapes += [*row_boxes, *delete_boxes]

    seen, every_row = 0, [row.cells for row in reading.rows]
    for row, y in zip(reading.rows, row_ys, strict=True):
        is_visible = any(row is each for each in visible)
        style = "" if is_visible else "muted"
        text = _cells(row.cells, every_row, _ROWS + 10 + id_width, _ROWS_WIDTH - 12 - id_width, y, style)
        text += label(_ROWS + 10, y, _id_text(row), "code muted") if has_ids else ""
        shapes += [_band(_ROWS, _ROWS_WIDTH, y, BLUE)] if row.write == now else []
        shapes.append(_faint(row.write > write, text))
        if is_visible:
            result_y, seen = top + _LINE * (seen + 0.5), seen + 1
            shapes += [_band(_RESULT, _RESULT_WIDTH, result_y, BLUE)] if row.write == now else []
            shapes.append(_cells(row.cells, every_row, _RESULT + 8, _RESULT_WIDTH - 10, result_y))
            shapes.append(link((_ROWS + _ROWS_WIDTH, y), (_RESULT, result_y), GREY, 1, "moved"))
    if seen:
        shapes.append(frame(_RESULT + 0.5, top, _RESULT_WIDTH, _LINE * seen))
    if rest := reading.counts.visible - seen:
        shapes.append(label(_RESULT + 8, top + _LINE * seen + 12, f"and {counted(rest, 'more row')}", "note"))

    by_id = {row.row_id: y for row, y in zip(reading.rows, row_ys, strict=True)}
    for delete, y in zip(reading.deletes, delete_ys, strict=True):
        shapes += _delete(delete, y, by_id[delete.row_id], write, is_current=delete.write == now)
    if not reading.deletes:
        shapes.append(
            label(_DELETES, top + _LINE / 2, "none for these rows" if reading.counts.hidden else "none", "absent")
        )
    return shapes, max([top + _LINE, *row_ys, *delete_ys]) + _LINE


def _headings(history: History, reading: Reading, top: float, id_width: float) -> Iterator[Markup]:
    when = f"after write {reading.write}" if reading.write else "at first"
    for x, width, title in (
        (_DELETES, _DELETES_WIDTH, "Delete events"),
        (_ROWS, _ROWS_WIDTH, "Rows in the files"),
        (_RESULT, _RESULT_WIDTH, f"SELECT {'afterwards' if history.compacted else when}"),
    ):
        yield label(x, top + 10, title, "strong") + rule((x, top + 22), (x + width, top + 22), "heading")
    y = top + 35
    if history.table.has_row_ids:
        yield label(_DELETES + 10, y, "hides ROW__ID", "note") + label(_ROWS + 10, y, "ROW__ID", "note")
        yield label(_DELETES + _DELETES_WIDTH - 6, y, "by write", "note end")
    yield _cells(history.columns, (), _ROWS + 10 + id_width, _ROWS_WIDTH - 12 - id_width, y, "note")
    yield _cells(history.columns, (), _RESULT + 8, _RESULT_WIDTH - 10, y, "note")


def _boxes(
    events: Sequence[Event], name_of: Callable[[Event], str], x: float, width: float, y: float, write: int
) -> tuple[list[Markup], list[float]]:
    """A named box for each run of events, and the middle of each event's line."""
    shapes, middles = [], list[float]()
    for name, group in groupby(events, name_of):
        own = list(group)
        folder, height = own[0].file.folder, _LINE * (len(own) + 1)
        box = frame(x + 0.5, y, width, height) + patch(x, y, 4, height, _COLOURS[folder.kind if folder else None])
        title = label(x + 10, y + _LINE / 2 + 1, ending(name, width), "note")
        shapes.append(_faint(all(each.write > write for each in own), box, title))
        middles += [y + _LINE * (at + 1.5) for at in range(len(own))]
        y += height + _GAP
    return shapes, middles


def _delete(delete: Event, y: float, row_y: float, write: int, *, is_current: bool) -> Iterator[Markup]:
    right = _DELETES + _DELETES_WIDTH
    if is_current:
        yield _band(_DELETES, _DELETES_WIDTH, y, _RED) + _band(_ROWS, _ROWS_WIDTH, row_y, _RED)
    text = label(_DELETES + 10, y, _id_text(delete), "code") + label(right - 6, y, str(delete.write), "end")
    yield _faint(delete.write > write, text)
    if delete.write <= write:
        yield link((right, y), (_ROWS, row_y), _RED, 2.4 if is_current else 1.2)
        yield tag("circle", cx=_ROWS + 1, cy=row_y, r=3.5, fill=_RED)
        yield rule((_ROWS + 8, row_y), (_ROWS + _ROWS_WIDTH - 6, row_y), "strike")


def _band(x: float, width: float, y: float, colour: str) -> Markup:
    return patch(x + 1, y - _LINE / 2, width - 1, _LINE, colour, 0.18)


def _cells(
    cells: Sequence[str | None],
    among: Sequence[Sequence[str | None]],
    x: float,
    width: float,
    y: float,
    style: str = "",
) -> Markup:
    step = width / len(cells)
    return Markup().join(
        label(x + at * step, y, cell, style, step - 4, (row[at] for row in among)) for at, cell in enumerate(cells)
    )


def _id_text(event: Event) -> str:
    return ", ".join(map(str, event.row_id))


def _folder_name(event: Event) -> str:
    return event.file.folder.name if event.file.folder else ""


def _file_name(event: Event) -> str:
    return f"{_folder_name(event)}/{printable_name(event.file.path.name)}".removeprefix("/")
