"""The explorers. Each function's keywords are the options of `%explore`, and set where it starts."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Literal

from hive_kernel.compute.columns.groups import Groups
from hive_kernel.core.errors import HiveError, UnsupportedError
from hive_kernel.core.notices import Notice
from hive_kernel.display.outputs import Output
from hive_kernel.explore.models import example_table, inputs
from hive_kernel.explore.models.buckets import KEYS_SHOWN, placement_of
from hive_kernel.explore.models.columnar import (
    STRIPES_SHOWN,
    ColumnarQuestion,
    comparison_of,
    sortable_columns,
    starting_point,
)
from hive_kernel.explore.models.inputs import Source
from hive_kernel.explore.models.join_matches import KINDS, JoinQuestion, matching_of
from hive_kernel.explore.models.join_strategies import TASKS_SHOWN, steps_of
from hive_kernel.explore.models.partitions import pruning_of
from hive_kernel.explore.models.shuffles import arrangements_of, salting_of
from hive_kernel.explore.models.transactions import (
    COLUMNS_SHOWN,
    busiest_partition,
    history_of,
    nearest_write,
    partition_names,
    transactional_table,
    writes_of,
)
from hive_kernel.explore.models.trials import Snapshot, Trial, path_under
from hive_kernel.explore.models.warehouse import catalog_of, file_named, file_names, starting_table, stored_as
from hive_kernel.explore.models.windows import WindowQuestion, position_of
from hive_kernel.explore.views.buckets import HASHES, MAX_FILES, draw_placement
from hive_kernel.explore.views.columnar import draw_comparison
from hive_kernel.explore.views.controls import Buttons, Explorer, Menu, NumberBox, Slider, State, Steps, TextBox
from hive_kernel.explore.views.join_matches import draw_matching
from hive_kernel.explore.views.join_strategies import STEPS, STRATEGIES, draw_steps
from hive_kernel.explore.views.partitions import draw_pruning
from hive_kernel.explore.views.pasted_plans import PastedPlans
from hive_kernel.explore.views.shuffles import draw_arrangements, draw_salting
from hive_kernel.explore.views.transactions import draw_history
from hive_kernel.explore.views.warehouse import draw_warehouse
from hive_kernel.explore.views.windows import draw_window
from hive_kernel.remote.plans import read_plans
from hive_kernel.session import Session
from hive_kernel.sql.quoting import backticked_if_needed
from hive_kernel.sql.tree import TableName
from hive_kernel.storage.formats.storage import PARQUET
from hive_kernel.storage.metastore.model import CompactionKind

__all__ = [
    "Explorer",
    "buckets",
    "columnar",
    "joins",
    "partitions",
    "plan",
    "shuffle",
    "transactions",
    "warehouse",
    "windows",
]

_MAX_BUCKETS, _MAX_REDUCERS, _MAX_SALT = 100_000, 64, 10_000
_FILES_LISTED, _MAX_STRIPES, _MAX_KEYS = 500, 100, 200

_ROWS_SAMPLED = 200
_COLUMNS_SAMPLED = 20


def warehouse(session: Session, table: str = "", *, file: str = "", row: int = 1) -> Explorer:
    """Databases, tables, columns and directories, and a file's bytes beside its rows."""
    snapshot, _ = _open_snapshot(session)
    start = starting_table(snapshot, table)
    first_file = file and file_named(snapshot, start, file)

    def draw(database: str, table: str, file: str, row: int) -> Output:
        stored = stored_as(snapshot, TableName(database, table), file, row) if table else None
        return draw_warehouse(catalog_of(snapshot), database, stored)

    def files(state: State) -> list[str]:
        names = file_names(snapshot, TableName(state["database"], state["table"]))
        return [name for at, name in enumerate(names) if at < _FILES_LISTED or name == first_file]

    return Explorer(
        draw,
        database=Menu("Database", start.database, lambda state: list(catalog_of(snapshot))),
        table=Menu("Table", start.name, lambda state: catalog_of(snapshot).get(state["database"], [])),
        file=Menu("File", first_file, files),
        row=NumberBox("From row", row, 1, 10**12, starts_again_with=("database", "table", "file")),
        hidden=lambda state: () if state["file"] else ("file", "row"),
    )


def partitions(session: Session, table: str = "samples.page_views", *, where: str = "") -> Explorer:
    """Which directories a WHERE reads, and the bytes that it saves."""
    snapshot, [source] = _open_snapshot(session, table)
    return Explorer(
        lambda where: draw_pruning(pruning_of(snapshot, source, where)),
        where=TextBox("WHERE", where, "Type a condition, and press Enter", "880px"),
    )


