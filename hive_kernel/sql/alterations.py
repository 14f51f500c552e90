"""The syntax tree of ALTER TABLE and ALTER VIEW: a class for each kind of change."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hive_kernel.core.errors import Span
from hive_kernel.sql.definitions import BucketClause, ColumnClause, ConstraintClause, PartitionSpec, SkewClause
from hive_kernel.sql.storage import StorageClause
from hive_kernel.sql.tree import Statement, TableName


class Target(NamedTuple):
    """What is altered: a table or a view, or the partitions of one that match."""

    table: TableName
    partition: PartitionSpec | None = None
    view: bool = False


class Comparison(NamedTuple):
    column: str
    operator: str
    value: str


@dataclass(frozen=True)
class Alteration(Statement):
    target: Target


@dataclass(frozen=True)
class RenameTable(Alteration):
    new_name: TableName


@dataclass(frozen=True)
class SetProperties(Alteration):
    properties: Mapping[str, str]


@dataclass(frozen=True)
class UnsetProperties(Alteration):
    keys: tuple[str, ...]
    if_exists: bool


@dataclass(frozen=True)
class SetOwner(Alteration):
    owner: str


@dataclass(frozen=True)
class Touch(Alteration):
    partitions: tuple[PartitionSpec, ...]


@dataclass(frozen=True)
class Protect(Alteration):
    protection: str  # NO_DROP, NO_DROP_CASCADE or OFFLINE
    enable: bool


@dataclass(frozen=True)
class AddColumns(Alteration):
    columns: tuple[ColumnClause, ...]
    replace: bool
    cascade: bool


@dataclass(frozen=True)
class ChangeColumn(Alteration):
    old_name: str
    span: Span
    column: ColumnClause
    first: bool
    after: str | None
    cascade: bool


@dataclass(frozen=True)
class ChangePartitionColumn(Alteration):
    column: ColumnClause


@dataclass(frozen=True)
class AddConstraint(Alteration):
    constraint: ConstraintClause


@dataclass(frozen=True)
class DropConstraint(Alteration):
    name: str


@dataclass(frozen=True)
class AddPartitions(Alteration):
    partitions: tuple[tuple[PartitionSpec, str | None], ...]  # each with its location
    if_not_exists: bool


@dataclass(frozen=True)
class DropPartitions(Alteration):
    filters: tuple[tuple[Comparison, ...], ...]
    if_exists: bool
    ignore_protection: bool
    purge: bool = False


@dataclass(frozen=True)
class RenamePartition(Alteration):
    new_partition: PartitionSpec


@dataclass(frozen=True)
class ExchangePartition(Alteration):
    source: TableName


@dataclass(frozen=True)
class SetLocation(Alteration):
    location: str


@dataclass(frozen=True)
class SetFileFormat(Alteration):
    format: StorageClause


@dataclass(frozen=True)
class SetSerde(Alteration):
    serde: str | None = None
    properties: Mapping[str, str] = field(default_factory=dict)
    removed: tuple[str, ...] = ()


@dataclass(frozen=True)
class SetBuckets(Alteration):
    buckets: BucketClause | None


@dataclass(frozen=True)
class SetBucketCount(Alteration):
    count: int


@dataclass(frozen=True)
class NotSorted(Alteration):
    pass


@dataclass(frozen=True)
class SetSkew(Alteration):
    skew: SkewClause | None


@dataclass(frozen=True)
class SetSkewedLocations(Alteration):
    locations: Mapping[tuple[str, ...], str]


@dataclass(frozen=True)
class NotStoredAsDirectories(Alteration):
    pass


@dataclass(frozen=True)
class Concatenate(Alteration):
    pass


@dataclass(frozen=True)
class Compact(Alteration):
    kind: str
    properties: Mapping[str, str]


@dataclass(frozen=True)
class Archive(Alteration):
    undo: bool


@dataclass(frozen=True)
class UpdateStatistics(Alteration):
    column: str | None
    values: Mapping[str, str]
