-- Homework 2: nested records for a registrar
CREATE TABLE students (id INT, name STRUCT<first:STRING, last:STRING>, phones ARRAY<BIGINT>, marks MAP<STRING, ARRAY<INT>>, terms ARRAY<STRUCT<code:STRING, gpa:DOUBLE>>);
-- expect: error [Error 10044]
INSERT INTO students SELECT 1, struct('Ann','Lee'), array(1L), map('db',array(1)), array(named_struct('code','F22','gpa',3.5D));
INSERT INTO students SELECT 1, named_struct('first','Ann','last','Lee'), array(5551234567,5550000000), map('os',array(55),'db',array(90,72)), array(named_struct('code','F22','gpa',3.5D),named_struct('code','S23','gpa',2.75D))
UNION ALL SELECT 2, named_struct('first','José','last',string(null)), array(bigint(null)), map('db',array(int(null),60)), array(named_struct('code','F22','gpa',4D));
SELECT * FROM students;
SELECT Name.First, s.name.LAST, phones[1], phones[size(phones)-1], marks['db'][0], marks["DB"], terms.gpa, terms[0].code, map_keys(marks), size(marks['os']) FROM students s;
SELECT id, course, avg(m), count(m), max(i) FROM students LATERAL VIEW explode(marks) a AS course, ms LATERAL VIEW posexplode(ms) b AS i, m GROUP BY id, course;
SELECT t.code, max(t.gpa) FROM students LATERAL VIEW explode(terms) x AS t WHERE t.gpa>=3 GROUP BY t.code;
SELECT id, code, gpa FROM students LATERAL VIEW inline(terms) x;
-- expect: error [Error 10009]
SELECT name.* FROM students;
SELECT id FROM students WHERE array_contains(map_keys(marks),'os') AND array_contains(terms.code,'S23');
-- expect: error [Error 10016]
SELECT id FROM students WHERE phones = array(1L);
SELECT DISTINCT name FROM students;
-- expect: ordered
SELECT id, name FROM students ORDER BY name DESC;
-- expect: error
SELECT cast(phones AS STRING) FROM students;
-- expect: error
SELECT sum(phones) FROM students;
-- expect: error
SELECT name.middle FROM students;
SELECT sort_array_by(terms,'gpa','ASC'), map_values(marks) FROM students;
DESCRIBE students name;
CREATE TABLE as_orc STORED AS ORC AS SELECT id, marks, terms FROM students;
ALTER TABLE as_orc ADD COLUMNS (tags ARRAY<STRING> COMMENT 'added later');
SELECT id, terms[1], tags, size(tags) FROM as_orc;
-- expect: error [Error 10081]
SELECT id FROM students WHERE explode(phones)>0;
