"""Raw files to LOAD: one for each table, and some that are in no table."""

from __future__ import annotations

import json
import uuid
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from hive_kernel.compute.casts.pandas_bridge import from_arrow
from hive_kernel.core.context import Context
from hive_kernel.core.settings import Settings
from hive_kernel.session.samples.tables import (
    PAGE_VIEWS,
    POEMS,
    PRODUCT_COUNT,
    TABLES,
    Sample,
    integers,
    seeded,
    weighted_choice,
)
from hive_kernel.storage.formats.base import Layout
from hive_kernel.storage.formats.dialect import COLLECTION_DELIMITER
from hive_kernel.storage.formats.storage import Storage
from hive_kernel.storage.formats.text import encode_lines

_DIRTY_CUSTOMERS = """\
id,name,city,joined,spent
1,Ola,Beijing,2024-01-05,120.50
2,"Park, Jr.",Shanghai,2024-01-17,80
3,Quinn,,2024/02/03,45.00
4,Rosa,NULL,03-02-2024,n/a
5,Sami,\\N,2024-02-20,"1,250.00"
6, Tao ,chengdu,2024-02-30, 15
6, Tao ,chengdu,2024-02-30, 15
7,Uma,Harbin
eight,Vik,Nanjing,2024-03-01,-5,call back
"""


def write_files(folder: Path, *, again: bool = False) -> None:
    """Write those that are missing, or all. Each appears whole, so two processes may do this at once."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, contents in FILES.items():
        if again or not (folder / name).exists():
            draft = folder / f".{uuid.uuid4().hex}"
            draft.write_bytes(contents())
            draft.replace(folder / name)


def _delimited(sample: Sample) -> bytes:
    columns = [from_arrow(array) for array in sample.arrays(1)]
    delimiters = {"field.delim": sample.delimiter, COLLECTION_DELIMITER: "|", "mapkey.delim": ":"}
    names, types = [f"c{at}" for at in range(len(columns))], [column.type for column in columns]
    layout = Layout(names, types, Storage(serde_properties=delimiters))
    return bytes(encode_lines(layout, columns, Context(Settings())))


def _sales(day: int) -> bytes:
    """Sale, seller (one of `staff`), product and quantity."""
    random, count = seeded(10 + day), 12
    columns = (integers(random, 6, 9, count), integers(random, 1, PRODUCT_COUNT, count), integers(random, 1, 5, count))
    rows = enumerate(zip(*columns, strict=True), start=100 * day + 1)
    return "".join(f"{sale},{seller},{product},{units}\n" for sale, (seller, product, units) in rows).encode()


def _ratings() -> bytes:
    """User, product, stars and Unix time, with a delimiter of two characters."""
    random, count = seeded(20), 30
    columns = (
        integers(random, 1, 12, count),
        integers(random, 1, PRODUCT_COUNT, count),
        weighted_choice(random, [1, 1, 2, 4, 3], count) + 1,
        integers(random, 1_709_251_200, 1_709_856_000, count),
    )
    return "".join("::".join(map(str, row)) + "\n" for row in zip(*columns, strict=True)).encode()


def _views_of(day: date) -> list[tuple[Any, ...]]:
    columns = (array.to_pylist() for array in PAGE_VIEWS.arrays(1))
    return sorted((row for row in zip(*columns, strict=True) if row[0].date() == day), key=lambda row: row[0])


def _access_log(day: date) -> bytes:
    """A day of `page_views` as a web server logs it, with failed requests and lines that were cut short."""
    lines = []
    for number, (time, user, _, url, referrer, seconds, *_) in enumerate(_views_of(day), start=1):
        status = 500 if number % 41 == 0 else 404 if number % 17 == 0 else 200
        request = f"GET {url.removeprefix('https://shop.example.com')} HTTP/1.1"
        line = (
            f"192.0.2.{user} - user_{user} [{time:%d/Mar/%Y:%H:%M:%S} +0000] "
            f'"{request}" {status} {800 + 37 * seconds} "{referrer or "-"}"'
        )
        lines.append(line[:30] if number % 60 == 0 else line)
    return "".join(f"{line}\n" for line in lines).encode()


def _events() -> bytes:
    events = (
        {"event_time": str(time), "user_id": user, "page": page, "tags": tags, "device": json.loads(device)}
        for time, user, page, _, _, _, tags, _, device, *_ in _views_of(date(2024, 3, 1))[:20]
    )
    return "".join(f"{json.dumps(event)}\n" for event in events).encode()


_DAYS = [date(2024, 3, day) for day in (1, 2, 3)]

FILES: dict[str, Callable[[], bytes]] = {
    **{sample.file_name: partial(_delimited, sample) for sample in TABLES},
    **{f"sales_{day}.csv": partial(_sales, day.day) for day in _DAYS},
    **{f"access_{day}.log": partial(_access_log, day) for day in _DAYS},
    "dirty_customers.csv": _DIRTY_CUSTOMERS.encode,
    "events.json": _events,
    "poems_gbk.tsv": lambda: _delimited(POEMS).decode().encode("gbk"),
    "ratings.dat": _ratings,
}
