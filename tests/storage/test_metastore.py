import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from hive_kernel import HiveError, Session
from hive_kernel.core.datatypes import (
    INT,
    STRING,
    TIMESTAMP,
    ArrayType,
    BoundedText,
    DecimalType,
    MapType,
    StructType,
    UnionType,
)
from hive_kernel.storage.metastore.catalog_file import from_json, to_json
from hive_kernel.storage.metastore.model import Bucketing, ColumnDefinition, Skew, SortedColumn, Table, TableKind
from tests.oracle.replay import DATA


def random_type(chance, depth=0):
    def inner():
        return random_type(chance, depth + 1)

    primitive = [INT, STRING, TIMESTAMP, DecimalType(20, 3), BoundedText("char", 4)]
    nested = [
        lambda: ArrayType(inner()),
        lambda: MapType(chance.choice(primitive), inner()),
        lambda: StructType(("a:b", "<名,"), (inner(), inner())),
        lambda: UnionType((inner(), inner())),
    ]
    return chance.choice(nested)() if chance.random() < 0.7 - depth / 5 else chance.choice(primitive)


def test_a_record_comes_back_as_it_was():
    chance = random.Random(1)
    table = Table(
        database="d",
        name="t",
        kind=TableKind.EXTERNAL,
        columns=tuple(
            ColumnDefinition(f"c{n}", random_type(chance), chance.choice([None, "", "注"])) for n in range(200)
        ),
        bucketing=Bucketing(("c0",), 4, (SortedColumn("c1", descending=True),)),
        skew=Skew(("c0", "c1"), (("1", "2"), ("3", "4"))),
        column_statistics={"c0": {"min": "1"}},
    )
    assert from_json(Table, to_json(table)) == table


def test_reading_makes_no_folder(rows, tmp_path):
    assert rows("SELECT 1; SHOW TABLES; SHOW DATABASES") == ["default"]
    assert not list(tmp_path.iterdir())


def test_a_moved_warehouse_opens_whole(session, tmp_path):
    session.sql("CREATE TABLE t (a INT) PARTITIONED BY (p STRING); INSERT INTO t PARTITION (p='x') VALUES (1)")
    session.close()
    with Session((tmp_path / "warehouse").rename(tmp_path / "moved"), samples=False) as moved:
        assert moved.sql("SELECT * FROM t").to_text() == "1\tx\n"


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete an open file")
def test_a_warehouse_deleted_under_a_session_starts_again(session, rows, tmp_path):
    session.sql("CREATE TABLE t AS SELECT 1 AS a")
    shutil.rmtree(tmp_path / "warehouse")
    assert rows("SHOW TABLES") == []
    assert rows("CREATE TABLE t AS SELECT 2 AS a; SELECT * FROM t") == ["2"]


def alter(statement):
    def damage(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(statement)

    return damage


@pytest.mark.parametrize(
    ("damage", "way_out"),
    [
        (lambda path: path.write_bytes(b"not a database" * 100), "Move it away"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "Move it away"),
        (alter("UPDATE tables SET record = '{\"name\": '"), "Move it away"),
        (alter("DROP TABLE commits"), "Move it away"),
        (alter("PRAGMA application_id = 7"), "Move it away"),
        (alter("PRAGMA user_version = 99"), "Upgrade"),
    ],
)
@pytest.mark.parametrize("statement", ["SELECT * FROM t", "DROP TABLE t"])
def test_a_damaged_or_newer_metastore_is_named_and_left_alone(session, tmp_path, damage, way_out, statement):
    session.sql("CREATE TABLE t (a INT)")
    session.close()
    damage(path := tmp_path / "warehouse/metastore.db")
    before = path.read_bytes()
    with pytest.raises(HiveError) as caught:
        session.sql(statement)
    assert str(path) in caught.value.message
    assert way_out in caught.value.hint
    assert path.read_bytes() == before


def test_a_read_only_warehouse_is_read_and_refuses_writes(session, rows, tmp_path, monkeypatch):
    """SQLite is told to open it so, since permissions do not bind an administrator."""
    session.sql("CREATE TABLE t AS SELECT 1 AS a")
    session.close()
    connect = sqlite3.connect
    monkeypatch.setattr(
        sqlite3,
        "connect",
        lambda path, *rest, **options: connect(f"{path.as_uri()}?mode=ro", *rest, uri=True, **options),
    )
    assert rows("SELECT * FROM t") == ["1"]
    for statement in "INSERT INTO t VALUES (2)", "DROP TABLE t":
        with pytest.raises(HiveError, match=r"(?s)warehouse.*(writable|permissions)"):
            session.sql(statement)
    assert rows("SELECT * FROM t") == ["1"]


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with Session(tmp_path / "taken", samples=False) as session, pytest.raises(HiveError, match="taken"):
        session.sql("CREATE TABLE t (a INT)")


@pytest.mark.parametrize("fixture", sorted(DATA.glob("warehouses/format-*")), ids=lambda path: path.name)
def test_a_warehouse_of_each_format_opens_whole(fixture, tmp_path):
    """Each was made by the `made.hql` in it. Never make one again: add the next version's beside it."""
    with Session(shutil.copytree(fixture, tmp_path / "old"), samples=False) as session:
        printed = "".join(result.to_text() for result in session.run((fixture / "read.hql").read_text("utf-8")))
        assert printed.split() == (fixture / "read.txt").read_text("utf-8").split()
        session.sql("INSERT INTO shop.orders PARTITION (day='2024-02-01') SELECT id, price, note FROM shop.orders")
