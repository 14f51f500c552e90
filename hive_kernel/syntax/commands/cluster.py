"""Statements that mean something only on a cluster with many users, each refused with the reason."""

from __future__ import annotations

from typing import NoReturn

from hive_kernel.errors import UnsupportedError
from hive_kernel.syntax.queries import Parser
from hive_kernel.syntax.statements import statement


def _refuse(need: str, hint: str, *openings: str) -> None:
    def rule(parser: Parser) -> NoReturn:
        words = " ".join(parser.peek(ahead).key for ahead in range(3))
        opening = next(opening for opening in openings if words.startswith(opening))
        raise UnsupportedError(f"{opening} needs {need}", hint=hint, span=parser.token.span)

    statement(*openings)(rule)


_refuse(
    "a cluster's users and roles",
    "Here you may do everything, so leave this statement out.",
    *("GRANT", "REVOKE", "CREATE ROLE", "DROP ROLE", "SET ROLE"),
    *("SHOW GRANT", "SHOW ROLES", "SHOW ROLE GRANT", "SHOW CURRENT ROLES", "SHOW PRINCIPALS"),
)
_refuse(
    "a cluster's lock manager",
    "Each statement takes the locks that it needs. ALTER TABLE name ENABLE OFFLINE keeps readers out.",
    *("LOCK", "UNLOCK", "SHOW LOCKS"),
)
_refuse(
    "a cluster's transaction manager",
    "As in Hive, each statement is a transaction of its own, which commits when it ends.",
    *("START TRANSACTION", "COMMIT", "ROLLBACK", "SET AUTOCOMMIT"),
    *("ABORT TRANSACTIONS", "SHOW TRANSACTIONS", "SHOW COMPACTIONS"),
)
_refuse("a second cluster", "EXPORT and IMPORT copy a table between warehouses.", "REPL")
_refuse("HiveServer2", "Interrupt the kernel to stop a statement.", "KILL QUERY")
