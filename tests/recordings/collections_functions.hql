CREATE TABLE seeds (n INT, s STRING, d DOUBLE);
INSERT INTO seeds VALUES (NULL, NULL, NULL), (0, '', 0.5), (1, 'b,a,é,a', -1.5), (2, 'a', 'NaN'), (-1, 'z,,y', 2);
SELECT n, array(n, 1, NULL), array(n, s), array(n, d), map(n, s, 1, 'one'), map(s, n, 'a', d), struct(n, s), named_struct('A', n, 'b', array(s)), create_union(if(n = 1, 1, 0), s, d), extract_union(create_union(if(n = 1, 1, 0), s, d)), extract_union(create_union(if(n = 1, 1, 0), s, d), 1) FROM seeds;
SELECT n, split(s, ',')[n], split(s, ',')[1], array('x', 'y')[n], map(1, 'one', 2, 'two')[n], map(s, n)['a'], map(n, s)[n], size(split(s, ',')), size(map(n, s, 1, s)), array_contains(split(s, ','), 'a'), array_contains(array(1, 2), n), array_contains(array(n, 5), n), array_contains(array(array(n)), array(1)), map_keys(map(n, s, 1, s)), map_values(if(n > 0, map(n, s), NULL)) FROM seeds;
SELECT n, sort_array(split(s, ',')), sort_array(array(d, 0.0D, NULL)), sort_array(array(struct(n, 'x'), struct(1, s))), sort_array(array(array(n, 1), array(1))), sort_array_by(array(struct(n, 'w'), struct(1, s)), 'col1', 'DESC'), sort_array_by(array(struct(n, 'y'), struct(1, s)), 'COL2', 'col1') FROM seeds;
SELECT array(), map(), array(NULL), map(NULL, NULL), struct(), size(NULL), map(1, 2, 1, 3, NULL, 4), array(1, 2)[-1], array(1, 2)[NULL], map('1', 'a')[1], map(1L, 'a')[1];
SELECT sort_array(array(map('z', 1, 'b', 2, 'aa', 0), map('q', 1), map('c', 1, 'a', 5, 'd', 1))), struct(map('z', 1, 'b', 2)), map(1, map(17, 1, 2, 2, 16, 3)), array(map()), map('z', 1, 'b', 2);
SELECT n, p, v FROM seeds LATERAL VIEW OUTER posexplode(split(s, ',')) e AS p, v;
SELECT n, k, v FROM seeds LATERAL VIEW explode(map(n, s, 1, 'one')) e AS k, v;
SELECT n, v FROM seeds LATERAL VIEW explode(array(7, 8)) e AS v;
SELECT inline(array(struct(n, s), NULL)) FROM seeds;
SELECT stack(2, n + 0, concat(s, '!'), 3) FROM seeds;
SELECT stack(2, NULL, 1, 'a', NULL);
SELECT replicate_rows(cast(n AS BIGINT), s) FROM seeds WHERE n IS NOT NULL;
-- expect: error 10016
SELECT array(1, true);
-- expect: error 10015
SELECT map(1);
-- expect: error 10016
SELECT array_contains(array(1), 1L);
-- expect: error 10032
SELECT map(1, 2)['1'];
-- expect: error 10033
SELECT 1[0];
-- expect: error Not proper type for index of ARRAY
SELECT array(1)[1L];
-- expect: error takes an array or a map
SELECT explode('a,b');
-- expect: error should be equal to
SELECT stack(2, 1, 2L);
