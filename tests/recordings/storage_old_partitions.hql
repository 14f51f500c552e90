-- A partition that is older than a change to its table's columns or format.
CREATE TABLE as_text (a INT, b INT) PARTITIONED BY (p INT);
CREATE TABLE as_orc (a INT, b INT) PARTITIONED BY (p INT) STORED AS ORC;
CREATE TABLE as_parquet (a INT, b INT) PARTITIONED BY (p INT) STORED AS PARQUET;
CREATE TABLE as_avro (a INT, b INT) PARTITIONED BY (p INT) STORED AS AVRO;
FROM (SELECT 1 AS a, 2 AS b) s
INSERT INTO as_text PARTITION (p = 1) SELECT a, b INSERT INTO as_orc PARTITION (p = 1) SELECT a, b
INSERT INTO as_parquet PARTITION (p = 1) SELECT a, b INSERT INTO as_avro PARTITION (p = 1) SELECT a, b;
ALTER TABLE as_text CHANGE a c DOUBLE;
ALTER TABLE as_orc CHANGE a c DOUBLE;
ALTER TABLE as_parquet CHANGE a c INT;
ALTER TABLE as_avro CHANGE a c INT;
ALTER TABLE as_text ADD COLUMNS (e INT);
ALTER TABLE as_orc ADD COLUMNS (e INT);
ALTER TABLE as_parquet ADD COLUMNS (e INT);
ALTER TABLE as_avro ADD COLUMNS (e INT);
FROM (SELECT 3.5 AS c, 4 AS b, 5 AS e) s
INSERT INTO as_text PARTITION (p = 1) SELECT c, b, e INSERT INTO as_orc PARTITION (p = 1) SELECT c, b, e
INSERT INTO as_parquet PARTITION (p = 1) SELECT c, b, e INSERT INTO as_avro PARTITION (p = 1) SELECT c, b, e;
SELECT * FROM as_text;
SELECT * FROM as_orc;
SELECT * FROM as_parquet;
SELECT * FROM as_avro;
SELECT array(*) FROM as_text;
CREATE TABLE colours (colour STRING) PARTITIONED BY (p INT);
ALTER TABLE colours ADD PARTITION (p = 1);
ALTER TABLE colours SET FILEFORMAT ORC;
LOAD DATA LOCAL INPATH '${hivevar:data}/course/colours.txt' INTO TABLE colours PARTITION (p = 1);
INSERT OVERWRITE TABLE colours PARTITION (p = 2) VALUES ('grey');
SELECT * FROM colours;
SET hive.exec.dynamic.partition.mode = nonstrict;
SET hive.error.on.empty.partition = true;
-- expect: error This query creates no partitions
INSERT INTO colours PARTITION (p) SELECT * FROM colours WHERE colour = 'absent';
