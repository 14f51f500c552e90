"""The partition explorer: a table's directories, lit where a query reads them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from markupsafe import Markup

from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.display.markup import Content, tag
from hive_kernel.display.outputs import Output
from hive_kernel.display.theme import text_width
from hive_kernel.explore.models.partitions import Directory, Pruning
from hive_kernel.explore.views.shapes import BLUE, WIDTH, drawing, frame, label, output, patch, remark, share

_MAX_NAMED, _MAX_DRAWN = 96, 1_500
_MAX_LINES = 40
_TOP, _GAP, _TILE_HEIGHT, _DOT = 74, 4, 24, 11

# A parent directory's name, and the directories in it.
Line = tuple[str, Sequence[Directory]]


def draw_pruning(pruning: Pruning) -> Output:
    finding, directories = _finding(pruning), pruning.directories
    shown = _drawn(directories)
    tiles, bottom = _tiles(_lines(shown), named=len(shown) <= _MAX_NAMED)
    left_out = f"{len(shown):,} of the {len(directories):,} are drawn, among them the first that is read."
    return output(
        finding,
        drawing(bottom + 4, _meter(pruning), tiles, description=finding),
        remark("Each square is a partition.") if len(shown) > _MAX_NAMED else None,
        remark(left_out) if len(shown) < len(directories) else None,
        _test("Settled by the directories' names", pruning.on_directories),
        _test("Tested on every row that is read", pruning.on_rows),
        query=pruning.query,
        given=pruning.notices,
    )


def _finding(pruning: Pruning) -> str:
    table, total = pruning.table, len(pruning.directories)
    read = sum(directory.is_read for directory in pruning.directories)
    rows = f"{counted(pruning.rows_read, 'row')} read, {pruning.rows_kept:,} kept."
    if not table.partition_columns:
        return f"{table.name} has no partitions, so any WHERE reads all {in_bytes(pruning.size)}. {rows}"
    if not total:
        return f"{table.name} has no partitions yet, so there is nothing to read."
    if read == total and pruning.is_pushdown_off:
        why = "hive.optimize.ppd is false, so the condition does not reach the scan"
        return f"Every partition is read ({total:,}): {why}. {rows}"
    if read == total:
        keys = " or ".join(column.name for column in table.partition_columns)
        return f"Every partition is read ({total:,}): no condition on {keys} rules one out. {rows}"
    saved = pruning.size - pruning.size_read
    return (
        f"{read:,} of {counted(total, 'partition')} read, "
        f"which saves {in_bytes(saved)} ({share(saved, pruning.size)}). {rows}"
    )


def _test(title: str, condition: str | None) -> Markup | None:
    return remark(f"{title}: ", tag("code", condition)) if condition else None


def _meter(pruning: Pruning) -> Iterator[Markup]:
    yield label(0, 9, f"{in_bytes(pruning.size_read)} read", "strong")
    yield label(WIDTH, 9, f"{in_bytes(pruning.size - pruning.size_read)} never opened", "muted end")
    yield frame(0, 21, WIDTH, 12, "track")
    if pruning.size_read:
        yield patch(0, 21, max(2, WIDTH * pruning.size_read / pruning.size), 12, BLUE)
    yield label(0, _TOP - 16, f"{pruning.table.location}/", "code muted")


def _drawn(directories: Sequence[Directory]) -> Sequence[Directory]:
    """If there are too many, a run of them that includes the first that is read."""
    first = next((at for at, directory in enumerate(directories) if directory.is_read), 0)
    start = max(0, min(first, len(directories) - _MAX_DRAWN))
    return directories[start : start + _MAX_DRAWN]


def _lines(directories: Sequence[Directory]) -> list[Line]:
    """A line for each parent directory; with too many of those, for each grandparent, and so on."""
    for depth in range(directories[0].name.count("/") if directories else 0, 0, -1):
        lines = [
            ("/".join(parent), list(group))
            for parent, group in groupby(directories, key=lambda each: each.name.split("/")[:depth])
        ]
        if len(lines) <= _MAX_LINES:
            return list(lines)
    return [("", directories)]


def _tiles(lines: Sequence[Line], *, named: bool) -> tuple[list[Content], float]:
    """The shapes, and where they end."""
    left = min(300, max(text_width(parent) + 30 if parent else 0 for parent, _ in lines))
    names = [_own_name(parent, each) for parent, directories in lines for each in directories]
    needed = min(WIDTH - left, max(map(text_width, names), default=0) + 84) if named else _DOT
    height, gap = (_TILE_HEIGHT, _GAP) if named else (_DOT, 3)
    across = int((WIDTH - left + gap) // (needed + gap))
    used = max(1, min(across, max(len(directories) for _, directories in lines)))
    width = max(needed, min(280, (WIDTH - left + gap) / used - gap)) if named else needed
    shapes: list[Content] = []
    y = _TOP
    for parent, directories in lines:
        if parent:
            style = "code strong" if any(each.is_read for each in directories) else "code muted"
            shapes.append(label(8, y + height / 2, f"{parent}/", style, left - 16))
        for at, each in enumerate(directories):
            x, top = left + at % across * (width + gap), y + at // across * (height + gap)
            shapes.append(patch(x, top, width, height, BLUE) if each.is_read else frame(x, top, width, height, "track"))
            if named:
                ink, middle = "white" if each.is_read else "muted", top + height / 2
                shapes.append(label(x + 8, middle, _own_name(parent, each), f"code {ink}", width - 72))
                shapes.append(label(x + width - 8, middle, in_bytes(each.size), f"note end {ink}"))
        y += -(-len(directories) // across) * (height + gap) + (0 if named else gap)
    return shapes, y


def _own_name(parent: str, directory: Directory) -> str:
    return f"{directory.name.removeprefix(parent).lstrip('/')}/"
