"""Where a table's rows fall, for its own buckets or for any others, and what TABLESAMPLE then reads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.java.hashing import bucket_of, hive_hash
from hive_kernel.core.notices import Notice
from hive_kernel.explore.models import inputs
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.trials import Row, Snapshot, Trial, file_buckets, numbered_by_file, printed_at
from hive_kernel.planner.logical.bucketing import table_columns
from hive_kernel.planner.logical.nodes import FILE_NAME, scans_of
from hive_kernel.storage.metastore.model import Bucketing, Table
from hive_kernel.storage.warehouse import DataFile

VERSIONS = (1, 2)
KEYS_SHOWN = 12
_ROWS_SEARCHED_FOR_KEYS = 5_000


class Hashed(NamedTuple):
    key: Row
    # By bucketing version.
    hashes: Mapping[int, int]
    buckets: Mapping[int, int]
    is_sampled: bool  # or there is no sample


class Bucket(NamedTuple):
    rows: int
    files: Sequence[DataFile]  # none where the bucketing is hypothetical


class Sample(NamedTuple):
    bucket: int
    out_of: int
    is_read: Sequence[bool]  # for each bucket
    rows_by_bucket: Sequence[int]


@dataclass(frozen=True)
class Placement:
    keys: Sequence[str]
    version: int
    examples: Sequence[Hashed]
    has_more_keys: bool
    buckets: Sequence[Bucket]
    is_declared: bool  # whether this is how the table itself is bucketed
    is_on_disk: bool  # and whether it has a file for each bucket
    misplaced_rows: int
    sample: Sample | None
    notices: Sequence[Notice]


def placement_of(
    snapshot: Snapshot, source: Source, key: str, count: int, version: int, sample: str, shown: int = KEYS_SHOWN
) -> Placement:
    with snapshot.trial() as trial:
        keys, table = inputs.expressions(trial.expanded(key), trial.settings), trial.stored_table(source)
        trial.require_row_wise(*keys)
        asked = inputs.sample(trial.expanded(sample), trial.settings) if sample.strip() else None
        listed = ", ".join([*keys, FILE_NAME] if table else keys)
        sink, columns, _ = trial.query(f"SELECT {listed} FROM {source}")
        hashed, found = columns[: len(keys)], table_columns(sink.input, sink.columns[: len(keys)])
        is_declared = bool(table and found and _declares(table, found[1], count, version))
        numbers = file_buckets(found[0]) if found and is_declared else {}
        by_hash = bucket_of(hashed, count, version, trial.context.zone)
        row_buckets = numbered_by_file(columns[-1], numbers) if numbers else by_hash
        taken = None
        if asked and numbers:
            taken = _sample_of_files(trial, source, numbers, count, *asked)
        elif asked:
            bucketing, (x, y) = Bucketing(keys, count), asked
            can_skip = bucketing.is_compatible_with_sample(y) and not is_declared
            is_read = [not can_skip or bucketing.may_hold(number, x - 1, y) for number in range(count)]
            picked = row_buckets[bucket_of(hashed, y, version, trial.context.zone) == x - 1]
            taken = Sample(x, y, is_read, _counts(picked, count))
        files: list[list[DataFile]] = [[] for _ in range(count)]
        for file, number in numbers.items():
            files[number].append(file)
        examples = _examples(trial, hashed, count, version, asked or (1, 1), shown + 1)
        return Placement(
            keys=keys,
            version=version,
            examples=examples[:shown],
            has_more_keys=len(examples) > shown,
            buckets=list(map(Bucket, _counts(row_buckets, count), files)),
            is_declared=is_declared,
            is_on_disk=bool(numbers),
            misplaced_rows=int(np.count_nonzero(row_buckets != by_hash)),
            sample=taken,
            notices=trial.notices,
        )


def _declares(table: Table, names: Sequence[str], count: int, version: int) -> bool:
    own, asked = table.bucketing, (tuple(names), count, version)
    return own is not None and (own.columns, own.count, table.bucketing_version) == asked


def _sample_of_files(
    trial: Trial, source: Source, numbers: Mapping[DataFile, int], count: int, x: int, y: int
) -> Sample:
    sink, [names], _ = trial.query(f"SELECT {FILE_NAME} FROM {source.name} TABLESAMPLE (BUCKET {x} OUT OF {y})")
    by_location = {file.location: number for file, number in numbers.items()}
    read = {by_location[each.file.location] for each in scans_of(sink)[0].files}
    return Sample(x, y, [number in read for number in range(count)], _counts(numbered_by_file(names, numbers), count))


def _counts(buckets: Indices, count: int) -> list[int]:
    return list(map(int, np.bincount(buckets, minlength=count)))


def _examples(
    trial: Trial, keys: Sequence[Column], count: int, version: int, sample: tuple[int, int], limit: int
) -> list[Hashed]:
    """The lowest keys of rows from all over the table: its first rows may all be in one bucket."""
    spread = np.arange(0, len(keys[0]), len(keys[0]) // _ROWS_SEARCHED_FOR_KEYS + 1)
    rows: Indices = spread[Groups.by([key.take(spread) for key in keys], ordered=True).first_rows()[:limit]]
    if len(rows) < limit:  # A rare key may lie between those rows.
        rows = Groups.by(keys, ordered=True).first_rows()[:limit]
    shown, zone = [key.take(rows) for key in keys], trial.context.zone
    hashes = {each: hive_hash(shown, each, zone) for each in VERSIONS}
    buckets = {each: bucket_of(shown, count, each, zone) for each in VERSIONS}
    is_sampled = bucket_of(shown, sample[1], version, zone) == sample[0] - 1
    return [
        Hashed(
            key=key,
            hashes={each: int(hashes[each][at]) for each in VERSIONS},
            buckets={each: int(buckets[each][at]) for each in VERSIONS},
            is_sampled=bool(is_sampled[at]),
        )
        for at, key in enumerate(printed_at(keys, rows))
    ]
