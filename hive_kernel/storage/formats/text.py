"""TEXTFILE: one row per line, encoded by the table's SerDe.

A line ends at LF, CRLF or CR, and the last needs no line end.
"""

from __future__ import annotations

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from io import SEEK_END, BytesIO
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hive_kernel.compute.columns.byte_bitmap import ByteBitmap
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.combining import concatenate
from hive_kernel.core.context import Context
from hive_kernel.core.datatypes import STRING
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.memory import reserve
from hive_kernel.core.notices import Notice
from hive_kernel.core.settings import Settings
from hive_kernel.storage.formats.arrays import concatenated, contents_of
from hive_kernel.storage.formats.base import (
    BLOCK_OFFSET,
    Decoded,
    FileFormat,
    Layout,
    Split,
    drained,
    encode_in_batches,
    split_count,
)
from hive_kernel.storage.formats.compressed_text import CompressedSplit, compressed_splits
from hive_kernel.storage.formats.compression import codec_of_file, output_codec
from hive_kernel.storage.formats.encodings import encoding_of, from_utf8, to_utf8
from hive_kernel.storage.formats.errors import DamageError, reading
from hive_kernel.storage.formats.misreads import Misread, Sample
from hive_kernel.storage.formats.misreads.files import not_text
from hive_kernel.storage.formats.misreads.lines import skipped_rows
from hive_kernel.storage.formats.serdes import row_serde_of
from hive_kernel.storage.formats.spans import Spans

_LF, _CR = ord("\n"), ord("\r")

SPLIT_BYTES = 2**24
_MAX_SKIPPED_BYTES = 2**20
_COPIES_TO_DECODE = 6
SAMPLE_BYTES = 2**15


