"""Java's regular expressions on columns of text.

Arrow's RE2 does the work wherever the translated pattern means there what it means in Java; the `regex`
library takes the other patterns, and the rows on which the two could differ.
"""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import patch_rows
from hive_kernel.compute.columns.mapping import map_values
from hive_kernel.compute.columns.nested import elements_of, fields_of, lists_of, runs
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.columns.text_bytes import TextBytes, text_of
from hive_kernel.compute.java.regex.characters import NOT_ASCII, format_class
from hive_kernel.compute.java.regex.translation import Translation, translate
from hive_kernel.core.cancellation import check_cancelled
from hive_kernel.core.datatypes import BOOLEAN, STRING, ArrayType, DataType, StructType
from hive_kernel.core.errors import ExecutionError, UnsupportedError

if TYPE_CHECKING:
    from regex import Match

# The time limit for one column. It grows with the amount of text that has been searched.
MAX_SECONDS = 2.0
_SECONDS_PER_CHARACTER = 2e-5
_CHARACTERS_PER_SEARCH = 10

STRINGS = ArrayType(STRING)
_GROUP_OPENING = re.compile(r"\(\?P<g(\d+)>")
_REPLACEMENT_PART = re.compile(r"(?s)\\(.)|\$([0-9]+)|\$\{(\w+)\}|([^\\$]+)|.")
_MAX_RE2_REWRITE_GROUPS = 9


class Matcher:
    """Java's `Matcher` for the values of one column: it uses the `regex` library, with a time limit."""

    def __init__(self, pattern: str) -> None:
        import regex

        self._pattern = pattern
        try:
            self._compiled = regex.compile(translate(pattern).whole.for_regex)
        except regex.error as error:
            raise UnsupportedError(f"The regular expression {pattern} is not supported: {error}") from None
        self._deadline = time.monotonic() + MAX_SECONDS

    def first(self, text: str) -> Match[str] | None:
        try:
            return self._compiled.search(text, timeout=self._seconds_for(text))
        except TimeoutError:
            raise self._too_slow(text) from None

    def all(self, text: str) -> Iterator[Match[str]]:
        start, allowed_for = 0, text
        try:
            while start <= len(text):
                found = self._compiled.finditer(text, start, timeout=self._seconds_for(allowed_for))
                start, allowed_for = len(text) + 1, ""
                for match in found:
                    yield match
                    if match.start() == match.end():  # unlike Python, Java now moves on by a character
                        start = match.end() + 1
                        break
        except TimeoutError:
            raise self._too_slow(text) from None

    def replace(self, text: str, replacement: Sequence[str | int]) -> str:
        pieces, copied = [], 0
        for match in self.all(text):
            pieces.append(text[copied : match.start()])
            pieces += [part if isinstance(part, str) else match[part] or "" for part in replacement]
            copied = match.end()
        return "".join(pieces) + text[copied:]

    def split(self, text: str, max_splits: int | None) -> list[str]:
        pieces: list[str] = []
        copied = 0
        for match in self.all(text):
            if len(pieces) == max_splits:
                break
            if match.end():  # a match of nothing at the start gives no empty piece
                pieces.append(text[copied : match.start()])
                copied = match.end()
        return [*pieces, text[copied:]]

    def _seconds_for(self, text: str) -> float:
        """The time that is left, once this text has added its share."""
        check_cancelled()
        now = time.monotonic()
        # Time saved on earlier texts does not accumulate, since nothing interrupts a search in a worker thread.
        self._deadline = min(self._deadline, now + MAX_SECONDS)
        self._deadline += (len(text) + _CHARACTERS_PER_SEARCH) * _SECONDS_PER_CHARACTER
        return max(self._deadline - now, 0)

    def _too_slow(self, text: str) -> ExecutionError:
        return ExecutionError(
            f"The regular expression {self._pattern} was stopped: it takes too long on {text[:60]!r}",
            hint="A repeat inside a repeat, such as (a+)+ or (.*)*, tries every way to divide the text.",
        )


def group_count(pattern: str) -> int:
    """How many groups the pattern has. Like all here, it raises where Java would not compile it."""
    return translate(pattern).group_count


def contains(text: Column, literal: str) -> Column:
    """Whether each value has this text in it."""
    source = TextBytes(text)
    found = source.first(literal.encode()) < source.ends if literal else np.ones(len(text), np.bool_)
    return Column.from_numpy(BOOLEAN, found, source.valid)


def rows_with(text: Column, members: int) -> Mask:
    """The rows that have a character of this set."""
    source, ascii_members = TextBytes(text), members & ~NOT_ASCII
    if source.is_ascii and int(source.data.min(initial=0xFF)) >= ascii_members.bit_length():
        return np.zeros(len(text), np.bool_)
    return Column(BOOLEAN, pc.match_substring_regex(text.array, format_class(members))).values()


