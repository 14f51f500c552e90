"""The window explorer: the rows in the window's order, and one row's peers, frames and values beside them."""

from __future__ import annotations

from collections.abc import Iterator

from markupsafe import Markup

from hive_kernel.core.wording import counted
from hive_kernel.display.outputs import Output
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.windows import Framing, WindowPosition
from hive_kernel.explore.views.shapes import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    ROW_HEIGHT,
    WIDTH,
    drawing,
    frame,
    label,
    output,
    patch,
    remark,
    rule,
)

_COLUMNS_SHOWN = 5
_TOP, _LEFT, _TABLE_WIDTH, _PEERS, _FRAMES, _FRAME_WIDTH, _PARTITION_GAP = 46, 18, 420, 452, 530, 175, 8
_COLOURS = {"ROWS": BLUE, "RANGE": ORANGE, "": BLUE}


def draw_window(position: WindowPosition, source: Source) -> Output:
    query = "SELECT *,\n{}\nFROM {}".format(
        ",\n".join(f"  {each.call}" for each in position.framings if not each.refusal), source
    )
    if not position.total:
        return output(f"{source.name} has no rows.", query=query, given=position.notices)
    finding, tops = _finding(position), _tops(position)
    bottom = tops[position.shown[-1]] + ROW_HEIGHT
    framings = (
        _framing(position, each, _FRAMES + at * _FRAME_WIDTH, tops) for at, each in enumerate(position.framings)
    )
    return output(
        finding,
        drawing(bottom + 22, _table(position, tops), _peers(position, tops), framings, description=finding),
        remark(_lesson(position)),
        query=query,
        given=position.notices,
    )


def _finding(position: WindowPosition) -> str:
    at = position.shown.index(position.current)
    partition, peers = position.partitions[at], position.peers[at]
    sentences = [f"Row {partition.index(position.current) + 1:,} of {len(partition):,} in its partition"]
    sentences[0] += f", with {counted(len(peers) - 1, 'peer')}." if len(peers) > 1 else ", with no peer."
    for each in position.framings:
        if each.refusal:
            sentences.append(f"Hive refuses {each.unit} here: {each.refusal.rstrip('.')}.")
        else:
            covers = f"{each.unit} covers {counted(len(each.frame), 'row')} and" if each.unit else "The function"
            sentences.append(f"{covers} gives {'NULL' if each.values[at] is None else each.values[at]}.")
    return " ".join(sentences)


def _lesson(position: WindowPosition) -> str:
    if not position.framings[0].unit:
        return "This function takes no frame: it looks at the whole partition. Peers are rows that tie in the ORDER BY."
    return (
        "ROWS counts rows. RANGE compares values of the ORDER BY, so it takes in all of a row's peers, which tie with "
        "it. With an ORDER BY and no frame, Hive uses RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW."
    )


def _tops(position: WindowPosition) -> dict[int, float]:
    """Where each row is drawn, with a gap between partitions."""
    partitions = list(dict.fromkeys(position.partitions))
    return {
        row: _TOP + ROW_HEIGHT * at + _PARTITION_GAP * partitions.index(partition)
        for at, (row, partition) in enumerate(zip(position.shown, position.partitions, strict=True))
    }


def _extent(rows: range, tops: dict[int, float]) -> tuple[float, float] | None:
    """The top and the height of those of these rows that are drawn."""
    drawn = [top for row, top in tops.items() if row in rows]
    return (drawn[0], drawn[-1] + ROW_HEIGHT - drawn[0]) if drawn else None


def _table(position: WindowPosition, tops: dict[int, float]) -> Iterator[Markup]:
    headings = position.headings[:_COLUMNS_SHOWN]
    width = (_TABLE_WIDTH - 10) / max(len(headings), 1)
    for at, heading in enumerate(headings):
        yield label(_LEFT + 10 + at * width, _TOP - 28, heading, "strong", width - 8)
    yield rule((_LEFT, _TOP - 16), (WIDTH - 1, _TOP - 16), "heading")
    for top, height in filter(None, (_extent(rows, tops) for rows in dict.fromkeys(position.partitions))):
        yield frame(_LEFT + 0.5, top, _TABLE_WIDTH, height)
    yield patch(_LEFT, tops[position.current], WIDTH - _LEFT - 1, ROW_HEIGHT, GREY, 0.22)
    yield label(2, tops[position.current] + ROW_HEIGHT / 2, "▶", "strong")
    own = position.partitions[position.shown.index(position.current)]
    for row, cells in zip(position.shown, position.cells, strict=True):
        for at, cell in enumerate(cells[:_COLUMNS_SHOWN]):
            x, column = _LEFT + 10 + at * width, (each[at] for each in position.cells)
            yield label(x, tops[row] + ROW_HEIGHT / 2, cell, _style(row, own, position), width - 8, column)
    if position.shown.start:
        yield label(_LEFT + 10, _TOP - 8, f"{counted(position.shown.start, 'row')} above", "note")
    if below := position.total - position.shown.stop:
        yield label(_LEFT + 10, tops[position.shown[-1]] + ROW_HEIGHT + 10, f"{counted(below, 'row')} below", "note")


def _style(row: int, lit: range, position: WindowPosition) -> str:
    return "strong" if row == position.current else "" if row in lit else "muted"


def _peers(position: WindowPosition, tops: dict[int, float]) -> Iterator[Markup]:
    yield label(_PEERS, _TOP - 28, "peers", "strong")
    for rows in dict.fromkeys(position.peers):
        if len(rows) > 1 and (extent := _extent(rows, tops)):
            yield patch(_PEERS, extent[0] + 2, 6, extent[1] - 4, GREEN, 1 if position.current in rows else 0.35)
            yield label(_PEERS + 12, extent[0] + extent[1] / 2, "a tie", "note")


def _framing(position: WindowPosition, framing: Framing, x: float, tops: dict[int, float]) -> Iterator[Markup]:
    colour, width = _COLOURS[framing.unit], _FRAME_WIDTH - 14
    yield label(x, _TOP - 28, f"{framing.unit} frame" if framing.unit else "partition", "strong")
    yield label(x + width - 6, _TOP - 28, "value", "strong end")
    if framing.refusal:
        yield label(x + width - 6, tops[position.current] + ROW_HEIGHT / 2, "refused", "bad end")
        return
    if extent := _extent(framing.frame, tops):
        yield patch(x, extent[0], width, extent[1], colour, 0.2) + patch(x, extent[0], 6, extent[1], colour)
    yield label(x + 12, tops[position.current] + ROW_HEIGHT / 2, counted(len(framing.frame), "row"), "note")
    for row, value in zip(position.shown, framing.values, strict=True):
        style = _style(row, range(0), position)
        yield label(x + width - 6, tops[row] + ROW_HEIGHT / 2, value, f"{style} end", width - 62, framing.values)
