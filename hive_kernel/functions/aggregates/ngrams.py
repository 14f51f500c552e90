"""The commonest runs of words."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from hive_kernel.columns.column import Column, Numbers, valid_in_all
from hive_kernel.columns.combining import concatenate
from hive_kernel.columns.groups import Groups
from hive_kernel.columns.hashing import hive_hash
from hive_kernel.columns.nested import elements_of, lists_of, runs, structs_of
from hive_kernel.columns.selection import Indices
from hive_kernel.columns.sorting import SortColumn
from hive_kernel.datatypes import BIGINT, BOOLEAN, DOUBLE, INT, STRING, ArrayType, DataType, StructType
from hive_kernel.functions.aggregates.arguments import ArgumentError, require_count, whole_constant, wrong_type
from hive_kernel.functions.aggregates.reductions import where_any
from hive_kernel.functions.aggregates.rows import kept, leading_rows, sorted_in_groups
from hive_kernel.functions.java_values import hash_map_slots
from hive_kernel.functions.registry import aggregate
from hive_kernel.functions.signatures import CallSite, Signature

_WORDS = ArrayType(STRING)
_ESTIMATE = StructType(("ngram", "estfrequency"), (_WORDS, DOUBLE))
_RESULT = ArrayType(_ESTIMATE)


def _signature(call: CallSite, second: DataType) -> Signature:
    if call.types[0] not in (_WORDS, ArrayType(_WORDS)):
        hint = "sentences(text) and split(text, ' ') give such arrays."
        raise wrong_type(call, 0, "array<string> or array<array<string>>", hint)
    for position in range(2, len(call.arguments)):
        whole_constant(call, position, least=1)
    return Signature([call.types[0], second, INT, INT][: len(call.arguments)], _RESULT)


def _ngrams_typing(call: CallSite) -> Signature:
    require_count(call, 3, 4)
    whole_constant(call, 1, least=1)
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
    """The `k` commonest runs of `n` words, in an array of words or an array of such arrays.

    The counts are exact, so `precision`, with which Hive trades memory for accuracy, changes nothing.
    """
    if not len(sentences):
        return Column.constant(_RESULT, None, groups.count)
    groups, words, starts = _spans(groups, sentences, n.value)
    blanks = [words.take(starts + place) for place in range(n.value if len(starts) else 0)]
    return _commonest(groups, blanks, k.value)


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
    """The `k` commonest ways in which the words fill the NULLs of `pattern`, an array of words."""
    if not len(sentences):
        return Column.constant(_RESULT, None, groups.count)
    groups, words, starts = _spans(groups, sentences, len(pattern.value))
    for place, word in enumerate(pattern.value):
        if word is not None:
            fits = Column(BOOLEAN, pc.equal(words.array, word)).values().take(starts + place)
            groups, starts = groups.where(fits), starts[fits]
    blanks = [words.take(starts + place) for place, word in enumerate(pattern.value) if word is None]
    return _commonest(groups, blanks, k.value)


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


def _commonest(groups: Groups, words: Sequence[Column], k: int) -> Column:
    groups, words = kept(valid_in_all(*words), groups, *words)
    if not len(groups.codes):
        return Column.constant(_RESULT, None, groups.count)
    alike = Groups.by([Column.from_numpy(BIGINT, groups.codes), *words])
    firsts = alike.first_rows()
    groups, words = kept(firsts, groups, *words)
    frequency = Column.from_numpy(BIGINT, alike.sizes())
    # Of those that tie for the last place, Hive keeps the ones that come last in its hash table.
    ties = [Column.from_numpy(BIGINT, order) for order in (_hash_slots(groups, words), firsts)]
    ranked = sorted_in_groups(groups, [SortColumn(key, descending=True) for key in (frequency, *ties)])
    groups, (frequency, *words) = kept(ranked.take(leading_rows(groups, k)), groups, frequency, *words)
    order = sorted_in_groups(groups, [SortColumn(frequency, descending=True), *map(SortColumn, words)])
    across = (order[:, None] + len(order) * np.arange(len(words))).ravel()
    ngram = lists_of(_WORDS, concatenate(words).take(across), np.full(len(order), len(words)))
    estimate = Column.from_numpy(DOUBLE, frequency.values().take(order).astype(np.float64))
    return lists_of(_RESULT, structs_of(_ESTIMATE, [ngram, estimate]), groups.sizes(), where_any(groups.sizes()))


def _hash_slots(groups: Groups, words: Sequence[Column]) -> Numbers:
    """Where a Java HashMap of its group's distinct n-grams puts each of them."""
    hashes = hive_hash(words).astype(np.int64) + pow(31, len(words), 2**32)
    return hash_map_slots(hashes, groups.sizes().take(groups.codes))
