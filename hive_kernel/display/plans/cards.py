"""The card that shows the details of a selected operator, edge, vertex or stage."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from markupsafe import Markup

from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.display.markup import Content, shortened, tag
from hive_kernel.display.plans.drawing import MAX_GAUGE_CELLS, title_of
from hive_kernel.display.plans.graph import Node, choice_of
from hive_kernel.display.plans.labels import Family
from hive_kernel.planner.logical.nodes import Scan
from hive_kernel.planner.logical.splits import Mappers, Split
from hive_kernel.planner.stages.explain import extended_attributes
from hive_kernel.planner.stages.operators import Attributes, Loads
from hive_kernel.storage.metastore.partitions import partition_name

_MAX_LISTED, _MAX_UNFOLDED = 8, 1_000
_MAX_VALUE_LENGTH = 600


def card(node: Node, has_rows: bool) -> Iterator[Content]:
    operator = node.operator
    yield tag("header", tag("b", operator.name if operator else title_of(node)))
    if node.kind.does:
        yield tag("p", node.kind.does)
    if has_rows and (node.is_step or node.rows is not None):
        yield tag("button", "Show the rows", data_rows="")
    if why := reasons(node):
        yield _section("Why", tag("p", why))
    for advice in node.advice:
        yield tag("p", advice.text, " ", advice.fix, class_="hq-warning")
    if facts := dict(_counts(node)):
        yield _section("Counted", _facts(facts))
    if loads := node.loads:
        yield _loads(loads, len(node.senders))
    if mappers := node.mappers:
        yield _splits(mappers)
    if scan := node.scan:
        yield _directories(scan)
    if printed := _printed(node):
        yield _section("As Hive prints it", _facts(printed))


def _printed(node: Node) -> Attributes:
    if node.operator:
        return extended_attributes(node.operator)
    if node.vertex and node.edge:
        sources = ", ".join(dict.fromkeys(f"{each.place} ({node.edge.value})" for each in node.fed_by))
        return {"edge": f"{node.place} <- {sources}"}
    return {} if node.vertex or node.edge else node.stage.attributes


def reasons(node: Node) -> str:
    stage = node.stage
    if node.operator:
        return node.operator.reason or ""
    tasks = node.mappers and f"It has {counted(node.mappers.number, 'mapper')}: {node.mappers.reason}."
    if node.vertex and not node.edge:
        return tasks or ""
    sentences = [each.reason for each in node.senders] or [stage.reason or tasks]
    if reducers := node.reducers:
        owner = node.place if node.vertex else "The job"
        sentences.append(f"{owner} has {counted(reducers.number, 'reducer')} ({reducers.reason}).")
    elif not node.senders and (choice := choice_of(stage)):
        sentences += [f"It runs only if the conditional {choice.name} starts it.", choice.reason]
    return " ".join(filter(None, dict.fromkeys(sentences)))


def _counts(node: Node) -> Iterator[tuple[str, str]]:
    if node.rows is None:
        return
    inputs = [*node.parents, *node.fed_by]
    if (
        inputs
        and not node.edge
        and node.kind.family is not Family.READ
        and all(each.rows is not None for each in inputs)
    ):
        yield "rows in", " + ".join(f"{each.rows:,}" for each in inputs)
    yield "rows" if node.senders else "rows out", f"{node.rows:,}"
    if seen := node.operator and node.operator.counted:
        if scan := node.scan:
            yield "read", f"{in_bytes(scan.size)} in {counted(len(scan.files), 'file')}"
        if seen.bytes is not None:
            yield "size", f"about {in_bytes(seen.bytes)} (an estimate)"
        if seen.skipped:
            yield "skipped", f"{in_bytes(seen.skipped.bytes)} in {counted(seen.skipped.files, 'file')}"
        if stripes := seen.skipped_stripes:
            yield "stripes", f"{stripes.stripes:,} of {stripes.out_of:,} skipped, with {counted(stripes.rows, 'row')}"
            yield from (("Hive needs", setting) for setting in stripes.hive_needs)
        if seen.spilled_bytes:
            yield "spilled", f"{in_bytes(seen.spilled_bytes)} to disk here, for lack of memory"
        if seen.seconds is not None:
            yield "time", f"{seen.seconds * 1000:,.2f} ms here, not on a cluster"
    if loads := node.loads:
        yield "size", f"about {in_bytes(loads.bytes)} (an estimate)"
        if loads.rows_set_aside:
            yield "set aside", f"{loads.rows_set_aside:,} rows, for the skew join"
        if idle := loads.rows_by_reducer.count(0):
            yield "idle", f"{idle:,} of {counted(len(loads.rows_by_reducer), 'reducer')}"
        if len(loads.rows_by_reducer) > MAX_GAUGE_CELLS:
            yield "each bar", f"the busiest of {-(-len(loads.rows_by_reducer) // MAX_GAUGE_CELLS)} reducers"


def _loads(loads: Loads, inputs: int) -> Iterator[Markup]:
    rows = loads.rows_by_reducer
    total = sum(rows) + loads.rows_set_aside
    busiest = sorted(range(len(rows)), key=lambda reducer: -rows[reducer])[:_MAX_LISTED]
    if len(rows) > 1:
        title = "Reducers" if len(rows) <= _MAX_LISTED else "Busiest reducers"
        yield _section(title, _shares([(f"reducer {each}", rows[each]) for each in busiest], total))
    if keys := [
        (f"{'NULL' if key is None else shortened(key, 24)} → {reducer}", count)
        for key, count, reducer in loads.hottest_keys[:5]
    ]:
        yield _section(f"Hottest keys{' of one input' if inputs > 1 else ''} → reducer", _shares(keys, total))


def _splits(mappers: Mappers) -> Markup | None:
    shown = enumerate(mappers.splits[:_MAX_LISTED])
    if not (reads := {f"mapper {number}": _share_of_files(splits) for number, splits in shown if splits}):
        return None
    more = mappers.number - _MAX_LISTED
    return _section("Splits", _facts(reads | ({"and": f"{more:,} more"} if more > 0 else {})))


def _share_of_files(splits: Sequence[Split]) -> str:
    size, files = sum(split.length for split in splits), {split.file for split in splits}
    if len(files) > 1:
        return f"{in_bytes(size)} of {len(files):,} files"
    first, name = splits[0], splits[0].location.rpartition("/")[2]
    return f"{in_bytes(size)} of {name}" + ("" if size == first.file.size else f" at {first.start:,}")


def _shares(parts: Sequence[tuple[str, int]], total: int) -> Markup:
    largest = max(count for _, count in parts) or 1
    rows = [
        (
            tag("span", name),
            tag("i", style=f"width:{count / largest:.1%}"),
            tag("span", f"{count:,}"),
            tag("small", f"{count / (total or 1):.0%}"),
        )
        for name, count in parts
    ]
    return tag("div", rows, class_="hq-shares")


def _directories(scan: Scan) -> Iterator[Markup]:
    sizes = Counter[tuple[str, ...]]()
    for partition, file in scan.files:
        sizes[partition.values if partition else ()] += file.size
    read = [
        f"{partition_name(scan.table, each.values)}  {in_bytes(sizes[each.values])}"
        for each in scan.partitions[:_MAX_UNFOLDED]
    ]
    skipped = [partition_name(scan.table, each.values) for each in scan.skipped_partitions[:_MAX_UNFOLDED]]
    buckets = [each.file.path.name for each in scan.skipped_buckets[:_MAX_UNFOLDED]]
    for title, names, total in (
        ("Partitions read", read, len(scan.partitions)),
        ("Partitions skipped", skipped, len(scan.skipped_partitions)),
        ("Bucket files skipped", buckets, len(scan.skipped_buckets)),
    ):
        more = [f"and {total - len(names):,} more"] if total > len(names) else []
        first, rest = (
            tag("div", "\n".join(part), class_="hq-names") for part in (names[:_MAX_LISTED], names[_MAX_LISTED:] + more)
        )
        folded = tag("details", tag("summary", f"and {total - _MAX_LISTED:,} more"), rest)
        if names:
            yield _section(f"{title}: {total:,}", [first, folded if total > _MAX_LISTED else None])


def _section(title: str, body: Content) -> Markup:
    return tag("section", tag("div", title, class_="hq-label"), body)


def _facts(facts: Mapping[str, Any]) -> Markup:
    rows = [
        (tag("span", label.rstrip(":")), tag("span", shortened(_flat(value), _MAX_VALUE_LENGTH)))
        for label, value in facts.items()
    ]
    return tag("div", rows, class_="hq-facts")


def _flat(value: Any) -> str:
    if isinstance(value, Mapping):
        return "\n".join(f"{label} {_flat(inner)}".strip() for label, inner in value.items())
    return "\n".join(map(_flat, value)) if isinstance(value, list) else str(value)
