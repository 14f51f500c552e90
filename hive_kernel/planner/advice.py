"""Advice on a plan: what would be slow on a cluster or is probably a mistake, and the fixes worth trying."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.expressions.building import conjuncts
from hive_kernel.compute.expressions.evaluator import Evaluator
from hive_kernel.compute.expressions.formatting import format_expression
from hive_kernel.compute.expressions.nodes import Cast, Expr, Field
from hive_kernel.core.context import Context
from hive_kernel.core.settings import Settings
from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.planner import fixes
from hive_kernel.planner.fixes import Proposer, by_settings
from hive_kernel.planner.logical.join_strategy import JoinGroup
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Filter,
    Join,
    JoinKey,
    Limit,
    Plan,
    Scan,
    Sort,
    Window,
    is_repeatable,
    scans_of,
)
from hive_kernel.planner.logical.splits import input_format_setting, split_size
from hive_kernel.planner.stages.graph import StagePlan, Vertex
from hive_kernel.planner.stages.joins import beneath_projections
from hive_kernel.planner.stages.mappers import mappers_of, reads_only_tables
from hive_kernel.planner.stages.operators import HotKey, Operator, OperatorKind
from hive_kernel.sql.tree import JoinKind
from hive_kernel.storage.formats.boundaries import is_splittable

_MIN_MAPPERS_SAVED = 10
_MIN_ROWS_FOR_SKEW = 100
_MIN_HOT_KEY_SHARE = 0.15
_MIN_MULTIPLE_OF_MEAN = 3
_OPTIONAL_SIDES = {JoinKind.LEFT: (1,), JoinKind.RIGHT: (0,), JoinKind.FULL: (0, 1)}

_NO_SKEW_JOIN = "Tez has no skew join."
_PUSHDOWN = by_settings("Turn predicate pushdown on.", {"hive.optimize.ppd": "true"})
_MAP_JOIN = by_settings("One side is small, so let Hive make it a map join.", {"hive.auto.convert.join": "true"})
_ON_MAPPERS = by_settings("Aggregate on the mappers first.", {"hive.map.aggr": "true"})
_IN_TWO_JOBS = by_settings(
    "Spread the rows over the reducers in a first job.", {"hive.groupby.skewindata": "true"}, spreads=True
)
_SEPARATE_SHUFFLES = by_settings(
    "Give each branch a shuffle of its own, so that it can aggregate on the mappers first.",
    {"hive.multigroupby.singlereducer": "false", "hive.map.aggr": "true"},
)


class Topic(StrEnum):
    NO_PARTITION_FILTER = "no partition filter"
    CROSS_PRODUCT = "cross product"
    KEY_TYPES_DIFFER = "key types differ"
    TOTAL_ORDER = "ORDER BY without LIMIT"
    COUNT_DISTINCT = "count distinct"
    OUTER_JOIN_UNDONE = "outer join undone"
    LATE_FILTER = "filter not pushed down"
    HOT_KEY = "hot key"
    NULL_KEY = "NULL key"
    SMALL_FILES = "small files"
    UNSPLITTABLE_FILE = "file cannot be split"


@dataclass(frozen=True)
class Advice:
    topic: Topic
    text: str
    # Until a fix has passed its trial: what only the author can decide, or why little can be done. May be empty.
    fix: str
    # The rows that it is about: those of the operators whose `rows` are these.
    about: Plan | None
    # Distinguishes it from other advice on the topic, in this plan and in one that a fix has changed.
    subject: Hashable = None
    proposers: Sequence[Proposer] = ()
    # Where it is about a reducer's load, and that has been counted: the rows that cause it.
    load: int | None = None
    # The fix that passed: its settings, and the statement to run in place of this one.
    settings: Mapping[str, str] = field(default_factory=dict)
    statement: str | None = None

    @property
    def is_skew(self) -> bool:
        return self.topic in (Topic.HOT_KEY, Topic.NULL_KEY)


def diagnose(plan: Plan, stages: StagePlan, context: Context) -> list[Advice]:
    """Advice whose fixes have not been tried yet."""
    found, expected = list(undone_outer_joins(plan, context)), stages.expected()
    pruned_by_keys = {edge.receiver.rows for edge in stages.prunings()}
    for node in plan.walk():
        if node not in pruned_by_keys:
            found.extend(_unpruned(node, context))
        for rule in (_cross_product, _mixed_keys, _total_order, _late_filter):
            found.extend(rule(node, context))
        found.extend(_count_distinct(node, expected, context))
    for vertex in (vertex for stage in expected.stages for vertex in stage.vertices if reads_only_tables(vertex)):
        found += [*_small_files(vertex, context.settings), *_unsplittable_file(vertex, context.settings)]
    for vertex, senders in expected.shuffles():
        found.extend(advice for sender in senders for advice in _skew(sender, vertex.roots[0]))
    return found


def undone_outer_joins(plan: Plan, context: Context) -> Iterator[Advice]:
    """WHERE conditions that no NULL-padded row can meet."""
    for node in plan.walk():
        if not isinstance(node, Filter):
            continue
        for join, side in _optional_sides(node.input):
            for condition in conjuncts(node.predicate):
                if _rejects_padding(condition, side, context):
                    text = f"WHERE {format_expression(condition)} drops the outer join's unmatched rows."
                    fix = "To keep them, move the condition into ON."
                    move = fixes.move_condition_to_on({scan.alias for scan in scans_of(join)})
                    yield Advice(Topic.OUTER_JOIN_UNDONE, text, fix, node, format_expression(condition), [move])


def _optional_sides(plan: Plan) -> Iterator[tuple[Join, Plan]]:
    """The outer joins of a FROM clause, each with an input that it pads with NULLs."""
    pending = [plan]
    while pending:
        if isinstance(join := pending.pop(), Join):
            yield from ((join, join.inputs[side]) for side in _OPTIONAL_SIDES.get(join.kind, ()))
            pending.extend(join.inputs)


def _rejects_padding(condition: Expr, side: Plan, context: Context) -> bool:
    if condition.is_call("isnotnull") or not (condition.is_deterministic and condition.references):
        return False  # IS NOT NULL asks for exactly that.
    if not condition.references <= side.field_set:
        return False
    nulls = {item.label: Column.of(item.type, [None]) for item in condition.references}
    return not Evaluator(nulls, 1, replace(context, notices=[]))(condition).value


def _unpruned(node: Plan, context: Context) -> Iterator[Advice]:
    if isinstance(node, Scan) and len(node.partitions) > 1 and node.partition_filter is None:
        text = f"All {len(node.partitions)} partitions of {node.table.name} are read."
        columns = " or ".join(column.name for column in node.table.partition_columns)
        pushdown = "" if context.settings.flag("hive.optimize.ppd") else ", and turn hive.optimize.ppd on"
        fix = f"If you need only some, filter on {columns} in WHERE{pushdown}."
        yield Advice(Topic.NO_PARTITION_FILTER, text, fix, node, node.table.name, [_PUSHDOWN])


def _small_files(vertex: Vertex, settings: Settings) -> Iterator[Advice]:
    """Where the engine's usual input format has been replaced by one that gives each file a mapper."""
    if vertex.mappers is None or (count := vertex.mappers.number) <= _MIN_MAPPERS_SAVED:
        return
    (usual := settings.copy()).reset(name := input_format_setting(settings))
    files = len({split.location for splits in vertex.mappers.splits for split in splits})
    if (fewer := mappers_of(vertex, usual).number) <= min(files // 2, count - _MIN_MAPPERS_SAVED):
        text = f"{files:,} small files start {count:,} mappers, which take longer to start than to read them."
        combine = by_settings(
            f"Let Hive combine the files, for {counted(fewer, 'mapper')}.", {name: usual.get(name) or ""}
        )
        yield Advice(Topic.SMALL_FILES, text, "", vertex.roots[0].rows, None, [combine])


def _unsplittable_file(vertex: Vertex, settings: Settings) -> Iterator[Advice]:
    for scan in filter(None, (root.scan for root in vertex.roots)):
        whole = (file for _, file in scan.files if not is_splittable(file.filename))
        if (file := max(whole, key=lambda each: each.size, default=None)) and file.size > 2 * split_size(settings) > 0:
            text = f"One mapper reads all {in_bytes(file.size)} of {file.path.name}: its codec cannot be split."
            fix = "Copy the rows once into a table that is plain text or ORC, and query that."
            yield Advice(Topic.UNSPLITTABLE_FILE, text, fix, scan, scan.table.name)


def _cross_product(node: Plan, context: Context) -> Iterator[Advice]:
    if isinstance(node, Join) and not node.keys and node.kind is not JoinKind.SINGLE:
        sides = [beneath_projections(side) for side in node.inputs]
        if not any(isinstance(side, Aggregate) and not side.keys for side in sides):
            text = "This join has no equality between its sides, so every row is paired with every row."
            yield Advice(Topic.CROSS_PRODUCT, text, "Join ON a.key = b.key, or make one side small first.", node)


def _mixed_keys(node: Plan, context: Context) -> Iterator[Advice]:
    for key in node.keys if isinstance(node, Join) else ():
        if sides := _text_and_number(key):
            pair = " and ".join(f"{format_expression(side)} is {side.type}" for side in sides)
            text = f"{pair}, so both become doubles: long ids lose digits, and other text becomes NULL."
            yield Advice(Topic.KEY_TYPES_DIFFER, text, "Give both keys one type.", node, pair, _casts(key))


def _text_and_number(key: JoinKey) -> Sequence[Expr]:
    """The key's sides as they were written, if they are compared as doubles because one is text."""
    left, right = (side.operands[0] if isinstance(side, Cast) else side for side in (key.left, key.right))
    return (left, right) if left.type.is_text != right.type.is_text and key.left.type.is_floating else ()


def _casts(key: JoinKey) -> list[Proposer]:
    """Only of integers: as text, 1.0 would no longer match '1'."""
    numbers = (side for side in _text_and_number(key) if side.type.is_integral)
    return [fixes.cast_key_to_string(side.name) for side in numbers if isinstance(side, Field)]


def _total_order(node: Plan, context: Context) -> Iterator[Advice]:
    is_unlimited = isinstance(node, Sort) and node.is_total and node.top is None
    if is_unlimited and scans_of(node) and not any(isinstance(part, Aggregate | Limit) for part in node.walk()):
        text = "ORDER BY without LIMIT sends every row through one reducer."
        fix = "Add a LIMIT, or use DISTRIBUTE BY ... SORT BY ... if order within each file will do."
        yield Advice(Topic.TOTAL_ORDER, text, fix, node)


def _count_distinct(node: Plan, stages: StagePlan, context: Context) -> Iterator[Advice]:
    if not isinstance(node, Aggregate) or node.keys or context.settings.flag("hive.groupby.skewindata"):
        return
    counts = [
        f"count(DISTINCT {', '.join(map(format_expression, call.arguments))})"
        for call in node.calls.values()
        if call.distinct and call.function.name == "count"
    ]
    sent = [each for vertex, senders in stages.shuffles() if vertex.roots[0].rows is node for each in senders]
    # Where Tez has counted in two steps by itself, only counts reach the last reducer, and there is nothing to sort.
    if counts and any(each.shuffle and each.shuffle.sort_by for each in sent):
        load = sum(each.counted.rows for each in sent if each.counted) if sent[0].counted else None
        text = f"{' and '.join(counts)} {'send' if counts[1:] else 'sends'} every distinct value to one reducer."
        if load is None or load >= _MIN_ROWS_FOR_SKEW:
            yield Advice(Topic.COUNT_DISTINCT, text, "", node, None, [*_two_steps(node), _IN_TWO_JOBS], load)


def _two_steps(node: Plan | None) -> list[Proposer]:
    """The rewrite may read the input more than once, so that must give the same rows each time."""
    has_distinct = isinstance(node, Aggregate) and any(call.distinct for call in node.calls.values())
    return [fixes.count_distinct_in_two_steps] if node and has_distinct and is_repeatable(node) else []


def _late_filter(node: Plan, context: Context) -> Iterator[Advice]:
    if not isinstance(node, Filter) or isinstance(below := beneath_projections(node.input), Scan):
        return
    for condition in conjuncts(node.predicate):
        if not (condition.references and any(condition.references <= scan.field_set for scan in scans_of(below))):
            continue
        text = f"{format_expression(condition)} is about one table, but is not applied when that table is read."
        if not condition.is_deterministic:
            fix = "Hive never moves a call such as rand(). Filter in a subquery on that table."
        elif isinstance(below, Window | Limit):
            fix = "No filter moves past a window or a LIMIT. To apply it first, put it in the subquery."
        else:
            fix = ""
        yield Advice(Topic.LATE_FILTER, text, fix, node, format_expression(condition), [_PUSHDOWN])


def _skew(sender: Operator, receiver: Operator) -> Iterator[Advice]:
    """A key with far more rows than the others, which only counting can show."""
    if not (sender.counted and (loads := sender.counted.loads) and loads.hottest_keys):
        return
    rows, (key, hot_rows, _) = sender.counted.rows, (hot := loads.hottest_keys[0])
    is_hot = hot_rows >= _MIN_HOT_KEY_SHARE * rows and hot_rows * loads.keys >= _MIN_MULTIPLE_OF_MEAN * rows
    if rows < _MIN_ROWS_FOR_SKEW or not is_hot or loads.rows_set_aside:
        return
    share = f"{hot_rows:,} of {rows:,} rows ({hot_rows / rows:.0%})"
    text = f"The key {'NULL' if key is None else key} has {share}, all on one reducer."
    topic, (fix, proposers) = Topic.NULL_KEY if key is None else Topic.HOT_KEY, _skew_fixes(sender, receiver, hot)
    yield Advice(topic, text, fix, sender.rows, (receiver.kind, key), proposers, hot_rows)


def _skew_fixes(sender: Operator, receiver: Operator, hot: HotKey) -> tuple[str, list[Proposer]]:
    """Why the usual fix does not apply, if it does not; and the fixes to try."""
    if receiver.join:
        return _join_fixes(receiver.join, sender, hot, on_tez=receiver.kind is OperatorKind.MERGE_JOIN)
    if receiver.kind is OperatorKind.GROUP_BY:
        return "", [_ON_MAPPERS, _IN_TWO_JOBS, *_two_steps(receiver.rows)]
    if any(child.kind is OperatorKind.PTF for child in receiver.children):
        return "A window needs all the rows of a partition on one reducer, so a salt would change its results.", []
    if isinstance(receiver.rows, Sort) and receiver.rows.buckets:
        return "The rows of a key belong in one bucket, and one reducer writes each bucket.", []
    return "", [fixes.salt_distribution, _SEPARATE_SHUFFLES]


def _join_fixes(group: JoinGroup, sender: Operator, hot: HotKey, *, on_tez: bool) -> tuple[str, list[Proposer]]:
    if not group.is_inner:
        keys = [key for side in group.keys for key in side]
        # NULL may also be one part of a longer key.
        may_salt = (hot.key is None or len(group.keys[0]) > 1) and all(key.is_deterministic for key in keys)
        salt = [fixes.salt_null_keys] if may_salt else []
        casts = [cast for join, _ in group.links for key in join.keys for cast in _casts(key) if hot.key is None]
        obstacle = _NO_SKEW_JOIN if on_tez else "A skew join takes only inner joins."
        return obstacle, [*casts, *salt, _MAP_JOIN, fixes.salt_join]
    if on_tez:
        return _NO_SKEW_JOIN, [_MAP_JOIN, fixes.salt_join]
    settings = {"hive.optimize.skewjoin": "true", "hive.skewjoin.key": str(hot.rows // 2)}
    if sender.shuffle and sender.shuffle.is_streamed:
        return "", [fixes.stream_another_table(settings), _MAP_JOIN]
    return "", [by_settings("Let a skew join take the hot keys.", settings), _MAP_JOIN]
