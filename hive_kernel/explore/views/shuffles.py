"""The shuffle explorer: the BY clauses side by side, and reducers' loads without and with a salt."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from hive_kernel.core.wording import counted
from hive_kernel.display.outputs import Output
from hive_kernel.display.theme import series_colour
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.shuffles import ROWS_SHOWN, Arrangements, Loads, Placed, Salting
from hive_kernel.explore.views.shapes import (
    GREY,
    WIDTH,
    drawing,
    frame,
    label,
    legend,
    output,
    patch,
    remark,
    rule,
    share,
)

_EFFECTS = (
    "one order, one reducer",
    "at random, parts sorted",
    "keys together, in no order",
    "keys together, parts sorted",
    "keys together, sorted by key",
)
_GAP, _TOP, _LINE, _CAPTION = 10, 80, 18, 22
_PANEL = (WIDTH - 1 - _GAP * (len(_EFFECTS) - 1)) / len(_EFFECTS)
_HALF, _BARS_TOP, _BARS_LEFT, _BARS_WIDTH = 450, 62, 72, 290


def draw_arrangements(found: Arrangements, source: Source) -> Output:
    rows, reducers = found.each[0].reducers[0], len(found.each[1].reducers)
    which = f"The {counted(len(rows), 'row')}" if found.is_whole else f"The first {ROWS_SHOWN} rows"
    finding = f"{which} of {source.name} under each BY clause, with {counted(reducers, 'reducer')}."
    values = 1 + max((row.value_rank for row in rows), default=0)
    panels = [_panel(found, at, values) for at in range(len(found.each))]
    return output(
        finding,
        drawing(_TOP + _LINE * len(rows) + (_CAPTION + 10) * reducers, panels, description=finding),
        remark(
            f"Each reducer writes one file. A row's colour is its {found.key}, "
            f"and its bar is the rank of its {found.value}."
        ),
        query=_script(reducers, source, max((each.clauses for each in found.each), key=len)),
        given=found.notices,
    )


def _script(reducers: int, source: Source, clauses: Sequence[str]) -> str:
    return f"SET mapreduce.job.reduces={reducers};\nSELECT * FROM {source} {' '.join(clauses)}"


def _panel(found: Arrangements, number: int, values: int) -> Iterator[Markup]:
    x, y = number * (_PANEL + _GAP), float(_TOP)
    arrangement = found.each[number]
    every_row = [row for rows in arrangement.reducers for row in rows]
    for at, clause in enumerate(reversed(arrangement.clauses)):
        yield label(x, 26 - 16 * at, clause, "code strong", _PANEL + _GAP - 4)
    yield label(x, 43, _EFFECTS[number], "note")
    yield label(x + 9, _TOP - 16, found.key, "strong", _PANEL / 2 - 6)
    yield label(x + _PANEL - 9, _TOP - 16, found.value, "strong end", _PANEL / 2 - 12)
    yield rule((x, _TOP - 5), (x + _PANEL, _TOP - 5), "heading")
    for reducer, rows in enumerate(arrangement.reducers):
        yield frame(x + 0.5, y, _PANEL, _CAPTION + _LINE * len(rows) + 3)
        yield label(x + 9, y + 11, f"reducer {reducer}", "note")
        yield label(x + _PANEL - 9, y + 11, counted(len(rows), "row"), "note end")
        for at, row in enumerate(rows):
            yield _row(row, x + 4, y + _CAPTION + _LINE * at, values, every_row)
        y += _CAPTION + _LINE * len(rows) + 10


def _row(row: Placed, x: float, y: float, values: int, among: list[Placed]) -> Markup:
    colour = GREY if row.key is None else series_colour(row.key_rank)
    width, middle = _PANEL - 7, y + _LINE / 2 - 1
    return (
        patch(x, y, width, _LINE - 2, colour, 0.14)
        + patch(x, y, width * (row.value_rank + 1) / values, _LINE - 2, colour, 0.36)
        + label(x + 5, middle, row.key, "", width / 2, (each.key for each in among))
        + label(x + width - 5, middle, row.value, "end", width / 2 - 8, (each.value for each in among))
    )


def draw_salting(salting: Salting, source: Source) -> Output:
    before, after, reducers = salting.before.busiest, salting.after.busiest, len(salting.before.rows)
    finding = (
        f"The busiest of {counted(reducers, 'reducer')} gets {before:,} of {counted(salting.rows, 'row')} "
        f"({share(before, salting.rows)}). With the salt it gets {after:,} ({share(after, salting.rows)})"
        f"{'' if after < before else ', so the salt does not help'}."
    )
    colours = [*map(series_colour, range(len(salting.hot_keys))), GREY]
    has_others = any(rows[-1] for rows in salting.before.rows)
    pitch = max(16, min(34, 240 / reducers))
    bottom = _BARS_TOP + pitch * reducers
    scale = _BARS_WIDTH / max(before, after, 1)
    sides = (0, "By the key alone", salting.before), (_HALF, "With a salt", salting.after)
    return output(
        finding,
        drawing(
            bottom + 44,
            [_loads(x, title, loads, colours, scale, pitch) for x, title, loads in sides],
            legend(0, bottom + 32, zip([*salting.hot_keys, *["other keys"] * has_others], colours, strict=False)),
            description=finding,
        ),
        remark(
            "A job ends when its busiest reducer does. A salt splits a key's rows between reducers, "
            "so a second step must put each key's parts together."
        ),
        query=_script(reducers, source, [(salting.after if after < before else salting.before).clause]),
        given=salting.notices,
    )


def _loads(x: float, title: str, loads: Loads, colours: Sequence[str], scale: float, pitch: float) -> Iterator[Markup]:
    yield label(x, 9, title, "strong")
    yield label(x, 28, loads.clause, "code muted", _HALF - 20)
    yield rule((x, 42), (x + _HALF - 20, 42), "heading")
    even = x + _BARS_LEFT + scale * sum(map(sum, loads.rows)) / len(loads.rows)
    bottom = _BARS_TOP + pitch * len(loads.rows)
    yield rule((even, _BARS_TOP - 12), (even, bottom - 6), "even") + label(
        even, bottom + 4, "an even share", "note middle"
    )
    for reducer, rows in enumerate(loads.rows):
        y, left = _BARS_TOP - 10 + pitch * (reducer + 0.5), x + _BARS_LEFT
        yield label(x, y, f"reducer {reducer}", "muted")
        for count, colour in zip(rows, colours, strict=True):
            if count:
                yield patch(left, y - pitch * 0.36, count * scale, pitch * 0.72, colour)
                left += count * scale
        yield label(left + 7, y, f"{sum(rows):,}", "strong halo" if sum(rows) == loads.busiest else "muted halo")
