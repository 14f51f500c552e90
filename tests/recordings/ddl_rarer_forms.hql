-- The rarer forms of ALTER, SHOW and DESCRIBE.
CREATE TABLE t (a INT COMMENT 'x', b STRING) PARTITIONED BY (d STRING, h INT COMMENT 'hour');
ALTER TABLE t ADD PARTITION (d = 'a' 'b', h == 1) PARTITION (d = 'c', h = 5);
SHOW PARTITIONS t;
DESCRIBE PRETTY t;
ALTER TABLE t TOUCH PARTITION (d = 'ab', h = 1) PARTITION (d = 'c', h = 5);
-- expect: error Specified partition does not exist
ALTER TABLE t TOUCH PARTITION (d = 'z', h = 9);
-- expect: error [Error 10006]
SHOW TABLE EXTENDED LIKE 't' PARTITION (d = 'c');

ALTER TABLE t SET TBLPROPERTIES ('k' = '1');
ALTER TABLE t UNSET TBLPROPERTIES ('k' = '2');
SHOW TBLPROPERTIES t ('k');
CREATE TABLE driven (a INT) STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat'
  OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat' INPUTDRIVER 'in' OUTPUTDRIVER 'out';
ALTER TABLE driven SKEWED BY (a) ON (NULL, 1);
-- expect: error Compaction is not allowed on non-ACID table
ALTER TABLE driven COMPACT 'major' WITH OVERWRITE TBLPROPERTIES ('k' = 'v');
-- expect: error [Error 10230]
ANALYZE TABLE driven COMPUTE STATISTICS PARTIALSCAN;

-- expect: error [Error 10299]
ALTER TABLE t PARTITION (d = 'c') CLUSTERED BY (a) INTO 2 BUCKETS;
-- expect: error [Error 10299]
ALTER TABLE t PARTITION (d = 'c') NOT SORTED;
ALTER TABLE t PARTITION (d = 'c', h = 5) CLUSTERED BY (a) INTO 2 BUCKETS;
-- expect: error [Error 10145]
ALTER TABLE t PARTITION (d = 'c', h = 5) INTO 4 BUCKETS;
-- expect: error [Error 10300]
ALTER TABLE t PARTITION (d = 'c', h = 5) ADD COLUMNS (z INT) CASCADE;
-- expect: error DDLTask. Duplicate column name: b
ALTER TABLE t ADD COLUMNS (b INT);

DESCRIBE FORMATTED t h;
DESCRIBE FORMATTED t a;
ALTER TABLE t PARTITION (d = 'ab', h = 1) UPDATE STATISTICS FOR a
  SET ('numDVs' = '5', 'lowValue' = '2', 'highValue' = '9', 'numNulls' = '1') COMMENT 'guessed';
ALTER TABLE t PARTITION (d = 'c', h = 5) UPDATE STATISTICS FOR a
  SET ('numDVs' = '3', 'lowValue' = '10', 'highValue' = '12', 'numNulls' = '2');
DESCRIBE FORMATTED t a;
ALTER TABLE driven UPDATE STATISTICS FOR a SET ('numDVs' = '5', 'lowValue' = '1', 'highValue' = '9', 'numNulls' = '0');
ANALYZE TABLE driven COMPUTE STATISTICS NOSCAN;
DESCRIBE FORMATTED driven a;
INSERT INTO driven VALUES (1);
SHOW TBLPROPERTIES driven ('COLUMN_STATS_ACCURATE');
