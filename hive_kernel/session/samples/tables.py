"""The list of all sample tables, and those that are short enough to check a query against by eye."""

from __future__ import annotations

import pyarrow as pa

from hive_kernel.session.samples import shop
from hive_kernel.session.samples.sample import Sample, listed
from hive_kernel.sql.quoting import quoted

# The tables that are short enough to check a query against by eye.

DEPARTMENTS = Sample(
    name="departments",
    comment="Legal has no staff",
    columns="dept_id INT, name STRING, city STRING",
    rows=listed(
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
    rows=listed(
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
    rows=listed(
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
    rows=listed((1, "Chinese", "语文", 4), (2, "Maths", "数学", 5), (3, "English", "英语", 3), (4, "Music", "音乐", 1)),
)

SCORES = Sample(
    name="scores",
    comment="With ties, and a NULL for an exam that was missed",
    columns="student_id INT, course_id INT, score INT",
    rows=listed(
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
    rows=listed(
        ("静夜思", "李白", "床前明月光，疑是地上霜。举头望明月，低头思故乡。"),
        ("春晓", "孟浩然", "春眠不觉晓，处处闻啼鸟。夜来风雨声，花落知多少。"),
        ("登鹳雀楼", "王之涣", "白日依山尽，黄河入海流。欲穷千里目，更上一层楼。"),
        ("早发白帝城", "李白", "朝辞白帝彩云间，千里江陵一日还。两岸猿声啼不住，轻舟已过万重山。"),
    ),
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
    shop.CITIES,
    shop.PRODUCTS,
    shop.USERS,
    shop.ORDERS,
    shop.SKEWED_ORDERS,
    shop.LOGINS,
    shop.PAGE_VIEWS,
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
