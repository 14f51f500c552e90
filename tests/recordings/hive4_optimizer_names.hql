-- What keeps the cost-based optimizer out; names of tables and constraints.
-- Recorded with --hive 4.
CREATE TABLE e (id INT, name STRING, d INT, pay INT);
INSERT INTO e VALUES (1,'ann',10,100),(2,'bob',10,200),(3,'cy',20,300);
-- expect: error
SELECT id FROM e WHERE d = (SELECT max(d) FROM e) SORT BY id LIMIT 1;
SELECT id FROM (SELECT * FROM e SORT BY id) t WHERE d = (SELECT max(d) FROM e);
-- expect: error
SELECT id FROM e WHERE d = (SELECT max(d) FROM e) CLUSTER BY id;
-- expect: error
SELECT x FROM e LATERAL VIEW OUTER explode(array(d)) v AS x ORDER BY id;
SELECT x FROM e LATERAL VIEW inline(array(struct(d))) v AS x ORDER BY id;
SELECT x FROM e LATERAL VIEW explode(array(d)) v AS x ORDER BY v.x;
SELECT v.x FROM e LATERAL VIEW explode(array(d)) v AS x ORDER BY x + 1;
SELECT v.x AS y FROM e LATERAL VIEW explode(array(d)) v AS x ORDER BY v.x;
SELECT e.* FROM e LATERAL VIEW explode(array(d)) v AS x ORDER BY x;
SELECT x FROM e LATERAL VIEW explode(array(d)) v AS x WHERE NOT EXISTS (SELECT 1 FROM e f WHERE f.id = e.pay);
SELECT x FROM e LATERAL VIEW explode(array(d)) v AS x WHERE e.id NOT IN (SELECT d FROM e f);
WITH w AS (SELECT id FROM e DISTRIBUTE BY id) SELECT name FROM e ORDER BY id;
-- expect: error
SELECT name FROM e TABLESAMPLE (2 ROWS) ORDER BY id;
-- expect: error
SELECT name FROM e ORDER BY count(*);
SELECT 1 FROM e ORDER BY count(*);
SELECT d, count(*) FROM e GROUP BY (d);
-- expect: error
SELECT d, name, count(*) FROM e GROUP BY (d, name) WITH ROLLUP;
SELECT count(*) FROM e GROUP BY (d, name);
CREATE EXTERNAL TABLE x (a INT);
ALTER TABLE x ADD CONSTRAINT c1 CHECK (a > 0) ENABLE;
-- expect: error
INSERT INTO x VALUES (0);
ALTER TABLE e ADD CONSTRAINT c2 CHECK (id > 0);
-- expect: error
INSERT INTO e VALUES (0,'a',1,1);
CREATE TABLE `my table-1` (a INT);
INSERT INTO `my table-1` VALUES (1);
SELECT regexp_extract(INPUT__FILE__NAME, '([^/]+)/[^/]+$', 1), a FROM `my table-1`;
CREATE DATABASE `my-db`;
CREATE TABLE n1 (a INT CONSTRAINT same NOT NULL);
CREATE DATABASE other;
CREATE TABLE other.n2 (a INT CONSTRAINT same NOT NULL);
CREATE TABLE self (a INT, b INT, FOREIGN KEY (b) REFERENCES self (a) DISABLE, PRIMARY KEY (a) DISABLE);
