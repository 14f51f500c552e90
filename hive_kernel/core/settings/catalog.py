"""Every setting that exists: Hive's, those of them that have an effect here, and our own."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hive_kernel.core.versions import DIFFERENCES, Version


class OwnSetting(NamedTuple):
    default: str
    type: str  # INT, LONG, FLOAT, BOOLEAN or STRING
    description: str


VERSION = "hive_kernel.version"

OWN_SETTINGS = {
    VERSION: OwnSetting(Version.V2, "STRING", "The Hive whose answers are given: 2.3, 3.1 or 4."),
    "hive_kernel.remote.max.rows": OwnSetting(
        "100000", "INT", "The most rows of a query that are fetched from a server, or 0 for all."
    ),
    "hive_kernel.samples.scale": OwnSetting(
        "1", "INT", "How many times their usual size the large sample tables are, from 1 to 1000."
    ),
    "hive_kernel.notices": OwnSetting(
        "true", "BOOLEAN", "Whether a result carries notices that explain why it may surprise."
    ),
}


ZONE = "hive.local.time.zone"

# Every Hive accepts these without knowing them, since it always does what they used to turn on.
ALWAYS_ON = frozenset(
    [
        "hive.enforce.bucketing",
        "hive.enforce.sorting",
        "hive.mapred.supports.subdirectories",
        "hive.outerjoin.supports.filters",
    ]
)

# Scripts from other Hives set these. Our 2.3 is lenient and accepts them.
_OTHER_RELEASES = """
    hive.acid.direct.insert.enabled hive.auto.convert.anti.join hive.create.as.external.legacy
    hive.external.table.purge.default hive.load.data.owner
    hive.mapjoin.cache.numrows hive.mapjoin.maxsize hive.materializedview.rebuild.incremental
    hive.metastore.local hive.metastore.warehouse.external.dir hive.optimize.cp
    hive.optimize.countdistinct hive.optimize.multigroupby.common.distincts hive.optimize.pruner
    hive.optimize.shared.work hive.optimize.sort.dynamic.partition.threshold hive.optimize.topnkey
    hive.query.reexecution.enabled hive.query.results.cache.enabled
    hive.stats.jdbc.timeout
    hive.strict.managed.tables hive.tez.cartesian-product.enabled hive.txn.stats.enabled
    hive.vectorized.execution.ptf.enabled hive.vectorized.input.format.excludes
