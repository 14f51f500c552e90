"""Sound statements get no notice, each beside a like one that does."""

import pytest

COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
JOINED = "FROM t LEFT JOIN t u ON t.n = u.n"


@pytest.fixture(autouse=True)
def table(session):
    session.sql("CREATE TABLE t (n INT, s STRING); INSERT INTO t VALUES (1, '9'), (2, '100'), (3, '25')")


@pytest.mark.parametrize(
    ("sound", "unsound"),
    [
        (f"SELECT * FROM (SELECT t.n, u.s {JOINED}) q WHERE s = '9'", f"SELECT * {JOINED} WHERE u.s = '9'"),
        (
            f"CREATE VIEW v AS SELECT t.n, u.s {JOINED}; SELECT * FROM v WHERE s = '9'",
            f"SELECT * {JOINED} JOIN t w ON w.n = t.n WHERE u.s = '9' AND u.n > 0 AND t.n IN (SELECT n FROM t)",
        ),
        ("SELECT s FROM t CLUSTER BY s", "SELECT s FROM t SORT BY s"),
        ("SELECT * FROM t DISTRIBUTE BY s SORT BY s, n", "SELECT * FROM t DISTRIBUTE BY n SORT BY s"),
        ("SELECT * FROM t ORDER BY n, s", "SELECT * FROM t ORDER BY n > 2, s"),
        ("ALTER TABLE t CHANGE n m INT FIRST", "ALTER TABLE t CHANGE m m INT AFTER s"),
        (
            "dfs -mkdir /user/hive/warehouse/t/below; SELECT * FROM t",
            "dfs -cp /user/hive/warehouse/t/000000_0 /user/hive/warehouse/t/below; SELECT * FROM t",
        ),
    ],
)
def test_only_the_unsound_statement_gets_a_notice_and_only_one(session, sound, unsound):
    session.sql("SET hive.metastore.disallow.incompatible.col.type.changes=false")
    assert session.sql(sound).notices == []
    assert len(session.sql(unsound).notices) == 1


def test_no_conversion_is_offered_for_a_word_among_dates(session):
    (notice,) = session.sql("SELECT to_date(if(n = 1, 'never', '2024-01-05')) FROM t").notices
    assert "'never' became NULL" in notice.text
    assert notice.fix is None


@pytest.mark.parametrize(
    ("definition", "text"),
    [
        (f"(id INT, a STRING, b STRING) {COMMAS}", "1,a,b\n2,c,d\n"),
        ("(a INT, b INT)", "\x01\n\x0110\n10\x01\n1\x012\n"),
        ("(a STRING, b STRING)", "a1\x01x\n\x01\nb1\x01y\n"),
        (f"(a STRING, n INT) {COMMAS} TBLPROPERTIES ('skip.footer.line.count' = '1')", "x,1\ny,2\nTRAILER,2\n"),
    ],
)
def test_a_sound_file_is_quiet(session, tmp_path, definition, text):
    (tmp_path / "rows.txt").write_text(text)
    session.sql(f"CREATE TABLE f {definition}; LOAD DATA LOCAL INPATH 'rows.txt' INTO TABLE f")
    assert session.sql("SELECT * FROM f").notices == []


def test_an_inserted_row_of_empty_strings_is_no_blank_line(session):
    session.sql(f"CREATE TABLE f (a STRING, b STRING) {COMMAS}; INSERT INTO f VALUES ('', ''), ('x', 'y')")
    assert session.sql("SELECT * FROM f").notices == []
