"""Finding numbers in text: at fixed places, as most dates come; in turn; or, slowest, by a pattern."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.columns.buffers import Bytes, by_place, bytes_of
from hive_kernel.columns.column import Column, Numbers
from hive_kernel.columns.selection import Mask

ZERO = np.uint8(ord("0"))


class Grid:
    """The first bytes of each row: `places[i]` holds every row's byte `i`, or zero where it has none."""

    def __init__(self, text: Column, width: int) -> None:
        data, offsets = bytes_of(text.array)
        self.lengths = np.diff(offsets)
        self.longest = int(self.lengths.max(initial=0))
        self.places = by_place(data, offsets, width)

    def read(self, layout: Sequence[int | bytes], start: int = 0) -> tuple[list[Numbers], Mask]:
        """The numbers in a layout of digit counts and exact text, and the rows that follow it."""
        numbers, fits = [], np.ones(len(self.lengths), np.bool_)
        for part in layout:
            if isinstance(part, bytes):
                for place, byte in enumerate(part, start):
                    fits &= self.places[place] == byte
                start += len(part)
            else:
                digits = self.places[start : start + part] - ZERO
                fits &= digits.max(axis=0) < 10
                numbers.append(number_of(digits))
                start += part
        return numbers, fits

    def choice(self, words: Sequence[str], start: int) -> Numbers:
        """Which of these equally long words each row has at a place, counted from 1; zero for none."""
        chosen = np.zeros(len(self.lengths), np.int16)
        for number, word in enumerate(words, 1):
            chosen += self.read([word.encode()], start)[1] * np.int16(number)
        return chosen


class Cursor:
    """A place in each row, for numbers whose widths vary. `fits` has the rows that held all that was read."""

    def __init__(self, text: Column) -> None:
        data, offsets = bytes_of(text.array)
        self._data = data if len(data) else np.zeros(1, np.uint8)
        self._at, self._ends = offsets[:-1].copy(), offsets[1:]
        self.fits = np.ones(len(text), np.bool_)

    @property
    def is_at_end(self) -> Mask:
        return np.asarray(self._at == self._ends)

    def read(self, layout: Sequence[int | bytes]) -> list[Numbers]:
        """As `Grid.read`, but a count is the most digits that a number has. No digit may follow one."""
        numbers = []
        for part in layout:
            if isinstance(part, int):
                numbers.append(self._number(part))
                continue
            for byte in part:
                self.fits &= (self._data.take(self._at, mode="clip") == byte) & (self._at < self._ends)
                self._at += 1
        return numbers

    def _number(self, most: int) -> Numbers:
        number = np.zeros(len(self._at), np.int16)
        for place in range(most + 1):
            digit = self._data.take(self._at, mode="clip") - ZERO
            is_digit = (digit < 10) & (self._at < self._ends)
            if place in (0, most):
                self.fits &= ~is_digit if place else is_digit
            if place < most:
                number += (number * 9 + digit) * is_digit
                self._at += is_digit
        return number


def number_of(digits: Bytes) -> Numbers:
    """Rows of up to nine digits, the most significant first, as numbers."""
    number: Numbers = digits[0].astype(np.int16 if len(digits) <= 4 else np.int32)
    for digit in digits[1:]:
        number *= 10
        number += digit
    return number


def captured(text: Column, pattern: str) -> tuple[dict[str, pa.Array], Mask]:
    """What each named group of an RE2 pattern matched, and the rows that have a match."""
    matches = pc.extract_regex(text.array, pattern)
    groups = {field.name: matches.field(field.name) for field in matches.type}
    return groups, matches.is_valid().to_numpy(zero_copy_only=False)


def integers(texts: pa.Array) -> Numbers:
    """Captured integers, with zero for a group that matched nothing."""
    present = pc.ascii_lpad(pc.ascii_ltrim(texts, "+ \t"), 1, "0")
    numbers: Numbers = present.cast(pa.int64()).fill_null(0).to_numpy()
    return numbers


def nanoseconds(fractions: pa.Array) -> Numbers:
    """The digits after a point, of which nine count."""
    return integers(pc.utf8_slice_codeunits(pc.ascii_rpad(fractions, 9, "0"), 0, 9))
