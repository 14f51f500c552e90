"""Which functions each Hive has, and those whose answers differ. The values are the references'."""

import re

import pytest

from hive_kernel import HiveError, UnsupportedError
from tests.versions.test_types import assert_each

LACKING = "[Error 10011]"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("width_bucket(35, 0, 100, 5)", ["2"] * 3),
        ("array_distinct(array(3, 1, 3))", ["[3,1]", LACKING, "[3,1]"]),
        ("ifnull(NULL, 1)", ["1", LACKING, LACKING]),
        (
            "typeof(1.50), mid('warehouse', 5, 3), position('r', 'ware')",
            ["decimal(2,1)\thou\t3", LACKING, "decimal(2,1)\thou\t3"],
        ),
        ("istrue(NULL), isfalse(NULL), isnottrue(NULL), isnotfalse(1 = 2)", ["false\tfalse\ttrue\tfalse"] * 3),
        ("ltrim('00120', '0')", ["120", "10014", "120"]),
        ("concat('a', true)", ["atrue", "aTRUE", "aTRUE"]),
        ("acos(2), asin(CAST('NaN' AS DOUBLE))", ["NaN\tNaN", "NULL\tNaN", "NULL\tNaN"]),
        ("stddev_samp(3), var_samp(3), stddev(3)", ["0.0\t0.0\t0.0", *["NULL\tNULL\t0.0"] * 2]),
        ("substr(mask_hash('Ada'), 1, 8)", ["1a382809", "99a563ab", "99a563ab"]),
        ("mask(0)", ["0", "0", "1"]),
        ("mask(DATE '2020-03-04', 'X', 'x', 'n', -1, 1, 5, 6, 2000)", ["3900-07-05", "2000-07-05", "2000-07-05"]),
        ("str_to_map('b:1,a:2')", ['{"a":"2","b":"1"}', *['{"b":"1","a":"2"}'] * 2]),
        ("array(map('b', 1, 'a', 2))", ['[{"a":2,"b":1}]', *['[{"b":1,"a":2}]'] * 2]),
        ("array_remove(array(1L, 2L), 1)", ["[2]", LACKING, "10016"]),
        ("array_remove(array(1L, 2L), CAST(1 AS BIGINT))", ["[2]", LACKING, "[2]"]),
        (r"'a\nb' LIKE 'a_b'", ["false", "false", "true"]),
        ("substr('abc', 2L), substr('abc', 9007199254740993)", ["10014", "10014", "bc\tNULL"]),
        ("nvl(NULL, NULL, 3)", ["10015", "10015", "3"]),
        ("array_join(array(), ',') IS NULL", ["false", LACKING, "true"]),
        ("array_union(array(1), array(2L))", ["[1,2]", LACKING, "10016"]),
        ("round(1.25D, n) FROM (SELECT explode(array(1, NULL, 0)) AS n) t", ["10016", *["1.3\nNULL\n1.0"] * 2]),
    ],
)
def test_value(on_each, expression, expected):
    assert_each(on_each(f"SELECT {expression}"), expected)


@pytest.mark.parametrize(
    ("document", "type_name", "expected"),
    [
        ('{"ID": "7"}', "struct<id:int,n:string>", '{"id":7,"n":null}'),
        ('{"b": [1.5, null], "a": null}', "map<string,array<int>>", '{"b":[1,null],"a":null}'),
        ('[300, true, "x"]', "array<tinyint>", "[44,1,0]"),
        ('[true, "true", 1, "TRUE", 0]', "array<boolean>", "[true,true,true,false,false]"),
        ("[1.50, 1e2, true]", "array<string>", '["1.5","100.0","true"]'),
        ("[1.255]", "array<decimal(5,2)>", "[1.26]"),
        ('["2020-01-02T03:04:05"]', "array<timestamp>", '["2020-01-02 03:04:05"]'),
        ('["YQ=="]', "array<binary>", "[a]"),
        (" ", "array<int>", "NULL"),
        ('{"id": 7, "x": 1}', "struct<id:int>", "the key x"),
        ("[1]", "struct<id:int>", "cannot read [1]"),
        ('["x"]', "array<date>", 'cannot read "x"'),
        ("{bad", "struct<id:int>", "cannot parse"),
        ("[1]", "ARRAY<INT>", "small letters"),
    ],
)
def test_json_read(on_each, document, type_name, expected):
    assert_each(on_each(f"SELECT json_read('{document}', '{type_name}')"), [expected, LACKING, expected])


def test_the_hint_names_the_hives_that_have_a_function(session):
    with pytest.raises(HiveError) as refusal:
        session.sql("SET hive_kernel.version=3.1; SELECT mid('abc', 2)")
    assert refusal.value.hint == "mid is in Hive 4. Write substr(x, start, n)."


def test_a_function_that_is_not_built_is_unsupported_only_where_hive_has_it(session, on_each):
    assert [LACKING in answer for answer in on_each("SELECT st_point(1, 2)")] == [True, True, False]
    with pytest.raises(UnsupportedError):
        session.sql("SELECT st_point(1, 2)")


@pytest.mark.parametrize(
    ("version", "call", "ending"),
    [
        ("2.3", "sinh(0)", ["sinh is in Hive 4."]),
        ("2.3", "murmur_hash(0)", ["murmur_hash is in Hive 3.1 and 4."]),
        ("2.3", "left('a', 1)", ["On Hive 2.3, write substr(x, 1, n)."]),
        ("2.3", "regexp_extract_all('a', 'a', 0)", ["No other Hive here has it either."]),
        ("2.3", "sin(0)", []),
        ("3.1", "murmur_hash(0)", []),
        ("4", "sinh(0)", []),
    ],
)
def test_the_notice_credits_the_right_hives(session, version, call, ending):
    notices = session.sql(f"SET hive_kernel.version={version}; SELECT {call}").notices
    assert [notice.text.split(". ")[-1] for notice in notices] == ending


def test_listing_and_help_follow_the_version(on_each):
    listed = [{"cosh", "ifnull", "st_x"}.intersection(answer.split()) for answer in on_each("SHOW FUNCTIONS")]
    assert listed == [{"cosh", "ifnull"}, set(), {"cosh", "st_x"}]
    assert ["does not exist" in answer for answer in on_each("DESCRIBE FUNCTION cosh")] == [False, True, False]


def test_a_permanent_function_may_have_a_name_that_this_hive_lacks(session, on_each):
    session.sql("CREATE FUNCTION mid AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper'")
    assert_each(on_each("SELECT mid('a')"), ["A", "A", "10014"])


@pytest.mark.parametrize("version", ["3.1", "4"])
def test_the_way_to_write_regexp_extract_all(session, rows, version):
    source = "FROM (SELECT 'a1 b22c333d' AS x) t"
    with pytest.raises(HiveError, match="10011") as refusal:
        session.sql(f"SET hive_kernel.version={version}; SELECT regexp_extract_all(x, '[0-9]+', 0) {source}")
    assert rows(f"SELECT {re.search(r'write (.*)[.] Its', refusal.value.hint)[1]} {source}") == ['["1","22","333"]']
