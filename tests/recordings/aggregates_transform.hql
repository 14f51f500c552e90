CREATE TABLE t (k INT, d DOUBLE, m DECIMAL(5,2), s STRING);
INSERT INTO t VALUES (1, NULL, NULL, NULL), (2, 0.1, 1.5, 'b c'), (3, 1e10, -2, '');
SELECT TRANSFORM(k, d, m, array(k, 2), map('a', s), named_struct('a', s), s, k > 1) USING 'cat' AS (a, b, c, d, e, f, g, h) FROM t;
SELECT TRANSFORM(k, d, m) USING 'cat' FROM t;
SELECT TRANSFORM(k) USING 'cat' FROM t;
SELECT TRANSFORM(k, d, m) USING 'cat' AS a, b FROM t;
SELECT TRANSFORM(k, s, m) USING 'cat' AS (a BIGINT, b INT, c DECIMAL(3,1), d STRING) FROM t;
SELECT TRANSFORM('x\ty\nz\\') USING 'cat' AS a, b FROM t WHERE k = 1;
SELECT TRANSFORM(k, s) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' USING 'cat' AS line FROM t;
SELECT TRANSFORM(k, array(k, 2), map('a', 1)) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' USING 'tr \002\003 ;=' AS line FROM t;
SELECT TRANSFORM(k, array(k, 2)) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' COLLECTION ITEMS TERMINATED BY '|' USING 'cat'
  AS (a INT, b ARRAY<INT>) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' COLLECTION ITEMS TERMINATED BY '|' FROM t;
SELECT TRANSFORM(k, s) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' USING 'cat'
  AS a, b ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' FROM t;
SELECT TRANSFORM(s) USING 'sed "s/b c/$HOME  | x/"' AS a FROM t;
SELECT TRANSFORM(k) USING 'wc -l' AS n FROM t WHERE k > 100;
FROM (FROM t MAP k % 2, k USING 'cat' AS parity, k CLUSTER BY parity) mapped REDUCE parity USING 'uniq' AS parity;
SET hive.transform.escape.input=true;
SELECT TRANSFORM('x\ty\nz\\w', k) USING 'cat' AS a, b FROM t WHERE k = 1;
SET hive.transform.escape.input=false;
-- expect: error
SELECT TRANSFORM(k) USING 'false' AS a FROM t;
-- expect: error
SELECT TRANSFORM(k) USING 'no_such_program' AS a FROM t;
