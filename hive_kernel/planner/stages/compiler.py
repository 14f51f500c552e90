"""A logical plan as Hive's operators: scans, row-by-row steps, sorts, windows, limits and whole statements."""

from __future__ import annotations

from functools import partial

from hive_kernel.compute.expressions.nodes import Expr, Field
from hive_kernel.core.versions import CONSTANT_UNIONS_ARE_ONE_TABLE
from hive_kernel.core.wording import counted
from hive_kernel.planner.logical.bucketing import unshuffled_bytes
from hive_kernel.planner.logical.hive_settings import Reducers, TrackedSettings
from hive_kernel.planner.logical.join_strategy import only_narrows
from hive_kernel.planner.logical.nodes import (
    Aggregate,
    Filter,
    Generate,
    Limit,
    MultiInsert,
    Plan,
    Project,
    Scan,
    SharedInput,
    Sink,
    Sort,
    SortKey,
    Transform,
    Union,
    Values,
    Window,
    as_project,
    is_dummy_table,
)
from hive_kernel.planner.stages import attributes
from hive_kernel.planner.stages.joins import not_in_as_outer_join
from hive_kernel.planner.stages.operators import Operator, OperatorKind, Shuffle
from hive_kernel.planner.stages.tree import (
    CONSTANT_KEY,
    Compilation,
    Fetch,
    Node,
    OperatorTree,
    Output,
    Pipeline,
    compile_plan,
    receive,
)
from hive_kernel.planner.stages.writing import written
from hive_kernel.storage.warehouse.statistics import ACCURATE


def compile_statement(plan: Plan, settings: TrackedSettings) -> OperatorTree:
    if isinstance(plan, MultiInsert):
        return _multi_insert(plan, Compilation(settings))
    return OperatorTree([_output(plan, Compilation(settings))])


def _output(sink: Plan, compilation: Compilation) -> Output:
    assert isinstance(sink, Sink)
    rows, is_fetched = sink.input, sink.target is None
    if isinstance(rows, Limit):
        pipeline = _limit(rows, compilation, is_fetched=is_fetched)
    elif isinstance(rows, Project) and rows.fields != rows.input.fields and not _only_renames_groups(rows, compilation):
        pipeline = _select(compile_plan(rows.input, compilation), rows)
    else:
        pipeline = compile_plan(rows, compilation)
    if is_fetched:
        return Output(sink, pipeline.node, _fetch_task(sink, compilation.settings))
    return written(sink, pipeline, compilation)


def _multi_insert(node: MultiInsert, compilation: Compilation) -> OperatorTree:
    """The branches share one scan, and one shuffle too where they group by the same keys."""
    source = compile_plan(node.source, compilation)._replace(is_shared=True, sorted_by=())
    settings, outputs, keys = compilation.settings, [], [_group_keys(sink) for sink in node.sinks]
    grouped: dict[tuple[Expr, ...], Pipeline] = {}
    for sink, own in zip(node.sinks, keys, strict=True):
        if own and own not in grouped and keys.count(own) > 1 and settings.flag("hive.multigroupby.singlereducer"):
            reason = "Several branches group by these keys, so one shuffle serves them all."
            sent = source.send(
                [*map(SortKey, own)], Shuffle(own, settings.reducers(node.source), settings.hash), reason
            )
            received = receive([sent], _receiver(node.source), [frozenset([key]) for key in own])
            grouped[own] = received._replace(is_shared=True)
        compilation.shared = grouped.get(own, source)
        outputs.append(_output(sink, compilation))
    return OperatorTree(outputs, [each.node for each in (source, *grouped.values())])


def _group_keys(sink: Plan) -> tuple[Expr, ...]:
    for node in sink.walk():
        if isinstance(node, Aggregate) and not node.grouping_sets:
            below = node.input.input if isinstance(node.input, Filter) else node.input
            if isinstance(below, SharedInput) and not any(call.distinct for call in node.calls.values()):
                return tuple(node.keys.values())
    return ()