def buckets(
    session: Session,
    table: str = "samples.users",
    *,
    key: str = "",
    count: int | None = None,
    hash: Literal["hive2", "hive3"] | None = None,
    sample: str = "",
    drawn: int = KEYS_SHOWN,
) -> Explorer:
    """Each key's hash, remainder and file, and the files that a TABLESAMPLE reads."""
    snapshot, [source] = _open_snapshot(session, table)
    with snapshot.trial() as trial:
        key, stored = key or _default_bucket_key(trial, source), trial.stored_table(source)
    versions = {"hive2": 1, "hive3": 2}
    own_count = stored.bucketing.count if stored and stored.bucketing else 4
    own_hash = "hive3" if stored and stored.bucketing_version == 2 else "hive2"

    def draw(key: str, count: int, hash: str, sample: str, drawn: int) -> Output:
        return draw_placement(placement_of(snapshot, source, key, count, versions[hash], sample, drawn), source)

    return Explorer(
        draw,
        key=TextBox("CLUSTERED BY", key, width="19em"),
        count=Slider("Buckets", own_count if count is None else count, MAX_FILES, _MAX_BUCKETS),
        sample=TextBox("TABLESAMPLE BUCKET", sample, "1 OUT OF 4", "21em"),
        hash=Buttons("Hash", hash or own_hash, {name: HASHES[version] for name, version in versions.items()}),
        drawn=NumberBox("Keys drawn", drawn, KEYS_SHOWN, _MAX_KEYS),
    )


def joins(
    session: Session,
    left: str = "samples.staff s",
    right: str = "samples.departments d",
    *,
    kind: Literal["inner", "left", "right", "full", "semi", "anti"] = "inner",
    on: str | None = None,
    condition: str = "",
    clause: Literal["on", "where"] = "where",
    strategy: Literal["none", "shuffle", "map", "bucket", "merge"] = "none",
    step: int = 3,
    reducers: int = 3,
) -> Explorer:
    """Lines between matching rows, for each kind of join; and the rows that each strategy moves."""
    snapshot, [first, second] = _open_snapshot(session, left, right)
    if first.alias == second.alias:
        first, second = first._replace(given_alias="a"), second._replace(given_alias="b")
    with snapshot.trial() as trial:
        on, is_guess = _default_join_condition(trial, first, second) if on is None else (on, False)

    def draw(strategy: str, step: int, reducers: int, **rest: str) -> Output:
        question = JoinQuestion((first, second), **rest)
        guess = [Notice(f"The condition {on} is a guess from the columns' names.")] * (is_guess and question.on == on)
        if strategy == "none":
            matching = matching_of(snapshot, question)
            return draw_matching(replace(matching, notices=[*guess, *matching.notices]), question)
        steps = steps_of(snapshot, question, strategy, reducers, joins=step == len(STEPS))
        return draw_steps(replace(steps, notices=[*guess, *steps.notices]), step)

    return Explorer(
        draw,
        kind=Buttons("Join", kind, {name: name.upper() for name in KINDS}),
        on=TextBox("ON", on, "Leave empty for a cross product", "33em"),
        condition=TextBox("Condition", condition, "Type a further condition, and press Enter", "33em"),
        clause=Buttons("goes in", clause, {"on": "ON", "where": "WHERE"}),
        strategy=Buttons("Show", strategy, {"none": "Matches", **STRATEGIES}),
        step=Buttons("Step", step, STEPS),
        reducers=Slider("Reducers", reducers, TASKS_SHOWN, _MAX_REDUCERS),
        hidden=lambda state: {"none": ("step", "reducers"), "shuffle": ()}.get(state["strategy"], ("reducers",)),
    )


def shuffle(
    session: Session, table: str = "", *, key: str = "", sort: str = "", reducers: int = 3, salt: int | None = None
) -> Explorer:
    """The BY clauses side by side; or, given a salt, the reducers' loads without and with it."""
    if not table:
        table, usual_key = ("samples.staff", "dept_id") if salt is None else ("samples.skewed_orders", "city")
        key = key or usual_key
    snapshot, [source] = _open_snapshot(session, table)
    with snapshot.trial() as trial:
        key = key or _default_shuffle_key(trial, source)
        sort = sort or _default_sort_key(trial, source, key)

    def draw(view: str, key: str, sort: str, reducers: int, salt: int) -> Output:
        if view == "clauses":
            return draw_arrangements(arrangements_of(snapshot, source, key, sort, reducers), source)
        return draw_salting(salting_of(snapshot, source, key, reducers, salt), source)

    return Explorer(
        draw,
        view=Buttons("", "clauses" if salt is None else "skew", {"clauses": "BY clauses", "skew": "Skew"}),
        key=TextBox("Key", key, width="14em"),
        sort=TextBox("Sort by", sort, width="16em"),
        salt=Slider("Salt", 8 if salt is None else salt, 32, _MAX_SALT),
        reducers=Slider("Reducers", reducers, 12, _MAX_REDUCERS),
        hidden=lambda state: ["salt" if state["view"] == "clauses" else "sort"],
    )


