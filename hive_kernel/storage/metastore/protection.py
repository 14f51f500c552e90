"""What bars the use of a table: Hive 1's modes NO_DROP and OFFLINE, and the lack of a transaction manager."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import TRANSACTION_MANAGER_IS_NEEDED
from hive_kernel.storage.metastore.model import Partition, Table
from hive_kernel.storage.metastore.partitions import partition_clause

_PROPERTY = "PROTECT_MODE"
TURN_ON_TRANSACTIONS = (
    "SET hive.support.concurrency=true; SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;"
)


def has_transaction_manager(settings: Settings) -> bool:
    return (settings.get("hive.txn.manager") or "").endswith("DbTxnManager")


def require_transaction_manager(table: Table, settings: Settings) -> None:
    if not (table.is_transactional and settings.has(TRANSACTION_MANAGER_IS_NEEDED)):
        return
    hint = f"First run {TURN_ON_TRANSACTIONS}"
    if not has_transaction_manager(settings):
        subject = f"This command is not allowed on an ACID table {table.qualified_name}"
        raise HiveError(f"{subject} with a non-ACID transaction manager", code=10265, hint=hint)
    if not settings.flag("hive.support.concurrency"):
        raise HiveError("To use DbTxnManager you must set hive.support.concurrency=true", code=10264, hint=hint)


def with_protection(properties: Mapping[str, str], protection: str, enable: bool) -> dict[str, str]:
    """`protection` is OFFLINE, NO_DROP, or NO_DROP_CASCADE, which covers a table's partitions too."""
    modes = _modes(properties)
    if enable:
        modes |= {protection, protection.removesuffix("_CASCADE")}
    else:
        modes -= {protection, f"{protection}_CASCADE", protection.removesuffix("_CASCADE")}
    others = {key: value for key, value in properties.items() if key != _PROPERTY}
    return others | {_PROPERTY: ",".join(sorted(modes))} if modes else others


def require_online(table: Table, partitions: Iterable[Partition] = ()) -> None:
    """Refuse to read or write a table or a partition that is OFFLINE."""
    for item in _with_partitions(table, partitions):
        if _PROPERTY in item.properties and "OFFLINE" in _modes(item.properties):
            target = _target(table, item)
            hint = f"ALTER TABLE {target} DISABLE OFFLINE;"
            raise HiveError(f"Query against an offline table or partition {target}", code=10113, hint=hint)


def require_droppable(table: Table, partitions: Iterable[Partition]) -> None:
    """Refuse to drop a table where it or one of its partitions is protected."""
    for item in _with_partitions(table, partitions):
        _refuse_protected(table, item, "NO_DROP", "OFFLINE")


def require_droppable_partitions(table: Table, partitions: Iterable[Partition]) -> None:
    for partition in partitions:
        _refuse_protected(table, table, "NO_DROP_CASCADE")
        _refuse_protected(table, partition, "NO_DROP", "OFFLINE")


def _refuse_protected(table: Table, item: Table | Partition, *protections: str) -> None:
    for protection in protections:
        if protection in _modes(item.properties):
            target = _target(table, item)
            hint = f"ALTER TABLE {target} DISABLE {protection.replace('_CASCADE', ' CASCADE')};"
            raise HiveError(f"Table or partition {target} is protected from being dropped", code=30011, hint=hint)


def _with_partitions(table: Table, partitions: Iterable[Partition]) -> list[Table | Partition]:
    return [table, *partitions]


def _modes(properties: Mapping[str, str]) -> set[str]:
    return set(filter(None, properties.get(_PROPERTY, "").split(",")))


def _target(table: Table, item: Table | Partition) -> str:
    if isinstance(item, Table):
        return table.quoted_name
    return f"{table.quoted_name} {partition_clause(table, item.values)}"
