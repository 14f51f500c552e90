"""Making one string of several, and choosing among several."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.casts import as_text
from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import scatter
from hive_kernel.columns.java_regex import STRINGS
from hive_kernel.columns.nested import elements_of, lists_of
from hive_kernel.columns.printing import printed
from hive_kernel.columns.printing.pieces import fixed_text
from hive_kernel.datatypes import (
    BINARY,
    BOOLEAN,
    INT,
    MAX_CHAR_LENGTH,
    MAX_VARCHAR_LENGTH,
    STRING,
    VOID,
    ArrayType,
    BoundedText,
    DataType,
)
from hive_kernel.functions.parameters import POSITION, PRIMITIVE, PRIMITIVE_AS_TEXT, TEXT, Parameter, as_position, takes
from hive_kernel.functions.registry import scalar
from hive_kernel.functions.signatures import CallSite, Signature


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
    # A cast would spell a boolean in capitals.
    return Signature([BOOLEAN if type_ == BOOLEAN else STRING for type_ in types], returns)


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


@scalar("quote", takes(TEXT.or_null()), example=('quote("it\'s")', r"'it\'s'"))
def quote(text: Column) -> Column:
    """`text` as a string literal: in single quotes, with a backslash before each one inside."""
    escaped, mark = pc.replace_substring(text.array, "'", r"\'"), fixed_text("'")
    return Column(STRING, pc.binary_join_element_wise(mark, escaped, mark, fixed_text("")))
