-- A course's queries, with a learner's mistakes.
-- Recorded with --hive 4.
CREATE TABLE c (id INT, name STRING, city STRING, bal DECIMAL(8,2));
INSERT INTO c VALUES (1,'Ann','Oslo',10.5),(2,'Bo','Rome',NULL),(3,'Cy','Oslo',99.99),(4,'Di',NULL,0);
CREATE TABLE o (id INT, cid INT, amt DOUBLE, tags ARRAY<STRING>);
INSERT INTO o SELECT id*10, id % 2 + 1, id*1.5, array('a',name) FROM c;
-- expect: error
SELECT nme FROM c;
-- expect: error
SELECT c.nme FROM c;
-- expect: error
SELECT x.name FROM c;
-- expect: error
SELECT c.name FROM c x;
-- expect: error
SELECT id FROM c JOIN o ON c.id = o.cid;
-- expect: error
SELECT name FROM c JOIN o ON id = cid;
-- expect: error
SELECT name FROM c JOIN o ON c.id = o.nope;
-- expect: error
SELECT name FROM c JOIN o ON c.id = z.cid;
-- expect: error
SELECT name FROM c JOIN o ON c.id = nope;
-- expect: error
SELECT name FROM c JOIN c ON c.id = c.id;
-- expect: error
SELECT name FROM c JOIN o USING (cid);
SELECT * FROM c NATURAL JOIN o;
-- expect: error
SELECT name FROM c OUTER JOIN o ON c.id = o.cid;
-- expect: error
SELECT o.amt FROM c LEFT SEMI JOIN o ON c.id = o.cid;
SELECT name FROM c JOIN o ON c.id;
-- expect: error
SELECT name FROM c JOIN o ON count(*) > 1;
SELECT name, amt FROM c LEFT JOIN o ON c.id = o.cid OR amt > 5;
-- expect: error
SELECT name, count(*) FROM c;
-- expect: error
SELECT name, count(*) FROM c GROUP BY city;
-- expect: error
SELECT c.name, count(*) FROM c GROUP BY c.city;
-- expect: error
SELECT * FROM c GROUP BY city;
-- expect: error
SELECT upper(city) u, count(*) FROM c GROUP BY u;
-- expect: error
SELECT city, count(*) FROM c GROUP BY 1;
-- expect: error
SELECT city, count(*) FROM c GROUP BY city, count(*);
-- expect: error
SELECT city, nope FROM c GROUP BY city;
-- expect: error
SELECT city FROM c GROUP BY nope;
-- expect: error
SELECT city FROM c GROUP BY city HAVING bal > 1;
-- expect: error
SELECT city FROM c GROUP BY city HAVING nope > 1;
SELECT city FROM c GROUP BY city HAVING count(*);
-- expect: error
SELECT name FROM c HAVING id > 1;
SELECT count(*) FROM c HAVING count(*) > 1;
SELECT 1 FROM c HAVING count(*) > 1;
-- expect: error
SELECT city FROM c WHERE count(*) > 1 GROUP BY city;
-- expect: error
SELECT max(count(*)) FROM c GROUP BY city;
SELECT city FROM c GROUP BY city ORDER BY count(*) DESC, city;
SELECT city, count(*) FROM c GROUP BY city ORDER BY count(*) DESC, city;
-- expect: error
SELECT city FROM c GROUP BY city ORDER BY name;
-- expect: error
SELECT name FROM c ORDER BY count(*);
-- expect: error
SELECT name FROM c ORDER BY nope;
-- expect: error
SELECT name FROM c x ORDER BY x.nope;
SELECT name FROM c ORDER BY bal;
-- expect: error
SELECT name FROM c SORT BY bal;
-- expect: error
SELECT name FROM c DISTRIBUTE BY bal;
-- expect: error
SELECT name FROM c CLUSTER BY name DESC;
-- expect: error
SELECT name FROM c ORDER BY name SORT BY name;
-- expect: error
SELECT name FROM c DISTRIBUTE BY name ORDER BY name;
-- expect: error
SELECT DISTINCT city FROM c ORDER BY name;
SELECT DISTINCT upper(city) FROM c ORDER BY upper(city);
SELECT DISTINCT * FROM c;
-- expect: error
SELECT name, DISTINCT city FROM c;
-- expect: error
SELECT count(DISTINCT *) FROM c;
SELECT count(DISTINCT city), count(DISTINCT name) FROM c;
-- expect: error
SELECT count(*) FILTER (WHERE id > 1) FROM c;
-- expect: error
SELECT city, sum(bal) FILTER (WHERE id > 1), count(DISTINCT name) FILTER (WHERE id < 3) FROM c GROUP BY city;
-- expect: error
SELECT id * 2 AS d FROM c WHERE d > 2;
-- expect: error
SELECT id * 2 AS d, d + 1 FROM c;
-- expect: error
SELECT name AS 'who' FROM c;
-- expect: error
SELECT TOP 2 name FROM c;
SELECT id FROM c ORDER BY id LIMIT 2 OFFSET 1;
-- expect: error
SELECT id FROM c ORDER BY id OFFSET 1;
-- expect: error
SELECT id FROM c ORDER BY id FETCH FIRST 2 ROWS ONLY;
-- expect: error
SELECT id FROM c LIMIT -1;
-- expect: error
SELECT * FROM (SELECT id FROM c);
SELECT * FROM (SELECT id, id FROM c) t;
-- expect: error
SELECT name FROM (SELECT id FROM c) t;
-- expect: error
SELECT * FROM (SELECT id FROM c) t (n);
-- expect: error
SELECT * EXCEPT (id) FROM c;
-- expect: error
SELECT id FROM c UNION SELECT id, cid FROM o;
-- expect: error
SELECT id FROM c UNION ALL SELECT tags FROM o;
-- expect: error
SELECT id FROM c UNION ALL SELECT name FROM c;
-- expect: error
SELECT name FROM c UNION ALL SELECT amt FROM o;
-- expect: error
SELECT id FROM c ORDER BY id UNION ALL SELECT cid FROM o;
-- expect: error
SELECT id FROM c LIMIT 1 UNION ALL SELECT cid FROM o;
(SELECT id FROM c ORDER BY id LIMIT 1) UNION ALL (SELECT cid FROM o ORDER BY cid DESC LIMIT 1);
-- expect: error
SELECT id FROM c UNION SELECT cid FROM o ORDER BY cid;
SELECT id FROM c INTERSECT ALL SELECT cid FROM o;
SELECT id FROM c MINUS SELECT cid FROM o;
-- expect: error
SELECT id FROM c EXCEPT SELECT cid, id FROM o;
-- expect: error
SELECT id FROM c INTERSECT SELECT name FROM c;
SELECT 1 UNION SELECT 2 INTERSECT SELECT 2;
-- expect: error
WITH a AS (SELECT 1 x), a AS (SELECT 2 x) SELECT * FROM a;
-- expect: error
WITH a AS (SELECT * FROM a) SELECT * FROM a;
-- expect: error
WITH RECURSIVE a AS (SELECT 1 x) SELECT * FROM a;
SELECT * FROM (WITH a AS (SELECT 1 x) SELECT * FROM a) t;
SELECT name, rank() OVER () FROM c;
-- expect: error
SELECT name FROM c WHERE rank() OVER (ORDER BY id) = 1;
-- expect: error
SELECT name, rank() OVER (ORDER BY id) r FROM c WHERE r = 1;
-- expect: error
SELECT city FROM c GROUP BY city HAVING rank() OVER (ORDER BY city) = 1;
SELECT name FROM c ORDER BY rank() OVER (ORDER BY id);
-- expect: error
SELECT name, rank() OVER (ORDER BY nope) FROM c;
-- expect: error
SELECT id * 2 d, rank() OVER (ORDER BY d) FROM c;
-- expect: error
SELECT city, rank() OVER (ORDER BY bal) FROM c GROUP BY city;
-- expect: error
SELECT city, sum(bal) s, rank() OVER (ORDER BY s) FROM c GROUP BY city;
SELECT city, sum(sum(bal)) OVER () FROM c GROUP BY city;
-- expect: error
SELECT name, sum(bal) OVER w FROM c;
-- expect: error
SELECT name, upper(name) OVER () FROM c;
-- expect: error
SELECT name, rank() OVER (ORDER BY id ROWS 1 PRECEDING) FROM c;
-- expect: error
SELECT name, lag(id) OVER (ORDER BY id ROWS 1 PRECEDING) FROM c;
-- expect: error
SELECT name, sum(id) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 1 PRECEDING) FROM c;
-- expect: error
SELECT name, sum(id) OVER (ORDER BY id ROWS BETWEEN UNBOUNDED FOLLOWING AND CURRENT ROW) FROM c;
-- expect: error
SELECT name, sum(id) OVER (ORDER BY id, name RANGE 1 PRECEDING) FROM c;
SELECT name, count(DISTINCT city) OVER (ORDER BY id) FROM c;
SELECT DISTINCT city, count(*) OVER (PARTITION BY city) FROM c;
-- expect: error
SELECT sum(rank() OVER (ORDER BY id)) FROM c;
-- expect: error
SELECT name, lag(bal) IGNORE NULLS OVER (ORDER BY id) FROM c;
-- expect: error
SELECT id, explode(tags) FROM o;
-- expect: error
SELECT id, t FROM o LATERAL VIEW explode(amt) v AS t;
-- expect: error
SELECT id, t FROM o LATERAL VIEW explode(tags) v AS t, u;
-- expect: error
SELECT id, t FROM o LATERAL VIEW explode(tags) AS t;
-- expect: error
SELECT id, t FROM o LATERAL VIEW upper(tags) v AS t;
-- expect: error
SELECT t, name FROM o LATERAL VIEW explode(tags) v AS t JOIN c ON c.id = cid;
SELECT tags, count(*) FROM o GROUP BY tags;
SELECT id FROM o ORDER BY tags;
-- expect: error
SELECT city, count(*) FROM c GROUP BY city GROUPING SETS (name);
-- expect: error
SELECT city, count(*) FROM c GROUP BY GROUPING SETS ((city), ());
-- expect: error
SELECT city, name FROM c GROUP BY city, ROLLUP (name);
SELECT city, grouping(city) FROM c GROUP BY city;
-- expect: error
SELECT city, name FROM c GROUP BY (city, name);
-- expect: error
SELECT name FROM c WHERE name = Ann;
-- expect: error
SELECT name FROM c WHERE name ILIKE 'a%';
-- expect: error
SELECT name FROM c WHERE name LIKE 'A!%' ESCAPE '!';
SELECT name FROM c WHERE (id, city) IN ((1,'Oslo'),(2,'x'));
-- expect: error
SELECT name FROM c WHERE 1 < id < 3;
-- expect: error
SELECT name FROM c WHERE id = 1 && id = 1;
-- expect: error
SELECT id::STRING FROM c;
-- expect: error
SELECT default.c.id FROM default.c;
SELECT 1 WHERE 1 = 1;
-- expect: error
SELECT *;
-- expect: error
SELECT * FROM nodb.c;
-- expect: error
SELECT * FROM c TABLESAMPLE (BUCKET 1 OUT OF 2);
-- expect: error
SELECT * FROM c TABLESAMPLE (BUCKET 3 OUT OF 2 ON id);
FROM c SELECT name WHERE id = 1;
