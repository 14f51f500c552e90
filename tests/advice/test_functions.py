"""What a notice or a hint about a function offers is applied, and gives the right rows. Sound calls are quiet."""

import re

import pytest

TIME = "TIMESTAMP '2019-12-30 15:04:05.678'"


@pytest.fixture
def table(session):
    """Makes the table `t`, whose column `s` holds these values."""

    def create(*values, type_="STRING"):
        session.sql(f"CREATE TABLE t (s {type_})")
        session.sql("INSERT INTO t VALUES " + ", ".join(f"({value!r})" for value in values))

    return create


@pytest.fixture
def fix_for(session):
    """The fix of a query's only notice, with the column in place of its dots."""

    def fix(query, column="s"):
        (notice,) = session.sql(query).notices
        return notice.fix and notice.fix.replace("...", column)

    return fix


@pytest.mark.parametrize(
    ("pattern", "printed"),
    [
        ("%Y-%m", "2019-12"),
        ("%Y%m%d", "20191230"),
        ("%Y-%m-%d %H:%M:%S", "2019-12-30 15:04:05"),
        ("%Y-%m-%d %H:%i:%s", "2019-12-30 15:04:05"),
        ("%Y-%m-%dT%T", "2019-12-30T15:04:05"),
        ("%M %Y", "December 2019"),
        ("%W, %e %b at %l:%i %p", "Monday, 30 Dec at 3:04 PM"),
        ("%Y年%m月", "2019年12月"),
        ("%j", "364"),
        ("yyyy-mm-dd", "2019-12-30"),
        ("YYYY-MM-DD", "2019-12-30"),
        ("yyyy-mm-dd HH:mm:ss", "2019-12-30 15:04:05"),
        ("YYYY-mm-DD hh:MM:SS", "2019-12-30 15:04:05"),
        ("HH:MM:SS", "15:04:05"),
        ("HH:MM dd/MM", "15:04 30/12"),
        ("yyyyMMddHHMMSS", "20191230150405"),
        ("hh:mm", "15:04"),
        ("yyyy-mm 'month'", "2019-12 month"),
        ("YYYY-MM-DD HH24:MI:SS", "2019-12-30 15:04:05"),
        ("dd-Mon-yyyy", "30-Dec-2019"),
    ],
)
@pytest.mark.parametrize("call", [f"date_format({TIME}, {{}})", f"from_unixtime(unix_timestamp({TIME}), {{}})"])
def test_the_offered_pattern_writes_what_was_meant(session, advice_on, call, pattern, printed):
    offered = re.search(r"""(?:\n  |write )(['"].*['"])\.?$""", advice_on("SELECT " + call.format(repr(pattern))))[1]
    result = session.sql("SELECT " + call.format(offered))
    assert (result.to_text(), list(result.notices)) == (f"{printed}\n", [])


def test_a_percent_pattern_in_a_filter(table, fix_for, rows):
    table("2015-04-01", "2015-05-01")
    query = "SELECT count(*) FROM t WHERE date_format(s, {}) = '2015-04'"
    assert rows(query.format(fix_for(query.format("'%Y-%m'")))) == ["1"]


@pytest.mark.parametrize("pattern", ["%Y-%w", "%Y-%W", "%H:%M:%S.%F%D"])
def test_no_pattern_is_offered_where_java_has_none(fix_for, pattern):
    assert fix_for(f"SELECT date_format({TIME}, '{pattern}')") is None


