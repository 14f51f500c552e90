"""What a MapReduce plan leaves unsaid: where a job's hash tables come from, and which job each scan reads."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from hive_kernel.planner.stages.graph import Edge, EdgeKind, Stage, StageKind, VertexKind
from hive_kernel.planner.stages.operators import Operator, OperatorKind, walk

_OUTPUT_ALIAS = re.compile(r"\$INTNAME(\d{0,3})")


def connect_job(job: Stage) -> None:
    """For a job whose dependencies are connected already."""
    if job.roots(VertexKind.MAP):  # With nothing to read, it has no use for a hash table.
        job.local_work = next((each for each in job.depends_on if each.kind is StageKind.LOCAL), None)
    job.edges = list(_edges(job))
    _assign(_scans_of_outputs(job), _outputs_before(job))


def _scans_of_outputs(job: Stage) -> list[Operator]:
    """In the query's order. Where a local task has one of them, it numbers it: $INTNAME, $INTNAME1 and so on."""
    scans = [root for root in job.roots(VertexKind.MAP) if _reads_no_table(root)]
    if local := job.local_work:
        numbers = _OUTPUT_ALIAS.findall(str(local.attributes.get("Alias -> Map Local Tables:")))
        for number, scan in zip_longest(numbers, filter(_reads_no_table, local.roots(VertexKind.CLIENT))):
            if scan:
                scans.insert(int(number or 0), scan)
    return scans


def _reads_no_table(root: Operator) -> bool:
    return root.kind is OperatorKind.TABLE_SCAN and "alias:" not in root.attributes


def _edges(job: Stage) -> Iterator[Edge]:
    joins = [each for each in job.operators() if each.kind is OperatorKind.MAP_JOIN]
    for sender in job.local_work.operators() if job.local_work else ():
        if sender.kind is OperatorKind.HASH_TABLE_SINK:
            same_keys = [each for each in joins if each.attributes.get("keys:") == sender.attributes.get("keys:")]
            yield from (Edge(EdgeKind.BROADCAST, sender, join) for join in same_keys[:1])
    for receiver in job.roots(VertexKind.REDUCE):
        senders = (each for each in walk(job.roots(VertexKind.MAP)) if each.kind is OperatorKind.REDUCE_SINK)
        yield from (Edge(EdgeKind.SHUFFLE, sender, receiver) for sender in senders)


def _outputs_before(job: Stage) -> list[list[Stage]]:
    """The nearest earlier jobs. Alternatives, of which one runs, write one output and so are together."""
    seen: dict[Stage, None] = {}
    pending = [job]
    while pending:
        current = pending.pop(0)
        if current is job or current.kind is not StageKind.MAP_REDUCE:
            earlier = [each for each in [*current.depends_on, current.started_by] if each and each not in seen]
            seen.update(dict.fromkeys(earlier))
            pending += earlier
    outputs: dict[Stage, list[Stage]] = {}
    for earlier_job in (each for each in seen if each.kind is StageKind.MAP_REDUCE):
        outputs.setdefault((earlier_job.local_work or earlier_job).started_by or earlier_job, []).append(earlier_job)
    return list(outputs.values())


def _assign(scans: Sequence[Operator], outputs: Sequence[Sequence[Stage]]) -> None:
    """Hive names no scan's input, but lists both in the order of the query, and its estimates carry over."""
    if len(scans) < len(outputs):  # One scan reads what several jobs wrote.
        for scan in scans:
            scan.reads = [job for jobs in outputs for job in jobs]
        return
    unread = list(outputs)
    for scan in sorted(scans, key=lambda scan: sum(_fits(scan, jobs) for jobs in outputs) != 1):
        scan.reads = max(unread or outputs, key=lambda jobs: _fits(scan, jobs), default=())
        if unread:
            unread.remove(scan.reads)


def _fits(scan: Operator, jobs: Sequence[Stage]) -> bool:
    """Whether the estimate of what a scan passes on is that of what one of the jobs writes."""
    passed = [each.attributes["Statistics:"] for each in scan.children if "Statistics:" in each.attributes]
    return any(
        operator.attributes.get("Statistics:") in passed
        for job in jobs
        for operator in job.operators()
        if any(child.kind is OperatorKind.FILE_SINK for child in operator.children)
    )
