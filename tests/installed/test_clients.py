"""Other people's programs, on the installed wheel: pandas, JupySQL, marimo and pytest; and `hiveql check`."""

import subprocess

from tests.commands.test_production_scripts import LZO
from tests.manual.pages import blocks

CLIENTS = """
import warnings
import marimo, pandas as pd
from IPython import InteractiveShell
from hive_kernel import dbapi

warnings.filterwarnings("ignore", "pandas only supports SQLAlchemy")
connection = dbapi.connect()
QUERY = "SELECT name FROM samples.departments WHERE dept_id = 10"
names = list(pd.read_sql(QUERY.replace("10", "?"), connection, params=[10]).name)
names += list(marimo.sql(QUERY, engine=connection, output=False)["name"])
shell = InteractiveShell.instance(user_ns={"connection": connection})
shell.run_line_magic("load_ext", "sql")
shell.run_line_magic("sql", "connection")
names += list(shell.run_line_magic("sql", QUERY).DataFrame()["name"])
try:
    pd.read_sql("SELECT nmae FROM samples.staff", connection)
except Exception as error:
    names.append("Did you mean name?" in str(error))
print(names)
"""
COURSE = {
    "week2/load.hql": """CREATE TABLE t (n INT);
        LOAD DATA LOCAL INPATH 'data/t.txt' INTO TABLE t;
        INSERT OVERWRITE LOCAL DIRECTORY 'data' SELECT assert_true(sum(n) = ${total}) FROM t;
        SELECT '${day}';
        quit;
        SELECT never""",
    "week10/Report.SQL": """SELEC 1;
        SELECT * FROM t; SELECT * FROM u;
        !touch made;
        INSERT OVERWRITE LOCAL DIRECTORY 'OUTSIDE' SELECT 1;
        CREATE TABLE words (time INT);
        CREATE ROLE r""",
    "data/t.txt": "1\n2\n",
    ".git/skipped.sql": "nonsense",
}
REPORT = """\
Hive 2.3: 6 of 11 statements failed
Hive 4: 7 of 11 statements failed

Not checked: it needs a program, a function of its own or a file outside the folder (2)
  week10/Report.SQL:3, on Hive 2.3 and 4:
  week10/Report.SQL:4, on Hive 2.3 and 4:

Hive does this, and this project does not (1)
  week10/Report.SQL:6, on Hive 2.3 and 4:

A variable has no value: give it with --hivevar (1)
  week2/load.hql:4, on Hive 2.3 and 4: ${day} has no value.

It is not this Hive's syntax (2)
  week10/Report.SQL:1, on Hive 2.3 and 4:
  week10/Report.SQL:5, on Hive 4:

A table is missing, perhaps by an earlier failure (1)
  week10/Report.SQL:2, on Hive 2.3 and 4:"""


def test_pandas_jupysql_and_marimo_take_a_connection(installed, tmp_path):
    printed = installed.run("python", "-c", CLIENTS, cwd=tmp_path)
    assert str([*["Engineering"] * 3, True]) in printed.splitlines()


def test_pytest_finds_the_fixture(installed, tmp_path):
    examples = dict(blocks("docs/testing.md"))
    (tmp_path / "totals.hql").write_text(examples["sql"])
    (tmp_path / "test_totals.py").write_text(examples["python"])
    assert "3 passed" in installed.run("python", "-m", "pytest", "-q", cwd=tmp_path)


def test_a_clusters_script_runs_unchanged(installed, tmp_path):
    (tmp_path / "udfs.py").write_text(
        "from hive_kernel import udf\n@udf(name='com.acme.Mask')\ndef mask(text: str) -> str: return text[0] + '*'"
    )
    (tmp_path / "stand_ins.hql").write_text("ADD FILE udfs.py")
    script = f"""SET hive.exec.parallel=true; ADD JAR s3://acme/udfs.jar;
        CREATE TEMPORARY FUNCTION mask AS 'com.acme.Mask';
        {LZO} ALTER TABLE t SET LOCATION 'gs://acme/t'; INSERT INTO t VALUES ('abc'); SELECT mask(line) FROM t"""
    assert installed.run("hiveql", "-i", "stand_ins.hql", "-e", script, cwd=tmp_path) == "a*\n"


def test_a_course_is_checked_and_nothing_of_it_changes(installed, tmp_path):
    course = {
        tmp_path / "course" / name: text.replace("OUTSIDE", (tmp_path / "out").as_posix())
        for name, text in COURSE.items()
    }
    for path, text in course.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    command = [installed.program("hiveql"), "check", "course", "--hive", "2.3", "--hive", "4", "--hivevar", "total=3"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=installed.variables)
    lines, wanted = done.stdout.splitlines(), REPORT.splitlines()
    assert [line[: len(start)] for line, start in zip(lines, wanted, strict=False)] == wanted, done.stdout + done.stderr
    assert (done.returncode, len(lines)) == (1, len(wanted))
    assert {path: path.read_text() for path in tmp_path.rglob("*") if path.is_file()} == course
