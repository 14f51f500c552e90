"""Files in a text table that are not UTF-8 text: another format, a spreadsheet, another encoding."""

from __future__ import annotations

import re
import shlex
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from hive_kernel.compute.columns.column import Column
from hive_kernel.core.context import Context
from hive_kernel.storage.formats.arrays import decoded
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.errors import stored_as
from hive_kernel.storage.formats.misreads import Alteration, Misread, Sample, misread, shown
from hive_kernel.storage.formats.storage import RCFILE

_SAVE_AS_CSV = "Save it as CSV (UTF-8) and load that."
_FOREIGN = {
    rb"PK\x03\x04": f"a spreadsheet or a zip archive. {_SAVE_AS_CSV}",
    rb"\xd0\xcf\x11\xe0": f"an Excel 97 workbook. {_SAVE_AS_CSV}",
    rb"\x1f\x8b\x08": "gzip, which Hive unpacks only if the name ends in .gz. Rename it and load it again.",
    rb"BZh\d1AY&SY": "bzip2, which Hive unpacks only if the name ends in .bz2. Rename it and load it again.",
    rb"\xfd7zXZ|7z\xbc\xaf|Rar!\x1a": "an archive that Hive cannot open. Unpack it and load what it holds.",
}
_FOREIGN_SIGNATURE = re.compile(b"|".join(b"(%b)" % signature for signature in _FOREIGN))
_HEAD_BYTES = 64


def not_text(sample: Sample, layout: Layout) -> Misread | None:
    if not sample.starts_file:
        return None
    head, name = sample.lines.data[:_HEAD_BYTES], sample.path.name
    if found := stored_as(head):
        text = f"{name} is in the {found} format, but the table reads it as text."
        return misread(layout, "format", text, Alteration({}, file_format=found))
    if foreign := _FOREIGN_SIGNATURE.match(head):
        what = next(what for what, found in zip(_FOREIGN.values(), foreign.groups(), strict=True) if found)
        if what.endswith(_SAVE_AS_CSV):
            what += f" A spreadsheet also becomes a new table with {import_command(sample, layout)}"
        return misread(layout, "format", f"{name} is read as text, but it is {what}")
    if encoding := _utf16(head):
        text = f"{name} is UTF-16 text, which Hive garbles. Save it as UTF-8 for a cluster; here this will do:"
        return misread(layout, "encoding", text, Alteration({"serialization.encoding": encoding}))
    return None


def import_command(sample: Sample, layout: Layout) -> str:
    """The line that imports a table's file into a table beside it."""
    path = sample.path.relative_to(Path.cwd()) if sample.path.is_relative_to(Path.cwd()) else sample.path
    return f"%import_file {shlex.quote(path.as_posix())} --table {layout.table or 'file'}_imported"


def not_utf8(raw: pa.Array, layout: Layout, name: str) -> Misread:
    """For large binaries of which one is not UTF-8. The encoding is a guess, so the notice shows the result."""
    value = _first_not_utf8(raw)
    encoding = "GBK" if _looks_chinese(value) else "windows-1252"
    text = (
        f"{name} is read from text that is not UTF-8, such as {shown(value)}, so different values can count as one. "
        f"In {encoding} that reads {shown(value.decode(encoding, 'replace'))}; name the file's encoding."
    )
    follows_encoding = layout.storage.input_format != RCFILE.input_format
    fix = Alteration({"serialization.encoding": encoding}) if follows_encoding else None
    return replace(misread(layout, "encoding", text, fix), replaces_bytes=True)


def stored_not_utf8(value: bytes) -> Misread:
    """For the formats that have no encoding to name."""
    text = (
        f"A stored string, {shown(value)}, is not UTF-8, so different values can count as one. "
        "Its bytes are kept in a column that is declared BINARY, which decode() reads in any encoding."
    )
    return Misread(text, topic="strings that are not UTF-8", replaces_bytes=True)


def stored_text(raw: pa.Array, context: Context) -> Column:
    """Large binaries of a binary format as a STRING column."""
    text, is_garbled = decoded(raw)
    if is_garbled:
        context.replaced_bytes.append(stored_not_utf8(_first_not_utf8(raw)))
    return text


def _first_not_utf8(raw: pa.Array) -> bytes:
    values: list[bytes] = raw.drop_null().to_pylist()
    return next(value for value in values if not value.isascii() and value.decode(errors="ignore").encode() != value)


def _utf16(head: bytes) -> str | None:
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return "UTF-16"
    for encoding, high, low in ("UTF-16LE", head[1::2], head[::2]), ("UTF-16BE", head[::2], head[1::2]):
        if len(high) >= 4 and not any(high) and all(low):
            return encoding
    return None


def _looks_chinese(value: bytes) -> bool:
    """Common Chinese characters are two high bytes, where an accented letter is one among plain ones."""
    return 0 < sum(byte >= 0x80 for byte in value) <= 3 * len(re.findall(rb"[\xa1-\xf7][\xa1-\xfe]", value))
