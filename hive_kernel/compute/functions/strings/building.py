"""Making one string of several, or of repeated characters."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.casts import as_text
from hive_kernel.compute.casts.numbers import truncated
from hive_kernel.compute.casts.printing import printed
from hive_kernel.compute.columns.column import Column, Numbers, valid_in_all
from hive_kernel.compute.columns.combining import scatter
from hive_kernel.compute.columns.mapping import are_constant
from hive_kernel.compute.columns.nested import elements_of, lists_of
from hive_kernel.compute.columns.selection import Selection, both
from hive_kernel.compute.columns.sizes import check_text_size
from hive_kernel.compute.columns.text_bytes import fixed_text, joined
from hive_kernel.compute.functions.registry import scalar
from hive_kernel.compute.functions.signatures import (
    INTEGER,
    NUMBER_OR_TEXT,
    POSITION,
    PRIMITIVE,
    PRIMITIVE_AS_TEXT,
    TEXT,
    TEXT_LIKE,
    CallSite,
    Parameter,
    Signature,
    as_position,
    method,
    takes,
)
from hive_kernel.compute.functions.strings.letters import character_length, octet_length
from hive_kernel.compute.functions.strings.substrings import characters, left
from hive_kernel.compute.java.regex import STRINGS
from hive_kernel.core.datatypes import (
    BIGINT,
    BINARY,
    BOOLEAN,
    DOUBLE,
    INT,
    MAX_CHAR_LENGTH,
    MAX_VARCHAR_LENGTH,
    STRING,
    VOID,
    ArrayType,
    BoundedText,
    DataType,
)
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.versions import CONCAT_CAPITALIZES_BOOLEANS

_PADDING = takes(PRIMITIVE_AS_TEXT, INTEGER, PRIMITIVE_AS_TEXT, count_code=10014)
_LATIN_1_SIZE = 256


def _concatenation(call: CallSite) -> Signature:
    types = call.types
    if not all(type_.is_primitive for type_ in types):
        raise call.wrong_arguments("CONCAT only takes primitive arguments")
    if set(types) == {BINARY}:
        return Signature(types, BINARY)
    returns: DataType = STRING
    if types and len(bounded := [type_ for type_ in types if isinstance(type_, BoundedText)]) == len(types):
        length, all_char = sum(type_.length for type_ in bounded), all(t.name == "char" for t in bounded)
        if length <= (MAX_CHAR_LENGTH if all_char else MAX_VARCHAR_LENGTH):
            returns = BoundedText("char" if all_char else "varchar", length)
    is_small = BOOLEAN in types and not call.settings.has(CONCAT_CAPITALIZES_BOOLEANS)  # A cast writes capitals.
    return Signature([BOOLEAN if is_small and type_ == BOOLEAN else STRING for type_ in types], returns)


@scalar("concat", _concatenation, example=("concat('ab', '-', 1)", "ab-1"))
def concat(*parts: Column, returns: DataType, length: int) -> Column:
    """The parts end to end. NULL if any of them is NULL; `a || b` is the same."""
    if not parts:
        return Column.constant(returns, "", length)
    first, *rest = (printed(part) if part.type == BOOLEAN else part for part in parts)
    nothing = pa.scalar("", returns.arrow)
    datums = [first.array if all(part.is_constant for part in rest) else first.datum, *(p.datum for p in rest)]
    return Column(returns, pc.binary_join_element_wise(*datums, nothing))


def _is_text_or_texts(type_: DataType) -> bool:
    element = type_.element if isinstance(type_, ArrayType) else type_
    return element.is_text or element == VOID


def _separated(call: CallSite) -> Signature:
    part = Parameter("a string or an array of strings", _is_text_or_texts, STRING)
    takes(TEXT.or_null(), part, variadic=True)(call)
    return Signature([type_ if isinstance(type_, ArrayType) else STRING for type_ in call.types], STRING)


@scalar("concat_ws", _separated, example=("concat_ws('-', 'a', NULL, array('b', 'c'))", "a-b-c"))
def concat_with_separator(separator: Column, *parts: Column) -> Column:
    """Strings, and the elements of arrays of strings, with `separator` between. NULL parts are skipped."""
    pieces = [part if part.type == STRING else _joined_elements(part, separator) for part in parts]
    datums = [pieces[0].array, *(piece.datum for piece in pieces[1:])]
    if not any(piece.has_nulls for piece in pieces):
        return Column(STRING, pc.binary_join_element_wise(*datums, separator.datum))
    # Arrow's own skipping loses the rows in which every part is NULL.
    joined, nothing = datums[0], fixed_text("")
    for datum in datums[1:]:
        joined = pc.coalesce(pc.binary_join_element_wise(joined, datum, separator.datum), joined, datum)
    return Column(STRING, pc.if_else(pc.is_valid(separator.datum), joined.fill_null(nothing), fixed_text(None)))


def _joined_elements(arrays: Column, separator: Column) -> Column:
    """Each array's elements with the separator between them. Hive writes a NULL element as a word."""
    elements, sizes = elements_of(arrays)
    words = Column(STRING, printed(elements).array.fill_null("null"))
    lists = lists_of(STRINGS, words, sizes, arrays.valid()).array.cast(pa.large_list(STRING.arrow))
    return Column(STRING, pc.binary_join(lists, separator.datum))


