CREATE TABLE pairs (t TINYINT, i INT, b BIGINT, f FLOAT, d DOUBLE, m DECIMAL(7,2), w DECIMAL(38,18), c CHAR(4), s STRING);
INSERT INTO pairs VALUES
  (127, 2147483647, 9007199254740993, 1.1, 'NaN', 99999.99, '99999999999999999999.999999999999999999', 'ab', 'ab '),
  (-128, -2147483648, '-9223372036854775808', -2.5, '-0.0', -2.5, '-12345678901.123456789', '', '-2.5'),
  (7, -1, -1, 7, 7, 0.05, '0.000000000000000005', '7', '7'),
  (0, 0, 0, 0, 0, 0, 0, 'x', 'x'),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
SELECT t + t, t * t, -t, i - 1, i * i, b + b, i % -1, i % 7, b % i, i DIV -1, b DIV 7, pmod(t, 100Y), pmod(i, 2147483647), pmod(f, -2), f % d, d / f, s + 1 FROM pairs;
SELECT m + w, m - i, m * m, m * w, w * w, m / w, w / m, i / m, w % m, m % 0.3, pmod(m, 0.3), -w, m * (1 - m) * (1 + m), b * m, m * f FROM pairs;
SELECT t & i, b | 1, t ^ t, ~b, shiftleft(t, 25), shiftleft(i, 33), shiftright(b, i), shiftrightunsigned(i, 1), shiftrightunsigned(b, -1) FROM pairs;
SELECT d = d, d > 1e308, d <= f, d = 0, d <=> f, f = 1.1, f = 1.1D, f + 0 = 1.1D, b = '9007199254740992', b + 0 = '9007199254740992', m = s, m < w, c = 'ab ', c = s, t = true FROM pairs;
SELECT i IN (0, -1), i IN (1, 2, 3, 4, 5, -1), i IN (1, 2, 3, 4, NULL, -1), i IN (t, b), i IN ('-1', '0.0'), m IN (1, 2, 3, 4, 0.05), s IN (7, 'a', 'b', 'c', 'x'), c IN ('ab'),
  (t, s) IN ((7, '7'), (0, 'y')), (t, s) IN ((1, 'a'), (2, 'b'), (3, 'c'), (4, 'd'), (0, 'x')), array(i) IN (array(0)) FROM pairs;
SELECT m BETWEEN 0.05 AND 0.07, i BETWEEN -1.5 AND '0', i BETWEEN NULL AND -5, i BETWEEN 0 AND NULL, s BETWEEN 'a' AND 'b', d NOT BETWEEN 0 AND 7 FROM pairs;
SELECT greatest(t, m), least(i, s), greatest(d, f), least(c, s), greatest(w, m, 1), greatest(s, NULL), coalesce(m, i, 0), nvl(i, 'none'), if(i < 0, m, w), if(t > 0, 'up', 'down') FROM pairs;
SELECT CASE t WHEN 0 THEN 'zero' WHEN i + 8 THEN s END, CASE WHEN i = 0 THEN 0 WHEN b DIV i > 1 THEN m ELSE -m END, CASE WHEN t > 0 THEN array(t) END, t <> 0 AND 14 DIV t = 2 FROM pairs;
SELECT nullif(1, 1.0), nullif('a', 'b'), nullif(2, NULL), 1 = DATE '2020-01-01', coalesce(struct(1), struct(1L));
-- expect: error / by zero
SELECT i DIV t FROM pairs;
-- expect: error [Error 10014]
SELECT 1 DIV 0;
-- expect: error [Error 10014]
SELECT 1.5 DIV 1;
-- expect: error [Error 10016]
SELECT array(1) = array(1);
-- expect: error The arguments for IN should be the same type
SELECT i IN (true) FROM pairs;
-- expect: error [Error 10016]
SELECT coalesce(i, c) FROM pairs;
-- expect: error [Error 10016]
SELECT nullif(1, 'a');
SET hive.compat=latest;
SELECT t / i, i / 3 FROM pairs;
SET hive.compat=0.12;
SELECT cast(1.5 AS DECIMAL(5,2)), 0.07 * 100, m * cast(2.5 AS DECIMAL(18,4)), w = cast(i AS DECIMAL(38,0)), w BETWEEN cast(i AS DECIMAL(38,0)) AND 0 FROM pairs;
SELECT cast(1.5 AS DECIMAL(5,2)), t FROM pairs ORDER BY t;
SELECT m, t FROM pairs WHERE m = 0;
