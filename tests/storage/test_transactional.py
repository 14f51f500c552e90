"""Transactional tables: their folders, row ids and compaction."""

import random
import re
import shutil
from collections import Counter

import pytest
from pyarrow import orc

from hive_kernel import HiveError, Session
from hive_kernel.compute.columns.column import Column
from hive_kernel.core.datatypes import BIGINT, INT
from hive_kernel.storage.formats.orc import writer
from hive_kernel.storage.metastore.protection import TURN_ON_TRANSACTIONS
from hive_kernel.storage.warehouse.layout.row_ids import RowIdSet
from hive_kernel.storage.warehouse.layout.transactional import Snapshot

ACID = "STORED AS ORC TBLPROPERTIES ('transactional' = 'true')"
INSERT_ONLY = "TBLPROPERTIES ('transactional' = 'true', 'transactional_properties' = 'insert_only')"
HOME = "/user/hive/warehouse"
WITH_IDS = "SELECT id, ROW__ID.writeid, ROW__ID.rowid FROM t ORDER BY id"


@pytest.fixture
def home(tmp_path):
    return tmp_path / "warehouse" / "dfs" / "user" / "hive" / "warehouse"


@pytest.fixture
def folders(home):
    return lambda path="t": sorted(re.sub(r"(?<=_)0{6}(?=[1-9])", "", entry.name) for entry in (home / path).iterdir())


@pytest.fixture
def table(rows):
    rows(f"CREATE TABLE t (id INT, s STRING) {ACID}; INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c')")


def notices_of(result):
    return " ".join(map(str, result.notices))


def test_an_update_of_one_row_writes_one_row_and_touches_no_file(rows, home):
    rows(f"CREATE TABLE t {ACID} AS SELECT pos AS id, 'a' AS s FROM (SELECT posexplode(split(space(9999), ' '))) n")
    [first] = home.glob("t/*/bucket_*")
    before = first.stat()
    rows("UPDATE t SET s = 'b' WHERE id = 70")
    added = {path.parent.name: orc.read_table(path).to_pylist() for path in home.glob("t/*2_0000/bucket_*")}
    event = {"bucket": 1 << 29, "currentTransaction": 2}
    assert added == {
        "delete_delta_0000002_0000002_0000": [
            {**event, "operation": 2, "originalTransaction": 1, "rowId": 70, "row": None}
        ],
        "delta_0000002_0000002_0000": [
            {**event, "operation": 0, "originalTransaction": 2, "rowId": 0, "row": {"id": 70, "s": "b"}}
        ],
    }
    assert (first.stat().st_ino, first.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert rows("SELECT count(*), count(DISTINCT id), max(s) FROM t") == ["10000\t10000\tb"]
    assert rows("SHOW TBLPROPERTIES t ('numRows')") == ["10000\t "]


def test_the_footer_has_the_last_id_of_each_stripe(rows, home, monkeypatch):
    monkeypatch.setattr(writer, "STRIPE_BYTES", 2000)
    rows(f"CREATE TABLE t {ACID} AS SELECT pos AS id FROM (SELECT posexplode(split(space(99), ' '))) n")
    file = orc.ORCFile(*home.glob("t/*/bucket_*"))
    last = [file.read_stripe(number)["rowId"][-1].as_py() for number in range(file.nstripes)]
    assert len(last) > 1
    assert file.metadata[b"hive.acid.key.index"].decode() == "".join(f"1,536870912,{row};" for row in last)
    assert rows("DELETE FROM t WHERE id % 2 = 1; SELECT count(*), max(id) FROM t") == ["50\t98"]


@pytest.mark.usefixtures("table")
def test_compaction_merges_folders_and_keeps_ids(session, rows, folders):
    expected = rows(f"UPDATE t SET s = 'x' WHERE id = 2; DELETE FROM t WHERE id = 1; {WITH_IDS}")
    assert expected == ["2\t2\t0", "3\t1\t2"]
    assert rows(f"ALTER TABLE t COMPACT 'minor'; {WITH_IDS}") == expected
    assert folders() == ["delete_delta_1_3", "delta_1_3"]
    assert "Nothing to compact" in session.sql("ALTER TABLE t COMPACT 'minor'").summary
    assert rows(f"ALTER TABLE t CONCATENATE; {WITH_IDS}") == expected
    assert folders() == ["base_3"]
    assert rows("SHOW TBLPROPERTIES t ('numFiles')") == ["1\t "]
    shown = [line.split("\t")[:6] for line in rows("ALTER TABLE t RENAME TO u; SHOW COMPACTIONS")[1:]]
    assert shown == [
        [str(number), "default", "u", " --- ", kind, "succeeded"]
        for number, kind in enumerate(["MINOR", "MINOR", "MAJOR"], 1)
    ]
    newest_first = [line.split("\t")[5] for line in rows("SET hive_kernel.version=4; SHOW COMPACTIONS")]
    assert newest_first == ["State", "succeeded", "refused", "succeeded"]
    assert len(rows("DROP TABLE u; SHOW COMPACTIONS")) == 1


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        ("", ["base_2"]),
        ("ALTER TABLE t SET TBLPROPERTIES ('compactorthreshold.hive.compactor.delta.pct.threshold' = '9')", None),
        ("SET hive.compactor.delta.pct.threshold=9", None),
    ],
)
def test_the_size_of_the_deltas_chooses_the_automatic_compaction(rows, folders, setup, expected):
    rows(f"CREATE TABLE t (id INT) {ACID}; INSERT OVERWRITE TABLE t VALUES (1); {setup}")
    rows("SET hive.compactor.delta.num.threshold=1; SET hive_kernel.version=4;" + TURN_ON_TRANSACTIONS)
    assert rows("UPDATE t SET id = 2; SELECT * FROM t") == ["2"]
    assert folders() == (expected or ["base_1", "delete_delta_2_2", "delta_2_2"])
    assert "automatic" in rows("SHOW COMPACTIONS")[1]


