"""Starting again. What is replaced goes to the warehouse's trash, since a user may have put files in it."""

from __future__ import annotations

import shutil
import time
from pathlib import Path
from tempfile import mkdtemp

from hive_kernel.core.errors import ExecutionError
from hive_kernel.session import Session
from hive_kernel.session.samples import Samples
from hive_kernel.session.samples.files import FILES
from hive_kernel.storage.metastore import Metastore
from hive_kernel.storage.metastore.catalog_file import is_catalog
from hive_kernel.storage.warehouse import Warehouse
from hive_kernel.storage.warehouse.files import explain_os_errors
from hive_kernel.storage.warehouse.journal import Journal, flush, tree
from hive_kernel.storage.warehouse.locations import is_local, table_location

_CATALOG = "metastore.db"


def reset_warehouse(session: Session) -> Path:
    """Empty the warehouse, and give the folder in its trash that is the warehouse as it was."""
    warehouse = _existing(session.environment.warehouse)
    with warehouse.writing() as transaction:
        trash = _new_trash(warehouse)
        (trash / _CATALOG).write_bytes(warehouse.metastore.file.contents())
        _flush_copies(trash)
        transaction.drop_everything()
        # Temporary tables belong to the sessions that are still running.
        temporary = warehouse.dfs / "tmp"
        paths = [*warehouse.dfs.glob("*"), *temporary.glob("*")]
        for path in paths:
            if path not in (temporary, temporary / "hive"):
                transaction.journal.move(path, trash / path.relative_to(warehouse.folder))
        _set_aside_changed_files(warehouse, transaction.journal, trash)
    return trash


def reset_samples(session: Session) -> Path:
    """Put back the sample tables and raw files, and give the folder in the trash that has the old ones."""
    warehouse = _existing(session.environment.warehouse)
    with warehouse.writing() as transaction:
        trash = _new_trash(warehouse)
        for location in _sample_locations(warehouse.metastore):
            if (path := warehouse.path_of(location)).exists():
                _copy(path, trash / path.relative_to(warehouse.folder))
        _flush_copies(trash)
        _set_aside_changed_files(warehouse, transaction.journal, trash)
        session.reset_samples()
    return trash


def _existing(warehouse: Warehouse) -> Warehouse:
    with explain_os_errors(warehouse.folder):
        if not is_catalog(warehouse.folder / _CATALOG):
            hint = f"Name the folder that holds {_CATALOG}. Nothing was changed."
            raise ExecutionError(f"{warehouse.folder} is not a warehouse", hint=hint)
    return warehouse


def _new_trash(warehouse: Warehouse) -> Path:
    (trash := warehouse.folder / "trash").mkdir(exist_ok=True)
    return Path(mkdtemp(prefix=time.strftime("%Y-%m-%d_%H.%M.%S_reset_"), dir=trash))


def _flush_copies(trash: Path) -> None:
    """Copies must be on the disk before their originals go."""
    flush([*tree(trash), trash.parent, trash.parent.parent])


def _sample_locations(metastore: Metastore) -> list[str]:
    """All in `dfs/` that making the tables again may overwrite. Outside it nothing is ever destroyed."""
    database = metastore.database(Samples.database.name)
    locations = {table_location(database, name) for name in Samples.table_names}
    for table in metastore.tables(database.name):
        if table.name in Samples.table_names and table.owns_files:
            locations |= {table.location, *(each.location for each in metastore.partitions(table))}
    return sorted(location for location in locations if not is_local(location))


def _copy(source: Path, target: Path) -> None:
    if target.exists():  # A partition, which came with its table.
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target)


def _set_aside_changed_files(warehouse: Warehouse, journal: Journal, trash: Path) -> None:
    """A raw sample file that is missing is written again when it is next wanted."""
    for name, contents in FILES.items():
        path = warehouse.folder / "samples" / name
        if path.exists() and (path.is_dir() or path.read_bytes() != contents()):
            journal.move(path, trash / "samples" / name)
