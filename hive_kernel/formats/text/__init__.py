"""TEXTFILE: a row to a line, in whatever way the table's SerDe spells one."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

from hive_kernel.columns.column import Column
from hive_kernel.columns.combining import concatenate
from hive_kernel.context import Context
from hive_kernel.datatypes import STRING
from hive_kernel.errors import ExecutionError
from hive_kernel.formats.base import BLOCK_OFFSET, Batch, FileFormat, Layout, Piece, piece_count
from hive_kernel.formats.binaries import concatenated, contents_of
from hive_kernel.formats.chunks import in_chunks
from hive_kernel.formats.compression import codec_of_file, output_codec
from hive_kernel.formats.encodings import encoding_of, from_utf8, to_utf8
from hive_kernel.formats.failures import DamageError, reading
from hive_kernel.formats.misreads.files import not_text
from hive_kernel.formats.misreads.sample import Sample
from hive_kernel.formats.serdes.rows import row_serde_of
from hive_kernel.formats.spans import Spans
from hive_kernel.formats.text.lines import fewest_lines_at_an_end, lines_of, read_lines_between
from hive_kernel.memory.claims import claim
from hive_kernel.settings import Settings

PIECE_BYTES = 2**24
_BYTES_OF_SKIPPED = 2**20
_COPIES_TO_DECODE = 6


class TextFile(FileFormat):
    def pieces(self, path: Path, layout: Layout) -> Sequence[Piece]:
        size = path.stat().st_size
        is_wide = (encoding_of(layout) or "").startswith(("utf-16", "utf-32"))
        if size <= PIECE_BYTES or is_wide or codec_of_file(path):
            return [Piece(path)]
        count, skipped = piece_count(size, PIECE_BYTES), max(_skipped(layout))
        # A header must lie in the first piece, and a footer in the last.
        if skipped > 1 and fewest_lines_at_an_end(path, min(size // count, _BYTES_OF_SKIPPED)) <= skipped:
            return [Piece(path)]
        return [Piece(path, part) for part in pairwise(size * cut // count for cut in range(count + 1))]

    def read(self, piece: Piece, layout: Layout, names: Sequence[str], context: Context) -> Batch:
        offset, data, ends_file = _contents(piece)
        every_line = lines_of(to_utf8(data, encoding_of(layout)), starts_file=offset == 0)
        header, footer = _skipped(layout)
        header, footer = header * (offset == 0), footer * ends_file
        lines = every_line[header : max(len(every_line) - footer, 0)]
        serde = row_serde_of(layout)
        sample = Sample(piece.path, lines, every_line[:header], offset == 0, ends_file)
        misread = None
        if len(lines) and not serde.is_binary:
            misread = not_text(sample, layout) or serde.diagnose(sample, layout)
        with reading(piece.path, layout.storage.serde.rpartition(".")[2]):
            batch = _decoded(lines, layout, names, context)
        if misread:
            batch = Batch(batch.columns, batch.length, (misread,))
        return batch.with_offsets(lines.starts + offset) if BLOCK_OFFSET in names else batch

    def write(self, stream: BinaryIO, layout: Layout, columns: Sequence[Column], context: Context) -> None:
        codec, parts = output_codec(context.settings), _file_parts(layout, columns, context)
        if encoding := encoding_of(layout):
            parts = from_utf8(parts, encoding, context)
        stream.writelines([codec.compress(_whole(parts))] if codec else parts)

    def suffix(self, layout: Layout, settings: Settings) -> str:
        codec = output_codec(settings)
        return codec.suffix if codec else ""


def encode_lines(layout: Layout, columns: Sequence[Column], context: Context) -> bytes:
    """A line for each row, as TRANSFORM feeds them to a script."""
    return _whole(_encoded(layout, columns, context))


def _whole(parts: Iterable[bytes | memoryview]) -> bytes:
    held = list(parts)
    with claim(2 * sum(map(len, held))):  # Whoever wants them whole makes another copy.
        return b"".join(held)


def decode_lines(data: bytes, layout: Layout, context: Context) -> Batch:
    """A row for each line, as TRANSFORM reads what a script prints."""
    try:
        return _decoded(lines_of(data), layout, layout.names, context)
    except DamageError as error:
        raise ExecutionError(f"Cannot read the script's output: {error}", hint=error.hint) from None


def _decoded(lines: Spans, layout: Layout, names: Sequence[str], context: Context) -> Batch:
    """A compressed file cannot be read in pieces, but it can be decoded in them."""

    def decode(some: Spans) -> Batch:
        with claim(_COPIES_TO_DECODE * len(some.data)):
            return row_serde_of(layout).decode(some, layout, names, context)

    if len(lines.data) <= 2 * PIECE_BYTES or not len(lines):
        return decode(lines)
    batches = list(map(decode, lines.in_runs(PIECE_BYTES)))
    columns = {name: concatenate([batch.columns[name] for batch in batches]) for name in batches[0].columns}
    return Batch(columns, len(lines), tuple(notice for batch in batches for notice in batch.notices))


def _contents(piece: Piece) -> tuple[int, bytes, bool]:
    """Where a piece's lines start, their bytes, and whether they are the file's last."""
    if isinstance(piece.part, tuple):
        with piece.path.open("rb") as stream:
            return *read_lines_between(stream, *piece.part), not stream.read(1)
    if (codec := codec_of_file(piece.path)) is None:
        return 0, piece.path.read_bytes(), True
    with claim(piece.path.stat().st_size), reading(piece.path, f"a {codec.suffix} file"):
        return 0, codec.decompress(piece.path.read_bytes()), True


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
    """The rows, between as many other lines as reading will skip, so that it skips no row."""
    header, footer = _skipped(layout) if columns and len(columns[0]) else (0, 0)
    if header:
        titles = Layout(layout.names, [STRING] * len(columns), layout.storage, layout.properties)
        yield from _encoded(titles, [Column.of(STRING, [name]) for name in layout.names], context)
        yield b"\n" * (header - 1)
    yield from _encoded(layout, columns, context)
    yield b"\n" * footer


def _encoded(layout: Layout, columns: Sequence[Column], context: Context) -> Iterator[memoryview]:
    serde = row_serde_of(layout)

    def lines(chunk: Sequence[Column]) -> memoryview:
        return contents_of(concatenated(serde.encode(layout, chunk, context), b"\n"))

    return in_chunks(lines, columns)
