"""`hiveql beeline`, where no real Beeline is needed to tell what is right."""

import shlex
from pathlib import Path

import pytest

from tests.manual.test_examples import commands

PLAIN = ("--silent=true", "--outputformat=csv2", "--showHeader=false")


def test_the_manuals_examples(hiveql, serve):
    (serving, _), (querying, shown) = commands("docs/serving.md")
    assert serve(*shlex.split(serving.replace("10000", "0"))[2:]).password
    assert hiveql(*shlex.split(querying)[1:])[:2] == (0, shown)


def test_only_beelines_own_options_change_the_output(hiveql):
    assert hiveql("-S", "-e", "--force\nSELECT 1 AS a")[1] == hiveql("--silent", "-e", "SELECT 1")[1] == "1\n"
    for arguments in (["beeline"], ["--force"], ["-u", "jdbc:hive2://"]):
        assert "| a  |" in hiveql(*arguments, "-e", "SELECT 1 AS a")[1]


def test_a_scripts_commands(hiveql, server):
    Path("inner.sql").write_text("SELECT 'inner';")
    Path("script.sql").write_text(f"""CREATE TABLE only_here (a INT);
        !set showHeader true
        !sh echo said
        !run inner.sql
        !connect {server.url.partition(";")[0]} ann {server.password}
        SHOW TABLES LIKE 'only_here';
        !close
        SHOW TABLES;
        !echo not a command of Beeline's""")
    status, output, messages = hiveql(*PLAIN, "--verbose", "-f", "script.sql")
    assert (status, output.split()) == (2, ["said", "_c0", "inner", "tab_name", "tab_name", "only_here"])
    assert "Unknown command: echo" in messages and server.password not in messages


def test_the_ways_to_give_a_password(hiveql, server, serve, monkeypatch):
    Path("password").write_text(f"{server.password}\n")
    login = (*PLAIN, "-e", "SELECT 1", "-u", server.url.partition(";")[0], "-n", "ann")
    assert hiveql(*login, "-w", "password")[:2] == (0, "1\n")
    status, output, messages = hiveql(*login, "-p", "hunter2")
    assert (status, output) == (1, "") and "Error validating the login" in messages and "hunter2" not in messages
    assert hiveql(*PLAIN, "-e", "SELECT 1", "-u", serve("--no-password").url, "-n", "ann")[:2] == (0, "1\n")
    monkeypatch.setenv("HIVE_KERNEL_PASSWORD", server.password)
    assert hiveql(*login)[:2] == (0, "1\n")


def test_xml_is_escaped(hiveql):
    assert '<result a="&lt;&amp;&quot;"/>' in hiveql("--outputformat=xmlattr", "-e", "SELECT '<&\"' AS a")[1]


@pytest.mark.parametrize(
    ("argument", "said"),
    [
        ("--outputformat=yaml", "one of table"),
        ("--showHeader=no", "true or false"),
        ("--headerInterval=0", "above 0"),
        ("--truncateTable=true", "unrecognized"),
        ("hunter2", "unrecognized"),
    ],
)
def test_bad_options_are_explained(hiveql, argument, said):
    status, output, messages = hiveql("beeline", argument, "-e", "SELECT 1")
    assert (status, output) == (2, "") and said in messages and "hunter2" not in messages
