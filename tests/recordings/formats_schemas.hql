-- ORC and Parquet find columns by name.
CREATE TABLE in_orc (a INT, b STRING, c INT) STORED AS ORC;
INSERT INTO in_orc VALUES (1, '10', 5), (2, 'x', 6);
ALTER TABLE in_orc CHANGE a renamed INT;
ALTER TABLE in_orc CHANGE c c DOUBLE;
ALTER TABLE in_orc ADD COLUMNS (d DATE);
SELECT * FROM in_orc;
CREATE TABLE in_parquet (a INT, b STRING) STORED AS PARQUET;
INSERT INTO in_parquet VALUES (1, 'x');
ALTER TABLE in_parquet CHANGE a renamed INT;
SELECT * FROM in_parquet;
ALTER TABLE in_parquet SET TBLPROPERTIES ('parquet.column.index.access' = 'true');
SELECT * FROM in_parquet;
CREATE TABLE in_rcfile (a INT, b STRING) STORED AS RCFILE;
INSERT INTO in_rcfile VALUES (1, ''), (NULL, NULL);
ALTER TABLE in_rcfile ADD COLUMNS (c INT);
SELECT *, b IS NULL FROM in_rcfile;
CREATE TABLE maps STORED AS ORC AS SELECT map('one', 1, 'two', 2, 'three', 3, 'four', 4, 'five', 5) AS m;
SELECT * FROM maps;
CREATE TABLE avro_maps STORED AS AVRO AS SELECT * FROM maps;
SELECT * FROM avro_maps;
-- Avro's schema dictates the columns.
CREATE TABLE literal STORED AS AVRO TBLPROPERTIES ('avro.schema.literal' = '{"type": "record", "name": "r", "fields": [{"name": "id", "type": "long", "doc": "the key"}, {"name": "suit", "type": {"type": "enum", "name": "suits", "symbols": ["CLUBS", "HEARTS"]}}, {"name": "note", "type": ["string", "null"]}]}');
-- expect: ordered
DESCRIBE literal;
INSERT INTO literal VALUES (1, 'HEARTS', NULL), (2, 'CLUBS', 'x');
-- expect: error
INSERT INTO literal VALUES (3, 'CUPS', 'x');
ALTER TABLE literal SET TBLPROPERTIES ('avro.schema.literal' = '{"type": "record", "name": "r", "fields": [{"name": "note", "type": ["string", "null"]}, {"name": "id", "type": "long"}, {"name": "added", "type": "int", "default": 7}]}');
SELECT * FROM literal;
CREATE TABLE by_url STORED AS AVRO TBLPROPERTIES ('avro.schema.url' = 'file://${hivevar:data}/formats/people.avsc');
-- expect: ordered
DESCRIBE by_url;
INSERT INTO by_url VALUES (1, 'Ada');
SELECT * FROM by_url;
-- expect: error Key of Map can only be a String
CREATE TABLE refused (m MAP<INT,INT>) STORED AS AVRO;
-- expect: error Unknown field type
CREATE TABLE refused (u UNIONTYPE<INT>) STORED AS PARQUET;
-- expect: error Unrecognized file format
CREATE TABLE refused (a INT) STORED AS CSV;
-- expect: error Cannot find class
CREATE TABLE refused (a INT) STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormt' OUTPUTFORMAT 'x';
-- Nothing written, nothing read.
CREATE TABLE no_orc STORED AS ORC AS SELECT * FROM in_rcfile WHERE a > 9;
CREATE TABLE no_parquet STORED AS PARQUET AS SELECT * FROM no_orc;
CREATE TABLE no_avro STORED AS AVRO AS SELECT * FROM no_orc;
CREATE TABLE no_sequence STORED AS SEQUENCEFILE AS SELECT * FROM no_avro;
CREATE TABLE no_rcfile STORED AS RCFILE AS SELECT * FROM no_sequence;
SELECT * FROM no_rcfile;
SELECT * FROM no_parquet;
