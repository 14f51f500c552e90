"""The join explorer's second view: a strategy step by step, from files to tasks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from markupsafe import Markup

from hive_kernel.commands.writing_rules import counted
from hive_kernel.display.explorers.shapes import (
    BLUE,
    GREEN,
    ORANGE,
    WIDTH,
    drawing,
    fitted,
    frame,
    label,
    link,
    output,
    patch,
    remark,
    spelled_key,
)
from hive_kernel.display.markup import Content, tag
from hive_kernel.display.outputs import Output
from hive_kernel.display.theme import text_width
from hive_kernel.exploring.joins.movement import Keys, Movement
from hive_kernel.exploring.joins.steps import Steps

STRATEGIES = {"shuffle": "Shuffle", "map": "Map", "bucket": "Bucket map", "merge": "Sort-merge"}
STEPS = {1: "1 Read", 2: "2 Move", 3: "3 Join"}

_COLOURS = (BLUE, ORANGE)
_TOP, _TITLE, _FILE, _TASK = 4, 22, 44, 72
_FILES_RIGHT, _TASKS_LEFT, _TASKS_RIGHT, _JOINED_LEFT = 250, 400, 748, 776
_MOST_FILES = 4
_HELD_AS = {"map": "hash table, ", "bucket": "hash table, ", "merge": "streamed, "}


def draw_steps(steps: Steps, step: int) -> Output:
    movement = steps.movement
    finding = f"Step {step} of {len(STEPS)}. {_finding(steps, step)}"
    places, files_bottom = _places(movement)
    hidden = movement.tasks - len(steps.tasks)
    tasks_height = (_TASK + 6) * len(steps.tasks) + 24 * bool(hidden)
    height = max(files_bottom, _TOP + _TITLE + tasks_height)
    top = _TOP + _TITLE + (height - _TOP - _TITLE - tasks_height) / 2
    tops = [top + (_TASK + 6) * task for task in range(len(steps.tasks))]
    shapes: list[Content] = [
        _links(movement, places, tops, step),
        [_files(steps, side, places[side]) for side in (0, 1)],
        [_task(steps, task, y, step) for task, y in enumerate(tops)],
        label(_TASKS_LEFT, top + tasks_height - 14, f"and {hidden:,} more", "absent") if hidden else None,
    ]
    refusal = f"No {STRATEGIES[steps.asked].lower()} join here. {movement.choice.reason}"
    return output(
        finding,
        None if steps.asked == movement.choice.strategy else tag("blockquote", refusal, class_="hq-notice"),
        drawing(height, shapes, description=finding),
        remark("Chips are join keys. Rows that cross the network: ", _comparison(steps.rows_moved)),
        query=movement.choice.script,
        given=steps.notices,
    )


def _finding(steps: Steps, step: int) -> str:
    movement, strategy = steps.movement, steps.movement.choice.strategy
    moved, big = counted(movement.rows_moved, "row"), movement.choice.big or 0
    large, small = steps.names[big], steps.names[1 - big]
    joined = f"{counted(steps.rows_joined or 0, 'row')} in all."
    sentences = {
        "shuffle": (
            "Mappers read both tables, and take each row's key.",
            f"The hash of its key sends each row to a reducer, which gets them sorted: {moved} moved.",
            f"Each reducer pairs the rows that share a key: {joined}",
        ),
        "map": (
            f"{small} is small, so it is read first and made into a hash table.",
            f"Every mapper of {large} gets a copy of all of {small}: {moved} moved.",
            f"Each mapper looks its own rows up in its copy, and no reducer runs: {joined}",
        ),
        "bucket": (
            "Both tables are bucketed by the key, so a key can match in only one of the other's files.",
            f"Each mapper of {large} hashes only the matching buckets of {small}: {moved} moved.",
            f"Each mapper looks its own rows up in those buckets, and no reducer runs: {joined}",
        ),
        "merge": (
            "Both tables are bucketed by the key, and each file is sorted by it.",
            f"Each mapper of {large} streams the matching buckets of {small}: {moved} moved, and none held.",
            f"Each mapper merges its sorted files in one pass, with no hash table: {joined}",
        ),
    }
    return sentences[strategy][step - 1]


def _comparison(rows_moved: Mapping[str, int | None]) -> Content:
    parts = [
        f"{STRATEGIES[name].lower()} {'not possible' if rows is None else f'{rows:,}'}"
        for name, rows in rows_moved.items()
    ]
    return " · ".join(parts)


def _places(movement: Movement) -> tuple[list[list[float]], float]:
    """The top of each file's box, by side, and where they end. The last box of many stands for the rest."""
    places, y = [], _TOP
    for files in movement.files:
        count = min(len(files), _MOST_FILES + 1)
        places.append([float(y + _TITLE + (_FILE + 4) * at) for at in range(count)])
        y += _TITLE + (_FILE + 4) * count + 6
    return places, y


