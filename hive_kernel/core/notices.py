"""Remarks shown beside a result."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """One line on why a result may surprise, with the statement that fixes it where there is one."""

    text: str
    fix: str | None = None
    topic: str | None = None  # Of the notices on one topic, a statement shows the first.

    def __str__(self) -> str:
        return f"{self.text}\n  {self.fix}" if self.fix else self.text
