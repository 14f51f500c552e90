"""Join strategy selection, as Hive does it: a shuffle, map, bucket map or sort-merge bucket join."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from hive_kernel.compute.expressions.nodes import Expr
from hive_kernel.core.errors import HiveError
from hive_kernel.core.versions import OPTIMIZER_DROPS_MAPJOIN_HINTS
from hive_kernel.core.wording import in_bytes
from hive_kernel.planner.logical.bucketing import buckets_by_key, unshuffled_bytes, why_not_bucketed
from hive_kernel.planner.logical.hive_settings import TrackedSettings, estimated_bytes, input_bytes
from hive_kernel.planner.logical.nodes import Filter, Join, Plan, Project, Scan, Values, scans_of
from hive_kernel.sql.tree import JoinKind
from hive_kernel.storage.metastore.model import TableKind

_FROM_SUBQUERIES = (JoinKind.MARK, JoinKind.SINGLE)
_TOTAL_SIZE_SETTING = "hive.auto.convert.join.noconditionaltask.size"
_TABLE_SIZE_SETTING = "hive.mapjoin.smalltable.filesize"
_DISTRUSTS_EXTERNAL = "hive.disable.unsafe.external.table.operations"
_SORT_MERGE_REASON = (
    "Sort-merge bucket join: every side is bucketed and sorted by the key, so a mapper merges"
    " matching files with no shuffle and no hash table."
)


class JoinStrategy(Enum):
    SHUFFLE = auto()
    SKEW = auto()  # a shuffle join that leaves its hot keys to map joins
    MAP = auto()
    BUCKET_MAP = auto()
    SORT_MERGE = auto()


class JoinChoice(NamedTuple):
    strategy: JoinStrategy
    reason: str
    # The input that mappers read, where there is no shuffle.
    big_table: int | None = None
    # Map joins that Hive may run in place of this shuffle join, once it knows the sizes.
    candidates: Sequence[JoinChoice] = ()
    # Of a candidate: whether the tables' sizes suggest that it will qualify.
    is_likely: bool = True

    @property
    def always_shuffles(self) -> bool:
        return self.big_table is None and not self.candidates


@dataclass
class JoinGroup:
    """Joins on one key, which Hive runs as one operator with several inputs."""

    inputs: list[Plan]
    keys: list[tuple[Expr, ...]]
    # The join that brings in each input after the first, and the earlier input whose keys it uses.
    links: list[tuple[Join, int]]
    # Conditions that stood between the joins, and follow them here.
    filters: list[Filter] = field(default_factory=list)

    @staticmethod
    def planned(node: Join, settings: TrackedSettings) -> JoinGroup:
        group = JoinGroup.ending_with(node)
        return group if len(group.links) == 1 or settings.flag("hive.merge.nway.joins") else JoinGroup.of_two(node)

    @staticmethod
    def of_two(node: Join) -> JoinGroup:
        keys = [tuple(key.left for key in node.keys), tuple(key.right for key in node.keys)]
        return JoinGroup([node.left, node.right], keys, [(node, 0)])

    @staticmethod
    def ending_with(node: Join) -> JoinGroup:
        left_keys, right_keys = (pair := JoinGroup.of_two(node)).keys
        below, between = node.left, []
        while isinstance(below, Filter) or (isinstance(below, Project) and only_narrows(below)):
            between += [below] if isinstance(below, Filter) else []
            below = below.input
        if isinstance(below, Join) and not any(
            join.of_subquery or join.kind in _FROM_SUBQUERIES for join in (node, below)
        ):
            group = JoinGroup.ending_with(below)
            for position, keys in enumerate(group.keys):
                if len(keys) == len(left_keys) and set(keys) == set(left_keys):
                    aligned = tuple(right_keys[left_keys.index(key)] for key in keys)
                    links = [*group.links, (node, position)]
                    return JoinGroup(
                        [*group.inputs, node.right], [*group.keys, aligned], links, group.filters + between
                    )
        return pair

    @property
    def node(self) -> Join:
        return self.links[-1][0]

    @property
    def is_inner(self) -> bool:
        return all(join.kind in (JoinKind.INNER, JoinKind.SEMI) for join, _ in self.links)

    @property
    def pads_left(self) -> bool:
        return any(join.kind in (JoinKind.RIGHT, JoinKind.FULL) for join, _ in self.links)

    @property
    def streamed(self) -> int:
        """The input whose rows a shuffle join's reducers do not buffer."""
        return next(iter(self.hinted("streamed")), len(self.inputs) - 1)

    def name(self, position: int) -> str:
        tables = [node.table.name for node in self.inputs[position].walk() if isinstance(node, Scan)]
        if len(tables) == 1 and not any(isinstance(node, Values) for node in self.inputs[position].walk()):
            return tables[0]
        return f"the result of {' and '.join(dict.fromkeys(tables))}" if tables else "the given rows"

    def streamable(self) -> list[int]:
        """The inputs that can be the big table of a map join: the probe side, for which every other is a build side."""
        candidates, is_open = [0], True
        for position, (join, _) in enumerate(self.links, 1):
            if join.kind is JoinKind.FULL:
                candidates, is_open = [], False
            elif join.kind is JoinKind.RIGHT:
                candidates = [position] if is_open else []
            elif join.kind is JoinKind.INNER and is_open:
                candidates.append(position)
        return candidates

    def hinted(self, hint: str) -> list[int]:
        """The inputs that `map_join` or `streamed` names."""
        sides = [getattr(join.hints, hint) for join, _ in self.links]
        return [position for position, is_named in enumerate([sides[0][0], *(side[1] for side in sides)]) if is_named]

    def drops_null_keys(self, position: int) -> bool:
        """Whether this input's rows with a NULL key can be left out before the join."""
        first = self.links[0][0]
        own = self.links[position - 1][0] if position else first
        later = [join for join, _ in self.links[position:]]
        is_plain = not any(key.null_safe for key in own.keys) and own.kind in (JoinKind.INNER, JoinKind.SEMI)
        return is_plain and bool(own.keys) and all(join.kind not in (JoinKind.RIGHT, JoinKind.FULL) for join in later)


