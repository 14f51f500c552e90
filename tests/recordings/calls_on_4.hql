-- Calls whose types, refusals or values changed after Hive 2.3.
CREATE TABLE p (s STRING, d DATE, ts TIMESTAMP, tiny TINYINT, b BOOLEAN, c CHAR(4), wide CHAR(12), v VARCHAR(5), clock STRING) STORED AS ORC;
INSERT INTO p VALUES ('planet', '2023-02-28', '2023-02-28 10:00:00', 2, true, 'ab', 'cd', 'ef', '12:30:45.500');
SELECT nvl(c, wide), if(b, c, wide), coalesce(NULL, v, CAST(s AS VARCHAR(20))), array(c, wide), nvl(c, v) FROM p;
SELECT CASE WHEN b THEN v ELSE CAST(s AS VARCHAR(9)) END, c IN (wide, c), CASE c WHEN wide THEN 1 ELSE 0 END FROM p;
SELECT date_format(ts, CAST('yyyy' AS CHAR(6))), add_months(d, 1, CAST('yyyy' AS CHAR(6))), 1 FROM p;
SELECT floor_day(NULL) FROM p;
SELECT hour(NULL) FROM p;
SELECT add_months(NULL, 1) FROM p;
SELECT year(NULL), add_months(d, NULL) FROM p;
SELECT date_format(clock, 'HH:mm'), substr(CAST(CAST(clock AS TIMESTAMP) AS STRING), 12), ts < clock, hour(clock) FROM p;
SELECT CAST(CAST(clock AS TIMESTAMP) AS DATE) >= date_sub(current_date, 1), date_add(clock, 1) FROM p;
-- expect: error
SELECT substr(s, tiny) FROM p;
-- expect: error
SELECT substr(s, tiny, tiny) FROM p;
SELECT substr(s, tiny, 2), substr(s, 2, tiny) FROM p;
SELECT d IN (tiny), d IN (tiny, d), ts IN (tiny) FROM p;
-- expect: error
SELECT b AND d FROM p;
-- expect: error
SELECT NOT ts FROM p;
-- expect: error
SELECT trunc(array(1), 'YY') FROM p;
-- expect: error
SELECT CAST(array(1) AS TIMESTAMP) FROM p;
-- expect: error
SELECT json_read(s, 1) FROM p;
SELECT hour('12:30'), hour('12:30:45.5'), hour('12:30:45.123456'), hour('1:02:03') FROM p;
-- expect: error
SELECT upper(array(s)) FROM p;
SELECT array_join(array(1, NULL, 2), 2.50, b), array_join(array(1, 2), c) FROM p;
CREATE TABLE maps (m MAP<STRING, INT>) STORED AS ORC;
INSERT INTO maps SELECT map('k', tiny, 'j', 1, 'z', 3, 'a', 4) FROM p;
SELECT m, map_keys(m) FROM maps;
