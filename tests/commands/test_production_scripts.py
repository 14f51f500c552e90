"""What scripts from a cluster name, and a laptop lacks: buckets, jars, Java classes, LZO and settings."""

import pytest

from hive_kernel import HiveError, Session, UnsupportedError
from hive_kernel.core.settings.catalog import catalog
from hive_kernel.core.settings.checks import check_assignment
from hive_kernel.core.versions import Version

BUCKETS = [
    "s3a://a",
    "s3a://b",
    "gs://a",
    "oss://a",
    "abfs://a@x.dfs.core.windows.net",
    "viewfs://a",
    "viewfs://",
    "hdfs://a",
]
LZO = """CREATE TABLE t (line STRING) STORED AS INPUTFORMAT 'com.hadoop.mapred.DeprecatedLzoTextInputFormat'
    OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat';"""


def test_each_bucket_is_apart(session, rows):
    for at, bucket in enumerate(BUCKETS):
        session.sql(f"CREATE EXTERNAL TABLE t{at} (n INT) LOCATION '{bucket}/data'; INSERT INTO t{at} VALUES ({at})")
    for at, bucket in enumerate(BUCKETS[:-1]):
        assert rows(f"SELECT n, INPUT__FILE__NAME FROM t{at}") == [f"{at}\t{bucket}/data/000000_0"]
        assert f"'{bucket}/data'" in session.sql(f"SHOW CREATE TABLE t{at}").to_text()


def test_files_go_in_and_out_of_a_bucket(session, rows, tmp_path):
    (tmp_path / "a.txt").write_text("1\n")
    (tmp_path / "f.py").write_text("def f(n: int) -> int: return n + 1")
    session.sql("""dfs -mkdir -p s3://b/in; dfs -put a.txt f.py s3://b/in; CREATE TABLE t (n INT);
        LOAD DATA INPATH 's3n://id:key@b/in/*.txt' INTO TABLE t;
        ADD FILE s3a://b/in/f.py; CREATE TEMPORARY FUNCTION f AS 'f.f';
        INSERT OVERWRITE DIRECTORY 's3a://b/out' SELECT f(n) FROM t""")
    assert rows("dfs -cat s3a://b/out/*") == ["2"]


@pytest.mark.parametrize("path", ["s3a://b/../c/x", "s3a://../x", "gs://./x", "s3a://id:hunter2/x@b/a"])
def test_no_path_leaves_its_bucket(session, path):
    with pytest.raises(HiveError, match="Invalid path") as failure:
        session.sql(f"CREATE EXTERNAL TABLE t (n INT) LOCATION '{path}'")
    assert "hunter2" not in failure.value.message


@pytest.mark.parametrize("jar", ["/opt/udfs.jar", "hdfs:///jars/udfs.jar", "s3://b/udfs.jar", "ivy://com.acme:udfs:1"])
def test_a_missing_jar_is_a_notice(session, rows, jar):
    assert f"{jar} was not found" in session.sql(f"ADD JAR {jar}").notices[0].text
    assert rows("LIST JARS") == []


@pytest.mark.parametrize("kind", ["TEMPORARY", ""])
def test_a_sessions_function_stands_in_for_a_class(session, rows, kind):
    @session.udtf(name="com.acme.Letters", returns="struct<letter:string>")
    def letters(word: str):
        yield from zip(word)

    session.sql(f"CREATE {kind} FUNCTION spell AS 'com.acme.Letters' USING JAR 'hdfs:///jars/acme.jar'")
    assert rows("SELECT spell('ab')") == ["a", "b"]
    assert rows("SHOW FUNCTIONS LIKE '*acme*'") == []


def test_a_files_function_stands_in_and_no_other_file_is_run(session, rows, tmp_path):
    (tmp_path / "mapper.py").write_text("raise SystemExit('com.acme.Mask')")
    (tmp_path / "old.py").write_text("print 'com.acme.Mask'")
    (tmp_path / "udfs.py").write_text(
        "from hive_kernel import udf\n@udf(name='com.acme.Mask')\ndef mask(text: str) -> str: return text[0] + '*'"
    )
    session.sql("ADD FILES mapper.py old.py udfs.py; CREATE TEMPORARY FUNCTION hide AS 'com.acme.Mask'")
    assert rows("SELECT hide('abc')") == ["a*"]


def test_an_lzo_table_reads_plain_text_and_refuses_lzo(session, rows, tmp_path):
    (tmp_path / "a.log").write_text("one\n")
    (tmp_path / "b.lzo").write_bytes(b"\x89LZO\0\r\n\x1a\n")
    assert rows(f"{LZO} LOAD DATA LOCAL INPATH 'a.log' INTO TABLE t; SELECT * FROM t") == ["one"]
    with pytest.raises(UnsupportedError, match=r"b\.lzo"):
        session.sql("LOAD DATA LOCAL INPATH 'b.lzo' INTO TABLE t; SELECT * FROM t")


@pytest.mark.parametrize("version", Version)
def test_every_setting_takes_its_default_and_each_of_its_choices(version):
    known = catalog(version)
    fixed = {"hive.conf.restricted.list", "hive.conf.internal.variable.list"}
    fixed |= {name for listing in fixed for name in known.defaults[listing].split(",")}
    values = [*known.defaults.items(), *((name, each) for name, choices in known.choices.items() for each in choices)]
    assert len(values) > 800
    for name, value in values:
        if name not in fixed:
            check_assignment(name, value, known)


def test_a_choice_in_capitals_is_accepted(tmp_path):
    with Session(tmp_path, hive="4") as session:
        assert (
            session.sql("SET hive.cbo.fallback.strategy=NEVER; SET hive.cbo.fallback.strategy")
            .to_text()
            .endswith("=NEVER\n")
        )
