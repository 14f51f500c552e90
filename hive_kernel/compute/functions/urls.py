"""Parsing URLs as `java.net.URL` does, for a whole column at once."""

from __future__ import annotations

import re

import numpy as np
import pyarrow.compute as pc

from hive_kernel.compute.casts.parsing import JAVA_BLANKS
from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.mapping import per_option
from hive_kernel.compute.columns.selection import Indices, Mask, both
from hive_kernel.compute.columns.text_bytes import TextBytes, joined
from hive_kernel.compute.functions.registry import Generated, scalar, table
from hive_kernel.compute.functions.signatures import TEXT_LIKE, method, string_tuple
from hive_kernel.compute.java import regex
from hive_kernel.core.datatypes import BOOLEAN, STRING
from hive_kernel.core.lazy import lazy

_HOST_AND_PORT = r"(\[[0-9a-f:.]+(%[^\]/?#@]+)?\]|[^\[:/?#@][^:/?#@]*)?(:(\+?0*[0-9]{1,9}|-0*[01])?)?"
_AUTHORITY = rf"([^/?#@]*@)?{_HOST_AND_PORT}|[^/?#@]*@[^/?#@]*@[^/?#]*"
# Java knows only these schemes: hdfs://host/path is not a URL to it.
_URL = rf"(?is)^(https?|ftp|file):(//({_AUTHORITY})([/?#]|$)|/?([^/]|$))|^mailto:[^?#]|^jar:.*!/"


class _Urls:
    """The bytes at which each URL's parts start: scheme://user@host:port/path?query#ref."""

    def __init__(self, text: Column) -> None:
        array = pc.ascii_trim(text.array, JAVA_BLANKS)
        if pc.any(pc.starts_with(array, "u")).as_py() or pc.any(pc.starts_with(array, "U")).as_py():
            array = pc.replace_substring_regex(array, "(?i)^url:", "")
        self._valid = Column(BOOLEAN, pc.match_substring_regex(array, _URL)).values()
        self._source = TextBytes(Column(STRING, array))

    def part(self, name: str) -> Column:
        source = self._source
        match name:
            case "PROTOCOL":
                return Column(STRING, pc.ascii_lower(self._between(source.starts, self._colon).array))
            case "AUTHORITY":
                return self._between(self._authority, self._path, self._has_authority)
            case "USERINFO":
                return self._between(self._authority, self._at, (self._at < self._path) & ~self._has_two_ats)
            case "HOST":
                return self._host()
            case "PATH":
                return self._between(self._path, self._query)
            case "FILE":
                return self._between(self._path, self._ref)
            case "QUERY":
                return self._between(self._query + 1, self._ref, self._query < self._ref)
            case "REF":
                return self._between(self._ref + 1, source.ends, self._ref < source.ends)
        return Column.constant(STRING, None, len(self._valid))

    def parameter(self, key: str) -> Column:
        """As in Hive, the key is a regular expression."""
        query = self.part("QUERY")
        if not re.fullmatch(r"[\w-]+", key):
            return regex.search(query, f"(&|^){key}=([^&]*)", 2)
        source, needle = TextBytes(Column(STRING, joined("&", query.array))), f"&{key}=".encode()
        found = source.first(needle)
        starts = np.minimum(found + len(needle), source.ends)
        return source.cut(starts, source.first(b"&", starts), found < source.ends)

    def _between(self, starts: Indices, ends: Indices, present: Mask | None = None) -> Column:
        return self._source.cut(np.minimum(starts, ends), ends, both(self._valid, present))

    def _next(self, separator: bytes, start: Indices, limit: Indices) -> Indices:
        found: Indices = np.minimum(self._source.occurrences(separator).next(start), limit)
        return found

    def _has(self, text: bytes, positions: Indices) -> Mask:
        found = positions + len(text) <= self._source.ends
        for distance, byte in enumerate(text if found.any() else b""):
            found &= self._source.data.take(positions + distance, mode="clip") == byte
        return found

    @lazy
    def _ref(self) -> Indices:
        return self._source.first(b"#")

    @lazy
    def _query(self) -> Indices:
        return self._next(b"?", self._source.starts, self._ref)

    @lazy
    def _colon(self) -> Indices:
        return self._next(b":", self._source.starts, self._query)

    @lazy
    def _has_authority(self) -> Mask:
        is_mail: Mask = self._colon - self._source.starts == len("mailto")
        return self._has(b"://", self._colon) & ~self._has(b"//", self._colon + 3) & ~is_mail

    @lazy
    def _authority(self) -> Indices:
        return np.minimum(self._colon + 1 + 2 * self._has_authority, self._query)

    @lazy
    def _path(self) -> Indices:
        return np.where(self._has_authority, self._next(b"/", self._authority, self._query), self._authority)

    @lazy
    def _at(self) -> Indices:
        return self._next(b"@", self._authority, self._path)

    @lazy
    def _has_two_ats(self) -> Mask:
        return self._next(b"@", self._at + 1, self._path) < self._path

    def _host(self) -> Column:
        starts = np.where(self._at < self._path, self._at + 1, self._authority)
        is_address = self._has(b"[", starts)
        after_colons = (
            np.where(is_address, self._next(b"]", starts, self._path), starts) if is_address.any() else starts
        )
        return self._between(starts, np.where(self._has_two_ats, starts, self._next(b":", after_colons, self._path)))


@scalar(
    "parse_url",
    method(TEXT_LIKE, TEXT_LIKE, TEXT_LIKE, least=2),
    example=("parse_url('https://shop.example/tea?size=2', 'QUERY', 'size')", "2"),
)
def parse_url(url: Column, part: Column, key: Column | None = None) -> Column:
    """A URL's PROTOCOL, HOST, PATH, QUERY, REF, FILE, AUTHORITY or USERINFO; or one `key` of its QUERY."""
    if key is None:
        return per_option(lambda urls, name: _Urls(urls).part(name), STRING, url, part)

    def parameter(urls: Column, name: str, its_key: str) -> Column:
        return _Urls(urls).parameter(its_key) if name == "QUERY" else Column.constant(STRING, None, len(urls))

    return per_option(parameter, STRING, url, part, key)


@table(
    "parse_url_tuple",
    string_tuple,
    usage="parse_url_tuple(url, part, ...)",
    example=("SELECT parse_url_tuple('https://shop.example/tea?size=2', 'PATH', 'QUERY:size')", "/tea\t2"),
)
def parse_url_tuple(url: Column, *parts: Column) -> Generated:
    """One row with a column for each part that `parse_url` knows. `QUERY:key` is one key of the query."""
    whole = _Urls(url)

    def part(urls: Column, name: str) -> Column:
        parsed = whole if urls is url else _Urls(urls)
        return parsed.parameter(name.removeprefix("QUERY:")) if name.startswith("QUERY:") else parsed.part(name)

    return Generated(np.arange(len(url)), [per_option(part, STRING, url, name) for name in parts])
