"""An invented shop: its products, users, orders, and the visits to its site."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.session.samples.sample import (
    FIRST_DAY,
    SECONDS_A_DAY,
    Sample,
    among,
    days_from,
    listed,
    money,
    pick,
    seconds_on,
    seeded,
    text_of,
    whole,
)

# An invented shop: its products, users and orders.

_USER_COUNT = 40

_CITIES = (
    ("Beijing", "北京", "north"),
    ("Shanghai", "上海", "east"),
    ("Chengdu", "成都", "west"),
    ("Guangzhou", "广州", "south"),
    ("Hangzhou", "杭州", "east"),
    ("Harbin", "哈尔滨", "north"),
    ("Kunming", "昆明", "west"),
    ("Nanjing", "南京", "east"),
    ("Shenzhen", "深圳", "south"),
    ("Tianjin", "天津", "north"),
)
_CITY_NAMES = [name for name, *_ in _CITIES]
_PRODUCTS = (
    ("notebook", "stationery", 450),
    ("pen", "stationery", 120),
    ("stapler", "stationery", 875),
    ("green tea", "food", 1200),
    ("honey", "food", 990),
    ("keyboard", "electronics", 4900),
    ("headphones", "electronics", 7950),
    ("lamp", "home", 2400),
)
PRODUCT_COUNT = len(_PRODUCTS)
_CENTS = np.array([cents for *_, cents in _PRODUCTS])


def _products(scale: int) -> Sequence[Any]:
    names, categories, _ = zip(*_PRODUCTS, strict=True)
    return [np.arange(1, PRODUCT_COUNT + 1), names, categories, money(_CENTS)]


def _users(scale: int) -> Sequence[Any]:
    random, count = seeded(1), _USER_COUNT * scale
    ids = np.arange(1, count + 1)
    return [
        ids,
        text_of("user_", ids),
        whole(random, 18, 65, count),
        among(_CITY_NAMES, whole(random, 0, len(_CITIES) - 1, count)),
        days_from(FIRST_DAY, -whole(random, 1, 365, count)),
    ]


def _orders(scale: int) -> Sequence[Any]:
    random, count = seeded(2), 400 * scale
    products, quantities = whole(random, 0, PRODUCT_COUNT - 1, count), pick(random, [6, 3, 2, 1], count) + 1
    return [
        np.arange(1, count + 1),
        whole(random, 1, _USER_COUNT * scale * 9 // 10, count),
        products + 1,
        quantities,
        money(_CENTS[products] * quantities),
        days_from(FIRST_DAY, np.sort(whole(random, 0, 30, count))),
    ]


def _skewed_orders(scale: int) -> Sequence[Any]:
    random, count = seeded(3), 5_000 * scale
    users, is_guest = whole(random, 1, _USER_COUNT * scale, count), random.random_sample(count) < 0.4
    guests = text_of("guest-", np.arange(1, count + 1))
    return [
        np.arange(1, count + 1),
        among(_CITY_NAMES, pick(random, [48, 36, *[2] * (len(_CITIES) - 2)], count)),
        pa.array(users, mask=is_guest),
        pc.if_else(is_guest, guests, text_of(users)),
        money(whole(random, 100, 20_000, count)),
    ]


def _logins(scale: int) -> Sequence[Any]:
    random, count, days = seeded(4), _USER_COUNT * scale, 14
    first_days, present = pick(random, [5, 3, 2, 2, 1], count), np.zeros((days, count), np.bool_)
    for day in range(days):
        # Someone who came yesterday is likelier to come today, which makes streaks.
        returns = random.random_sample(count) < np.where(present[day - 1], 0.65, 0.2)
        present[day] = (day == first_days) | ((day > first_days) & returns)
    visits = np.argwhere(present)
    on_day, users = visits.repeat(pick(random, [4, 1], len(visits)) + 1, axis=0).T
    times = seconds_on(on_day * SECONDS_A_DAY + whole(random, 6 * 3600, SECONDS_A_DAY - 1, len(users)))
    order = np.argsort(times, kind="stable")
    return [users[order] + 1, times[order], among(["phone", "web"], pick(random, [2, 1], len(users)))]


CITIES = Sample(
    name="cities",
    comment="A small table to join to skewed_orders",
    columns="city STRING, city_zh STRING, region STRING",
    rows=listed(*_CITIES),
)
PRODUCTS = Sample(
    name="products",
    comment="A small table to join to orders",
    columns="product_id INT, name STRING, category STRING, price DECIMAL(10,2)",
    rows=_products,
)
USERS = Sample(
    name="users",
    comment="Bucketed and sorted as orders is; a tenth have never ordered",
    columns="user_id INT, name STRING, age INT, city STRING, signed_up DATE",
    layout="CLUSTERED BY (user_id) SORTED BY (user_id) INTO 4 BUCKETS",
    rows=_users,
    scales=True,
)
ORDERS = Sample(
    name="orders",
    comment="Bucketed and sorted as users is",
    columns="order_id INT, user_id INT, product_id INT, quantity INT, amount DECIMAL(10,2), ordered_on DATE",
    layout="CLUSTERED BY (user_id) SORTED BY (user_id) INTO 4 BUCKETS",
    rows=_orders,
    scales=True,
)
SKEWED_ORDERS = Sample(
    name="skewed_orders",
    comment="Two hot cities; a guest has a NULL user_id and a user_code that is not a number",
    columns="order_id INT, city STRING, user_id INT, user_code STRING, amount DECIMAL(10,2)",
    rows=_skewed_orders,
    scales=True,
)
LOGINS = Sample(
    name="logins",
    comment="Two weeks of logins, some twice in a day, for streaks and retention",
    columns="user_id INT, login_time TIMESTAMP, device STRING",
    rows=_logins,
    scales=True,
)


# Visits to the invented shop's site, each of which goes some way down a funnel.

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
    users = whole(random, 1, _USER_COUNT * scale, count)[visit]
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
