-- Where Java's regular expressions differ from RE2's and Python's.
SELECT 'a' RLIKE '', 'a\n' RLIKE 'a$', 'a\r\n' RLIKE 'a$', 'a\n' RLIKE 'a\\z', 'a\r' RLIKE 'a.', 'a\r' RLIKE '(?s)a.', 'a\nb' RLIKE '(?m)^b$', '张a' RLIKE '\\ba', '张' RLIKE '\\w', '张' RLIKE '(?U)\\w';
SELECT 'é' RLIKE '(?i)É', 'é' RLIKE '(?iu)É', 'B' RLIKE '(?i)[^b]', 'aB' RLIKE '(?i:A)b', 'ab' RLIKE '(?x) a b # both', 'b' RLIKE '[a-c&&[^b]]', 'x' RLIKE '[a[x-z]]', ']' RLIKE '[]a]', '-' RLIKE '[\\d-z]';
SELECT 'a.b' RLIKE '^\\Qa.b\\E$', '张' RLIKE '^[\\u4e00-\\u9fa5]$', '张' RLIKE '\\p{IsHan}', 'é' RLIKE '\\p{Alpha}', 'é' RLIKE '\\pL', 'é' RLIKE '\\P{Lu}', 'A' RLIKE '\\x41', 'A' RLIKE '\\0101', 'aaa' RLIKE 'a++a', 'abab' RLIKE '(?<x>ab)\\k<x>';
SELECT regexp_replace('baaac', 'a*', '-'), regexp_replace('aa', 'a*?', '-'), regexp_replace('1234567', '(?<=\\d)(?=(\\d{3})+$)', ','), regexp_replace('aabb', '(.)\\1', '$1'), regexp_replace('ab', '(?<x>a)', '${x}${x}'), regexp_replace('a', '(a)', '$10'), regexp_replace('a', 'a', '\\\\'), regexp_replace('b', 'a', '$');
SELECT regexp_extract('b', '(a)|b', 1), regexp_extract('b', '(a)', 5), regexp_extract('张三12', '(\\D+)(\\d)', 1), regexp_extract('k=v', '(?<==)\\w', 0), regexp_extract('ab', '(a|ab)(b?)', 2);
SELECT split('aXbX', '(?=X)'), split('Xab', '(?=X)'), split('a b', '\\b'), split('aaa', '^a'), split('a1b22', '\\d*'), split(',a', ','), split('张三', '');
-- expect: error
SELECT 'a' RLIKE '(';
-- expect: error
SELECT 'a' RLIKE '*a';
-- expect: error
SELECT 'a' RLIKE 'a{';
-- expect: error
SELECT 'a' RLIKE '\\y';
-- expect: error
SELECT 'a' RLIKE '[z-a]';
-- expect: error
SELECT regexp_replace('a', 'a', '$');
