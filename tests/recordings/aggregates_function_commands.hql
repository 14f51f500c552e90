-- expect: ordered
SHOW FUNCTIONS 'su.*';
-- expect: ordered
SHOW FUNCTIONS LIKE 'SU*|av*';
SHOW FUNCTIONS LIKE '%su%';
SHOW FUNCTIONS su;
SHOW FUNCTIONS LIKE sum;
SHOW FUNCTIONS '^c.*t$';
DESCRIBE FUNCTION nope;
-- expect: ok
DESC FUNCTION +;
CREATE TEMPORARY FUNCTION biggest AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDAFMax';
CREATE TEMPORARY FUNCTION burst AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDTFExplode';
SELECT biggest(x) FROM (SELECT burst(array('a', 'b')) AS x) t;
DROP TEMPORARY FUNCTION nope;
DROP FUNCTION nope;
-- expect: error [Error 10301]
DROP TEMPORARY FUNCTION max;
-- expect: error qualified name
CREATE TEMPORARY FUNCTION a.b AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper';
CREATE FUNCTION Up AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper';
-- expect: error already exists
CREATE FUNCTION up AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper';
SELECT up('a'), default.up('b');
SHOW FUNCTIONS LIKE '*up';
-- expect: error Database does not exist
CREATE FUNCTION nowhere.f AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper';
RELOAD FUNCTION;
DROP FUNCTION up;
-- expect: error [Error 10011]
SELECT up('a');
-- expect: error used more than once
CREATE TEMPORARY MACRO m(x INT, x INT) x;
-- expect: error Expected columns
CREATE TEMPORARY MACRO m(x INT, y INT) x;
-- expect: error [Error 10128]
CREATE TEMPORARY MACRO m(x INT) avg(x);
-- expect: error [Error 10011]
CREATE TEMPORARY MACRO m(x INT) nope(x);
CREATE TEMPORARY MACRO m(x INT) x;
CREATE TEMPORARY MACRO m(x INT) x + 1;
CREATE TEMPORARY MACRO answer() 42;
SELECT m(1), m('3'), m(2.7), m(answer());
SHOW FUNCTIONS 'm';
SET hive.exec.drop.ignorenonexistent=false;
-- expect: error [Error 10011]
DROP TEMPORARY MACRO nope;
DROP TEMPORARY FUNCTION IF EXISTS nope;
