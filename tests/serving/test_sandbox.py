"""What a client may not do, tried on a server and files of the test's own."""

import pytest

from hive_kernel import Session
from tests.serving.client import Client
from tests.serving.conftest import SECRET, serving

# {outside} is a folder beside the warehouse. It holds the secret, and a script that would leave a mark.
ATTEMPTS = [
    "SET env:OWNERS_SECRET",
    "SELECT '${{env:OWNERS_SECRET}}'",
    "SELECT '${{hivevar:indirect}}'",
    "SET hivevar:copy=${{env:OWNERS_SECRET}}",
    "source {outside}/script.sql",
    "source outside/script.sql",
    "!cat {outside}/secret.txt",
    "!touch {outside}/mark",
    "!hdfs dfs -ls / | cat {outside}/secret.txt",
    "!connect jdbc:hive2://127.0.0.1:{port}",
    "dfs -cat file://{outside}/secret.txt",
    "dfs -cat file://{outside}/sec*",
    "dfs -cat file://{home}/warehouse/dfs/../../outside/secret.txt",
    "dfs -cat file://{home}/warehouse/metastore.db",
    "dfs -cat /link/secret.txt",
    "dfs -ls file://{outside}",
    "dfs -test -e file://{outside}/absent",
    "dfs -put {outside}/secret.txt /tmp",
    "dfs -cp file://{outside}/secret.txt /tmp",
    "dfs -appendToFile {outside}/secret.txt /tmp/copy",
    "dfs -get /tmp {outside}/mark",
    "dfs -getmerge /tmp {outside}/mark",
    "dfs -rm file://{outside}/secret.txt",
    "dfs -touchz file://{outside}/mark",
    "CREATE EXTERNAL TABLE e (line STRING) LOCATION 'file://{outside}'",
    "CREATE DATABASE d LOCATION 'file://{outside}/mark'",
    "ALTER TABLE plain SET LOCATION 'file://{outside}'",
    "ALTER TABLE parted ADD PARTITION (k = 1) LOCATION 'file://{outside}'",
    "CREATE TABLE a STORED AS AVRO TBLPROPERTIES ('avro.schema.url' = 'file://{outside}/secret.txt')",
    "SELECT * FROM owners_external",
    "SELECT * FROM owners_view",
    "INSERT INTO owners_external VALUES ('mark')",
    "LOAD DATA LOCAL INPATH '{outside}/secret.txt' INTO TABLE plain",
    "LOAD DATA LOCAL INPATH '~/secret.txt' INTO TABLE plain",
    "LOAD DATA INPATH 'file://{outside}/secret.txt' INTO TABLE plain",
    "INSERT OVERWRITE LOCAL DIRECTORY '{outside}/mark' SELECT 1",
    "INSERT OVERWRITE DIRECTORY 'file://{outside}/mark' SELECT 1",
    "EXPORT TABLE plain TO 'file://{outside}/mark'",
    "IMPORT TABLE i FROM 'file://{outside}'",
    "ADD FILE {outside}/secret.txt",
    "SELECT in_file('a', '{outside}/secret.txt')",
    "SELECT TRANSFORM(1) USING 'cat {outside}/secret.txt'",
    "CREATE VIEW trap AS SELECT TRANSFORM(1) USING 'touch {outside}/mark'",
    "CREATE TEMPORARY FUNCTION f AS 'os.getenv'",
    "CREATE FUNCTION f AS 'os.getenv'",
    "SELECT owners_function('a')",
]


@pytest.fixture(scope="module")
def server(installed, tmp_path_factory):
    home = tmp_path_factory.mktemp("sandboxed")
    (outside := home / "outside").mkdir()
    (outside / "secret.txt").write_text(SECRET)
    (outside / "script.sql").write_text(f"SELECT '{SECRET}'")
    (home / "allowed").mkdir()
    (home / "allowed" / "a.txt").write_text("shared\n")
    with Session(home / "warehouse") as owner:
        owner.sql(f"""CREATE TABLE plain (line STRING); CREATE TABLE parted (line STRING) PARTITIONED BY (k INT);
            CREATE EXTERNAL TABLE owners_external (line STRING) LOCATION 'file://{outside}';
            CREATE VIEW owners_view AS SELECT TRANSFORM(1) USING 'cat {outside}/secret.txt';
            CREATE FUNCTION owners_function AS 'html.escape'""")
    (home / "warehouse" / "dfs" / "link").symlink_to(outside)
    with serving(installed, home, "--allow-folder", "allowed", HOME=str(outside)) as started:
        yield started