@scalar("elt", takes(POSITION, PRIMITIVE_AS_TEXT, variadic=True), example=("elt(2, 'tea', 'jam')", "jam"))
def elt(position: Column, *choices: Column) -> Column:
    """The choice at `position`, counting from 1; NULL if there is none."""
    positions = as_position(position).values()
    chosen = [np.flatnonzero(positions == number) for number in range(1, len(choices) + 1)]
    pieces = [(rows, choice.take(rows)) for rows, choice in zip(chosen, choices, strict=True) if len(rows)]
    return scatter(STRING, len(position), pieces)


@scalar(
    "field",
    takes(PRIMITIVE, PRIMITIVE, returns=INT, variadic=True, count_code=10014),
    example=("field('jam', 'tea', 'jam')", "2"),
)
def field(value: Column, *candidates: Column) -> Column:
    """The position of the first candidate that equals `value` and has its type, or 0."""
    positions = np.zeros(len(value), np.int32)
    for position, candidate in reversed(list(enumerate(candidates, 1))):
        if candidate.type.name == value.type.name != VOID.name:
            positions[Column(BOOLEAN, pc.equal(as_text(value).array, as_text(candidate).datum)).values()] = position
    return Column.from_numpy(INT, positions)


@scalar("quote", takes(PRIMITIVE_AS_TEXT, type_code=10014), example=('quote("it\'s")', r"'it\'s'"))
def quote(text: Column) -> Column:
    """`text` as a string literal: in single quotes, with a backslash before each one inside."""
    escaped, mark = pc.replace_substring(text.array, "'", r"\'"), fixed_text("'")
    return Column(STRING, pc.binary_join_element_wise(mark, escaped, mark, fixed_text("")))


def _repeat(text: Column, counts: Numbers) -> Column:
    counts = np.maximum(counts, 0, dtype=np.int64)
    check_text_size(float(np.dot(octet_length(text).values(), counts.astype(np.float64))))
    return Column(STRING, pc.binary_repeat(text.array, counts))


@scalar("repeat", method(TEXT_LIKE, INTEGER.or_null()), grows=True, example=("repeat('ab', 3)", "ababab"))
def repeat(text: Column, count: Column) -> Column:
    """`text`, `count` times over."""
    repeated = _repeat(text, count.values())
    if not count.has_nulls:
        return repeated
    return Column(STRING, pc.if_else(count.array.is_valid(), repeated.array, None))


@scalar("space", method(INTEGER.or_null()), grows=True, example=("concat('a', space(3), 'b')", "a   b"))
def space(count: Column) -> Column:
    """`count` spaces."""
    return repeat(Column.constant(STRING, " ", len(count)), count)


def _pad(text: Column, width: Column, fill: Column, on_left: bool) -> Column:
    if len(text) and width.bounds()[0] < 0:
        is_padded = both(text.valid(), character_length(fill).values() > 0)
        if (least := width.values()[is_padded].min(initial=0)) < 0:
            raise ExecutionError(f"String index out of range: {least}", hint="A width cannot be negative.")
    if len(text) and are_constant(width, fill) and (width.value or 0) > 0 and len(fill.value or "") == 1:
        check_text_size(len(text) * width.value * len(fill.value.encode()))
        pad = pc.utf8_lpad if on_left else pc.utf8_rpad
        fits = character_length(text).values().max() <= width.value
        return Column(STRING, pad((text if fits else left(text, width)).array, width.value, fill.value))
    fill_lengths = character_length(fill).values()
    missing = np.maximum(width.values() - character_length(text).values(), 0)
    enough = _repeat(fill, -(-missing // np.maximum(fill_lengths, 1)))
    padding = characters(enough, 0, missing, both(valid_in_all(width), fill_lengths > 0)).array
    kept = left(text, width).array
    return Column(STRING, joined(padding, kept) if on_left else joined(kept, padding))


@scalar("lpad", _PADDING, grows=True, example=("lpad('7', 3, '0')", "007"))
def left_pad(text: Column, width: Column, fill: Column) -> Column:
    """Pad `text` on the left to `width` characters, cutting it if it is longer."""
    return _pad(text, width, fill, on_left=True)


@scalar("rpad", _PADDING, grows=True, example=("rpad('a', 4, 'xy')", "axyx"))
def right_pad(text: Column, width: Column, fill: Column) -> Column:
    """Pad `text` on the right to `width` characters, cutting it if it is longer."""
    return _pad(text, width, fill, on_left=False)


def _character_code(call: CallSite) -> Signature:
    target = BIGINT if all(type_.is_integral for type_ in call.types) else DOUBLE
    return method(NUMBER_OR_TEXT.cast_to(target))(call)


@scalar("chr", _character_code, example=("chr(65)", "A"))
def character(code: Column) -> Column:
    """The Latin-1 character whose code is `code` modulo 256; the empty string for a negative code."""
    codes = code.values()
    shorts = (truncated(codes, np.int32) if code.type == DOUBLE else codes).astype(np.int16)  # as Hive casts it
    places = np.where((codes < 0) | (shorts < 0), _LATIN_1_SIZE, shorts % _LATIN_1_SIZE)
    if (valid := code.valid()) is not None:
        places[~valid] = -1
    choices = Column.of(STRING, [*map(chr, range(_LATIN_1_SIZE)), ""])
    return choices.take(Selection(places, nullable=valid is not None))
