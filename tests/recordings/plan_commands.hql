-- EXPLAIN of statements that run no job, held line by line.
CREATE TABLE t (a INT);
CREATE TABLE p (a INT) PARTITIONED BY (d STRING, e INT);
ALTER TABLE p ADD PARTITION (d='1', e=2);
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
-- expect: error 10001
EXPLAIN DESCRIBE absent;
-- expect: error 10001
EXPLAIN TRUNCATE TABLE absent;
-- expect: error 10001
EXPLAIN LOAD DATA LOCAL INPATH '${hivevar:data}/course/numbers.txt' INTO TABLE absent;
-- Nothing was done.
SHOW TABLES;
SELECT * FROM t;
