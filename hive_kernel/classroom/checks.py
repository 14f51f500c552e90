"""What an exercise can require beyond its rows, each in a phrase that is also shown to the learner."""

from __future__ import annotations

import difflib
import operator
import re
from collections.abc import Callable
from functools import reduce, wraps
from typing import NamedTuple, TypeVar

from hive_kernel.classroom.languages import Message
from hive_kernel.classroom.outcome import DATABASE, Outcome, TableState, difference, keys_of
from hive_kernel.commands.result import Result
from hive_kernel.compute.expressions.nodes import Call
from hive_kernel.core.datatypes import DOUBLE
from hive_kernel.core.wording import in_bytes
from hive_kernel.planner.logical.join_strategy import JoinStrategy
from hive_kernel.planner.logical.nodes import Aggregate, Generate, Join, Union, Window
from hive_kernel.planner.stages.graph import EdgeKind, Stage, StageKind, VertexKind
from hive_kernel.planner.stages.operators import Loads, Operator, OperatorKind
from hive_kernel.storage.formats.storage import STORED_AS
from hive_kernel.storage.metastore.model import TableKind
from hive_kernel.storage.warehouse.locations import is_within

_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_BOUNDS = {"at most": operator.le, "at least": operator.ge, "": operator.eq}
_PLACEHOLDERS = {
    "AMOUNT": rf"((?:at most |at least )?(?:\d[\d,]*|{'|'.join(_WORDS)}))",
    "NAMES": r"(\w+(?:(?:, and |, | and )\w+)*)",
    "NAME": r"([\w.]+)",
    "TEXT": r"(.+)",
}

PHRASES: list[Phrase] = []

_JOINS: dict[str, Callable[[Operator], bool]] = {
    "sort-merge bucket join": lambda each: each.strategy is JoinStrategy.SORT_MERGE,
    "bucket map join": lambda each: each.strategy is JoinStrategy.BUCKET_MAP,
    "map join": lambda each: each.kind is OperatorKind.MAP_JOIN and each.share is None,
    "skew join": lambda each: each.strategy is JoinStrategy.SKEW,
    "shuffle join": lambda each: each.strategy in (JoinStrategy.SHUFFLE, JoinStrategy.SKEW),
}
_FEATURES: dict[str, Callable[[Operator], bool]] = {
    **_JOINS,
    "merge join": lambda each: each.kind is OperatorKind.MERGE_JOIN,
    "join": lambda each: isinstance(each.rows, Join),
    "cross product": lambda each: isinstance(each.rows, Join) and not each.rows.keys,
    "window": lambda each: each.kind is OperatorKind.PTF,
    # On Tez a union is no operator, and shows only in the rows of those after it.
    "union": lambda each: each.rows is not None and any(isinstance(node, Union) for node in each.rows.walk()),
    "lateral view": lambda each: each.kind is OperatorKind.LATERAL_VIEW_FORWARD,
    "grouping set": lambda each: isinstance(each.rows, Aggregate) and bool(each.rows.grouping_sets),
}

_VERTICES = {"map": VertexKind.MAP, "reducer": VertexKind.REDUCE, "union": VertexKind.UNION}
_EDGES = {
    "shuffle": (EdgeKind.SHUFFLE, EdgeKind.UNSORTED_SHUFFLE),
    "broadcast": (EdgeKind.BROADCAST,),
    "bucket": (EdgeKind.BUCKET,),
    "one-to-one": (EdgeKind.ONE_TO_ONE,),
    "cross product": (EdgeKind.CROSS_PRODUCT,),
    "pruning": (EdgeKind.PRUNING,),
}

_KINDS = {
    Message("managed"): TableKind.MANAGED,
    Message("external"): TableKind.EXTERNAL,
    Message("a view"): TableKind.VIEW,
}


class Finding(NamedTuple):
    met: bool | None  # None where it cannot be told
    seen: str = ""  # what the answer does instead


_NO_GRAPH = Finding(False, Message("it runs no Tez graph"))


class Evidence(NamedTuple):
    outcome: Outcome
    wanted: Result | None  # the solution's rows


Judge = Callable[..., Finding]
Declared = TypeVar("Declared", bound=Judge)


class Phrase(NamedTuple):
    pattern: re.Pattern[str]
    example: str
    judge: Judge
    needs_counts: bool
    is_about_rows: bool


