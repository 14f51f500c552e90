-- Each line repeats one spelling in columns of several types.
CREATE TABLE spellings (s STRING, d DATE, t TIMESTAMP, b BOOLEAN, i INT, f DOUBLE, m DECIMAL(5,2), y BINARY, c CHAR(3)) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
LOAD DATA LOCAL INPATH '${hivevar:data}/formats/spellings.csv' INTO TABLE spellings;
SELECT concat('[', s, ']'), d, t, b, i, f, m, hex(y), c FROM spellings;
SET hive.lazysimple.extended_boolean_literal=true;
SELECT s, b FROM spellings WHERE s IN ('TRUE', 't', '1');
CREATE TABLE nested (a ARRAY<STRING>, m MAP<STRING,STRING>, s STRUCT<x:INT,y:STRING>) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY ':';
LOAD DATA LOCAL INPATH '${hivevar:data}/formats/nested.csv' INTO TABLE nested;
SELECT * FROM nested;
CREATE TABLE escapes (a STRING, b ARRAY<STRING>, i INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\' COLLECTION ITEMS TERMINATED BY '|';
LOAD DATA LOCAL INPATH '${hivevar:data}/formats/escapes.csv' INTO TABLE escapes;
SELECT hex(a), b, i FROM escapes;
CREATE TABLE line_ends (a STRING, b ARRAY<STRING>) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' WITH SERDEPROPERTIES ('field.delim' = ',', 'colelction.delim' = '|', 'escape.delim' = '\\', 'serialization.escape.crlf' = 'true') LOCATION 'file://${hivevar:scratch}/line_ends';
INSERT INTO line_ends SELECT a, b FROM escapes;
dfs -cat file://${hivevar:scratch}/line_ends/000000_0;
CREATE TABLE times (t TIMESTAMP) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe' WITH SERDEPROPERTIES ('timestamp.formats' = "yyyy-MM-dd'T'HH:mm:ss,millis,dd/MM/yyyy,yyyy-MM-dd'T'HH:mm:ss.SSS,yyyy-MM-dd'T'HH:mm:ssZ");
LOAD DATA LOCAL INPATH '${hivevar:data}/formats/timestamps.txt' INTO TABLE times;
SELECT * FROM times;
CREATE TABLE latin (id INT, name STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
LOAD DATA LOCAL INPATH '${hivevar:data}/formats/latin1.csv' INTO TABLE latin;
SELECT * FROM latin;
ALTER TABLE latin SET SERDEPROPERTIES ('serialization.encoding' = 'ISO-8859-1');
INSERT INTO latin VALUES (3, 'Zoë');
SELECT * FROM latin;
-- expect: error Unable to work with level 8
CREATE TABLE deep (a ARRAY<ARRAY<ARRAY<ARRAY<ARRAY<ARRAY<ARRAY<ARRAY<INT>>>>>>>>);
CREATE TABLE deep (a ARRAY<ARRAY<ARRAY<ARRAY<ARRAY<ARRAY<ARRAY<ARRAY<INT>>>>>>>>) TBLPROPERTIES ('hive.serialization.extend.nesting.levels' = 'true');
-- Quotes and backslashes in every position.
CREATE TABLE quotes (a STRING, b STRING, c STRING) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde';
LOAD DATA LOCAL INPATH '${hivevar:data}/formats/quotes.csv' INTO TABLE quotes;
SELECT concat('[', a, ']'), concat('[', b, ']'), concat('[', c, ']') FROM quotes;
CREATE TABLE matched (s STRING, d DATE, t TIMESTAMP, b BOOLEAN, i INT, f DOUBLE, m DECIMAL(5,2)) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe' WITH SERDEPROPERTIES ('input.regex' = '(.*?),(.*?),(.*?),(.*?),(.*?),(.*?),(.*?),.*');
LOAD DATA LOCAL INPATH '${hivevar:data}/formats/spellings.csv' INTO TABLE matched;
SELECT concat('[', s, ']'), d, t, b, i, f, m FROM matched;
