-- Arrays, maps and structs as the keys of joins, and in the correlation of subqueries.
CREATE TABLE a STORED AS ORC AS
SELECT 1 id, map('a', 1, 'b', 2) m, array(1, 2) r, named_struct('x', 1, 'tags', map('k', 'v')) s
UNION ALL SELECT 2, map('c', 1), array(3), named_struct('x', 2, 'tags', map('k', 'v'))
UNION ALL SELECT 4, map('c', 2), array(2, 1), named_struct('x', 1, 'tags', map('k', 'w'));
CREATE TABLE b STORED AS ORC AS
SELECT 1 id, map('b', 2, 'a', 1) m, array(1, 2) r, named_struct('x', 1, 'tags', map('k', 'v')) s
UNION ALL SELECT 3, map('c', 1), array(4), named_struct('x', 3, 'tags', map('k', 'v'))
UNION ALL SELECT 5, map('c', 1, 'd', 1), array(1, 2), named_struct('x', 2, 'tags', map('k', 'v'));
SELECT a.id, b.id FROM a JOIN b ON a.m = b.m;
SELECT a.id, b.id FROM a LEFT JOIN b ON a.m = b.m;
SELECT a.id, b.id FROM a FULL JOIN b ON a.m = b.m;
SELECT a.id, b.id FROM a JOIN b ON a.m = b.m AND a.id = b.id;
SELECT a.id, b.id FROM a JOIN b ON a.s = b.s;
SELECT id FROM a WHERE a.m IN (SELECT m FROM b);
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE a.r = b.r);
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE a.m = b.m);
SELECT id FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.s = a.s);
SELECT id FROM a WHERE a.id IN (SELECT b.id FROM b WHERE a.r = b.r);
-- expect: error [Error 10016]
SELECT a.id FROM a, b WHERE a.r = b.r;
-- expect: error [Error 10016]
SELECT id FROM a WHERE EXISTS (SELECT 1 FROM b WHERE a.id = b.id AND b.r = b.r);
SET hive.auto.convert.join = false;
SELECT a.id, b.id FROM a JOIN b ON a.m = b.m;
SELECT a.id, b.id FROM a JOIN b ON a.s = b.s;
SET mapreduce.job.reduces = 3;
SELECT a.id, b.id FROM a FULL JOIN b ON a.m = b.m;