@pytest.mark.parametrize(
    ("text", "pattern", "time"),
    [
        ("2024-03-15 12:20:30", "%Y-%m-%d %H:%M:%S", "2024-03-15 12:20:30"),
        ("2024-03-15 12:20:30", "yyyy-MM-dd HH:MM:SS", "2024-03-15 12:20:30"),
        ("2024-03-15 12:20:30", "yyyy-MM-dd hh:mm:ss", "2024-03-15 12:20:30"),
        ("2024-03-15 03:20:30 PM", "yyyy-MM-dd hh:mm:ss", "2024-03-15 15:20:30"),
        ("2024-03-15 03:20:30 PM", "yyyy-MM-dd HH:mm:ss", "2024-03-15 15:20:30"),
        ("2024-03-15 03:20:30 PM", "yyyy-MM-dd HH:mm:ss a", "2024-03-15 15:20:30"),
        ("15/03/2024", "DD/mm/YYYY", "2024-03-15 00:00:00"),
    ],
)
def test_the_offered_pattern_reads_what_was_meant(table, fix_for, rows, text, pattern, time):
    table(text)
    query = "SELECT from_unixtime(unix_timestamp(s, {})) FROM t"
    assert rows(query.format(fix_for(query.format(repr(pattern))))) == [time]


def test_a_pattern_that_fails_its_trial_is_not_offered(table, fix_for):
    table("15/03/2024")
    assert fix_for("SELECT unix_timestamp(s, '%Y-%m-%d') FROM t") is None


@pytest.mark.parametrize(
    ("call", "printed"),
    [
        ("to_date({})", "2024-01-15"),
        ("year({})", "2024"),
        ("date_add({}, 1)", "2024-01-16"),
        ("datediff({}, '2024-01-01')", "14"),
        ("last_day({})", "2024-01-31"),
        ("trunc({}, 'MM')", "2024-01-01"),
        ("date_format({}, 'yyyy/MM')", "2024/01"),
        ("months_between({}, '2023-01-15')", "12.0"),
    ],
)
def test_a_day_first_date_that_rolls_over(table, fix_for, rows, call, printed):
    table("15-01-2024")
    query = f"SELECT {call} FROM t"
    assert rows(query.format(fix_for(query.format("s")))) == [printed]


def test_day_and_month_are_told_apart_by_the_other_rows(table, fix_for, rows):
    table("01/02/2024", "25/02/2024", "n/a")
    assert rows(f"SELECT {fix_for('SELECT cast(s AS DATE) FROM t')} FROM t") == ["2024-02-01", "2024-02-25", "NULL"]


def test_a_guess_at_day_and_month_says_so(advice_on):
    assert "Check that the month comes before the day" in advice_on("SELECT to_date('01-02-2024')")


@pytest.mark.parametrize(("text", "pattern"), [("25/02/2024", "MM/dd/yyyy"), ("2024/02/25", "yyyy-MM-dd")])
def test_unix_timestamp_is_given_a_pattern_that_fits(table, fix_for, rows, text, pattern):
    table(text)
    fix = fix_for(f"SELECT unix_timestamp(s, '{pattern}') FROM t")
    assert rows(f"SELECT from_unixtime({fix}) FROM t") == ["2024-02-25 00:00:00"]


@pytest.mark.parametrize(
    "expression",
    [
        "to_date('2024-02-30')",
        "to_date('2023-2-29')",
        "to_date('2024-13-01')",
        "to_date('15-01-24')",
        "to_date('0000-00-00')",
        "cast('2024-04-31' AS DATE)",
        "cast('2024-4-31' AS DATE)",
        "cast(' 2024-01-01 25:00:00' AS TIMESTAMP)",
        "hour('2024-01-01 10:61:00')",
        "unix_timestamp('20240230', 'yyyyMMdd')",
        "unix_timestamp('2024-01-01 00:00:00.123456', 'yyyy-MM-dd HH:mm:ss.SSSSSS')",
    ],
)
def test_a_time_that_does_not_exist_has_a_notice(session, expression):
    (notice,) = session.sql(f"SELECT {expression}").notices
    assert "does not exist" in notice.text
    assert notice.fix is None or "SSSSSS" in expression