def matches(text: Column, pattern: str, *, whole: bool = False) -> Column:
    """Whether the pattern is found in each value; or matches all of it, where `whole`."""
    pattern = _anchored(pattern) if whole else pattern
    if (literal := translate(pattern).whole.literal) is not None:
        return contains(text, literal)
    return _run(
        text,
        pattern,
        BOOLEAN,
        lambda re2_pattern: pc.match_substring_regex(text.array, _capturing(re2_pattern, ())),
        lambda matcher, value: matcher.first(value) is not None,
    )


def groups(text: Column, pattern: str) -> list[Column]:
    """Each group of a match of the whole value; NULL where it does not match or the group takes no part."""
    if not (numbers := range(1, group_count(pattern) + 1)):
        return []
    return fields_of(_captures(text, _anchored(pattern), numbers))


def search(text: Column, pattern: str, group: int) -> Column:
    """A group of the first match; NULL where there is no match or the group takes no part."""
    return fields_of(_captures(text, pattern, [group]))[0]


def extract(text: Column, pattern: str, group: int) -> Column:
    """A group of the first match: empty where there is no match, and NULL where the group takes no part."""
    if not 0 <= group <= group_count(pattern):
        _refuse_on_match(text, pattern, _no_group(group, pattern))
        return Column(STRING, pc.utf8_slice_codeunits(text.array, 0, 0))
    captures = _captures(text, pattern, [group])
    (found,) = fields_of(captures)
    if captures.array.null_count == text.array.null_count:
        return found
    unmatched = pc.and_(captures.array.is_null(), text.array.is_valid())
    return Column(STRING, pc.if_else(unmatched, pa.scalar("", STRING.arrow), found.array))


