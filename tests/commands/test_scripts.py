import pytest

from hive_kernel import HiveError


def test_variables_come_from_every_namespace(rows, monkeypatch):
    monkeypatch.setenv("TERM_YEAR", "2024")
    script = """
        SET hivevar:a=1; SET b=2; SET system:c=3;
        SELECT ${a}, ${hivevar:a}, ${hiveconf:b}, ${system:c}, ${env:TERM_YEAR}
    """
    assert rows(script) == ["1\t1\t2\t3\t2024"]


def test_a_python_value_is_not_searched_for_variables(session, rows, monkeypatch):
    monkeypatch.setenv("SOME_TOKEN", "s3cret")
    session.environment.python_value = {"name": "'${env:SOME_TOKEN}'"}.get
    result = session.sql("SELECT ${py:name}")
    assert (result.to_text(), result.notices) == ("${env:SOME_TOKEN}\n", [])


def test_a_variable_without_a_value_is_explained(session):
    with pytest.raises(HiveError, match=r"SET hivevar:day=\.\.\.;"):
        session.sql("SELECT ${day}")
    [notice] = session.sql("SET day=1; SELECT '${day}'").notices
    assert "Did you mean ${hiveconf:day}?" in notice.text


@pytest.mark.parametrize("depth", [40, 2_000_000_000])
@pytest.mark.parametrize("value", ["${x}", "${x}" * 9])
def test_endless_substitution_is_refused(session, value, depth):
    session.sql(f"SET hive.variable.substitute.depth={depth}; SET hivevar:x={value}")
    with pytest.raises(HiveError, match="Variable substitution"):
        session.sql("SELECT '${x}'")


def test_source_gives_each_result_and_shares_the_session(session, tmp_path):
    (tmp_path / "inner.hql").write_text("\ufeffSET hivevar:b=2; SELECT ${a};", "utf-8")
    (tmp_path / "outer.hql").write_text("SOURCE inner.hql;\nSELECT 'outer'")
    results = session.run("SET hivevar:a=1; SOURCE outer.hql; SELECT ${b}")
    assert [result.to_text() for result in results if result.columns] == ["1\n", "outer\n", "2\n"]


def test_an_error_in_a_sourced_file_names_the_file_and_line(session, tmp_path):
    (tmp_path / "steps.hql").write_text("USE default;\n\nDESCRIBE absent;")
    with pytest.raises(HiveError, match=r"(?s)in the file steps\.hql.*line 3"):
        session.sql("SOURCE steps.hql")


@pytest.mark.parametrize(
    ("content", "message"), [(b"SOURCE a.hql", "nests"), (b"SELECT '\xff'", "UTF-8"), (None, "not a file")]
)
def test_source_refuses_a_file_that_cannot_run(session, tmp_path, content, message):
    if content:
        (tmp_path / "a.hql").write_bytes(content)
    with pytest.raises(HiveError, match=message):
        session.sql("SOURCE a.hql")
    assert not session.environment.sourcing


@pytest.mark.parametrize("command", ["SOURCE {}", "ADD FILE {}", "CREATE FUNCTION f AS 'a.f' USING FILE '{}'"])
@pytest.mark.parametrize("path", ["a" * 300, "~nobody-at-all/a"], ids=["long", "no home"])
def test_a_path_that_the_system_refuses_is_a_missing_file(session, command, path):
    with pytest.raises(HiveError, match=r"not a file|does not exist"):
        session.sql(command.format(path))


def test_source_takes_a_file_uri(rows, tmp_path):
    (tmp_path / "a.hql").write_text("SELECT 1")
    assert rows(f"SOURCE {(tmp_path / 'a.hql').as_uri()}") == ["1"]