def windows(
    session: Session,
    table: str = "",
    *,
    function: str = "",
    partition: str | None = None,
    order: str | None = None,
    between: str = "UNBOUNDED PRECEDING AND CURRENT ROW",
    row: int = 1,
) -> Explorer:
    """One row's partition and peers, and its frame and value under ROWS and under RANGE."""
    if not table:
        table, partition = "samples.staff", "dept_id" if partition is None else partition
    snapshot, [source] = _open_snapshot(session, table)
    with snapshot.trial() as trial:
        partition = _default_shuffle_key(trial, source) if partition is None else partition
        number = _default_sort_key(trial, source, partition)
        is_number = trial.bound(f"SELECT {number} FROM {source}").columns[0].type.is_numeric
        rows = len(trial.query(f"SELECT 1 FROM {source} LIMIT {_ROWS_SAMPLED}").columns[0])

    def draw(row: int, **question: str) -> Output:
        return draw_window(position_of(snapshot, source, WindowQuestion(**question), row), source)

    return Explorer(
        draw,
        function=TextBox("Function", function or (f"sum({number})" if is_number else "count(*)"), width="19em"),
        partition=TextBox("PARTITION BY", partition, "Leave empty for one partition", "23em"),
        order=TextBox("ORDER BY", number if order is None else order, width="21em"),
        between=TextBox("BETWEEN", between, "1 PRECEDING AND 1 FOLLOWING", "34em"),
        row=Slider("Row", row, max(rows, 1), 10**12),
    )


def transactions(
    session: Session,
    table: str = "",
    *,
    write: int | None = None,
    compaction: Literal["none", "minor", "major"] = "none",
    partition: str = "",
    columns: str = "",
) -> Explorer:
    """A table's deltas along its writes, the row that each delete event hides, and what a compaction would leave."""
    snapshot, [source] = _open_snapshot(session, table or example_table.NAME)
    statements = {} if table else example_table.STATEMENTS
    if not table:
        snapshot = example_table.example_snapshot(snapshot.settings)
    with snapshot.trial() as trial:
        stored = transactional_table(trial, source)
        partition = partition or busiest_partition(trial, stored)
        listed = list(dict.fromkeys([*partition_names(trial, stored), partition]))

    def draw(partition: str, columns: str, write: int, compaction: str) -> Output:
        kind = None if compaction == "none" else CompactionKind(compaction)
        return draw_history(history_of(snapshot, source, partition, columns, write, kind), statements)

    def writes(state: State) -> list[int]:
        with suppress(HiveError):  # Drawing it says why.
            return writes_of(snapshot, source, state["partition"])
        return [0]

    start = nearest_write(writes_of(snapshot, source, partition), write)
    unused = ["partition"] * (not partition) + ["columns"] * (not columns and len(stored.columns) <= COLUMNS_SHOWN)
    return Explorer(
        draw,
        compaction=Buttons("Compaction", compaction, {"none": "None", "minor": "Minor", "major": "Major"}),
        partition=Menu("Partition", partition, lambda state: listed),
        write=Steps("After write", start, writes),
        columns=TextBox("Columns", columns, f"Up to {COLUMNS_SHOWN}, with commas between"),
        hidden=lambda state: unused if state["compaction"] == "none" else [*unused, "write"],
    )


def columnar(
    session: Session,
    table: str = "",
    *,
    select: str = "",
    where: str | None = None,
    file: str = "",
    sort: str = "",
    format: Literal["orc", "parquet"] | None = None,
    stripes: int = 5,
) -> Explorer:
    """The stripes and columns of a file that a query reads, and those that it would read if the rows were sorted."""
    if not table:
        table, select = "samples.skewed_orders", select or "city, amount"
        where = "amount > 180" if where is None else where
    snapshot, [source] = _open_snapshot(session, table)
    with snapshot.trial() as trial:
        scan, tested = starting_point(trial, source, where or "")
    name = TableName(scan.table.database, scan.table.name)
    first_file = (
        file_named(snapshot, name, file) if file else next((path_under(scan.table, each) for _, each in scan.files), "")
    )
    files = [each for at, each in enumerate(file_names(snapshot, name)) if at < _FILES_LISTED or each == first_file]
    own_format = "parquet" if scan.table.storage.input_format == PARQUET.input_format else "orc"

    def draw(select: str, where: str, file: str, sort: str, format: str, stripes: int) -> Output:
        question = ColumnarQuestion(select, where, file, sort, format.upper(), stripes)
        return draw_comparison(comparison_of(snapshot, source, question), sort)

    return Explorer(
        draw,
        select=TextBox("SELECT", select or "*", width="25em"),
        where=TextBox("WHERE", where or "", "Type a condition, and press Enter", "39em"),
        file=Menu("File", first_file, lambda state: files),
        sort=Menu("Sort by", sort.lower() or tested, lambda state: sortable_columns(scan.table)),
        format=Buttons("Copy as", format or own_format, {"orc": "ORC", "parquet": "Parquet"}),
        stripes=Slider("Stripes", stripes, STRIPES_SHOWN, _MAX_STRIPES),
    )