def only_narrows(node: Project) -> bool:
    return all(field is value for field, value in node.outputs.items())


def choose_join(group: JoinGroup, settings: TrackedSettings) -> JoinChoice:
    if settings.on_tez:
        return _choose_on_tez(group, settings)
    return _choose_by_hint(group, settings) or _choose_automatically(group, settings)


def _choose_on_tez(group: JoinGroup, settings: TrackedSettings) -> JoinChoice:
    """Tez decides as it plans, from estimated sizes: it has no conditional join and no skew join, and takes no hint."""
    sizes = [estimated_bytes(plan) for plan in group.inputs]
    big = max(group.streamable(), key=sizes.__getitem__, default=None)
    notes = " Tez ignores the MAPJOIN hint." if group.hinted("map_join") else ""
    if big is None:
        obstacle = "a full outer join cannot be a map join"
    elif not settings.flag("hive.auto.convert.join"):
        obstacle = "hive.auto.convert.join is off"
    else:
        size, limit = sum(sizes) - sizes[big], settings.number(_TOTAL_SIZE_SETTING)
        names = " and ".join(group.name(position) for position in range(len(sizes)) if position != big)
        small, buckets = f"{names} is about {in_bytes(size)}", buckets_by_key(group.inputs[big], group.keys[big])
        by_bucket = buckets > 1 and settings.flag("hive.convert.join.bucket.mapjoin.tez")
        if by_bucket and (untrusted := _why_buckets_are_untrusted([group.inputs[big]], settings)):
            notes += f" No bucket map join: {untrusted}."
        elif by_bucket and size <= limit * buckets:
            reason = (
                f"Bucket map join: {group.name(big)} has {buckets} buckets by the key, so each task needs only its"
                f" bucket's share of the other side. {small}, and a share is within {_TOTAL_SIZE_SETTING}."
            )
            return JoinChoice(JoinStrategy.BUCKET_MAP, reason + notes, big)
        if size <= limit:
            return JoinChoice(JoinStrategy.MAP, f"Map join: {small}, within {_TOTAL_SIZE_SETTING}.{notes}", big)
        obstacle = f"{small}, over {_TOTAL_SIZE_SETTING}"
    if big is not None and _is_bucketed(group) and settings.flag("hive.auto.convert.sortmerge.join"):
        unsorted = why_not_bucketed(group.inputs, group.keys, sorted_too=True)
        if (unsorted := unsorted or _why_buckets_are_untrusted(group.inputs, settings)) is None:
            return JoinChoice(JoinStrategy.SORT_MERGE, _SORT_MERGE_REASON + notes, big)
        notes += f" No sort-merge join: {unsorted}."
    if settings.untracked.flag("hive.optimize.skewjoin"):
        notes += " Tez has no skew join, so hive.optimize.skewjoin changes nothing."
    return JoinChoice(JoinStrategy.SHUFFLE, f"Merge join, after a shuffle: {obstacle}.{notes}")


