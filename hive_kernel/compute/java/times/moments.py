"""Dates, timestamps and day-time intervals as whole seconds and nanoseconds, and back."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column, Numbers
from hive_kernel.compute.columns.scaled import Scaled, array_of_words, digits_of, words_of
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.java.times.calendar import HYBRID, PROLEPTIC, Calendar, from_proleptic, to_proleptic
from hive_kernel.compute.java.times.zones import DAY, Zone, existing_seconds, instant_seconds, wall_seconds
from hive_kernel.core.datatypes import BIGINT, DATE, INSTANT, TIMESTAMP, TIMESTAMPLOCALTZ, DataType

BILLION = 10**9
MILLISECOND = 10**6  # in nanoseconds
_MAX_SCALED_SECONDS = 2**63 // BILLION - 1


class Moments(NamedTuple):
    """Seconds since 1970 by some calendar, or in an interval, and the nanoseconds that follow each."""

    seconds: Numbers
    nanos: Numbers | int = 0
    valid: Mask | None = None

    @staticmethod
    def counted_in(column: Column) -> Moments:
        """The bare numbers in a column of intervals or instants."""
        valid = column.valid()
        if (digits := digits_of(column)) is not None:
            nanos = digits.values()
            seconds = nanos // BILLION
            rest = seconds * -BILLION
            rest += nanos
            return Moments(seconds, rest if rest.any() else 0, valid)
        low, high = words_of(column.array)
        if valid is not None:
            low, high = low * valid, high * valid
        # Doubles give an estimate, and the low word gives its exact error.
        near = (((high + (low < 0)) * 2.0**64 + low) / BILLION).astype(np.int64)
        return Moments.carried(near, low - near * BILLION, valid)

    @staticmethod
    def of(column: Column, calendar: Calendar = HYBRID) -> Moments:
        """The times on the wall clock in a DATE or TIMESTAMP column."""
        if column.type == DATE:
            return Moments(np.multiply(days_of(column, calendar), DAY, dtype=np.int64), 0, column.valid())
        moments = Moments.counted_in(column)
        if not calendar.reaches_julian(moments.seconds, DAY):
            return moments
        return moments.on_days(from_proleptic(moments.days, calendar))

    @staticmethod
    def instants_of(column: Column, zone: Zone, calendar: Calendar = HYBRID) -> Moments:
        """When the zone's clocks show each time in a DATE or TIMESTAMP column; or a column of instants."""
        if column.type in (INSTANT, TIMESTAMPLOCALTZ):
            return Moments.counted_in(column)
        return Moments.of(column, calendar).as_instants(zone)

    @staticmethod
    def carried(seconds: Numbers, nanos: Numbers | int, valid: Mask | None) -> Moments:
        """Moments from nanoseconds that may be negative, or more than a second."""
        if np.min(nanos, initial=0) >= 0 and np.max(nanos, initial=0) < BILLION:
            return Moments(seconds, nanos, valid)
        carry = nanos // BILLION
        return Moments(seconds + carry, nanos - carry * BILLION, valid)

    @property
    def days(self) -> Numbers:
        return self.seconds // DAY

    @property
    def second_of_day(self) -> Numbers:
        return np.asarray(self.seconds - self.days * DAY)

    @property
    def milliseconds(self) -> Numbers:
        """Java's `getTime()`."""
        return np.asarray(self.seconds * 1000 + self.nanos // MILLISECOND)

    @property
    def truncated_seconds(self) -> Numbers:
        """Java's `getTime() / 1000`, which before 1970 rounds up."""
        if self.seconds.min(initial=0) >= 0:
            return self.seconds
        return np.asarray(self.seconds + ((self.seconds < 0) & (self.nanos >= MILLISECOND)))

    def on_days(self, days: Numbers) -> Moments:
        """The same times of day, on other days."""
        return self._replace(seconds=days * DAY + self.second_of_day)

    def as_instants(self, zone: Zone) -> Moments:
        return self._replace(seconds=instant_seconds(self.seconds, zone))

    def on_wall(self, zone: Zone) -> Moments:
        return self._replace(seconds=wall_seconds(self.seconds, zone))

    def existing(self, zone: Zone) -> Moments:
        return self._replace(seconds=existing_seconds(self.seconds, zone))

    def counted_as(self, type_: DataType) -> Column:
        """The reverse of `counted_in`."""
        seconds = self.seconds if self.valid is None else self.seconds * self.valid
        low = seconds * BILLION
        low += self.nanos
        if max(-seconds.min(initial=0), seconds.max(initial=0)) < _MAX_SCALED_SECONDS:
            return Scaled(type_, Column.from_numpy(BIGINT, low, self.valid))
        high = np.rint((seconds * float(BILLION) - low) / 2.0**64).astype(np.int64) - (low < 0)
        return Column(type_, array_of_words(type_, low, high, self.valid))

    def timestamps(self, calendar: Calendar = HYBRID) -> Column:
        """The reverse of `of`."""
        is_julian = calendar.reaches_julian(self.seconds, DAY)
        return (self.on_days(to_proleptic(self.days)) if is_julian else self).counted_as(TIMESTAMP)

    def timestamps_in(self, zone: Zone, calendar: Calendar = HYBRID) -> Column:
        """What the zone's clocks show at each instant. The two passes through a repeated hour give the same times."""
        return self.on_wall(zone).timestamps(calendar)

    def instants_as(self, type_: DataType, zone: Zone, calendar: Calendar = HYBRID) -> Column:
        """The reverse of `instants_of`, for a TIMESTAMP or an INSTANT."""
        return self.timestamps_in(zone, calendar) if type_ == TIMESTAMP else self.counted_as(type_)


def days_of(column: Column, calendar: Calendar = HYBRID) -> Numbers:
    """Days since 1970 by the calendar, of a DATE or TIMESTAMP column."""
    if column.type == DATE:
        return from_proleptic(column.values(), calendar)
    return whole_units(column, DAY, calendar)


def whole_units(timestamps: Column, seconds_long: int, calendar: Calendar = HYBRID) -> Numbers:
    """How many units of so many seconds lie between 1970 and each timestamp."""
    if (digits := digits_of(timestamps)) is None:
        return Moments.of(timestamps, calendar).seconds // seconds_long
    return digits.values() // (seconds_long * BILLION)


def dates_of(days: Numbers, valid: Mask | None, calendar: Calendar = HYBRID) -> Column:
    """The reverse of `days_of`."""
    return Column.from_numpy(DATE, np.ascontiguousarray(to_proleptic(days, calendar), np.int32), valid)


def date_of(timestamps: Column) -> Column:
    return dates_of(days_of(timestamps, PROLEPTIC), timestamps.valid(), PROLEPTIC)


def midnight_of(dates: Column) -> Column:
    return Moments.of(dates, PROLEPTIC).timestamps(PROLEPTIC)


def to_instant(timestamps: Column, zone: Zone, calendar: Calendar = HYBRID) -> Column:
    """The seconds since 1970 in UTC at which the zone's clocks show each timestamp."""
    return Moments.instants_of(timestamps, zone, calendar).counted_as(TIMESTAMP)


def to_wall_clock(instants: Column, zone: Zone, calendar: Calendar = HYBRID) -> Column:
    """The reverse of `to_instant`."""
    return Moments.counted_in(instants).timestamps_in(zone, calendar)
