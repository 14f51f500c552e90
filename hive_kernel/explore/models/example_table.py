"""A transactional table with a short history, for the explorer to open on.

It has a temporary warehouse of its own, so that looking at it adds nothing to the user's.
"""

from __future__ import annotations

import weakref
from contextlib import ExitStack, closing
from tempfile import TemporaryDirectory

from hive_kernel.commands.environment import Environment
from hive_kernel.commands.scripts import run_script
from hive_kernel.core.settings import Settings
from hive_kernel.core.settings.catalog import VERSION
from hive_kernel.explore.models.trials import Snapshot
from hive_kernel.storage.warehouse import Warehouse
from hive_kernel.storage.warehouse.files import explain_os_errors

NAME = "stock"
# By write id.
STATEMENTS = {
    1: "INSERT INTO stock VALUES ('pen', 40, 1.20), ('ink', 12, 6.50), ('lamp', 3, 24.00), ('tea', 25, 12.00)",
    2: "INSERT INTO stock VALUES ('honey', 8, 9.90), ('mug', 15, 5.00)",
    3: "DELETE FROM stock WHERE item = 'lamp'",
    4: "UPDATE stock SET qty = qty - 10 WHERE item = 'pen'",
    5: """MERGE INTO stock s
USING (SELECT 'pen' AS item, 50 AS qty UNION ALL SELECT 'mug', 5 UNION ALL SELECT 'map', 7) d ON s.item = d.item
WHEN MATCHED THEN UPDATE SET qty = s.qty + d.qty
WHEN NOT MATCHED THEN INSERT VALUES (d.item, d.qty, 3.00)""",
}
_SETUP = """
    SET hive.support.concurrency=true;
    SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;
    CREATE TABLE stock (item STRING, qty INT, price DECIMAL(6,2)) STORED AS ORC TBLPROPERTIES ('transactional' = 'true')
"""


def example_snapshot(settings: Settings) -> Snapshot:
    """As the Hive of these settings writes it. The folder is removed when the snapshot is no longer used."""
    with ExitStack() as stack, explain_os_errors("a temporary folder"):
        folder = stack.enter_context(TemporaryDirectory(prefix="hive-example-", ignore_cleanup_errors=True))
        environment = Environment(stack.enter_context(closing(Warehouse(folder))))
        environment.settings.set(VERSION, settings.get(VERSION) or "")
        list(run_script(";\n".join([_SETUP, *STATEMENTS.values()]), environment))
        snapshot = Snapshot(environment)
        weakref.finalize(snapshot, stack.pop_all().close)
    return snapshot
