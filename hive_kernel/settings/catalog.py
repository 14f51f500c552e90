"""Every setting that exists: Hive 2.3's as recorded from it, those of its other releases, and ours."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hive_kernel.settings.own import OWN_SETTINGS

ZONE = "hive.local.time.zone"

# Hive 2.3 accepts these without knowing them, since it always does what they used to turn on.
ALWAYS_ON = frozenset(
    [
        "hive.enforce.bucketing",
        "hive.enforce.sorting",
        "hive.mapred.supports.subdirectories",
        "hive.outerjoin.supports.filters",
    ]
)

_OTHER_RELEASES = """
    hive.acid.direct.insert.enabled hive.auto.convert.anti.join hive.create.as.acid
    hive.create.as.external.legacy hive.create.as.insert.only hive.default.nulls.last
    hive.external.table.purge.default hive.load.data.owner
    hive.mapjoin.cache.numrows hive.mapjoin.maxsize hive.materializedview.rebuild.incremental
    hive.metastore.local hive.metastore.warehouse.external.dir hive.optimize.cp
    hive.optimize.countdistinct hive.optimize.multigroupby.common.distincts hive.optimize.pruner
    hive.optimize.shared.work hive.optimize.sort.dynamic.partition.threshold hive.optimize.topnkey
    hive.query.reexecution.enabled hive.query.results.cache.enabled hive.remove.orderby.in.subquery
    hive.stats.jdbc.timeout hive.strict.checks.no.partition.filter hive.strict.checks.orderby.no.limit
    hive.strict.managed.tables hive.tez.cartesian-product.enabled hive.txn.stats.enabled
    hive.vectorized.execution.ptf.enabled hive.vectorized.input.format.excludes
"""
OF_OTHER_RELEASES = frozenset(_OTHER_RELEASES.split())


class Catalog(NamedTuple):
    defaults: Mapping[str, str]
    types: Mapping[str, str]  # as SHOW CONF names them: INT, LONG, FLOAT, BOOLEAN or STRING
    choices: Mapping[str, Sequence[str]]
    renamed: Mapping[str, str]  # the old names of Hadoop, ORC and Hive, each with its new one


@cache
def catalog() -> Catalog:
    recorded = json.loads(Path(__file__).with_name("catalog.json").read_bytes())
    recorded["defaults"] |= {ZONE: "LOCAL"} | {name: own.default for name, own in OWN_SETTINGS.items()}
    recorded["types"] |= {ZONE: "STRING"} | {name: own.type for name, own in OWN_SETTINGS.items()}
    return Catalog(**recorded)
