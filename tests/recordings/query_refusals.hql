CREATE TABLE a (k INT) CLUSTERED BY (k) SORTED BY (k) INTO 2 BUCKETS;
CREATE TABLE b (k INT) CLUSTERED BY (k) INTO 3 BUCKETS;
INSERT INTO a VALUES (1), (2);
INSERT INTO b VALUES (1), (2);
-- expect: error FAILED: SemanticException [Error 10007]
SELECT k FROM (SELECT a.k, b.k FROM a JOIN b ON a.k = b.k) t;
-- expect: error FAILED: SemanticException [Error 10007]
WITH t AS (SELECT k, k + 1 AS k FROM a) SELECT t.k FROM t;
SELECT * FROM (SELECT k, k + 1 AS k FROM a) t;
-- expect: error FAILED: SemanticException [Error 10211]
SELECT k FROM a GROUP BY k GROUPING SETS (());
-- expect: error FAILED: SemanticException
SELECT * FROM a TABLESAMPLE (BUCKET 1 OUT OF 2 ON k, k, k);
-- expect: error FAILED: SemanticException
SELECT rank() OVER w FROM a WINDOW w AS (ORDER BY k), w AS (ORDER BY k DESC);
-- expect: error FAILED: SemanticException
SELECT sum(k) OVER (ORDER BY array(k)) FROM a;
SELECT sum(k) OVER (ORDER BY array(k) ROWS 1 PRECEDING) FROM a;
-- expect: error [Error 10016]
SELECT sort_array(array(create_union(0, k))) FROM a;
-- expect: error UDFArgumentTypeException
SELECT collect_set(create_union(0, k)) FROM a;
-- expect: error SemanticException
SELECT explode(DISTINCT array(k)) FROM a;
CREATE VIEW v AS SELECT k FROM a;
SELECT * FROM v TABLESAMPLE (BUCKET 1 OUT OF 2 ON k);
SELECT TRANSFORM(k) RECORDWRITER 'org.apache.hadoop.hive.ql.exec.TextRecordWriter' USING 'cat' AS x RECORDREADER 'org.apache.hadoop.hive.ql.exec.TextRecordReader' FROM a;
SET hive.ignore.mapjoin.hint=false;
-- expect: error FAILED: SemanticException [Error 10058]
SELECT /*+ MAPJOIN(a, b) */ a.k FROM a JOIN b ON a.k = b.k;
SET hive.optimize.bucketmapjoin=true;
SET hive.optimize.bucketmapjoin.sortedmerge=true;
SET hive.enforce.sortmergebucketmapjoin=true;
-- expect: error FAILED: SemanticException [Error 10135]
SELECT /*+ MAPJOIN(b) */ a.k FROM a JOIN b ON a.k = b.k;
SET hive.enforce.bucketmapjoin=true;
-- expect: error FAILED: SemanticException [Error 10136]
SELECT /*+ MAPJOIN(b) */ a.k FROM a JOIN b ON a.k = b.k;
SELECT /*+ MAPJOIN(x) */ a.k FROM a JOIN a x ON a.k = x.k;
