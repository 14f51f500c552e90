-- Which code Hive gives for a name depends on the clause that it stands in.
CREATE TABLE t (id INT, name STRING, tags ARRAY<STRING>);
INSERT INTO t SELECT 1, 'a', array('x');
-- expect: error [Error 10025]
SELECT nme, count(*) FROM t GROUP BY name;
-- expect: error [Error 10025]
SELECT nme, count(*) FROM t;
-- expect: error [Error 10004]
SELECT name, count(nme) FROM t GROUP BY name;
-- expect: error [Error 10025]
SELECT count(*) n, n + 1 FROM t;
-- expect: error [Error 10025]
SELECT z.name FROM t GROUP BY name;
-- expect: error [Error 10002]
SELECT t.id FROM t GROUP BY name;
-- expect: error [Error 10002]
SELECT t.id + 1 FROM t GROUP BY t.name;
-- expect: error [Error 10025]
SELECT t.id, count(*) FROM t;
-- expect: error [Error 10025]
SELECT t.id FROM t GROUP BY upper(t.name);
-- expect: error [Error 10025]
SELECT a.name FROM t a JOIN t b ON a.id = b.id GROUP BY b.id;
-- expect: error [Error 10002]
SELECT a.name FROM t a JOIN t b ON a.id = b.id GROUP BY a.id;
-- expect: error [Error 10025]
SELECT name FROM t GROUP BY name HAVING n > 1;
-- expect: error [Error 10002]
SELECT name FROM t GROUP BY name HAVING t.id > 1;
-- expect: error [Error 10004]
SELECT name FROM t GROUP BY name ORDER BY n;
-- expect: error [Error 10004]
SELECT name FROM t GROUP BY name ORDER BY id;
-- expect: error [Error 10002]
SELECT name FROM t GROUP BY name ORDER BY t.id;
-- expect: error [Error 10009]
SELECT 1 FROM t a JOIN t b ON nme = 1;
-- expect: error [Error 10008]
SELECT 1 FROM t a JOIN t b ON id = id;
-- expect: error [Error 10002]
SELECT id FROM t WHERE sum(id) OVER () = 1;
-- expect: error [Error 10081]
SELECT DISTINCT explode(tags) FROM t;
-- expect: error [Error 10085]
SELECT 1 FROM t a JOIN t b LATERAL VIEW explode(tags) v AS tag ON a.name = tag;
-- A lateral view may reuse an alias.
SELECT t.*, t.x FROM t LATERAL VIEW explode(tags) t AS x;
SELECT * FROM t LATERAL VIEW explode(tags) v AS x LATERAL VIEW explode(array(2)) v AS y;
SELECT * FROM t LATERAL VIEW explode(tags) v AS x LATERAL VIEW explode(array(2)) t AS y;
SELECT * FROM t LATERAL VIEW explode(tags) t AS id;
-- Only the window calls of the last pass are named for their functions.
SELECT sum(id) OVER (ORDER BY id), min(id) OVER (ORDER BY name), max(id) OVER (ORDER BY id) FROM t;
SELECT sum(id) OVER (PARTITION BY id), max(id) OVER (PARTITION BY id ORDER BY id) FROM t;
SELECT sum(id) OVER (), sum(id) OVER () FROM t;
-- A view's text quotes every alias.
CREATE VIEW v AS SELECT w.id AS Number, tag FROM (SELECT * FROM t) w LATERAL VIEW explode(tags) l AS tag;
SHOW CREATE TABLE v;
