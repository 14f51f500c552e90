-- What CREATE TABLE and CREATE VIEW accept and refuse.
CREATE TABLE a (x INT COMMENT 'two\nlines', y STRING) PARTITIONED BY (p INT COMMENT 'part', d DATE);
-- expect: ordered
DESCRIBE a;
-- expect: error [Error 10043]
CREATE TABLE b;
-- expect: error
CREATE TABLE `a b` (x INT);
-- expect: error
CREATE TABLE `中` (x INT);
-- expect: error
CREATE TABLE c (`a.b` INT);
CREATE TABLE odd (`a,b` INT, `中` INT, `select` INT);
-- expect: ordered
DESCRIBE odd;
-- expect: error [Error 10002]
CREATE TABLE c (x INT) CLUSTERED BY (x) SORTED BY (y) INTO 1 BUCKETS;
-- expect: error
CREATE TEMPORARY TABLE c (x INT) PARTITIONED BY (p INT);
-- expect: error [Error 10203]
CREATE TABLE c (x INT) SKEWED BY (y) ON (1);
-- expect: error [Error 10206]
CREATE TABLE c (x INT, y INT) SKEWED BY (x, y) ON (1);
-- expect: error
CREATE TABLE c LIKE absent;
-- expect: error [Error 10068]
CREATE TABLE c PARTITIONED BY (p INT) AS SELECT 1 a;
-- expect: error [Error 10068]
CREATE TABLE c CLUSTERED BY (a) INTO 2 BUCKETS AS SELECT 1 a;
-- expect: error [Error 10070]
CREATE EXTERNAL TABLE c AS SELECT 1 a;
-- expect: error [Error 10328]
CREATE TABLE c (input__file__name INT);
-- expect: error [Error 10126]
CREATE TABLE c (x INT) PARTITIONED BY (p ARRAY<INT>);
-- expect: error
CREATE TABLE c (x INT) PARTITIONED BY (p INT, p INT);
-- expect: error
CREATE TABLE c (x INT) TBLPROPERTIES ('transactional' = 'true');
-- expect: error
CREATE TABLE c (x INT, PRIMARY KEY (x));
-- expect: error [Error 10002]
CREATE TABLE c (x INT, PRIMARY KEY (y) DISABLE NOVALIDATE);
-- expect: error
CREATE TABLE c (x INT) LOCATION '';
-- expect: error [Error 10072]
CREATE TABLE nowhere.c (x INT);
-- expect: error
CREATE DATABASE `a b`;

CREATE TABLE packed (x INT COMMENT 'kept') COMMENT 'lost' STORED AS ORC TBLPROPERTIES ('k' = 'v', 'orc.compress' = 'NONE');
CREATE TABLE twin LIKE packed;
-- expect: ordered
DESCRIBE twin;
SHOW TBLPROPERTIES twin('orc.compress');
SHOW TBLPROPERTIES twin('k');
SHOW TBLPROPERTIES twin('comment');
CREATE TABLE quoted (x INT COMMENT 'lost') ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde';
-- expect: ordered
DESCRIBE quoted;

-- A temporary table hides a permanent one until it is dropped.
CREATE TEMPORARY TABLE odd (z INT);
-- expect: error
CREATE TEMPORARY TABLE odd (z INT);
-- expect: ordered
DESCRIBE odd;
-- expect: error
CREATE VIEW v AS SELECT * FROM odd;
DROP TABLE odd;
-- expect: ordered
DESCRIBE odd;

CREATE VIEW v AS SELECT x, x + 1, NULL n FROM a;
-- expect: ordered
DESCRIBE v;
CREATE VIEW above AS SELECT x FROM v;
-- expect: error
ALTER VIEW v AS SELECT x FROM above;
-- expect: error [Error 10218]
CREATE OR REPLACE VIEW twin AS SELECT x FROM a;
-- expect: error [Error 10216]
ALTER VIEW absent AS SELECT x FROM a;
-- expect: error [Error 10036]
CREATE VIEW w AS SELECT x, x FROM a;
-- expect: error [Error 10092]
CREATE VIEW w PARTITIONED ON (x) AS SELECT x FROM a;
-- expect: error [Error 10093]
CREATE VIEW w PARTITIONED ON (x) AS SELECT x, y FROM a;
CREATE VIEW w PARTITIONED ON (y) TBLPROPERTIES ('k' = 'v') AS SELECT x, y FROM a;
ALTER VIEW w ADD PARTITION (y = '1') PARTITION (y = '2');
-- expect: error
ALTER VIEW w ADD PARTITION (y = '3') LOCATION '/x';
ALTER VIEW w DROP PARTITION (y = '2');
-- expect: error [Error 10217]
CREATE OR REPLACE VIEW w AS SELECT x FROM a;
CREATE OR REPLACE VIEW w PARTITIONED ON (y) AS SELECT d, y FROM a;
-- expect: ordered
DESCRIBE w;
SHOW PARTITIONS w;
SHOW TBLPROPERTIES w('k');
-- expect: error [Error 10131]
ALTER TABLE v RENAME TO u;
-- expect: error [Error 10132]
ALTER VIEW a RENAME TO u;
DROP TABLE IF EXISTS v;
DROP VIEW IF EXISTS a;
-- expect: ordered
SHOW TABLES;
SET hive.exec.drop.ignorenonexistent=false;
-- expect: error [Error 10001]
DROP TABLE absent;
-- expect: error [Error 10003]
DROP INDEX absent ON a;
-- expect: error [Error 10006]
ALTER TABLE a DROP PARTITION (p = 99);

SET hive.table.parameters.default=usual=a=b;
SET hive.ddl.createtablelike.properties.whitelist=k;
CREATE TABLE listed LIKE packed;
SHOW TBLPROPERTIES listed('usual');
SHOW TBLPROPERTIES listed('k');
-- expect: error [Error 10202]
CREATE TABLE c (x INT) SKEWED BY (x, x) ON ((1, 1));
-- expect: error [Error 10326]
CREATE TABLE c (x INT, PRIMARY KEY (x) ENABLE NOVALIDATE);
-- expect: error [Error 10325]
CREATE TABLE c (x INT, y INT, FOREIGN KEY (x, y) REFERENCES twin (x) DISABLE NOVALIDATE);
-- expect: error [Error 10099]
CREATE TABLE c (x DATETIME);
-- expect: error
CREATE VIEW c AS FROM twin SELECT x;
CREATE TABLE key_parent (id INT, PRIMARY KEY (id) DISABLE NOVALIDATE);
CREATE TABLE key_child (id INT, CONSTRAINT to_parent FOREIGN KEY (id) REFERENCES key_parent (id) DISABLE NOVALIDATE);
DROP TABLE key_parent;
-- expect: error
ALTER TABLE key_child DROP CONSTRAINT to_parent;
