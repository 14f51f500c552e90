-- A course's definitions, with a learner's mistakes.
-- Recorded with --hive 3.1.
CREATE DATABASE IF NOT EXISTS shop COMMENT 'Retail' WITH DBPROPERTIES ('term'='spring');
-- expect: error
CREATE DATABASE shop;
-- expect: ordered
SHOW DATABASES LIKE 'sh*';
-- expect: ordered
SHOW SCHEMAS;
-- expect: error
USE shopp;
USE shop;
CREATE TABLE cust (id INT COMMENT 'key', name STRING, city VARCHAR(10), joined DATE, bal DECIMAL(8,2)) COMMENT 'Customers' ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LINES TERMINATED BY '\n' STORED AS TEXTFILE;
-- expect: error
CREATE TABLE cust (id INT);
INSERT INTO cust VALUES (1,'Ann','Oslo','2021-03-04',10.5),(2,'Bo','Rome','2022-01-01',NULL),(3,'Cy','Oslo','2020-07-07',99.99),(4,'Di',NULL,NULL,0);
CREATE TABLE ord (oid INT, cid INT, amt DOUBLE, tags ARRAY<STRING>) PARTITIONED BY (yr INT, cc STRING) STORED AS ORC;
INSERT INTO ord PARTITION (yr=2023, cc='no') SELECT id*10, id, id*1.5, array('a',name) FROM cust WHERE id < 4;
-- expect: error
INSERT INTO ord PARTITION (yr, cc) SELECT 50, 1, 7.0, array('z'), 2024, 'it';
INSERT INTO ord PARTITION (yr=2024, cc) SELECT 60, 9, 8.0, array('z'), 'no';
-- expect: error
INSERT INTO ord PARTITION (yr, cc='no') SELECT 60, 9, 8.0, array('z'), 2020;
-- expect: error
INSERT INTO ord PARTITION (yr=2024) SELECT 60, 9, 8.0, array('z');
-- expect: error
INSERT INTO ord PARTITION (year=2024, cc='x') SELECT 60, 9, 8.0, array('z');
-- expect: error
INSERT INTO ord SELECT 60, 9, 8.0, array('z');
-- expect: error
INSERT INTO ord PARTITION (yr='abc', cc='x') SELECT 60, 9, 8.0, array('z');
-- expect: error
INSERT INTO cust PARTITION (a=1) SELECT * FROM cust;
-- expect: error
INSERT INTO cust VALUES (5,'Ed');
-- expect: error
INSERT INTO cust (id, nam) VALUES (5,'Ed');
-- expect: error
INSERT INTO cust (id, name) VALUES (5);
-- expect: error
INSERT INTO cust (id, id) VALUES (5, 6);
-- expect: error
INSERT INTO cust (id, name) VALUES (5,'Ed'),(6);
-- expect: error
INSERT INTO cust (id, name) VALUES (5,Ed);
INSERT INTO cust (ID, Name) VALUES (5,'Ed');
-- expect: error
INSERT INTO nope VALUES (1);
-- expect: error
INSERT OVERWRITE cust SELECT * FROM cust;
-- expect: error
INSERT INTO cust (id) SELECT array(1);
-- expect: error
UPDATE cust SET name='x' WHERE id=1;
-- expect: error
DELETE FROM cust WHERE id=1;
-- expect: ordered
DESCRIBE cust;
-- expect: ordered
DESCRIBE ord;
-- expect: ordered
DESCRIBE ord tags;
-- expect: error
DESCRIBE ord.tags;
-- expect: ordered
DESCRIBE shop.ord amt;
-- expect: error
DESCRIBE ord nope;
-- expect: error
DESCRIBE nope;
-- expect: error
DESCRIBE TABLE cust;
-- expect: ordered
DESCRIBE ord PARTITION (yr=2023, cc='no');
-- expect: error
DESCRIBE ord PARTITION (yr=1999, cc='no');
-- expect: error
DESCRIBE DATABASE nope;
-- expect: ordered
SHOW PARTITIONS ord;
-- expect: ordered
SHOW PARTITIONS ord PARTITION (cc='no');
-- expect: error
SHOW PARTITIONS ord PARTITION (zz='no');
-- expect: error
SHOW PARTITIONS cust;
-- expect: error
SHOW PARTITIONS nope;
-- expect: error
SHOW TABLES IN nope;
-- expect: ordered
SHOW TABLES FROM shop 'c*';
-- expect: ordered
SHOW COLUMNS FROM ord;
-- expect: error
SHOW COLUMNS IN nope;
-- expect: ordered
SHOW TBLPROPERTIES cust ('nope');
-- expect: error
SHOW TBLPROPERTIES nope;
-- expect: error
SHOW CREATE TABLE nope;
-- expect: error
ALTER TABLE ord ADD PARTITION (yr=2023, cc='no');
ALTER TABLE ord ADD IF NOT EXISTS PARTITION (yr=2023, cc='no') PARTITION (yr=2025, cc='se');
-- expect: error
ALTER TABLE ord ADD PARTITION (yr=2026);
-- expect: error
ALTER TABLE cust ADD PARTITION (yr=2026);
ALTER TABLE ord DROP PARTITION (yr=1900);
ALTER TABLE ord PARTITION (yr=2025, cc='se') RENAME TO PARTITION (yr=2025, cc='dk');
-- expect: error
ALTER TABLE ord PARTITION (yr=1, cc='se') RENAME TO PARTITION (yr=2, cc='dk');
-- expect: error
ALTER TABLE ord PARTITION (yr=2025, cc='dk') RENAME TO PARTITION (yr=2023, cc='no');
ALTER TABLE ord DROP PARTITION (yr>=2025);
-- expect: error
ALTER TABLE ord CHANGE yr y INT;
-- expect: error
ALTER TABLE ord REPLACE COLUMNS (oid INT);
CREATE TABLE c2 LIKE cust;
ALTER TABLE c2 ADD COLUMNS (mail STRING COMMENT 'e-mail');
-- expect: error
ALTER TABLE c2 ADD COLUMN x INT;
-- expect: error
ALTER TABLE c2 ADD COLUMNS (mail STRING);
-- expect: error
ALTER TABLE c2 DROP COLUMN mail;
-- expect: error
ALTER TABLE c2 RENAME COLUMN mail TO email;
-- expect: error
ALTER TABLE c2 CHANGE mail email STRING AFTER name;
-- expect: error
ALTER TABLE c2 CHANGE name name INT;
ALTER TABLE c2 CHANGE id id BIGINT;
-- expect: error
ALTER TABLE c2 CHANGE id id INT;
-- expect: error
ALTER TABLE c2 CHANGE nope x INT;
-- expect: error
ALTER TABLE c2 CHANGE id name BIGINT;
-- expect: error
ALTER TABLE c2 CHANGE id id BIGINT AFTER nope;
ALTER TABLE c2 REPLACE COLUMNS (id BIGINT, name STRING);
-- expect: error
ALTER TABLE c2 RENAME TO cust;
-- expect: error
ALTER TABLE c2 RENAME TO nodb.c3;
-- expect: error
ALTER TABLE nope RENAME TO c3;
ALTER TABLE c2 SET TBLPROPERTIES ('comment'='copy', 'EXTERNAL'='TRUE');
-- expect: error
ALTER TABLE c2 UNSET TBLPROPERTIES ('nope');
ALTER TABLE c2 SET SERDEPROPERTIES ('field.delim'='|');
ALTER TABLE c2 SET FILEFORMAT PARQUET;
-- expect: error
ALTER TABLE c2 SET SERDE 'no.Such';
ALTER TABLE c2 CLUSTERED BY (id) SORTED BY (name DESC) INTO 4 BUCKETS;
-- expect: error
ALTER TABLE c2 CLUSTERED BY (zz) INTO 4 BUCKETS;
-- expect: error
TRUNCATE TABLE c2;
-- expect: error
TRUNCATE c2;
-- expect: error
TRUNCATE TABLE nope;
-- expect: error
ALTER TABLE c2 ADD CONSTRAINT pk2 PRIMARY KEY (id);
ALTER TABLE c2 ADD CONSTRAINT pk2 PRIMARY KEY (id) DISABLE NOVALIDATE;
-- expect: error
ALTER TABLE c2 ADD CONSTRAINT pk3 PRIMARY KEY (name) DISABLE NOVALIDATE;
-- expect: error
ALTER TABLE c2 DROP CONSTRAINT nope;
ALTER TABLE c2 DROP CONSTRAINT pk2;
-- expect: error
CREATE TABLE k (id INT PRIMARY KEY, n STRING);
-- expect: error
CREATE TABLE k (id INT UNIQUE, n STRING);
-- expect: error
CREATE TABLE k (id INT AUTO_INCREMENT);
-- expect: error
CREATE TABLE k (id INT NULL);
-- expect: error
CREATE TABLE k (id INT NOT NULL DEFAULT 1);
-- expect: error
CREATE EXTERNAL TABLE k (id INT NOT NULL);
-- expect: error
CREATE EXTERNAL TABLE k0 (id INT DEFAULT 1);
-- expect: error
CREATE EXTERNAL TABLE k00 (id INT CHECK (id > 1));
-- expect: error
CREATE TABLE k1 (id INT, FOREIGN KEY (id) REFERENCES cust (id) DISABLE NOVALIDATE);
-- expect: error
CREATE TABLE k2 (id INT, PRIMARY KEY (zz) DISABLE NOVALIDATE);
-- expect: error
CREATE TABLE k3 (id INT CHECK (zz > 1));
-- expect: error
CREATE TABLE k4 (id INT CHECK (id + 1));
-- expect: error
CREATE TABLE k5 (id INT CHECK (id IN (SELECT 1)));
CREATE TABLE k6 (id INT NOT NULL, q INT CHECK (q > 0), s STRING DEFAULT 'new');
-- expect: error
INSERT INTO k6 VALUES (NULL, 1, 'a');
-- expect: error
INSERT INTO k6 VALUES (1, 0, 'a');
INSERT INTO k6 (id) VALUES (1);
SELECT * FROM k6;
-- expect: error
CREATE TABLE b1 (id INT, id STRING);
-- expect: error
CREATE TABLE b2 (id INT) PARTITIONED BY (id INT);
-- expect: error
CREATE TABLE b3 (id INT, y INT) PARTITIONED BY (y);
-- expect: error
CREATE TABLE b4 (id INT) CLUSTERED BY (x) INTO 2 BUCKETS;
-- expect: error
CREATE TABLE b5 (n VARCHAR);
-- expect: error
CREATE TABLE b6 (n TEXT);
-- expect: error
CREATE TABLE b7 (n DECIMAL(40,2));
-- expect: error
CREATE TABLE b8 (date DATE);
-- expect: error
CREATE TABLE b9 (n INT) STORED AS CSV;
-- expect: error
CREATE TABLE b10 (n INT) ROW FORMAT DELIMITED LINES TERMINATED BY '|';
-- expect: error
CREATE TABLE b11 (n INT) STORED AS ORC PARTITIONED BY (p INT);
-- expect: error
CREATE TABLE b12;
-- expect: error
CREATE TABLE `b-13` (n INT);
-- expect: error
CREATE TABLE nodb.b14 (n INT);
-- expect: error
CREATE TABLE b15 (n INT) AS SELECT 1;
-- expect: error
CREATE TABLE b16 AS SELECT id, id FROM cust;
-- expect: error
CREATE TABLE b17 AS SELECT NULL AS x;
-- expect: error
CREATE TABLE b18 CLUSTERED BY (id) INTO 2 BUCKETS AS SELECT id FROM cust;
-- expect: error
CREATE TABLE b19 LIKE nope;
-- expect: error
CREATE TABLE b20 (n INT) PARTITIONED BY (p ARRAY<INT>);
-- expect: error
CREATE TABLE b21 (n INT) ROW FORMAT SERDE 'no.Such';
-- expect: error
CREATE TABLE b22 (n INT) TBLPROPERTIES ('transactional'='true');
-- expect: error
CREATE TABLE b23 (n INTEGER, d DOUBLE PRECISION, t DATETIME);
-- expect: error
CREATE OR REPLACE TABLE b24 (n INT);
-- expect: error
CREATE TABLE b25 (`first name` STRING, `a.b` INT);
CREATE TEMPORARY TABLE tmp AS SELECT id FROM cust;
CREATE VIEW v (a, b COMMENT 'who') COMMENT 'a view' AS SELECT id, upper(name) FROM cust WHERE id < 3;
-- expect: ordered
SHOW CREATE TABLE v;
-- expect: ordered
SHOW VIEWS;
-- expect: error
CREATE VIEW v AS SELECT 1;
-- expect: error
CREATE VIEW v2 (a) AS SELECT id, name FROM cust;
-- expect: error
CREATE VIEW v3 AS SELECT * FROM tmp;
-- expect: error
CREATE OR REPLACE VIEW cust AS SELECT 1 FROM ord;
-- expect: error
INSERT INTO v VALUES (1, 'a');
-- expect: error
DROP TABLE v;
-- expect: error
DROP VIEW cust;
-- expect: error
ALTER TABLE v RENAME TO w;
-- expect: error
ALTER VIEW cust RENAME TO w;
-- expect: error
TRUNCATE TABLE v;
DROP TABLE nope;
-- expect: error
DROP DATABASE shop;
-- expect: error
DROP DATABASE default;
-- expect: error
DROP DATABASE nope;
-- expect: error
ALTER DATABASE nope SET DBPROPERTIES ('a'='b');
-- expect: error
LOAD DATA LOCAL INPATH '/no/such.csv' INTO TABLE cust;
-- expect: error
LOAD DATA INPATH '/no/such.csv' INTO TABLE cust;
-- expect: error
LOAD DATA LOCAL INPATH '${hivevar:data}/course' INTO TABLE nope;
-- expect: error
LOAD DATA LOCAL INPATH '${hivevar:data}/course' INTO TABLE v;
-- expect: error
LOAD DATA LOCAL INPATH '${hivevar:data}/course' INTO TABLE ord PARTITION (yr=1, cc='a');
-- expect: error
LOAD DATA LOCAL INPATH '${hivevar:data}/course' INTO TABLE cust PARTITION (yr=1);
-- expect: error
LOAD DATA LOCAL INPATH '${hivevar:data}/course' INTO cust;
-- expect: error
MSCK REPAIR TABLE nope;
MSCK REPAIR TABLE cust;
ANALYZE TABLE ord COMPUTE STATISTICS;
-- expect: error
ANALYZE TABLE cust COMPUTE STATISTICS FOR COLUMNS nope;
-- expect: error
ANALYZE TABLE v COMPUTE STATISTICS;
-- expect: error
CREATE INDEX i ON TABLE cust (id) AS 'COMPACT' WITH DEFERRED REBUILD;
-- expect: ordered
DESCRIBE FUNCTION nope;
DROP FUNCTION nope;
-- expect: error
CREATE TEMPORARY FUNCTION f AS 'no.Such';
SET hive.enforce.bucketing=true;
-- expect: error
SET hive.exec.dynamic.partitions=true;
