CREATE TABLE a (k INT, v INT, s STRING);
CREATE TABLE b (k INT, w INT);
INSERT INTO a VALUES (1, 10, 'x'), (1, 20, 'y'), (2, NULL, 'x'), (NULL, 40, NULL), (3, 50, ''), (4, 5, 'z');
INSERT INTO b VALUES (1, 10), (1, NULL), (2, 7), (NULL, 40), (4, 6), (4, 5);
SELECT * FROM a WHERE v IN (SELECT w FROM b);
SELECT * FROM a WHERE v NOT IN (SELECT w FROM b);
SELECT * FROM a WHERE v > 0 AND v NOT IN (SELECT w FROM b WHERE w > 6);
SELECT * FROM a WHERE a.v IN (SELECT b.w FROM b WHERE b.k = a.k);
SELECT * FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.k = a.k AND b.w > 6);
SELECT * FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE b.k = a.k);
SELECT a.k, count(*) FROM a GROUP BY a.k HAVING count(*) IN (SELECT b.k FROM b);
SELECT * FROM a WHERE a.v IN (SELECT min(b.w) FROM b WHERE b.k = a.k);
-- expect: error
SELECT * FROM a WHERE v IN (SELECT k, w FROM b);
