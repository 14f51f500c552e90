"""The database `samples` and its raw files: invented data for the lessons.

It is created on first use, and again when another scale is set.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from hive_kernel.commands.environment import Environment
from hive_kernel.commands.scripts import run_script
from hive_kernel.compute.casts.pandas_bridge import from_arrow, to_pandas
from hive_kernel.core.context import Context
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings import Settings
from hive_kernel.session.samples.checksums import checksum_of, has_checksum
from hive_kernel.session.samples.files import write_files
from hive_kernel.session.samples.tables import TABLES, Sample, script_for
from hive_kernel.storage.metastore.model import Database, Partition, Table, TableKind
from hive_kernel.storage.warehouse import DataFile, Warehouse
from hive_kernel.storage.warehouse.files import explain_os_errors
from hive_kernel.storage.warehouse.locations import database_location

# The setting, and the database's property that records it. A database without that is someone's own.
SCALE = "hive_kernel.samples.scale"
MAX_SCALE = 1_000
# The database's property that tells whether the large tables' files are still those that were generated.
_FINGERPRINT = "hive_kernel.samples.fingerprint"
# The database's property with each table's size as it was made, in JSON.
_SIZES = "hive_kernel.samples.sizes"
# The same with the checksum of each table's files.
_CHECKSUMS = "hive_kernel.samples.checksums"


def _recorded(database: Database, name: str) -> dict[str, Any]:
    """An older release recorded none, and ALTER DATABASE can put anything there."""
    try:
        return dict(json.loads(database.properties.get(name, "{}")))
    except (ValueError, TypeError):
        return {}


class Samples:
    """One session's way to the samples, which every session on the warehouse shares."""

    database = Database(
        name="samples",
        location=database_location("samples"),
        comment="Invented data for the lessons",
        owner="public",
        owner_type="ROLE",
    )
    table_names: Collection[str] = frozenset(sample.name for sample in TABLES)

    def __init__(self, warehouse: Warehouse, settings: Settings) -> None:
        self._warehouse = warehouse
        self._settings = settings
        # A session that never sets a scale takes the tables as they are. One that resets it wants 1.
        self._was_set = False
        self._is_making = False
        self._found_whole: dict[str, tuple[int, int]] = {}  # each table, and the warehouse's state at the time

    def provide(self, stored: Database | None) -> None:
        """Make the database if it is missing, and its large tables again if another scale is wanted."""
        self._was_set = self._was_set or SCALE in self._settings.changed
        if self._is_making:
            return
        if stored is None or (self._was_set and stored.properties.get(SCALE) not in (None, str(self._scale()))):
            self._make(again=False)

    def reset(self) -> None:
        """Put the sample tables and files back as they came. Other tables in the database stay."""
        self._make(again=True)
        self._write_files(again=True)

    def damage_to(self, name: str) -> str | None:
        # A confined warehouse is a copy for one answer or one notebook, and its rows may differ on purpose.
        if name not in self.table_names or self._is_making or self._warehouse.confined_to:
            return None
        database = self._warehouse.metastore.find_database(self.database.name)
        if database is None or SCALE not in database.properties:
            return None
        size = self._size_of(name)
        if (
            size is not None
            and size == _recorded(database, _SIZES).get(name, size)
            and self._has_own_files(database, name)
        ):
            return None
        return (
            f"The sample table {name} was {'dropped' if size is None else 'changed'}. To put the samples back and keep "
            "your own tables, run %reset_samples in a cell, or hiveql reset --samples in a terminal."
        )

    def _has_own_files(self, database: Database, name: str) -> bool:
        """Asked again only after a commit, so that most queries look at no file for it."""
        if self._found_whole.get(name) != self._warehouse.state:
            checksum = _recorded(database, _CHECKSUMS).get(name)
            with explain_os_errors(database.location):
                if checksum and not has_checksum(self._files_of(name), str(checksum)):
                    return False
            self._found_whole[name] = self._warehouse.state
        return True

    def _files_of(self, name: str) -> Sequence[DataFile]:
        table = self._warehouse.metastore.find_table(self.database.name, name, temporary=False)
        return self._warehouse.files_under(table.location) if table and table.location else ()

    def _size_of(self, name: str) -> int | None:
        metastore = self._warehouse.metastore
        if (table := metastore.find_table(self.database.name, name, temporary=False)) is None:
            return None
        owners: Sequence[Table | Partition] = metastore.partitions(table) if table.partition_columns else [table]
        return sum(int(size) for owner in owners if (size := owner.properties.get("totalSize", "")).isdecimal())

    def folder(self) -> str:
        """Where the raw files are, from the working directory if they are under it."""
        folder = self._write_files(again=False)
        return (folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder).as_posix()

    def _write_files(self, *, again: bool) -> Path:
        folder = self._warehouse.folder / "samples"
        with explain_os_errors(folder):
            write_files(folder, again=again)
        return folder

    def _make(self, *, again: bool) -> None:
        scale = self._scale()
        with self._warehouse.writing() as transaction:
            self._is_making = True
            try:
                # Asked again under the lock, since another process may have just made it.
                stored = transaction.metastore.find_database(self.database.name)
                if stored and SCALE not in stored.properties:
                    if again:
                        raise HiveError("The database samples is not the one that comes with HiveQL Notebook")
                    return
                is_rescaled = stored is not None and stored.properties[SCALE] != str(scale)
                database = stored or self.database
                if is_rescaled and not again and database.properties.get(_FINGERPRINT) != self._fingerprint():
                    for table in self._large_tables():
                        transaction.discard(table.location, table.qualified_name, Context(self._settings))
                transaction.make_directory(database.location)
                transaction.put_database(database)
                sizes, checksums = _recorded(database, _SIZES), _recorded(database, _CHECKSUMS)
                for sample in TABLES:
                    if again or stored is None or (is_rescaled and sample.scales):
                        self._make_table(sample, scale)
                        sizes[sample.name] = self._size_of(sample.name)
                        checksums[sample.name] = checksum_of(self._files_of(sample.name))
                made = {SCALE: str(scale), _SIZES: json.dumps(sizes), _FINGERPRINT: self._fingerprint()}
                made[_CHECKSUMS] = json.dumps(checksums)
                transaction.put_database(replace(database, properties={**database.properties, **made}))
            finally:
                self._is_making = False

    def _large_tables(self) -> list[Table]:
        """Those that another scale replaces. An external one in a sample's place keeps its files anyway."""
        found = (self._warehouse.metastore.find_table(self.database.name, each.name) for each in TABLES if each.scales)
        return [table for table in found if table and table.owns_files]

    def _fingerprint(self) -> str:
        files = (file for table in self._large_tables() for file in self._warehouse.files_under(table.location))
        facts = [(file.location, file.size, file.path.stat().st_mtime_ns) for file in files]
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def _make_table(self, sample: Sample, scale: int) -> None:
        """Through HiveQL, so that the files and statistics are just what a learner's own would be."""
        columns = [from_arrow(array) for array in sample.arrays(scale)]
        frame = to_pandas([f"c{at}" for at in range(len(columns))], columns)
        environment = Environment(self._warehouse, database=self.database.name, frames=lambda name: frame)
        environment.settings.set("hive.exec.dynamic.partition.mode", "nonstrict")
        list(run_script(self._making_way(sample.name) + script_for(sample, "generated_sample_rows"), environment))

    def _making_way(self, name: str) -> str:
        """The statement that frees a sample's name from a view. A plain one is kept, as it has no file to trash."""
        metastore = self._warehouse.metastore
        table = metastore.find_table(self.database.name, name)
        if table and table.kind is TableKind.VIEW:
            taken = metastore.table_names(self.database.name)
            free = next(new for number in count(1) if (new := f"{name}_view{number}") not in taken)
            return f"ALTER VIEW {name} RENAME TO {free};"
        return f"DROP MATERIALIZED VIEW {name};" if table and table.kind is TableKind.MATERIALIZED_VIEW else ""

    def _scale(self) -> int:
        if not 1 <= (scale := self._settings.number(SCALE)) <= MAX_SCALE:
            message = f"{SCALE} is {scale}, and must be from 1 to {MAX_SCALE}"
            raise HiveError(message, hint=f"RESET {SCALE}; puts it back to 1.")
        return scale
