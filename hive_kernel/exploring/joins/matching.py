"""Which rows of two tables match, and what each kind of join makes of that."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hive_kernel.columns.column import Column, valid_in_all
from hive_kernel.columns.combining import concatenate
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.selection import Indices
from hive_kernel.datatypes import BIGINT
from hive_kernel.exploring.joins.question import JoinQuestion, topmost_join
from hive_kernel.exploring.trials import Row, Snapshot, Trial, printed_at, selecting
from hive_kernel.expressions.building import conjuncts
from hive_kernel.expressions.nodes import Field
from hive_kernel.notices import Notice
from hive_kernel.planner.joining import joined_on
from hive_kernel.planner.plan import FILE_NAME, FILE_OFFSET, Filter, Join, Plan, Values, references_of
from hive_kernel.syntax.tree import JoinKind

MOST_ROWS = 16
_MOST_COLUMNS = 3
_SHARED_KEYS, _LONE_KEYS, _ROWS_A_KEY = 4, 2, 3
_ROWS_WITHOUT_KEYS = 5

# The row of each side, with None where the join padded it or does not give that side.
Pair = tuple[int | None, int | None]


class Side(NamedTuple):
    names: Sequence[str]
    rows: Sequence[Row]
    # The same number for equal keys, on either side. None where the key can match nothing.
    keys: Sequence[int | None]
    key_names: frozenset[str]
    total_rows: int


@dataclass(frozen=True)
class Matching:
    query: str
    kind: JoinKind
    sides: tuple[Side, Side]
    equal_keys: Sequence[Pair]
    matches: Sequence[Pair]  # those that meet the whole of ON
    joined: Sequence[Pair]  # before WHERE
    kept: Sequence[Pair]
    notices: Sequence[Notice]

    @property
    def is_whole(self) -> bool:
        return all(len(side.rows) == side.total_rows for side in self.sides)


def matching_of(snapshot: Snapshot, question: JoinQuestion) -> Matching:
    """The engine joins the rows that are shown, each of which carries its number through the join."""
    with snapshot.trial() as trial:
        query = question.query(trial)
        sink = trial.bound(query)
        join = topmost_join(sink)
        where = [node for node in sink.walk() if isinstance(node, Filter) and node.input is join]
        keyed = joined_on(join, conjuncts(join.residual))
        tested = references_of(test for node in (join, *where) for test in node.expressions())

        keys = [key.left for key in keyed.keys], [key.right for key in keyed.keys]
        fields = [
            _fields(plan, references_of(own), tested) for plan, own in zip(join.inputs, keys, strict=True)
        ]
        read = [
            trial.run(trial.optimized(selecting(plan, [*wanted, *own]))).columns
            for plan, wanted, own in zip(join.inputs, fields, keys, strict=True)
        ]
        codes = _key_codes(keyed, read)
        picked = _excerpt(codes, has_keys=bool(keyed.keys))
        numbers = Field("left_row", BIGINT), Field("right_row", BIGINT)
        sides, inputs = [], []
        for at, rows in enumerate(picked):
            columns, shown = read[at][: len(fields[at])], fields[at][: max(_MOST_COLUMNS, len(keys[at]))]
            values = {field: column.take(rows) for field, column in zip(fields[at], columns, strict=True)}
            inputs.append(Values({**values, numbers[at]: Column.of(BIGINT, range(len(rows)))}, len(rows)))
            sides.append(
                Side(
                    [field.name for field in shown],
                    printed_at(columns[: len(shown)], rows),
                    [None if code < 0 else code for code in codes[at][rows].tolist()],
                    frozenset(field.name for field in references_of(keys[at])),
                    len(codes[at]),
                )
            )
        join = join.with_inputs(inputs)
        joined = _pairs(trial, join, numbers)
        return Matching(
            query=query,
            kind=join.kind,
            sides=(sides[0], sides[1]),
            equal_keys=_pairs(trial, Join(inputs[0], inputs[1], JoinKind.INNER, keyed.keys), numbers)
            if keyed.keys
            else [],
            matches=_pairs(trial, replace(join, kind=JoinKind.INNER), numbers),
            joined=joined,
            kept=_pairs(trial, where[0].with_inputs([join]), numbers) if where else joined,
            notices=trial.notices,
        )


def _fields(plan: Plan, in_keys: frozenset[Field], tested: frozenset[Field]) -> list[Field]:
    """The keys, the other columns that the conditions test, and one that tells the rows apart."""
    used = sorted((field for field in plan.fields if field in tested), key=lambda field: field not in in_keys)
    spare = [
        field for field in plan.fields if field not in tested and field.name not in (FILE_NAME, FILE_OFFSET)
    ]
    return used + sorted(spare, key=lambda field: not field.type.is_text)[:1]


def _key_codes(join: Join, read: Sequence[Sequence[Column]]) -> list[Indices]:
    """A number for each row's key, in key order; -1 where a NULL forbids a match."""
    lengths = [len(columns[0]) for columns in read]
    if not join.keys:
        return [np.full(length, -1) for length in lengths]
    both = [concatenate([columns[at] for columns in read]) for at in range(-len(join.keys), 0)]
    codes = Groups.by(both, ordered=True).codes
    valid = valid_in_all(*(column for column, key in zip(both, join.keys, strict=True) if not key.null_safe))
    return np.split(codes if valid is None else np.where(valid, codes, -1), lengths[:1])


def _excerpt(codes: Sequence[Indices], *, has_keys: bool) -> list[Indices]:
    """Rows of the same few keys from both sides, so that a key with no partner here has none at all."""
    if max(map(len, codes)) <= MOST_ROWS:
        return [np.arange(len(side)) for side in codes]
    if not has_keys:
        return [np.arange(min(len(side), _ROWS_WITHOUT_KEYS)) for side in codes]
    slots = max(side.max(initial=-1) for side in codes) + 2
    left, right = (np.bincount(side + 1, minlength=slots) > 0 for side in codes)
    shared = left & right
    shared[0] = False
    picked = []
    for side, present in zip(codes, (left, right), strict=True):
        limits = dict.fromkeys(np.flatnonzero(shared)[:_SHARED_KEYS], _ROWS_A_KEY)
        limits.update(dict.fromkeys(np.flatnonzero(present & ~shared)[:_LONE_KEYS], 1))
        rows = [np.flatnonzero(side == slot - 1)[:most] for slot, most in limits.items()]
        picked.append(np.concatenate([np.arange(0), *rows]))
    return picked


def _pairs(trial: Trial, plan: Plan, numbers: tuple[Field, Field]) -> list[Pair]:
    given = [number for number in numbers if number in plan.field_set]
    left, *right = (column.to_list() for column in trial.run(trial.optimized(selecting(plan, given))).columns)
    pairs: list[Pair] = list(zip(left, right[0] if right else [None] * len(left), strict=True))
    return sorted(pairs, key=lambda pair: (pair[0] is None, pair[0] or 0, pair[1] or 0))
