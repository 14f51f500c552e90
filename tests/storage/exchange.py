"""Transactional tables that real Hive and this kernel both make, by the same statements.

python -m tests.storage.exchange --hive 4     keep that Hive's folders and rows in tests/data/transactional/
"""

import argparse
import json
import re
import shutil
from pathlib import Path

from hive_kernel.storage.metastore.protection import TURN_ON_TRANSACTIONS
from tests.oracle.reference_hive import ReferenceHive, add_hive_option, split_statements

KEPT = Path(__file__).parents[1] / "data" / "transactional"
# On MapReduce, Hive 3.1 fills buckets by another hash and cannot run a MERGE in this process.
SETTINGS = f"{TURN_ON_TRANSACTIONS} SET hive.execution.engine=tez; SET hive.exec.dynamic.partition.mode=nonstrict;"
ACID = "STORED AS ORC TBLPROPERTIES ('transactional' = 'true')"
DEFINITIONS = {
    "notes": f"(id INT, body STRING, t TIMESTAMP, price DECIMAL(6,2), tags ARRAY<STRING>) {ACID}",
    "trips": f"(id INT, fare INT) PARTITIONED BY (city STRING) CLUSTERED BY (id) INTO 2 BUCKETS {ACID}",
    "feed": "(id INT) TBLPROPERTIES ('transactional' = 'true', 'transactional_properties' = 'insert_only')",
    "old": "(id INT) STORED AS ORC TBLPROPERTIES ('EXTERNAL' = 'FALSE', 'transactional' = 'false')",
}
CONVERT = "ALTER TABLE old SET TBLPROPERTIES ('EXTERNAL' = 'FALSE', 'transactional' = 'true');"
CREATE = "".join(f"CREATE TABLE {name} {definition};" for name, definition in DEFINITIONS.items())
CHANGES = f"""
INSERT INTO notes SELECT id, concat('n', id), TIMESTAMP '2024-01-31 12:00:00.5', id / 4, array('a', 'é')
  FROM (SELECT explode(array(1, 2, 3, 4, 5)) AS id) ids;
UPDATE notes SET body = NULL WHERE id = 2;
DELETE FROM notes WHERE id = 1;
ALTER TABLE notes COMPACT 'minor';
MERGE INTO notes USING (SELECT explode(array(2, 3, 9)) AS id) s ON notes.id = s.id
  WHEN MATCHED AND s.id = 3 THEN DELETE WHEN MATCHED THEN UPDATE SET body = 'merged'
  WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'new', TIMESTAMP '1969-07-20 20:17:40', NULL, array('b'));
INSERT INTO trips PARTITION (city = 'oslo') VALUES (1, 10), (2, 20);
INSERT OVERWRITE TABLE trips PARTITION (city = 'rome') VALUES (1, 30), (6, 60);
UPDATE trips SET fare = fare + 1 WHERE id = 1;
ALTER TABLE trips PARTITION (city = 'oslo') COMPACT 'major';
DELETE FROM trips WHERE id = 2;
INSERT INTO feed VALUES (1); INSERT OVERWRITE TABLE feed VALUES (2); INSERT INTO feed VALUES (3);
INSERT INTO old VALUES (1), (2); INSERT INTO old VALUES (3), (4); {CONVERT} DELETE FROM old WHERE id = 3;
"""
QUERIES = {name: f"SELECT *{', ROW__ID' * (name != 'feed')} FROM {name}" for name in DEFINITIONS}


def run(hive, script):
    for statement in split_statements(script):
        answer = hive.sql(statement)
        assert not answer.error, (statement, answer.error)
    return sorted(answer.rows)


def rows_in(hive):
    return {name: run(hive, query) for name, query in QUERIES.items()}


def copy_tables(source, target):
    """Put one warehouse's tables in place of another's, without Hadoop's checksums."""
    for name in DEFINITIONS:
        shutil.rmtree(target / name, ignore_errors=True)
        shutil.copytree(source / name, target / name, ignore=shutil.ignore_patterns(".*"))


def file_names(warehouse):
    """Without the id of a compaction's own transaction, which only Hive 4's metastore knows."""
    paths = (path for name in DEFINITIONS for path in (warehouse / name).rglob("[!._]*") if path.is_file())
    return {re.sub(r"_v\d+/", "/", path.relative_to(warehouse).as_posix()) for path in paths}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_hive_option(parser)
    version = parser.parse_args().hive
    with ReferenceHive("UTC", hive=version) as hive:
        run(hive, SETTINGS + CREATE + CHANGES)
        copy_tables(hive.warehouse, KEPT / version)
        text = json.dumps(rows_in(hive), indent=1, ensure_ascii=False)
        (KEPT / version / "rows.json").write_text(f"{text}\n", "utf-8")


if __name__ == "__main__":
    main()
