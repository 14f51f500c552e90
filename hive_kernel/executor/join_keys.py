"""A join's keys as integers, which are what its hash table and its runtime filters look up."""

from __future__ import annotations

from bisect import bisect_left

from hive_kernel.compute.columns.column import Column, known
from hive_kernel.compute.columns.hash_index import HashIndex
from hive_kernel.compute.columns.keys import first_rows_in, sortable_bits
from hive_kernel.compute.columns.scaled import is_scaled
from hive_kernel.compute.columns.selection import Mask
from hive_kernel.compute.replaced_text import REPLACEMENT
from hive_kernel.core.datatypes import BIGINT, DATE
from hive_kernel.core.lazy import lazy
from hive_kernel.core.tuning import tuning
from hive_kernel.storage.formats.stripes import ColumnStatistics

_MAX_NUMBERS_SORTED, _MAX_TEXTS_SORTED = 2**17, 2**12


def as_integers(build_key: Column, key: Column) -> Column:
    """Doubles by their bits; text, decimals and timestamps if the build side is short enough to hash for each batch."""
    if key.type.is_floating:
        return Column.from_numpy(BIGINT, sortable_bits(key.values()), key.valid())
    return first_rows_in(build_key, key) if _is_rehashed(build_key) else key


def _is_rehashed(build_key: Column) -> bool:
    return (build_key.type.is_text or is_scaled(build_key.type)) and len(build_key) <= tuning.max_build_rows_rehashed


def _is_counted(key: Column) -> bool:
    return key.type.is_integral or key.type == DATE


class BuildKeys:
    """The values of one key on a join's build side, which a scan on its probe side tests its own against."""

    def __init__(self, key: Column) -> None:
        self._key = key

    @staticmethod
    def can_hold(key: Column) -> bool:
        return _is_counted(key) or key.type.is_floating or _is_rehashed(key)

    def contains(self, values: Column) -> Mask:
        integers = as_integers(self._key, values)
        return known(integers) if _is_rehashed(self._key) else self._index.contains([integers])

    @property
    def can_test_ranges(self) -> bool:
        if self._key.type.is_text:
            return len(self._key) <= _MAX_TEXTS_SORTED and self._sorted_texts is not None
        return _is_counted(self._key) and len(self._key) <= _MAX_NUMBERS_SORTED

    def are_outside(self, stripe: ColumnStatistics) -> bool:
        """Whether the range of a stripe's column has none of them."""
        low, high = stripe.low, stripe.high
        if isinstance(low, bytes) and isinstance(high, bytes) and (texts := self._sorted_texts) is not None:
            return (first := bisect_left(texts, low)) == len(texts) or texts[first] > high
        return isinstance(low, int) and isinstance(high, int) and not self._index.has_key_between(low, high)

    @lazy
    def _index(self) -> HashIndex:
        return HashIndex([as_integers(self._key, self._key)])

    @lazy
    def _sorted_texts(self) -> list[bytes] | None:
        """None if one has U+FFFD, which any bytes that are not UTF-8 are read as."""
        texts = self._key.array.drop_null().to_pylist()
        return None if any(REPLACEMENT in text for text in texts) else sorted(text.encode() for text in texts)
