"""What the metastore keeps about databases, tables and partitions."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from hive_kernel.core.datatypes import BIGINT, INT, DataType, StructType
from hive_kernel.sql.quoting import quoted_table_name
from hive_kernel.storage.formats.storage import Storage, TimeRule, has_row_ids, is_true

DEFAULT_PARTITION = "__HIVE_DEFAULT_PARTITION__"
ROW_ID = "row__id"  # a transactional table's virtual column
ROW_ID_TYPE = StructType(("writeid", "bucketid", "rowid"), (BIGINT, INT, BIGINT))
PURGE = "external.table.purge"
TRANSLATED = "TRANSLATED_TO_EXTERNAL"  # Hive 4's mark on a table that it made external unasked


@dataclass(frozen=True)
class Listing:
    """The number of data files in a directory, and their bytes."""

    files: int = 0
    size: int = 0

    def __add__(self, other: Listing) -> Listing:
        return Listing(self.files + other.files, self.size + other.size)


@dataclass(frozen=True)
class StoredFunction:
    source: str  # module.name
    locations: tuple[str, ...] = ()  # of the files that it needs


@dataclass(frozen=True, kw_only=True)
class Database:
    name: str
    location: str
    managed_location: str | None = None  # Hive 4's place for the transactional tables
    comment: str | None = None
    owner: str = ""
    owner_type: str = "USER"
    properties: Mapping[str, str] = field(default_factory=dict)
    functions: Mapping[str, StoredFunction] = field(default_factory=dict)


@dataclass(frozen=True)
class ColumnDefinition:
    name: str
    type: DataType
    comment: str | None = None
    default: str | None = None  # the text of an expression


@dataclass(frozen=True)
class SortedColumn:
    name: str
    descending: bool = False


@dataclass(frozen=True)
class Bucketing:
    columns: tuple[str, ...]
    count: int
    sorted_by: tuple[SortedColumn, ...] = ()

    def is_compatible_with_sample(self, out_of: int) -> bool:
        """Whether a sample `OUT OF out_of` on the same keys can skip buckets: one count must divide the other."""
        return 0 in (self.count % out_of, out_of % self.count)

    def may_hold(self, bucket: int, share: int, out_of: int) -> bool:
        """Whether a bucket can have keys whose hash, modulo `out_of`, is `share`."""
        modulus = math.gcd(self.count, out_of)
        return bucket % modulus == share % modulus


@dataclass(frozen=True)
class SkewedLocation:
    values: tuple[str, ...]
    location: str


@dataclass(frozen=True)
class Skew:
    """SKEWED BY. Two are equal if they send rows to the same directories."""

    columns: tuple[str, ...]
    values: tuple[tuple[str, ...], ...]
    as_directories: bool = False
    relocated: tuple[SkewedLocation, ...] = field(default=(), compare=False)  # by SET SKEWED LOCATION
    # Whether every file was written under this definition, so that directories can be pruned.
    is_thorough: bool = field(default=False, compare=False)

    @property
    def definition(self) -> Skew:
        """The SKEWED BY clause alone, without the facts about one directory's files."""
        return Skew(self.columns, self.values, self.as_directories)


@dataclass(frozen=True, kw_only=True)
class Constraint:
    name: str
    kind: str  # PRIMARY KEY, FOREIGN KEY, UNIQUE, NOT NULL or CHECK
    columns: tuple[str, ...]
    parent: str | None = None  # a qualified name
    parent_columns: tuple[str, ...] = ()
    condition: str | None = None  # the text of an expression
    enabled: bool = False
    rely: bool = False


@dataclass(frozen=True, kw_only=True)
class Index:
    name: str
    kind: str  # compact, bitmap or aggregate
    columns: tuple[str, ...]
    table: str  # the name of the table that holds it, in the same database
    comment: str | None = None
    properties: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Materialization:
    """How a materialized view is built, and each source table's fingerprint at the last build."""

    rewrite: bool
    distributed_on: tuple[str, ...] = ()
    sorted_on: tuple[str, ...] = ()
    sources: Mapping[str, str] = field(default_factory=dict)
    # A hash of what its query computed then, and when that was.
    meaning: str = ""
    built_at: float = 0


