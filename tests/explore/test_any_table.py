"""Every explorer on awkward tables, and on text that should not have been typed."""

import base64
import re

import pandas as pd
import pytest
from lxml import etree, html

from hive_kernel import HiveError, Session, explore

MARKUP = '<script>&"]]>$x$'
WIDE = ", ".join(f"{at} AS c{at}" for at in range(300))
ROWS = "SELECT explode(array(1, 2, 2, NULL)) AS n"
TABLES = {
    "empty": "CREATE TABLE empty (n INT, s STRING)",
    "hollow": "CREATE TABLE hollow (n INT) PARTITIONED BY (p STRING) CLUSTERED BY (n) INTO 3 BUCKETS",
    "wide": f"CREATE TABLE wide AS SELECT {WIDE}",
    "nested": "CREATE TABLE nested AS SELECT array(1, 2) AS a, named_struct('x', 'y') AS s",
    "typed": "CREATE TABLE typed AS SELECT CAST('NaN' AS DOUBLE) d, 1.5BD m, unhex('ff00') b",
    "chinese": "CREATE TABLE chinese AS SELECT repeat('床前明月光\\001', 300) AS `诗`, '' AS `select`",
    "marked": f"""CREATE TABLE marked (`<script>` STRING) PARTITIONED BY (p STRING, q INT);
        INSERT INTO marked PARTITION (p='{MARKUP}', q=1) VALUES ('{MARKUP}')""",
    "many": """CREATE TABLE many (n INT) PARTITIONED BY (p INT) CLUSTERED BY (n) INTO 2 BUCKETS;
        SET hive.exec.dynamic.partition.mode=nonstrict;
        INSERT INTO many PARTITION (p) SELECT n % 7, n
        FROM (SELECT posexplode(split(space(96), ' ')) AS (n, x)) q""",
    "grouped": f"""CREATE TABLE base AS {ROWS};
        CREATE VIEW grouped AS SELECT n + 1 AS m, count(*) c FROM base GROUP BY n""",
    "passing": f"CREATE TEMPORARY TABLE passing AS {ROWS}",
    **{
        f"in_{kind}": f"CREATE TABLE in_{kind} STORED AS {kind} AS {ROWS}"
        for kind in ("orc", "parquet", "avro", "rcfile", "sequencefile")
    },
    "packed": f"SET hive.exec.compress.output=true; CREATE TABLE packed AS {ROWS}; RESET",
}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    with Session(tmp_path_factory.mktemp("awkward"), samples=False) as session:
        session.sql(";".join(TABLES.values()))
        session.environment.frames = {"frame": pd.DataFrame({"n": [1, 2, 2]})}.get
        yield session


def outputs(session, table):
    if table != "frame":
        yield explore.warehouse(session, table).draw()
        yield explore.partitions(session, table).draw()
    yield explore.buckets(session, table, sample="1 OUT OF 2").draw()
    yield explore.shuffle(session, table).draw()
    yield explore.shuffle(session, table, salt=3).draw()
    joins = explore.joins(session, table, table, kind="left", on="a.s.x = b.s.x" if table == "nested" else None)
    yield joins.draw()
    yield joins.draw(on="", kind="inner")
    yield joins.draw(strategy="shuffle")
    yield joins.draw(strategy="bucket", step=2)


def pictures(output):
    sources = html.fromstring(output.html).xpath("//img/@src")
    return [etree.fromstring(base64.b64decode(source.partition(",")[2])) for source in sources]


def everything_in(session):
    environment, folder = session.environment, session.environment.warehouse.folder
    files = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return files, dict(environment.settings.changed), dict(environment.variables), environment.database


@pytest.mark.parametrize("table", [*TABLES, "frame"])
def test_each_explorer_draws_a_sound_picture_and_changes_nothing(awkward, table):
    before = everything_in(awkward)
    for output in outputs(awkward, table):
        [svg] = pictures(output)
        assert not html.fromstring(output.html).xpath("//script")
        assert not svg.xpath("//*[local-name()='script']")
        assert not re.search(r'="(nan|inf|-\d)', etree.tostring(svg, encoding="unicode"))
        assert len(output.html) < 150_000
    assert everything_in(awkward) == before


def test_markup_in_a_value_is_drawn_as_text(awkward):
    [svg] = pictures(explore.buckets(awkward, "marked").draw())
    assert {"`<script>`", MARKUP} <= set(svg.itertext())


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("true; DROP TABLE base", "near ';'"),
        ("true) UNION ALL SELECT (1", r"near '\)'"),
        ("true LIMIT 1", "near 'LIMIT'"),
        ("n IN (SELECT TRANSFORM (n) USING 'cat' AS n FROM base)", "runs no script"),
        ("n = 'open", "never closed"),
        ("nn = 1", "column reference 'nn'"),
        ("n + 1", "not boolean"),
        ("(" * 5_000, "nests"),
    ],
    ids=lambda text: text[:20],
)
def test_a_where_is_one_expression(awkward, text, complaint):
    with pytest.raises(HiveError, match=complaint):
        explore.partitions(awkward, "base", where=text).draw()


@pytest.mark.parametrize(
    ("opener", "options", "complaint"),
    [
        (explore.buckets, {"key": "n FROM wide --"}, "near 'FROM'"),
        (explore.buckets, {"key": "count(*)"}, "one row at a time"),
        (explore.buckets, {"sample": "5 OUT OF 4"}, "from 1 to y"),
        (explore.buckets, {"count": 0}, "count is a number from 1"),
        (explore.buckets, {"hash": "md5"}, "one of hive2, hive3"),
        (explore.shuffle, {"key": "explode(array(n))"}, "one row at a time"),
        (explore.shuffle, {"sort": "(SELECT 1)"}, "no subquery"),
        (explore.shuffle, {"reducers": 10**9}, "from 1 to 64"),
        (explore.joins, {"right": "nested"}, "no column of the same name"),
        (explore.warehouse, {"file": "../../metastore.db"}, "has no file"),
    ],
)
def test_a_bad_option_is_a_short_error(awkward, opener, options, complaint):
    with pytest.raises(HiveError, match=complaint):
        opener(awkward, "base", **options).draw()


def test_strict_mode_refuses_only_the_learners_own_where(session):
    session.sql(f"{TABLES['marked']}; SET hive.mapred.mode=strict")
    with pytest.raises(HiveError, match="without a partition filter"):
        explore.partitions(session, "marked").draw()
    assert explore.shuffle(session, "marked").draw().text.startswith("The 1 row of marked")


def test_an_explorer_keeps_its_database_and_sees_new_rows(session):
    session.sql("CREATE TABLE t (n INT); CREATE DATABASE other; CREATE TABLE other.t (s STRING)")
    explorer = explore.buckets(session, "t")
    session.sql("INSERT INTO t VALUES (1), (2); USE other")
    assert explorer.draw().text.startswith("2 rows would fall into 4 buckets by n")


def test_looking_at_an_empty_warehouse_makes_nothing(tmp_path):
    with Session(tmp_path / "new") as session:
        assert explore.warehouse(session).draw().text == "The database default has no tables yet."
    assert not (tmp_path / "new").exists()
