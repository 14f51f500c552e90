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
CREATE TABLE pairs (s STRING, comma STRING, charset STRING, d DATE);
INSERT INTO pairs VALUES ('zz:1,b:2,a:3,k9:4', ',', 'US-ASCII', '2023-11-05');
SELECT str_to_map('zz:1,b:2,a:3,k9:4'), str_to_map('数据仓库 Hive', ''), str_to_map('a0bcdefghijkl', '');
SELECT str_to_map(s), str_to_map('zz:1,b:2,a:3,k9:4', comma), struct(comma, map('zz', 1, 'b', 2, 'a', 3)) FROM pairs;
SELECT (TIMESTAMP '2023-11-05 00:30:00' + INTERVAL '1' HOUR) - TIMESTAMP '2023-11-05 00:30:00',
  unix_timestamp(cast(1699173000.0 AS TIMESTAMP)), TIMESTAMP '2023-11-05 00:30:00' + INTERVAL '1' HOUR + INTERVAL '1' HOUR;
SELECT (d + INTERVAL '90' MINUTE) - d, cast(d + INTERVAL '90' MINUTE AS BIGINT) FROM pairs;
SELECT hex(unhex('-1')), hex(unhex('+f-f')), unhex('-12'), hex(unhex('1-2')), unhex('1-'), unhex('eda080'), unhex('eda041edbf');
SELECT mask('Ab1-', 3Y, 2.5, true), mask_first_n('abcdef', ''), mask_first_n('abcdef', 2.0), mask('Ab', array(1), map(1, 2));
SELECT encode('数a', charset), decode(unhex('ff61'), charset), encode(cast(NULL AS STRING), comma) FROM pairs;
SELECT elt(cast(1.0 AS TIMESTAMP), 'a'), locate('a', 'aa', cast(2.0 AS TIMESTAMP)), from_utc_timestamp(d, INTERVAL '1' DAY) FROM pairs;
SELECT reflect('java.lang.Math', 'round', -2.5D), reflect('java.lang.Math', 'round', cast('NaN' AS FLOAT)),
  reflect('java.lang.Math', 'abs', -2147483647 - 1), reflect('java.lang.Integer', 'toHexString', -1),
  reflect('java.lang.Long', 'toBinaryString', -2L), reflect('java.lang.Math', 'sqrt', -1D);
-- expect: error
SELECT INTERVAL (9223372036854775807) SECOND;
-- expect: error
SELECT INTERVAL (NULL) SECOND;
-- expect: error
SELECT INTERVAL (cast(NULL AS INT)) DAY;
-- expect: error
SELECT INTERVAL (' 7 ') SECOND;
SELECT INTERVAL (-2147483647 - 1) SECOND, INTERVAL ('1700000000') DAY, INTERVAL ('1e3') SECOND;
SELECT unix_timestamp('2023-03-12', 'YYYY-ww-u'), unix_timestamp('2023-03-14', 'YYYY-ww-u'), unix_timestamp('2023-03-0', 'YYYY-ww-u'),
  unix_timestamp('2023-03-12', 'yyyy-ww-u');
-- expect: error [Error 10014]
SELECT trunc('2020-01-01', NULL);
SELECT regexp_extract(s, '(', 1), regexp_replace(s, '(', ''), str_to_map(s, '('), from_unixtime(cast(s AS INT), 'b') FROM t;
-- expect: error
SELECT encode(s, 'nothing') FROM t;
-- expect: error
SELECT s RLIKE '(' FROM t;
-- expect: error
SELECT split(s, '(') FROM t;
-- expect: error
SELECT format_number(cast(s AS DOUBLE), '#.#.#') FROM t;
-- expect: error [Error 10016]
SELECT format_number(1.5D, s) FROM t;
-- expect: error [Error 10016]
SELECT trunc(n, n / 2) FROM t;
-- expect: error [Error 10014]
SELECT trunc(n, 1.5) FROM t;
-- expect: error [Error 10014]
SELECT trunc(n, cast(NULL AS INT)) FROM t;
SELECT trunc(n * 1.25D, 1.0) FROM t;
-- expect: error
SELECT least(d, 1.5D, 2) FROM pairs;
-- expect: error
SELECT assert_true(cast(comma AS VARCHAR(5))) FROM pairs;
SELECT CASE sqrt(n) WHEN sqrt(n) THEN 'same' ELSE 'not' END, nullif(cast('NaN' AS DOUBLE), cast('NaN' AS DOUBLE)),
  CASE cast('NaN' AS FLOAT) WHEN cast('NaN' AS FLOAT) THEN 1 END, CASE n * 0D WHEN 0D THEN 1 END FROM t;
