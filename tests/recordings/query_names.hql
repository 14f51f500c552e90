CREATE TABLE t (a INT, b STRING, c STRUCT<x:INT,y:STRING>);
CREATE TABLE u (a INT, d STRING);
INSERT INTO t SELECT 1, 'p', named_struct('x', 2, 'y', 'q');
INSERT INTO u VALUES (1, 1.50), (2.9, true), ('3', NULL), (-4, 007), (5, false);
SELECT * FROM u;
SELECT *, a + 1, c.x, (b) FROM t;
SELECT /*+ MAPJOIN(u) */ a + 1 FROM t;
SELECT cast(a AS STRING), cast(a AS DOUBLE), b, cast(b AS INT) FROM t;
SELECT cast(a AS STRING) FROM (SELECT a FROM t) s;
SELECT a, a, b AS a FROM t;
SELECT * FROM (SELECT * FROM t JOIN u ON t.a = u.a) s;
SELECT * FROM (SELECT a AS x FROM t UNION ALL SELECT 2.5D AS y) s;
SELECT array(*), struct(u.*) FROM u;
SELECT a + 1 AS a FROM u GROUP BY a HAVING a > 1;
SELECT max(a) AS a FROM u GROUP BY d HAVING a > 1;
SELECT d, grouping(d), grouping__id, count(*) FROM u GROUP BY d WITH ROLLUP;
WITH later AS (SELECT a FROM earlier), earlier AS (SELECT a FROM u WHERE a > 2) SELECT * FROM later;
SET hive.support.quoted.identifiers=none;
SELECT `(a)?+.+` FROM u;
SET hive.support.quoted.identifiers=column;
-- expect: error [Error 10004]
SELECT a AS z FROM t SORT BY a;
-- expect: error [Error 10025]
SELECT grouping__id FROM t GROUP BY a;
-- expect: error [Error 10210]
SELECT a, count(a) FROM t GROUP BY a WITH ROLLUP;
-- expect: error HAVING specified without GROUP BY
SELECT a FROM t HAVING a > 1;
-- expect: error SELECT DISTINCT and GROUP BY
SELECT DISTINCT a FROM t GROUP BY a;
-- expect: error [Error 10128]
SELECT DISTINCT count(a) FROM t;
-- expect: error Recursive cte
WITH r AS (SELECT * FROM r) SELECT * FROM r;
