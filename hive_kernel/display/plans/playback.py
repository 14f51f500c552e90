"""A small query's shuffles as frames: rows leave their tasks, arrive at the reducers, are sorted, and fold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.expressions.nodes import Field
from hive_kernel.core.wording import counted
from hive_kernel.display.markup import shortened
from hive_kernel.display.plans.finding import values_at
from hive_kernel.display.plans.steps import Step, Steps
from hive_kernel.display.tables import Row, as_text
from hive_kernel.executor.profiling.lineage import NONE
from hive_kernel.executor.profiling.steps import Passage, TaskRows
from hive_kernel.planner.stages.graph import EdgeKind
from hive_kernel.planner.stages.operators import Operator

MAX_ROWS_PLAYED = 50
MAX_TASKS_PLAYED = 12
_MAX_REDUCERS_NAMED = 4
_MAX_KEY_LENGTH = 30


@dataclass(frozen=True, eq=False)
class Chip:
    """A row in one place."""

    values: Row
    key: Row = ()
    reducer: int | None = None
    label: str = ""
    origin: Chip | None = None  # from which it comes into view
    serial: int = field(default_factory=count().__next__)  # by which the browser moves it from frame to frame


Line = tuple[Chip, Chip]


class Task(NamedTuple):
    identity: tuple[Operator, int]  # the same in each lane that shows this task
    title: str
    detail: str
    chips: Sequence[Chip]


class Lane(NamedTuple):
    """The tasks at one point of the way, which are drawn one under another."""

    title: str
    columns: str
    tasks: Sequence[Task]

    @property
    def chips(self) -> list[Chip]:
        return [chip for task in self.tasks for chip in task.chips]


@dataclass(frozen=True)
class Frame:
    shuffle: str
    phase: str
    caption: str
    lanes: Sequence[Lane] = ()
    shown: frozenset[Chip] = frozenset()
    spent: frozenset[Chip] = frozenset()  # have moved on
    dropped: frozenset[Chip] = frozenset()
    lines: Sequence[Line] = ()  # what has just happened

    def then(self, phase: str, caption: str, lines: Sequence[Line]) -> Frame:
        shown, spent = self.shown | {end for _, end in lines}, self.spent | {start for start, _ in lines}
        return replace(self, phase=phase, caption=caption, shown=shown, spent=spent, lines=lines)


class _Sent(NamedTuple):
    """A row that crosses the shuffle."""

    order: tuple[int, ...]  # on its reducer: first its key's rank
    sent: Chip
    received: Chip
    outputs: Sequence[int]  # the numbers of the receiver's rows that it goes into


def frames_of(steps: Steps) -> list[Frame]:
    shuffles = [step for step in steps.in_order() if step.node.target]
    return [frame for step in shuffles for frame in _frames(steps, step)]


def _frames(steps: Steps, shuffle: Step) -> Iterator[Frame]:
    receiver = steps.arrivals(shuffle)[0][0]
    sizes = (
        (shuffle.node.rows or 0, MAX_ROWS_PLAYED, "moves", "row"),
        (_row_count(receiver), MAX_ROWS_PLAYED, "leads to", "row"),
        (sum(map(_busy_tasks, shuffle.givers)), MAX_TASKS_PLAYED, "comes from", "task"),
        (steps.task_count(receiver), MAX_TASKS_PLAYED, "goes to", "reducer"),
    )
    for size, most, verb, noun in sizes:
        if size > most:
            caption = f"This shuffle is too large to play: it {verb} {counted(size, noun)}, and {most} can be drawn."
            yield Frame(shuffle.name, "Too large", f"{caption} The tab Rows has a sample of it.")
            return
    if shuffle.node.rows:
        yield from _Shuffle(steps, shuffle, receiver).frames()
    else:
        yield Frame(shuffle.name, "Empty", "No row reaches this shuffle.")


def _row_count(operator: Operator) -> int:
    return operator.counted.rows if operator.counted else 0


def _busy_tasks(operator: Operator) -> int:
    return int(np.count_nonzero(operator.counted.rows_by_task)) if operator.counted else 0


class _Shuffle:
    def __init__(self, steps: Steps, step: Step, receiver: Operator) -> None:
        self._steps, self._step, self._receiver, self._profile = steps, step, receiver, steps.profile
        self._reducers = range(steps.task_count(receiver))
        self._rows, self._senders, self._columns = list[_Sent](), list[Task](), list[str]()
        self._sent: dict[Operator, dict[int, Chip]] = {}
        for feed in (feed for operator, feed in steps.arrivals(step) if operator is receiver):
            self._add_sender(feed.sender, self._profile.entering(receiver, feed), self._profile.passage(receiver, feed))

    def frames(self) -> Iterator[Frame]:
        noun = self._steps.task_noun(self._step.givers[0])
        columns = " and ".join(dict.fromkeys(self._columns))
        sent = Lane(f"Sent by the {noun}s", columns, self._senders)
        in_order = sorted(self._rows, key=lambda row: row.order) if self._is_sorted else self._rows
        arrived, ordered = (self._received(rows, columns) for rows in (self._rows, in_order))
        given, outputs = self._outputs(in_order)
        read, combined = self._before_combining()
        first = [read] if read else []
        frame = Frame(self._step.name, "Start", "", [*first, sent, arrived, given], frozenset((read or sent).chips))
        keyed = f"Each {noun} has its own rows. " + ("A row's key is in bold." if self._rows[0].sent.key else "")
        yield replace(frame, caption=f"Each {noun} has its own rows, and sees no other's." if read else keyed)
        if read:
            caption = f"Each {noun} folds its rows into a partial state for each key: {len(read.chips)} become "
            frame = replace(frame, shown=frame.shown | set(sent.chips))
            yield (frame := frame.then("Combine", f"{caption}{len(sent.chips)}.", combined))
        for task in self._senders:
            lines = [(row.sent, row.received) for row in self._rows if row.sent in task.chips]
            yield (frame := frame.then("Send", f"{task.title} sends {counted(len(lines), 'row')}{self._rule}.", lines))
        if self._is_sorted:
            caption = "Each reducer puts its rows in the order of their keys, so equal keys lie together."
            yield (frame := replace(frame.then("Sort", caption, []), lanes=[*first, sent, ordered, given]))
        folds = list[Line]()
        for rows in self._folds(in_order):
            lines = [(row.received, outputs[number]) for row in rows for number in row.outputs]
            frame = replace(frame, dropped=frame.dropped | {row.received for row in rows if not row.outputs})
            yield (frame := frame.then("Fold" if self._by_key else "Pass on", self._fold_caption(rows), lines))
            folds += lines
        caption = f"{counted(len(self._rows), 'row')} crossed the shuffle, and {given.title} gave {len(outputs)}."
        lines = [*combined, *((row.sent, row.received) for row in self._rows), *folds]
        yield replace(
            frame, phase="Done", caption=caption, shown=frame.shown | {*given.chips}, spent=frozenset(), lines=lines
        )

    @property
    def _is_sorted(self) -> bool:
        return self._step.node.edge is EdgeKind.SHUFFLE and bool(self._rows[0].sent.key)

    @property
    def _by_key(self) -> bool:
        return bool(self._receiver.mode or self._receiver.strategy)

    @property
    def _rule(self) -> str:
        if len(self._reducers) == 1:
            return " to the only reducer"
        return f", divided between the reducers {self._step.node.summary[0]}".rstrip()

    def _add_sender(self, sender: Operator, arriving: TaskRows, passage: Passage) -> None:
        assert sender.shuffle is not None
        rows, reducers = self._profile.leaving(sender), arriving.tasks_by_number()
        keys = values_at(self._profile.sort_keys(sender), rows.numbers)
        key_names = [key.expression.name for key in sender.shuffle.sort_by if isinstance(key.expression, Field)]
        others = [at for at, name in enumerate(rows.names) if name not in key_names]
        values = values_at([rows.columns[at] for at in others], np.arange(len(keys)))
        self._columns.append(", ".join([*key_names, *(rows.names[at] for at in others)]))
        source = self._steps.source_of(sender) if len(self._step.givers) > 1 else ""
        chips = self._sent[sender] = {}
        for number, key, own in zip(rows.numbers.tolist(), keys, values, strict=True):
            reducer = int(reducers[number])
            sent = chips[number] = Chip(own, key, reducer, f"→ {reducer}" if len(self._reducers) > 1 else "")
            order = (int(passage.places[number]), sender.shuffle.is_streamed, len(self._sent), number)
            self._rows.append(_Sent(order, sent, Chip(own, key, reducer, source, sent), passage.outputs[number]))
        self._senders += self._tasks(sender, rows, chips, source)

    def _tasks(self, operator: Operator, rows: TaskRows, chips: Mapping[int, Chip], source: str = "") -> list[Task]:
        return [
            Task(
                (operator, task),
                self._steps.tasks(operator, [task]).capitalize() + (source and f" ({source})"),
                self._steps.reading(operator, task),
                [chips[number] for number in rows.numbers[rows.tasks == task].tolist()],
            )
            for task in np.unique(rows.tasks).tolist()
        ]

    def _received(self, rows: Sequence[_Sent], columns: str) -> Lane:
        chips = [[row.received for row in rows if row.received.reducer == reducer] for reducer in self._reducers]
        tasks = [
            Task((self._receiver, at), f"Reducer {at}", "" if own else "gets no row", own)
            for at, own in enumerate(chips)
        ]
        return Lane("Received by the reducers", columns, tasks)

    def _outputs(self, inputs: Sequence[_Sent]) -> tuple[Lane, dict[int, Chip]]:
        rows = self._profile.leaving(self._receiver)
        origins = {number: row.received for row in inputs for number in row.outputs}
        values = values_at(rows.columns, np.arange(len(rows.numbers)))
        chips = {
            number: Chip(own, reducer=task, origin=origins.get(number))
            for number, task, own in zip(rows.numbers.tolist(), rows.tasks.tolist(), values, strict=True)
        }
        tasks = self._tasks(self._receiver, rows, chips)
        return Lane(self._steps.of[self._receiver].name, ", ".join(rows.names), tasks), chips

    def _before_combining(self) -> tuple[Lane | None, list[Line]]:
        """The rows that map-side aggregation folds, if they are few enough to draw."""
        (sender, sent), *others = self._sent.items()
        combiner = self._steps.wiring.feeds[sender][0].sender
        feeds = self._steps.wiring.feeds[combiner]
        if others or not combiner.partial or len(feeds) != 1 or _row_count(feeds[0].sender) > MAX_ROWS_PLAYED:
            return None, []
        rows, passage = self._profile.entering(combiner, feeds[0]), self._profile.passage(combiner, feeds[0])
        values = values_at(rows.columns, np.arange(len(rows.numbers)))
        chips = dict(zip(rows.numbers.tolist(), map(Chip, values), strict=True))
        lines = [(chip, sent[each]) for number, chip in chips.items() for each in passage.outputs[number]]
        lane = Lane("Before Partial Group By", ", ".join(rows.names), self._tasks(sender, rows, chips))
        return lane if chips else None, lines

    def _folds(self, rows: Sequence[_Sent]) -> list[Sequence[_Sent]]:
        """The reducers work at the same time, each on its first key, then on its second, and so on."""
        if not self._by_key:
            return [rows]
        turns: dict[int | None, dict[int, int]] = {}
        folds: dict[int, list[_Sent]] = {}
        for row in rows:
            own = turns.setdefault(row.received.reducer, {})
            # An aggregate's sort key may be longer than its group's, as with count(DISTINCT).
            group = next(iter(row.outputs), NONE) if self._receiver.mode else row.order[0] * self._is_sorted
            folds.setdefault(own.setdefault(group, len(own)), []).append(row)
        return list(folds.values())

    def _fold_caption(self, rows: Sequence[_Sent]) -> str:
        if not self._by_key:
            return "Each reducer passes its rows on, in the order that it has them."
        sentences = []
        for reducer in sorted({row.received.reducer or 0 for row in rows}):
            own = [row for row in rows if row.received.reducer == reducer]
            keys = {", ".join(map(as_text, row.sent.key)) for row in own}
            key = f", key {shortened(min(keys), _MAX_KEY_LENGTH)}" if len(keys) == 1 and any(keys) else ""
            made = len({number for row in own for number in row.outputs})
            sentences.append(f"Reducer {reducer}{key}: {counted(len(own), 'row')} in, {made or 'none'} out.")
        return " ".join(sentences[:_MAX_REDUCERS_NAMED]) + " And so on." * (len(sentences) > _MAX_REDUCERS_NAMED)
