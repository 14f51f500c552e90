-- Where Hive's grammar is stricter, or looser, than it looks
CREATE TABLE t (id INT);
INSERT INTO t VALUES (1), (2), (3);
SELECT id FROM t WHERE id IN ((SELECT id + 1 FROM t));
SELECT id FROM t WHERE id NOT IN (((SELECT id + 1 FROM t)));
SELECT id * 0.5half, 1.5e3x, 1e+2y, 2.5dz, 1.id FROM t;
-- expect: error ParseException
SELECT CASE WHEN id > 1 THEN 1.5ELSE 0 END FROM t;
SELECT id AS 1st, id AS 3mo, id AS `3m` FROM t TABLESAMPLE (1k);
-- expect: error ParseException
SELECT id AS 3m FROM t;
-- expect: error ParseException
CREATE TABLE 2b (id INT);
-- expect: error Cannot have both ORDER BY and DISTRIBUTE BY
SELECT id FROM t ORDER BY id DISTRIBUTE BY id;
-- expect: error ParseException
SELECT 1 FROM t a, t b ON a.id = b.id;
-- expect: error ParseException
SELECT 1 FROM t a, t b USING (id);
SELECT c.id FROM t a, t b JOIN t c ON b.id = c.id WHERE a.id = 1;
-- expect: error ParseException
SELECT * FROM ((SELECT id FROM t)) u;
-- expect: error ParseException
SELECT * FROM ((SELECT id FROM t) ORDER BY id LIMIT 1) u;
SELECT * FROM ((SELECT id FROM t) UNION (SELECT 4 AS id)) u;
WITH u AS ((SELECT id FROM t)) SELECT * FROM u;
-- expect: error [Error 10011]
SELECT integer(id) FROM t;
-- expect: error ParseException
SELECT id FROM t WHERE id IN (WITH u AS (SELECT 1 AS n) SELECT n FROM u);
-- expect: error ParseException
SELECT id FROM t WHERE EXISTS (FROM t u SELECT 1 WHERE u.id = t.id);
-- expect: error ParseException
INSERT INTO t FROM t SELECT id;
-- expect: error ParseException
SELECT 1 FROM t a JOIN (t b JOIN t c ON b.id = c.id) ON a.id = b.id;
SELECT c.id FROM (t a JOIN t b ON a.id = b.id) JOIN t c ON c.id = b.id;