def test_one_impossible_date_among_many_is_found(session, tmp_path):
    days = [f"{year}-{month:02}-28" for year in range(1000, 3000) for month in range(1, 13)]
    days[12_345] = "2023-02-29"
    (tmp_path / "days").write_text("\n".join(days))
    session.sql("CREATE TABLE t (s STRING); LOAD DATA LOCAL INPATH 'days' INTO TABLE t")
    (notice,) = session.sql("SELECT max(to_date(s)) FROM t").notices
    assert "'2023-02-29'" in notice.text


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("01/13/2024 03:04:05 PM", "2024-01-13 15:04:05"),
        ("13.01.2024 15:04", "2024-01-13 15:04:00"),
        ("Jan 13, 2024 3:04pm", "2024-01-13 15:04:00"),
        ("2024-01-13T15:04:05", "2024-01-13 15:04:05"),
        ("2024-01-13T15:04:05.123456", "2024-01-13 15:04:05.123456"),
        ("2024-01-13T23:04:05Z", "2024-01-13 15:04:05"),
        ("2024-01-14T07:04:05.5+08:00", "2024-01-13 15:04:05.5"),
        ("13/Jan/2024:18:04:05 -0500", "2024-01-13 15:04:05"),
        ("1705187045", "2024-01-13 15:04:05"),
        ("1705187045123", "2024-01-13 15:04:05.123"),
    ],
)
def test_the_offered_conversion_keeps_all_of_a_time(table, fix_for, rows, text, time):
    table(text)
    assert rows(f"SELECT {fix_for('SELECT cast(s AS TIMESTAMP) FROM t')} FROM t") == [time]


@pytest.mark.parametrize("texts", [["2024-13-01"], ["31/02/2024"], ["13/01/2024", "01/13/2024"], ["1/2/2024 3:04 XY"]])
def test_no_conversion_is_offered_that_would_misread(table, fix_for, texts):
    table(*texts)
    assert fix_for("SELECT cast(s AS DATE) FROM t") is None


@pytest.mark.parametrize(
    ("type_", "value", "call"),
    [
        ("INT", 1622574000, "cast({} AS TIMESTAMP)"),
        ("BIGINT", 1622574000, "from_utc_timestamp({}, 'UTC')"),
        ("BIGINT", 1622574000, "to_utc_timestamp({}, 'UTC')"),
        ("DOUBLE", 1622574000000, "cast({} AS TIMESTAMP)"),
        ("DECIMAL(16,0)", 1622574000000000, "cast({} AS TIMESTAMP)"),
    ],
)
def test_a_count_in_the_wrong_unit(table, fix_for, rows, type_, value, call):
    table(value, type_=type_)
    query = f"SELECT {call} FROM t"
    assert rows(query.format(fix_for(query.format("s")))) == ["2021-06-01 12:00:00"]


@pytest.mark.parametrize("scale", [10**3, 10**6, 10**9])
def test_from_unixtime_of_a_smaller_unit(table, fix_for, rows, scale):
    table(1622574000 * scale, type_="BIGINT")
    assert rows(f"SELECT {fix_for('SELECT from_unixtime(s) FROM t')} FROM t") == ["2021-06-01 12:00:00"]


@pytest.mark.parametrize("type_", ["BIGINT", "DECIMAL(20,0)"])
@pytest.mark.parametrize(
    "query",
    [
        "SELECT name FROM t JOIN people p ON {} = p.id",
        "SELECT name FROM t, people p WHERE p.id <=> {}",
        "SELECT name FROM people p WHERE p.id IN (SELECT {} FROM t)",
        "SELECT 'Ada' FROM t WHERE {} > 5123456789012345600 AND {} = 5123456789012345601",
    ],
)
def test_long_ids_compared_as_doubles(table, fix_for, rows, query, type_):
    table("5123456789012345601")
    rows(f"CREATE TABLE people (id {type_}, name STRING)")
    rows("INSERT INTO people VALUES (5123456789012345601, 'Ada'), (5123456789012345677, 'Bo')")
    assert rows(query.replace("{}", "s")) != ["Ada"]
    assert rows(query.replace("{}", fix_for(query.replace("{}", "s")))) == ["Ada"]


