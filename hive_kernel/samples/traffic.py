"""Visits to the invented shop's site, each of which goes some way down a funnel."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from hive_kernel.samples.sample import SECONDS_A_DAY, Sample, among, pick, seconds_on, seeded, text_of, whole
from hive_kernel.samples.shop import PRODUCT_COUNT, USER_COUNT

_FUNNEL = ("home", "product", "cart", "checkout")
_REFERRERS = (None, "https://search.example.org/find?q=tea", "https://news.example.net/deals#today")
_TAGS: Sequence[list[str]] = ([], ["new"], ["sale"], ["sale", "gift"], ["new", "sale", "member"])
_EXPERIMENTS = ({"layout": "a"}, {"layout": "b"}, {"layout": "b", "banner": "spring"})
_DEVICES = (
    '{"os":"android","screen":{"width":412,"height":915},"languages":["zh","en"]}',
    '{"os":"ios","screen":{"width":390,"height":844},"languages":["en"]}',
    '{"os":"linux","screen":{"width":1920,"height":1080},"languages":["de","en"]}',
    '{"os":"windows","languages":[]}',
)


def _page_views(scale: int) -> Sequence[Any]:
    random, count = seeded(5), 600 * scale
    depths = pick(random, [35, 35, 18, 12], count) + 1
    visit = np.arange(count).repeat(depths)
    step = np.arange(len(visit)) - (depths.cumsum() - depths)[visit]
    users = whole(random, 1, USER_COUNT * scale, count)[visit]
    starts = np.sort(whole(random, 0, 6, count) * SECONDS_A_DAY + whole(random, 0, 23 * 3600, count))
    times = seconds_on(starts[visit] + step * 90 + whole(random, 0, 59, len(visit)))
    pages, products = among(_FUNNEL, step), whole(random, 1, PRODUCT_COUNT, count)[visit]
    sources = among(["direct", "search", "news"], (referrers := pick(random, [5, 3, 2], count)[visit]))
    experiments = pa.array(_EXPERIMENTS, pa.map_(pa.string(), pa.string()))
    return [
        times,
        users,
        pages,
        text_of("https://shop.example.com/", pages, "?product=", products, "&from=", sources),
        among(_REFERRERS, referrers),
        whole(random, 1, 90, len(visit)),
        among(_TAGS, whole(random, 0, len(_TAGS) - 1, len(visit))),
        experiments.take(users % len(_EXPERIMENTS)),
        among(_DEVICES, pick(random, [4, 3, 1, 2], count)[visit]),
        text_of(times.astype("datetime64[D]")),
        among(["CN", "CN", "CN", "US", "US", "DE"], users % 6),
    ]


PAGE_VIEWS = Sample(
    name="page_views",
    comment="A week of visits, which go from home to product to cart to checkout",
    columns="view_time TIMESTAMP, user_id INT, page STRING, url STRING, referrer STRING, seconds_spent INT, "
    "tags ARRAY<STRING>, experiments MAP<STRING,STRING>, device STRING COMMENT 'JSON'",
    layout="PARTITIONED BY (dt STRING, country STRING)",
    partition_keys="dt, country",
    delimiter="\t",
    rows=_page_views,
    scales=True,
)
