-- EXPORT and IMPORT, and what MSCK makes of an untidy directory.
CREATE TABLE t (a INT COMMENT 'first', s STRUCT<`date`:STRING>) ROW FORMAT DELIMITED FIELDS TERMINATED BY '|';
INSERT INTO t SELECT 1, named_struct('date', 'x');
-- expect: ok
EXPORT TABLE t TO 'file://${hivevar:scratch}/whole';
-- expect: error Target is not an empty directory
EXPORT TABLE t TO 'file://${hivevar:scratch}/whole';
IMPORT TABLE copied FROM 'file://${hivevar:scratch}/whole';
SELECT * FROM copied;
DESCRIBE copied;
-- expect: error [Error 10119]
IMPORT FROM 'file://${hivevar:scratch}/whole';
TRUNCATE TABLE t;
IMPORT FROM 'file://${hivevar:scratch}/whole';
SELECT * FROM t;
-- expect: error [Error 10120]
IMPORT EXTERNAL TABLE t FROM 'file://${hivevar:scratch}/whole';
IMPORT EXTERNAL TABLE outside FROM 'file://${hivevar:scratch}/whole';
SELECT a, regexp_extract(INPUT__FILE__NAME, 'whole/.*', 0) AS file FROM outside;
-- expect: error [Error 10027]
IMPORT TABLE other FROM 'file://${hivevar:scratch}/absent';
CREATE TABLE p (a INT) PARTITIONED BY (x INT, y STRING);
ALTER TABLE p ADD PARTITION (x = 1, y = 'a') PARTITION (x = 1, y = 'b') PARTITION (x = 2, y = 'a');
-- expect: ok
EXPORT TABLE p PARTITION (x = 1) TO 'file://${hivevar:scratch}/parts';
-- expect: error [Error 10118]
IMPORT FROM 'file://${hivevar:scratch}/parts';
-- expect: error [Error 10120]
IMPORT TABLE t FROM 'file://${hivevar:scratch}/parts';
-- expect: error [Error 10006]
IMPORT TABLE q PARTITION (x = 2, y = 'a') FROM 'file://${hivevar:scratch}/parts';
IMPORT TABLE q PARTITION (x = 1, y = 'b') FROM 'file://${hivevar:scratch}/parts';
SHOW PARTITIONS q;

CREATE EXTERNAL TABLE m (a INT) PARTITIONED BY (x INT, y STRING) LOCATION 'file://${hivevar:scratch}/m';
dfs -mkdir -p file://${hivevar:scratch}/m/x=01/y=a/deep file://${hivevar:scratch}/m/_tmp/y=1 file://${hivevar:scratch}/m/x=2;
-- expect: error
MSCK REPAIR TABLE m;
dfs -mkdir -p file://${hivevar:scratch}/m/x=2/y=b%3Ac;
-- expect: error
MSCK REPAIR TABLE m;
SET hive.msck.path.validation = skip;
-- expect: ok
MSCK REPAIR TABLE m;
SHOW PARTITIONS m;
SET hive.msck.path.validation = ignore;
-- expect: ok
MSCK REPAIR TABLE m;
SHOW PARTITIONS m;
