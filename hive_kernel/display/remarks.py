"""What is said around a result: its notices, and a footer on what it took."""

from __future__ import annotations

from collections.abc import Iterable

from markupsafe import Markup

from hive_kernel.display.markup import joined, tag
from hive_kernel.errors import HiveError
from hive_kernel.notices import Notice
from hive_kernel.result import Statistics
from hive_kernel.wording import counted


def notices(given: Iterable[Notice]) -> Markup:
    return joined(
        tag("blockquote", notice.text, tag("pre", notice.fix) if notice.fix else None, class_="hq-notice")
        for notice in given
    )


def failure(error: HiveError) -> Markup:
    excerpt = tag("pre", error.excerpt) if error.excerpt else None
    hint = tag("div", f"Hint: {error.hint}") if error.hint else None
    return tag("blockquote", error.headline, excerpt, hint, class_="hq-notice hq-failure")


def footer(text: str) -> Markup:
    return tag("div", tag("small", text), class_="hq-footer")


def costs(statistics: Statistics) -> str:
    """Time, jobs and partitions, as in `3 ms · 1 job · 2 of 21 partitions read`."""
    parts = [duration(statistics.seconds)]
    if statistics.jobs is not None:
        parts.append(counted(statistics.jobs, "job") if statistics.jobs else "no job")
    if statistics.partitions_total:
        total = counted(statistics.partitions_total, "partition")
        parts.append(f"{statistics.partitions_read:,} of {total} read")
    if statistics.server:
        parts.append(f"on {statistics.server}")
    return " · ".join(parts)


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds * 1000))} ms" if seconds < 0.9995 else f"{seconds:.1f} s"
