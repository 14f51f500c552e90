"""The sample tables, and the seeded generators of their rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hive_kernel.compute.columns.column import Numbers
from hive_kernel.sql.quoting import quoted

FIRST_DAY = np.datetime64("2024-03-01T00:00:00")
SECONDS_PER_DAY = 86_400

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


@dataclass(frozen=True, kw_only=True)
class Sample:
    name: str
    comment: str
    columns: str
    # The columns' values at a scale, with any partition columns last.
    rows: Callable[[int], Sequence[Any]]
    layout: str = ""  # PARTITIONED BY or CLUSTERED BY
    partition_keys: str = ""
    delimiter: str = ","
    scales: bool = False

    @property
    def file_name(self) -> str:
        return f"{self.name}.{'csv' if self.delimiter == ',' else 'tsv'}"

    def arrays(self, scale: int) -> list[pa.Array]:
        return [pa.array(values) for values in self.rows(scale)]


def fixed_rows(*rows: tuple[object, ...]) -> Callable[[int], Sequence[Any]]:
    """The rows of a table that is the same at every scale."""
    return lambda scale: list(zip(*rows, strict=True))


def seeded(seed: int) -> np.random.RandomState:
    """NumPy keeps this generator's numbers the same in every release, as it does not its newer one's."""
    return np.random.RandomState(seed)


def weighted_choice(random: np.random.RandomState, weights: Sequence[float], count: int) -> Numbers:
    """Positions in `weights`, each as likely as its weight."""
    return np.searchsorted(np.cumsum(weights) / sum(weights), random.random_sample(count), side="right")


def integers(random: np.random.RandomState, low: int, high: int, count: int) -> Numbers:
    """Numbers from `low` to `high`, both included, the same on every platform."""
    return random.randint(low, high + 1, count, dtype=np.int64)


def choose(choices: Sequence[object], positions: Numbers) -> pa.Array:
    return pa.array(choices).take(positions)


def concatenate_text(*parts: Any) -> pa.Array:
    """Strings and arrays, joined row by row."""
    texts = (part if isinstance(part, str) else pa.array(part).cast(pa.string()) for part in parts)
    return pc.binary_join_element_wise(*texts, "")


def money(cents: Numbers) -> pa.Array:
    return pa.array(cents, pa.int32()).cast(pa.decimal128(10, 0)).view(pa.decimal128(10, 2))


def days_from(start: np.datetime64, days: Numbers) -> Numbers:
    return np.asarray(start.astype("datetime64[D]") + days * np.timedelta64(1, "D"))


def times_after_start(seconds: Numbers) -> Numbers:
    """The times this long after the first day began."""
    return np.asarray(FIRST_DAY + seconds * np.timedelta64(1, "s"))


# The tables that are short enough to check a query against by eye.


DEPARTMENTS = Sample(
    name="departments",
    comment="Legal has no staff",
    columns="dept_id INT, name STRING, city STRING",
    rows=fixed_rows(
        (10, "Engineering", "Beijing"),
        (20, "Sales", "Shanghai"),
        (30, "Support", "Chengdu"),
        (40, "Finance", "Beijing"),
        (50, "Legal", None),
    ),
)


STAFF = Sample(
    name="staff",
    comment="Two have no department, one has a department that does not exist, and some salaries tie",
    columns="staff_id INT, name STRING, job STRING, manager_id INT, hired DATE, salary INT, bonus INT, dept_id INT",
    rows=fixed_rows(
        (1, "Amara", "director", None, "2015-04-01", 12000, 3000, None),
        (2, "Bo", "manager", 1, "2016-09-12", 9500, 1500, 10),
        (3, "Carmen", "engineer", 2, "2018-02-19", 8000, None, 10),
        (4, "Dev", "engineer", 2, "2019-07-01", 8000, 500, 10),
        (5, "Elif", "engineer", 2, "2022-11-14", 6500, None, 10),
        (6, "Farid", "manager", 1, "2017-01-09", 9000, 2500, 20),
        (7, "Grace", "seller", 6, "2020-03-02", 5000, 1800, 20),
        (8, "Hiro", "seller", 6, "2020-03-02", 5000, 0, 20),
        (9, "Ines", "seller", 6, "2023-06-26", 4200, 900, 20),
        (10, "Jun", "agent", 1, "2021-08-16", 4500, None, 30),
        (11, "Kofi", "agent", 10, "2023-01-30", 3800, 200, 30),
        (12, "Lena", "accountant", 1, "2018-10-08", 7000, None, 40),
        (13, "Mei", "analyst", 1, "2022-05-23", 6500, 400, 60),
        (14, "Noor", "intern", 2, "2024-02-05", 2000, None, None),
    ),
)


STUDENTS = Sample(
    name="students",
    comment="One has taken no course",
    columns="student_id INT, name STRING, name_zh STRING, class STRING, born DATE",
    rows=fixed_rows(
        (1, "An", "安", "A", "2004-01-15"),
        (2, "Bai", "白", "A", "2003-12-31"),
        (3, "Chen", "晨", "A", "2004-02-29"),
        (4, "Dan", "丹", "A", "2004-07-08"),
        (5, "Fei", "飞", "B", "2003-09-21"),
        (6, "Hua", "华", "B", "2004-05-04"),
        (7, "Jing", "静", "B", "2004-11-11"),
        (8, "Lan", "兰", "B", None),
    ),
)


COURSES = Sample(
    name="courses",
    comment="Nobody has taken Music",
    columns="course_id INT, title STRING, title_zh STRING, credits INT",
    rows=fixed_rows(
        (1, "Chinese", "语文", 4), (2, "Maths", "数学", 5), (3, "English", "英语", 3), (4, "Music", "音乐", 1)
    ),
)


SCORES = Sample(
    name="scores",
    comment="With ties, and a NULL for an exam that was missed",
    columns="student_id INT, course_id INT, score INT",
    rows=fixed_rows(
        *[(1, 1, 88), (1, 2, 95), (1, 3, 91), (2, 1, 72), (2, 2, 95), (2, 3, 64), (3, 1, 88), (3, 2, 81)],
        *[(3, 3, 85), (4, 1, 54), (4, 2, 38), (4, 3, 59), (5, 1, 93), (5, 2, 77), (6, 1, 60), (6, 3, None)],
        *[(7, 2, 81), (7, 3, 98)],
    ),
)


RECIPES = Sample(
    name="recipes",
    comment="An array, a map and a struct; one array is empty and one is NULL",
    columns="name STRING, ingredients ARRAY<STRING>, nutrition MAP<STRING,INT>, "
    "minutes STRUCT<prepare:INT,cook:INT>, labels STRING",
    delimiter="\t",
    rows=lambda scale: [
        ["dumplings", "omelette", "pancakes", "fried rice", "ice cubes", "surprise"],
        [["flour", "pork", "cabbage"], ["egg", "butter"], ["flour", "egg", "milk"], ["rice", "egg", "peas"], [], None],
        pa.array(
            [
                {"kcal": 420, "protein": 18},
                {"kcal": 250, "protein": 14, "fat": 20},
                {"kcal": 350, "sugar": 9},
                {"kcal": 510, "protein": 12},
                {"kcal": 0},
                None,
            ],
            pa.map_(pa.string(), pa.int32()),
        ),
        pa.array(
            [(45, 10), (3, 4), (10, 15), (10, 8), (1, 0), (None, None)],
            pa.struct([("prepare", pa.int32()), ("cook", pa.int32())]),
        ),
        ["dinner,festive", "breakfast,quick", "breakfast,sweet", "dinner,quick", "", None],
    ],
)


POEMS = Sample(
    name="poems",
    comment="Four poems of the Tang dynasty, for text that is not ASCII",
    columns="title STRING, poet STRING, body STRING",
    delimiter="\t",
    rows=fixed_rows(
        ("静夜思", "李白", "床前明月光，疑是地上霜。举头望明月，低头思故乡。"),
        ("春晓", "孟浩然", "春眠不觉晓，处处闻啼鸟。夜来风雨声，花落知多少。"),
        ("登鹳雀楼", "王之涣", "白日依山尽，黄河入海流。欲穷千里目，更上一层楼。"),
        ("早发白帝城", "李白", "朝辞白帝彩云间，千里江陵一日还。两岸猿声啼不住，轻舟已过万重山。"),
    ),
)


# An invented shop: its products, users and orders.


def _products(scale: int) -> Sequence[Any]:
    names, categories, _ = zip(*_PRODUCTS, strict=True)
    return [np.arange(1, PRODUCT_COUNT + 1), names, categories, money(_CENTS)]


def _users(scale: int) -> Sequence[Any]:
    random, count = seeded(1), _USER_COUNT * scale
    ids = np.arange(1, count + 1)
    return [
        ids,
        concatenate_text("user_", ids),
        integers(random, 18, 65, count),
        choose(_CITY_NAMES, integers(random, 0, len(_CITIES) - 1, count)),
        days_from(FIRST_DAY, -integers(random, 1, 365, count)),
    ]


def _orders(scale: int) -> Sequence[Any]:
    random, count = seeded(2), 400 * scale
    products, quantities = (
        integers(random, 0, PRODUCT_COUNT - 1, count),
        weighted_choice(random, [6, 3, 2, 1], count) + 1,
    )
    return [
        np.arange(1, count + 1),
        integers(random, 1, _USER_COUNT * scale * 9 // 10, count),
        products + 1,
        quantities,
        money(_CENTS[products] * quantities),
        days_from(FIRST_DAY, np.sort(integers(random, 0, 30, count))),
    ]


def _skewed_orders(scale: int) -> Sequence[Any]:
    random, count = seeded(3), 5_000 * scale
    users, is_guest = integers(random, 1, _USER_COUNT * scale, count), random.random_sample(count) < 0.4
    guests = concatenate_text("guest-", np.arange(1, count + 1))
    return [
        np.arange(1, count + 1),
        choose(_CITY_NAMES, weighted_choice(random, [48, 36, *[2] * (len(_CITIES) - 2)], count)),
        pa.array(users, mask=is_guest),
        pc.if_else(is_guest, guests, concatenate_text(users)),
        money(integers(random, 100, 20_000, count)),
    ]


def _logins(scale: int) -> Sequence[Any]:
    random, count, days = seeded(4), _USER_COUNT * scale, 14
    first_days, present = weighted_choice(random, [5, 3, 2, 2, 1], count), np.zeros((days, count), np.bool_)
    for day in range(days):
        # Someone who came yesterday is likelier to come today, which makes streaks.
        returns = random.random_sample(count) < np.where(present[day - 1], 0.65, 0.2)
        present[day] = (day == first_days) | ((day > first_days) & returns)
    visits = np.argwhere(present)
    on_day, users = visits.repeat(weighted_choice(random, [4, 1], len(visits)) + 1, axis=0).T
    times = times_after_start(on_day * SECONDS_PER_DAY + integers(random, 6 * 3600, SECONDS_PER_DAY - 1, len(users)))
    order = np.argsort(times, kind="stable")
    return [users[order] + 1, times[order], choose(["phone", "web"], weighted_choice(random, [2, 1], len(users)))]


CITIES = Sample(
    name="cities",
    comment="A small table to join to skewed_orders",
    columns="city STRING, city_zh STRING, region STRING",
    rows=fixed_rows(*_CITIES),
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


# Visits to the shop's site, each of which goes some way down a funnel.


def _page_views(scale: int) -> Sequence[Any]:
    random, count = seeded(5), 600 * scale
    depths = weighted_choice(random, [35, 35, 18, 12], count) + 1
    visit = np.arange(count).repeat(depths)
    step = np.arange(len(visit)) - (depths.cumsum() - depths)[visit]
    users = integers(random, 1, _USER_COUNT * scale, count)[visit]
    starts = np.sort(integers(random, 0, 6, count) * SECONDS_PER_DAY + integers(random, 0, 23 * 3600, count))
    times = times_after_start(starts[visit] + step * 90 + integers(random, 0, 59, len(visit)))
    pages, products = choose(_FUNNEL, step), integers(random, 1, PRODUCT_COUNT, count)[visit]
    sources = choose(["direct", "search", "news"], (referrers := weighted_choice(random, [5, 3, 2], count)[visit]))
    experiments = pa.array(_EXPERIMENTS, pa.map_(pa.string(), pa.string()))
    return [
        times,
        users,
        pages,
        concatenate_text("https://shop.example.com/", pages, "?product=", products, "&from=", sources),
        choose(_REFERRERS, referrers),
        integers(random, 1, 90, len(visit)),
        choose(_TAGS, integers(random, 0, len(_TAGS) - 1, len(visit))),
        experiments.take(users % len(_EXPERIMENTS)),
        choose(_DEVICES, weighted_choice(random, [4, 3, 1, 2], count)[visit]),
        concatenate_text(times.astype("datetime64[D]")),
        choose(["CN", "CN", "CN", "US", "US", "DE"], users % 6),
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


# Every sample table, and the HiveQL that makes one.


TABLES = (
    DEPARTMENTS,
    STAFF,
    STUDENTS,
    COURSES,
    SCORES,
    RECIPES,
    POEMS,
    CITIES,
    PRODUCTS,
    USERS,
    ORDERS,
    SKEWED_ORDERS,
    LOGINS,
    PAGE_VIEWS,
)


def script_for(sample: Sample, source: str) -> str:
    """Make the table anew in the current database, with the rows of `source`."""
    partition = f"PARTITION ({sample.partition_keys})" if sample.partition_keys else ""
    return f"""
        DROP TABLE IF EXISTS {sample.name};
        CREATE TABLE {sample.name} ({sample.columns}) COMMENT {quoted(sample.comment)} {sample.layout}
        ROW FORMAT DELIMITED FIELDS TERMINATED BY {quoted(sample.delimiter)}
        COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY ':';
        INSERT OVERWRITE TABLE {sample.name} {partition} SELECT * FROM {source};
    """
