"""The SerDe property serialization.encoding."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator
from dataclasses import replace

from hive_kernel.core.context import Context
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.errors import refused
from hive_kernel.storage.formats.misreads import misread


def encoding_of(layout: Layout) -> str | None:
    """Python's name for the table's encoding, or None where that is UTF-8."""
    if (name := layout.options.get("serialization.encoding")) is None:
        return None
    try:
        "a".encode(name)  # This refuses codecs such as base64 too, which `lookup` knows.
    except (LookupError, ValueError):
        hint = "Common encodings are UTF-8, GBK, GB18030, Big5, Shift_JIS, ISO-8859-1 and windows-1252."
        raise refused(f"java.nio.charset.UnsupportedCharsetException: {name}", hint) from None
    encoding = codecs.lookup(name).name
    return None if encoding == "utf-8" else encoding


def to_utf8(data: bytes, layout: Layout, context: Context) -> bytes:
    if (encoding := encoding_of(layout)) is None:
        return data
    try:
        return data.decode(encoding).encode(errors="replace")
    except UnicodeDecodeError as error:
        text = (
            f"{layout.table} holds bytes that are not {encoding} text ({data[error.start : error.end].hex(' ').upper()}"
            " in hex), so different values can count as one. Set serialization.encoding to the one that its files have."
        )
        context.replaced_bytes.append(replace(misread(layout, "encoding", text), replaces_bytes=True))
        return data.decode(encoding, "replace").encode(errors="replace")


def from_utf8(parts: Iterable[bytes | memoryview], encoding: str, context: Context) -> Iterator[bytes]:
    """The parts of one text, so only the first may start with a byte order mark."""
    encoder = codecs.getincrementalencoder(encoding)("replace")
    for part in parts:
        text = str(part, errors="replace")
        try:
            text.encode(encoding)
        except UnicodeEncodeError as error:
            context.notify(f"The table's encoding, {encoding}, has no {text[error.start]!r}: it is stored as '?'.")
        yield encoder.encode(text)
