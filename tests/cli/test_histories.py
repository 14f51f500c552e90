"""Passwords and keys stay out of IPython's history and the prompt's."""

import pytest
from jupyter_client.manager import run_kernel

from hive_kernel.cli.prompt import _History
from hive_kernel.core.settings.secrets import may_hold_secret

# These are only ever matched, and never run.
SECRETS = [
    "SELECT 1;\n!connect jdbc:hive2://h.invalid ann hunter2",
    "!CONNECT jdbc:hive2://h.invalid/;password=hunter2;",
    "!beeline -u jdbc:hive2://h.invalid -n ann -p hunter2",
    "!beeline -u 'jdbc:hive2://h.invalid' \\\n  -p 'hunter2'",
    "!beeline -u 'jdbc:hive2://h.invalid/;ssl=true;trustStorePassword=hunter2'",
    "!hive --hiveconf fs.s3a.secret.key=hunter2",
    "!mysql -uann -phunter2",
    "!sqoop import --password hunter2",
    "!PGPASSWORD=hunter2 psql",
    "!curl -u ann:hunter2 h.invalid",
    "SET javax.jdo.option.ConnectionPassword=hunter2",
    "%hive set fs.s3.awsSecretAccessKey = hunter2;",
    "SET fs.azure.account.key.me.blob.core.windows.net=hunter2",
    "SET hivevar:db_pwd=hunter2",
    "SET javax.jdo.option.ConnectionURL=jdbc:mysql://h.invalid/hive?user=ann&password=hunter2",
    "CREATE TABLE t (a INT) TBLPROPERTIES ('hive.sql.dbcp.password' = 'hunter2')",
    "LOAD DATA INPATH 's3a://id:hunter2/x@bucket.invalid/a' INTO TABLE t",
    "%env HIVE_KERNEL_PASSWORD=hunter2",
    "os.environ['HIVE_KERNEL_PASSWORD'] = 'hunter2'",
    "session.connect(url, 'ann', 'hunter2')",
    "session.connect(url, password='hunter2')",
]
HARMLESS = [
    "!connect jdbc:hive2://h.invalid/;ssl=true ann; SELECT 1, 2",
    "!connect jdbc:hive2://h.invalid:10000 ann\nSELECT 1",
    "!beeline -u jdbc:hive2://h.invalid -n ann -w password.txt",
    "dfs -mkdir -p /a; !mkdir -p b",
    "SET fs.s3a.secret.key=${env:KEY};",
    "SET javax.jdo.option.ConnectionPassword;",
    "SET hive.skewjoin.key=100",
    "SELECT token, password FROM users WHERE token = 'the'",
    "session.connect(url, 'ann', password=getpass())",
]


def test_the_prompt_keeps_only_what_is_harmless(tmp_path):
    history = _History(tmp_path / "history")
    for typed in SECRETS + HARMLESS:
        history.append_string(typed)
    assert list(history.load_history_strings())[::-1] == HARMLESS


@pytest.mark.parametrize("piece", ["a", "set ", "://", ";", "!connect ", "password"])
def test_a_long_cell_is_searched_in_good_time(piece):
    assert may_hold_secret(piece * 10_000 + "\nSET password=x")


@pytest.mark.parametrize(("kernel_name", "lead"), [("hive", ""), ("python3", "%%hive\n")])
def test_ipython_keeps_only_what_is_harmless(tmp_path, monkeypatch, kernel_name, lead):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    secret = f"{lead}SET javax.jdo.option.ConnectionPassword=hunter2"
    with run_kernel(kernel_name=kernel_name, cwd=tmp_path) as kernel:
        for code in ("%load_ext hive_kernel", secret, f"{lead}SET kept=1", f"{lead}SET last=1"):
            kernel.execute_interactive(code, output_hook=lambda _: None, timeout=120)
        kept = kernel.history(hist_access_type="tail", n=10, reply=True, timeout=60)["content"]["history"]
    assert "SET kept=1" in str(kept)
    assert "hunter2" not in str(kept)
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
