"""SHOW COMPACTIONS and SHOW TRANSACTIONS. As in Hive, the first row of each repeats the headings."""

from __future__ import annotations

from operator import itemgetter
from typing import Any

from hive_kernel.commands.definitions.clauses import ddl_failure
from hive_kernel.commands.dispatch import handles
from hive_kernel.commands.environment import Environment
from hive_kernel.commands.result import Result
from hive_kernel.core.context import Context
from hive_kernel.core.versions import COMPACTIONS_IN_DETAIL
from hive_kernel.sql.commands.inspection import ShowCompactions, ShowTransactions
from hive_kernel.sql.tree import Name, Ordering
from hive_kernel.storage.metastore.model import Compaction
from hive_kernel.storage.metastore.partitions import escape

_NONE = " --- "
_HOST = "localhost"
_NOTHING_TO_DO = "None of the compaction thresholds met, compaction request is refused!"
_KINDS = ("major", "minor", "rebalance")
_STATES = ("initiated", "working", "ready for cleaning", "succeeded", "failed", "did not initiate", "refused")

_Facts = dict[str, Any]  # of one compaction, by column

# Each column's name, and its heading.
_SUBJECT = {
    "compactionid": "CompactionId",
    "dbname": "Database",
    "tabname": "Table",
    "partname": "Partition",
    "type": "Type",
    "state": "State",
}
_RUN = {"starttime": "Start Time", "duration": "Duration(ms)", "hadoopjobid": "HadoopJobId"}
_COMPACTIONS = {**_SUBJECT, "workerid": "Worker", **_RUN}
_COMPACTIONS_IN_DETAIL = {
    **_SUBJECT,
    "workerhost": "Worker host",
    "workerid": "Worker",
    "enqueuetime": "Enqueue Time",
    **_RUN,
    "errormessage": "Error message",
    "initiatorhost": "Initiator host",
    "initiatorid": "Initiator",
    "poolname": "Pool name",
    "txnid": "TxnId",
    "nexttxnid": "Next TxnId",
    "committime": "Commit Time",
    "hightestwriteid": "Highest WriteId",
}
_TRANSACTIONS = {
    "txnid": "Transaction ID",
    "state": "Transaction State",
    "startedtime": "Started Time",
    "lastheartbeattime": "Last Heartbeat Time",
    "user": "User",
    "host": "Hostname",
}


@handles(ShowCompactions)
def show_compactions(statement: ShowCompactions, environment: Environment, context: Context) -> Result:
    in_detail = context.settings.has(COMPACTIONS_IN_DETAIL)
    headings = _COMPACTIONS_IN_DETAIL if in_detail else _COMPACTIONS
    facts = [_facts(each, in_detail) for each in environment.warehouse.metastore.compactions()]
    if in_detail:
        facts = _ordered(_matching(facts[::-1], statement, context), statement.ordering)
    rows = [[_NONE if each.get(name) is None else str(each[name]) for name in headings] for each in facts]
    return Result.listing(list(headings), [list(headings.values()), *rows])


@handles(ShowTransactions)
def show_transactions(statement: ShowTransactions, environment: Environment, context: Context) -> Result:
    """Only another session's write can be open. One that fails leaves nothing, so none is ever aborted."""
    rows = [list(_TRANSACTIONS.values())]
    if write := environment.warehouse.open_write():
        number, started = map(str, write)
        rows.append([number, "OPEN", started, started, _NONE, _NONE])
    return Result.listing(list(_TRANSACTIONS), rows)


def _matching(facts: list[_Facts], statement: ShowCompactions, context: Context) -> list[_Facts]:
    kind, state, table = statement.kind, statement.state, statement.table
    for noun, given, known in ("type", kind, _KINDS), ("state", state, _STATES):
        if given is not None and given.lower() not in known:
            raise ddl_failure(f"Unexpected compaction {noun} {given}", f"It is one of: {', '.join(known)}.")
    partition = "/".join(f"{escape(name)}={escape(value or '')}" for name, value in statement.partition.items())
    wanted = {
        "compactionid": statement.id,
        "dbname": (table.database or context.database) if table else statement.database,
        "tabname": table.name if table else None,
        "partname": partition or None,
        "poolname": statement.pool,
        "type": kind and kind.upper(),
        "state": state and state.lower(),
    }
    return [each for each in facts if all(value in (None, each[name]) for name, value in wanted.items())]


def _ordered(facts: list[_Facts], ordering: Ordering) -> list[_Facts]:
    """As in Hive, a missing value is the largest, and LIMIT 0 is no limit."""
    for key, descending, _ in reversed(ordering.order_by):
        if not isinstance(key, Name) or key.name not in _COMPACTIONS_IN_DETAIL:
            hint = f"Name some of: {', '.join(_COMPACTIONS_IN_DETAIL)}."
            raise ddl_failure("SHOW COMPACTIONS is ordered only by its columns", hint, key.span)
        present = sorted(
            (each for each in facts if each.get(key.name) is not None), key=itemgetter(key.name), reverse=descending
        )
        missing = [each for each in facts if each.get(key.name) is None]
        facts = missing + present if descending else present + missing
    return facts[: ordering.limit or None]


def _facts(compaction: Compaction, in_detail: bool) -> _Facts:
    database, table = compaction.table.split(".", 1)
    is_refused = in_detail and not compaction.made
    return {
        "compactionid": compaction.id,
        "dbname": database,
        "tabname": table,
        "partname": compaction.partition,
        "type": compaction.kind.upper(),
        "state": "failed" if compaction.error else "refused" if is_refused else "succeeded",
        "enqueuetime": compaction.started,
        "starttime": compaction.started,
        "duration": compaction.duration,
        "errormessage": compaction.error or (_NOTHING_TO_DO if is_refused else None),
        "initiatorhost": _HOST,
        "initiatorid": "automatic" if compaction.automatic else "manual",
        "poolname": "default",
        "committime": compaction.started + compaction.duration,
    }
