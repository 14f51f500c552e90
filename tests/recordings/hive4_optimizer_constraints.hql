-- What needs the cost-based optimizer; constraints.
-- Recorded with --hive 4.
CREATE TABLE e (id INT, name STRING, d INT, pay INT);
INSERT INTO e VALUES (1,'ann',10,100),(2,'bob',10,200),(3,'cy',20,300);
CREATE VIEW lv AS SELECT id, x FROM e LATERAL VIEW explode(array(d)) v AS x;
SELECT x FROM e LATERAL VIEW explode(array(d)) v AS x ORDER BY id;
SELECT x FROM lv ORDER BY id;
SELECT x FROM lv GROUP BY x ORDER BY count(*);
SELECT x, count(*) FROM lv GROUP BY x ORDER BY count(*);
SELECT x, count(*) c FROM lv GROUP BY x ORDER BY count(*);
SELECT x + 1 AS y FROM lv ORDER BY x;
SELECT x AS y FROM lv ORDER BY x;
SELECT x FROM lv INTERSECT SELECT d FROM e;
SELECT x FROM lv WHERE x = (SELECT max(d) FROM e);
SELECT x, (SELECT max(d) FROM e) FROM lv;
SELECT x FROM lv GROUP BY x HAVING count(*) > (SELECT min(id) FROM e);
SELECT x FROM lv WHERE lv.x IN (SELECT d FROM e) OR id = 1;
SELECT x FROM lv WHERE lv.x IN (SELECT d FROM e) AND lv.id IN (SELECT id FROM e);
SELECT x FROM lv WHERE x IN (SELECT d FROM e);
SELECT id FROM e WHERE d = (SELECT max(x) FROM lv);
SELECT id FROM e WHERE d = (SELECT max(x) FROM e LATERAL VIEW explode(array(d)) v AS x);
SELECT count(*) FROM lv HAVING count(*) > 1;
SELECT x, sum(sum(id)) OVER () FROM lv GROUP BY x;
SELECT * FROM lv ORDER BY 1;
SELECT * FROM lv JOIN e USING (id);
-- expect: error
SELECT id FROM e TABLESAMPLE (BUCKET 1 OUT OF 1 ON id) WHERE d = (SELECT max(d) FROM e);
-- expect: error
SELECT TRANSFORM (id) USING 'cat' AS i FROM e WHERE d = (SELECT max(d) FROM e);
-- expect: error
SELECT id FROM e WHERE d = (SELECT max(d) FROM e) DISTRIBUTE BY id;
SELECT x FROM (SELECT explode(array(d)) x FROM e) t WHERE x = (SELECT max(d) FROM e);
SELECT id FROM e WHERE EXISTS (SELECT 1 FROM e f JOIN e g ON f.id = g.id AND g.d = e.d WHERE f.id = e.id);
SELECT id FROM e WHERE pay = (SELECT max(f.pay) FROM e f JOIN e g ON f.id = g.id AND g.d = e.d);
-- expect: error
SELECT id FROM e WHERE pay = (SELECT max(pay) FROM (SELECT * FROM e f WHERE f.d = e.d) g);
-- expect: error
SELECT id FROM e WHERE pay = (SELECT max(nope) FROM e f);
-- expect: error
SELECT id FROM e WHERE pay = (SELECT max(pay) FROM nope);
-- expect: error
SELECT (SELECT max(pay) FROM nope) FROM e;
-- expect: error
SELECT (SELECT nope(pay) FROM e) FROM e;
-- expect: error
SELECT id FROM e WHERE id IN (SELECT id FROM e f WHERE f.d = e.d UNION ALL SELECT 1);
-- expect: error
SELECT id FROM e WHERE EXISTS (SELECT 1 FROM e f WHERE f.nope = e.d);
-- expect: error
SELECT id FROM e WHERE EXISTS (SELECT 1 FROM e f LATERAL VIEW explode(array(e.d)) v AS x WHERE f.id = e.id);
-- expect: error
SELECT d FROM e GROUP BY d HAVING d IN (SELECT d FROM e f WHERE f.pay = min(e.pay));
SET hive.cbo.enable=false;
-- expect: error
SELECT id FROM e WHERE d = (SELECT max(d) FROM e);
-- expect: error
SELECT (SELECT max(d) FROM e) FROM e;
-- expect: error
SELECT name FROM e ORDER BY id;
-- expect: error
SELECT id FROM e EXCEPT SELECT d FROM e;
SET hive.cbo.enable=true;
CREATE TABLE p (id INT, u INT, CONSTRAINT pk PRIMARY KEY (id) DISABLE RELY, CONSTRAINT uq UNIQUE (u) DISABLE RELY);
CREATE TABLE f (id INT CONSTRAINT df DEFAULT 7 DISABLE, j INT CONSTRAINT dj DEFAULT 8, u INT, CONSTRAINT fk FOREIGN KEY (id) REFERENCES p (id) DISABLE RELY);
INSERT INTO f (u) VALUES (1);
ALTER TABLE f DROP CONSTRAINT dj;
INSERT INTO f (u) VALUES (2);
-- expect: error
ALTER TABLE f CHANGE j j INT CONSTRAINT dk DEFAULT 9 ENABLE;
INSERT INTO f (u) VALUES (3);
SELECT * FROM f;
-- expect: error
ALTER TABLE f CHANGE j j INT DEFAULT 10;
-- expect: error
ALTER TABLE f CHANGE u u INT DEFAULT 'a';
-- expect: error
ALTER TABLE f ADD COLUMNS (z INT DEFAULT 1);
-- expect: error
ALTER TABLE f ADD COLUMNS (y INT NOT NULL);
ALTER TABLE f ADD CONSTRAINT c1 CHECK (u > 0) ENABLE;
CREATE TABLE f2 (u INT, FOREIGN KEY (u) REFERENCES p (u) DISABLE);
-- expect: error
CREATE TABLE f3 (u STRING, FOREIGN KEY (u) REFERENCES p (id) DISABLE);
-- expect: error
CREATE TABLE f4 (u INT, FOREIGN KEY (u) REFERENCES nope (id) DISABLE);
CREATE TABLE f5 (u INT CONSTRAINT pk NOT NULL);
-- expect: error
CREATE TABLE g1 (a INT DEFAULT CASE WHEN true THEN 1 END);
CREATE TABLE g2 (a INT DEFAULT CAST(-1 AS INT));
CREATE TABLE g3 (a INT DEFAULT CAST(NULL AS INT));
CREATE TABLE g4 (a STRING DEFAULT CAST(current_user() AS STRING));
CREATE TABLE g5 (a STRING DEFAULT 'a' 'b');
CREATE TABLE g6 (a DATE DEFAULT CAST('2020-01-01' AS DATE));
CREATE TABLE g7 (a STRING DEFAULT CAST(uuid() AS STRING));
CREATE TABLE ld (i INT);
LOAD DATA LOCAL INPATH '${hivevar:data}/course' INTO TABLE ld;
-- expect: ordered
DESCRIBE FORMATTED ld i;
CREATE TABLE ar (i INT, a ARRAY<INT>);
CREATE TABLE pp (i INT) PARTITIONED BY (p INT);
ALTER TABLE pp ADD PARTITION (p=1);
INSERT INTO pp PARTITION (p=1) VALUES (4);
INSERT INTO pp PARTITION (p=2) VALUES (6), (NULL);
-- expect: ordered
DESCRIBE FORMATTED pp i;
CREATE TEMPORARY TABLE tt (i INT);
INSERT INTO tt VALUES (1);
TRUNCATE TABLE e;
