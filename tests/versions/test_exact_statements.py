"""What a recording cannot show of statements as 3.1 and 4: other sessions, failures, and the explorers."""

from contextlib import nullcontext

import pytest

from hive_kernel import HiveError, Session
from hive_kernel.core.errors import ParseError
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.partitions import pruning_of
from hive_kernel.explore.models.trials import Snapshot
from hive_kernel.sql.tree import TableName

AS_4 = "SET hive_kernel.version=4;"
STANDARD = f"{AS_4} SET hive.support.quoted.identifiers=standard;"
PARTITIONED = "TABLE t (a INT) PARTITIONED BY (k INT);"


def text(session, script):
    return session.sql(script).to_text()


def test_a_temporary_tables_partitions_stay_apart_from_those_of_the_table_that_it_hides(tmp_path):
    with Session(tmp_path, samples=False, hive="4") as session, Session(tmp_path, samples=False) as other:
        session.sql(f"CREATE {PARTITIONED} INSERT INTO t VALUES (1, 1)")
        session.sql(f"CREATE TEMPORARY {PARTITIONED} INSERT INTO t VALUES (2, 1), (3, 2), (4, 3)")
        session.sql("INSERT INTO t PARTITION (k = 2) VALUES (5); ALTER TABLE t DROP PARTITION (k = 1)")
        assert text(session, "SELECT * FROM t ORDER BY a") == "3\t2\n4\t3\n5\t2\n"
        assert text(other, "SELECT * FROM t") == "1\t1\n"
        session.sql("ALTER TABLE t RENAME TO u; ALTER TABLE u PARTITION (k = 3) RENAME TO PARTITION (k = 0)")
        assert text(session, "SELECT * FROM u ORDER BY a") == "3\t2\n4\t0\n5\t2\n"
        assert text(session, "DROP TABLE u; SELECT * FROM t") == "1\t1\n"
        assert text(session, f"CREATE TEMPORARY {PARTITIONED} SHOW PARTITIONS t") == ""


def test_a_failed_statement_leaves_a_temporary_tables_partitions(session):
    session.sql(f"{AS_4} CREATE TEMPORARY {PARTITIONED} INSERT INTO t VALUES (1, 1), (2, 2)")
    with pytest.raises(HiveError):
        session.sql("ALTER TABLE t PARTITION COLUMN (k DATE)")
    assert text(session, "SELECT * FROM t WHERE k = 2") == "2\t2\n"


def test_names_in_double_quotes_are_stored_so_that_any_session_reads_them(session):
    session.sql(f'{STANDARD} CREATE TABLE "t" ("select" INT CHECK ("select" > 0)); INSERT INTO t VALUES (1)')
    session.sql("""CREATE VIEW v AS SELECT "select" AS "a""b", '"x"' AS "c`d" FROM "t" -- a " in a comment""")
    result = session.sql('RESET; INSERT INTO t VALUES (2); SELECT * FROM v ORDER BY `a"b`')
    assert (result.to_text(), [name for name, _ in result.schema]) == ('1\t"x"\n2\t"x"\n', ['a"b', "c`d"])


@pytest.mark.parametrize(
    ("hive", "where", "is_taken"),
    [
        ("2.3", "time = 1", True),
        ("3.1", "time = 1", False),
        ("3.1", "(k = 1) IS UNKNOWN", False),
        ("4", "(k = 1) IS UNKNOWN OR k + 1 IS NULL", True),
    ],
)
def test_an_explorer_takes_the_syntax_of_the_sessions_hive(session, hive, where, is_taken):
    session.sql(f"CREATE TABLE t (`time` INT) PARTITIONED BY (k INT); SET hive_kernel.version={hive}")
    session.sql("INSERT INTO t PARTITION (k = 1) VALUES (1)")
    with nullcontext() if is_taken else pytest.raises(ParseError):
        assert pruning_of(Snapshot(session.environment), Source(TableName(None, "t")), where).directories


def test_show_create_table_gives_constraints_as_each_hive_does(session, on_each):
    session.sql("CREATE TABLE t (a INT NOT NULL, b INT DEFAULT 5, PRIMARY KEY (a) DISABLE RELY, UNIQUE (b) DISABLE)")
    inline, without, appended = on_each("SHOW CREATE TABLE t")
    assert "`b` int DEFAULT 5" in inline
    assert "CONSTRAINT" not in without
    assert appended.removeprefix(without).splitlines() == [
        "ALTER TABLE `default`.`t` ADD CONSTRAINT `pk_t_1` PRIMARY KEY (`a`) DISABLE NOVALIDATE RELY;",
        "ALTER TABLE `default`.`t` CHANGE COLUMN `b` `b` int CONSTRAINT `dc_t_1` DEFAULT 5 ENABLE NOVALIDATE RELY;",
        "ALTER TABLE `default`.`t` CHANGE COLUMN `a` `a` int CONSTRAINT `nn_t_1` NOT NULL ENABLE NOVALIDATE RELY;",
    ]
    session.sql(f"DROP TABLE t; SET hive_kernel.version=3.1; {without}; {appended.removeprefix(without)}")
    assert text(session, "INSERT INTO t (a) VALUES (1); SELECT * FROM t") == "1\t5\n"


def test_an_insert_after_analyze_renews_the_columns_statistics(session):
    session.sql(f"{AS_4} CREATE TABLE t (a INT); INSERT INTO t VALUES (1)")
    session.sql("ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS; INSERT INTO t VALUES (7), (NULL)")
    shown = text(session, "DESCRIBE FORMATTED t a").split()
    assert shown[4:12] == ["min", "1", "max", "7", "num_nulls", "1", "distinct_count", "2"]
