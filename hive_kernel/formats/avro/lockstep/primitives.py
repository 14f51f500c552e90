"""Passing over and reading Avro's primitive values, at many places at once."""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np
import pyarrow as pa

from hive_kernel.columns.buffers import windows
from hive_kernel.columns.column import Numbers
from hive_kernel.columns.selection import Indices
from hive_kernel.datatypes import STRING, DecimalType
from hive_kernel.formats.avro.decoding import logical
from hive_kernel.formats.avro.lockstep.source import IrregularError, Source
from hive_kernel.formats.avro.schemas import Schema, type_of
from hive_kernel.formats.big_decimals import decimals_from_bytes
from hive_kernel.formats.binaries import decoded
from hive_kernel.formats.spans import Spans

_UNKNOWN = -1
WIDTHS = {"null": 0, "boolean": 1, "float": 4, "double": 8, "fixed": None}
_FIRST_BYTES = np.arange(256)


class Decoder(ABC):
    """For the values of one schema, which start at ascending places."""

    def __init__(self, schema: Schema, source: Source) -> None:
        self.schema, self.source = schema, source

    @abstractmethod
    def skip(self, at: Indices) -> Indices:
        """Where each ends."""

    @abstractmethod
    def read(self, at: Indices) -> pa.Array:
        """The array that `array_of` makes of them."""

    def sizes_by_first_byte(self) -> Numbers:
        """With -1 where that byte does not tell."""
        return np.full(len(_FIRST_BYTES), _UNKNOWN)


class Fixed(Decoder):
    @property
    def _width(self) -> int:
        return int(self.schema["size"] if (width := WIDTHS[self.schema["type"]]) is None else width)

    def skip(self, at: Indices) -> Indices:
        return at + self._width

    def read(self, at: Indices) -> pa.Array:
        kind = self.schema["type"]
        if kind == "null":
            return pa.nulls(len(at))
        if kind == "boolean":
            return pa.array(self.source.octets.take(at) != 0)
        if kind == "fixed":
            return _binaries(Spans(self.source.data, at, self.skip(at)), self.schema)
        return pa.array(windows(self.source.octets, f"<f{self._width}")[at])

    def sizes_by_first_byte(self) -> Numbers:
        return np.full(len(_FIRST_BYTES), self._width)


class Varint(Decoder):
    def skip(self, at: Indices) -> Indices:
        ends: Indices = at + self.source.varint_sizes(at)
        return ends

    def read(self, at: Indices) -> pa.Array:
        kind, numbers = self.schema["type"], pa.array(self.source.varints(at)[0])
        try:
            if kind == "enum":
                return pa.array(self.schema["symbols"], STRING.arrow).take(numbers)
            return logical(numbers.cast(pa.int32()) if kind == "int" else numbers, self.schema)
        except pa.ArrowInvalid:
            raise IrregularError from None


class Sized(Decoder):
    """Strings and bytes, which follow their length."""

    def skip(self, at: Indices) -> Indices:
        lengths, starts = self.source.lengths(at)
        return starts + lengths

    def read(self, at: Indices) -> pa.Array:
        lengths, starts = self.source.lengths(at)
        spans = Spans(self.source.data, starts, starts + lengths)
        return decoded(spans.to_array())[0].array if self.schema["type"] == "string" else _binaries(spans, self.schema)

    def sizes_by_first_byte(self) -> Numbers:
        return np.where(_FIRST_BYTES & 0x81, _UNKNOWN, 1 + _FIRST_BYTES // 2)


def _binaries(spans: Spans, schema: Schema) -> pa.Array:
    type_ = type_of(schema)
    return decimals_from_bytes(spans, type_.scale, type_).array if isinstance(type_, DecimalType) else spans.to_array()