def _fetch_task(sink: Sink, settings: TrackedSettings) -> Fetch | None:
    if isinstance(sink.input, Limit) and not sink.input.count:
        return Fetch("LIMIT 0 asks for no rows, so nothing is read.", reads_rows=False)
    if _is_count_in_statistics(sink.input) and settings.flag("hive.compute.query.using.stats"):
        reason = "The metastore has the row count, so Hive reads nothing (hive.compute.query.using.stats)."
        return Fetch(reason, reads_rows=False)
    size = unshuffled_bytes(sink.input.input if isinstance(sink.input, Limit) else sink.input, settings)
    if size is None or any(isinstance(node, Union | Transform) for node in sink.walk()):
        return None
    conversion = settings.word("hive.fetch.task.conversion")
    if conversion == "none" or (conversion == "minimal" and not all(map(_only_reads_columns, sink.walk()))):
        return None
    is_filtered = any(isinstance(node, Filter) for node in sink.walk())
    if is_filtered and 0 <= settings.number("hive.fetch.task.conversion.threshold") < size:
        return None
    return Fetch("No job: nothing needs a shuffle, so the client reads the files itself (hive.fetch.task.conversion).")


def _only_reads_columns(node: Plan) -> bool:
    if isinstance(node, Project):
        return not any(value.operands for value in node.outputs.values())
    return isinstance(node, Sink | Limit | Scan)


def _is_count_in_statistics(plan: Plan) -> bool:
    while isinstance(plan, Project):
        plan = plan.input
    if not (isinstance(plan, Aggregate) and plan.calls and not plan.keys and isinstance(scan := plan.input, Scan)):
        return False
    for call in plan.calls.values():
        if call.function.name != "count" or call.distinct or any(item.references for item in call.arguments):
            return False
    measured = [partition.properties for partition in scan.partitions] or [scan.table.properties]
    return scan.size_sample is None and all(ACCURATE in properties for properties in measured)


@compile_plan.register
def compile_scan(node: Scan, compilation: Compilation) -> Pipeline:
    if node.table.partition_columns:
        compilation.settings.flag("hive.optimize.ppd")  # It decided the pruning.
    if node.stands_for:
        compilation.settings.flag("hive.materializedview.rewriting")
    describe = partial(attributes.table_scan, node)
    return Pipeline.of(Operator(OperatorKind.TABLE_SCAN, node, describe, _why_these_files(node)))


def _why_these_files(scan: Scan) -> str | None:
    reasons = []
    if scan.stands_for:
        reasons.append(
            f"This materialized view has the answer, so it is read in place of {', '.join(scan.stands_for)}."
        )
    if scan.partition_filter is not None:
        total = len(scan.partitions) + len(scan.skipped_partitions)
        reasons.append(
            f"{len(scan.partitions)} of {total} partitions can meet the filter; the others are never opened."
        )
    elif scan.partitions:
        reasons.append(f"No filter on a partition column reaches here, so all {len(scan.partitions)} are read.")
    if scan.skipped_buckets:
        reasons.append(f"The sample reads whole buckets, and skips {counted(len(scan.skipped_buckets), 'file')}.")
    return " ".join(reasons) or None


@compile_plan.register
def compile_values(node: Values, compilation: Compilation) -> Pipeline:
    alias = "_dummy_table" if is_dummy_table(node) else "values__tmp__table"
    return Pipeline.of(Operator(OperatorKind.TABLE_SCAN, node, lambda: {"alias:": alias}))


@compile_plan.register
def compile_shared_input(node: SharedInput, compilation: Compilation) -> Pipeline:
    assert compilation.shared is not None
    return compilation.shared._replace(rows=node)


