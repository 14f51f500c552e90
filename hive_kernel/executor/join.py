"""Joins. One side is held and indexed by its keys; the other is looked up in it a chunk at a time."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from hive_kernel.columns.column import Column, valid_in_all
from hive_kernel.columns.combining import concatenate
from hive_kernel.columns.key_index import KeyIndex
from hive_kernel.columns.keys import densify, encode, first_rows_in, sortable_bits
from hive_kernel.columns.scaled import is_scaled
from hive_kernel.columns.selection import Indices, Mask, Selection
from hive_kernel.datatypes import BIGINT, BOOLEAN
from hive_kernel.errors import ExecutionError
from hive_kernel.executor.bands import bands_of
from hive_kernel.executor.execution import Chunk, Execution, operator, ready
from hive_kernel.executor.frames import Columns, columns_of, frame_of, slice_columns, take_columns
from hive_kernel.executor.growth import Count, Counted, Grower
from hive_kernel.executor.key_filters import cutting
from hive_kernel.executor.matching import Held, Pairs, Probe
from hive_kernel.memory.claims import claim
from hive_kernel.memory.shortage import Growth
from hive_kernel.planner.plan import Join
from hive_kernel.syntax.tree import JoinKind

_MOST_KEYS_HASHED = 2**17
_BYTES_TO_FIND_A_KEY = 40
_MANY_MATCHES = 64
_LEFT, _RIGHT = 0, 1
# The sides whose rows are kept, NULL-padded, where they match nothing.
_PADDED = {
    JoinKind.LEFT: (_LEFT,),
    JoinKind.SINGLE: (_LEFT,),
    JoinKind.RIGHT: (_RIGHT,),
    JoinKind.FULL: (_LEFT, _RIGHT),
}
_TESTS = (JoinKind.SEMI, JoinKind.ANTI, JoinKind.MARK)


@operator(Join)
def run_join(node: Join, execution: Execution) -> Sequence[Chunk]:
    return _Joiner(node, execution).chunks()


class _Joiner:
    def __init__(self, node: Join, execution: Execution) -> None:
        self._node, self._execution = node, execution
        self._held_side, self._streamed_side = (_LEFT, _RIGHT) if node.indexes_left else (_RIGHT, _LEFT)
        held = execution.frame(node.inputs[self._held_side])
        self._held, self._held_keys = self._opened(held, self._held_side)
        self._matched = np.zeros(len(held), np.bool_)
        self._lock = threading.Lock()
        self._gives_pairs = node.kind not in _TESTS
        growth = Growth("the join", _why_so_many(node), given=len(held), is_estimate=node.residual is not None)
        self._grower = Grower(node, execution, growth)

    def chunks(self) -> Sequence[Chunk]:
        node, execution, source = self._node, self._execution, self._node.inputs[self._streamed_side]
        if not self._accounts_for(self._streamed_side):
            execution = cutting(execution, node, self._streamed_side, self._held_keys)
        if waits_for_all := self._accounts_for(self._held_side):
            execution.will_hold(node)
        is_null_safe = any(key.null_safe for key in node.keys)
        if not is_null_safe and KeyIndex.can_hold(numbered := self._numbered(self._held_keys)):
            held = self._indexed(numbered)
            inputs = execution.shared_chunks(source)
            streams_to_the_end = node not in execution.held and node not in execution.cut_short
            if len(inputs) > 1 and streams_to_the_end and held.by_key.rows_a_key >= _MANY_MATCHES:
                inputs = execution.together_if_few(inputs)  # To be cut again, by the pairs that they make.
            count: Count = partial(self._count_chunk, held)
        else:
            columns, keys = self._opened(whole := execution.frame(source), self._streamed_side)
            held_codes, codes = self._as_codes(keys)
            held = self._indexed([held_codes])
            inputs, count = [ready(whole)], lambda _: self._count(held, columns, [codes])
        chunks = self._grower.chunks(inputs, count, may_grow=self._gives_pairs and not held.by_key.is_unique)
        if not waits_for_all:
            return chunks
        frames = execution.run_all(execution.kept(chunks))
        return [*map(ready, frames if self._gives_pairs else ()), ready(self._from_held_rows(frames[0]))]

    def _accounts_for(self, side: int) -> bool:
        """Whether the output depends on which of this side's rows match nothing."""
        kind = self._node.kind
        if kind is JoinKind.SEMI:
            return side == _LEFT == self._held_side
        return side == _LEFT if kind in _TESTS else side in _PADDED.get(kind, ())

    def _opened(self, frame: pd.DataFrame, side: int) -> tuple[Columns, list[Column]]:
        """A side's columns and keys. With no keys all rows have the same one, and so all pair up."""
        columns, evaluate = self._execution.open(frame)
        keys = [evaluate((key.left, key.right)[side]) for key in self._node.keys]
        own = {field.id: columns[field.id] for field in self._node.inputs[side].fields}
        return own, keys or [Column.constant(BIGINT, 0, len(frame))]

    def _numbered(self, keys: Sequence[Column]) -> list[Column]:
        return list(map(_as_integers, self._held_keys, keys))

    def _as_codes(self, keys: Sequence[Column]) -> tuple[Column, Column]:
        """Keys of any type as one integer on each side, NULL where a NULL forbids a match."""
        both = [concatenate(pair) for pair in zip(self._held_keys, keys, strict=True)]
        valid = valid_in_all(*(column for column, key in zip(both, self._node.keys, strict=True) if not key.null_safe))
        codes = Column.from_numpy(BIGINT, densify(encode(both), ordered=False).codes.astype(np.int64), valid)
        return codes.slice(0, len(self._matched)), codes.slice(len(self._matched), len(codes))

    def _indexed(self, keys: Sequence[Column]) -> Held:
        with claim(len(keys[0]) * _BYTES_TO_FIND_A_KEY):
            return Held(self._node, self._held, KeyIndex(keys), bands_of(self._node), self._execution.context)

    def _count_chunk(self, held: Held, frame: pd.DataFrame) -> Counted:
        columns, keys = self._opened(frame, self._streamed_side)
        return self._count(held, columns, self._numbered(keys))

    def _count(self, held: Held, columns: Columns, keys: Sequence[Column]) -> Counted:
        with claim(len(keys[0]) * _BYTES_TO_FIND_A_KEY):
            probe = Probe(held, columns, keys)
            made = probe.count_matches() if self._gives_pairs else 0

        def count_part(start: int, stop: int) -> Counted:
            return self._count(held, slice_columns(columns, start, stop), [key.slice(start, stop) for key in keys])

        tries_pairs = self._gives_pairs or self._node.residual is not None
        count_parts = probe.count_parts if tries_pairs else lambda _: 1
        return Counted(probe.length, made, partial(self._build, probe), count_part, count_parts)

    def _build(self, probe: Probe) -> pd.DataFrame:
        with claim(probe.length * _BYTES_TO_FIND_A_KEY):
            return self._join(probe) if self._gives_pairs else self._test(probe)

    def _join(self, probe: Probe) -> pd.DataFrame:
        own, held = probe.in_order(list(probe.matches()))
        if self._node.kind is JoinKind.SINGLE:
            self._refuse_second_match(own, held)
        if self._accounts_for(self._held_side):
            self._matched[held] = True
        is_padded = self._accounts_for(self._streamed_side) and own is not None
        if is_padded and own is not None:
            own, held = _with_unmatched(own, held, probe.length)
        columns = probe.columns if own is None else take_columns(probe.columns, own)
        return frame_of({**columns, **take_columns(self._held, Selection(held, nullable=is_padded))}, len(held))

    def _test(self, probe: Probe) -> pd.DataFrame:
        """Semi, anti and mark joins ask only whether a left row matches, so they keep no pairs."""
        left_is_held = self._held_side == _LEFT
        matched = self._matched if left_is_held else np.zeros(probe.length, np.bool_)
        if self._node.residual is not None:
            for own, held in probe.matches():
                matched[held if left_is_held else own] = True
        elif left_is_held:
            matched[probe.held.by_key.found_by(probe.keys)] = True
        else:
            matched = probe.held.by_key.contains(probe.keys)
        return frame_of({}, 0) if left_is_held else self._tested(probe.columns, matched)

    def _tested(self, columns: Columns, matched: Mask) -> pd.DataFrame:
        if self._node.mark is not None:
            return frame_of({**columns, self._node.mark.id: Column.from_numpy(BOOLEAN, matched)}, len(matched))
        rows = np.flatnonzero(matched if self._node.kind is JoinKind.SEMI else ~matched)
        return frame_of(take_columns(columns, rows), len(rows))

    def _from_held_rows(self, joined: pd.DataFrame) -> pd.DataFrame:
        """What the held side gives once it is known which of its rows matched."""
        if not self._gives_pairs:
            return self._tested(self._held, self._matched)
        rows = np.flatnonzero(~self._matched)
        nulls = {label: Column.constant(column.type, None, len(rows)) for label, column in columns_of(joined).items()}
        return frame_of({**nulls, **take_columns(self._held, rows)}, len(rows))

    def _refuse_second_match(self, own: Indices | None, held: Indices) -> None:
        with self._lock:
            if self._held_side == _LEFT:
                is_repeated = self._matched[held].any() or len(np.unique(held)) < len(held)
                self._matched[held] = True
            else:
                is_repeated = own is not None and (own[1:] == own[:-1]).any()
        if is_repeated:
            message, hint = self._node.second_match
            raise ExecutionError(message, hint=hint)


def _why_so_many(node: Join) -> str:
    names = ", ".join(sorted({field.name for key in node.keys for field in key.left.references}))
    cause = f"Many rows on both sides share a key ({names})" if names else "No equality joins its two sides"
    return f"{cause}. Check the ON condition, or filter or aggregate each side first."


def _as_integers(held: Column, key: Column) -> Column:
    """Doubles by their bits; text, decimals and timestamps if the held side is short enough to hash each time."""
    if key.type.is_floating:
        return Column.from_numpy(BIGINT, sortable_bits(key.values()), key.valid())
    is_hashed = (held.type.is_text or is_scaled(held.type)) and len(held) <= _MOST_KEYS_HASHED
    return first_rows_in(held, key) if is_hashed else key


def _with_unmatched(own: Indices, held: Indices, length: int) -> Pairs:
    """The pairs, with -1 beside each row that has none, in the order of the rows."""
    counts = np.bincount(own, minlength=length)
    if counts.max(initial=0) <= 1:
        padded = np.full(length, -1)
        padded[own] = held
        return None, padded
    rows = np.repeat(np.arange(length), np.maximum(counts, 1))
    padded = np.full(len(rows), -1)
    padded[counts.take(rows) > 0] = held
    return rows, padded
