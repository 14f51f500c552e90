-- Java's number layouts, Jackson's JSON, java.net.URL, XPath and reflection, at their edges.
SELECT format_number(-0.001D, 2), format_number(2.5BD, 0), format_number(1.005D, 2), format_number(0.375D, 2), format_number(1e22D, 1), format_number(0.1D, 25), format_number(cast('NaN' AS DOUBLE), 2), format_number(-9223372036854775807, 1);
SELECT format_number(0.5D, '#.##'), format_number(0.5D, '#.00'), format_number(0.256D, '0.0%'), format_number(-1234.5D, '$#,##0.00;(#)'), format_number(1234.5D, '0.00E0'), format_number(12345, '##0.#E00'), format_number(12345678, '#,####'), format_number(5, "'#'000");
SELECT printf('%.2f %s %s', 1.005BD, 1.50BD, 1e10D), printf('%x %#o %x', -1, 8, -1Y), printf('%.2f|%5s|%b', NULL, NULL, NULL), printf('%S %(d %,.2f %08.2f % d', 'a', -5, 1234567.891D, -3.14159D, 5), printf('%g %.0e %a', 0.00001D, 15D, 0.75D), printf('%h %c %s %<s', 'a', 65, 1), printf('%tF %<tT %<s', timestamp '2020-01-02 03:04:05');
-- expect: error
SELECT printf('%f', 1);
-- expect: error
SELECT printf('%s %s', 1);
-- expect: error
SELECT printf('100%');
SELECT get_json_object('{"a":1e3}', '$.a'), get_json_object('{"a":[1.0e10, 123456789012345678901234, -0, "\\u001f"]}', '$.a'), get_json_object('{"a":1} x', '$.a'), get_json_object('{"a":1,"a":2}', '$.a'), get_json_object('{"a":01}', '$.a'), get_json_object('{"a":NaN}', '$.a'), get_json_object('{"a":"\\q"}', '$.a');
SELECT get_json_object('{"a":[]}', '$.a[*]'), get_json_object('{"a":[1]}', '$.a[*]'), get_json_object('{"a":[1,null]}', '$.a[*]'), get_json_object('[{"a":1},{"a":2}]', '$.a'), get_json_object('[{"a":1},{"a":[2,3]}]', '$[*].a'), get_json_object('{"中":1}', '$.中'), get_json_object('1', '$');
SELECT json_tuple('{"中":1,"a.b":1e3,"":2}', '中', 'a.b', '', 'x');
SELECT parse_url('HTTP://Host:80?x=1', 'PROTOCOL'), parse_url('http://h:x/', 'HOST'), parse_url(' url:http://h/a ', 'PATH'), parse_url('file:/a', 'AUTHORITY'), parse_url('http://[::1]:8/a', 'HOST'), parse_url('http://a@b@c/', 'HOST'), parse_url('hdfs://a/b', 'PATH'), parse_url('http://h/?axb=2', 'QUERY', 'a.b'), parse_url('http://h#a?b', 'QUERY');
SELECT xpath_string('<div><div>6</div></div>', 'div/div div 4'), xpath_string('<a xmlns="u"><b>x</b></a>', 'a/b'), xpath_string('<a>x<b>y</b></a>', '.'), xpath_string('<a/>', 'count(a) * 2'), xpath_double('<a>1e3</a>', 'a'), xpath_short('<a>70000</a>', 'a'), xpath('<a><!--c--><b k="1"/></a>', '//comment() | a/*/@k'), xpath('', 'a');
SELECT reflect('java.lang.String', 'isEmpty'), reflect('java.lang.Integer', 'valueOf', 'ff', 16), reflect('java.lang.Integer', 'parseInt', 'x'), reflect('java.lang.Math', 'round', -2.5D), reflect('java.lang.Math', 'sqrt', -1D), reflect('java.lang.Long', 'toHexString', -1L), reflect('java.net.URLEncoder', 'encode', '张 a*~', 'UTF-8'), reflect('java.net.URLDecoder', 'decode', '50%', 'UTF-8');
SELECT reflect2(300, 'byteValue'), reflect2(2.9D, 'intValue'), reflect2(7, 'toString'), reflect2('planet', 'substring', 1, 4), reflect2('planet', 'indexOf', 'n'), reflect2('a1', 'replaceAll', '\\d', '#'), reflect2('a', 'getBytes'), reflect2(timestamp '2013-02-15 19:41:20', 'getDay'), reflect2(timestamp '2013-02-15 19:41:20', 'getTime');
-- expect: error
SELECT reflect('java.lang.Math', 'max', 1, 2L);
-- expect: error [Error 10016]
SELECT reflect2('a', 'hashCode');
