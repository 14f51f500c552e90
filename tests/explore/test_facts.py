"""What an explorer says must be what the statement itself does."""

import random
import re
from collections import Counter

import pytest

from hive_kernel import explore
from hive_kernel.core.settings import Settings
from hive_kernel.explore.models import inputs
from hive_kernel.explore.models.buckets import placement_of
from hive_kernel.explore.models.join_matches import KINDS, JoinQuestion, matching_of
from hive_kernel.explore.models.join_strategies import steps_of
from hive_kernel.explore.models.partitions import pruning_of
from hive_kernel.explore.models.shuffles import arrangements_of, salting_of
from hive_kernel.explore.models.trials import Snapshot
from hive_kernel.explore.models.warehouse import stored_as
from hive_kernel.explore.views.shuffles import draw_salting
from hive_kernel.sql.tree import TableName


def source(name):
    return inputs.source(name, Settings())


def question(left, right, on, kind="inner", condition="", clause="where"):
    return JoinQuestion((source(left), source(right)), kind, on, condition, clause)


def lines(session, script):
    return session.sql(script).to_text().splitlines()


def as_line(cells):
    return "\t".join("NULL" if cell is None else cell for cell in cells)


@pytest.mark.parametrize(
    ("where", "read"),
    [
        ("", 21),
        ("dt = '2024-03-02'", 3),
        ("substr(dt, 10) > '5' AND country <> 'US' AND page = 'cart'", 4),
        ("country = 'CN' OR page = 'cart'", 21),
        ("dt IN (SELECT max(dt) FROM page_views)", 21),
        ("dt = 'never' -- a comment", 0),
    ],
)
def test_partitions_are_those_that_the_query_reads(sampled, snapshot, where, read):
    pruning = pruning_of(snapshot, source("page_views"), where)
    folder = sampled.environment.warehouse.path_of(pruning.table.location)
    assert sum(each.is_read for each in pruning.directories) == read
    assert [each.size for each in pruning.directories] == [
        (folder / each.name / "000000_0").stat().st_size for each in pruning.directories
    ]
    assert pruning.rows_kept == sampled.sql(pruning.query).row_count


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("key", "count"), [("n", 4), ("s", 6), ("s, d", 3), ("t", 8)])
def test_imagined_buckets_are_those_that_an_insert_then_writes(session, key, count, version):
    session.sql(f"""
        CREATE TABLE plain AS SELECT n - 20 AS n, if(n = 7, NULL, concat('键', n % 23)) AS s,
            date_add('2024-01-01', n) AS d, CAST(n * 1000000.0 AS TIMESTAMP) AS t
        FROM (SELECT posexplode(split(space(59), ' ')) AS (n, x)) numbers;
        CREATE TABLE real (n INT, s STRING, d DATE, t TIMESTAMP) CLUSTERED BY ({key}) INTO {count} BUCKETS
        TBLPROPERTIES ('bucketing_version'='{version}');
        INSERT INTO real SELECT * FROM plain""")
    snapshot = Snapshot(session.environment)
    for x, y in (1, 1), (2, 2), (2, 3), (4, 5), (11, 24):
        imagined, real = (
            placement_of(snapshot, source(name), key, count, version, f"{x} OUT OF {y}") for name in ("plain", "real")
        )
        assert (imagined.is_on_disk, real.is_on_disk, real.misplaced_rows) == (False, True, 0)
        assert imagined.sample == real.sample
        assert sum(real.sample.rows_by_bucket) == len(
            lines(session, f"FROM real TABLESAMPLE (BUCKET {x} OUT OF {y}) SELECT n")
        )
    on_disk = [len(bucket.files[0].path.read_bytes().splitlines()) for bucket in real.buckets]
    assert [bucket.rows for bucket in imagined.buckets] == [bucket.rows for bucket in real.buckets] == on_disk


def test_both_hashes_are_hives_functions(sampled, snapshot):
    examples = placement_of(snapshot, source("cities"), "city_zh", 4, 1, "").examples
    shown = [f"{each.key[0]}\t{each.hashes[1]}\t{each.hashes[2]}" for each in examples]
    assert shown == lines(sampled, "SELECT city_zh, hash(city_zh), murmur_hash(city_zh) FROM cities ORDER BY city_zh")


