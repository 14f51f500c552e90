"""What a hint offers about Python functions and scripts is applied, and gives the right rows."""

import re
import sys

import pytest

CREATE = "CREATE TEMPORARY FUNCTION f AS 'my_functions.{}';"


@pytest.fixture(autouse=True)
def module(tmp_path):
    (tmp_path / "my_functions.py").write_text(
        "def f(n: int) -> int:\n    return n + 1\n\ndef double(n: int) -> int:\n    return 2 * n\n"
    )


@pytest.fixture
def offer(advice_on):
    return lambda script, pattern: re.search(pattern, advice_on(script))[1]


@pytest.mark.parametrize("java", ["ADD JAR udfs.jar", "CREATE TEMPORARY FUNCTION f AS 'com.example.F'"])
def test_python_in_place_of_java(offer, rows, java):
    assert rows(offer(java, "(ADD FILE .*;)") + "SELECT f(1)") == ["2"]


def test_a_misspelt_function_of_a_module(offer, rows):
    name = offer("ADD FILE my_functions.py;" + CREATE.format("doubel"), r"mean (\w+)")
    assert rows(CREATE.format(name) + "SELECT f(3)") == ["6"]


def test_a_permanent_function_without_its_file(offer, rows):
    create = "CREATE FUNCTION f AS 'my_functions.f'"
    using = offer(f"ADD FILE my_functions.py; {create}", "(USING .*')").replace("path", "my_functions.py")
    assert rows(f"{create} {using}; SELECT f(1)") == ["2"]


def test_a_permanent_function_that_exists(offer, rows):
    create = "CREATE FUNCTION `order` AS 'my_functions.{}' USING FILE 'my_functions.py';"
    drop = offer(create.format("f") + create.format("double"), "(DROP .*;)")
    assert rows(drop + create.format("double") + "SELECT `order`(3)") == ["6"]


def test_a_script_without_its_interpreter(offer, rows, tmp_path):
    (tmp_path / "shout.py").write_text("print(input().upper())\n")
    using = offer("ADD FILE shout.py; SELECT TRANSFORM('a') USING 'shout.py' AS s", "(USING .*')")
    assert rows(f"SELECT TRANSFORM('a') {using} AS s") == ["A"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
def test_a_pipe_without_a_shell(offer, rows):
    using = offer("SELECT TRANSFORM('a') USING 'cat | tr a b' AS s", "(USING .*')")
    assert rows(f"SELECT TRANSFORM('a') {using.replace('one | other', 'cat | tr a b')} AS s") == ["b"]


def test_an_added_file_that_is_gone(session, offer, rows, tmp_path):
    query = """SELECT TRANSFORM('a') USING 'python -c "print(input())"' AS s"""
    session.sql("ADD FILE my_functions.py")
    (tmp_path / "my_functions.py").unlink()
    assert rows(f"{offer(query, '(DELETE .*) takes')}; {query}") == ["a"]


def test_a_class_that_reflect_lacks(offer, rows):
    create = offer("SELECT reflect('com.example.F', 'f', 1)", "(CREATE .* FUNCTION)")
    assert rows(f"ADD FILE my_functions.py; {create} f AS 'my_functions.f'; SELECT f(1)") == ["2"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs sh")
def test_a_script_that_was_not_added(offer, rows, tmp_path):
    (tmp_path / "shout").write_text("#!/bin/sh\ntr a A\n")
    query = "SELECT TRANSFORM('a') USING 'shout' AS s"
    assert rows(offer(query, r"(ADD FILE \w+)") + f"; {query}") == ["A"]
