"""Where an INSERT or a CREATE TABLE AS sends its rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from hive_kernel.columns.column import Column
from hive_kernel.columns.groups import Groups
from hive_kernel.errors import HiveError
from hive_kernel.formats.storage import Storage
from hive_kernel.metastore.model import Table, TableKind
from hive_kernel.settings import Settings


@dataclass(frozen=True, kw_only=True)
class TableTarget:
    table: Table
    # The leading partition columns whose values the statement gives; the others are dynamic.
    static_partition: Mapping[str, str] = field(default_factory=dict)
    # Whether those values are already spelled as the partition's name has them.
    is_spelled: bool = False
    overwrite: bool = False
    if_not_exists: bool = False
    creates_table: bool = False

    @property
    def is_dynamic(self) -> bool:
        return len(self.static_partition) < len(self.table.partition_columns)


@dataclass(frozen=True, kw_only=True)
class DirectoryTarget:
    path: str
    local: bool
    storage: Storage


@dataclass(frozen=True)
class Delivery:
    """Rows ready to store: the target's columns in its order and types, then any dynamic partition keys."""

    target: TableTarget | DirectoryTarget
    names: Sequence[str]
    columns: Sequence[Column]
    # Each row's reducer, which writes a file of its own. A bucketed table has a reducer for each bucket.
    reducers: Groups


def require_not_a_view(table: Table) -> None:
    if table.kind in (TableKind.VIEW, TableKind.MATERIALIZED_VIEW):
        raise HiveError("A view cannot be used as target table for LOAD or INSERT", code=10090)


def require_dynamic_partitions(settings: Settings) -> None:
    if not settings.flag("hive.exec.dynamic.partition"):
        raise HiveError("Dynamic partition is disabled", code=10095, hint="SET hive.exec.dynamic.partition=true;")
