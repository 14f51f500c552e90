CREATE TABLE t (g STRING, x INT, y DOUBLE, m DECIMAL(6,2));
INSERT INTO t VALUES ('a', 1, 2.5, 1.25), ('a', 3, 8, 2), ('a', 3, 5.1, NULL), ('a', NULL, 1, 4), ('a', 10, -4, 7.75), ('a', 6, NULL, 0),
  ('one', 4, 4, 1), ('none', NULL, NULL, NULL), ('flat x', 2, 1, 1), ('flat x', 2, 5, 2), ('flat y', 1, 0.1, 3), ('flat y', 2, 0.1, 3),
  ('far', 1000000001, 1e9, 1), ('far', 1000000002, 1000000003, 1), ('far', 1000000003, 1000000006, 1);
SELECT g, variance(x), var_samp(x), std(y), stddev_samp(y), var_pop(m), stddev(cast(x AS STRING)), covar_pop(x, y), covar_samp(x, y), corr(x, y) FROM t GROUP BY g;
SELECT g, regr_count(y, x), regr_slope(y, x), regr_intercept(y, x), regr_r2(y, x), regr_sxx(y, x), regr_syy(y, x), regr_sxy(y, x), regr_avgx(y, x), regr_avgy(m, x) FROM t GROUP BY g;
SELECT g, percentile(x, 0), percentile(x, 0.3), percentile(x, array(0.5, 1, 0.99)), percentile(x, NULL), percentile(DISTINCT x, 0.5) FROM t GROUP BY g;
SELECT g, percentile_approx(y, 0.5), percentile_approx(x, array(0.1, 0.6, 0.7, 0.99)), percentile_approx(m, 0.8, 2), histogram_numeric(x, 2), histogram_numeric(y, 100) FROM t GROUP BY g;
SELECT variance(x), corr(x, y), regr_count(x, y), percentile(x, array(0.5)), percentile_approx(y, 0.5), histogram_numeric(x, 3), ngrams(array(g), 1, 1) FROM t WHERE g = 'nobody';
-- Evenly spaced values tie for the closest pair of bins, and Hive breaks ties with a seeded generator.
SELECT histogram_numeric(p, 4), histogram_numeric(p * p % 17, 5), percentile_approx(p, array(0.25, 0.9), 7) FROM (SELECT posexplode(split(space(60), ' ')) AS (p, v)) s;
SELECT ngrams(array('z', 'y', 'a', 'b', 'c', 'q', 'z'), 1, 3), ngrams(split('it was the best of times and then came an age when no one could tell what day it is', ' '), 2, 4, 50), ngrams(array('a'), 2, 2);
SELECT ngrams(array(array('a', 'b'), array('b', 'a', 'b')), 2, 5), context_ngrams(split('i am i was i am so', ' '), array('i', NULL), 4), context_ngrams(split('i am i was i am so', ' '), array(NULL, 'i', NULL), 4);
-- expect: error
SELECT percentile(x, 1.5) FROM t;
-- expect: error NoMatchingMethodException
SELECT percentile(y, 0.5) FROM t;
-- expect: error strictly between 0 and 1
SELECT percentile_approx(y, 1.0) FROM t;
-- expect: error must be a constant
SELECT percentile_approx(y, y) FROM t;
-- expect: error
SELECT histogram_numeric(x, 1) FROM t;
-- expect: error UDFArgumentTypeException
SELECT corr(g, x) FROM t;
-- expect: error
SELECT context_ngrams(array(g), array('a'), 1) FROM t;