class CompactionKind(StrEnum):
    MINOR = "minor"
    MAJOR = "major"


@dataclass(frozen=True, kw_only=True)
class Compaction:
    """One that has ended. It names the folders that it merged, since the cleaner has removed them."""

    id: int = 0
    table: str  # a qualified name
    partition: str | None = None  # a name
    kind: CompactionKind
    automatic: bool = False
    started: int  # in milliseconds, as is the duration
    duration: int = 0
    merged: tuple[str, ...] = ()
    made: tuple[str, ...] = ()
    error: str | None = None


class TableKind(StrEnum):
    MANAGED = "MANAGED_TABLE"
    EXTERNAL = "EXTERNAL_TABLE"
    VIEW = "VIRTUAL_VIEW"
    INDEX = "INDEX_TABLE"
    MATERIALIZED_VIEW = "MATERIALIZED_VIEW"


@dataclass(frozen=True, kw_only=True)
class Table:
    """A table or a view. A location is a path inside the warehouse's `dfs/`, or a `file:` URI."""

    database: str
    name: str
    kind: TableKind = TableKind.MANAGED
    columns: tuple[ColumnDefinition, ...]
    partition_columns: tuple[ColumnDefinition, ...] = ()
    storage: Storage = field(default_factory=Storage)
    location: str = ""
    bucketing: Bucketing | None = None
    properties: Mapping[str, str] = field(default_factory=dict)
    temporary: bool = False
    ignores_purge: bool = False  # It got that property from a Hive in which it has no effect.
    time_rule: TimeRule = TimeRule.LOCAL
    last_write_id: int = 0  # of a transactional table
    owner: str = ""
    created: int = 0
    # A view's query as written, and with every table qualified and every `*` expanded.
    view_text: str | None = None
    expanded_view_text: str | None = None
    materialization: Materialization | None = None
    skew: Skew | None = None
    constraints: tuple[Constraint, ...] = ()
    indexes: tuple[Index, ...] = ()
    # What ANALYZE TABLE ... FOR COLUMNS found, by column and then by the heading that DESCRIBE gives it.
    column_statistics: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    @property
    def qualified_name(self) -> str:
        return f"{self.database}.{self.name}"

    @property
    def quoted_name(self) -> str:
        """The qualified name, quoted for use in a statement."""
        return quoted_table_name(self.qualified_name)

    @property
    def owns_files(self) -> bool:
        """Whether dropping it removes its files, whichever Hive drops it."""
        if self.kind is TableKind.EXTERNAL:
            return self.has_flag(PURGE) and not self.ignores_purge
        return self.kind is not TableKind.VIEW

    @property
    def is_managed(self) -> bool:
        """Whether its files move and go with it, as those of a plain table of Hive 4 do, though that is external."""
        return self.kind is TableKind.MANAGED or (self.has_flag(TRANSLATED) and self.owns_files)

    @property
    def is_transactional(self) -> bool:
        return self.has_flag("transactional")

    @property
    def is_insert_only(self) -> bool:
        return self.properties.get("transactional_properties") == "insert_only"

    @property
    def has_row_ids(self) -> bool:
        return has_row_ids(self.properties)

    @property
    def bucketing_version(self) -> int:
        return 2 if self.properties.get("bucketing_version") == "2" else 1

    def hashes_unlike(self, other: Table) -> bool:
        """Whether both have buckets, but one's files would be the wrong buckets in the other."""
        return bool(self.bucketing and other.bucketing) and self.bucketing_version != other.bucketing_version

    def has_flag(self, key: str) -> bool:
        return is_true(self.properties, key)

    @property
    def rewrite_enabled(self) -> bool:
        return self.materialization is not None and self.materialization.rewrite


@dataclass(frozen=True, kw_only=True)
class Partition:
    """A partition keeps the columns and format that its table had when it was made."""

    values: tuple[str, ...]
    location: str
    columns: tuple[ColumnDefinition, ...]
    storage: Storage
    bucketing: Bucketing | None = None
    skew: Skew | None = None
    properties: Mapping[str, str] = field(default_factory=dict)
    created: int = 0
    column_statistics: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