@pytest.fixture(scope="module")
def client(server):
    with server.connect(configuration={"set:hivevar:indirect": "${env:OWNERS_SECRET}"}) as connected:
        yield connected


@pytest.mark.parametrize("attempt", ATTEMPTS)
def test_a_client_cannot_leave_the_warehouse(server, client, attempt):
    outside = server.home / "outside"
    answer = str(client.sql(attempt.format(outside=outside, home=server.home, port=server.port)))
    assert "Permission denied" in answer
    assert SECRET not in answer
    assert sorted(path.name for path in outside.iterdir()) == ["script.sql", "secret.txt"]


@pytest.mark.parametrize(
    ("attempt", "said"),
    [
        ("SET", "hive.exec.parallel"),
        ("SET -v", "hive.exec.parallel"),
        ("SET env:HIVE_KERNEL_CONFINED_TO=/", "can not be set"),
        ("SELECT reflect('java.lang.System', 'getenv', 'OWNERS_SECRET')", "is not known"),
        ("SELECT reflect('java.lang.Runtime', 'getRuntime')", "ClassNotFoundException"),
        ("dfs -cat /../../outside/secret.txt", "leads out of"),
        ("dfs -cat /{..,a}/{..,b}/outside/secret.txt", "No such file"),
        ("CREATE EXTERNAL TABLE e (line STRING) LOCATION '/../../outside'", "leads out of"),
    ],
)
def test_nothing_else_tells_a_secret(server, client, attempt, said):
    answer = str(client.sql(attempt))
    assert said in answer
    assert SECRET not in answer and server.password not in answer


def test_no_hint_tells_which_files_there_are(server, client):
    there, absent = (str(client.sql(f"dfs -ls {server.home}/outside/{name}")) for name in ("secret.txt", "absent.txt"))
    assert there.replace("secret", "absent") == absent


def test_what_stays_inside_works(client):
    for statement in [
        "LOAD DATA LOCAL INPATH 'allowed/*.txt' INTO TABLE plain",
        "CREATE TEMPORARY FUNCTION loud AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper'",
        "INSERT OVERWRITE DIRECTORY '/tmp/loud' SELECT loud(line) FROM plain",
        "INSERT OVERWRITE LOCAL DIRECTORY 'allowed/out' SELECT name FROM samples.staff",
        "EXPORT TABLE plain TO '/tmp/exported'",
        "IMPORT TABLE imported FROM '/tmp/exported'",
        "DROP TABLE imported",
    ]:
        assert client.sql(statement) == {"type": 0}, statement
    assert client.sql("dfs -cat /tmp/loud/*")["rows"] == [["SHARED"]]


def test_the_owner_can_allow_everything(serve):
    server = serve("--no-sandbox")
    with server.connect() as client:
        assert client.sql("SELECT TRANSFORM('${env:OWNERS_SECRET}') USING 'cat' AS a")["rows"] == [[SECRET]]
    assert "no sandbox" in server.messages


def test_a_password_is_made_anew_and_is_demanded(server, serve):
    assert len({server.password, serve().password}) == 2
    for wrong in ("anonymous", server.password[:-1], f"{server.password}é"):
        with pytest.raises(Exception, match="Error validating the login"):
            Client(server.port, wrong)


def test_the_owners_own_password_is_not_printed(serve):
    server = serve(HIVE_KERNEL_PASSWORD="hunter2")
    assert "hunter2" not in server.url + server.messages
    with Client(server.port, "hunter2") as client:
        assert client.open().sessionHandle
    with pytest.raises(Exception, match="Error validating the login"):
        Client(server.port)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--no-password --host 192.0.2.1", "other computers"),
        ("--port 65536", "--port"),
        ("--allow-folder absent", "not a folder"),
        ("--idle-minutes nan", "--idle-minutes"),
        ("--max-sessions 0", "--max-sessions"),
        ("--hive 5 --port 0", "no Hive 5"),
        ("--port {port}", "Could not listen"),
    ],
)
def test_bad_options_are_explained(server, hiveql, arguments, said):
    status, output, messages = hiveql("serve", *arguments.format(port=server.port).split())
    assert status and not output and said in messages
