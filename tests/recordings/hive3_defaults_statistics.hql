-- DEFAULT, columns' statistics, temporary partitions and names in double quotes.
-- Recorded with --hive 3.1.
-- expect: error
CREATE TABLE d0 (a INT DEFAULT 1+1, b INT);
-- expect: error
CREATE TABLE d1 (a INT DEFAULT -1, b INT);
-- expect: error
CREATE TABLE d2 (a INT DEFAULT (1), b INT);
-- expect: error
CREATE TABLE d3 (a INT DEFAULT '1', b INT);
-- expect: error
CREATE TABLE d4 (a INT DEFAULT NULL, b INT);
CREATE TABLE d5 (a INT DEFAULT CAST('1' AS INT), b INT);
-- expect: error
CREATE TABLE d6 (a INT DEFAULT CAST(1+1 AS INT), b INT);
-- expect: error
CREATE TABLE d7 (a INT DEFAULT abs(1), b INT);
-- expect: error
CREATE TABLE d8 (a INT DEFAULT 1.5, b INT);
-- expect: error
CREATE TABLE d9 (a BIGINT DEFAULT 1, b INT);
CREATE TABLE d10 (a BIGINT DEFAULT 1L, b INT);
-- expect: error
CREATE TABLE d11 (a TINYINT DEFAULT 1, b INT);
-- expect: error
CREATE TABLE d12 (a DOUBLE DEFAULT 1, b INT);
-- expect: error
CREATE TABLE d13 (a DOUBLE DEFAULT 1.5, b INT);
-- expect: error
CREATE TABLE d14 (a FLOAT DEFAULT 1.5, b INT);
-- expect: error
CREATE TABLE d15 (a DECIMAL(5,2) DEFAULT 0, b INT);
-- expect: error
CREATE TABLE d16 (a DECIMAL(5,2) DEFAULT 0.00, b INT);
-- expect: error
CREATE TABLE d17 (a DECIMAL(5,2) DEFAULT 1.5, b INT);
CREATE TABLE d18 (a DECIMAL(5,2) DEFAULT CAST(0 AS DECIMAL(5,2)), b INT);
-- expect: error
CREATE TABLE d19 (a STRING DEFAULT 1, b INT);
-- expect: error
CREATE TABLE d20 (a STRING DEFAULT upper('a'), b INT);
CREATE TABLE d21 (a STRING DEFAULT current_user(), b INT);
-- expect: error
CREATE TABLE d22 (a STRING DEFAULT current_user, b INT);
-- expect: error
CREATE TABLE d23 (a STRING DEFAULT current_date, b INT);
-- expect: error
CREATE TABLE d24 (a STRING DEFAULT current_database(), b INT);
CREATE TABLE d25 (a STRING DEFAULT CAST(current_date AS STRING), b INT);
-- expect: error
CREATE TABLE d26 (a STRING DEFAULT uuid(), b INT);
-- expect: error
CREATE TABLE d27 (a VARCHAR(5) DEFAULT 'a', b INT);
-- expect: error
CREATE TABLE d28 (a CHAR(1) DEFAULT 'a', b INT);
-- expect: error
CREATE TABLE d29 (a DATE DEFAULT '2020-01-01', b INT);
CREATE TABLE d30 (a DATE DEFAULT DATE '2020-01-01', b INT);
CREATE TABLE d31 (a DATE DEFAULT current_date(), b INT);
-- expect: error
CREATE TABLE d32 (a DATE DEFAULT current_timestamp, b INT);
CREATE TABLE d33 (a TIMESTAMP DEFAULT current_timestamp, b INT);
-- expect: error
CREATE TABLE d34 (a TIMESTAMP DEFAULT now(), b INT);
CREATE TABLE d35 (a BOOLEAN DEFAULT true, b INT);
-- expect: error
CREATE TABLE d36 (a BOOLEAN DEFAULT 1, b INT);
-- expect: error
CREATE TABLE d37 (a ARRAY<INT> DEFAULT array(1), b INT);
-- expect: error
CREATE TABLE d38 (a ARRAY<INT> DEFAULT NULL, b INT);
-- expect: error
CREATE TABLE d39 (a INT DEFAULT b, b INT);
-- expect: error
CREATE TABLE d40 (a INT DEFAULT CAST(b AS INT), b INT);
-- expect: error
CREATE TABLE d41 (a BIGINT DEFAULT surrogate_key(), b INT);
CREATE TABLE k1 (id INT, name STRING NOT NULL, q INT DEFAULT 0, p INT CHECK (p > 0), u INT UNIQUE DISABLE, PRIMARY KEY (id) DISABLE NOVALIDATE);
CREATE TABLE k2 (id INT CONSTRAINT nn NOT NULL ENABLE, k INT, j INT CONSTRAINT df DEFAULT 5 ENABLE, s STRING CONSTRAINT ds DEFAULT 'a', CONSTRAINT pk PRIMARY KEY (id, k) DISABLE NOVALIDATE RELY, CONSTRAINT fk FOREIGN KEY (k) REFERENCES k1 (id) DISABLE NOVALIDATE, CONSTRAINT uq UNIQUE (j, s) DISABLE, CONSTRAINT ck CHECK (k > j));
CREATE TABLE k3 (id INT CONSTRAINT n3 NOT NULL DISABLE NOVALIDATE RELY, j INT CONSTRAINT d3 DEFAULT 5 DISABLE, c INT CONSTRAINT c3 CHECK (c > 1) DISABLE, m INT CONSTRAINT m3 NOT NULL ENABLE NOVALIDATE NORELY) PARTITIONED BY (p INT);
CREATE TABLE s (i INT, s STRING, f DOUBLE, b BOOLEAN, d DATE, m DECIMAL(5,2));
-- expect: ordered
DESCRIBE FORMATTED s i;
INSERT INTO s VALUES (1,'a',1.5,true,'2020-01-01',1.5),(2,'bbb',NULL,false,NULL,2.25),(2,NULL,3,NULL,'2020-02-01',NULL);
-- expect: ordered
DESCRIBE FORMATTED s i;
-- expect: ordered
DESCRIBE FORMATTED s s;
-- expect: ordered
DESCRIBE FORMATTED s f;
-- expect: ordered
DESCRIBE FORMATTED s b;
-- expect: ordered
DESCRIBE FORMATTED s d;
-- expect: ordered
DESCRIBE FORMATTED s m;
INSERT INTO s (i, s) VALUES (7,'cc'),(2,'a');
-- expect: ordered
DESCRIBE FORMATTED s i;
-- expect: ordered
DESCRIBE FORMATTED s s;
CREATE TABLE s2 AS SELECT i FROM s;
-- expect: ordered
DESCRIBE FORMATTED s2 i;
CREATE TABLE s3 (i INT, a ARRAY<INT>);
INSERT INTO s3 SELECT 1, array(1);
-- expect: ordered
DESCRIBE FORMATTED s3 i;
CREATE TABLE s4 (i INT) PARTITIONED BY (p INT);
INSERT INTO s4 PARTITION (p=1) VALUES (1),(5);
-- expect: ordered
DESCRIBE FORMATTED s4 i;
-- expect: ordered
DESCRIBE FORMATTED s4 PARTITION (p=1) i;
CREATE EXTERNAL TABLE s5 (i INT);
INSERT INTO s5 VALUES (3);
-- expect: ordered
DESCRIBE FORMATTED s5 i;
SET hive.stats.column.autogather=false;
INSERT INTO s5 VALUES (9);
SET hive.stats.column.autogather=true;
INSERT INTO s5 VALUES (11);
INSERT OVERWRITE TABLE s5 VALUES (4);
-- expect: ordered
DESCRIBE FORMATTED s5 i;
TRUNCATE TABLE s;
-- expect: ordered
DESCRIBE FORMATTED s i;
-- expect: error
CREATE TEMPORARY TABLE tp (i INT) PARTITIONED BY (p STRING);
-- expect: error
INSERT INTO tp PARTITION (p='a') VALUES (1);
-- expect: error
ALTER TABLE tp ADD PARTITION (p='b');
-- expect: error
SHOW PARTITIONS tp;
-- expect: error
SELECT * FROM tp;
-- expect: error
ALTER TABLE tp DROP PARTITION (p='a');
-- expect: error
SELECT * FROM tp;
-- expect: error
SET hive.support.quoted.identifiers=standard;
-- expect: error
SELECT 1 AS "a b", 2 AS `c d`, 'x' AS "e""f";
SELECT "abc";
-- expect: error
SELECT "i" FROM "s5" WHERE "s5"."I" = 4;
-- expect: error
CREATE TABLE "q" ("select" INT COMMENT "c");
-- expect: error
CREATE TABLE "q" ("select" INT COMMENT 'c');
-- expect: error
SHOW CREATE TABLE q;
-- expect: error
CREATE VIEW qv AS SELECT "select" FROM q;
-- expect: error
SHOW CREATE TABLE qv;
-- expect: error
SELECT 1 AS "a\b";
SET hive.support.quoted.identifiers=column;
-- expect: error
SELECT * FROM qv;
