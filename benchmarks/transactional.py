"""Time a transactional table through many single-row changes: python -m benchmarks.transactional"""

from __future__ import annotations

import argparse
import random
import tempfile
import time

from hive_kernel import Session

_QUERY = "SELECT count(*), sum(amount) FROM t"


def _milliseconds(session: Session, statement: str) -> float:
    started = time.process_time()
    session.sql(statement)
    return 1000 * (time.process_time() - started)


def _report(session: Session, moment: str) -> None:
    warehouse = session.environment.warehouse
    table = warehouse.metastore.find_table("default", "t")
    assert table is not None
    cold = []
    for _ in range(3):
        warehouse.cache.clear()
        cold.append(_milliseconds(session, _QUERY))
    warm = min(_milliseconds(session, _QUERY) for _ in range(5))
    folders = len(warehouse.snapshot(table).folders)
    print(f"{moment}: {folders} folders, first query {min(cold):.0f} ms, later ones {warm:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--thousands", type=int, default=100, help="of rows")
    parser.add_argument("--changes", type=int, default=1000)
    parser.add_argument("--no-compaction", action="store_true")
    options, draw = parser.parse_args(), random.Random(0)
    with tempfile.TemporaryDirectory() as folder, Session(folder, samples=False) as session:
        properties = f"'transactional' = 'true', 'no_auto_compaction' = '{options.no_compaction}'"
        session.sql(
            f"CREATE TABLE t STORED AS ORC TBLPROPERTIES ({properties}) AS "
            "SELECT 1000 * a.pos + b.pos AS id, concat('item ', b.pos) AS name, b.pos AS amount "
            f"FROM (SELECT posexplode(split(space({options.thousands - 1}), ' '))) a "
            "CROSS JOIN (SELECT posexplode(split(space(999), ' '))) b"
        )
        _report(session, "Before")
        verbs = ("UPDATE t SET amount = 0", "UPDATE t SET name = ''", "DELETE FROM t")
        changes = (
            f"{draw.choice(verbs)} WHERE id = {draw.randrange(1000 * options.thousands)}"
            for _ in range(options.changes)
        )
        print(f"A change: {sum(_milliseconds(session, each) for each in changes) / options.changes:.0f} ms")
        _report(session, "After")


if __name__ == "__main__":
    main()
