import os
import random
from pathlib import Path

import pytest

from hive_kernel.storage.warehouse.layout.list_bucketing import OTHERS

TABLE = "CREATE TABLE t (a INT, b STRING) SKEWED BY (a) ON (1, 2) STORED AS DIRECTORIES"
FILL = "INSERT INTO t VALUES (1, 'x'), (2, 'y'), (3, 'z'), (NULL, 'n')"
PRUNE = "SET hive.optimize.listbucketing=true;"


@pytest.mark.parametrize(
    ("condition", "wanted", "directories"),
    [
        ("a = 1", ["x"], {"a=1"}),
        ("2 = a AND b <> ''", ["y"], {"a=2"}),
        ("a IN (1, 2)", ["x", "y"], {"a=1", "a=2"}),
        ("a = 3", ["z"], {OTHERS}),
        ("a > 1", ["y", "z"], {"a=2", OTHERS}),
        ("a IS NULL", ["n"], {OTHERS}),
        ("a = 1 OR b = 'y'", ["x", "y"], {"a=1", "a=2", OTHERS}),
    ],
)
def test_a_pruned_directory_is_never_listed(session, rows, monkeypatch, condition, wanted, directories):
    session.sql(f"{TABLE}; {FILL}; {PRUNE}")
    listed, scandir = set(), os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.add(Path(path).name) or scandir(path))
    found = rows(f"SELECT b FROM t WHERE {condition}")
    monkeypatch.undo()
    assert (sorted(found), listed) == (wanted, {"t", *directories})


@pytest.mark.parametrize("seed", range(6))
def test_pruning_loses_no_row_however_the_table_has_changed(session, rows, seed):
    chance, where = random.Random(seed), "PARTITION (p=1)" * (seed % 2)
    session.sql(TABLE.replace("SKEWED", "PARTITIONED BY (p INT) SKEWED" if where else "SKEWED"))
    session.sql("SET mapred.input.dir.recursive=true; SET hive.metastore.disallow.incompatible.col.type.changes=false")
    changes = [
        *[f"INSERT INTO t {where} VALUES (1, '2'), (2, '1'), (3, '01'), (NULL, '3')"] * 4,
        f"INSERT OVERWRITE TABLE t {where} VALUES (3, '1'), (1, '3')",
        "ALTER TABLE t SKEWED BY (a) ON (1, 3) STORED AS DIRECTORIES",
        "ALTER TABLE t SKEWED BY (b) ON ('1') STORED AS DIRECTORIES",
        "ALTER TABLE t SKEWED BY (b, a) ON (('1', 3), ('2', 1)) STORED AS DIRECTORIES",
        "ALTER TABLE t NOT SKEWED",
        "ALTER TABLE t REPLACE COLUMNS (b STRING, a INT)",
        "ALTER TABLE t REPLACE COLUMNS (a INT, b STRING) CASCADE",
    ]
    for change in chance.choices(changes, k=15):
        session.sql(change)
        for condition in "a = 1", "a = 3", "b = '1'", "b = 1", "a = 3 AND b = '1'":
            query = f"SELECT * FROM t WHERE {condition}"
            assert sorted(rows(f"{PRUNE} {query}")) == sorted(rows(f"RESET hive.optimize.listbucketing; {query}"))


def test_the_directories_are_read_with_the_setting_that_hive_needs_named(session):
    result = session.sql(f"{TABLE}; {FILL}; SELECT * FROM t")
    [notice] = result.notices
    assert (result.row_count, session.sql(f"{notice.fix} SELECT * FROM t").notices) == (4, [])


def test_describe_gives_each_values_directory(session, rows):
    session.sql(f"{TABLE}; {FILL}; ALTER TABLE t SET SKEWED LOCATION (2 = 'hdfs:///two')")
    paths = "{[1]=hdfs://localhost:9000/user/hive/warehouse/t/a=1, [2]=hdfs://localhost:9000/two}"
    assert sum(paths in line for line in rows("DESCRIBE FORMATTED t") + rows("DESCRIBE EXTENDED t")) == 3


@pytest.mark.parametrize(
    "statement",
    [
        "ALTER TABLE t CONCATENATE",
        "TRUNCATE TABLE t COLUMNS (b)",
        "EXPORT TABLE t TO '/out'; DROP TABLE t; IMPORT FROM '/out'",
    ],
)
def test_statements_that_rewrite_files_keep_each_row_in_its_directory(session, rows, statement):
    session.sql(f"{TABLE} STORED AS RCFILE; {FILL}; {FILL}")
    query = "SELECT a, regexp_extract(INPUT__FILE__NAME, '/t/(.*)/', 1) FROM t ORDER BY a"
    before = rows(query)
    assert len(before) == 8
    assert rows(f"{statement}; {query}") == before


def test_merge_adds_to_the_directories_that_are_there(session, rows):
    session.sql(f"{TABLE} STORED AS ORC TBLPROPERTIES ('transactional'='true'); {FILL}")
    session.sql("MERGE INTO t USING (SELECT 1 AS a) s ON t.b = 'new' WHEN NOT MATCHED THEN INSERT VALUES (s.a, 'new')")
    assert sorted(rows(f"{PRUNE} SELECT b FROM t WHERE a = 1")) == ["new", "x"]


def test_a_bucket_is_sampled_from_every_directory(session, rows):
    session.sql(TABLE.replace("SKEWED", "CLUSTERED BY (a) INTO 2 BUCKETS SKEWED"))
    session.sql("INSERT INTO t VALUES (1, 'x'), (3, 'z')")
    assert sorted(rows("SELECT a FROM t TABLESAMPLE (BUCKET 2 OUT OF 2)")) == ["1", "3"]
