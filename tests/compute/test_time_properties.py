"""Times on many rows, where look-up tables take over, against Python's own calendar and zones."""

import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.java.times import parse_dates, print_temporal
from hive_kernel.compute.java.times.calendar import (
    MONDAY,
    civil,
    day_number,
    from_proleptic,
    to_proleptic,
    week_of_year,
)
from hive_kernel.compute.java.times.formatting import format_moments
from hive_kernel.compute.java.times.lenient import read_by_pattern
from hive_kernel.compute.java.times.moments import Moments
from hive_kernel.compute.java.times.parsing import read_timestamps
from hive_kernel.compute.java.times.patterns import compile_pattern
from hive_kernel.compute.java.times.zones import existing_seconds, instant_seconds, java_zone, wall_seconds
from hive_kernel.core.datatypes import STRING

EPOCH = datetime(1970, 1, 1)


def test_the_calendar_agrees_with_pythons_since_1583():
    days = np.arange(-141_000, 2_932_896, 101)
    dates = [date(1970, 1, 1) + timedelta(int(day)) for day in days]
    assert np.transpose(civil(days)).tolist() == [[each.year, each.month, each.day] for each in dates]
    assert week_of_year(days, MONDAY, 4)[1].tolist() == [each.isocalendar().week for each in dates]


def test_every_day_around_the_julian_calendar_comes_back():
    days = np.arange(-719_162, -140_000)
    assert (day_number(civil(days).months, civil(days).day) == days).all()
    real = (days < -141_437) | (days >= -141_427)
    assert (to_proleptic(from_proleptic(days)) == days)[real].all()


@pytest.mark.parametrize("years", [(2020, 2020), (1970, 2200), (1583, 9999), (1, 1500)])
def test_timestamps_print_as_they_were_read(years):
    chance = random.Random(1)
    texts, values = [None], [None]
    for _ in range(2000):
        time = datetime(chance.randint(*years), 1, 1) + timedelta(seconds=chance.randrange(365 * 86_400))
        fraction = chance.choice(["", ".5", ".000000001", ".123456"])
        texts.append(f"{time}{fraction}")
        values.append((time - EPOCH) // timedelta(seconds=1) + Decimal(f"0{fraction}"))
    text = Column.of(STRING, texts)
    timestamps = read_timestamps(text).timestamps()
    assert timestamps.to_list() == values
    assert print_temporal(timestamps).to_list() == texts
    assert print_temporal(parse_dates(text)).to_list() == [each and each[:10] for each in texts]


@pytest.mark.parametrize("name", ["America/Los_Angeles", "Australia/Lord_Howe", "Asia/Shanghai", "UTC"])
@pytest.mark.parametrize(("start", "step"), [(536_457_600, 1789), (-2_000_000_000, 1_234_567)])
def test_zones_agree_with_zoneinfo(name, start, step):
    zone, seconds = ZoneInfo(name), start + step * np.arange(18_000)
    times = [EPOCH + timedelta(seconds=int(each)) for each in seconds]
    offsets = [time.replace(tzinfo=UTC).astimezone(zone).utcoffset().total_seconds() for time in times]
    assert (wall_seconds(seconds, zone) - seconds).tolist() == offsets
    readings = [max(time.replace(tzinfo=zone, fold=fold).timestamp() for fold in (0, 1)) for time in times]
    assert instant_seconds(seconds, zone).tolist() == readings
    assert (existing_seconds(seconds, zone) == wall_seconds(np.array(readings, np.int64), zone)).all()


@pytest.mark.parametrize(
    "text_form",
    [
        "yyyyMMddHHmmssZ",
        "dd/MMM/yyyy:HH:mm:ss Z",
        "EEEE d MMMM y h:m:s a z",
        "yy年DDD日 kk:mm:ssXXX",
        "YYYY-ww-u HH:mm:ss X",
    ],
)
def test_a_pattern_reads_what_it_writes(text_form):
    zone, pattern = ZoneInfo("America/New_York"), compile_pattern(text_form)
    instants = np.random.default_rng(2).integers(1_570_000_000, 1_610_000_000, 3000)
    text = format_moments(Moments(instants).on_wall(zone), pattern, zone, instants)
    read = read_by_pattern(text, pattern, UTC)
    assert read.valid is None or read.valid.all()
    assert (read.seconds == instants).all()


@pytest.mark.parametrize("name", ["../../etc/localtime", "/UTC", "America", "", "UTC+8", "GMT+24"])
def test_only_javas_names_are_zones(name):
    assert java_zone(name) is None
