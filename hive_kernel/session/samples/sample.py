"""What a sample table is, and the tools that its rows are made with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Numbers

FIRST_DAY = np.datetime64("2024-03-01T00:00:00")
SECONDS_A_DAY = 86_400


@dataclass(frozen=True, kw_only=True)
class Sample:
    name: str
    comment: str
    columns: str
    # The columns' values at a scale, with any partition columns last.
    rows: Callable[[int], Sequence[Any]]
    layout: str = ""  # PARTITIONED BY or CLUSTERED BY
    partition_keys: str = ""
    delimiter: str = ","
    scales: bool = False

    @property
    def file_name(self) -> str:
        return f"{self.name}.{'csv' if self.delimiter == ',' else 'tsv'}"

    def arrays(self, scale: int) -> list[pa.Array]:
        return [pa.array(values) for values in self.rows(scale)]


def listed(*rows: tuple[object, ...]) -> Callable[[int], Sequence[Any]]:
    """The rows of a table that is the same at every scale."""
    return lambda scale: list(zip(*rows, strict=True))


def seeded(seed: int) -> np.random.RandomState:
    """NumPy keeps this generator's numbers the same in every release, as it does not its newer one's."""
    return np.random.RandomState(seed)


def pick(random: np.random.RandomState, weights: Sequence[float], count: int) -> Numbers:
    """Positions in `weights`, each as likely as its weight."""
    return np.searchsorted(np.cumsum(weights) / sum(weights), random.random_sample(count), side="right")


def whole(random: np.random.RandomState, low: int, high: int, count: int) -> Numbers:
    """Numbers from `low` to `high`, both included, the same on every platform."""
    return random.randint(low, high + 1, count, dtype=np.int64)


def among(choices: Sequence[object], positions: Numbers) -> pa.Array:
    return pa.array(choices).take(positions)


def text_of(*parts: Any) -> pa.Array:
    """Strings and arrays, joined row by row."""
    texts = (part if isinstance(part, str) else pa.array(part).cast(pa.string()) for part in parts)
    return pc.binary_join_element_wise(*texts, "")


def money(cents: Numbers) -> pa.Array:
    return pa.array(cents, pa.int32()).cast(pa.decimal128(10, 0)).view(pa.decimal128(10, 2))


def days_from(start: np.datetime64, days: Numbers) -> Numbers:
    return np.asarray(start.astype("datetime64[D]") + days * np.timedelta64(1, "D"))


def seconds_on(seconds: Numbers) -> Numbers:
    """The times this long after the first day began."""
    return np.asarray(FIRST_DAY + seconds * np.timedelta64(1, "s"))
