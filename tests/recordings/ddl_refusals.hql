-- Each refusal starts as Hive's does: with its class, and its code or the task that failed.
CREATE TABLE t (a INT, b STRING);
CREATE TABLE p (a INT) PARTITIONED BY (ds STRING, hr INT);
ALTER TABLE p ADD PARTITION (ds='1', hr=1);
CREATE TABLE r (a INT, b ARRAY<INT>) STORED AS RCFILE;
CREATE INDEX i ON TABLE r (a) AS 'COMPACT' WITH DEFERRED REBUILD;
-- A PARTITION (...) that does not fit its table.
-- expect: error FAILED: ValidationFailureSemanticException
ALTER TABLE t ADD PARTITION (ds='1');
-- expect: error FAILED: ValidationFailureSemanticException
ALTER TABLE p ADD PARTITION (ds='2');
-- expect: error FAILED: ValidationFailureSemanticException
ALTER TABLE p ADD PARTITION (z='2');
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
ALTER TABLE p ADD PARTITION (ds='', hr=1);
-- expect: error FAILED: SemanticException [Error 10248]
ALTER TABLE p ADD PARTITION (ds=NULL, hr=1);
-- expect: error FAILED: SemanticException [Error 10111]
ALTER TABLE p ADD PARTITION (ds='x_INTERMEDIATE_ORIGINAL', hr=1);
-- expect: error FAILED: ValidationFailureSemanticException
ALTER TABLE p PARTITION (z='1') SET LOCATION 'file://${hivevar:scratch}/a';
-- expect: error FAILED: ValidationFailureSemanticException
ALTER TABLE p EXCHANGE PARTITION (ds='1', hr=1) WITH TABLE t;
-- expect: error FAILED: ValidationFailureSemanticException
INSERT INTO t PARTITION (ds='1') VALUES (1, 'a');
-- expect: error FAILED: ValidationFailureSemanticException
INSERT INTO p PARTITION (ds='1', hr=1, z=1) VALUES (1);
-- expect: error FAILED: SemanticException [Error 10094]
INSERT INTO p PARTITION (ds) VALUES (1, 'a');
-- expect: error FAILED: ValidationFailureSemanticException
LOAD DATA LOCAL INPATH '${hivevar:data}/course/numbers.txt' INTO TABLE p PARTITION (z='1');
-- expect: error FAILED: SemanticException [Error 10094]
LOAD DATA LOCAL INPATH '${hivevar:data}/course/numbers.txt' INTO TABLE p PARTITION (ds, hr=1);
-- expect: error FAILED: ValidationFailureSemanticException
SHOW PARTITIONS t PARTITION (ds='1');
-- expect: error FAILED: ValidationFailureSemanticException
SHOW TABLE EXTENDED LIKE 'p' PARTITION (z='1');
-- expect: error FAILED: SemanticException [Error 10001]
SHOW TABLE EXTENDED LIKE 'p*' PARTITION (ds='1', hr=1);
-- expect: error FAILED: SemanticException [Error 10094]
ANALYZE TABLE p PARTITION (ds, hr=1) COMPUTE STATISTICS;
-- expect: error FAILED: SemanticException [Error 10006]
ANALYZE TABLE p PARTITION (ds='1') COMPUTE STATISTICS;
-- What Hive finds only as its task runs.
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
CREATE TABLE n LIKE absent;
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
CREATE TABLE n (a INT, FOREIGN KEY (a) REFERENCES absent (a) DISABLE NOVALIDATE);
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
CREATE TABLE n (a INT) TBLPROPERTIES ('transactional'='maybe');
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
CREATE VIEW w (x, x) AS SELECT a, b FROM t;
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.FunctionTask
CREATE TEMPORARY FUNCTION f AS 'absent';
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
ALTER TABLE t RENAME TO absent.t;
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
ALTER TABLE p ADD COLUMNS (ds INT);
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
ALTER TABLE t CLUSTERED BY (z) INTO 2 BUCKETS;
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
ALTER TABLE t ADD CONSTRAINT k PRIMARY KEY (z) DISABLE NOVALIDATE;
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
ALTER TABLE p PARTITION (ds='9', hr=1) RENAME TO PARTITION (ds='8', hr=1);
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
ALTER INDEX absent ON t SET IDXPROPERTIES ('a'='b');
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
SHOW INDEXES ON absent;
-- expect: error FAILED: Execution Error, return code 1 from org.apache.hadoop.hive.ql.exec.DDLTask
SHOW CONF 'absent';
-- What it finds as it compiles.
-- expect: error FAILED: SemanticException
CREATE TABLE t AS SELECT 1 a;
-- expect: error FAILED: SemanticException [Error 10255]
CREATE TABLE `a.b.c` (a INT);
-- expect: error FAILED: SemanticException
CREATE TABLE n (a INT) STORED AS INPUTFORMAT 'Absent' OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.RCFileOutputFormat';
-- expect: error FAILED: SemanticException [Error 10055]
CREATE TABLE n (a INT) STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat' OUTPUTFORMAT 'org.apache.hadoop.mapred.TextOutputFormat';
-- expect: error FAILED: SemanticException
ALTER TABLE r CONCATENATE;
-- expect: error FAILED: SemanticException
TRUNCATE TABLE p COLUMNS (a);
-- expect: error FAILED: SemanticException [Error 10293]
INSERT INTO t VALUES (1, unquoted);
-- expect: error FAILED: SemanticException [Error 10028]
LOAD DATA LOCAL INPATH 'nofs:///x' INTO TABLE t;
-- expect: error FAILED: SemanticException [Error 10320]
EXPORT TABLE t TO 'nofs:///x';
-- expect: error FAILED: SemanticException [Error 10320]
IMPORT FROM 'nofs:///x';
EXPORT TABLE t TO '${hivevar:scratch}/t';
-- expect: error FAILED: SemanticException [Error 10006]
IMPORT TABLE n PARTITION (ds='1') FROM '${hivevar:scratch}/t';
-- expect: error FAILED: SemanticException [Error 30012]
ANALYZE TABLE p PARTITION (ds='1', hr=1) COMPUTE STATISTICS FOR COLUMNS ds;
-- expect: error FAILED: SemanticException [Error 30007]
ANALYZE TABLE p PARTITION (ds='9', hr=1) COMPUTE STATISTICS FOR COLUMNS a;
-- expect: error FAILED: SemanticException [Error 30009]
ANALYZE TABLE r COMPUTE STATISTICS FOR COLUMNS b;
-- Dynamic columns take their values in the table's order, whatever the order in PARTITION (...).
SET hive.exec.dynamic.partition.mode=nonstrict;
INSERT INTO p PARTITION (hr, ds) SELECT 1, '7', 8;
SHOW PARTITIONS p;
