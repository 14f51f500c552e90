-- Subqueries: where they may stand, and what they may name.
-- Recorded with --hive 3.1.
CREATE TABLE e (id INT, name STRING, d INT, pay INT, code STRING);
INSERT INTO e VALUES (1,'ann',10,100,'10'),(2,'bob',10,200,'20'),(3,'cy',20,300,'x'),(4,'di',NULL,NULL,NULL);
CREATE TABLE t (d INT, title STRING, big BIGINT);
INSERT INTO t VALUES (10,'ops',10),(20,'dev',20),(30,'art',30);
-- expect: error
SELECT d, (SELECT max(pay) + t.d FROM e WHERE e.d = t.d) FROM t;
-- expect: error
SELECT d, (SELECT max(pay + t.d) FROM e) FROM t;
-- expect: error
SELECT d, (SELECT t.d FROM e WHERE id = 1) FROM t;
-- expect: error
SELECT d, (SELECT title FROM e WHERE id = 1) FROM t;
-- expect: error
SELECT d, (SELECT t.d) FROM t;
-- expect: error
SELECT d FROM t WHERE EXISTS (SELECT t.d FROM e WHERE e.d = t.d);
-- expect: error
SELECT d FROM t WHERE d IN (SELECT t.d FROM e);
-- expect: error
SELECT d FROM t WHERE d IN (SELECT big FROM e);
-- expect: error
SELECT d FROM t WHERE EXISTS (SELECT t.* FROM e WHERE e.d = t.d);
-- expect: error
SELECT d FROM t WHERE EXISTS (SELECT e.d FROM e GROUP BY e.d HAVING e.d = t.d);
-- expect: error
SELECT d FROM t WHERE EXISTS (SELECT e.d FROM e GROUP BY e.d HAVING max(pay) > t.d * 20);
-- expect: error
SELECT d FROM t WHERE EXISTS (SELECT e.d FROM e GROUP BY e.d HAVING max(pay + t.d) > 215);
-- expect: error
SELECT d FROM t WHERE EXISTS (SELECT 1 FROM e GROUP BY t.d);
-- expect: error
SELECT d FROM t WHERE EXISTS (SELECT id FROM e WHERE e.d = t.d ORDER BY t.d);
-- expect: error
SELECT d FROM t WHERE EXISTS (SELECT 1 FROM e JOIN e f ON e.id = f.id AND f.d = t.d);
-- expect: error
SELECT d FROM t WHERE EXISTS (SELECT 1 FROM (SELECT * FROM e WHERE e.d = t.d) x);
SELECT d FROM t WHERE EXISTS (SELECT 1 FROM e WHERE e.code = t.big);
SELECT id FROM e WHERE EXISTS (SELECT 1 FROM t WHERE e.code = t.big);
-- expect: error
SELECT id FROM e WHERE EXISTS (SELECT 1 FROM t WHERE t.big > e.code);
SELECT d FROM t WHERE EXISTS (SELECT 1 FROM e WHERE e.code = t.big + 1);
SELECT id FROM e WHERE code IN (SELECT big FROM t);
SELECT id FROM e JOIN t ON e.code = t.big;
-- expect: error
SELECT d FROM t WHERE d IN (VALUES (10), (30));
-- expect: error
SELECT d FROM t WHERE d IN (VALUES 10, 30);
-- expect: error
SELECT d FROM t WHERE EXISTS (VALUES (1));
-- expect: error
SELECT (VALUES (1));
-- expect: error
SELECT d FROM t WHERE d = ANY (VALUES (10), (30));
-- expect: error
SELECT d FROM t WHERE d IN (WITH w AS (SELECT d FROM e) SELECT d FROM w);
SELECT d FROM t WHERE d IN (SELECT d FROM e UNION SELECT 30);
SELECT d FROM t WHERE d IN ((SELECT d FROM e));
SELECT d FROM t WHERE EXISTS (SELECT 1 FROM e WHERE e.d = t.d LIMIT 1, 1);
-- expect: error
SELECT d FROM t WHERE EXISTS (SELECT 1 FROM e WHERE e.d = t.d UNION ALL SELECT 1 FROM e WHERE id * 10 = t.d);
-- expect: error
SELECT DISTINCT (SELECT max(pay) FROM e) FROM t;
-- expect: error
SELECT count(*) FROM t GROUP BY (SELECT max(pay) FROM e);
-- expect: error
SELECT d FROM t ORDER BY (SELECT max(pay) FROM e);
-- expect: error
SELECT sum((SELECT max(pay) FROM e)) FROM t;
-- expect: error
SELECT d FROM t GROUP BY d HAVING sum((SELECT max(pay) FROM e)) > 0;
-- expect: error
SELECT d FROM t WHERE (SELECT max(d) FROM e) IN (SELECT d FROM t);
SELECT d FROM t WHERE (SELECT max(d) FROM e) IN (10, 20);
-- expect: error
SELECT t.d FROM t JOIN e ON e.d = t.d AND e.pay = (SELECT max(pay) FROM e);
-- expect: error
SELECT t.d FROM t JOIN e ON e.d IN (SELECT d FROM t);
-- expect: error
SELECT d FROM t SORT BY (SELECT max(pay) FROM e);
-- expect: error
SELECT d FROM t DISTRIBUTE BY (SELECT max(pay) FROM e);
-- expect: error
SELECT d, sum(d) OVER (PARTITION BY (SELECT max(pay) FROM e)) FROM t;
-- expect: error
SELECT d, sum((SELECT max(pay) FROM e)) OVER () FROM t;
-- expect: error
SELECT x FROM t LATERAL VIEW explode(array((SELECT max(pay) FROM e))) v AS x;
-- expect: error
SELECT x FROM t LATERAL VIEW explode(array(d)) v AS x WHERE x = (SELECT max(d) FROM e);
-- expect: error
SELECT d FROM t WHERE d = (SELECT max(d) FROM e) SORT BY d;
-- expect: error
SELECT d FROM t WHERE d IN (SELECT d, id FROM e);
-- expect: error
SELECT d FROM t WHERE d IN (SELECT * FROM e);
-- expect: error
SELECT d FROM t WHERE (d, big) IN (SELECT d, id FROM e);
-- expect: error
SELECT d FROM t WHERE d = (SELECT d, id FROM e);
-- expect: error
SELECT (SELECT d, id FROM e) FROM t;
-- expect: error
SELECT d FROM t WHERE d = (SELECT d FROM e);
-- expect: error
SELECT d FROM t WHERE d IN (SELECT rank() OVER (ORDER BY id) FROM e WHERE e.d = t.d);
-- expect: error
SELECT d FROM t WHERE d > (SELECT rank() OVER (ORDER BY id) FROM e WHERE e.d = t.d);
-- expect: error
SELECT d FROM t WHERE EXISTS (SELECT rank() OVER (ORDER BY id) FROM e WHERE e.d = t.d);
-- expect: error
SELECT d FROM t WHERE EXISTS (SELECT max(id) FROM e WHERE e.d = t.d);
-- expect: error
SELECT d FROM t WHERE NOT EXISTS (SELECT count(*) FROM e WHERE e.d = t.d);
SELECT d, (SELECT max(pay) FROM e WHERE e.d < t.d) FROM t;
SELECT d FROM t WHERE d IN (SELECT max(d) FROM e WHERE e.d <> t.d);
SELECT d FROM t WHERE d * 10 < (SELECT avg(pay) FROM e WHERE e.d = t.d OR e.id = 1);
-- expect: error
SELECT d FROM t WHERE d IN (SELECT nope FROM e);
-- expect: error
SELECT d FROM t WHERE d IN (SELECT d FROM nope);
-- expect: error
SELECT d FROM t WHERE d = (SELECT nope(d) FROM e);
-- expect: error
SELECT d FROM t WHERE d IN (SELECT id FROM e GROUP BY d);
SELECT d, d IN (SELECT d FROM e), EXISTS (SELECT 1 FROM e WHERE e.d = t.d) FROM t;
SELECT d FROM e GROUP BY d HAVING sum(pay) > (SELECT max(big) FROM t WHERE t.d = e.d);
SELECT d, (SELECT max(title) FROM t WHERE t.d = e.d), count(*) FROM e GROUP BY d;
-- expect: error
SELECT id FROM e WHERE pay >= ALL (SELECT pay FROM e f WHERE f.d = e.d);
-- expect: error
INSERT INTO t VALUES ((SELECT max(d) FROM e), 'x', 1);
