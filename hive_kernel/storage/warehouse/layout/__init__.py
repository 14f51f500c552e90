"""Which files make up a partition, or a table that has none.

`FileLayout` is the interface, and is also the usual case: the files of one directory. List bucketing, transactional
tables and archives override what differs. Another way to arrange files needs a subclass here, and a line in
`file_layout`.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar, cast

from hive_kernel.compute.columns.column import Column
from hive_kernel.core.context import Context
from hive_kernel.storage.metastore.model import Partition, Skew, Table
from hive_kernel.storage.warehouse.files import DataFile, data_files, explain_os_errors, file_failure, printable_name
from hive_kernel.storage.warehouse.layout import archives, list_bucketing
from hive_kernel.storage.warehouse.layout.transactional import Snapshot, SnapshotFile
from hive_kernel.storage.warehouse.locations import filename_in, path_in, uri_of

Owner = TypeVar("Owner", bound=Table | Partition)

_RECURSIVE = "mapreduce.input.fileinputformat.input.dir.recursive"


class Directory(NamedTuple):
    """A real directory from which files can be read, and the URI that Hive shows for it."""

    filename: str
    uri: str

    def files(self, subdirectories: list[str] | None = None, pruned: Iterable[str] = ()) -> list[DataFile]:
        """The data files. `subdirectories` is as for `data_files`, and `pruned` holds relative paths."""
        try:
            return list(data_files(self.filename, self.uri, subdirectories, {f"{self.uri}/{path}" for path in pruned}))
        except OSError as error:
            raise file_failure(error, self.uri) from error


class FileLayout(Generic[Owner]):
    # The values that have subdirectories of their own, if any do.
    skew: Skew | None = None

    def __init__(self, owner: Owner) -> None:
        self.owner: Owner = owner

    @property
    def stored_location(self) -> str:
        """The directory or archive on disk, which other partitions may share."""
        return self.owner.location

    @property
    def shown(self) -> Owner:
        """The record as Hive prints it."""
        return self.owner

    @property
    def exported(self) -> Owner:
        """The record for a copy of its files in a plain directory."""
        return self.owner

    def skewed_locations(self, dfs: Path) -> dict[tuple[str, ...], str]:
        """Where each skewed value that has rows is kept."""
        return list_bucketing.skewed_locations(dfs, self.owner)

    def paths_without(self, values: Container[tuple[str, ...]], *, others: bool) -> list[str]:
        """The subdirectories that a scan can skip if it wants these skewed values and, with `others`, unskewed ones."""
        if self.skew is None:
            return []
        paths = [list_bucketing.directory_of(self.skew, each) for each in self.skew.values if each not in values]
        return paths if others else [*paths, list_bucketing.OTHERS]

    def directory(self, dfs: Path, unpacked: archives.UnpackedArchives) -> Directory:
        return Directory(filename_in(dfs, self.owner.location), uri_of(self.owner.location))

    def files(self, table: Table, directory: Directory, context: Context, pruned: Iterable[str]) -> Sequence[DataFile]:
        """The files that a scan reads, in order of name. `pruned` are the paths of subdirectories to leave out."""
        if context.settings.flag(_RECURSIVE):
            return directory.files(pruned=pruned)
        skipped: list[str] = []
        files = directory.files(skipped)
        if skipped:
            text = f"{uri_of(self.owner.location)} holds directories, such as {skipped[0]}, whose files were not read."
            context.notify(text, f"SET {_RECURSIVE}=true;")
        return files

    def subdirectories(self, columns: Sequence[Column]) -> list_bucketing.Subdirectories | None:
        """Where below the directory each of these new rows goes."""
        return None

    def require_changeable(self, table: Table, action: str) -> None:
        """Refuse an action on the files, if the layout does not allow it."""


class _ListBucketed(FileLayout[Owner]):
    """STORED AS DIRECTORIES: a subdirectory for each skewed value, and one for all the others."""

    def __init__(self, owner: Owner) -> None:
        super().__init__(owner)
        self.skew = owner.skew

    def files(self, table: Table, directory: Directory, context: Context, pruned: Iterable[str]) -> Sequence[DataFile]:
        if not context.settings.flag(_RECURSIVE):
            text = f"{table.name} is STORED AS DIRECTORIES, which Hive on MapReduce reads only when told to."
            context.notify(text, f"SET {_RECURSIVE}=true;")
        return directory.files(pruned=pruned)

    def subdirectories(self, columns: Sequence[Column]) -> list_bucketing.Subdirectories | None:
        return list_bucketing.subdirectories(self.owner, columns)


class _Transactional(FileLayout[Owner]):
    """A folder for each write. The files are those with rows: reading one leaves out the rows that were deleted."""

    def files(self, table: Table, directory: Directory, context: Context, pruned: Iterable[str]) -> Sequence[DataFile]:
        snapshot = Snapshot.of(*directory)
        if snapshot.base and snapshot.others:
            context.notify(
                f"{printable_name(snapshot.others[0])} in {directory.uri} was not read: {snapshot.base.name} "
                "stands for all that came before it. Add files to a transactional table with LOAD DATA."
            )
        return list(snapshot.files())


class _Archived(FileLayout[Partition]):
    """A Hadoop archive, inside which the files keep the layout that they had."""

    def __init__(self, partition: Partition, inner: FileLayout[Owner]) -> None:
        super().__init__(partition)
        self._inner, self.skew = inner, inner.skew

    @property
    def stored_location(self) -> str:
        return archives.stored_location(self.owner)

    @property
    def shown(self) -> Partition:
        return archives.as_shown(self.owner)

    @property
    def exported(self) -> Partition:
        return archives.without_archive(self.owner)

    def directory(self, dfs: Path, unpacked: archives.UnpackedArchives) -> Directory:
        with explain_os_errors(archive := path_in(dfs, self.stored_location)):
            return Directory(unpacked.folder_of(self.owner, archive), self.shown.location)

    def files(self, table: Table, directory: Directory, context: Context, pruned: Iterable[str]) -> Sequence[DataFile]:
        return self._inner.files(table, directory, context, pruned)

    def require_changeable(self, table: Table, action: str) -> None:
        raise archives.archive_conflict(table, archives.archived_values(self.owner), action)


def file_layout(owner: Owner, table: Table | None = None) -> FileLayout[Owner]:
    """To list a partition's files, or to ask for its `skew`, give its table too."""
    layout = _ListBucketed(owner) if list_bucketing.list_bucketing_of(owner) else FileLayout(owner)
    if isinstance(whole := table or owner, Table) and whole.is_transactional:
        layout = _Transactional(owner)
    if isinstance(owner, Partition) and archives.archived_values(owner):
        return cast("FileLayout[Owner]", _Archived(owner, layout))
    return layout


def is_container(name: str) -> bool:
    """Whether an entry in a partition directory is an archive of partitions, and not a partition."""
    return name == archives.ARCHIVE


def is_transactional_file(file: DataFile) -> bool:
    return isinstance(file, SnapshotFile)


def require_changeable(table: Table, partitions: Iterable[Partition], action: str) -> None:
    for partition in partitions:
        file_layout(partition).require_changeable(table, action)
