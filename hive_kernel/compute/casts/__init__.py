"""CAST, and Hive's implicit conversions. A value that does not convert becomes NULL."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.casts.notices import (
    check_dropped_time,
    check_time_unit,
    note_replaced_bytes,
    report_losses,
    rollover_reporter,
)
from hive_kernel.compute.casts.numbers import convert_number, instants_to_number, number_to_instants
from hive_kernel.compute.casts.parsing import JAVA_BLANKS, parse_number
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column, Constant, known
from hive_kernel.compute.columns.nested import elements_of, fields_of, lists_of, structs_of
from hive_kernel.compute.columns.text_bytes import text_where
from hive_kernel.compute.java import times
from hive_kernel.compute.java.numbers import print_decimal
from hive_kernel.compute.java.times.moments import BILLION, Moments
from hive_kernel.compute.java.times.parsing import OnRollover, read_timestamps, with_times_alone
from hive_kernel.compute.java.times.rules import calendar_of, time_rules, timestamp_zone, unix_zone
from hive_kernel.compute.java.times.zoned import local_timestamps, parse_zoned, print_zoned, zoned
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import (
    BINARY,
    BOOLEAN,
    DATE,
    INSTANT,
    STRING,
    TIMESTAMP,
    TIMESTAMPLOCALTZ,
    VOID,
    ArrayType,
    BoundedText,
    DataType,
    DecimalType,
    MapType,
    StructType,
    UnionType,
)
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import (
    DECIMAL_TEXT_KEEPS_ZEROS,
    INTEGER_CASTS_SKIP_BLANKS,
    JAVA_TIME_CLASSES,
    STRICT_TIMESTAMP_CONVERSION,
    TIME_ALONE_IS_TODAY,
)

_FALSE_WORDS = r"(?i)^(|false|off|no|0)$"


def can_cast(source: DataType, target: DataType) -> bool:
    """Whether `cast` takes this pair of types. Nested types must be of one shape."""
    if source in (target, VOID):
        return True
    if not (source.is_primitive and target.is_primitive):
        sources, targets = parts_of(source), parts_of(target)
        alike = source.name == target.name and len(sources) == len(targets)
        return alike and all(map(can_cast, sources, targets))
    if source.is_interval:
        return isinstance(target, BoundedText)
    if source.is_text or target.is_text:
        return target != VOID and (source != BINARY or target.is_text)
    if BINARY in (source, target) or target.is_interval or target == VOID:
        return False
    if target == TIMESTAMPLOCALTZ:
        return source.is_temporal
    if source == DATE and isinstance(target, DecimalType):
        return False
    return target != DATE or source.is_temporal


def check_time_cast(source: DataType, target: DataType, settings: Settings) -> None:
    """Refuses a cast between a time and a number, where the chosen Hive does."""
    if source.is_numeric and target == TIMESTAMP:
        kinds, instead = (
            "NUMERIC types to TIMESTAMP",
            "For seconds since 1970, write cast(from_unixtime(...) AS TIMESTAMP).",
        )
    elif source.is_temporal and (target == BOOLEAN or (target.is_numeric and not isinstance(target, DecimalType))):
        kinds, instead = "DATE/TIMESTAMP types to NUMERIC", "For seconds since 1970, write unix_timestamp(...)."
    else:
        return
    if settings.has(rule := STRICT_TIMESTAMP_CONVERSION):
        hint = f"{instead} Or allow the cast, as older Hives do: SET {rule.setting}=false;"
        raise HiveError(f"Wrong arguments: Casting {kinds} is prohibited ({rule.setting})", code=10014, hint=hint)


def parts_of(type_: DataType) -> tuple[DataType, ...]:
    """The types that a nested type is made of."""
    if isinstance(type_, ArrayType):
        return (type_.element,)
    if isinstance(type_, MapType):
        return type_.key, type_.value
    if isinstance(type_, UnionType):
        return type_.alternatives
    return type_.types if isinstance(type_, StructType) else ()


def cast(column: Column, target: DataType, context: Context) -> Column:
    """The column as `target`, with a notice where values became NULL or times look unintended."""
    if column.type == target:
        return column
    if isinstance(column, Constant):
        return Constant(cast(column.single, target, context), len(column)) if len(column) else Column.of(target, [])
    if column.type.is_text and target.is_temporal and len(column):
        text = as_text(column)
        converted = _parse_times(text, target, context, rollover_reporter(text, target, context))
        if target == TIMESTAMP:
            check_dropped_time(text, context)
    else:
        converted = cast_quietly(column, target, context)
    if column.type.is_numeric and target in (TIMESTAMP, INSTANT):
        check_time_unit(column, context)
    if VOID not in (column.type, target) and converted.has_nulls and target.is_primitive:
        report_losses(column, Column(TIMESTAMP, converted.array) if target == INSTANT else converted, context)
    return converted


def cast_quietly(column: Column, target: DataType, context: Context) -> Column:
    """`cast` for callers that explain a NULL themselves, or expect one."""
    source = column.type
    if source == target:
        return column
    if VOID in (source, target) or not len(column):
        return Column.constant(target, None, len(column))
    if isinstance(column, Constant):
        return Constant(cast_quietly(column.single, target, context), len(column))
    if not (source.is_numeric and target.is_numeric) and (dictionary := column.dictionary()):
        return cast_quietly(dictionary[0], target, context).take(dictionary[1])
    if not target.is_primitive:
        return _cast_nested(column, target, context)
    if target.is_text:
        if source == BINARY:
            note_replaced_bytes(column, context)
        if source == TIMESTAMPLOCALTZ:
            return _bounded(print_zoned(column, context.zone), target)
        keeps_zeros = isinstance(source, DecimalType) and context.settings.has(DECIMAL_TEXT_KEEPS_ZEROS)
        return _bounded(print_decimal(column, padded=True) if keeps_zeros else as_text(column), target)
    if source.is_text:
        return _from_text(column, target, context)
    if not (source.is_temporal or source == INSTANT or target in (TIMESTAMP, INSTANT)):
        return convert_number(column, target)
    return _cast_time(column, target, context)


def _cast_time(column: Column, target: DataType, context: Context) -> Column:
    """A cast from a time or to one, but for text."""
    source = column.type
    if target == TIMESTAMPLOCALTZ:
        return zoned(column, context.zone)
    if source == TIMESTAMPLOCALTZ:
        if not target.is_temporal:
            return Column.constant(target, None, len(column))
        return cast_quietly(local_timestamps(column, context.zone), target, context)
    if source == DATE:
        return times.midnight_of(column) if target == TIMESTAMP else Column.constant(target, None, len(column))
    zone, calendar = timestamp_zone(context.settings), calendar_of(context.settings)
    if source in (TIMESTAMP, INSTANT):
        if target == DATE:
            return times.date_of(column)
        if target == INSTANT:
            return Moments.instants_of(column, zone, calendar).counted_as(INSTANT)
        zone = zone if isinstance(target, DecimalType) else unix_zone(context.settings)
        instants = times.to_instant(column, zone, calendar)
        numbers = instants_to_number(instants, target)
        if target.is_integral and context.settings.has(JAVA_TIME_CLASSES):  # It does not wrap round.
            fits = numbers.values() == Moments.counted_in(instants).seconds
            return Column.from_numpy(target, numbers.values(), fits & known(numbers))
        return numbers
    return Moments.counted_in(number_to_instants(column, context)).instants_as(target, zone, calendar)


def as_text(column: Column) -> Column:
    """A primitive column cast to STRING. For BOOLEAN, DECIMAL and CHAR, that differs from how it prints."""
    if column.type.is_text:
        return column if column.type == STRING else Column(STRING, column.array)
    if column.type == BOOLEAN:
        return Column(STRING, text_where(column.array, "TRUE", "FALSE"))
    return print_decimal(column, padded=False) if isinstance(column.type, DecimalType) else printed(column)


def _bounded(text: Column, target: DataType) -> Column:
    if not isinstance(target, BoundedText):
        return text
    array = text.array
    if (pc.max(pc.binary_length(array)).as_py() or 0) > target.length:
        array = pc.utf8_slice_codeunits(array, 0, target.length)
    return Column(target, pc.ascii_rtrim(array, " ") if target.name == "char" else array)


def _from_text(column: Column, target: DataType, context: Context) -> Column:
    if target.is_integral and context.settings.has(INTEGER_CASTS_SKIP_BLANKS):
        column = Column(STRING, pc.ascii_trim(column.array, JAVA_BLANKS))
    if target.is_numeric:
        return parse_number(column, target)
    if target == BINARY:
        return Column(BINARY, printed(column).array.cast(BINARY.arrow))
    if target == BOOLEAN:
        return Column(BOOLEAN, pc.invert(pc.match_substring_regex(column.array, _FALSE_WORDS)))
    text = as_text(column)
    if target.is_interval:
        return times.parse_intervals(text, target)
    return _parse_times(text, target, context)


def _parse_times(text: Column, target: DataType, context: Context, on_rollover: OnRollover | None = None) -> Column:
    if target == TIMESTAMPLOCALTZ:
        return parse_zoned(text, context.zone)
    if target == DATE:
        return times.parse_dates(text, time_rules(context.settings), on_rollover)
    rules = time_rules(context.settings)
    return read_wall_times(text, context, on_rollover).existing(rules.zone).timestamps(rules.calendar)


def read_wall_times(text: Column, context: Context, on_rollover: OnRollover | None) -> Moments:
    """Text as the chosen Hive reads it for a TIMESTAMP, before any zone has a say."""
    moments = read_timestamps(text, time_rules(context.settings), on_rollover)
    if not context.settings.has(TIME_ALONE_IS_TODAY):
        return moments
    today = Moments(np.array([context.started_ns // BILLION])).on_wall(context.zone).days[0]
    return with_times_alone(moments, text, today)


def _cast_nested(column: Column, target: DataType, context: Context) -> Column:
    if isinstance(target, ArrayType | MapType):
        elements, sizes = elements_of(column)
        element = target.element if isinstance(target, ArrayType) else target.entry
        return lists_of(target, cast_quietly(elements, element, context), sizes, column.valid())
    types = parts_of(target.layout if isinstance(target, UnionType) else target)
    fields = [cast_quietly(*pair, context) for pair in zip(fields_of(column), types, strict=True)]
    return structs_of(target, fields, column.valid())