@pytest.mark.parametrize(
    ("query", "lines"),
    [
        ("SELECT max({}) FROM t", ["100.0"]),
        ("SELECT min({}) FROM t GROUP BY s IS NULL", ["9.0"]),
        ("SELECT DISTINCT max({}) OVER () FROM t", ["100.0"]),
        ("SELECT greatest({}, '30') FROM t", ["30.0", "100.0", "30.0"]),
        ("SELECT least({}, '30') FROM t", ["9.0", "30.0", "25.5"]),
        ("SELECT s FROM t WHERE {} > '30'", ["100"]),
        ("SELECT s FROM t WHERE {} BETWEEN '10' AND '30'", ["25.5"]),
    ],
)
def test_numbers_ordered_as_text(table, fix_for, rows, query, lines):
    table("9", "100", "25.5")
    assert rows(query.format(fix_for(query.format("s")))) == lines


def test_long_numbers_ordered_as_text_keep_their_digits(table, fix_for, rows):
    table("9", "5123456789012345601", "5123456789012345677")
    fix = fix_for("SELECT max(s) FROM t")
    assert rows(f"SELECT cast(max({fix}) AS BIGINT) FROM t") == ["5123456789012345677"]


@pytest.mark.parametrize(
    ("values", "selected"),
    [
        (["9", "100", "ten"], "max(s), min(s)"),
        (["10", "25", "99"], "max(s), min(s), max(s > '30')"),
        (["1", "10", "9"], "min(s)"),
        (["007", "10", "9"], "max(s)"),
        (["9", "100"], "s > 30, s = '9', greatest(s, '1')"),
        (["5123456789012345601"], "s > 0, s + 1, cast(s AS DOUBLE), s = 1e18, s = '5123456789012345677'"),
        (["123456789012345", "9007199254740992"], "s = cast(s AS BIGINT)"),
        (["2024-02-29", "2024-12-31", "0001-01-01", "2024-1-5"], "to_date(s), cast(s AS DATE), date_format(s, 'y')"),
        (["2024-02-29 23:59:59"], "hour(s), unix_timestamp(s), unix_timestamp(s, 'yyyy-MM-dd hh:mm:ss')"),
        (["2024-02-29 03:04:05 PM"], "unix_timestamp(s, 'yyyy-MM-dd hh:mm:ss a'), unix_timestamp(s, 'yyyy-MM-dd')"),
        (["2024-02-29 09:00:00"], "date_format(s, 'hh:mm'), date_format(s, 'HH MM/dd'), date_format(s, 'yyyy-DDD')"),
        (["2024-02-29 19:00:00"], "date_format(s, 'h:mm a'), date_format(s, 'dd mm:ss.SSS'), date_format(s, 'd%')"),
        (["1622574000000", "5", "0"], "cast(cast(s AS BIGINT) AS TIMESTAMP)"),
        (["1622574000"], "cast(cast(s AS DOUBLE) AS TIMESTAMP), from_unixtime(cast(s AS INT))"),
    ],
)
def test_sound_calls_are_quiet(session, table, values, selected):
    table(*values)
    assert not session.sql(f"SELECT {selected} FROM t").notices


def test_groups_that_are_each_in_order_are_quiet(session, table):
    table("8", "9", "10", "11")
    assert not session.sql("SELECT max(s) FROM t GROUP BY length(s)").notices
    assert not session.sql("SELECT max(s) OVER (PARTITION BY length(s) ORDER BY s ROWS 1 PRECEDING) FROM t").notices


