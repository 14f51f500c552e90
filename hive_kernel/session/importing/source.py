"""What a reader finds in a file, and the names that Hive takes for its columns."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from hive_kernel.core.datatypes import DataType
from hive_kernel.session.importing.options import FileImportError

MAX_COLUMNS = 2_000

_SYMBOLS = str.maketrans({"%": " pct ", "#": " no "})


@dataclass(frozen=True)
class Selected:
    """A column of the new table: an expression on the raw table, and how many values it must give, if known."""

    name: str
    expression: str
    count: int | None = None
    notices: Sequence[str] = ()
    times: pa.Array | None = None  # what a TIMESTAMP column must hold, in whole seconds


@dataclass(frozen=True)
class Source:
    raw_types: Mapping[str, DataType]
    selected: Sequence[Selected]
    row_count: int
    # The raw table's rows, for a converted copy.
    raw_rows: Callable[[], pa.Table]
    # The clauses with which Hive reads the file itself, or else the reason why it cannot.
    storage: str = ""
    obstacle: str | None = None
    predicate: str | None = None
    notices: Sequence[str] = ()


def plain_name(label: str) -> str:
    """`Unit Price ($)` as `unit_price`. Letters of any script stay."""
    label = unicodedata.normalize("NFKC", label).lower().translate(_SYMBOLS)
    kept = "".join(letter if unicodedata.category(letter)[0] in "LMN" else " " for letter in label)
    return re.sub(" +", "_", kept.strip())


def column_names(labels: Iterable[str]) -> list[str]:
    """A different name for each label. A repeated one gets a number, and an empty one is named by its position."""
    plain = [plain_name(label) or f"column_{position}" for position, label in enumerate(labels, 1)]
    require_few_columns(len(plain))
    names, taken = list[str](), set(plain)
    for name in plain:
        names.append(unused_name(name, taken.__contains__) if name in names else name)
        taken.add(names[-1])
    return names


def unused_name(name: str, is_taken: Callable[[str], object]) -> str:
    candidate, number = name, 1
    while is_taken(candidate):
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def require_few_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise FileImportError(f"The file has {count:,} columns, and the limit is {MAX_COLUMNS:,}")
