"""What each BY clause does to the same rows, and how a key loads the reducers with and without a salt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.groups import Groups
from hive_kernel.core.notices import Notice
from hive_kernel.explore.models import inputs
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.trials import LENIENT, Snapshot, Trial, printed_at

ROWS_SHOWN = 18
HOT_KEYS = 5


class Placed(NamedTuple):
    key: str | None
    value: str | None
    # Places among the distinct keys and values, in ascending order.
    key_rank: int
    value_rank: int


class Arrangement(NamedTuple):
    clauses: Sequence[str]
    reducers: Sequence[Sequence[Placed]]


@dataclass(frozen=True)
class Arrangements:
    key: str
    value: str
    is_whole: bool
    each: Sequence[Arrangement]
    notices: Sequence[Notice]


class Loads(NamedTuple):
    clause: str
    # For each reducer, the rows of each hot key and then those of all other keys.
    rows: Sequence[Sequence[int]]

    @property
    def busiest(self) -> int:
        return max(map(sum, self.rows))


@dataclass(frozen=True)
class Salting:
    hot_keys: Sequence[str | None]
    rows: int
    before: Loads
    after: Loads
    notices: Sequence[Notice]


def arrangements_of(snapshot: Snapshot, source: Source, key: str, sort: str, reducers: int) -> Arrangements:
    with snapshot.trial({**LENIENT, "mapreduce.job.reduces": str(reducers)}) as trial:
        key = inputs.expression(trial.expanded(key), trial.settings)
        value, descending = inputs.sort_key(trial.expanded(sort), trial.settings)
        trial.require_row_wise(key, value)
        rows, direction = f"SELECT {key} AS k, {value} AS v FROM {source}", " DESC" if descending else ""
        is_whole = len(trial.query(f"{rows} LIMIT {ROWS_SHOWN + 1}").columns[0]) <= ROWS_SHOWN
        each = [
            Arrangement(written, _arranged(trial, f"FROM ({rows} LIMIT {ROWS_SHOWN}) t SELECT k, v {run}"))
            for written, run in zip(
                _clauses(key, value + direction), map(" ".join, _clauses("k", f"v{direction}")), strict=True
            )
        ]
        return Arrangements(key, value, is_whole, each, trial.notices)


def _clauses(key: str, sort: str) -> list[list[str]]:
    distributed, sorted_ = f"DISTRIBUTE BY {key}", f"SORT BY {sort}"
    return [[f"ORDER BY {sort}"], [sorted_], [distributed], [distributed, sorted_], [f"CLUSTER BY {key}"]]


def _arranged(trial: Trial, query: str) -> list[list[Placed]]:
    _, columns, reducers = trial.query(query)
    ranks = [Groups.by([column], ordered=True).codes.tolist() for column in columns]
    placed: list[list[Placed]] = [[] for _ in range(reducers.count)]
    for at, (key, value) in enumerate(printed_at(columns, np.arange(len(columns[0])))):
        placed[reducers.codes[at]].append(Placed(key, value, ranks[0][at], ranks[1][at]))
    return placed


def salting_of(snapshot: Snapshot, source: Source, key: str, reducers: int, salt: int) -> Salting:
    with snapshot.trial({**LENIENT, "mapreduce.job.reduces": str(reducers)}) as trial:
        key = inputs.expression(trial.expanded(key), trial.settings)
        trial.require_row_wise(key)
        loads = []
        for salted in "", f", floor(rand(1) * {salt})":
            _, [keys], placed = trial.query(f"SELECT {key} AS k FROM {source} DISTRIBUTE BY k{salted}")
            groups = Groups.by([keys], ordered=True)
            hottest = np.argsort(-groups.sizes(), kind="stable")[: min(HOT_KEYS, len(keys))]
            series = np.full(groups.count, len(hottest))
            series[hottest] = np.arange(len(hottest))
            width = len(hottest) + 1
            cells = np.bincount(placed.codes * width + series[groups.codes], minlength=reducers * width)
            loads.append(Loads(f"DISTRIBUTE BY {key}{salted}", cells.reshape(reducers, width).tolist()))
        named = [name for [name] in printed_at([keys], groups.first_rows()[hottest])]
        return Salting(named, len(keys), loads[0], loads[1], trial.notices)
