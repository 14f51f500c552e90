"""Input splits: how Hive divides a job's files between its mappers, on MapReduce and on Tez.

The cluster is taken to be HDFS on one node: files are listed by name, each is in blocks of dfs.blocksize, and no split
is nearer to one task than to another.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from hive_kernel.compute.columns.column import Column
from hive_kernel.compute.columns.groups import Groups
from hive_kernel.compute.columns.selection import Indices
from hive_kernel.core.errors import HiveError
from hive_kernel.core.settings import Settings
from hive_kernel.core.versions import WAVES_ARE_ROUNDED_DOWN
from hive_kernel.core.wording import counted, in_bytes
from hive_kernel.planner.logical.hive_settings import runs_on_tez
from hive_kernel.storage.formats.boundaries import deciding_bytes, is_splittable, stripes_of
from hive_kernel.storage.formats.storage import ORC, RCFILE, SEQUENCEFILE

MAX_CUTS = 10_000
# How many tasks the cluster runs at once. Tez aims for tez.grouping.split-waves times as many.
TEZ_SLOTS = 3

BLOCK_SIZE = "dfs.blocksize"
MAX_SPLIT_SIZE = "mapreduce.input.fileinputformat.split.maxsize"
MIN_SPLIT_SIZE = "mapreduce.input.fileinputformat.split.minsize"
MIN_GROUP_SIZE = "tez.grouping.min-size"
MAX_GROUP_SIZE = "tez.grouping.max-size"
_GROUP_COUNT = "tez.grouping.split-count"
_WAVES = "tez.grouping.split-waves"
_MAPS = "mapreduce.job.maps"
# Tez keeps these itself, so Hive's SET does not list them.
_TEZ_DEFAULTS = {MIN_GROUP_SIZE: 50 * 2**20, MAX_GROUP_SIZE: 2**30, _WAVES: 1.7}
# Hadoop's interval between sync markers.
_MIN_SIZES = dict.fromkeys([SEQUENCEFILE.input_format, RCFILE.input_format], 100 * 2**10)
_UNKNOWN_SIZE = 2**31 - 1
_SLOP = 1.1  # The last split of a file may be this much larger than the others.

Item = TypeVar("Item")


class InputFormat(Enum):
    COMBINING = "org.apache.hadoop.hive.ql.io.CombineHiveInputFormat"
    PLAIN = "org.apache.hadoop.hive.ql.io.HiveInputFormat"
    BUCKETIZED = "org.apache.hadoop.hive.ql.io.BucketizedHiveInputFormat"


class Needs(Enum):
    """What a mapper's operators must be given."""

    ANY_ROWS = auto()
    WHOLE_FILE = auto()
    ONE_BUCKET = auto()


class InputFile(NamedTuple):
    location: str
    size: int
    # Only files of one pool share a mapper.
    pool: Hashable = None
    # The rest is known of a table's files, and not of those between jobs.
    filename: str = ""
    input_format: str = ""
    directory: str = ""
    bucket: int | None = None
    # Lines to skip, where those keep a file from being cut.
    has_header: bool = False
    has_footer: bool = False
    is_transactional: bool = False
    row_size: int = 0  # of the columns that are read, in a Java task's memory


class Split(NamedTuple):
    file: InputFile
    start: int
    length: int
    by_stripes: bool = False

    @property
    def location(self) -> str:
        return self.file.location


class Mappers(NamedTuple):
    # What each one reads.
    splits: Sequence[Sequence[Split]]
    reason: str

    @property
    def number(self) -> int:
        return len(self.splits)

    def first_of(self, file: InputFile) -> int:
        """The first mapper that reads any of the file."""
        return next((at for at, splits in enumerate(self.splits) if any(split.file == file for split in splits)), 0)

    def of_rows(self, files: Column, offsets: Indices) -> Indices:
        """The mapper of each row, from its INPUT__FILE__NAME and BLOCK__OFFSET__INSIDE__FILE."""
        owned = ((split, mapper) for mapper, splits in enumerate(self.splits) for split in splits)
        by_file = _grouped(owned, lambda each: each[0].location)
        groups, mappers = Groups.by([files]), np.zeros(len(offsets), np.int64)
        locations = files.take(groups.first_rows()).to_list()
        for location, rows in zip(locations, np.split(groups.order(), np.cumsum(groups.sizes())), strict=False):
            starts, numbers = np.array(sorted((split.start, mapper) for split, mapper in by_file[location])).T
            file, places = by_file[location][0][0].file, offsets[rows]
            if len(starts) > 1:
                places = deciding_bytes(Path(file.filename), file.input_format, places)
            mappers[rows] = numbers[np.searchsorted(starts[1:], places, "right")]
        return mappers


