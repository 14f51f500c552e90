"""Hive 3.1's own JDBC driver and Beeline, on our server; and `hiveql` beside that Beeline."""

import os
import subprocess
from pathlib import Path

import pytest

from hive_kernel.cli.beeline.options import FORMATS
from tests.oracle.releases import JDK_8, RELEASES
from tests.serving.test_robustness import ENDLESS

QUERIES = r"""SELECT * FROM samples.recipes ORDER BY name;
SELECT 'a,b' AS x, 'q"q\'s' AS quotes, 'l1\nl2' AS broken, NULL AS n, '' AS e, 'a\t|<' AS t,
    '中文' AS w, binary('é') AS b;
SELECT timestamp('2020-01-02 03:04:05') AS whole, timestamp('2020-01-02 03:04:05.120') AS part, DATE '2020-01-02' AS d,
    float(1.1) AS f, 1e100 AS big, CAST(0 AS DECIMAL(20,10)) AS zero, 1.50 AS exact,
    CAST('a' AS CHAR(3)) AS c, true AS y;
SELECT repeat('x', 70) AS a_long_value, 1 AS a_name_that_is_longer_than_any_column_may_be_in_a_table;
SELECT s.name, salary FROM samples.staff s WHERE false;
SELECT pos * pos AS square FROM (SELECT posexplode(split(space(1099), ' '))) t;
SET hivevar:day=7;
SET hivevar:day;
DESCRIBE samples.orders;
"""
FAILING = "SELECT 1 AS a;\nSELECT * FROM nowhere; SELECT 2 AS b;\nSELECT 3 AS c;\n"
EVERY_FORMAT = "".join(f"!outputformat {name}\n{QUERIES}" for name in FORMATS)
# Each has the text of script.sql, and the arguments.
CASES = {
    "formats": (EVERY_FORMAT, "--silent=true -f script.sql"),
    "no header": (EVERY_FORMAT, "--silent --showheader=false --nullemptystring=true --delimiterForDSV=: -f script.sql"),
    "widths": (QUERIES, "--silent=true --incremental=false --maxColumnWidth=9 --headerInterval=3 -f script.sql"),
    "a failing file": (FAILING, "--silent=true --outputformat=tsv2 -f script.sql"),
    "forced": (FAILING, "--silent=true --force=true -f script.sql"),
    "a missing file": ("", "--silent=true -f absent.sql"),
    "failing statements": ("", "--force -e SELECT(1);SELECT(x);SELECT(2) -e SELECT(y) -e SELECT(3)"),
    "variables": ("", "--outputformat=csv2 --hivevar a=1 --hiveconf b=2 -e SELECT(${a}+${hiveconf:b})"),
    "quitting": ("SELECT 1;\n!quit\nSELECT 2;\n", "--silent=true -f script.sql"),
}


@pytest.fixture(scope="module")
def java():
    if missing := RELEASES["3.1"].missing_programs():
        (pytest.fail if os.environ.get("REQUIRE_HIVE") else pytest.skip)(f"Hive's clients need {' and '.join(missing)}")
    hive = RELEASES["3.1"].install()

    def run(name, *arguments):
        options = ["-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", f"-Duser.home={Path.cwd()}"]
        command = [*hive.java, *options, "-cp", os.pathsep.join([".", *hive.class_path]), name, *arguments]
        return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=300)

    return run


def test_the_jdbc_driver_takes_the_printed_url(server, java):
    subprocess.run([JDK_8 / "bin" / "javac", "-d", ".", Path(__file__).with_name("JdbcCheck.java")], check=True)
    done = java("JdbcCheck", server.url, ENDLESS)
    assert done.stdout.splitlines() == [
        "Apache Hive 2.3.9",
        "false",
        "default",
        "jdbc c",
        *("id 4 10", "price 3 5", "at 93 29"),
        "lpad",
        "jdbc.price decimal 2",
        "7 1.50 2024-03-01 10:00:00.5",
        "4950",
        "42S02 10001",
        "timed out",
        "true default",
    ], done.stderr


@pytest.mark.parametrize("case", CASES)
def test_hiveql_prints_and_exits_as_beeline_does(server, java, hiveql, case):
    script, arguments = CASES[case]
    Path("script.sql").write_text(script, encoding="utf-8")
    real = java("org.apache.hive.beeline.BeeLine", "-u", server.url, *arguments.split())
    assert real.stdout or case == "a missing file", real.stderr
    for place in (["-u", server.url], ["--warehouse", str(server.home / "warehouse")]):
        assert hiveql(*place, *arguments.split())[:2] == (real.returncode, real.stdout)


def test_the_installed_command_logs_in_and_reports_as_beeline_does(server, java, installed):
    url, script = server.url.partition(";")[0], "SELECT 1; SELECT 1 WHERE false; USE samples; SELECT * FROM staff"
    arguments = ["-u", url, "-n", "ann", "-p", server.password, "--showElapsedTime=false", "-e", script]
    real = java("org.apache.hive.beeline.BeeLine", *arguments)
    ours = subprocess.run(
        [installed.program("hiveql"), *arguments], env=installed.variables, capture_output=True, encoding="utf-8"
    )
    assert (ours.returncode, ours.stdout) == (0, real.stdout)
    counts = [[line.strip() for line in done.stderr.splitlines() if " row" in line] for done in (ours, real)]
    assert counts[0] == counts[1]
    assert server.password not in ours.stderr
