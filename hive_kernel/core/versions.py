"""The three Hives, and every difference between them, each declared once.

Code asks `settings.has(NULLS_SORT_LAST)`, and never which version is running. The manual's table, the hints and
`%%hive --versions` are made from these declarations.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from hive_kernel.core.errors import HiveError


class Version(StrEnum):
    V2 = "2.3"
    V3 = "3.1"
    V4 = "4"

    @property
    def release(self) -> str:
        """The release whose answers are given."""
        return {Version.V2: "2.3.9", Version.V3: "3.1.3", Version.V4: "4.0.1"}[self]

    @staticmethod
    def named(name: object) -> Version:
        """By its name or its release's, or by the first number alone."""
        for version in Version:
            if f"{version.release}.".startswith(f"{name}."):
                return version
        raise HiveError(f"There is no Hive {name} here", hint=f"Choose one of {', '.join(Version)}.")


ONLY_2, ONLY_3, ONLY_4 = (frozenset([version]) for version in Version)
UNTIL_3, SINCE_3 = ONLY_2 | ONLY_3, ONLY_3 | ONLY_4


def in_words(versions: Iterable[Version]) -> str:
    """As in "3.1 and 4"."""
    *earlier, last = sorted(versions)
    return f"{', '.join(earlier)} and {last}" if earlier else last


@dataclass(frozen=True, eq=False)
class Difference:
    """A rule that holds in some of the Hives."""

    name: str
    versions: frozenset[Version]
    sentence: str  # for a learner: what holds in those versions, and what holds in the others
    # Hive's own setting for it, which is true where it holds. A Hive that has the setting obeys it.
    setting: str | None = None

    @property
    def explanation(self) -> str:
        return f"In Hive {in_words(self.versions)}: {self.sentence}"


DIFFERENCES: list[Difference] = []


def _declare(name: str, versions: frozenset[Version], sentence: str, setting: str | None = None) -> Difference:
    DIFFERENCES.append(difference := Difference(name, versions, sentence, setting))
    return difference


# The language

NULLS_SORT_LAST = _declare(
    "nulls_sort_last",
    ONLY_4,
    "NULL is the largest value in ORDER BY and windows, so it comes first under DESC. Elsewhere it is the smallest.",
    setting="hive.default.nulls.last",
)
EXACT_SYNTAX = _declare(
    "exact_syntax",
    SINCE_3,
    "Only the chosen Hive's own syntax is accepted. As 2.3, this kernel also takes some of the newer Hives' syntax.",
)

# Queries and windows


# Types and casts


# Dates and times

TIMESTAMPS_HAVE_NO_ZONE = _declare(
    "timestamps_have_no_zone",
    SINCE_3,
    "A TIMESTAMP has no zone: every day has 24 hours, and a cast to or from a number counts in UTC. "
    "Elsewhere it follows the local zone and its summer time.",
)
UNIX_TIME_IN_UTC = _declare(
    "unix_time_in_utc",
    ONLY_3,
    "from_unixtime, unix_timestamp and date_format work in UTC. Elsewhere they use the local zone.",
)
PROLEPTIC_CALENDAR = _declare(
    "proleptic_calendar",
    SINCE_3,
    "The Gregorian calendar holds for all years. Elsewhere days before 15 October 1582 follow the Julian calendar.",
)
JAVA_TIME_CLASSES = _declare(
    "java_time_classes",
    SINCE_3,
    "Times are read by java.time: a T may stand before the time, a date alone has the hour 0, the parts of a number "
    "are refused, and a repeated hour is taken as its first pass. Elsewhere they are read by java.sql.",
)
STRICT_DATES = _declare(
    "strict_dates",
    ONLY_4,
    "A date that does not exist, such as '2023-02-30', is NULL. Elsewhere it runs on into the next month.",
)
STRICT_DATE_PATTERNS = _declare(
    "strict_date_patterns",
    ONLY_4,
    "Date patterns are DateTimeFormatter's, unless hive.datetime.formatter is SIMPLE: text must fit exactly, u is the "
    "year, and yy counts from 2000. Elsewhere they are SimpleDateFormat's, which is lenient, and u is the weekday.",
)
STRICT_TIMESTAMP_CONVERSION = _declare(
    "strict_timestamp_conversion",
    ONLY_4,
    "Casts between numbers and dates or timestamps are refused. Elsewhere they count from 1970.",
    setting="hive.strict.timestamp.conversion",
)
DATE_PLUS_INTEGER = _declare(
    "date_plus_integer",
    ONLY_4,
    "An INT can be added to a DATE or taken from it, as so many days. Elsewhere that needs date_add or date_sub.",
)
ADD_MONTHS_PATTERN = _declare(
    "add_months_pattern",
    SINCE_3,
    "add_months takes a pattern for its result as a third argument. Elsewhere it takes two arguments.",
)


# Functions

FUNCTIONS_OF_HIVE_3 = _declare(
    "functions_of_hive_3",
    SINCE_3,
    "There are new functions, such as width_bucket and murmur_hash, and one that this Hive lacks is an error."
    " The default 2.3 runs every function that is built here, with a notice if Hive 2.3 lacks it.",
)
FUNCTIONS_OF_HIVE_4 = _declare(
    "functions_of_hive_4",
    ONLY_4,
    "There are new functions, such as array_distinct, array_join, typeof and json_read, and trim, ltrim and rtrim"
    " take the characters to remove. The earlier Hives lack these.",
)


# Tables and files


# Statements and their output
