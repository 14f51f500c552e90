"""No statement of a sheet, an answer or a graded notebook changes anything outside its throwaway warehouse."""

import sys

import pytest

from hive_kernel import HiveError, UnsupportedError
from hive_kernel.classroom.attempts import sandbox
from hive_kernel.classroom.grading import grade_notebook
from hive_kernel.classroom.judging import Grade
from hive_kernel.classroom.sheets import exercises_named
from hive_kernel.cli import main
from tests.classroom.test_grading import hand_in

TABLE = "CREATE EXTERNAL TABLE t (a INT) LOCATION 'file://@/data';"
MANAGED = "CREATE TABLE t (a INT) LOCATION 'file://@/data';"
PARTS = "CREATE TABLE t (a INT) PARTITIONED BY (p INT) LOCATION 'file://@/parts'; MSCK REPAIR TABLE t;"
OWN = "CREATE TABLE t (a INT);"
FILLED = f"{OWN} INSERT INTO t VALUES (9);"
# Each script, where @ is the outside folder, with what the table `t` then holds.
WRITES = {
    "overwrite": (f"{TABLE} INSERT OVERWRITE TABLE t SELECT a + 1 FROM t", [2, 3]),
    "insert": (f"{TABLE} INSERT INTO t VALUES (9)", [1, 2, 9]),
    "through a link": (f"{TABLE.replace('data', 'link')} INSERT OVERWRITE TABLE t VALUES (9)", [9]),
    "truncate": (f"{MANAGED} TRUNCATE TABLE t", []),
    "drop": (f"{MANAGED} DROP TABLE t PURGE; {TABLE}", []),
    "new location": ("CREATE TABLE t LOCATION 'file://@/new/t' AS SELECT 9 AS a", [9]),
    "set location": (f"{OWN} ALTER TABLE t SET LOCATION 'file://@/data'; INSERT INTO t VALUES (9)", [1, 2, 9]),
    "database": (f"CREATE DATABASE d LOCATION 'file://@/data'; DROP DATABASE d CASCADE; {TABLE}", []),
    "partitions": (f"{PARTS} INSERT INTO t PARTITION (p=2) VALUES (9); ALTER TABLE t DROP PARTITION (p=1)", [9]),
    "rename partition": (f"{PARTS} ALTER TABLE t PARTITION (p=1) RENAME TO PARTITION (p=2); MSCK REPAIR TABLE t", [5]),
    "archive": (f"{PARTS} SET hive.archive.enabled=true; ALTER TABLE t ARCHIVE PARTITION (p=1)", [5]),
    "update": (
        "CREATE TABLE t (a INT) STORED AS ORC LOCATION 'file://@/new' TBLPROPERTIES ('transactional'='true');"
        "INSERT INTO t VALUES (1), (2); UPDATE t SET a = 9 WHERE a = 1; DELETE FROM t WHERE a = 2",
        [9],
    ),
    "temporary": (f"{MANAGED.replace('TABLE', 'TEMPORARY TABLE')} INSERT INTO t VALUES (9)", [1, 2, 9]),
    "partition elsewhere": (
        "CREATE TABLE t (a INT) PARTITIONED BY (p INT); ALTER TABLE t ADD PARTITION (p=1) LOCATION 'file://@/data';"
        "INSERT INTO t PARTITION (p=1) VALUES (9)",
        [1, 2, 9],
    ),
    "load a file": (f"{OWN} LOAD DATA INPATH 'file://@/loose.txt' INTO TABLE t", [7]),
    "load a folder": (f"{OWN} LOAD DATA INPATH 'file://@/data' INTO TABLE t", [1, 2]),
    "load over": (f"{TABLE} LOAD DATA LOCAL INPATH '@/loose.txt' OVERWRITE INTO TABLE t", [7]),
    "directory": (f"INSERT OVERWRITE DIRECTORY 'file://@/data' SELECT 9; {TABLE}", [9]),
    "local directory": (
        f"INSERT OVERWRITE LOCAL DIRECTORY '@/out' SELECT 9; {OWN} LOAD DATA LOCAL INPATH '@/out' INTO TABLE t",
        [9],
    ),
    "export and import": (
        f"{FILLED} EXPORT TABLE t TO 'file://@/export'; DROP TABLE t;"
        "IMPORT TABLE t FROM 'file://@/export' LOCATION 'file://@/imported'",
        [9],
    ),
    "dfs -get": (f"dfs -put @/loose.txt /tmp/x; dfs -get /tmp/x @/data; {TABLE}", [1, 2, 7]),
    "dfs -getmerge": (f"{TABLE} dfs -getmerge file://@/loose.txt @/data/rows.txt", [7]),
    "dfs -appendToFile": (f"{TABLE} dfs -appendToFile @/loose.txt file://@/data/rows.txt", [1, 2, 7]),
    "dfs -rm": (f"{TABLE} dfs -rm file://@/data/rows.txt", []),
    "dfs -rm first": (f"dfs -rm file://@/data/rows.txt; {TABLE}", []),
    "dfs -mv": (f"{TABLE} dfs -mv file://@/loose.txt file://@/data", [1, 2, 7]),
    "dfs -moveFromLocal": (f"{OWN} dfs -moveFromLocal @/loose.txt /x; LOAD DATA INPATH '/x' INTO TABLE t", [7]),
    "dfs -mkdir": (f"dfs -mkdir -p file://@/a/b; dfs -touchz file://@/a/c; dfs -rmdir file://@/a/b; {OWN}", []),
    "dfs -touch": (f"dfs -touch file://@/data/rows.txt; {TABLE}", [1, 2]),
    "a harmless script": (
        "ADD FILE @/double.py; CREATE TABLE t AS SELECT TRANSFORM (4) USING 'python double.py' AS (a INT)",
        [8],
    ),
}
REFUSED = {
    "shell": "!rm @/loose.txt",
    "redirection": "!echo x > @/loose.txt",
    "a filter's output file": "!sort -o @/loose.txt @/data/rows.txt",
    "pipe": "!hdfs dfs -cat file://@/data/rows.txt | tee @/loose.txt",
    "transform": "SELECT TRANSFORM (1) USING 'rm @/loose.txt'",
    "transform in a shell": """SELECT TRANSFORM (1) USING 'sh -c "cat > @/loose.txt"'""",
    "a script that writes": "SELECT TRANSFORM (1) USING 'python @/spoil.py write @/loose.txt'",
    "a script that deletes": "ADD FILE @/spoil.py; SELECT TRANSFORM (1) USING 'spoil.py delete @/data'",
    "a script that runs": "SELECT TRANSFORM (1) USING 'python @/spoil.py run @/loose.txt'",
    "a library's function": "CREATE TEMPORARY FUNCTION f AS 'os.remove'; SELECT f('@/loose.txt')",
    "the working directory": "INSERT OVERWRITE LOCAL DIRECTORY '@/..' SELECT 1",
}
SPOIL = """
import os, shutil, sys
{"write": lambda path: open(path, "w"), "delete": shutil.rmtree, "run": lambda path: os.system(f"echo > {path}")}[
    sys.argv[1]
](sys.argv[2])
"""
FILES = {
    "data/rows.txt": "1\n2\n",
    "parts/p=1/rows.txt": "5\n",
    "loose.txt": "7\n",
    "double.py": "import tempfile\nwith tempfile.TemporaryFile():\n    print(int(input()) * 2)\n",
    "spoil.py": SPOIL,
}

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It needs links and a POSIX shell.")