@pytest.mark.parametrize(("keys", "count"), [(["9", "", "100"], 1), (["10", "99"], 0), (["9", "100", "x"], 0)])
def test_a_sort_key_of_numbers_as_text(session, table, keys, count):
    table(*keys)
    assert len(session.sql("SELECT s FROM t ORDER BY s").notices) == count
    assert len(session.sql("SELECT s FROM t SORT BY s DESC LIMIT 1").notices) == count
    assert not session.sql("SET mapreduce.job.reduces=2; SELECT s FROM t GROUP BY s").notices


def test_blanks_around_an_integer(table, fix_for, rows):
    table(" 12 ")
    assert rows(f"SELECT {fix_for('SELECT cast(s AS INT) FROM t')} FROM t") == ["12"]


@pytest.mark.parametrize("separator", [".", "|", "||", "^", "$"])
def test_a_separator_that_is_a_regular_expression(advice_on, rows, separator):
    offered = re.search("write ('.*')", advice_on(f"SELECT split('a{separator}b', '{separator}')"))[1]
    assert rows(f"SELECT split('a{separator}b', {offered})") == ['["a","b"]']


@pytest.mark.parametrize(
    ("call", "wrong", "offer", "printed"),
    [
        ("from_unixtime({}, 'yyyy')", "'1622574000'", r"cast\(.*?\)", "2021"),
        ("from_unixtime({}, 'yyyy')", "1622574000000.0BD", r"cast\S+ AS BIGINT\) DIV 1000", "2021"),
        ("floor_day({})", "'2024-01-05 10:00:00'", r"cast\(.*\)", "2024-01-05 00:00:00"),
        ("array('a', 'b')[{}]", "1L", r"cast\(.*\)", "b"),
        ("array_contains(array(1L), {})", "1", r"cast\(.*\)", "true"),
        ("explode({})", "'a'", r"split\(.*?\)", "a"),
        ("replicate_rows({}, 'a')", "1", r"cast\(.*\)", "1\ta"),
        ("trunc('2024-03-15', {})", "'month'", "'MM'", "2024-03-01"),
        ("next_day('2024-03-15', {})", "'lundi'", "'MON'", "2024-03-18"),
        ("from_utc_timestamp('2024-01-05', {})", "'UTC+8'", r"'GMT\+8'", "2024-01-05 08:00:00"),
        (f"date_format({TIME}, {{}})", "'yyyy-MM-ddTHH:mm:ss'", '".*"', "2019-12-30T15:04:05"),
        ("regexp_replace('a', 'a', {})", "'$'", r"'\\\\\$'", "$"),
        ("'(' RLIKE {}", "'('", r"'\\\\\('", "true"),
        ("{}", "INTERVAL '1' YEAR TO MONTH", "INTERVAL '.*MONTH", "1-6"),
        ("{}", "INTERVAL '1' DAY TO SECOND", "INTERVAL '.*SECOND", "1 12:30:00.000000000"),
    ],
)
def test_an_offered_argument(advice_on, rows, call, wrong, offer, printed):
    offered = re.search(offer, advice_on("SELECT " + call.format(wrong)))[0]
    assert rows("SELECT " + call.format(offered.replace("...", wrong))) == [printed]


@pytest.mark.parametrize(
    ("wrong", "offer", "printed"),
    [
        ("a DIV b", "a DIV nullif.*?\\)", "NULL"),
        ("day + 1", r"date_add\(.*?\)", "2024-03-01"),
        ("day + 1", r"day \+ INTERVAL '1' DAY", "2024-03-01 00:00:00"),
        ("sum(condition)", r"sum\(if.*\)", "1"),
        ("text[0]", r"split.*?\]", "x"),
        ("size(text)", r"length\(text\)", "3"),
    ],
)
def test_an_offered_expression(advice_on, rows, wrong, offer, printed):
    query = "SELECT {} FROM (SELECT 1 a, 0 b, DATE '2024-02-29' day, true condition, 'x,y' text) t"
    assert rows(query.format(re.search(offer, advice_on(query.format(wrong)))[0])) == [printed]
