import re

import pytest

EVERYTHING = r"""
    CREATE TABLE parent (id INT, PRIMARY KEY (id) DISABLE NOVALIDATE);
    CREATE EXTERNAL TABLE t (
        id INT NOT NULL COMMENT 'it\'s; 中\n', `select` STRING DEFAULT 'a;b',
        pals ARRAY<STRUCT<a:DECIMAL(5,2)>>,
        CONSTRAINT positive CHECK (id > 0), CONSTRAINT fk FOREIGN KEY (id) REFERENCES parent (id) DISABLE RELY
    ) COMMENT 'back\\slash' PARTITIONED BY (d DATE COMMENT 'day')
    CLUSTERED BY (id) SORTED BY (id DESC) INTO 4 BUCKETS SKEWED BY (id) ON (1, 2) STORED AS DIRECTORIES
    ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t' NULL DEFINED AS '\\N' STORED AS SEQUENCEFILE
    LOCATION '/data/t' TBLPROPERTIES ('k' = 'v');
"""


def cells(lines):
    return [[cell.strip() for cell in line.split("\t")] for line in lines]


@pytest.mark.parametrize(
    ("setup", "kind"),
    [
        (EVERYTHING, "TABLE"),
        ("CREATE TABLE t (`select` INT) CLUSTERED BY (`select`) INTO 2 BUCKETS STORED AS PARQUET", "TABLE"),
        ("CREATE TABLE u (a INT); CREATE VIEW t (x, y) AS SELECT a, a + 1 FROM u -- why\nWHERE a > 1", "VIEW"),
    ],
)
def test_show_create_table_makes_the_same_thing_again(session, setup, kind):
    def shown():
        text = session.sql("DESCRIBE FORMATTED t").to_text()
        return [line for line in text.partition("# View Information")[0].splitlines() if "Time" not in line]

    session.sql(setup)
    before, creation = shown(), session.sql("SHOW CREATE TABLE t").to_text()
    session.sql(f"DROP {kind} t; {creation}")
    assert shown() == before


def test_describe_formatted_shows_every_part_of_a_definition(rows):
    shown = cells(rows(EVERYTHING + "DESCRIBE FORMATTED t"))
    for line in [
        ["Location:", "hdfs://localhost:9000/data/t", ""],
        ["Table Type:", "EXTERNAL_TABLE", ""],
        ["", "numPartitions", "0"],
        ["", "field.delim", "\\t"],
        ["Sort Columns:", "[Order(col:id, order:0)]", ""],
        ["Skewed Values:", "[[1], [2]]", ""],
        ["Parent Column Name:default.parent.id", "Column Name:id", "Key Sequence:1"],
        ["Column Name:null", "Check Value:id > 0", ""],
        ["Column Name:select", "Default Value:'a;b'", ""],
    ]:
        assert line in shown
    [created] = [line[1] for line in shown if line[0] == "CreateTime:"]
    assert re.fullmatch(r"\w{3} \w{3} \d\d \d\d:\d\d:\d\d P[SD]T \d{4}", created)


def test_describe_extended_lists_keys_as_hive_does(rows):
    *_, primary, foreign = rows("""
        CREATE TABLE t (a INT, b INT, CONSTRAINT pk PRIMARY KEY (a) DISABLE NOVALIDATE,
            CONSTRAINT f FOREIGN KEY (b) REFERENCES t (a) DISABLE NOVALIDATE);
        DESCRIBE EXTENDED t
    """)
    assert primary.strip() == "Constraints\tPrimary Key for default.t:[a], Constraint Name: pk"
    assert foreign.strip() == (
        "Foreign Keys for default.t:[ {Constraint Name: f, "
        "(Parent Column Name: default.t.a, Column Name: b, Key Sequence: 1)}]"
    )


