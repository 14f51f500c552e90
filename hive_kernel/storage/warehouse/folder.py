"""A warehouse folder, which several sessions may share."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from hive_kernel.core.cancellation import run_on_caller
from hive_kernel.core.context import Context
from hive_kernel.core.errors import ExecutionError
from hive_kernel.core.host import allow_interrupts, defer_interrupts
from hive_kernel.storage.formats.base import Decoded
from hive_kernel.storage.formats.stripes import StripeStatistics
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.catalog import TemporaryTable
from hive_kernel.storage.metastore.catalog_file import CatalogFile
from hive_kernel.storage.metastore.model import Listing, Partition, Table, TableKind
from hive_kernel.storage.warehouse import placing
from hive_kernel.storage.warehouse.cache import ColumnCache
from hive_kernel.storage.warehouse.files import DataFile, explain_os_errors, hidden_data, printable_name
from hive_kernel.storage.warehouse.fixes import TableFile
from hive_kernel.storage.warehouse.journal import Journal, make_durable_directory
from hive_kernel.storage.warehouse.layout import Directory, file_layout
from hive_kernel.storage.warehouse.layout.archives import UnpackedArchives
from hive_kernel.storage.warehouse.layout.event_reader import EventReader
from hive_kernel.storage.warehouse.layout.transactional import Snapshot, SnapshotFile
from hive_kernel.storage.warehouse.locations import filename_in, path_in, uri_of
from hive_kernel.storage.warehouse.readers import layout_of, readers, stripes_of
from hive_kernel.storage.warehouse.scratch import FileLock, Scratch
from hive_kernel.storage.warehouse.transaction import Transaction
from hive_kernel.storage.warehouse.trash import Trash
from hive_kernel.storage.warehouse.unregistered_partitions import notify_unregistered

_ALREADY_LOCKED = nullcontext()


class _RollbackError(Exception):
    pass


class Warehouse:
    """Nothing is made on disk until something is written. `reading` and `writing` may nest in any order."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self.dfs = self.folder / "dfs"
        # Where it is set, no statement changes anything outside this folder.
        self.confined_to: Path | None = None
        self._work = self.folder / "work"
        self._writer_lock = FileLock(self._work / "writer.lock")
        self.cache = ColumnCache()
        self.trash = Trash(self.dfs)
        self._file = CatalogFile(self.folder / "metastore.db")
        self.metastore = Metastore(self._file, self.reading)
        self._thread_lock = threading.RLock()  # The threads of one session use it one at a time.
        self._reader: int | None = None  # the thread that holds a lock on the file
        self._transaction: Transaction | None = None
        self._is_exclusive = False  # whether the transaction has begun to change things
        self._seen = (0, 0)  # the file identity and commit count that the metastore's cache is valid for
        self._scratch: Scratch | None = None
        self._unpacked = UnpackedArchives()

    def reading(self) -> AbstractContextManager[None]:
        """A statement's snapshot: no other session commits until it ends."""
        return _ALREADY_LOCKED if self._reader == threading.get_ident() else self._reading()

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """The transaction, which commits when the outermost block ends and is undone if that raises.

        Writers take turns for the whole of the block, so what is read inside it is still true at the commit.
        Readers are kept out only from the first change.
        """
        with self._thread_lock:
            if self._transaction:
                yield self._transaction
                return
            allow_interrupts()
            reader = self._reader
            try:
                self._file.unlock()  # The current writer may be waiting for this reader.
                with explain_os_errors(self.folder):
                    make_durable_directory(self._work)
                    self._writer_lock.acquire()
                    yield from self._transact(ends_statement=reader is None)
            finally:
                self._writer_lock.release()
                self._reader = reader
                if reader:
                    self._lock_shared()

    @contextmanager
    def rolled_back(self) -> Iterator[None]:
        """A transaction that never commits: statements inside see their own changes, and nobody else ever does."""
        with suppress(_RollbackError), self.writing():
            yield
            raise _RollbackError
        if self._scratch:
            self._scratch.clear_staging()

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A new directory for files that a transaction is going to place. What is left in it is removed."""
        with explain_os_errors(self.folder), self._own_scratch().staging() as folder:
            yield folder

    @property
    def state(self) -> tuple[int, int]:
        """It differs after each commit that this session has seen."""
        return self._seen

    def open_write(self) -> tuple[int, int] | None:
        """If some session is writing: the number of its commit, and when it began, in milliseconds."""
        with self.reading():
            started = self._writer_lock.held_since()
            return None if started is None else (self._seen[1] + 1, started)

    def temporary_location(self) -> str:
        """A place for a temporary table, which is removed when the session ends."""
        return self._own_scratch().new_table_location()

    def path_of(self, location: str) -> Path:
        return path_in(self.dfs, location)

    def files_of(
        self, table: Table, partition: Partition | None, context: Context, pruned: Iterable[str] = ()
    ) -> Sequence[DataFile]:
        """The files that a scan reads, in order of name. `pruned` are the paths of subdirectories to leave out."""
        layout = file_layout(owner := partition or table, table)
        directory = layout.directory(self.dfs, self._unpacked)
        files = layout.files(table, directory, context, pruned)
        if not files and (reason := self._why_no_files(table, owner, Path(directory.filename))):
            text = f"{table.name} has no rows in {uri_of(owner.location)}: {reason}."
            context.notify(text, topic=f"{table.qualified_name}: no files")
        return files

    def all_files_of(self, table: Table, partition: Partition | None, context: Context) -> Sequence[DataFile]:
        """Those that a scan reads, and then any that hold a transactional table's deletes."""
        deletes = self.snapshot(partition or table).files(deletes=True) if table.has_row_ids else ()
        return [*self.files_of(table, partition, context), *deletes]

    def snapshot(self, owner: Table | Partition) -> Snapshot:
        """The folders of a transactional table's partition, or of the table if it has none."""
        return Snapshot.of(*self.readable(owner))

    def files_under(self, location: str) -> Sequence[DataFile]:
        return Directory(filename_in(self.dfs, location), uri_of(location)).files()

    def readable(self, owner: Table | Partition) -> Directory:
        return file_layout(owner).directory(self.dfs, self._unpacked)

    def notify_unregistered_partitions(self, table: Table, read: Sequence[Partition], context: Context) -> None:
        """Give a notice if a scan of these partitions skips directories that were added without MSCK."""
        with explain_os_errors(table.location):
            notify_unregistered(self.dfs, table, self.metastore.partitions(table), read, context)

    def read(
        self,
        file: DataFile,
        table: Table,
        partition: Partition | None,
        names: Sequence[str],
        context: Context,
        skipped: Set[int] = frozenset(),
    ) -> Sequence[Callable[[], Decoded]]:
        """For each split of a file, a function that any thread may call to get these columns.

        `skipped` has the numbers of any of its `stripes` that are to be left out.
        """
        if isinstance(file, SnapshotFile) and table.has_row_ids:
            return self.event_reader(table, partition, context).rows(file, names, skipped)
        return self._read_file(context, file, table, partition, names, skipped)

    def stripes(
        self, file: DataFile, table: Table, partition: Partition | None, names: tuple[str, ...], context: Context
    ) -> Sequence[StripeStatistics]:
        """The stripes that `read` can skip, with these columns' statistics."""
        if not (partition or table).storage.has_stripes:
            return ()
        if isinstance(file, SnapshotFile) and table.has_row_ids:
            reader = self.event_reader(table, partition, context)
            return reader.stripes(file, names, partial(stripes_of, self.cache, context=context))
        return stripes_of(self.cache, file, table, partition, names, context)

    def event_reader(self, table: Table, partition: Partition | None, context: Context) -> EventReader:
        """For the files of a snapshot."""
        return EventReader(partial(self._read_file, context), table, partition)

    def _read_file(
        self,
        context: Context,
        file: DataFile,
        table: Table,
        partition: Partition | None,
        names: Sequence[str],
        skipped: Set[int] = frozenset(),
    ) -> Sequence[Callable[[], Decoded]]:
        neighbours = partial(self._neighbours, table, partition)
        return readers(self.cache, file, table, partition, names, neighbours, context, skipped)

    def _neighbours(self, table: Table, partition: Partition | None, everywhere: bool) -> Iterator[TableFile]:
        # A worker thread would wait forever for the lock that the statement's own thread holds.
        others = run_on_caller(partial(self.metastore.partitions, table)) if partition and everywhere else ()
        for each in [partition, *(other for other in others if partition and other.values != partition.values)]:
            layout = layout_of(table, each)
            yield from (TableFile(file, layout) for file in self.readable(each or table).files())

    def close(self) -> None:
        """Drop the temporary tables and close the files. The warehouse opens again if it is used."""
        with self._thread_lock:
            if self._scratch:
                self._scratch.close()
            self._scratch = None
            self.metastore.temporary_tables.clear()
            self.metastore.forget()
            self.cache.clear()
            self._unpacked.clear()
            self._file.close()

    def _why_no_files(self, table: Table, owner: Table | Partition, folder: Path) -> str | None:
        """None for a directory that is simply empty."""
        if hidden := hidden_data(folder):
            return f"Hive skips names that start with _ or a dot, such as {printable_name(hidden[0])}"
        if table.kind is not TableKind.EXTERNAL or table.is_managed:
            return None
        if not folder.exists():
            return "there is no such directory"
        if placing.cached_listing(self.metastore, owner.location, folder) == Listing():
            return "there was no such directory, so CREATE TABLE made an empty one"
        return None

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._thread_lock:
            try:
                self._lock_shared()
                self._reader = threading.get_ident()
                self.cache.begin_statement()
                yield
            finally:
                self._reader = None
                self._file.unlock()

    def _lock_shared(self) -> None:
        while Journal.exists(self.folder, (commits := self._file.lock_shared()) + 1):
            self._lock_exclusive()  # No writer can be active, so this journal's writer has died.
            self._file.unlock()
        self._refresh_metastore(commits)

    def _lock_exclusive(self) -> int:
        """Take the exclusive lock, and undo a commit that was interrupted."""
        self._file.unlock()
        commits = self._file.lock_exclusive()
        if Journal.exists(self.folder, commits + 1):
            with explain_os_errors(self.folder):
                Journal(self.folder, commits + 1).undo()
        self._refresh_metastore(commits)
        return commits

    def _refresh_metastore(self, commits: int) -> None:
        if self._seen != (state := (self._file.identity, commits)):
            self.metastore.forget()
            self._seen = state

    def _transact(self, *, ends_statement: bool) -> Iterator[Transaction]:
        """The caller holds the writer's lock."""
        temporary_tables = dict(self.metastore.temporary_tables)
        try:
            self._lock_shared()
            self._reader = threading.get_ident()
            if ends_statement:
                self.cache.begin_statement()
            self._transaction = transaction = Transaction(
                self.folder, self.dfs, self.metastore, self._seen[1] + 1, self.confined_to, self._exclude_readers
            )
            yield transaction
            transaction.journal.flush_changes()
            if ends_statement:
                defer_interrupts()
            if is_changed := self._is_exclusive and (transaction.journal.has_steps or self._file.has_changes):
                self._file.commit()
        except BaseException:
            self._roll_back(temporary_tables)
            raise
        else:
            self._seen = (self._seen[0], self._seen[1] + is_changed)
            self._clean_up(transaction)
        finally:
            self._transaction, self._is_exclusive = None, False
            self._file.unlock()

    def _exclude_readers(self) -> None:
        if self._is_exclusive:
            return
        commits = self._seen[1]
        if self._lock_exclusive() != commits:  # The folder was replaced, or an older release wrote to it.
            hint = "Nothing was written. Run the statement again."
            raise ExecutionError(f"The warehouse {self.folder} changed while this statement ran", hint=hint)
        self._is_exclusive = True

    def _roll_back(self, temporary_tables: dict[str, TemporaryTable]) -> None:
        """Restore the state that the metastore file records. An interrupt may have come just after the commit."""
        before = self._seen
        try:
            if self._transaction and self._is_exclusive:
                self.metastore.forget()
                self._transaction.journal.close()
                self._lock_exclusive()
                self._finish_left_over()
        finally:
            if self._seen[1] == before[1] or not self._is_exclusive:
                self.metastore.temporary_tables = temporary_tables

    def _clean_up(self, transaction: Transaction) -> None:
        if transaction.journal.has_steps:
            transaction.journal.finish()
            self.trash.expire(has_grown=transaction.adds_to_trash)
            self.cache.free_deleted()

    def _own_scratch(self) -> Scratch:
        if self._scratch is None or not self._scratch.exists():
            with self.writing():
                self._scratch = Scratch(self.folder)
                self._finish_left_over()
        return self._scratch

    def _finish_left_over(self) -> None:
        for journal in Journal.left_over(self.folder, self._seen[1]):
            journal.finish()
