-- noop and matchpath. Each partition ends with two rows that pass no test, since Hive miscounts a run at the end.
CREATE TABLE f (k STRING, n INT, s STRING);
INSERT INTO f VALUES ('x', 3, 'b'), ('x', 1, 'a'), ('x', 2, 'a'), ('x', 4, 'b'), ('x', 5, 'a'), ('x', 6, 'c'), ('x', 7, 'a'),
  ('y', 1, 'b'), ('y', 2, 'a'), ('y', 3, 'b'), (NULL, 1, 'a'),
  ('x', 8, '-'), ('x', 9, '-'), ('y', 8, '-'), ('y', 9, '-'), (NULL, 8, '-'), (NULL, 9, '-');
-- expect: ordered
SELECT * FROM noop(ON f PARTITION BY k ORDER BY n DESC) t;
-- expect: ordered
SELECT k, n FROM noopstreaming(ON f g DISTRIBUTE BY g.k SORT BY s, n) WHERE n < 8;
SELECT t.k, t.n, f.s FROM noop(ON (SELECT k, n FROM f WHERE n < 3) q CLUSTER BY n arg1(1)) t JOIN f ON t.k = f.k AND t.n = f.n;
SELECT k, count(*) FROM noop(ON f) t GROUP BY k;
EXPLAIN SELECT s FROM noop(ON f PARTITION BY k ORDER BY n) WHERE n = 1;
SELECT * FROM matchpath(ON f PARTITION BY k ORDER BY n arg1('A'), arg2('A'), arg3(s = 'a'), arg4('b'), arg5(s = 'b'),
  arg6('k, n, s, size(tpath) AS steps, tpath.n AS path, tpath[0].s first_step')) m WHERE n < 8;
SELECT * FROM matchpath(ON f PARTITION BY k ORDER BY n arg1('a.B'), arg2('A'), arg3(s = 'a'), arg4('b'), arg5(s = 'b'),
  arg6('k, n, s, size(tpath) AS steps, tpath.n AS path, tpath[0].s first_step')) m WHERE n < 8;
SELECT * FROM matchpath(ON f PARTITION BY k ORDER BY n arg1('A+.B'), arg2('A'), arg3(s = 'a'), arg4('b'), arg5(s = 'b'),
  arg6('k, n, s, size(tpath) AS steps, tpath.n AS path, tpath[0].s first_step')) m WHERE n < 8;
SELECT * FROM matchpath(ON f PARTITION BY k ORDER BY n arg1('A*.B'), arg2('A'), arg3(s = 'a'), arg4('b'), arg5(s = 'b'),
  arg6('k, n, s, size(tpath) AS steps, tpath.n AS path, tpath[0].s first_step')) m WHERE n < 8;
SELECT * FROM matchpath(ON f PARTITION BY k ORDER BY n arg1('A.B*'), arg2('A'), arg3(s = 'a'), arg4('b'), arg5(s = 'b'),
  arg6('k, n, s, size(tpath) AS steps, tpath.n AS path, tpath[0].s first_step')) m WHERE n < 8;
SELECT * FROM matchpath(ON f PARTITION BY k ORDER BY n arg1('A*.B*'), arg2('A'), arg3(s = 'a'), arg4('b'), arg5(s = 'b'),
  arg6('k, n, s, size(tpath) AS steps, tpath.n AS path, tpath[0].s first_step')) m WHERE n < 8;
SELECT * FROM matchpath(ON f PARTITION BY k ORDER BY n arg1('A+.A'), arg2('A'), arg3(s = 'a'), arg4('b'), arg5(s = 'b'),
  arg6('k, n, s, size(tpath) AS steps, tpath.n AS path, tpath[0].s first_step')) m WHERE n < 8;
SELECT * FROM matchpath(ON f PARTITION BY k ORDER BY n arg1('A.B*.A'), arg2('A'), arg3(s = 'a'), arg4('b'), arg5(s = 'b'),
  arg6('k, n, s, size(tpath) AS steps, tpath.n AS path, tpath[0].s first_step')) m WHERE n < 8;
SELECT count(*) FROM matchpath(ON f ORDER BY s arg1('A.A'), arg2('A'), arg3(s = 'a'), arg4('select k, n, s')) m;
-- expect: error Unknown Symbol C
SELECT * FROM matchpath(ON f ORDER BY n arg1('A.C'), arg2('A'), arg3(s = 'a'), arg4('k')) m;
-- expect: error must be a boolean expression
SELECT * FROM matchpath(ON f ORDER BY n arg1('A'), arg2('A'), arg3(n), arg4('k')) m;
-- expect: error
SELECT * FROM matchpath(ON f ORDER BY n arg1('A'), arg2('A'), arg3(n > 1)) m;
-- expect: error
SELECT * FROM matchpath(ON f ORDER BY n arg1(s), arg2('A'), arg3(n > 1), arg4('k')) m;
-- expect: error [Error 10004]
SELECT * FROM matchpath(ON f ORDER BY n arg1('A'), arg2('A'), arg3(n > 1), arg4('nothing')) m;
-- expect: error
SELECT * FROM matchpath(ON f ORDER BY n arg1('A'), arg2('A'), arg3(n > 1), arg4('*')) m;
-- expect: error [Error 10004]
SELECT f.k FROM noop(ON f PARTITION BY k);
-- expect: error Unknown Table Function upper
SELECT * FROM upper(ON f PARTITION BY k) t;
-- expect: error ParseException
SELECT * FROM noop(ON f PARTITION BY k) AS t;
-- expect: error
SELECT noop(k) FROM f;
CREATE VIEW sorted AS SELECT k, n FROM noop(ON f PARTITION BY k ORDER BY n) t;
SELECT * FROM sorted WHERE n = 2;
