-- NULLs, empty strings and text beyond ASCII, as constants and as columns.
CREATE TABLE raw (id INT, s STRING, t STRING, n INT);
INSERT INTO raw VALUES (1, '', '', 0), (2, NULL, 'a', 2), (3, '612C622C2C', ',', -2), (4, 'E5BCA020C3A9C39F61', 'a', 3), (5, '2061614220', NULL, NULL), (6, '61616161', 'aa', 7);
CREATE VIEW odd AS SELECT id, decode(unhex(s), 'UTF-8') AS s, t, n FROM raw;
SELECT id, upper(s), lower(s), initcap(s), reverse(s), trim(s), length(s), octet_length(s), char_length(s), ascii(s), soundex(s) FROM odd;
SELECT id, substr(s, n), substr(s, n, 2), substr(s, 2, n), substr(s, 2, 2), hex(substr(cast(s AS BINARY), n, 2)), substring_index(s, t, n), substring_index(s, 'aa', -1) FROM odd;
SELECT id, lpad(s, abs(n), t), rpad(s, abs(n), t), lpad(s, 5, '*'), rpad(s, 8, 'xy'), repeat(s, n), space(n), hex(chr(n + 230)) FROM odd;
SELECT id, instr(s, t), instr(s, 'a'), instr(s, ''), locate(t, s, n), locate('a', s, n), find_in_set(t, s), find_in_set('b', s), levenshtein(s, t) FROM odd;
SELECT id, replace(s, t, '-'), replace(s, 'a', 'b'), replace(s, 'aa', ''), translate(s, t, 'x'), translate(s, 'a,a', 'Z') FROM odd;
SELECT id, concat(s, t, n), concat_ws(t, s, NULL, s), concat_ws('-', s, t), concat_ws('-', split(s, ','), t), elt(n, s, t, n), field(t, s, 'a', 'aa') FROM odd;
SELECT id, s LIKE t, s LIKE concat('%', t, '%'), s LIKE '%a%b%', s LIKE '_ %', s LIKE 'a%', s LIKE '%a' FROM odd;
SELECT id, printf('%s %.1f %d', s, 1.25, n), printf(concat(t, '%s'), id), reflect('java.lang.Math', if(id < 3, 'max', 'min'), id, 2) FROM odd WHERE id > 2;
SELECT id, split(s, ''), split(s, ','), str_to_map(s), str_to_map(s, ' ', 'a'), sentences(s) FROM odd;
SELECT id, base64(cast(s AS BINARY)), hex(unbase64(s)), hex(encode(s, 'UTF-16')), md5(s), sha1(s), sha2(s, 224), crc32(s) FROM odd;
SELECT id, hex(aes_encrypt(s, 'sixteen byte key')), aes_decrypt(aes_encrypt(s, 'sixteen byte key'), 'sixteen byte key'), aes_decrypt(aes_encrypt(s, 'sixteen byte key'), 'another such key') FROM odd;
SELECT id, mask(s), mask_first_n(s, 2), mask_last_n(s), mask_show_first_n(s, 1), mask_show_last_n(s, 2, 'U', 'l', '#', '*'), mask_hash(s), mask_last_n(n * 4321, 2) FROM odd;

SELECT concat(cast('a' AS CHAR(3)), cast('b' AS CHAR(4))), concat(cast('a' AS VARCHAR(3)), cast('b' AS CHAR(4))), concat(cast('a' AS BINARY), cast('b' AS BINARY)), concat(), upper(cast('a' AS CHAR(3))), upper(true);
SELECT concat_ws('-', array('a', NULL, 'b'), array(), 'c'), str_to_map('name:1,age:2,city:3'), chr(57294), chr(-1), chr(65.9D), length(cast('张' AS BINARY));
SELECT soundex('Ashcraft'), soundex('Tymczak'), soundex('Pfister'), soundex('12'), mask(date '2016-04-20', -1, -1, -1, -1, -1, 31, 1, 116), mask(2000000000, -1, -1, -1, -1, 9), mask(1.5D);
SELECT 'a\nb' LIKE 'a_b', 'a\nb' LIKE '%a%b%', 'a\nb' LIKE 'a%', 'a%' LIKE 'a\\%', 'a\\b' LIKE 'a\\b', 'a_' LIKE 'a\_', 'a.' LIKE '%a%.', 'ab' LIKE '%a%.', '' LIKE '%%', 12 LIKE '1_';
SELECT sentences('It\'s 3.5 o\'clock, e.g. a-b $5 10%. "Hi." She said (ok.) Then; 你好,世界。再见');
-- expect: error [Error 10014]
SELECT length(12);
-- expect: error [Error 10015]
SELECT upper('a', 'b');
-- expect: error [Error 10016]
SELECT lpad('a', '3', 'x');
-- expect: error [Error 10014]
SELECT substr('a', 1L);
-- expect: error [Error 10016]
SELECT 1 RLIKE '1';
-- expect: error [Error 10014]
SELECT encode('张', 'US-ASCII');
-- expect: error [Error 10014]
SELECT decode(unhex('FF'), 'UTF-8');
-- expect: error
SELECT lpad(s, -1, 'x') FROM odd;
