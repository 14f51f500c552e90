"""TIMESTAMP WITH LOCAL TIME ZONE: parsing it, printing it, and its time on a zone's clocks."""

from __future__ import annotations

from dataclasses import replace
from datetime import tzinfo

import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.selection import both
from hive_kernel.compute.columns.text_bytes import joined
from hive_kernel.compute.java.times.calendar import PROLEPTIC
from hive_kernel.compute.java.times.formatting import print_temporal
from hive_kernel.compute.java.times.moments import Moments, to_wall_clock
from hive_kernel.compute.java.times.parsing import STRICT_RULES, captured, read_timestamps
from hive_kernel.compute.java.times.strict import instants_in_zones
from hive_kernel.compute.java.times.zones import ZoneId, zone_id
from hive_kernel.core.datatypes import (
    STRING,
    TIMESTAMPLOCALTZ,
    ArrayType,
    DataType,
    MapType,
    StructType,
    UnionType,
    ZonedType,
)

_ZONED_TIME = (
    r"^\s*(?P<time>\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d+)?)?) ?"
    r"(?P<zone>(?:GMT|UTC)?[+-]\d\d?:\d\d|Z|UTC?|GMT|[A-Z]\w+/[\w/+-]+|[A-Z][a-z][\w-]+|)\s*$"
)


def parse_zoned(text: Column, default: tzinfo) -> Column:
    """A date, perhaps with a time, and perhaps with a zone."""
    groups, fits = captured(text, _ZONED_TIME)
    walls = read_timestamps(Column(STRING, groups["time"]), STRICT_RULES)
    walls = walls._replace(valid=both(walls.valid, fits))
    return instants_in_zones(walls, Column(STRING, groups["zone"]), ZoneId(default)).counted_as(TIMESTAMPLOCALTZ)


def print_zoned(column: Column, zone: tzinfo) -> Column:
    text = pc.replace_substring_regex(print_temporal(local_timestamps(column, zone)).array, r":\d\d$", r"\0.0")
    return Column(STRING, joined(text, f" {zone_id(zone)}"))


def local_timestamps(column: Column, zone: tzinfo) -> Column:
    """What the zone's clocks show at each instant."""
    return to_wall_clock(column, ZoneId(zone), PROLEPTIC)


def zoned(times: Column, zone: tzinfo) -> Column:
    """The instants at which the zone's clocks show these dates or timestamps."""
    return Moments.instants_of(times, ZoneId(zone), PROLEPTIC).counted_as(TIMESTAMPLOCALTZ)


def shown_in(column: Column, zone: tzinfo) -> Column:
    """The same values, of which the instants at every depth print in this zone."""
    return Column(_type_in(column.type, zone), column.array) if holds_zoned(column.type) else column


def holds_zoned(type_: DataType) -> bool:
    return TIMESTAMPLOCALTZ.name in str(type_)


def _type_in(type_: DataType, zone: tzinfo) -> DataType:
    match type_:
        case ZonedType():
            return ZonedType(zone)
        case ArrayType(element):
            return ArrayType(_type_in(element, zone))
        case MapType(key, value):
            return MapType(_type_in(key, zone), _type_in(value, zone))
        case StructType(_, types):
            return replace(type_, types=tuple(_type_in(each, zone) for each in types))
        case UnionType(alternatives):
            return UnionType(tuple(_type_in(each, zone) for each in alternatives))
    return type_
