-- A union puts a constant map's keys in a HashMap's order, and leaves a computed map's as they were written.
CREATE TABLE marks (name STRING, scores MAP<STRING,INT>);
INSERT INTO marks SELECT 'ann', map('db', 1, 'os', 2, '数学', 3) UNION ALL SELECT 'bo', map('math', 5, 'english', 6, 'art', 7);
SELECT * FROM marks;
SELECT name, subject FROM marks LATERAL VIEW posexplode(map_keys(scores)) v AS n, subject WHERE n = 0;
SELECT map(30, 'a', 2, 'b', 17, 'c') UNION ALL SELECT map(9, 'd', 1, 'e');
SELECT str_to_map('db:1,os:2,a:3,net:4') UNION ALL SELECT str_to_map('z:1,y:2');
SELECT map('db', length(name), 'os', 2) FROM marks UNION ALL SELECT map('db', 3, 'os', 4);
SELECT 1, map('db', 1, 'os', 2) UNION ALL SELECT 2L, map('db', 3, 'a', 4) UNION ALL SELECT 3, map('b', 1, 'a', 2);
