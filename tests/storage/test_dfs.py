import gzip
import re
import sys
from datetime import UTC, datetime, timedelta

import pytest

from hive_kernel import HiveError


@pytest.fixture(autouse=True)
def files(session, tmp_path):
    (tmp_path / "a b.txt").write_bytes(b"one\ntwo\n")
    (tmp_path / "c.gz").write_bytes(gzip.compress(b"three\n"))
    session.sql("dfs -mkdir -p /data/in; dfs -put 'a b.txt' c.gz /data/in")


def test_listing(rows):
    heading, first, _ = rows("!hdfs dfs -ls /data/in")
    assert heading == "Found 2 items"
    assert re.fullmatch(r"-rw\S+   1 \S+ supergroup +8 \d{4}-\d\d-\d\d \d\d:\d\d /data/in/a b.txt", first)
    assert rows("dfs -ls -R -C /data") == ["/data/in", "/data/in/a b.txt", "/data/in/c.gz"]
    assert rows("dfs -ls -C -S /data/in") == ["/data/in/c.gz", "/data/in/a b.txt"]
    assert rows("dfs -find / -iname *.GZ") == ["/data/in/c.gz"]


def test_sizes(rows, tmp_path):
    (tmp_path / "large").write_bytes(bytes(1536))
    assert rows("dfs -du /data/in/a*") == ["8  8  /data/in/a b.txt"]
    assert rows("dfs -put large /tmp; dfs -du -s -h /tmp") == ["1.5 K  1.5 K  /tmp"]
    assert rows("dfs -count /tmp")[0].split() == ["1", "1", "1536", "/tmp"]


def test_stat(rows):
    assert rows("dfs -stat '%n: %b, %F' /data/in/a* /data") == ["a b.txt: 8, regular file", "data: 0, directory"]
    [changed] = rows("dfs -stat /data")
    assert abs(datetime.now(UTC) - datetime.fromisoformat(f"{changed}Z")) < timedelta(minutes=5)


def test_printing(rows):
    assert rows("dfs -cat /data/*/a*") == rows("dfs -tail /data/in/a*") == ["one", "two"]
    assert rows("dfs -text /data/in/*") == ["one", "two", "three"]


def test_copying_and_moving(rows, tmp_path):
    rows("dfs -cp /data/in /data/out; dfs -mv /data/out/a* /data/out/a; dfs -rm /data/out/c.gz")
    rows("dfs -appendToFile 'a b.txt' /data/out/a; dfs -touchz /data/out/_SUCCESS; dfs -get /data/out")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["_SUCCESS", "a"]
    rows("dfs -getmerge /data/out merged.txt")
    assert (tmp_path / "merged.txt").read_text() == "one\ntwo\n" * 2


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("dfs -ls /absent", "No such file or directory"),
        ("dfs -mkdir /x/y", "dfs -mkdir -p /x"),
        ("dfs -mkdir /data", "File exists"),
        ("dfs -put c.gz /data/in", "File exists"),
        ("dfs -get /data/in/c.gz", "File exists"),
        ("dfs -put . /data/all", "holds the warehouse"),
        ("dfs -cp /data /data/in", "Is the target, or holds it"),
        ("dfs -mv /data /data/in", "its own subdirectory"),
        ("dfs -rm /data/in/c.gz /data", "Is a directory"),
        ("dfs -rmdir /data", "not empty"),
        ("dfs -rm -r /", "Refusing to delete"),
        ("dfs -cat /data", "Is a directory"),
        ("dfs -cat /../metastore.db", "leads out of"),
        ("dfs -cat /{..,x}/metastore.db", "No such file"),
        ("dfs -cat /" + "{a,b}" * 40, "Illegal file pattern"),
        ("dfs -test -f /data", "does not hold"),
        ("dfs ls /", "begins with a dash"),
        ("dfs -ls -z /", "Illegal option"),
        ("dfs -cp /data", "Wrong number of arguments"),
        ("!hadoop fs -ls / && echo done", "can be followed by a pipe"),
    ],
)
def test_a_refused_command_changes_nothing(rows, command, message):
    before = rows("dfs -ls -R /")
    with pytest.raises(HiveError, match=message):
        rows(command)
    assert rows("dfs -ls -R /") == before


def test_shell_commands(rows):
    assert rows("!echo hello") == ["hello"]
    assert rows(f'!hdfs dfs -cat /data/in/a* | "{sys.executable}" -c "print(input().upper())"') == ["ONE"]
    with pytest.raises(HiveError, match="exit code = 3"):
        rows("!exit 3")