SELECT substr(NULL, -1), substr(NULL, 1, 2);
-- expect: error [Error 10016]
SELECT s BETWEEN INTERVAL '1' DAY AND array('a') FROM t;
SELECT mask_last_n('abcdef', coalesce(current_database(), s)), mask('Ab', coalesce('q', s)) FROM t;
-- expect: error [Error 10016]
SELECT date_sub(2.5D, array(n)) FROM t;
-- expect: error [Error 10016]
SELECT date_add(true, map(n, n)) FROM t;
SELECT assert_true(-1.5D), assert_true(0.5), assert_true(4294967296D), assert_true(2Y);
-- expect: error
SELECT assert_true(0.5D);
-- expect: error
SELECT assert_true(4294967296L);
-- expect: error
SELECT assert_true(cast('NaN' AS FLOAT));
-- expect: error [Error 10014]
SELECT round(1.5D, 2147483648);
-- expect: error [Error 10014]
SELECT bround(n, -2147483649) FROM t;
-- expect: error [Error 10032]
SELECT map(TIMESTAMP '2024-01-31 00:00:00', 1)[DATE '2024-01-31'];
SELECT map(sqrt(n), 1)[sqrt(n)], map(DATE '2024-01-31', 1)[DATE '2024-01-31'] FROM t;
SELECT year(cast(1.7e12 AS TIMESTAMP)), cast(cast(cast(1.7e12 AS FLOAT) AS TIMESTAMP) AS BIGINT),
  cast(cast(-9.007199254740992E15 AS TIMESTAMP) AS BIGINT);
CREATE TABLE narrow (i INT, b BIGINT, f FLOAT, c CHAR(4));
INSERT INTO narrow VALUES (7, 9007199254740993, -0.1, 'a'), (NULL, NULL, 0.1, '');
SELECT i = 'x', '' = i, i <> 'x', NOT (i = ''), i <=> 'x', i = ' 7', i = '+7.0', i = '7L', i = '07.0', i = '0X7', f = 'x',
  f = ' 0.1', i = concat('x', ''), i + 1 = 'x' FROM narrow;
SELECT if(i = '', 0, i), count(*) FROM narrow GROUP BY if(i = '', 0, i);
-- expect: error [Error 10025]
SELECT i = 'x' FROM narrow GROUP BY b;
SELECT f = 0.1D, f = -0.1D, f = -0.1, f = cast(0.1 AS DOUBLE), f = concat('0', '.1'), b = '9007199254740992',
  b = concat('9007199254740992', ''), c = 'a ', c = concat('a', ' '), c = cast('a ' AS STRING), c <> space(1) FROM narrow;
SELECT split('a b', cast(' ' AS CHAR(1))), split('a,b, c', cast(',' AS CHAR(2))), split(c, ' '), '2' RLIKE cast('2' AS CHAR(2)),
  substring_index('a,b, c', cast(',' AS CHAR(2)), 1), next_day('2024-01-01', cast('MO' AS CHAR(4))) FROM narrow;
SELECT printf('%1$tH %1$tI %1$tk %1$tl %1$tM %1$tS %1$tL %1$tN %1$tp %1$tz %1$tZ %1$ts %1$tQ %1$tB %1$tb %1$th', moment),
  printf('%1$tA %1$ta %1$tC %1$tY %1$ty %1$tj %1$tm %1$td %1$te %1$tR %1$tT %1$tr %1$tD %1$tF %1$Tc %1$-6te|', moment)
FROM (SELECT explode(array(TIMESTAMP '2024-03-05 00:07:09.012345678', TIMESTAMP '1969-07-20 13:07:09.5', NULL)) AS moment) m;
SELECT printf('%1$tc %1$tL %1$ts', 1700000000123L), printf('%1$tc %1$tL %1$ts', -1500L);
-- expect: error
SELECT printf('%tq', NULL);
SELECT split('a31b1c', unhex('31')), split('a31b1c', encode(substr('1', length(c)), 'UTF-8')), split('atruebTRUEc', true),
  split('atruebTRUEc', i = 7), split('ba c', c), 'a' RLIKE c, substring_index('ba c', c, 1) FROM narrow WHERE b > 0;
