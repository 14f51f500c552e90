"""The transaction explorer draws the rows that a SELECT gave, and the folders that a compaction then makes."""

import base64
import gc
import random
import re
import shutil
import tempfile

import pytest

from hive_kernel import HiveError, explore
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.transactions import ROWS_SHOWN, history_of
from hive_kernel.explore.models.trials import Snapshot
from hive_kernel.sql.tree import TableName
from hive_kernel.storage.metastore.model import CompactionKind

ACID = "STORED AS ORC TBLPROPERTIES ('transactional' = 'true', 'no_auto_compaction' = 'true')"
INSERT_ONLY = "TBLPROPERTIES ('transactional' = 'true', 'transactional_properties' = 'insert_only')"
MANAGER = "SET hive.support.concurrency=true; SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;"


def history(session, **options):
    return history_of(Snapshot(session.environment), Source(TableName(None, "t")), **options)


def drawn(reading):
    return sorted((*row.row_id, *row.cells) for row in reading.visible)


def selected(session, where="true"):
    text = session.sql(f"SELECT ROW__ID.writeid, ROW__ID.bucketid, ROW__ID.rowid, k, v FROM t WHERE {where}").to_text()
    return sorted((*map(int, cells[:3]), *cells[3:]) for cells in map(str.split, text.splitlines()))


def files(session):
    return {path: path.read_bytes() for path in session.environment.warehouse.folder.rglob("*") if path.is_file()}


def svg(output):
    return base64.b64decode(re.search(r"base64,([^\"]+)", output.html)[1]).decode()


def random_change(chance, step):
    key = chance.randint(0, 3)
    return chance.choice(
        [
            f"INSERT INTO t VALUES ({10 + step}, 0), ({20 + step}, 0)",
            f"UPDATE t SET v = {step} WHERE k = {key}",
            f"DELETE FROM t WHERE k = {key}",
            f"MERGE INTO t USING (SELECT {key} AS k UNION ALL SELECT {30 + step}) s ON t.k = s.k "
            f"WHEN MATCHED THEN UPDATE SET v = -{step} WHEN NOT MATCHED THEN INSERT VALUES (s.k, {step})",
        ]
    )


@pytest.mark.parametrize(
    ("seed", "hive", "buckets"),
    [(0, "2.3", ""), (1, "3.1", "CLUSTERED BY (k) INTO 2 BUCKETS"), (2, "4", ""), (5, "4", "")],
)
def test_each_step_has_the_rows_that_a_select_gave_then(session, seed, hive, buckets):
    chance, seen = random.Random(seed), {}
    session.sql(f"SET hive_kernel.version={hive}; {MANAGER} CREATE TABLE t (k INT, v INT) {buckets} {ACID}")
    changes = ["INSERT INTO t VALUES (0, 0), (1, 0), (2, 0), (3, 0)", *(random_change(chance, at) for at in range(6))]
    for write, change in enumerate(changes, 1):
        session.sql(change)
        seen[write] = selected(session)
    for _ in "as written", "after a minor compaction":
        assert {write: drawn(history(session, write=write).on_disk) for write in seen} == seen
        session.sql("ALTER TABLE t COMPACT 'minor'")


@pytest.mark.parametrize("kind", CompactionKind)
@pytest.mark.parametrize("start", ["", "ALTER TABLE t COMPACT 'major';"])
def test_a_compaction_is_drawn_as_it_then_happens_and_drawing_it_changes_nothing(session, kind, start):
    session.sql(f"""CREATE TABLE t (k INT, v INT) CLUSTERED BY (k) INTO 2 BUCKETS {ACID};
        INSERT INTO t VALUES (1, 0), (2, 0), (3, 0); {start}
        UPDATE t SET v = 1 WHERE k = 2; DELETE FROM t WHERE k = 3""")
    before, foreseen = files(session), history(session, compaction=kind).compacted
    statement = explore.transactions(session, "t", compaction=kind.value).draw().text.splitlines()[1]
    assert files(session) == before
    session.sql(statement)
    real = history(session).on_disk
    assert (foreseen.bars, foreseen.counts) == (real.bars, real.counts)
    assert drawn(foreseen) == drawn(real) == selected(session)
    assert "nothing to do" in explore.transactions(session, "t", compaction=kind.value).draw().text


def test_a_base_is_where_the_history_starts(session):
    session.sql(f"""CREATE TABLE t (k INT, v INT) {ACID}; INSERT INTO t VALUES (1, 0), (2, 0);
        DELETE FROM t WHERE k = 1; ALTER TABLE t COMPACT 'major'; INSERT INTO t VALUES (3, 0)""")
    assert history(session).writes == [2, 3]
    output = explore.transactions(session, "t", write=1).draw()
    assert output.text.startswith("The history starts at write 2")
    assert "A major compaction made base_0000002" in output.html


def test_original_files_are_write_0(session):
    session.sql("""CREATE TABLE t (k INT, v INT) STORED AS ORC; INSERT INTO t VALUES (1, 0), (2, 0);
        INSERT INTO t VALUES (3, 0); ALTER TABLE t SET TBLPROPERTIES ('transactional' = 'true')""")
    at_first = selected(session)
    session.sql("UPDATE t SET v = 1 WHERE k = 3")
    assert drawn(history(session, write=0).on_disk) == at_first
    assert drawn(history(session).on_disk) == drawn(history(session, compaction=CompactionKind.MAJOR).compacted)
    assert drawn(history(session).on_disk) == selected(session)
    explorer = explore.transactions(session, "t")
    assert "sees 3 rows" in explorer.draw(write=0).text
    assert "the original files and 2 folders into 1 folder" in explorer.draw(compaction="major").text


