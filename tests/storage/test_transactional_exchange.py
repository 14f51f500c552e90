"""Real Hive 3.1 and 4 read our transactional tables, and we read theirs."""

import json
import os

import pytest

from hive_kernel import Session
from tests.oracle.reference_hive import ReferenceHive
from tests.storage import exchange
from tests.storage.exchange import CHANGES, CONVERT, CREATE, KEPT, QUERIES, SETTINGS

pytestmark = pytest.mark.parametrize("version", ["3.1", "4"])
MORE = """
UPDATE notes SET price = 0 WHERE id = 4; ALTER TABLE notes COMPACT 'major'; DELETE FROM notes WHERE id = 5;
UPDATE trips SET fare = 0 WHERE id = 6; ALTER TABLE trips PARTITION (city = 'rome') COMPACT 'minor';
MERGE INTO notes USING (SELECT explode(array(2, 4, 8)) AS id) s ON notes.id = s.id
  WHEN MATCHED AND s.id = 2 THEN UPDATE SET body = 'again' WHEN MATCHED THEN DELETE
  WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'last', NULL, 1, array('c'));
DELETE FROM old WHERE id = 2; ALTER TABLE old COMPACT 'major'
"""


@pytest.fixture
def ours(tmp_path, version):
    with Session(tmp_path, samples=False, hive=version) as session:
        session.sql(SETTINGS + CREATE)
        yield session


@pytest.fixture
def home(tmp_path):
    return tmp_path / "dfs" / "user" / "hive" / "warehouse"


def rows_in(session):
    return {name: sorted(session.sql(query).to_text().splitlines()) for name, query in QUERIES.items()}


def recorded_rows(version):
    return json.loads((KEPT / version / "rows.json").read_text("utf-8"))


def test_the_same_statements_give_the_same_files_and_row_ids(ours, home, version):
    ours.sql(CHANGES)
    assert rows_in(ours) == recorded_rows(version)
    not_yet_cleaned = {"feed/delta_0000001_0000001_0000/000000_0"}
    assert exchange.file_names(home) == exchange.file_names(KEPT / version) - not_yet_cleaned


def test_we_read_and_change_the_folders_that_hive_wrote(ours, home, version, tmp_path):
    ours.sql(f"{CONVERT} ALTER TABLE trips ADD PARTITION (city = 'oslo') PARTITION (city = 'rome')")
    exchange.copy_tables(KEPT / version, home)
    assert rows_in(ours) == recorded_rows(version)
    with Session(tmp_path / "model", samples=False, hive=version) as model:
        model.sql(SETTINGS + CREATE + CHANGES + MORE)
        ours.sql(MORE)
        for name in QUERIES:
            found, expected = (each.sql(f"SELECT * FROM {name}").to_text().splitlines() for each in (ours, model))
            assert sorted(found) == sorted(expected)


@pytest.mark.skipif(not os.environ.get("REQUIRE_HIVE"), reason="It takes minutes, and Java: set REQUIRE_HIVE")
def test_hive_reads_and_changes_the_folders_that_we_wrote(ours, home, version):
    """Hive reads only the write ids that its own metastore has given out, so it runs the statements too."""
    ours.sql(CHANGES + "ALTER TABLE feed COMPACT 'major'")
    with ReferenceHive("UTC", timeout=600, hive=version) as hive:
        exchange.run(hive, SETTINGS + CREATE + CHANGES)
        assert exchange.rows_in(hive) == recorded_rows(version)
        exchange.copy_tables(home, hive.warehouse)
        assert exchange.rows_in(hive) == rows_in(ours)
        exchange.run(hive, MORE)
        ours.sql(MORE)
        assert exchange.rows_in(hive) == rows_in(ours)