@pytest.mark.parametrize(
    ("setup", "count"),
    [
        ("", 2),
        ("SET hive.compactor.initiator.on=false", 12),
        ("ALTER TABLE t SET TBLPROPERTIES ('NO_AUTO_COMPACTION' = 'true')", 12),
    ],
)
def test_more_than_ten_deltas_are_compacted_unless_that_is_off(rows, folders, setup, count):
    rows(f"CREATE TABLE t (id INT) {ACID}; {setup};" + "INSERT INTO t VALUES (1);" * 12)
    assert (len(folders()), rows("SELECT count(*) FROM t")) == (count, ["12"])


@pytest.mark.usefixtures("table")
def test_a_compaction_that_would_lose_values_is_not_run(session, rows):
    rows("SET hive.metastore.disallow.incompatible.col.type.changes=false; ALTER TABLE t CHANGE s s INT")
    with pytest.raises(HiveError, match="would lose data"):
        rows("ALTER TABLE t COMPACT 'major'")
    written = session.sql("SET hive.compactor.delta.num.threshold=1; INSERT INTO t VALUES (4, 4)")
    assert "written, but not compacted" in notices_of(written)
    assert "failed" in rows("SHOW COMPACTIONS")[1]
    assert rows("ALTER TABLE t CHANGE s s STRING; SELECT s FROM t") == ["a", "b", "c", "4"]


@pytest.mark.usefixtures("table")
def test_a_compaction_leaves_a_materialized_view_as_fresh_as_it_was(session):
    session.sql("DELETE FROM t WHERE id = 1; CREATE MATERIALIZED VIEW v AS SELECT count(*) AS n FROM t")
    assert not session.sql("ALTER TABLE t COMPACT 'minor'; SELECT * FROM v").notices
    assert "REBUILD" in notices_of(session.sql("DELETE FROM t WHERE id = 2; SELECT * FROM v"))
    assert "REBUILD" in notices_of(session.sql("ALTER TABLE t COMPACT 'major'; SELECT * FROM v"))


@pytest.mark.usefixtures("table")
def test_a_column_keeps_its_values_through_changes_to_its_definition(rows):
    rows("ALTER TABLE t CHANGE s text STRING; ALTER TABLE t CHANGE id id BIGINT; ALTER TABLE t ADD COLUMNS (z DATE)")
    rows("UPDATE t SET z = '2024-01-31' WHERE id = 3")
    expected = ["1\ta\tNULL", "2\tb\tNULL", "3\tc\t2024-01-31"]
    assert rows("SELECT * FROM t") == rows("ALTER TABLE t COMPACT 'major'; SELECT * FROM t") == expected
    assert rows("SELECT z, id FROM t WHERE id = 3") == ["2024-01-31\t3"]