def test_a_partition_has_only_its_own_writes(session):
    session.sql(f"""CREATE TABLE t (k INT, v INT) PARTITIONED BY (p STRING) {ACID};
        INSERT INTO t PARTITION (p = 'b/c') VALUES (1, 0), (2, 0); INSERT INTO t PARTITION (p = 'a') VALUES (3, 0);
        DELETE FROM t WHERE k = 1""")
    found = history(session, partition="p=b%2Fc")
    assert (found.writes, drawn(found.on_disk)) == ([1, 3], selected(session, "p = 'b/c'"))
    explorer = explore.transactions(session, "t")
    assert session.sql(explorer.draw().text.splitlines()[1]).to_text().endswith('"rowid":1}\t2\t0\n')
    session.sql(explorer.draw(compaction="major").text.splitlines()[1])
    assert [bar.folder.name for bar in history(session, partition="p=b%2Fc").on_disk.bars] == ["base_0000003"]


@pytest.mark.parametrize("storage", ["TEXTFILE", "ORC"])
def test_an_insert_only_table_has_rows_and_no_ids(session, storage):
    session.sql(f"CREATE TABLE t (k INT) STORED AS {storage} {INSERT_ONLY}")
    session.sql("INSERT INTO t VALUES (1); INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)")
    assert drawn(history(session, write=2).on_disk) == [("1",), ("2",)]
    assert drawn(history(session, compaction=CompactionKind.MAJOR).compacted) == [("1",), ("2",), ("3",)]
    assert "ROW__ID" not in svg(explore.transactions(session, "t").draw())
    session.sql("ALTER TABLE t COMPACT 'minor'")
    assert history(session).writes == [3]


def test_a_large_table_is_counted_whole_and_drawn_where_it_changed(session):
    session.sql(f"""CREATE TABLE t {ACID}
        AS SELECT k, 0 AS v FROM (SELECT posexplode(split(space(49999), ' ')) AS (k, s)) n;
        DELETE FROM t WHERE k < 1000; UPDATE t SET v = 1 WHERE k = 43210""")
    reading = history(session).on_disk
    assert (len(reading.rows), reading.counts.visible) == (ROWS_SHOWN, 49_000)
    assert {("43210", "0"), ("43210", "1")} <= {row.cells for row in reading.rows}
    assert set(drawn(reading)) <= set(selected(session, "k < 2000 OR k = 43210"))
    assert "Only 16 of the 50,001 stored rows" in explore.transactions(session, "t").draw().html


def test_many_deltas_are_drawn_round_the_chosen_write(session):
    session.sql(f"CREATE TABLE t (k INT) {INSERT_ONLY}; INSERT INTO t VALUES (1)")
    first = next(session.environment.warehouse.dfs.rglob("delta_*"))
    for write in range(2, 101):
        shutil.copytree(first, first.with_name(f"delta_{write:07}_{write:07}_0000"))
    output = explore.transactions(session, "t", write=50).draw()
    assert "opens 50 folders and sees 50 rows" in output.text
    assert re.findall(r"(\d+) more folders", svg(output)) == ["43", "45"]


@pytest.mark.parametrize("partitions", ["", "PARTITIONED BY (p INT)"])
@pytest.mark.parametrize("compaction", ["none", "major"])
def test_an_empty_table_says_so(session, partitions, compaction):
    session.sql(f"CREATE TABLE t (k INT) {partitions} {ACID}")
    assert "has no folders" in explore.transactions(session, "t", compaction=compaction).draw().text


def test_a_table_whose_rows_are_all_deleted_compacts_to_none(session):
    session.sql(f"CREATE TABLE t (k INT) {ACID}; INSERT INTO t VALUES (1); DELETE FROM t")
    assert "sees the same 0 rows" in explore.transactions(session, "t", compaction="major").draw().text


@pytest.mark.parametrize(
    ("table", "options", "complaint"),
    [
        ("plain", {}, "not a transactional table"),
        ("seen", {}, "not a transactional table"),
        ("missing", {}, "Table not found"),
        ("t", {"partition": "p=1"}, "has no partition p=1"),
        ("t", {"columns": "kk"}, "no column kk"),
        ("t", {"columns": "k, k, k, k"}, "room for 3"),
        ("t", {"compaction": "full"}, "one of none, minor, major"),
        ("t", {"write": "2"}, "whole number"),
        ("t", {"write": -1}, "whole number"),
    ],
)
def test_bad_input_names_the_cause(session, table, options, complaint):
    session.sql(f"CREATE TABLE t (k INT) {ACID}; CREATE TABLE plain (k INT); CREATE VIEW seen AS SELECT * FROM t")
    with pytest.raises(HiveError, match=complaint):
        explore.transactions(session, table, **options).draw()


def test_chosen_columns_are_drawn_as_text(session):
    session.sql(f"CREATE TABLE t (a INT, b INT, c INT, d STRING) {ACID}; INSERT INTO t VALUES (1, 2, 3, '<b>x')")
    assert "&lt;b&gt;x" in svg(explore.transactions(session, "t", columns="D, a").draw())


@pytest.mark.parametrize("hive", ["2.3", "3.1", "4"])
def test_the_example_leaves_nothing_behind(session, tmp_path, monkeypatch, hive):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    session.sql(f"SET hive_kernel.version={hive}")
    explorer = explore.transactions(session)
    assert explorer.draw(write=3).text.endswith(
        "5 rows: 6 stored, less 1 hidden.\nDELETE FROM stock WHERE item = 'lamp'"
    )
    assert ("bucket_00000_0" in svg(explorer.draw())) == (hive == "4")
    assert "the same 6 rows" in explorer.draw(compaction="major").text
    del explorer
    gc.collect()
    assert not any(temporary.iterdir())
    assert not session.environment.warehouse.folder.exists()
