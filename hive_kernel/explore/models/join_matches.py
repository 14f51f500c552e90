"""Which rows of two tables match, and what each kind of join makes of that."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column, valid_in_all
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.core.notices import Notice
from hive_kernel.explore.models import inputs
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.trials import Row, Snapshot, Trial, printed_at, selecting
from hive_kernel.planner.logical.nodes import Filter, Join, Plan, Values, references_of
from hive_kernel.planner.logical.rules.predicate_pushdown import with_join_conditions
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.sql.tree import JoinKind

KINDS = {
    "inner": "JOIN",
    "left": "LEFT JOIN",
    "right": "RIGHT JOIN",
    "full": "FULL JOIN",
    "semi": "LEFT SEMI JOIN",
    "anti": "LEFT ANTI JOIN",
}

MAX_ROWS = 16
_MAX_COLUMNS = 3
_SHARED_KEYS, _UNMATCHED_KEYS, _ROWS_PER_KEY = 4, 2, 3
_ROWS_WITHOUT_KEYS = 5

# The row of each side, with None where the join padded it or does not give that side.
Pair = tuple[int | None, int | None]


@dataclass(frozen=True)
class JoinQuestion:
    sources: tuple[Source, Source]
    kind: str
    on: str  # blank for a cross product
    condition: str
    clause: str  # where the condition stands: on or where

    def query(self, trial: Trial, select: str = "*") -> str:
        on, where = self._conditions(trial)
        lines = [f"SELECT {select}", f"FROM {self.sources[0]} {KINDS[self.kind]} {self.sources[1]}"]
        lines += [f"{word} {' AND '.join(parts)}" for word, parts in (("ON", on), ("WHERE", where)) if parts]
        return "\n".join(lines)

    def query_for_hive(self, trial: Trial, select: str = "*") -> str:
        """No Hive has ANTI JOIN, so that is written with NOT EXISTS."""
        if self.kind != "anti":
            return self.query(trial, select)
        on, where = self._conditions(trial)
        matches = " WHERE ".join(filter(None, [f"SELECT 1 FROM {self.sources[1]}", " AND ".join(on)]))
        return f"SELECT {select}\nFROM {self.sources[0]}\nWHERE {' AND '.join([f'NOT EXISTS ({matches})', *where])}"

    def _conditions(self, trial: Trial) -> tuple[list[str], list[str]]:
        """Those of ON, and those of WHERE."""
        on, extra = (
            [inputs.condition(trial.expanded(text), trial.settings)] if text.strip() else []
            for text in (self.on, self.condition)
        )
        return (on + extra, []) if self.clause == "on" else (on, extra)


def topmost_join(plan: Plan) -> Join:
    """The question's own: its conditions hold no subquery, and any join in a view lies beneath it."""
    return next(node for node in plan.walk() if isinstance(node, Join))


class Side(NamedTuple):
    names: Sequence[str]
    rows: Sequence[Row]
    # The same number for equal keys, on either side. None where the key can match nothing.
    keys: Sequence[int | None]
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
        kind = topmost_join(trial.bound(question.query(trial))).kind
        # An inner join's `*` names the columns of both sides, which a semi join's does not.
        sink = trial.bound(replace(question, kind="inner").query(trial))
        inner, names = topmost_join(sink), dict(zip(sink.columns, sink.names, strict=True))
        where = [node for node in sink.walk() if isinstance(node, Filter) and node.input is inner]
        keyed = with_join_conditions(inner, conjuncts(inner.residual))
        tested = references_of(test for node in (inner, *where) for test in node.expressions())
        keys = [key.left for key in keyed.keys], [key.right for key in keyed.keys]
        read = [_read(trial, inner.inputs[at], keys[at], tested, names) for at in (0, 1)]
        codes = _key_codes(keyed, read)
        picked = _excerpt(codes, has_keys=bool(keyed.keys))
        numbers = Field("left_row", BIGINT), Field("right_row", BIGINT)
        inner = inner.with_inputs([read[at].numbered(picked[at], numbers[at]) for at in (0, 1)])
        left, right = (read[at].side(picked[at], codes[at], names) for at in (0, 1))
        join = replace(inner, kind=kind)
        joined = _pairs(trial, join, numbers)
        listed = [f"{question.sources[0].alias}.{backticked_if_needed(name)}" for name in left.names[::-1]]
        if numbers[1] in join.field_set:
            listed += [f"{question.sources[1].alias}.{backticked_if_needed(name)}" for name in right.names]
        return Matching(
            query=question.query_for_hive(trial, ", ".join(listed)),
            kind=kind,
            sides=(left, right),
            equal_keys=_pairs(trial, replace(inner, keys=keyed.keys, residual=None), numbers) if keyed.keys else [],
            matches=_pairs(trial, inner, numbers),
            joined=joined,
            kept=_pairs(trial, where[0].with_inputs([join]), numbers) if where else joined,
            notices=trial.notices,
        )