@compile_plan.register
def compile_filter(node: Filter, compilation: Compilation) -> Pipeline:
    reason, compiled = None, not_in_as_outer_join(node, on_tez=compilation.settings.on_tez) or node
    if compiled is not node:
        reason = "NOT IN keeps the rows that found no match. An earlier join let none through if the list has a NULL."
    elif compilation.settings.flag("hive.optimize.ppd") and isinstance(node.input, Scan):
        reason = "It runs right after the scan, so that later steps get fewer rows."
    operator = Operator(OperatorKind.FILTER, node, partial(attributes.filter_, compiled.predicate), reason)
    return compile_plan(compiled.input, compilation).then(operator)


@compile_plan.register
def compile_project(node: Project, compilation: Compilation) -> Pipeline:
    pipeline = compile_plan(node.input, compilation)
    if _only_renames_groups(node, compilation):
        return pipeline._replace(rows=node, sorted_by=_sorted_after(pipeline, node))
    return pipeline._replace(rows=node) if only_narrows(node) else _select(pipeline, node)


def _only_renames_groups(node: Project, compilation: Compilation) -> bool:
    """Whether it gives a GROUP BY's columns as they are, for which Hive has no operator."""
    if not (compilation.settings.on_tez and tuple(node.outputs.values()) == node.input.fields):
        return False
    below = node.input
    return isinstance(below, Aggregate) or (isinstance(below, Project) and _only_renames_groups(below, compilation))


def _select(pipeline: Pipeline, node: Project) -> Pipeline:
    operator = Operator(OperatorKind.SELECT, node, partial(attributes.select, node))
    return pipeline.then(operator)._replace(sorted_by=_sorted_after(pipeline, node))


def _sorted_after(pipeline: Pipeline, node: Project) -> list[frozenset[Expr]]:
    return [frozenset(field for field, value in node.outputs.items() if value in same) for same in pipeline.sorted_by]


@compile_plan.register
def compile_generate(node: Generate, compilation: Compilation) -> Pipeline:
    pipeline = compile_plan(node.input, compilation)._replace(sorted_by=())
    arguments = Project(node.input, {Field(f"_col{at}", item.type): item for at, item in enumerate(node.arguments)})
    described = {"function name:": node.function.name, **({"outer lateral view:": "true"} if node.outer else {})}
    function = Operator(OperatorKind.UDTF, node, lambda: described)
    if not node.lateral:
        return _select(pipeline, arguments).then(function)
    forward = pipeline.then(Operator(OperatorKind.LATERAL_VIEW_FORWARD, node.input))
    kept = _select(forward, Project(node.input, {field: field for field in node.input.fields}))
    generated = _select(forward, arguments).then(function)
    reason = f"Each row is repeated beside each row that {node.function.name} gives for it."
    join = Operator(
        OperatorKind.LATERAL_VIEW_JOIN, node, lambda: {"outputColumnNames:": attributes.names(node.fields)}, reason
    )
    return forward._replace(node=Node(join, [kept.output, generated.output]), rows=node)


@compile_plan.register
def compile_transform(node: Transform, compilation: Compilation) -> Pipeline:
    pipeline = compile_plan(node.input, compilation)._replace(sorted_by=())
    return pipeline.then(Operator(OperatorKind.TRANSFORM, node, partial(attributes.transform, node)))


@compile_plan.register
def compile_union(node: Union, compilation: Compilation) -> Pipeline:
    is_constant = all(isinstance(each, Project | Union) or is_dummy_table(each) for each in node.walk())
    if is_constant and compilation.settings.untracked.has(CONSTANT_UNIONS_ARE_ONE_TABLE):
        return Pipeline.of(Operator(OperatorKind.TABLE_SCAN, node, lambda: {"alias:": "_dummy_table"}))
    union = Operator(OperatorKind.UNION, node, reason="UNION ALL needs no shuffle: mappers read each side.")
    return Pipeline.of(union, [compile_plan(branch, compilation).output for branch in node.branches])


def _receiver(rows: Plan) -> Operator:
    return Operator(OperatorKind.SELECT, rows, partial(attributes.select, as_project(rows)))