SELECT variance(c), stddev(c), var_samp(cast(c AS STRING)) FROM narrow;
-- expect: error
SELECT var_samp(c) FROM narrow;
-- expect: error
SELECT stddev_samp(cast(c AS VARCHAR(3))) FROM narrow;
SELECT lag('a', 1, INTERVAL '1' DAY) OVER ();
-- expect: error
SELECT lag(i, 1, DATE '2024-01-31') OVER () FROM narrow;
SELECT stack(2, NULL, 1, NULL, 2);
SELECT zone, unix_timestamp(concat('2024-01-15 10:00 ', zone), 'yyyy-MM-dd HH:mm z')
FROM (SELECT explode(split('SGT,AEST,aedt,NZDT,MSK,WIB,WITA,BRT,IST,BST,CST,CDT,WET,CEST,Z,Japan Standard Time,Nepal Time,XYZ', ',')) AS zone) z;
SELECT INTERVAL (cast('2' AS CHAR(1))) DAY, INTERVAL (cast(i AS CHAR(3))) DAY FROM narrow;
-- expect: error
SELECT INTERVAL (cast('2' AS CHAR(3))) SECOND;
SELECT months_between('2024-03-20', '2023-01-21', false), months_between('2024-03-20', '2023-01-21', true),
  months_between('2024-03-20', '2023-01-21', NULL), months_between('2024-03-20', '2023-01-21', i = 0), coalesce() FROM narrow;
-- expect: error [Error 10016]
SELECT months_between('2024-03-20', '2023-01-21', 'false');
-- expect: error [Error 10014]
SELECT array_contains(array(1));
-- expect: error [Error 10014]
SELECT ceil(1.5, 1);
-- expect: error [Error 10014]
SELECT pi(1);
-- expect: error [Error 10014]
SELECT hex();
-- expect: error [Error 10014]
SELECT pmod(1);
-- expect: error [Error 10014]
SELECT negative(1, 1);
-- expect: error [Error 10014]
SELECT pow(2);
-- expect: error [Error 10014]
SELECT trunc(1, 1, 1);
-- expect: error Schema of both sides of union should match
SELECT array(1) AS x UNION ALL SELECT NULL;
SELECT array(1) AS x UNION ALL SELECT if(FALSE, array(0), NULL);
CREATE TABLE keyed AS SELECT stack(3, 1, 'a', true, 2, 'a', false, 2, 'b', true) AS (id, name, flag);
SELECT a.id, b.name FROM keyed a JOIN keyed b ON (a.id, a.name) = (b.id, b.name);
SELECT a.id, b.id FROM keyed a LEFT JOIN keyed b ON a.id > 0 AND array(a.id + 1) <=> array(b.id);
SELECT id FROM keyed a WHERE array(a.name) IN (SELECT array(name) FROM keyed WHERE id = 1);
SELECT a.id, b.id FROM keyed a JOIN keyed b ON a.flag = b.id OR a.id = 9;
-- expect: error [Error 10016]
SELECT a.id FROM keyed a JOIN keyed b ON array(a.id) = array(b.id) OR a.id = 1;
-- expect: error Cannot do equality join on different types
SELECT a.id FROM keyed a JOIN keyed b ON a.flag = b.id;
-- expect: error Cannot do equality join on different types
SELECT id FROM keyed a WHERE a.flag IN (SELECT id FROM keyed);
-- expect: error is not a comparable expression
SELECT row_number() OVER (PARTITION BY array(map(id, name))) FROM keyed;
-- expect: error Primitive type BINARY not supported
SELECT count(*) OVER (ORDER BY unhex(name)) FROM keyed;
-- expect: error Primitive type VOID not supported
SELECT count(*) OVER (ORDER BY NULL) FROM keyed;
SELECT months_between('0000-00-00', '2023-01-02'), months_between('0001-03-01', '0000-02-01');
-- expect: error
SELECT greatest(unhex(name), NULL) FROM keyed;
SELECT array(1, 2)[1] * cast(id AS DECIMAL(10,2)), (struct(2).col1 + 1) * cast(id AS DECIMAL(10,2)),
  size(array(1, 2)) * cast(id AS DECIMAL(10,2)), array(1, 2)[1] * 1.5, mask('Ab', array('q')[0]) FROM keyed;