class Check(NamedTuple):
    text: str
    phrase: Phrase
    arguments: tuple[str, ...]

    @property
    def needs_counts(self) -> bool:
        return self.phrase.needs_counts

    @property
    def is_about_rows(self) -> bool:
        return self.phrase.is_about_rows

    def judge(self, outcome: Outcome, wanted: Result | None) -> Finding:
        return self.phrase.judge(Evidence(outcome, wanted), *self.arguments)


def phrase(
    pattern: str, example: str, *, needs_counts: bool = False, is_about_rows: bool = False
) -> Callable[[Declared], Declared]:
    """Declare a check. Its function is given the evidence, and then the text of each group."""
    expanded = re.sub(rf"\b(?:{'|'.join(_PLACEHOLDERS)})\b", lambda name: _PLACEHOLDERS[name[0]], pattern)

    def declare(judge: Declared) -> Declared:
        PHRASES.append(Phrase(re.compile(expanded, re.I), example, judge, needs_counts, is_about_rows))
        return judge

    return declare


def find_check(text: str) -> Check | None:
    plain = " ".join(text.replace("`", "").split()).removesuffix(".")
    for each in PHRASES:
        if match := each.pattern.fullmatch(plain):
            return Check(text, each, match.groups(""))
    return None


def nearest_phrase(text: str) -> str:
    return difflib.get_close_matches(text, [each.example for each in PHRASES], n=1, cutoff=0)[0]


def allows(amount: str, count: float) -> bool:
    """Whether a count is what `one`, `at most 3` or `at least 1,000` asks for."""
    bound, _, number = amount.lower().rpartition(" ")
    limit = _WORDS.index(number) if number in _WORDS else int(number.replace(",", ""))
    return bool(_BOUNDS[bound](count, limit))


def names_in(text: str) -> list[str]:
    return re.split(", and |, | and ", text.lower())


# Checks on the order of the rows and the names of the columns, which count only if an exercise asks.


@phrase("rows in order of NAMES", "rows in order of salary, name", is_about_rows=True)
@phrase("rows in the solution's order", "rows in the solution's order", is_about_rows=True)
def in_order(evidence: Evidence, names: str = "") -> Finding:
    """The solution gives the direction. Rows that tie on these columns may come in any order."""
    given, wanted = evidence.outcome.rows, evidence.wanted
    if given is None or wanted is None or difference(given, wanted):
        return Finding(None)
    if unknown := set(names_in(names) if names else ()) - set(wanted.names):
        return Finding(False, Message("the solution has no column {}", min(unknown)))
    places = [at for at, name in enumerate(wanted.names) if not names or name in names_in(names)]
    pairs = zip(*(keys_of([result.columns[at] for at in places]) for result in (given, wanted)), strict=True)
    misplaced = next((number for number, (one, other) in enumerate(pairs, 1) if one != other), None)
    return Finding(misplaced is None, Message("row {} is the first that is out of place", misplaced))


@phrase("columns named NAMES", "columns named job, total", is_about_rows=True)
def named(evidence: Evidence, names: str) -> Finding:
    given = list(evidence.outcome.rows.names) if evidence.outcome.rows else []
    return Finding(given == names_in(names), Message("they are {}", ", ".join(given) or Message("missing")))


# Checks on how Hive would run an answer.


@phrase(f"uses (a|no) ({'|'.join(_FEATURES)})", "uses a map join")
def uses(evidence: Evidence, article: str, feature: str) -> Finding:
    operators, feature = evidence.outcome.operators, feature.lower()
    is_used = any(map(_FEATURES[feature], operators))
    if article.lower() == "no":
        return Finding(not is_used, Message("it uses one"))
    instead = next((name for name, test in _JOINS.items() if any(map(test, operators))), None)
    return Finding(
        is_used, Message("it uses a {}", instead) if instead and feature in _JOINS else Message("it uses none")
    )


@phrase("reads AMOUNT partitions? as it runs", "reads 2 partitions as it runs", needs_counts=True)
@phrase("reads AMOUNT partitions?", "reads one partition")
def reads_partitions(evidence: Evidence, amount: str) -> Finding:
    count = sum(len(scan.partitions) for scan in evidence.outcome.scans)
    return Finding(allows(amount, count), Message("it reads {:,}", count))


