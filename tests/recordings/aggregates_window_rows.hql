CREATE TABLE t (id INT, p STRING, k INT, x INT, d DOUBLE, m DECIMAL(6,2), s STRING, day DATE, ts TIMESTAMP);
INSERT INTO t VALUES
  (1, 'a', NULL, NULL, NULL, NULL, 'q', NULL, NULL), (2, 'a', 1, 5, 0.5, 1.5, NULL, '2020-01-01', '2020-01-01 00:00:00'),
  (3, 'a', 1, NULL, NULL, NULL, 'b', '2020-01-02', '2020-01-01 00:00:01.5'), (4, 'a', 2, NULL, NULL, NULL, NULL, '2020-01-05', '2020-01-01 00:00:02'),
  (5, 'a', 4, 7, 2.5, 2.25, 'z', '2020-01-05', '2020-01-01 00:00:05'), (6, 'a', NULL, 7, 3.25, 3.5, 'a', NULL, NULL),
  (7, 'a', 7, -2, 9, -1, 'c', '2020-03-01', '2020-01-02 00:00:00'), (8, 'b', 3, 1, 1, 1, 'x', '2021-01-01', '2021-01-01 00:00:00'),
  (9, NULL, 2147483647, 3, -1, 0, 'y', NULL, NULL), (10, NULL, -2147483648, 4, NULL, 1, 'w', NULL, NULL);
SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, count(x) OVER w, sum(x) OVER w, max(s) OVER w, count(DISTINCT x) OVER w, sum(DISTINCT x) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY k);
SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, count(x) OVER w, sum(x) OVER w, max(s) OVER w, count(DISTINCT x) OVER w, sum(DISTINCT x) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY k DESC, s);
SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, count(x) OVER w, sum(x) OVER w, max(s) OVER w, count(DISTINCT x) OVER w, sum(DISTINCT x) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY k NULLS LAST);
SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, count(x) OVER w, sum(x) OVER w, max(s) OVER w, count(DISTINCT x) OVER w, sum(DISTINCT x) OVER w FROM t WINDOW w AS (PARTITION BY p);
SELECT id, row_number() OVER w, ntile(1) OVER w, ntile(3) OVER w, ntile(4) OVER w, ntile(20) OVER w, lag(x) OVER w, lag(s, 2, 'none') OVER w, lag(x, 0) OVER w, lead(m, 1, 9) OVER w, lead(x, 3, id) OVER w, lead(day, 100) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY id);
-- A frame of NULLs that follows a value sums to 0 and averages to NaN, where both of its ends are bounded.
SELECT id, count(*) OVER w, count(x) OVER w, sum(x) OVER w, sum(d) OVER w, sum(m) OVER w, avg(x) OVER w, avg(m) OVER w, min(x) OVER w, max(d) OVER w, min(s) OVER w, first_value(x) OVER w, last_value(x) OVER w, first_value(x, true) OVER w, last_value(s, true) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW);
SELECT id, count(*) OVER w, count(x) OVER w, sum(x) OVER w, sum(d) OVER w, sum(m) OVER w, avg(x) OVER w, avg(m) OVER w, min(x) OVER w, max(d) OVER w, min(s) OVER w, first_value(x) OVER w, last_value(x) OVER w, first_value(x, true) OVER w, last_value(s, true) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY id ROWS BETWEEN 1 PRECEDING AND 2 FOLLOWING);
SELECT id, count(*) OVER w, count(x) OVER w, sum(x) OVER w, sum(d) OVER w, sum(m) OVER w, avg(x) OVER w, avg(m) OVER w, min(x) OVER w, max(d) OVER w, min(s) OVER w, first_value(x) OVER w, last_value(x) OVER w, first_value(x, true) OVER w, last_value(s, true) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY id ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING);
SELECT id, count(*) OVER w, count(x) OVER w, sum(x) OVER w, sum(d) OVER w, sum(m) OVER w, avg(x) OVER w, avg(m) OVER w, min(x) OVER w, max(d) OVER w, min(s) OVER w, first_value(x) OVER w, last_value(x) OVER w, first_value(x, true) OVER w, last_value(s, true) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING);
SELECT id, count(*) OVER w, count(x) OVER w, sum(x) OVER w, sum(d) OVER w, sum(m) OVER w, avg(x) OVER w, avg(m) OVER w, min(x) OVER w, max(d) OVER w, min(s) OVER w, first_value(x) OVER w, last_value(x) OVER w, first_value(x, true) OVER w, last_value(s, true) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY id ROWS BETWEEN CURRENT ROW AND CURRENT ROW);
SELECT id, count(*) OVER w, count(x) OVER w, sum(x) OVER w, sum(d) OVER w, sum(m) OVER w, avg(x) OVER w, avg(m) OVER w, min(x) OVER w, max(d) OVER w, min(s) OVER w, first_value(x) OVER w, last_value(x) OVER w, first_value(x, true) OVER w, last_value(s, true) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING);
SELECT id, count(*) OVER w, count(x) OVER w, sum(x) OVER w, sum(d) OVER w, sum(m) OVER w, avg(x) OVER w, avg(m) OVER w, min(x) OVER w, max(d) OVER w, min(s) OVER w, first_value(x) OVER w, last_value(x) OVER w, first_value(x, true) OVER w, last_value(s, true) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 FOLLOWING);
SELECT id, count(*) OVER w, count(x) OVER w, sum(x) OVER w, sum(d) OVER w, sum(m) OVER w, avg(x) OVER w, avg(m) OVER w, min(x) OVER w, max(d) OVER w, min(s) OVER w, first_value(x) OVER w, last_value(x) OVER w, first_value(x, true) OVER w, last_value(s, true) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY id ROWS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING);
SELECT id, count(*) OVER w, count(x) OVER w, sum(x) OVER w, sum(d) OVER w, sum(m) OVER w, avg(x) OVER w, avg(m) OVER w, min(x) OVER w, max(d) OVER w, min(s) OVER w, first_value(x) OVER w, last_value(x) OVER w, first_value(x, true) OVER w, last_value(s, true) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY id ROWS BETWEEN 2 FOLLOWING AND UNBOUNDED FOLLOWING);
SELECT id, collect_list(s) OVER w, collect_set(x) OVER w, variance(x) OVER w, count(DISTINCT x) OVER w, percentile(x, 0.5) OVER w FROM t WINDOW w AS (PARTITION BY p ORDER BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING);
-- That depends on which other functions share the window.
SELECT id, sum(x) OVER (ORDER BY id ROWS 1 PRECEDING), sum(x) OVER (ORDER BY id) FROM t;
SELECT id, sum(x) OVER (ORDER BY id ROWS 1 PRECEDING), lag(x) OVER (ORDER BY id), rank() OVER (ORDER BY id), row_number() OVER (ORDER BY id) FROM t;
SELECT id, sum(x) OVER (ORDER BY id ROWS 1 PRECEDING), ntile(2) OVER (ORDER BY id) FROM t;
SELECT id, sum(x) OVER (ORDER BY id ROWS 1 PRECEDING), percent_rank() OVER (ORDER BY id) FROM t;
SELECT id, sum(x) OVER (ORDER BY id ROWS 1 PRECEDING), variance(x) OVER (ORDER BY id ROWS 1 PRECEDING) FROM t;
-- expect: error
SELECT ntile(0) OVER (ORDER BY id) FROM t;
-- expect: error
SELECT rank(k) OVER (ORDER BY id) FROM t;
-- expect: error
SELECT lag(x, -1) OVER (ORDER BY id) FROM t;
-- expect: error
SELECT lag(x, k) OVER (ORDER BY id) FROM t;