def extract_all(text: Column, pattern: str, group: int) -> Column:
    """A group of every match, as an array; empty where the group takes no part."""
    if not 0 <= group <= group_count(pattern):
        _refuse_on_match(text, pattern, _no_group(group, pattern))
    if not TextBytes(text).occurrences(b"\0").is_empty:
        return _run(text, pattern, STRINGS, None, lambda m, value: [each[group] or "" for each in m.all(value)])
    # Surround each match with a character that the text lacks and split there: every second part is a match.
    pieces, sizes = elements_of(split(replace(text, pattern, f"\0${group}\0"), "\0"))
    return lists_of(STRINGS, pieces.take(np.flatnonzero(runs(0, sizes) & 1)), sizes // 2, text.valid())


def replace(text: Column, pattern: str, replacement: str) -> Column:
    """Java's `replaceAll`: `$1` or `${name}` in the replacement is a group, and a backslash escapes."""
    translation = translate(pattern)
    try:
        parts = _parse_replacement(replacement, pattern, translation)
    except ExecutionError as error:
        _refuse_on_match(text, pattern, error)
        return Column(STRING, text.array)
    numbers = sorted({part for part in parts if isinstance(part, int)} - {0})
    if translation.whole.literal and all(isinstance(part, str) for part in parts):
        plain = "".join(map(str, parts))
        return Column(STRING, pc.replace_substring(text.array, translation.whole.literal, plain))

    def with_re2(re2_pattern: str) -> pa.Array:
        places = {number: f"\\{place}" for place, number in enumerate([0, *numbers])}
        rewrite = "".join(places[part] if isinstance(part, int) else part.replace("\\", r"\\") for part in parts)
        return pc.replace_substring_regex(text.array, _capturing(re2_pattern, numbers), rewrite)

    # RE2 skips a match of nothing that touches the match before it; Java does not.
    is_portable = not translation.whole.may_be_empty and len(numbers) <= _MAX_RE2_REWRITE_GROUPS
    return _run(text, pattern, STRING, with_re2 if is_portable else None, lambda m, value: m.replace(value, parts))


def split(text: Column, pattern: str, max_splits: int | None = None) -> Column:
    """The pieces between matches, as an array. Empty pieces at the end are kept."""
    whole = translate(pattern).whole
    if whole.literal:
        return Column(STRINGS, pc.split_pattern(text.array, whole.literal, max_splits=max_splits))
    if whole.literal == "" and max_splits is None:
        return _characters(text)

    def with_re2(re2_pattern: str) -> pa.Array:
        return pc.split_pattern_regex(text.array, _capturing(re2_pattern, ()), max_splits=max_splits)

    # Arrow searches what is left of a value as if it were all of it.
    is_portable = not (whole.may_be_empty or whole.is_anchored)
    return _run(text, pattern, STRINGS, with_re2 if is_portable else None, lambda m, value: m.split(value, max_splits))


def _characters(text: Column) -> Column:
    """Each character and then an empty piece, as a split at the empty pattern gives."""
    source = TextBytes(text.take(np.arange(len(text))) if text.has_nulls else text)  # so NULLs hold no bytes
    bounds = source.characters_before(source.offsets)
    sizes = np.diff(bounds).astype(np.int64) + (1 if source.valid is None else source.valid)
    offsets = source.bytes_before(np.append(runs(bounds[:-1], sizes), bounds[-1]))
    return lists_of(STRINGS, text_of(STRING, source.data, offsets, None), sizes, source.valid)


def _anchored(pattern: str) -> str:
    translate(pattern)  # an error should quote the pattern as it was written
    return rf"\A(?:{pattern})\z"


def _captures(text: Column, pattern: str, numbers: Sequence[int]) -> Column:
    """These groups of the first match as a struct, which is NULL where there is no match."""
    type_ = StructType(tuple(f"g{number}" for number in numbers), (STRING,) * len(numbers))

    def with_re2(re2_pattern: str) -> pa.Array:
        re2_pattern = _capturing(f"(?P<g0>{re2_pattern})", numbers)
        spans, source = pc.extract_regex_span(text.array, re2_pattern), TextBytes(text)
        fields = [_spanned(source, span) for span in spans.flatten()]
        return pa.StructArray.from_arrays(fields, type_.names, mask=spans.is_null())

    def with_matcher(matcher: Matcher, value: str) -> tuple[str | None, ...] | None:
        match = matcher.first(value)
        return None if match is None else tuple(match[number] for number in numbers)

    return _run(text, pattern, type_, with_re2, with_matcher)


def _spanned(source: TextBytes, spans: pa.Array) -> pa.Array:
    """The text of each pair of an offset and a length."""
    valid = spans.is_valid().to_numpy(zero_copy_only=False)
    offsets, lengths = spans.values.fill_null(0).to_numpy().reshape(-1, 2).T * valid
    starts = source.starts + offsets
    return source.cut(starts, starts + lengths, valid).array


def _capturing(re2_pattern: str, numbers: Collection[int]) -> str:
    """The pattern with only these groups capturing, since each costs RE2 time."""
    return _GROUP_OPENING.sub(lambda opening: opening[0] if int(opening[1]) in numbers else "(?:", re2_pattern)


def _run(
    text: Column,
    pattern: str,
    returns: DataType,
    with_re2: Callable[[str], pa.Array] | None,
    with_matcher: Callable[[Matcher, str], Any],
) -> Column:
    """Runs `with_re2` on the RE2 pattern where that agrees with Java, and `with_matcher` on each other value."""
    whole = translate(pattern).whole

    def backtrack(values: Column) -> Column:
        matcher = Matcher(pattern)
        return map_values(lambda value: with_matcher(matcher, value), returns, values)

    if with_re2 is None or whole.for_re2 is None or not _fits_re2(whole.for_re2):
        return backtrack(text)
    result = Column(returns, with_re2(whole.for_re2))
    return (
        patch_rows(result, rows_with(text, whole.re2_may_differ), backtrack, text) if whole.re2_may_differ else result
    )


@lru_cache(256)
def _fits_re2(re2_pattern: str) -> bool:
    """RE2 refuses a count over 1000 and a program over its memory limit."""
    try:
        pc.match_substring_regex("", re2_pattern)
    except pa.ArrowInvalid:
        return False
    return True


def _parse_replacement(replacement: str, pattern: str, translation: Translation) -> list[str | int]:
    """A replacement's texts and group numbers."""
    parts: list[str | int] = []
    for match in _REPLACEMENT_PART.finditer(replacement):
        escaped, digits, name, plain = match.groups()
        if digits:  # as many digits as still name a group
            size = 1
            while size < len(digits) and int(digits[: size + 1]) <= translation.group_count:
                size += 1
            if int(digits[:size]) > translation.group_count:
                raise _no_group(digits[:size], pattern)
            parts += [int(digits[:size]), digits[size:]]
        elif name:
            if name not in translation.group_numbers:
                raise _no_group(name, pattern)
            parts.append(translation.group_numbers[name])
        elif escaped or plain:
            parts.append(escaped or plain)
        else:
            raise ExecutionError(
                f"Illegal group reference or escape in the replacement {replacement}",
                hint=r"In a replacement, write '\\$' for a dollar sign and '\\\\' for a backslash.",
            )
    return parts


def _no_group(group: int | str, pattern: str) -> ExecutionError:
    return ExecutionError(
        f"No group {group} in the regular expression {pattern}",
        hint="Groups are the parts in parentheses, counted from 1. Group 0 is the whole match.",
    )


def _refuse_on_match(text: Column, pattern: str, error: ExecutionError) -> None:
    """Java looks at a group number or a replacement only once something has matched."""
    if matches(text, pattern).values().any():
        raise error