@phrase("reads AMOUNT files?", "reads at most 2 files")
def reads_files(evidence: Evidence, amount: str) -> Finding:
    count = sum(len(scan.files) for scan in evidence.outcome.scans)
    return Finding(allows(amount, count), Message("it reads {:,}", count))


@phrase("skips AMOUNT (?:stripe|row group)s?", "skips at least 5 stripes", needs_counts=True)
def skips_stripes(evidence: Evidence, amount: str) -> Finding:
    counts = (each.counted.skipped_stripes for each in evidence.outcome.operators if each.counted)
    count = sum(skipped.stripes for skipped in counts if skipped)
    return Finding(allows(amount, count), Message("it skips {:,}", count))


@phrase("scans NAME once", "scans orders once")
def scans_once(evidence: Evidence, name: str) -> Finding:
    tables = [scan.table for scan in evidence.outcome.scans]
    count = sum(name.lower() in (table.name, table.qualified_name) for table in tables)
    return Finding(count == 1, Message("it has 1 scan of it" if count == 1 else "it has {:,} scans of it", count))


@phrase("runs AMOUNT jobs?", "runs at most 2 jobs")
def runs_jobs(evidence: Evidence, amount: str) -> Finding:
    count = sum(plan.jobs for plan in evidence.outcome.plans)
    return Finding(allows(amount, count), Message("it runs {:,}", count))


@phrase(f"has AMOUNT (?:({'|'.join(_VERTICES)}) )?(?:vertex|vertices)", "has at most 2 reducer vertices")
def has_vertices(evidence: Evidence, amount: str, kind: str) -> Finding:
    if not (graphs := _tez_graphs(evidence.outcome)):
        return _NO_GRAPH
    kinds = [_VERTICES[kind.lower()]] if kind else _VERTICES.values()
    count = sum(vertex.kind in kinds for graph in graphs for vertex in graph.vertices)
    return Finding(allows(amount, count), Message("it has {:,}", count))


@phrase(f"has AMOUNT ({'|'.join(_EDGES)}) edges?", "has one broadcast edge")
def has_edges(evidence: Evidence, amount: str, kind: str) -> Finding:
    if not (graphs := _tez_graphs(evidence.outcome)):
        return _NO_GRAPH
    count = sum(link.kind in _EDGES[kind.lower()] for graph in graphs for link in graph.links())
    return Finding(allows(amount, count), Message("it has {:,}", count))


@phrase("uses AMOUNT mappers?", "uses at least 4 mappers", needs_counts=True)
def uses_mappers(evidence: Evidence, amount: str) -> Finding:
    """In the job, or the Tez vertex, that has the most."""
    vertices = [vertex for stage in evidence.outcome.stages for vertex in stage.vertices]
    count = max((vertex.mappers.number for vertex in vertices if vertex.mappers), default=0)
    return Finding(allows(amount, count), Message("it uses {:,}", count))


@phrase("uses AMOUNT reducers?", "uses 3 reducers")
def uses_reducers(evidence: Evidence, amount: str) -> Finding:
    """In the job that has the most."""
    vertices = [vertex for stage in evidence.outcome.stages for vertex in stage.vertices]
    count = max((vertex.reducers.number for vertex in vertices if vertex.reducers), default=0)
    return Finding(allows(amount, count), Message("it uses {:,}", count))


@phrase("shuffles AMOUNT rows?", "shuffles at most 100 rows", needs_counts=True)
def shuffles(evidence: Evidence, amount: str) -> Finding:
    count = sum(sum(loads.rows_by_reducer) for loads in _loads_by_job(evidence.outcome))
    return Finding(allows(amount, count), Message("it shuffles {:,}", count))


@phrase("busiest reducer gets AMOUNT rows?", "busiest reducer gets at most 1,500 rows", needs_counts=True)
def busiest_reducer(evidence: Evidence, amount: str) -> Finding:
    if not (shuffles := _loads_by_job(evidence.outcome)):
        return Finding(allows(amount, 0), Message("it gets 0"))
    loads = max(shuffles, key=lambda each: max(each.rows_by_reducer, default=0))
    count = max(loads.rows_by_reducer, default=0)
    return Finding(allows(amount, count), Message("it gets {:,}{}", count, _why_uneven(loads, evidence.outcome)))