def _files(steps: Steps, side: int, tops: Sequence[float]) -> Iterator[Markup]:
    files, colour = steps.movement.files[side], _COLOURS[side]
    rows = sum(file.rows.length for file in files)
    yield label(0, tops[0] - 13, steps.names[side], "strong", 150)
    yield label(_FILES_RIGHT, tops[0] - 13, counted(rows, "row"), "note end")
    for at, y in enumerate(tops):
        held = files[at:] if at == len(tops) - 1 else files[at : at + 1]
        name = held[0].name if len(held) == 1 else f"{len(held):,} more files"
        yield frame(0.5, y, _FILES_RIGHT, _FILE) + patch(0, y, 4, _FILE, colour)
        yield label(11, y + 12, name if len(name) < 24 else f"…{name[-22:]}", "code", 165)
        yield label(
            _FILES_RIGHT - 8, y + 12, counted(sum(file.rows.length for file in held), "row"), "note end"
        )
        yield from _chips(11, y + 31, _FILES_RIGHT - 8, held[0].rows.first_keys(in_order=False), colour)


def _links(
    movement: Movement, places: Sequence[Sequence[float]], tops: Sequence[float], step: int
) -> Iterator[Markup]:
    """A mapper's own file is joined to it from the start, by a dashed line: those rows do not travel."""
    rows = Counter[tuple[int, int, int]]()
    for each in movement.transfers:
        if each.task < len(tops):
            rows[each.side, min(each.file, len(places[each.side]) - 1), each.task] += each.rows.length
    most = max([1, *(count for (side, *_), count in rows.items() if side != movement.choice.big)])
    for (side, file, task), count in rows.items():
        ends = (_FILES_RIGHT + 1, places[side][file] + _FILE / 2), (_TASKS_LEFT, _lane(tops[task], side))
        if side == movement.choice.big:
            yield link(*ends, _COLOURS[side], 1.3, "dashed")
        elif step > 1:
            yield link(*ends, _COLOURS[side], 1 + 5 * count / most, "moved" if step == 2 else "faded")


def _lane(top: float, side: int) -> float:
    return top + 34 + 22 * side


def _task(steps: Steps, number: int, y: float, step: int) -> Iterator[Markup]:
    choice, task = steps.movement.choice, steps.tasks[number]
    yield frame(_TASKS_LEFT, y, _TASKS_RIGHT - _TASKS_LEFT, _TASK)
    yield label(
        _TASKS_LEFT + 9, y + 13, f"{'reducer' if choice.big is None else 'mapper'} {number}", "strong"
    )
    for side, colour in enumerate(_COLOURS):
        middle = _lane(y, side)
        if step == 1 and side != choice.big:
            yield frame(
                _TASKS_LEFT + 9, middle - 8, _TASKS_RIGHT - _TASKS_LEFT - 18, 16, "frame imagined faded"
            )
            continue
        role = "" if choice.big is None else "own file, " if side == choice.big else _HELD_AS[choice.strategy]
        text = f"{role}{counted(task.rows[side], 'row')}"
        yield label(_TASKS_RIGHT - 9, middle, text, "note end")
        yield from _chips(
            _TASKS_LEFT + 9, middle, _TASKS_RIGHT - 9 - text_width(text), task.keys[side], colour
        )
    if step == 3 and task.rows_joined is not None:
        middle = y + _TASK / 2
        yield link((_TASKS_RIGHT, middle), (_JOINED_LEFT, middle), GREEN, 2)
        yield patch(_JOINED_LEFT, middle - 20, WIDTH - _JOINED_LEFT, 40, GREEN, 0.2)
        yield label((_JOINED_LEFT + WIDTH) / 2, middle - 7, f"{task.rows_joined:,}", "strong middle")
        yield label((_JOINED_LEFT + WIDTH) / 2, middle + 8, "joined", "note middle")


def _chips(x: float, y: float, right: float, keys: Keys, colour: str) -> Iterator[Markup]:
    has_more = keys.has_more
    for key in map(spelled_key, keys.named):
        width = 10 + text_width(fitted(key or "empty", 84))
        if x + width > right - 12:
            has_more = True
            break
        yield patch(x, y - 8, width, 16, colour, 0.28) + label(x + width / 2, y, key, "middle", 84)
        x += width + 3
    if has_more:
        yield label(x, y, "…", "muted")