def test_every_type_survives_an_update_and_a_compaction(rows):
    values = (
        "TIMESTAMP '1969-12-31 23:59:59.123456789' t, DATE '1500-01-01' d, CAST('x' AS CHAR(3)) c, 1.50BD n, "
        "CAST('b' AS BINARY) b, map('k', array(TIMESTAMP '2024-01-31 12:00:00.5')) m, named_struct('a', 1) s, "
        "create_union(1, 1, 'u') u, true `row`"
    )
    rows(f"CREATE TABLE t {ACID} AS SELECT id, {values} FROM (SELECT explode(array(1, 2)) AS id) ids")
    expected = rows(f"SELECT 3, {values}")
    assert rows("UPDATE t SET id = 3 WHERE id = 2; DELETE FROM t WHERE id = 1; SELECT * FROM t") == expected
    for kind in ("minor", "major"):
        assert rows(f"ALTER TABLE t COMPACT '{kind}'; SELECT * FROM t") == expected


def test_a_union_in_a_null_struct_is_refused_by_name(rows):
    with pytest.raises(HiveError, match="UNIONTYPE inside a STRUCT"):
        rows("CREATE TABLE t STORED AS ORC AS SELECT array(if(false, named_struct('u', create_union(0, 1)), NULL)) a")


def test_the_files_of_a_converted_table_are_its_originals(rows, folders):
    rows("CREATE TABLE t (id INT) STORED AS ORC; INSERT INTO t VALUES (1), (2); INSERT INTO t VALUES (3), (4)")
    rows("ALTER TABLE t SET TBLPROPERTIES ('transactional' = 'true'); DELETE FROM t WHERE id = 3")
    assert folders() == ["000000_0", "000000_0_copy_1", "delete_delta_10000001_10000001_0000"]
    expected = ["1\t0\t0", "2\t0\t1", "4\t0\t3"]
    assert rows(WITH_IDS) == rows(f"ALTER TABLE t COMPACT 'major'; {WITH_IDS}") == expected
    assert folders() == ["base_10000001"]
    with pytest.raises(HiveError, match="cannot be altered"):
        rows("ALTER TABLE t SET TBLPROPERTIES ('transactional_properties' = 'insert_only')")


@pytest.mark.usefixtures("table")
def test_loaded_files_get_ids_from_their_place(rows, folders):
    rows("CREATE TABLE o STORED AS ORC AS SELECT id + 3 AS id, s FROM t; INSERT INTO o VALUES (7, 'g')")
    rows(f"dfs -cp {HOME}/o /again; LOAD DATA INPATH '{HOME}/o' INTO TABLE t; DELETE FROM t WHERE id IN (1, 5)")
    assert folders("t/delta_0000002_0000002_0000") == ["000000_0", "000001_0"]
    expected = ["2\t1\t1", "3\t1\t2", "4\t2\t0", "6\t2\t2", "7\t2\t0"]
    assert rows(WITH_IDS) == rows(f"ALTER TABLE t COMPACT 'minor'; {WITH_IDS}") == expected
    with pytest.raises(HiveError, match="holds the events"):
        rows(f"LOAD DATA INPATH '{HOME}/t/delta_0000001_0000003' INTO TABLE t")
    assert rows("LOAD DATA INPATH '/again' OVERWRITE INTO TABLE t; SELECT id FROM t") == ["4", "5", "6", "7"]
    assert folders() == ["base_4"]


@pytest.mark.usefixtures("table")
def test_a_file_that_is_put_beside_a_base_is_named_and_never_cleaned_away(session, rows, folders):
    rows("CREATE TABLE o STORED AS ORC AS SELECT 9 AS id, 'z' AS s; ALTER TABLE t COMPACT 'major'")
    assert not session.sql("SELECT * FROM t").notices
    result = session.sql(f"dfs -cp {HOME}/o/000000_0 {HOME}/t/mine; SELECT count(*) FROM t")
    assert (result.to_text(), "mine in" in notices_of(result)) == ("3\n", True)
    rows("DELETE FROM t WHERE id = 1; ALTER TABLE t COMPACT 'major'")
    assert folders() == ["base_2", "mine"]
    assert rows(f"LOAD DATA INPATH '{HOME}/t/mine' INTO TABLE t; SELECT id FROM t") == ["2", "3", "9"]