def plan(text: str) -> PastedPlans:
    """The plan viewer, for what any Hive's EXPLAIN printed. Two plans are shown side by side."""
    if not text.strip():
        raise HiveError(
            "There is no plan to draw", hint="Paste what EXPLAIN printed on the lines after %%explore plan."
        )
    return PastedPlans(read_plans(text))


def _open_snapshot(session: Session, *names: str) -> tuple[Snapshot, list[Source]]:
    if session.router.server:
        hint = "An explorer is drawn from the files of the local warehouse. !close goes back to that."
        raise UnsupportedError("Explorers do not work on a server", hint=hint)
    snapshot = Snapshot(session.environment)
    with snapshot.trial() as trial:
        return snapshot, [inputs.source(trial.expanded(name), trial.settings) for name in names]


# Where an explorer starts when it is given only a table.


def _default_bucket_key(trial: Trial, source: Source) -> str:
    return ", ".join(map(backticked_if_needed, _bucket_columns(trial, source) or _primitive_columns(trial, source)[:1]))


def _default_shuffle_key(trial: Trial, source: Source) -> str:
    """The column with the fewest values, but more than one, since rows that share a key show a shuffle."""
    names = [backticked_if_needed(name) for name in _primitive_columns(trial, source)[:_COLUMNS_SAMPLED]]
    columns = trial.query(f"SELECT {', '.join(names)} FROM {source} LIMIT {_ROWS_SAMPLED}").columns
    counts = [Groups.by([column]).count for column in columns]
    return min(zip(names, counts, strict=True), key=lambda pair: (pair[1] < 2, pair[1]))[0]


def _default_sort_key(trial: Trial, source: Source, key: str) -> str:
    """A number that is not an id, if there is one."""
    types = trial.columns_of(source)
    best = min(
        _primitive_columns(trial, source), key=lambda name: (name == key, not types[name].is_numeric, _is_id(name))
    )
    return backticked_if_needed(best)


def _default_join_condition(trial: Trial, left: Source, right: Source) -> tuple[str, bool]:
    """A condition, and whether it is a guess. A key of one name in both, such as `user_id`, is none."""
    own, others = _primitive_columns(trial, left), _primitive_columns(trial, right)
    shared, bucketed = [name for name in own if name in others], _bucket_columns(trial, left)
    keys = [name for name in shared if name != "id" and (name in bucketed or _is_id(name))]
    pairs = [(name, name) for name in sorted(keys, key=lambda name: (name not in bucketed, not _is_id(name)))]
    pairs += [("id", name) for name in others if "id" in own and _refers_to(name, left)]
    pairs += [(name, "id") for name in own if "id" in others and _refers_to(name, right)]
    pairs += [(name, name) for name in sorted(shared, key=lambda name: name != "id")]
    if not pairs:
        raise HiveError(
            f"{left.name} and {right.name} have no column of the same name to join on",
            hint=f"Say how they match: --on {left.alias}.x = {right.alias}.y",
        )
    first, second = map(backticked_if_needed, pairs[0])
    return f"{left.alias}.{first} = {right.alias}.{second}", not keys


def _refers_to(column: str, source: Source) -> bool:
    """As `customer_id` does to `customers`, and `category_id` to `dim_categories`."""
    thing = column.removesuffix("id").removesuffix("_")
    names = (thing, f"{thing}s", f"{thing}es", f"{thing.removesuffix('y')}ies")
    return column.endswith("id") and any(f"_{source.table.name}".endswith(f"_{name}") for name in names if thing)


def _primitive_columns(trial: Trial, source: Source) -> list[str]:
    """The columns that are not nested, if there are any."""
    types = trial.columns_of(source)
    return [name for name, type_ in types.items() if type_.is_primitive] or list(types)


def _bucket_columns(trial: Trial, source: Source) -> tuple[str, ...]:
    table = trial.stored_table(source)
    return table.bucketing.columns if table and table.bucketing else ()


def _is_id(name: str) -> bool:
    return name == "id" or name.endswith("_id")