def _why_uneven(loads: Loads, outcome: Outcome) -> str:
    """A key with most of the busiest reducer's rows, or else keys that hash badly."""
    rows = loads.rows_by_reducer
    for key, count, reducer in loads.hottest_keys:
        if key != "" and rows[reducer] == max(rows) and 2 * count > max(rows):
            return Message(", of which {:,} have the key {}", count, "NULL" if key is None else key)
    keys = [key for each in outcome.operators if isinstance(each.rows, Join) for key in each.rows.keys]
    if len(rows) > 1 and 2 * max(rows) > sum(rows) and any(key.left.type == DOUBLE for key in keys):
        return Message(
            ". The join compares a key as DOUBLE, and whole DOUBLEs hash unevenly. "
            "CAST so that both of its sides are INT, or both STRING"
        )
    return ""


@phrase("calls NAME", "calls explode")
def calls(evidence: Evidence, name: str) -> Finding:
    return Finding(name.lower() in _functions_called(evidence.outcome), Message("it does not"))


def _tez_graphs(outcome: Outcome) -> list[Stage]:
    return [stage for stage in outcome.stages if stage.kind is StageKind.TEZ]


def _loads_by_job(outcome: Outcome) -> list[Loads]:
    """What each job's reducers get, from all its inputs."""
    return [loads for plan in outcome.plans for loads in plan.loads()]


def _functions_called(outcome: Outcome) -> set[str]:
    names = set()
    for node in {node for each in outcome.operators if each.rows for node in each.rows.walk()}:
        parts = (part for expression in node.expressions() for part in expression.walk())
        names |= {part.function.name for part in parts if isinstance(part, Call)}
        if isinstance(node, Aggregate | Window):
            names |= {call.function.name for call in node.calls.values()}
        elif isinstance(node, Generate):
            names.add(node.function.name)
    return names


# Checks on the tables and files that an answer leaves.


def _find(evidence: Evidence, name: str) -> TableState | None:
    return evidence.outcome.tables.get((name if "." in name else f"{DATABASE}.{name}").lower())


def _of_table(judge: Callable[..., Finding]) -> Judge:
    """Hand a check the table that its phrase names first."""

    @wraps(judge)
    def looking_up(evidence: Evidence, name: str, *arguments: str) -> Finding:
        state = _find(evidence, name)
        return judge(state, *arguments) if state else Finding(False, Message("there is no such table"))

    return looking_up


@phrase("NAME (exists|does not exist)", "sales does not exist")
def exists(evidence: Evidence, name: str, wanted: str) -> Finding:
    is_there = _find(evidence, name) is not None
    return Finding(is_there == (wanted.lower() == "exists"), Message("it does") if is_there else Message("it does not"))


@phrase(f"NAME is ({'|'.join(_KINDS)})", "sales is external")
@_of_table
def is_kind(state: TableState, kind: str) -> Finding:
    own = TableKind.MANAGED if state.table.is_managed else state.table.kind
    seen = next((word for word, each in _KINDS.items() if each == own), Message("of another kind"))
    return Finding(seen == kind.lower(), Message("it is {}", seen))


@phrase("NAME has the columns TEXT", "sales has the columns id INT, amount DECIMAL(10,2)")
@_of_table
def has_columns(state: TableState, columns: str) -> Finding:
    seen = ", ".join(f"{column.name} {column.type}" for column in state.table.columns)
    return Finding(seen.replace(" ", "") == columns.lower().replace(" ", ""), Message("it has {}", seen))


@phrase("NAME is partitioned by NAMES", "sales is partitioned by dt, country")
@_of_table
def is_partitioned(state: TableState, names: str) -> Finding:
    seen = [column.name for column in state.table.partition_columns]
    return Finding(seen == names_in(names), Message("it is partitioned by {}", ", ".join(seen) or Message("nothing")))


@phrase("NAME has AMOUNT partitions?", "sales has 3 partitions")
@_of_table
def has_partition_count(state: TableState, amount: str) -> Finding:
    return Finding(allows(amount, len(state.partitions)), Message("it has {:,}", len(state.partitions)))