def test_insert_only_files_are_merged_only_where_nothing_can_be_lost(session, rows, folders, tmp_path):
    (tmp_path / "a.txt").write_text("id\n1\n")
    rows(f"CREATE TABLE t (id INT) {INSERT_ONLY[:-1]}, 'skip.header.line.count' = '1')")
    rows(load := "LOAD DATA LOCAL INPATH 'a.txt' INTO TABLE t")
    assert "repeated" in notices_of(session.sql(load))
    assert rows("ALTER TABLE t COMPACT 'minor'; SELECT * FROM t") == ["1", "1"]
    assert folders("t/delta_0000001_0000002") == ["a.txt", "a_copy_1.txt"]
    rows(f"CREATE TABLE p (id INT) STORED AS PARQUET {INSERT_ONLY}; INSERT INTO p VALUES (1); INSERT INTO p VALUES (2)")
    assert rows("ALTER TABLE p COMPACT 'major'; SELECT * FROM p") == ["1", "2"]
    assert folders("p/base_0000002") == ["000000_0", "_metadata_acid"]


@pytest.mark.parametrize("clauses", [ACID, f"CLUSTERED BY (id) INTO 2 BUCKETS {ACID}", INSERT_ONLY])
def test_an_export_has_plain_rows_and_its_import_is_a_delta(rows, folders, tmp_path, clauses):
    rows(f"CREATE TABLE t (id INT) PARTITIONED BY (p INT) {clauses}; INSERT INTO t PARTITION (p = 1) VALUES (1), (2)")
    rows("INSERT INTO t PARTITION (p = 1) VALUES (3)")
    if clauses != INSERT_ONLY:
        rows("INSERT INTO t PARTITION (p = 1) VALUES (4); DELETE FROM t WHERE id = 4")
    assert rows("EXPORT TABLE t TO '/out'; IMPORT TABLE u FROM '/out'; SELECT id FROM u ORDER BY id") == ["1", "2", "3"]
    assert all(path.is_file() for path in (tmp_path / "warehouse/dfs/out/p=1").iterdir())
    assert folders("u/p=1") == ["delta_1_1_0000"]
    if clauses != INSERT_ONLY:
        assert rows("DELETE FROM u WHERE id = 2; SELECT id FROM u ORDER BY id") == ["1", "3"]


def test_branches_share_a_write_id_unless_one_overwrites(rows, folders):
    rows(f"SET hive.exec.dynamic.partition.mode=nonstrict; CREATE TABLE t (id INT) PARTITIONED BY (p INT) {ACID}")
    both = "FROM (SELECT 1 AS n) s INSERT {} TABLE t PARTITION (p = 1) SELECT n INSERT INTO t PARTITION (p) SELECT 2, n"
    assert rows(f"{both.format('INTO')}; SELECT id FROM t") == ["1", "2"]
    assert folders("t/p=1") == ["delta_1_1_0000", "delta_1_1_0001"]
    assert rows(f"{both.format('OVERWRITE')}; SELECT id FROM t") == ["1", "2"]
    assert folders("t/p=1") == ["base_2", "delta_3_3_0001"]


def test_a_partition_from_another_table_brings_its_write_ids(rows):
    rows(
        f"CREATE TABLE a (id INT) PARTITIONED BY (p INT) {ACID}; CREATE TABLE t (id INT) PARTITIONED BY (p INT) {ACID}"
    )
    rows("INSERT OVERWRITE TABLE a PARTITION (p = 1) VALUES (1), (2);" * 3)
    rows("ALTER TABLE t EXCHANGE PARTITION (p = 1) WITH TABLE a; DELETE FROM t WHERE id = 1")
    assert rows(f"INSERT INTO t PARTITION (p = 1) VALUES (3); {WITH_IDS}") == ["2\t3\t1", "3\t5\t0"]


def test_partitions_that_share_a_directory_are_not_changed_twice(rows):
    rows(f"CREATE TABLE t (id INT) PARTITIONED BY (p INT) {ACID}; INSERT INTO t PARTITION (p = 1) VALUES (1)")
    with pytest.raises(HiveError, match="Two partitions"):
        rows(f"ALTER TABLE t ADD PARTITION (p = 2) LOCATION '{HOME}/t/p=1'; UPDATE t SET id = 2")
    assert rows("SELECT id FROM t") == ["1", "1"]