def test_alter_keeps_an_older_output_formats_name_and_create_does_not(rows):
    older = "org.apache.hadoop.hive.ql.io.IgnoreKeyTextOutputFormat"
    classes = f"INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat' OUTPUTFORMAT '{older}'"
    assert f"  '{older}'" not in rows(f"CREATE TABLE t (a INT) STORED AS {classes}; SHOW CREATE TABLE t")
    serde = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
    assert f"  '{older}'" in rows(f"ALTER TABLE t SET FILEFORMAT {classes} SERDE '{serde}'; SHOW CREATE TABLE t")
    assert rows("INSERT INTO t VALUES (1); SELECT * FROM t") == ["1"]


def test_describe_extended_shows_a_partitions_record(rows):
    script = """
        ALTER TABLE t ADD PARTITION (d = '2024-1-2') LOCATION 'x';
        DESCRIBE EXTENDED t PARTITION (d = '2024-01-02')
    """
    text = "\n".join(rows(EVERYTHING + script))
    assert "Detailed Partition Information\tPartition(values:[2024-01-02], dbName:default, tableName:t," in text
    assert "location:hdfs://localhost:9000/data/t/x," in text


def test_a_listings_cells_have_no_padding(session):
    frame = session.sql("CREATE TABLE t (a INT COMMENT 'why'); DESCRIBE t").to_pandas()
    assert frame.to_numpy().tolist() == [["a", "int", "why"]]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ("i", ["-2", "10", "1", "2", "", "", "", ""]),
        ("s", ["", "", "1", "3", "1.5", "3", "", ""]),
        ("b", ["", "", "1", "", "", "", "2", "1"]),
        ("d", ["2024-01-02", "2024-03-04", "2", "2", "", "", "", ""]),
        ("n", ["", "", "4", "0", "", "", "", ""]),
    ],
)
def test_analyze_finds_each_columns_statistics(rows, column, expected):
    script = f"""
        CREATE TABLE t (i INT, s STRING, b BOOLEAN, d DATE, n DOUBLE);
        INSERT INTO t (i, s, b, d) VALUES (10, 'abc', true, '2024-03-04'), (-2, '中', false, '2024-01-02');
        INSERT INTO t (i, s, b) VALUES (10, 'de', true), (NULL, NULL, NULL);
        ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS; DESCRIBE FORMATTED t {column}
    """
    assert cells(rows(script))[2][2:10] == expected


def test_show_table_extended_counts_the_files_of_every_partition(rows):
    script = """
        CREATE TABLE t (a BIGINT, l ARRAY<INT>) PARTITIONED BY (p INT);
        INSERT INTO t PARTITION (p = 1) SELECT 1, array(1);
        INSERT INTO t PARTITION (p = 2) SELECT 100, array(1);
        SHOW TABLE EXTENDED LIKE 't*'
    """
    wanted = {"columns:struct columns { i64 a, list<i32> l}", "totalNumberFiles:2", "totalFileSize:10", "minFileSize:4"}
    assert wanted <= set(rows(script))


def test_a_database_is_described_and_shown(rows):
    rows("CREATE DATABASE d COMMENT 'c' LOCATION '/d'; ALTER DATABASE d SET DBPROPERTIES ('k' = 'v')")
    rows("ALTER DATABASE d SET OWNER ROLE Staff")
    assert rows("DESCRIBE DATABASE EXTENDED d") == ["d\tc\thdfs://localhost:9000/d\tStaff\tROLE\t{k=v}"]
    shown = rows("SHOW CREATE DATABASE d")
    assert rows("DROP DATABASE d;" + "\n".join(shown) + "; SHOW CREATE DATABASE d") == shown


def test_a_bitmap_index_has_a_row_for_each_row(rows):
    script = """
        CREATE TABLE t (a STRING); INSERT INTO t VALUES ('y'), ('x'), ('y');
        CREATE INDEX i ON TABLE t (a) AS 'BITMAP' WITH DEFERRED REBUILD IN TABLE bits;
        ALTER INDEX i ON t REBUILD; SELECT a, `_offset` FROM bits
    """
    assert rows(script) == ["x\t2", "y\t0", "y\t4"]


def test_a_percent_sign_in_a_pattern_is_explained(session):
    [notice] = session.sql("CREATE TABLE abc (a INT); SHOW TABLES LIKE 'a%'").notices
    assert "'a*'" in notice.text
