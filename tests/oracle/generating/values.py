"""Awkward values of every type: as a table's columns, as literals, and as arguments with a meaning."""

from __future__ import annotations

from random import Random

ROWS = 14
# As a text file spells them, split by `;`. Every column gets NULLs and repeats as well.
_WORDS = "; ;a;A;ab; a b ;Hive;hive_2%;a,b,,c;x=1&y=2;数据仓库;Zoë;straße;null;12;a.b.c"
_NUMERALS = "0;1;-1;007;+5;1.5;-2.50;1e3;.5;5.; 7 ;2147483648;12abc;;NaN;0x1F;99999999999999999999"
_DAYS = "2024-02-29;2023-02-28;1970-01-01;1969-12-31;2021-01-03;2023-03-12;2023-11-05;1900-01-31;2038-12-31"
_MOMENTS = (
    "2024-02-29 23:59:59;1970-01-01 00:00:00;1969-12-31 15:59:59;2023-03-12 03:00:00;2021-01-03 12:00:00.5;"
    "2023-11-05 02:30:00;2000-12-31 00:00:00.123456789;2023-02-28 00:00:00;2038-01-19 03:14:08"
)
_DOUBLES = "0;1;-1;0.5;-2.5;2.5;0.1;1234.5678;1e7;1e-4;-3e9;1e19;1.7976931348623157e308;NaN;-Infinity"
_INTS = "0;1;-1;2;3;7;-7;10;100;65536;1700000000;2147483647;-2147483648"
COLUMNS = {
    "c_bool": ("boolean", "true;false"),
    "c_tiny": ("tinyint", "0;1;-1;2;3;5;12;127;-128"),
    "c_small": ("smallint", "0;1;-1;2;-3;4;255;32767;-32768"),
    "c_int": ("int", _INTS),
    "c_int2": ("int", _INTS),
    "c_few": ("int", "0;1;2;3;5;-1;-2;20"),
    "c_big": ("bigint", "0;1;-1;3;-10;4294967296;1700000000;9007199254740993;9223372036854775807"),
    "c_float": ("float", "0;1;-1;0.1;2.5;-1.5;16777216;1e-5;3.4e38;1234.56"),
    "c_double": ("double", _DOUBLES),
    "c_double2": ("double", _DOUBLES),
    "c_price": ("decimal(10,2)", "0;1;-1;0.05;2.5;-2.5;10.1;3.33;99999999.99;-12345.67"),
    "c_whole": ("decimal(5,0)", "0;1;-1;3;10;100;99999;-500"),
    "c_wide": ("decimal(38,18)", "0;1;-1;0.5;0.000000000000000001;-7.25;12345678901234567890.123456789"),
    "c_text": ("string", _WORDS),
    "c_text2": ("string", _WORDS),
    "c_numeral": ("string", _NUMERALS),
    "c_when": ("string", f"{_DAYS};{_MOMENTS};2023-1-5;2023-02-30;2023/01/05;20230105;12:30:45;;soon"),
    "c_varchar": ("varchar(5)", _WORDS),
    "c_char": ("char(4)", _WORDS),
    "c_binary": ("binary", "SGl2ZQ==;5pWw5o2u;MTI=;YQ==;"),
    "c_date": ("date", _DAYS),
    "c_date2": ("date", _DAYS),
    "c_moment": ("timestamp", _MOMENTS),
    "c_moment2": ("timestamp", _MOMENTS),
    "c_ints": ("array<int>", ";1;3\0021\0022;2\002\\N\0022;-1\0020"),
    "c_texts": ("array<string>", ";a;b\002a\002b;数\002\002\\N;12\002A"),
    "c_map": ("map<string,int>", ";a\0031;b\0032\002a\003\\N;数\0030\00212\003-1"),
    "c_struct": ("struct<n:int,s:string>", "1\002a;1\002b;\\N\002数;2"),
}


def _texts(*texts: str) -> list[str]:
    return ["'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'" for text in texts]


def _split(texts: str) -> list[str]:
    return _texts(*texts.split(";"))


