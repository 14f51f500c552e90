"""Passing over and reading Avro's records, lists and unions, at many places at once."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa

from hive_kernel.columns.buffers import bytes_of, strings_of
from hive_kernel.columns.nested import owners, runs
from hive_kernel.columns.selection import Indices, Mask
from hive_kernel.datatypes import STRING
from hive_kernel.formats.avro.decoding import union_of
from hive_kernel.formats.avro.lockstep.primitives import WIDTHS, Decoder, Fixed, Sized, Varint
from hive_kernel.formats.avro.lockstep.source import IrregularError, Source
from hive_kernel.formats.avro.schemas import Schema

_MOST_BRANCHES = 64  # whose numbers take one byte


def walk(
    source: Source, members: Sequence[Decoder], at: Indices, counts: Indices, wanted: Collection[int] = ()
) -> tuple[Indices, dict[int, Indices]]:
    """Over runs of so many items, each of these members: where the runs end, and where the wanted members start."""
    if (items := int(counts.sum())) > len(source.data):  # Items may take no room.
        raise IrregularError
    order = np.argsort(-counts, kind="stable")  # The longest come first, so those that go on are a slice.
    going = len(counts) - np.cumsum(np.bincount(counts))[:-1]
    source.account_for(len(going) * len(members), items * len(members))
    at, ends = at[order], np.empty_like(at)
    passed: dict[int, list[Indices]] = {number: [at[:0]] for number in wanted}
    for count in going.tolist():
        if count < len(at):
            ends[order[count : len(at)]], at = at[count:], at[:count]
        for number, member in enumerate(members):
            if number in passed:
                passed[number].append(at)
            at = member.skip(at)
    ends[order[: len(at)]] = at
    if not wanted:
        return ends, {}
    by_run = (np.cumsum(going) - going).take(runs(0, counts)) + np.argsort(order).repeat(counts)
    return ends, {number: np.concatenate(steps).take(by_run) for number, steps in passed.items()}


class _Record(Decoder):
    def __init__(self, schema: Schema, source: Source) -> None:
        super().__init__(schema, source)
        self._members = [decoder_of(field["type"], source) for field in schema["fields"]]

    def skip(self, at: Indices) -> Indices:
        for member in self._members:
            at = member.skip(at)
        return at

    def read(self, at: Indices) -> pa.Array:
        if not self._members:
            raise IrregularError
        arrays = [self._members[0].read(at)]
        for previous, member in zip(self._members, self._members[1:], strict=False):
            arrays.append(member.read(at := previous.skip(at)))
        return pa.StructArray.from_arrays(arrays, [field["name"] for field in self.schema["fields"]])


class _List(Decoder):
    """Arrays and maps: a count and that many items, where there are any; then a count of zero."""

    def __init__(self, schema: Schema, source: Source) -> None:
        super().__init__(schema, source)
        parts = [schema["items"]] if schema["type"] == "array" else [{"type": "string"}, schema["values"]]
        self._members = [decoder_of(part, source) for part in parts]

    def skip(self, at: Indices) -> Indices:
        counts, starts = self.source.lengths(at)
        ends, is_filled = walk(self.source, self._members, starts, counts)[0], counts > 0
        if (self.source.octets.take(ends) * is_filled).any():  # The items come in several batches.
            raise IrregularError
        return ends + is_filled

    def read(self, at: Indices) -> pa.Array:
        counts, starts = self.source.lengths(at)
        places = walk(self.source, self._members, starts, counts, range(len(self._members)))[1]
        parts = [member.read(places[number]) for number, member in enumerate(self._members)]
        offsets = np.append(0, np.cumsum(counts)).astype(np.int32)
        if self.schema["type"] == "array":
            return pa.ListArray.from_arrays(offsets, *parts)
        keys = parts[0].dictionary_encode()
        entries = np.sort(owners(counts) * len(keys.dictionary) + keys.indices.to_numpy())
        if (entries[1:] == entries[:-1]).any():  # A map repeats a key.
            raise IrregularError
        return pa.MapArray.from_arrays(offsets, parts[0].cast(pa.string()), parts[1])


class _Union(Decoder):
    """Twice the number of a branch, in one byte, and then its value."""

    def __init__(self, schema: Schema, source: Source) -> None:
        super().__init__(schema, source)
        if len(schema["branches"]) > _MOST_BRANCHES:
            raise IrregularError
        self._branches = {
            2 * number: decoder_of(branch, source)
            for number, branch in enumerate(schema["branches"])
            if branch["type"] != "null"
        }
        self._tags = np.zeros(256, np.bool_)
        self._tags[: 2 * len(schema["branches"]) : 2] = True

    def skip(self, at: Indices) -> Indices:
        ends = at + 1
        for branch, chosen in self._choices(at):
            if chosen is None:
                return branch.skip(ends)
            ends[chosen] = branch.skip(ends[chosen])
        return ends

    def read(self, at: Indices) -> pa.Array:
        members, tags = [], np.full(len(at), -1, np.int8)
        for tag, (branch, chosen) in enumerate(self._choices(at)):
            members.append(branch.read(at + 1) if chosen is None else _spread(branch.read(at[chosen] + 1), chosen))
            if len(self._branches) == 1:
                return members[0]
            tags[chosen] = tag
        return union_of(pa.array(tags, mask=tags < 0), members) if members else pa.nulls(len(at))

    def _choices(self, at: Indices) -> list[tuple[Decoder, Mask | None]]:
        """Each branch but null, and the values that take it; None for all of them."""
        tags = self.source.octets.take(at)
        choices: list[tuple[Decoder, Mask | None]] = []
        for tag, branch in self._branches.items():
            is_everywhere = np.count_nonzero(chosen := tags == tag) == len(at)
            if is_everywhere and len(self._branches) == 1:
                return [(branch, None)]
            choices.append((branch, chosen))
        if np.count_nonzero(self._tags.take(tags)) < len(at):
            raise IrregularError
        return choices


class _TabulatedUnion(_Union):
    """One whose first two bytes mostly tell its size, as those of Hive's short strings and doubles do."""

    def __init__(self, schema: Schema, source: Source) -> None:
        super().__init__(schema, source)
        # By the first byte and the second; zero where they do not tell, as in the last row, which no tag has.
        sizes = np.zeros((2 * len(schema["branches"]), 256), np.int64)
        sizes[::2] = 1
        for tag, branch in self._branches.items():
            sizes[tag] += branch.sizes_by_first_byte()
        self._sizes = sizes.reshape(-1)

    def skip(self, at: Indices) -> Indices:
        sizes = self._sizes.take(self.source.pairs[at], mode="clip")
        return at + sizes if np.count_nonzero(sizes) == len(at) else super().skip(at)


def decoder_of(schema: Schema, source: Source) -> Decoder:
    kind = schema["type"]
    if kind == "union":
        is_tabulated = all(branch["type"] in (*WIDTHS, "string", "bytes") for branch in schema["branches"])
        return (_TabulatedUnion if is_tabulated else _Union)(schema, source)
    return (Fixed if kind in WIDTHS else _DECODERS[kind])(schema, source)


_DECODERS: dict[str, type[Decoder]] = {
    **dict.fromkeys(["int", "long", "enum"], Varint),
    **dict.fromkeys(["string", "bytes"], Sized),
    **dict.fromkeys(["array", "map"], _List),
    "record": _Record,
}


def _spread(values: pa.Array, rows: Mask) -> pa.Array:
    """The values at these rows, and NULL between them."""
    passed = np.zeros(len(rows) + 1, np.int64)
    np.cumsum(rows, out=passed[1:])
    if values.type == STRING.arrow and not values.null_count:
        data, offsets = bytes_of(values)
        return strings_of(STRING, data, offsets.take(passed), rows)
    return values.take(pa.array(passed[:-1], mask=~rows))