class _Read(NamedTuple):
    """The whole of one side: the columns that matter, and its keys."""

    columns: Mapping[Field, Column]
    keys: Sequence[Column]

    def numbered(self, rows: Indices, number: Field) -> Values:
        values = {field: column.take(rows) for field, column in self.columns.items()}
        return Values({**values, number: Column.of(BIGINT, range(len(rows)))}, len(rows))

    def side(self, rows: Indices, codes: Indices, names: Mapping[Field, str]) -> Side:
        shown = list(self.columns)[:_MAX_COLUMNS]
        return Side(
            names=[names.get(field, field.name) for field in shown],
            rows=printed_at([self.columns[field] for field in shown], rows),
            keys=[None if code < 0 else code for code in codes[rows].tolist()],
            total_rows=len(codes),
        )


def _read(trial: Trial, plan: Plan, keys: Sequence[Expr], tested: frozenset[Field], named: Container[Field]) -> _Read:
    """The keys' columns, the others that the conditions test, and one that distinguishes the rows."""
    in_keys = references_of(keys)
    used = sorted((field for field in plan.fields if field in tested), key=lambda field: field not in in_keys)
    spare = [field for field in plan.fields if field not in tested and field in named]
    fields = used + sorted(spare, key=lambda field: not field.type.is_text)[:1]
    columns = trial.run(trial.optimized(selecting(plan, [*fields, *keys]))).columns
    return _Read(dict(zip(fields, columns, strict=False)), columns[len(fields) :])


def _key_codes(join: Join, read: Sequence[_Read]) -> list[Indices]:
    """A number for each row's key, in key order; -1 where a NULL forbids a match."""
    lengths = [len(next(iter(side.columns.values()))) for side in read]
    if not join.keys:
        return [np.full(length, -1) for length in lengths]
    both = [concatenate(pair) for pair in zip(*(side.keys for side in read), strict=True)]
    codes = Groups.by(both, ordered=True).codes
    valid = valid_in_all(*(column for column, key in zip(both, join.keys, strict=True) if not key.null_safe))
    return np.split(codes if valid is None else np.where(valid, codes, -1), lengths[:1])


def _excerpt(codes: Sequence[Indices], *, has_keys: bool) -> list[Indices]:
    """Rows of the same few keys from both sides, so that a key with no partner here has none at all."""
    if max(map(len, codes)) <= MAX_ROWS:
        return [np.arange(len(side)) for side in codes]
    if not has_keys:
        return [np.arange(min(len(side), _ROWS_WITHOUT_KEYS)) for side in codes]
    slots = max(side.max(initial=-1) for side in codes) + 2
    left, right = (np.bincount(side + 1, minlength=slots) > 0 for side in codes)
    shared = left & right
    shared[0] = False
    picked = []
    for side, present in zip(codes, (left, right), strict=True):
        limits = dict.fromkeys(np.flatnonzero(shared)[:_SHARED_KEYS], _ROWS_PER_KEY)
        limits.update(dict.fromkeys(np.flatnonzero(present & ~shared)[:_UNMATCHED_KEYS], 1))
        rows = [np.flatnonzero(side == slot - 1)[:limit] for slot, limit in limits.items()]
        picked.append(np.concatenate([np.arange(0), *rows]))
    return picked


def _pairs(trial: Trial, plan: Plan, numbers: tuple[Field, Field]) -> list[Pair]:
    given = [number for number in numbers if number in plan.field_set]
    left, *right = (column.to_list() for column in trial.run(trial.optimized(selecting(plan, given))).columns)
    pairs: list[Pair] = list(zip(left, right[0] if right else [None] * len(left), strict=True))
    return sorted(pairs, key=lambda pair: (pair[0] is None, pair[0] or 0, pair[1] or 0))