@pytest.mark.usefixtures("table")
def test_options_that_are_not_followed_are_named(session):
    assert not session.sql("ALTER TABLE t COMPACT 'major' AND WAIT").notices
    assert "no effect" in notices_of(
        session.sql("ALTER TABLE t COMPACT 'major' WITH OVERWRITE TBLPROPERTIES ('a' = 'b')")
    )


def test_hive_4_filters_and_orders_compactions(rows):
    rows(f"SET hive_kernel.version=4; {TURN_ON_TRANSACTIONS}")
    rows(f"CREATE TABLE a (n INT) {ACID}; CREATE TABLE p (n INT) PARTITIONED BY (k STRING) {ACID}")
    rows("ALTER TABLE p ADD PARTITION (k='x') PARTITION (k='y'); ALTER TABLE a COMPACT 'major'")
    rows("ALTER TABLE p PARTITION (k='x') COMPACT 'minor'; ALTER TABLE p PARTITION (k='y') COMPACT 'major'")
    for clauses, ids in {
        "a": "1",
        "default.p PARTITION (k='x')": "2",
        "DATABASE default TYPE 'minor'": "2",
        "SCHEMA other": "",
        "POOL 'other'": "",
        "TYPE 'MAJOR' STATUS 'refused' LIMIT 1": "3",
        "STATUS 'succeeded'": "",
        "COMPACTIONID = 2": "2",
        "ORDER BY tabname": "132",
        "ORDER BY type, partname DESC": "132",
        "LIMIT 0": "321",
    }.items():
        assert "".join(line[0] for line in rows(f"SHOW COMPACTIONS {clauses}")[1:]) == ids, clauses
    for clauses in "TYPE 'big'", "STATUS 'done'", "ORDER BY size":
        with pytest.raises(HiveError, match=r"(?i)compaction"):
            rows(f"SHOW COMPACTIONS {clauses}")


def test_a_sample_does_not_take_two_deltas_for_two_buckets(rows):
    rows(f"CREATE TABLE t (id INT) CLUSTERED BY (id) INTO 2 BUCKETS {ACID}")
    rows("INSERT INTO t VALUES (2); INSERT INTO t VALUES (4)")
    assert rows("SELECT * FROM t TABLESAMPLE (BUCKET 1 OUT OF 2)") == ["2", "4"]


def test_compacted_files_outside_the_warehouse_go_to_the_trash(rows, tmp_path):
    place = f"STORED AS ORC LOCATION '{(tmp_path / 'mine').as_uri()}' TBLPROPERTIES ('transactional' = 'true')"
    rows(f"CREATE TABLE t (id INT) {place}; INSERT INTO t VALUES (1); ALTER TABLE t COMPACT 'major'")
    assert len(list(tmp_path.glob("warehouse/trash/**/delta_*/bucket_00000"))) == 1


def test_folders_that_a_cleaner_has_not_removed_are_not_read(tmp_path):
    current = [
        "base_0000004_v0000012",
        "delete_delta_0000005_0000006",
        "delta_0000005_0000006",
        "delta_0000007_0000007_0000",
    ]
    obsolete = ["base_0000002", "base_0000004_v0000009", "delta_0000004_0000004_0001", "delta_0000006_0000006_0000"]
    for name in [*current, *obsolete]:
        (tmp_path / name).mkdir()
    snapshot = Snapshot.of(str(tmp_path), "")
    assert [[each.name for each in snapshot.folders], sorted(each.name for each in snapshot.obsolete)] == [
        current,
        obsolete,
    ]


@pytest.mark.usefixtures("table")
def test_a_delta_of_hive_2_with_deletes_in_it_is_refused(rows, home):
    rows("DELETE FROM t WHERE id = 1")
    shutil.move(home / "t/delete_delta_0000002_0000002_0000", home / "t/delta_0000002_0000002_0000")
    for condition in "true", "id = 1":  # The delete has no id, which must not let a scan skip it.
        with pytest.raises(HiveError, match="form of Hive 2"):
            rows(f"SELECT count(*) FROM t WHERE {condition}")


@pytest.mark.parametrize("seed", range(20))
def test_a_set_of_row_ids_finds_what_a_python_set_does(seed):
    draw = random.Random(seed)

    def some_ids():
        numbers = (draw.choice([0, 2**40]) + draw.randrange(200) for _ in range(draw.choice([0, 1, 300])))
        return draw.choice([list, sorted])((draw.choice([0, 10**7]), 2**29 + draw.randrange(2), n) for n in numbers)

    def as_columns(ids):
        return [Column.of(type_, [each[at] for each in ids]) for at, type_ in enumerate([BIGINT, INT, BIGINT])]

    batches, wanted = [some_ids() for _ in range(3)], some_ids()
    known = set().union(*batches)
    found = RowIdSet(map(as_columns, batches)).find(as_columns(wanted))
    assert found.tolist() == [at for at, each in enumerate(wanted) if each in known]


