"""The shared part of ALTER TABLE and ALTER VIEW: the table, looked up inside the transaction that changes it."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from hive_kernel.commands.definitions.partition_specs import named_partition, named_partitions
from hive_kernel.commands.definitions.tables import checked_table
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError
from hive_kernel.core.users import current_user
from hive_kernel.core.wording import counted, first_few
from hive_kernel.sql.alterations import Alteration, Target
from hive_kernel.sql.definitions import PartitionSpec
from hive_kernel.storage.metastore.model import Partition, Table, TableKind
from hive_kernel.storage.metastore.partitions import partition_name, require_partition_columns
from hive_kernel.storage.warehouse import Transaction
from hive_kernel.storage.warehouse.staging import require_dynamic_partitions
from hive_kernel.storage.warehouse.statistics import LAST_CHANGE

Change = TypeVar("Change", bound=Alteration)


@dataclass
class AlterContext:
    table: Table
    spec: PartitionSpec
    transaction: Transaction
    environment: Environment
    context: Context
    summary: str

    @property
    def is_partial(self) -> bool:
        """Whether PARTITION (...) omits a column or a value."""
        return None in self.spec.values() or len(self.spec) < len(self.table.partition_columns)

    def require_whole_spec(self, change: str) -> None:
        if self.spec and self.is_partial:
            raise HiveError(f"Alter table partition type {change} does not allow partial partition spec", code=10299)

    def partitions(self) -> Sequence[Partition]:
        """The partitions that the statement names."""
        if self.is_partial:
            require_dynamic_partitions(self.context.settings)
        return named_partitions(self.table, self.spec, self.transaction.metastore, self.context)

    def partition(self) -> Partition:
        return named_partition(self.table, self.spec, self.transaction.metastore, self.context)

    def save(self, **changes: Any) -> None:
        """Change these fields of the table."""
        table = replace(self.table, **changes)
        table = replace(table, properties=with_modification_time(table.properties))
        self.table = checked_table(table, self.environment, self.context)
        self.transaction.put_table(self.table)

    def save_partitions(self, partitions: Iterable[Partition]) -> None:
        changed = [replace(each, properties=with_modification_time(each.properties)) for each in partitions]
        self.transaction.put_partitions(self.table, changed)

    def edit(self, changes: Callable[[Table | Partition], Mapping[str, Any]]) -> None:
        """Change fields of each partition that the statement names, or of the table where it names none."""
        if not self.spec:
            self.save(**changes(self.table))
            return
        partitions = self.partitions()
        self.save_partitions(replace(each, **changes(each)) for each in partitions)
        self.summary = f"Altered {counted(len(partitions), 'partition')} of {self.table.qualified_name}"

    def notify_unchanged_partitions(self, what: str, fix: str | None) -> None:
        """Give a notice that a change to the table does not apply to its existing partitions."""
        if not self.spec and (partitions := self.transaction.metastore.partitions(self.table)):
            names = first_few([partition_name(self.table, each.values) for each in partitions])
            self.context.notify(f"Only new partitions get this change. These keep their {what}: {names}.", fix)


def alters(
    kind: type[Change],
) -> Callable[[Callable[[Change, AlterContext], None]], Callable[[Change, AlterContext], None]]:
    """Register the function that makes one kind of change."""

    def declare(change: Callable[[Change, AlterContext], None]) -> Callable[[Change, AlterContext], None]:
        @handles(kind)
        def handler(statement: Change, environment: Environment, context: Context) -> Result:
            target = statement.target
            with environment.warehouse.writing() as transaction:
                table = transaction.metastore.table(target.table, context.database)
                _require_right_keyword(table, target)
                require_partition_columns(table, target.partition or ())
                summary = f"Altered {'view' if target.view else 'table'} {table.qualified_name}"
                change(
                    statement,
                    job := AlterContext(table, target.partition or {}, transaction, environment, context, summary),
                )
            return Result(summary=job.summary)

        return change

    return declare


def with_modification_time(properties: Mapping[str, str]) -> dict[str, str]:
    now = str(int(time.time()))
    return {**properties, "last_modified_by": current_user(), "last_modified_time": now, LAST_CHANGE: now}


def _require_right_keyword(table: Table, target: Target) -> None:
    span = target.table.span
    if table.kind is TableKind.MATERIALIZED_VIEW:
        hint = "ALTER MATERIALIZED VIEW rebuilds it. To change it, drop it and create it again."
        raise HiveError(f"{table.qualified_name} is a materialized view", hint=hint, span=span)
    if table.kind is TableKind.VIEW and not target.view:
        hint = "A view's columns come from its query: ALTER VIEW name AS SELECT ..."
        raise HiveError("To alter a view you need to use the ALTER VIEW command.", code=10131, hint=hint, span=span)
    if table.kind is not TableKind.VIEW and target.view:
        raise HiveError("To alter a base table you need to use the ALTER TABLE command.", code=10132, span=span)
