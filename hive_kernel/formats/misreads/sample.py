"""The few lines of a file that are enough to tell how it was saved."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from hive_kernel.formats.spans import Spans

_LINES = 24
_LONGEST_LINE = 2**14


@dataclass(frozen=True)
class Sample:
    path: Path
    lines: Spans
    skipped: Spans  # the header that the table passes over
    starts_file: bool
    ends_file: bool

    @cached_property
    def first(self) -> list[str]:
        return texts_of(self.lines[:_LINES])

    @cached_property
    def filled(self) -> list[str]:
        return [line for line in self.first if line.strip()]

    @property
    def was_written_by_hive(self) -> bool:
        return bool(re.match(r"\d{6}_\d", self.path.name))


def texts_of(lines: Spans) -> list[str]:
    return [line[:_LONGEST_LINE].decode(errors="replace") for line in lines.to_list()]
