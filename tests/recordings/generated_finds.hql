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
