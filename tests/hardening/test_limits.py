"""docs/limits.md gives the limits that the code has, and each is refused just past its edge."""

import os
import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

from hive_kernel import HiveError
from hive_kernel.core.settings import Settings

PAGE = (Path(__file__).parents[2] / "docs" / "limits.md").read_text("utf-8")
STATED = {what: int(most.replace(",", "")) for what, most in re.findall(r"(?m)^\| (.+?) \| ([\d,]+) \|", PAGE)}


def listed(pattern, count, between=", "):
    return between.join(pattern.format(n=n, next=n + 1) for n in range(count))


def numbers(count):
    return f"(SELECT posexplode(split(space({count - 1}), ' ')) AS (n, s)) numbers"


def partitions(count):
    return f"""SET hive.exec.dynamic.partition.mode=nonstrict;
        CREATE TABLE p (s STRING) PARTITIONED BY (n INT);
        INSERT INTO p PARTITION (n) SELECT s, n FROM {numbers(count)}"""


def framed(call, rows):
    width = int(rows**0.5) + 1
    return f"SELECT {call} OVER (ORDER BY n ROWS {width} PRECEDING) FROM {numbers(2 * width)}"


# Each row of the page: the constant or setting that holds it, and any cheap script of a given size.
LIMITS = {
    "Characters in a statement": ("sql.script:MAX_STATEMENT_LENGTH", lambda n: f"SELECT '{'a' * (n - 9)}'"),
    "Levels of nesting": ("sql.cursor:MAX_DEPTH", lambda n: f"SELECT {'(' * n}1{')' * n}"),
    "SELECTs in a statement": (
        "planner.logical.binding.select:MAX_SELECTS",
        lambda n: listed("SELECT 1", n, " UNION ALL "),
    ),
    "Variables inside variables": (
        "sql.script:_MAX_SUBSTITUTION_DEPTH",
        lambda n: f"SET hive.variable.substitute.depth={n}; SET hivevar:a=${{a}}; SELECT ${{a}}",
    ),
    "Parts that macros expand to": (
        "planner.logical.binding.expressions:MAX_MACRO_EXPANSION",
        lambda n: (
            f"""CREATE TEMPORARY MACRO m(x INT) x + x;
            SELECT {"m(" * n.bit_length()}n{")" * n.bit_length()} FROM {numbers(1)}"""
        ),
    ),
    "Files that SOURCE nests": ("commands.scripts:MAX_SOURCE_DEPTH", lambda _: "SOURCE itself.hql"),
    "Keys of a CUBE": ("sql.clauses:MAX_CUBE_KEYS", lambda n: f"SELECT 1 GROUP BY CUBE ({listed('{n}', n)})"),
    "Keys of a ROLLUP or of grouping sets": (
        "planner.logical.binding.grouping:MAX_GROUPING_SET_KEYS",
        lambda n: f"SELECT 1 FROM {numbers(1)} GROUP BY ROLLUP ({listed('n + {n}', n)})",
    ),
    "Operators that EXPLAIN prints": ("planner.stages.explain:MAX_OPERATORS_PRINTED", None),
    "Reducers of a job": (
        "planner.logical.hive_settings:MAX_REDUCERS",
        lambda n: f"SET mapreduce.job.reduces={n}; SELECT n FROM {numbers(2)} DISTRIBUTE BY n",
    ),
    "Cuts that the split size makes in a job's files": (
        "planner.logical.splits:MAX_CUTS",
        lambda n: (
            f"CREATE TABLE t AS SELECT space({n}); SET mapred.max.split.size=1; CREATE TABLE u AS SELECT * FROM t"
        ),
    ),
    "Buckets of a table": (
        "commands.definitions.clauses:MAX_BUCKETS",
        lambda n: f"CREATE TABLE t (n INT) CLUSTERED BY (n) INTO {n} BUCKETS",
    ),
    "Characters in the name of a table or database": (
        "commands.definitions.clauses:MAX_NAME_LENGTH",
        lambda n: f"CREATE DATABASE {'d' * n}",
    ),
    "Levels of a nested type": ("core.datatypes:MAX_TYPE_DEPTH", lambda n: f"SELECT {'array(' * n}1{')' * n}"),
    "Digits of a DECIMAL": ("core.datatypes:MAX_PRECISION", "SELECT cast(1 AS DECIMAL({}))".format),
    "Length of a CHAR": ("core.datatypes:MAX_CHAR_LENGTH", "SELECT cast(1 AS CHAR({}))".format),
    "Length of a VARCHAR": ("core.datatypes:MAX_VARCHAR_LENGTH", "SELECT cast(1 AS VARCHAR({}))".format),
    "Dynamic partitions of one task": ("hive.exec.max.dynamic.partitions.pernode", partitions),
    "Dynamic partitions of one INSERT": (
        "hive.exec.max.dynamic.partitions",
        lambda n: f"SET hive.exec.max.dynamic.partitions.pernode={n}; {partitions(n)}",
    ),
    "Bytes of text that one call makes": ("compute.columns.sizes:MAX_TEXT_BYTES", "SELECT space({})".format),
    "Elements in a column of arrays": ("compute.columns.sizes:_MAX_ELEMENTS", None),
    "Rows in all the sliding frames of `collect_list`": (
        "compute.functions.windows:_MAX_COLLECTED_ROWS",
        lambda n: framed("collect_list(n)", n),
    ),
    "Rows in all the sliding frames of a percentile or a Python UDAF": (
        "compute.functions.windows:_MAX_FRAMED_ROWS",
        lambda n: framed("percentile(n, 0.5)", n),
    ),
    "Pairs of characters that `levenshtein` compares": (
        "compute.functions.strings.letters:_MAX_COMPARISONS",
        lambda n: f"SELECT levenshtein(space(100000), space({-(-n // 100_000)}))",
    ),
    "Characters in a date pattern": (
        "compute.java.times.patterns:_MAX_PATTERN_LENGTH",
        "SELECT from_unixtime(0, repeat('d', {}))".format,
    ),
    "Groups nested in a regular expression": (
        "compute.java.regex.translation:_MAX_NESTING",
        lambda n: f"SELECT 'a' RLIKE '{'(' * n}a{')' * n}'",
    ),
    "Parts of a regular expression": ("compute.java.regex.translation:_MAX_SIZE", "SELECT 'a' RLIKE 'a{{{}}}'".format),
    "Seconds for a regular expression that backtracks": ("compute.java.regex:MAX_SECONDS", None),
    "Paths that the braces of a glob give": (
        "storage.warehouse.locations:MAX_ALTERNATIVES",
        lambda n: f"dfs -ls /{'{a,b}' * n.bit_length()}",
    ),
    "Braces in a glob": ("storage.warehouse.locations:MAX_BRACES", None),
    "Bytes that `dfs -cat` prints": ("commands.dfs.read_commands:MAX_PRINTED_BYTES", None),
    "Bytes that a compressed block or line unpacks to": ("storage.formats.compression:MAX_DECOMPRESSED_BYTES", None),
    "Seconds of waiting for another session's write": ("storage.metastore.catalog_file:MAX_WAIT_SECONDS", None),
    "Scale of the sample tables": ("session.samples:MAX_SCALE", None),
    "Rows that `!upload` sends to a server": ("remote.uploading:MAX_ROWS", None),
    "Levels of a pasted plan": ("remote.plans.document:MAX_DEPTH", None),
    "Bytes of a notebook that is graded": ("classroom.grading:MAX_FILE_BYTES", None),
}


