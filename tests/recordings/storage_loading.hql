-- What LOAD refuses, how it names files, and the statistics that each kind of write leaves.
CREATE TABLE t (colour STRING);
dfs -mkdir -p file://${hivevar:scratch}/flat file://${hivevar:scratch}/empty file://${hivevar:scratch}/nested/inner;
dfs -put ${hivevar:data}/course/colours.txt file://${hivevar:scratch}/flat/a.b.txt;
dfs -put ${hivevar:data}/course/colours.txt file://${hivevar:scratch}/flat/plain;
dfs -put ${hivevar:data}/course/colours.txt file://${hivevar:scratch}/flat/_hidden;
LOAD DATA LOCAL INPATH '${hivevar:scratch}/flat' INTO TABLE t;
LOAD DATA LOCAL INPATH '${hivevar:scratch}/f*' INTO TABLE t;
SELECT DISTINCT regexp_extract(INPUT__FILE__NAME, '[^/]+$', 0) AS file FROM t;
SHOW TBLPROPERTIES t ('numFiles');
-- expect: error source contains directory
LOAD DATA LOCAL INPATH '${hivevar:scratch}/nested' INTO TABLE t;
-- expect: error No files matching path
LOAD DATA LOCAL INPATH '${hivevar:scratch}/empty' INTO TABLE t;
-- expect: error No files matching path
LOAD DATA LOCAL INPATH '${hivevar:scratch}/flat/_hidden' INTO TABLE t;
INSERT OVERWRITE TABLE t VALUES ('red'), ('blue');
INSERT INTO t SELECT colour FROM t WHERE colour = 'absent';
INSERT INTO t VALUES ('green');
SHOW TBLPROPERTIES t ('numFiles');
SHOW TBLPROPERTIES t ('numRows');
SHOW TBLPROPERTIES t ('rawDataSize');
SHOW TBLPROPERTIES t ('totalSize');
SHOW TBLPROPERTIES t ('COLUMN_STATS_ACCURATE');
CREATE TABLE p (colour STRING) PARTITIONED BY (x INT, y STRING);
-- expect: error [Error 10062]
LOAD DATA LOCAL INPATH '${hivevar:scratch}/flat/plain' INTO TABLE p;
-- expect: error [Error 10006]
LOAD DATA LOCAL INPATH '${hivevar:scratch}/flat/plain' INTO TABLE p PARTITION (x = 1);
-- expect: error [Error 10248]
LOAD DATA LOCAL INPATH '${hivevar:scratch}/flat/plain' INTO TABLE p PARTITION (x = 'one', y = 'a');
-- expect: error [Error 10248]
INSERT INTO p PARTITION (x = 'one', y = 'a') VALUES ('red');
-- expect: error [Error 10006]
INSERT INTO p PARTITION (x = 1, y = '') VALUES ('red');
LOAD DATA LOCAL INPATH '${hivevar:scratch}/flat/plain' INTO TABLE p PARTITION (y = 1, x = '02');
INSERT INTO p PARTITION (x = '05', y = 'a') VALUES ('red');
-- A dynamic partition is named by the value as the query gives it, not as its column's type would spell it.
SET hive.exec.dynamic.partition.mode = nonstrict;
INSERT INTO p PARTITION (x, y) SELECT 'grey', '07', 1.50;
SHOW PARTITIONS p;
SELECT * FROM p;
-- expect: error [Error 10006]
TRUNCATE TABLE p PARTITION (x = 9, y = 'a');
TRUNCATE TABLE p PARTITION (x = 9);
TRUNCATE TABLE p PARTITION (y = '1');
SELECT * FROM p;
-- expect: error [Error 10148]
TRUNCATE TABLE t PARTITION (x = 1);
-- expect: error Only RCFileFormat
TRUNCATE TABLE t COLUMNS (colour);
CREATE TABLE rc STORED AS RCFILE AS SELECT colour, length(colour) AS size FROM t;
TRUNCATE TABLE rc COLUMNS (colour);
SELECT * FROM rc;
-- expect: error does not match the file format
LOAD DATA LOCAL INPATH '${hivevar:scratch}/flat/plain' INTO TABLE rc;
CREATE TABLE fixed (colour STRING) TBLPROPERTIES ('immutable' = 'true');
INSERT INTO fixed VALUES ('red');
-- expect: error [Error 10256]
INSERT INTO fixed VALUES ('blue');
INSERT OVERWRITE TABLE fixed VALUES ('green');
LOAD DATA LOCAL INPATH '${hivevar:scratch}/flat/plain' INTO TABLE fixed;
SELECT * FROM fixed;
CREATE TABLE dealt (colour STRING) CLUSTERED BY (colour) INTO 2 BUCKETS;
SET hive.strict.checks.bucketing = true;
-- expect: error Load into bucketed tables are disabled
LOAD DATA LOCAL INPATH '${hivevar:scratch}/flat/plain' INTO TABLE dealt;
SET hive.strict.checks.bucketing = false;
LOAD DATA LOCAL INPATH '${hivevar:scratch}/flat/plain' INTO TABLE dealt;
SELECT colour, regexp_extract(INPUT__FILE__NAME, '[^/]+$', 0) AS file FROM dealt;