LITERALS = [
    *["NULL", "TRUE", "FALSE", "0", "1", "2", "(-1)", "(-3)", "10", "2147483647", "3Y", "300S", "5L"],
    *["9223372036854775807", "0.0", "1.5", "(-2.5)", "0.001", "12345.678", "100BD", "2.5D", "1e10"],
    *["DATE '2024-01-31'", "TIMESTAMP '2023-03-11 02:30:00.25'", "array(1, 2, NULL)", "map('a', 1)"],
    *["INTERVAL '1' DAY", "INTERVAL '-90' MINUTE", "INTERVAL '1-2' YEAR TO MONTH", "INTERVAL '1' MONTH"],
    *_split(";a;b; ;,;Hive;数据;1;-2.5;2024-01-31;2023-06-15 08:05:09"),
]
CAST_TARGETS = [
    *{type_: None for type_, _ in COLUMNS.values() if "<" not in type_},
    *["decimal(4,3)", "decimal(20,6)", "varchar(30)", "char(12)"],
]
_SMALL = ["c_few", "c_few", "c_tiny", "0", "1", "2", "3", "(-1)", "(-2)", "8"]
_PATTERNS = _texts(
    *[",", "", " ", ".", r"\.", "a|b", "^a", "[a-z]+", r"(\w)(\w)?", r"\d*", r"(?i)HIVE", r"\s+$", "(?<=a)."],
    *[r"[^\x00-\x7f]", r"(.)\1", r"\b", "(a*?)(b|$)", "("],
)
_TIME_PATTERNS = _split(
    "yyyy-MM-dd;yyyy-MM-dd HH:mm:ss;yyyyMMdd;yyyy/MM/dd;yy-M-d h:m a;YYYY-ww-u;EEE, d MMM;D;HH:mm:ss.SSS Z;yyyy年MM月"
)
# What to pass for a parameter, by `function.parameter` or by the parameter's name alone.
MEANINGS = {
    **dict.fromkeys(["count", "width", "places", "n", "position", "group", "days", "months"], _SMALL),
    **dict.fromkeys(["substr.start", "locate.start", "tag", "factorial.number"], _SMALL),
    **dict.fromkeys(["pattern", "between_pairs", "within_pair"], _PATTERNS),
    **dict.fromkeys(["date_format.pattern", "from_unixtime.pattern"], _TIME_PATTERNS),
    **dict.fromkeys(["unix_timestamp.pattern", "to_unix_timestamp.pattern"], _TIME_PATTERNS),
    **dict.fromkeys(["from_base", "to_base"], ("2", "10", "16", "(-10)", "1")),
    **dict.fromkeys(["upper", "lower", "digit", "other"], _split("*;x;;某")),
    "like.pattern": _split(r"%;_;a%;%b%;%\%;%\_2_;数_%;a.b%;"),
    "trunc.unit": [*_split("MM;YY;Q;MONTH;year"), "1", "(-2)"],
    "replacement": _split(r";-;$0$0;<$1>;\$;某"),
    "charset": _split("UTF-8;UTF-16BE;ISO-8859-1;US-ASCII;utf-16"),
    "rounded": ["TRUE", "FALSE", "c_bool"],
    "bits": ["0", "224", "256", "512", "1"],
    "key": _split("sixteen byte key;x;q"),
    "zone": _split("UTC;Asia/Shanghai;GMT+8;PST;Europe/London;Nowhere"),
    "day_name": _split("MO;tue;Sunday;x"),
    "layout": _split("%s;%5s|%-5s;%d;%05d;%.2f;%,.1f;%e;%x;%b;100%%"),
    "json": _texts('{"a":1.50,"b":[1,{"c":"数"}],"n":null}', '[{"a":true},{"a":"x"}]', '{"a":', '"a"'),
    "get_json_object.path": _split("$;$.a;$.b;$.b[1].c;$.b[*];$[0].a;$[*].a;$.n;$.A;a"),
    "url": _split("http://u:p@shop.example:80/a/b.html?x=1&q=数#top;https://shop.example;shop.example/a?q=1"),
    "part": _split("HOST;PATH;QUERY;REF;PROTOCOL;FILE;AUTHORITY;USERINFO;host"),
    "xml": _texts('<a><b id="1">2.5</b><b>数</b><c/></a>', "<a>70000</a>", "<a>"),
    "path": _split("a;a/b;//b/text();a/b/@id;count(a/*);a/b[2];a/c;sum(a/b[1])"),
    "class_name": _split("java.lang.Math;java.lang.String"),
    "reflect.method_name": _split("abs;max;valueOf"),
    "reflect2.method_name": _split("toString;length;intValue"),
}
# Arguments that set the size of a result, where a large number would only fill the memory.
SIZES = ("repeat.count", "space.count", "lpad.width", "rpad.width", "format_number.places")


def table_rows(random: Random) -> list[dict[str, str | None]]:
    """Each seed brings different values together in a row."""
    columns = []
    for _, spelled in COLUMNS.values():
        values = [*spelled.split(";"), None, None]
        columns.append(random.sample(values * -(-ROWS // len(values)), ROWS))
    return [dict(zip(COLUMNS, row, strict=True)) for row in zip(*columns, strict=True)]


def literal_of(column: str, value: str | None) -> str:
    """A constant that equals a primitive column's value."""
    type_ = COLUMNS[column][0]
    text = "NULL" if value is None else _texts(value)[0]
    return f"unbase64(CAST({text} AS string))" if type_ == "binary" else f"CAST({text} AS {type_})"
