"""An LRU cache of decoded columns, with a memory budget. Query results are never cached."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from hive_kernel.compute.columns.column import Column
from hive_kernel.core.memory import ALWAYS_AFFORDABLE, evictable, memory_limit
from hive_kernel.core.notices import Notice
from hive_kernel.storage.formats.base import Decoded, Layout, Split
from hive_kernel.storage.formats.misreads import Misread
from hive_kernel.storage.formats.stripes import StripeStatistics
from hive_kernel.storage.warehouse.files import DataFile

_MEMORY_DIVISOR = 4
_OVERHEAD_BYTES = 1000  # bytes that an entry or a column costs besides its values
_MIN_BYTES_TO_FREE = 1 << 20
_MAX_COMPARED_BYTES = 1 << 16

SplitKey = tuple[int, tuple[int, ...]]  # its number in the file, and those of its stripes that are read


@dataclass
class CachedSplit:
    length: int
    columns: dict[str, Column] = field(default_factory=dict)
    # Each notice, with the columns whose reading gave it; none where any reading does.
    notices: dict[Notice, set[str]] = field(default_factory=dict)


@dataclass(eq=False)
class CachedFile:
    key: Hashable
    file: DataFile
    layout: Layout
    splits: Sequence[Split]
    # The file's bytes, kept while it is too new for its version alone to show a change.
    contents: bytes | None = None
    decoded: dict[SplitKey, CachedSplit] = field(default_factory=dict)
    statistics: dict[tuple[str, ...], Sequence[StripeStatistics]] = field(default_factory=dict)  # by their columns
    size: int = _OVERHEAD_BYTES
    statement: int = 0  # the last that used it
    definition: tuple[object, object] = (None, None)  # the table and partition last found to have this layout

    def matches(self, file: DataFile) -> bool:
        return self.file.version == file.version and (self.contents is None or self.contents == file.contents())


class ColumnCache:
    """Evicts the least recently used files, but never one that the running statement has used.

    A statement that wants more than the whole budget evicts nothing: it keeps what fits in the free space and streams
    the rest, so that a second run finds both the other tables and its own first splits.
    """

    def __init__(self) -> None:
        self.budget: int | None = None  # in bytes; by default a share of the memory
        self.size = 0
        self._files: OrderedDict[Hashable, CachedFile] = OrderedDict()
        self._lock = threading.Lock()
        self._statement = 0
        self._wanted = 0
        evictable.add(self)

    def begin_statement(self) -> None:
        self._statement += 1
        self._wanted = 0

    def find(self, key: Hashable, file: DataFile, share: float) -> CachedFile | None:
        """The entry for this version of a file, of which the statement is going to read this share."""
        with self._lock:
            self._wanted += int(file.size * share)
            if (entry := self._files.get(key)) is None:
                return None
            if not entry.matches(file):
                self._evict(entry)
                return None
            if file.is_settled:
                entry.contents = None
            entry.statement = self._statement
            self._files.move_to_end(key)
            return entry

    def add(self, key: Hashable, file: DataFile, layout: Layout, splits: Sequence[Split]) -> CachedFile:
        contents = None if file.is_settled or file.size > _MAX_COMPARED_BYTES else file.contents()
        entry = CachedFile(key, file, layout, splits, contents, statement=self._statement)
        entry.size += len(contents or b"")
        with self._lock:
            if outdated := self._files.get(key):
                self._evict(outdated)
            if (file.is_settled or contents is not None) and self._make_space(entry.size):
                self._files[key] = entry
                self.size += entry.size
        return entry

    def recall(
        self, entry: CachedFile, key: SplitKey, names: Sequence[str]
    ) -> tuple[CachedSplit | None, tuple[Notice, ...]]:
        """The cached columns of a split, with the notices that reading these columns gave."""
        split = entry.decoded.get(key)
        if split is None or not split.notices:
            return split, ()
        with self._lock:
            return split, tuple(each for each, read in split.notices.items() if not read or read.intersection(names))

    def keep(self, entry: CachedFile, key: SplitKey, batch: Decoded) -> None:
        """Cache these columns of a split, if they fit in the budget."""
        size = batch.nbytes + _OVERHEAD_BYTES * len(batch.columns)
        with self._lock:
            if not self._make_space(size) or self._files.get(entry.key) is not entry:
                return
            split = entry.decoded.setdefault(key, CachedSplit(batch.length))
            for notice in batch.notices:
                read = () if isinstance(notice, Misread) and notice.is_about_rows else batch.columns
                split.notices.setdefault(notice, set()).update(read)
            split.columns.update(batch.columns)
            entry.size += size
            self.size += size

    def free_deleted(self) -> None:
        with self._lock:
            for entry in [entry for entry in self._files.values() if entry.size > _MIN_BYTES_TO_FREE]:
                if not entry.file.path.exists():
                    self._evict(entry)

    def clear(self) -> None:
        with self._lock:
            for entry in self._files.values():
                entry.decoded.clear()  # A running statement holds the entry itself.
            self._files.clear()
            self.size = 0

    def _make_space(self, size: int) -> bool:
        if self.budget is None and self.size + size <= ALWAYS_AFFORDABLE:
            return True
        budget = memory_limit() // _MEMORY_DIVISOR if self.budget is None else self.budget
        while self.size + size > budget:
            oldest = next(iter(self._files.values()), None)
            if oldest is None or oldest.statement == self._statement or self._wanted > budget:
                return False
            self._evict(oldest)
        return True

    def _evict(self, entry: CachedFile) -> None:
        del self._files[entry.key]
        self.size -= entry.size
