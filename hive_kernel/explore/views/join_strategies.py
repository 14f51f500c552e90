"""The join explorer's second view: a strategy step by step, from files to tasks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from hive_kernel.core.notices import Notice
from hive_kernel.core.wording import counted
from hive_kernel.display.markup import Content
from hive_kernel.display.outputs import Output
from hive_kernel.display.tables import notices
from hive_kernel.display.theme import text_width
from hive_kernel.explore.models.join_strategies import Keys, Steps
from hive_kernel.explore.views import shapes
from hive_kernel.explore.views.fitting import ending, fitted
from hive_kernel.explore.views.shapes import BLUE, GREEN, GREY, ORANGE, WIDTH, frame, label, link, patch
from hive_kernel.planner.stages.operators import format_key

STRATEGIES = {"shuffle": "Shuffle", "map": "Map", "bucket": "Bucket map", "merge": "Sort-merge"}
STEPS = {1: "1 Read", 2: "2 Move", 3: "3 Join"}

_SENTENCES = {
    "shuffle": (
        "Mappers read both tables, and take each row's key.",
        "The hash of its key sends each row to a reducer, which gets its rows sorted: {moved} moved.",
        "Each reducer pairs the rows that share a key: {joined} in all.",
    ),
    "map": (
        "{small} is small, so it is read first and made into a hash table.",
        "Every mapper of {big} gets a copy of all of {small}: {moved} moved.",
        "Each mapper looks its own rows up in its copy, and no reducer runs: {joined} in all.",
    ),
    "bucket": (
        "Both tables are bucketed by the key, so a row's partners lie in the matching buckets.",
        "Each mapper of {big} gets only the matching buckets of {small}: {moved} moved.",
        "Each mapper looks its own rows up in those buckets, and no reducer runs: {joined} in all.",
    ),
    "merge": (
        "Both tables are bucketed by the key, and each file is sorted by it.",
        "Each mapper of {big} streams the matching buckets of {small}: {moved} moved, with no hash table.",
        "Each mapper walks its sorted files side by side, in one pass: {joined} in all.",
    ),
}
_SMALL_SIDE_AS = {"map": "hash table", "bucket": "hash table", "merge": "streamed"}
_KEYLESS = "ON holds no equality, so there is no key: every row must meet every row of the other table. "
_COLOURS = (BLUE, ORANGE)
_TITLE, _FILE, _TASK, _GAP = 22, 44, 72, 5
_FILES_RIGHT, _TASKS_LEFT, _TASKS_RIGHT, _JOINED_LEFT = 250, 400, 764, 788
_MAX_CHIP_WIDTH = 84


def draw_steps(steps: Steps, step: int) -> Output:
    finding, hidden = _finding(steps, step), steps.task_count - len(steps.tasks)
    left_height, right_height = (_TITLE + (_FILE + _GAP) * len(files) + 6 for files in steps.files)
    tasks_height = _TITLE + (_TASK + _GAP) * len(steps.tasks) + 24 * bool(hidden) + 6
    height = max(left_height + right_height, tasks_height)
    spare = (height - left_height - right_height) / 2
    places = [
        [top + _TITLE + (_FILE + _GAP) * at for at in range(len(files))]
        for top, files in zip((spare, spare + left_height), steps.files, strict=True)
    ]
    tops = [(height - tasks_height) / 2 + _TITLE + (_TASK + _GAP) * at for at in range(len(steps.tasks))]
    parts: list[Content] = [
        _links(steps, places, tops, step),
        [_files(steps, side, places[side]) for side in (0, 1)],
        [_task(steps, task, y, step) for task, y in enumerate(tops)],
        label(_TASKS_LEFT, tops[-1] + _TASK + 16, f"and {hidden:,} more", "absent") if hidden else None,
        _comparison(steps, height + 4),
    ]
    refusal = Notice(f"Hive runs no {STRATEGIES[steps.asked].lower()} join here. {steps.choice.reason}")
    return shapes.output(
        finding,
        None if steps.asked == steps.choice.strategy else notices([refusal]),
        shapes.drawing(height + 62, parts, description=finding),
        shapes.remark(
            "The small boxes are join keys. " if steps.choice.join.keys else _KEYLESS,
            None if steps.choice.big is None else "A mapper runs where its own split is. ",
            "Counts leave out rows dropped for a filter or a NULL key.",
        ),
        query=steps.choice.script,
        given=steps.notices,
    )


def _finding(steps: Steps, step: int) -> str:
    strategy, big = steps.choice.strategy, steps.choice.big or 0
    sentence = _SENTENCES[strategy][step - 1].format(
        big=steps.names[big],
        small=steps.names[1 - big],
        moved=counted(steps.rows_moved[strategy], "row"),
        joined=counted(steps.rows_joined, "row"),
    )
    return f"{STRATEGIES[strategy]} join, step {step} of {len(STEPS)}. {sentence}"


def _comparison(steps: Steps, y: float) -> Iterator[Markup]:
    yield shapes.rule((0, y), (WIDTH, y))
    yield label(0, y + 22, "Rows moved", "strong") + label(0, y + 39, "by each strategy", "note")
    largest, width = max(1, *steps.rows_moved.values()), 168
    for at, (name, title) in enumerate(STRATEGIES.items()):
        x, rows = WIDTH - width - (width + 24) * (len(STRATEGIES) - 1 - at), steps.rows_moved.get(name)
        style, colour = ("strong", ORANGE) if name == steps.choice.strategy else ("muted", GREY)
        yield label(x, y + 22, title, style) + frame(x, y + 35, width, 8, "track")
        if rows is None:
            yield label(x + width, y + 22, "not possible", "absent end")
        else:
            yield label(x + width, y + 22, f"{rows:,}", f"{style} end")
            yield patch(x, y + 35, width * rows / largest, 8, colour)


def _files(steps: Steps, side: int, tops: Sequence[float]) -> Iterator[Markup]:
    files, colour = steps.files[side], _COLOURS[side]
    yield label(0, tops[0] - 12, steps.names[side], "strong", 150)
    if len(files) > 1:
        yield label(_FILES_RIGHT - 8, tops[0] - 12, counted(sum(file.rows for file in files), "row"), "note end")
    for (name, rows, keys), y in zip(files, tops, strict=True):
        yield frame(0.5, y, _FILES_RIGHT, _FILE) + patch(0, y, 4, _FILE, colour)
        yield label(11, y + 12, ending(name, 160), "code")
        yield label(_FILES_RIGHT - 8, y + 12, counted(rows, "row"), "note end")
        yield from _chips(11, y + 31, _FILES_RIGHT - 8, keys, colour)


def _links(steps: Steps, places: Sequence[Sequence[float]], tops: Sequence[float], step: int) -> Iterator[Markup]:
    """As thick as their rows. A mapper's own files are tied to it from the start, by a dashed line."""
    flows = [
        (side, rows, ((_FILES_RIGHT + 1, place + _FILE / 2), (_TASKS_LEFT, _lane(top, side))))
        for task, top in zip(steps.tasks, tops, strict=True)
        for side, share in enumerate(task.shares)
        for place, rows in zip(places[side], share.rows_by_file, strict=True)
        if rows
    ]
    largest = max((rows for side, rows, _ in flows if side != steps.choice.big), default=1)
    for side, rows, ends in flows:
        if side == steps.choice.big:
            yield link(*ends, _COLOURS[side], 1.3, "dashed")
        elif step > 1:
            yield link(*ends, _COLOURS[side], 1 + 4 * rows / largest, "moved" if step == 2 else "faded")