def test_rows_in_the_wrong_bucket_and_missing_bucket_files_are_named(session):
    session.sql("CREATE TABLE t (n INT) CLUSTERED BY (n) INTO 2 BUCKETS")
    folder = session.environment.warehouse.path_of("/user/hive/warehouse/t")
    (folder / "a").write_text("0\n1\n2\n")
    lone = explore.buckets(session, "t", sample="1 OUT OF 2").draw()
    assert "does not have a file for each" in lone.html
    assert "reads 2 of 2 buckets" in lone.text
    (folder / "b").write_text("3\n")
    assert "The hash puts 1 row in another file" in explore.buckets(session, "t").draw().html


@pytest.mark.parametrize("seed", range(4))
def test_a_drawn_join_is_the_querys_result(session, seed):
    chance = random.Random(seed)
    for name in "lr":
        rows = (f"({chance.choice([1, 2, 3, 4, 'NULL'])}, {chance.randrange(3)}, '{name}{at}')" for at in range(7))
        session.sql(f"CREATE TABLE {name} (k INT, v INT, tag STRING); INSERT INTO {name} VALUES {','.join(rows)}")
    for kind in KINDS:
        for clause in "on", "where":
            tested = "l" if kind in ("semi", "anti") and clause == "where" else chance.choice("lr")
            on = chance.choice(["l.k = r.k", "l.k <=> r.k", "l.k < r.k", "l.k = r.k OR l.v = r.v"])
            asked = question("l", "r", on, kind, f"{tested}.v = 1 OR {tested}.v IS NULL", clause)
            matching = matching_of(Snapshot(session.environment), asked)
            sides = matching.sides[: 1 if kind in ("semi", "anti") else 2]
            drawn = [
                [
                    [None] * len(side.names) if at is None else side.rows[at]
                    for side, at in zip(sides, pair, strict=False)
                ]
                for pair in matching.kept
            ]
            rows = [as_line([*row[0][::-1], *(row[1] if row[1:] else ())]) for row in drawn]
            assert sorted(rows) == sorted(lines(session, matching.query)), matching.query


def test_an_excerpt_leaves_alone_only_rows_that_have_no_partner_at_all(sampled, snapshot):
    matching = matching_of(snapshot, question("users u", "orders o", "u.user_id = o.user_id", "left"))
    alone = {matching.sides[0].rows[left][0] for left, right in matching.joined if right is None}
    assert not matching.is_whole
    assert alone
    assert alone <= set(lines(sampled, "SELECT user_id FROM users EXCEPT SELECT user_id FROM orders"))


@pytest.mark.parametrize(("split_size", "mappers"), [(256_000_000, 1), (5000, 2)])
def test_each_strategy_moves_its_own_number_of_rows(sampled, split_size, mappers):
    snapshot, asked = Snapshot(sampled.environment), question("orders o", "users u", "o.user_id = u.user_id")
    snapshot.settings.set("mapred.max.split.size", str(split_size))
    steps = steps_of(snapshot, asked, "map", 3, joins=False)
    assert steps.rows_moved == {"shuffle": 440, "map": mappers * 40, "bucket": 40, "merge": 40}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("strategy", ["shuffle", "map", "bucket", "merge"])
@pytest.mark.parametrize("engine", ["mr", "tez"])
def test_the_tasks_together_give_the_whole_join(session, engine, strategy, kind):
    numbers = "(SELECT posexplode(split(space(39), ' ')) AS (n, x)) numbers"
    session.sql(f"""
        SET hive.execution.engine={engine};
        CREATE TABLE a (k INT, v INT) CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS;
        CREATE TABLE b (k INT, v INT) CLUSTERED BY (k) SORTED BY (k) INTO 2 BUCKETS;
        INSERT INTO a SELECT nullif(n % 17, 3), n FROM {numbers};
        INSERT INTO b SELECT nullif(n % 9 * 3, 6), n FROM {numbers} WHERE n < 14""")
    asked = question("a", "b", "a.k = b.k", kind, "coalesce(a.v, 1) % 5 > 0")
    steps = steps_of(Snapshot(session.environment), asked, strategy, 3, joins=True)
    assert steps.choice.strategy == ("shuffle" if kind == "full" else strategy)
    assert sum(task.rows_joined for task in steps.tasks) == session.sql(steps.choice.script).row_count > 0


def test_a_shuffle_join_loads_reducers_as_explain_analyze_counts(session):
    session.sql("CREATE TABLE t AS SELECT explode(array('a', 'b', 'b', NULL, 'c', 'dd', 'a')) AS k")
    asked = question("t x", "t y", "x.k = y.k", condition="y.k <> 'c'")
    steps = steps_of(Snapshot(session.environment), asked, "shuffle", 3, joins=False)
    explained = session.sql(steps.choice.script.replace("SELECT", "EXPLAIN ANALYZE SELECT"))
    counted = [each.counted.loads.rows_by_reducer for each in explained.stages.operators() if each.shuffle]
    assert [[sum(task.shares[side].rows_by_file) for task in steps.tasks] for side in (0, 1)] == counted


