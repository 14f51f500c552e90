-- STORED AS DIRECTORIES: the directories that are written, and those that are read.
CREATE TABLE src (a INT, b STRING, c DOUBLE, e DATE, f DECIMAL(5,2));
INSERT INTO src VALUES (1, 'a', 1, '2020-01-01', 1.5), (2, 'b', 2.5, '2020-01-02', 2), (5, 'x/y', 1, '2020-01-01', 3),
  (1, 'B c', 1, '2020-01-01', 1.5), (7, 'q', 1, '2020-01-01', 1.5);
SET mapred.input.dir.recursive=true;
CREATE TABLE flat (a INT, b STRING) SKEWED BY (a) ON (1, 05, 9) STORED AS DIRECTORIES;
INSERT INTO flat SELECT a, b FROM src;
SELECT *, regexp_extract(INPUT__FILE__NAME, '/flat/(.*)', 1) FROM flat;
SHOW TBLPROPERTIES flat ('numFiles');
INSERT INTO flat SELECT a, b FROM src;
SELECT * FROM flat;
INSERT OVERWRITE TABLE flat SELECT a, b FROM src WHERE a > 1;
SELECT *, regexp_extract(INPUT__FILE__NAME, '/flat/(.*)', 1) FROM flat;
-- expect: error [Error 10195]
LOAD DATA LOCAL INPATH '${hivevar:data}/warehouses/format-1/read.txt' INTO TABLE flat;

CREATE TABLE typed (c DOUBLE, e DATE, f DECIMAL(5,2)) SKEWED BY (c, e, f)
  ON ((1.0, '2020-01-01', 1.5), (2.5, '2020-01-02', 2)) STORED AS DIRECTORIES;
INSERT INTO typed SELECT c, e, f FROM src;
SELECT *, regexp_extract(INPUT__FILE__NAME, '/typed/(.*)', 1) FROM typed;
CREATE TABLE dealt (a INT, b STRING) CLUSTERED BY (b) INTO 2 BUCKETS SKEWED BY (a) ON (1) STORED AS DIRECTORIES;
INSERT INTO dealt SELECT a, b FROM src;
SELECT *, regexp_extract(INPUT__FILE__NAME, '/dealt/(.*)', 1) FROM dealt;
CREATE TABLE made SKEWED BY (a) ON (1) STORED AS DIRECTORIES AS SELECT a, b FROM src;
SELECT *, regexp_extract(INPUT__FILE__NAME, '/made/(.*)', 1) FROM made;

CREATE TABLE parts (a INT, b STRING) PARTITIONED BY (d STRING)
  SKEWED BY (a, b) ON ((1, 'a'), (5, 'x/y'), (1, 'B c'), (3, 'z')) STORED AS DIRECTORIES;
INSERT OVERWRITE TABLE parts PARTITION (d = '1') SELECT a, b FROM src;
SET hive.exec.dynamic.partition.mode=nonstrict;
INSERT INTO parts PARTITION (d) SELECT a, b, '2' FROM src WHERE a = 1;
SELECT *, regexp_extract(INPUT__FILE__NAME, '/parts/(.*)', 1) FROM parts;
SET hive.optimize.listbucketing=true;
SET hive.fetch.task.conversion=none;
SELECT * FROM parts WHERE d = '1' AND a = 1 AND b = 'a';
SELECT * FROM parts WHERE d = '1' AND a = 1;
SELECT * FROM parts WHERE d = '1' AND (a = 7 OR b = 'a');
SELECT * FROM parts WHERE d = '1' AND a = 3 AND b = 'z';

INSERT OVERWRITE DIRECTORY 'file://${hivevar:scratch}/moved' SELECT a, b FROM src LATERAL VIEW explode(array(1, 2, 3)) x WHERE b = 'a';
ALTER TABLE parts PARTITION (d = '1') SET SKEWED LOCATION ((1, 'a') = 'file://${hivevar:scratch}/moved');
SELECT * FROM parts WHERE d = '1' AND a = 1;
SELECT * FROM parts WHERE d = '1';
-- expect: error [Error 10299]
ALTER TABLE parts PARTITION (d) SET SKEWED LOCATION ((1, 'a') = 'file://${hivevar:scratch}/moved');
-- expect: error [Error 10006]
ALTER TABLE parts PARTITION (d = '9') SET SKEWED LOCATION ((1, 'a') = 'file://${hivevar:scratch}/moved');
-- expect: error is not absolute or has no scheme information
ALTER TABLE flat SET SKEWED LOCATION (1 = '${hivevar:scratch}/moved');
ALTER TABLE flat SET SKEWED LOCATION (1 = 'file://${hivevar:scratch}/moved', 44 = 'file://${hivevar:scratch}/other');
ALTER TABLE src SET SKEWED LOCATION (1 = 'file://${hivevar:scratch}/moved');
ALTER TABLE parts NOT SKEWED;
SELECT * FROM parts WHERE d = '2';