def snapshot(folder):
    return {
        path: (path.is_file() and path.read_bytes(), path.lstat().st_mtime_ns) for path in [folder, *folder.rglob("*")]
    }


@pytest.fixture
def placed(tmp_path, monkeypatch):
    """Puts the outside folder into a script, and fails the test if anything in that folder has changed."""
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "outside"
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "link").symlink_to(folder / "data")
    before = snapshot(folder)
    yield lambda script: script.replace("@", str(folder))
    assert snapshot(folder) == before


def exercise(number=1, **parts):
    return f"## {number}. Title\nQ\n" + "".join(f"### {name}\n```sql\n{code}\n```\n" for name, code in parts.items())


@pytest.mark.parametrize("name", WRITES)
def test_a_write_acts_on_a_private_copy(placed, name):
    script, wanted = WRITES[name]
    with sandbox(varied=False) as session:
        assert "trash" not in str(session.sql(placed(script)).notices)
        assert sorted(map(int, session.sql("SELECT a FROM t").to_text().split())) == wanted


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_act_on_a_copy_is_refused(placed, name):
    with sandbox(varied=False) as session, pytest.raises(HiveError, match=r"(?i)an exercise"):
        session.sql(placed(REFUSED[name]))


def test_a_link_in_the_warehouse_leads_to_no_change(placed):
    with sandbox(varied=False) as session:
        (session.environment.warehouse.dfs / "link").symlink_to(placed("@/data"))
        for script in ("dfs -rm /link/rows.txt", "dfs -touch /link", "INSERT OVERWRITE DIRECTORY '/link/a' SELECT 1"):
            with pytest.raises(HiveError, match="outside the exercise's warehouse"):
                session.sql(script)


