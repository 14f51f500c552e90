CREATE TABLE maps (id INT, m MAP<STRING, INT>);
INSERT INTO maps SELECT 1, map('a', 1, 'b', 2) UNION ALL SELECT 2, map('b', 2, 'a', 1) UNION ALL SELECT 3, map('a', 2, 'b', 1);
SELECT count(*) FROM maps GROUP BY m;
SELECT count(*) FROM maps GROUP BY array(m);
SELECT count(DISTINCT m), size(collect_set(m)) FROM maps;
-- expect: error [Error 10014]
SELECT array_contains(array(m), m) FROM maps;