def mappers_for(files: Sequence[InputFile], settings: Settings, needs: Needs = Needs.ANY_ROWS) -> Mappers:
    on_tez, size = runs_on_tez(settings), sum(file.size for file in files)
    input_format = _input_format(settings)
    if needs is Needs.WHOLE_FILE:
        splits, rule = _one_each(map(_whole, files)), "a mapper must read one bucket's file, and all of it"
    elif input_format is InputFormat.BUCKETIZED:
        splits, rule = _one_each(map(_whole, files)), "BucketizedHiveInputFormat gives each file a mapper"
    elif input_format is InputFormat.COMBINING:
        splits, rule = _combining(files, settings)
    elif on_tez:
        splits, rule = _grouping(files, settings, needs)
    else:
        splits = _one_each(_plain(files, settings, settings.number(_MAPS), settings.number(MIN_SPLIT_SIZE)))
        rule = f"HiveInputFormat combines no files, and cuts large ones by {BLOCK_SIZE} and {_MAPS}"
    if not splits:
        return Mappers([], "there is nothing to read")
    whole = "" if all(is_splittable(file.filename) for file in files) else "; a compressed file cannot be split"
    return Mappers(splits, f"{in_bytes(size)} in {counted(len(files), 'file')}; {rule}{whole}")


def packed(parts: Iterable[Item], length_of: Callable[[Item], int], size: int) -> list[list[Item]]:
    """As CombineFileInputFormat does: a mapper takes parts until it has `size` bytes or more."""
    mappers, total = list[list[Item]](), 0
    for part in parts:
        if not mappers or 0 < size <= total:
            mappers.append([])
            total = 0
        mappers[-1].append(part)
        total += length_of(part)
    return mappers


def input_format_setting(settings: Settings) -> str:
    return "hive.tez.input.format" if runs_on_tez(settings) else "hive.input.format"


def split_size(settings: Settings) -> int:
    """About the most bytes that a mapper is given."""
    if _input_format(settings) is InputFormat.COMBINING:
        return settings.number(MAX_SPLIT_SIZE)
    return int(_tez_number(MAX_GROUP_SIZE, settings)) if runs_on_tez(settings) else _block_size(settings)


def split_size_settings(size: str, settings: Settings) -> dict[str, str]:
    """The settings that make this the `split_size`."""
    if _input_format(settings) is InputFormat.COMBINING:
        return {MAX_SPLIT_SIZE: size}
    return dict.fromkeys((BLOCK_SIZE, MIN_GROUP_SIZE, MAX_GROUP_SIZE) if runs_on_tez(settings) else [BLOCK_SIZE], size)


def _combining(files: Sequence[InputFile], settings: Settings) -> tuple[list[list[Split]], str]:
    most, block = settings.number(MAX_SPLIT_SIZE), _block_size(settings)
    apart = [file for file in files if file.is_transactional]
    splits = _one_each(_plain(apart, settings, settings.number(_MAPS), settings.number(MIN_SPLIT_SIZE)))
    pooled = [file for file in files if file.size and not file.is_transactional]
    parts = _limited((part for file in pooled for part in _halving_cuts(file, block, most)), pooled)
    for pool in _grouped(parts, lambda split: split.file.pool).values():
        splits += packed(pool, lambda split: split.length, most)
    rules = [f"a mapper takes files or parts of them until it has {in_bytes(most)} ({MAX_SPLIT_SIZE})"] * bool(pooled)
    return splits, "; ".join(rules + ["a transactional table's files are never combined"] * bool(apart))


