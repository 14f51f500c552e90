"""The bucket explorer: from a key to its hash, to the remainder, to a file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from hive_kernel.core.notices import Notice
from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.display.markup import tag
from hive_kernel.display.outputs import Output
from hive_kernel.display.tables import notices
from hive_kernel.display.theme import series_colour
from hive_kernel.explore.models.buckets import Placement
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.views.shapes import (
    GREY,
    ROW_HEIGHT,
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
from hive_kernel.planner.stages.operators import format_key

HASHES = {1: "Hive 2 (Java's hashCode)", 2: "Hive 3 (Murmur3)"}
MAX_FILES = 32

_TOP = 44
# Where each hash's columns end: first the one that is not in use.
_OTHER, _USED = (240, 292), (426, 480)
_SHEET_RIGHT, _FILES_LEFT = 488, 590
_BAR_LEFT, _BAR_WIDTH = _FILES_LEFT + 78, 70


def draw_placement(placement: Placement, source: Source) -> Output:
    finding, count = _finding(placement), len(placement.buckets)
    shown = min(count, MAX_FILES)
    height = max(ROW_HEIGHT * max(len(placement.examples), 4), 18 * shown)
    pitch = min(64, height / shown)
    top = _TOP + (height - pitch * shown) / 2
    middles = [top + pitch * (number + 0.5) for number in range(shown)]
    files = [_file(placement, number, y, pitch) for number, y in enumerate(middles)]
    has_several = any(len(bucket.files) > 1 for bucket in placement.buckets)
    title = "Files on disk" if placement.is_on_disk else "Files that an INSERT would write"
    return output(
        finding,
        drawing(
            _TOP + height + 4,
            _headings(placement),
            [_key(placement, row, middles) for row in range(len(placement.examples))],
            label(_FILES_LEFT, _TOP - 13, title, "strong"),
            files,
            description=finding,
        ),
        remark(
            f"bucket = (hash & 2147483647) % {count}, and NULL hashes to 0. ",
            "The table has more keys than are drawn; the counts are of all its rows. "
            if placement.has_more_keys
            else None,
            "A bucket's files, of all partitions and INSERTs, are drawn as one. " if has_several else None,
            f"The first {shown} of {count:,} files are drawn." if shown < count else None,
        ),
        _warning(placement),
        query=_query(placement, source),
        given=placement.notices,
    )


def _finding(placement: Placement) -> str:
    sizes = [bucket.rows for bucket in placement.buckets]
    if sample := placement.sample:
        read = sum(size for size, is_read in zip(sizes, sample.is_read, strict=True) if is_read)
        kept = sum(sample.rows_by_bucket)
        return (
            f"BUCKET {sample.bucket} OUT OF {sample.out_of} reads {sum(sample.is_read):,} of "
            f"{counted(len(sizes), 'bucket')}, and keeps {'' if kept == read else f'{kept:,} of '}the "
            f"{counted(read, 'row')} there: those whose hash leaves {sample.bucket - 1} "
            f"when divided by {sample.out_of}."
        )
    spread = f"{min(sizes):,}" if min(sizes) == max(sizes) else f"{min(sizes):,} to {max(sizes):,}"
    verb = "lie in" if placement.is_on_disk else "would fall into"
    return (
        f"{counted(sum(sizes), 'row')} {verb} {counted(len(sizes), 'bucket')} "
        f"by {', '.join(placement.keys)}: {spread} in each."
    )


def _warning(placement: Placement) -> Markup | None:
    if placement.misplaced_rows:
        text = (
            f"The hash puts {counted(placement.misplaced_rows, 'row')} in another file than it is in, "
            "so samples and bucket joins miss rows. LOAD DATA does not hash; INSERT does."
        )
    elif placement.is_declared and not placement.is_on_disk and any(each.rows for each in placement.buckets):
        text = "The table does not have a file for each of its buckets, so a sample reads every file."
    else:
        return None
    return notices([Notice(text)])


def _query(placement: Placement, source: Source) -> str | None:
    lines = []
    if not placement.is_declared:
        version = " TBLPROPERTIES ('bucketing_version'='2')" if placement.version == 2 else ""
        keys, count = ", ".join(placement.keys), len(placement.buckets)
        lines.append(f"-- If {source.name} were CLUSTERED BY ({keys}) INTO {count} BUCKETS{version}")
    if sample := placement.sample:
        lines.append(f"SELECT * FROM {source.name} TABLESAMPLE (BUCKET {sample.bucket} OUT OF {sample.out_of})")
    return "\n".join(lines)


def _middle(row: int) -> float:
    return _TOP + ROW_HEIGHT * (row + 0.5) + 1


def _columns(placement: Placement) -> list[tuple[int, tuple[int, int], bool]]:
    """Each hash's version, where its two columns end, and whether it is the one in use."""
    return [
        (version, _USED if version == placement.version else _OTHER, version == placement.version) for version in HASHES
    ]