def _lane(top: float, side: int) -> float:
    return top + 34 + 22 * side


def _task(steps: Steps, number: int, y: float, step: int) -> Iterator[Markup]:
    big, (shares, rows_joined) = steps.choice.big, steps.tasks[number]
    left, right = _TASKS_LEFT + 9, _TASKS_RIGHT - 9
    yield frame(_TASKS_LEFT, y, _TASKS_RIGHT - _TASKS_LEFT, _TASK)
    yield label(left, y + 13, f"{'reducer' if big is None else 'mapper'} {number}", "strong")
    for side, (rows_by_file, keys) in enumerate(shares):
        middle, text = _lane(y, side), counted(sum(rows_by_file), "row")
        if step == 1 and side != big:
            yield frame(left, middle - 8, right - left, 16, "frame imagined faded")
            continue
        if big is not None:
            text = f"{'own split' if side == big else _SMALL_SIDE_AS[steps.choice.strategy]}, {text}"
        yield label(right, middle, text, "note end")
        yield from _chips(left, middle, right - text_width(text) * 0.85, keys, _COLOURS[side])
    if rows_joined is not None:
        middle, centre = y + _TASK / 2, (_JOINED_LEFT + WIDTH) / 2
        yield link((_TASKS_RIGHT, middle), (_JOINED_LEFT, middle), GREEN, 2)
        yield patch(_JOINED_LEFT, middle - 20, WIDTH - _JOINED_LEFT, 40, GREEN, 0.2)
        yield label(centre, middle - 7, f"{rows_joined:,}", "strong middle")
        yield label(centre, middle + 8, "rows out", "note middle")


def _chips(x: float, y: float, right: float, keys: Keys, colour: str) -> Iterator[Markup]:
    has_more, named = keys.has_more, list(map(format_key, keys.named))
    for key in named:
        width = 10 + text_width(fitted(key or "empty", _MAX_CHIP_WIDTH))
        if x + width > right - 12:
            has_more = True
            break
        yield patch(x, y - 8, width, 16, colour, 0.28) + label(x + width / 2, y, key, "middle", _MAX_CHIP_WIDTH, named)
        x += width + 3
    if has_more:
        yield label(x, y, "…", "muted")
