"""ORC's timestamps, which pyarrow mistreats: its nanoseconds end in 2262, and before 1970 it writes them negative.

ORC keeps a timestamp as two streams of integers, seconds and nanoseconds. So pyarrow is made to handle each
stream as a BIGINT column, in a stripe of its own.

Java's writers round a time before 1970 up to its next second, unless its fraction is under a millisecond, and
readers take that second off again where the count is negative.
"""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime, tzinfo

import numpy as np
import pyarrow as pa
from pyarrow import orc

from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.selection import Mask
from hive_kernel.columns.times import to_wall_clock
from hive_kernel.columns.times.moments import Moments
from hive_kernel.columns.times.zones import java_zone
from hive_kernel.datatypes import BIGINT
from hive_kernel.formats.orc.files import DATA, KIND, LONG, ROW_INDEX, SECONDARY, TYPES, WRITER_ZONE, File, Stripe
from hive_kernel.formats.orc.protobuf import serialize
from hive_kernel.formats.ticks import timestamps_of

_NANOSECOND_FACTORS = np.array([1, *(10**zeros for zeros in range(2, 9))])
_HOURS_WEST = range(13)
_HOUR = 3600


class TimestampReader:
    def __init__(self, file: File, stripe: Stripe, default_zone: tzinfo) -> None:
        self._file, self._stripe = file, stripe
        # The first writers named no zone, and Hive then takes the session's.
        name = stripe.footer.get(WRITER_ZONE, [None])[0]
        self._zone = (java_zone(name.decode(errors="replace")) if isinstance(name, bytes) else None) or default_zone

    def seconds_and_nanoseconds(
        self, columns: Sequence[int], types: Sequence[pa.DataType]
    ) -> list[tuple[pa.Array, pa.Array]]:
        """Each of these columns twice. Their timestamps are durations, which tells them from real BIGINTs."""
        readings = []
        for kind in DATA, SECONDARY:
            batch = orc.ORCFile(pa.BufferReader(self._as_integers(kind))).read_stripe(0, list(columns))
            pairs = zip(columns, batch.columns, strict=True)
            readings.append([array.view(_as_durations(types[at])) for at, array in pairs])
        return list(zip(*readings, strict=True))

    def timestamps(self, seconds: pa.Array, nanoseconds: pa.Array) -> Column | None:
        if not pa.types.is_duration(seconds.type):
            return None
        since_2015, signed = (Column(BIGINT, array.view(pa.int64())) for array in (seconds, nanoseconds))
        coded = (signed.values() << 1) ^ (signed.values() >> 63)  # The stream has no signs to take off.
        fractions = (coded >> 3) * _NANOSECOND_FACTORS[coded & 7]
        instants = since_2015.values() + int(datetime(2015, 1, 1, tzinfo=self._zone).timestamp())
        instants -= _is_rounded_up(instants, fractions)
        whole_seconds = Column.from_numpy(BIGINT, instants, since_2015.valid())
        return to_wall_clock(timestamps_of(whole_seconds, 0, Column.from_numpy(BIGINT, fractions)), self._zone)

    def _as_integers(self, kind: int) -> bytes:
        """A file of this one stripe, whose timestamps are the BIGINTs in their streams of this kind."""
        file, exchanged = self._file, {DATA: kind, kind: DATA}
        streams = [
            stream._replace(kind=exchanged.get(stream.kind, stream.kind)) if stream.column in file.timed else stream
            for stream in self._stripe.streams
        ]
        types = [type_ | {KIND: [LONG]} if at in file.timed else type_ for at, type_ in enumerate(file.types)]
        return b"".join(file.remade([self._stripe._replace(streams=streams)], {TYPES: list(map(serialize, types))}))


class TimestampWriter:
    """Writes as if from a zone so many hours west of Greenwich."""

    def __init__(self, hours_west: int) -> None:
        self._hours_west = hours_west

    @staticmethod
    def fitting(timestamps: Sequence[Moments]) -> TimestampWriter | None:
        """One in whose zone no time is rounded up to the very start of 1970, which would read a second late."""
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
        """BIGINTs whose stream is that of the fractions. Its three lowest bits say which factor was taken out."""
        nanos = np.broadcast_to(Moments.counted_in(instants).nanos, len(instants))
        factors = (nanos[:, None] % _NANOSECOND_FACTORS[1:] == 0).sum(axis=1) * (nanos > 0)
        coded = nanos // _NANOSECOND_FACTORS[factors] << 3 | factors
        return Column.from_numpy(BIGINT, coded >> 1 ^ -(coded & 1), instants.valid()).array

    def spliced(self, seconds: File, nanoseconds: File) -> Stripe:
        """The stripe of the one file with the fractions of the other, and no index, which would point astray."""
        stripe = seconds.stripe(0)
        fractions = {column: packed for kind, column, packed in nanoseconds.stripe(0).streams if kind == DATA}
        streams = [
            stream._replace(packed=fractions[stream.column])
            if stream.kind == SECONDARY and stream.column in seconds.timed
            else stream
            for stream in stripe.streams
            if stream.kind != ROW_INDEX
        ]
        zone = f"Etc/GMT+{self._hours_west}" if self._hours_west else "GMT"
        return Stripe(stripe.rows, stripe.footer | {WRITER_ZONE: [zone.encode()]}, streams)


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
