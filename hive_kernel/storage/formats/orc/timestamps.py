"""ORC's timestamps, which pyarrow gets wrong: its nanoseconds end in 2262, and before 1970 it writes them negative.

ORC keeps a timestamp as two streams of integers, seconds and nanoseconds. So pyarrow is given one stream at a
time. The seconds are signed, as a BIGINT's stream is. The nanoseconds are unsigned, which changes how runs are
encoded, so they stay in a timestamp column whose seconds are all the same.

Java's writers round a time before 1970 up to its next second, unless its fraction is under a millisecond, and
readers take that second off again where the count is negative.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime, tzinfo

import numpy as np
import pyarrow as pa
from pyarrow import orc

from hive_kernel.compute.columns.column import Column, Numbers, known
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.java.times import to_wall_clock
from hive_kernel.compute.java.times.moments import Moments
from hive_kernel.compute.java.times.zones import java_zone
from hive_kernel.core.datatypes import BIGINT
from hive_kernel.storage.formats.binary_numbers import timestamps_of
from hive_kernel.storage.formats.errors import DamageError
from hive_kernel.storage.formats.orc.footers import (
    DATA,
    ENCODINGS,
    INDEX_STRIDE,
    KIND,
    LONG,
    ROW_INDEX,
    SECONDARY,
    TYPES,
    USER_METADATA,
    WRITER,
    WRITER_ZONE,
    File,
    Stream,
    Stripe,
)
from hive_kernel.storage.formats.protobuf import Message, number_in, parse, serialize

ReadColumns = Callable[[orc.ORCFile, int, Sequence[int]], list[pa.Array]]  # of a stripe, by their positions

_START_OF_2015 = 1_420_070_400 * 10**9  # ORC counts from there
_DIRECT = 0  # the encoding of file version 0.11
_ZEROS_V1, _ZEROS_V2 = b"\x7d\0\0", b"\xc0\x7f\0\0"  # a run of zeros in each run-length encoding
_ZEROS_PER_RUN = 128
_CPP_WRITER = 1
_NANOSECOND_FACTORS = np.array([1, *(10**zeros for zeros in range(2, 9))])
UNSIGNED_MARK = serialize({1: [b"hive_kernel.unsigned_nanoseconds"], 2: [b"true"]})  # a UserMetadataItem
_HOURS_WEST = range(13)
_HOUR = 3600


class TimestampReader:
    def __init__(self, file: File, stripe: Stripe, default_zone: tzinfo, read: ReadColumns) -> None:
        self._file, self._stripe, self._read_columns = file, stripe, read
        # The first writers named no zone, and Hive then takes the session's.
        name = stripe.footer.get(WRITER_ZONE, [None])[0]
        self._zone = (java_zone(name.decode(errors="replace")) if isinstance(name, bytes) else None) or default_zone

    def seconds_and_nanoseconds(
        self, columns: Sequence[int], types: Sequence[pa.DataType]
    ) -> list[tuple[pa.Array, pa.Array]]:
        """Each column twice. In the first, timestamps are typed as durations, to distinguish them from BIGINTs."""
        file, stripe = self._file, self._stripe
        retyped = [type_ | {KIND: [LONG]} if at in file.timed else type_ for at, type_ in enumerate(file.types)]
        as_integers: Message = {TYPES: list(map(serialize, retyped))}
        seconds = self._read(stripe, as_integers, columns)
        max_values = sum(array.nbytes for array in seconds) // pa.int64().byte_width
        if _has_signed_nanoseconds(file):
            streams = [
                stream._replace(kind=DATA) if stream.column in file.timed and stream.kind == SECONDARY else stream
                for stream in stripe.streams
                if stream.column not in file.timed or stream.kind != DATA
            ]
            nanoseconds = self._read(stripe._replace(streams=streams), as_integers, columns)
        else:
            streams = [self._without_seconds(stream, max_values) for stream in stripe.streams]
            nanoseconds = self._read(Stripe(stripe.rows, stripe.footer | {WRITER_ZONE: [b"GMT"]}, streams), {}, columns)
        return [
            (whole.view(_as_durations(types[at])), fractions)
            for at, whole, fractions in zip(columns, seconds, nanoseconds, strict=True)
        ]

    def timestamps(self, seconds: pa.Array, nanoseconds: pa.Array) -> Column | None:
        if not pa.types.is_duration(seconds.type):
            return None
        since_2015, stored = (Column(BIGINT, array.view(pa.int64())) for array in (seconds, nanoseconds))
        if _has_signed_nanoseconds(self._file):
            coded = (stored.values() << 1) ^ (stored.values() >> 63)
            fractions = (coded >> 3) * _NANOSECOND_FACTORS[coded & 7]
        else:
            fractions = np.where(known(stored), stored.values() - _START_OF_2015, 0)
        instants = since_2015.values() + int(datetime(2015, 1, 1, tzinfo=self._zone).timestamp())
        instants -= _is_rounded_up(instants, fractions)
        whole_seconds = Column.from_numpy(BIGINT, instants, since_2015.valid())
        return to_wall_clock(
            timestamps_of(whole_seconds, 0, Column.from_numpy(BIGINT, fractions)), self._zone, self._file.calendar
        )

    def _read(self, stripe: Stripe, changes: Message, columns: Sequence[int]) -> list[pa.Array]:
        data = b"".join(self._file.rebuild([stripe], changes))
        return self._read_columns(orc.ORCFile(pa.BufferReader(data)), 0, columns)

    def _without_seconds(self, stream: Stream, count: int) -> Stream:
        """The stream, or at least `count` zeros if it holds the seconds of timestamps."""
        if stream.kind != DATA or stream.column not in self._file.timed:
            return stream
        if stream.column >= len(encodings := self._stripe.footer.get(ENCODINGS, [])):
            raise DamageError("a column has no encoding")
        run = _ZEROS_V1 if number_in(parse(encodings[stream.column]), KIND) == _DIRECT else _ZEROS_V2
        return stream._replace(packed=self._file.frame(run * (count // _ZEROS_PER_RUN + 1)))


class TimestampWriter:
    """Writes as if from a zone `hours_west` of Greenwich."""

    def __init__(self, hours_west: int) -> None:
        self._hours_west = hours_west

    @staticmethod
    def fitting(timestamps: Sequence[Moments]) -> TimestampWriter | None:
        """A writer in whose zone no time rounds up to exactly 1970, since that would be read one second late."""
        for hours in _HOURS_WEST:
            instants = ((each.seconds + hours * _HOUR, each.nanos) for each in timestamps)
            if not any((_is_rounded_up(seconds, nanos) & (seconds == -1)).any() for seconds, nanos in instants):
                return TimestampWriter(hours)
        return None

    def seconds(self, instants: Column) -> pa.Array:
        moments = Moments.counted_in(instants)
        seconds = moments.seconds + _is_rounded_up(moments.seconds + self._hours_west * _HOUR, moments.nanos)
        return Column.from_numpy(BIGINT, seconds, instants.valid()).array.view(pa.timestamp("s"))

    def nanoseconds(self, instants: Column) -> pa.Array:
        """The fractions alone, as times in the first second of 1970."""
        nanos = np.full(len(instants), Moments.counted_in(instants).nanos, np.int64)
        return Column.from_numpy(BIGINT, nanos, instants.valid()).array.view(pa.timestamp("ns"))

    def spliced(self, seconds: File, nanoseconds: File) -> Stripe:
        """The stripe of `seconds` with the fractions of `nanoseconds`.

        The row index is dropped: its offsets are wrong.
        """
        stripe = seconds.stripe(0)
        fractions = {column: packed for kind, column, packed in nanoseconds.stripe(0).streams if kind == SECONDARY}
        streams = [
            stream._replace(packed=fractions[stream.column])
            if stream.kind == SECONDARY and stream.column in seconds.timed
            else stream
            for stream in stripe.streams
            if stream.kind != ROW_INDEX
        ]
        zone = f"Etc/GMT+{self._hours_west}" if self._hours_west else "GMT"
        return Stripe(stripe.rows, stripe.footer | {WRITER_ZONE: [zone.encode()]}, streams)


def _has_signed_nanoseconds(file: File) -> bool:
    """Earlier releases of ours spliced in a signed stream. pyarrow itself always writes statistics for stripes."""
    footer = file.footer
    is_spliced = number_in(footer, WRITER) == _CPP_WRITER and not number_in(footer, INDEX_STRIDE)
    return is_spliced and not file.stripe_statistics and UNSIGNED_MARK not in footer.get(USER_METADATA, [])


def _is_rounded_up(seconds: Numbers, nanos: Numbers | int) -> Mask:
    rounded: Mask = (seconds < 0) & (nanos > 999_999)
    return rounded


def holds_timestamps(arrow: pa.DataType) -> bool:
    return bool(_as_durations(arrow) != arrow)


def _as_durations(arrow: pa.DataType) -> pa.DataType:
    if pa.types.is_timestamp(arrow):
        return pa.duration("s") if arrow.tz is None else arrow
    if pa.types.is_map(arrow):
        return pa.map_(_as_durations(arrow.key_type), _as_durations(arrow.item_type))
    if pa.types.is_list(arrow):
        return pa.list_(_as_durations(arrow.value_type))
    if pa.types.is_struct(arrow) or pa.types.is_union(arrow):
        fields = [field.with_type(_as_durations(field.type)) for field in arrow]
        return pa.struct(fields) if pa.types.is_struct(arrow) else pa.sparse_union(fields)
    return arrow