def test_a_strategy_that_hive_declines_comes_with_its_reason(sampled):
    drawn = explore.joins(sampled, strategy="merge").draw()
    assert drawn.text.startswith("Map join")
    assert "staff is not bucketed" in drawn.html


def test_each_clause_orders_rows_as_its_query_does(sampled, snapshot):
    found = arrangements_of(snapshot, source("staff"), "dept_id", "salary DESC", 3)
    assert [len(each.reducers) for each in found.each] == [1, 3, 3, 3, 3]
    for clauses, reducers in found.each:
        script = f"SET mapreduce.job.reduces=3; SELECT dept_id, salary FROM staff {' '.join(clauses)}"
        assert [as_line(row[:2]) for rows in reducers for row in rows] == lines(sampled, script)
    sampled.sql("RESET mapreduce.job.reduces")


def test_salted_loads_are_the_rows_of_the_files_written(session, tmp_path):
    session.sql("""CREATE TABLE t AS SELECT if(n % 5 = 0, n, NULL) k
        FROM (SELECT posexplode(split(space(99), ' ')) AS (n, x)) numbers""")
    salting = salting_of(Snapshot(session.environment), source("t"), "k", 4, 8)
    assert salting.hot_keys[0] is None
    assert salting.after.busiest < 80 <= salting.before.busiest
    for clause, rows in salting.before, salting.after:
        session.sql(f"SET mapreduce.job.reduces=4; INSERT OVERWRITE DIRECTORY '/out' SELECT k FROM t {clause}")
        files = sorted(session.environment.warehouse.path_of("/out").glob("0*"))
        written = [Counter(file.read_text().splitlines()) for file in files]
        assert [(each[0], sum(each)) for each in rows] == [(each["\\N"], each.total()) for each in written]


def test_a_salt_that_does_not_help_is_left_out_of_the_script(session):
    session.sql("CREATE TABLE t AS SELECT n FROM (SELECT posexplode(split(space(99), ' ')) AS (n, x)) numbers")
    drawn = draw_salting(salting_of(Snapshot(session.environment), source("t"), "n", 4, 8), source("t"))
    assert "the salt does not help" in drawn.text
    assert "DISTRIBUTE BY n" in drawn.text
    assert "rand" not in drawn.text


def test_each_row_stands_beside_its_own_line(session):
    session.sql("""CREATE TABLE t (n INT, s STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
        TBLPROPERTIES ('skip.header.line.count'='1')""")
    folder = session.environment.warehouse.path_of("/user/hive/warehouse/t")
    (folder / "rows.csv").write_bytes("n,s\r\n1,一\r\nx,\rthree\n4,".encode() + b"\xff")
    (folder / "_SUCCESS").touch()
    stored = stored_as(Snapshot(session.environment), TableName("default", "t"), "", 2)
    assert stored.contents.lines == [b"x,\r", b"three\n", b"4,\xff"]
    assert stored.contents.rows == [(None, ""), (None, None), ("4", "\ufffd")]
    assert [(each.name, each.ignored) for each in stored.tree] == [("_SUCCESS", "hidden from Hive"), ("rows.csv", None)]
    assert re.search(r"4<b>,</b><small>\\xff", explore.warehouse(session, "t").draw().html)


def test_the_tree_opens_the_way_to_a_file_and_names_strays(session):
    session.sql("""CREATE TABLE t (n INT) PARTITIONED BY (p INT); dfs -mkdir /user/hive/warehouse/t/p=3;
        INSERT INTO t PARTITION (p=1) VALUES (1); INSERT INTO t PARTITION (p=2) VALUES (22)""")
    stored = stored_as(Snapshot(session.environment), TableName("default", "t"), "p=2/000000_0", 1)
    assert [(each.depth, each.name, each.size, each.ignored) for each in stored.tree] == [
        (0, "p=1", None, None),
        (0, "p=2", None, None),
        (1, "000000_0", 3, None),
        (0, "p=3", None, "not a partition"),
    ]


def test_a_file_that_cannot_be_read_still_shows_its_bytes(session):
    session.sql("CREATE TABLE t (n INT) STORED AS ORC")
    (session.environment.warehouse.path_of("/user/hive/warehouse/t") / "rows").write_text("1,2,3\n")
    html = explore.warehouse(session, "t").draw().html
    assert "31 2c 32" in html
    assert "FAILED" in html
