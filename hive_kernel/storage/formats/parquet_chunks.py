"""What a Parquet file's footer says of each column's chunks, one in each row group."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from hive_kernel.storage.formats.errors import DamageError
from hive_kernel.storage.formats.parquet_footers import Footer


class Chunks:
    """pyarrow aborts the process if it is asked about a damaged chunk, but raises an error if it is asked to read one.

    So a column's first row is read before its chunks are given out. Buffering makes pyarrow check them all.
    """

    def __init__(self, path: Path, footer: Footer) -> None:
        self._path, self._footer = path, footer
        # For each column, the numbers of the primitive columns that Parquet stores it as.
        self.leaves = [range(*ends) for ends in pairwise(accumulate(map(_leaf_count, footer.schema.types), initial=0))]
        self._checked: set[int] = set()

    def of(self, place: int, groups: Sequence[int]) -> list[list[pq.ColumnChunkMetaData]]:
        """For each of these row groups, a chunk for each leaf of the column at this place."""
        metadata, leaves = self._footer.metadata, self.leaves[place]
        if place not in self._checked:
            with pa.OSFile(str(self._path)) as source:
                file = pq.ParquetFile(source, metadata=metadata, pre_buffer=True)
                next(file.iter_batches(1, columns=[self._footer.schema[place].name], use_threads=False), None)
            self._checked.add(place)
        chunks = [list(map(metadata.row_group(group).column, leaves)) for group in groups]
        declared = [metadata.schema.column(leaf).physical_type for leaf in leaves]
        if any([chunk.physical_type for chunk in group] != declared for group in chunks):
            raise DamageError("a row group gives a column another type than the schema does")
        return chunks


def _leaf_count(arrow: pa.DataType) -> int:
    if isinstance(arrow, pa.BaseExtensionType):
        return _leaf_count(arrow.storage_type)
    return sum(_leaf_count(arrow.field(at).type) for at in range(arrow.num_fields)) or 1