def _why_buckets_are_untrusted(inputs: Sequence[Plan], settings: TrackedSettings) -> str | None:
    """Anyone may have put files in an external table."""
    external = [scan.table.name for plan in inputs for scan in scans_of(plan) if scan.table.kind is TableKind.EXTERNAL]
    if external and settings.flag(_DISTRUSTS_EXTERNAL):
        return f"{external[0]} is an external table, and {_DISTRUSTS_EXTERNAL} is on"
    return None


def _setting_that_hides_hints(settings: TrackedSettings) -> str | None:
    if settings.flag("hive.ignore.mapjoin.hint"):
        return "hive.ignore.mapjoin.hint"
    if settings.untracked.has(OPTIMIZER_DROPS_MAPJOIN_HINTS) and settings.flag("hive.cbo.enable"):
        return "hive.cbo.enable"
    return None


def _choose_by_hint(group: JoinGroup, settings: TrackedSettings) -> JoinChoice | None:
    if not (small := group.hinted("map_join")) or _setting_that_hides_hints(settings):
        return None
    if not (big := [position for position in range(len(group.inputs)) if position not in small]):
        hint = "Leave the largest table out of MAPJOIN: it is the one that streams past the others."
        raise HiveError("All tables are specified as map-table for join", code=10058, hint=hint)
    if len(big) != 1 or big[0] not in group.streamable():
        hint = "MAPJOIN must name every table but one, and none whose unmatched rows an outer join keeps."
        raise HiveError("MAPJOIN cannot be performed with OUTER JOIN", code=10057, hint=hint)
    strategy, reasons = JoinStrategy.MAP, [f"Map join: the MAPJOIN hint names {' and '.join(map(group.name, small))}."]
    merges = settings.flag("hive.optimize.bucketmapjoin.sortedmerge")
    by_bucket = settings.flag("hive.optimize.bucketmapjoin") or merges
    if unbucketed := by_bucket and why_not_bucketed(group.inputs, group.keys, sorted_too=False):
        _refuse_if("hive.enforce.bucketmapjoin", 10136, f"Bucketed mapjoin cannot be performed: {unbucketed}", settings)
    if merges:
        if (obstacle := why_not_bucketed(group.inputs, group.keys, sorted_too=True)) is None:
            return JoinChoice(JoinStrategy.SORT_MERGE, _SORT_MERGE_REASON, big[0])
        message = f"Sort merge bucketed join could not be performed: {obstacle}"
        _refuse_if("hive.enforce.sortmergebucketmapjoin", 10135, message, settings)
        reasons.append(f"No sort-merge join: {obstacle}.")
    if unbucketed:
        reasons.append(f"No bucket join: {unbucketed}.")
    elif by_bucket:
        strategy = JoinStrategy.BUCKET_MAP
        reasons[0] = "Bucket map join: with both sides bucketed by the key, a mapper loads one bucket."
    return JoinChoice(strategy, " ".join(reasons), big[0])


