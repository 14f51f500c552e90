CREATE TABLE t (g STRING, i INT, b BIGINT, f FLOAT, d DOUBLE, m DECIMAL(10,2), w DECIMAL(38,4), s STRING, c CHAR(3), ok BOOLEAN, day DATE, ts TIMESTAMP);
INSERT INTO t VALUES
  ('a', 2147483647, 9223372036854775807, 0.1, 0.1, 99999999.99, '9999999999999999999999999999999999.9999', '10', 'b', true, '2020-02-29', '9999-12-31 23:59:59.123456789'),
  ('a', 2147483647, 1, 0.2, 0.2, 99999999.99, '9999999999999999999999999999999999.9999', '9', 'ab', false, '1900-01-01', '2020-01-01 00:00:00'),
  ('b', -2147483648, 9007199254740993, 'NaN', 'NaN', -0.01, '-123456789012345678901234.5678', 'é', 'é', true, '2020-01-01', '1969-12-31 23:59:59.5'),
  ('b', 1, 2, 1.5, '-Infinity', 0.02, '1.0001', '', '', true, NULL, NULL),
  ('b', NULL, NULL, NULL, 3, -0.02, '900000000000000.0001', ' 7 ', NULL, NULL, NULL, '2001-01-01 01:02:03'),
  ('c', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (NULL, 5, -5, -1.5, 1e308, 0.05, '900000000000000.0001', '1e2', 'z', false, '0001-01-01', '2020-06-01 12:00:00'),
  (NULL, 6, -6, 2.5, 1e308, 0.1, '900000000000000.0002', '0.5', 'z', false, '9999-12-31', '2020-06-01 12:00:01');
SELECT g, count(*), count(i), count(w), count(array(i)), sum(i), sum(b), sum(f), sum(d), sum(m), sum(w), sum(s), sum(g), sum(ts) FROM t GROUP BY g;
SELECT g, avg(i), avg(b), avg(f), avg(d), avg(m), avg(w), avg(s), avg(ts), avg(1.5), sum(1.5), `$sum0`(b) FROM t GROUP BY g;
SELECT g, min(i), min(b), min(f), min(d), min(m), min(w), min(s), min(c), min(ok), min(day), min(ts), min(cast(s AS BINARY)) FROM t GROUP BY g;
SELECT g, max(i), max(b), max(f), max(d), max(m), max(w), max(s), max(c), max(ok), max(day), max(ts), max(cast(s AS BINARY)) FROM t GROUP BY g;
SELECT min(f), max(f), min(d), max(d), min(s), max(s), min(ok), max(ok), min(w), max(ts), max(NULL), min('k'), sum(b), sum(m), avg(m) FROM t;
SELECT g, min(array(i, 1)), max(array(s, g)), min(struct(ok, i)), max(named_struct('d', day, 'm', m)) FROM t GROUP BY g;
SELECT count(*), sum(i), sum(m), sum(w), avg(m), avg(i), min(s), max(m), min(ok), max(array(i)), max(ts), `$sum0`(b) FROM t WHERE g = 'none';
SELECT g, count(DISTINCT i), count(DISTINCT i, ok), sum(DISTINCT i), avg(DISTINCT m), size(collect_set(m)), size(collect_list(d)) FROM t GROUP BY g;
SELECT collect_list(c), collect_set(ok), collect_set(day), collect_set(map('k', nvl(g, ''))), collect_set(array(1, i)), collect_list(NULL) FROM t;
-- expect: error UDFArgumentTypeException
SELECT sum(ok) FROM t;
-- expect: error UDFArgumentTypeException
SELECT avg(day) FROM t;
-- expect: error UDFArgumentTypeException
SELECT sum(NULL) FROM t;
-- expect: error UDFArgumentTypeException
SELECT sum(i, i) FROM t;
-- expect: error Cannot support comparison of map
SELECT max(array(map(1, 2))) FROM t;
