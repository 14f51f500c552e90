-- The rows in each reducer's file. tests/plans holds EXPLAIN ANALYZE's loads to these answers.
CREATE TABLE staff (id INT, name STRING, team INT, pay DOUBLE, hired DATE) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
LOAD DATA LOCAL INPATH '${hivevar:data}/course/staff.csv' INTO TABLE staff;
CREATE TABLE numbers (n INT);
LOAD DATA LOCAL INPATH '${hivevar:data}/course/numbers.txt' INTO TABLE numbers;
CREATE TABLE pairs AS SELECT * FROM staff CROSS JOIN numbers;
SET mapreduce.job.reduces=5;
CREATE TABLE t1 AS SELECT * FROM pairs DISTRIBUTE BY team;
SELECT reducer, count(*) FROM (SELECT int(substr(INPUT__FILE__NAME, -8, 6)) AS reducer FROM t1) f GROUP BY reducer;
CREATE TABLE t2 AS SELECT * FROM pairs DISTRIBUTE BY name, n;
SELECT reducer, count(*) FROM (SELECT int(substr(INPUT__FILE__NAME, -8, 6)) AS reducer FROM t2) f GROUP BY reducer;
CREATE TABLE t3 AS SELECT * FROM pairs DISTRIBUTE BY pay * n, hired;
SELECT reducer, count(*) FROM (SELECT int(substr(INPUT__FILE__NAME, -8, 6)) AS reducer FROM t3) f GROUP BY reducer;
CREATE TABLE t4 AS SELECT * FROM pairs DISTRIBUTE BY rand(3);
SELECT reducer, count(*) FROM (SELECT int(substr(INPUT__FILE__NAME, -8, 6)) AS reducer FROM t4) f GROUP BY reducer;
CREATE TABLE t5 AS SELECT * FROM pairs SORT BY n;
SELECT reducer, count(*) FROM (SELECT int(substr(INPUT__FILE__NAME, -8, 6)) AS reducer FROM t5) f GROUP BY reducer;
