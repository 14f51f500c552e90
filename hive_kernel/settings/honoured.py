"""The settings of Hive and Hadoop that change something here. A test holds this list to the source."""

_NAMES = """
    hive.archive.enabled hive.auto.convert.join hive.auto.convert.join.noconditionaltask
    hive.auto.convert.join.noconditionaltask.size hive.auto.convert.sortmerge.join
    hive.autogen.columnalias.prefix.includefuncname hive.autogen.columnalias.prefix.label hive.cbo.enable
    hive.cli.errors.ignore hive.cli.print.current.db hive.cli.print.header hive.cli.prompt hive.compat
    hive.compute.query.using.stats hive.ddl.createtablelike.properties.whitelist hive.decode.partition.name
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
    hive.merge.cardinality.check
    hive.metastore.disallow.incompatible.col.type.changes hive.metastore.partition.name.whitelist.pattern
    hive.msck.path.validation hive.multigroupby.singlereducer hive.new.job.grouping.set.cardinality
    hive.optimize.bucketmapjoin hive.optimize.bucketmapjoin.sortedmerge hive.optimize.listbucketing hive.optimize.ppd
    hive.optimize.reducededuplication hive.optimize.reducededuplication.min.reducer hive.optimize.skewjoin
    hive.optimize.sort.dynamic.partition hive.orderby.position.alias hive.parquet.timestamp.skip.conversion
    hive.session.silent hive.skewjoin.key hive.stats.autogather hive.strict.checks.bucketing
    hive.strict.checks.cartesian.product hive.strict.checks.large.query hive.strict.checks.type.safety
    hive.support.quoted.identifiers hive.table.parameters.default hive.test.currenttimestamp
    hive.transform.escape.input hive.txn.manager hive.typecheck.on.insert hive.variable.substitute
    hive.variable.substitute.depth mapreduce.input.fileinputformat.input.dir.recursive mapreduce.job.reduces
    mapreduce.output.fileoutputformat.compress.codec mapreduce.output.fileoutputformat.compress.type orc.compress
    avro.output.codec parquet.compression
"""

HONOURED = frozenset(_NAMES.split())
