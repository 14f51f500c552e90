"""Zones by Java's names, in sessions of other zones than that of the recordings."""

import pytest

from hive_kernel import Session


def answer(tmp_path, zone, expressions):
    with Session(tmp_path, samples=False) as session:
        return session.sql(f"SET hive.local.time.zone={zone}; SELECT {expressions}").to_text().strip().split("\t")


@pytest.mark.parametrize(
    ("zone", "january", "july"),
    [
        ("Asia/Singapore", "SGT Singapore Standard Time", "SGT Singapore Standard Time"),
        ("Australia/Sydney", "AEDT Australian Eastern Daylight Time", "AEST Australian Eastern Standard Time"),
        ("Europe/Dublin", "GMT Greenwich Mean Time", "IST Irish Standard Time"),
        ("UTC", "UTC Coordinated Universal Time", "UTC Coordinated Universal Time"),
        ("GMT+8", "GMT+08:00 GMT+08:00", "GMT+08:00 GMT+08:00"),
    ],
)
def test_a_zone_is_written_by_its_season(tmp_path, zone, january, july):
    written = answer(tmp_path, zone, "date_format('2024-01-15', 'z zzzz'), date_format('2024-07-15', 'z zzzz')")
    assert written == [january, july]


@pytest.mark.parametrize(("zone", "hours_behind"), [("Asia/Shanghai", -8), ("Europe/Paris", 6)])
def test_a_shared_name_is_read_as_the_sessions_own(tmp_path, zone, hours_behind):
    assert answer(tmp_path, zone, "unix_timestamp('1970 CST', 'yyyy z')") == [str(3600 * hours_behind)]
