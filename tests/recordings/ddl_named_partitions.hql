-- MSCK of named partitions, and how a partition's value is spelled.
CREATE TABLE m (a INT) PARTITIONED BY (d STRING, h STRING) LOCATION 'file://${hivevar:scratch}/m';
ALTER TABLE m ADD PARTITION (d = '1', h = '1') PARTITION (d = '3', h = '1') PARTITION (d = '4', h = '1');
-- expect: ok
dfs -mkdir -p file://${hivevar:scratch}/m/d=1/h=2 file://${hivevar:scratch}/m/d=2/h=1;
-- expect: ok
dfs -rm -r file://${hivevar:scratch}/m/d=3 file://${hivevar:scratch}/m/d=4;
MSCK TABLE m PARTITION (d = '1', h = '1');
MSCK TABLE m PARTITION (d = '3', h = '1'), PARTITION (d = '4', h = '1');
MSCK TABLE m PARTITION (d = '1', h = '2');
-- expect: error FAILED
MSCK TABLE m PARTITION (d = '1');
-- expect: error non-partition columns
MSCK TABLE m PARTITION (x = '1');
MSCK REPAIR TABLE m PARTITION (d = '1', h = '2');
MSCK REPAIR TABLE m PARTITION (d = '8', h = '2');
SHOW PARTITIONS m;

CREATE TABLE spelled (a INT) PARTITIONED BY (p DECIMAL(6,2));
SET hive.typecheck.on.insert=false;
ALTER TABLE spelled ADD PARTITION (p = 1.50BD) PARTITION (p = 2Y) PARTITION (p = 1e2) PARTITION (p = 07) PARTITION (p = 09);
INSERT INTO spelled PARTITION (p = 08) VALUES (1);
SHOW PARTITIONS spelled;
SET hive.typecheck.on.insert=true;
ALTER TABLE spelled PARTITION (p = '1.50BD') RENAME TO PARTITION (p = 1.50BD);
ALTER TABLE spelled PARTITION (p = 07) RENAME TO PARTITION (p = 07);
SHOW PARTITIONS spelled;

SET hive.archive.enabled=true;
-- expect: error [Error 10110]
ALTER TABLE m ARCHIVE;
-- expect: error [Error 10109]
ALTER TABLE m ARCHIVE PARTITION (d = '1', h = '1') PARTITION (d = '1', h = '2');
-- expect: error [Error 10125]
ALTER TABLE m ARCHIVE PARTITION (h = '1');
-- expect: error non-partition columns
ALTER TABLE m ARCHIVE PARTITION (x = '1');
-- expect: error No partition matches the specification
ALTER TABLE m ARCHIVE PARTITION (d = '9');
-- expect: error Partition d=1/h=1 is not archived.
ALTER TABLE m UNARCHIVE PARTITION (d = '1', h = '1');