@compile_plan.register
def compile_sort(node: Sort, compilation: Compilation) -> Pipeline:
    pipeline = compile_plan(node.input, compilation)
    if node.implied:
        return pipeline
    sort_keys = [key.expression for key in node.sort_by]
    required = node.reducers if node.buckets or node.is_total else None
    is_ascending = not any(key.descending for key in node.sort_by)
    if is_ascending and compilation.reuses_shuffle(pipeline, node.distribute_by, sort_keys, required):
        return pipeline._replace(rows=node)
    if node.buckets:
        reducers = Reducers(node.reducers or 1, "one for each of the table's buckets")
        reason = "Each row goes to the reducer that writes its bucket's file."
    elif node.is_total:
        reducers = Reducers(1, "ORDER BY needs one reducer to see every row")
        reason = "Rows are sorted on their way through a shuffle."
    else:
        reducers = compilation.settings.reducers(node)
        reason = "Equal DISTRIBUTE BY keys go to one reducer" if node.distribute_by else "Rows go to reducers at random"
        reason += ", and each reducer sorts its own." if node.sort_by else "."
    sent = pipeline.send(node.sort_by, Shuffle(node.distribute_by, reducers, node.bucketing_version), reason, node.top)
    if node.top and sent.sender:  # Each mapper keeps its top rows in a heap, and sends only those.
        sent.sender.share, sent.sender.limits_each_task = Limit(node, node.top), True
    sorted_by = [frozenset([key]) for key in (sort_keys or node.distribute_by)] if is_ascending else []
    return receive([sent], _receiver(node), sorted_by)


@compile_plan.register
def compile_window(node: Window, compilation: Compilation) -> Pipeline:
    if node.partition_by:
        reducers = compilation.settings.reducers(node)
        reason = "A window needs each partition's rows together and in order."
    else:
        reducers = Reducers(1, "the window has no PARTITION BY")
        reason = "With no PARTITION BY every row is in one partition, and so on one reducer."
    sort_by = [*map(SortKey, node.partition_by), *node.order_by]
    pipeline = compile_plan(node.input, compilation)
    window = Operator(OperatorKind.PTF, node, partial(attributes.windowing, node))
    may_reuse = compilation.settings.on_tez and node.partition_by and not any(key.descending for key in sort_by)
    if may_reuse and compilation.reuses_shuffle(pipeline, node.partition_by, [key.expression for key in sort_by], None):
        window.reason = "The last shuffle already put each partition's rows together and in order."
        return pipeline.then(window)._replace(sorted_by=())
    shuffle = Shuffle(node.partition_by, reducers, compilation.settings.hash)
    sent = pipeline.send(sort_by or [CONSTANT_KEY], shuffle, reason)
    return receive([sent], _receiver(node.input)).then(window)


@compile_plan.register
def compile_limit(node: Limit, compilation: Compilation) -> Pipeline:
    return _limit(node, compilation, is_fetched=False)


def _limit(node: Limit, compilation: Compilation, *, is_fetched: bool) -> Pipeline:
    """Each task stops at the limit. One more reducer cuts their total, unless the fetch can."""
    pipeline = compile_plan(node.input, compilation)._replace(sorted_by=())
    if node.sampling:
        return pipeline._replace(rows=node)
    described = {"Number of rows:": str(node.count), **({"Offset of rows:": str(node.offset)} if node.offset else {})}
    pipeline = pipeline.then(Operator(OperatorKind.LIMIT, node, lambda: described, limits_each_task=True))
    source = node.input
    sorted_input = source if isinstance(source, Sort) and source.sort_by and not source.implied else None
    if sorted_input.is_total if sorted_input else is_fetched:
        return pipeline
    shuffle = Shuffle((), Reducers(1, "LIMIT needs one reducer to count the rows"))
    reason = "Each task gave up to the limit, so one reducer has to cut their total."
    sent = pipeline.send(sorted_input.sort_by if sorted_input else (), shuffle, reason)
    return receive([sent], _receiver(node)).then(Operator(OperatorKind.LIMIT, node, lambda: described))