-- expect: error [Error 10016]
SELECT round(1.25, array(1)[0]);
SELECT date_format(d, f), round(x / 3, a), a * b, cast(x AS DECIMAL(10,2)) * a, a = 'x', a, b
FROM (SELECT d, f, a, s.b, x FROM (SELECT '2024-01-31' AS d, 'yyyy' AS f, 1 + 1 AS a, 1.50 AS b, id AS x FROM keyed) s WHERE x > 0) t
WHERE round(x / 3, a) < 0.5;
-- expect: error [Error 10016]
SELECT round(id / 3, a) FROM keyed JOIN (SELECT 2 AS a) p;
-- expect: error [Error 10016]
SELECT round(x / 3, a), rank() OVER (ORDER BY x) FROM (SELECT 2 AS a, id AS x FROM keyed) t;
SELECT x + a, sum(x * a) FROM (SELECT 2 AS a, id AS x FROM keyed) t GROUP BY x + a;
-- expect: error [Error 10016]
SELECT round(1.25, a) FROM (SELECT * FROM (SELECT 1 AS a) s) t;
SELECT stack(n, 1, 2) FROM (SELECT 2 AS n) t;
-- expect: error [Error 10014]
SELECT substr(NULL, 1Y);
SELECT a, max(b), count(DISTINCT b) FROM (SELECT id AS a, id AS b FROM keyed) t GROUP BY a WITH ROLLUP;
SELECT a, b, grouping__id, count(*) FROM (SELECT max(id) AS a, max(id) AS b FROM keyed) t GROUP BY a, b WITH CUBE;
SELECT DISTINCT id AS a, id AS b FROM keyed ORDER BY b;
-- expect: error [Error 10025]
SELECT a, b FROM (SELECT id AS a, id AS b FROM keyed) t GROUP BY a;
-- expect: error
SELECT greatest(date_add('2024-01-31', id), id, DATE '2024-01-31') FROM keyed;
-- expect: error
SELECT greatest(date_add('2024-01-31', id), NULL, id) FROM keyed;
SELECT mask(date_add('9999-12-31', 40 * id)), mask(date_add('9999-12-31', 40 * id), 'X', 'x', 'n', -1, 1, -1, -1, 100),
  mask(date_add('2024-01-29', id), 'X', 'x', 'n', -1, 1, -1, 1, -1) FROM keyed;
SELECT p, locate('a', 'banana', p), locate('a', 'banana', cast(p AS VARCHAR(5))), locate('', 'a', cast(p AS CHAR(5))),
  elt(p, 'a', 'b'), elt(cast(p AS VARCHAR(5)), 'a', 'b'), elt(cast(p AS CHAR(5)), 'a', 'b'), elt(cast('1.5' AS VARCHAR(5)), 'a')
FROM (SELECT explode(array('1', '1.7', '2.', '+2', ' 2', '2 ', '-1', 'x', '', NULL)) AS p) t;
-- expect: error [Error 10014]
SELECT shiftrightunsigned(NULL, 1Y);
-- expect: error [Error 10014]
SELECT shiftleft(NULL, 1S);
SELECT xpath('<a>', 1e10), xpath('<a/>', 'a['), xpath_string('<a/>', '1e-2'), xpath_string('<a><b>x</b></a>', 'a/b[1e0]'),
  xpath_string('<a/>', '1.2.3'), xpath_string('<a/>', 'nothing(1)'), xpath_string('<a>1e3</a>', 'a[. = "1e3"]'), xpath_string('<a><b1e>x</b1e></a>', 'a/b1e');
-- expect: error [Error 10014]
SELECT xpath_double('<a/>', '1e3 + 1');
-- expect: error [Error 10014]
SELECT xpath_boolean('<a/>', 'a[');
SELECT sq_count_check(id - id), sq_count_check('1', array(1)), sq_count_check(true), if(id > 99, cardinality_violation(id), 0) FROM keyed;
-- expect: error more than one row
SELECT sq_count_check(id + 2) FROM keyed;
-- expect: error Cardinality Violation in Merge statement: 1,null
SELECT cardinality_violation(id, NULL) FROM keyed WHERE id = 1;
-- expect: error returning zero result
SELECT sq_count_check(id - id, 'in') FROM keyed;
SELECT str_to_map('abc', '.', '('), str_to_map(',', ',', '('), str_to_map(s, '.', '(') FROM (SELECT explode(array('abc', NULL)) s) t;