"""
OF_OTHER_RELEASES = frozenset(_OTHER_RELEASES.split())

# The newer Hives dropped these, and still accept them.
_REMOVED_IN_3 = frozenset(["hive.llap.zk.sm.principal", "hive.llap.zk.sm.keytab.file"])


class Catalog(NamedTuple):
    defaults: Mapping[str, str]
    types: Mapping[str, str]  # as SHOW CONF names them: INT, LONG, FLOAT, BOOLEAN or STRING
    choices: Mapping[str, Sequence[str]]
    renamed: Mapping[str, str]  # the old names of Hadoop, ORC and Hive, each with its new one
    tolerated: frozenset[str]  # names that this Hive lacks, but SET accepts


# Its file has every setting, and the others' files have what differs from it.
_BASE = Version.V2


def file_of(version: Version) -> Path:
    return Path(__file__).with_name("catalog.json" if version is _BASE else f"catalog-{version}.json")


@cache
def catalog(version: Version = Version.V2) -> Catalog:
    recorded = json.loads(file_of(_BASE).read_bytes())
    tolerated = HONOURED | OF_OTHER_RELEASES
    if version is not _BASE:
        tolerated = _REMOVED_IN_3
        for part, changes in json.loads(file_of(version).read_bytes()).items():
            recorded[part] = {name: value for name, value in (recorded[part] | changes).items() if value is not None}
    recorded["defaults"] |= {ZONE: "LOCAL"} | {name: own.default for name, own in OWN_SETTINGS.items()}
    recorded["types"] |= {ZONE: "STRING"} | {name: own.type for name, own in OWN_SETTINGS.items()}
    recorded["defaults"][VERSION] = version.value
    for difference in DIFFERENCES:
        if difference.setting and version in difference.versions:
            recorded["defaults"][difference.setting] = "true"
    return Catalog(**recorded, tolerated=tolerated | ALWAYS_ON)


# The settings of Hive and Hadoop that change something here. A test holds this list to the source.

_NAMES = """
    hive.remove.orderby.in.subquery hive.create.as.acid hive.create.as.insert.only hive.support.concurrency
    hive.compactor.initiator.on hive.compactor.delta.num.threshold hive.compactor.delta.pct.threshold
    hive.archive.enabled hive.auto.convert.join hive.auto.convert.join.noconditionaltask
    hive.auto.convert.join.noconditionaltask.size hive.auto.convert.sortmerge.join
    hive.autogen.columnalias.prefix.includefuncname hive.autogen.columnalias.prefix.label hive.cbo.enable
    hive.cli.errors.ignore hive.cli.print.current.db hive.cli.print.header hive.cli.prompt hive.compat
    hive.compute.query.using.stats hive.ddl.createtablelike.properties.whitelist hive.decode.partition.name
    hive.default.nulls.last
    hive.default.fileformat hive.default.fileformat.managed hive.default.rcfile.serde hive.default.serde
    hive.display.partition.cols.separately hive.enforce.bucketmapjoin hive.enforce.sortmergebucketmapjoin
    hive.error.on.empty.partition hive.exec.compress.output
    hive.exec.default.partition.name hive.exec.drop.ignorenonexistent hive.exec.dynamic.partition
    hive.exec.dynamic.partition.mode hive.exec.max.created.files hive.exec.max.dynamic.partitions
    hive.exec.max.dynamic.partitions.pernode
    hive.exec.reducers.bytes.per.reducer hive.exec.reducers.max hive.exec.schema.evolution
    hive.fetch.task.conversion hive.fetch.task.conversion.threshold hive.fileformat.check
    hive.groupby.orderby.position.alias hive.groupby.position.alias hive.groupby.skewindata
    hive.ignore.mapjoin.hint hive.insert.into.external.tables hive.int.timestamp.conversion.in.seconds
    hive.lazysimple.extended_boolean_literal hive.local.time.zone hive.map.aggr hive.map.groupby.sorted
    hive.mapjoin.smalltable.filesize hive.mapred.mode hive.merge.mapfiles hive.merge.mapredfiles
    hive.materializedview.rewriting hive.materializedview.rewriting.time.window
    hive.merge.cardinality.check mapreduce.input.fileinputformat.split.maxsize
    hive.metastore.disallow.incompatible.col.type.changes hive.metastore.partition.name.whitelist.pattern
    hive.msck.path.validation hive.multigroupby.singlereducer hive.new.job.grouping.set.cardinality
    hive.optimize.bucketmapjoin hive.optimize.bucketmapjoin.sortedmerge hive.optimize.listbucketing hive.optimize.ppd
    hive.optimize.reducededuplication hive.optimize.reducededuplication.min.reducer hive.optimize.skewjoin
    hive.optimize.sort.dynamic.partition hive.orderby.position.alias hive.parquet.timestamp.skip.conversion
    hive.session.silent hive.skewjoin.key hive.stats.autogather hive.stats.column.autogather
    hive.strict.checks.bucketing
    hive.strict.checks.cartesian.product hive.strict.checks.large.query hive.strict.checks.type.safety
    hive.strict.checks.no.partition.filter hive.strict.checks.orderby.no.limit
    hive.support.quoted.identifiers hive.table.parameters.default hive.test.currenttimestamp
    hive.transform.escape.input hive.txn.manager hive.typecheck.on.insert hive.variable.substitute
    hive.variable.substitute.depth mapreduce.input.fileinputformat.input.dir.recursive mapreduce.job.reduces
    mapreduce.output.fileoutputformat.compress.codec mapreduce.output.fileoutputformat.compress.type orc.compress
    hive.execution.engine hive.explain.user hive.convert.join.bucket.mapjoin.tez hive.merge.nway.joins
    hive.merge.tezfiles hive.tez.cartesian-product.enabled
    hive.auto.convert.anti.join hive.disable.unsafe.external.table.operations hive.optimize.countdistinct
    hive.optimize.distinct.rewrite hive.optimize.joinreducededuplication hive.optimize.sort.dynamic.partition.threshold
    hive.tez.dynamic.partition.pruning hive.tez.dynamic.partition.pruning.max.data.size
    avro.output.codec parquet.compression parquet.block.size orc.stripe.size orc.stripe.row.count
    hive.optimize.index.filter hive.optimize.ppd.storage
    dfs.blocksize hive.exec.orc.split.strategy hive.input.format hive.tez.input.format mapreduce.job.maps
    mapreduce.input.fileinputformat.split.minsize hive.merge.size.per.task hive.merge.smallfiles.avgsize
    tez.grouping.max-size tez.grouping.min-size tez.grouping.split-count tez.grouping.split-waves
    hive.datetime.formatter hive.datetime.formatter.resolver.style hive.strict.timestamp.conversion
    hive.resultset.use.unique.column.names
"""

HONOURED = frozenset(_NAMES.split())