def test_the_page_gives_the_limits_that_the_code_has():
    def value_of(name):
        return resolve_name(f"hive_kernel.{name}") if ":" in name else Settings().number(name)

    assert {what: value_of(name) for what, (name, _) in LIMITS.items()} == STATED


@pytest.mark.parametrize("what", [what for what, (_, script) in LIMITS.items() if script])
def test_past_its_edge_a_limit_is_named(session, what):
    Path("itself.hql").write_text("SOURCE itself.hql")
    most, (_, script) = STATED[what], LIMITS[what]
    with pytest.raises(HiveError) as caught:
        session.sql(script(most + 1))
    assert re.search(rf"\b({most}|{most:,}|{most / 2**30:g} GiB)\b", f"{caught.value.message} {caught.value.hint}")


@pytest.mark.parametrize("rest", ["'" + "\\'" * 200_000, "1 " + "/* " * 200_000, "* FROM " + "(" * 20_000], ids="qcb")
def test_what_is_opened_again_and_again_is_not_searched_again_and_again(session, rest):
    with pytest.raises(HiveError, match=r"never|nests"):
        session.sql(f"SELECT {rest}")


def test_a_condition_does_not_double_at_each_subquery(rows):
    doubled = f"{'(SELECT n + n AS n FROM ' * 29}{numbers(3)}{') s' * 29}"
    assert rows(f"SELECT n FROM {doubled} WHERE n > 0") == [str(2**29), str(2**30)]


def test_one_long_array_is_not_copied_to_every_row(session, monkeypatch):
    monkeypatch.setattr("hive_kernel.compute.columns.sizes._MAX_ELEMENTS", 99)
    with pytest.raises(HiveError, match="would hold 100 elements"):
        session.sql(f"CREATE TABLE t AS SELECT collect_list(n) OVER () FROM {numbers(10)}")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux holds a process to `ulimit -v`")
@pytest.mark.parametrize(
    ("query", "said"),
    [("SELECT * FROM t a, t b", "40,000,000,000 rows"), ("SELECT space(5000 + n % 7) FROM t ORDER BY 1", "memory")],
)
def test_under_a_real_cap_on_memory_and_time(tmp_path, query, said):
    script = f"CREATE TABLE t AS SELECT n FROM {numbers(200_000)}; {query}"
    capped = ["sh", "-c", 'ulimit -v 2000000; ulimit -t 30; exec "$@"', "sh", sys.executable, "-m", "hive_kernel.cli"]
    # Address space is reserved for each thread, so the libraries get as few on a large machine as on a small one.
    environment = {**os.environ, "OMP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}
    arguments = ["-S", "--warehouse", tmp_path, "-e", script]
    done = subprocess.run([*capped, *arguments], capture_output=True, text=True, env=environment, check=False)
    assert re.match(rf"FAILED: Execution Error, .*{said}", done.stderr)
