import shutil

import pytest

from hive_kernel import HiveError, Session

ROWS = ["1\ta\t1", "2\ta\t1", "3\ta\t名 +", "4\tb\t1"]


@pytest.fixture
def folder(session, tmp_path):
    """The directory of a table whose partition d=a/h=1 has two files."""
    session.sql(
        """
        SET hive.archive.enabled=true;
        SET hive.exec.dynamic.partition.mode=nonstrict;
        CREATE TABLE t (n INT) PARTITIONED BY (d STRING, h STRING);
        INSERT INTO t PARTITION (d, h) VALUES (1, 'a', '1'), (3, 'a', '名 +'), (4, 'b', '1');
        SET hive.exec.compress.output=true;
        INSERT INTO t PARTITION (d='a', h='1') VALUES (2);
        """
    )
    return tmp_path / "warehouse/dfs/user/hive/warehouse/t"


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(("spec", "directory"), [("d='a', h='1'", "d=a/h=1"), ("d='a'", "d=a")])
def test_an_archive_is_read_in_place_and_gives_back_every_file(session, rows, folder, spec, directory):
    before = contents(folder)
    session.sql(f"ALTER TABLE t ARCHIVE PARTITION ({spec})")
    assert [path.name for path in (folder / directory).iterdir()] == ["data.har"]
    result = session.sql("SELECT * FROM t ORDER BY n")
    assert (result.to_text().splitlines(), result.notices) == (ROWS, [])
    [name] = rows("SELECT INPUT__FILE__NAME FROM t WHERE n = 1")
    assert name.startswith(f"har://hdfs-localhost:9000/user/hive/warehouse/t/{directory}/data.har/")
    assert name.removesuffix("/000000_0") in "".join(rows("DESCRIBE FORMATTED t PARTITION (d='a', h='1')"))
    assert rows("MSCK REPAIR TABLE t SYNC PARTITIONS") == []
    session.sql(f"ALTER TABLE t UNARCHIVE PARTITION ({spec})")
    assert contents(folder) == before
    assert rows("SELECT * FROM t ORDER BY n") == ROWS


def test_the_index_is_in_hadoops_form(session, folder):
    session.sql("ALTER TABLE t ARCHIVE PARTITION (d='b')")
    archive = folder / "d=b/data.har"
    lines = [line.split() for line in (archive / "_index").read_text().splitlines()]
    assert [[*line[:2], *line[3:5]] for line in lines] == [
        ["%2F", "dir", "0", "0"],
        ["%2Fh%3D1", "dir", "0", "0"],
        ["%2Fh%3D1%2F000000_0", "file", "0", "2"],
    ]
    assert (lines[0][5:], lines[2][2], (archive / "part-0").read_text()) == (["h%3D1"], "part-0", "4\n")
    version, stretch = (archive / "_masterindex").read_text().splitlines()
    assert (version, stretch.split()[2:]) == ("3 ", ["0", str((archive / "_index").stat().st_size)])


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT OVERWRITE TABLE t PARTITION (d='a', h='1') VALUES (9)",
        "INSERT INTO t PARTITION (d='a', h='new') VALUES (9)",
        "INSERT INTO t PARTITION (d, h) VALUES (9, 'c', '1')",
        "LOAD DATA INPATH '/user/hive/warehouse/t/d=b/h=1' INTO TABLE t PARTITION (d='a', h='1')",
        "TRUNCATE TABLE t",
        "ALTER TABLE t ADD PARTITION (d='a', h='new')",
        "ALTER TABLE t DROP PARTITION (h='1')",
        "ALTER TABLE t PARTITION (d='a', h='1') RENAME TO PARTITION (d='c', h='1')",
        "ALTER TABLE t PARTITION (d='b', h='1') RENAME TO PARTITION (d='a', h='2')",
        "ALTER TABLE t PARTITION (d='a', h='1') SET LOCATION '/elsewhere'",
        "CREATE TABLE u LIKE t; ALTER TABLE u EXCHANGE PARTITION (d='a') WITH TABLE t",
    ],
)
def test_what_would_change_an_archive_is_refused_with_the_way_out(session, folder, statement):
    session.sql("ALTER TABLE t ARCHIVE PARTITION (d='a')")
    before = contents(folder)
    with pytest.raises(HiveError, match="conflict with existing archive: d=a") as caught:
        session.sql(statement)
    assert contents(folder) == before
    session.sql(f"{caught.value.hint} {statement.rpartition(';')[2]}")


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("ALTER TABLE t ARCHIVE PARTITION (d='a', h='1')", "already archived"),
        ("ALTER TABLE t ARCHIVE PARTITION (d='a')", "Conflict with existing archive d=a/h=1"),
        ("ALTER TABLE t UNARCHIVE PARTITION (d='a')", "is archived at level 2"),
        ("ALTER TABLE t ADD PARTITION (d='b', h='2') LOCATION '/x'; ALTER TABLE t ARCHIVE PARTITION (d='b')", "custom"),
        (
            "ALTER TABLE t ADD PARTITION (d='c', h='2') LOCATION 'd=b/h=1'; ALTER TABLE t ARCHIVE PARTITION (d='b')",
            "files of d=c/h=2",
        ),
        ("ALTER TABLE t SET TBLPROPERTIES ('EXTERNAL'='TRUE'); ALTER TABLE t ARCHIVE PARTITION (d='b')", "managed"),
    ],
)
def test_archives_do_not_overlap(session, folder, statement, message):
    session.sql("ALTER TABLE t ARCHIVE PARTITION (d='a', h='1')")
    with pytest.raises(HiveError, match=message):
        session.sql(statement)


def test_an_archive_follows_its_table_and_goes_with_its_partitions(session, rows, folder, tmp_path):
    session.sql("ALTER TABLE t ARCHIVE PARTITION (d='a'); ALTER TABLE t RENAME TO u; EXPORT TABLE u TO '/out'")
    with Session(shutil.copytree(tmp_path / "warehouse", tmp_path / "copy"), samples=False) as copy:
        assert copy.sql("SELECT * FROM u ORDER BY n").to_text().splitlines() == ROWS
    assert rows("IMPORT TABLE v FROM '/out'; SELECT * FROM v ORDER BY n") == ROWS
    session.sql("ALTER TABLE u DROP PARTITION (d='a')")
    assert [path.name for path in folder.with_name("u").iterdir()] == ["d=b"]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("part-0", lambda data: data[:1]),
        ("_index", lambda data: b"nonsense\n"),
        ("_index", lambda data: data.replace(b"%2Fh%3D1%2F", b"%2F..%2F")),
        ("_index", lambda data: data.replace(b"part-0", b"..%2Fpart-0")),
    ],
)
@pytest.mark.parametrize("statement", ["SELECT * FROM t", "ALTER TABLE t UNARCHIVE PARTITION (d='b')"])
def test_a_damaged_archive_is_named_and_left_alone(session, rows, folder, name, damage, statement):
    session.sql("ALTER TABLE t ARCHIVE PARTITION (d='b'); SELECT * FROM t")
    (path := folder / "d=b/data.har" / name).write_bytes(damage(path.read_bytes()))
    before = contents(folder)
    with pytest.raises(HiveError, match=r"data\.har is damaged"):
        session.sql(statement)
    assert contents(folder) == before