class TextFile(FileFormat):
    def splits(self, path: Path, layout: Layout) -> Sequence[Split]:
        size = path.stat().st_size
        is_wide = (encoding_of(layout) or "").startswith(("utf-16", "utf-32"))
        if not is_wide and (codec := codec_of_file(path)):
            return compressed_splits(path, codec, SPLIT_BYTES, *_skipped(layout))
        if size <= SPLIT_BYTES or is_wide:
            return [Split(path)]
        count, skipped = split_count(size, SPLIT_BYTES), max(_skipped(layout))
        # A header must be in the first split, and a footer in the last.
        if skipped > 1 and _fewest_lines_at_an_end(path, min(size // count, _MAX_SKIPPED_BYTES)) <= skipped:
            return [Split(path)]
        return [Split(path, part) for part in pairwise(size * cut // count for cut in range(count + 1))]

    def read(self, split: Split, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
        return _read(split.path, *_contents(split), layout, names, context)

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        codec, parts = output_codec(context.settings), _file_parts(layout, columns, context)
        if encoding := encoding_of(layout):
            parts = from_utf8(parts, encoding, context)
        stream.writelines([codec.compress(_join(parts))] if codec else parts)

    def join(self, stream: BinaryIO, pieces: Sequence[Path], layout: Layout, context: Context) -> None:
        """Compressed streams may follow one another. Only the first piece keeps its header, and the last its footer."""
        codec, (header, footer) = output_codec(context.settings), _margins(layout, context)
        if encoding := encoding_of(layout):
            header, footer = from_utf8([header, footer], encoding, context)  # The first has any byte order mark.
        for number, data in enumerate(map(drained, pieces), 1):
            if not (header or footer):
                stream.write(data)
                continue
            text = codec.decompress(data) if codec else data
            text = text[len(header) * (number > 1) : len(text) - len(footer) * (number < len(pieces))]
            stream.write(codec.compress(text) if codec else text)

    def follows_time_rule(self, layout: Layout) -> bool:
        return False

    def suffix(self, layout: Layout, settings: Settings) -> str:
        codec = output_codec(settings)
        return codec.suffix if codec else ""


def lines_of(data: bytes, *, starts_file: bool = False) -> Spans:
    octets = np.frombuffer(data, np.uint8)
    ends = breaks = ByteBitmap.of(b"\n", octets).positions
    if _CR in data:
        returns = ByteBitmap.of(b"\r", octets).positions
        if len(alone := returns[octets.take(returns + 1, mode="clip") != _LF]):
            breaks = np.sort(np.concatenate([breaks, alone]))
        ends = breaks - ((octets[breaks] == _LF) & (octets.take(breaks - 1, mode="clip") == _CR))
    first = len(BOM_UTF8) if starts_file and data.startswith(BOM_UTF8) else 0
    starts = np.concatenate([[first], breaks + 1])
    if starts[-1] == len(data):
        return Spans(data, starts[:-1], ends)
    return Spans(data, starts, np.append(ends, len(data)))


def read_sample(path: Path, layout: Layout, context: Context) -> Decoded:
    """Every column of a file's first and last lines, or of those of its first split if it is compressed."""
    first = _contents(TextFile().splits(path, layout)[0]) if codec_of_file(path) else None
    with BytesIO(first[1]) if first else path.open("rb") as stream:
        size = stream.seek(0, SEEK_END)
        head = min(size, SAMPLE_BYTES)
        parts = (0, head), (max(head, size - SAMPLE_BYTES), size)
        data = b"".join(_read_lines_between(stream, *part)[1] for part in parts)
    batch = _read(path, 0, data, first[2] if first else True, layout, layout.names, context)
    return replace(batch, notices=(*batch.notices, *context.replaced_bytes))


def encode_lines(layout: Layout, columns: Sequence[Column], context: Context) -> bytes:
    """A line for each row, as TRANSFORM feeds them to a script."""
    return _join(_encode(layout, columns, context))


def line_readers(path: Path) -> list[Callable[[], bytes]]:
    """For each split of a file of plain text, a function that reads its lines."""

    def read(start: int) -> bytes:
        with path.open("rb") as stream:
            return _read_lines_between(stream, start, min(start + SPLIT_BYTES, size))[1]

    size = path.stat().st_size
    return [partial(read, start) for start in range(0, size or 1, SPLIT_BYTES)]


def decode_lines(data: bytes, layout: Layout, context: Context) -> Decoded:
    """A row for each line, as TRANSFORM reads what a script prints."""
    try:
        batch = _decode_in_batches(lines_of(data), layout, layout.names, context)
    except DamageError as error:
        raise ExecutionError(f"Cannot read the script's output: {error}", hint=error.hint) from None
    if any(isinstance(each, Misread) and each.replaces_bytes for each in batch.notices):
        context.replaced_bytes.append(Notice("The script printed text that is not UTF-8. Make it print UTF-8."))
    return batch


def _read_lines_between(stream: BinaryIO, start: int, stop: int) -> tuple[int, bytes]:
    """The whole lines that start in this range of bytes, and where the first of them starts."""
    start, stop = _next_line(stream, start), _next_line(stream, stop)
    stream.seek(start)
    return start, stream.read(stop - start)


def _fewest_lines_at_an_end(path: Path, size: int) -> int:
    """The smaller of the line counts in a file's first `size` bytes and in its last."""
    with path.open("rb") as stream:
        first = stream.read(size).count(b"\n")
        stream.seek(-size, SEEK_END)
        return min(first, stream.read().count(b"\n"))


def _next_line(stream: BinaryIO, offset: int) -> int:
    if offset == 0:
        return 0
    return stream.seek(offset - 1) + len(stream.readline())


def _read(
    path: Path, offset: int, data: bytes, ends_file: bool, layout: Layout, names: Sequence[str], context: Context
) -> Decoded:
    every_line = lines_of(to_utf8(data, layout, context), starts_file=offset == 0)
    header, footer = _skipped(layout)
    header, footer = header * (offset == 0), footer * ends_file
    end = max(len(every_line) - footer, header)
    lines, serde = every_line[header:end], row_serde_of(layout)
    sample = Sample(path, lines, every_line[:header], every_line[end:], offset == 0, ends_file)
    foreign = misread = None
    if len(lines) and not serde.is_binary:
        misread = (foreign := not_text(sample, layout)) or serde.diagnose(sample, layout)
    if (header or footer) and not misread:
        misread = skipped_rows(sample, layout, lambda line: serde.cells(line, layout))
    with reading(path, layout.storage.serde.rpartition(".")[2]):
        batch = _decode_in_batches(lines, layout, names, context)
    if sample.was_written_by_hive:  # A row of empty strings was inserted as such.
        notices = (each for each in batch.notices if not (isinstance(each, Misread) and each.is_about_blank_lines))
        batch = replace(batch, notices=tuple(notices))
    if misread:
        # It says more than any notice about values, except that bytes were replaced.
        garbled = tuple(each for each in batch.notices if isinstance(each, Misread) and each.replaces_bytes)
        misread = replace(misread, is_about_rows=True, replaces_bytes=bool(foreign and garbled))
        batch = Decoded(batch.columns, batch.length, (misread,) if foreign else (misread, *garbled))
    return batch.with_offsets(lines.starts + offset) if BLOCK_OFFSET in names else batch


def _join(parts: Iterable[bytes | memoryview]) -> bytes:
    pending = list(parts)
    with reserve(2 * sum(map(len, pending))):  # The caller makes another copy.
        return b"".join(pending)


def _decode_in_batches(lines: Spans, layout: Layout, names: Sequence[str], context: Context) -> Decoded:
    """For a split that is much longer than most, as that of a file in UTF-16 is."""

    def decode(batch_lines: Spans) -> Decoded:
        with reserve(_COPIES_TO_DECODE * len(batch_lines.data)):
            return row_serde_of(layout).decode(batch_lines, layout, names, context)

    if len(lines.data) <= 2 * SPLIT_BYTES or not len(lines):
        return decode(lines)
    batches = list(map(decode, lines.in_runs(SPLIT_BYTES)))
    columns = {name: concatenate([batch.columns[name] for batch in batches]) for name in batches[0].columns}
    return Decoded(columns, len(lines), tuple(notice for batch in batches for notice in batch.notices))


def _contents(split: Split) -> tuple[int, bytes, bool]:
    """Where a split's lines start, their bytes, and whether they are the file's last."""
    if isinstance(split, CompressedSplit):
        return split.cursor.read(split.number)
    if isinstance(split.part, tuple):
        with split.path.open("rb") as stream:
            return *_read_lines_between(stream, *split.part), not stream.read(1)
    if (codec := codec_of_file(split.path)) is None:
        return 0, split.path.read_bytes(), True
    with reserve(split.path.stat().st_size), reading(split.path, f"a {codec.suffix} file"):
        return 0, codec.decompress(split.path.read_bytes()), True


def _skipped(layout: Layout) -> tuple[int, int]:
    """How many lines of each file are its header, and how many its footer."""
    counts = []
    for name in "skip.header.line.count", "skip.footer.line.count":
        value = layout.options.get(name, "0")
        try:
            counts.append(max(int(value), 0))
        except ValueError:
            message = f'java.io.IOException: NumberFormatException: For input string: "{value}"'
            raise ExecutionError(message, hint=f"The table's property {name} takes a number of lines.") from None
    return counts[0], counts[1]


def _file_parts(layout: Layout, columns: Sequence[Column], context: Context) -> Iterator[bytes | memoryview]:
    if columns and len(columns[0]):
        header, footer = _margins(layout, context)
        yield header
        yield from _encode(layout, columns, context)
        yield footer


def _margins(layout: Layout, context: Context) -> tuple[bytes, bytes]:
    """As many header and footer lines as reading will skip, so that it skips no row."""
    header, footer = _skipped(layout)
    if not header:
        return b"", b"\n" * footer
    titles = Layout(layout.names, [STRING] * len(layout.names), layout.storage, layout.properties)
    line = encode_lines(titles, [Column.of(STRING, [name]) for name in layout.names], context)
    return line + b"\n" * (header - 1), b"\n" * footer


def _encode(layout: Layout, columns: Sequence[Column], context: Context) -> Iterator[memoryview]:
    serde = row_serde_of(layout)

    def lines(batch_columns: Sequence[Column]) -> memoryview:
        return contents_of(concatenated(serde.encode(layout, batch_columns, context), b"\n"))

    return encode_in_batches(lines, columns)