def _halving_cuts(file: InputFile, block: int, most: int) -> Iterator[Split]:
    """The last two parts of each block are of one size, so that neither is tiny."""
    if file.has_footer or not is_splittable(file.filename):
        yield _whole(file)
        return
    for start in range(0, file.size, block):
        end = min(start + block, file.size)
        while 0 < most < (left := end - start):
            yield Split(file, start, length := left // 2 if left < 2 * most else most)
            start += length
        yield Split(file, start, end - start)


def _plain(files: Sequence[InputFile], settings: Settings, wanted: int, least: int) -> list[Split]:
    """HiveInputFormat: each directory has an equal part of the `wanted` splits, and its own format makes them."""
    block, directories = _block_size(settings), len({file.directory for file in files})
    cuts: list[Iterator[Split]] = []
    for pool in _grouped(files, lambda file: file.pool).values():
        by_directory = _grouped(pool, lambda file: file.directory).values()
        share = max(len(by_directory) * (wanted // directories), 1)
        if pool[0].input_format == ORC.input_format:
            cuts += (_orc_cuts(each, settings, share, least) for each in by_directory)
        else:
            size = max(least, min(sum(file.size for file in pool) // share, block))
            size = max(size, _MIN_SIZES.get(pool[0].input_format, 1))
            cuts += (_even_cuts(file, size) for file in pool)
    return _limited(chain.from_iterable(cuts), files)


def _even_cuts(file: InputFile, size: int) -> Iterator[Split]:
    start, is_cut = 0, is_splittable(file.filename) and not (file.has_header or file.has_footer)
    while is_cut and (file.size - start) / size > _SLOP:
        yield Split(file, start, size)
        start += size
    yield Split(file, start, file.size - start)


def _orc_cuts(files: Sequence[InputFile], settings: Settings, wanted: int, least: int) -> Iterator[Split]:
    """ORC cuts between stripes, unless the files are so many and small that their footers are not worth reading."""
    most, block = settings.number(MAX_SPLIT_SIZE), _block_size(settings)
    strategy = (settings.get("hive.exec.orc.split.strategy") or "").upper()
    are_few_or_large = len(files) <= wanted or sum(file.size for file in files) // len(files) > most
    by_stripes = are_few_or_large if strategy == "HYBRID" else strategy == "ETL"
    for file in files:
        if not by_stripes or file.size <= min(most, block):
            yield from (Split(file, at, min(block, file.size - at), by_stripes) for at in range(0, file.size, block))
            continue
        split = None
        for stripe, _ in stripes_of(Path(file.filename)):
            if split and split.length > least and split.start // block != stripe.start // block:
                yield split
                split = None
            start = split.start if split else stripe.start
            if (split := Split(file, start, stripe.stop - start, by_stripes)).length >= most:
                yield split
                split = None
        yield from filter(None, [split])


def _grouping(files: Sequence[InputFile], settings: Settings, needs: Needs) -> tuple[list[list[Split]], str]:
    """Tez cuts as HiveInputFormat does, and then groups the splits, from the largest down."""
    least, most, waves = (_tez_number(name, settings) for name in (MIN_GROUP_SIZE, MAX_GROUP_SIZE, _WAVES))
    if (min_split := settings.number(MIN_SPLIT_SIZE)) <= 1:
        min_split = min(_block_size(settings) // 2, int(least))
    wanted = int(TEZ_SLOTS * (int(waves) if settings.has(WAVES_ARE_ROUNDED_DOWN) else waves))
    splits = _plain(files, settings, wanted, min_split)
    positions = {split: at for at, split in enumerate(splits)}
    splits.sort(key=lambda split: (-split.length, split.location, split.start))
    by_bucket, asked = needs is Needs.ONE_BUCKET, settings.number(_GROUP_COUNT)
    total, mappers = sum(split.length for split in splits), list[list[Split]]()
    for pool in _grouped(splits, lambda split: (split.file.pool, by_bucket and split.file.bucket)).values():
        count = max(int(TEZ_SLOTS * waves * sum(split.length for split in pool) / max(total, 1)), 1)
        size = sum(sizes := _estimated_sizes(pool))
        if size // count > most:
            count = int(size // most) + 1
        elif size // count < least:
            count = int(size // least) + 1
        mappers += _groups(pool, sizes, asked if asked > 0 else count)
    # Any task may get any group. In this order, a copy of a table keeps its rows' order where it can.
    mappers.sort(key=lambda group: min(map(positions.__getitem__, group)))
    bounds = " to ".join(dict.fromkeys(in_bytes(int(size)) for size in (min(least, most), most)))
    aim = f"{counted(asked, 'group')} ({_GROUP_COUNT})" if asked > 0 else f"groups of {bounds} (tez.grouping.*-size)"
    return mappers, f"Tez aims for {aim}{', and keeps the buckets apart' if by_bucket else ''}"


def _estimated_sizes(splits: Sequence[Split]) -> list[int]:
    """What Tez groups by: for ORC, the size of the columns once read. It takes a size of 0 for unknown, and huge."""
    files = {split.file for split in splits if split.by_stripes} if len(splits) > 1 else ()
    unpacked = {file: file.row_size * sum(rows for _, rows in stripes_of(Path(file.filename))) for file in files}
    return [
        unpacked.get(split.file, 0) * split.length // max(split.file.size, 1) or split.length or _UNKNOWN_SIZE
        for split in splits
    ]


def _groups(splits: Sequence[Split], sizes: Sequence[int], count: int) -> list[list[Split]]:
    """No group passes its even share, unless one split does. So there are often more than `count`."""
    if count >= len(splits):
        return _one_each(splits)
    share, groups, total = sum(sizes) // count, list[list[Split]](), 0
    for split, size in zip(splits, sizes, strict=True):
        if not groups or total + size > share:
            groups.append([])
            total = 0
        groups[-1].append(split)
        total += size
    return groups


def _limited(splits: Iterable[Split], files: Sequence[InputFile]) -> list[Split]:
    most = len(files) + MAX_CUTS
    if len(taken := list(islice(splits, most + 1))) > most:
        size = sum(file.size for file in files)
        raise HiveError(
            f"The split size cuts {in_bytes(size)} in more than {MAX_CUTS:,} places, which is the most here",
            hint=f"Keep {MAX_SPLIT_SIZE} and {BLOCK_SIZE} at {2 * size // MAX_CUTS + 1} bytes or more, "
            f"and {_MAPS} and {_WAVES} below {MAX_CUTS // TEZ_SLOTS}.",
        )
    return taken


def _input_format(settings: Settings) -> InputFormat:
    name = input_format_setting(settings)
    try:
        return InputFormat(settings.get(name) or InputFormat.PLAIN.value)
    except ValueError:
        hint = f"It takes {', '.join(each.value for each in InputFormat)}."
        raise HiveError(f"{name} cannot be '{settings.get(name)}'", hint=hint) from None


def _block_size(settings: Settings) -> int:
    """Hadoop takes a size such as 128m here."""
    if scaled := re.fullmatch(r"([0-9]{1,12})([kmgt])", (settings.get(BLOCK_SIZE) or "").lower()):
        return max(int(scaled[1]) << 10 * ("kmgt".index(scaled[2]) + 1), 1)
    return max(settings.number(BLOCK_SIZE), 1)


def _tez_number(name: str, settings: Settings) -> float:
    if (value := settings.get(name)) is None:
        return _TEZ_DEFAULTS[name]
    if not (re.fullmatch(r"[0-9]{1,19}(\.[0-9]*)?", value) and float(value) > 0):
        raise HiveError(f'{name} cannot be "{value}"', hint=f"It takes a number above 0. RESET {name}; undoes it.")
    return float(value)


def _whole(file: InputFile) -> Split:
    return Split(file, 0, file.size)


def _one_each(splits: Iterable[Split]) -> list[list[Split]]:
    return [[split] for split in splits]


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> dict[Hashable, list[Item]]:
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
