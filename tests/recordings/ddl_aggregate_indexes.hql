-- Aggregate indexes, and where an index's table may be.
CREATE TABLE t (a INT, b STRING, c DOUBLE);
INSERT INTO t VALUES (1, 'a', 1), (2, 'b', 2.5), (5, NULL, 1), (1, 'c', 1.7), (NULL, 'd', NULL);
INSERT INTO t VALUES (1, 'a', 4);
CREATE INDEX both_keys ON TABLE t (a, b) AS 'aggregate' WITH DEFERRED REBUILD IDXPROPERTIES ('AGGREGATES' = 'count(*)');
ALTER INDEX both_keys ON t REBUILD;
SELECT a, b, regexp_extract(`_bucketname`, '[^/]*$', 0), `_offsets`, `_count_of_all` FROM default__t_both_keys__;
CREATE INDEX two ON TABLE t (a) AS 'org.apache.hadoop.hive.ql.index.AggregateIndexHandler' WITH DEFERRED REBUILD
  IDXPROPERTIES ('AGGREGATES' = 'count(b),SUM(c)') IN TABLE default.totals;
DESCRIBE totals;
ALTER INDEX two ON t REBUILD;
SELECT a, `_offsets`, `_count_of_b`, `_sum_of_c` FROM totals;
CREATE INDEX bare ON TABLE t (a) AS 'AGGREGATE' WITH DEFERRED REBUILD;
DESCRIBE default__t_bare__;
-- expect: error SemanticException
ALTER INDEX bare ON t REBUILD;
-- expect: error DDLTask
CREATE INDEX junk ON TABLE t (a) AS 'AGGREGATE' WITH DEFERRED REBUILD IDXPROPERTIES ('AGGREGATES' = 'junk');
CREATE INDEX stranger ON TABLE t (a) AS 'AGGREGATE' WITH DEFERRED REBUILD IDXPROPERTIES ('AGGREGATES' = 'count(z)');
-- expect: error SemanticException
ALTER INDEX stranger ON t REBUILD;
SHOW INDEXES ON t;
CREATE DATABASE other;
-- expect: error Index on different database (other) from base table (default) is not supported.
CREATE INDEX away ON TABLE t (a) AS 'COMPACT' WITH DEFERRED REBUILD IN TABLE other.away;
