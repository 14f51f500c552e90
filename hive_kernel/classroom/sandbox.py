"""A copy of the samples, or of their variant, in a warehouse that is thrown away after one use.

Nothing outside it is changed: see `warehouse/confinement.py`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from hive_kernel.classroom.outcome import DATABASE
from hive_kernel.result import Result
from hive_kernel.session import Session

# Each file's contents, and None for a directory, by its path in the warehouse's folder.
_Image = Mapping[Path, bytes | None]


def sandbox(*, varied: bool) -> AbstractContextManager[Session]:
    return _session_on(_image(varied))


def sample_rows(table: str, *, varied: bool) -> Result:
    with sandbox(varied=varied) as session:
        return session.sql(f"SELECT * FROM {table}")


@contextmanager
def _session_on(image: _Image) -> Iterator[Session]:
    with TemporaryDirectory(prefix="hive-exercise-", ignore_cleanup_errors=True) as folder:
        for path, contents in image.items():
            if contents is None:
                (folder / path).mkdir()
            else:
                (folder / path).write_bytes(contents)
        with Session(folder) as session:
            warehouse = session.environment.warehouse
            warehouse.confined_to = warehouse.folder
            session.sql(f"USE {DATABASE}")
            yield session


@cache
def _image(varied: bool) -> _Image:
    """The samples are made once and kept in memory, since copying them is far quicker."""
    with _session_on(_image(False) if varied else {}) as session:
        if varied:
            session.sql(Path(__file__).with_name("variant.hql").read_text(encoding="utf-8"))
        session.close()
        folder = session.environment.warehouse.folder
        return {
            path.relative_to(folder): path.read_bytes() if path.is_file() else None
            for path in sorted(folder.rglob("*"))
        }
