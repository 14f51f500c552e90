"""The aggregates that gather a group's values into an array or a map."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column, Numbers, valid_in_all
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.mapping import mostly_distinct
from hive_kernel.compute.columns.nested import elements_of, lists_of, runs, structs_of
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.compute.columns.sorting import SortColumn
from hive_kernel.compute.functions.aggregates.reductions import (
    ArgumentError,
    extremes,
    keep_rows,
    leading_rows,
    numeric_argument,
    require_count,
    require_integer_constant,
    sorted_in_groups,
    where_any,
    wrong_type,
)
from hive_kernel.compute.functions.java_values import hash_map_slots
from hive_kernel.compute.functions.registry import Kernel, Steps, aggregate
from hive_kernel.compute.functions.signatures import CallSite, Signature
from hive_kernel.compute.java.hashing import hive_hash
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import (
    BIGINT,
    BOOLEAN,
    DOUBLE,
    INT,
    STRING,
    ArrayType,
    DataType,
    MapType,
    StructType,
    UnionType,
)

_DEFAULT_KEY_COUNT = 20
_SAMPLE_STEP = 32
_VALUES = "FROM (SELECT explode(array('b', NULL, 'a', 'b')) AS x) t"

_WORDS = ArrayType(STRING)
_ESTIMATE = StructType(("ngram", "estfrequency"), (_WORDS, DOUBLE))
_RESULT = ArrayType(_ESTIMATE)


def _typing(call: CallSite) -> Signature:
    require_count(call, 1)
    if isinstance(call.types[0], UnionType):
        raise wrong_type(call, 0, "primitive, struct, list or map type")
    return Signature(call.types, ArrayType(call.types[0]))


@aggregate("collect_list", _typing, example=(f"SELECT collect_list(x) {_VALUES}", '["b","a","b"]'))
def collect_list(groups: Groups, value: Column) -> Column:
    """An array of the values that are not NULL, in the order that the rows arrive."""
    groups, (value,) = keep_rows(value.valid(), groups, value)
    elements = value if groups.count == 1 else value.take(groups.order())
    return lists_of(ArrayType(value.type), elements, groups.sizes())


def _partial_set(groups: Groups, value: Column) -> Sequence[Column]:
    return [collect_list(groups, value)] if mostly_distinct([value]) else _sets(groups, value)


def _sets(groups: Groups, value: Column) -> Sequence[Column]:
    groups, (value,) = keep_rows(groups.first_occurrences([value]), groups, value)
    return [collect_list(groups, value)]


def _merge_sets(groups: Groups, sets: Column) -> Sequence[Column]:
    return _sets(*_elements_by_group(groups, sets))


def _elements_by_group(groups: Groups, lists: Column) -> tuple[Groups, Column]:
    elements, sizes = elements_of(lists)
    return Groups(np.repeat(groups.codes, sizes), groups.count), elements


# Merging lists saves the executor nothing, but Hive's tasks do it.
LIST = Steps(
    Kernel(lambda groups, value: [collect_list(groups, value)]),
    Kernel(lambda groups, lists: [collect_list(*_elements_by_group(groups, lists))]),
    Kernel(lambda lists: lists),
)
_SET = Steps(Kernel(_partial_set), Kernel(_merge_sets), Kernel(lambda sets: sets))


@aggregate("collect_set", _typing, steps=_SET, example=(f"SELECT collect_set(x) {_VALUES}", '["b","a"]'))
def collect_set(groups: Groups, value: Column) -> Column:
    """An array of the distinct values that are not NULL, in the order that they first arrive."""
    return _sets(groups, value)[0]


def _collect_max_typing(call: CallSite) -> Signature:
    require_count(call, 2, 3)
    key = call.types[0]
    if not key.is_primitive:
        raise wrong_type(call, 0, "primitive type")
    numeric_argument(call, 1)
    if len(call.arguments) == 3:
        require_integer_constant(call, 2, least=1)
    return Signature([key, DOUBLE, INT][: len(call.arguments)], MapType(key, DOUBLE))


@aggregate(
    "collect_max",
    _collect_max_typing,
    listed=False,
    example=(
        "SELECT collect_max(k, v, 2) FROM (SELECT stack(3, 'a', 1, 'b', 7, 'c', 4) AS (k, v)) t",
        '{"b":7.0,"c":4.0}',
    ),
)
def collect_max(
    groups: Groups, key: Column, value: Column, count: Column | None = None, *, returns: MapType, context: Context
) -> Column:
    """A map of the `count` keys (20 if not given) that have the greatest values, greatest first.

    A key that comes more than once keeps its greatest value. Hive itself does not have this function.
    """
    context.notify("Hive 2.3 has no collect_max: on a cluster it comes from the Brickhouse library.")
    groups, (key, value) = keep_rows(valid_in_all(key, value), groups, key, value)
    most = _DEFAULT_KEY_COUNT if count is None or not len(count) else count.value
    groups, entries = _greatest(groups, key, value, most)
    return lists_of(returns, structs_of(returns.entry, entries), groups.sizes())


def _greatest(groups: Groups, key: Column, value: Column, most: int) -> tuple[Groups, Sequence[Column]]:
    if len(key) > _SAMPLE_STEP * most * groups.count > 0:
        # Nothing can win that is below all of a sample's winners.
        sample, (keys, values) = keep_rows(np.arange(0, len(key), _SAMPLE_STEP), groups, key, value)
        winners, (_, values) = _greatest(sample, keys, values, most)
        least = np.where(winners.sizes() < most, -np.inf, extremes(winners, np.minimum, values.values(), np.inf))
        groups, (key, value) = keep_rows(~(value.values() < least.take(groups.codes)), groups, key, value)
    order = sorted_in_groups(groups, [SortColumn(value, descending=True), SortColumn(key)])
    groups, (key, value) = keep_rows(order, groups, key, value)
    groups, (key, value) = keep_rows(groups.first_occurrences([key]), groups, key, value)
    return keep_rows(leading_rows(groups, most), groups, key, value)


def _signature(call: CallSite, second: DataType) -> Signature:
    if call.types[0] not in (_WORDS, ArrayType(_WORDS)):
        hint = "sentences(text) and split(text, ' ') give such arrays."
        raise wrong_type(call, 0, "array<string> or array<array<string>>", hint)
    for position in range(2, len(call.arguments)):
        require_integer_constant(call, position, least=1)
    return Signature([call.types[0], second, INT, INT][: len(call.arguments)], _RESULT)


def _ngrams_typing(call: CallSite) -> Signature:
    require_count(call, 3, 4)
    require_integer_constant(call, 1, least=1)
    return _signature(call, INT)


def _context_typing(call: CallSite) -> Signature:
    require_count(call, 3, 4)
    given, pattern = call.types[1], call.arguments[1].constant
    if not isinstance(given, ArrayType) or given.element.name not in ("string", "void"):
        raise wrong_type(call, 1, "array<string>")
    if pattern is None or None not in (pattern.value or ()):
        raise ArgumentError("The context must be a constant array with at least one NULL, which marks a blank.")
    return _signature(call, _WORDS)


@aggregate(
    "ngrams",
    _ngrams_typing,
    example=("ngrams(split('to be or not to be', ' '), 2, 1)", '[{"ngram":["to","be"],"estfrequency":2.0}]'),
)
def ngrams(groups: Groups, sentences: Column, n: Column, k: Column, precision: Column | None = None) -> Column:
    """The `k` most frequent runs of `n` words, in an array of words or an array of such arrays.

    The counts are exact, so `precision`, with which Hive trades memory for accuracy, changes nothing.
    """
    if not len(sentences):
        return Column.constant(_RESULT, None, groups.count)
    groups, words, starts = _spans(groups, sentences, n.value)
    blanks = [words.take(starts + place) for place in range(n.value if len(starts) else 0)]
    return _most_frequent(groups, blanks, k.value)


@aggregate(
    "context_ngrams",
    _context_typing,
    example=(
        "context_ngrams(split('to be or not to be', ' '), array('to', NULL), 1)",
        '[{"ngram":["be"],"estfrequency":2.0}]',
    ),
)
def context_ngrams(
    groups: Groups, sentences: Column, pattern: Column, k: Column, precision: Column | None = None
) -> Column:
    """The `k` most frequent ways in which the words fill the NULLs of `pattern`, an array of words."""
    if not len(sentences):
        return Column.constant(_RESULT, None, groups.count)
    groups, words, starts = _spans(groups, sentences, len(pattern.value))
    for place, word in enumerate(pattern.value):
        if word is not None:
            fits = Column(BOOLEAN, pc.equal(words.array, word)).values().take(starts + place)
            groups, starts = groups.where(fits), starts[fits]
    blanks = [words.take(starts + place) for place, word in enumerate(pattern.value) if word is None]
    return _most_frequent(groups, blanks, k.value)


def _spans(groups: Groups, sentences: Column, width: int) -> tuple[Groups, Column, Indices]:
    """The group of each run of `width` words inside a sentence, all the words, and where each run starts."""
    codes = groups.codes
    if sentences.type != _WORDS:
        sentences, sizes = elements_of(sentences)
        codes = np.repeat(codes, sizes)
    words, sizes = elements_of(sentences)
    spans = np.maximum(sizes - (width - 1), 0)
    # Hive goes through each sentence backwards, which shows in how it breaks ties.
    starts = -runs(width - np.cumsum(sizes), spans)
    return Groups(np.repeat(codes, spans), groups.count), words, starts


def _most_frequent(groups: Groups, words: Sequence[Column], k: int) -> Column:
    groups, words = keep_rows(valid_in_all(*words), groups, *words)
    if not len(groups.codes):
        return Column.constant(_RESULT, None, groups.count)
    alike = Groups.by([Column.from_numpy(BIGINT, groups.codes), *words])
    firsts = alike.first_rows()
    groups, words = keep_rows(firsts, groups, *words)
    frequency = Column.from_numpy(BIGINT, alike.sizes())
    # Of those that tie for the last place, Hive keeps the ones that come last in its hash table.
    ties = [Column.from_numpy(BIGINT, order) for order in (_hash_slots(groups, words), firsts)]
    ranked = sorted_in_groups(groups, [SortColumn(key, descending=True) for key in (frequency, *ties)])
    groups, (frequency, *words) = keep_rows(ranked.take(leading_rows(groups, k)), groups, frequency, *words)
    order = sorted_in_groups(groups, [SortColumn(frequency, descending=True), *map(SortColumn, words)])
    across = (order[:, None] + len(order) * np.arange(len(words))).ravel()
    ngram = lists_of(_WORDS, concatenate(words).take(across), np.full(len(order), len(words)))
    estimate = Column.from_numpy(DOUBLE, frequency.values().take(order).astype(np.float64))
    return lists_of(_RESULT, structs_of(_ESTIMATE, [ngram, estimate]), groups.sizes(), where_any(groups.sizes()))


def _hash_slots(groups: Groups, words: Sequence[Column]) -> Numbers:
    """Where a Java HashMap of its group's distinct n-grams puts each of them."""
    hashes = hive_hash(words).astype(np.int64) + pow(31, len(words), 2**32)
    return hash_map_slots(hashes, groups.sizes().take(groups.codes))
