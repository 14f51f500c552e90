"""Writes the manual's table of differences from their declarations: `python -m tests.version_reference`."""

import re
from pathlib import Path

from hive_kernel.core.versions import DIFFERENCES, Version

PAGE = Path(__file__).parents[1] / "docs" / "hive-3-and-4.md"
_TABLE = re.compile(r"(?m)^\| Rule \| 2\.3 .*\n(?:\|.*\n)*")


def escaped(text):
    return re.sub(r"[|*<`]", r"\\\g<0>", text)


def with_table(page):
    rows = [["Rule", *Version, "What holds where there is a tick"], ["---"] * (len(Version) + 2)]
    for each in DIFFERENCES:
        ticks = ("✓" if version in each.versions else "" for version in Version)
        rows.append([f"`{each.setting or each.name}`", *ticks, escaped(each.sentence)])
    return _TABLE.sub(lambda _: "".join(f"| {' | '.join(row)} |\n" for row in rows), page)


if __name__ == "__main__":
    PAGE.write_text(with_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