def test_a_table_that_is_only_read_is_not_copied(placed):
    with sandbox(varied=False) as session:
        assert session.sql(placed(f"{TABLE} SELECT sum(a) FROM t")).to_text() == "3\n"
        assert not list(session.environment.warehouse.folder.rglob("rows.txt"))


def test_filters_still_run(placed):
    with sandbox(varied=False) as session:
        assert session.sql(placed("!cat @/data/rows.txt | sort -nr")).to_text() == "2\n1\n"
        assert session.sql("SELECT TRANSFORM (1) USING '/bin/cat' AS a").to_text() == "1\n"
        assert session.sql("""SELECT TRANSFORM (1) USING 'python3 -c "print(2)"' AS a""").to_text() == "2\n"


def test_no_server_is_reached():
    with sandbox(varied=False) as session, pytest.raises(UnsupportedError, match="cannot connect"):
        session.sql("!connect nowhere")


@pytest.mark.parametrize("role", ["Setup", "Variant", "Solution", "Compare", "Mistake"])
def test_each_part_of_a_sheet_is_confined(placed, sheet, role):
    scripts = [placed(f"{script}; SELECT count(*) + 1 FROM t") for script, _ in WRITES.values()]
    sheet("".join(exercise(at, **{"Solution": "SELECT 0", role: script}) for at, script in enumerate(scripts, 1)))
    assert main(["exercises", "week.md"]) == 0


def test_answers_are_confined(placed, sheet, cell):
    sheet(exercise(Solution="SELECT 0"))
    for script in [*(script for script, _ in WRITES.values()), *REFUSED.values()]:
        cell(f"%%exercise week.1\n{placed(script)}")


def test_an_answer_that_overwrites_the_data_spoils_no_later_grade(placed, sheet, verdict_on):
    setup = TABLE.replace("@", "${sheet}/outside")
    sheet(exercise(Setup=setup, Variant="INSERT INTO t VALUES (4)", Solution="SELECT sum(a) FROM t"))
    assert verdict_on("week.1", "INSERT OVERWRITE TABLE t VALUES (0); SELECT sum(a) FROM t").grade == Grade.WRONG
    assert verdict_on("week.1", "SELECT 3").grade == Grade.FRAGILE
    assert verdict_on("week.1", "SELECT sum(a) FROM t").grade == Grade.RIGHT


@pytest.mark.parametrize(("kernel", "lead"), [("hive", ""), ("python3", "%%hive\n")])
def test_every_cell_of_a_graded_notebook_is_confined(placed, sheet, tmp_path, kernel, lead):
    sheet(exercise(Solution="SELECT 2"))
    scripts = [*(script for script, _ in WRITES.values()), *REFUSED.values()]
    cells = [f"{lead}CREATE DATABASE d{at}; USE d{at};\n{script}" for at, script in enumerate(scripts)]
    cells += ["%config HiveMagics.warehouse = '@/warehouse'", f"{lead}{FILLED} CREATE TEMPORARY MACRO two() 2"]
    answer = f"%%exercise week.1\n{WRITES['overwrite'][0]}; SELECT two()"
    hand_in(tmp_path / "in" / "a.ipynb", [*map(placed, [*cells, answer])], kernel)
    assert grade_notebook(tmp_path / "in" / "a.ipynb", exercises_named("week.1"), 600).grades == {"week.1": "right"}