def _headings(placement: Placement) -> Iterator[Markup]:
    yield label(7, _TOP - 13, ", ".join(placement.keys), "strong", 190)
    for version, (hash_end, remainder_end), is_used in _columns(placement):
        style = "end strong" if is_used else "end muted"
        yield label(remainder_end, 10, HASHES[version], style) + label(hash_end, _TOP - 13, "hash", style)
        yield label(remainder_end, _TOP - 13, f"% {len(placement.buckets)}", style)
    yield rule((0, _TOP - 1), (_SHEET_RIGHT, _TOP - 1), "heading")
    if not placement.examples:
        yield label(7, _middle(0), "no rows", "absent")


def _key(placement: Placement, row: int, files: Sequence[float]) -> Markup:
    example, y = placement.examples[row], _middle(row)
    bucket = example.buckets[placement.version]
    colour = series_colour(bucket)
    numbers = [
        label(hash_end, y, str(example.hashes[version]), "end" if is_used else "end muted")
        + label(remainder_end, y, str(example.buckets[version]), "end strong" if is_used else "end muted")
        for version, (hash_end, remainder_end), is_used in _columns(placement)
    ]
    return tag(
        "g",
        patch(0, y - ROW_HEIGHT / 2 + 1, _SHEET_RIGHT, ROW_HEIGHT - 2, colour, 0.18),
        label(7, y, format_key(example.key), "", 145, (format_key(each.key) for each in placement.examples)),
        numbers,
        link((_SHEET_RIGHT, y), (_FILES_LEFT, files[bucket]), colour) if bucket < len(files) else None,
        class_=None if example.is_sampled else "faded",
    )


def _file(placement: Placement, number: int, y: float, pitch: float) -> Markup:
    (rows, files), sample = placement.buckets[number], placement.sample
    colour, height = series_colour(number), min(pitch - 3, 44)
    scale = _BAR_WIDTH / max(1, *(bucket.rows for bucket in placement.buckets))
    is_read = sample is None or sample.is_read[number]
    kept = sample.rows_by_bucket[number] if sample else rows
    text = counted(rows, "row") if kept == rows else f"{kept:,} of {counted(rows, 'row')}"
    size = in_bytes(sum(file.size for file in files))
    has_size = bool(files) and height > 30
    return tag(
        "g",
        frame(_FILES_LEFT, y - height / 2, WIDTH - _FILES_LEFT - 1, height, "frame" if files else "frame imagined"),
        patch(_FILES_LEFT, y - height / 2, 4, height, colour),
        label(_FILES_LEFT + 11, y - 7 * has_size, files[0].path.name if files else f"{number:06}_0", "code", 64),
        label(_FILES_LEFT + 11, y + 8, size, "note", 64) if has_size else None,
        patch(_BAR_LEFT, y - 4, rows * scale, 8, GREY, 0.35),
        patch(_BAR_LEFT, y - 4, kept * scale, 8, colour),
        label(WIDTH - 9, y, text if is_read else "not read", "end"),
        class_=None if is_read else "faded",
    )