def test_show_transactions_lists_the_write_of_another_session(session, rows, tmp_path):
    assert len(rows("SHOW TRANSACTIONS")) == len(rows("CREATE TABLE t (a INT); SHOW TRANSACTIONS")) == 1
    with Session(tmp_path / "warehouse", samples=False) as other, other.environment.warehouse.writing():
        assert rows("SHOW TRANSACTIONS")[1].split("\t")[:2] == ["2", "OPEN"]
    assert len(rows("SHOW TRANSACTIONS")) == 1


def random_change(draw, model):
    """A statement, and the rows (id, n, p) that it leaves."""
    key, n, p = draw.randrange(12), draw.randrange(100), draw.randrange(2)
    new = [(draw.randrange(12), draw.randrange(100), p) for _ in range(draw.randint(1, 4))]
    values, others = ", ".join(f"({a}, {b})" for a, b, _ in new), [row for row in model if row[2] != p]
    keys = draw.sample(range(12), 4)
    merged = [(a, n, c) if a in keys else (a, b, c) for a, b, c in model if a not in keys or b % 2]
    merge = (
        f"MERGE INTO t USING (SELECT explode(array{tuple(keys)}) AS id) s ON t.id = s.id "
        f"WHEN MATCHED AND t.n % 2 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET n = {n} "
        f"WHEN NOT MATCHED THEN INSERT VALUES (s.id, {n}, {p})"
    )
    changes = {
        f"INSERT INTO t PARTITION (p = {p}) VALUES {values}": (5, model + new),
        f"INSERT OVERWRITE TABLE t PARTITION (p = {p}) VALUES {values}": (1, others + new),
        f"UPDATE t SET n = n + 1 WHERE id < {key}": (4, [(a, b + (a < key), c) for a, b, c in model]),
        f"DELETE FROM t WHERE id = {key} OR n < 9": (3, [row for row in model if row[0] != key and row[1] >= 9]),
        merge: (3, merged + [(a, n, p) for a in keys if all(row[0] != a for row in model)]),
        f"ALTER TABLE t PARTITION (p = {p}) COMPACT 'minor'": (2, model),
        f"ALTER TABLE t PARTITION (p = {p}) COMPACT 'major'": (1, model),
        f"TRUNCATE TABLE t PARTITION (p = {p})": (0.5, others),
    }
    [statement] = draw.choices(list(changes), [weight for weight, _ in changes.values()])
    return statement, changes[statement][1]


@pytest.mark.parametrize(("seed", "version", "buckets"), [(1, "2.3", 3), (2, "3.1", 0), (3, "4", 2), (4, "4", 0)])
def test_random_changes_and_compactions_agree_with_a_list(rows, seed, version, buckets):
    draw, model = random.Random(seed), [(1, 10, 0), (2, 20, 0), (3, 30, 1)]
    clustered = f"CLUSTERED BY (id) INTO {buckets} BUCKETS" if buckets else ""
    rows(f"CREATE TABLE t (id INT, n INT) PARTITIONED BY (p INT) {clustered} STORED AS ORC")
    for row in model:
        rows("INSERT INTO t PARTITION (p = {2}) VALUES ({0}, {1})".format(*row))
    rows(f"SET hive_kernel.version={version}; {TURN_ON_TRANSACTIONS} SET hive.compactor.delta.num.threshold=6")
    rows("SET hive.compactor.delta.pct.threshold=9; ALTER TABLE t SET TBLPROPERTIES ('transactional' = 'true')")
    found = rows(query := "SELECT id, n, p, ROW__ID FROM t")
    for _ in range(40):
        statement, model = random_change(draw, model)
        before, found = found, rows(f"{statement}; {query}")
        assert Counter(tuple(map(int, line.split("\t")[:3])) for line in found) == Counter(model), statement
        assert len({line.split("\t", 2)[2] for line in found}) == len(found), "two rows have one id"
        assert "COMPACT" not in statement or sorted(found) == sorted(before)
