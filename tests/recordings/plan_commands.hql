-- EXPLAIN of statements that run no job, held line by line.
CREATE TABLE t (a INT);
CREATE TABLE p (a INT) PARTITIONED BY (d STRING, e INT);
ALTER TABLE p ADD PARTITION (d='1', e=2);
CREATE TABLE o (a INT) CLUSTERED BY (a) INTO 2 BUCKETS;
CREATE TABLE k (a INT) SKEWED BY (a) ON (1) STORED AS DIRECTORIES STORED AS ORC;
CREATE VIEW v AS SELECT a FROM t;
-- expect: ordered
EXPLAIN CREATE TABLE x (a INT, b MAP<STRING, INT>);
-- expect: ordered
EXPLAIN CREATE TABLE IF NOT EXISTS x (a INT COMMENT 'hi', b STRING) COMMENT 'c' PARTITIONED BY (d STRING, e INT) CLUSTERED BY (a, b) INTO 2 BUCKETS ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
-- expect: ordered
EXPLAIN CREATE EXTERNAL TABLE x (a INT) STORED AS ORC TBLPROPERTIES ('k'='v');
-- Its location differs from run to run.
-- expect: count
EXPLAIN CREATE TEMPORARY TABLE x (a INT) CLUSTERED BY (a) SORTED BY (a DESC) INTO 2 BUCKETS ROW FORMAT DELIMITED COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY ':';
-- expect: ordered
EXPLAIN DROP TABLE t;
-- expect: ordered
EXPLAIN DROP VIEW default.v;
-- expect: ordered
EXPLAIN TRUNCATE TABLE t;
-- expect: ordered
EXPLAIN TRUNCATE TABLE p PARTITION (d='1');
-- expect: ordered
EXPLAIN SHOW TABLES;
-- expect: ordered
EXPLAIN SHOW TABLES IN default LIKE 'a*';
-- expect: ordered
EXPLAIN SHOW DATABASES LIKE 'a*';
-- expect: ordered
EXPLAIN SHOW PARTITIONS p;
-- expect: ordered
EXPLAIN SHOW PARTITIONS p PARTITION (d='1');
-- expect: ordered
EXPLAIN SHOW CREATE TABLE p;
-- expect: ordered
EXPLAIN DESCRIBE t;
-- expect: ordered
EXPLAIN DESCRIBE FORMATTED default.p PARTITION (d='1', e=2);
-- expect: ordered
EXPLAIN CREATE DATABASE d;
-- expect: ordered
EXPLAIN USE default;
-- expect: ordered
EXPLAIN DROP DATABASE default;
-- expect: ordered
EXPLAIN MSCK REPAIR TABLE p;
-- expect: ordered
EXPLAIN LOAD DATA LOCAL INPATH '${hivevar:data}/course/numbers.txt' OVERWRITE INTO TABLE t;
-- expect: ordered
EXPLAIN LOAD DATA LOCAL INPATH '${hivevar:data}/course/numbers.txt' INTO TABLE p PARTITION (d='1', e=3);
-- expect: ordered
EXPLAIN ALTER TABLE t RENAME TO u;
-- expect: ordered
EXPLAIN ALTER VIEW v RENAME TO u;
-- expect: ordered
EXPLAIN ALTER TABLE t ADD COLUMNS (c INT COMMENT 'x', d STRING);
-- expect: ordered
EXPLAIN ALTER TABLE p REPLACE COLUMNS (c INT) CASCADE;
-- expect: ordered
EXPLAIN ALTER TABLE t CHANGE a z BIGINT;
-- expect: ordered
EXPLAIN ALTER TABLE t SET TBLPROPERTIES ('a'='b');
-- expect: ordered
EXPLAIN ALTER TABLE t UNSET TBLPROPERTIES IF EXISTS ('a');
-- expect: ordered
EXPLAIN ALTER TABLE t SET SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' WITH SERDEPROPERTIES ('a'='b');
-- expect: ordered
EXPLAIN ALTER TABLE t SET SERDEPROPERTIES ('a'='b');
-- expect: ordered
EXPLAIN ALTER TABLE t SET FILEFORMAT ORC;
-- expect: ordered
EXPLAIN ALTER TABLE p PARTITION (d='1', e=2) SET LOCATION 'file://${hivevar:scratch}/x';
-- expect: ordered
EXPLAIN ALTER TABLE t CLUSTERED BY (a) INTO 2 BUCKETS;
-- expect: ordered
EXPLAIN ALTER TABLE t NOT SORTED;
-- expect: ordered
EXPLAIN ALTER TABLE o INTO 3 BUCKETS;
-- expect: ordered
EXPLAIN ALTER TABLE t SKEWED BY (a) ON (1);
-- expect: ordered
EXPLAIN ALTER TABLE k NOT STORED AS DIRECTORIES;
-- expect: ordered
EXPLAIN ALTER TABLE k SET SKEWED LOCATION (1='file://${hivevar:scratch}/x');
-- expect: ordered
EXPLAIN ALTER TABLE t TOUCH;
-- expect: ordered
EXPLAIN ALTER TABLE k CONCATENATE;
-- expect: ordered
EXPLAIN ALTER TABLE t ADD CONSTRAINT c PRIMARY KEY (a) DISABLE NOVALIDATE;
-- expect: ordered
EXPLAIN ALTER TABLE t DROP CONSTRAINT c;
-- expect: ordered
EXPLAIN ALTER TABLE p ADD PARTITION (d='2', e=1) PARTITION (d='3', e=1);
-- expect: ordered
EXPLAIN ALTER TABLE p DROP PARTITION (d='1');
-- expect: ordered
EXPLAIN ALTER TABLE p PARTITION (d='1', e=2) RENAME TO PARTITION (d='2', e=2);
-- expect: ordered
EXPLAIN CREATE VIEW w (x) COMMENT 'c' AS SELECT a FROM t WHERE a > 1;
-- expect: ordered
EXPLAIN CREATE VIEW IF NOT EXISTS w PARTITIONED ON (n) TBLPROPERTIES ('k'='v') AS SELECT a, count(*) n FROM t GROUP BY a;
-- expect: ordered
EXPLAIN ALTER VIEW v AS SELECT a + 1 b FROM t;
-- expect: ordered
EXPLAIN CREATE EXTERNAL TABLE IF NOT EXISTS l LIKE t TBLPROPERTIES ('k'='v');
-- expect: ordered
EXPLAIN ALTER DATABASE default SET DBPROPERTIES ('a'='b');
-- expect: ordered
EXPLAIN CREATE INDEX i ON TABLE t (a) AS 'COMPACT' WITH DEFERRED REBUILD;
-- expect: ordered
EXPLAIN CREATE TEMPORARY MACRO m(x INT) x;
-- expect: ordered
EXPLAIN SHOW COLUMNS IN t;
-- expect: ordered
EXPLAIN SHOW TBLPROPERTIES t;
-- expect: ordered
EXPLAIN SHOW FUNCTIONS LIKE 'a*';
-- expect: ordered
EXPLAIN DESCRIBE FUNCTION abs;
-- expect: ordered
EXPLAIN DESCRIBE DATABASE default;
-- expect: ordered
EXPLAIN SHOW INDEXES ON t;
-- expect: ordered
EXPLAIN SHOW CREATE DATABASE default;
EXPLAIN ANALYZE TABLE t COMPUTE STATISTICS;
EXPLAIN ANALYZE TABLE t COMPUTE STATISTICS NOSCAN;
-- expect: error 10001
EXPLAIN ALTER TABLE absent RENAME TO u;
-- expect: error 10001
EXPLAIN CREATE VIEW w AS SELECT 1 FROM absent;
-- expect: error 10001
EXPLAIN DESCRIBE absent;
-- expect: error 10001
EXPLAIN TRUNCATE TABLE absent;
-- expect: error 10001
EXPLAIN LOAD DATA LOCAL INPATH '${hivevar:data}/course/numbers.txt' INTO TABLE absent;
-- Nothing was done.
SHOW TABLES;
SHOW PARTITIONS p;
DESCRIBE v;
SELECT * FROM t;
