"""Every sample table, and the HiveQL that makes one."""

from __future__ import annotations

from hive_kernel.samples import shop, small, traffic
from hive_kernel.samples.sample import Sample
from hive_kernel.syntax.quoting import quoted

TABLES = (
    small.DEPARTMENTS,
    small.STAFF,
    small.STUDENTS,
    small.COURSES,
    small.SCORES,
    small.RECIPES,
    small.POEMS,
    shop.CITIES,
    shop.PRODUCTS,
    shop.USERS,
    shop.ORDERS,
    shop.SKEWED_ORDERS,
    shop.LOGINS,
    traffic.PAGE_VIEWS,
)


def script_for(sample: Sample, source: str) -> str:
    """Make the table anew in the current database, with the rows of `source`."""
    partition = f"PARTITION ({sample.partition_keys})" if sample.partition_keys else ""
    return f"""
        DROP TABLE IF EXISTS {sample.name};
        CREATE TABLE {sample.name} ({sample.columns}) COMMENT {quoted(sample.comment)} {sample.layout}
        ROW FORMAT DELIMITED FIELDS TERMINATED BY {quoted(sample.delimiter)}
        COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY ':';
        INSERT OVERWRITE TABLE {sample.name} {partition} SELECT * FROM {source};
    """
