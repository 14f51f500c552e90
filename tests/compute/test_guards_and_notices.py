"""What the text functions refuse, what they remark on, and what they add to Hive 2.3."""

import uuid

import pytest

from hive_kernel import HiveError
from hive_kernel.compute.java import regex


def notices(session, expression):
    return [notice.text for notice in session.sql(f"SELECT {expression}").notices]


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("split('a.b', '.')", r"'\\.'"),
        (r"split('a|b', '\|')", r"'\\|'"),
        ("str_to_map('a:1|b:2', '|', ':')", r"'\\|'"),
        ("regexp_replace('1.5', '.', '')", r"'\\.'"),
        (r"regexp_extract('on 2024-05', '(\d{4})-(\d+)', 1)", r"'(\\d{4})-(\\d+)'"),
        (r"'12' RLIKE '^\d+$'", r"'^\\d+$'"),
        (r"split('a b', '\s')", r"'\\s'"),
        (r"'a.b' RLIKE '[\w]\.b'", r"'[\\w]\\.b'"),
        ("reflect('java.lang.Integer', 'parseInt', 'x')", "gives NULL"),
    ],
)
def test_a_trap_earns_one_notice(session, expression, advice):
    (notice,) = notices(session, expression)
    assert advice in notice


@pytest.mark.parametrize(
    "expression",
    [
        r"split('a.b', '\\.')",
        r"regexp_extract('a', '(\\d+)', 1)",
        "regexp_replace('odd 1', 'd+', '')",
        "regexp_replace('secret', '.', '*')",
        "'1' RLIKE '[a-d+]'",
        "'a b' RLIKE 'cats*'",
        "'12' RLIKE '^d+$'",
        r"'a.b' RLIKE 'a[\.]b\t\;\\\\d'",
    ],
)
def test_a_sound_pattern_earns_none(session, expression):
    assert notices(session, expression) == []


def test_a_catastrophic_pattern_answers_or_is_stopped(rows, monkeypatch):
    assert rows("SELECT concat(repeat('a', 5000), '!') RLIKE '^(a+)+$'") == ["false"]
    monkeypatch.setattr(regex, "MAX_SECONDS", 0.05)
    for call in ("{} RLIKE {}", "split({}, {})"):
        with pytest.raises(HiveError, match="was stopped"):
            rows("SELECT " + call.format("concat(repeat('a', 80), '!')", "'^(?=a)(a|aa)+$'"))


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("repeat('abc', 2000000000)", "GiB"),
        ("lpad('a', 2000000000, 'x')", "GiB"),
        ("rpad('a', 2000000000, 'xy')", "GiB"),
        ("format_number(1, 2000000000)", "GiB"),
        ("'a' RLIKE '((a{999}){999}){999}'", "multiplied out"),
        ("'a' RLIKE repeat('(', 5000)", "nest"),
        ("encode('a', 'rot13')", "UnsupportedCharset"),
        ("encode('a', 'unicode_escape')", "UnsupportedCharset"),
        ("reflect('os', 'getcwd')", "does not know os"),
        ("reflect('java.lang.Math', '__class__')", "is not known"),
        ("reflect2('{0}', 'format', 1)", "is not known"),
        ("in_file('a', 'absent.txt')", "absent.txt"),
    ],
)
def test_refusals(rows, expression, reason):
    with pytest.raises(HiveError, match=reason):
        rows(f"SELECT {expression}")


@pytest.mark.parametrize("definition", ['"x"', 'SYSTEM "own.txt"'])
def test_xml_entities_are_not_expanded(rows, tmp_path, definition):
    (tmp_path / "own.txt").write_text("private")
    with pytest.raises(HiveError, match="never expanded"):
        rows(f"SELECT xpath_string('<!DOCTYPE a [<!ENTITY e {definition}>]><a>&e;</a>', 'a')")


def test_json_nested_too_deep_is_null(rows):
    assert rows("SELECT get_json_object(concat(repeat('[', 50000), repeat(']', 50000)), '$[0]')") == ["NULL"]


def test_newer_functions(rows):
    calls = r"""left('张三丰', 2), right('张三丰', 2), right('ab', 9), left('ab', -1), trim('xxaxy', 'xy'),
        quote(NULL), regexp_extract_all('a=1,b=', '(\\w)=(\\d)?', 2), substr('😀ab', 2)"""
    assert rows(f"SELECT {calls}") == ['张三\t三丰\tab\t\ta\tNULL\t["1",""]\tab']


def test_each_row_has_its_own_uuid(rows):
    found = rows("SELECT uuid() FROM (SELECT explode(split(space(49), ' '))) t")
    assert len(set(found)) == 50
    assert all(str(uuid.UUID(text, version=4)) == text for text in found)


def test_in_file_finds_an_added_file_by_its_name(rows, tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists" / "colours.txt").write_bytes(b"red\r\nblue")
    script = "ADD FILE lists/colours.txt; SELECT in_file('red', './colours.txt'), in_file('re', 'colours.txt')"
    assert rows(script) == ["true\tfalse"]