@phrase("NAME has the partitions? TEXT", "sales has the partitions dt=2024-03-01, dt=2024-03-02")
@_of_table
def has_partitions(state: TableState, names: str) -> Finding:
    """These and no others."""
    wanted, seen = {name.strip() for name in names.split(",")}, set(state.partitions)
    problems = [Message("it lacks {}", name) for name in sorted(wanted - seen)]
    problems += [Message("it also has {}", name) for name in sorted(seen - wanted)]
    if not problems:
        return Finding(True)
    return Finding(False, reduce(lambda said, more: Message("{}; {}", said, more), problems[:3]))


@phrase("NAME is clustered by NAMES into AMOUNT buckets?", "sales is clustered by id into 4 buckets")
@_of_table
def is_bucketed(state: TableState, names: str, amount: str) -> Finding:
    if (buckets := state.table.bucketing) is None:
        return Finding(False, Message("it has no buckets"))
    is_met = list(buckets.columns) == names_in(names) and allows(amount, buckets.count)
    return Finding(is_met, Message("it is clustered by {} into {}", ", ".join(buckets.columns), buckets.count))


@phrase("NAME is sorted by NAMES", "sales is sorted by id")
@_of_table
def is_sorted(state: TableState, names: str) -> Finding:
    seen = [column.name for column in state.table.bucketing.sorted_by] if state.table.bucketing else []
    wanted = names_in(names)  # Further columns only order the rows that tie on these.
    return Finding(seen[: len(wanted)] == wanted, Message("it is sorted by {}", ", ".join(seen) or Message("nothing")))


@phrase(f"NAME is stored as ({'|'.join(STORED_AS)})", "sales is stored as ORC")
@_of_table
def is_stored_as(state: TableState, name: str) -> Finding:
    seen = state.table.storage.input_format
    format_name = next((word for word, storage in STORED_AS.items() if storage.input_format == seen), seen)
    return Finding(seen == STORED_AS[name.upper()].input_format, Message("it is stored as {}", format_name))


@phrase("NAME has the property NAME ?= ?TEXT", "sales has the property orc.compress=SNAPPY")
@_of_table
def has_property(state: TableState, name: str, value: str) -> Finding:
    seen = {**state.table.storage.serde_properties, **state.table.properties}.get(name)
    return Finding(
        (seen or "").lower() == value.lower(), Message("it is not set") if seen is None else Message("it is {}", seen)
    )


@phrase("NAME is transactional", "sales is transactional")
@_of_table
def is_transactional(state: TableState) -> Finding:
    return Finding(state.table.is_transactional, Message("it is not"))


@phrase("NAME has had AMOUNT writes?", "sales has had two writes")
@_of_table
def has_had_writes(state: TableState, amount: str) -> Finding:
    return Finding(
        allows(amount, state.table.last_write_id), Message("its last write id is {}", state.table.last_write_id)
    )


@phrase("NAME has AMOUNT (base|delta|delete delta) folders?", "sales has no delete delta folders")
@_of_table
def has_folders(state: TableState, amount: str, kind: str) -> Finding:
    count = sum(folder.kind == kind.lower().replace(" ", "_") for folder in state.folders)
    return Finding(allows(amount, count), Message("it has {:,}", count))


@phrase(r"(\S+) has AMOUNT files?", "sales has 4 files")
def has_files(evidence: Evidence, place: str, amount: str) -> Finding:
    if (sizes := _file_sizes(evidence, place)) is None:
        return Finding(False, Message("there is no such table"))
    return Finding(allows(amount, len(sizes)), Message("it has {:,}", len(sizes)))


@phrase(r"(\S+) is smaller than (\S+)", "sales_orc is smaller than sales")
def is_smaller(evidence: Evidence, one: str, other: str) -> Finding:
    sizes, other_sizes = _file_sizes(evidence, one), _file_sizes(evidence, other)
    if sizes is None or other_sizes is None:
        return Finding(False, Message("there is no such table"))
    size, other_size = sum(sizes), sum(other_sizes)
    return Finding(size < other_size, Message("it takes {}, against {}", in_bytes(size), in_bytes(other_size)))


def _file_sizes(evidence: Evidence, place: str) -> list[int] | None:
    """Of the files under a path in `dfs/`, or under a table's directory."""
    if not place.startswith("/"):
        if (state := _find(evidence, place)) is None or not state.table.location:
            return None
        place = state.table.location
    return [size for location, size in evidence.outcome.files.items() if is_within(location, place)]