def _refuse_if(setting: str, code: int, message: str, settings: TrackedSettings) -> None:
    if settings.untracked.flag(setting):
        raise HiveError(message, code=code, hint=f"For a plain map join, SET {setting}=false;")


def _choose_automatically(group: JoinGroup, settings: TrackedSettings) -> JoinChoice:
    known = [unshuffled_bytes(plan, settings) for plan in group.inputs]
    streamable, notes = group.streamable(), _ignored_requests(group, settings)
    streamable.sort(key=lambda position: (known[position] is None, known[position] or 0), reverse=True)
    if streamable and _may_merge(group, settings):
        if (obstacle := why_not_bucketed(group.inputs, group.keys, sorted_too=True)) is None:
            return JoinChoice(JoinStrategy.SORT_MERGE, _SORT_MERGE_REASON, streamable[0])
        notes += f" No sort-merge join: {obstacle}."
    if not streamable:
        return _shuffle_choice(group, settings, f"Shuffle join: a full outer join cannot be a map join.{notes}")
    if not settings.flag("hive.auto.convert.join"):
        return _shuffle_choice(group, settings, f"Shuffle join: hive.auto.convert.join is off.{notes}")

    def others(big: int) -> tuple[str, list[int | None]]:
        small = [position for position in range(len(known)) if position != big]
        return " and ".join(map(group.name, small)), [known[position] for position in small]

    for big in streamable if settings.flag("hive.auto.convert.join.noconditionaltask") else ():
        names, sizes = others(big)
        if None not in sizes and (size := sum(filter(None, sizes))) <= settings.number(_TOTAL_SIZE_SETTING):
            reason = f"Map join: {names} is {in_bytes(size)}, within {_TOTAL_SIZE_SETTING}.{notes}"
            return JoinChoice(JoinStrategy.MAP, reason, big)
    limit, candidates = settings.number(_TABLE_SIZE_SETTING), []
    for big in streamable:
        names, sizes = others(big)
        if sum(filter(None, sizes)) <= limit:
            size = sum(input_bytes(plan) for position, plan in enumerate(group.inputs) if position != big)
            condition = f"as {names} is {in_bytes(size)}," if None not in sizes else f"if {names} turns out to be"
            reason = f"Map join, {condition} under {_TABLE_SIZE_SETTING}.{notes}"
            candidates.append(JoinChoice(JoinStrategy.MAP, reason, big, is_likely=size <= limit))
    if candidates:
        fallback = _shuffle_choice(group, settings, "Shuffle join, if no side is small enough for a map join.")
        return fallback._replace(candidates=candidates)
    names, sizes = others(streamable[0])
    too_big = f"Shuffle join: {names} is {in_bytes(sum(filter(None, sizes)))}, over {_TABLE_SIZE_SETTING}.{notes}"
    return _shuffle_choice(group, settings, too_big)


def _shuffle_choice(group: JoinGroup, settings: TrackedSettings, reason: str) -> JoinChoice:
    handles_skew = bool(group.keys[0]) and group.is_inner and settings.flag("hive.optimize.skewjoin")
    return JoinChoice(JoinStrategy.SKEW if handles_skew else JoinStrategy.SHUFFLE, reason)


def _is_bucketed(group: JoinGroup) -> bool:
    return any(scan.table.bucketing for scan in scans_of(group.node))


def _may_merge(group: JoinGroup, settings: TrackedSettings) -> bool:
    if not _is_bucketed(group):
        return False
    switches = [
        settings.flag(name) for name in ("hive.auto.convert.sortmerge.join", "hive.optimize.bucketmapjoin.sortedmerge")
    ]
    return all(switches)


def _ignored_requests(group: JoinGroup, settings: TrackedSettings) -> str:
    """What the user asked for and will not get."""
    if group.hinted("map_join"):
        return f" The MAPJOIN hint is ignored while {_setting_that_hides_hints(settings)} is on."
    wants_buckets = _is_bucketed(group) and settings.untracked.flag("hive.optimize.bucketmapjoin")
    if wants_buckets and not _may_merge(group, settings):
        return " No bucket join: on MapReduce it needs a MAPJOIN hint."
    return ""
