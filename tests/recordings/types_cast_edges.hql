CREATE TABLE texts (s STRING);
INSERT INTO texts VALUES (''), ('7'), (' 7 '), ('+3'), ('-.5'), ('7.'), ('.'), ('-'), ('1e2'), ('1E+2'), ('1e'), ('1.5d'), ('2F'), ('0x1F'), ('0x1p3'),
  ('NaN'), ('nan'), ('-Infinity'), ('inf'), ('127'), ('128'), ('-128'), ('000000000000000000000012'), ('9223372036854775807'),
  ('9223372036854775808'), ('-9223372036854775808'), ('99.995'), ('0.004999999999999999999999'), ('1,000'), ('1e400'), ('-.'), (NULL);
SELECT s, cast(s AS TINYINT), cast(s AS INT), cast(s AS BIGINT), cast(s AS FLOAT), cast(s AS DOUBLE) FROM texts;
SELECT s, cast(s AS DECIMAL(4,2)), cast(s AS DECIMAL(38,18)), cast(s AS DECIMAL(38,0)), cast(s AS CHAR(3)), cast(s AS VARCHAR(2)) FROM texts;

CREATE TABLE doubles (d DOUBLE);
INSERT INTO doubles VALUES (0), ('-0.0'), (1.005), (-2.5), (0.001), (0.00099), (9999999.5), (1e7), (2e23), (1e23), (5.684341886080802e-14),
  (1234567890123456789), (3e9), (-3e9), (1e19), (300.7), (0.30000000000000004), ('NaN'), ('-Infinity'), (123456789012), (NULL);
SELECT concat(d, '|'), concat(cast(d AS FLOAT), '|'), cast(d AS TINYINT), cast(d AS INT), cast(d AS BIGINT), cast(d AS BOOLEAN) FROM doubles;
SELECT d, cast(d AS DECIMAL(5,2)), cast(d AS DECIMAL(38,18)), cast(cast(d AS FLOAT) AS DECIMAL(20,8)) FROM doubles;

CREATE TABLE wide (w DECIMAL(38,18));
INSERT INTO wide VALUES ('0'), ('-2.5'), ('127.9'), ('128'), ('0.000000000000000005'), ('99999999999999999999.999999999999999999'), ('-12345678901.123456789'), (NULL);
SELECT w, cast(w AS STRING), cast(w AS TINYINT), cast(w AS BIGINT), cast(w AS DOUBLE), cast(w AS FLOAT), cast(w AS BOOLEAN), cast(w AS DECIMAL(20,0)), array(w) FROM wide;

SELECT cast(1500 AS TIMESTAMP), cast(1.5 AS TIMESTAMP), cast(-1.25D AS TIMESTAMP), cast(cast(1.1 AS FLOAT) AS TIMESTAMP), cast(1.0000000019 AS TIMESTAMP), cast(true AS TIMESTAMP), cast(DATE '2020-01-02' AS INT);
SELECT cast(t AS BIGINT), cast(t AS DOUBLE), cast(t AS DECIMAL(12,1)), cast(t AS BOOLEAN) FROM (SELECT TIMESTAMP '1969-12-31 15:59:58.25' AS t) one;
SET hive.int.timestamp.conversion.in.seconds=true;
SELECT cast(1500 AS TIMESTAMP);
SELECT cast(cast('a' AS CHAR(3)) AS BINARY), cast(cast('日本語' AS BINARY) AS VARCHAR(2)), cast(true AS CHAR(5)), cast(1.50 AS VARCHAR(9));
SELECT array(cast('a' AS CHAR(3))), map(1, 'a"\\\t\u0001'), map(NULL, 1), create_union(1, 1, 'a'), named_struct('a', cast('NaN' AS DOUBLE), 'b', array(DATE '2020-01-01', NULL));

SELECT 99999999999999999999, 1., 00.10, 0.0, 100.0, 1e2BD, 1e-2BD, 1.123456789012345678901234567890123456789012, 1234567890123456789012345678901234567890, -2147483648;
-- expect: error [Error 10029]
SELECT 128Y;
-- expect: error [Error 10029]
SELECT 1.5bd;
-- expect: error Unable to convert time literal
SELECT TIMESTAMP '2020-01-02';
