"""Remarks shown beside a result."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    """One line on why a result may surprise, with the statement that mends it where there is one."""

    text: str
    fix: str | None = None

    def __str__(self) -> str:
        return f"{self.text}\n  {self.fix}" if self.fix else self.text
