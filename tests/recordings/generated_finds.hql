-- The smallest case of each difference that the generator found.
CREATE TABLE t (n INT, s STRING, b BOOLEAN);
INSERT INTO t VALUES (-1, NULL, NULL);
SELECT sha2('a', 1), rpad('a', n, ''), lpad('a', -1, ''), assert_true(n), assert_true('a') FROM t;
SELECT reflect('java.lang.String', 'valueOf', b) FROM t;
SELECT cast(INTERVAL '1' DAY AS VARCHAR(30)), concat('', INTERVAL '1' MONTH), INTERVAL (1.5) SECOND;
-- expect: error
SELECT cast(INTERVAL '1' DAY AS STRING);
-- expect: error [Error 10016]
SELECT INTERVAL (1.5D) SECOND;
-- expect: error [Error 10014]
SELECT from_unixtime(1S, 'yyyy');
-- expect: error [Error 10016]
SELECT date_add('2020-01-01', array(1));
-- expect: error [Error 10016]
SELECT date_sub(array(1), 1);
-- expect: error [Error 10016]
SELECT datediff(array(1), '2020-01-01');
-- expect: error [Error 10014]
SELECT to_date(array(1));
SELECT greatest(DATE '2020-01-01', 3);
SELECT format_number(cast(s AS DOUBLE), -2) FROM t;
-- expect: error
SELECT /*+ BROADCAST(t) */ n FROM t;
SELECT rpad(s, -2, 'x'), INTERVAL (cast(n AS DECIMAL(5,0))) DAY FROM t;
CREATE TABLE texts (v VARCHAR(3), w VARCHAR(5), c CHAR(2), d CHAR(4));
INSERT INTO texts VALUES (NULL, 'ab', 'a', 'a');
SELECT nvl(v, w), coalesce(c, d), if(v = w, v, w), CASE c WHEN d THEN c ELSE d END, array(v, w), map(1, c, 2, d) FROM texts;
SELECT c IN (d), greatest(c, d), least(w, v), nvl(v, v) FROM texts;
